//! How a target tells the printer what to do with each operator, and the spellings that several targets share.

use std::borrow::Cow;

use specpat_engine::syntax::{Expr, Modality, Quantifier, Window};

use super::rewrite;

/// The formula language of a target. Each method matches its operators exhaustively.
pub trait Syntax {
    /// Spells `TRUE` or `FALSE`.
    fn truth(&self, truth: bool) -> Spelling {
        Spelling::Constant(if truth { "true" } else { "false" }, Precedence::Tight)
    }

    /// Spells the connective at the top of `node`.
    fn connective(&self, connective: Connective, node: &Expr) -> Spelling;

    /// Spells an operator on values.
    fn value(&self, operator: ValueOperator) -> Spelling;

    /// Spells the LTL operator at the top of `node`.
    fn temporal(&self, modality: Modality, window: Option<Window>, node: &Expr) -> Spelling;

    /// Spells a path quantifier. Its one operand is the LTL operator that goes with it.
    fn quantifier(&self, _: Quantifier) -> Spelling {
        Spelling::Refuse
    }

    /// A whole condition as one proposition, if the target does not look inside conditions.
    fn proposition(&self, _condition: &Expr) -> Option<String> {
        None
    }

    /// How formulas are prepared that speak of two steps at once.
    fn past(&self) -> Past {
        Past::Eliminated
    }
}

/// What becomes of `Y`, `Z` and `next` before a formula is printed.
#[derive(Clone, Copy)]
pub enum Past {
    /// The target only looks ahead, so they become `X`.
    Eliminated,
    /// The target can read a value from the step before, so `next` becomes `prev`.
    Sampled,
}

/// An operator on truth values.
#[derive(Clone, Copy)]
pub enum Connective {
    Not,
    And,
    Or,
    Xor,
    Implies,
    Iff,
}

/// An operator on values that at least one target has.
#[derive(Clone, Copy)]
pub enum ValueOperator {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Neg,
    Add,
    Sub,
    Mul,
    /// Division, rounded toward zero.
    Div,
    /// The remainder of that division.
    Mod,
    /// `guard ? then : otherwise`.
    Choice,
    /// The value on the step before.
    Previous,
}

/// How firmly a printed term holds together. Targets disagree on the finer levels, so parentheses settle those.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// It needs parentheses as any operand.
    Loose,
    /// It binds more tightly than the binary connectives and the temporal operators.
    Negation,
    /// It never needs parentheses.
    Tight,
}

/// What the printer does with an operator.
pub enum Spelling {
    /// Writes a fixed text, and no operand.
    Constant(&'static str, Precedence),
    /// Writes the text directly before the operand.
    Prefix(Cow<'static, str>, Precedence),
    /// Writes the text between the operands, with a space on each side. It is [`Precedence::Loose`].
    Infix(Cow<'static, str>),
    /// Writes the operand between two brackets.
    Call { open: &'static str, close: &'static str, precedence: Precedence },
    /// Writes texts and operands in any order.
    Mixfix(Vec<Piece>, Precedence),
    /// Prints an equivalent in its place, and refuses if there is none.
    Rewrite(fn(&Expr) -> Option<Expr>),
    /// Refuses the formula.
    Refuse,
}

/// A part of a [`Spelling::Mixfix`].
pub enum Piece {
    Text(Cow<'static, str>),
    /// The operand at this position, in parentheses if it needs them.
    Operand(usize),
}

/// An operator between its operands.
pub fn infix(text: impl Into<Cow<'static, str>>) -> Spelling {
    Spelling::Infix(text.into())
}

/// An operator that reaches as far to the right as it can.
pub fn prefix(text: impl Into<Cow<'static, str>>) -> Spelling {
    Spelling::Prefix(text.into(), Precedence::Loose)
}

/// Fixed text in a [`Spelling::Mixfix`].
pub fn text(text: impl Into<Cow<'static, str>>) -> Piece {
    Piece::Text(text.into())
}

/// A connective as C has it.
pub fn c_connective(connective: Connective) -> Spelling {
    match connective {
        Connective::Not => Spelling::Prefix("!".into(), Precedence::Negation),
        Connective::And => infix("&&"),
        Connective::Or => infix("||"),
        Connective::Xor => Spelling::Rewrite(rewrite::without_xor),
        Connective::Implies => Spelling::Rewrite(rewrite::without_implies),
        Connective::Iff => Spelling::Rewrite(rewrite::without_iff),
    }
}

/// A connective as Spin and PAT have it: as in C, with arrows between LTL formulas only.
pub fn c_connective_with_arrows(connective: Connective, node: &Expr) -> Spelling {
    match connective {
        Connective::Implies if rewrite::has_future_operand(node) => infix("->"),
        Connective::Iff if rewrite::has_future_operand(node) => infix("<->"),
        Connective::Not
        | Connective::And
        | Connective::Or
        | Connective::Xor
        | Connective::Implies
        | Connective::Iff => c_connective(connective),
    }
}

/// An operator on values as C has it. C's division rounds toward zero, as SMV's does.
pub fn c_value(operator: ValueOperator) -> Spelling {
    match operator {
        ValueOperator::Eq => infix("=="),
        ValueOperator::Ne => infix("!="),
        ValueOperator::Lt => infix("<"),
        ValueOperator::Le => infix("<="),
        ValueOperator::Gt => infix(">"),
        ValueOperator::Ge => infix(">="),
        ValueOperator::Neg => prefix("-"),
        ValueOperator::Add => infix("+"),
        ValueOperator::Sub => infix("-"),
        ValueOperator::Mul => infix("*"),
        ValueOperator::Div => infix("/"),
        ValueOperator::Mod => infix("%"),
        ValueOperator::Choice => {
            let pieces = vec![Piece::Operand(0), text(" ? "), Piece::Operand(1), text(" : "), Piece::Operand(2)];
            Spelling::Mixfix(pieces, Precedence::Loose)
        }
        ValueOperator::Previous => Spelling::Refuse,
    }
}

/// An LTL operator for a target that has `[]`, `<>`, `X` and `U`, with no bounds and no past.
pub fn basic_temporal(modality: Modality, window: Option<Window>) -> Spelling {
    match (modality, window) {
        (Modality::Next, _) => prefix("X "),
        (Modality::Eventually, None) => prefix("<> "),
        (Modality::Always, None) => prefix("[] "),
        (Modality::Until, None) => infix("U"),
        (Modality::Eventually | Modality::Until, Some(_)) => Spelling::Rewrite(rewrite::unrolled),
        (Modality::Always, Some(_)) => Spelling::Rewrite(rewrite::always_by_eventually),
        (Modality::Release, _) => Spelling::Rewrite(rewrite::release_by_until),
        (Modality::WeakUntil, _) => Spelling::Rewrite(rewrite::until_or_always),
        (
            Modality::Yesterday
            | Modality::WeakYesterday
            | Modality::Once
            | Modality::Historically
            | Modality::Since
            | Modality::Triggered,
            _,
        ) => Spelling::Refuse,
    }
}
