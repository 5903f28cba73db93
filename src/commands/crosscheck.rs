//! `crosscheck`: whether the LTL and the CTL form of each entry say the same.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use specpat_engine::Searched;
use specpat_engine::equivalence::{self, Agreement as Proved};
use specpat_engine::source::Span;
use specpat_engine::syntax::Expr;

use super::workspace::{Workspace, unless_invalid};
use crate::catalog::{Body, Catalog, Entry};
use crate::input::BadInput;
use crate::pattern::{BUILT_IN, Shape, Templates};
use crate::report::{Agreement, Crosschecked, Report, Subject};
use crate::spec::Spec;
use crate::words::subject::{subject, why_no_ctl};

/// The outcome of a proof, or `None` where there is only one form.
type Outcome = Option<Searched<Proved>>;

impl Workspace {
    /// Proves each entry's LTL and CTL equivalent, or without a catalog those of the built-in patterns.
    /// Of a model only the types are used.
    pub fn crosscheck(&mut self, catalog: Option<&Path>) -> Result<Report<Crosschecked>, BadInput> {
        let Some(path) = catalog else { return self.crosscheck_library() };
        let catalog = self.open(path, None)?;

        let ledger = self.ledger::<Crosschecked>();
        ledger.amend(|report| report.undecided.clone_from(&catalog.unproved));
        let mut patterns = Vec::new();
        let mut raw = Vec::new();
        for entry in catalog.entries() {
            let subject = subject(entry, catalog.declared().map(Arc::as_ref), &self.sources);
            let ticket = ledger.announce(Crosschecked::new(subject.clone()));
            if let Some(shape) = comparable_shape(entry) {
                patterns.push((shape, ticket, subject));
            } else if entry.forms.are_independent {
                raw.push((&entry.id, ticket, subject));
            } else {
                let mut result = crosschecked(subject, entry.forms.ltl.is_some(), None);
                if result.agreement == Some(Agreement::LtlOnly) {
                    result.reason = why_no_ctl(entry);
                }
                ledger.post(ticket, result);
            }
        }

        // A pattern is proved over free conditions, which covers whatever conditions an entry puts into it.
        let shapes = patterns.iter().map(|&(shape, ..)| shape.clone());
        let by_shape: FxHashMap<Shape, Outcome> =
            self.prove_shapes(shapes, catalog.start)?.into_iter().map(|(shape, _, outcome)| (shape, outcome)).collect();
        for (shape, ticket, subject) in patterns {
            ledger.post(ticket, crosschecked(subject, true, by_shape[shape].clone()));
        }

        let mut by_id = self.compare_raw_forms(&catalog)?;
        for (id, ticket, subject) in raw {
            ledger.post(ticket, crosschecked(subject, true, by_id.remove(id)));
        }
        Ok(ledger.close())
    }

    fn crosscheck_library(&mut self) -> Result<Report<Crosschecked>, BadInput> {
        let span = Span::new(self.sources.add("the pattern library", ""), 0..0);
        let subject = |shape: &Shape| Subject { id: shape.to_string(), ..Subject::default() };

        let ledger = self.ledger::<Crosschecked>();
        let mut tickets = indexmap::IndexMap::new();
        for shape in BUILT_IN.iter().flat_map(Shape::samples) {
            tickets.entry(shape).or_insert_with_key(|shape| ledger.announce(Crosschecked::new(subject(shape))));
        }

        for (shape, templates, outcome) in self.prove_shapes(tickets.keys().cloned(), span)? {
            ledger.post(tickets[&shape], crosschecked(subject(&shape), templates.ltl.is_some(), outcome));
        }
        Ok(ledger.close())
    }

    /// Each shape with its templates, and whether their two forms agree.
    pub(super) fn prove_shapes(
        &mut self,
        shapes: impl IntoIterator<Item = Shape>,
        span: Span,
    ) -> Result<Vec<(Shape, Arc<Templates>, Outcome)>, BadInput> {
        let mut expanded = Vec::new();
        for shape in shapes {
            expanded.push((self.library.templates(&shape, span)?, shape));
        }
        let pairs: indexmap::IndexSet<_> = expanded.iter().filter_map(|(templates, _)| pair(templates)).collect();
        let proofs = unless_invalid(equivalence::compare_templates(&Vec::from_iter(pairs), &self.options))?;

        let mut outcomes = Vec::new();
        for (templates, shape) in expanded {
            let outcome = pair(&templates).map(|pair| proofs.as_ref().map_err(Clone::clone)?[&pair].clone());
            outcomes.push((shape, templates, outcome));
        }
        Ok(outcomes)
    }

    /// The outcome for each entry that gives both formulas itself, by its id.
    fn compare_raw_forms(&self, catalog: &Catalog) -> Result<FxHashMap<String, Searched<Proved>>, BadInput> {
        // The other entries need no types, and may have none.
        let raw = catalog.entries().filter(|entry| entry.forms.are_independent).cloned().collect::<Vec<_>>();
        if raw.is_empty() {
            return Ok(FxHashMap::default());
        }
        let spec = Spec::of(&Catalog { assumptions: Vec::new(), requirements: raw, ..catalog.clone() })?;

        let mut pairs = FxHashMap::default();
        let mut in_order = Vec::new();
        for requirement in spec.requirements() {
            let forms = requirement.forms().clone();
            let pair = forms.ltl.zip(forms.ctl).expect("independent forms are two");
            pairs.insert(requirement.entry().id.clone(), pair.clone());
            in_order.push(pair);
        }
        let proofs = unless_invalid(equivalence::compare(&in_order, &self.options))?;
        let outcome = |pair| proofs.as_ref().map_err(Clone::clone)?[&pair].clone();
        Ok(pairs.into_iter().map(|(id, pair)| (id, outcome(pair))).collect())
    }
}

/// The shape of a pattern entry that has both forms.
fn comparable_shape(entry: &Entry) -> Option<&Shape> {
    match &entry.body {
        Body::Pattern { shape, .. } if entry.forms.ltl.is_some() && entry.forms.ctl.is_some() => Some(shape),
        Body::Pattern { .. } | Body::Raw { .. } => None,
    }
}

fn pair(templates: &Templates) -> Option<(Expr, Expr)> {
    Some((templates.ltl.as_ref()?.0.clone(), templates.ctl.as_ref()?.0.clone()))
}

fn crosschecked(subject: Subject, has_ltl: bool, outcome: Outcome) -> Crosschecked {
    let mut result = Crosschecked::new(subject);
    match outcome {
        None if has_ltl => result.agreement = Some(Agreement::LtlOnly),
        None => result.agreement = Some(Agreement::CtlOnly),
        Some(Ok(Proved::Equivalent)) => result.agreement = Some(Agreement::Equivalent),
        Some(Ok(Proved::Different { witness })) => result.agreement = Some(Agreement::Different { witness }),
        Some(Err(stop)) => result.give_up(&stop),
    }
    result
}
