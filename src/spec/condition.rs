//! The typed conditions of a pattern entry.

use std::sync::Arc;

use specpat_engine::model::{Formula, Logic, Signature};
use specpat_engine::source::Span;
use specpat_engine::syntax::Expr;

use crate::pattern::{Role, Skeleton};

/// A condition that an entry puts into its pattern or its scope.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Condition {
    /// The part that it plays.
    pub role: Role,
    /// As it is written.
    pub written: Expr,
    /// Its typed form.
    pub formula: Formula,
    pub(crate) hole: String,
}

/// The conditions of one entry, for filling its templates.
#[derive(Clone, Copy)]
pub(super) struct Holes<'a> {
    pub signature: &'a Arc<Signature>,
    pub conditions: &'a [Condition],
    /// The place of the entry.
    pub span: Span,
}

impl Holes<'_> {
    pub fn formula(self, hole: &str) -> Formula {
        let condition = self.conditions.iter().find(|condition| condition.hole == hole);
        condition.expect("an entry has a condition for each hole of its templates").formula.clone()
    }

    pub fn fill(self, skeleton: &Skeleton, logic: Logic) -> Formula {
        Formula::from_template(self.signature, &skeleton.0, logic, |hole| self.formula(hole)).at(self.span)
    }
}
