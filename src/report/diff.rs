//! The results of `diff`.

use specpat_engine::Stop;

use super::run::Run;
use super::status::{Status, undecided_because};
use super::subject::Subject;

/// The part of a catalog that is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComparedKind {
    /// An entry under `assume`.
    Assumption,
    /// An entry under `requirements`.
    Requirement,
    /// The setting `deadlocks`.
    Deadlocks,
    /// The values that a signal can take.
    Signal,
}

/// How the meaning of an entry has changed. A setting or a signal is stronger if it leaves more to be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Both versions accept the same runs.
    Unchanged,
    /// The new version accepts fewer runs.
    Stronger,
    /// The new version accepts more runs.
    Weaker,
    /// Neither version implies the other.
    Incomparable,
    /// Only the new catalog has it.
    Added,
    /// Only the old catalog has it.
    Removed,
}

/// An entry, a setting or a signal, compared between two versions of its catalog.
#[derive(Clone, Debug)]
pub struct Compared {
    /// Its latest version.
    pub subject: Subject,
    /// What it is.
    pub kind: ComparedKind,
    /// How it has changed, or `None` if that is unknown.
    pub change: Option<Change>,
    /// Whether the user allows what this change does to the catalog.
    pub is_allowed: bool,
    /// What it was before, or why the change is unknown.
    pub reason: Option<String>,
    /// A run that meets one version and breaks the other.
    pub trace: Option<Run>,
    /// Where the versions are incomparable, the run that separates them the other way.
    pub converse: Option<Run>,
}

impl Compared {
    /// A result that is still unknown.
    pub fn new(subject: Subject, kind: ComparedKind) -> Compared {
        Compared { subject, kind, change: None, is_allowed: false, reason: None, trace: None, converse: None }
    }

    /// Sets the change, with the reason for it.
    pub fn conclude(&mut self, change: Change, reason: impl Into<String>) {
        self.change = Some(change);
        self.reason = Some(reason.into());
    }

    /// Makes it unknown, because the search was stopped.
    pub fn give_up(&mut self, stop: &Stop) {
        self.change = None;
        self.reason = Some(undecided_because(stop));
    }

    /// It passes if it is unchanged, or if its change is allowed.
    pub fn status(&self) -> Status {
        match self.change {
            Some(change) => Status::passed_if(change == Change::Unchanged || self.is_allowed),
            None => Status::Undecided,
        }
    }
}
