//! Which LTL formulas can hold together, over a signature's variables and with no behaviour.
//!
//! A SAT solver looks for a lasso of one fixed shape, as in bounded model checking (Biere, Cimatti, Clarke and Zhu,
//! "Symbolic Model Checking without BDDs"). Where there is none, a minimal set of formulas is to blame, and that is
//! small enough for the complete engines: they either prove the conflict, or say which shape it takes.
//!
//! A long bound is not counted step by step if that can be helped. [`timing`] finds the runs that wait it out, and
//! [`anchor`] proves the conflicts that it takes part in.

mod anchor;
mod excerpt;
mod implication;
mod lasso;
mod pool;
mod question;
mod repair;
mod shape;
mod signals;
mod solver;
mod timing;

pub use self::pool::{Claim, FormulaId, Pool};
pub use self::question::{Example, Satisfied};
pub use self::solver::LtlSolver;
