//! Works out, from a pattern's formula, on which steps of a segment it looks at a condition.
//!
//! The answer may take in more steps than the pattern does, and never fewer, so that no honest pass is called vacuous.

use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal, Window};

use super::scope::CLOSER;

/// A formula which says that `found` holds on a step of the segment at which `body` looks at `hole`.
/// It is `None` if `body` never does.
pub fn where_asked(body: &Expr, hole: &str, found: &Expr) -> Option<Expr> {
    let is_open = body.beside(Op::Hole(CLOSER.into()), []).negated();
    let asked = body.fold(&mut |node, operands: &[Option<Expr>]| {
        if matches!(node.op(), Op::Hole(name) if **name == *hole) {
            return Some(found.clone());
        }

        let mut places = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            if let Some(inner) = operand {
                places.push(seen_from(node, position, inner, &is_open));
            }
        }
        places.into_iter().reduce(|either, or| either.or(&or))
    })?;
    Some(asked.and(&is_open))
}

/// That `inner` holds on a step at which `node` looks at its operand in `position`.
fn seen_from(node: &Expr, position: usize, inner: &Expr, is_open: &Expr) -> Expr {
    match *node.op() {
        Op::Implies if position == 1 && !node.args()[0].is_temporal() => node.args()[0].and(inner),
        Op::Temporal(Temporal { quantifier, modality, window }) => {
            let quantifier = quantifier.and(Some(Quantifier::Exists));
            let arrives = inner.and(is_open);
            if modality == Modality::Next {
                return node.temporal(quantifier, Modality::Next, [arrives]);
            }

            // The left side of an until is looked at before the window opens too.
            let is_left = modality.is_binary() && position == 0;
            let window = if is_left { window.map(|window| Window { from: 0, ..window }) } else { window };
            let until = Temporal { quantifier, modality: Modality::Until, window };
            node.beside(Op::Temporal(until), [is_open.clone(), arrives])
        }
        _ => inner.clone(),
    }
}
