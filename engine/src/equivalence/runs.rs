//! Asks which single runs exist when every signal is free, and so decides the obligations of `linear.rs`.

use super::form::atoms;
use super::linear::Obligation;
use crate::budget::{Searched, Stop};
use crate::check::{Checker, Error, Verdict};
use crate::model::{Evaluator, Formula, Logic, Value};
use crate::syntax::{Expr, Modality, Op};

/// With more valuations than this, the proof and the search give up.
const MAX_VALUATIONS: usize = 512;

/// One combination of truth values of the atoms.
pub struct Valuation {
    /// The truth of each atom, in the order of [`FreeRuns::atoms`].
    pub truths: Vec<bool>,
    /// A state in which the atoms have these values.
    pub state: Vec<Value>,
}

/// All runs over a signature, as one CTL formula sees them: it tells states apart only by its atoms.
pub struct FreeRuns<'a> {
    checker: &'a mut Checker,
    atoms: Vec<Expr>,
}

impl<'a> FreeRuns<'a> {
    /// `checker` has a model with no behaviour, over the signature of `ctl`.
    pub fn new(checker: &'a mut Checker, ctl: &Formula) -> FreeRuns<'a> {
        FreeRuns { checker, atoms: atoms(ctl.expr()) }
    }

    pub fn atoms(&self) -> &[Expr] {
        &self.atoms
    }

    pub fn meet_all(&mut self, obligations: &[Obligation]) -> Searched<bool> {
        for obligation in obligations {
            let violation = self.violation(obligation)?;
            if self.first_state(&violation)?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The valuations with which a run that satisfies `ltl` can start.
    pub fn starts(&mut self, ltl: &Expr) -> Searched<Vec<Valuation>> {
        Ok(self.enumerate_starts(ltl)?.0)
    }

    /// An LTL formula that no run satisfies if the obligation is met.
    fn violation(&mut self, obligation: &Obligation) -> Searched<Expr> {
        match obligation {
            Obligation::Either(left, right) => {
                let can_be_only_left = self.can_start(&left.and(&right.negated()))?;
                Ok(can_be_only_left.and(&right.and(&left.negated())))
            }
            Obligation::Wait { hold, goal, must_arrive } => {
                let modality = if *must_arrive { Modality::Until } else { Modality::WeakUntil };
                let whole = hold.temporal(None, modality, [hold.clone(), goal.clone()]);
                let waiting = self.can_start(&whole.and(&goal.negated()))?;

                let mut ways = vec![waiting.and(&hold.and(&whole.next()).negated())];
                if *must_arrive {
                    ways.push(waiting.always());
                }
                Ok(whole.and(&whole.beside(Op::Or, ways)))
            }
        }
    }

    /// The condition that holds in the states with which a run that satisfies `ltl` can start.
    fn can_start(&mut self, ltl: &Expr) -> Searched<Expr> {
        Ok(self.enumerate_starts(ltl)?.1)
    }

    /// Asks for a start unlike those found so far, until there is none. Returns them, and their disjunction.
    fn enumerate_starts(&mut self, ltl: &Expr) -> Searched<(Vec<Valuation>, Expr)> {
        let mut valuations = Vec::new();
        let mut cubes = vec![ltl.truth(false)];
        loop {
            let known = ltl.beside(Op::Or, cubes.iter().cloned());
            let Some(state) = self.first_state(&known.negated().and(ltl))? else {
                return Ok((valuations, known));
            };
            if valuations.len() == MAX_VALUATIONS {
                return Err(Stop::Unsupported("the formulas have too many different conditions"));
            }

            let mut evaluator = Evaluator::new(self.checker.model(), &state, &[]);
            let mut truths = Vec::new();
            let mut literals = Vec::new();
            for atom in &self.atoms {
                // The checker has refused any formula with a condition that can be without a value.
                let truth =
                    evaluator.truth(atom).map_err(|_| Stop::Internal("a condition has no value".to_string()))?;
                truths.push(truth);
                literals.push(if truth { atom.clone() } else { atom.negated() });
            }
            drop(evaluator);

            cubes.push(ltl.beside(Op::And, literals));
            valuations.push(Valuation { truths, state });
        }
    }

    /// The first state of some run that satisfies `ltl`.
    fn first_state(&mut self, ltl: &Expr) -> Searched<Option<Vec<Value>>> {
        let negation = Formula::trusted(self.checker.model().signature(), ltl.negated(), Logic::Ltl);
        let queries = self.checker.prepare([&negation]).map_err(|error| match error {
            Error::Stopped(stop) => stop,
            Error::Invalid(errors) => Stop::Internal(format!("a derived formula was refused: {errors}")),
        })?;

        match &self.checker.check(&queries)[&negation] {
            Verdict::Holds(_) => Ok(None),
            Verdict::Fails(found) => Ok(Some(found.trace().steps.state(0))),
            Verdict::Unknown(stop) => Err(stop.clone()),
            Verdict::Distance(_) => unreachable!("only COMPUTE asks for a distance"),
        }
    }
}
