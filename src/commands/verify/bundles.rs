//! Shares the requirements of a large model out among small parts of it, so that the work grows with their number only.

use rustc_hash::FxHashMap;
use specpat_engine::model::{Dependencies, Formula, Model, Share};
use specpat_engine::{Checker, Examination, Health, Options, Semantics};

use crate::commands::parallel::share_cores;
use crate::spec::Spec;

/// A model with fewer variables is judged whole, so that its traces have them all.
const LARGE_MODEL: usize = 100;

/// Requirements on unrelated variables share a checker up to this many of those, since making one takes time too.
const BUNDLE: usize = 16;

/// The parts may together be this many times as large as the model. Beyond that, they have too much in common.
const MAX_OVERLAP: usize = 8;

/// With fewer parts than this, one checker for the whole model is as quick.
const MIN_BUNDLES: usize = 4;

/// Some requirements, by their places in the catalog, and all that their verdicts depend on.
pub struct Bundle {
    pub share: Share,
    pub requirements: Vec<usize>,
}

/// A model that falls into parts.
pub struct Split<'a> {
    pub dependencies: Dependencies<'a>,
    pub bundles: Vec<Bundle>,
}

pub fn is_large(model: &Model) -> bool {
    model.variables().len() >= LARGE_MODEL
}

/// `None` if the model is better judged whole. `options` has the semantics of the whole.
pub fn split<'a>(model: &'a Model, spec: &Spec, options: &Options) -> Option<Split<'a>> {
    let dependencies = Dependencies::new(model, &options.semantics.assumptions);
    let mut bundles = bundles(&dependencies, spec, MAX_OVERLAP * model.variables().len())?;

    // A part that can stop, or be trapped, decides which runs of every other part count.
    let mut troubled = Share::default();
    let groups: Vec<Share> = dependencies.groups().collect();
    let always_run = share_cores(groups.iter().collect(), options.budget.jobs, |group, jobs| {
        always_runs(&dependencies, group, options, jobs)
    });
    for (group, _) in groups.iter().zip(always_run).filter(|(_, always_runs)| !always_runs) {
        troubled.add(group);
    }
    if troubled.size() >= LARGE_MODEL {
        return None;
    }

    for bundle in &mut bundles {
        bundle.share.add(&troubled);
    }
    Some(Split { dependencies, bundles })
}

fn bundles(dependencies: &Dependencies<'_>, spec: &Spec, most_variables: usize) -> Option<Vec<Bundle>> {
    let mut bundles: Vec<Bundle> = Vec::new();
    let mut latest_with = FxHashMap::default();
    let mut variables = 0;
    for (place, requirement) in spec.requirements().iter().enumerate() {
        let own = dependencies.share(requirement.formulas());
        let room = BUNDLE.max(own.size() + own.size() / 2);
        let fits = |&number: &usize| {
            let share = &bundles[number].share;
            share.has_groups_of(&own) && share.size_with(&own) <= room
        };

        let related = own.variables().filter_map(|var| latest_with.get(&var).copied());
        let number = related.chain(bundles.len().checked_sub(1)).find(fits).unwrap_or(bundles.len());
        if number == bundles.len() {
            bundles.push(Bundle { share: Share::default(), requirements: Vec::new() });
        }

        let bundle = &mut bundles[number];
        variables += bundle.share.size_with(&own) - bundle.share.size();
        if variables > most_variables {
            return None;
        }
        bundle.share.add(&own);
        bundle.requirements.push(place);
        latest_with.extend(own.variables().map(|var| (var, number)));
    }
    if bundles.len() < MIN_BUNDLES { None } else { Some(bundles) }
}

/// Whether every state of `group` that is reached unbroken can go on, and has a fair run that meets the assumptions.
fn always_runs(dependencies: &Dependencies<'_>, group: &Share, whole: &Options, jobs: usize) -> bool {
    let part = dependencies.part(group);
    let assumed = |&place: &usize| -> Formula { part.apply(&whole.semantics.assumptions[place]) };
    let semantics =
        Semantics { dead_ends: whole.semantics.dead_ends, assumptions: part.assumptions.iter().map(assumed).collect() };
    let mut options = Options { semantics, budget: whole.budget.clone(), method: whole.method, ..Options::default() };
    options.budget.jobs = jobs;

    let Ok(mut checker) = Checker::new(part.model, options) else { return false };
    let Health { missing_start, dead_end, has_run, trap, .. } = checker.health(Examination::Runs);
    matches!((missing_start, dead_end, has_run, trap), (Ok(None), Some(Ok(None)), Some(Ok(true)), Some(Ok(None))))
}
