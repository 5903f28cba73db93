//! One backend for each dialect.

mod english;
mod nusmv;
mod pat;
mod prism;
mod spin;
mod spot;
mod sva;
mod uppaal;

use super::backend::Backend;
use super::target::{Dialect, Target};

/// The backend that `target` asks for.
pub fn of(target: &Target) -> Box<dyn Backend> {
    match target.dialect {
        Dialect::Nusmv => Box::new(nusmv::Nusmv),
        Dialect::Spot => Box::new(spot::Spot),
        Dialect::Spin => Box::new(spin::Spin),
        Dialect::Prism => Box::new(prism::Prism),
        Dialect::Uppaal => Box::new(uppaal::Uppaal),
        Dialect::Pat => Box::new(pat::Pat::new(&target.process)),
        Dialect::Sva => Box::new(sva::Sva::new(&target.clock, &target.reset)),
        Dialect::English => Box::new(english::English),
    }
}
