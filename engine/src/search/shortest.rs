//! Looks for the shortest finite run that shows a formula.
//!
//! Following one operator at a time takes the nearest way each time, which need not make the whole run short.

use rustc_hash::FxHashMap;

use super::evidence::Run;
use super::fixpoint::Evaluation;
use super::space::Space;
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Countdown, Tree, TreeId};
use crate::stack::deep;

const NOT_FINITE: Stop = Stop::Unsupported("one finite run cannot show this formula");

/// The work that it takes to keep the states for one obligation. In a small space, that is most of the work.
const OBLIGATION_WORK: u64 = 60;

/// What a run still has to show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Obligation {
    formula: TreeId,
    /// The steps that the formula's countdown has taken.
    taken: u32,
    /// The steps that the run may still take.
    room: usize,
}

/// One way to meet an obligation.
#[derive(Clone, Copy)]
struct Way {
    /// What the current state has to satisfy.
    condition: Option<TreeId>,
    rest: Obligation,
    /// Whether `rest` is for the next state, and not for this one.
    takes_step: bool,
}

pub struct Shortening<'a, 'e, S: Space> {
    evaluation: &'a mut Evaluation<'e, S>,
    known: FxHashMap<Obligation, S::Set>,
    budget: &'a Meter,
    /// The reading of the work meter at which it gives up.
    last_work: u64,
}

impl<'a, 'e, S: Space> Shortening<'a, 'e, S> {
    pub fn new(evaluation: &'a mut Evaluation<'e, S>, budget: &'a Meter, allowance: u64) -> Self {
        Shortening { evaluation, known: FxHashMap::default(), budget, last_work: budget.work() + allowance }
    }

    /// A shortest run with fewer than `steps` steps that shows `root`.
    pub fn run(&mut self, root: TreeId, steps: usize) -> Searched<Option<Run<S>>> {
        for room in 0..steps {
            let whole = Obligation { formula: root, taken: 0, room };
            let meeting = self.meeting(whole)?;
            let initial = self.evaluation.space.initial();
            let starts = self.evaluation.space.and(&meeting, &initial)?;
            if !self.evaluation.space.is_empty(&starts) {
                let mut run = Run::along(self.evaluation.space.path_from_start(&starts)?);
                self.follow(whole, &mut run)?;
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    fn ways(&self, obligation: Obligation) -> Searched<Vec<Way>> {
        let Obligation { formula: id, taken, room } = obligation;
        let formulas = self.evaluation.context.formulas;
        let is_atom = |id| formulas.tree_atom(id).is_some();
        let here = |condition, formula| {
            Some(Way { condition, rest: Obligation { formula, taken: 0, room }, takes_step: false })
        };
        let later = |condition, formula, taken| {
            let room = room.checked_sub(1)?;
            Some(Way { condition, rest: Obligation { formula, taken, room }, takes_step: true })
        };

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
            Tree::Not(_) | Tree::And(..) | Tree::Until(..) | Tree::Countdown(_) => return Err(NOT_FINITE),
        };
        Ok(ways.into_iter().flatten().collect())
    }

    /// The states from which `obligation` can be met.
    fn meeting(&mut self, obligation: Obligation) -> Searched<S::Set> {
        if let Some(known) = self.known.get(&obligation) {
            return Ok(known.clone());
        }
        self.budget.spend(OBLIGATION_WORK)?;
        if self.budget.work() > self.last_work {
            return Err(Stop::Effort);
        }
        if self.evaluation.context.formulas.tree_atom(obligation.formula).is_some() {
            return self.evaluation.holding_fairly(obligation.formula);
        }

        let initial = self.evaluation.space.initial();
        let mut states = self.evaluation.space.minus(&initial, &initial)?;
        for way in self.ways(obligation)? {
            let more = self.taking(way)?;
            states = self.evaluation.space.or(&states, &more)?;
        }
        self.known.insert(obligation, states.clone());
        Ok(states)
    }

    /// The states in which `way` is open.
    fn taking(&mut self, way: Way) -> Searched<S::Set> {
        let rest = deep(|| self.meeting(way.rest))?;
        if self.evaluation.space.is_empty(&rest) {
            return Ok(rest);
        }

        let within = match way.condition {
            Some(condition) => self.evaluation.holding(condition)?,
            None => self.evaluation.space.reachable()?,
        };
        if way.takes_step {
            self.evaluation.space.before(&rest, &within, None)
        } else {
            self.evaluation.space.and(&rest, &within)
        }
    }

    /// Extends `run`, from whose last state `obligation` can be met, until it is.
    fn follow(&mut self, mut obligation: Obligation, run: &mut Run<S>) -> Searched<()> {
        while let Some(rest) = self.advance(obligation, run)? {
            obligation = rest;
        }
        Ok(())
    }

    /// Takes the first way that is open at the end of `run`, and returns what is left. An atom has no ways.
    fn advance(&mut self, obligation: Obligation, run: &mut Run<S>) -> Searched<Option<Obligation>> {
        let state = run.last();
        for way in self.ways(obligation)? {
            let into = self.meeting(way.rest)?;
            if let Some(condition) = way.condition {
                let allowed = self.evaluation.holding(condition)?;
                if !self.evaluation.space.contains(&allowed, &state) {
                    continue;
                }
            }

            if way.takes_step {
                if self.evaluation.space.step(&state, &into, None)?.is_some() {
                    self.evaluation.step(&into, None, run)?;
                    return Ok(Some(way.rest));
                }
            } else if self.evaluation.space.contains(&into, &state) {
                return Ok(Some(way.rest));
            }
        }
        Ok(None)
    }
}
