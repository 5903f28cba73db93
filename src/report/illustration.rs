//! The result of `explain`.

use serde::Serialize;

use super::run::Run;

/// What `explain` shows of an entry or a pattern.
#[derive(Clone, Debug, Serialize)]
pub struct Illustration {
    /// The entry's id, or the pattern's name.
    pub id: String,
    /// For a pattern, an entry to start from.
    pub entry: Option<String>,
    /// What it demands, in plain words.
    pub meaning: String,
    /// Its LTL form.
    pub ltl: Option<String>,
    /// Its CTL form.
    pub ctl: Option<String>,
    /// Boundary cases, and why a form or a run is missing.
    pub notes: Vec<String>,
    /// A run that meets it.
    pub satisfying: Option<Run>,
    /// A run that breaks it.
    pub violating: Option<Run>,
}
