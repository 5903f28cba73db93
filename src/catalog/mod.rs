//! Catalogs as they are written: requirements in YAML, and the model or signals that they speak of.

mod conditions;
mod defines;
mod entry;
mod example;
mod family;
mod files;
mod folders;
mod read;
mod resemblance;
mod schema;
mod selection;
mod signals;
mod slips;
mod splice;
mod walk;
mod whole;

pub(crate) use self::entry::{Body, Condition};
pub use self::entry::{Entry, Forms};
pub(crate) use self::example::Example;
pub use self::files::Deadlocks;
pub(crate) use self::files::own_patterns;
pub(crate) use self::folders::find;
pub use self::schema::schema;
pub use self::selection::Selection;
pub use self::whole::Catalog;
