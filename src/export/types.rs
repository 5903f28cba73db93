//! Answers the exporter's questions about the types of names.

use std::sync::Arc;

use specpat_engine::model::{Signature, Term, Type, Uses};
use specpat_engine::syntax::{Expr, Op};

/// The types that a catalog declares. With neither a model nor signals, it declares none.
pub struct Types(pub Option<Arc<Signature>>);

impl Types {
    pub fn type_of(&self, expr: &Expr) -> Option<Type> {
        self.term(expr).map(|term| term.ty)
    }

    /// Whether `expr` has the same value on every step. A name of unknown type may vary.
    pub fn is_constant(&self, expr: &Expr) -> bool {
        match self.term(expr) {
            Some(term) => term.uses == Uses::NOTHING,
            None => !expr.any(&|op| matches!(op, Op::Name(_))),
        }
    }

    /// The values of `variable`, if it is one and has at most `most`.
    pub fn values_of(&self, variable: &Expr, most: usize) -> Option<Vec<Expr>> {
        self.0.as_ref()?.values_of(variable, most)
    }

    fn term(&self, expr: &Expr) -> Option<Term> {
        self.0.as_ref()?.term(expr).ok()
    }
}
