//! Lists the files below a folder.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

/// Links can double the ways into a folder on every level, and each way leads to the same files.
const MAX_VISITS: usize = 8;

/// What a walk has found, in the order of the names.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// The folders that were not entered, since git ignores them.
    pub ignored: Vec<PathBuf>,
}

/// What to do about a folder that a `.gitignore` on the way there names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    Enter,
    Skip,
}

/// The files under `folder` with one of these extensions, hidden ones aside.
pub fn list(folder: &Path, extensions: &[&str], ignored: Ignored) -> Result<Listing, String> {
    let is_wanted = |path: &Path| {
        path.extension().is_some_and(|end| extensions.iter().any(|known| end.eq_ignore_ascii_case(known)))
    };

    let mut listing = Listing::default();
    let mut visits = FxHashMap::<PathBuf, usize>::default();
    // The rules of each folder on the way here, outermost first.
    let mut rules: Vec<Gitignore> = Vec::new();

    let mut walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                rules.truncate(error.depth());
                let Some(path) = error.path() else { return Err(error.to_string()) };
                if error.loop_ancestor().is_some() || (error.depth() > 0 && is_hidden(path)) {
                    continue;
                }

                // A link to nowhere has nothing behind it, but if it is named like a wanted file, that file is missing.
                let is_dangling = path.is_symlink() && !path.exists();
                if is_dangling && is_wanted(path) {
                    listing.files.push(path.to_path_buf());
                } else if !is_dangling && !is_ignored(path, &rules) {
                    return Err(error.to_string());
                }
                continue;
            }
        };

        let path = entry.path();
        let is_left_out = entry.depth() > 0 && is_hidden(path);
        if !entry.file_type().is_dir() {
            if !is_left_out && entry.file_type().is_file() && is_wanted(path) {
                listing.files.push(entry.into_path());
            }
            continue;
        }

        rules.truncate(entry.depth());
        if is_left_out {
            walk.skip_current_dir();
        } else if is_ignored(path, &rules) {
            listing.ignored.push(entry.into_path());
            walk.skip_current_dir();
        } else {
            let count = visits.entry(path.canonicalize().unwrap_or_else(|_| path.to_path_buf())).or_default();
            *count += 1;
            if *count > MAX_VISITS {
                walk.skip_current_dir();
            } else if ignored == Ignored::Skip {
                rules.push(rules_of(path));
            }
        }
    }
    Ok(listing)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Like git, this goes by the lines that make sense.
fn rules_of(folder: &Path) -> Gitignore {
    let file = folder.join(".gitignore");
    if file.is_file() { Gitignore::new(file).0 } else { Gitignore::empty() }
}

/// The innermost rule that speaks of the folder decides.
fn is_ignored(folder: &Path, rules: &[Gitignore]) -> bool {
    let mut matches = rules.iter().rev().map(|rules| rules.matched(folder, true));
    matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
}
