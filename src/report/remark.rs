//! How an entry stands to other entries and to the model's constraints.

use serde::{Deserialize, Serialize};

use super::place::Quote;

/// What a remark says of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    /// An INVAR or an assumption says the same, so the model's behaviour plays no part.
    Restated,
    /// No run that satisfies the entries puts it to the test.
    Dead,
    /// Another entry says the same.
    Duplicate,
    /// It follows from other entries.
    Implied,
    /// It is true of every run.
    AlwaysTrue,
}

/// How an entry stands to others. A remark by itself fails nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    /// What it says.
    pub kind: RemarkKind,
    /// The same, as a sentence.
    pub message: String,
    /// The entries or constraints that cause it.
    pub because: Vec<Quote>,
}
