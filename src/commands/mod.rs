//! The commands. Each takes formulas from a [`Spec`](crate::spec::Spec), asks the engine, and has the answer worded.

mod analyze;
mod check;
mod crosscheck;
mod diff;
mod examples;
mod explain;
mod init;
mod nusmv;
mod open;
mod parallel;

mod sample;

mod verify;
mod workspace;

pub use self::analyze::Analyze;
pub use self::verify::Verify;
pub use self::workspace::Workspace;
