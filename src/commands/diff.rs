//! `diff`: two versions of a catalog, compared by what their entries mean.

use std::path::Path;

use indexmap::IndexMap;
use specpat_engine::model::{Abstraction, Side, Union};
use specpat_engine::{Budget, Claim, FormulaId, LtlSolver, Pool, Searched};

use super::workspace::{Workspace, nothing_decided, unless_invalid};
use crate::input::BadInput;
use crate::report::{Change, Compared, EntryKind, Report, Run};
use crate::spec::{Requirement, Spec};
use crate::words::english::meaning;
use crate::words::subject::subject;

/// The entries of one version by their ids. An assumption and a requirement are never the same entry.
fn by_id(spec: &Spec) -> IndexMap<(EntryKind, &str), &Requirement> {
    let mut entries = IndexMap::new();
    for (kind, list) in [(EntryKind::Assumption, spec.assumptions()), (EntryKind::Requirement, spec.requirements())] {
        for requirement in list {
            entries.insert((kind, requirement.entry().id.as_str()), requirement);
        }
    }
    entries
}

fn abstraction(spec: &Spec) -> Abstraction {
    Abstraction::new(
        spec.signature(),
        spec.entries().flat_map(|entry| entry.forms().ltl.iter().chain(&entry.forms().ctl)),
    )
}

/// An entry whose versions single runs can compare.
struct Pair<'a> {
    old: (&'a Requirement, FormulaId),
    new: (&'a Requirement, FormulaId),
}

impl Workspace {
    /// Says of each entry how its meaning has changed. Any change but those `allowed` fails the run.
    pub fn diff(&mut self, old: &Path, new: &Path, allowed: &[Change]) -> Result<Report<Compared>, BadInput> {
        let catalogs = BadInput::collect([old, new].map(|path| self.open(path, None)))?;
        let old = Spec::of(&catalogs[0])?;
        let new = Spec::of(&catalogs[1])?;
        let union = Union::new(abstraction(&old), abstraction(&new))?;

        let mut old_entries = by_id(&old);
        let mut pool = Pool::default();
        let mut compared = Vec::new();
        for (key @ (kind, _), is) in by_id(&new) {
            let mut result = Compared::new(subject(is.entry(), Some(new.signature()), &self.sources), kind);
            let pair = match old_entries.get(&key) {
                Some(was) => pair_up(was, is, &union, &mut pool, &mut result),
                None => {
                    result.change = Some(Change::Added);
                    None
                }
            };
            compared.push((result, pair));
        }
        let new_entries = by_id(&new);
        old_entries.retain(|key, _| !new_entries.contains_key(key));
        for ((kind, _), was) in old_entries {
            let result = Compared::new(subject(was.entry(), Some(old.signature()), &self.sources), kind);
            compared.push((Compared { change: Some(Change::Removed), ..result }, None));
        }

        let mut solver = match unless_invalid(LtlSolver::new(union.signature(), pool, &self.options))? {
            Ok(solver) => solver,
            Err(stop) => return Ok(nothing_decided(&stop)),
        };
        let mut report = Report::default();
        for (mut result, pair) in compared {
            if let Some(pair) = pair
                && let Err(stop) = compare(&mut solver, &pair, &self.options.budget, &mut result)
            {
                result.give_up(&stop);
            }
            result.is_allowed = result.change.is_some_and(|change| allowed.contains(&change));
            report.results.push(result);
        }
        report.undecided = catalogs.into_iter().flat_map(|catalog| catalog.unproved).collect();
        Ok(report)
    }
}

/// Puts both versions into the pool, or else settles `result` at once.
fn pair_up<'a>(
    was: &'a Requirement,
    is: &'a Requirement,
    union: &Union,
    pool: &mut Pool,
    result: &mut Compared,
) -> Option<Pair<'a>> {
    if was.entry().expect != is.entry().expect {
        let reason =
            format!("Its `expect` has changed from {} to {}.", was.entry().expect.word(), is.entry().expect.word());
        result.conclude(Change::Incomparable, reason);
        return None;
    }

    let (old, new) = (was.forms(), is.forms());
    let has_same_ctl = || {
        old.ctl.as_ref().map(|ctl| union.embed(Side::Old, ctl))
            == new.ctl.as_ref().map(|ctl| union.embed(Side::New, ctl))
    };
    match (&old.linear, &new.linear) {
        (Some(before), Some(after)) if !(old.are_independent || new.are_independent) || has_same_ctl() => {
            let before = pool.add(union.embed(Side::Old, before));
            let after = pool.add(union.embed(Side::New, after));
            return Some(Pair { old: (was, before), new: (is, after) });
        }
        (None, None) if has_same_ctl() => result.change = Some(Change::Unchanged),
        _ => {
            let reason = "Its CTL form has changed, and single runs cannot compare that.";
            result.reason = Some(format!("{reason} It was: {}", meaning(was.entry())));
        }
    }
    None
}

fn compare(solver: &mut LtlSolver, pair: &Pair<'_>, budget: &Budget, result: &mut Compared) -> Searched<()> {
    let Pair { old: (was, old), new: (is, new) } = *pair;
    if solver.fingerprint(old) == solver.fingerprint(new) {
        result.change = Some(Change::Unchanged);
        return Ok(());
    }

    let lost = separating(solver, old, new, budget, "This run met the old version, and breaks the new one:")?;
    let gained = separating(solver, new, old, budget, "This run broke the old version, and meets the new one:")?;
    let (change, trace, converse) = match (lost, gained) {
        (None, None) => {
            result.change = Some(Change::Unchanged);
            return Ok(());
        }
        (Some(lost), None) => (Change::Stronger, lost, None),
        (None, Some(gained)) => (Change::Weaker, gained, None),
        (Some(lost), Some(gained)) => (Change::Incomparable, lost, Some(gained)),
    };

    let old_meaning = meaning(was.entry());
    if old_meaning == meaning(is.entry()) {
        result.conclude(change, "A definition that it uses has changed.");
    } else {
        result.conclude(change, format!("It was: {old_meaning}"));
    }
    result.trace = Some(trace);
    result.converse = converse;
    Ok(())
}

/// A run that satisfies one formula and breaks the other.
fn separating(
    solver: &mut LtlSolver,
    kept: FormulaId,
    broken: FormulaId,
    budget: &Budget,
    caption: &str,
) -> Searched<Option<Run>> {
    let Some(trace) = solver.tidy_run(&[Claim::that(kept), Claim::against(broken)], budget)? else { return Ok(None) };
    let read = &solver.formula(kept).support() | &solver.formula(broken).support();
    Ok(Some(Run::of(&trace, read).captioned(caption)))
}
