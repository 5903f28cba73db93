//! What SARIF and GitHub's annotations share: both put a mark on a line of a file in a repository.

use std::path::{MAIN_SEPARATOR, Path};

use super::digest::{Digest, Item};
use crate::report::Status;

/// The items that deserve a mark: all but the passes about which nothing is to be said.
pub fn annotated<'a>(digest: &'a Digest<'_>) -> impl Iterator<Item = &'a Item<'a>> {
    digest.items().filter(|item| item.status != Status::Passed || item.has_details())
}

/// A file's name as a repository knows it.
pub fn repository_path(file: &str) -> String {
    let mut path = Path::new(file);
    if let Ok(here) = std::env::current_dir()
        && let Ok(relative) = path.strip_prefix(here)
    {
        path = relative;
    }

    path_clean::clean(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
