//! One signature for the formulas of two, so that these can be compared.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builder::SignatureBuilder;
use super::formula::Formula;
use super::signature::{Define, Signature, Variable};
use super::value::{Domain, Value};
use crate::source::{Checked, Diagnostic};
use crate::syntax::{DefineId, Expr, Op, SymbolId, VarId};

/// One of the two signatures of a [`Union`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first.
    Old,
    /// The second.
    New,
}

/// Where the names of one signature are in the union.
struct Embedding {
    source: Arc<Signature>,
    variables: Vec<VarId>,
    symbols: Vec<SymbolId>,
    defines: Vec<DefineId>,
}

impl Embedding {
    fn new(source: &Arc<Signature>, builder: &mut SignatureBuilder) -> Embedding {
        let mut symbols = Vec::new();
        for name in &source.symbols {
            let Value::Symbol(id) = builder.symbol(name) else { unreachable!("a symbol's value is a symbol") };
            symbols.push(id);
        }
        Embedding { source: source.clone(), variables: Vec::new(), symbols, defines: Vec::new() }
    }

    fn domain(&self, domain: &Domain) -> Domain {
        let Domain::Values(values) = domain else { return domain.clone() };
        let embedded = |value: &Value| match value {
            Value::Symbol(id) => Value::Symbol(self.symbols[id.index()]),
            other => other.clone(),
        };
        Domain::Values(values.iter().map(embedded).collect())
    }

    fn expr(&self, expr: &Expr) -> Expr {
        expr.rewrite(&mut |node| match *node.op() {
            Op::Var(id) => node.beside(Op::Var(self.variables[id.index()]), []),
            Op::Symbol(id) => node.beside(Op::Symbol(self.symbols[id.index()]), []),
            Op::Define(id) => node.beside(Op::Define(self.defines[id.index()]), []),
            _ => node,
        })
    }
}

/// The signals of two signatures, matched by name. A signal whose values differ may take those of either.
/// Each side keeps its own definitions.
pub struct Union {
    signature: Arc<Signature>,
    old: Embedding,
    new: Embedding,
}

impl Union {
    /// It is refused if a signal has another kind of type on each side.
    pub fn new(old: &Arc<Signature>, new: &Arc<Signature>) -> Checked<Union> {
        let mut builder = SignatureBuilder::default();
        let mut sides = [Embedding::new(old, &mut builder), Embedding::new(new, &mut builder)];

        let mut variables: Vec<Variable> = Vec::new();
        let mut by_name = FxHashMap::default();
        for side in &mut sides {
            for variable in &side.source.variables {
                let variable = Variable { domain: side.domain(&variable.domain), ..variable.clone() };
                let id = *by_name.entry(variable.name.clone()).or_insert(VarId(variables.len() as u32));
                match variables.get_mut(id.index()) {
                    Some(known) => *known = widened(known, variable)?,
                    None => variables.push(variable),
                }
                side.variables.push(id);
            }
        }
        for variable in variables {
            builder.variable(variable);
        }

        // Definitions with the same body become one, so that formulas which are written alike come out equal.
        let mut signature = Arc::unwrap_or_clone(builder.build()?);
        let mut by_body = FxHashMap::default();
        for side in &mut sides {
            for define in &side.source.clone().defines {
                let body = side.expr(&define.body);
                let id = *by_body.entry(body.clone()).or_insert_with(|| {
                    signature.defines.push(Define { body, ..define.clone() });
                    DefineId(signature.defines.len() as u32 - 1)
                });
                side.defines.push(id);
            }
        }

        let [old, new] = sides;
        Ok(Union { signature: Arc::new(signature), old, new })
    }

    /// The common signature.
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// A formula of one side, over the common signature.
    pub fn embed(&self, side: Side, formula: &Formula) -> Formula {
        let embedding = match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        };
        Formula::trusted(&self.signature, embedding.expr(&formula.over(&embedding.source)), formula.logic())
    }
}

/// `new`, able to take the values of `old` too.
fn widened(old: &Variable, new: Variable) -> Checked<Variable> {
    let domain = match (&old.domain, &new.domain) {
        (Domain::Range { low: old_low, high: old_high }, Domain::Range { low, high }) => {
            Domain::Range { low: *low.min(old_low), high: *high.max(old_high) }
        }
        (Domain::Values(old_values), Domain::Values(values)) => {
            let added = values.iter().filter(|value| !old_values.contains(value));
            Domain::Values(old_values.iter().chain(added).cloned().collect())
        }
        (old_domain, domain) if old_domain == domain => domain.clone(),
        _ => {
            let message = format!("`{}` has changed its type, so the versions cannot be compared", new.name);
            return Err(Diagnostic::new(new.span, message).related(old.span, "declared here before").into());
        }
    };
    Ok(Variable { domain, ..new })
}
