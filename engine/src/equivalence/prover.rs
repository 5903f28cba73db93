//! Takes pairs of formulas through the steps of the comparison.

use std::collections::HashMap;

use rustc_hash::FxHashSet;

use super::linear::{erased, obligations};
use super::runs::FreeRuns;
use super::search::separate;
use super::witness::{Pair, Structure};
use crate::budget::{Searched, Stop};
use crate::check::{Checker, Error, Method, Options, Semantics, Verdict};
use crate::model::{Formula, Logic, Model};
use crate::syntax::ast::Role;

/// Whether an LTL and a CTL formula say the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// They agree on every model, also under fairness.
    Equivalent,
    /// They do not.
    Different {
        /// An SMV model with both formulas, on which they get different verdicts.
        witness: String,
    },
}

/// The outcome for each pair of an LTL and a CTL formula.
pub type Comparisons<T> = HashMap<(T, T), Searched<Agreement>>;

/// Compares each pair of an LTL and a CTL formula. All are over one signature, whose signals are free.
///
/// The answers are about all models, so `options.semantics` is ignored.
pub fn compare(pairs: &[(Formula, Formula)], options: &Options) -> Result<Comparisons<Formula>, Error> {
    let Some((first, _)) = pairs.first() else { return Ok(Comparisons::new()) };
    let given = first.signature();
    let free = given.with_roles(|_| Role::State);

    let mut questions = Vec::new();
    for key @ (ltl, ctl) in distinct(pairs) {
        let ltl = Formula::trusted(&free, ltl.over(given), Logic::Ltl);
        let ctl = Formula::trusted(&free, ctl.over(given), Logic::Ctl);
        let agree_on_runs = ltl.iff(&ltl.sibling(erased(ctl.expr())));
        questions.push((key, Pair { ltl, ctl }, agree_on_runs));
    }

    let options = Options { semantics: Semantics::default(), ..options.clone() };
    // A run has to be infinite to serve as a structure.
    let method = Method { always_loop: true, ..options.method };
    let mut checker = Checker::new(Model::free(free), Options { method, ..options.clone() })?;
    let queries = checker.prepare(questions.iter().map(|(_, _, agree_on_runs)| agree_on_runs))?;
    let verdicts = checker.check(&queries);

    let mut comparisons = Comparisons::new();
    for (key, pair, agree_on_runs) in &questions {
        let outcome = match &verdicts[agree_on_runs] {
            Verdict::Holds(_) => compare_on_trees(pair, &mut checker, &options),
            Verdict::Fails(found) => differ_on_run(pair, &Structure::of_run(found.trace()), &options),
            Verdict::Unknown(stop) => Err(stop.clone()),
            Verdict::Distance(_) => unreachable!("only COMPUTE asks for a distance"),
        };
        comparisons.insert((*key).clone(), outcome);
    }
    Ok(comparisons)
}

/// Each item once, in the order given.
pub fn distinct<T: Eq + std::hash::Hash>(items: &[T]) -> impl Iterator<Item = &T> {
    let mut seen = FxHashSet::default();
    items.iter().filter(move |&item| seen.insert(item))
}

fn differ_on_run(pair: &Pair, run: &Structure, options: &Options) -> Searched<Agreement> {
    match pair.witness(run, options)? {
        Some(witness) => Ok(Agreement::Different { witness }),
        None => Err(Stop::Unsupported("they differ on a run, but no model for it could be written")),
    }
}

/// Compares two formulas that agree on every single run.
fn compare_on_trees(pair: &Pair, checker: &mut Checker, options: &Options) -> Searched<Agreement> {
    let mut runs = FreeRuns::new(checker, &pair.ctl);
    let obligations = obligations(pair.ctl.expr());
    if let Some(obligations) = &obligations
        && runs.meet_all(obligations)?
    {
        return Ok(Agreement::Equivalent);
    }

    let is_universal = obligations.is_some();
    match separate(pair, &mut runs, is_universal, options)? {
        Some(witness) => Ok(Agreement::Different { witness }),
        None => Err(Stop::Unsupported(
            "they agree on every single run, but neither a proof nor a small model that tells them apart was found",
        )),
    }
}
