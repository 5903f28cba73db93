//! Sorts the operators into the few kinds that the prover tells apart.

use crate::syntax::{Expr, Op, Temporal};

/// What stands at the top of a formula.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The formula has no temporal operator in it.
    Condition,
    Not,
    And,
    Or,
    Implies,
    Iff,
    Xor,
    Temporal(Temporal),
    /// Another operator has a temporal operand. Resolving a formula rewrites or refuses those.
    Other,
}

impl Form {
    pub fn of(formula: &Expr) -> Form {
        use Op::*;

        if !formula.is_temporal() {
            return Form::Condition;
        }
        match *formula.op() {
            Not => Form::Not,
            And => Form::And,
            Or => Form::Or,
            Implies => Form::Implies,
            Iff | Xnor => Form::Iff,
            Xor => Form::Xor,
            Temporal(temporal) => Form::Temporal(temporal),
            Bool(_) | Int(_) | Word(_) | Var(_) | Define(_) | Symbol(_) | Cell { .. } => Form::Other,
            Name(_) | SelfInstance | Hole(_) | Field(_) | Index | Array | Psl(_) => Form::Other,
            Eq | Ne | Lt | Le | Gt | Ge | Neg | Add | Sub | Mul | Div | Mod | Shl | Shr | Concat | Slice => Form::Other,
            Set | Range | Union | In | Case | Ite | NextState | Call(_) | Edge(_) | Shortest | Longest => Form::Other,
        }
    }
}

/// The largest parts of `formula` that have no temporal operator, each once.
pub fn atoms(formula: &Expr) -> Vec<Expr> {
    let mut atoms = Vec::new();
    let mut pending = vec![formula];
    while let Some(part) = pending.pop() {
        if part.is_temporal() {
            pending.extend(part.args());
        } else if !atoms.contains(part) {
            atoms.push(part.clone());
        }
    }
    atoms
}
