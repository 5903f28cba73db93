//! Makes a system smaller or changes what counts as a run, and finds the way back.

mod cone;
mod restore;
mod simplify;
mod stutter;

pub use cone::{Cone, Cones};
pub use restore::{Restored, Restorer};
pub use simplify::simplify;
pub use stutter::repeat_dead_ends;
