//! A model checker for the SMV language, compatible with NuSMV.
//!
//! ```
//! use specpat_engine::{Checker, Options, Verdict, model::Model, source::Sources};
//!
//! let text = "MODULE main
//!             VAR n : 0..3;
//!             ASSIGN init(n) := 0; next(n) := (n + 1) mod 4;
//!             LTLSPEC G n < 3";
//! let file = Sources::default().add("counter.smv", text);
//! let model = Model::read(text, file).expect("the model is valid");
//! let formula = model.properties[0].formula.clone();
//!
//! let mut checker = Checker::new(model, Options::default()).expect("no value is out of range");
//! let queries = checker.prepare([&formula]).expect("the property always has a value");
//! let Verdict::Fails(counterexample) = &checker.check(&queries)[0] else { panic!("n reaches 3") };
//! assert_eq!(counterexample.trace().steps.len(), 4);
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Read a model, or build one | [`model::Model::read`], [`model::ModelBuilder`] |
//! | Type a formula | [`syntax::parse_condition`], [`model::Signature::formula`] |
//! | Check formulas on a model | [`Checker`] |
//! | Ask whether LTL formulas can hold together | [`LtlSolver`] |
//! | Prove an LTL and a CTL formula equivalent | [`equivalence`] |
//! | Judge a formula on one run | [`Timeline`] |

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bdd;
mod budget;
mod check;
mod circuit;
mod encode;
pub mod equivalence;
mod ltl_solver;
pub mod model;
mod reduce;
mod replay;
mod sat;
mod search;
pub mod source;
pub mod spelling;
mod stack;
pub mod syntax;
mod temporal;
mod tuning;

pub use budget::{Searched, Stop};
pub use check::{
    Budget, ByFormula, Checker, DeadEnd, DeadEnds, Doubt, EngineStatistics, Error, Examination, Given, Health, Method,
    Move, Options, Progress, Query, Reachable, Semantics, Stepper, Trap, Verdict,
};
pub use ltl_solver::{Claim, Example, FormulaId, LtlSolver, Pool, Satisfied};
pub use num_bigint::BigUint;
pub use replay::{Counterexample, Ending, Timeline};
pub use search::{Distance, Engine};
pub use temporal::{Buchi, BuchiState};
pub use tuning::Tuning;
