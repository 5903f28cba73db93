//! Compares the two versions of an entry by the runs that they accept.

use specpat_engine::model::{Formula, Side, Union};
use specpat_engine::{Budget, Claim, FormulaId, LtlSolver, Pool, Searched};

use crate::report::{Change, Compared, Run};
use crate::spec::Requirement;
use crate::words::english::meaning;

/// An entry whose versions single runs can compare.
pub struct Pair<'a> {
    old: (&'a Requirement, FormulaId),
    new: (&'a Requirement, FormulaId),
}

/// Puts both versions into the pool, or else settles `result` at once.
pub fn pair_up<'a>(
    was: &'a Requirement,
    is: &'a Requirement,
    union: &Union,
    pool: &mut Pool,
    result: &mut Compared,
) -> Option<Pair<'a>> {
    if was.entry().expect != is.entry().expect {
        let reason =
            format!("Its `expect` has changed from {} to {}.", was.entry().expect.word(), is.entry().expect.word());
        result.conclude(Change::Incomparable, reason);
        return None;
    }

    let branching = |side, version: &Requirement| version.forms().branching().map(|ctl| union.embed(side, ctl));
    if branching(Side::Old, was) != branching(Side::New, is) {
        let reason = "Its CTL form has changed, and single runs cannot compare that.";
        result.reason = Some(format!("{reason} It was: {}", meaning(was.entry())));
        return None;
    }

    let linear = |side, version: &Requirement| match &version.forms().linear {
        Some(linear) => union.embed(side, linear),
        None => Formula::constant(union.signature(), true, version.entry().span),
    };
    Some(Pair { old: (was, pool.add(linear(Side::Old, was))), new: (is, pool.add(linear(Side::New, is))) })
}

pub fn compare(solver: &LtlSolver, pair: &Pair<'_>, budget: &Budget, result: &mut Compared) -> Searched<()> {
    let Pair { old: (was, old), new: (is, new) } = *pair;
    if solver.fingerprint(old) == solver.fingerprint(new) {
        result.change = Some(Change::Unchanged);
        return Ok(());
    }

    let lost = separating(solver, old, new, budget, "This run met the old version, and breaks the new one:")?;
    let gained = separating(solver, new, old, budget, "This run broke the old version, and meets the new one:")?;
    let (change, trace, converse) = match (lost, gained) {
        (None, None) => {
            result.change = Some(Change::Unchanged);
            return Ok(());
        }
        (Some(lost), None) => (Change::Stronger, lost, None),
        (None, Some(gained)) => (Change::Weaker, gained, None),
        (Some(lost), Some(gained)) => (Change::Incomparable, lost, Some(gained)),
    };

    let old_meaning = meaning(was.entry());
    if old_meaning == meaning(is.entry()) {
        result.conclude(change, "A definition that it uses has changed.");
    } else {
        result.conclude(change, format!("It was: {old_meaning}"));
    }
    result.trace = Some(trace);
    result.converse = converse;
    Ok(())
}

/// A run that satisfies one formula and breaks the other.
fn separating(
    solver: &LtlSolver,
    kept: FormulaId,
    broken: FormulaId,
    budget: &Budget,
    caption: &str,
) -> Searched<Option<Run>> {
    let Some(trace) = solver.tidy_run(&[Claim::that(kept), Claim::against(broken)], budget)? else { return Ok(None) };
    let read = &solver.formula(kept).support() | &solver.formula(broken).support();
    Ok(Some(Run::of(&trace, read).captioned(caption)))
}
