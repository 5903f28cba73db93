//! Words the faults of a model that would make requirements hold for the wrong reason.

use indexmap::IndexSet;
use specpat_engine::model::{Formula, Model, Trace};
use specpat_engine::source::{Sources, Span};
use specpat_engine::syntax::ast::Role;
use specpat_engine::{Doubt, Ending, Given, Health, Stop};

use super::evidence::{Evidence, failure};
use crate::report::{Finding, Problem, ProblemKind, Quote, Report, Run};
use crate::spec::{Requirement, Spec};

/// A sentence gives the values of at most this many variables.
const MAX_VALUES: usize = 12;

/// What is added to the reason for a vacuous entry where there is an [`impasse`].
pub const BESIDE_AN_IMPASSE: &str =
    "This leaves out the runs that cannot go on without breaking an assumption: see the note.";

/// Adds what an examination has found to a report.
pub struct HealthReport<'a, R: Finding> {
    pub health: &'a Health,
    pub model: &'a Model,
    /// The name of the model's file.
    pub file: &'a str,
    pub sources: &'a Sources,
    pub report: &'a mut Report<R>,
}

impl<R: Finding> HealthReport<'_, R> {
    pub fn start(&mut self) {
        match &self.health.missing_start {
            Ok(None) => {}
            Ok(Some(blockers)) => {
                let message = "The model has no initial state, so there is no run to judge.";
                self.problem(ProblemKind::NoInitialState, message, None, self.quotes(blockers));
            }
            Err(stop) => self.undecided("has an initial state", stop),
        }
    }

    /// `consequence` says what became of the runs that end in a dead end.
    pub fn dead_end(&mut self, consequence: &str) {
        match &self.health.dead_end {
            None | Some(Ok(None)) => {}
            Some(Ok(Some(dead_end))) => {
                let message =
                    format!("The model can get stuck: the last state of this run has no successor. {consequence}");
                let run = Run::new(dead_end.run.trace());
                self.problem(ProblemKind::Deadlock, &message, Some(run), self.quotes(&dead_end.blockers));
            }
            Some(Err(stop)) => self.undecided("can get stuck", stop),
        }
    }

    /// `consequence` says what became of the runs that enter a trap.
    pub fn trap(&mut self, consequence: &str, assumptions: &[Quote]) {
        match &self.health.trap {
            None | Some(Ok(None)) => {}
            Some(Ok(Some(trap))) => {
                let unmet = if assumptions.is_empty() {
                    "fairness constraints"
                } else {
                    "fairness constraints and assumptions"
                };
                let message = format!(
                    "The model can get trapped: from the last state of this run it can go on forever, \
                     but no longer meet all the {unmet}. {consequence}"
                );
                let run = Run::new(trap.run.trace());
                self.problem(ProblemKind::Trap, &message, Some(run), self.demands_on_runs(assumptions));
            }
            // That it is unknown whether any run is fair says as much.
            Some(Err(_)) if matches!(self.health.has_run, Some(Err(_))) => {}
            Some(Err(stop)) => self.undecided("can get trapped", stop),
        }
    }

    /// Says which runs `deadlocks: prune` has kept from being judged.
    pub fn dropped_runs(&mut self) {
        let dead_end = self.health.dead_end.as_ref().map(|found| found.as_ref().map(Option::is_some));
        let trap = self.health.trap.as_ref().map(|found| found.as_ref().map(Option::is_some));
        for (found, runs) in [(dead_end, "end in a dead end"), (trap, "enter a trap")] {
            let verb = match found {
                None | Some(Ok(false)) => continue,
                Some(Ok(true)) => "were",
                Some(Err(_)) => "may have been",
            };
            self.report.notes.push(format!("Runs of {} that {runs} {verb} dropped (`deadlocks: prune`).", self.file));
        }
    }

    pub fn runs(&mut self, assumptions: &[Quote]) {
        match &self.health.has_run {
            None | Some(Ok(true)) => {}
            Some(Ok(false)) if self.health.lacks_start() => {}
            Some(Ok(false)) => {
                let constraints = self.demands_on_runs(assumptions);
                let message = if constraints.is_empty() {
                    "Every run ends in a dead end, so none is left to judge."
                } else {
                    "No endless run meets all the fairness constraints and assumptions, so none is left to judge."
                };
                self.problem(ProblemKind::NoFairPath, message, None, constraints);
            }
            Some(Err(stop)) => self.undecided("has a fair run", stop),
        }
    }

    /// The fairness constraints, then the assumptions.
    fn demands_on_runs(&self, assumptions: &[Quote]) -> Vec<Quote> {
        let fairness: Vec<Span> = self.model.fairness_conditions().map(|condition| condition.span()).collect();
        [&self.quotes(&fairness), assumptions].concat()
    }

    fn quotes(&self, spans: &[Span]) -> Vec<Quote> {
        spans.iter().map(|&span| Quote::of(span, self.sources)).collect()
    }

    fn problem(&mut self, kind: ProblemKind, message: &str, trace: Option<Run>, constraints: Vec<Quote>) {
        let file = self.file.to_string();
        self.report.problems.push(Problem { kind, file, line: None, message: message.to_string(), trace, constraints });
    }

    fn undecided(&mut self, question: &str, stop: &Stop) {
        self.report.undecided.push(format!("Whether {} {question} is unknown: {stop}.", self.file));
    }
}

/// A sentence for a failing run that a reader might think does not count.
pub fn why_it_counts(ending: Ending) -> Option<&'static str> {
    match ending {
        Ending::Fair | Ending::DeadEnd(_) => None,
        Ending::Trap => {
            Some("The run enters a trap, where it is excused from fairness and from what assumptions wait for.")
        }
        Ending::CutShort(_) => Some("Every way on from there breaks an assumption, but only after this failure."),
    }
}

/// A note on a `run` from whose end every way on breaks an assumption.
pub fn impasse(run: &Trace, file: &str) -> String {
    format!(
        "At step {}, {file} can be in a state from which every way on breaks an assumption ({}). \
         Runs through it are judged only until then. If the design is at fault, forbid that state with an `absence`.",
        run.steps.len() - 1,
        last_state(run)
    )
}

/// Why it is in doubt that `formula`, a demand of `requirement`, holds.
pub fn doubted(doubt: &Doubt, formula: &Formula, requirement: &Requirement, spec: &Spec) -> Evidence {
    const ADVICE: &str = "Repair the design, or assume only what the environment can keep to whatever the design does.";
    match doubt {
        Doubt::Waiting(found) => {
            let reason = format!(
                "At step {} it still waits ({}), and every way on breaks an assumption. The design need never meet it \
                 from there, so the assumptions may be hiding a fault. {ADVICE}",
                found.trace().steps.len() - 1,
                last_state(found.trace())
            );
            Evidence { run: Run::new(found.trace()).captioned("This run leads there:"), reason: Some(reason) }
        }
        Doubt::Clash { between, run } => {
            let Evidence { mut run, reason } = failure(run, formula, Some(requirement));
            let mut ids = IndexSet::new();
            for given in between {
                let &Given::Assumption(number) = given else {
                    ids.insert("the model's fairness constraints");
                    continue;
                };
                let assumption = &spec.assumptions()[number];
                ids.insert(assumption.entry().id.as_str());
                for var in assumption.demands().flat_map(Formula::support) {
                    let name = &spec.signature().variable(var).name;
                    if !run.focus.contains(name) {
                        run.focus.push(name.clone());
                    }
                }
            }
            let reason = format!(
                "The design can leave the environment no way to keep all that is assumed in {}, and only that keeps \
                 it from failing. {}{ADVICE}",
                Vec::from_iter(ids).join(" and "),
                reason.map_or(String::new(), |reason| format!("{reason} "))
            );
            Evidence { run: run.captioned("This run would break it:"), reason: Some(reason) }
        }
    }
}

fn last_state(run: &Trace) -> String {
    let signature = &run.signature;
    let last = run.steps.last().expect("a run has a first step");
    let mut values = Vec::new();
    for var in signature.variable_ids().filter(|&var| signature.variable(var).role != Role::Input) {
        if values.len() == MAX_VALUES {
            values.push("...".to_string());
            break;
        }
        values.push(format!("{} = {}", signature.variable(var).name, signature.show(&last[var.index()])));
    }
    values.join(", ")
}
