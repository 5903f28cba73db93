//! What a model makes of a requirement or a property.

use serde::Serialize;

/// What a model makes of a requirement or a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No run breaks it, and some run puts it to the test.
    Holds,
    /// Some run breaks it.
    Fails,
    /// No run breaks it, but none puts it to the test either.
    Vacuous,
}

impl Verdict {
    /// The word for it in catalogs and reports.
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Holds => "holds",
            Verdict::Fails => "fails",
            Verdict::Vacuous => "vacuous",
        }
    }
}
