//! Limits on a search, and the turns in which several searches share the cores.

mod meter;
mod stop;
mod turns;

pub(crate) use meter::{Meter, Terms};
pub use stop::{Searched, Stop};
pub(crate) use turns::{Turns, lock};
