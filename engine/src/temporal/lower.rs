//! Lowers LTL and CTL to a few operators over literals. The plain past becomes latches.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::observers::Observers;
use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId, Tree, TreeId};
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Op, Quantifier, Temporal, Window};

/// Up to this bound, a step-by-step formula is cheaper than a counter.
const UNROLLED: u32 = 2;
/// The same toward the past, where formulas share the latches for single steps.
const UNROLLED_BACK: u32 = 16;

/// An LTL formula, then its negation. Both are in negation normal form.
type Polarities = [PathId; 2];

/// The operators that may have a temporal operand.
#[derive(Clone, Copy)]
enum Operator {
    Temporal(Temporal),
    Not,
    And,
    Or,
    Implies,
    Iff,
    Xor,
}

impl Operator {
    fn of(op: &Op) -> Option<Operator> {
        match op {
            Op::Temporal(temporal) => Some(Operator::Temporal(*temporal)),
            Op::Not => Some(Operator::Not),
            Op::And => Some(Operator::And),
            Op::Or => Some(Operator::Or),
            Op::Implies => Some(Operator::Implies),
            Op::Iff | Op::Xnor | Op::Eq => Some(Operator::Iff),
            Op::Xor | Op::Ne => Some(Operator::Xor),
            _ => None,
        }
    }
}

/// Whether only temporal operators and connectives have temporal operands, as in a resolved formula without edges.
pub(super) fn can_lower(formula: &Expr) -> bool {
    formula.parts().all(|part| !part.is_temporal() || Operator::of(part.op()).is_some())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Future,
    Past,
}

/// The two operators to which every CTL operator but `EX` and `AX` is reduced.
#[derive(Clone, Copy)]
enum Binary {
    Until,
    Release,
}

impl Binary {
    fn dual(self) -> Binary {
        match self {
            Binary::Until => Binary::Release,
            Binary::Release => Binary::Until,
        }
    }
}

/// A formula that stays true, once it is, until one of some conditions holds. Each of those implies it.
#[derive(Clone)]
struct Wait {
    ends: BTreeSet<Lit>,
    /// Whether it implies that one of them will hold.
    must_end: bool,
    /// A wait with the same ends that says the same, apart from that.
    weak_form: Option<Polarities>,
}

pub struct Lowering<'a> {
    aig: &'a mut Aig,
    formulas: &'a mut Formulas,
    observers: &'a mut Observers,
    condition: &'a mut dyn FnMut(&mut Aig, &Expr) -> Lit,
    /// The nodes lowered so far, by address.
    paths: FxHashMap<usize, Polarities>,
    trees: FxHashMap<usize, TreeId>,
    waits: FxHashMap<PathId, Wait>,
    /// Whether a long look back may count its steps, and need not keep each of them.
    pub may_count_back: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(
        aig: &'a mut Aig,
        formulas: &'a mut Formulas,
        observers: &'a mut Observers,
        condition: &'a mut dyn FnMut(&mut Aig, &Expr) -> Lit,
    ) -> Self {
        Lowering {
            aig,
            formulas,
            observers,
            condition,
            paths: FxHashMap::default(),
            trees: FxHashMap::default(),
            waits: FxHashMap::default(),
            may_count_back: true,
        }
    }

    fn add(&mut self, path: Path) -> PathId {
        self.formulas.path(self.aig, path)
    }

    fn atom(&mut self, lit: Lit) -> Polarities {
        [self.add(Path::Atom(lit)), self.add(Path::Atom(!lit))]
    }

    fn and(&mut self, a: Polarities, b: Polarities) -> Polarities {
        [self.add(Path::And(a[0], b[0])), self.add(Path::Or(a[1], b[1]))]
    }

    fn or(&mut self, a: Polarities, b: Polarities) -> Polarities {
        not(self.and(not(a), not(b)))
    }

    /// One step into the future or the past.
    fn shift(&mut self, direction: Direction, a: Polarities) -> Polarities {
        if direction == Direction::Future {
            return a.map(|side| self.add(Path::Next(side)));
        }
        if let Some(lit) = self.formulas.path_atom(a[0]) {
            let before = self.observers.yesterday(self.aig, lit);
            return self.atom(before);
        }
        [self.add(Path::Yesterday(a[0], false)), self.add(Path::Yesterday(a[1], true))]
    }

    fn countdown(&mut self, stay: Polarities, exit: Polarities, last: Polarities, steps: u32) -> Polarities {
        let neither = self.add(Path::And(stay[1], exit[1]));
        [
            self.add(Path::Countdown(Countdown { stay: stay[0], exit: exit[0], last: last[0], steps })),
            self.add(Path::Countdown(Countdown { stay: exit[1], exit: neither, last: last[1], steps })),
        ]
    }

    /// `hold U goal`, or `hold S goal` if the operator looks back.
    fn until(&mut self, temporal: Temporal, hold: Polarities, goal: Polarities) -> Polarities {
        let direction = if temporal.modality.is_past() { Direction::Past } else { Direction::Future };
        if let Some(window) = temporal.window {
            return self.bounded_until(direction, window, hold, goal);
        }
        if direction == Direction::Future {
            return self.unbounded_until(hold, goal);
        }

        if let Some(hold) = self.formulas.path_atom(hold[0])
            && let Some(goal) = self.formulas.path_atom(goal[0])
        {
            let since = self.observers.since(self.aig, hold, goal);
            return self.atom(since);
        }
        [self.add(Path::Since(hold[0], goal[0])), self.add(Path::Triggered(hold[1], goal[1]))]
    }

    /// `hold W goal` fails by `!goal U (!hold & !goal)`. Where `goal` is another such wait, it is false up to there as
    /// long as nothing ends that wait, which is a plain condition. So a nest of them is a chain, and not a tree.
    fn weak_until(&mut self, hold: Polarities, goal: Polarities) -> Polarities {
        let neither = self.and(not(hold), not(goal));
        let Some(wait) = self.as_wait(goal[0]) else { return not(self.unbounded_until(not(goal), neither)) };

        let has_ended = self.aig.any(wait.ends.iter().copied());
        let goes_on = self.atom(!has_ended);
        let whole = not(self.unbounded_until(goes_on, neither));
        self.waits.insert(whole[0], Wait { ends: wait.ends, must_end: false, weak_form: None });
        whole
    }

    /// `hold U goal`. A nest of them is the same nest of weak untils, and the demand that its wait ends.
    fn strong_until(&mut self, hold: Polarities, goal: Polarities) -> Polarities {
        let Some(Wait { ends, must_end: true, weak_form }) = self.as_wait(goal[0]) else {
            return self.unbounded_until(hold, goal);
        };

        if self.formulas.path_atom(goal[0]).is_some() {
            let whole = self.unbounded_until(hold, goal);
            self.waits.insert(whole[0], Wait { ends, must_end: true, weak_form: None });
            return whole;
        }

        let weak = self.weak_until(hold, weak_form.unwrap_or(goal));
        let has_ended = self.aig.any(ends.iter().copied());
        let comes_to_an_end = self.eventually(has_ended);
        let whole = self.and(weak, comes_to_an_end);
        self.waits.insert(whole[0], Wait { ends, must_end: true, weak_form: Some(weak) });
        whole
    }

    fn eventually(&mut self, condition: Lit) -> Polarities {
        let truth = self.atom(Lit::TRUE);
        let goal = self.atom(condition);
        self.unbounded_until(truth, goal)
    }

    fn unbounded_until(&mut self, hold: Polarities, goal: Polarities) -> Polarities {
        [self.add(Path::Until(hold[0], goal[0])), self.add(Path::Release(hold[1], goal[1]))]
    }

    /// `id` as a wait that plain conditions end, if it is known to be one.
    fn as_wait(&mut self, id: PathId) -> Option<Wait> {
        if let Some(known) = self.waits.get(&id) {
            return Some(known.clone());
        }
        let ended_by = |end: Lit, must_end| Wait { ends: [end].into(), must_end, weak_form: None };
        match self.formulas[id] {
            Path::Atom(lit) => Some(ended_by(lit, true)),
            Path::Release(release, hold) => {
                let release = self.formulas.path_atom(release)?;
                let hold = if release == Lit::FALSE { release } else { self.formulas.path_atom(hold)? };
                Some(ended_by(self.aig.and(release, hold), false))
            }
            Path::And(a, b) => {
                // A release must end if what releases it must come.
                let (released, comes) = if let Path::Release(..) = self.formulas[a] { (a, b) } else { (b, a) };
                let Path::Release(release, _) = self.formulas[released] else { return None };
                let release = self.formulas.path_atom(release)?;
                if comes != self.eventually(release)[0] {
                    return None;
                }
                Some(Wait { must_end: true, ..self.as_wait(released)? })
            }
            Path::Or(first, rest) => {
                let lit = self.formulas.path_atom(first)?;
                let mut wait = self.as_wait(rest)?;
                let is_new = wait.ends.insert(lit);
                let condition = self.atom(lit);
                wait.weak_form = if is_new { None } else { wait.weak_form.map(|weak| self.or(condition, weak)) };
                Some(wait)
            }
            _ => None,
        }
    }

    fn bounded_until(
        &mut self,
        direction: Direction,
        window: Window,
        hold: Polarities,
        goal: Polarities,
    ) -> Polarities {
        if direction == Direction::Future && window.to > UNROLLED {
            let never = self.atom(Lit::FALSE);
            let inside = self.countdown(hold, goal, goal, window.to - window.from);
            return self.countdown(hold, never, inside, window.from);
        }

        let mut unrolled = goal;
        let mut steps = window.to;
        if direction == Direction::Past
            && self.may_count_back
            && window.to - window.from > UNROLLED_BACK
            && let Some(hold) = self.formulas.path_atom(hold[0])
            && let Some(goal) = self.formulas.path_atom(goal[0])
        {
            let inside = self.observers.since_within(self.aig, hold, goal, window.to - window.from);
            unrolled = self.atom(inside);
            steps = window.from;
        }

        for offset in (0..steps).rev() {
            let later = self.shift(direction, unrolled);
            let waiting = self.and(hold, later);
            unrolled = if offset >= window.from { self.or(goal, waiting) } else { waiting };
        }
        unrolled
    }

    /// An LTL formula and its negation.
    pub fn path(&mut self, formula: &Expr) -> Polarities {
        if let Some(known) = self.paths.get(&formula.address()) {
            return *known;
        }
        let lowered = deep(|| self.lower_path(formula));
        self.paths.insert(formula.address(), lowered);
        lowered
    }

    fn lower_path(&mut self, formula: &Expr) -> Polarities {
        if !formula.is_temporal() {
            let lit = (self.condition)(self.aig, formula);
            return self.atom(lit);
        }

        let args: Vec<Polarities> = formula.args().iter().map(|arg| self.path(arg)).collect();
        let a = args[0];
        let b = args[args.len() - 1];
        let truth = self.atom(Lit::TRUE);
        match Operator::of(formula.op()).expect("no other operator has a temporal operand") {
            Operator::Temporal(temporal) => match temporal.modality {
                Modality::Next => self.shift(Direction::Future, a),
                Modality::Yesterday => self.shift(Direction::Past, a),
                Modality::WeakYesterday => not(self.shift(Direction::Past, not(a))),
                Modality::Eventually | Modality::Once => self.until(temporal, truth, a),
                Modality::Always | Modality::Historically => not(self.until(temporal, truth, not(a))),
                Modality::Until if temporal.window.is_none() => self.strong_until(a, b),
                Modality::Until | Modality::Since => self.until(temporal, a, b),
                Modality::Release | Modality::Triggered => not(self.until(temporal, not(a), not(b))),
                Modality::WeakUntil => self.weak_until(a, b),
            },
            Operator::Not => not(a),
            Operator::And => args.into_iter().fold(truth, |so_far, arg| self.and(so_far, arg)),
            Operator::Or => args.into_iter().fold(not(truth), |so_far, arg| self.or(so_far, arg)),
            Operator::Implies => self.or(not(a), b),
            Operator::Iff => self.iff(a, b),
            Operator::Xor => not(self.iff(a, b)),
        }
    }

    /// Either polarity is a disjunction, whose sides can be searched one at a time.
    fn iff(&mut self, a: Polarities, b: Polarities) -> Polarities {
        [b, not(b)].map(|b| {
            let both = self.and(a, b);
            let neither = self.and(not(a), not(b));
            self.or(both, neither)[0]
        })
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

    /// A CTL formula, with existential operators only.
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
        let a = args[0];
        let b = args[args.len() - 1];
        let not_a = self.grow(Tree::Not(a));
        let not_b = self.grow(Tree::Not(b));
        match Operator::of(formula.op()).expect("no other operator has a temporal operand") {
            Operator::Temporal(temporal) => self.quantified(temporal, a, b),
            Operator::Not => not_a,
            Operator::And => args.into_iter().fold(a, |so_far, arg| self.grow(Tree::And(so_far, arg))),
            Operator::Or => args.into_iter().fold(a, |so_far, arg| self.grow(Tree::Or(so_far, arg))),
            Operator::Implies => self.grow(Tree::Or(not_a, b)),
            Operator::Iff => self.either_pair([a, b], [not_a, not_b]),
            Operator::Xor => self.either_pair([a, not_b], [not_a, b]),
        }
    }

    /// `a & b | c & d`.
    fn either_pair(&mut self, [a, b]: [TreeId; 2], [c, d]: [TreeId; 2]) -> TreeId {
        let first = self.grow(Tree::And(a, b));
        let second = self.grow(Tree::And(c, d));
        self.grow(Tree::Or(first, second))
    }

    /// A CTL operator over its first operand `a` and its last operand `b`.
    fn quantified(&mut self, temporal: Temporal, a: TreeId, b: TreeId) -> TreeId {
        let yes = self.grow(Tree::Atom(Lit::TRUE));
        let no = self.grow(Tree::Atom(Lit::FALSE));
        let (binary, left, right) = match temporal.modality {
            Modality::Next | Modality::Until => (Binary::Until, a, b),
            Modality::Eventually => (Binary::Until, yes, a),
            Modality::Always => (Binary::Release, no, a),
            Modality::WeakUntil => (Binary::Release, b, self.grow(Tree::Or(a, b))),
            Modality::Release => (Binary::Release, a, b),
            Modality::Yesterday
            | Modality::WeakYesterday
            | Modality::Once
            | Modality::Historically
            | Modality::Since
            | Modality::Triggered => unreachable!("CTL has no past operators"),
        };
        if temporal.quantifier == Some(Quantifier::Exists) {
            return self.exists(temporal, binary, left, right);
        }

        let not_left = self.grow(Tree::Not(left));
        let not_right = self.grow(Tree::Not(right));
        let refuted = self.exists(temporal, binary.dual(), not_left, not_right);
        self.grow(Tree::Not(refuted))
    }

    /// `E [left U right]`, or `E [left V right]`; for a next operator, `EX right`.
    fn exists(&mut self, temporal: Temporal, binary: Binary, left: TreeId, right: TreeId) -> TreeId {
        if temporal.modality == Modality::Next {
            return self.grow(Tree::Next(right));
        }
        if let Some(window) = temporal.window {
            return self.exists_within(window, binary, left, right);
        }

        match binary {
            Binary::Until => self.grow(Tree::Until(left, right)),
            Binary::Release => {
                let both = self.grow(Tree::And(left, right));
                let forever = self.grow(Tree::Always(right, Vec::new()));
                let released = self.grow(Tree::Until(right, both));
                self.grow(Tree::Or(released, forever))
            }
        }
    }

    /// One countdown waits for the window to open, and a second runs inside it.
    fn exists_within(&mut self, window: Window, binary: Binary, left: TreeId, right: TreeId) -> TreeId {
        let yes = self.grow(Tree::Atom(Lit::TRUE));
        let no = self.grow(Tree::Atom(Lit::FALSE));

        let (stay, exit) = match binary {
            Binary::Until => (left, right),
            Binary::Release => (right, self.grow(Tree::And(left, right))),
        };
        let inside = self.grow(Tree::Countdown(Countdown { stay, exit, last: right, steps: window.to - window.from }));

        let (stay, exit) = match binary {
            Binary::Until => (left, no),
            Binary::Release => (yes, left),
        };
        self.grow(Tree::Countdown(Countdown { stay, exit, last: inside, steps: window.from }))
    }
}

fn not([formula, negation]: Polarities) -> Polarities {
    [negation, formula]
}
