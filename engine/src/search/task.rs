//! The questions that every search answers, and its answers.

use num_bigint::BigUint;

use crate::circuit::{Aig, BitTrace, Formulas, Lit, System, TreeId};

/// The part of the system that some tasks depend on. The searches keep what they learn about it.
pub struct View {
    pub system: System,
    /// False if it serves one task only, so that nothing about it is worth keeping.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Can a state with this condition be reached?
    Reach(Lit),
    /// Can a state with no successor be reached?
    DeadEnd,
    /// Can a state be reached that has an infinite path, but no fair one?
    Trap,
    /// Is there an initial state that has a fair path and satisfies this formula?
    Start(TreeId),
    /// The fewest or most steps from a state of the first kind to one of the second.
    Distance {
        from: TreeId,
        to: TreeId,
        longest: bool,
    },
    Count {
        diameter: bool,
    },
}

/// What should come with a positive answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    Nothing,
    /// A run, which may stop as soon as the rest does not matter.
    Prefix,
    /// A fair run that ends in a loop.
    Lasso,
}

/// A `Start` goal as a search for one fair run, which is all that the SAT engines can do.
#[derive(Clone, Debug, Default)]
pub struct Linear {
    /// To be run beside the view.
    pub monitor: System,
    /// From such a state on, any continuation will do.
    pub done: Lit,
    /// Every run that is sought passes through `done`.
    pub always_finishes: bool,
    /// Every state with `done` has a fair continuation.
    pub done_suffices: bool,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub view: usize,
    pub goal: Goal,
    pub evidence: Evidence,
    pub linear: Option<Linear>,
    /// Every reachable state of the view is known to have a fair path.
    pub all_fair: bool,
}

/// The result of COMPUTE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// The fewest or most steps between the two kinds of state.
    Steps(u64),
    /// No path gets there, for `MIN`, or some path never does, for `MAX`.
    Infinite,
    /// For `MAX`: no fair state is of the first kind, or none is of the second.
    Undefined,
}

#[derive(Clone, Debug)]
pub enum Answer {
    No,
    Yes(Option<BitTrace>),
    Distance(Distance),
    Count { states: BigUint, diameter: Option<usize> },
}

/// Everything that the tasks of one run refer to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub aig: &'a Aig,
    pub formulas: &'a Formulas,
    pub views: &'a [View],
}
