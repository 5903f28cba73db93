//! The results of `analyze`.

use super::remark::Remark;
use super::run::Run;
use super::status::Status;
use super::subject::Subject;

/// How an entry stands among the others of its catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Some run satisfies it together with the others, and nothing was found against it.
    Consistent,
    /// It is one of a minimal set of entries that no run satisfies.
    Conflicting,
    /// No run that satisfies the entries puts it to the test.
    Dead {
        /// Whether the catalog expects it to be vacuous.
        is_expected: bool,
    },
    /// It follows from the others.
    Redundant {
        /// Whether the user asked for that to be a failure.
        is_denied: bool,
    },
    /// It is expected to fail, or no single run can settle it.
    LeftOut,
}

/// An entry, judged against the others of its catalog.
#[derive(Clone, Debug)]
pub struct Analyzed {
    /// The entry.
    pub subject: Subject,
    /// Its standing, or `None` if that is unknown.
    pub standing: Option<Standing>,
    /// Why it is left out, or why its standing is unknown.
    pub reason: Option<String>,
    /// What makes it dead or redundant.
    pub remarks: Vec<Remark>,
}

impl Analyzed {
    /// A result that is still unknown.
    pub fn new(subject: Subject) -> Analyzed {
        Analyzed { subject, standing: None, reason: None, remarks: Vec::new() }
    }

    /// Sets the standing, with the reason for it.
    pub fn conclude(&mut self, standing: Standing, reason: impl Into<String>) {
        self.standing = Some(standing);
        self.reason = Some(reason.into());
    }

    /// Makes it unknown. The reason says which of the questions about it is open.
    pub fn leave_open(&mut self, reason: impl Into<String>) {
        self.standing = None;
        self.reason = Some(reason.into());
    }

    /// It fails if it is in conflict, dead against expectation, or redundant where that is denied.
    pub fn status(&self) -> Status {
        match self.standing {
            Some(Standing::Consistent | Standing::LeftOut) => Status::Passed,
            Some(Standing::Conflicting) => Status::Failed,
            Some(Standing::Dead { is_expected }) => Status::passed_if(is_expected),
            Some(Standing::Redundant { is_denied }) => Status::passed_if(!is_denied),
            None => Status::Undecided,
        }
    }
}

/// Whether some run satisfies all the entries of a catalog.
#[derive(Clone, Debug)]
pub enum Consistency {
    /// This run does.
    Witness(Box<Run>),
    /// The entries with these ids cannot all be met. Without any one of them, no conflict is found among the rest.
    Conflict(Vec<String>),
    /// The search was stopped.
    Unknown,
}

/// What `analyze` says beside its results.
#[derive(Clone, Debug, Default)]
pub struct AnalyzeOverall {
    /// Whether the entries are consistent, or `None` if the analysis did not get as far as asking.
    pub consistency: Option<Consistency>,
}
