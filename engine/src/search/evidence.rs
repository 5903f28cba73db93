//! Builds the run that shows why a formula holds in a state.
//!
//! Fair loops are found as by Clarke, Grumberg, McMillan and Zhao, "Efficient generation of counterexamples and
//! witnesses in symbolic model checking" (1995).

use rustc_hash::FxHashMap;

use super::fixpoint::Evaluation;
use super::space::Space;
use super::task::{Answer, Evidence};
use crate::budget::{Searched, Stop};
use crate::circuit::{Countdown, Lit, Tree, TreeId};
use crate::stack::deep;

pub struct Run<S: Space> {
    /// Each state, with the justice condition that the step leaving it has to meet.
    states: Vec<(S::State, Option<usize>)>,
    /// If set, the last state repeats the one at this index.
    loop_start: Option<usize>,
}

fn lost() -> Stop {
    Stop::Internal("a fixpoint promised a path that does not exist".to_string())
}

impl<S: Space> Run<S> {
    pub fn along(path: Vec<S::State>) -> Self {
        Run { states: path.into_iter().map(|state| (state, None)).collect(), loop_start: None }
    }

    pub fn last(&self) -> S::State {
        let (state, _) = self.states.last().expect("a run has a first state");
        state.clone()
    }

    /// Appends `path`, which starts in the last state.
    fn follow(&mut self, path: Vec<S::State>) {
        self.states.extend(path.into_iter().skip(1).map(|state| (state, None)));
    }
}

impl<S: Space> Evaluation<'_, S> {
    pub fn finish(&mut self, mut run: Run<S>, evidence: Evidence) -> Searched<Answer> {
        if evidence == Evidence::Lasso && run.loop_start.is_none() {
            let fair = self.fair()?;
            self.lasso(&fair, &[], &mut run)?;
        }

        let mut trace = self.space.spell(&run.states)?;
        if run.loop_start.is_some() {
            trace.steps.pop();
            trace.loop_start = run.loop_start;
        }
        Ok(Answer::Yes(Some(trace)))
    }

    /// Whether one path could show that `id` has the value `truth`.
    fn has_path(&self, id: TreeId, truth: bool) -> bool {
        match self.context.formulas[id] {
            Tree::Atom(_) => false,
            Tree::Not(a) => self.has_path(a, !truth),
            Tree::And(a, b) | Tree::Or(a, b) => deep(|| self.has_path(b, truth) || self.has_path(a, truth)),
            Tree::Next(_) | Tree::Until(..) | Tree::Always(..) | Tree::Countdown(_) => truth,
        }
    }

    /// Extends `run`, in whose last state `id` has the value `truth`, to show as much of the reason as one path can.
    pub fn show(&mut self, id: TreeId, truth: bool, run: &mut Run<S>) -> Searched<()> {
        let (following, truth) = match &self.context.formulas[id] {
            Tree::Not(a) => (*a, !truth),
            tree @ (Tree::And(a, b) | Tree::Or(a, b)) if matches!(tree, Tree::And(..)) == truth => {
                // Both operands are reasons, and the path follows one that it can show.
                (if self.has_path(*a, truth) { *a } else { *b }, truth)
            }
            Tree::And(a, b) | Tree::Or(a, b) => {
                let first = self.holding(*a)?;
                let first_decides = self.space.contains(&first, &run.last()) == truth;
                (if first_decides { *a } else { *b }, truth)
            }
            Tree::Next(a) if truth => {
                let into = self.holding_fairly(*a)?;
                self.step(&into, None, run)?;
                (*a, true)
            }
            Tree::Until(hold, goal) if truth => {
                let within = self.holding(*hold)?;
                let to = self.holding_fairly(*goal)?;
                self.arrive(&within, &to, run)?;
                (*goal, true)
            }
            Tree::Always(_, recurring) if truth => {
                let hold = self.holding(id)?;
                return self.lasso(&hold, recurring, run);
            }
            Tree::Countdown(timed) if truth => match self.wait_out(*timed, run)? {
                Some(following) => (following, true),
                None => return Ok(()),
            },
            Tree::Atom(_) | Tree::Next(_) | Tree::Until(..) | Tree::Always(..) | Tree::Countdown(_) => return Ok(()),
        };
        deep(|| self.show(following, truth, run))
    }

    /// Follows a bounded operator to its end. Returns what holds there, unless the run has been closed with a loop.
    fn wait_out(&mut self, timed: Countdown<TreeId>, run: &mut Run<S>) -> Searched<Option<TreeId>> {
        let stay = self.holding(timed.stay)?;
        let exit = self.holding_fairly(timed.exit)?;
        if !self.space.is_empty(&exit)
            && let Ok(path) = self.space.path(&run.last(), &stay, &exit)?
            && path.len() <= timed.steps as usize + usize::from(timed.exit == timed.last)
        {
            run.follow(path);
            return Ok(Some(timed.exit));
        }

        // A loop that never gets there says more than a long run that does not get there in time.
        if timed.steps > self.tuning.long_wait && timed.last == timed.stay {
            let forever = self.always(&stay, &[])?.basin;
            if self.space.contains(&forever, &run.last()) {
                self.lasso(&forever, &[], run)?;
                return Ok(None);
            }
        }

        let mut stages = Vec::new();
        let (_, period) = self.count_down(timed, |states| stages.push(states.clone()))?;
        // The stages repeat, so a long wait takes the same few steps again and again.
        let mut taken = FxHashMap::<(usize, S::State), S::State>::default();
        for left in (0..timed.steps as usize).rev() {
            let stage = left - (left + 1).saturating_sub(stages.len()).next_multiple_of(period as usize);
            let key = (stage, run.last());
            match taken.get(&key) {
                Some(state) => run.states.push((state.clone(), None)),
                None => {
                    self.step(&stages[stage], None, run)?;
                    taken.insert(key, run.last());
                }
            }
        }
        Ok(Some(timed.last))
    }

    pub fn step(&mut self, into: &S::Set, via: Option<usize>, run: &mut Run<S>) -> Searched<()> {
        let state = self.space.step(&run.last(), into, via)?.ok_or_else(lost)?;
        let (_, leaves_via) = run.states.last_mut().expect("a run has a first state");
        *leaves_via = via;
        run.states.push((state, None));
        Ok(())
    }

    /// Extends `run` through `within` to `to`. If there is no such path, gives states that are as far away as any.
    fn walk(&mut self, within: &S::Set, to: &S::Set, run: &mut Run<S>) -> Searched<Result<(), S::Set>> {
        let route = self.space.path(&run.last(), within, to)?;
        Ok(route.map(|path| run.follow(path)))
    }

    /// As `walk`, where a fixpoint has shown that there is a path.
    fn arrive(&mut self, within: &S::Set, to: &S::Set, run: &mut Run<S>) -> Searched<()> {
        self.walk(within, to, run)?.map_err(|_| lost())
    }

    /// Ends `run` with a fair loop within `hold`, from every state of which one can be reached.
    fn lasso(&mut self, hold: &S::Set, recurring: &[Lit], run: &mut Run<S>) -> Searched<()> {
        let core = if self.system.compassion.is_empty() { hold.clone() } else { self.always(hold, recurring)?.core };
        self.arrive(hold, &core, run)?;

        let mut meeting = Vec::new();
        for index in 0..self.system.justice.len() + recurring.len() {
            meeting.push(self.demand(index, recurring, &core)?);
        }

        // Each failure to close the loop moves on to a lower component, and in a bottom one it cannot fail.
        for attempt in 0.. {
            let start = run.states.len() - 1;
            let home = self.space.singleton(&run.last());
            self.meet_demands(&meeting, &home, &core, run)?;
            self.visit_answers(&core, run)?;
            if run.states.len() - 1 == start {
                self.step_toward(&home, &core, None, run)?;
            }

            match self.walk(&core, &home, run)? {
                Ok(()) => {
                    run.loop_start = Some(start);
                    break;
                }
                // Small moves keep the run short; after a few, a long one keeps the search short.
                Err(farthest) if attempt >= 2 => self.arrive(&core, &farthest, run)?,
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Takes a step out of each of `meeting` that meets its demand. Those that can be met on the spot come first.
    fn meet_demands(&mut self, meeting: &[S::Set], home: &S::Set, core: &S::Set, run: &mut Run<S>) -> Searched<()> {
        let mut unmet: Vec<usize> = (0..meeting.len()).collect();
        while !unmet.is_empty() {
            let here = unmet.iter().position(|&index| self.space.contains(&meeting[index], &run.last()));
            let index = unmet.remove(here.unwrap_or(0));
            self.arrive(core, &meeting[index], run)?;

            let via = if index < self.system.justice.len() { Some(index) } else { None };
            self.step_toward(home, core, via, run)?;
        }
        Ok(())
    }

    /// Visits the answer of each compassion pair.
    fn visit_answers(&mut self, core: &S::Set, run: &mut Run<S>) -> Searched<()> {
        for &(_, answer) in &self.system.compassion {
            let mut answers = self.space.atom(self.context.aig, answer)?;
            answers = self.space.and(&answers, core)?;
            // Where no answer can be reached, no demand can either.
            let _ = self.walk(core, &answers, run)?;
        }
        Ok(())
    }

    /// Takes one step within `core`, straight to `home` if that is possible.
    fn step_toward(&mut self, home: &S::Set, core: &S::Set, via: Option<usize>, run: &mut Run<S>) -> Searched<()> {
        let goes_home = self.space.step(&run.last(), home, via)?.is_some();
        self.step(if goes_home { home } else { core }, via, run)
    }
}
