//! Tells a catalog from the other YAML files of a repository.
//!
//! A catalog may be misspelt or not be valid YAML, and another tool's file may be a template. So this parses nothing,
//! and looks at the words before and after each colon. In doubt a file is a catalog, whose errors are then reported.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use specpat_engine::source::Sources;
use specpat_engine::spelling::resembles;

use super::files::identity;
use crate::input;
use crate::pattern::BUILT_IN;
use crate::stack::deep;
use crate::yaml::normalised;

const CATALOG_KEYS: [&str; 8] =
    ["model", "signals", "define", "assume", "requirements", "include", "patterns", "deadlocks"];

/// A key with its value up to the first bracket or comma, or an item of a list with an empty key.
struct Pair<'a> {
    key: String,
    value: &'a str,
    is_top: bool,
}

/// Whether the file could be meant as a catalog. One that cannot be read could.
pub fn is_catalog(path: &Path) -> bool {
    is_catalog_unless_seen(path, &mut FxHashSet::default())
}

/// A file that has been seen is either no catalog, or still being looked at.
fn is_catalog_unless_seen(path: &Path, seen: &mut FxHashSet<PathBuf>) -> bool {
    if !seen.insert(identity(path)) {
        return false;
    }
    let mut sources = Sources::default();
    let Ok((file, _)) = input::read(path, &mut sources) else { return true };

    // UTF-16 without a byte order mark is full of NULs.
    let text = sources.text(file).replace('\0', "");
    let pairs = pairs(&text);
    if names_a_model(&pairs) || has_entries(&pairs) {
        return true;
    }

    let has_only_our_keys = top_keys(&pairs).all(|key| CATALOG_KEYS.iter().any(|known| resembles(key, known)));
    if has_only_our_keys && top_keys(&pairs).any(|key| resembles(key, "requirements")) {
        return true;
    }

    for name in included(&pairs) {
        let other = path.with_file_name("").join(name);
        let is_missing = !other.is_file();
        if (is_missing && has_only_our_keys) || (!is_missing && deep(|| is_catalog_unless_seen(&other, seen))) {
            return true;
        }
    }
    false
}

fn top_keys<'a>(pairs: &'a [Pair<'_>]) -> impl Iterator<Item = &'a str> {
    pairs.iter().filter(|pair| pair.is_top).map(|pair| pair.key.as_str())
}

fn names_a_model(pairs: &[Pair<'_>]) -> bool {
    pairs.iter().any(|pair| pair.is_top && pair.value.to_ascii_lowercase().ends_with(".smv"))
}

fn has_entries(pairs: &[Pair<'_>]) -> bool {
    let has_key = |known| pairs.iter().any(|pair| resembles(&pair.key, known));
    let has_top_key = |known| top_keys(pairs).any(|key| resembles(key, known));
    let names_our_pattern = |pair: &Pair<'_>| {
        resembles(&pair.key, "pattern") && BUILT_IN.iter().any(|known| resembles(&normalised(pair.value), &known.name))
    };
    let has_formula = pairs.iter().any(|pair| pair.key == "ltl" || pair.key == "ctl");

    if pairs.iter().any(names_our_pattern) {
        return true;
    }

    // A workflow in CWL has `requirements` and ids too, but not the one within the other.
    let mut listed = below(pairs, "requirements").chain(below(pairs, "assume"));
    if listed.any(|pair| pair.key == "id" || resembles(&pair.key, "pattern")) {
        return true;
    }

    let has_our_key = CATALOG_KEYS.into_iter().any(has_top_key);
    (has_formula && (has_key("id") || has_our_key)) || (has_key("id") && has_key("pattern") && has_our_key)
}

/// The top keys that resemble `key`, each with the pairs in its value.
fn below<'a>(pairs: &'a [Pair<'a>], key: &'a str) -> impl Iterator<Item = &'a Pair<'a>> {
    let sections = pairs.chunk_by(|_, next| !next.is_top);
    sections.filter(move |section| resembles(&section[0].key, key)).flatten()
}

/// The local files that `include` names. Other tools also include packages, addresses and maps.
fn included<'a>(pairs: &'a [Pair<'a>]) -> impl Iterator<Item = &'a str> {
    let names = below(pairs, "include").filter(|pair| pair.is_top || pair.key.is_empty()).map(|pair| pair.value);
    names.filter(|name| !name.is_empty() && !name.contains([':', '*', '$']))
}

fn pairs(text: &str) -> Vec<Pair<'_>> {
    let mut pairs = Vec::new();
    let mut top_indent = usize::MAX;
    // The indentation of the key whose block of text is being passed over.
    let mut block_indent = None;
    // The open brackets, in a document that is one map in braces.
    let mut brackets: Option<isize> = None;

    for line in text.lines() {
        let content = line.split(" #").next().unwrap_or_default().trim_start();
        let indent = line.len() - line.trim_start().len();
        if content.is_empty() || content.starts_with('#') || block_indent.is_some_and(|block| indent > block) {
            continue;
        }
        let content = content.trim_start_matches("--- ").trim_end();
        let opens_block = content.trim_end_matches(['-', '+']).ends_with(['|', '>']);
        let dashes = content.len() - content.trim_start_matches(['-', ' ']).len();
        block_indent = opens_block.then_some(indent + dashes);

        if pairs.is_empty() && content.starts_with('{') && !content[1..].starts_with(['{', '%', '#']) {
            brackets = Some(0);
        }
        for (number, piece) in content.split_inclusive(['{', '}', '[', ']', ',']).enumerate() {
            let is_top = match brackets {
                Some(open) => open == 1,
                None => number == 0 && dashes == 0 && indent <= top_indent,
            };
            if let Some(pair) = pair(piece, is_top) {
                if pair.is_top {
                    top_indent = indent;
                }
                pairs.push(pair);
            }
            if let Some(open) = &mut brackets {
                *open += isize::from(piece.ends_with(['{', '['])) - isize::from(piece.ends_with(['}', ']']));
            }
        }
    }
    pairs
}

fn pair(piece: &str, is_top: bool) -> Option<Pair<'_>> {
    let is_padding = |letter: char| letter.is_whitespace() || "{}[],\"'-".contains(letter);
    let piece = piece.trim_matches(is_padding);
    match piece.split_once(':') {
        Some((key, value)) => {
            Some(Pair { key: normalised(key.trim_matches(is_padding)), value: value.trim_matches(is_padding), is_top })
        }
        None if piece.is_empty() => None,
        None => Some(Pair { key: String::new(), value: piece, is_top: false }),
    }
}
