//! An LTL formula as an explicit Büchi automaton, for tools that take nothing else.
//!
//! The tableau has one acceptance condition for each until. A counter in the state degeneralizes them to one.

use rustc_hash::FxHashMap;

use super::lower::{Lowering, can_lower};
use super::observers::Observers;
use super::tableau::{Obligations, Tableau};
use crate::circuit::{Aig, Formulas, LeafKind, Lit, Path, PathId};
use crate::stack::deep;
use crate::syntax::{Expr, Op};

const MAX_WORK: usize = 5_000_000;

/// A Büchi automaton. It accepts the runs that pass through accepting states forever.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Buchi {
    /// Its states. It starts in the first.
    pub states: Vec<BuchiState>,
}

/// A state of a [`Buchi`] automaton.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuchiState {
    /// Whether a run that comes here infinitely often is accepted.
    pub is_accepting: bool,
    /// Each condition with the state that it leads to.
    pub edges: Vec<(Expr, usize)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    obligations: Obligations,
    /// How many of the untils have been fulfilled in turn since the automaton last accepted.
    level: usize,
}

impl Buchi {
    /// The automaton for the runs that satisfy the LTL formula `formula`.
    /// `None` if that looks back, has a temporal operand where only a value can stand, or needs over `max_states` states.
    pub fn of(formula: &Expr, max_states: usize) -> Option<Buchi> {
        if !can_lower(formula) {
            return None;
        }

        let mut aig = Aig::default();
        let mut formulas = Formulas::default();
        let mut observers = Observers::default();
        let mut leaves = FxHashMap::default();
        let mut condition = |aig: &mut Aig, expr: &Expr| circuit(aig, expr, &mut leaves);
        let [root, _] = Lowering::new(&mut aig, &mut formulas, &mut observers, &mut condition).path(formula);
        if !observers.latches.is_empty() {
            return None;
        }

        let atoms: FxHashMap<Lit, Expr> = leaves.into_iter().map(|(expr, leaf)| (leaf, expr)).collect();
        let mut untils = formulas.subpaths(root);
        untils.retain(|&id| matches!(formulas[id], Path::Until(..)));

        let mut tableau = Tableau { aig: &mut aig, formulas: &mut formulas, allowance: MAX_WORK };
        let initial = State { obligations: tableau.essential([root].into()), level: 0 };
        let mut numbers = FxHashMap::from_iter([(initial.clone(), 0)]);
        let mut found = vec![initial];
        let mut states = Vec::new();

        while let Some(state) = found.get(states.len()).cloned() {
            let is_accepting = state.level == untils.len();
            let first_awaited = if is_accepting { 0 } else { state.level };

            let mut edges = Vec::new();
            for transition in tableau.transitions(&state.obligations)? {
                let fulfilled = untils[first_awaited..].iter().take_while(|id| !transition.postponed.contains(id));
                let level = first_awaited + fulfilled.count();
                let successor = State { obligations: strictest(tableau.formulas, transition.next), level };
                let target = *numbers.entry(successor).or_insert_with_key(|successor| {
                    found.push(successor.clone());
                    found.len() - 1
                });

                let guard = tableau.aig.all(transition.guard);
                edges.push((expression(tableau.aig, guard, &atoms, formula), target));
            }

            states.push(BuchiState { is_accepting, edges });
            if found.len() > max_states {
                return None;
            }
        }
        Some(Buchi { states })
    }
}

/// `obligations` without the deadlines that an earlier one implies, and the waits that a longer one does.
fn strictest(formulas: &Formulas, obligations: Obligations) -> Obligations {
    let implies = |a: PathId, b: PathId| match (formulas[a], formulas[b]) {
        (Path::Countdown(a), Path::Countdown(b)) if (a.stay, a.exit, a.last) == (b.stay, b.exit, b.last) => {
            if a.last == a.exit { a.steps < b.steps } else { a.last == a.stay && a.steps > b.steps }
        }
        _ => false,
    };
    let is_implied = |id: PathId| obligations.iter().any(|&other| implies(other, id));
    obligations.iter().copied().filter(|&id| !is_implied(id)).collect()
}

/// Negations are looked through, so that a condition and its opposite are known to exclude each other.
fn circuit(aig: &mut Aig, expr: &Expr, leaves: &mut FxHashMap<Expr, Lit>) -> Lit {
    match (expr.op(), expr.args()) {
        (Op::Bool(truth), _) => Lit::constant(*truth),
        (Op::Not, [inner]) => !deep(|| circuit(aig, inner, leaves)),
        (op @ (Op::And | Op::Or), args) => {
            let parts: Vec<Lit> = args.iter().map(|arg| deep(|| circuit(aig, arg, leaves))).collect();
            if *op == Op::And { aig.all(parts) } else { aig.any(parts) }
        }
        _ => *leaves.entry(expr.clone()).or_insert_with(|| aig.add_free(LeafKind::Now)),
    }
}

/// `lit` as an expression with the span of `at`, in negation normal form.
fn expression(aig: &Aig, lit: Lit, atoms: &FxHashMap<Lit, Expr>, at: &Expr) -> Expr {
    if lit.is_constant() {
        return at.truth(lit == Lit::TRUE);
    }
    if let Some(atom) = atoms.get(&lit.positive()) {
        return if lit.is_negated() { atom.negated() } else { atom.clone() };
    }

    let (a, b) = aig.operands(lit).expect("every leaf of a guard is an atom");
    let sides = [a, b].map(|side| deep(|| expression(aig, side.negated_if(lit.is_negated()), atoms, at)));
    at.beside(if lit.is_negated() { Op::Or } else { Op::And }, sides)
}
