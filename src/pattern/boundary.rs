//! Moves the end of a segment one step on, so that no pattern has to be written twice for `end: included`.
//!
//! A pattern is written for a segment that stops just before the first step with the closer `@R`. With the end
//! included, that step is the segment's last. The formula is therefore rewritten from the leaves up:
//!
//! - `@R` meant "the segment is over". That is false on every step of the longer segment, so it becomes `FALSE`.
//! - An operator that steps on from the closer leaves the segment. What it finds there is what its operand used to be
//!   on a step with `@R`, which must be a constant.
//!
//! For example, `!@P W @R` ("no P in the segment") becomes `@R V !@P`, which also forbids P on the closer's step.

use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal, Window};

use super::scope::CLOSER;
use crate::stack::deep;

/// A formula for the longer segment.
struct Moved {
    formula: Expr,
    /// Its value once the segment is over, if that alone decides it.
    when_over: Option<bool>,
}

/// An operator that waits, in the form `hold U goal` or `hold W goal`.
struct Waiting {
    hold: Expr,
    goal: Expr,
    modality: Modality,
}

/// The formula with `@R` included in the segment. It is `None` if the formula looks beyond its segment.
pub fn end_included(formula: &Expr) -> Option<Expr> {
    Some(moved(formula)?.formula)
}

/// What a formula of the form "on every step before `@R`", or in CTL "on some step before `@R`", asks of one step.
pub fn stepwise(formula: &Expr) -> Option<Expr> {
    let Op::Temporal(Temporal { quantifier, modality, window: None }) = *formula.op() else { return None };
    let [hold, goal] = formula.args() else { return None };

    match (quantifier, modality) {
        (None, Modality::Until | Modality::WeakUntil) if is_closer(goal) => Some(hold.clone()),
        (Some(_), Modality::Until) if *hold.op() == Op::Not && is_closer(&hold.args()[0]) => Some(goal.clone()),
        _ => None,
    }
}

fn is_closer(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Hole(name) if &**name == CLOSER)
}

fn closer_at(place: &Expr) -> Expr {
    place.beside(Op::Hole(CLOSER.into()), [])
}

fn moved(formula: &Expr) -> Option<Moved> {
    if is_closer(formula) {
        return Some(Moved { formula: formula.truth(false), when_over: Some(true) });
    }
    let Op::Temporal(temporal) = *formula.op() else { return deep(|| moved_operands(formula)) };

    deep(|| match temporal.modality {
        modality if modality.is_past() => None,
        Modality::Next => moved_next(formula, temporal.quantifier),
        Modality::Always if temporal.window.is_some() => {
            // There is no bounded `W`, so `G [a, b] p` is moved as `!F [a, b] !p`.
            let quantifier = temporal.quantifier.map(Quantifier::dual);
            let eventually = Temporal { quantifier, modality: Modality::Eventually, ..temporal };
            moved(&formula.beside(Op::Temporal(eventually), [formula.args()[0].negated()]).negated())
        }
        _ => moved_waiting(formula, temporal),
    })
}

/// Moves a formula whose top operator stays on the present step.
fn moved_operands(formula: &Expr) -> Option<Moved> {
    let op = formula.op();
    let mut args = Vec::new();
    let mut values = Vec::new();
    for (position, arg) in formula.args().iter().enumerate() {
        let operand = moved(arg)?;
        args.push(operand.formula);
        values.push(operand.when_over.map(|truth| truth != op.negates(position)));
    }

    // With the negated operands flipped, `!p` and `p -> q` are disjunctions.
    let when_over = match op {
        Op::Bool(truth) => Some(*truth),
        Op::And => junction_value(&values, false),
        Op::Or | Op::Implies | Op::Not => junction_value(&values, true),
        _ => None,
    };
    Some(Moved { formula: formula.with_args(args), when_over })
}

/// The value of a junction in which one `decisive` operand settles the whole, if the known operands give it one.
fn junction_value(operands: &[Option<bool>], decisive: bool) -> Option<bool> {
    if operands.contains(&Some(decisive)) {
        Some(decisive)
    } else if operands.contains(&None) {
        None
    } else {
        Some(!decisive)
    }
}

/// On the closer, `X p` has the value that `p` has once the segment is over.
fn moved_next(formula: &Expr, quantifier: Option<Quantifier>) -> Option<Moved> {
    let operand = moved(&formula.args()[0])?;
    let closer = closer_at(formula);
    let later = formula.temporal(quantifier, Modality::Next, [operand.formula]);

    let formula = if operand.when_over? { closer.or(&later) } else { closer.negated().and(&later) };
    Some(Moved { formula, when_over: None })
}

fn as_waiting(formula: &Expr, modality: Modality) -> Waiting {
    let first = formula.args()[0].clone();
    let last = formula.args().last().expect("a temporal operator has an operand").clone();
    match modality {
        Modality::Eventually => Waiting { hold: formula.truth(true), goal: first, modality: Modality::Until },
        Modality::Always => Waiting { hold: first, goal: formula.truth(false), modality: Modality::WeakUntil },
        Modality::Release => Waiting { goal: last.and(&first), hold: last, modality: Modality::WeakUntil },
        _ => Waiting { hold: first, goal: last, modality },
    }
}

fn moved_waiting(formula: &Expr, Temporal { quantifier, modality, window }: Temporal) -> Option<Moved> {
    let Waiting { hold, goal, modality } = as_waiting(formula, modality);
    let Moved { formula: hold, when_over: holds_when_over } = moved(&hold)?;
    let Moved { formula: goal, when_over } = moved(&goal)?;
    let end_is_goal = when_over?;

    // The wait must stop where the segment does: either the end is its goal, or `hold` fails there.
    let succeeds_when_over = end_is_goal && window.is_none_or(|window| window.from == 0);
    if !succeeds_when_over && holds_when_over != Some(false) {
        return None;
    }

    let closer = closer_at(formula);
    let holds_and_goes_on = hold.and(&closer.negated());
    let holds_and_ends = hold.and(&closer);
    let wait = |window, hold: &Expr, goal: &Expr| {
        formula.beside(Op::Temporal(Temporal { quantifier, modality, window }), [hold.clone(), goal.clone()])
    };

    let whole = match window {
        // The end is the only goal, so `hold` lasts up to and including the closer. LTL says that with `V`.
        None if end_is_goal && quantifier.is_none() && goal.as_truth() == Some(false) => {
            let released = formula.temporal(None, Modality::Release, [closer.clone(), hold]);
            if modality == Modality::Until { released.and(&closer.eventually()) } else { released }
        }
        // Holding on the closer is as good as the goal, since the next step is past the end.
        None if end_is_goal => wait(None, &hold, &goal.or(&holds_and_ends)),
        // The step past the end lies in the window if the closer lies in the window one step earlier.
        Some(Window { from, to: to @ 1.. }) if end_is_goal => {
            let earlier = Window { from: from.saturating_sub(1), to: to - 1 };
            wait(window, &holds_and_goes_on, &goal).or(&wait(Some(earlier), &holds_and_goes_on, &holds_and_ends))
        }
        // The goal must come by the closer's step.
        _ => wait(window, &holds_and_goes_on, &goal),
    };
    Some(Moved { formula: whole, when_over: Some(succeeds_when_over) })
}
