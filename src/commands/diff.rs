//! `diff`: two versions of a catalog, compared by what their entries mean and by what is left for them to judge.

mod effect;
mod entries;
mod setting;

use std::path::Path;

use indexmap::IndexMap;
use specpat_engine::model::{Abstraction, Union};
use specpat_engine::{LtlSolver, Pool, Searched};

use self::effect::Circumstances;
use self::entries::{compare, pair_up};
use super::parallel::{answer_all, for_one_core};
use super::workspace::{Workspace, nothing_decided, unless_invalid};
use crate::input::BadInput;
use crate::report::{Change, Compared, ComparedKind, Ledger, Report, Verdict};
use crate::spec::{Requirement, Spec};
use crate::words::subject::subject;

impl Workspace {
    /// Says of each entry how its meaning has changed, and of `deadlocks` and each signal if it has.
    /// A change fails the run unless what it does to the catalog is `allowed`.
    pub fn diff(&mut self, old: &Path, new: &Path, allowed: &[Change]) -> Result<Report<Compared>, BadInput> {
        let catalogs = BadInput::collect([old, new].map(|path| self.open(path, None)))?;
        let old = Spec::of(&catalogs[0])?;
        let new = Spec::of(&catalogs[1])?;

        let ledger = self.ledger::<Compared>();
        let compared = self.compare_entries(&old, &new, allowed, &ledger)?;

        let deadlocks = setting::deadlocks(&catalogs[0], &catalogs[1], &self.sources);
        let signals = setting::signals(&old, &new, &self.sources);
        for mut result in deadlocks.into_iter().chain(signals) {
            effect::judge(&mut result, Circumstances::default(), allowed);
            ledger.post(ledger.announce(result.clone()), result);
        }

        let mut report = ledger.close();
        if let Err(stop) = compared {
            report.results.retain(|result| matches!(result.kind, ComparedKind::Deadlocks | ComparedKind::Signal));
            report.undecided.extend(nothing_decided::<Compared>(&stop).undecided);
        }
        report.notes.extend(setting::other_model(&catalogs[0], &catalogs[1], &self.sources));
        for sentence in catalogs.into_iter().flat_map(|catalog| catalog.unproved) {
            if !report.undecided.contains(&sentence) {
                report.undecided.push(sentence);
            }
        }
        Ok(report)
    }

    /// Posts a result for each entry, unless a limit keeps their formulas from being encoded.
    fn compare_entries(
        &self,
        old: &Spec,
        new: &Spec,
        allowed: &[Change],
        ledger: &Ledger<Compared>,
    ) -> Result<Searched<()>, BadInput> {
        let union = Union::new(abstraction(old), abstraction(new))?;
        let mut old_entries = by_id(old);
        let new_entries = by_id(new);

        let mut pool = Pool::default();
        let mut compared = Vec::new();
        for (key @ (kind, _), is) in &new_entries {
            let mut result = Compared::new(subject(is.entry(), Some(new.signature()), &self.sources), *kind);
            let ticket = ledger.announce(result.clone());
            let mut pair = None;
            match old_entries.get(key) {
                Some(was) => {
                    ledger.amend(|report| report.notes.extend(lost_tags(was, is)));
                    pair = pair_up(was, is, &union, &mut pool, &mut result);
                }
                None => result.change = Some(Change::Added),
            }
            compared.push((ticket, result, is.entry().expect, pair));
        }
        old_entries.retain(|key, _| !new_entries.contains_key(key));
        for ((kind, _), was) in old_entries {
            let result = Compared::new(subject(was.entry(), Some(old.signature()), &self.sources), kind);
            let ticket = ledger.announce(result.clone());
            compared.push((ticket, Compared { change: Some(Change::Removed), ..result }, was.entry().expect, None));
        }

        let solver = match unless_invalid(LtlSolver::new(union.signature(), pool, &self.options))? {
            Ok(solver) => solver,
            Err(stop) => return Ok(Err(stop)),
        };
        let asks_for_a_run = new.requirements().iter().any(asks_for_a_run);
        let budget = for_one_core(&self.options.budget);
        answer_all(&compared, self.options.budget.jobs, |(ticket, result, expect, pair)| {
            let mut result = result.clone();
            if let Some(pair) = pair
                && let Err(stop) = compare(&solver, pair, &budget, &mut result)
            {
                result.give_up(&stop);
            }
            effect::judge(&mut result, Circumstances { must_fail: *expect == Verdict::Fails, asks_for_a_run }, allowed);
            ledger.post(*ticket, result);
        });
        Ok(Ok(()))
    }
}

fn asks_for_a_run(requirement: &Requirement) -> bool {
    requirement.entry().expect == Verdict::Fails || requirement.forms().branching().is_some()
}

fn abstraction(spec: &Spec) -> Abstraction {
    Abstraction::new(spec.signature(), spec.entries().flat_map(Requirement::demands))
}

/// The entries of one version by their ids. An assumption and a requirement are never the same entry.
fn by_id(spec: &Spec) -> IndexMap<(ComparedKind, &str), &Requirement> {
    let lists = [(ComparedKind::Assumption, spec.assumptions()), (ComparedKind::Requirement, spec.requirements())];
    let mut entries = IndexMap::new();
    for (kind, list) in lists {
        for requirement in list {
            entries.insert((kind, requirement.entry().id.as_str()), requirement);
        }
    }
    entries
}

/// A note for each tag that an entry has lost, since a job that selects by it no longer checks the entry.
fn lost_tags(was: &Requirement, is: &Requirement) -> Vec<String> {
    let entry = is.entry();
    let lost = was.entry().tags.iter().filter(|tag| !entry.tags.contains(tag));
    lost.map(|tag| format!("{} has lost the tag `{tag}`, so `--tag {tag}` no longer selects it.", entry.id)).collect()
}
