//! The faults of a model that make its properties hold for the wrong reason.

use super::circuit::Circuit;
use super::options::Budget;
use super::plan::Request;
use super::runs::Runs;
use super::searcher::Searcher;
use crate::budget::{Searched, Stop};
use crate::replay::{Counterexample, Replay};
use crate::sat::{Sat, Solver};
use crate::search::{Answer, Engine, Evidence, Goal};
use crate::source::Span;

/// How far to examine a model. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Examination {
    /// Whether it has an initial state, which is all that invariants depend on.
    Start,
    /// Whether it can get stuck.
    DeadEnds,
    /// Whether any run counts.
    Runs,
}

/// What an examination has found. A question that lies beyond its level is `None`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// If there is no initial state, constraints that together forbid every one. None of them can be left out.
    pub missing_start: Searched<Option<Vec<Span>>>,
    /// A reachable state with no successor, if there is one.
    pub dead_end: Option<Searched<Option<DeadEnd>>>,
    /// Whether any run counts: one that is infinite and fair, and meets the assumptions.
    pub has_run: Option<Searched<bool>>,
}

impl Health {
    /// Whether the model is known to have no initial state.
    pub fn lacks_start(&self) -> bool {
        matches!(self.missing_start, Ok(Some(_)))
    }

    /// The dead end, if one was found.
    pub fn known_dead_end(&self) -> Option<&DeadEnd> {
        self.dead_end.as_ref()?.as_ref().ok()?.as_ref()
    }
}

/// A reachable state with no successor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeadEnd {
    /// A shortest run to it.
    pub run: Counterexample,
    /// Constraints that together forbid every step from it. None of them can be left out.
    pub blockers: Vec<Span>,
}

pub fn missing_start(circuit: &mut Circuit, budget: &Budget) -> Searched<Option<Vec<Span>>> {
    if has_start(circuit, budget)? { Ok(None) } else { circuit.start_blockers(&budget.meter()).map(Some) }
}

fn has_start(circuit: &mut Circuit, budget: &Budget) -> Searched<bool> {
    if circuit.simplified.init.is_empty() {
        return Ok(true);
    }
    let conjuncts = circuit.simplified.initial_conjuncts(&mut circuit.aig);
    Ok(Solver::new(&budget.meter()).solve(&circuit.aig, conjuncts)? == Sat::Yes)
}

/// Looks for a dead end. If there is none, `runs` learns that, which speeds up later searches.
pub fn dead_end(
    searcher: &mut Searcher,
    runs: &mut Runs,
    engine: Option<Engine>,
    budget: &Budget,
) -> Searched<Option<DeadEnd>> {
    if runs.never_end {
        return Ok(None);
    }
    let request = Request::about_states(Goal::DeadEnd, Vec::new());
    let Some(bits) = searcher.find(runs, request, Evidence::Prefix, engine, budget)? else {
        runs.never_end = true;
        return Ok(None);
    };

    let circuit = &mut searcher.circuit;
    let (trace, _) = circuit.decode(&runs.system, None, &bits);
    let stuck = trace.steps.last().expect("a run has a first step");
    let blockers = circuit.step_blockers(stuck, &budget.meter())?;
    let run = Replay::default().run(&circuit.model, trace).map_err(|why| Stop::Internal(format!("{why:?}")))?;
    Ok(Some(DeadEnd { run, blockers }))
}

pub fn has_fair_path(
    searcher: &mut Searcher,
    runs: &mut Runs,
    engine: Option<Engine>,
    budget: &Budget,
) -> Searched<bool> {
    if runs.are_all_fair() {
        return has_start(&mut searcher.circuit, budget);
    }
    let mut planner = searcher.planner(runs);
    let request = planner.request_fair_path();
    let task = planner.place_one(request, Evidence::Nothing);
    Ok(matches!(searcher.run_one(task, engine, budget)?, Answer::Yes(_)))
}
