//! What goes wrong in a command, and what is only worth a warning.

use std::io;

use specpat_engine::source::{Diagnostic, Diagnostics};
use specpat_engine::{Error, Stop};

use crate::input::BadInput;

/// Why a command failed. NuSMV has one exit code for bad input, limits and failed output alike.
pub struct Failure(pub BadInput);

pub type Done<T = ()> = Result<T, Failure>;

pub fn warn(message: impl std::fmt::Display) {
    anstream::eprintln!("WARNING: {message}");
}

/// Lets `?` turn each of these errors into a failure.
macro_rules! failure_from {
    ($convert:path: $($source:ty),*) => {$(
        impl From<$source> for Failure {
            fn from(error: $source) -> Failure {
                Failure($convert(error))
            }
        }
    )*};
}
failure_from!(BadInput::from: BadInput, Diagnostics, Box<Diagnostic>);
failure_from!(without_place: String, &str, io::Error, Stop);

fn without_place(error: impl ToString) -> BadInput {
    error.to_string().into()
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Invalid(errors) => errors.into(),
            Error::Stopped(stop) => stop.into(),
        }
    }
}
