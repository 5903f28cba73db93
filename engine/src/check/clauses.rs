//! Splits assumptions into clauses, and finds those that compete for an input.

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::Circuit;
use super::options::Budget;
use super::watch::{FreeSignals, Watch};
use crate::budget::Searched;
use crate::circuit::{LeafKind, Lit, Walker};
use crate::model::{Formula, Logic};
use crate::stack::deep;
use crate::syntax::ast::{Moment, Section};
use crate::syntax::{Expr, Modality, Op, Temporal, VarId};

/// Something that is taken for granted about runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Given {
    /// The one at this place among [`Semantics::assumptions`](crate::Semantics::assumptions).
    Assumption(usize),
    /// The one at this place among the model's FAIRNESS and JUSTICE constraints.
    Justice(usize),
    /// The one at this place among its COMPASSION constraints.
    Compassion(usize),
}

/// A conjunct of an assumption, or a fairness constraint.
pub struct Clause {
    pub source: Given,
    pub watch: Watch,
    /// Whether it reads a latch that is no input.
    pub reads_design: bool,
    /// Whether the design has a say in it or in a rival. If not, only the environment is to blame.
    pub involves_design: bool,
    /// The leaves of the inputs that it reads.
    pub inputs: Vec<Lit>,
    /// The other clauses whose inputs are tied to those, however distantly, if it involves the design.
    pub rivals: BTreeSet<usize>,
}

/// The clauses of all `assumptions`, and the fairness constraints that read a variable which they read.
pub fn clauses(circuit: &mut Circuit, assumptions: &[Watch], budget: &Budget) -> Searched<Vec<Clause>> {
    let clause = |source, watch| Clause {
        source,
        watch,
        reads_design: false,
        involves_design: false,
        inputs: Vec::new(),
        rivals: BTreeSet::new(),
    };
    let mut clauses = Vec::new();
    let mut unwatched = Vec::new();
    for (number, whole) in assumptions.iter().enumerate() {
        let parts = conjuncts(whole.formula.expr(), true);
        if parts.len() == 1 && !whole.conditions.iter().any(|condition| condition.reads_next) {
            clauses.push(clause(Given::Assumption(number), whole.clone()));
        } else {
            unwatched.extend(parts.iter().map(|part| (Given::Assumption(number), on_later_steps(part))));
        }
    }

    let model = &circuit.model;
    let assumed = model.support(assumptions.iter().map(|watch| watch.formula.expr()));
    for (number, condition) in model.constraints_in(Section::Justice).enumerate() {
        if !model.support([condition]).is_disjoint(&assumed) {
            unwatched.push((Given::Justice(number), condition.eventually().always()));
        }
    }

    for (number, (demand, answer)) in model.compassion.iter().enumerate() {
        if !model.support([answer]).is_disjoint(&assumed) {
            let [demand, answer] = [demand, answer].map(|condition| condition.eventually().always());
            unwatched.push((Given::Compassion(number), demand.implies(&answer)));
        }
    }

    let risks = circuit.encoder.risks.len();
    let mut watches = Vec::new();
    let mut sources = Vec::new();
    for (source, expr) in unwatched {
        let formula = Formula::trusted(circuit.model.signature(), expr, Logic::Ltl);
        watches.push(circuit.watch(&formula, budget).map_err(|error| error.into_stop())?);
        sources.push(source);
    }
    circuit.encoder.risks.truncate(risks);

    if !watches.is_empty() {
        let meter = budget.meter();
        let mut signals = FreeSignals::new(&circuit.model, &watches, &meter)?;
        for (source, mut watch) in sources.into_iter().zip(watches) {
            watch.trim(&mut circuit.aig, &mut signals, &meter)?;
            clauses.push(clause(source, watch));
        }
    }
    find_rivals(circuit, &mut clauses);
    Ok(clauses)
}

fn find_rivals(circuit: &Circuit, clauses: &mut [Clause]) {
    let Circuit { aig, simplified, model, .. } = circuit;
    let mut walker = Walker::default();
    let free: FxHashSet<Lit> = simplified.free_latches(aig).into_iter().collect();
    let current: FxHashMap<Lit, Lit> = simplified.latches.iter().map(|latch| (latch.next, latch.now)).collect();
    let constrained: FxHashSet<u32> =
        walker.leaves(aig, simplified.trans.iter().copied()).into_iter().map(|(_, leaf)| leaf.register).collect();

    // The circuit does not show a signal that the design keeps constant.
    let stepping = model.assignments.iter().filter(|assignment| assignment.moment != Moment::Init);
    let mut assigned: FxHashSet<VarId> = stepping.map(|assignment| assignment.var).collect();
    for leaf in free.iter().filter_map(|&latch| aig.leaf(latch)) {
        assigned.remove(&VarId(leaf.register));
    }

    for clause in clauses.iter_mut() {
        clause.involves_design = model.support([clause.watch.formula.expr()]).iter().any(|var| assigned.contains(var));
        for (lit, leaf) in walker.leaves(aig, clause.watch.conditions.iter().map(|found| found.actual)) {
            let lit = current.get(&lit).copied().unwrap_or(lit);
            let is_input = leaf.kind == LeafKind::Input || free.contains(&lit);
            if is_input {
                clause.inputs.push(lit);
            } else {
                clause.reads_design = true;
            }
            clause.involves_design |= !is_input || constrained.contains(&leaf.register);
        }
    }

    // Inputs are tied if one clause or one invariant reads them, or if one is the other registered.
    let mut ties: Vec<Vec<Lit>> = clauses.iter().map(|clause| clause.inputs.clone()).collect();
    for &invariant in &simplified.known {
        ties.push(
            walker.leaves(aig, [invariant]).into_iter().map(|(lit, _)| lit).filter(|lit| free.contains(lit)).collect(),
        );
    }
    for latch in simplified.latches.iter().filter(|latch| free.contains(&latch.now)) {
        ties.push(walker.leaves(aig, latch.step).into_iter().map(|(lit, _)| lit).chain([latch.now]).collect());
    }
    let mut tied = UnionFind::<usize>::new(aig.len());
    for pair in ties.iter().flat_map(|tie| tie.windows(2)) {
        tied.union(pair[0].node(), pair[1].node());
    }

    let mut groups = FxHashMap::<usize, BTreeSet<usize>>::default();
    for (number, clause) in clauses.iter().enumerate() {
        if let Some(input) = clause.inputs.first() {
            groups.entry(tied.find_mut(input.node())).or_default().insert(number);
        }
    }
    for group in groups.values() {
        if group.iter().any(|&number| clauses[number].involves_design) {
            for &number in group {
                clauses[number].involves_design = true;
                clauses[number].rivals = group - &BTreeSet::from([number]);
            }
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

/// Formulas that together say that `expr` has this `truth`. Only a temporal formula is split.
fn conjuncts(expr: &Expr, truth: bool) -> Vec<Expr> {
    let signed = |expr: &Expr, truth: bool| if truth { expr.clone() } else { expr.negated() };
    if !expr.is_temporal() {
        return vec![signed(expr, truth)];
    }

    let truth_of = |position| truth != expr.op().negates(position);
    let of_operand = |position: usize| deep(|| conjuncts(&expr.args()[position], truth_of(position)));
    let positions = 0..expr.args().len();
    match (expr.op(), truth) {
        (Op::Not, _) | (Op::And, true) | (Op::Or | Op::Implies, false) => positions.flat_map(of_operand).collect(),
        (Op::Or | Op::Implies, true) | (Op::And, false) => {
            // Splitting more than one side would multiply the parts.
            let split = positions.clone().rfind(|&position| expr.args()[position].is_temporal());
            let split = split.expect("a temporal formula has a temporal operand");
            let others = positions.filter(|&position| position != split);
            let others: Vec<Expr> = others.map(|other| signed(&expr.args()[other], truth_of(other))).collect();
            let with_others = |part: Expr| others.iter().fold(part, |joined, other| other.or(&joined));
            of_operand(split).into_iter().map(with_others).collect()
        }
        (Op::Temporal(Temporal { modality: Modality::Next, .. }), _) => of_operand(0).iter().map(Expr::next).collect(),
        (Op::Temporal(Temporal { modality: Modality::Always, window: None, .. }), true)
        | (Op::Temporal(Temporal { modality: Modality::Eventually, window: None, .. }), false) => {
            of_operand(0).iter().map(Expr::always).collect()
        }
        _ => vec![signed(expr, truth)],
    }
}
