//! Signatures, typed formulas, flat models and their runs.
//!
//! A [`Signature`] has the names and their sorts. A [`Formula`] is typed against one, a [`Trace`] gives its variables
//! values, and a [`Model`] adds behaviour to it. A model comes from SMV text, or from a [`ModelBuilder`].

mod abstraction;
mod assign;
mod behaviour;
mod builder;
mod cycles;
mod declare;
mod edges;
mod eval;
mod expansion;
mod fault;
mod flatten;
mod formula;
mod influence;
mod names;
mod packing;
mod parts;
mod psl;
mod resolve;
mod signature;
mod steps;
mod term;
mod trace;
mod typing;
mod union;
mod value;

pub use self::abstraction::Abstraction;
pub use self::behaviour::{Assignment, Constraint, Model, Property};
pub use self::builder::{ModelBuilder, SignatureBuilder};
pub use self::edges::{without_edges, written_without_edges};
pub use self::eval::Evaluator;
pub use self::fault::Fault;
pub use self::formula::{Formula, Logic};
pub(crate) use self::influence::Influence;
pub(crate) use self::packing::{get_bits, put_bits};
pub use self::parts::{Dependencies, Part, Share};
pub use self::signature::{Define, Owner, Signal, Signature, Variable};
pub use self::steps::Steps;
pub use self::term::{Term, Uses};
pub use self::trace::Trace;
pub(crate) use self::trace::step_at;
pub use self::union::{Side, Union};
pub use self::value::{Domain, Type, Value};
