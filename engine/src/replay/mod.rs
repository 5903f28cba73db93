//! Replays a trace on the model, value by value, before it may count as evidence.
//!
//! Nothing here knows about bits, circuits or search.

mod counterexample;
mod run;
mod timeline;
mod truths;

pub(crate) use self::counterexample::Replay;
pub use self::counterexample::{Counterexample, Ending};
pub(crate) use self::run::Rejection;
pub use self::timeline::Timeline;
