//! The roles of a pattern's conditions: as its header gives them, or else as its formula shows them.

use rustc_hash::FxHashMap;
use specpat_engine::syntax::{Expr, Op};

use super::definition::Role;
use super::polarity::insists_on;
use super::scope::{CLOSER, OPENER};
use super::shape::Shape;
use super::simplify::simplified;
use super::template::Skeleton;
use crate::stack::deep;

/// The role of each hole. `holds` is a formula which says that a segment meets the pattern.
pub fn roles(shape: &Shape, holds: &Expr) -> FxHashMap<String, Role> {
    let mut roles = FxHashMap::from_iter([(OPENER.to_string(), Role::Opener), (CLOSER.to_string(), Role::Closer)]);
    for key in &shape.pattern.keys {
        for hole in shape.holes(&key.name) {
            let role = key.role.unwrap_or_else(|| shown_role(&hole, holds));
            roles.insert(hole, role);
        }
    }

    if shape.premise().is_empty() {
        for hole in shown_premises(shape, holds) {
            roles.insert(hole, Role::Premise);
        }
    }
    roles
}

/// The holes with no given role without which the other conditions play no part.
fn shown_premises(shape: &Shape, holds: &Expr) -> Vec<String> {
    let all = shape.all_holes();
    let mut premises = Vec::new();
    for key in shape.pattern.keys.iter().filter(|key| key.role.is_none()) {
        for hole in shape.holes(&key.name) {
            let without = simplified(&Skeleton(holds.clone()).with(&hole, &holds.truth(false)).0);
            let has_others = all.iter().any(|other| *other != hole && mentions(holds, other));
            let keeps_others = all.iter().any(|other| mentions(&without, other));
            let is_trigger = is_antecedent(&hole, holds) || shown_role(&hole, holds) == Role::Forbidden;
            if has_others && !keeps_others && is_trigger {
                premises.push(hole);
            }
        }
    }

    // `@a -> !@b` says which of the two is the trigger.
    if premises.iter().any(|hole| is_antecedent(hole, holds)) {
        premises.retain(|hole| is_antecedent(hole, holds));
    }
    premises
}

fn mentions(formula: &Expr, hole: &str) -> bool {
    formula.any(&|op| matches!(op, Op::Hole(name) if **name == *hole))
}

fn is_antecedent(hole: &str, formula: &Expr) -> bool {
    formula.fold(&mut |node, operands: &[bool]| {
        operands.contains(&true) || (*node.op() == Op::Implies && mentions(&node.args()[0], hole))
    })
}

fn shown_role(hole: &str, holds: &Expr) -> Role {
    match Occurrences::of(hole, holds) {
        Occurrences { positive: false, negative: true } => Role::Forbidden,
        Occurrences { positive: true, negative: true } => Role::Counted,
        Occurrences { negative: false, .. } if is_insisted_on(hole, holds, true) => Role::Demanded,
        Occurrences { negative: false, .. } => Role::Awaited,
    }
}

/// Whether `hole` occurs in `formula` with no operator above it that merely waits for it.
fn is_insisted_on(hole: &str, formula: &Expr, is_positive: bool) -> bool {
    if let Op::Hole(name) = formula.op() {
        return **name == *hole;
    }

    for (position, operand) in formula.args().iter().enumerate() {
        let waits = matches!(*formula.op(), Op::Temporal(operator) if !insists_on(operator, position, is_positive));
        if !waits && deep(|| is_insisted_on(hole, operand, is_positive != formula.op().negates(position))) {
            return true;
        }
    }
    false
}

/// With which polarities a hole occurs in a formula.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    positive: bool,
    negative: bool,
}

impl Occurrences {
    fn of(hole: &str, formula: &Expr) -> Occurrences {
        formula.fold(&mut |node, operands: &[Occurrences]| {
            let is_hole = matches!(node.op(), Op::Hole(name) if **name == *hole);
            let mut all = Occurrences { positive: is_hole, negative: false };
            for (position, operand) in operands.iter().enumerate() {
                let has_both = matches!(node.op(), Op::Iff | Op::Xor | Op::Xnor);
                if has_both || !node.op().negates(position) {
                    all.positive |= operand.positive;
                    all.negative |= operand.negative;
                }
                if has_both || node.op().negates(position) {
                    all.positive |= operand.negative;
                    all.negative |= operand.positive;
                }
            }
            all
        })
    }
}
