//! What every command says of the entry or the property that a result is about.

use super::place::Place;

/// The entry, property or pattern that a result is about.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// An entry's id, or a property's name or number.
    pub id: String,
    /// Where it is written. A built-in pattern has no place.
    pub place: Option<Place>,
    /// The requirement in its author's words.
    pub text: Option<String>,
    /// The tags of the entry.
    pub tags: Vec<String>,
    /// Where the requirement comes from, such as a clause of a standard.
    pub source: Option<String>,
    /// What it demands, in plain words.
    pub meaning: Option<String>,
    /// A property as written, or an entry's LTL form.
    pub formula: Option<String>,
    /// An entry's CTL form.
    pub ctl: Option<String>,
}
