//! Version 1 of the JSON result. It has one shape for all commands, in which each fills the fields that apply to it.

mod form;
mod read;
mod read_run;
mod write;
mod write_run;

pub use self::form::FORMAT_VERSION;
pub(crate) use self::form::{Word, name_of};
pub(super) use self::read::{Part, read};
pub(crate) use self::write::{expected_of, value_of, verdict_of, write};
