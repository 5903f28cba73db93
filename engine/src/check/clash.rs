//! Assumptions that the environment can keep one by one, but not together.
//!
//! A client that holds `req` until `ack`, and that drops `req` again and again, can do both only if the design answers.
//! Together the two assume what a requirement is there to prove: the specification is not well separated, in the words
//! of Klein and Pnueli, "Revisiting synthesis of GR(1) specifications" (2010).
//!
//! The monitors here give way instead. One is released for good on a step where some input would keep it, and some
//! would keep its rivals, but none does both. What it waits for is excused while its rivals rule that out.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::Circuit;
use super::options::Budget;
use super::runs::dead_ends;
use super::unseen::Blind;
use super::watch::{FreeSignals, Watch};
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, BitTrace, Latch, LeafKind, Lit, Rewrite, System, Walker};
use crate::model::Formula;
use crate::reduce::Cones;
use crate::stack::deep;
use crate::syntax::ast::Moment;
use crate::syntax::{Expr, Modality, Op, Temporal, VarId};

/// A conjunct of an assumption.
pub struct Clause {
    /// The number of that assumption.
    assumption: usize,
    pub watch: Watch,
    /// Whether the design has a say in it or in a rival, however distant. If not, only the environment is to blame.
    pub involves_design: bool,
    /// The other clauses that read one of the inputs that it reads, if it involves the design.
    pub rivals: BTreeSet<usize>,
}

/// How to see on a run that a clause has given way.
#[derive(Clone)]
pub struct Yield {
    /// The assumptions of the clause and of its rivals.
    pub assumptions: BTreeSet<usize>,
    /// A latch that stays set once the clause is released.
    pub is_released: Option<Lit>,
    /// For each thing that it waits for, a latch that says that it has just come.
    pub has_come: Vec<Lit>,
}

impl Yield {
    pub fn shows_on(&self, run: &BitTrace) -> bool {
        let cycle = &run.steps[run.loop_start.unwrap_or(run.steps.len() - 1)..];
        let recurs = |latch: &Lit| {
            let column = run.leaves.iter().position(|leaf| leaf == latch);
            column.is_some_and(|column| cycle.iter().any(|step| step[column]))
        };
        self.is_released.iter().any(recurs) || !self.has_come.iter().all(recurs)
    }
}

/// The clauses of all `assumptions`.
pub fn clauses(circuit: &mut Circuit, assumptions: &[Watch], budget: &Budget) -> Searched<Vec<Clause>> {
    let meter = budget.meter();
    let mut clauses = Vec::new();
    let mut signals = None;
    for (assumption, whole) in assumptions.iter().enumerate() {
        let parts = conjuncts(&whole.formula.sibling(on_later_steps(whole.formula.expr())));
        if parts == [whole.formula.clone()] {
            clauses.push(Clause { assumption, watch: whole.clone(), involves_design: false, rivals: BTreeSet::new() });
            continue;
        }
        for part in parts {
            let risks = circuit.encoder.risks.len();
            let mut watch = circuit.watch(&part, budget).map_err(|error| error.into_stop())?;
            circuit.encoder.risks.truncate(risks);

            let signals = match &mut signals {
                Some(signals) => signals,
                None => signals.insert(FreeSignals::new(&circuit.model, assumptions, &meter)?),
            };
            watch.trim(&mut circuit.aig, signals, &meter)?;
            clauses.push(Clause { assumption, watch, involves_design: false, rivals: BTreeSet::new() });
        }
    }

    find_rivals(circuit, &mut clauses);
    Ok(clauses)
}

fn find_rivals(circuit: &Circuit, clauses: &mut [Clause]) {
    let Circuit { aig, simplified: model, .. } = circuit;
    let stepping = circuit.model.assignments.iter().filter(|assignment| assignment.moment != Moment::Init);
    let assigned: FxHashSet<VarId> = stepping.map(|assignment| assignment.var).collect();

    let mut walker = Walker::default();
    let free: FxHashSet<Lit> = model.free_latches(aig).into_iter().collect();
    let constrained: FxHashSet<Lit> =
        walker.leaves(aig, model.trans.iter().copied()).into_iter().map(|(lit, _)| lit).collect();

    let mut readers = FxHashMap::<Lit, Vec<usize>>::default();
    let mut inputs = vec![Vec::new(); clauses.len()];
    let mut pending = Vec::new();
    for (number, clause) in clauses.iter().enumerate() {
        // The circuit does not show a signal that the design keeps constant.
        if circuit.model.support([clause.watch.formula.expr()]).iter().any(|var| assigned.contains(var)) {
            pending.push(number);
        }
        for (lit, leaf) in walker.leaves(aig, clause.watch.conditions.iter().map(|found| found.actual)) {
            let is_input = leaf.kind == LeafKind::Input || free.contains(&lit);
            if is_input {
                readers.entry(lit).or_default().push(number);
                inputs[number].push(lit);
            }
            if !is_input || constrained.contains(&lit) {
                pending.push(number);
            }
        }
    }

    while let Some(number) = pending.pop() {
        let clause = &mut clauses[number];
        if !clause.involves_design {
            clause.involves_design = true;
            clause.rivals = inputs[number].iter().flat_map(|input| &readers[input]).copied().collect();
            clause.rivals.remove(&number);
            pending.extend(&clause.rivals);
        }
    }
}

/// The formula with `X c` for `next(c)`, so that each input is constrained on the step that gives it.
fn on_later_steps(expr: &Expr) -> Expr {
    let looks_ahead = matches!(expr.op(), Op::Temporal(found) if !found.modality.is_past());
    if *expr.op() == Op::NextState {
        expr.args()[0].next()
    } else if expr.op().is_connective() || looks_ahead {
        deep(|| expr.with_args(expr.args().iter().map(on_later_steps)))
    } else {
        expr.clone()
    }
}

/// The temporal formulas that `formula` joins with `&`, at its top or under `G`.
fn conjuncts(formula: &Formula) -> Vec<Formula> {
    deep(|| match formula.expr().op() {
        Op::And if formula.expr().is_temporal() => formula.operands().iter().flat_map(conjuncts).collect(),
        Op::Temporal(Temporal { modality: Modality::Always, window: None, .. }) => {
            let inner = conjuncts(&formula.operands()[0]);
            if inner.len() == 1 { vec![formula.clone()] } else { inner.iter().map(Formula::always).collect() }
        }
        _ => vec![formula.clone()],
    })
}

/// Monitors for `clauses` that give way to the rivals which come before them in `order`.
pub fn yielding(
    circuit: &mut Circuit,
    clauses: &[Clause],
    order: &[usize],
    meter: &Meter,
) -> Searched<(Vec<Watch>, Vec<Yield>)> {
    let Circuit { aig, simplified, .. } = circuit;
    let monitors: Vec<System> = clauses.iter().map(|clause| clause.watch.beside_model(aig, Blind::default())).collect();
    let mut inputs = Inputs::new(aig, simplified, &monitors, meter);

    let mut watches: Vec<Watch> = clauses.iter().map(|clause| clause.watch.clone()).collect();
    let mut yields = Vec::new();
    // For each clause, that this step keeps it or that it is released.
    let mut is_met = FxHashMap::default();
    for &number in order {
        let is_kept = aig.all(monitors[number].trans.iter().copied());
        let earlier = aig.all(clauses[number].rivals.iter().filter_map(|rival| is_met.get(rival).copied()));
        let clashes = inputs.clash(aig, is_kept, earlier)?;

        let mut is_released = Lit::FALSE;
        let mut latch = None;
        if clashes != Lit::FALSE {
            let released = release(aig, &mut watches[number].system, clashes);
            is_released = released.step.expect("it has just been given a function");
            inputs.system.latches.push(released);
            latch = Some(released.now);
        }
        is_met.insert(number, aig.or(is_released, is_kept));

        let involved = clauses[number].rivals.iter().chain([&number]);
        let assumptions = involved.map(|&clause| clauses[clause].assumption).collect();
        yields.push(Yield { assumptions, is_released: latch, has_come: Vec::new() });
    }

    for (&number, signs) in order.iter().zip(&mut yields) {
        let rivals = aig.all(clauses[number].rivals.iter().map(|rival| is_met[rival]));
        let mut one_step_on = Rewrite::default();
        for latch in &monitors[number].latches {
            one_step_on.fix(latch.now, latch.step.expect("a monitor's latches have functions"));
        }

        let system = &mut watches[number].system;
        for (awaited, &on_model) in std::mem::take(&mut system.justice).into_iter().zip(&monitors[number].justice) {
            let ends_wait = one_step_on.apply(aig, on_model);
            let comes = aig.and(is_met[&number], ends_wait);
            let is_ruled_out = inputs.clash(aig, comes, rivals)?;
            if is_ruled_out == Lit::FALSE {
                system.justice.push(awaited);
                continue;
            }
            let has_come = Latch { step: Some(awaited), ..Latch::single(aig, false) };
            system.latches.push(has_come);
            system.compassion.push((!is_ruled_out, has_come.now));
            signs.has_come.push(has_come.now);
        }
    }

    yields.retain(|signs| signs.is_released.is_some() || !signs.has_come.is_empty());
    Ok((watches, yields))
}

/// Makes `monitor` allow everything from the first step with `condition` on. The latch remembers that.
fn release(aig: &mut Aig, monitor: &mut System, condition: Lit) -> Latch {
    let mut released = Latch::single(aig, false);
    let is_released = aig.or(released.now, condition);
    released.step = Some(is_released);

    for constraint in &mut monitor.trans {
        *constraint = aig.or(is_released, *constraint);
    }
    for latch in &mut monitor.latches {
        latch.step = latch.step.map(|step| aig.and(!is_released, step));
    }
    monitor.excuse(aig, is_released);
    monitor.latches.push(released);
    released
}

/// Asks what the inputs of one step can bring about. A variable that the model leaves free is an input too.
struct Inputs<'a> {
    /// The latches of the model and of the monitors, with no constraints.
    system: System,
    as_inputs: Rewrite,
    /// For each free latch, that the input in its place has a value of its variable.
    in_bounds: FxHashMap<Lit, Lit>,
    meter: &'a Meter,
}

impl<'a> Inputs<'a> {
    fn new(aig: &mut Aig, model: &System, monitors: &[System], meter: &'a Meter) -> Inputs<'a> {
        let mut system = System { latches: model.latches.clone(), bounds: model.bounds.clone(), ..System::default() };
        for monitor in monitors {
            system.latches.extend(&monitor.latches);
        }

        let free = model.free_latches(aig);
        let mut as_inputs = Rewrite::default();
        for &latch in &free {
            as_inputs.fix(latch, aig.add_free(LeafKind::Input));
        }
        let bounds: FxHashMap<u32, Lit> = model.bounds.iter().map(|bounds| (bounds.register, bounds.now)).collect();
        let mut in_bounds = FxHashMap::default();
        for latch in free {
            if let Some(&bound) = bounds.get(&aig.leaf(latch).expect("a latch is a leaf").register) {
                in_bounds.insert(latch, as_inputs.apply(aig, bound));
            }
        }
        Inputs { system, as_inputs, in_bounds, meter }
    }

    /// The states in which some inputs meet `one`, and some `other`, but none both.
    fn clash(&mut self, aig: &mut Aig, one: Lit, other: Lit) -> Searched<Lit> {
        if one.is_constant() || other.is_constant() {
            return Ok(Lit::FALSE);
        }
        let both = aig.and(one, other);
        let parts = [self.can_meet(aig, one)?, self.can_meet(aig, other)?, !self.can_meet(aig, both)?];
        Ok(aig.all(parts))
    }

    fn can_meet(&mut self, aig: &mut Aig, condition: Lit) -> Searched<Lit> {
        let mut constraints = vec![self.as_inputs.apply(aig, condition)];
        for (leaf, _) in Walker::default().leaves(aig, [condition]) {
            constraints.extend(self.in_bounds.get(&leaf));
        }

        self.system.trans = constraints;
        let mut cones = Cones::new(aig, &self.system);
        let cone = cones.of_constraints(false);
        let part = cones.part(&cone, false);
        Ok(!dead_ends(aig, &part, self.meter)?)
    }
}
