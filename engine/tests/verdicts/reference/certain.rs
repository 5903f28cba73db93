//! Formulas on runs of which not everything is seen, in Kleene's three values.
//!
//! A formula is put into negation normal form, in which nothing is true on a step that is not seen, and neither the
//! input nor its negation is true where none is given.

use specpat_engine::syntax::{Edge, Expr, Modality, Op};

use super::linear::by_definition;
use crate::case::parse;

/// The label of the steps that belong to the run.
pub const SEEN: &str = "seen";

/// The label of the steps on which an input is given.
pub const GIVEN: &str = "given";

fn is_input(op: &Op) -> bool {
    matches!(op, Op::Name(name) if &**name == "i")
}

pub fn reads_input(formula: &Expr) -> bool {
    formula.any(&is_input)
}

fn reads_next(formula: &Expr) -> bool {
    formula.any(&|op| *op == Op::NextState)
}

fn is_formula(expr: &Expr) -> bool {
    reads_input(expr) || expr.any(&|op| matches!(op, Op::Temporal(_)))
}

/// The formula that holds where what is seen gives `formula` this `truth`.
pub fn surely(formula: &Expr, truth: bool) -> Expr {
    parse(SEEN).and(&on_a_seen_step(formula, truth))
}

fn on_a_seen_step(formula: &Expr, truth: bool) -> Expr {
    let plain = if truth { formula.clone() } else { formula.negated() };
    if !is_formula(formula) && !reads_next(formula) {
        return plain;
    }

    let args = formula.args();
    let operands = || args.iter().map(|operand| surely(operand, truth));
    let choice = |guard: &Expr, then: &Expr, otherwise: &Expr| {
        surely(guard, true).and(&surely(then, truth)).or(&surely(guard, false).and(&surely(otherwise, truth)))
    };

    match formula.op() {
        Op::Name(_) => parse(GIVEN).and(&plain),
        Op::Eq | Op::Ne | Op::Lt if !is_formula(formula) => plain.and(&parse(SEEN).under(Modality::Next)),
        Op::NextState => surely(&args[0], truth).under(Modality::Next),
        Op::Not => surely(&args[0], !truth),
        Op::And => formula.beside(if truth { Op::And } else { Op::Or }, operands()),
        Op::Or => formula.beside(if truth { Op::Or } else { Op::And }, operands()),
        Op::Implies => surely(&args[0].negated().or(&args[1]), truth),
        Op::Iff | Op::Eq => choice(&args[0], &args[1], &args[1].negated()),
        Op::Xor | Op::Ne => choice(&args[0], &args[1].negated(), &args[1]),
        Op::Ite => choice(&args[0], &args[1], &args[2]),
        Op::Case if args.len() == 2 => surely(&args[1], truth),
        Op::Case => choice(&args[0], &args[1], &formula.beside(Op::Case, args[2..].iter().cloned())),
        Op::Edge(Edge::Prev) => choice(&parse("Y TRUE"), &args[0].under(Modality::Yesterday), &args[0]),
        Op::Edge(Edge::Changes) => {
            let differs = args[0].binary(Op::Xor, &args[0].under(Modality::Yesterday));
            surely(&parse("Y TRUE").and(&differs), truth)
        }
        _ if let Some(simpler) = by_definition(formula) => surely(&simpler, truth),
        Op::Temporal(temporal) => {
            let modality = match temporal.modality {
                modality if truth => modality,
                Modality::Next => Modality::Next,
                Modality::Yesterday => Modality::WeakYesterday,
                Modality::Until => Modality::Release,
                Modality::Since => Modality::Triggered,
                modality => unreachable!("{modality:?} is defined by the others"),
            };
            formula.temporal(None, modality, operands())
        }
        op => panic!("the reference has no three-valued {op:?}"),
    }
}

/// Whether a closer look than Kleene's may decide `formula` where an input is missing, as it does `i | !i`.
pub fn may_not_need_input(formula: &Expr) -> bool {
    let readings = formula.fold(&mut |node, below: &[usize]| {
        let own = usize::from(is_input(node.op())) + below.iter().sum::<usize>();
        if matches!(node.op(), Op::Ite | Op::Case) { 2 * own } else { own }
    });
    readings > 1
}

/// Whether a closer look may decide `formula` before the steps that it reads, as it does `X p ? q : q`.
pub fn may_not_need_future(formula: &Expr) -> bool {
    formula.parts().any(|part| match part.op() {
        Op::Ite | Op::Case => is_formula(part) || reads_next(part),
        Op::Eq | Op::Ne | Op::Lt => reads_next(part),
        Op::NextState => part.has_edge(),
        _ => false,
    })
}
