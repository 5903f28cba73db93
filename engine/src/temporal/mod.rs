//! Turns temporal formulas into what the searches understand: fixpoint formulas, or a monitor beside the system.

mod automaton;
mod lower;
mod monitor;

pub use automaton::as_tree;
pub use lower::{Lowering, Observers, as_path};
pub use monitor::Monitor;
