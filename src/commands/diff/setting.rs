//! Compares the setting in which the entries are judged: what becomes of dead ends, and the values of the signals.

use std::cmp::Ordering;
use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use specpat_engine::model::{Abstraction, Domain, Signature, Variable};
use specpat_engine::source::{Sources, Span};

use crate::catalog::{Catalog, Deadlocks};
use crate::report::{Change, Compared, ComparedKind, Place, Subject};
use crate::spec::{Requirement, Spec};

fn result(kind: ComparedKind, id: &str, meaning: String, span: Span, sources: &Sources) -> Compared {
    let place = Some(Place::of(span, sources));
    Compared::new(Subject { id: id.to_string(), place, meaning: Some(meaning), ..Subject::default() }, kind)
}

/// A result if `deadlocks` has changed.
pub fn deadlocks(old: &Catalog, new: &Catalog, sources: &Sources) -> Option<Compared> {
    let change = match strictness(new.deadlocks).cmp(&strictness(old.deadlocks)) {
        Ordering::Less => Change::Weaker,
        Ordering::Equal => return None,
        Ordering::Greater => Change::Stronger,
    };
    let meaning = policy(new.deadlocks).to_string();
    let mut result = result(ComparedKind::Deadlocks, "deadlocks", meaning, new.start, sources);
    result.conclude(change, format!("It was: {}", policy(old.deadlocks)));
    Some(result)
}

fn strictness(deadlocks: Deadlocks) -> u8 {
    match deadlocks {
        Deadlocks::Prune => 0,
        Deadlocks::Stutter => 1,
        Deadlocks::Fail => 2,
    }
}

fn policy(deadlocks: Deadlocks) -> &'static str {
    match deadlocks {
        Deadlocks::Fail => "With `fail`, a dead end or a trap is a problem, and the runs into it are judged.",
        Deadlocks::Stutter => "With `stutter`, a dead end or a trap is intended, and the runs into it are judged.",
        Deadlocks::Prune => "With `prune`, the runs into a dead end or a trap are dropped.",
    }
}

/// The values of a variable, with the signature that names its symbols.
#[derive(Clone, Copy)]
struct Values<'a> {
    domain: &'a Domain,
    signature: &'a Signature,
}

impl Values<'_> {
    fn are_among(self, other: Values<'_>) -> bool {
        match (self.domain, other.domain) {
            (Domain::Range { low, high }, Domain::Range { low: from, high: to }) => from <= low && high <= to,
            (Domain::Values(values), Domain::Range { .. }) => values.iter().all(|value| other.domain.contains(value)),
            (_, Domain::Values(others)) => {
                let names: FxHashSet<String> = others.iter().map(|value| other.signature.show(value)).collect();
                let own = self.domain.values(others.len());
                own.is_some_and(|own| own.iter().all(|value| names.contains(&self.signature.show(value))))
            }
            (own, others) => own == others,
        }
    }

    fn shown(self) -> String {
        self.signature.show_domain(self.domain)
    }
}

/// The declared variables that the entries read, by their names. Those behind a model's definitions are design.
fn variables_read(spec: &Spec) -> IndexMap<&str, &Variable> {
    let formulas = || spec.entries().flat_map(Requirement::demands);
    let abstraction = Abstraction::new(spec.signature(), formulas());

    let mut read = IndexMap::new();
    for var in formulas().flat_map(|formula| abstraction.apply(formula).support()) {
        if !abstraction.signature().variable(var).is_freed {
            let variable = spec.signature().variable(var);
            read.insert(&*variable.name, variable);
        }
    }
    read
}

/// A result for each signal that both versions read, and whose values have changed.
pub fn signals(old: &Spec, new: &Spec, sources: &Sources) -> Vec<Compared> {
    let old_variables = variables_read(old);
    let mut results = Vec::new();
    for (name, variable) in variables_read(new) {
        let Some(old_variable) = old_variables.get(name) else { continue };
        let was = Values { domain: &old_variable.domain, signature: old.signature() };
        let is = Values { domain: &variable.domain, signature: new.signature() };
        let (change, effect) = match (is.are_among(was), was.are_among(is)) {
            (true, true) => continue,
            (true, false) => (Change::Weaker, "The entries say nothing of the values that it has lost."),
            (false, true) => (Change::Stronger, "The entries now speak of more values."),
            (false, false) => (Change::Incomparable, "It has lost some values, and gained others."),
        };

        let meaning = format!("The signal has the type {}.", is.shown());
        let mut result = result(ComparedKind::Signal, name, meaning, variable.span, sources);
        result.conclude(change, format!("It had the type {}. {effect}", was.shown()));
        results.push(result);
    }
    results
}

/// A note if the new version is about another model, or about none. The designs themselves are not compared.
pub fn other_model(old: &Catalog, new: &Catalog, sources: &Sources) -> Option<String> {
    let was = old.model_path.as_deref()?;
    let Some(is) = new.model_path.as_deref() else {
        return Some(format!("The new version has no model. The old one was checked on `{}`.", was.display()));
    };

    // Two checkouts have the same model at the same place beside their catalogs.
    let beside = |model: &Path, catalog: &Catalog| {
        let folder = Path::new(sources.name(catalog.start.file)).parent().unwrap_or(Path::new(""));
        model.strip_prefix(folder).unwrap_or(model).to_path_buf()
    };
    if beside(was, old) == beside(is, new) || was.canonicalize().ok() == is.canonicalize().ok() {
        return None;
    }
    Some(format!("The model has changed from `{}` to `{}`. Designs are not compared.", was.display(), is.display()))
}
