//! One signature for the formulas of two, so that these can be compared.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::abstraction::Abstraction;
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
    source: Abstraction,
    variables: Vec<VarId>,
    symbols: Vec<SymbolId>,
    defines: Vec<DefineId>,
}

impl Embedding {
    fn new(source: Abstraction, builder: &mut SignatureBuilder) -> Embedding {
        let mut symbols = Vec::new();
        for name in &source.signature().symbols {
            let Value::Symbol(id) = builder.symbol(name) else { unreachable!("a symbol's value is a symbol") };
            symbols.push(id);
        }
        Embedding { source, variables: Vec::new(), symbols, defines: Vec::new() }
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
/// A freed definition is a signal like any other, and each side keeps its other definitions.
pub struct Union {
    signature: Arc<Signature>,
    old: Embedding,
    new: Embedding,
}

impl Union {
    /// It is refused if a signal has another kind of type on each side.
    pub fn new(old: Abstraction, new: Abstraction) -> Checked<Union> {
        let mut builder = SignatureBuilder::default();
        let mut sides = [Embedding::new(old, &mut builder), Embedding::new(new, &mut builder)];

        let mut variables: Vec<Variable> = Vec::new();
        let mut by_name = FxHashMap::default();
        for side in &mut sides {
            for variable in &side.source.signature().variables {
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
        // None is left as design: those that the formulas read are free by now, and the others may merge with a fact.
        let mut signature = Arc::unwrap_or_clone(builder.build()?);
        let mut by_body = FxHashMap::default();
        for side in &mut sides {
            for define in &side.source.signature().clone().defines {
                let body = side.expr(&define.body);
                let id = *by_body.entry(body.clone()).or_insert_with(|| {
                    signature.defines.push(Define { body, is_design: false, ..define.clone() });
                    DefineId(signature.defines.len() as u32 - 1)
                });
                side.defines.push(id);
            }
        }

        signature.update_uses();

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
        Formula::trusted(&self.signature, embedding.expr(embedding.source.apply(formula).expr()), formula.logic())
    }
}

/// `new`, able to take the values of `old` too.
fn widened(old: &Variable, new: Variable) -> Checked<Variable> {
    let domain = match (&old.domain, &new.domain) {
        (Domain::Values(old_values), Domain::Values(values)) => {
            let added = values.iter().filter(|value| !old_values.contains(value));
            Domain::Values(old_values.iter().chain(added).cloned().collect())
        }
        (old_domain, domain) if old_domain == domain => domain.clone(),
        (old_domain, domain) if let Some(hull) = hull(old_domain, domain) => hull,
        _ => {
            let message = format!("`{}` has changed its type, so the versions cannot be compared", new.name);
            return Err(Diagnostic::new(new.span, message).related(old.span, "declared here before").into());
        }
    };
    Ok(Variable { domain, is_freed: old.is_freed || new.is_freed, ..new })
}

/// The smallest range that has the values of both, if these are all integers.
fn hull(one: &Domain, other: &Domain) -> Option<Domain> {
    let mut numbers = Vec::new();
    for domain in [one, other] {
        match domain {
            Domain::Range { low, high } => numbers.extend([*low, *high]),
            Domain::Values(values) => {
                for value in values.iter() {
                    let Value::Int(number) = value else { return None };
                    numbers.push(*number);
                }
            }
            Domain::Boolean | Domain::Word { .. } => return None,
        }
    }
    Some(Domain::Range { low: *numbers.iter().min()?, high: *numbers.iter().max()? })
}
