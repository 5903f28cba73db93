//! Decides whether an LTL and a CTL formula agree on every Kripke structure.
//!
//! 1. On a single path the quantifiers mean nothing, so the CTL without them must equal the LTL. If not, that path is
//!    the witness.
//! 2. They then agree everywhere if the CTL says no more than "on every path" ([`linear`]).
//! 3. Failing that, small branching structures are searched for one that tells them apart ([`search`]).

mod linear;
mod search;
mod witness;

use specpat_engine::model::{Checked, Evaluator, Formula, Logic, Model, Value};
use specpat_engine::source::{Sources, Span};
use specpat_engine::syntax::ast::Role;
use specpat_engine::syntax::{Expr, Op, Temporal};
use specpat_engine::{Checker, Options, Searched, Stop, Verdict as Outcome};

use self::witness::Structure;
use super::finding_for;
use crate::catalog::{Body, Catalog};
use crate::input::BadInput;
use crate::pattern::{Forms, Library, Shape};
use crate::report::{Finding, Report, Verdict};

/// With more combinations of conditions than this, the proof and the search give up.
const MAX_VALUATIONS: usize = 512;

const NO_CTL_FORM: &str = "A constrained chain has no CTL form: no CTL formula says the same on every model.";

/// Proves the built-in patterns.
pub fn crosscheck_library(options: &Options, sources: &mut Sources) -> Result<Report, BadInput> {
    let (span, mut library) = (Span::new(sources.add("the pattern library", ""), 0..0), Library::default());
    let shapes = Shape::built_in();
    let forms = shapes.iter().map(|shape| library.forms(shape, span)).collect::<Result<Vec<_>, _>>()?;
    let mut results: Vec<Finding> =
        shapes.iter().map(|shape| Finding { id: shape.to_string(), ..Finding::default() }).collect();
    prove_patterns(forms.iter().map(|forms| &**forms).zip(&mut results).collect(), options)?;
    Ok(Report { results, ..Report::default() })
}

/// `model` declares the names, if the catalog has a model or signals. Only its types are used, not its behaviour.
pub fn crosscheck(
    catalog: &Catalog,
    model: Option<Model>,
    options: &Options,
    sources: &Sources,
) -> Result<Report, BadInput> {
    let mut results: Vec<Finding> = catalog.entries().map(|entry| finding_for(entry, sources)).collect();
    let (mut patterns, mut pairs) = (Vec::new(), Vec::new());
    for (entry, finding) in catalog.entries().zip(&mut results) {
        match &entry.body {
            Body::Pattern { forms, .. } => patterns.push((&**forms, finding)),
            Body::Raw { ltl: Some(ltl), ctl: Some(ctl) } => {
                pairs.push(([ltl, ctl].map(|side| catalog.expanded(side)), finding))
            }
            Body::Raw { ltl, .. } => {
                finding.verdict = Some(if ltl.is_some() { Verdict::LtlOnly } else { Verdict::CtlOnly })
            }
        }
    }
    let model = model.map_or_else(|| catalog.booleans(pairs.iter().flat_map(|(pair, _)| pair)), Ok)?;
    decide(model, pairs, options)?;
    prove_patterns(patterns, options)?;
    Ok(Report { results, ..Report::default() })
}

/// A pattern is proved over free conditions, which covers whatever conditions an entry puts into it.
fn prove_patterns(entries: Vec<(&Forms, &mut Finding)>, options: &Options) -> Checked<()> {
    let mut pairs = Vec::new();
    for (forms, finding) in entries {
        match &forms.ctl {
            Some(ctl) => pairs.push(([forms.ltl.over_names(), ctl.over_names()], finding)),
            None => (finding.verdict, finding.reason) = (Some(Verdict::LtlOnly), Some(NO_CTL_FORM.to_string())),
        }
    }
    decide(Catalog::default().booleans(pairs.iter().flat_map(|(pair, _)| pair))?, pairs, options)
}

fn decide(mut model: Model, pairs: Vec<([Expr; 2], &mut Finding)>, options: &Options) -> Checked<()> {
    (model.assignments, model.constraints, model.compassion) = Default::default();
    model
        .variables
        .iter_mut()
        .filter(|variable| variable.role == Role::Frozen)
        .for_each(|variable| variable.role = Role::State);
    let distinct: indexmap::IndexSet<&[Expr; 2]> = pairs.iter().map(|(pair, _)| pair).collect();
    let mut resolved = Vec::new();
    for [ltl, ctl] in &distinct {
        let (ltl, ctl) = (model.formula(ltl, Logic::Ltl)?, model.formula(ctl, Logic::Ctl)?);
        let agree = model.formula(&ltl.expr().beside(Op::Iff, [ltl.expr().clone(), erased(ctl.expr())]), Logic::Ltl)?;
        resolved.push((ltl, ctl, agree));
    }
    let mut checker = Checker::new(model, Options { always_loop: true, ..options.clone() })?;
    let queries = checker.prepare(resolved.iter().map(|(_, _, agree)| agree))?;
    let on_paths = checker.check(&queries);
    let compare = |((ltl, ctl, _), outcome): (&(Formula, Formula, Formula), Outcome)| {
        Pair { checker: &mut checker, ltl, ctl, options }.compare(outcome)
    };
    let outcomes: Vec<Searched<Option<String>>> = resolved.iter().zip(on_paths).map(compare).collect();
    let numbers: Vec<Option<usize>> = pairs.iter().map(|(pair, _)| distinct.get_index_of(pair)).collect();
    for ((_, finding), number) in pairs.into_iter().zip(numbers.into_iter().flatten()) {
        (finding.verdict, finding.witness, finding.reason) = match outcomes[number].clone() {
            Ok(None) => (Some(Verdict::Equivalent), None, None),
            Ok(witness) => (Some(Verdict::Different), witness, None),
            Err(stop) => (Some(Verdict::Unknown), None, Some(format!("Undecided: {stop}."))),
        };
    }
    Ok(())
}

/// The CTL formula without its path quantifiers.
fn erased(ctl: &Expr) -> Expr {
    ctl.rewrite(&mut |node| match *node.op() {
        Op::Temporal(temporal) => {
            node.beside(Op::Temporal(Temporal { quantifier: None, ..temporal }), node.args().iter().cloned())
        }
        _ => node,
    })
}

struct Pair<'a> {
    checker: &'a mut Checker,
    ltl: &'a Formula,
    ctl: &'a Formula,
    options: &'a Options,
}

impl Pair<'_> {
    /// The text of a model that tells the two apart, or `None` if there is none.
    fn compare(&mut self, on_paths: Outcome) -> Searched<Option<String>> {
        match on_paths {
            Outcome::Fails(found) => {
                let witness = self.confirmed(&Structure::of_run(found.trace()))?;
                return witness
                    .map(Some)
                    .ok_or(Stop::Unsupported("they differ on a run, but no model for it could be written"));
            }
            Outcome::Unknown(stop) => return Err(stop),
            Outcome::Holds(_) | Outcome::Distance(_) => {}
        }
        let obligations = linear::obligations(self.ctl.expr());
        if let Some(obligations) = &obligations
            && obligations.iter().try_fold(true, |so_far, obligation| Ok(so_far && obligation.is_met(self)?))?
        {
            return Ok(None);
        }
        let witness = search::separate(self, obligations.is_some())?;
        witness.map(Some).ok_or(Stop::Unsupported(
            "they agree on every single run, but neither a proof nor a small model that tells them apart was found",
        ))
    }

    /// The smallest parts of the CTL formula that are about one state.
    fn atoms(&self) -> Vec<Expr> {
        let (mut atoms, mut pending) = (indexmap::IndexSet::new(), vec![self.ctl.expr()]);
        while let Some(expr) = pending.pop() {
            if expr.is_temporal() { pending.extend(expr.args()) } else { _ = atoms.insert(expr.clone()) }
        }
        atoms.into_iter().collect()
    }

    /// The first state of some run that satisfies `formula`.
    fn example(&mut self, formula: &Expr) -> Searched<Option<Vec<Value>>> {
        let broken = |_| Stop::Internal("a derived formula is not well formed".to_string());
        let negation = self.checker.model_mut().formula(&formula.negated(), Logic::Ltl).map_err(broken)?;
        let queries = self.checker.prepare([&negation]).map_err(broken)?;
        match self.checker.check(&queries).swap_remove(0) {
            Outcome::Fails(found) => Ok(found.trace().steps.first().cloned()),
            Outcome::Unknown(stop) => Err(stop),
            Outcome::Holds(_) | Outcome::Distance(_) => Ok(None),
        }
    }

    /// The combinations of atoms with which a run that satisfies `formula` can start: a state for each, and their union.
    fn starts(&mut self, formula: &Expr) -> Searched<(Vec<Vec<Value>>, Expr)> {
        let (atoms, mut states, mut cubes) = (self.atoms(), Vec::new(), vec![formula.beside(Op::Bool(false), [])]);
        loop {
            let known = formula.beside(Op::Or, cubes.clone());
            let Some(state) = self.example(&formula.beside(Op::And, [known.negated(), formula.clone()]))? else {
                return Ok((states, known));
            };
            if states.len() == MAX_VALUATIONS {
                return Err(Stop::Unsupported("the formulas have too many different conditions"));
            }
            let mut evaluator = Evaluator::new(self.checker.model(), &state, &[]);
            let literals = atoms
                .iter()
                .map(|atom| if evaluator.truth(atom).unwrap_or(false) { atom.clone() } else { atom.negated() });
            cubes.push(formula.beside(Op::And, literals.collect::<Vec<_>>()));
            states.push(state);
        }
    }
}
