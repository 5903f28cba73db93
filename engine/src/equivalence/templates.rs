//! Compares templates over free booleans, which covers whatever conditions go into their holes.

use std::panic::resume_unwind;

use super::linear::linear_reading;
use super::names::{booleans, over_names};
use super::prover::{Agreement, Comparisons, compare, distinct};
use super::timers::proved_equivalent;
use crate::check::{Budget, Error, Options, Semantics};
use crate::model::Logic;
use crate::syntax::Expr;

/// Fewer proofs than this are not worth a thread and a checker of their own.
const PROOFS_PER_WORKER: usize = 20;

/// A pair of templates, and the same formulas over names.
struct Question<'a> {
    templates: &'a (Expr, Expr),
    ltl: Expr,
    ctl: Expr,
}

/// Compares each pair of templates, whatever conditions go into their holes.
///
/// The answers are about all models, so `options.semantics` and `options.variable_order` are ignored.
pub fn compare_templates(pairs: &[(Expr, Expr)], options: &Options) -> Result<Comparisons<Expr>, Error> {
    let options = Options { semantics: Semantics::default(), variable_order: Vec::new(), ..options.clone() };
    let questions: Vec<Question<'_>> = distinct(pairs)
        .map(|templates @ (ltl, ctl)| Question { templates, ltl: over_names(ltl), ctl: over_names(ctl) })
        .collect();

    // Where the CTL formula is linear by its shape, only two LTL formulas are left to compare.
    let in_ltl =
        questions.iter().filter_map(|question| Some((question, question.ltl.clone(), linear_reading(&question.ctl)?)));
    let mut comparisons = Comparisons::new();
    for question in proved_equivalent(in_ltl, &options)? {
        comparisons.insert(question.templates.clone(), Ok(Agreement::Equivalent));
    }

    let open: Vec<&Question<'_>> =
        questions.iter().filter(|question| !comparisons.contains_key(question.templates)).collect();
    comparisons.extend(compare_in_parallel(&open, &options)?);
    Ok(comparisons)
}

/// Each proof is too small to be worth a race between engines, so the cores take different ones.
fn compare_in_parallel(questions: &[&Question<'_>], options: &Options) -> Result<Comparisons<Expr>, Error> {
    let workers = options.budget.jobs.min(questions.len() / PROOFS_PER_WORKER).max(1);
    let budget = Budget { jobs: (options.budget.jobs / workers).max(1), ..options.budget.clone() };
    let options = &Options { budget, ..options.clone() };

    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for worker in 0..workers {
            let share: Vec<_> = questions.iter().copied().skip(worker).step_by(workers).collect();
            threads.push(scope.spawn(move || compare_share(&share, options)));
        }

        let mut comparisons = Comparisons::new();
        for thread in threads {
            comparisons.extend(thread.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        Ok(comparisons)
    })
}

fn compare_share(questions: &[&Question<'_>], options: &Options) -> Result<Comparisons<Expr>, Error> {
    let signature = booleans(questions.iter().flat_map(|question| [&question.ltl, &question.ctl]))?;
    let mut resolved = Vec::new();
    for question in questions {
        let ltl = signature.formula(&question.ltl, Logic::Ltl)?;
        let ctl = signature.formula(&question.ctl, Logic::Ctl)?;
        resolved.push((question.templates, (ltl, ctl)));
    }

    let pairs: Vec<_> = resolved.iter().map(|(_, pair)| pair.clone()).collect();
    let outcomes = compare(&pairs, options)?;
    Ok(resolved.into_iter().map(|(templates, pair)| (templates.clone(), outcomes[&pair].clone())).collect())
}
