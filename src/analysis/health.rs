//! Reports the faults of a model that would make requirements hold for the wrong reason.

use specpat_engine::source::{Sources, Span};
use specpat_engine::{Checker, DeadEnd, Searched};

use super::quote;
use crate::catalog::Entry;
use crate::report::{Finding, Problem, ProblemKind, Quote, Report, Run};

pub struct Examination<'a, R: Finding> {
    pub checker: &'a mut Checker,
    pub model: &'a str,
    pub sources: &'a Sources,
    pub report: &'a mut Report<R>,
}

pub struct Findings {
    pub has_start: bool,
    pub dead_end: Searched<Option<DeadEnd>>,
}

impl<R: Finding> Examination<'_, R> {
    fn add(&mut self, kind: ProblemKind, message: &str, trace: Option<Run>, spans: &[Span], entries: &[Entry]) {
        let quotes = spans.iter().map(|&span| Quote::of(span, self.sources));
        let constraints = quotes.chain(entries.iter().map(|entry| quote(entry, self.sources))).collect();
        self.report.problems.push(Problem {
            kind,
            file: self.model.to_string(),
            line: None,
            message: message.to_string(),
            trace,
            constraints,
        });
    }

    fn decided<T>(&mut self, question: &str, answer: Searched<T>) -> Option<T> {
        answer
            .inspect_err(|stop| {
                self.report.undecided.push(format!("Whether {} {question} is unknown: {stop}.", self.model))
            })
            .ok()
    }

    /// Reports a missing initial state. What to make of a dead end is left to the caller.
    pub fn states(&mut self) -> Findings {
        let answer = self.checker.missing_start();
        let conflict = self.decided("has an initial state", answer).flatten();
        if let Some(spans) = &conflict {
            self.add(
                ProblemKind::NoInitialState,
                "The model has no initial state, so there is no run to judge.",
                None,
                spans,
                &[],
            );
        }
        Findings { has_start: conflict.is_none(), dead_end: self.checker.dead_end() }
    }

    pub fn report_dead_end(&mut self, dead_end: Searched<Option<DeadEnd>>, advice: &str) {
        if let Some(DeadEnd { run, blockers }) = self.decided("can get stuck", dead_end).flatten() {
            let message = format!("The model can get stuck: the last state of this run has no successor. {advice}");
            self.add(
                ProblemKind::Deadlock,
                &message,
                Some(Run::new(self.checker.model(), run.trace())),
                &blockers,
                &[],
            );
        }
    }

    /// Whether any run is left to judge; `None` if that is not known.
    pub fn runs(&mut self, has_start: bool, assumptions: &[Entry]) -> Option<bool> {
        if !has_start {
            return Some(false);
        }
        let answer = self.checker.has_fair_path();
        let has_run = self.decided("has a fair run", answer)?;
        if !has_run {
            let spans: Vec<Span> = self.checker.model().fairness_conditions().map(|found| found.span()).collect();
            let message = match spans.is_empty() && assumptions.is_empty() {
                true => "Every run ends in a dead end, so none is left to judge.",
                false => "No endless run meets all the fairness constraints and assumptions, so none is left to judge.",
            };
            self.add(ProblemKind::NoFairPath, message, None, &spans, assumptions);
        }
        Some(has_run)
    }
}
