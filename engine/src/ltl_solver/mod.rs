//! Which LTL formulas can hold together, over a signature's variables and with no behaviour.
//!
//! A SAT solver looks for a lasso of one fixed shape, as in bounded model checking (Biere, Cimatti, Clarke and Zhu,
//! "Symbolic Model Checking without BDDs"). Where there is none, a minimal set of formulas is to blame, and that is
//! small enough for the complete engines: they either prove the conflict, or say which shape it takes.

mod pool;
mod repair;
mod signals;
mod solver;

pub use self::pool::{Claim, FormulaId, Pool};
pub use self::solver::{Example, LtlSolver, Satisfied};
