//! CTL under fairness, and the other goals that are computed on sets of states.

use rustc_hash::FxHashMap;

use super::evidence::Run;
use super::shortest::Shortening;
use super::space::{Space, Target};
use super::{Answer, Context, Distance, Evidence, Goal, Task};
use crate::budget::{Budget, Searched};
use crate::circuit::{Countdown, Lit, System, Tree, TreeId};
use crate::source::deep;
use crate::tuning::Tuning;

/// A system of up to this many latches gets ample work for making runs shorter. Beyond that, less is no real loss.
const SMALL_SYSTEM: usize = 16;

/// A finite run says more than a loop, even if it is this much longer.
const FINITE_BONUS: usize = 20;

/// A space, with the fixpoints that its properties share.
pub struct Fixpoints<S: Space> {
    pub space: S,
    fair: Option<S::Set>,
    known: FxHashMap<TreeId, S::Set>,
    shortening: u64,
}

/// The work on one task.
pub struct Evaluation<'a, S: Space> {
    pub space: &'a mut S,
    pub context: Context<'a>,
    pub system: &'a System,
    pub tuning: &'a Tuning,
    fair: &'a mut Option<S::Set>,
    known: &'a mut FxHashMap<TreeId, S::Set>,
    all_fair: bool,
}

impl<S: Space> Fixpoints<S> {
    pub fn new(space: S, system: &System, tuning: &Tuning) -> Self {
        let shortening =
            if system.latches.len() <= SMALL_SYSTEM { tuning.shortening_work } else { tuning.shortening_work / 10 };
        Fixpoints { space, fair: None, known: FxHashMap::default(), shortening }
    }

    pub fn solve(&mut self, context: Context<'_>, task: &Task, budget: &Budget) -> Searched<Answer> {
        let tuning = budget.tuning();
        // Sets that are kept take memory and slow down reordering.
        if self.known.len() > tuning.kept_sets {
            self.known.clear();
        }
        let Fixpoints { space, fair, known, shortening } = self;
        let system = &context.views[task.view].system;
        let mut evaluation = Evaluation { space, context, system, tuning, fair, known, all_fair: task.all_fair };
        match task.goal {
            Goal::Reach(lit) => evaluation.reach(Target::Condition(lit), task.evidence),
            Goal::DeadEnd => evaluation.reach(Target::DeadEnd, task.evidence),
            Goal::Start(root) => match evaluation.start(root, task.evidence)? {
                Answer::Yes(Some(trace)) if task.evidence == Evidence::Prefix && *shortening > 0 => {
                    let (before, steps) =
                        (budget.work(), trace.steps.len() - 1 + trace.loop_start.map_or(0, |_| FINITE_BONUS));
                    let shorter = Shortening::new(&mut evaluation, budget, *shortening).run(root, steps);
                    *shortening = shortening.saturating_sub(budget.work() - before);
                    let answer = shorter.ok().flatten().and_then(|run| evaluation.finish(run, Evidence::Prefix).ok());
                    Ok(answer.unwrap_or(Answer::Yes(Some(trace))))
                }
                answer => Ok(answer),
            },
            Goal::Distance { from, to, longest } => evaluation.distance(from, to, longest).map(Answer::Distance),
            Goal::Count { diameter } => {
                Ok(Answer::Count { states: space.count()?, diameter: diameter.then(|| space.diameter()).transpose()? })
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

    fn start(&mut self, root: TreeId, evidence: Evidence) -> Searched<Answer> {
        let formulas = self.context.formulas;
        match formulas[root] {
            Tree::Atom(Lit::FALSE) => return Ok(Answer::No),
            Tree::Or(a, b) => {
                return deep(|| match self.start(a, evidence)? {
                    Answer::No => self.start(b, evidence),
                    found => Ok(found),
                });
            }
            _ => {}
        }
        let reachable = self.space.reachable()?;
        // Every set holds reachable states only, so "eventually, from the start" needs no fixpoint.
        let (inner, among) =
            formulas.as_eventually(root).map_or_else(|| (root, self.space.initial()), |goal| (goal, reachable));
        let mut found = self.holding_among(inner, among)?;
        if !self.space.is_empty(&found) {
            found = self.only_fair(&found)?;
        }
        if self.space.is_empty(&found) || evidence == Evidence::Nothing {
            return Ok(if self.space.is_empty(&found) { Answer::No } else { Answer::Yes(None) });
        }
        let mut run = Run::along(self.space.path_from_start(&found)?);
        self.show(inner, true, &mut run)?;
        self.finish(run, evidence)
    }

    /// The states of `among` that satisfy `id`. It skips the conjuncts that come after none are left.
    fn holding_among(&mut self, id: TreeId, among: S::Set) -> Searched<S::Set> {
        match self.context.formulas[id] {
            _ if self.space.is_empty(&among) => Ok(among),
            Tree::And(a, b) => {
                let (a, b) = if self.context.formulas.tree_atom(b).is_some() { (b, a) } else { (a, b) };
                deep(|| self.holding_among(a, among).and_then(|rest| self.holding_among(b, rest)))
            }
            _ => self.holding(id).and_then(|set| self.space.and(&set, &among)),
        }
    }

    /// The states from which a fair path starts.
    pub fn fair(&mut self) -> Searched<S::Set> {
        if self.fair.is_none() {
            let all = self.space.reachable()?;
            *self.fair = Some(if self.all_fair { all } else { self.always(&all, &[])?.1 });
        }
        self.fair.clone().map_or_else(|| self.space.reachable(), Ok)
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
        if let Some(known) = self.known.get(&id) {
            return Ok(known.clone());
        }
        let set = deep(|| self.compute(id))?;
        self.known.insert(id, set.clone());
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
            Tree::Not(a) => self.holding(*a).and_then(|set| self.space.minus(&all, &set)),
            Tree::And(..) => self.holding_among(id, all),
            Tree::Or(a, b) => {
                let (a, b) = (self.holding(*a)?, self.holding(*b)?);
                self.space.or(&a, &b)
            }
            Tree::Next(a) => self.holding_fairly(*a).and_then(|set| self.space.before(&set, &all, None)),
            Tree::Until(hold, goal) => {
                let goal = self.holding_fairly(*goal)?;
                if self.space.is_empty(&goal) {
                    return Ok(goal);
                }
                self.holding(*hold).and_then(|hold| self.space.until(&hold, &goal))
            }
            Tree::Countdown(timed) => self.count_down(*timed, |_| ()).map(|(states, _)| states),
            Tree::Always(hold, recurring) => self.holding(*hold).and_then(|hold| Ok(self.always(&hold, recurring)?.1)),
        }
    }

    /// The states that satisfy `timed`. `see` gets them for no steps, for one, and so on until they start to repeat,
    /// which is soon whatever the bound. The number returned is then their period.
    pub fn count_down(&mut self, timed: Countdown<TreeId>, mut see: impl FnMut(&S::Set)) -> Searched<(S::Set, u32)> {
        let (stay, exit) = (self.holding(timed.stay)?, self.holding_fairly(timed.exit)?);
        let mut states = self.holding_fairly(timed.last)?;
        let (mut steps, mut end, mut period, mut mark) = (0, timed.steps, 0, (0, states.clone()));
        see(&states);
        while steps < end {
            let earlier = self.space.before(&states, &stay, None).and_then(|earlier| self.space.or(&earlier, &exit))?;
            steps += 1;
            if period == 0 && (earlier == states || earlier == mark.1) {
                period = if earlier == states { 1 } else { steps - mark.0 };
                end = steps + (end - steps) % period;
            }
            states = earlier;
            see(&states);
            if steps.is_power_of_two() {
                mark = (steps, states.clone());
            }
        }
        Ok((states, period.max(1)))
    }

    /// The states of `within` from which a step within it meets each demand that fairness and `recurring` make.
    pub fn demand(&mut self, index: usize, recurring: &[Lit], within: &S::Set) -> Searched<S::Set> {
        match index.checked_sub(self.system.justice.len()) {
            None => self.space.before(within, within, Some(index)),
            Some(index) => {
                let wanted = self.space.atom(self.context.aig, recurring[index])?;
                self.space.and(within, &wanted).and_then(|wanted| self.space.before(within, &wanted, None))
            }
        }
    }

    /// `EG hold` under fairness: a core in which every bottom component is a fair cycle, and the states that reach it.
    pub fn always(&mut self, hold: &S::Set, recurring: &[Lit]) -> Searched<(S::Set, S::Set)> {
        let (demands, pairs) = (self.system.justice.len() + recurring.len(), &self.system.compassion);
        let mut core = self.space.forever(hold)?;
        let (mut index, mut unchanged) = (0, 0);
        while unchanged < demands + pairs.len() && !self.space.is_empty(&core) {
            let kept = if index < demands {
                let meets = self.demand(index, recurring, &core)?;
                self.space.until(&core, &meets)?
            } else {
                let (demand, answer) = pairs[index - demands];
                let (demand, answer) =
                    (self.space.atom(self.context.aig, demand)?, self.space.atom(self.context.aig, answer)?);
                let answered = self.space.and(&core, &answer).and_then(|answer| self.space.until(&core, &answer))?;
                let starved = self.space.minus(&demand, &answered)?;
                self.space.minus(&core, &starved)?
            };
            if kept == core {
                unchanged += 1;
            } else {
                (core, unchanged) = (self.space.forever(&kept)?, 0);
            }
            index = (index + 1) % (demands + pairs.len());
        }
        let basin = if pairs.is_empty() { core.clone() } else { self.space.until(hold, &core)? };
        Ok((core, basin))
    }

    fn distance(&mut self, from: TreeId, to: TreeId, longest: bool) -> Searched<Distance> {
        let fair = self.fair()?;
        let (from, to) = (self.holding_fairly(from)?, self.holding_fairly(to)?);
        if longest && (self.space.is_empty(&from) || self.space.is_empty(&to)) {
            return Ok(Distance::Undefined);
        }
        // After n rounds: the states that can avoid `to` for n steps, or that can reach it in n.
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
