//! The pattern library: from the shape of a requirement to formulas with holes.
//!
//! The patterns and scopes are those of Dwyer, Avrunin and Corbett, "Patterns in Property Specifications for
//! Finite-State Verification".

mod asked;
mod boundary;
mod built_in;
pub(crate) mod confinement;
mod definition;
mod expansion;
mod header;
mod library;
mod polarity;
mod roles;
mod sandbox;
mod scope;
mod shape;
mod simplify;
mod template;

pub use self::built_in::BUILT_IN;
pub(crate) use self::definition::Argument;
pub use self::definition::{Key, Kind, Pattern, Role};
pub(crate) use self::library::Library;
pub(crate) use self::polarity::insists_on;
pub use self::scope::Extent;
pub(crate) use self::scope::{CLOSER, OPENER, Scope};
pub(crate) use self::shape::Shape;
pub(crate) use self::simplify::simplified;
pub(crate) use self::template::{PREMISE, Segment, Skeleton, Templates, capitalised};
