//! A run, by name.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use specpat_engine::model::{Model, Trace, Value};
use specpat_engine::syntax::VarId;
use specpat_engine::syntax::ast::Role;

use super::mark::Mark;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Table, D::Error> {
        let steps = Vec::<IndexMap<Arc<str>, Cell>>::deserialize(deserializer)?;
        let names: Vec<Arc<str>> = steps.first().map(|first| first.keys().cloned().collect()).unwrap_or_default();
        if !steps.iter().all(|step| step.keys().eq(&names)) {
            return Err(serde::de::Error::custom("the steps of a trace must have the same variables"));
        }
        Ok(Table { names, rows: steps.into_iter().map(|step| step.into_values().collect()).collect() })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub(crate) steps: Table,
    /// The inputs of the move that leaves each step.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub(crate) inputs: Table,
    #[serde(rename = "loop")]
    pub(crate) loop_start: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) drifting: Vec<Arc<str>>,
    /// The truth of those conditions of the requirement that no single variable shows.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub(crate) conditions: Table,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// The variables that the requirement reads.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub focus: Vec<Arc<str>>,
    /// What the run shows, where that is not a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
}

impl Run {
    pub fn new(model: &Model, trace: &Trace) -> Run {
        let (inputs, state) = model.variable_ids().partition(|&var| model.variable(var).role == Role::Input);
        let moves = trace.steps.len() - usize::from(trace.loop_start.is_none());
        Run { inputs: Table::new(model, inputs, &trace.steps[..moves]), ..Run::of(model, trace, state) }
    }

    /// The run of these variables only.
    pub fn of(model: &Model, trace: &Trace, variables: Vec<VarId>) -> Run {
        Run {
            steps: Table::new(model, variables, &trace.steps),
            loop_start: trace.loop_start,
            drifting: trace.drifting.iter().map(|&var| model.variable(var).name.clone()).collect(),
            ..Run::default()
        }
    }

    /// Shows a condition beside the variables. `truth` gives its value at a step, if it has one there.
    pub fn add_condition(&mut self, name: &str, truth: impl Fn(usize) -> Option<bool>) {
        self.conditions.names.push(name.into());
        self.conditions.rows.resize(self.steps.rows.len(), Vec::new());
        for (step, row) in self.conditions.rows.iter_mut().enumerate() {
            row.push(truth(step).map_or_else(|| Cell::Text("?".into()), Cell::Bool));
        }
    }

    pub fn captioned(self, caption: &str) -> Run {
        Run { caption: Some(caption.to_string()), ..self }
    }
}
