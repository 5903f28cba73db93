//! The main job: a verdict for each requirement of a catalog, on its model.

use std::path::PathBuf;

use specpat_engine::model::{Checked, Formula, Logic, Model};
use specpat_engine::source::{Diagnostic, Sources};
use specpat_engine::{Checker, Options, Query, Stop, Verdict as Outcome};

use super::examples::wrong_examples;
use super::health::Examination;
use super::vacuity::{self, Test};
use super::{Workspace, evidence, restated, subject_of, unjudged};
use crate::catalog::{self, Body, Catalog, Deadlocks, Entry, Selection};
use crate::input::BadInput;
use crate::report::{Problem, Report, Shard, Verdict, Verified};

/// The requirements that are checked at a time, which bounds the memory that their raw traces take.
const BATCH: usize = 1000;

/// How to verify.
#[derive(Default)]
pub struct Verify<'a> {
    /// The model to use instead of the one that each catalog names.
    pub model: Option<PathBuf>,
    /// Whether to check the CTL form of each pattern too.
    pub cross_check: bool,
    pub selection: Selection,
    /// To judge only part `.0` of `.1`, counted from 1.
    pub shard: Option<(usize, usize)>,
    /// Sees each checker when its work is done.
    pub observe: Option<&'a dyn Fn(&Checker)>,
}

impl Workspace {
    /// Checks catalogs, or folders of them, against their models.
    pub fn verify(&mut self, paths: &[PathBuf], how: &Verify<'_>) -> Result<Report<Verified>, BadInput> {
        let open = |path: &PathBuf| match self.open(path, how.model.as_deref())? {
            catalog if catalog.model_path.is_some() => Ok(catalog),
            catalog => {
                let error = Diagnostic::new(catalog.start, "there is no model to check this catalog against");
                Err(vec![error.help("add `model: FILE.smv`, or pass `--model`; `specpat analyze` needs none")].into())
            }
        };
        let mut catalogs = BadInput::collect(catalog::find(paths)?.iter().map(open))?;
        how.selection.apply(&mut catalogs)?;
        let mut report = Report::<Verified>::default();
        if let Some((index, of)) = how.shard {
            let ids = || catalogs.iter().flat_map(|catalog| &catalog.requirements).map(|entry| entry.id.as_str());
            report.overall.shard =
                Some(Shard { index, of, total: ids().count(), fingerprint: Shard::fingerprint(&self.sources, ids()) });
            let mut shards = (1..=of).cycle();
            catalogs.iter_mut().for_each(|catalog| catalog.requirements.retain(|_| shards.next() == Some(index)));
        }
        catalogs.retain(|catalog| !catalog.requirements.is_empty());
        let prepare =
            |catalog: &mut Catalog| match Verification::prepare(catalog, how.cross_check, &self.options, &self.sources)
            {
                Ok(verification) => Ok(Ok(verification)),
                Err(bad) => unjudged(
                    catalog
                        .requirements
                        .iter()
                        .map(|entry| Verified::new(subject_of(entry, &self.sources), entry.expect))
                        .collect(),
                    Verified::give_up,
                    bad,
                )
                .map(Err),
            };
        for (prepared, catalog) in BadInput::collect(catalogs.iter_mut().map(prepare))?.into_iter().zip(&catalogs) {
            match prepared {
                Ok(mut verification) => {
                    verification.run(catalog, &self.options, &self.sources, &mut report);
                    how.observe.inspect(|observe| observe(&verification.checker));
                }
                Err(mut unjudged) => {
                    report.results.append(&mut unjudged.results);
                    report.undecided.append(&mut unjudged.undecided);
                }
            }
        }
        Ok(report)
    }
}

/// A catalog that has been found free of errors, ready to be judged.
struct Verification {
    checker: Checker,
    assumptions: Vec<Query>,
    /// One for each requirement.
    plans: Vec<Plan>,
    wrong_examples: Vec<Problem>,
}

struct Plan {
    /// The forms to check. A pattern's agree by proof; a raw entry's must both hold.
    forms: Vec<(Formula, Query)>,
    test: Option<(Test, Query)>,
}

fn forms(entry: &Entry, model: &mut Model, cross_check: bool) -> Checked<Vec<Formula>> {
    let needs_ctl = cross_check || !entry.has_ltl() || matches!(entry.body, Body::Raw { .. });
    let forms = [(entry.ltl(), Logic::Ltl), (needs_ctl.then(|| entry.ctl()).flatten(), Logic::Ctl)];
    forms.into_iter().filter_map(|(form, logic)| Some(model.formula(&form?, logic))).collect()
}

impl Verification {
    fn prepare(
        catalog: &mut Catalog,
        cross_check: bool,
        options: &Options,
        sources: &Sources,
    ) -> Result<Verification, BadInput> {
        let mut model = catalog.model.take().unwrap_or_default();
        let wrong_examples = wrong_examples(catalog.entries(), &mut model, sources)?;
        let mut assumed = Vec::new();
        for entry in &catalog.assumptions {
            assumed.push(forms(entry, &mut model, false)?.swap_remove(0));
        }
        let mut parts = Vec::new();
        for entry in &catalog.requirements {
            let forms = forms(entry, &mut model, cross_check)?;
            parts.push((vacuity::test(entry, &forms[0], &mut model)?, forms));
        }
        let mut checker = Checker::new(model, options.clone())?;
        let judged = parts.iter().flat_map(|(test, forms)| forms.iter().chain(test.iter().map(|test| &test.untested)));
        let mut queries = checker.prepare(assumed.iter().chain(judged))?.into_iter();
        let assumptions = queries.by_ref().take(assumed.len()).collect();
        let plan = |(test, forms): (Option<Test>, Vec<Formula>)| {
            let forms = forms.into_iter().zip(&mut queries).collect();
            Plan { forms, test: test.into_iter().zip(&mut queries).next() }
        };
        let plans = parts.into_iter().map(plan).collect();
        Ok(Verification { checker, assumptions, plans, wrong_examples })
    }

    /// Settles which runs count, and reports the model's problems. Returns whether any run is left, if that is known.
    fn examine(&mut self, catalog: &Catalog, sources: &Sources, report: &mut Report<Verified>) -> Option<bool> {
        let model = &catalog.model_path.clone().unwrap_or_default().display().to_string();
        let mut examination = Examination { checker: &mut self.checker, model, sources, report };
        let states = examination.states();
        match (catalog.deadlocks, &states.dead_end) {
            (_, Ok(None)) => {}
            (Deadlocks::Prune, found) => {
                let verb = if found.is_ok() { "were" } else { "may have been" };
                examination
                    .report
                    .notes
                    .push(format!("Runs of {model} that end in a dead end {verb} dropped (`deadlocks: prune`)."));
            }
            (policy, _) => {
                if policy == Deadlocks::Fail {
                    let advice = "The requirements were judged as if it stayed there forever. \
                                  If stopping is intended, add `deadlocks: stutter` to the catalog.";
                    examination.report_dead_end(states.dead_end, advice);
                }
                examination.checker.repeat_dead_ends();
            }
        }
        examination.checker.assume(&self.assumptions);
        examination.runs(states.has_start, &catalog.assumptions)
    }

    fn run(&mut self, catalog: &Catalog, options: &Options, sources: &Sources, report: &mut Report<Verified>) {
        let has_run = self.examine(catalog, sources, report);
        let Verification { checker, plans, .. } = self;
        let mut findings = Vec::new();
        for (entries, plans) in catalog.requirements.chunks(BATCH).zip(plans.chunks(BATCH)) {
            let queries: Vec<Query> =
                plans.iter().flat_map(|plan| &plan.forms).map(|(_, query)| query.clone()).collect();
            let (mut outcomes, first) = (checker.check(&queries).into_iter(), findings.len());
            for (entry, plan) in entries.iter().zip(plans) {
                let mut finding = Verified::new(subject_of(entry, sources), entry.expect);
                record(
                    &mut finding,
                    entry,
                    plan,
                    outcomes.by_ref().take(plan.forms.len()).collect(),
                    checker.model_mut(),
                );
                findings.push(finding);
            }
            find_vacuous(holding(plans, &mut findings[first..]).collect(), has_run, checker);
        }
        let linear = holding(plans, &mut findings).map(|(plan, finding)| (&plan.forms[0].0, finding));
        let linear = linear.filter(|(formula, _)| formula.logic() == Logic::Ltl).collect();
        restated::remark(checker.model_mut(), &catalog.assumptions, linear, options, sources);
        report.problems.append(&mut self.wrong_examples);
        report.results.extend(findings);
    }
}

fn holding<'a>(plans: &'a [Plan], findings: &'a mut [Verified]) -> impl Iterator<Item = (&'a Plan, &'a mut Verified)> {
    plans.iter().zip(findings).filter(|(_, finding)| finding.verdict == Some(Verdict::Holds))
}

fn find_vacuous(holding: Vec<(&Plan, &mut Verified)>, has_run: Option<bool>, checker: &mut Checker) {
    let tests = holding.iter().filter_map(|(plan, _)| Some(plan.test.as_ref()?.1.clone()));
    let mut answers = checker.can_fail(&tests.filter(|_| has_run != Some(false)).collect::<Vec<_>>()).into_iter();
    let mut untested = Vec::new();
    for (plan, finding) in holding {
        let answer = plan.test.as_ref().and_then(|(test, _)| Some((answers.next()?, Some(test))));
        match answer.unwrap_or((has_run.ok_or(Stop::Unsupported("the model may have no run")), None)) {
            (Ok(true), _) => {}
            (Ok(false), Some(test)) => untested.push((test, finding)),
            (Ok(false), None) => finding.conclude(Verdict::Vacuous, "It holds only because no run is left to judge."),
            (Err(stop), _) => {
                finding.verdict = None;
                finding.reason = Some(format!("No run breaks it, but whether any tests it is undecided: {stop}."));
            }
        }
    }
    // Where one of its conditions never holds at all, that is the more useful thing to say.
    let parts = untested.iter().flat_map(|(test, _)| &test.parts);
    let absences: Checked<Vec<Formula>> =
        parts.map(|(part, _)| checker.model_mut().formula(&vacuity::never(part), Logic::Ltl)).collect();
    let queries = absences.and_then(|absences| checker.prepare(&absences)).unwrap_or_default();
    let mut occurs = checker.can_fail(&queries).into_iter();
    for (test, finding) in untested {
        let absent: Vec<&String> =
            test.parts.iter().filter(|_| occurs.next() == Some(Ok(false))).map(|(_, words)| words).collect();
        finding.conclude(
            Verdict::Vacuous,
            format!("It is never put to the test: {}.", absent.first().unwrap_or(&&test.missing)),
        );
    }
}

/// Gives `finding` the verdict that the outcomes of its forms add up to, vacuity aside.
fn record(finding: &mut Verified, entry: &Entry, plan: &Plan, outcomes: Vec<Outcome>, model: &mut Model) {
    let failure = outcomes.iter().zip(&plan.forms).find_map(|(outcome, (formula, _))| match outcome {
        Outcome::Fails(found) => Some((found, formula)),
        _ => None,
    });
    let stop = outcomes
        .iter()
        .find_map(|outcome| if let Outcome::Unknown(stop) = outcome { Some(stop.clone()) } else { None });
    let forms_differ = failure.is_some() && outcomes.iter().any(|outcome| matches!(outcome, Outcome::Holds(_)));
    let stop = match entry.body {
        Body::Pattern { .. } if forms_differ => {
            Some(Stop::Internal("the LTL and the CTL form disagree on this model".to_string()))
        }
        // The forms are equivalent, so one that the engine cannot take under these assumptions is not missed.
        Body::Pattern { .. } if matches!((&outcomes[0], &stop), (Outcome::Holds(_), Some(Stop::Unsupported(_)))) => {
            None
        }
        _ => stop.filter(|stop| failure.is_none() || matches!(stop, Stop::Internal(_))),
    };
    match (stop, failure) {
        (Some(stop), _) => finding.give_up(&stop),
        (None, Some((found, formula))) => {
            finding.verdict = Some(Verdict::Fails);
            (finding.trace, finding.reason) = evidence::of(model, formula, found, Some(entry));
            if forms_differ {
                let logic = if formula.logic() == Logic::Ltl { "ltl" } else { "ctl" };
                finding.reason = Some(format!("Only its `{logic}` form fails, so its two forms do not say the same."));
            }
        }
        (None, None) => finding.verdict = Some(Verdict::Holds),
    }
}
