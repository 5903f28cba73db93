//! What a change does to the catalog as a whole, which is what `--allow` goes by.
//!
//! A catalog is weaker if more designs pass it. So the effect of an assumption, and of an entry that is expected to
//! fail, is the reverse of the change to its own meaning.

use crate::report::{Change, Compared, ComparedKind};

/// What the effect of a change to an entry depends on.
#[derive(Clone, Copy, Default)]
pub struct Circumstances {
    /// The entry is expected to fail.
    pub must_fail: bool,
    /// Some requirement of the new catalog asks that a run exists, so that more runs make it easier to meet.
    pub asks_for_a_run: bool,
}

/// Settles whether a change is allowed.
pub fn judge(result: &mut Compared, circumstances: Circumstances, allowed: &[Change]) {
    let Some(change) = result.change else { return };
    let Some((effect, why)) = reversed(result.kind, circumstances, change) else {
        result.is_allowed = allowed.contains(&change);
        return;
    };

    result.is_allowed = allowed.contains(&effect) || (effect == Change::Stronger && allowed.contains(&change));
    result.reason = Some(match &result.reason {
        Some(reason) => format!("{why} {reason}"),
        None => why.to_string(),
    });
}

/// The effect on the catalog and the reason for it, where that is not what the name of the change suggests.
fn reversed(kind: ComparedKind, circumstances: Circumstances, change: Change) -> Option<(Change, &'static str)> {
    let is_assumption = kind == ComparedKind::Assumption;
    let Circumstances { must_fail, asks_for_a_run } = circumstances;
    match change {
        Change::Added | Change::Stronger if is_assumption => Some((
            Change::Weaker,
            "Fewer runs are judged under this assumption, so the catalog is weaker, and only `--allow weaker` accepts it.",
        )),
        Change::Removed | Change::Weaker if is_assumption && asks_for_a_run => Some((
            Change::Weaker,
            "More runs count, so an entry that asks for some run is met more easily. Only `--allow weaker` accepts that.",
        )),
        Change::Removed | Change::Weaker if is_assumption => {
            Some((Change::Stronger, "Less is assumed and more runs are judged, so the catalog is stronger."))
        }
        Change::Stronger if must_fail => Some((
            Change::Weaker,
            "It is expected to fail and now does so more easily, so the catalog is weaker, and only `--allow weaker` accepts it.",
        )),
        Change::Weaker if must_fail => {
            Some((Change::Stronger, "It is expected to fail and now does so less easily, so the catalog is stronger."))
        }
        Change::Unchanged
        | Change::Stronger
        | Change::Weaker
        | Change::Incomparable
        | Change::Added
        | Change::Removed => None,
    }
}
