//! `explain`: an entry or a pattern in words, in formulas, and by one run that meets it and one that does not.

use specpat_engine::model::{Formula, Trace};
use specpat_engine::{Budget, Claim, FormulaId, LtlSolver, Pool, Satisfied, Searched, Stop};

use super::sample::sample_entry;
use super::workspace::{Workspace, unless_invalid};
use crate::catalog::{Body, Catalog};
use crate::input::BadInput;
use crate::pattern::{Extent, Pattern, Role};
use crate::report::{Illustration, Run};
use crate::spec::{Requirement, Spec};
use crate::words::english::meaning;
use crate::words::evidence::{Evidence, shortened, sketch};
use crate::words::subject::{subject, why_no_ctl};

/// So many of an entry's conditions are kept apart in its runs.
const MAX_EVENTS: usize = 8;

/// What the runs for one entry are asked to do.
struct Question {
    formula: FormulaId,
    /// Soft constraints, the most important first.
    preferences: Vec<FormulaId>,
}

impl Workspace {
    /// Explains `pattern` in a scope, with `settings` such as `within` for its keys and the scope's.
    pub fn explain_pattern(
        &mut self,
        pattern: &Pattern,
        extent: Extent,
        settings: &[(&str, &str)],
    ) -> Result<Illustration, BadInput> {
        // The entry is shown for the user to copy, so that very text is what gets explained.
        let entry = sample_entry(pattern, extent, settings);
        let mut text = String::new();
        if let Some(file) = pattern.file {
            text += &format!("patterns: {}\n", serde_json::json!(self.sources.name(file)));
        }
        text += &format!("requirements:\n{entry}");

        let file = self.sources.add("the entry", text);
        let catalog = Catalog::read(file, None, &mut self.sources, &mut self.library)?;
        let illustration = self.explain(&catalog)?.swap_remove(0);
        Ok(Illustration { entry: Some(entry), id: pattern.name.clone(), ..illustration })
    }

    /// Explains each entry. The runs range over the signals, whatever the model does.
    pub fn explain(&self, catalog: &Catalog) -> Result<Vec<Illustration>, BadInput> {
        let spec = Spec::of(catalog)?;
        let mut pool = Pool::default();
        let questions: Vec<_> = spec.entries().map(|requirement| (requirement, ask(requirement, &mut pool))).collect();
        let solver = unless_invalid(LtlSolver::new(spec.signature(), pool, &self.options))?;

        let mut illustrations = Vec::new();
        for (requirement, question) in questions {
            let mut illustration = self.described(requirement, &spec);
            if let Some(question) = question {
                let example = |holds: bool| {
                    let solver = solver.as_ref().map_err(Stop::clone)?;
                    let trace = clearest_run(solver, &question, holds, &self.options.budget)?;
                    Ok(trace.map(|trace| shown(&trace, solver.formula(question.formula), requirement, holds)))
                };
                illustration.satisfying = noted(example(true), "meets", &mut illustration.notes);
                illustration.violating = noted(example(false), "breaks", &mut illustration.notes);
            }
            illustrations.push(illustration);
        }
        Ok(illustrations)
    }

    /// An illustration that has no runs yet.
    fn described(&self, requirement: &Requirement, spec: &Spec) -> Illustration {
        let entry = requirement.entry();
        let mut notes = match &entry.body {
            Body::Pattern { shape, .. } => shape.pattern.notes.clone(),
            Body::Raw { .. } => Vec::new(),
        };
        notes.extend(why_no_ctl(entry));
        if entry.forms.linear.is_some() && !entry.forms.is_linear() {
            notes
                .push("Its CTL form speaks of several runs at once, so these runs show its LTL form only.".to_string());
        }

        let subject = subject(entry, Some(spec.signature()), &self.sources);
        Illustration {
            id: subject.id,
            entry: None,
            meaning: meaning(entry),
            ltl: subject.formula,
            ctl: subject.ctl,
            notes,
            satisfying: None,
            violating: None,
        }
    }
}

fn ask(requirement: &Requirement, pool: &mut Pool) -> Option<Question> {
    let formula = pool.add(requirement.forms().linear.clone()?);
    let preferences = preferences(requirement).into_iter().map(|preference| pool.add(preference)).collect();
    Some(Question { formula, preferences })
}

/// What makes a run easier to learn from: it tests the entry, the scope closes, and things happen one at a time.
fn preferences(requirement: &Requirement) -> Vec<Formula> {
    let untested = requirement.premises().iter().filter_map(|premise| premise.untested.linear());
    let mut preferences: Vec<Formula> = untested.map(|untested| untested.negated()).collect();

    if let Some(closer) = requirement.condition(Role::Closer) {
        let mut opens_and_closes = closer.formula.eventually();
        if let Some(opener) = requirement.condition(Role::Opener) {
            opens_and_closes = opener.formula.and(&opens_and_closes);
        }
        preferences.push(closer.formula.negated().until(&opens_and_closes));
    }

    // A condition that only spoils a response is no event of its own.
    let has_response = requirement.condition(Role::Awaited).is_some();
    let events = requirement.conditions().iter().filter(|condition| !has_response || condition.role != Role::Forbidden);
    let events: Vec<&Formula> = events.map(|condition| &condition.formula).take(MAX_EVENTS).collect();
    for (position, event) in events.iter().enumerate() {
        for earlier in &events[..position] {
            preferences.push(event.and(earlier).never());
        }
    }
    for event in events {
        preferences.push(event.negated().linear().expect("a condition has no path quantifier"));
    }
    preferences
}

/// A run on which the formula `holds` or not, with each preference that those before it leave possible.
fn clearest_run(solver: &LtlSolver, question: &Question, holds: bool, budget: &Budget) -> Searched<Option<Trace>> {
    let mut claims = vec![Claim { formula: question.formula, holds }];
    for &preference in &question.preferences {
        claims.push(Claim::that(preference));
        if let Satisfied::Never(_) = solver.satisfy(&claims, &[], budget)? {
            claims.pop();
        }
    }
    solver.tidy_run(&claims, budget)
}

fn shown(trace: &Trace, formula: &Formula, requirement: &Requirement, holds: bool) -> Run {
    let Evidence { run, reason } = sketch(&shortened(trace, formula), formula, requirement);
    match reason {
        _ if holds => run.captioned("This run meets it:"),
        Some(reason) => run.captioned(&format!("This run breaks it. {reason}")),
        None => run.captioned("This run breaks it:"),
    }
}

/// The run, or else a note on why there is none.
fn noted(found: Searched<Option<Run>>, verb: &str, notes: &mut Vec<String>) -> Option<Run> {
    match found {
        Ok(Some(run)) => return Some(run),
        Ok(None) => notes.push(format!("No run {verb} it.")),
        Err(stop) => notes.push(format!("No run that {verb} it was found: {stop}.")),
    }
    None
}
