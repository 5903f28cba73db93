//! Turns temporal formulas into what the searches understand: fixpoint formulas, or a monitor beside the system.

mod automaton;
mod buchi;
mod counter;
mod linear;
mod lower;
mod monitor;
mod observers;
mod tableau;

pub use automaton::as_tree;
pub use buchi::{Buchi, BuchiState};
pub use linear::{as_path, is_one_path, is_one_path_to_denials, shown_or_doubted_by_a_path, witnessed_by_a_path};
pub use lower::Lowering;
pub use monitor::Monitor;
pub use observers::Observers;
