//! Keeps the files that this process reads apart from those that it replaces, under any name or link.
//!
//! Every reader and every writer reports here, so no command has to know its inputs in advance. Whichever comes second
//! is refused.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Uses {
    inputs: BTreeSet<PathBuf>,
    /// The files that will be written when the work is done.
    promised: Vec<PathBuf>,
}

static USES: Mutex<Uses> = Mutex::new(Uses { inputs: BTreeSet::new(), promised: Vec::new() });

fn uses() -> MutexGuard<'static, Uses> {
    USES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether both paths lead to one regular file. Nothing else is opened, since opening a pipe would wait.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

fn would_replace(output: &Path, input: &Path) -> String {
    if output == input {
        return format!("`{}` is an input of this run, so no output may replace it", output.display());
    }
    format!("`{}` is the input `{}`, so no output may replace it", output.display(), input.display())
}

/// Makes `path` an input, which nothing replaces from now on. It is an error if an output is meant to go there.
pub fn protect(path: &Path) -> Result<(), String> {
    let mut uses = uses();
    uses.inputs.insert(path.to_path_buf());
    match uses.promised.iter().find(|output| is_same_file(output, path)) {
        Some(output) => Err(would_replace(output, path)),
        None => Ok(()),
    }
}

/// Refuses an output that is one of the inputs so far.
#[cfg(feature = "cli")]
pub fn refuse_input(output: &Path) -> Result<(), String> {
    match uses().inputs.iter().find(|input| is_same_file(output, input)) {
        Some(input) => Err(would_replace(output, input)),
        None => Ok(()),
    }
}

/// Says that `output` will be written, so that reading it is an error at once, and not after a long search.
#[cfg(feature = "cli")]
pub fn promise(output: &Path) {
    uses().promised.push(output.to_path_buf());
}
