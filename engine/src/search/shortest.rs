//! Looks for the shortest finite run that shows a formula.
//!
//! Following one operator at a time takes the nearest way each time, which need not make the whole run short.

use rustc_hash::FxHashMap;

use super::evidence::Run;
use super::fixpoint::Evaluation;
use super::space::Space;
use crate::budget::{Budget, Searched, Stop};
use crate::circuit::{Countdown, Tree, TreeId};
use crate::source::deep;

const NOT_FINITE: Stop = Stop::Unsupported("one finite run cannot show this formula");

/// A formula, the steps that its countdown has taken, and the steps that the run may still take.
type Duty = (TreeId, u32, usize);

/// A way to meet a duty: a condition on this state, and what is left, here or after a step.
type Way = (Option<TreeId>, Duty, bool);

pub struct Shortening<'a, 'e, S: Space> {
    evaluation: &'a mut Evaluation<'e, S>,
    known: FxHashMap<Duty, S::Set>,
    budget: &'a Budget,
    /// The reading of the work meter at which it gives up.
    last_work: u64,
}

impl<'a, 'e, S: Space> Shortening<'a, 'e, S> {
    pub fn new(evaluation: &'a mut Evaluation<'e, S>, budget: &'a Budget, allowance: u64) -> Self {
        Shortening { evaluation, known: FxHashMap::default(), budget, last_work: budget.work() + allowance }
    }

    /// A shortest run with fewer than `steps` steps that shows `root`.
    pub fn run(&mut self, root: TreeId, steps: usize) -> Searched<Option<Run<S>>> {
        for room in 0..steps {
            let (meeting, initial) = (self.meeting((root, 0, room))?, self.evaluation.space.initial());
            let starts = self.evaluation.space.and(&meeting, &initial)?;
            if !self.evaluation.space.is_empty(&starts) {
                let mut run = Run::along(self.evaluation.space.path_from_start(&starts)?);
                return self.follow((root, 0, room), &mut run).map(|()| Some(run));
            }
        }
        Ok(None)
    }

    fn ways(&self, (id, taken, room): Duty) -> Searched<Vec<Way>> {
        let formulas = self.evaluation.context.formulas;
        let is_atom = |id| formulas.tree_atom(id).is_some();
        let here = |condition, rest| Some((condition, (rest, 0, room), false));
        let later = |condition, rest, taken| room.checked_sub(1).map(|room| (condition, (rest, taken, room), true));
        let ways = match formulas[id] {
            Tree::Atom(_) | Tree::Always(..) => [None, None],
            Tree::Or(a, b) => [here(None, a), here(None, b)],
            Tree::And(a, b) if is_atom(a) => [here(Some(a), b), None],
            Tree::And(a, b) if is_atom(b) => [here(Some(b), a), None],
            Tree::Next(a) => [later(None, a, 0), None],
            Tree::Until(hold, goal) if is_atom(hold) => [here(None, goal), later(Some(hold), id, 0)],
            Tree::Countdown(Countdown { last, steps, .. }) if taken == steps => [here(None, last), None],
            Tree::Countdown(timed) if is_atom(timed.stay) => {
                [here(None, timed.exit), later(Some(timed.stay), id, taken + 1)]
            }
            _ => return Err(NOT_FINITE),
        };
        Ok(ways.into_iter().flatten().collect())
    }

    fn meeting(&mut self, duty: Duty) -> Searched<S::Set> {
        if let Some(known) = self.known.get(&duty) {
            return Ok(known.clone());
        }
        if self.budget.work() > self.last_work {
            return Err(Stop::Effort);
        }
        if self.evaluation.context.formulas.tree_atom(duty.0).is_some() {
            return self.evaluation.holding_fairly(duty.0);
        }
        let initial = self.evaluation.space.initial();
        let mut states = self.evaluation.space.minus(&initial, &initial)?;
        for way in self.ways(duty)? {
            states = self.taking(way).and_then(|more| self.evaluation.space.or(&states, &more))?;
        }
        self.known.insert(duty, states.clone());
        Ok(states)
    }

    fn taking(&mut self, (condition, rest, is_later): Way) -> Searched<S::Set> {
        let rest = deep(|| self.meeting(rest))?;
        let within = match condition {
            _ if self.evaluation.space.is_empty(&rest) => return Ok(rest),
            Some(condition) => self.evaluation.holding(condition)?,
            None => self.evaluation.space.reachable()?,
        };
        if is_later {
            self.evaluation.space.before(&rest, &within, None)
        } else {
            self.evaluation.space.and(&rest, &within)
        }
    }

    fn follow(&mut self, mut duty: Duty, run: &mut Run<S>) -> Searched<()> {
        'duties: loop {
            for (condition, rest, is_later) in self.ways(duty)? {
                let (state, into) = (run.last(), self.meeting(rest)?);
                let allowed = condition.map(|condition| self.evaluation.holding(condition)).transpose()?;
                let space = &mut *self.evaluation.space;
                if allowed.is_some_and(|allowed| !space.contains(&allowed, &state)) {
                    continue;
                }
                let is_open =
                    if is_later { space.step(&state, &into, None)?.is_some() } else { space.contains(&into, &state) };
                if is_open {
                    is_later.then(|| self.evaluation.step(&into, None, run)).transpose()?;
                    duty = rest;
                    continue 'duties;
                }
            }
            return Ok(());
        }
    }
}
