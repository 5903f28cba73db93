//! YAML as a tree of text with positions. Every scalar is kept as typed, so `1.10` and `no` stay what they are.

mod fields;
mod node;
mod parse;

pub use self::fields::{Fields, Reader, normalised};
pub use self::node::{Node, Text, Value};
pub use self::parse::parse;
