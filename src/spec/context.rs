//! Where a part of a formula is asked: the way to it from the top, as a list of moves.

use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal, Window};

/// One move on the way from the top of a formula to a part.
#[derive(Clone)]
pub(super) enum Move {
    /// The part matters only where this holds.
    Given(Expr),
    /// It lies in the operand at this position of a temporal operator, `next` or `prev`.
    Into(Expr, usize),
}

/// A formula which says that `found` holds on some step that the moves lead to. In CTL, that is on some path.
pub(super) fn reaches(moves: &[Move], found: &Expr) -> Expr {
    let mut formula = found.clone();
    for step in moves.iter().rev() {
        formula = match step {
            Move::Given(condition) => condition.and(&formula),
            Move::Into(node, position) => match *node.op() {
                Op::Temporal(operator) => through(node, operator, *position, formula),
                _ => node.with_args([formula]),
            },
        };
    }
    formula
}

/// That `found` holds on a step at which the operand in `position` can matter to `node`.
fn through(node: &Expr, operator: Temporal, position: usize, found: Expr) -> Expr {
    let Temporal { quantifier, modality, window } = operator;
    let quantifier = quantifier.and(Some(Quantifier::Exists));
    let build = |modality, window, operands: Vec<Expr>| {
        node.beside(Op::Temporal(Temporal { quantifier, modality, window }), operands)
    };
    let (sometime, until) =
        if modality.is_past() { (Modality::Once, Modality::Since) } else { (Modality::Eventually, Modality::Until) };

    let is_release = match modality {
        Modality::Next => return build(Modality::Next, None, vec![found]),
        Modality::Yesterday | Modality::WeakYesterday => return build(Modality::Yesterday, None, vec![found]),
        Modality::Always | Modality::Eventually | Modality::Historically | Modality::Once => {
            return build(sometime, window, vec![found]);
        }
        Modality::Until | Modality::WeakUntil | Modality::Since => false,
        Modality::Release | Modality::Triggered => true,
    };

    // Each side matters for as long as the other leaves the outcome open. `a V b` is `!(!a U !b)`.
    let as_in_until = |side: &Expr| if is_release { side.negated() } else { side.clone() };
    if position == 1 {
        return build(until, window, vec![as_in_until(&node.args()[0]), found]);
    }
    if let Some(window) = window {
        return build(sometime, Some(Window { from: 0, ..window }), vec![found]);
    }
    let is_waiting = as_in_until(&node.args()[1]).negated();
    build(until, None, vec![is_waiting.clone(), is_waiting.and(&found)])
}
