//! Faults of a model or a catalog as a whole.

use serde::{Deserialize, Serialize};

use super::place::{Place, Quote};
use super::run::Run;

/// What is wrong with a model or a catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// No state meets all the initial constraints.
    NoInitialState,
    /// No endless run meets the fairness constraints and the assumptions.
    NoFairPath,
    /// A reachable state has no successor.
    Deadlock,
    /// A run can go on forever where the fairness constraints and the assumptions can no longer be met.
    Trap,
    /// An entry does not accept or reject a run as it says.
    WrongExample,
    /// No run satisfies some entries together.
    Conflict,
    /// The entries rule out a condition that one of them waits for.
    NeverOccurs,
    /// The input or the usage has an error, so nothing was judged.
    BadInput,
}

/// A fault of the model or of the catalog as a whole. Any problem fails the report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    /// What is wrong.
    pub kind: ProblemKind,
    /// The model or the catalog that it is about. It is empty for bad input that lies in no file.
    #[serde(rename = "model")]
    pub file: String,
    /// The line there, if it has one of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// What is wrong, in sentences.
    pub message: String,
    /// A run that shows it.
    pub trace: Option<Run>,
    /// The constraints or entries that cause it.
    pub constraints: Vec<Quote>,
}

impl Problem {
    /// A problem with one line of a file, so far without a run or causes.
    pub fn at(kind: ProblemKind, place: Place, message: String) -> Problem {
        Problem { kind, file: place.file, line: Some(place.line), message, trace: None, constraints: Vec::new() }
    }
}
