//! Swaps the properties of an SMV file for others, and leaves the rest of its text alone.

use super::lexer::{Class, Tokens, is_section};

/// `text` without its properties, and with `properties` at the end of the module `main`.
pub fn with_properties(text: &str, properties: &str) -> String {
    let mut tokens = Tokens::new(text);
    let mut kept = String::new();
    // The text before this byte has been copied or dropped.
    let mut copied = 0;
    let mut in_property = false;
    let mut in_main = false;

    loop {
        let token = tokens.next();
        let is_end = token.class == Class::End;
        if is_end || is_section(token.text) {
            let start = if is_end { text.len() } else { token.start };
            kept += &text[copied..start];
            copied = start;
            in_property = token.text.ends_with("SPEC") || token.text == "COMPUTE";
        }
        if in_property && !is_end {
            copied = token.end();
        }

        if is_end || token.text == "MODULE" {
            if in_main {
                kept += &format!("\n{properties}\n");
            }
            in_main = tokens.clone().next().text == "main";
        }
        if is_end {
            return kept;
        }
    }
}
