//! Picks requirements by id and by tag.

use specpat_engine::spelling::did_you_mean;
use wildmatch::WildMatch;

use super::entry::Entry;
use super::whole::Catalog;
use crate::input::BadInput;

/// The requirements with any of these ids or tags, or all if none are given. Assumptions always stay.
/// In each, `*` stands for any text, and `?` for one letter.
#[derive(Clone, Default)]
pub struct Selection {
    /// The ids.
    pub ids: Vec<String>,
    /// The tags.
    pub tags: Vec<String>,
}

/// One id or tag that was asked for.
struct Wanted<'a> {
    typed: &'a str,
    pattern: WildMatch,
    noun: &'static str,
    names: fn(&Entry) -> &[String],
}

impl Wanted<'_> {
    fn matches(&self, entry: &Entry) -> bool {
        (self.names)(entry).iter().any(|name| self.pattern.matches(name))
    }
}

impl Selection {
    /// Removes the other requirements. Each id and tag must match something, since a slip would leave some unchecked.
    pub fn apply(&self, catalogs: &mut [Catalog]) -> Result<(), BadInput> {
        let wanted = self.wanted();
        if wanted.is_empty() {
            return Ok(());
        }

        let entries = || catalogs.iter().flat_map(|catalog| &catalog.requirements);
        if let Some(Wanted { typed, noun, names, .. }) =
            wanted.iter().find(|one| !entries().any(|entry| one.matches(entry)))
        {
            let mut message = format!("no requirement has the {noun} `{typed}`");
            if let Some(advice) = did_you_mean(typed, entries().flat_map(|entry| names(entry)).map(String::as_str)) {
                message += &format!("; {advice}");
            }
            return Err(message.into());
        }

        for catalog in catalogs {
            catalog.requirements.retain(|entry| wanted.iter().any(|one| one.matches(entry)));
        }
        Ok(())
    }

    fn wanted(&self) -> Vec<Wanted<'_>> {
        let mut wanted = Vec::new();
        for typed in &self.ids {
            let pattern = WildMatch::new(typed);
            wanted.push(Wanted { typed, pattern, noun: "id", names: |entry| std::slice::from_ref(&entry.id) });
        }
        for typed in &self.tags {
            wanted.push(Wanted { typed, pattern: WildMatch::new(typed), noun: "tag", names: |entry| &entry.tags });
        }
        wanted
    }
}
