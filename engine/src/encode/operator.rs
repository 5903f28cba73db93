//! The operators that compute a value from the values of all their operands, grouped by the circuits that they need.

use crate::circuit::{Aig, Lit};

#[derive(Clone, Copy)]
pub enum Operator {
    Not,
    Connective(Connective),
    Equal {
        negate: bool,
    },
    /// A comparison in terms of `<`: whether to swap the operands, and whether to negate the result.
    Less {
        swap: bool,
        negate: bool,
    },
    Arithmetic(Arithmetic),
    Rearrangement(Rearrangement),
    ToBool,
    ToInt,
    ToWord,
    Count,
}

/// These take booleans, or words bit by bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Implies,
    Xor,
    Iff,
}

/// These take integers or words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Abs,
    Min,
    Max,
}

/// These move or reinterpret the bits of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rearrangement {
    ShiftLeft,
    ShiftRight,
    Concat,
    Slice,
    ToggleSigned,
    Extend,
    Resize,
}

impl Operator {
    /// Whether each bit of the first operand meets the same bit of the others, so that they should be interleaved.
    pub fn aligns_operands(self) -> bool {
        !matches!(
            self,
            Operator::Arithmetic(Arithmetic::Mul | Arithmetic::Div | Arithmetic::Mod)
                | Operator::Rearrangement(Rearrangement::ShiftLeft | Rearrangement::ShiftRight | Rearrangement::Concat)
        )
    }
}

impl Connective {
    pub fn apply(self, aig: &mut Aig, a: Lit, b: Lit) -> Lit {
        match self {
            Connective::And => aig.and(a, b),
            Connective::Or => aig.or(a, b),
            Connective::Implies => aig.implies(a, b),
            Connective::Xor => aig.xor(a, b),
            Connective::Iff => aig.same(a, b),
        }
    }

    /// The value with which the operand at `position` decides the result alone, if there is one.
    pub fn controlling_value(self, position: usize) -> Option<bool> {
        match self {
            Connective::And => Some(false),
            Connective::Or => Some(true),
            Connective::Implies => Some(position > 0),
            Connective::Xor | Connective::Iff => None,
        }
    }
}
