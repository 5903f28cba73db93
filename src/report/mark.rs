//! The steps of a run that play a part in a requirement.

use serde::{Deserialize, Serialize};

/// A step that plays a part in a requirement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The step, counted from 0.
    pub step: usize,
    /// The part that it plays.
    #[serde(rename = "label")]
    pub kind: MarkKind,
}

/// The part that a step plays. In JSON it is its [label](MarkKind::label).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum MarkKind {
    /// The segment in which the requirement is broken opens here.
    ScopeOpens,
    /// The condition that calls for a reaction holds here.
    Trigger,
    /// From here on, the run waits for something that does not come in time.
    WaitBegins,
    /// By this step the requirement is broken, whatever comes later.
    Violation,
    /// The segment closes here.
    ScopeCloses,
    /// A label that was read from a result, and that this release does not know.
    Other(String),
}

impl MarkKind {
    /// The words for it in every format.
    pub fn label(&self) -> &str {
        match self {
            MarkKind::ScopeOpens => "scope opens",
            MarkKind::Trigger => "trigger",
            MarkKind::WaitBegins => "wait begins",
            MarkKind::Violation => "violation",
            MarkKind::ScopeCloses => "scope closes",
            MarkKind::Other(label) => label,
        }
    }
}

impl From<String> for MarkKind {
    fn from(label: String) -> MarkKind {
        let known =
            [MarkKind::ScopeOpens, MarkKind::Trigger, MarkKind::WaitBegins, MarkKind::Violation, MarkKind::ScopeCloses];
        known.into_iter().find(|kind| kind.label() == label).unwrap_or(MarkKind::Other(label))
    }
}

impl From<MarkKind> for String {
    fn from(kind: MarkKind) -> String {
        kind.label().to_string()
    }
}
