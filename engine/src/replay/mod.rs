//! Replays a trace on the model, value by value, before it may count as evidence.
//!
//! Nothing here knows about bits, circuits or search.

mod formula;
mod run;

use rustc_hash::FxHashSet;

pub use self::formula::Timeline;
use crate::model::{Logic, Model, Trace, Value};
use crate::syntax::Expr;

/// A trace that [`Replay`] has confirmed. There is no other way to make one.
#[derive(Clone, Debug)]
pub struct Counterexample {
    trace: Trace,
    whole: bool,
}

impl Counterexample {
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// False for a CTL failure that rests on other branches too, where only the run itself could be confirmed.
    pub fn is_whole_evidence(&self) -> bool {
        self.whole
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
    /// Traces of one model share many steps, and each needs checking only once.
    confirmed: FxHashSet<(Vec<Value>, Vec<Value>)>,
    pub assumptions: Vec<Expr>,
}

impl Replay {
    /// Confirms that `trace` is a run of the model.
    pub fn run(&mut self, model: &Model, trace: Trace) -> Result<Counterexample, Rejection> {
        self.check_run(model, &trace, None, None).map_err(Rejection::Wrong)?;
        Ok(Counterexample { trace, whole: true })
    }

    /// Confirms that `trace` is a run on which `property` is false. If it rests in a dead end from some step on, the
    /// caller must have made sure that this state has no successor.
    pub fn refutation(
        &mut self,
        model: &Model,
        trace: Trace,
        property: &Expr,
        logic: Logic,
        rests_from: Option<usize>,
    ) -> Result<Counterexample, Rejection> {
        self.check_run(model, &trace, Some(property), rests_from).map_err(Rejection::Wrong)?;
        let judge = |formula: &Expr| {
            Timeline::on_trace(model, &trace, formula)
                .map(|found| found.values)
                .ok_or_else(|| Rejection::Wrong("a condition has no value on the trace".to_string()))
        };
        for assumption in &self.assumptions {
            if judge(assumption)?[0] == Some(false) {
                return Err(Rejection::Wrong("the trace breaks an assumption".to_string()));
            }
        }
        let along = judge(property)?;
        let truth = if logic == Logic::Invariant { Some(!along.contains(&Some(false))) } else { along[0] };
        match truth {
            Some(true) => Err(Rejection::Wrong("the trace does not break the property".to_string())),
            None if logic == Logic::Ltl => Err(Rejection::TooShort),
            _ => Ok(Counterexample { trace, whole: truth.is_some() }),
        }
    }
}
