//! Safety monitors: circuits that tell, step by step, whether a run has broken an LTL formula.
//!
//! A run has broken it once no continuation at all, with every signal free, could meet it. That is a bad prefix in the
//! sense of Kupferman and Vardi, "Model Checking of Safety Properties" (2001), whose construction this follows: keep
//! only the states of the formula's automaton that still have an accepting run, and where it guesses, track the set of
//! states that it can be in.
//!
//! The automaton is built over a leaf for each condition, and not over the model's circuit for it. That circuit knows
//! the design: if `alarm` is never true there, `G (req -> F alarm)` would count as broken at the first `req`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::unseen::Blind;
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Aig, Latch, LeafKind, Lit, Rewrite, System, Valuation, Walker};
use crate::encode::{Encoder, encode};
use crate::model::{Abstraction, Formula, Model};
use crate::sat::{Sat, Solver};
use crate::search::fair_states;
use crate::syntax::Expr;

/// With more combinations of its conditions than this, a monitor takes them all to be possible. It may then notice
/// later that a run has broken its formula, so that more runs are judged and none fewer.
const MAX_COMBINATIONS: usize = 1024;

/// The most transitions of an automaton whose sets of states are tracked.
const MAX_TRANSITIONS: usize = 20_000;
const TOO_LARGE: Stop = Stop::Unsupported("an assumption has too many states to follow step by step");

/// One of the largest parts of a formula that have no temporal operator.
#[derive(Clone)]
pub struct Condition {
    pub expr: Expr,
    /// The leaf that stands for it in the monitor.
    pub leaf: Lit,
    /// Its circuit in the model.
    pub actual: Lit,
    pub reads_input: bool,
    pub reads_next: bool,
}

/// The monitor of one formula.
#[derive(Clone)]
pub struct Watch {
    pub formula: Formula,
    pub conditions: Vec<Condition>,
    /// Its fair runs are those that satisfy the formula. Once it is trimmed, it can take a step exactly if that step
    /// leaves the formula unbroken.
    pub system: System,
    /// Whether it never guesses.
    pub is_deterministic: bool,
}

/// The signals with nothing but their types, and each definition of the design as one more of them.
pub struct FreeSignals {
    model: Model,
    aig: Aig,
    encoder: Encoder,
    /// For each bit of the state, its next value.
    next_bits: FxHashMap<Lit, Lit>,
}

impl FreeSignals {
    pub fn new(model: &Model, watches: &[Watch], meter: &Meter) -> Searched<FreeSignals> {
        let abstraction = Abstraction::new(model.signature(), watches.iter().map(|watch| &watch.formula));
        let model = Model::free(abstraction.signature().clone());
        let mut aig = Aig::default();
        let encoding = aig.within(meter.clone(), |aig| encode(&model, aig))?;
        let next_bits = encoding.system.latches.iter().map(|latch| (latch.now, latch.next)).collect();
        Ok(FreeSignals { model, aig, encoder: encoding.encoder, next_bits })
    }

    /// The combinations of values that `earlier` can have on one step and `later` on the next, in that order, unless
    /// there are too many.
    fn combinations(
        &mut self,
        earlier: &[&Condition],
        later: &[Condition],
        meter: &Meter,
    ) -> Searched<Option<Vec<Vec<bool>>>> {
        let FreeSignals { model, aig, encoder, next_bits } = self;
        let conditions = earlier.iter().copied().chain(later);
        let mut lits: Vec<Lit> = aig.within(meter.clone(), |aig| {
            conditions.map(|condition| encoder.condition(model, aig, &condition.expr)).collect()
        })?;

        let leaves = Walker::default().leaves(aig, lits.iter().copied());
        let registers: FxHashSet<u32> = leaves.iter().map(|(_, leaf)| leaf.register).collect();
        let relevant = encoder.in_bounds.iter().filter(|(register, _)| registers.contains(register));
        let bounds: Vec<Lit> = relevant.map(|&(_, in_bounds)| in_bounds).collect();

        let mut one_step_on = Rewrite::default();
        for (bit, _) in Walker::default().leaves(aig, lits.iter().chain(&bounds).copied()) {
            let next = next_bits.get(&bit).copied().unwrap_or_else(|| aig.add_free(LeafKind::Choice));
            one_step_on.fix(bit, next);
        }
        for lit in &mut lits[earlier.len()..] {
            *lit = one_step_on.apply(aig, *lit);
        }

        let mut solver = Solver::new(meter);
        for in_bounds in bounds {
            let still_in_bounds = one_step_on.apply(aig, in_bounds);
            solver.require(aig, in_bounds);
            solver.require(aig, still_in_bounds);
        }
        solutions(&mut solver, aig, &[], &lits, MAX_COMBINATIONS)
    }
}

impl Watch {
    /// Forbids the steps after which the formula can no longer be met.
    pub fn trim(&mut self, aig: &mut Aig, signals: &mut FreeSignals, meter: &Meter) -> Searched<()> {
        let mut looking_ahead: Vec<&Condition> = self.conditions.iter().filter(|found| found.reads_next).collect();
        if self.system.latches.is_empty() && looking_ahead.is_empty() {
            return Ok(());
        }
        let mut combinations = signals.combinations(&looking_ahead, &self.conditions, meter)?;
        if combinations.is_none() && !looking_ahead.is_empty() {
            looking_ahead.clear();
            combinations = signals.combinations(&[], &self.conditions, meter)?;
        }

        // A condition on the next state limits those of the next step, so its value is remembered.
        let mut anywhere = self.system.clone();
        let mut leaves = Vec::new();
        for condition in looking_ahead {
            let memory = Latch { step: Some(condition.leaf), ..Latch::single(aig, false) };
            leaves.push(memory.now);
            anywhere.latches.push(memory);
        }
        leaves.extend(self.leaves());
        if let Some(combinations) = combinations {
            let cubes: Vec<Lit> = combinations.iter().map(|values| aig.all(literals(&leaves, values))).collect();
            anywhere.trans.push(aig.any(cubes));
        }

        // From any state at all, which spares a walk through every step of a long deadline.
        for latch in &mut anywhere.latches {
            latch.init = None;
        }
        let mut one_step_on = anywhere.one_step_on();
        let is_live = fair_states(aig, anywhere, &FxHashSet::default(), meter)?;

        let stays_live = one_step_on.apply(aig, is_live);
        if stays_live != Lit::TRUE {
            self.system.trans.push(stays_live);
        }
        Ok(())
    }

    /// The monitor beside the model. A condition that reads what is not seen may have any value.
    pub fn beside_model(&self, aig: &mut Aig, blind: Blind) -> System {
        let mut rewrite = self.substitution(aig, blind);
        self.system.map(|lit| rewrite.apply(aig, lit))
    }

    /// A deterministic monitor beside the model, with a latch for each state that this one can be in: the subset
    /// construction. The run has broken the formula once no latch is set.
    pub fn subsets(&self, aig: &mut Aig, meter: &Meter) -> Searched<Vec<Latch>> {
        let state: Vec<Lit> = self.system.latches.iter().map(|latch| latch.now).collect();
        let leaves = self.leaves();
        let outcome = [leaves.clone(), self.steps()].concat();
        let mut solver = Solver::new(meter);
        for &constraint in &self.system.trans {
            solver.require(aig, constraint);
        }

        let start: Vec<bool> = self.system.latches.iter().map(|latch| latch.init == Some(Lit::TRUE)).collect();
        let mut latches = vec![Latch { step: Some(Lit::FALSE), ..Latch::single(aig, true) }];
        let mut numbers = FxHashMap::from_iter([(start.clone(), 0)]);
        let mut pending = vec![start];
        let mut room = MAX_TRANSITIONS;
        let mut rewrite = self.substitution(aig, Blind::default());
        while let Some(source) = pending.pop() {
            let is_here = latches[numbers[&source]].now;
            let transitions = solutions(&mut solver, aig, &literals(&state, &source), &outcome, room)?;
            let transitions = transitions.ok_or(TOO_LARGE)?;
            room -= transitions.len();

            for transition in transitions {
                let (values, target) = transition.split_at(leaves.len());
                let number = *numbers.entry(target.to_vec()).or_insert_with(|| {
                    latches.push(Latch { step: Some(Lit::FALSE), ..Latch::single(aig, false) });
                    pending.push(target.to_vec());
                    latches.len() - 1
                });
                let guard = aig.all(literals(&leaves, values));
                let guard = rewrite.apply(aig, guard);
                let is_taken = aig.and(is_here, guard);
                latches[number].step = latches[number].step.map(|otherwise| aig.or(otherwise, is_taken));
            }
        }
        Ok(latches)
    }

    fn leaves(&self) -> Vec<Lit> {
        self.conditions.iter().map(|condition| condition.leaf).collect()
    }

    fn steps(&self) -> Vec<Lit> {
        self.system.latches.iter().map(|latch| latch.step.expect("a monitor's latches have functions")).collect()
    }

    fn substitution(&self, aig: &mut Aig, blind: Blind) -> Rewrite {
        let mut rewrite = Rewrite::default();
        for condition in &self.conditions {
            let mut value = condition.actual;
            let lacks_input = if condition.reads_input { blind.to_inputs } else { Lit::FALSE };
            let lacks_next = if condition.reads_next { blind.to_next_values } else { Lit::FALSE };
            let is_blind = aig.or(lacks_input, lacks_next);
            if is_blind != Lit::FALSE {
                let any_value = aig.add_free(LeafKind::Choice);
                value = aig.mux(is_blind, any_value, value);
            }
            rewrite.fix(condition.leaf, value);
        }
        rewrite
    }
}

/// The literals that hold where `lits` have these values.
fn literals(lits: &[Lit], values: &[bool]) -> Vec<Lit> {
    lits.iter().zip(values).map(|(lit, value)| lit.negated_if(!value)).collect()
}

/// Each combination of values that `lits` have in some solution with `given`, unless there are more than `most`.
fn solutions(
    solver: &mut Solver,
    aig: &Aig,
    given: &[Lit],
    lits: &[Lit],
    most: usize,
) -> Searched<Option<Vec<Vec<bool>>>> {
    let leaves = Walker::default().leaves(aig, lits.iter().copied());
    let mut valuation = Valuation::default();
    let mut found = Vec::new();
    while solver.solve(aig, given.iter().copied())? == Sat::Yes {
        if found.len() == most {
            return Ok(None);
        }
        valuation.restart(aig);
        for &(leaf, _) in &leaves {
            valuation.set(leaf, solver.value(leaf));
        }
        let values: Vec<bool> = lits.iter().map(|&lit| valuation.get(aig, lit)).collect();

        let this_one = given.iter().copied().chain(literals(lits, &values));
        solver.add_clause(aig, this_one.map(|lit| !lit));
        found.push(values);
    }
    Ok(Some(found))
}
