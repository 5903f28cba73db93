//! Whether a result, or a whole report, is a pass.

use serde::Serialize;
use specpat_engine::Stop;

/// Whether a result or a report is a pass. The order is from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Everything was decided, and is as it should be.
    Passed,
    /// Nothing is known to be wrong, but a question is still open.
    Undecided,
    /// Something is wrong.
    Failed,
}

impl Status {
    /// The code with which the program exits. Code 2 is kept for bad input.
    pub fn exit_code(self) -> u8 {
        match self {
            Status::Passed => 0,
            Status::Failed => 1,
            Status::Undecided => 3,
        }
    }

    pub(super) fn passed_if(is_good: bool) -> Status {
        if is_good { Status::Passed } else { Status::Failed }
    }
}

/// The reason that a result gives when its search was stopped.
pub(super) fn undecided_because(stop: &Stop) -> String {
    format!("Undecided: {stop}.")
}
