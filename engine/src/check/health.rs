//! The faults of a model that make its properties hold for the wrong reason.

use super::plan::Request;
use super::{Checker, faults};
use crate::budget::{Searched, Stop};
use crate::circuit::{Aig, Lit, System};
use crate::model::Value;
use crate::reduce::repeat_dead_ends;
use crate::replay::Counterexample;
use crate::sat::{Sat, Solver};
use crate::search::{Answer, Evidence, Goal, dead_end_circuit};
use crate::source::Span;
use crate::syntax::ast::Section;
use crate::syntax::{Expr, Op};

/// A reachable state with no successor.
#[derive(Clone, Debug)]
pub struct DeadEnd {
    /// A shortest run to it.
    pub run: Counterexample,
    /// Constraints that together forbid every step from it. None of them can be left out.
    pub blockers: Vec<Span>,
}

impl Checker {
    /// If there is no initial state, constraints that together forbid every one.
    pub fn missing_start(&mut self) -> Searched<Option<Vec<Span>>> {
        (!self.has_initial_state()?).then(|| self.blockers(None)).transpose()
    }

    fn has_initial_state(&mut self) -> Searched<bool> {
        if self.system.init.is_empty() {
            return Ok(true);
        }
        let conjuncts = self.system.initial_conjuncts(&mut self.aig);
        Ok(Solver::new(&self.options.budget()).solve(&self.aig, conjuncts)? == Sat::Yes)
    }

    /// Looks for a dead end. Knowing that there is none speeds up the checks that follow.
    /// It must come before `repeat_dead_ends` and `assume`.
    pub fn dead_end(&mut self) -> Searched<Option<DeadEnd>> {
        if self.runs.never_end {
            return Ok(None);
        }
        let tasks = self.place(vec![Ok(Request::about_states(Goal::DeadEnd, Vec::new()))], Evidence::Prefix);
        let (Answer::Yes(Some(bits)), _) = self.run(self.complete_engine(), tasks).swap_remove(0)? else {
            self.runs.never_end = true;
            return Ok(None);
        };
        let (trace, _) = self.decode(&bits);
        let blockers = self.blockers(trace.steps.last().map(Vec::as_slice))?;
        let run = self.replay.run(&self.model, trace).map_err(|why| Stop::Internal(format!("{why:?}")))?;
        Ok(Some(DeadEnd { run, blockers }))
    }

    /// Whether any run is left to judge: an infinite, fair one that meets the assumptions.
    pub fn has_fair_path(&mut self) -> Searched<bool> {
        self.runs.obstacle.clone().map_or(Ok(()), Err)?;
        if self.runs.never_end && !self.system.has_fairness() {
            return self.has_initial_state();
        }
        let request = self.request_fair_path();
        let tasks = self.place(vec![Ok(request)], Evidence::Nothing);
        Ok(matches!(self.run(self.complete_engine(), tasks).swap_remove(0)?.0, Answer::Yes(_)))
    }

    /// From now on, a state with no successor repeats forever, and that run is fair. It must come before `assume`.
    pub fn repeat_dead_ends(&mut self) {
        if self.runs.never_end {
            return;
        }
        match dead_ends(&mut self.aig, &self.system, &self.options.budget()) {
            Ok(dead) => {
                let mut observers = self.system.latches.split_off(self.own_latches);
                repeat_dead_ends(&mut self.aig, &mut self.system, dead);
                self.system.latches.append(&mut observers);
                (self.runs.never_end, self.runs.resting) = (true, Some(dead));
                self.forget_views();
            }
            Err(stop) => self.runs.obstacle = Some(stop),
        }
    }

    /// A state with no successor, reachable or not.
    pub fn any_dead_end(&mut self) -> Searched<Option<Vec<Value>>> {
        let budget = self.options.budget();
        let dead = dead_ends(&mut self.aig, &self.encoded, &budget)?;
        let mut solver = Solver::new(&budget);
        let found = solver.solve(&self.aig, self.encoded.facts().chain([dead]))? == Sat::Yes;
        let mut solution = found.then(|| faults::solution(&solver, &self.aig));
        Ok(solution.as_mut().map(|solution| self.encoder.decode(false, |bit| solution.get(&self.aig, bit))))
    }

    /// A minimal set of constraints that leaves `state` without a successor, or without it the model without a start.
    /// It works on the model as encoded, so it also confirms what an engine found on the simplified one.
    pub(super) fn blockers(&mut self, state: Option<&[Value]>) -> Searched<Vec<Span>> {
        let mut parts: Vec<(Expr, bool)> = Vec::new();
        for constraint in &self.model.constraints {
            match (constraint.section, state) {
                (Section::Init, None) | (Section::Invar, None) | (Section::Trans, Some(_)) => {
                    parts.push((constraint.condition.clone(), false))
                }
                (Section::Invar, Some(_)) => parts.push((constraint.condition.clone(), true)),
                _ => {}
            }
        }
        let mut suspects: Vec<(Lit, Span)> = Vec::new();
        while let Some((condition, in_next_state)) = parts.pop() {
            if *condition.op() == Op::And {
                parts.extend(condition.args().iter().map(|part| (part.clone(), in_next_state)));
            } else {
                let timed =
                    if in_next_state { condition.beside(Op::NextState, [condition.clone()]) } else { condition };
                suspects.push((self.encoder.condition(&self.model, &mut self.aig, &timed), timed.span()));
            }
        }
        // A conjunct alone may lack a value where the whole does not; the whole has been checked.
        self.encoder.risks.clear();

        let mut solver = Solver::new(&self.options.budget());
        let unconstrained = System { init: Vec::new(), trans: self.encoder.circular.clone(), ..self.encoded.clone() };
        let given = match state {
            None => unconstrained.initial_conjuncts(&mut self.aig),
            Some(state) => {
                [unconstrained.step_conjuncts(&mut self.aig), self.encoder.state_pattern(&self.model, state)].concat()
            }
        };
        given.into_iter().for_each(|lit| solver.require(&self.aig, lit));
        if solver.solve(&self.aig, suspects.iter().map(|suspect| suspect.0))? == Sat::Yes {
            return Err(Stop::Internal("a state that was taken for a dead end has a successor".to_string()));
        }
        suspects.retain(|suspect| solver.needed(suspect.0));
        let mut needed: Vec<(Lit, Span)> = Vec::new();
        while let Some(suspect) = suspects.pop() {
            if solver.solve(&self.aig, suspects.iter().chain(&needed).map(|other| other.0))? == Sat::Yes {
                needed.push(suspect);
            }
        }
        Ok(needed.into_iter().map(|(_, span)| span).collect())
    }
}

fn dead_ends(aig: &mut Aig, system: &System, budget: &crate::budget::Budget) -> Searched<Lit> {
    let circuit = dead_end_circuit(aig, system, budget)?;
    Ok(circuit(&mut |leaf, then, otherwise| aig.mux(leaf, then, otherwise)))
}
