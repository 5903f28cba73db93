//! Binary decision diagrams with complement edges, built for reachability.
//!
//! Variables come in *slots* of two adjacent levels, for the current and the next value of a bit. Nodes are only ever
//! appended, so children precede their parents; a collection between operations slides the live ones together. An
//! operation that outgrows its allowance is abandoned, and run again after collecting and perhaps reordering.
//!
//! See Bryant, "Graph-based algorithms for Boolean function manipulation" (1986). Complement edges, the unique table and
//! the cache follow Brace, Rudell and Bryant, "Efficient implementation of a BDD package" (1990).

mod apply;
mod collect;
mod handle;
mod manager;
mod operations;
mod query;
mod saturate;
mod sift;
mod store;
#[cfg(test)]
mod tests;

pub use self::handle::{Bdd, Stage, Var};
pub use self::manager::{Manager, Statistics};
pub use self::saturate::Local;
