//! Joins the JSON results of several runs.

use std::path::{Path, PathBuf};

use super::json::{self, Part};
use super::merged::Merged;
use super::problem::{Problem, ProblemKind};
use super::shard::Shard;
use super::whole::Report;
use crate::input::{BadInput, protection};

struct File<'a> {
    path: &'a Path,
    part: Part,
}

/// Joins JSON results of any commands. Shards are put back in order, and all must be there. Whole results are put one
/// after the other.
pub fn merge(paths: &[PathBuf]) -> Result<Report<Merged>, BadInput> {
    let mut files = BadInput::collect(paths.iter().map(|path| read(path)))?;

    let any_shard = files.iter().find_map(|file| file.part.shard.clone());
    if let Some(shard) = &any_shard {
        files.sort_by_key(|file| file.part.shard.as_ref().map(|shard| shard.index));

        // A shard whose input was bad has no number. Its errors fail the whole, and say more than that it is missing.
        let mut problems = files.iter().flat_map(|file| &file.part.report.problems);
        if !problems.any(|problem| problem.kind == ProblemKind::BadInput) {
            check_shards(shard, &files)?;
        }
    }

    let mut whole = Report::default();
    let mut lists = Vec::new();
    for file in files {
        let report = file.part.report;
        lists.push(report.results);
        add_problems(&mut whole.problems, report.problems);
        add_sentences(&mut whole.notes, report.notes);
        add_sentences(&mut whole.undecided, report.undecided);
        if paths.len() == 1 {
            whole.overall = report.overall;
        }
    }

    whole.results = if any_shard.is_some() { interleaved(lists) } else { lists.into_iter().flatten().collect() };
    Ok(whole)
}

fn read(path: &Path) -> Result<File<'_>, BadInput> {
    protection::protect(path)?;

    let bytes = std::fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let part = json::read(&text).map_err(|why| format!("`{}` is not a result of specpat: {why}", path.display()))?;

    Ok(File { path, part })
}

/// Every shard examines the model and finds the same, so a problem that an earlier file had is left out.
fn add_problems(known: &mut Vec<Problem>, mut new: Vec<Problem>) {
    let is_same = |one: &Problem, other: &Problem| {
        one.file == other.file && one.line == other.line && one.message == other.message
    };
    new.retain(|problem| !known.iter().any(|other| is_same(other, problem)));
    known.append(&mut new);
}

fn add_sentences(known: &mut Vec<String>, mut new: Vec<String>) {
    new.retain(|sentence| !known.contains(sentence));
    known.append(&mut new);
}

/// Takes one result from each shard in turn, which is how the requirements were dealt out.
fn interleaved(shards: Vec<Vec<Merged>>) -> Vec<Merged> {
    let rounds = shards.iter().map(Vec::len).max().unwrap_or(0);
    let mut shards: Vec<_> = shards.into_iter().map(Vec::into_iter).collect();

    let mut results = Vec::new();
    for _ in 0..rounds {
        results.extend(shards.iter_mut().filter_map(Iterator::next));
    }
    results
}

/// Checks that the files, which are in the order of their shards, are all the parts of the run that `run` is one of.
fn check_shards(run: &Shard, files: &[File<'_>]) -> Result<(), String> {
    let mut next = 1;
    for file in files {
        let Some(shard) = file.part.shard.as_ref().filter(|shard| shard.is_of_same_run(run)) else {
            return Err(format!(
                "`{}` is not from the same sharded run as the others: its files, selection or number of shards differ",
                file.path.display()
            ));
        };
        if shard.index < next {
            return Err(format!("shard {}/{} is given twice", shard.index, run.of));
        }
        if shard.index > next {
            break;
        }
        next += 1;
    }
    if next <= run.of {
        return Err(format!("shard {next}/{} is missing", run.of));
    }

    let found: usize = files.iter().map(|file| file.part.report.results.len()).sum();
    if found != run.total {
        return Err(format!("the shards have {found} results, but the run had {} requirements", run.total));
    }
    Ok(())
}
