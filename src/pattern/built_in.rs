//! The files in `patterns/`.

use std::sync::{Arc, LazyLock};

use super::definition::Pattern;

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../patterns/", $name, ".j2")))),*] };
}

const PATTERNS: &[(&str, &str)] = files![
    "absence",
    "universality",
    "existence",
    "bounded_existence",
    "response",
    "precedence",
    "response_chain",
    "precedence_chain",
    "constrained_chain",
    "recurrence",
    "duration",
    "possible"
];

/// The templates that patterns import, or are put into.
pub const PARTS: &[(&str, &str)] = files![
    "macros",
    "tested",
    "scopes/global",
    "scopes/before",
    "scopes/after",
    "scopes/between",
    "scopes/after_until",
    "scopes/while"
];

/// The built-in patterns, in the order in which they are listed.
pub static BUILT_IN: LazyLock<Vec<Arc<Pattern>>> = LazyLock::new(|| {
    let parse = |(name, text): &(&str, &str)| Pattern::parse(name, text, None).expect("a built-in header is valid");
    PATTERNS.iter().map(parse).map(Arc::new).collect()
});
