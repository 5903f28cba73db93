//! Requirements and what was found about them, in words.

pub mod english;
pub mod evidence;
pub mod health;
mod narrate;
pub mod subject;
pub mod vacuity;
