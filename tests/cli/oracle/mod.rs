//! What the patterns mean, stated on runs and with no temporal logic, and models that have only the runs drawn here.

mod entries;
mod lasso;
mod meaning;
mod model;

pub use entries::entries;
pub use lasso::{Lasso, lassos};
pub use model::{layout, smv};
