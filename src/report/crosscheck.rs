//! The results of `crosscheck`.

use specpat_engine::Stop;

use super::status::{Status, undecided_because};
use super::subject::Subject;

/// Whether an LTL and a CTL form say the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// They agree on every model.
    Equivalent,
    /// Some model tells them apart.
    Different {
        /// That model, as SMV text.
        witness: String,
    },
    /// There is no CTL form to compare.
    LtlOnly,
    /// There is no LTL form to compare.
    CtlOnly,
}

/// An entry or a pattern, whose LTL and CTL forms were compared.
#[derive(Clone, Debug)]
pub struct Crosschecked {
    /// The entry or the pattern.
    pub subject: Subject,
    /// Whether its forms agree, or `None` if that is unknown.
    pub agreement: Option<Agreement>,
    /// Why it has no CTL form, or why the agreement is unknown.
    pub reason: Option<String>,
}

impl Crosschecked {
    /// A result that is still unknown.
    pub fn new(subject: Subject) -> Crosschecked {
        Crosschecked { subject, agreement: None, reason: None }
    }

    /// Makes it unknown, because the search was stopped.
    pub fn give_up(&mut self, stop: &Stop) {
        self.agreement = None;
        self.reason = Some(undecided_because(stop));
    }

    /// It fails if its forms differ.
    pub fn status(&self) -> Status {
        match self.agreement {
            Some(Agreement::Equivalent | Agreement::LtlOnly | Agreement::CtlOnly) => Status::Passed,
            Some(Agreement::Different { .. }) => Status::Failed,
            None => Status::Undecided,
        }
    }
}
