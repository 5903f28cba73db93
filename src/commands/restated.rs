//! Finds the requirements that hold only because an INVAR or an assumption says the same.

use indexmap::IndexMap;
use specpat_engine::model::{Formula, Model};
use specpat_engine::syntax::Op;
use specpat_engine::{Budget, Claim, FormulaId, LtlSolver, Pool, Satisfied};

use super::workspace::Workspace;
use crate::report::{Quote, Remark, RemarkKind, Verdict, Verified};
use crate::spec::{Requirement, Spec};
use crate::words::subject::quote;

/// The work for each question. This only adds a remark, which is not worth a long wait.
const EFFORT: u64 = 500_000_000;

pub fn remark(model: &Model, spec: &Spec, results: &mut [(&Requirement, Verified)], workspace: &Workspace) {
    let facts = facts(model, spec, workspace);
    let spoken_of = model.support(facts.iter().map(|(formula, _)| formula.expr()));
    if spoken_of.is_empty() {
        return;
    }

    let mut pool = Pool::default();
    let quotes: IndexMap<FormulaId, Quote> = facts.into_iter().map(|(fact, quote)| (pool.add(fact), quote)).collect();
    let mut candidates = Vec::new();
    for (requirement, result) in results {
        if result.verdict == Some(Verdict::Holds)
            && let Some(ltl) = &requirement.forms().ltl
            && !ltl.support().is_disjoint(&spoken_of)
        {
            candidates.push((pool.add(ltl.clone()), result));
        }
    }
    if candidates.is_empty() {
        return;
    }

    let given: Vec<FormulaId> = quotes.keys().copied().collect();
    let budget = Budget { effort: Some(EFFORT), ..workspace.options.budget.clone() };
    let Ok(mut solver) = LtlSolver::new(spec.signature(), pool, &workspace.options) else { return };
    let Ok(Satisfied::By(any_run)) = solver.satisfy(&[], &given, &budget) else { return };
    solver.start_from(&any_run);

    for (formula, result) in candidates {
        if let Ok(Satisfied::Never(blamed)) = solver.satisfy(&[Claim::against(formula)], &given, &budget)
            && !blamed.is_empty()
        {
            result.remarks.push(Remark {
                kind: RemarkKind::Restated,
                message: "It holds whatever the model does, because an INVAR or an assumption restates it.".to_string(),
                because: blamed.iter().map(|fact| quotes[fact].clone()).collect(),
            });
        }
    }
}

/// Each conjunct of an INVAR and each assumption, in LTL.
fn facts(model: &Model, spec: &Spec, workspace: &Workspace) -> Vec<(Formula, Quote)> {
    let mut facts = Vec::new();
    for invariant in model.invariants() {
        let conjuncts = if *invariant.expr().op() == Op::And { invariant.operands() } else { vec![invariant] };
        for conjunct in conjuncts {
            facts.push((conjunct.always(), Quote::of(conjunct.span(), &workspace.sources)));
        }
    }
    for assumption in spec.assumptions() {
        let ltl = assumption.forms().ltl.clone().expect("an assumption has an LTL form");
        facts.push((ltl, quote(assumption.entry(), &workspace.sources)));
    }
    facts
}
