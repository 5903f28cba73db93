//! Writes a run as JSON, straight from its trace. A table is a list with one object for each step.

use std::sync::Arc;
use std::time::Duration;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::report::column::{Cell, Column};
use crate::report::mark::Mark;
use crate::report::run::Run;

#[derive(Serialize)]
struct Fields<'a> {
    steps: Table<'a>,
    #[serde(skip_serializing_if = "Table::has_no_columns")]
    inputs: Table<'a>,
    /// These are whole nanoseconds, which are exact where fractions of a second would not be.
    #[serde(skip_serializing_if = "Option::is_none")]
    times: Option<Vec<u128>>,
    #[serde(rename = "loop")]
    loop_start: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    drifting: Vec<&'a str>,
    #[serde(skip_serializing_if = "Table::has_no_columns")]
    conditions: Table<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    marks: &'a [Mark],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    focus: &'a [Arc<str>],
    #[serde(skip_serializing_if = "Option::is_none")]
    caption: Option<&'a str>,
}

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = Fields {
            steps: Table { columns: self.state().collect(), length: self.length() },
            inputs: Table { columns: self.inputs().collect(), length: self.trace().moves() },
            times: self.times().map(|times| times.iter().map(Duration::as_nanos).collect()),
            loop_start: self.loop_start(),
            drifting: self.drifting().collect(),
            conditions: Table { columns: self.conditions().collect(), length: self.length() },
            marks: &self.marks,
            focus: &self.focus,
            caption: self.caption.as_deref(),
        };
        fields.serialize(serializer)
    }
}

struct Table<'a> {
    columns: Vec<Column<'a>>,
    length: usize,
}

impl Table<'_> {
    fn has_no_columns(&self) -> bool {
        self.columns.is_empty()
    }
}

impl Serialize for Table<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.length).map(|step| Row { columns: &self.columns, step }))
    }
}

struct Row<'a> {
    columns: &'a [Column<'a>],
    step: usize,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(self.columns.len()))?;
        for column in self.columns {
            let cell = column.at(self.step).expect("a column is as long as its table");
            object.serialize_entry(column.name(), &cell)?;
        }
        object.end()
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Cell::Bool(truth) => serializer.serialize_bool(truth),
            Cell::Int(number) => serializer.serialize_i64(number),
            Cell::Symbol(name) => serializer.serialize_str(name),
            Cell::Word(_) | Cell::Unknown => serializer.collect_str(self),
        }
    }
}
