//! Decides whether an LTL and a CTL formula agree on every Kripke structure.
//!
//! 1. On a single run the path quantifiers mean nothing, so the CTL formula without them must be equivalent to the LTL
//!    formula. If it is not, a run on which they differ is the witness.
//! 2. The two then agree everywhere if the CTL formula says no more than "on every path". `linear.rs` gives sufficient
//!    conditions for that.
//! 3. Failing those, `search.rs` tries small branching structures for one that tells the two apart.
//!
//! A pair that is neither proved nor told apart is undecided.

mod consequences;
mod form;
mod labelling;
mod linear;
mod names;
mod prover;
mod runs;
mod search;
mod templates;
#[cfg(test)]
mod tests;
mod timers;
mod witness;

pub use self::consequences::Consequences;
pub use self::linear::linear_reading;
pub use self::prover::{Agreement, Comparisons, compare};
pub use self::templates::compare_templates;
