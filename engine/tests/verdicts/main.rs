//! Verdicts on small random models: against a reference checker, and against other ways of asking the same.

mod agreement;
mod answer;
mod bounds;
mod builder;
mod call_order;
mod case;
mod chains;
mod counting;
mod effort;
mod generate;
mod long_bounds;
mod ltl_solver;
mod psl;
mod reference;
mod runner;
