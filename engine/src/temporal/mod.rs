//! Turns temporal formulas into what the searches understand: fixpoint formulas, or a monitor beside the system.

mod automaton;
mod buchi;
mod lower;
mod monitor;
mod moves;

pub use automaton::as_tree;
pub use buchi::{Buchi, BuchiState};
pub use lower::{Lowering, Observers, as_path};
pub use monitor::Monitor;
