//! One part of a `verify` that is spread over several machines.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use specpat_engine::source::Sources;

/// A part of a run. It has every `of`-th requirement, starting with number `index`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part this is, counted from 1.
    pub index: usize,
    /// The number of parts.
    pub of: usize,
    /// The number of requirements in all the shards.
    pub total: usize,
    /// This is equal for the shards of one run, since it sums up their files and their selection.
    pub fingerprint: String,
}

impl Shard {
    /// Sums up the files that were read and the ids that were selected.
    pub(crate) fn fingerprint<'a>(sources: &Sources, ids: impl Iterator<Item = &'a str>) -> String {
        let mut hasher = rustc_hash::FxHasher::default();

        // Going by lines leaves out their endings, which differ between checkouts.
        for line in sources.texts().flat_map(str::lines) {
            line.hash(&mut hasher);
        }
        for id in ids {
            id.hash(&mut hasher);
        }

        format!("{:016x}", hasher.finish())
    }

    pub(super) fn is_of_same_run(&self, other: &Shard) -> bool {
        self.of == other.of && self.total == other.total && self.fingerprint == other.fingerprint
    }
}
