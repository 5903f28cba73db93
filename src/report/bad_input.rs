//! Bad input as a report, which takes the place of the results.

use specpat_engine::source::Sources;

use super::merged::Merged;
use super::place::Place;
use super::problem::{Problem, ProblemKind};
use super::whole::Report;
use crate::input::{BadInput, MAX_SHOWN};

fn without_place(message: String) -> Problem {
    Problem {
        kind: ProblemKind::BadInput,
        file: String::new(),
        line: None,
        message,
        trace: None,
        constraints: Vec::new(),
    }
}

impl Report<Merged> {
    /// A report with no results, and with a problem for each error.
    pub fn of_bad_input(bad: &BadInput, sources: &Sources) -> Report<Merged> {
        let mut report = Report::default();
        for message in &bad.messages {
            report.problems.push(without_place(message.clone()));
        }
        for error in bad.diagnostics.iter().take(MAX_SHOWN) {
            report.problems.push(Problem::at(ProblemKind::BadInput, Place::of(error.span, sources), error.to_string()));
        }

        if bad.diagnostics.len() > MAX_SHOWN {
            report.notes.push(format!("There are {} more errors.", bad.diagnostics.len() - MAX_SHOWN));
        }
        // A report with no problem would be a pass.
        if report.problems.is_empty() {
            report.problems.push(without_place("the input could not be read".to_string()));
        }
        report
    }
}
