//! Proves two LTL formulas with large bounds equivalent, at a cost that does not depend on the bounds.
//!
//! `G (p -> F [5,900] s)` starts a clock on every step, but a run that breaks it does so by missing one deadline. The
//! proof follows that one clock, in three steps.
//!
//! 1. Pick a step of the run, and call it the *anchor*. Weaken the formula, so that it demands its bounded parts at the
//!    anchor only: `G (p -> (anchor -> F [5,900] s))`. The original holds on a run exactly if the weakened formula
//!    holds for every choice of anchor. So two formulas are equivalent if their weakened forms agree for each choice.
//! 2. All bounds now count from the anchor. Let the signal `after n` be true from `n` steps after the anchor on. At the
//!    anchor, `F [5,900] s` is then `!(after 900) U (s & after 5)`, which has no bound.
//! 3. Forget how far apart these signals come on. Assume only that each comes on and stays on, that they do so in
//!    order, and that `after n+1` follows `after n` by one step. The real signals are like that, so if the weakened
//!    formulas agree on all runs that meet the assumption, they agree on the real ones.
//!
//! Steps 1 and 3 lose information, so a failed proof shows nothing. The caller then has to count the steps.

use std::collections::BTreeSet;

use super::form::Form;
use super::names::booleans;
use crate::check::{Checker, Error, Options};
use crate::model::{Logic, Model};
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Op, Temporal, Window};

/// Up to this bound, counting the steps is quick enough.
const SMALL: u32 = 8;

/// Takes keys, each with two LTL formulas over boolean names, and returns those whose formulas it proves equivalent.
pub fn proved_equivalent<K>(
    pairs: impl IntoIterator<Item = (K, Expr, Expr)>,
    options: &Options,
) -> Result<Vec<K>, Error> {
    let claims: Vec<(K, Expr)> =
        pairs.into_iter().filter_map(|(key, left, right)| Some((key, without_bounds(&left, &right)?))).collect();
    let signature = booleans(claims.iter().map(|(_, claim)| claim))?;
    let mut resolved = Vec::new();
    for (key, claim) in claims {
        resolved.push((key, signature.formula(&claim, Logic::Ltl)?));
    }

    let mut checker = Checker::new(Model::free(signature), options.clone())?;
    let queries = checker.prepare(resolved.iter().map(|(_, claim)| claim))?;
    let can_fail = checker.can_fail(&queries);
    Ok(resolved.into_iter().filter(|(_, claim)| can_fail[claim] == Ok(false)).map(|(key, _)| key).collect())
}

/// A formula whose truth on every run proves the two equivalent.
///
/// `None` if `left` has no large bound, or if some bound does not start a known number of steps after the anchor.
fn without_bounds(left: &Expr, right: &Expr) -> Option<Expr> {
    if !has_bound_over(left, SMALL) {
        return None;
    }
    let mut clock = Clock { offsets: BTreeSet::from([0, 1]), origin: left.clone() };
    let left = clock.anchored(left, true)?;
    let right = clock.anchored(right, true)?;
    Some(clock.assumption().implies(&left.iff(&right)))
}

fn has_bound_over(formula: &Expr, size: u32) -> bool {
    formula.any(&|op| matches!(op, Op::Temporal(Temporal { window: Some(window), .. }) if window.to > size))
}

fn is_bounded(formula: &Expr) -> bool {
    has_bound_over(formula, 0)
}

/// The signals that measure time from the anchor.
struct Clock {
    /// Each `n` for which `after n` is in use.
    offsets: BTreeSet<u32>,
    /// New nodes get the span of this one.
    origin: Expr,
}

impl Clock {
    /// The signal `after offset`. No hole has a space in its name, so none can clash with it.
    fn signal(&self, offset: u32) -> Expr {
        self.origin.beside(Op::Name(format!("after {offset}").into()), [])
    }

    /// The same signal, which the assumption will now cover.
    fn after(&mut self, offset: u32) -> Expr {
        self.offsets.insert(offset);
        self.signal(offset)
    }

    /// Step 1: `formula` with its bounded parts demanded at the anchor only. It is not `positive` under a negation.
    fn anchored(&mut self, formula: &Expr, positive: bool) -> Option<Expr> {
        if !is_bounded(formula) {
            return Some(formula.clone());
        }
        if distributes(formula, positive) {
            let mut parts = Vec::new();
            for (position, arg) in formula.args().iter().enumerate() {
                parts.push(deep(|| self.anchored(arg, positive != formula.op().negates(position)))?);
            }
            return Some(formula.with_args(parts));
        }

        // Away from the anchor, the part takes the value that helps the whole formula to hold.
        let is_anchor = self.after(0).and(&self.after(1).negated());
        let unbounded = self.unbounded(formula, Some(0))?;
        Some(if positive { is_anchor.implies(&unbounded) } else { is_anchor.and(&unbounded) })
    }

    /// Step 2: `formula` with signals for its bounds. It is judged `offset` steps after the anchor, if that is known.
    fn unbounded(&mut self, formula: &Expr, offset: Option<u32>) -> Option<Expr> {
        if !is_bounded(formula) {
            return Some(formula.clone());
        }
        let operand_offset = match Form::of(formula) {
            Form::Temporal(Temporal { modality, window: Some(window), .. }) if !modality.is_past() => {
                return self.window_as_until(formula, modality, window, offset?);
            }
            Form::Temporal(Temporal { modality: Modality::Next, .. }) => offset.map(|offset| offset + 1),
            Form::Not | Form::And | Form::Or | Form::Implies | Form::Iff | Form::Xor => offset,
            Form::Temporal(_) | Form::Condition | Form::Other => None,
        };

        let mut parts = Vec::new();
        for arg in formula.args() {
            parts.push(deep(|| self.unbounded(arg, operand_offset))?);
        }
        Some(formula.with_args(parts))
    }

    /// A bounded operator as a wait that ends after its window has opened, and on its last step at the latest.
    fn window_as_until(&mut self, formula: &Expr, modality: Modality, window: Window, offset: u32) -> Option<Expr> {
        use Modality::*;

        let opens = offset + window.from;
        let closes = offset + window.to;
        // Only a window of one step says on which step its goal is judged.
        let goal_offset = (opens == closes).then_some(closes);
        let goal = self.unbounded(formula.args().last()?, goal_offset)?;

        let not_closed = self.after(closes).negated();
        let opened = self.after(opens);
        let wait = |hold: Expr, goal: Expr| hold.and(&not_closed).until(&goal.and(&opened));
        match modality {
            Eventually => Some(wait(formula.truth(true), goal)),
            Always => Some(wait(formula.truth(true), goal.negated()).negated()),
            Until => Some(wait(self.unbounded(&formula.args()[0], None)?, goal)),
            Next | Release | WeakUntil | Yesterday | WeakYesterday | Once | Historically | Since | Triggered => None,
        }
    }

    /// Step 3: all that is kept of the signals' meaning.
    fn assumption(&self) -> Expr {
        let offsets: Vec<u32> = self.offsets.iter().copied().collect();
        let last = *offsets.last().expect("the anchor has its own signals");

        // The last signal comes on, and each stays on.
        let mut facts = vec![self.signal(last).eventually()];
        for &offset in &offsets {
            let signal = self.signal(offset);
            facts.push(signal.implies(&signal.next()).always());
        }

        // Each comes on at least one step after the one before it, and exactly one if their offsets are adjacent.
        for pair in offsets.windows(2) {
            let earlier = self.signal(pair[0]);
            let later = self.signal(pair[1]);
            let link = if pair[1] == pair[0] + 1 { Op::Iff } else { Op::Implies };
            facts.push(later.negated());
            facts.push(later.next().binary(link, &earlier).always());
        }
        self.origin.beside(Op::And, facts)
    }
}

/// Whether "for every anchor" can be moved from the operands of `formula` to its outside, as step 1 requires.
///
/// It moves out of a conjunction, such as `&` or `G`. It moves out of a choice only if the anchor has no say in it:
/// `f | g` needs one side with no bound, and `f U g` an end that is the same for all anchors. Under a negation it is
/// "for some anchor" that moves, and the dual rules apply.
fn distributes(formula: &Expr, positive: bool) -> bool {
    use Modality::*;

    let args = formula.args();
    let has_one_bounded_operand = || args.iter().filter(|arg| is_bounded(arg)).count() == 1;
    match Form::of(formula) {
        Form::Not => true,
        Form::And => positive || has_one_bounded_operand(),
        Form::Or | Form::Implies => !positive || has_one_bounded_operand(),
        Form::Temporal(Temporal { modality, window: None, .. }) => match (modality, positive) {
            (Next, _) | (Always, true) | (Eventually, false) => true,
            (Until | WeakUntil, true) => !is_bounded(&args[1]) || is_first_occurrence(&args[0], &args[1]),
            (Until | WeakUntil, false) | (Release, true) => !is_bounded(&args[0]),
            (Always | Release, false) | (Eventually, true) => false,
            (Yesterday | WeakYesterday | Once | Historically | Since | Triggered, _) => false,
        },
        Form::Temporal(Temporal { window: Some(_), .. }) | Form::Iff | Form::Xor | Form::Condition | Form::Other => {
            false
        }
    }
}

/// Whether this is `!q U (q & ...)`, which can end only on the first step with `q`.
fn is_first_occurrence(hold: &Expr, goal: &Expr) -> bool {
    *hold.op() == Op::Not && !hold.is_temporal() && *goal.op() == Op::And && goal.args().contains(&hold.args()[0])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Origin, parse_expression};

    fn is_proved(left: &str, right: &str) -> bool {
        let parse = |text| parse_expression(text, Origin::Within(Default::default())).unwrap();
        !proved_equivalent([((), parse(left), parse(right))], &Options::default()).unwrap().is_empty()
    }

    #[test]
    fn bounds_that_differ_by_one_step_are_not_proved() {
        assert!(is_proved("G (p -> F [5,900] s)", "!F (p & F [5,5] G [0,895] !s)"));
        assert!(!is_proved("G (p -> F [5,900] s)", "!F (p & F [5,5] G [0,894] !s)"));
        assert!(!is_proved("G (p -> F [5,900] s)", "G (p -> F [4,900] s)"));
        assert!(!is_proved("F G [0,900] s", "F G [0,901] s"));
    }
}
