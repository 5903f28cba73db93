//! The runs that an entry says it `accepts` and `rejects`, as traces.

use specpat_engine::model::{Evaluator, Formula, Signature, Trace, Uses, Value};
use specpat_engine::source::{Checked, Diagnostic, Span};
use specpat_engine::syntax::{Expr, Op, VarId};

use crate::catalog::Example;

/// A run that an entry is meant to accept or to reject.
#[derive(Debug)]
#[non_exhaustive]
pub struct ExampleRun {
    /// Where it is written.
    pub span: Span,
    /// Whether it is meant to be accepted.
    pub is_accepted: bool,
    /// The run. Only the variables that the entry reads have a meaning in it.
    pub trace: Trace,
}

/// The run of an example for the entry with the LTL form `formula`. Its first step must set all that this reads.
pub(super) fn elaborate(example: &Example, formula: &Formula) -> Checked<ExampleRun> {
    let signature = formula.signature();
    let read = formula.support();
    let mut state = vec![None; signature.variables().len()];
    let mut steps = Vec::new();
    for step in &example.steps {
        for (name, written) in step {
            let (var, value) = setting(signature, name, written)?;
            state[var.index()] = Some(value);
        }
        if let Some(&unset) = read.iter().find(|var| state[var.index()].is_none()) {
            let message = format!("this run gives `{}` no value", signature.variable(unset).name);
            let help = "the first step sets every variable that the entry reads";
            return Err(Diagnostic::new(example.span, message).help(help).into());
        }
        let or_any =
            |var: VarId| state[var.index()].clone().unwrap_or_else(|| signature.variable(var).domain.first_value());
        steps.push(signature.variable_ids().map(or_any).collect());
    }

    let trace = Trace::new(signature.clone(), steps, Some(example.loop_start));
    Ok(ExampleRun { span: example.span, is_accepted: example.is_accepted, trace })
}

fn setting(signature: &Signature, name: &Expr, written: &Expr) -> Checked<(VarId, Value)> {
    let Op::Var(var) = *signature.term(name)?.expr.op() else {
        return Err(Diagnostic::new(name.span(), format!("a run sets variables, and `{name}` is none")).into());
    };
    let term = signature.term(written)?;
    let domain = &signature.variable(var).domain;
    if term.uses == Uses::NOTHING
        && let Ok(value) = Evaluator::new(signature, &[], &[]).value(&term.expr)
        && domain.contains(&value)
    {
        return Ok((var, value));
    }
    let message = format!("`{name}` is never `{written}`: its type is {}", signature.show_domain(domain));
    Err(Diagnostic::new(written.span(), message).into())
}
