//! What a formula still waits for at an impasse, a state from which every way on breaks an assumption.
//!
//! No run that counts goes on from there, so a design that then never answers would meet every demand for an answer.
//! Such a formula is not known to hold. It is asked again of the model as it goes on without the assumptions, and only
//! for what was already due at the impasse.

use rustc_hash::FxHashMap;

use super::query::Lowered;
use super::unseen::Cut;
use crate::circuit::{Aig, Formulas, Lit, Path, PathId};
use crate::temporal::{as_path, shown_or_doubted_by_a_path};

/// Whether runs through an impasse could say more about `query` than their own steps show.
pub fn can_wait(aig: &mut Aig, formulas: &mut Formulas, query: Lowered) -> bool {
    let violation = match query {
        Lowered::Ltl { fails, .. } | Lowered::Violation { fails, .. } => fails,
        Lowered::Ctl { fails } => match as_path(aig, formulas, fails) {
            Some(path) => path,
            None => return true,
        },
        Lowered::Invariant { .. } | Lowered::Distance { .. } => return false,
    };
    formulas.subpaths(violation).into_iter().any(|id| waits_in_vain(formulas, id))
}

/// The ways to break `query` in which nothing but a wait reaches past the cut.
pub fn left_waiting(aig: &mut Aig, formulas: &mut Formulas, query: Lowered, cut: Cut) -> Lowered {
    let violation = match query {
        Lowered::Ltl { fails, .. } | Lowered::Violation { fails, .. } => fails,
        Lowered::Ctl { fails } => shown_or_doubted_by_a_path(aig, formulas, fails, cut.is_last),
        Lowered::Invariant { .. } | Lowered::Distance { .. } => unreachable!("these wait for nothing"),
    };

    let is_seen = formulas.path(aig, Path::Atom(!cut.is_over));
    let mut images = FxHashMap::default();
    for id in formulas.subpaths(violation) {
        let is_kept_whole = match formulas[id] {
            Path::Atom(_) | Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => true,
            _ => waits_in_vain(formulas, id),
        };
        let image = if is_kept_whole { Path::And(is_seen, id) } else { formulas[id].map(|operand| images[&operand]) };
        images.insert(id, formulas.path(aig, image));
    }
    Lowered::Violation { fails: images[&violation], over_states: None }
}

/// Whether this part of a violation says that something awaited does not come, at all or in time.
fn waits_in_vain(formulas: &Formulas, id: PathId) -> bool {
    match formulas[id] {
        Path::Release(..) => true,
        Path::Countdown(timed) if timed.stay == timed.last => true,
        // This is the delay before a window opens.
        Path::Countdown(timed) => {
            formulas.path_atom(timed.stay) == Some(Lit::TRUE) && waits_in_vain(formulas, timed.last)
        }
        _ => false,
    }
}
