//! Joins the JSON results of several runs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specpat_engine::source::Sources;

use super::{FORMAT_VERSION, Report};
use crate::input::BadInput;

/// A part of a run. It has every `of`-th requirement, starting with number `index`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub of: usize,
    /// The number of requirements in all the shards.
    pub total: usize,
    /// Equal for the shards of one run, since it sums up their files and their selection.
    pub fingerprint: String,
}

impl Shard {
    pub fn fingerprint<'a>(sources: &Sources, ids: impl Iterator<Item = &'a str>) -> String {
        use std::hash::{Hash, Hasher};
        let mut hasher = rustc_hash::FxHasher::default();
        sources.texts().flat_map(str::lines).for_each(|line| line.hash(&mut hasher));
        ids.for_each(|id| id.hash(&mut hasher));
        format!("{:016x}", hasher.finish())
    }
}

fn read(path: &PathBuf) -> Result<Report, BadInput> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    let unusable = |why: String| format!("`{}` is not a result of specpat: {why}", path.display());
    let report: Report =
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| unusable(error.to_string()))?;
    match report.version {
        FORMAT_VERSION => Ok(report),
        version => Err(unusable(format!("it has version {version}, and this release reads {FORMAT_VERSION}")).into()),
    }
}

/// Shards are put back in order, and all must be there. Whole results are put one after the other.
pub fn merge(paths: &[PathBuf]) -> Result<Report, BadInput> {
    let mut parts: Vec<(Report, &PathBuf)> =
        BadInput::collect(paths.iter().map(read))?.into_iter().zip(paths).collect();
    let run = parts.iter().find_map(|(part, _)| part.shard.clone());
    if let Some(run) = &run {
        parts.sort_by_key(|(part, _)| part.shard.as_ref().map(|shard| shard.index));
        check_shards(run, &parts)?;
    }
    let (mut whole, mut placed) = (Report::default(), Vec::new());
    for (number, (part, _)) in parts.into_iter().enumerate() {
        let place = |at: usize| if run.is_some() { (at, number) } else { (number, at) };
        placed.extend(part.results.into_iter().enumerate().map(|(at, finding)| (place(at), finding)));
        // Every shard examines the model, and finds the same.
        let known = whole.problems.len();
        for problem in part.problems {
            let is_known = whole.problems[..known]
                .iter()
                .any(|other| (&other.model, &other.message) == (&problem.model, &problem.message));
            whole.problems.extend((!is_known).then_some(problem));
        }
        for (all, new) in [(&mut whole.notes, part.notes), (&mut whole.undecided, part.undecided)] {
            all.extend(new.into_iter().filter(|note| !all.contains(note)).collect::<Vec<_>>());
        }
        (whole.consistency, whole.reachable_states) =
            if paths.len() == 1 { (part.consistency, part.reachable_states) } else { (None, None) };
    }
    placed.sort_by_key(|(place, _)| *place);
    Ok(Report { results: placed.into_iter().map(|(_, finding)| finding).collect(), ..whole })
}

fn check_shards(run: &Shard, parts: &[(Report, &PathBuf)]) -> Result<(), String> {
    let mut next = 1;
    for (part, path) in parts {
        let shard = part.shard.as_ref().filter(|shard| Shard { index: run.index, ..(*shard).clone() } == *run);
        let shard = shard.ok_or_else(|| {
            format!(
                "`{}` is not from the same sharded run as the others: its files, selection or number of shards differ",
                path.display()
            )
        })?;
        if shard.index < next {
            return Err(format!("shard {}/{} is given twice", shard.index, run.of));
        }
        if shard.index > next {
            break;
        }
        next += 1;
    }
    let found: usize = parts.iter().map(|(part, _)| part.results.len()).sum();
    match next <= run.of {
        true => Err(format!("shard {next}/{} is missing", run.of)),
        false if found != run.total => {
            Err(format!("the shards have {found} results, but the run had {} requirements", run.total))
        }
        false => Ok(()),
    }
}
