//! The main job: a verdict for each requirement of a catalog, on its model.

use std::path::Path;

use specpat_engine::model::{Checked, Evaluator, Formula, Logic, Model, Trace};
use specpat_engine::source::{Diagnostic, Sources};
use specpat_engine::{Checker, Options, Query, Searched, Stop, Verdict as Outcome};

use super::health::Examination;
use super::{attach, finding_for, vacuity};
use crate::catalog::{Body, Catalog, Deadlocks, Entry};
use crate::input::BadInput;
use crate::pattern::Library;
use crate::report::{Finding, Report, Verdict};

/// A catalog that has been read and found free of errors, ready to be judged.
pub struct Verification {
    catalog: Catalog,
    model: String,
    pub checker: Checker,
    assumptions: Vec<Query>,
    /// One for each requirement.
    plans: Vec<Plan>,
}

struct Plan {
    /// The forms to check. A pattern's agree by proof; a raw entry's must both hold.
    forms: Vec<(Formula, Query)>,
    test: Option<(vacuity::Test, Query)>,
}

fn forms(entry: &Entry, model: &mut Model, cross_check: bool) -> Checked<Vec<Formula>> {
    let is_raw = matches!(entry.body, Body::Raw { .. });
    let ltl = entry.ltl().map(|ltl| model.formula(&ltl, Logic::Ltl)).transpose()?;
    let ctl = (is_raw || cross_check).then(|| entry.ctl()).flatten().map(|ctl| model.formula(&ctl, Logic::Ctl));
    // CTL cannot read inputs, so a pattern that does has only its LTL form on this model.
    let ctl = if is_raw { ctl.transpose()? } else { ctl.and_then(Result::ok) };
    Ok(ltl.into_iter().chain(ctl).collect())
}

impl Verification {
    pub fn prepare(
        path: &Path,
        instead: Option<&Path>,
        cross_check: bool,
        options: &Options,
        sources: &mut Sources,
        library: &mut Library,
    ) -> Result<Verification, BadInput> {
        let mut catalog = Catalog::read(path, sources, library)?;
        let (Some(mut model), Some(name)) = (catalog.bind(instead, sources)?, catalog.model_path(instead)) else {
            let error = Diagnostic::new(catalog.start, "there is no model to check this catalog against");
            return Err(vec![error.help("add `model: FILE.smv`, or pass `--model`")].into());
        };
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
        let plan = |(test, forms): (Option<vacuity::Test>, Vec<Formula>)| {
            let forms = forms.into_iter().zip(&mut queries).collect();
            Plan { forms, test: test.into_iter().zip(&mut queries).next() }
        };
        let plans = parts.into_iter().map(plan).collect();
        Ok(Verification { model: name.display().to_string(), catalog, checker, assumptions, plans })
    }

    /// Settles which runs count, and reports the model's problems. Returns whether any run is left, if that is known.
    fn examine(&mut self, sources: &Sources, report: &mut Report) -> Option<bool> {
        let mut examination = Examination { checker: &mut self.checker, model: &self.model, sources, report };
        let states = examination.states();
        match (self.catalog.deadlocks, &states.dead_end) {
            (_, Ok(None)) => {}
            (Deadlocks::Prune, found) => {
                let verb = if found.is_ok() { "were" } else { "may have been" };
                examination.report.notes.push(format!(
                    "Runs of {} that end in a dead end {verb} dropped (`deadlocks: prune`).",
                    self.model
                ));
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
        examination.runs(states.has_start, &self.catalog.assumptions.iter().map(|entry| entry.span).collect::<Vec<_>>())
    }

    pub fn run(&mut self, sources: &Sources, report: &mut Report) {
        let has_run = self.examine(sources, report);
        let Verification { catalog, checker, plans, .. } = self;
        let queries: Vec<Query> = plans.iter().flat_map(|plan| &plan.forms).map(|(_, query)| query.clone()).collect();
        let mut outcomes = checker.check(&queries).into_iter();
        let judge = |(entry, plan): (&Entry, &Plan)| {
            let mut finding = Finding { expected: Some(entry.expect), ..finding_for(entry, sources) };
            finding.formula = entry
                .ltl()
                .or_else(|| entry.ctl())
                .map(|formula| crate::pattern::without_weak_until(&formula).to_string());
            record(&mut finding, entry, plan, outcomes.by_ref().take(plan.forms.len()).collect(), checker);
            finding
        };
        let mut findings: Vec<Finding> = catalog.requirements.iter().zip(&*plans).map(judge).collect();

        let holding = || findings.iter().zip(&*plans).filter(|(finding, _)| finding.verdict == Some(Verdict::Holds));
        let tests: Vec<Query> = holding()
            .filter_map(|(_, plan)| Some(plan.test.as_ref()?.1.clone()))
            .filter(|_| has_run != Some(false))
            .collect();
        let mut tested = checker.can_fail(&tests).into_iter();
        for (finding, plan) in
            findings.iter_mut().zip(&*plans).filter(|(finding, _)| finding.verdict == Some(Verdict::Holds))
        {
            let (is_tested, reason): (Searched<bool>, &str) =
                match plan.test.as_ref().and_then(|(test, _)| Some((tested.next()?, &*test.reason))) {
                    Some(found) => found,
                    None => (
                        has_run.ok_or(Stop::Unsupported("the model may have no run")),
                        "It holds only because no run is left to judge.",
                    ),
                };
            (finding.verdict, finding.reason) = match is_tested {
                Ok(true) => continue,
                Ok(false) => (Some(Verdict::Vacuous), Some(reason.to_string())),
                Err(stop) => (
                    Some(Verdict::Unknown),
                    Some(format!("No run breaks it, but whether any tests it is undecided: {stop}.")),
                ),
            };
        }
        report.results.extend(findings);
    }
}

/// Gives `finding` the verdict that the outcomes of its forms add up to, vacuity aside.
fn record(finding: &mut Finding, entry: &Entry, plan: &Plan, outcomes: Vec<Outcome>, checker: &mut Checker) {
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
        _ => stop.filter(|stop| failure.is_none() || matches!(stop, Stop::Internal(_))),
    };
    finding.verdict = Some(match (stop, failure) {
        (Some(stop), _) => {
            finding.reason = Some(format!("Undecided: {stop}."));
            Verdict::Unknown
        }
        (None, Some((found, formula))) => {
            attach(finding, checker, formula, found);
            finding.trace.iter_mut().for_each(|run| run.marks = marks(entry, found.trace(), checker.model_mut()));
            if forms_differ {
                let logic = if formula.logic() == Logic::Ltl { "ltl" } else { "ctl" };
                finding.reason = Some(format!("Only its `{logic}` form fails, so its two forms do not say the same."));
            }
            Verdict::Fails
        }
        (None, None) => Verdict::Holds,
    });
}

/// For each step, the conditions of the pattern that hold on it.
fn marks(entry: &Entry, trace: &Trace, model: &mut Model) -> Vec<Vec<String>> {
    let resolved = entry
        .conditions()
        .iter()
        .filter_map(|found| Some((&found.role, model.formula(&found.expr, Logic::Invariant).ok()?)));
    let conditions: Vec<(&String, Formula)> = resolved.collect();
    let on_step = |step: usize| {
        let next = trace.successor(step).map_or(&[][..], |next| &trace.steps[next]);
        let mut evaluator = Evaluator::new(model, &trace.steps[step], next);
        conditions
            .iter()
            .filter(|(_, formula)| evaluator.truth(formula.expr()).unwrap_or(false))
            .map(|(role, _)| role.to_string())
            .collect()
    };
    if conditions.is_empty() { Vec::new() } else { (0..trace.steps.len()).map(on_step).collect() }
}
