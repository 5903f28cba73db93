//! Turns the holes of templates into free boolean signals.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::model::{Domain, Signature, SignatureBuilder, Variable};
use crate::source::Checked;
use crate::syntax::ast::Role;
use crate::syntax::{Expr, Op};

/// The template with a name in place of each hole, and with no double negation.
pub fn over_names(template: &Expr) -> Expr {
    template.rewrite(&mut |node| match (node.op(), node.args()) {
        (Op::Hole(name), _) => node.beside(Op::Name(name.clone()), []),
        (Op::Not, [inner]) if *inner.op() == Op::Not => inner.args()[0].clone(),
        _ => node,
    })
}

/// A boolean signal for each name in `formulas`, in the order in which they first occur.
pub fn booleans<'a>(formulas: impl IntoIterator<Item = &'a Expr>) -> Checked<Arc<Signature>> {
    let mut builder = SignatureBuilder::default();
    let mut seen = FxHashSet::default();
    for part in formulas.into_iter().flat_map(Expr::parts) {
        if let Op::Name(name) = part.op()
            && seen.insert(name)
        {
            builder.variable(Variable::new(name.clone(), Domain::Boolean, Role::State));
        }
    }
    builder.build()
}
