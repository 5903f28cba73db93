//! A value as a report shows it.

use std::fmt::{self, Display};

/// The value of a variable or a condition at one step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cell<'a> {
    Bool(bool),
    Int(i64),
    Text(&'a str),
}

impl Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Bool(true) => out.write_str("TRUE"),
            Cell::Bool(false) => out.write_str("FALSE"),
            Cell::Int(number) => write!(out, "{number}"),
            Cell::Text(text) => out.write_str(text),
        }
    }
}
