//! The bit-level form of a model and of the questions about it. Every search works on this alone.

mod aig;
pub mod chain;
mod formula;
mod machine;
mod rewrite;
mod system;
pub mod vector;
mod walk;

pub use aig::{Aig, Gate, Leaf, LeafKind, Lit};
pub use formula::{Countdown, Formulas, Path, PathId, Tree, TreeId};
pub use machine::Machine;
pub use rewrite::{Rewrite, Valuation};
pub use system::{BitTrace, Bounds, Latch, System};
pub use walk::Walker;
