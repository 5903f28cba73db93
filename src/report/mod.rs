//! What a command found. Whether that is a pass is decided here, once, for every format.

mod merge;
mod run;

use serde::{Deserialize, Serialize};
use specpat_engine::source::{Sources, Span};

pub use self::merge::{Shard, merge};
pub use self::run::{Cell, Mark, Run, Table};

pub const FORMAT_VERSION: u32 = 1;

/// Longer constraints are quoted in part.
const MAX_QUOTE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Holds,
    Fails,
    Vacuous,
    Unknown,
    // From `crosscheck`.
    Equivalent,
    Different,
    LtlOnly,
    CtlOnly,
    // From `analyze`.
    Consistent,
    Conflicting,
    Dead,
    Redundant,
    LeftOut,
    // From `diff`.
    Unchanged,
    Stronger,
    Weaker,
    Incomparable,
    Added,
    Removed,
}

/// The name that a variant has in JSON.
pub fn name_of(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(str::to_string)).unwrap_or_default()
}

impl Verdict {
    pub fn word(self) -> String {
        name_of(self).replace('_', " ")
    }

    /// Whether it passes where nothing else is expected.
    fn is_good(self) -> bool {
        use Verdict::*;
        matches!(self, Holds | Equivalent | LtlOnly | CtlOnly | Consistent | Redundant | LeftOut | Unchanged)
    }
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Passed,
    Undecided,
    Failed,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Status::Passed => 0,
            Status::Failed => 1,
            Status::Undecided => 3,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

impl Place {
    pub fn of(span: Span, sources: &Sources) -> Place {
        Place { file: sources.name(span.file).to_string(), line: sources.line(span) }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    NoInitialState,
    NoFairPath,
    Deadlock,
    /// An entry does not accept or reject a run as it says.
    WrongExample,
    Conflict,
    /// The entries rule out a condition that one of them waits for.
    NeverOccurs,
}

/// A constraint of the model, or an entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quote {
    #[serde(flatten)]
    pub place: Place,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub text: String,
}

/// `text` cut short after `most` letters, with a sign that there was more.
pub(crate) fn clipped(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.replace_range(end.., " ...");
    }
    text
}

impl Quote {
    pub fn of(span: Span, sources: &Sources) -> Quote {
        let words = sources.slice(span).split_whitespace().take(MAX_QUOTE).collect::<Vec<_>>();
        let text = clipped(words.join(" "), MAX_QUOTE);
        Quote { place: Place::of(span, sources), id: None, text }
    }
}

/// A fault of the model or of the catalog as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The file that it is about.
    pub model: String,
    /// The line there, if it has one of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub message: String,
    pub trace: Option<Run>,
    /// The constraints or entries that cause it.
    pub constraints: Vec<Quote>,
}

impl Problem {
    pub fn at(kind: ProblemKind, place: Place, message: String) -> Problem {
        Problem { kind, model: place.file, line: Some(place.line), message, trace: None, constraints: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    /// An INVAR or an assumption says the same, so the model's behaviour plays no part.
    Restated,
    Dead,
    Duplicate,
    Implied,
    AlwaysTrue,
}

/// How an entry stands to others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub kind: RemarkKind,
    pub message: String,
    pub because: Vec<Quote>,
}

/// The result for one requirement or property. Each command fills in the fields that apply to it.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub verdict: Option<Verdict>,
    pub value: Option<Cell>,
    pub expected: Option<Verdict>,
    pub kind: Option<String>,
    #[serde(flatten)]
    pub place: Option<Place>,
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    pub source: Option<String>,
    /// What it demands, in plain words.
    pub meaning: Option<String>,
    /// A property as written, or an entry's LTL form.
    pub formula: Option<String>,
    pub ctl: Option<String>,
    /// Why it has this verdict.
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    pub trace: Option<Run>,
    /// Where two versions are incomparable, the run that separates them the other way.
    pub converse: Option<Run>,
    pub witness: Option<String>,
}

impl Finding {
    pub fn status(&self) -> Status {
        match (self.verdict, self.expected) {
            (Some(Verdict::Unknown), _) => Status::Undecided,
            (Some(found), Some(expected)) if found != expected => Status::Failed,
            (Some(found), None) if !found.is_good() => Status::Failed,
            (None, _) if self.value.is_none() => Status::Undecided,
            _ => Status::Passed,
        }
    }

    pub fn conclude(&mut self, verdict: Verdict, reason: impl Into<String>) {
        (self.verdict, self.reason) = (Some(verdict), Some(reason.into()));
    }

    pub fn give_up(&mut self, stop: &specpat_engine::Stop) {
        self.conclude(Verdict::Unknown, format!("Undecided: {stop}."));
    }
}

/// What `explain` shows of an entry.
#[derive(Serialize)]
pub struct Illustration {
    pub id: String,
    /// For a pattern, an entry to start from.
    pub entry: Option<String>,
    pub meaning: String,
    pub ltl: Option<String>,
    pub ctl: Option<String>,
    /// Boundary cases, and why a form or a run is missing.
    pub notes: Vec<String>,
    pub satisfying: Option<Run>,
    pub violating: Option<Run>,
}

/// Whether some run satisfies all the entries of a catalog.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Consistency {
    #[serde(deserialize_with = "Option::deserialize")]
    pub consistent: Option<bool>,
    pub witness: Option<Run>,
    pub conflict: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    #[serde(skip_serializing)]
    pub version: u32,
    pub problems: Vec<Problem>,
    pub results: Vec<Finding>,
    #[serde(flatten)]
    pub consistency: Option<Consistency>,
    /// Questions beside the results that could not be decided.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reachable_states: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

impl Default for Report {
    fn default() -> Report {
        let (problems, results, undecided, notes) = Default::default();
        Report {
            version: FORMAT_VERSION,
            problems,
            results,
            consistency: None,
            undecided,
            notes,
            reachable_states: None,
            shard: None,
        }
    }
}

impl Report {
    pub fn status(&self) -> Status {
        let of_model = [(!self.problems.is_empty(), Status::Failed), (!self.undecided.is_empty(), Status::Undecided)];
        let of_model = of_model.into_iter().filter_map(|(applies, status)| applies.then_some(status));
        self.results.iter().map(Finding::status).chain(of_model).max().unwrap_or_default()
    }
}
