//! `verify`: a verdict for each requirement of a catalog, on its model.

use std::path::PathBuf;

use specpat_engine::model::{Formula, Logic, Model};
use specpat_engine::source::{Diagnostic, Sources};
use specpat_engine::{
    ByFormula, Checker, DeadEnds, Ending, Error, Examination, Health, Options, Query, Semantics, Stop,
    Verdict as Outcome,
};

use super::examples::wrong_examples;
use super::workspace::{BRIEF_EFFORT, Workspace, not_encoded, unless_invalid};
use super::{restated, vacuity};
use crate::catalog::{self, Catalog, Deadlocks, Selection};
use crate::input::BadInput;
use crate::report::{Problem, Report, Shard, Verdict, Verified};
use crate::spec::{Requirement, Spec};
use crate::words::evidence::{self, Evidence};
use crate::words::health::{BESIDE_AN_IMPASSE, HealthReport, doubted, impasse, why_it_counts};
use crate::words::subject::{quote, subject};

/// The requirements that are checked at a time, which bounds the memory that their raw traces take.
const BATCH: usize = 1000;

/// How to verify.
#[derive(Default)]
pub struct Verify<'a> {
    /// The model to use instead of the one that each catalog names.
    pub model: Option<PathBuf>,
    /// Whether to check the CTL form of each pattern too.
    pub cross_check: bool,
    /// The requirements to judge.
    pub selection: Selection,
    /// To judge only part `.0` of `.1`, counted from 1.
    pub shard: Option<(usize, usize)>,
    /// It sees each checker when its work is done.
    pub observe: Option<&'a dyn Fn(&Checker)>,
}

impl Workspace {
    /// Checks catalogs, or folders of them, against their models.
    pub fn verify(&mut self, paths: &[PathBuf], how: &Verify<'_>) -> Result<Report<Verified>, BadInput> {
        let open = |path: &PathBuf| {
            let catalog = self.open(path, how.model.as_deref())?;
            if catalog.model_path.is_none() {
                let error = Diagnostic::new(catalog.start, "there is no model to check this catalog against");
                return Err(error
                    .help("add `model: FILE.smv`, or pass `--model`; `specpat analyze` needs none")
                    .into());
            }
            Ok(catalog)
        };
        let found = catalog::find(paths)?;
        let mut catalogs = BadInput::collect(found.catalogs.iter().map(open))?;
        how.selection.apply(&mut catalogs)?;

        let mut report = Report::<Verified> { notes: found.notes, ..Report::default() };
        if let Some((index, of)) = how.shard {
            report.overall.shard = Some(keep_shard(&mut catalogs, index, of, &self.sources));
        }
        catalogs.retain(|catalog| !catalog.requirements.is_empty());

        // Every catalog is found free of errors before any is judged.
        let prepare = |catalog| Verification::prepare(catalog, how.cross_check, self);
        for verification in BadInput::collect(catalogs.into_iter().map(prepare))? {
            verification.run(how, &mut report);
        }
        Ok(report)
    }
}

/// Keeps every `of`-th requirement, starting with number `index`.
fn keep_shard(catalogs: &mut [Catalog], index: usize, of: usize, sources: &Sources) -> Shard {
    let ids = || catalogs.iter().flat_map(|catalog| &catalog.requirements).map(|entry| entry.id.as_str());
    let shard = Shard { index, of, total: ids().count(), fingerprint: Shard::fingerprint(sources, ids()) };

    let mut turns = (1..=of).cycle();
    for catalog in catalogs {
        catalog.requirements.retain(|_| turns.next() == Some(index));
    }
    shard
}

/// A catalog that is ready to be judged.
struct Verification<'a> {
    workspace: &'a Workspace,
    spec: Spec,
    /// The name of the model's file.
    file: String,
    deadlocks: Deadlocks,
    unproved: Vec<String>,
    wrong_examples: Vec<Problem>,
    /// The checker with a query for each formula, unless a limit has kept the model from being encoded.
    encoded: Result<(Checker, ByFormula<Query>), Stop>,
}

/// The formulas to check for a requirement: its demands, and under `cross_check` both forms of a pattern.
fn checked_forms(requirement: &Requirement, cross_check: bool) -> Vec<&Formula> {
    let forms = requirement.forms();
    if cross_check { forms.ltl.iter().chain(&forms.ctl).collect() } else { requirement.demands().collect() }
}

impl<'a> Verification<'a> {
    fn prepare(catalog: Catalog, cross_check: bool, workspace: &'a Workspace) -> Result<Verification<'a>, BadInput> {
        let spec = Spec::of(&catalog)?;
        let wrong_examples = wrong_examples(&spec, &workspace.sources)?;

        let Catalog { model, model_path, deadlocks, unproved, .. } = catalog;
        let (model, path) = model.zip(model_path).expect("a catalog without a model has been refused");
        let encoded = unless_invalid(encode(model, &spec, deadlocks, cross_check, &workspace.options))?;
        let file = path.display().to_string();
        Ok(Verification { workspace, spec, file, deadlocks, unproved, wrong_examples, encoded })
    }

    fn run(self, how: &Verify<'_>, report: &mut Report<Verified>) {
        let Verification { workspace, spec, file, deadlocks, unproved, wrong_examples, encoded } = self;
        let sources = &workspace.sources;
        let mut results: Vec<(&Requirement, Verified)> = Vec::new();
        for requirement in spec.requirements() {
            let entry = requirement.entry();
            results.push((requirement, Verified::new(subject(entry, Some(spec.signature()), sources), entry.expect)));
        }

        match encoded {
            Ok((mut checker, queries)) => {
                let health = checker.health(Examination::Runs);
                let faults = HealthReport { health: &health, model: checker.model(), file: &file, sources, report };
                report_health(faults, deadlocks, &spec);

                for batch in results.chunks_mut(BATCH) {
                    judge(&mut checker, &queries, &spec, &health, batch, how.cross_check);
                }
                note_impasse(&mut checker, &file, &workspace.options, &mut results, report);
                restated::judge(checker.model(), &spec, &mut results, workspace);
                if let Some(observe) = how.observe {
                    observe(&checker);
                }
            }
            Err(stop) => {
                for (_, result) in &mut results {
                    result.give_up(&stop);
                }
                report.undecided.push(not_encoded(&stop));
            }
        }

        report.undecided.extend(unproved);
        report.problems.extend(wrong_examples);
        report.results.extend(results.into_iter().map(|(_, result)| result));
    }
}

/// Which runs count for a catalog.
pub(super) fn semantics(spec: &Spec, deadlocks: Deadlocks) -> Semantics {
    let dead_ends = match deadlocks {
        Deadlocks::Fail | Deadlocks::Stutter => DeadEnds::Repeat,
        Deadlocks::Prune => DeadEnds::Drop,
    };
    let linear = |assumption: &Requirement| assumption.forms().linear.clone().expect("an assumption has an LTL form");
    Semantics { dead_ends, assumptions: spec.assumptions().iter().map(linear).collect() }
}

fn encode(
    model: Model,
    spec: &Spec,
    deadlocks: Deadlocks,
    cross_check: bool,
    options: &Options,
) -> Result<(Checker, ByFormula<Query>), Error> {
    let mut checker = Checker::new(model, Options { semantics: semantics(spec, deadlocks), ..options.clone() })?;

    let mut formulas = Vec::new();
    for requirement in spec.requirements() {
        formulas.extend(checked_forms(requirement, cross_check));
        formulas.extend(requirement.premises().iter().map(|premise| &premise.untested));
    }
    let queries = checker.prepare(formulas)?;
    Ok((checker, queries))
}

fn report_health(mut faults: HealthReport<'_, Verified>, deadlocks: Deadlocks, spec: &Spec) {
    let assumptions: Vec<_> =
        spec.assumptions().iter().map(|assumption| quote(assumption.entry(), faults.sources)).collect();
    faults.start();
    match deadlocks {
        Deadlocks::Fail => {
            faults.dead_end(
                "The requirements were judged as if it stayed there forever. \
                 If stopping is intended, add `deadlocks: stutter` to the catalog.",
            );
            faults.trap(
                "The requirements were judged on those runs too. \
                 If that is intended, add `deadlocks: stutter` to the catalog.",
                &assumptions,
            );
        }
        Deadlocks::Stutter => {}
        Deadlocks::Prune => faults.dropped_runs(),
    }
    faults.runs(&assumptions);
}

fn note_impasse(
    checker: &mut Checker,
    file: &str,
    options: &Options,
    results: &mut [(&Requirement, Verified)],
    report: &mut Report<Verified>,
) {
    let Ok(Some(run)) = checker.impasse(&options.budget.capped(BRIEF_EFFORT)) else { return };
    report.notes.push(impasse(run.trace(), file));

    for (_, result) in results {
        if result.verdict == Some(Verdict::Vacuous) {
            result.reason = result.reason.take().map(|reason| format!("{reason} {BESIDE_AN_IMPASSE}"));
        }
    }
}

fn judge(
    checker: &mut Checker,
    queries: &ByFormula<Query>,
    spec: &Spec,
    health: &Health,
    batch: &mut [(&Requirement, Verified)],
    cross_check: bool,
) {
    let formulas = batch.iter().flat_map(|(requirement, _)| checked_forms(requirement, cross_check));
    let outcomes = checker.check(formulas.map(|formula| &queries[formula]));
    for (requirement, result) in batch.iter_mut() {
        let forms = checked_forms(requirement, cross_check);
        let answered: Vec<_> = forms.into_iter().map(|formula| (formula, &outcomes[formula])).collect();
        record(result, requirement, &answered);
    }
    evidence::name_influences(checker.model(), batch);
    vacuity::judge(checker, queries, health, batch);
    doubt(checker, queries, spec, batch);
}

/// Leaves undecided what may hold only because the assumptions demand something of the design.
fn doubt(checker: &mut Checker, queries: &ByFormula<Query>, spec: &Spec, batch: &mut [(&Requirement, Verified)]) {
    let holding: Vec<_> = batch.iter_mut().filter(|(_, result)| result.verdict == Some(Verdict::Holds)).collect();
    let demands = holding.iter().flat_map(|(requirement, _)| requirement.demands());
    let doubts = checker.doubts(demands.map(|demand| &queries[demand]));

    for (requirement, result) in holding {
        for demand in requirement.demands() {
            match &doubts[demand] {
                Ok(None) => {}
                Ok(Some(doubt)) => {
                    let Evidence { run, reason } = doubted(doubt, demand, requirement, spec);
                    result.verdict = None;
                    result.reason = reason;
                    result.trace = Some(run);
                }
                Err(stop) => result.give_up(stop),
            }
        }
    }
}

/// Gives `result` the verdict that the outcomes of its forms add up to, vacuity aside.
fn record(result: &mut Verified, requirement: &Requirement, outcomes: &[(&Formula, &Outcome)]) {
    let mut failure = None;
    let mut stop = None;
    let mut has_holding_form = false;
    for &(formula, outcome) in outcomes {
        let is_demand = requirement.demands().any(|demand| demand == formula);
        match outcome {
            Outcome::Holds(_) => has_holding_form = true,
            Outcome::Fails(found) => failure = failure.or(Some((formula, found))),
            // A pattern's forms are equivalent, so a second one that the engine cannot take is not missed.
            Outcome::Unknown(Stop::Unsupported(_)) if !is_demand => {}
            Outcome::Unknown(reason @ Stop::Internal(_)) => return result.give_up(reason),
            Outcome::Unknown(reason) => stop = stop.or(Some(reason)),
            Outcome::Distance(_) => unreachable!("a requirement asks for no distance"),
        }
    }

    let Some((formula, found)) = failure else {
        match stop {
            Some(stop) => result.give_up(stop),
            None => result.verdict = Some(Verdict::Holds),
        }
        return;
    };
    // Two forms that agree on every infinite run may differ in when their failure is certain.
    let is_cut_short = matches!(found.ending(), Ending::CutShort(_));
    if has_holding_form && !is_cut_short && !requirement.forms().are_independent {
        return result.give_up(&Stop::Internal("the LTL and the CTL form disagree on this model".to_string()));
    }

    let Evidence { run, reason } = evidence::failure(found, formula, Some(requirement));
    result.verdict = Some(Verdict::Fails);
    result.trace = Some(run);
    result.reason = reason;
    if has_holding_form && !is_cut_short {
        let logic = if formula.logic() == Logic::Ltl { "ltl" } else { "ctl" };
        result.reason = Some(format!("Only its `{logic}` form fails, so its two forms do not say the same."));
    }
    if let Some(remark) = why_it_counts(found.ending()) {
        result.reason = Some(result.reason.take().map_or(remark.to_string(), |reason| format!("{reason} {remark}")));
    }
}
