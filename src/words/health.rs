//! Words the faults of a model that would make requirements hold for the wrong reason.

use specpat_engine::model::Model;
use specpat_engine::source::{Sources, Span};
use specpat_engine::{Health, Stop};

use crate::report::{Finding, Problem, ProblemKind, Quote, Report, Run};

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

    pub fn runs(&mut self, assumptions: Vec<Quote>) {
        match &self.health.has_run {
            None | Some(Ok(true)) => {}
            Some(Ok(false)) if self.health.lacks_start() => {}
            Some(Ok(false)) => {
                let fairness: Vec<Span> = self.model.fairness_conditions().map(|condition| condition.span()).collect();
                let mut constraints = self.quotes(&fairness);
                constraints.extend(assumptions);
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
