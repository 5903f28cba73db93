//! The typed form of a catalog, which every command that reasons about requirements works on.
//!
//! A [`Spec`] is made once from a [`Catalog`](crate::catalog::Catalog) and never changes. What an entry demands, which
//! runs put it to the test and what part each condition plays are all decided here.

mod condition;
mod context;
mod demands;
mod example;
mod premise;
mod requirement;
mod whole;

pub use self::condition::Condition;
pub use self::example::ExampleRun;
pub use self::premise::{Cause, Part, Premise};
pub use self::requirement::Requirement;
pub use self::whole::Spec;
