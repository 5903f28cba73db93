//! Catalogs as they are written: requirements in YAML, and the model or signals that they speak of.

mod conditions;
mod defines;
mod entry;
mod example;
mod family;
mod files;
mod read;
mod schema;
mod selection;
mod signals;
mod slips;
mod whole;

pub(crate) use self::entry::{Body, Condition};
pub use self::entry::{Entry, Forms};
pub(crate) use self::example::Example;
pub use self::files::Deadlocks;
pub(crate) use self::files::{find, own_patterns};
pub use self::schema::schema;
pub use self::selection::Selection;
pub use self::whole::Catalog;
