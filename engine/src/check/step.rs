//! Single steps of the model, for simulation.

use super::{Checker, faults};
use crate::budget::Searched;
use crate::circuit::Lit;
use crate::model::{Checked, Formula, Value};
use crate::sat::{Sat, Solver};
use crate::syntax::ast::Role;

/// A step: the state that it leaves, with its inputs, and the state that it enters. A start leaves none.
#[derive(Clone, Debug)]
pub struct Move {
    pub from: Vec<Value>,
    pub to: Vec<Value>,
}

pub struct Stepper<'a> {
    checker: &'a mut Checker,
    /// Picks among the possible moves. Without it, the first values of each type are preferred.
    random: Option<fastrand::Rng>,
}

impl Checker {
    pub fn stepper(&mut self, seed: Option<u64>) -> Stepper<'_> {
        Stepper { checker: self, random: seed.map(fastrand::Rng::with_seed) }
    }
}

impl Stepper<'_> {
    /// Up to `limit` different moves from the state `from`, or starts without one, that satisfy `constraint`.
    /// For a start, the constraint is about the state entered; for a move, `next` is.
    pub fn moves(
        &mut self,
        from: Option<&[Value]>,
        constraint: Option<&Formula>,
        limit: usize,
    ) -> Checked<Searched<Vec<Move>>> {
        let Checker { model, encoder, aig, encoded, options, .. } = &mut *self.checker;
        let mut given = match from {
            None => encoded.initial_conjuncts(aig),
            Some(state) => [encoded.step_conjuncts(aig), encoder.state_pattern(model, state)].concat(),
        };
        given.extend(constraint.map(|constraint| encoder.condition(model, aig, constraint.expr())));
        faults::rule_out(model, encoder, aig, &options.budget())?;
        let is_chosen = |role| role != Role::Input || from.is_some();
        let registers = encoder.registers.iter().zip(&model.variables).filter(|(_, variable)| is_chosen(variable.role));
        let free: Vec<Lit> = registers
            .flat_map(|(register, _)| register.bits[usize::from(from.is_some())].iter().rev().copied())
            .collect();
        let mut solver = Solver::new(&options.budget());
        given.into_iter().for_each(|lit| solver.require(aig, lit));
        Ok(self.enumerate(&mut solver, &free, from.is_some(), limit))
    }

    fn enumerate(&mut self, solver: &mut Solver, free: &[Lit], has_source: bool, limit: usize) -> Searched<Vec<Move>> {
        let Checker { encoder, aig, .. } = &*self.checker;
        let mut moves = Vec::new();
        while moves.len() < limit {
            let mut wishes: Vec<Lit> =
                free.iter().map(|bit| bit.negated_if(self.random.as_mut().is_none_or(fastrand::Rng::bool))).collect();
            self.random.iter_mut().for_each(|random| random.shuffle(&mut wishes));
            while solver.solve(aig, wishes.iter().copied())? == Sat::No {
                let Some(last) = wishes.iter().rposition(|&wish| solver.needed(wish)) else { return Ok(moves) };
                wishes.remove(last);
            }
            let mut solution = faults::solution(solver, aig);
            let [from, to] = [false, has_source].map(|next| encoder.decode(next, |bit| solution.get(aig, bit)));
            moves.push(Move { from: if has_source { from } else { Vec::new() }, to });
            let differs: Vec<Lit> = free.iter().map(|&bit| bit.negated_if(solution.get(aig, bit))).collect();
            solver.add_clause(aig, differs);
        }
        Ok(moves)
    }
}
