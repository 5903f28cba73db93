//! A run, by name.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use specpat_engine::model::{Model, Trace, Value};
use specpat_engine::syntax::VarId;
use specpat_engine::syntax::ast::Role;

use super::cell::Cell;
use super::mark::Mark;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Bool(bool),
    Int(i64),
    Text(Arc<str>),
}

/// Values by step. In JSON it is a list with one object per step.
#[derive(Clone, Debug, Default)]
struct Table {
    names: Vec<Arc<str>>,
    rows: Vec<Vec<Stored>>,
}

impl Table {
    fn new(model: &Model, variables: Vec<VarId>, steps: &[Vec<Value>]) -> Table {
        let cell = |value: &Value| match value {
            Value::Bool(truth) => Stored::Bool(*truth),
            Value::Int(number) => Stored::Int(*number),
            Value::Symbol(symbol) => Stored::Text(model.symbol(*symbol).clone()),
            Value::Word(word) => Stored::Text(word.to_string().into()),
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
        struct Row<'a>(&'a [Arc<str>], &'a [Stored]);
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
        let steps = Vec::<IndexMap<Arc<str>, Stored>>::deserialize(deserializer)?;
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
    steps: Table,
    /// The inputs of the move that leaves each step.
    #[serde(skip_serializing_if = "Table::is_empty")]
    inputs: Table,
    #[serde(rename = "loop")]
    loop_start: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    drifting: Vec<Arc<str>>,
    /// The truth of those conditions of the requirement that no single variable shows.
    #[serde(skip_serializing_if = "Table::is_empty")]
    conditions: Table,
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
            row.push(truth(step).map_or_else(|| Stored::Text("?".into()), Stored::Bool));
        }
    }

    pub fn captioned(self, caption: &str) -> Run {
        Run { caption: Some(caption.to_string()), ..self }
    }
}

impl Run {
    pub(crate) fn length(&self) -> usize {
        self.steps.rows.len()
    }

    pub(crate) fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    pub(crate) fn is_in_loop(&self, step: usize) -> bool {
        self.loop_start.is_some_and(|start| step >= start)
    }

    pub(crate) fn drifting(&self) -> impl Iterator<Item = &str> {
        self.drifting.iter().map(|name| &**name)
    }

    pub(crate) fn state(&self) -> impl Iterator<Item = Column<'_>> {
        self.steps.columns()
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = Column<'_>> {
        self.inputs.columns()
    }

    pub(crate) fn conditions(&self) -> impl Iterator<Item = Column<'_>> {
        self.conditions.columns()
    }
}

impl Table {
    fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        (0..self.names.len()).map(|index| Column { table: self, index })
    }
}

/// One variable or condition along a run.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    table: &'a Table,
    index: usize,
}

impl<'a> Column<'a> {
    pub fn name(&self) -> &'a str {
        &self.table.names[self.index]
    }

    pub fn at(&self, step: usize) -> Option<Cell<'a>> {
        Some(match &self.table.rows.get(step)?[self.index] {
            Stored::Bool(truth) => Cell::Bool(*truth),
            Stored::Int(number) => Cell::Int(*number),
            Stored::Text(text) => Cell::Text(text),
        })
    }

    pub fn changes_at(&self, step: usize) -> bool {
        step == 0 || self.at(step) != self.at(step - 1)
    }
}
