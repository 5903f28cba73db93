//! Finds the requirements that hold only because an INVAR or an assumption says the same.

use std::time::Duration;

use specpat_engine::model::{Formula, Logic, Model};
use specpat_engine::source::Sources;
use specpat_engine::syntax::ast::Section;
use specpat_engine::syntax::{Expr, Modality, Op};
use specpat_engine::{Claim, Options, Satisfied, Theory};

use super::quote;
use crate::catalog::Entry;
use crate::report::{Quote, Remark, RemarkKind, Verified};

/// This only adds a remark, which is not worth a long wait.
const PATIENCE: Duration = Duration::from_secs(1);

/// `holding` has each requirement that holds, with its LTL form.
pub fn remark(
    model: &mut Model,
    assumptions: &[Entry],
    mut holding: Vec<(&Formula, &mut Verified)>,
    options: &Options,
    sources: &Sources,
) -> Option<()> {
    let parts =
        |condition: &Expr| if *condition.op() == Op::And { condition.args().to_vec() } else { vec![condition.clone()] };
    let invariants = model.constraints_in(Section::Invar).flat_map(parts);
    let invariants =
        invariants.map(|part| (part.temporal(None, Modality::Always, [part.clone()]), Quote::of(part.span(), sources)));
    let (given, quotes): (Vec<Expr>, Vec<Quote>) =
        invariants.chain(assumptions.iter().filter_map(|entry| Some((entry.ltl()?, quote(entry, sources))))).unzip();
    let mut formulas: Vec<Formula> =
        given.iter().map(|formula| model.formula(formula, Logic::Ltl).ok()).collect::<Option<_>>()?;
    let spoken_of =
        Some(model.support(formulas.iter().map(Formula::expr))).filter(|variables| !variables.is_empty())?;
    holding.retain(|(formula, _)| !model.support([formula.expr()]).is_disjoint(&spoken_of));
    holding.first()?;
    let pool: Vec<usize> = (0..formulas.len()).collect();
    formulas.extend(holding.iter().map(|(formula, _)| (*formula).clone()));
    let timeout = Some(options.timeout.map_or(PATIENCE, |timeout| timeout.min(PATIENCE)));
    let mut theory = Theory::new(model.clone(), &formulas, Options { timeout, ..options.clone() }).ok()?;
    let Satisfied::By(any_run) = theory.satisfy(&[], &pool).ok()? else { return None };
    theory.start_from(&any_run);
    for (index, (_, finding)) in (pool.len()..).zip(holding) {
        if let Ok(Satisfied::Never(blamed)) = theory.satisfy(&[Claim::against(index)], &pool)
            && !blamed.is_empty()
        {
            let message =
                "It holds whatever the model does, because an INVAR or an assumption restates it.".to_string();
            finding.remarks.push(Remark {
                kind: RemarkKind::Restated,
                message,
                because: blamed.iter().map(|&at| quotes[at].clone()).collect(),
            });
        }
    }
    Some(())
}
