//! The roles of a pattern's conditions: as its header gives them, or else as its formula shows them.

use rustc_hash::FxHashMap;
use specpat_engine::syntax::{Expr, Op};

use super::boundary::stepwise;
use super::definition::Role;
use super::scope::{CLOSER, OPENER};
use super::shape::Shape;

/// The role of each hole. `holds` is a formula which says that a segment meets the pattern.
pub fn roles(shape: &Shape, holds: &Expr) -> FxHashMap<String, Role> {
    let mut roles = FxHashMap::from_iter([(OPENER.to_string(), Role::Opener), (CLOSER.to_string(), Role::Closer)]);
    for key in &shape.pattern.keys {
        for hole in shape.holes(&key.name) {
            let role = key.role.unwrap_or_else(|| shown_role(&hole, holds));
            roles.insert(hole, role);
        }
    }
    roles
}

/// The hole that `holds` demands of each step, or of each step with a premise.
pub fn demanded_at_once(holds: &Expr) -> Option<String> {
    let step = stepwise(holds)?;
    let demand = if *step.op() == Op::Implies { &step.args()[1] } else { &step };
    if let Op::Hole(name) = demand.op() { Some(name.to_string()) } else { None }
}

fn shown_role(hole: &str, holds: &Expr) -> Role {
    if demanded_at_once(holds).as_deref() == Some(hole) {
        return Role::Demanded;
    }
    match Occurrences::of(hole, holds) {
        Occurrences { positive: false, negative: true } => Role::Forbidden,
        Occurrences { positive: true, negative: true } => Role::Counted,
        Occurrences { negative: false, .. } => Role::Awaited,
    }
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
