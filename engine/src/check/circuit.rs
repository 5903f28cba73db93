//! A model and the formulas about it as one circuit, and the way back from its bits to values.

use rustc_hash::FxHashMap;

use super::faults;
use super::options::Budget;
use super::query::{Error, Lowered};
use super::unseen::Cut;
use super::watch::{Condition, Watch};
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Aig, BitTrace, Formulas, Leaf, LeafKind, Lit, PathId, Rewrite, System, Tree, Valuation, Walker};
use crate::encode::{Encoder, encode};
use crate::model::{Formula, Logic, Model, Steps, Trace, Uses, without_edges};
use crate::reduce::{Restored, Restorer, simplify};
use crate::stack::deep;
use crate::syntax::{Expr, Op, VarId};
use crate::temporal::{Lowering, Monitor, Observers};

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
        self.encoding(formula, budget, |this, aig| this.lower_plain(aig, &plain, formula.logic(), None))
    }

    /// Lowers a formula once more, for runs that are cut short.
    ///
    /// What is constant in the model must not be folded away here: `X ack` would be false at once where `ack` is never
    /// true, although it reads a step that the run does not have.
    pub fn lower_cut_short(&mut self, formula: &Formula, cut: Cut, budget: &Budget) -> Result<Lowered, Error> {
        let plain = without_edges(&formula.over(self.model.signature()), Some(&self.model))?;
        let risks = self.encoder.risks.len();
        let lowered =
            self.encoding(formula, budget, |this, aig| this.lower_plain(aig, &plain, formula.logic(), Some(cut)));
        self.encoder.risks.truncate(risks);
        lowered
    }

    /// The monitor of an LTL formula, which has yet to be trimmed.
    pub fn watch(&mut self, formula: &Formula, budget: &Budget) -> Result<Watch, Error> {
        let plain = without_edges(&formula.over(self.model.signature()), Some(&self.model))?;
        self.encoding(formula, budget, |this, aig| {
            let Circuit { model, encoder, simplifications, formulas, .. } = this;
            let mut conditions: Vec<Condition> = Vec::new();
            let mut leaves = FxHashMap::default();
            let mut leaf_for = |aig: &mut Aig, expr: &Expr| {
                *leaves.entry(expr.clone()).or_insert_with(|| {
                    let reads_input = model.first_use(expr, Uses::INPUT).is_some();
                    let reads_next = model.first_use(expr, Uses::NEXT).is_some();
                    let leaf = aig.add_free(LeafKind::Input);
                    conditions.push(Condition {
                        expr: expr.clone(),
                        leaf,
                        actual: Lit::FALSE,
                        reads_input,
                        reads_next,
                    });
                    leaf
                })
            };
            let mut wholes = Vec::new();
            let mut abstracted = |aig: &mut Aig, expr: &Expr| {
                wholes.push(expr.clone());
                over_parts(model, aig, expr, &mut leaf_for)
            };
            let mut observers = Observers::default();
            let [holds, _] = Lowering::new(aig, formulas, &mut observers, &mut abstracted).path(&plain);

            // A part alone may lack a value where the whole does not, so only the whole is a risk.
            for whole in &wholes {
                encoder.condition(model, aig, whole);
            }
            let risks = encoder.risks.len();
            for condition in &mut conditions {
                let actual = encoder.condition(model, aig, &condition.expr);
                condition.actual = simplify_lit(simplifications, aig, actual);
            }
            encoder.risks.truncate(risks);

            let Monitor { mut system, is_deterministic, .. } = Monitor::new(aig, formulas, holds);
            system.latches.extend(observers.latches);
            Watch { formula: formula.clone(), conditions, system, is_deterministic }
        })
    }

    /// `violation` over atoms that read only states, if it can be put so.
    pub fn over_states(&mut self, violation: PathId) -> Option<PathId> {
        let mut no_condition = |_: &mut Aig, _: &Expr| unreachable!("a lowered formula has no condition left");
        Lowering::new(&mut self.aig, &mut self.formulas, &mut self.observers, &mut no_condition).over_states(violation)
    }

    /// Runs `build`, which encodes `formula`, within the budget.
    fn encoding<T>(
        &mut self,
        formula: &Formula,
        budget: &Budget,
        build: impl FnOnce(&mut Circuit, &mut Aig) -> T,
    ) -> Result<T, Error> {
        let unfinished = |stop| Error::unfinished(formula.span(), "this was not encoded", stop);
        if let Some(stop) = self.damage.clone() {
            return Err(unfinished(stop));
        }

        let mut aig = std::mem::take(&mut self.aig);
        let built = aig.within(budget.meter(), |aig| build(self, aig));
        self.aig = aig;
        self.damage = built.as_ref().err().cloned();
        built.map_err(unfinished)
    }

    /// Refuses every condition encoded so far that can be without a value.
    pub fn rule_out_faults(&mut self, budget: &Budget) -> Result<(), Error> {
        faults::rule_out(&self.model, &mut self.encoder, &mut self.aig, &budget.meter())
    }

    fn lower_plain(&mut self, aig: &mut Aig, expr: &Expr, logic: Logic, cut: Option<Cut>) -> Lowered {
        let Circuit { model, encoder, simplified, simplifications, observers, formulas, .. } = self;
        let reads_move = || model.first_use(expr, Uses::MOVE).is_some();
        let mut condition = |aig: &mut Aig, expr: &Expr| {
            let lit = encoder.condition(model, aig, expr);
            match cut {
                Some(cut) => simplify_before_cut(simplifications, aig, lit, cut),
                None => simplify_lit(simplifications, aig, lit),
            }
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
                // No input is given at a dead end. A count could not tell which of the earlier ones are still known.
                lowering.may_count_back = simplified.trans.is_empty() || model.first_use(expr, Uses::INPUT).is_none();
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

    /// A run of `system` in the model's values, and for each of `marks` the first step on which it holds, if any.
    pub fn decode<const N: usize>(
        &mut self,
        system: &System,
        marks: [Lit; N],
        bits: &BitTrace,
        meter: &Meter,
    ) -> Searched<(Trace, [Option<usize>; N])> {
        let Circuit { aig, encoder, simplifications, restorer, model, .. } = self;
        for &bit in encoder.registers.iter().flat_map(|register| &register.bits[0]) {
            simplify_lit(simplifications, aig, bit);
        }
        let image = |bit: Lit| {
            let image = simplifications.iter().try_fold(bit, |bit, rewrite| rewrite.image(bit));
            image.expect("every bit of a variable has just been simplified")
        };

        let mut steps = Steps::new(model);
        let mut firsts = [None; N];
        let Restored { length, loop_start } =
            restorer.restore(aig, system, bits, |step, valuation: &mut Valuation| {
                for (first, &mark) in firsts.iter_mut().zip(&marks) {
                    if first.is_none() && valuation.get(aig, mark) {
                        *first = Some(step);
                    }
                }
                steps.push(&encoder.decode(false, |bit| valuation.get(aig, image(bit))));
                meter.check_when_long(step, model.variables.len())
            })?;

        let mut drifting = Vec::new();
        if let Some(start) = loop_start
            && steps.len() > length
        {
            drifting.extend(model.state_variables().filter(|&var| steps.value(length, var) != steps.value(start, var)));
        }
        steps.truncate(length);

        let trace = Trace { drifting, ..Trace::of(model.signature().clone(), steps, loop_start) };
        Ok((trace, firsts.map(|first| first.filter(|&step| step < length))))
    }
}

/// A condition as a circuit over `part`, which is asked for its largest parts that read only the state or have no
/// connective on top. A negation is always looked through.
fn over_parts(model: &Model, aig: &mut Aig, expr: &Expr, part: &mut impl FnMut(&mut Aig, &Expr) -> Lit) -> Lit {
    let reads_move = || model.first_use(expr, Uses::MOVE).is_some();
    match expr.op() {
        Op::Bool(truth) => Lit::constant(*truth),
        Op::Not => !deep(|| over_parts(model, aig, &expr.args()[0], part)),
        op @ (Op::And | Op::Or | Op::Implies) if reads_move() => {
            let mut operands = Vec::new();
            for (position, arg) in expr.args().iter().enumerate() {
                operands.push(deep(|| over_parts(model, aig, arg, part)).negated_if(op.negates(position)));
            }
            if *op == Op::And { aig.all(operands) } else { aig.any(operands) }
        }
        _ => part(aig, expr),
    }
}

fn has_long_bound(expr: &Expr) -> bool {
    expr.any(&|op| matches!(op, Op::Temporal(found) if found.window.is_some_and(|window| window.to > LONG_BOUND)))
}

/// Simplifies a condition without using what the model says about the steps beyond `cut`.
fn simplify_before_cut(simplifications: &mut [Rewrite; 2], aig: &mut Aig, lit: Lit, cut: Cut) -> Lit {
    let mut hiding = Rewrite::default();
    for (bit, leaf) in Walker::default().leaves(aig, [lit]) {
        if leaf.kind == LeafKind::Next && simplify_lit(simplifications, aig, bit) != bit {
            let any_value = aig.add_free(LeafKind::Choice);
            hiding.fix(bit, aig.mux(cut.is_last, any_value, bit));
        }
    }
    let hidden = hiding.apply(aig, lit);

    let simple = simplify_lit(simplifications, aig, hidden);
    if simple.is_constant() { cut.is_over.negated_if(simple == Lit::TRUE) } else { simple }
}

fn simplify_lit(simplifications: &mut [Rewrite; 2], aig: &mut Aig, lit: Lit) -> Lit {
    simplifications.iter_mut().fold(lit, |lit, rewrite| rewrite.apply(aig, lit))
}
