//! Answers the exporter's questions about the types of names.

use std::cell::RefCell;

use specpat_engine::model::{Model, Type, Uses};
use specpat_engine::syntax::{Expr, Op};

use crate::catalog::values_of;

/// The types that a catalog declares. With neither a model nor signals, it declares none.
pub struct Types {
    /// This is a copy, because resolving an expression changes a model.
    model: Option<RefCell<Model>>,
}

impl Types {
    pub fn new(model: Option<&Model>) -> Types {
        Types { model: model.cloned().map(RefCell::new) }
    }

    pub fn type_of(&self, expr: &Expr) -> Option<Type> {
        self.resolved(expr).map(|(ty, _)| ty)
    }

    /// Whether `expr` has the same value on every step. A name of unknown type may vary.
    pub fn is_constant(&self, expr: &Expr) -> bool {
        match self.resolved(expr) {
            Some((_, uses)) => uses == Uses::NOTHING,
            None => !expr.any(&|op| matches!(op, Op::Name(_))),
        }
    }

    /// The values of `variable`, if it is one and has at most `most`.
    pub fn values_of(&self, variable: &Expr, most: usize) -> Option<Vec<Expr>> {
        values_of(&mut self.model.as_ref()?.borrow_mut(), variable, most)
    }

    fn resolved(&self, expr: &Expr) -> Option<(Type, Uses)> {
        let (_, ty, uses) = self.model.as_ref()?.borrow_mut().expression(expr).ok()?;
        Some((ty, uses))
    }
}
