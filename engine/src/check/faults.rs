//! Rules out missing `case` arms, values out of range, zero divisors and the like, over all declared values.

use crate::budget::Budget;
use crate::circuit::{Aig, Valuation, Walker};
use crate::encode::{Encoder, Risk};
use crate::model::{Checked, Evaluator, Model};
use crate::sat::{Sat, Solver};
use crate::source::{Diagnostic, in_order};

/// Settles the risks that `encoder` has gathered. The evaluator words each error, on values that show it.
pub fn rule_out(model: &Model, encoder: &mut Encoder, aig: &mut Aig, budget: &Budget) -> Checked<()> {
    let risks = std::mem::take(&mut encoder.risks);
    if risks.is_empty() {
        return Ok(());
    }
    let (mut solver, mut errors) = (Solver::new(budget), Vec::new());
    let any = aig.any(risks.iter().map(|risk| risk.fault));
    let read: rustc_hash::FxHashSet<u32> =
        Walker::default().leaves(aig, [any]).iter().map(|(_, leaf)| leaf.register).collect();
    for (_, in_bounds) in encoder.in_bounds.iter().filter(|(register, _)| read.contains(register)) {
        solver.require(aig, *in_bounds);
    }
    if solver.solve(aig, [any]) == Ok(Sat::No) {
        return Ok(());
    }
    for risk in &risks {
        match solver.solve(aig, [risk.fault]) {
            Ok(Sat::No) => {}
            Ok(Sat::Yes) => errors.push(explain(model, encoder, risk, &mut solution(&solver, aig), aig)),
            Err(stop) => errors.push(Diagnostic::unfinished(
                risk.expr.span(),
                "cannot tell whether this always has a value",
                stop,
            )),
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(in_order(errors)) }
}

/// The solver's last solution, for reading any literal.
pub fn solution(solver: &Solver, aig: &Aig) -> Valuation {
    let mut valuation = Valuation::default();
    valuation.restart(aig);
    aig.all_leaves().for_each(|leaf| valuation.set(leaf, solver.value(leaf)));
    valuation
}

fn explain(model: &Model, encoder: &Encoder, risk: &Risk, solution: &mut Valuation, aig: &Aig) -> Diagnostic {
    let [now, next] = [false, true].map(|next| encoder.decode(next, |bit| solution.get(aig, bit)));
    let mut evaluator = Evaluator::new(model, &now, &next);
    let outcome = match risk.target {
        Some(var) => evaluator.fits(var, &risk.expr),
        None => evaluator.truth(&risk.expr).map(drop),
    };
    let Err(fault) = outcome else {
        return Diagnostic::new(
            risk.expr.span(),
            "internal error, please report it: this seems to lack a value, but has one",
        );
    };
    let mut error = fault.explain(model);
    let reads_next = model.first_use(&risk.expr, crate::model::Uses::NEXT).is_some();
    let example: Vec<String> = (evaluator.read_by(&fault).into_iter().take(12))
        .flat_map(|var| {
            let (name, [now, next]) =
                (&model.variable(var).name, [&now, &next].map(|state| model.show(&state[var.index()])));
            [format!("{name} = {now}")].into_iter().chain(reads_next.then(|| format!("next({name}) = {next}")))
        })
        .collect();
    if !example.is_empty() {
        error.message += &format!(" when {}", example.join(", "));
    }
    error
}
