//! Traces that are known to be runs of their model, and to break their formula.

use super::run::{Rejection, RunChecker};
use super::timeline::Timeline;
use crate::budget::Meter;
use crate::model::{Formula, Logic, Model, Trace};

/// A trace that has been replayed on the model. There is no other way to make one.
#[derive(Clone, Debug)]
pub struct Counterexample {
    trace: Trace,
    is_whole: bool,
    ending: Ending,
}

/// Why a run counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It is a fair run that meets the assumptions, or the start of one.
    Fair,
    /// It has broken no assumption by this step, which is a dead end.
    DeadEnd(usize),
    /// It enters a trap, and breaks no assumption.
    Trap,
    /// So many of its steps break no assumption, and they show the failure. Every way on from there breaks one.
    CutShort(usize),
}

impl Counterexample {
    /// The run.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// Why the run counts.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// False for a CTL failure that rests on other branches too, where only the run itself could be confirmed.
    pub fn is_whole_evidence(&self) -> bool {
        self.is_whole
    }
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
        self.runs.check(model, &trace, &[], None, true, &Meter::default())?;
        Ok(Counterexample { trace, is_whole: true, ending: Ending::Fair })
    }

    /// Confirms that `trace` is a run on which `property` is false. If it ends in a dead end, the caller must have
    /// made sure that this state has no successor.
    pub fn refutation(
        &mut self,
        model: &Model,
        trace: Trace,
        property: &Formula,
        ending: Ending,
        meter: &Meter,
    ) -> Result<Counterexample, Rejection> {
        let judged: Vec<_> = self.assumptions.iter().chain([property]).map(Formula::expr).collect();
        let rests_from = if let Ending::DeadEnd(step) = ending { Some(step) } else { None };
        self.runs.check(model, &trace, &judged, rests_from, ending == Ending::Fair, meter)?;

        let judge = |trace: &Trace, formula: &Formula| {
            Timeline::on_trace(trace, formula)
                .ok_or_else(|| Rejection::Wrong("a condition has no value on the trace".to_string()))
        };
        // A finite run cannot break what an assumption still waits for.
        let finite = match ending {
            Ending::Fair => None,
            Ending::DeadEnd(step) => Some(trace.prefix(step + 1)),
            Ending::Trap => Some(trace.prefix(2 * trace.steps.len())),
            Ending::CutShort(steps) => Some(trace.prefix(steps)),
        };
        for assumption in &self.assumptions {
            if judge(finite.as_ref().unwrap_or(&trace), assumption)?.at(0) == Some(false) {
                return Err(Rejection::Wrong("the trace breaks an assumption".to_string()));
            }
        }

        let timeline = judge(&trace, property)?;
        let truth = match property.logic() {
            Logic::Invariant => Some(!timeline.values.contains(&Some(false))),
            Logic::Ltl | Logic::Ctl | Logic::Compute => timeline.at(0),
        };
        match truth {
            Some(true) => Err(Rejection::Wrong("the trace does not break the property".to_string())),
            None if property.logic() == Logic::Ltl => Err(Rejection::TooShort),
            _ => Ok(Counterexample { trace, is_whole: truth.is_some(), ending }),
        }
    }
}
