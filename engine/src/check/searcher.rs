//! Answers questions about a circuit: plans the tasks, and has the engines race on them.

use super::circuit::Circuit;
use super::options::Budget;
use super::plan::{Planner, Request};
use super::query::Lowered;
use super::race::Portfolio;
use super::runs::Runs;
use crate::budget::{Searched, Stop};
use crate::circuit::{BitTrace, PathId};
use crate::search::{Answer, Context, Engine, Evidence, Task, View};
use crate::tuning::Tuning;

/// The work that may go into finding a shorter run than IC3 has.
const SHORTENING_EFFORT: u64 = 500_000_000;

pub struct Searcher {
    pub circuit: Circuit,
    pub portfolio: Portfolio,
    pub tuning: Tuning,
    views: Vec<View>,
    /// Queries that are likely to be asked, so that a new view can be made to suit them too.
    pub expected: Vec<Lowered>,
}

impl Searcher {
    pub fn new(circuit: Circuit, tuning: Tuning) -> Searcher {
        Searcher { circuit, portfolio: Portfolio::new(tuning), tuning, views: Vec::new(), expected: Vec::new() }
    }

    pub fn planner<'a>(&'a mut self, runs: &'a mut Runs) -> Planner<'a> {
        runs.observe(&self.circuit.observers);
        let Circuit { aig, formulas, .. } = &mut self.circuit;
        Planner { aig, formulas, runs, views: &mut self.views, expected: &self.expected }
    }

    pub fn context(&self) -> Context<'_> {
        Context { aig: &self.circuit.aig, formulas: &self.circuit.formulas, views: &self.views }
    }

    /// Answers each task, and says which engine did. Without an `engine`, they race.
    pub fn run(
        &mut self,
        tasks: Vec<Task>,
        engine: Option<Engine>,
        budget: &Budget,
    ) -> Vec<Searched<(Answer, Engine)>> {
        let Circuit { aig, formulas, encoder, damage, .. } = &mut self.circuit;
        if let Some(stop) = damage {
            return vec![Err(stop.clone()); tasks.len()];
        }
        encoder.mark_families(aig);
        self.portfolio.run(Context { aig, formulas, views: &self.views }, tasks, engine, budget)
    }

    pub fn run_one(&mut self, task: Task, engine: Option<Engine>, budget: &Budget) -> Searched<Answer> {
        self.run(vec![task], engine, budget).remove(0).map(|(answer, _)| answer)
    }

    /// A shortest run that shows `request`, if there is one. Where only IC3 finds one, a longer one may have to do.
    pub fn find_shortest(
        &mut self,
        runs: &mut Runs,
        request: Request,
        engine: Option<Engine>,
        budget: &Budget,
    ) -> Searched<Option<BitTrace>> {
        let task = self.planner(runs).place_one(request, Evidence::Prefix);
        let (answer, winner) = self.run(vec![task.clone()], engine, budget).remove(0)?;
        let Some(run) = run_of(answer)? else { return Ok(None) };
        if winner != Engine::Ic3 {
            return Ok(Some(run));
        }

        let brief = Budget { progress: None, ..budget.capped(SHORTENING_EFFORT) };
        match self.run_one(task, Some(Engine::Bmc(run.steps.len())), &brief) {
            Ok(Answer::Yes(Some(shortest))) => Ok(Some(shortest)),
            _ => Ok(Some(run)),
        }
    }

    /// A fair run that satisfies `path` and ends in a loop, if there is one. Nothing is kept of the search.
    pub fn find_lasso(&mut self, path: PathId, engine: Option<Engine>, budget: &Budget) -> Searched<Option<BitTrace>> {
        let first_view = self.views.len();
        let mut runs = Runs::of(&self.circuit);
        let reads = self.circuit.formulas.path_atoms(path);
        let request = self.planner(&mut runs).request_run(None, Some(path), reads, Evidence::Lasso);
        let task = self.planner(&mut runs).place_one(request, Evidence::Lasso);
        let found = self.run_one(task, engine, budget).and_then(run_of);
        self.views.truncate(first_view);
        self.portfolio.forget(|view| view >= first_view);
        found
    }

    /// Frees what the engines have learnt about `runs`.
    pub fn release(&mut self, runs: &mut Runs) {
        self.portfolio.forget(|view| runs.shared_views.iter().any(|&(shared, _)| shared == view));
        runs.shared_views.clear();
    }
}

pub fn run_of(answer: Answer) -> Searched<Option<BitTrace>> {
    match answer {
        Answer::No => Ok(None),
        Answer::Yes(Some(run)) => Ok(Some(run)),
        Answer::Yes(None) | Answer::Distance(_) | Answer::Count { .. } => Err(wrong_question()),
    }
}

pub fn wrong_question() -> Stop {
    Stop::Internal("an engine answered another question".to_string())
}
