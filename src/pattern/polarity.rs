//! How a formula bears on one of its parts.

use specpat_engine::syntax::{Modality, Quantifier, Temporal};

/// Whether an operator asks for its operand in `position` on every step that it looks at, and does not merely wait for it.
/// `is_positive` says whether the operator itself is to hold, or to fail.
pub fn insists_on(operator: Temporal, position: usize, is_positive: bool) -> bool {
    let on_some_path = if is_positive { Quantifier::Exists } else { Quantifier::All };
    if operator.quantifier == Some(on_some_path) {
        return false;
    }

    match operator.modality {
        Modality::Next | Modality::Yesterday | Modality::WeakYesterday => true,
        Modality::Always | Modality::Historically => is_positive,
        Modality::Eventually | Modality::Once => !is_positive,
        Modality::Until | Modality::WeakUntil | Modality::Since => is_positive == (position == 0),
        Modality::Release | Modality::Triggered => is_positive == (position == 1),
    }
}
