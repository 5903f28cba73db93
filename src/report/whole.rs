//! All that a command found, and whether that is a pass.

use super::finding::{Finding, OverallView, View};
use super::problem::Problem;
use super::status::Status;

/// All that a command found. `R` is that command's type of result.
#[derive(Clone, Debug)]
pub struct Report<R: Finding> {
    /// The faults of the model or of the catalog as a whole.
    pub problems: Vec<Problem>,
    /// One result for each entry or property.
    pub results: Vec<R>,
    /// The questions beside the results that could not be decided, each as a sentence.
    pub undecided: Vec<String>,
    /// What else a reader should know.
    pub notes: Vec<String>,
    /// What only this command says beside its results.
    pub overall: R::Overall,
}

impl<R: Finding> Default for Report<R> {
    fn default() -> Report<R> {
        Report {
            problems: Vec::new(),
            results: Vec::new(),
            undecided: Vec::new(),
            notes: Vec::new(),
            overall: R::Overall::default(),
        }
    }
}

impl<R: Finding> Report<R> {
    /// The worst status of its parts: a problem fails it, and an open question leaves it undecided.
    pub fn status(&self) -> Status {
        if !self.problems.is_empty() {
            return Status::Failed;
        }

        let at_best = if self.undecided.is_empty() { Status::Passed } else { Status::Undecided };
        self.results.iter().map(|result| result.view().status()).fold(at_best, Status::max)
    }

    pub(crate) fn view(&self) -> ReportView<'_> {
        ReportView {
            status: self.status(),
            problems: &self.problems,
            results: self.results.iter().map(R::view).collect(),
            undecided: &self.undecided,
            notes: &self.notes,
            overall: R::view_overall(&self.overall),
        }
    }
}

/// A borrowed report of any command, which is what the formats read.
pub(crate) struct ReportView<'a> {
    pub status: Status,
    pub problems: &'a [Problem],
    pub results: Vec<View<'a>>,
    pub undecided: &'a [String],
    pub notes: &'a [String],
    pub overall: OverallView<'a>,
}
