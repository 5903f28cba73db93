//! Finds the requirements that hold whatever the model does.
//!
//! One that follows from the types of its signals and the assumptions is vacuous, since no design could break it.
//! One that takes an INVAR too still passes, with a remark.

use indexmap::IndexMap;
use specpat_engine::model::{Abstraction, Formula, Model};
use specpat_engine::source::Sources;
use specpat_engine::syntax::Op;
use specpat_engine::{Budget, Checker, Claim, Error, FormulaId, LtlSolver, Options, Pool, Satisfied, Searched, Stop};

use super::trial::Trial;
use crate::commands::parallel::{answer_all, for_one_core};
use crate::commands::workspace::BRIEF_EFFORT;
use crate::report::{Quote, Remark, RemarkKind, Verdict};
use crate::spec::{Requirement, Spec};
use crate::words::subject::quote;
use crate::words::vacuity::unbreakable;

/// The solver writes a run out step by step, which is slow if it takes more steps than this to reach a bound.
const LONG_BOUND: u32 = 16;

const UNREADABLE: Stop = Stop::Unsupported("it cannot be read with the model's definitions as free signals");

/// Something that is taken for granted, in LTL.
struct Fact<'a> {
    formula: Formula,
    quote: Quote,
    /// It is an INVAR otherwise.
    assumption: Option<&'a Requirement>,
}

/// A result that holds, with an LTL formula whose truth on every run implies all that its requirement demands.
struct Candidate<'a, 'r> {
    formula: Formula,
    trial: &'a mut Trial<'r>,
}

/// Looks again at each result that holds.
pub fn judge(model: &Model, spec: &Spec, trials: &mut [Trial<'_>], sources: &Sources, options: &Options) {
    let mut facts = Vec::new();
    for assumption in spec.assumptions() {
        let formula = assumption.forms().linear.clone().expect("an assumption has an LTL form");
        facts.push(Fact { formula, quote: quote(assumption.entry(), sources), assumption: Some(assumption) });
    }
    find_unbreakable(&facts, candidates(trials), options);

    for invariant in model.invariants() {
        let conjuncts = if *invariant.expr().op() == Op::And { invariant.operands() } else { vec![invariant] };
        for conjunct in conjuncts {
            let quote = Quote::of(conjunct.span(), sources);
            facts.push(Fact { formula: conjunct.always(), quote, assumption: None });
        }
    }
    find_restated(model, &facts, candidates(trials), options);
}

fn candidates<'a, 'r>(trials: &'a mut [Trial<'r>]) -> Vec<Candidate<'a, 'r>> {
    let mut candidates = Vec::new();
    for trial in trials.iter_mut().filter(|trial| trial.holds()) {
        let demands: Option<Vec<Formula>> = trial.requirement.demands().map(Formula::universal).collect();
        if let Some(formula) = demands.into_iter().flatten().reduce(|both, demand| both.and(&demand)) {
            candidates.push(Candidate { formula, trial });
        }
    }
    candidates
}

fn has_long_bound(formula: &Formula) -> bool {
    formula
        .expr()
        .any(&|op| matches!(op, Op::Temporal(found) if found.window.is_some_and(|window| window.to > LONG_BOUND)))
}

fn find_unbreakable(assumptions: &[Fact<'_>], candidates: Vec<Candidate<'_, '_>>, options: &Options) {
    let assumes_long = assumptions.iter().any(|fact| has_long_bound(&fact.formula));
    let (mut long, mut short): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|candidate| assumes_long || has_long_bound(&candidate.formula));

    entail(assumptions, &mut short, options, &mut conclude);
    if let Err(error) = entail_by_checker(assumptions, &mut long, options) {
        let stop = stop_of(error);
        for candidate in &mut long {
            conclude(candidate, Err(stop.clone()));
        }
    }
}

fn stop_of(error: Error) -> Stop {
    match error {
        Error::Stopped(stop) => stop,
        Error::Invalid(_) => UNREADABLE,
    }
}

fn conclude(candidate: &mut Candidate<'_, '_>, answer: Entailed<'_>) {
    match answer {
        Ok(None) => {}
        Ok(Some(blamed)) => {
            let blamed: Vec<&Requirement> = blamed.iter().filter_map(|fact| fact.assumption).collect();
            let reason = unbreakable(candidate.trial.requirement, &candidate.formula, &blamed);
            candidate.trial.result.conclude(Verdict::Vacuous, reason);
        }
        Err(stop) => candidate.trial.leave_open("whether any design could", &stop),
    }
}

/// Asks a checker for the model that allows everything. Its fixpoints soon repeat, however long a bound is.
/// If a candidate needs any of the `assumptions`, all are blamed.
fn entail_by_checker(
    assumptions: &[Fact<'_>],
    candidates: &mut [Candidate<'_, '_>],
    options: &Options,
) -> Result<(), Error> {
    let Some(first) = candidates.first() else { return Ok(()) };
    let assumed = assumptions.iter().map(|fact| fact.formula.clone()).reduce(|all, next| all.and(&next));
    let formulas = candidates.iter().map(|candidate| &candidate.formula).chain(&assumed);
    let free = Abstraction::new(first.formula.signature(), formulas);
    let options = Options { budget: options.budget.clone(), tuning: options.tuning, ..Options::default() };
    let mut checker = Checker::new(Model::free(free.signature().clone()), options)?;

    let mut can_fail = |formula: &Formula| {
        let formula = free.apply(formula);
        let queries = checker.prepare([&formula]).map_err(stop_of)?;
        checker.can_fail(&queries)[&formula].clone()
    };
    for candidate in candidates {
        let answer = match (can_fail(&candidate.formula), &assumed) {
            (Ok(true), Some(assumed)) => match can_fail(&assumed.implies(&candidate.formula)) {
                Ok(true) => Ok(None),
                Ok(false) => Ok(Some(assumptions.iter().collect())),
                Err(stop) => Err(stop),
            },
            (Ok(true), None) => Ok(None),
            (Ok(false), _) => Ok(Some(Vec::new())),
            (Err(stop), _) => Err(stop),
        };
        conclude(candidate, answer);
    }
    Ok(())
}

fn find_restated(model: &Model, facts: &[Fact<'_>], mut candidates: Vec<Candidate<'_, '_>>, options: &Options) {
    if facts.iter().all(|fact| fact.assumption.is_some()) || facts.iter().any(|fact| has_long_bound(&fact.formula)) {
        return;
    }
    let spoken_of = model.support(facts.iter().map(|fact| fact.formula.expr()));
    candidates
        .retain(|Candidate { formula, .. }| !has_long_bound(formula) && !formula.support().is_disjoint(&spoken_of));

    let options = Options { budget: Budget { turn: None, ..options.budget.capped(BRIEF_EFFORT) }, ..options.clone() };
    entail(facts, &mut candidates, &options, &mut |candidate, answer| {
        let Ok(Some(blamed)) = answer else { return };
        let message = if blamed.iter().all(|fact| fact.assumption.is_none()) {
            "It holds whatever else the model does, because an INVAR restates it."
        } else {
            "It holds whatever else the model does, because an INVAR restates it under the assumptions."
        };
        let because = blamed.iter().map(|fact| fact.quote.clone()).collect();
        candidate.trial.result.remarks.push(Remark {
            kind: RemarkKind::Restated,
            message: message.to_string(),
            because,
        });
    });
}

/// A minimal set of facts from which a formula follows, if it follows from them at all.
type Entailed<'a> = Searched<Option<Vec<&'a Fact<'a>>>>;

/// Tells `answer` for each candidate whether it follows from the `facts`, with every signal free.
fn entail(
    facts: &[Fact<'_>],
    candidates: &mut [Candidate<'_, '_>],
    options: &Options,
    answer: &mut dyn FnMut(&mut Candidate<'_, '_>, Entailed<'_>),
) {
    let stop = match ask_together(facts, candidates, options, answer) {
        Ok(()) => return,
        Err(Error::Stopped(stop)) => stop,
        // One formula that the solver refuses is not to leave the others undecided.
        Err(Error::Invalid(_)) if candidates.len() > 1 => {
            for half in candidates.chunks_mut(candidates.len().div_ceil(2)) {
                entail(facts, half, options, answer);
            }
            return;
        }
        Err(Error::Invalid(_)) => UNREADABLE,
    };
    for candidate in candidates {
        answer(candidate, Err(stop.clone()));
    }
}

fn ask_together(
    facts: &[Fact<'_>],
    candidates: &mut [Candidate<'_, '_>],
    options: &Options,
    answer: &mut dyn FnMut(&mut Candidate<'_, '_>, Entailed<'_>),
) -> Result<(), Error> {
    let Some(first) = candidates.first() else { return Ok(()) };
    let signature = first.formula.signature().clone();

    let mut pool = Pool::default();
    let facts: IndexMap<FormulaId, _> = facts.iter().map(|fact| (pool.add(fact.formula.clone()), fact)).collect();
    let mut questions = Vec::new();
    for candidate in candidates {
        questions.push((pool.add(candidate.formula.clone()), candidate));
    }
    let mut solver = LtlSolver::new(&signature, pool, options)?;

    let given: Vec<FormulaId> = facts.keys().copied().collect();
    if !given.is_empty()
        && let Ok(Satisfied::By(any_run)) = solver.satisfy(&[], &given, &options.budget.capped(BRIEF_EFFORT))
    {
        solver.start_from(&any_run);
    }
    let budget = for_one_core(&options.budget);
    let answers = answer_all(questions, options.budget.jobs, |(formula, candidate)| {
        (candidate, solver.satisfy(&[Claim::against(formula)], &given, &budget))
    });
    for (candidate, found) in answers {
        let entailed = found.map(|found| match found {
            Satisfied::By(_) => None,
            Satisfied::Never(blamed) => Some(blamed.iter().map(|fact| facts[fact]).collect()),
        });
        answer(candidate, entailed);
    }
    Ok(())
}
