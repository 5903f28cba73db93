//! An LTL formula as an explicit automaton, for tools that take nothing else.

use rustc_hash::FxHashMap;

use super::moves::{Duties, Expansion};
use super::{Lowering, Observers};
use crate::circuit::{Aig, Formulas, LeafKind, Lit, Path, PathId};
use crate::stack::deep;
use crate::syntax::{Expr, Op};

const MAX_WORK: usize = 5_000_000;

/// It accepts the runs that pass through accepting states forever, and starts in its first state.
#[derive(Clone, Debug)]
pub struct Buchi {
    pub states: Vec<BuchiState>,
}

#[derive(Clone, Debug)]
pub struct BuchiState {
    pub is_accepting: bool,
    /// Each condition with the state that it leads to.
    pub edges: Vec<(Expr, usize)>,
}

impl Buchi {
    /// The automaton for the runs that satisfy `formula`. `None` if that looks back, or needs over `max_states` states.
    pub fn of(formula: &Expr, max_states: usize) -> Option<Buchi> {
        let (mut aig, mut formulas, mut observers) = (Aig::default(), Formulas::default(), Observers::default());
        let mut atoms = FxHashMap::default();
        let mut condition = |aig: &mut Aig, expr: &Expr| circuit(aig, expr, &mut atoms);
        let [root, _] = Lowering::new(&mut aig, &mut formulas, &mut observers, &mut condition).path(formula);
        observers.latches.is_empty().then_some(())?;
        let atoms: FxHashMap<Lit, Expr> = atoms.into_iter().map(|(expr, leaf)| (leaf, expr)).collect();
        let mut promises = formulas.subpaths(root);
        promises.retain(|&id| matches!(formulas[id], Path::Until(..)));

        // A state is its duties, and how many of the promises have been kept in turn since it last accepted.
        let mut expansion = Expansion { aig: &mut aig, formulas: &mut formulas, allowance: MAX_WORK };
        let mut found: Vec<(Duties, usize)> = vec![(expansion.essential([root].into()), 0)];
        let (mut numbers, mut states) = (FxHashMap::from_iter([(found[0].clone(), 0)]), Vec::new());
        while let Some((duties, kept)) = found.get(states.len()).cloned() {
            let (is_accepting, mut edges) = (kept == promises.len(), Vec::new());
            for step in expansion.moves(&duties)? {
                let open = (if is_accepting { 0 } else { kept }..promises.len())
                    .find(|&at| step.postponed.contains(&promises[at]));
                let target = *numbers
                    .entry((strictest(expansion.formulas, step.next), open.unwrap_or(promises.len())))
                    .or_insert_with_key(|state| {
                        found.push(state.clone());
                        found.len() - 1
                    });
                let guard = expansion.aig.all(step.guard);
                edges.push((expression(expansion.aig, guard, &atoms, formula), target));
            }
            states.push(BuchiState { is_accepting, edges });
            (found.len() <= max_states).then_some(())?;
        }
        Some(Buchi { states })
    }
}

/// `duties` without the deadlines that an earlier one implies, and the waits that a longer one does.
fn strictest(formulas: &Formulas, duties: Duties) -> Duties {
    let implies = |a: PathId, b: PathId| match (formulas[a], formulas[b]) {
        (Path::Countdown(a), Path::Countdown(b)) if (a.stay, a.exit, a.last) == (b.stay, b.exit, b.last) => {
            if a.last == a.exit { a.steps < b.steps } else { a.last == a.stay && a.steps > b.steps }
        }
        _ => false,
    };
    duties.iter().copied().filter(|&duty| !duties.iter().any(|&other| implies(other, duty))).collect()
}

/// Negations are looked through, so that a condition and its opposite are known to exclude each other.
fn circuit(aig: &mut Aig, expr: &Expr, atoms: &mut FxHashMap<Expr, Lit>) -> Lit {
    match (expr.op(), expr.args()) {
        (Op::Bool(truth), _) => Lit::constant(*truth),
        (Op::Not, [inner]) => !deep(|| circuit(aig, inner, atoms)),
        (op @ (Op::And | Op::Or), args) => {
            let parts: Vec<Lit> = args.iter().map(|arg| deep(|| circuit(aig, arg, atoms))).collect();
            if *op == Op::And { aig.all(parts) } else { aig.any(parts) }
        }
        _ => *atoms.entry(expr.clone()).or_insert_with(|| aig.add_free(LeafKind::Now)),
    }
}

fn expression(aig: &Aig, lit: Lit, atoms: &FxHashMap<Lit, Expr>, at: &Expr) -> Expr {
    match atoms.get(&lit.positive()) {
        _ if lit.is_constant() => at.beside(Op::Bool(lit == Lit::TRUE), []),
        Some(atom) if lit.is_negated() => atom.negated(),
        Some(atom) => atom.clone(),
        None => {
            let sides = aig.operands(lit).into_iter().flat_map(<[Lit; 2]>::from);
            let sides = sides.map(|side| deep(|| expression(aig, side.negated_if(lit.is_negated()), atoms, at)));
            at.beside(if lit.is_negated() { Op::Or } else { Op::And }, sides)
        }
    }
}
