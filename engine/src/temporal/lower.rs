//! Lowers LTL and CTL to a few operators over literals. The plain past becomes latches.

use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Countdown, Formulas, Latch, Lit, Path, PathId, Tree, TreeId};
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Op, Quantifier, Temporal};

/// Up to this bound, a step-by-step formula is cheaper than a counter.
const UNROLLED: u32 = 2;

/// Latches that only watch the system. They never restrict it, so all properties can share them.
#[derive(Default)]
pub struct Observers {
    pub latches: Vec<Latch>,
    known: FxHashMap<(Lit, Option<Lit>), Lit>,
}

impl Observers {
    /// Holds if `lit` held on the step before.
    pub fn yesterday(&mut self, aig: &mut Aig, lit: Lit) -> Lit {
        if lit == Lit::FALSE {
            return lit;
        }
        *self.known.entry((lit, None)).or_insert_with(|| {
            let latch = Latch { step: Some(lit), ..Latch::single(aig, false) };
            self.latches.push(latch);
            latch.now
        })
    }

    fn since(&mut self, aig: &mut Aig, hold: Lit, goal: Lit) -> Lit {
        *self.known.entry((goal, Some(hold))).or_insert_with(|| {
            let latch = Latch::single(aig, false);
            let kept = aig.and(hold, latch.now);
            let holds = aig.or(goal, kept);
            self.latches.push(Latch { step: Some(holds), ..latch });
            holds
        })
    }
}

pub struct Lowering<'a> {
    aig: &'a mut Aig,
    formulas: &'a mut Formulas,
    observers: &'a mut Observers,
    condition: &'a mut dyn FnMut(&mut Aig, &Expr) -> Lit,
    /// Both polarities of each node: the formula, then its negation.
    paths: FxHashMap<usize, [PathId; 2]>,
    trees: FxHashMap<usize, TreeId>,
}

impl<'a> Lowering<'a> {
    pub fn new(
        aig: &'a mut Aig,
        formulas: &'a mut Formulas,
        observers: &'a mut Observers,
        condition: &'a mut dyn FnMut(&mut Aig, &Expr) -> Lit,
    ) -> Self {
        Lowering { aig, formulas, observers, condition, paths: FxHashMap::default(), trees: FxHashMap::default() }
    }

    fn add(&mut self, path: Path) -> PathId {
        self.formulas.path(self.aig, path)
    }

    fn atom(&mut self, lit: Lit) -> [PathId; 2] {
        [self.add(Path::Atom(lit)), self.add(Path::Atom(!lit))]
    }

    fn and(&mut self, a: [PathId; 2], b: [PathId; 2]) -> [PathId; 2] {
        [self.add(Path::And(a[0], b[0])), self.add(Path::Or(a[1], b[1]))]
    }

    fn or(&mut self, a: [PathId; 2], b: [PathId; 2]) -> [PathId; 2] {
        not(self.and(not(a), not(b)))
    }

    /// One step into the future or the past.
    fn shift(&mut self, past: bool, a: [PathId; 2]) -> [PathId; 2] {
        match self.formulas.path_atom(a[0]) {
            _ if !past => a.map(|side| self.add(Path::Next(side))),
            Some(lit) => {
                let before = self.observers.yesterday(self.aig, lit);
                self.atom(before)
            }
            None => [self.add(Path::Yesterday(a[0], false)), self.add(Path::Yesterday(a[1], true))],
        }
    }

    fn countdown(&mut self, stay: [PathId; 2], exit: [PathId; 2], last: [PathId; 2], steps: u32) -> [PathId; 2] {
        let neither = self.add(Path::And(stay[1], exit[1]));
        [
            self.add(Path::Countdown(Countdown { stay: stay[0], exit: exit[0], last: last[0], steps })),
            self.add(Path::Countdown(Countdown { stay: exit[1], exit: neither, last: last[1], steps })),
        ]
    }

    /// `hold U goal`, or `hold S goal` if the operator looks back.
    fn until(&mut self, temporal: Temporal, hold: [PathId; 2], goal: [PathId; 2]) -> [PathId; 2] {
        let past = temporal.modality.is_past();
        if let Some(window) = temporal.window.filter(|window| !past && window.to > UNROLLED) {
            let (never, inside) = (self.atom(Lit::FALSE), self.countdown(hold, goal, goal, window.to - window.from));
            return self.countdown(hold, never, inside, window.from);
        }
        if let Some(window) = temporal.window {
            return (0..window.to).rev().fold(goal, |later, offset| {
                let later = self.shift(past, later);
                let waiting = self.and(hold, later);
                if offset >= window.from { self.or(goal, waiting) } else { waiting }
            });
        }
        match (self.formulas.path_atom(hold[0]), self.formulas.path_atom(goal[0])) {
            _ if !past => [self.add(Path::Until(hold[0], goal[0])), self.add(Path::Release(hold[1], goal[1]))],
            (Some(hold), Some(goal)) => {
                let since = self.observers.since(self.aig, hold, goal);
                self.atom(since)
            }
            _ => [self.add(Path::Since(hold[0], goal[0])), self.add(Path::Triggered(hold[1], goal[1]))],
        }
    }

    /// An LTL formula and its negation.
    pub fn path(&mut self, formula: &Expr) -> [PathId; 2] {
        if let Some(known) = self.paths.get(&formula.address()) {
            return *known;
        }
        let lowered = deep(|| self.lower_path(formula));
        self.paths.insert(formula.address(), lowered);
        lowered
    }

    fn lower_path(&mut self, formula: &Expr) -> [PathId; 2] {
        if !formula.is_temporal() {
            let lit = (self.condition)(self.aig, formula);
            return self.atom(lit);
        }
        let args: Vec<[PathId; 2]> = formula.args().iter().map(|arg| self.path(arg)).collect();
        let (a, b, always) = (args[0], args[args.len() - 1], self.atom(Lit::TRUE));
        match *formula.op() {
            Op::Temporal(temporal) => match temporal.modality {
                Modality::Next | Modality::Yesterday => self.shift(temporal.modality.is_past(), a),
                Modality::WeakYesterday => not(self.shift(true, not(a))),
                Modality::Eventually | Modality::Once => self.until(temporal, always, a),
                Modality::Always | Modality::Historically => not(self.until(temporal, always, not(a))),
                Modality::Until | Modality::Since => self.until(temporal, a, b),
                Modality::Release | Modality::Triggered => not(self.until(temporal, not(a), not(b))),
                Modality::WeakUntil => {
                    let neither = self.and(not(a), not(b));
                    not(self.until(temporal, not(b), neither))
                }
            },
            Op::Not => not(a),
            Op::And => args.into_iter().fold(always, |so_far, arg| self.and(so_far, arg)),
            Op::Or => args.into_iter().fold(not(always), |so_far, arg| self.or(so_far, arg)),
            Op::Implies => self.or(not(a), b),
            ref op => {
                // Either polarity is a disjunction, whose sides can be searched one at a time.
                let [same, different] = [b, not(b)].map(|b| {
                    let (both, neither) = (self.and(a, b), self.and(not(a), not(b)));
                    self.or(both, neither)[0]
                });
                if *op == Op::Xor { [different, same] } else { [same, different] }
            }
        }
    }

    /// `path` with each atom read one step later, from a latch, so that no atom reads an input.
    /// `None` if the formula has a memory of its own, which would see the step too many.
    pub fn over_states(&mut self, path: PathId) -> Option<PathId> {
        let mut later = FxHashMap::<PathId, PathId>::default();
        for id in self.formulas.subpaths(path) {
            let moved = match self.formulas[id] {
                Path::Atom(lit) if lit.is_constant() => Path::Atom(lit),
                Path::Atom(lit) => {
                    Path::Atom(self.observers.yesterday(self.aig, lit.positive()).negated_if(lit.is_negated()))
                }
                Path::And(a, b) => Path::And(later[&a], later[&b]),
                Path::Or(a, b) => Path::Or(later[&a], later[&b]),
                Path::Next(a) => Path::Next(later[&a]),
                Path::Until(a, b) => Path::Until(later[&a], later[&b]),
                Path::Release(a, b) => Path::Release(later[&a], later[&b]),
                Path::Countdown(Countdown { stay, exit, last, steps }) => {
                    Path::Countdown(Countdown { stay: later[&stay], exit: later[&exit], last: later[&last], steps })
                }
                Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => return None,
            };
            later.insert(id, self.add(moved));
        }
        Some(self.add(Path::Next(later[&path])))
    }

    pub fn grow(&mut self, tree: Tree) -> TreeId {
        self.formulas.tree(self.aig, tree)
    }

    pub fn tree(&mut self, formula: &Expr) -> TreeId {
        if let Some(known) = self.trees.get(&formula.address()) {
            return *known;
        }
        let lowered = deep(|| self.lower_tree(formula));
        self.trees.insert(formula.address(), lowered);
        lowered
    }

    fn lower_tree(&mut self, formula: &Expr) -> TreeId {
        if !formula.is_temporal() {
            let lit = (self.condition)(self.aig, formula);
            return self.grow(Tree::Atom(lit));
        }
        let args: Vec<TreeId> = formula.args().iter().map(|arg| self.tree(arg)).collect();
        let (a, b) = (args[0], args[args.len() - 1]);
        let [not_a, not_b] = [a, b].map(|side| self.grow(Tree::Not(side)));
        match *formula.op() {
            Op::Temporal(temporal) => {
                let (yes, no) = (self.grow(Tree::Atom(Lit::TRUE)), self.grow(Tree::Atom(Lit::FALSE)));
                let (release, left, right) = match temporal.modality {
                    Modality::Eventually => (false, yes, a),
                    Modality::Always => (true, no, a),
                    Modality::WeakUntil => (true, b, self.grow(Tree::Or(a, b))),
                    _ => (false, a, b),
                };
                if temporal.quantifier == Some(Quantifier::Exists) {
                    return self.exists(temporal, release, left, right);
                }
                let [left, right] = [left, right].map(|side| self.grow(Tree::Not(side)));
                let refuted = self.exists(temporal, !release, left, right);
                self.grow(Tree::Not(refuted))
            }
            Op::Not => not_a,
            Op::And => args.into_iter().fold(a, |so_far, arg| self.grow(Tree::And(so_far, arg))),
            Op::Or => args.into_iter().fold(a, |so_far, arg| self.grow(Tree::Or(so_far, arg))),
            Op::Implies => self.grow(Tree::Or(not_a, b)),
            ref op => {
                let (b, not_b) = if *op == Op::Xor { (not_b, b) } else { (b, not_b) };
                let (both, neither) = (self.grow(Tree::And(a, b)), self.grow(Tree::And(not_a, not_b)));
                self.grow(Tree::Or(both, neither))
            }
        }
    }

    /// `E [left U right]`, or `E [left V right]`; for a next operator, `EX right`.
    fn exists(&mut self, temporal: Temporal, release: bool, left: TreeId, right: TreeId) -> TreeId {
        if temporal.modality == Modality::Next {
            return self.grow(Tree::Next(right));
        }
        if let Some(window) = temporal.window {
            let [yes, no] = [Lit::TRUE, Lit::FALSE].map(|lit| self.grow(Tree::Atom(lit)));
            let (inside, before) = if release {
                ((right, self.grow(Tree::And(left, right))), (yes, left))
            } else {
                ((left, right), (left, no))
            };
            return [(inside, window.to - window.from), (before, window.from)]
                .into_iter()
                .fold(right, |last, ((stay, exit), steps)| {
                    self.grow(Tree::Countdown(Countdown { stay, exit, last, steps }))
                });
        }
        if !release {
            return self.grow(Tree::Until(left, right));
        }
        let (both, forever) = (self.grow(Tree::And(left, right)), self.grow(Tree::Always(right, Vec::new())));
        let released = self.grow(Tree::Until(right, both));
        self.grow(Tree::Or(released, forever))
    }
}

fn not([formula, negation]: [PathId; 2]) -> [PathId; 2] {
    [negation, formula]
}

/// The LTL formula that some path satisfies exactly where `tree` holds, if `tree` speaks of one path only.
pub fn as_path(aig: &mut Aig, formulas: &mut Formulas, tree: TreeId) -> Option<PathId> {
    fn convert(
        aig: &mut Aig,
        formulas: &mut Formulas,
        done: &mut FxHashMap<TreeId, PathId>,
        id: TreeId,
    ) -> Option<PathId> {
        if let Some(known) = done.get(&id) {
            return Some(*known);
        }
        let (tree, never) = (formulas[id].clone(), formulas.path(aig, Path::Atom(Lit::FALSE)));
        let is_atom = |id| formulas.tree_atom(id).is_some();
        let linear = match &tree {
            Tree::Not(_) => false,
            Tree::And(a, b) => is_atom(*a) || is_atom(*b),
            Tree::Until(hold, _) => is_atom(*hold),
            Tree::Always(hold, recurring) => is_atom(*hold) && recurring.is_empty(),
            Tree::Countdown(timed) => is_atom(timed.stay),
            Tree::Atom(_) | Tree::Or(..) | Tree::Next(_) => true,
        };
        let mut part = |id| deep(|| convert(aig, formulas, done, id));
        let path = match tree {
            Tree::Atom(lit) => Path::Atom(lit),
            Tree::And(a, b) if linear => Path::And(part(a)?, part(b)?),
            Tree::Or(a, b) => Path::Or(part(a)?, part(b)?),
            Tree::Next(a) => Path::Next(part(a)?),
            Tree::Until(a, b) if linear => Path::Until(part(a)?, part(b)?),
            Tree::Always(a, _) if linear => Path::Release(never, part(a)?),
            Tree::Countdown(Countdown { stay, exit, last, steps }) if linear => {
                Path::Countdown(Countdown { stay: part(stay)?, exit: part(exit)?, last: part(last)?, steps })
            }
            _ => return None,
        };
        let path = formulas.path(aig, path);
        done.insert(id, path);
        Some(path)
    }
    convert(aig, formulas, &mut FxHashMap::default(), tree)
}
