//! Answers each kind of task on sets of states, and keeps the fixpoints for the tasks that follow.
//!
//! COMPUTE follows Campos, Clarke, Marrero, Minea and Hiraishi, "Computing quantitative characteristics of finite-state
//! real-time systems" (1994).

use super::evidence::Run;
use super::fixpoint::{Evaluation, Memo};
use super::shortest::Shortening;
use super::space::{Space, Target};
use super::task::{Answer, Context, Distance, Evidence, Goal, Task};
use crate::budget::{Meter, Searched};
use crate::circuit::{BitTrace, Lit, System, Tree, TreeId};
use crate::stack::deep;
use crate::tuning::Tuning;

/// A system of up to this many latches gets ample work for making runs shorter. Beyond that, less is no real loss.
const SMALL_SYSTEM: usize = 16;

/// A finite run says more than a loop, even if it is this much longer.
const FINITE_BONUS: usize = 20;

/// A space, with the fixpoints that its properties share.
pub struct Fixpoints<S: Space> {
    pub space: S,
    memo: Memo<S>,
    /// The work that may still be spent on making runs shorter.
    shortening: u64,
}

impl<S: Space> Fixpoints<S> {
    pub fn new(space: S, system: &System, tuning: &Tuning) -> Self {
        let is_small = system.latches.len() <= SMALL_SYSTEM;
        let shortening = if is_small { tuning.shortening_work } else { tuning.shortening_work / 10 };
        Fixpoints { space, memo: Memo::new(), shortening }
    }

    pub fn solve(&mut self, context: Context<'_>, task: &Task, budget: &Meter) -> Searched<Answer> {
        let tuning = budget.tuning();
        self.memo.trim(tuning.kept_sets);
        let mut evaluation = Evaluation::new(&mut self.space, &mut self.memo, context, task, tuning);

        match task.goal {
            Goal::Reach(lit) => evaluation.reach(Target::Condition(lit), task.evidence),
            Goal::DeadEnd => evaluation.reach(Target::DeadEnd, task.evidence),
            Goal::Trap => evaluation.trap(),
            Goal::Start(root) => {
                let answer = evaluation.start(root, task.evidence)?;
                if let Answer::Yes(Some(trace)) = &answer
                    && task.evidence == Evidence::Prefix
                    && self.shortening > 0
                    && let Some(shorter) = evaluation.shorten(root, trace, budget, &mut self.shortening)
                {
                    return Ok(shorter);
                }
                Ok(answer)
            }
            Goal::Distance { from, to, longest } => evaluation.distance(from, to, longest).map(Answer::Distance),
            Goal::Count { diameter } => {
                let states = self.space.count()?;
                let diameter = if diameter { Some(self.space.diameter()?) } else { None };
                Ok(Answer::Count { states, diameter })
            }
        }
    }
}

impl<S: Space> Evaluation<'_, S> {
    fn reach(&mut self, target: Target, evidence: Evidence) -> Searched<Answer> {
        match self.space.find(self.context.aig, target, evidence != Evidence::Nothing)? {
            None => Ok(Answer::No),
            Some(_) if evidence == Evidence::Nothing => Ok(Answer::Yes(None)),
            Some(path) => self.finish(Run::along(path), Evidence::Prefix),
        }
    }

    fn trap(&mut self) -> Searched<Answer> {
        let reachable = self.space.reachable()?;
        let fair = self.fair()?;
        let unfair = self.space.minus(&reachable, &fair)?;
        let traps = self.space.forever(&unfair)?;
        if self.space.is_empty(&traps) {
            return Ok(Answer::No);
        }
        let path = self.space.path_from_start(&traps)?;
        self.finish(Run::along(path), Evidence::Prefix)
    }

    fn start(&mut self, root: TreeId, evidence: Evidence) -> Searched<Answer> {
        let formulas = self.context.formulas;
        if let Tree::Atom(Lit::FALSE) = formulas[root] {
            return Ok(Answer::No);
        }
        if let Tree::Or(a, b) = formulas[root] {
            return deep(|| match self.start(a, evidence)? {
                Answer::No => self.start(b, evidence),
                found => Ok(found),
            });
        }

        // Every set holds reachable states only, so "eventually, from the start" needs no fixpoint.
        let reachable = self.space.reachable()?;
        let (inner, among) = match formulas.as_eventually(root) {
            Some(goal) => (goal, reachable),
            None => (root, self.space.initial()),
        };
        let mut found = self.holding_among(inner, among)?;
        found = self.only_fair(&found)?;
        if self.space.is_empty(&found) {
            return Ok(Answer::No);
        }
        if evidence == Evidence::Nothing {
            return Ok(Answer::Yes(None));
        }

        let mut run = Run::along(self.space.path_from_start(&found)?);
        self.show(inner, true, &mut run)?;
        self.finish(run, evidence)
    }

    /// An answer with a better run than `trace`, if `allowance` suffices to find one.
    /// A stop is no error here, since `trace` has settled the task already.
    fn shorten(&mut self, root: TreeId, trace: &BitTrace, budget: &Meter, allowance: &mut u64) -> Option<Answer> {
        let bonus = if trace.loop_start.is_some() { FINITE_BONUS } else { 0 };
        let steps = trace.steps.len() - 1 + bonus;

        let before = budget.work();
        let shorter = Shortening::new(self, budget, *allowance).run(root, steps);
        *allowance = allowance.saturating_sub(budget.work() - before);

        let Ok(Some(run)) = shorter else { return None };
        self.finish(run, Evidence::Prefix).ok()
    }

    fn distance(&mut self, from: TreeId, to: TreeId, longest: bool) -> Searched<Distance> {
        let fair = self.fair()?;
        let from = self.holding_fairly(from)?;
        let to = self.holding_fairly(to)?;
        if longest && (self.space.is_empty(&from) || self.space.is_empty(&to)) {
            return Ok(Distance::Undefined);
        }

        // After n rounds, these are the states that can avoid `to` for n steps, or that can reach it in n.
        let mut states = if longest { self.space.minus(&fair, &to)? } else { to };
        for steps in 0.. {
            let met = self.space.and(&states, &from)?;
            if self.space.is_empty(&met) == longest {
                return Ok(Distance::Steps(steps));
            }

            let earlier = self.space.before(&states, if longest { &states } else { &fair }, None)?;
            let following = if longest { earlier } else { self.space.or(&states, &earlier)? };
            if following == states {
                break;
            }
            states = following;
        }
        Ok(Distance::Infinite)
    }
}
