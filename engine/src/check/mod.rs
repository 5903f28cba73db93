//! The checker. LTL and CTL range over the runs that its semantics let count, and invariants over reachable states.

mod blockers;
mod checker;
mod circuit;
mod clash;
mod clauses;
mod doubts;
mod faults;
mod guesses;
mod health;
mod lenient;
mod options;
mod plan;
mod query;
mod race;
mod runs;
mod searcher;
mod semantics;
mod step;
mod unseen;
mod waiting;
mod watch;

pub use self::checker::{Checker, Reachable};
pub(crate) use self::circuit::Circuit;
pub use self::clauses::Given;
pub use self::doubts::Doubt;
pub use self::health::{DeadEnd, Examination, Health, Trap};
pub use self::options::{Budget, DeadEnds, Method, Options, Progress, Semantics};
pub(crate) use self::query::Lowered;
pub use self::query::{ByFormula, Error, Query, Verdict};
pub use self::race::EngineStatistics;
pub(crate) use self::searcher::Searcher;
pub use self::step::{Move, Stepper};
