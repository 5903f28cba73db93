//! What `explain` prints.

use super::details::{plain, table};
use super::diagram::Diagram;
use crate::report::Illustration;

/// An illustration as plain text: the entry, its meaning, its formulas, its runs and its notes.
pub fn illustration(shown: &Illustration) -> String {
    let heading = match &shown.entry {
        Some(entry) => entry.trim_end().to_string(),
        None => plain(&shown.id),
    };
    let ltl = plain(shown.ltl.as_deref().unwrap_or("none"));
    let ctl = plain(shown.ctl.as_deref().unwrap_or("none"));
    let mut blocks = vec![heading, plain(&shown.meaning), format!("LTL: {ltl}\nCTL: {ctl}")];

    for run in shown.satisfying.iter().chain(&shown.violating) {
        blocks.push(table(&Diagram::of(run, "", false)).join("\n"));
    }
    if !shown.notes.is_empty() {
        let notes: Vec<String> = shown.notes.iter().map(|note| format!("- {}", plain(note))).collect();
        blocks.push(notes.join("\n"));
    }

    blocks.join("\n\n") + "\n"
}
