//! A model and the formulas about it as one circuit, and the way back from its bits to values.

use rustc_hash::FxHashMap;

use super::faults;
use super::options::Budget;
use super::query::{Error, Lowered};
use crate::budget::Stop;
use crate::circuit::{Aig, BitTrace, Formulas, Leaf, Lit, Rewrite, System, Tree, Valuation, Walker};
use crate::encode::{Encoder, encode};
use crate::model::{Formula, Logic, Model, Trace, Uses, without_edges};
use crate::reduce::{Restorer, simplify};
use crate::syntax::{Expr, Op, VarId};
use crate::temporal::{Lowering, Observers};

/// Over this bound, a formula is worth restating so that it reads only states.
const LONG_BOUND: u32 = 50;

pub struct Circuit {
    pub model: Model,
    pub aig: Aig,
    pub encoder: Encoder,
    /// The model as encoded, with a latch for every bit of every state variable.
    pub encoded: System,
    /// The model without its constant and equivalent latches. Formulas are lowered onto this.
    pub simplified: System,
    simplifications: [Rewrite; 2],
    /// The latches with which formulas look back.
    pub observers: Observers,
    pub formulas: Formulas,
    restorer: Restorer,
    /// Why encoding a formula was broken off. What the encoder remembers cannot be trusted after that.
    pub damage: Option<Stop>,
}

impl Circuit {
    /// Encodes the model. It is refused if an assignment or a constraint can be without a value.
    pub fn new(model: Model, budget: &Budget) -> Result<Circuit, Error> {
        let place = model.variables.first().map(|variable| variable.span).unwrap_or_default();
        let unfinished = |stop| Error::unfinished(place, "the model was not encoded", stop);

        let mut aig = Aig::default();
        let mut encoding = aig.within(budget.meter(), |aig| encode(&model, aig)).map_err(unfinished)?;
        faults::rule_out(&model, &mut encoding.encoder, &mut aig, &budget.meter())?;
        let simpler = aig.within(budget.meter(), |aig| simplify(aig, &encoding.system, &encoding.derived));
        let (mut simplified, mut simplifications) = simpler.map_err(unfinished)?;

        let mut observers = Observers::default();
        for (demand, answer) in encoding.compassion {
            // What recurs on steps also recurs, one step later, in states.
            let [demand, answer] = [demand, answer].map(|lit| {
                let lit = simplify_lit(&mut simplifications, &mut aig, lit);
                if Walker::default().reads_step(&aig, lit) { observers.yesterday(&mut aig, lit) } else { lit }
            });
            simplified.compassion.push((demand, answer));
        }

        Ok(Circuit {
            model,
            aig,
            encoder: encoding.encoder,
            encoded: encoding.system,
            simplified,
            simplifications,
            observers,
            formulas: Formulas::default(),
            restorer: Restorer::default(),
            damage: None,
        })
    }

    pub fn set_variable_order(&mut self, order: &[(VarId, Option<u32>)]) {
        let places: FxHashMap<(u32, Option<u32>), u32> =
            order.iter().map(|&(var, bit)| (var.0, bit)).zip(0..).collect();
        let place = |leaf: &Leaf| {
            [Some(leaf.bit), None, Some(0)].into_iter().find_map(|bit| places.get(&(leaf.register, bit)).copied())
        };
        self.aig.annotate(|leaf| leaf.place = place(leaf));
    }

    /// Lowers a formula. Whether its conditions always have a value is left to [`Circuit::rule_out_faults`].
    pub fn lower(&mut self, formula: &Formula, budget: &Budget) -> Result<Lowered, Error> {
        let plain = without_edges(&formula.over(self.model.signature()), Some(&self.model))?;
        let unfinished = |stop| Error::unfinished(formula.span(), "this was not encoded", stop);
        if let Some(stop) = self.damage.clone() {
            return Err(unfinished(stop));
        }

        let mut aig = std::mem::take(&mut self.aig);
        let lowered = aig.within(budget.meter(), |aig| self.lower_plain(aig, &plain, formula.logic()));
        self.aig = aig;
        self.damage = lowered.clone().err();
        lowered.map_err(unfinished)
    }

    /// Refuses every condition encoded so far that can be without a value.
    pub fn rule_out_faults(&mut self, budget: &Budget) -> Result<(), Error> {
        faults::rule_out(&self.model, &mut self.encoder, &mut self.aig, &budget.meter())
    }

    fn lower_plain(&mut self, aig: &mut Aig, expr: &Expr, logic: Logic) -> Lowered {
        let Circuit { model, encoder, simplifications, observers, formulas, .. } = self;
        let reads_move = || model.first_use(expr, Uses::MOVE).is_some();
        let mut condition = |aig: &mut Aig, expr: &Expr| {
            let lit = encoder.condition(model, aig, expr);
            simplify_lit(simplifications, aig, lit)
        };

        match logic {
            Logic::Invariant => {
                let bad = !condition(aig, expr);
                Lowered::Invariant { bad: if reads_move() { observers.yesterday(aig, bad) } else { bad } }
            }
            Logic::Compute => {
                let mut lowering = Lowering::new(aig, formulas, observers, &mut condition);
                let from = lowering.tree(&expr.args()[0]);
                let to = lowering.tree(&expr.args()[1]);
                Lowered::Distance { from, to, longest: *expr.op() == Op::Longest }
            }
            Logic::Ltl => {
                let mut lowering = Lowering::new(aig, formulas, observers, &mut condition);
                let [holds, fails] = lowering.path(expr);
                // A monitor would have to count the whole bound, while fixpoints over states soon repeat.
                let over_states = if has_long_bound(expr) && reads_move() { lowering.over_states(fails) } else { None };
                Lowered::Ltl { holds, fails, over_states }
            }
            Logic::Ctl => {
                let mut lowering = Lowering::new(aig, formulas, observers, &mut condition);
                let holds = lowering.tree(expr);
                Lowered::Ctl { fails: lowering.grow(Tree::Not(holds)) }
            }
        }
    }

    /// A run of `system` in the model's values, and the first step on which `resting` holds, if there is one.
    pub fn decode(&mut self, system: &System, resting: Option<Lit>, bits: &BitTrace) -> (Trace, Option<usize>) {
        let Circuit { aig, encoder, simplifications, restorer, model, .. } = self;
        for &bit in encoder.registers.iter().flat_map(|register| &register.bits[0]) {
            simplify_lit(simplifications, aig, bit);
        }
        let image = |bit: Lit| {
            let image = simplifications.iter().try_fold(bit, |bit, rewrite| rewrite.image(bit));
            image.expect("every bit of a variable has just been simplified")
        };
        let restored = restorer.restore(aig, system, bits, |valuation: &mut Valuation| {
            let rests = resting.is_some_and(|resting| valuation.get(aig, resting));
            (encoder.decode(false, |bit| valuation.get(aig, image(bit))), rests)
        });

        let mut drifting = Vec::new();
        if let (Some((beyond, _)), Some(start)) = (&restored.overshoot, restored.loop_start) {
            let (at_start, _) = &restored.steps[start];
            drifting.extend(model.state_variables().filter(|var| beyond[var.index()] != at_start[var.index()]));
        }
        let rests_from = restored.steps.iter().position(|(_, rests)| *rests);
        let steps = restored.steps.into_iter().map(|(values, _)| values).collect();

        let trace = Trace { drifting, ..Trace::new(model.signature().clone(), steps, restored.loop_start) }.tightened();
        let rests_from = rests_from.map(|step| step.min(trace.steps.len() - 1));
        (trace, rests_from)
    }
}

fn has_long_bound(expr: &Expr) -> bool {
    expr.any(&|op| matches!(op, Op::Temporal(found) if found.window.is_some_and(|window| window.to > LONG_BOUND)))
}

fn simplify_lit(simplifications: &mut [Rewrite; 2], aig: &mut Aig, lit: Lit) -> Lit {
    simplifications.iter_mut().fold(lit, |lit, rewrite| rewrite.apply(aig, lit))
}
