//! The results of `merge`, which may come from any command.

use super::analyze::{Analyzed, Consistency};
use super::check::CheckedProperty;
use super::crosscheck::Crosschecked;
use super::diff::Compared;
use super::remark::Remark;
use super::subject::Subject;
use super::verify::Verified;

/// A result that was read from JSON. The file does not name the command that wrote it, but its fields mostly tell.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "the traces on the heap are far larger than any variant")]
pub enum Merged {
    /// It comes from `verify`.
    Verify(Verified),
    /// It comes from `check`.
    Check(CheckedProperty),
    /// It comes from `analyze`.
    Analyze(Analyzed),
    /// It comes from `diff`.
    Diff(Compared),
    /// It comes from `crosscheck`.
    Crosscheck(Crosschecked),
    /// It is unknown, and more than one command could have written it.
    Undecided(Undecided),
}

/// An unknown result of any command.
#[derive(Clone, Debug)]
pub struct Undecided {
    /// What it is about.
    pub subject: Subject,
    /// Why it is unknown.
    pub reason: Option<String>,
    /// What was found out even so.
    pub remarks: Vec<Remark>,
}

/// What `merge` says beside its results. It is empty unless there was just one file, since it cannot be added up.
#[derive(Clone, Debug, Default)]
pub struct MergeOverall {
    /// What `analyze` said of the entries together.
    pub consistency: Option<Consistency>,
    /// The number of states that `check` counted, in decimal.
    pub reachable_states: Option<String>,
}
