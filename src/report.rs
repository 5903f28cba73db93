//! What a command found. Whether that is a pass is decided here, once, for every format.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use specpat_engine::model::{Model, Trace, Value};
use specpat_engine::source::{Sources, Span};
use specpat_engine::syntax::VarId;
use specpat_engine::syntax::ast::Role;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Holds,
    Fails,
    Vacuous,
    Unknown,
    Equivalent,
    Different,
    LtlOnly,
    CtlOnly,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        ["holds", "fails", "vacuous", "unknown", "equivalent", "different", "ltl only", "ctl only"][self as usize]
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

#[derive(Clone, Debug, Serialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Bool(bool),
    Int(i64),
    Text(Arc<str>),
}

impl std::fmt::Display for Cell {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Cell::Bool(truth) => out.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Cell::Int(number) => write!(out, "{number}"),
            Cell::Text(text) => out.write_str(text),
        }
    }
}

/// Values by step. In JSON it is a list with one object per step.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub names: Vec<Arc<str>>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    fn new(model: &Model, variables: Vec<VarId>, steps: &[Vec<Value>]) -> Table {
        let cell = |value: &Value| match value {
            Value::Bool(truth) => Cell::Bool(*truth),
            Value::Int(number) => Cell::Int(*number),
            Value::Symbol(symbol) => Cell::Text(model.symbol(*symbol).clone()),
            Value::Word(word) => Cell::Text(word.to_string().into()),
        };
        let rows = steps.iter().map(|step| variables.iter().map(|var| cell(&step[var.index()])).collect()).collect();
        Table { names: variables.iter().map(|&var| model.variable(var).name.clone()).collect(), rows }
    }

    fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Row<'a>(&'a [Arc<str>], &'a [Cell]);
        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().zip(self.1))
            }
        }
        serializer.collect_seq(self.rows.iter().map(|row| Row(&self.names, row)))
    }
}

/// A run of the model, by name.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    pub steps: Table,
    /// The inputs of the move that leaves each step.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub inputs: Table,
    #[serde(rename = "loop")]
    pub loop_start: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drifting: Vec<Arc<str>>,
    /// For each step, the parts of the requirement that hold on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Vec<String>>,
    /// The variables that the requirement reads, which are shown first.
    #[serde(skip)]
    pub focus: Vec<Arc<str>>,
}

impl Run {
    pub fn new(model: &Model, trace: &Trace) -> Run {
        let (inputs, state) = model.variable_ids().partition(|&var| model.variable(var).role == Role::Input);
        let moves = trace.steps.len() - usize::from(trace.loop_start.is_none());
        Run {
            steps: Table::new(model, state, &trace.steps),
            inputs: Table::new(model, inputs, &trace.steps[..moves]),
            loop_start: trace.loop_start,
            drifting: trace.drifting.iter().map(|&var| model.variable(var).name.clone()).collect(),
            marks: Vec::new(),
            focus: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    NoInitialState,
    NoFairPath,
    Deadlock,
}

#[derive(Clone, Debug, Serialize)]
pub struct Quote {
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
}

/// A fault of the model itself.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub model: String,
    pub message: String,
    pub trace: Option<Run>,
    /// The constraints that cause it.
    pub constraints: Vec<Quote>,
}

/// The result for one requirement or property. Each command fills in the fields that apply to it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Cell>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// What a pattern demands, in plain words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// Why it is vacuous or unknown, or what else a reader should know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<String>,
}

impl Finding {
    pub fn status(&self) -> Status {
        match (self.verdict, self.expected) {
            (Some(Verdict::Unknown), _) => Status::Undecided,
            (Some(found), Some(expected)) if found != expected => Status::Failed,
            (Some(Verdict::Fails | Verdict::Vacuous | Verdict::Different), None) => Status::Failed,
            _ => Status::Passed,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub problems: Vec<Problem>,
    pub results: Vec<Finding>,
    /// Questions about the model that could not be decided.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reachable_states: Option<String>,
}

impl Report {
    pub fn status(&self) -> Status {
        let of_model = [(!self.problems.is_empty(), Status::Failed), (!self.undecided.is_empty(), Status::Undecided)];
        let of_model = of_model.into_iter().filter_map(|(applies, status)| applies.then_some(status));
        self.results.iter().map(Finding::status).chain(of_model).max().unwrap_or_default()
    }
}
