//! Rules out missing `case` arms, values out of range, zero divisors and the like, over all declared values.

use rustc_hash::FxHashSet;

use super::query::Error;
use crate::budget::Meter;
use crate::circuit::{Aig, Valuation, Walker};
use crate::encode::{Encoder, Risk};
use crate::model::{Evaluator, Signature, Uses};
use crate::sat::{Sat, Solver};
use crate::source::{Diagnostic, Diagnostics};

/// An error shows the values of at most this many variables.
const MAX_SHOWN: usize = 12;

/// Settles the risks that `encoder` has gathered. The evaluator words each error, on values that show it.
pub fn rule_out(signature: &Signature, encoder: &mut Encoder, aig: &mut Aig, meter: &Meter) -> Result<(), Error> {
    let risks = std::mem::take(&mut encoder.risks);
    if risks.is_empty() {
        return Ok(());
    }

    let any = aig.any(risks.iter().map(|risk| risk.fault));
    let read: FxHashSet<u32> = Walker::default().leaves(aig, [any]).iter().map(|(_, leaf)| leaf.register).collect();
    let mut solver = Solver::new(meter);
    for (register, in_bounds) in &encoder.in_bounds {
        if read.contains(register) {
            solver.require(aig, *in_bounds);
        }
    }
    if solver.solve(aig, [any]) == Ok(Sat::No) {
        return Ok(());
    }

    let mut errors = Vec::new();
    for risk in &risks {
        match solver.solve(aig, [risk.fault]) {
            Ok(Sat::No) => {}
            Ok(Sat::Yes) => errors.push(explain(signature, encoder, risk, &mut solution(&solver, aig), aig)),
            Err(stop) if errors.is_empty() => return Err(Error::Stopped(stop)),
            Err(_) => break,
        }
    }
    Ok(Diagnostics::from(errors).or(())?)
}

/// The solver's last solution, for reading any literal.
pub fn solution(solver: &Solver, aig: &Aig) -> Valuation {
    let mut valuation = Valuation::default();
    valuation.restart(aig);
    for leaf in aig.all_leaves() {
        valuation.set(leaf, solver.value(leaf));
    }
    valuation
}

fn explain(signature: &Signature, encoder: &Encoder, risk: &Risk, solution: &mut Valuation, aig: &Aig) -> Diagnostic {
    let now = encoder.decode(false, |bit| solution.get(aig, bit));
    let next = encoder.decode(true, |bit| solution.get(aig, bit));
    let mut evaluator = Evaluator::new(signature, &now, &next);
    let outcome = match risk.target {
        Some(var) => evaluator.fits(var, &risk.expr),
        None => evaluator.truth(&risk.expr).map(drop),
    };
    let Err(fault) = outcome else {
        let message = "internal error, please report it: this seems to lack a value, but has one";
        return Diagnostic::new(risk.expr.span(), message);
    };

    let reads_next = signature.first_use(&risk.expr, Uses::NEXT).is_some();
    let mut example = Vec::new();
    for var in evaluator.read_by(&fault).into_iter().take(MAX_SHOWN) {
        let name = &signature.variable(var).name;
        example.push(format!("{name} = {}", signature.show(&now[var.index()])));
        if reads_next {
            example.push(format!("next({name}) = {}", signature.show(&next[var.index()])));
        }
    }

    let mut error = fault.explain(signature);
    if !example.is_empty() {
        error.message += &format!(" when {}", example.join(", "));
    }
    error
}
