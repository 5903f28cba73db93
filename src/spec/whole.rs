//! Elaborates a catalog.

use std::sync::Arc;

use indexmap::IndexSet;
use specpat_engine::model::{Part, Signature, SignatureBuilder};
use specpat_engine::source::{Checked, Diagnostics};
use specpat_engine::syntax::ast::{Declared, Role};
use specpat_engine::syntax::{Expr, Op};

use super::demands::Names;
use super::requirement::Requirement;
use crate::catalog::{Catalog, Entry};

const UNDECLARED: &str = "a name is a boolean unless `signals` or a model declares it";

/// The assumptions and requirements of a catalog, as typed formulas over one signature.
pub struct Spec {
    signature: Arc<Signature>,
    assumptions: Vec<Requirement>,
    requirements: Vec<Requirement>,
}

impl Spec {
    /// Elaborates a catalog. If it has neither a model nor `signals`, every name in it is a boolean.
    pub fn of(catalog: &Catalog) -> Checked<Spec> {
        let signature = match catalog.declared() {
            Some(declared) => declared.clone(),
            None => booleans(catalog).map_err(with_advice)?,
        };

        let names = Names { signature: &signature, catalog };
        let mut errors = Vec::new();
        let mut elaborate = |entries: &[Arc<Entry>]| {
            let mut elaborated = Vec::new();
            for entry in entries {
                match Requirement::of(entry, names) {
                    Ok(requirement) => elaborated.push(requirement),
                    Err(found) if catalog.declared().is_none() => errors.extend(with_advice(found)),
                    Err(found) => errors.extend(found),
                }
            }
            elaborated
        };
        let assumptions = elaborate(&catalog.assumptions);
        let requirements = elaborate(&catalog.requirements);
        Diagnostics::from(errors).or(Spec { signature, assumptions, requirements })
    }

    /// The assumptions of `part`, and the requirements at these places, over its signature. They have no examples.
    pub(crate) fn on_part(&self, part: &Part, requirements: &[usize]) -> Spec {
        let pick = |all: &[Requirement], places: &[usize]| places.iter().map(|&at| all[at].on_part(part)).collect();
        Spec {
            signature: part.model.signature().clone(),
            assumptions: pick(&self.assumptions, &part.assumptions),
            requirements: pick(&self.requirements, requirements),
        }
    }

    /// The signals, definitions and symbols that its formulas are typed against.
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// The entries that pick out the runs to judge. Each has an LTL form.
    pub fn assumptions(&self) -> &[Requirement] {
        &self.assumptions
    }

    /// The entries to judge.
    pub fn requirements(&self) -> &[Requirement] {
        &self.requirements
    }

    /// The assumptions, then the requirements.
    pub fn entries(&self) -> impl Iterator<Item = &Requirement> {
        self.assumptions.iter().chain(&self.requirements)
    }
}

fn with_advice(errors: Diagnostics) -> Diagnostics {
    let advised = errors.into_iter().map(|error| error.help(UNDECLARED));
    advised.collect::<Vec<_>>().into()
}

/// The signature in which every name that the catalog uses and does not define is a boolean.
fn booleans(catalog: &Catalog) -> Checked<Arc<Signature>> {
    let defines = catalog.defines.plain();
    let conditions = catalog.entries().flat_map(|entry| entry.conditions()).map(|condition| &condition.inlined);

    let mut names = IndexSet::new();
    for root in conditions.chain(defines.iter().map(|(_, body)| body)) {
        add_names(root, &mut names);
    }

    let mut builder = SignatureBuilder::default();
    for name in names.into_iter().filter(|name| !catalog.defines.has(name)) {
        builder.declare(name, Declared::Boolean, Role::State);
    }
    for (name, body) in &defines {
        builder.define(name, body);
    }
    builder.build()
}

/// Adds the names in `root`, from left to right. A path such as `a.b[0]` is one name.
fn add_names<'a>(root: &'a Expr, names: &mut IndexSet<&'a Expr>) {
    let mut pending = vec![root];
    while let Some(expr) = pending.pop() {
        match expr.op() {
            Op::Name(_) | Op::Field(_) | Op::Index => _ = names.insert(expr),
            _ => pending.extend(expr.args().iter().rev()),
        }
    }
}
