//! The entries that take part in an analysis, and the formulas by which they do.

use indexmap::IndexMap;
use specpat_engine::model::Formula;
use specpat_engine::{FormulaId, Pool};

use crate::report::{Analyzed, Ledger, Standing, Ticket, Verdict};
use crate::spec::{Condition, Premise, Requirement};

const BRANCHING: &str =
    "It speaks of several runs at once. What it asks of single runs takes part, and only a model can settle the rest.";

/// An entry that takes part.
pub struct Member<'a> {
    pub requirement: &'a Requirement,
    pub ticket: Ticket,
    /// Its result, as far as the question of consistency settles it.
    pub result: Analyzed,
    /// Whether its formula says all that the entry demands. Otherwise the formula only follows from it.
    pub is_exact: bool,
    /// For each of these formulas, it demands a run that meets it.
    pub possibilities: Vec<FormulaId>,
    /// Each of its premises, with the formula which says that a run does not meet it.
    pub premises: Vec<(&'a Premise, FormulaId)>,
}

/// The members, each by the formula that it demands of every run.
pub type Members<'a> = IndexMap<FormulaId, Member<'a>>;

/// A condition that entries wait for.
pub struct Awaited<'a> {
    pub condition: &'a Condition,
    /// The formula which says that it occurs.
    pub occurs: FormulaId,
    pub users: Vec<FormulaId>,
}

/// Announces an entry's open `result`. It then puts the entry into the pool, or says why that is left out.
pub fn enrol<'a>(
    requirement: &'a Requirement,
    mut result: Analyzed,
    ledger: &Ledger<Analyzed>,
    pool: &mut Pool,
) -> Option<(FormulaId, Member<'a>)> {
    let ticket = ledger.announce(result.clone());
    if requirement.entry().expect == Verdict::Fails {
        result.conclude(Standing::LeftOut, "It is expected to fail, so it demands nothing.");
        ledger.post(ticket, result);
        return None;
    }

    let forms = requirement.forms();
    if forms.linear.is_none() {
        result.conclude(Standing::LeftOut, BRANCHING);
    }
    let mut on_every_run = Vec::from_iter(forms.linear.clone());
    let mut possibilities = Vec::new();
    if let Some(consequences) = forms.branching().and_then(Formula::consequences) {
        on_every_run.push(consequences.on_every_run);
        possibilities.extend(consequences.on_some_run.into_iter().map(|possibility| pool.add(possibility)));
    }

    let formula = on_every_run.into_iter().reduce(|ltl, ctl| ltl.and(&ctl)).expect("an entry has a form");
    let is_exact = forms.branching().is_none();
    Some((pool.add(formula), Member { requirement, ticket, result, is_exact, possibilities, premises: Vec::new() }))
}

/// Adds the formulas that find dead entries, and conditions that never occur.
pub fn add_tests<'a>(members: &mut Members<'a>, pool: &mut Pool) -> Vec<Awaited<'a>> {
    let mut awaited = IndexMap::<&Formula, Awaited<'a>>::new();
    for (&id, member) in members {
        for premise in member.requirement.premises() {
            if let Some(untested) = premise.untested.linear() {
                member.premises.push((premise, pool.add(untested)));
            }
        }
        if member.requirement.entry().expect == Verdict::Vacuous {
            continue;
        }

        for condition in member.requirement.conditions().iter().filter(|condition| condition.role.must_occur()) {
            let Awaited { users, .. } = awaited.entry(&condition.formula).or_insert_with(|| Awaited {
                condition,
                occurs: pool.add(condition.formula.eventually()),
                users: Vec::new(),
            });
            if users.last() != Some(&id) {
                users.push(id);
            }
        }
    }
    awaited.into_values().collect()
}
