//! Single steps of the model, for simulation.

use super::circuit::Circuit;
use super::faults;
use super::options::Budget;
use super::query::Error;
use crate::budget::Searched;
use crate::circuit::Lit;
use crate::model::{Formula, Uses, Value};
use crate::sat::{Sat, Solver};
use crate::source::Diagnostic;
use crate::syntax::ast::Role;

/// A step of a model.
#[derive(Clone, Debug)]
pub struct Move {
    /// The state that it leaves, with its inputs. It is empty for a start.
    pub from: Vec<Value>,
    /// The state that it enters.
    pub to: Vec<Value>,
}

/// Lists the moves that a model can make.
pub struct Stepper<'a> {
    circuit: &'a mut Circuit,
    budget: &'a Budget,
    /// It picks among the possible moves. Without it, the first values of each type are preferred.
    random: Option<fastrand::Rng>,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(circuit: &'a mut Circuit, budget: &'a Budget, seed: Option<u64>) -> Stepper<'a> {
        Stepper { circuit, budget, random: seed.map(fastrand::Rng::with_seed) }
    }

    /// Up to `limit` different moves from the state `from`, or starts without one, that satisfy `constraint`.
    /// For a start, the constraint is about the state entered; for a move, `next` is.
    pub fn moves(
        &mut self,
        from: Option<&[Value]>,
        constraint: Option<&Formula>,
        limit: usize,
    ) -> Result<Vec<Move>, Error> {
        let Circuit { model, encoder, aig, encoded, .. } = &mut *self.circuit;
        let mut given = match from {
            None => encoded.initial_conjuncts(aig),
            Some(state) => [encoded.step_conjuncts(aig), encoder.state_pattern(model, state)].concat(),
        };
        if let Some(constraint) = constraint {
            if constraint.uses(Uses::LTL | Uses::CTL | Uses::EDGE) {
                let error = Diagnostic::new(constraint.span(), "a constraint on a move cannot speak of other steps");
                return Err(Error::Invalid(error.into()));
            }
            given.push(encoder.condition(model, aig, &constraint.over(model.signature())));
        }
        faults::rule_out(model, encoder, aig, &self.budget.meter())?;

        let mut chosen_bits = Vec::new();
        for (register, variable) in encoder.registers.iter().zip(&model.variables) {
            if variable.role != Role::Input || from.is_some() {
                chosen_bits.extend(register.bits[usize::from(from.is_some())].iter().rev());
            }
        }

        let mut solver = Solver::new(&self.budget.meter());
        for lit in given {
            solver.require(aig, lit);
        }
        let mut moves = Vec::new();
        while moves.len() < limit {
            let Some(found) = self.another_move(&mut solver, &chosen_bits, from.is_some())? else { break };
            moves.push(found);
        }
        Ok(moves)
    }

    /// A move that the solver allows, which it then rules out.
    fn another_move(&mut self, solver: &mut Solver, chosen_bits: &[Lit], has_source: bool) -> Searched<Option<Move>> {
        let Circuit { encoder, aig, .. } = &*self.circuit;
        let mut preferences: Vec<Lit> = chosen_bits.iter().map(|&bit| !bit).collect();
        if let Some(random) = &mut self.random {
            for preference in &mut preferences {
                *preference = preference.negated_if(!random.bool());
            }
            random.shuffle(&mut preferences);
        }
        while solver.solve(aig, preferences.iter().copied())? == Sat::No {
            let Some(last) = preferences.iter().rposition(|&lit| solver.needed(lit)) else { return Ok(None) };
            preferences.remove(last);
        }

        let mut solution = faults::solution(solver, aig);
        let from = if has_source { encoder.decode(false, |bit| solution.get(aig, bit)) } else { Vec::new() };
        let to = encoder.decode(has_source, |bit| solution.get(aig, bit));

        let differs: Vec<Lit> = chosen_bits.iter().map(|&bit| bit.negated_if(solution.get(aig, bit))).collect();
        solver.add_clause(aig, differs);
        Ok(Some(Move { from, to }))
    }
}
