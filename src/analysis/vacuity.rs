//! The formula that tells a requirement which holds from one that is merely never put to the test.

use specpat_engine::model::{Checked, Formula, Logic, Model};
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal};

use crate::catalog::{Body, Entry};
use crate::pattern::{PREMISE, Scope};

pub struct Test {
    /// It holds exactly if no run puts the entry to the test.
    pub untested: Formula,
    /// The reason to give in that case.
    pub reason: String,
}

/// The `a` of `a -> b`, also behind a definition.
fn antecedent<'a>(model: &'a Model, expr: &'a Expr) -> Option<&'a Expr> {
    Some(model.unfolded(expr)).filter(|found| *found.op() == Op::Implies).map(|found| &found.args()[0])
}

/// `judged` is the entry's formula that is checked. `None` means that any run at all puts it to the test.
pub fn test(entry: &Entry, judged: &Formula, model: &mut Model) -> Checked<Option<Test>> {
    let Body::Pattern { shape, forms, conditions } = &entry.body else {
        let whole = judged.expr();
        let is_global = matches!(
            whole.op(),
            Op::Temporal(Temporal { modality: Modality::Always, quantifier: None | Some(Quantifier::All), .. })
        );
        let Some(trigger) = whole.args().first().filter(|_| is_global).and_then(|body| antecedent(model, body)) else {
            return Ok(None);
        };
        let untested = whole.beside(whole.op().clone(), [trigger.negated()]);
        let reason = "The left side of its implication never holds, so it is never put to the test.".to_string();
        return Ok(Some(Test { untested: model.formula(&untested, judged.logic())?, reason }));
    };
    let implied = match (shape.pattern.name, entry.condition("condition")) {
        ("universality", Some(condition)) => {
            let condition = model.formula(&condition, Logic::Invariant)?;
            antecedent(model, condition.expr()).cloned()
        }
        _ => None,
    };
    let premise =
        conditions.iter().filter(|found| shape.pattern.premise.is_some_and(|key| found.hole.starts_with(key)));
    let premise: Vec<String> = premise.map(|found| format!("`{}`", found.expr)).collect();
    let within = if shape.scope == Scope::Global { "" } else { " within its scope" };
    let reason = match (&implied, premise.is_empty()) {
        (Some(_), _) => {
            format!("The left side of its implication never holds{within}, so it is never put to the test.")
        }
        (None, false) => format!("No run has {}{within}, so it is never put to the test.", premise.join(", later ")),
        (None, true) if shape.scope == Scope::Global => return Ok(None),
        (None, true) => "Its scope never covers a step, so it is never put to the test.".to_string(),
    };
    let anything = Expr::leaf(Op::Bool(true), entry.span);
    let untested = forms
        .untested
        .fill(&|hole| if hole == PREMISE { implied.clone().or(Some(anything.clone())) } else { entry.condition(hole) });
    Ok(Some(Test { untested: model.formula(&untested, Logic::Ltl)?, reason }))
}
