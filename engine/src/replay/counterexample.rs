//! Traces that are known to be runs of their model, and to break their formula.

use super::run::RunChecker;
use super::timeline::Timeline;
use crate::model::{Formula, Logic, Model, Trace};

/// A trace that has been replayed on the model. There is no other way to make one.
#[derive(Clone, Debug)]
pub struct Counterexample {
    trace: Trace,
    is_whole: bool,
}

impl Counterexample {
    /// The run.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// False for a CTL failure that rests on other branches too, where only the run itself could be confirmed.
    pub fn is_whole_evidence(&self) -> bool {
        self.is_whole
    }
}

#[derive(Debug)]
pub(crate) enum Rejection {
    /// The trace is a run, but ends before the formula is decided.
    TooShort,
    Wrong(String),
}

#[derive(Default)]
pub(crate) struct Replay {
    runs: RunChecker,
    assumptions: Vec<Formula>,
}

impl Replay {
    pub fn assuming(assumptions: Vec<Formula>) -> Replay {
        Replay { runs: RunChecker::default(), assumptions }
    }

    /// Confirms that `trace` is a run of the model.
    pub fn run(&mut self, model: &Model, trace: Trace) -> Result<Counterexample, Rejection> {
        self.runs.check(model, &trace, &[], None).map_err(Rejection::Wrong)?;
        Ok(Counterexample { trace, is_whole: true })
    }

    /// Confirms that `trace` is a run on which `property` is false. If it rests in a dead end from some step on, the
    /// caller must have made sure that this state has no successor.
    pub fn refutation(
        &mut self,
        model: &Model,
        trace: Trace,
        property: &Formula,
        rests_from: Option<usize>,
    ) -> Result<Counterexample, Rejection> {
        let judged: Vec<_> = self.assumptions.iter().chain([property]).map(Formula::expr).collect();
        self.runs.check(model, &trace, &judged, rests_from).map_err(Rejection::Wrong)?;

        let judge = |formula: &Formula| {
            Timeline::on_trace(&trace, formula)
                .ok_or_else(|| Rejection::Wrong("a condition has no value on the trace".to_string()))
        };
        for assumption in &self.assumptions {
            if judge(assumption)?.at(0) == Some(false) {
                return Err(Rejection::Wrong("the trace breaks an assumption".to_string()));
            }
        }

        let timeline = judge(property)?;
        let truth = match property.logic() {
            Logic::Invariant => Some(!timeline.values.contains(&Some(false))),
            Logic::Ltl | Logic::Ctl | Logic::Compute => timeline.at(0),
        };
        match truth {
            Some(true) => Err(Rejection::Wrong("the trace does not break the property".to_string())),
            None if property.logic() == Logic::Ltl => Err(Rejection::TooShort),
            _ => Ok(Counterexample { trace, is_whole: truth.is_some() }),
        }
    }
}
