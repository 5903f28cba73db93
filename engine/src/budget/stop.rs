//! The reasons for which a search ends without an answer.

/// Why a question was left undecided.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The time limit for one question was reached.
    Timeout,
    /// The deadline for all questions together has passed.
    Deadline,
    /// The memory limit was reached.
    Memory,
    /// No counterexample has at most this many steps.
    Bound(usize),
    /// The user asked for the work to end.
    Interrupted,
    /// Another engine answered first.
    #[doc(hidden)]
    Cancelled,
    /// The search used up its allowance of work, and may be run again with more.
    Effort,
    /// Its [turn](crate::Budget::turn) is over. Asked again, it goes on from much of what has been learnt.
    Paused,
    /// The chosen engine cannot answer this kind of question.
    Unsupported(&'static str),
    /// A check on our own answer failed. This is a bug.
    Internal(String),
}

impl std::fmt::Display for Stop {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Stop::Timeout => write!(out, "the time limit was reached"),
            Stop::Deadline => write!(out, "the total time limit was reached"),
            Stop::Memory => write!(out, "the memory limit was reached"),
            Stop::Interrupted => write!(out, "the run was interrupted"),
            Stop::Bound(steps) => write!(out, "there is no counterexample of up to {steps} steps"),
            Stop::Cancelled | Stop::Effort | Stop::Paused => write!(out, "the search was stopped"),
            Stop::Unsupported(reason) => write!(out, "{reason}"),
            Stop::Internal(reason) => write!(out, "internal error, please report it: {reason}"),
        }
    }
}

impl std::error::Error for Stop {}

/// The outcome of a search, or why there is none.
pub type Searched<T> = Result<T, Stop>;
