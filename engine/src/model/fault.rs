//! The ways in which an expression can lack a value, and their messages.

use std::fmt;

use num_bigint::BigInt;

use super::signature::Signature;
use super::value::Value;
use crate::source::Diagnostic;
use crate::syntax::{Expr, VarId};

/// An expression with no value. `case`, `?:`, `&`, `|` and `->` hide a fault whose value they do not need.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The innermost part that has no value.
    pub at: Expr,
    pub(super) kind: FaultKind,
}

#[derive(Clone, Debug)]
pub(super) enum FaultKind {
    NoArm,
    ZeroDivisor,
    Index(i64),
    Shift(BigInt),
    Overflow,
    OutOfRange(VarId, Value),
    IllTyped,
}

impl Fault {
    /// The fault with its place, the names of `signature`, and advice.
    pub fn explain(&self, signature: &Signature) -> Diagnostic {
        let message = if let FaultKind::OutOfRange(var, value) = &self.kind {
            let variable = signature.variable(*var);
            let domain = signature.show_domain(&variable.domain);
            format!("`{}` has the type {domain}, but is assigned {}", variable.name, signature.show(value))
        } else {
            self.to_string()
        };
        Diagnostic::new(self.at.span(), message).maybe_help(self.help())
    }

    fn help(&self) -> Option<&'static str> {
        match self.kind {
            FaultKind::NoArm => {
                Some("the arms must cover every declared value, reachable or not; add a last arm `TRUE : ...;`")
            }
            FaultKind::ZeroDivisor => Some("guard it: `d != 0 ? n / d : 0`"),
            FaultKind::Index(_) => Some("guard it with `case`, or narrow the index's range"),
            FaultKind::OutOfRange(..) => Some(
                "every declared value counts, reachable or not; guard the assignment with `case`, or widen the type",
            ),
            FaultKind::Shift(_) | FaultKind::Overflow | FaultKind::IllTyped => None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            FaultKind::NoArm => write!(out, "no arm of this `case` applies"),
            FaultKind::ZeroDivisor => write!(out, "this divides by zero"),
            FaultKind::Index(index) => write!(out, "the index {index} is outside the array"),
            FaultKind::Shift(amount) => write!(out, "a shift by {amount} is outside the width of the word"),
            FaultKind::Overflow => write!(out, "this value does not fit in 64 bits"),
            FaultKind::OutOfRange(..) => write!(out, "this assigns a value outside the variable's type"),
            FaultKind::IllTyped => write!(out, "this has no single value"),
        }
    }
}

impl std::error::Error for Fault {}
