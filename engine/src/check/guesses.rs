//! What CTL still means beside the monitor of an assumption that guesses.
//!
//! A guess rules some runs out, and which guess was made is no part of the model's state. So a formula that compares
//! the runs from one state may miss some of them.

use super::query::Lowered;
use crate::budget::Stop;
use crate::circuit::{Formulas, Tree};
use crate::temporal::{is_one_path, is_one_path_to_denials};

pub const GUESSED: Stop = Stop::Unsupported(
    "this CTL formula compares several runs, which cannot be done beside an assumption that waits for more than \
     one step to be right, such as `F G p` or `G F (p & X p)`; put the formula in a catalog without such assumptions",
);

/// How far an answer can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branching {
    Exact,
    /// It holds if it does after every guess, as `AG EF p` does. If not, a guess may be to blame.
    MayFailInVain,
    Unreliable,
}

pub fn branching(formulas: &Formulas, query: Lowered) -> Branching {
    let Lowered::Ctl { fails } = query else { return Branching::Exact };
    // No guess has been made before the first step.
    let is_denial = matches!(formulas[fails], Tree::Not(claim) if is_one_path(formulas, claim));
    if is_denial || is_one_path(formulas, fails) {
        Branching::Exact
    } else if is_one_path_to_denials(formulas, fails) {
        Branching::MayFailInVain
    } else {
        Branching::Unreliable
    }
}
