//! Finds the catalogs in folders. None may go unchecked, and the same check is not made twice.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use specpat_engine::source::Sources;

use super::files::{Deadlocks, gather, identity};
use super::resemblance::is_catalog;
use super::walk::{self, Ignored};
use crate::input::{self, BadInput};
use crate::yaml::Reader;

/// What a file amounts to where it was found, together with all that it includes.
struct Survey {
    /// The file itself, and those that it draws on.
    files: Vec<PathBuf>,
    terms: Terms,
    has_requirements: bool,
    /// Whether the file itself has both `model` and `requirements`.
    stands_alone: bool,
    is_sound: bool,
}

/// What requirements are judged on.
#[derive(Clone, PartialEq, Eq)]
struct Terms {
    model: Option<PathBuf>,
    deadlocks: Deadlocks,
    /// A catalog has all the assumptions of a file that it includes, so as many means the same.
    assumptions: usize,
}

/// A note names at most this many files.
const MAX_NAMED: usize = 10;

/// The catalogs that some paths name.
pub struct Found {
    pub catalogs: Vec<PathBuf>,
    /// What was passed over, in sentences.
    pub notes: Vec<String>,
}

/// What lies below some paths.
#[derive(Default)]
struct Contents {
    catalogs: Vec<PathBuf>,
    other_files: Vec<PathBuf>,
    ignored_folders: Vec<PathBuf>,
}

impl Contents {
    /// A file that is named is a catalog, whatever it looks like.
    fn add(&mut self, path: &Path) -> Result<(), BadInput> {
        if !path.is_dir() {
            self.catalogs.push(path.to_path_buf());
            return Ok(());
        }

        let listing = walk::list(path, &["yaml", "yml"], Ignored::Skip)?;
        let (catalogs, others): (Vec<_>, Vec<_>) = listing.files.into_iter().partition(|file| is_catalog(file));
        if catalogs.is_empty() {
            let mut message = format!("there is no catalog in a .yaml or .yml file in `{}`", path.display());
            for note in notes(&others, &listing.ignored) {
                message += &format!("\n{note}");
            }
            return Err(message.into());
        }

        self.catalogs.extend(catalogs);
        self.other_files.extend(others);
        self.ignored_folders.extend(listing.ignored);
        Ok(())
    }
}

/// In a folder, a file that is only a part of another is left out, and so is the YAML of other tools.
pub fn find(paths: &[PathBuf]) -> Result<Found, BadInput> {
    let mut contents = Contents::default();
    BadInput::collect(paths.iter().map(|path| contents.add(path)))?;
    let Contents { mut catalogs, mut other_files, mut ignored_folders } = contents;

    let named: FxHashSet<PathBuf> = paths.iter().map(|path| identity(path)).collect();
    ignored_folders.retain(|folder| !named.contains(&identity(folder)));

    if catalogs.len() + other_files.len() > 1 {
        let included = included_files(&catalogs);
        other_files.retain(|path| !included.contains_key(&identity(path)) && !named.contains(&identity(path)));
        catalogs.retain(|path| match included.get(&identity(path)) {
            Some(includers) => paths.contains(path) || needs_own_check(path, includers),
            None => true,
        });
        catalogs = without_repeats(catalogs);
    }
    Ok(Found { catalogs, notes: notes(&other_files, &ignored_folders) })
}

fn notes(other_files: &[PathBuf], ignored_folders: &[PathBuf]) -> Vec<String> {
    let mut notes = Vec::new();
    for (paths, reason) in [(other_files, "as no catalog"), (ignored_folders, "as ignored by git")] {
        if paths.is_empty() {
            continue;
        }
        let mut names: Vec<String> = paths.iter().take(MAX_NAMED).map(|path| format!("`{}`", path.display())).collect();
        if paths.len() > MAX_NAMED {
            names.push(format!("and {} more", paths.len() - MAX_NAMED));
        }
        notes.push(format!("Skipped {reason}: {}.", names.join(", ")));
    }
    notes
}

/// Each file that one of `found` includes, with the terms of all that do.
fn included_files(found: &[PathBuf]) -> FxHashMap<PathBuf, Vec<Terms>> {
    let mut included = FxHashMap::<PathBuf, Vec<Terms>>::default();
    for path in found.iter().filter(|path| may_include(path)) {
        // The files of a cycle include each other, and must not all be left out.
        if let Some(Survey { files, terms, is_sound: true, .. }) = survey(path) {
            for file in files.into_iter().skip(1) {
                included.entry(file).or_default().push(terms.clone());
            }
        }
    }
    included
}

/// This spares most files a second parse.
fn may_include(path: &Path) -> bool {
    let mut sources = Sources::default();
    input::read(path, &mut sources).is_ok_and(|(file, _)| sources.text(file).to_ascii_lowercase().contains("include"))
}

/// Whether an included file is a catalog too. An includer that assumes more could pass where the file itself fails.
fn needs_own_check(path: &Path, includers: &[Terms]) -> bool {
    let Some(own) = survey(path) else { return true };
    let is_complete = own.terms.model.is_some() && own.has_requirements;
    own.stands_alone || (is_complete && !includers.contains(&own.terms))
}

/// Drops each path that leads to the same file as an earlier one, and from there to the same model and other files.
fn without_repeats(mut found: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut ways = FxHashMap::<PathBuf, usize>::default();
    for path in &found {
        *ways.entry(identity(path)).or_default() += 1;
    }

    let mut seen = FxHashSet::default();
    found.retain(|path| {
        let file = identity(path);
        if ways[&file] == 1 {
            return true;
        }
        match survey(path) {
            Some(Survey { files, terms, is_sound, .. }) => seen.insert((files, terms.model, is_sound)),
            None => seen.insert((vec![file], None, false)),
        }
    });
    found
}

/// It is `None` for a file that cannot be read as a catalog at all.
fn survey(path: &Path) -> Option<Survey> {
    let mut sources = Sources::default();
    let mut reader = Reader::default();
    let (file, _) = input::read(path, &mut sources).ok()?;
    let (parts, files) = gather(file, &mut sources, &mut reader);
    let parts = parts?;

    let names_model = parts.model.as_ref().is_some_and(|(_, span)| span.file == file);
    let has_own_requirements = parts.requirements.iter().any(|entry| entry.span.file == file);
    let terms = Terms {
        model: parts.model.map(|(path, _)| identity(&path)),
        deadlocks: parts.deadlocks.map_or(Deadlocks::default(), |(policy, _)| policy),
        assumptions: parts.assumptions.len(),
    };
    Some(Survey {
        files,
        terms,
        has_requirements: !parts.requirements.is_empty(),
        stands_alone: names_model && has_own_requirements,
        is_sound: reader.errors.is_empty(),
    })
}
