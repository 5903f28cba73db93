//! Places in the user's files, and quotations from them.

use serde::{Deserialize, Serialize};
use specpat_engine::source::{Sources, Span};

/// Longer constraints are quoted in part.
const MAX_QUOTE: usize = 200;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The file's name, as the user gave it.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
}

impl Place {
    /// The line on which `span` starts.
    pub fn of(span: Span, sources: &Sources) -> Place {
        Place { file: sources.name(span.file).to_string(), line: sources.line(span) }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

/// A constraint of the model, or an entry, that is named as a cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quote {
    /// Where it is written.
    #[serde(flatten)]
    pub place: Place,
    /// The id, if it is an entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// What it says.
    pub text: String,
}

impl Quote {
    /// Quotes the text of `span` on one line, cut short if it is long.
    pub fn of(span: Span, sources: &Sources) -> Quote {
        let words: Vec<&str> = sources.slice(span).split_whitespace().take(MAX_QUOTE).collect();
        let text = clipped(words.join(" "), MAX_QUOTE);

        Quote { place: Place::of(span, sources), id: None, text }
    }
}

/// Cuts `text` short after `most` letters, with a sign that there was more.
pub(crate) fn clipped(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.replace_range(end.., " ...");
    }
    text
}
