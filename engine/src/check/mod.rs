//! The checker. What counts as a run is settled here, once, for every engine: LTL and CTL range over fair infinite
//! paths, and invariants over reachable states.

mod blockers;
mod checker;
mod circuit;
mod faults;
mod health;
mod options;
mod plan;
mod query;
mod race;
mod runs;
mod searcher;
mod step;

pub use self::checker::{Checker, Reachable};
pub(crate) use self::circuit::Circuit;
pub use self::health::{DeadEnd, Examination, Health};
pub use self::options::{Budget, DeadEnds, Method, Options, Progress, Semantics};
pub(crate) use self::query::Lowered;
pub use self::query::{ByFormula, Error, Query, Verdict};
pub use self::race::EngineStatistics;
pub(crate) use self::searcher::Searcher;
pub use self::step::{Move, Stepper};
