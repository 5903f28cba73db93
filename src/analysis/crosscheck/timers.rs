//! Proves two formulas with large bounds equivalent, at a cost that does not depend on the bounds.
//!
//! A run breaks a requirement by missing one deadline, whose clock started on one step: the anchor. So it is enough that
//! the two agree when only the clocks started at the anchor count. The bounds then become signals that come on so many
//! steps after the anchor. Only their order is kept, and what holds for all signals in that order holds for the real ones.

use std::collections::BTreeSet;

use specpat_engine::source::deep;
use specpat_engine::syntax::{Expr, Modality, Op, Temporal, Window};

/// Up to this bound, counting the steps is quick enough.
const SMALL: u32 = 8;

fn has_bound_over(formula: &Expr, size: u32) -> bool {
    formula.any(&|op| matches!(op, Op::Temporal(Temporal { window: Some(window), .. }) if window.to > size))
}

/// A formula whose truth on every run proves `a` and `b` equivalent. `None` if they have no large bound, or another form.
pub fn without_bounds(a: &Expr, b: &Expr) -> Option<Expr> {
    has_bound_over(a, SMALL).then_some(())?;
    let mut clock = Clock { offsets: BTreeSet::from([0, 1]), at: a.clone() };
    let agree = a.beside(Op::Iff, [clock.anchored(a, true)?, clock.anchored(b, true)?]);
    let (offsets, unary) =
        (Vec::from_iter(clock.offsets.clone()), |modality, operand: Expr| a.temporal(None, modality, [operand]));
    let follows = |op, first: Expr, second: Expr| unary(Modality::Always, a.beside(op, [first, second]));
    let mut facts = vec![unary(Modality::Eventually, clock.past(offsets[offsets.len() - 1]))];
    for &offset in &offsets {
        facts.push(follows(Op::Implies, clock.past(offset), unary(Modality::Next, clock.past(offset))));
    }
    for pair in offsets.windows(2) {
        let (earlier, later) = (clock.past(pair[0]), clock.past(pair[1]));
        let link = if pair[1] == pair[0] + 1 { Op::Iff } else { Op::Implies };
        facts.extend([later.negated(), follows(link, unary(Modality::Next, later), earlier)]);
    }
    Some(a.beside(Op::Implies, [a.beside(Op::And, facts), agree]))
}

struct Clock {
    offsets: BTreeSet<u32>,
    at: Expr,
}

impl Clock {
    /// Holds from `offset` steps after the anchor on. No hole has a space in its name.
    fn past(&mut self, offset: u32) -> Expr {
        self.offsets.insert(offset);
        self.at.beside(Op::Name(format!("after {offset}").into()), [])
    }

    /// Demands the bounded parts of `formula` at the anchor only. It goes down as far as the operators demand each of
    /// their parts on its own, so that the formula holds exactly if this does for every anchor.
    fn anchored(&mut self, formula: &Expr, positive: bool) -> Option<Expr> {
        let (args, timed) = (formula.args(), Vec::from_iter(formula.args().iter().map(|arg| has_bound_over(arg, 0))));
        let is_alone = timed.iter().filter(|&&is_timed| is_timed).count() == 1;
        let distributes = match *formula.op() {
            _ if !has_bound_over(formula, 0) => return Some(formula.clone()),
            Op::Not => true,
            Op::And => positive || is_alone,
            Op::Or | Op::Implies => !positive || is_alone,
            Op::Temporal(Temporal { modality, window: None, .. }) => match (modality, positive) {
                (Modality::Next, _) | (Modality::Always, true) | (Modality::Eventually, false) => true,
                (Modality::Until | Modality::WeakUntil, true) => !timed[1] || is_first_occurrence(&args[0], &args[1]),
                (Modality::Until | Modality::WeakUntil, false) | (Modality::Release, true) => !timed[0],
                _ => false,
            },
            _ => false,
        };
        if distributes {
            let flips = |at: usize| *formula.op() == Op::Not || (*formula.op() == Op::Implies && at == 0);
            let parts = args.iter().enumerate().map(|(at, arg)| deep(|| self.anchored(arg, positive != flips(at))));
            return Some(formula.beside(formula.op().clone(), parts.collect::<Option<Vec<_>>>()?));
        }
        let is_anchor = formula.beside(Op::And, [self.past(0), self.past(1).negated()]);
        Some(formula.beside(if positive { Op::Implies } else { Op::And }, [is_anchor, self.timed(formula, Some(0))?]))
    }

    /// `formula` without bounds, where it is judged `offset` steps after the anchor, if that is a known number.
    fn timed(&mut self, formula: &Expr, offset: Option<u32>) -> Option<Expr> {
        let (args, goal) = (formula.args(), formula.args().last());
        let (modality, Window { from, to }) = match *formula.op() {
            _ if !has_bound_over(formula, 0) => return Some(formula.clone()),
            Op::Temporal(Temporal { modality, window: Some(window), .. }) if !modality.is_past() => (modality, window),
            ref op => {
                let is_next = matches!(op, Op::Temporal(found) if found.modality == Modality::Next);
                let offset = offset.filter(|_| op.is_connective() || is_next).map(|offset| offset + u32::from(is_next));
                let parts = args.iter().map(|arg| deep(|| self.timed(arg, offset)));
                return Some(formula.beside(op.clone(), parts.collect::<Option<Vec<_>>>()?));
            }
        };
        let (offset, is_dual) = (offset?, modality == Modality::Always);
        let goal = self.timed(goal?, (from == to).then_some(offset + to))?;
        let hold = if modality.is_binary() { self.timed(&args[0], None)? } else { formula.beside(Op::Bool(true), []) };
        let waits = formula.beside(Op::And, [hold, self.past(offset + to).negated()]);
        let arrives = formula.beside(Op::And, [if is_dual { goal.negated() } else { goal }, self.past(offset + from)]);
        let until = formula.temporal(None, Modality::Until, [waits, arrives]);
        Some(if is_dual { until.negated() } else { until })
    }
}

/// Whether this is `!q` until `q & ...`, which judges its goal on one fixed step.
fn is_first_occurrence(hold: &Expr, goal: &Expr) -> bool {
    *hold.op() == Op::Not && !hold.is_temporal() && *goal.op() == Op::And && goal.args().contains(&hold.args()[0])
}

#[cfg(test)]
mod tests {
    use specpat_engine::Options;
    use specpat_engine::syntax::{Origin, parse_expression};

    #[test]
    fn bounds_that_differ_by_one_step_are_not_proved() {
        let is_proved = |a: &str, b: &str| {
            let [a, b] = [a, b].map(|text| parse_expression(text, Origin::Within(Default::default())).unwrap());
            super::super::are_valid(&Vec::from_iter(super::without_bounds(&a, &b)), &Options::default()).unwrap()
                == [true]
        };
        assert!(is_proved("G (p -> F [5,900] s)", "!F (p & F [5,5] G [0,895] !s)"));
        assert!(!is_proved("G (p -> F [5,900] s)", "!F (p & F [5,5] G [0,894] !s)"));
        assert!(!is_proved("G (p -> F [5,900] s)", "G (p -> F [4,900] s)"));
        assert!(!is_proved("F G [0,900] s", "F G [0,901] s"));
    }
}
