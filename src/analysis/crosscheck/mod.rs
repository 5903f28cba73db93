//! Decides whether an LTL and a CTL formula agree on every Kripke structure.
//!
//! 1. On a single path the quantifiers mean nothing, so the CTL without them must equal the LTL. If not, that path is
//!    the witness.
//! 2. They then agree everywhere if the CTL says no more than "on every path" ([`linear`]).
//! 3. Failing that, small branching structures are searched for one that tells them apart ([`search`]).

mod search;
mod timers;
mod witness;

use std::path::Path;
use std::sync::Arc;

use specpat_engine::model::{Checked, Evaluator, Formula, Logic, Model, Value};
use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::{Expr, Modality, Op};
use specpat_engine::{Checker, Options, Searched, Stop, Verdict as Outcome};

use self::witness::Structure;
use super::{Workspace, subject_of};
use crate::catalog::{Body, Catalog, Defines, booleans};
use crate::input::BadInput;
use crate::pattern::linear::{self, Obligation, erased};
use crate::pattern::{BUILT_IN, Forms, Shape};
use crate::report::{Agreement, Crosschecked, Report, Status, Subject};

/// With more combinations of conditions than this, the proof and the search give up.
const MAX_VALUATIONS: usize = 512;

const PROOFS_PER_WORKER: usize = 20;

impl Workspace {
    /// Proves each entry's LTL and CTL equivalent, or without a catalog those of the built-in patterns.
    /// Of a model only the types are used.
    pub fn crosscheck(&mut self, catalog: Option<&Path>) -> Result<Report<Crosschecked>, BadInput> {
        let Some(catalog) = catalog.map(|path| self.open(path, None)).transpose()? else {
            let span = Span::new(self.sources.add("the pattern library", ""), 0..0);
            let shapes: Vec<Shape> = BUILT_IN.iter().flat_map(Shape::samples).collect();
            return Ok(Report { results: self.prove_shapes(&shapes, span)?, ..Report::default() });
        };
        let mut results: Vec<Crosschecked> =
            catalog.entries().map(|entry| Crosschecked::new(subject_of(entry, &self.sources))).collect();
        let (mut patterns, mut pairs) = (Vec::new(), Vec::new());
        for (entry, finding) in catalog.entries().zip(&mut results) {
            match (&entry.body, entry.ltl(), entry.ctl()) {
                (Body::Pattern { forms, .. }, Some(_), Some(_)) => patterns.push((&**forms, finding)),
                (_, Some(ltl), Some(ctl)) => {
                    pairs.push(([catalog.defines.expanded(&ltl)?, catalog.defines.expanded(&ctl)?], finding))
                }
                (_, Some(_), _) => (finding.agreement, finding.reason) = (Some(Agreement::LtlOnly), entry.why_no_ctl()),
                _ => finding.agreement = Some(Agreement::CtlOnly),
            }
        }
        let model = catalog.model.clone().map_or_else(|| free_names(&pairs), Ok)?;
        decide(model, pairs, &self.options)?;
        prove_patterns(patterns, &self.options)?;
        Ok(Report { results, ..Report::default() })
    }

    fn prove_shapes(&mut self, shapes: &[Shape], span: Span) -> Result<Vec<Crosschecked>, BadInput> {
        let forms = shapes.iter().map(|shape| self.library.forms(shape, span)).collect::<Result<Vec<_>, _>>()?;
        let mut results: Vec<Crosschecked> = shapes
            .iter()
            .map(|shape| Crosschecked::new(Subject { id: shape.to_string(), ..Subject::default() }))
            .collect();
        prove_patterns(forms.iter().map(|forms| &**forms).zip(&mut results).collect(), &self.options)?;
        Ok(results)
    }

    /// Proves each of the catalog's own patterns: its examples in every scope, and whatever the entries use.
    pub(super) fn prove_own_patterns(&mut self, catalog: &Catalog) -> Result<(), BadInput> {
        let mut errors = Vec::new();
        for (pattern, file) in catalog.own_patterns.iter().filter_map(|pattern| Some((pattern, pattern.file?))) {
            let used = catalog.entries().filter_map(|entry| match &entry.body {
                Body::Pattern { shape, .. } if Arc::ptr_eq(&shape.pattern, pattern) => Some(shape.clone()),
                _ => None,
            });
            let span = Span::new(file, 0..0);
            let results = self.prove_shapes(&Shape::samples(pattern).chain(used).collect::<Vec<_>>(), span)?;
            errors.extend(results.into_iter().find(|finding| finding.status() != Status::Passed).map(|finding| {
                match finding.agreement {
                    Some(Agreement::Different { witness }) => {
                        Diagnostic::new(span, format!("the LTL and the CTL form of `{}` differ", finding.subject.id))
                            .help(format!("this model tells them apart:\n{witness}"))
                    }
                    _ => Diagnostic::new(
                        span,
                        format!("the LTL and the CTL form of `{}` could not be proved equivalent", finding.subject.id),
                    )
                    .help(format!(
                        "{} Leave out the CTL form to use the LTL alone.",
                        finding.reason.unwrap_or_default()
                    )),
                }
            }));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
    }
}

fn free_names(pairs: &[([Expr; 2], &mut Crosschecked)]) -> Checked<Model> {
    booleans(pairs.iter().flat_map(|(pair, _)| pair), &Defines::default())
}

/// A pattern is proved over free conditions, which covers whatever conditions an entry puts into it.
fn prove_patterns(entries: Vec<(&Forms, &mut Crosschecked)>, options: &Options) -> Checked<()> {
    let mut pairs = Vec::new();
    for (forms, finding) in entries {
        match (&forms.ltl, &forms.ctl) {
            (Some(ltl), Some(ctl)) => pairs.push(([ltl.over_names(), ctl.over_names()], finding)),
            (ltl, _) => finding.agreement = Some(if ltl.is_some() { Agreement::LtlOnly } else { Agreement::CtlOnly }),
        }
    }
    let abstracted =
        |[ltl, ctl]: &[Expr; 2]| timers::without_bounds(ltl, &erased(ctl)).filter(|_| linear::is_linear(ctl));
    let claims: Vec<Option<Expr>> = pairs.iter().map(|(pair, _)| abstracted(pair)).collect();
    let mut proofs = are_valid(&Vec::from_iter(claims.iter().flatten().cloned()), options)?.into_iter();
    let mut is_proved = claims.iter().map(|claim| claim.is_some() && proofs.next() == Some(true));
    pairs
        .extract_if(.., |_| is_proved.next() == Some(true))
        .for_each(|(_, finding)| finding.agreement = Some(Agreement::Equivalent));

    // Each proof is too small to be worth a race, so the cores take different ones.
    let workers = options.jobs.min(pairs.len() / PROOFS_PER_WORKER).max(1);
    let (options, mut shares) = (
        &Options { jobs: (options.jobs / workers).max(1), ..options.clone() },
        Vec::from_iter((0..workers).map(|_| Vec::new())),
    );
    pairs.into_iter().enumerate().for_each(|(at, pair)| shares[at % workers].push(pair));
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            shares.into_iter().map(|share| scope.spawn(move || decide(free_names(&share)?, share, options))),
        );
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Whether each LTL formula, over boolean names, is known to hold on every run.
fn are_valid(formulas: &[Expr], options: &Options) -> Checked<Vec<bool>> {
    let mut model = booleans(formulas, &Defines::default())?;
    let formulas: Vec<Formula> =
        formulas.iter().map(|formula| model.formula(formula, Logic::Ltl)).collect::<Checked<_>>()?;
    let mut checker = Checker::new(model, options.clone())?;
    let queries = checker.prepare(&formulas)?;
    Ok(checker.can_fail(&queries).into_iter().map(|fails| fails == Ok(false)).collect())
}

fn decide(model: Model, pairs: Vec<([Expr; 2], &mut Crosschecked)>, options: &Options) -> Checked<()> {
    let mut model = model.without_behaviour();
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
        match outcomes[number].clone() {
            Ok(None) => finding.agreement = Some(Agreement::Equivalent),
            Ok(Some(witness)) => finding.agreement = Some(Agreement::Different { witness }),
            Err(stop) => finding.give_up(&stop),
        }
    }
    Ok(())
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
            && obligations.iter().try_fold(true, |so_far, obligation| Ok(so_far && self.meets(obligation)?))?
        {
            return Ok(None);
        }
        let witness = search::separate(self, obligations.is_some())?;
        witness.map(Some).ok_or(Stop::Unsupported(
            "they agree on every single run, but neither a proof nor a small model that tells them apart was found",
        ))
    }

    fn meets(&mut self, obligation: &Obligation) -> Searched<bool> {
        let and = |a: &Expr, b: Expr| a.beside(Op::And, [a.clone(), b]);
        let forbidden = match obligation {
            Obligation::Either(a, b) => and(&self.starts(&and(a, b.negated()))?.1, and(b, a.negated())),
            Obligation::Wait { hold, goal, must_arrive } => {
                let modality = if *must_arrive { Modality::Until } else { Modality::WeakUntil };
                let whole = hold.temporal(None, modality, [hold.clone(), goal.clone()]);
                let waiting = self.starts(&and(&whole, goal.negated()))?.1;
                let goes_on = and(hold, whole.temporal(None, Modality::Next, [whole.clone()]));
                let mut ways = vec![and(&waiting, goes_on.negated())];
                ways.extend(must_arrive.then(|| waiting.temporal(None, Modality::Always, [waiting.clone()])));
                and(&whole, whole.beside(Op::Or, ways))
            }
        };
        Ok(self.example(&forbidden)?.is_none())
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
