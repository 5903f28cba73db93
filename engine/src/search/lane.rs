//! One engine, with what it has learnt about each view so far.

use rustc_hash::FxHashMap;

use super::explicit::Explicit;
use super::fixpoint::Fixpoints;
use super::space::Space;
use super::symbolic::Symbolic;
use super::{Answer, Context, Task, sat};
use crate::bdd;
use crate::budget::{Budget, Searched, Stop};
use crate::circuit::Lit;
use crate::tuning::Tuning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Fixpoints over binary decision diagrams.
    Bdd,
    /// Lists the reachable states one by one.
    Explicit,
    Ic3,
    /// Bounded model checking together with k-induction, up to this many steps.
    Induction(usize),
    /// Bounded model checking alone, up to this many steps. It proves nothing.
    Bmc(usize),
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Engine::Bdd => "bdd",
            Engine::Explicit => "explicit",
            Engine::Ic3 => "ic3",
            Engine::Induction(_) => "induction",
            Engine::Bmc(_) => "bmc",
        }
    }

    /// Whether it answers every kind of task, and takes up interrupted work where it left off.
    pub fn works_on_sets(self) -> bool {
        matches!(self, Engine::Bdd | Engine::Explicit)
    }
}

pub struct Lane {
    pub engine: Engine,
    pub budget: Budget,
    symbolic: FxHashMap<usize, Fixpoints<Symbolic>>,
    explicit: FxHashMap<usize, Fixpoints<Explicit>>,
    /// Totals over the views that have been dropped.
    retired: (bdd::Statistics, usize),
}

fn on_sets<S: Space>(
    known: &mut FxHashMap<usize, Fixpoints<S>>,
    context: Context<'_>,
    task: &Task,
    budget: &Budget,
) -> Searched<Answer> {
    let system = &context.views[task.view].system;
    let fixpoints = match known.entry(task.view) {
        std::collections::hash_map::Entry::Occupied(entry) => entry.into_mut(),
        std::collections::hash_map::Entry::Vacant(entry) => {
            entry.insert(Fixpoints::new(S::new(context.aig, system, budget)?, system, budget.tuning()))
        }
    };
    fixpoints.solve(context, task, budget)
}

impl Lane {
    pub fn new(engine: Engine) -> Lane {
        Lane::with_tuning(engine, Tuning::default())
    }

    pub fn with_tuning(engine: Engine, tuning: Tuning) -> Lane {
        Lane {
            engine,
            budget: Budget::with_tuning(tuning),
            symbolic: Default::default(),
            explicit: Default::default(),
            retired: Default::default(),
        }
    }

    pub fn solve(&mut self, context: Context<'_>, task: &Task) -> Searched<Answer> {
        self.budget.check()?;
        let answer = match self.engine {
            Engine::Bdd => on_sets(&mut self.symbolic, context, task, &self.budget),
            Engine::Explicit => on_sets(&mut self.explicit, context, task, &self.budget),
            engine => sat::solve(engine, context, task, &self.budget),
        };
        if !context.views[task.view].is_shared {
            self.forget(|view| view == task.view);
        } else if matches!(answer, Err(Stop::Memory)) {
            self.forget(|_| true);
        }
        answer
    }

    pub fn forget(&mut self, which: impl Fn(usize) -> bool) {
        self.symbolic
            .extract_if(|&view, _| which(view))
            .for_each(|(_, old)| self.retired.0.add(old.space.statistics()));
        self.retired.1 +=
            self.explicit.extract_if(|&view, _| which(view)).map(|(_, old)| old.space.len()).sum::<usize>();
    }

    /// The leaves of the largest diagrams that it has, from the top.
    pub fn variable_order(&self) -> Vec<Lit> {
        self.symbolic.values().map(|view| view.space.variable_order()).max_by_key(Vec::len).unwrap_or_default()
    }

    /// What the diagrams have cost, and the number of states listed.
    pub fn statistics(&self) -> (bdd::Statistics, usize) {
        let (mut diagrams, states) = self.retired;
        self.symbolic.values().for_each(|view| diagrams.add(view.space.statistics()));
        (diagrams, states + self.explicit.values().map(|view| view.space.len()).sum::<usize>())
    }
}
