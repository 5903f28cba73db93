//! Turns a model into circuits, and bits back into values.
//!
//! A range, index, divisor or `case` that can go wrong becomes a fault to be ruled out, never a constraint that would
//! hide the runs on which it does.

mod choice;
mod encoder;
mod expr;
mod number;
mod operator;
mod signal;
mod system;
#[cfg(test)]
mod tests;
mod word;

pub use self::encoder::{Encoder, Risk};
pub use self::system::encode;
