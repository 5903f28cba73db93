//! The results of `check`.

use specpat_engine::{Distance, Stop};

use super::run::Run;
use super::status::{Status, undecided_because};
use super::subject::Subject;
use super::verdict::Verdict;

/// The section of an SMV file that a property is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    /// `SPEC` or `CTLSPEC`.
    Ctl,
    /// `COMPUTE`.
    Compute,
    /// `LTLSPEC`.
    Ltl,
    /// `PSLSPEC`.
    Psl,
    /// `INVARSPEC`.
    Invariant,
}

/// What a model makes of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The verdict on a formula.
    Verdict(Verdict),
    /// The value of a COMPUTE.
    Value(Distance),
}

/// A property of an SMV file, judged on that file's model.
#[derive(Clone, Debug)]
pub struct CheckedProperty {
    /// The property.
    pub subject: Subject,
    /// The section that it is written in.
    pub kind: PropertyKind,
    /// The answer, or `None` if it is unknown.
    pub answer: Option<Answer>,
    /// Why it has this answer, or none.
    pub reason: Option<String>,
    /// A run that breaks it.
    pub trace: Option<Run>,
}

impl CheckedProperty {
    /// A result that is still unknown.
    pub fn new(subject: Subject, kind: PropertyKind) -> CheckedProperty {
        CheckedProperty { subject, kind, answer: None, reason: None, trace: None }
    }

    /// Sets the verdict, with the reason for it.
    pub fn conclude(&mut self, verdict: Verdict, reason: impl Into<String>) {
        self.answer = Some(Answer::Verdict(verdict));
        self.reason = Some(reason.into());
    }

    /// Makes it unknown, because the search was stopped.
    pub fn give_up(&mut self, stop: &Stop) {
        self.answer = None;
        self.reason = Some(undecided_because(stop));
    }

    /// It passes if it holds, or if it is a COMPUTE with any value.
    pub fn status(&self) -> Status {
        match self.answer {
            Some(Answer::Verdict(verdict)) => Status::passed_if(verdict == Verdict::Holds),
            Some(Answer::Value(_)) => Status::Passed,
            None => Status::Undecided,
        }
    }
}

/// What `check` says beside its results.
#[derive(Clone, Debug, Default)]
pub struct CheckOverall {
    /// The number of reachable states, if it was asked for. It is in decimal, since it may have any size.
    pub reachable_states: Option<String>,
}
