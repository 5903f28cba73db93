//! A run: the values of a signature's variables, step by step.

use std::sync::Arc;
use std::time::Duration;

use super::signature::Signature;
use super::steps::Steps;
use super::value::Value;
use crate::syntax::VarId;

/// A finite run, or an infinite one that ends in a loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// The variables that it gives values to.
    pub signature: Arc<Signature>,
    /// For each step, a value for every variable. The inputs are those of the move that leaves it.
    pub steps: Steps,
    /// When each step begins, if the run has a clock.
    pub times: Option<Vec<Duration>>,
    /// Where the run goes on after the last step, if it is infinite.
    pub loop_start: Option<usize>,
    /// Variables with no bearing on the verdict that would take too long to return to their value at `loop_start`.
    pub drifting: Vec<VarId>,
}

impl Trace {
    /// A run of these states, with no clock. Each has a value for every variable, by [`VarId::index`].
    ///
    /// It panics if a value is outside its variable's domain, or if `loop_start` is not one of the steps.
    pub fn new(
        signature: Arc<Signature>,
        states: impl IntoIterator<Item = Vec<Value>>,
        loop_start: Option<usize>,
    ) -> Trace {
        let mut steps = Steps::new(&signature);
        for state in states {
            steps.push(&state);
        }
        assert_eq!(steps.stray(), None, "each value is in its variable's domain");
        Trace::of(signature, steps, loop_start)
    }

    pub(crate) fn of(signature: Arc<Signature>, steps: Steps, loop_start: Option<usize>) -> Trace {
        assert!(loop_start.is_none_or(|start| start < steps.len()), "a loop starts at one of the steps");
        Trace { signature, steps, times: None, loop_start, drifting: Vec::new() }
    }

    /// The same run on a clock. It panics unless there is one time for each step, and none goes back.
    pub fn with_times(self, times: Vec<Duration>) -> Trace {
        assert!(times.len() == self.steps.len() && times.is_sorted(), "each step has a time, in order");
        Trace { times: Some(times), ..self }
    }

    /// The step that follows `step`, unless the run ends there.
    pub fn successor(&self, step: usize) -> Option<usize> {
        self.step_at(step + 1)
    }

    /// Which of its steps the run is in after `moves` moves, unless it has ended by then.
    pub fn step_at(&self, moves: usize) -> Option<usize> {
        step_at(moves, self.steps.len(), self.loop_start)
    }

    /// The number of steps that a move leaves, and whose inputs therefore mean something.
    pub fn moves(&self) -> usize {
        if self.loop_start.is_some() { self.steps.len() } else { self.steps.len().saturating_sub(1) }
    }

    /// The finite run of its first `length` steps, with the loop written out as far as that takes.
    /// The times are kept only if no step had to be repeated.
    pub fn prefix(&self, length: usize) -> Trace {
        let steps = self.steps.picked((0..length).map_while(|at| self.step_at(at)));
        let times = self.times.as_ref().and_then(|times| times.get(..steps.len())).map(<[_]>::to_vec);
        Trace { times, ..Trace::of(self.signature.clone(), steps, None) }
    }

    /// The same infinite run with the shortest loop, entered as early as possible.
    pub(crate) fn tightened(mut self) -> Trace {
        let Some(mut start) = self.loop_start else { return self };
        if !self.drifting.is_empty() || self.times.is_some() {
            return self;
        }

        let length = self.steps.len();
        let are_alike = |a: usize, b: usize| self.steps.row(a) == self.steps.row(b);
        let repeats = |&period: &usize| {
            (length - start).is_multiple_of(period) && (start + period..length).all(|at| are_alike(at, at - period))
        };
        let period = (1..length - start).find(repeats).unwrap_or(length - start);

        while start > 0 && are_alike(start - 1, start - 1 + period) {
            start -= 1;
        }
        self.steps.truncate(start + period);
        Trace { loop_start: Some(start), ..self }
    }
}

/// Where a run of `length` steps is after `moves` moves.
pub(crate) fn step_at(moves: usize, length: usize, loop_start: Option<usize>) -> Option<usize> {
    if moves < length {
        return Some(moves);
    }
    loop_start.map(|start| start + (moves - start) % (length - start))
}

/// Traces are equal if they have the same values; their signatures are not compared.
impl PartialEq for Trace {
    fn eq(&self, other: &Trace) -> bool {
        self.steps == other.steps
            && self.times == other.times
            && self.loop_start == other.loop_start
            && self.drifting == other.drifting
    }
}
