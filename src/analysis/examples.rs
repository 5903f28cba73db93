//! Tests each entry against the runs that it says it accepts and rejects.

use specpat_engine::Timeline;
use specpat_engine::model::{Logic, Model};
use specpat_engine::source::{Diagnostic, Sources};

use super::evidence::sketch;
use crate::catalog::{Entry, Example};
use crate::input::BadInput;
use crate::report::{Place, Problem, ProblemKind};

pub fn wrong_examples<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    model: &mut Model,
    sources: &Sources,
) -> Result<Vec<Problem>, BadInput> {
    let examples = entries.flat_map(|entry| entry.examples.iter().map(move |example| (entry, example)));
    Ok(BadInput::collect(examples.map(|(entry, example)| judge(entry, example, model, sources)))?
        .into_iter()
        .flatten()
        .collect())
}

fn judge(entry: &Entry, example: &Example, model: &mut Model, sources: &Sources) -> Result<Option<Problem>, BadInput> {
    let Some(ltl) = entry.ltl() else { return Ok(None) };
    let formula = model.formula(&ltl, Logic::Ltl)?;
    let trace = example.trace(model, &Vec::from_iter(model.support([formula.expr()])))?;
    let truth = Timeline::on_trace(model, &trace, formula.expr()).and_then(|truth| truth.at(0));
    if truth.ok_or_else(|| vec![Diagnostic::new(example.span, "a condition has no value on this run")])?
        == example.is_accepted
    {
        return Ok(None);
    }
    let (run, reason) = sketch(model, &trace, &formula, entry);
    let message = match example.is_accepted {
        true => format!("`{}` should accept this run, but rejects it. {}", entry.id, reason.unwrap_or_default()),
        false => format!("`{}` should reject this run, but accepts it.", entry.id),
    };
    Ok(Some(Problem {
        trace: Some(run),
        ..Problem::at(ProblemKind::WrongExample, Place::of(example.span, sources), message.trim().to_string())
    }))
}
