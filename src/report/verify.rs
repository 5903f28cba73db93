//! The results of `verify`.

use specpat_engine::Stop;

use super::remark::Remark;
use super::run::Run;
use super::shard::Shard;
use super::status::{Status, undecided_because};
use super::subject::Subject;
use super::verdict::Verdict;

/// A requirement, judged on its model.
#[derive(Clone, Debug)]
pub struct Verified {
    /// The requirement.
    pub subject: Subject,
    /// The verdict that the catalog expects.
    pub expected: Verdict,
    /// The verdict, or `None` if it is unknown.
    pub verdict: Option<Verdict>,
    /// Why it has this verdict, or none.
    pub reason: Option<String>,
    /// What restates it, if anything does.
    pub remarks: Vec<Remark>,
    /// A run that breaks it, or one that leaves it undecided.
    pub trace: Option<Run>,
}

impl Verified {
    /// A result that is still unknown.
    pub fn new(subject: Subject, expected: Verdict) -> Verified {
        Verified { subject, expected, verdict: None, reason: None, remarks: Vec::new(), trace: None }
    }

    /// Sets the verdict, with the reason for it.
    pub fn conclude(&mut self, verdict: Verdict, reason: impl Into<String>) {
        self.verdict = Some(verdict);
        self.reason = Some(reason.into());
    }

    /// Makes it unknown, because the search was stopped.
    pub fn give_up(&mut self, stop: &Stop) {
        self.verdict = None;
        self.reason = Some(undecided_because(stop));
    }

    /// It passes if it has the expected verdict.
    pub fn status(&self) -> Status {
        match self.verdict {
            Some(verdict) => Status::passed_if(verdict == self.expected),
            None => Status::Undecided,
        }
    }
}

/// What `verify` says beside its results.
#[derive(Clone, Debug, Default)]
pub struct VerifyOverall {
    /// The part of the requirements that was judged, if not all were.
    pub shard: Option<Shard>,
}
