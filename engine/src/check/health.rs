//! The faults of a model that make its properties hold for the wrong reason.

use crate::budget::{Searched, Stop};
use crate::replay::Counterexample;
use crate::source::Span;

/// How far to examine a model. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Examination {
    /// Whether it has an initial state, which is all that invariants depend on.
    Start,
    /// Whether it can get stuck.
    DeadEnds,
    /// Whether any run is fair, and whether it has a trap.
    Runs,
}

/// What an examination has found. A question that lies beyond its level is `None`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// If there is no initial state, constraints that together forbid every one. None of them can be left out.
    pub missing_start: Searched<Option<Vec<Span>>>,
    /// A state with no successor that is reached without breaking an assumption, if there is one.
    /// Where no run counts, any reachable one will do.
    pub dead_end: Option<Searched<Option<DeadEnd>>>,
    /// Whether any run is infinite and fair and meets the assumptions. Under
    /// [`DeadEnds::Repeat`](crate::DeadEnds::Repeat), so is one that reaches a dead end without breaking any.
    pub has_run: Option<Searched<bool>>,
    /// A trap, if there is one. Where no run counts, there is none.
    pub trap: Option<Searched<Option<Trap>>>,
}

impl Health {
    /// Whether the model is known to have no initial state.
    pub fn lacks_start(&self) -> bool {
        matches!(self.missing_start, Ok(Some(_)))
    }

    /// Whether a question waits for another [turn](crate::Budget::turn).
    pub fn is_paused(&self) -> bool {
        matches!(self.dead_end, Some(Err(Stop::Paused)))
            || matches!(self.has_run, Some(Err(Stop::Paused)))
            || matches!(self.trap, Some(Err(Stop::Paused)))
    }

    /// The dead end, if one was found.
    pub fn known_dead_end(&self) -> Option<&DeadEnd> {
        self.dead_end.as_ref()?.as_ref().ok()?.as_ref()
    }

    /// The trap, if one was found.
    pub fn known_trap(&self) -> Option<&Trap> {
        self.trap.as_ref()?.as_ref().ok()?.as_ref()
    }
}

/// A reachable state with no successor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeadEnd {
    /// A shortest run to it.
    pub run: Counterexample,
    /// Constraints that together forbid every step from it. None of them can be left out.
    pub blockers: Vec<Span>,
}

/// A state from which the model can go on forever without breaking an assumption, but from which no run meets the
/// fairness constraints and the assumptions, or ends in a dead end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trap {
    /// A shortest run to it, which breaks no assumption.
    pub run: Counterexample,
}
