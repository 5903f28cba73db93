//! An expression whose names are resolved, with its type.

use super::value::Type;
use crate::syntax::Expr;

/// What an expression reads or contains, which decides where it may stand. Combine these with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uses(u8);

impl Uses {
    /// It is a constant.
    pub const NOTHING: Uses = Uses(0);
    /// A state variable.
    pub const STATE: Uses = Uses(1);
    /// An input, which belongs to a move between two states.
    pub const INPUT: Uses = Uses(2);
    /// `next`.
    pub const NEXT: Uses = Uses(4);
    /// An LTL operator.
    pub const LTL: Uses = Uses(8);
    /// A CTL operator.
    pub const CTL: Uses = Uses(16);
    /// `rises`, `falls`, `changes` or `prev`.
    pub const EDGE: Uses = Uses(32);
    /// Anything that only the move which leaves a state decides.
    pub const MOVE: Uses = Uses(Uses::INPUT.0 | Uses::NEXT.0);

    /// Whether the two have anything in common.
    pub fn any_of(self, other: Uses) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Uses {
    type Output = Uses;

    fn bitor(self, other: Uses) -> Uses {
        Uses(self.0 | other.0)
    }
}

/// A resolved expression of any type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Term {
    /// The tree, with references in place of names.
    pub expr: Expr,
    /// The type of its value, or of its members if it is a set.
    pub ty: Type,
    /// Whether it is a set.
    pub is_set: bool,
    /// What it reads.
    pub uses: Uses,
}

impl Term {
    pub(super) fn constant(expr: Expr, ty: Type) -> Term {
        Term { expr, ty, is_set: false, uses: Uses::NOTHING }
    }
}
