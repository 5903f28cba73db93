//! One engine, with what it has learnt about each view so far.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::engine::Engine;
use super::explicit::Explicit;
use super::goals::Fixpoints;
use super::sat;
use super::space::Space;
use super::symbolic::Symbolic;
use super::task::{Answer, Context, Task};
use crate::bdd;
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::Lit;
use crate::tuning::Tuning;

pub struct Lane {
    pub engine: Engine,
    pub budget: Meter,
    symbolic: FxHashMap<usize, Fixpoints<Symbolic>>,
    explicit: FxHashMap<usize, Fixpoints<Explicit>>,
    /// Totals over the views that have been dropped.
    retired_diagrams: bdd::Statistics,
    retired_states: usize,
}

fn on_sets<S: Space>(
    known: &mut FxHashMap<usize, Fixpoints<S>>,
    context: Context<'_>,
    task: &Task,
    budget: &Meter,
) -> Searched<Answer> {
    let system = &context.views[task.view].system;
    let fixpoints = match known.entry(task.view) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => {
            entry.insert(Fixpoints::new(S::new(context.aig, system, budget)?, system, budget.tuning()))
        }
    };
    fixpoints.solve(context, task, budget)
}

impl Lane {
    pub fn new(engine: Engine, tuning: Tuning) -> Lane {
        Lane {
            engine,
            budget: Meter::with_tuning(tuning),
            symbolic: Default::default(),
            explicit: Default::default(),
            retired_diagrams: bdd::Statistics::default(),
            retired_states: 0,
        }
    }

    pub fn solve(&mut self, context: Context<'_>, task: &Task) -> Searched<Answer> {
        self.budget.check()?;
        let answer = match self.engine {
            Engine::Bdd => on_sets(&mut self.symbolic, context, task, &self.budget),
            Engine::Explicit => on_sets(&mut self.explicit, context, task, &self.budget),
            Engine::Ic3 => sat::solve(sat::Method::Ic3, context, task, &self.budget),
            Engine::Induction(bound) => sat::solve(sat::Method::Induction(bound), context, task, &self.budget),
            Engine::Bmc(bound) => sat::solve(sat::Method::Bmc(bound), context, task, &self.budget),
        };

        if matches!(answer, Err(Stop::Memory)) {
            self.forget(|_| true);
        } else if !context.views[task.view].is_shared && !matches!(answer, Err(Stop::Effort)) {
            self.forget(|view| view == task.view);
        }
        answer
    }

    /// Whether it works on sets of states, and has yet to find all the reachable ones of this view.
    pub fn is_exploring(&self, view: usize) -> bool {
        match self.engine {
            Engine::Bdd => !self.symbolic.get(&view).is_some_and(|known| known.space.is_explored()),
            Engine::Explicit => !self.explicit.get(&view).is_some_and(|known| known.space.is_explored()),
            Engine::Ic3 | Engine::Induction(_) | Engine::Bmc(_) => false,
        }
    }

    pub fn forget(&mut self, which: impl Fn(usize) -> bool) {
        for (_, old) in self.symbolic.extract_if(|&view, _| which(view)) {
            self.retired_diagrams.add(old.space.statistics());
        }
        for (_, old) in self.explicit.extract_if(|&view, _| which(view)) {
            self.retired_states += old.space.len();
        }
    }

    /// The leaves of the largest diagrams that it has, from the top. It is empty if there are none.
    pub fn variable_order(&self) -> Vec<Lit> {
        self.symbolic.values().map(|view| view.space.variable_order()).max_by_key(Vec::len).unwrap_or_default()
    }

    /// What the diagrams have cost, and the number of states listed.
    pub fn statistics(&self) -> (bdd::Statistics, usize) {
        let mut diagrams = self.retired_diagrams;
        for view in self.symbolic.values() {
            diagrams.add(view.space.statistics());
        }

        let states: usize = self.explicit.values().map(|view| view.space.len()).sum();
        (diagrams, self.retired_states + states)
    }
}
