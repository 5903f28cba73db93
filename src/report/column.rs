//! How the formats read a run: one variable or condition at a time, with no copy of its values.

use std::fmt::{self, Display};
use std::sync::Arc;

use specpat_engine::model::{Trace, Value};
use specpat_engine::syntax::{VarId, Word};

/// What is shown in place of a value that is not known.
pub(super) const NO_VALUE: &str = "?";

/// A condition of a requirement that no single variable shows.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub name: String,
    /// Its value at each step, where it has one.
    pub truth: Vec<Option<bool>>,
}

/// One variable or condition along a run.
#[derive(Clone, Copy)]
pub(crate) enum Column<'a> {
    /// A variable at the first `length` steps.
    Variable {
        trace: &'a Trace,
        var: VarId,
        length: usize,
    },
    Condition(&'a Condition),
}

impl<'a> Column<'a> {
    pub fn name(&self) -> &'a str {
        match *self {
            Column::Variable { trace, var, .. } => &trace.signature.variable(var).name,
            Column::Condition(condition) => &condition.name,
        }
    }

    /// Its value at `step`, or `None` once it has ended.
    pub fn at(&self, step: usize) -> Option<Cell<'a>> {
        match *self {
            Column::Variable { trace, var, length } => {
                if step >= length {
                    return None;
                }
                Some(match trace.steps.value(step, var) {
                    Value::Bool(truth) => Cell::Bool(truth),
                    Value::Int(number) => Cell::Int(number),
                    Value::Symbol(symbol) => Cell::Symbol(trace.signature.symbol(symbol)),
                    Value::Word(word) => Cell::Word(word),
                })
            }
            Column::Condition(condition) => Some(condition.truth.get(step)?.map_or(Cell::Unknown, Cell::Bool)),
        }
    }

    /// Whether it differs from the step before. At the first step, every value is new.
    pub fn changes_at(&self, step: usize) -> bool {
        step == 0 || self.at(step) != self.at(step - 1)
    }
}

/// The value of a variable or a condition at one step.
#[derive(Clone, PartialEq)]
pub(crate) enum Cell<'a> {
    Bool(bool),
    Int(i64),
    Symbol(&'a str),
    Word(Arc<Word>),
    /// A condition has no value where it divides by zero, say.
    Unknown,
}

impl Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Bool(true) => out.write_str("TRUE"),
            Cell::Bool(false) => out.write_str("FALSE"),
            Cell::Int(number) => write!(out, "{number}"),
            Cell::Symbol(name) => out.write_str(name),
            Cell::Word(word) => write!(out, "{word}"),
            Cell::Unknown => out.write_str(NO_VALUE),
        }
    }
}
