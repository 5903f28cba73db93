//! CTL under fairness, as fixpoints on sets of states.
//!
//! Fair `EG` is the nested fixpoint of Emerson and Lei, "Efficient model checking in fragments of the propositional
//! mu-calculus" (1986). Compassion is handled as by Kesten, Pnueli and Raviv, "Algorithmic verification of linear
//! temporal logic specifications" (1998).

use rustc_hash::FxHashMap;

use super::space::Space;
use super::task::{Context, Task};
use crate::budget::Searched;
use crate::circuit::{Countdown, Lit, System, Tree, TreeId};
use crate::stack::deep;
use crate::tuning::Tuning;

/// The sets that earlier tasks on the same space have computed.
pub struct Memo<S: Space> {
    fair: Option<S::Set>,
    known: FxHashMap<TreeId, S::Set>,
}

impl<S: Space> Memo<S> {
    pub fn new() -> Self {
        Memo { fair: None, known: FxHashMap::default() }
    }

    /// Starts afresh if there are more than `most` sets, since they take memory and slow down reordering.
    pub fn trim(&mut self, most: usize) {
        if self.known.len() > most {
            self.known.clear();
        }
    }
}

/// The work on one task.
pub struct Evaluation<'a, S: Space> {
    pub space: &'a mut S,
    pub context: Context<'a>,
    pub system: &'a System,
    pub tuning: &'a Tuning,
    memo: &'a mut Memo<S>,
    all_fair: bool,
}

/// The result of `EG` under fairness.
pub struct FairStates<Set> {
    /// Every bottom component of these states is a fair cycle.
    pub core: Set,
    /// The states that reach the core, which are those that satisfy the formula.
    pub basin: Set,
}

impl<'a, S: Space> Evaluation<'a, S> {
    pub fn new(space: &'a mut S, memo: &'a mut Memo<S>, context: Context<'a>, task: &Task, tuning: &'a Tuning) -> Self {
        let system = &context.views[task.view].system;
        Evaluation { space, context, system, tuning, memo, all_fair: task.all_fair }
    }

    /// The states of `among` that satisfy `id`. It skips the conjuncts that come after none are left.
    pub fn holding_among(&mut self, id: TreeId, among: S::Set) -> Searched<S::Set> {
        if self.space.is_empty(&among) {
            return Ok(among);
        }
        let Tree::And(a, b) = self.context.formulas[id] else {
            let set = self.holding(id)?;
            return self.space.and(&set, &among);
        };

        let (first, second) = if self.context.formulas.tree_atom(b).is_some() { (b, a) } else { (a, b) };
        deep(|| {
            let rest = self.holding_among(first, among)?;
            self.holding_among(second, rest)
        })
    }

    /// The states from which a fair path starts.
    pub fn fair(&mut self) -> Searched<S::Set> {
        if let Some(fair) = &self.memo.fair {
            return Ok(fair.clone());
        }
        let all = self.space.reachable()?;
        let fair = if self.all_fair { all } else { self.always(&all, &[])?.basin };
        self.memo.fair = Some(fair.clone());
        Ok(fair)
    }

    pub fn only_fair(&mut self, set: &S::Set) -> Searched<S::Set> {
        if self.all_fair || self.space.is_empty(set) {
            return Ok(set.clone());
        }
        let fair = self.fair()?;
        self.space.and(set, &fair)
    }

    /// The reachable states that satisfy `id`. It is right on the fair ones, and no others are ever judged.
    pub fn holding(&mut self, id: TreeId) -> Searched<S::Set> {
        if let Some(known) = self.memo.known.get(&id) {
            return Ok(known.clone());
        }
        let set = deep(|| self.compute(id))?;
        self.memo.known.insert(id, set.clone());
        Ok(set)
    }

    pub fn holding_fairly(&mut self, id: TreeId) -> Searched<S::Set> {
        let set = self.holding(id)?;
        self.only_fair(&set)
    }

    fn compute(&mut self, id: TreeId) -> Searched<S::Set> {
        let all = self.space.reachable()?;
        match &self.context.formulas[id] {
            Tree::Atom(lit) => self.space.atom(self.context.aig, *lit),
            Tree::Not(a) => {
                let set = self.holding(*a)?;
                self.space.minus(&all, &set)
            }
            Tree::And(..) => self.holding_among(id, all),
            Tree::Or(a, b) => {
                let a = self.holding(*a)?;
                let b = self.holding(*b)?;
                self.space.or(&a, &b)
            }
            Tree::Next(a) => {
                let set = self.holding_fairly(*a)?;
                self.space.before(&set, &all, None)
            }
            Tree::Until(hold, goal) => {
                let goal = self.holding_fairly(*goal)?;
                if self.space.is_empty(&goal) {
                    return Ok(goal);
                }
                let hold = self.holding(*hold)?;
                self.space.until(&hold, &goal)
            }
            Tree::Countdown(timed) => self.count_down(*timed, |_| ()).map(|(states, _)| states),
            Tree::Always(hold, recurring) => {
                let hold = self.holding(*hold)?;
                Ok(self.always(&hold, recurring)?.basin)
            }
        }
    }

    /// The states that satisfy `timed`. `see` gets them for no steps, for one, and so on until they start to repeat,
    /// which is soon whatever the bound. The number returned is then their period.
    pub fn count_down(&mut self, timed: Countdown<TreeId>, mut see: impl FnMut(&S::Set)) -> Searched<(S::Set, u32)> {
        let stay = self.holding(timed.stay)?;
        let exit = self.holding_fairly(timed.exit)?;
        let mut states = self.holding_fairly(timed.last)?;
        see(&states);

        // As in Brent's cycle detection, each set is compared with the one at the last power of two.
        let mut marked = states.clone();
        let mut marked_at = 0;
        let mut period = 0;
        let mut steps = 0;
        let mut end = timed.steps;
        while steps < end {
            let mut earlier = self.space.before(&states, &stay, None)?;
            earlier = self.space.or(&earlier, &exit)?;
            steps += 1;
            if period == 0 && (earlier == states || earlier == marked) {
                period = if earlier == states { 1 } else { steps - marked_at };
                end = steps + (end - steps) % period;
            }

            states = earlier;
            see(&states);
            if steps.is_power_of_two() {
                marked = states.clone();
                marked_at = steps;
            }
        }
        Ok((states, period.max(1)))
    }

    /// The states of `within` from which a step within it meets one demand.
    /// `index` counts the justice conditions first, and then `recurring`.
    pub fn demand(&mut self, index: usize, recurring: &[Lit], within: &S::Set) -> Searched<S::Set> {
        let justice = self.system.justice.len();
        if index < justice {
            return self.space.before(within, within, Some(index));
        }
        let condition = self.space.atom(self.context.aig, recurring[index - justice])?;
        let wanted = self.space.and(within, &condition)?;
        self.space.before(within, &wanted, None)
    }

    /// `core` without the states that make the demand of a compassion pair, and cannot reach its answer.
    fn without_starved(&mut self, core: &S::Set, (demand, answer): (Lit, Lit)) -> Searched<S::Set> {
        let demand = self.space.atom(self.context.aig, demand)?;
        let answer = self.space.atom(self.context.aig, answer)?;
        let answers_in_core = self.space.and(core, &answer)?;
        let answered = self.space.until(core, &answers_in_core)?;
        let starved = self.space.minus(&demand, &answered)?;
        self.space.minus(core, &starved)
    }

    /// `EG hold` on the fair paths that also meet each of `recurring` infinitely often.
    pub fn always(&mut self, hold: &S::Set, recurring: &[Lit]) -> Searched<FairStates<S::Set>> {
        let demands = self.system.justice.len() + recurring.len();
        let pairs = &self.system.compassion;
        let conditions = demands + pairs.len();

        // The conditions prune the core in turn, until a whole round leaves it alone.
        let mut core = self.space.forever(hold)?;
        let mut index = 0;
        let mut unchanged = 0;
        while unchanged < conditions && !self.space.is_empty(&core) {
            let kept = if index < demands {
                let meets = self.demand(index, recurring, &core)?;
                self.space.until(&core, &meets)?
            } else {
                self.without_starved(&core, pairs[index - demands])?
            };

            if kept == core {
                unchanged += 1;
            } else {
                core = self.space.forever(&kept)?;
                unchanged = 0;
            }
            index = (index + 1) % conditions;
        }

        let basin = if pairs.is_empty() { core.clone() } else { self.space.until(hold, &core)? };
        Ok(FairStates { core, basin })
    }
}
