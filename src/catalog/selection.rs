//! Picks requirements by id and by tag.

use specpat_engine::source::did_you_mean;
use wildmatch::WildMatch;

use super::{Catalog, Entry};
use crate::input::BadInput;

/// The requirements with any of these ids or tags, or all if none are given. Assumptions always stay.
#[derive(Clone, Default)]
pub struct Selection {
    /// `*` stands for any text, and `?` for one letter.
    pub ids: Vec<String>,
    pub tags: Vec<String>,
}

impl Selection {
    /// Each id and tag must match something, since a slip would leave requirements unchecked.
    pub fn apply(&self, catalogs: &mut [Catalog]) -> Result<(), BadInput> {
        if self.ids.is_empty() && self.tags.is_empty() {
            return Ok(());
        }
        let names = |entry: &'_ Entry, is_tag: bool| if is_tag { entry.tags.clone() } else { vec![entry.id.clone()] };
        let wanted = self.ids.iter().map(|id| (id, false)).chain(self.tags.iter().map(|tag| (tag, true)));
        let mut wanted: Vec<(&String, WildMatch, bool)> =
            wanted.map(|(typed, is_tag)| (typed, WildMatch::new(typed), is_tag)).collect();
        let matches = |entry: &Entry, (_, pattern, is_tag): &(&String, WildMatch, bool)| {
            names(entry, *is_tag).iter().any(|name| pattern.matches(name))
        };
        let entries = || catalogs.iter().flat_map(|catalog| &catalog.requirements);
        if let Some((typed, _, is_tag)) =
            wanted.extract_if(.., |one| !entries().any(|entry| matches(entry, one))).next()
        {
            let known: Vec<String> = entries().flat_map(|entry| names(entry, is_tag)).collect();
            let advice = did_you_mean(typed, known.iter().map(String::as_str))
                .map(|advice| format!("; {advice}"))
                .unwrap_or_default();
            return Err(
                format!("no requirement has the {} `{typed}`{advice}", if is_tag { "tag" } else { "id" }).into()
            );
        }
        catalogs
            .iter_mut()
            .for_each(|catalog| catalog.requirements.retain(|entry| wanted.iter().any(|one| matches(entry, one))));
        Ok(())
    }
}
