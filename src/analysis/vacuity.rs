//! The formulas that tell a requirement which holds from one that is merely never put to the test.

use specpat_engine::model::{Checked, Formula, Logic, Model};
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal};

use crate::catalog::{Body, Entry};
use crate::pattern::{Argument, Extent, PREMISE};

pub struct Test {
    /// It holds exactly if no run puts the entry to the test.
    pub untested: Formula,
    /// What then never happens.
    pub missing: String,
    /// Conditions that it needs, each with the words for its never holding at all.
    pub parts: Vec<(Expr, String)>,
}

/// The `a` of `a -> b`, also behind a definition.
fn antecedent<'a>(model: &'a Model, expr: &'a Expr) -> Option<&'a Expr> {
    Some(model.unfolded(expr)).filter(|found| *found.op() == Op::Implies).map(|found| &found.args()[0])
}

pub fn never(condition: &Expr) -> Expr {
    condition.temporal(None, Modality::Always, [condition.negated()])
}

/// `judged` is the entry's formula that is checked. `None` means that any run at all puts it to the test.
pub fn test(entry: &Entry, judged: &Formula, model: &mut Model) -> Checked<Option<Test>> {
    let left_side = |model: &Model, trigger: &Expr| {
        format!("the left side of its implication, `{}`, never holds", model.as_written(trigger))
    };
    let Body::Pattern { shape, forms, .. } = &entry.body else {
        let whole = judged.expr();
        let is_global = matches!(
            whole.op(),
            Op::Temporal(Temporal { modality: Modality::Always, quantifier: None | Some(Quantifier::All), .. })
        );
        let Some(trigger) = whole.args().first().filter(|_| is_global).and_then(|body| antecedent(model, body)) else {
            return Ok(None);
        };
        let (untested, missing) = (whole.beside(whole.op().clone(), [trigger.negated()]), left_side(model, trigger));
        return Ok(Some(Test { untested: model.formula(&untested, judged.logic())?, missing, parts: Vec::new() }));
    };
    let is_one_step = matches!(shape.argument("for"), Argument::Absent | Argument::Number(1));
    let implied = match entry.condition("condition").filter(|_| shape.pattern.name == "universality" && is_one_step) {
        Some(condition) => {
            let (condition, ..) = model.expression(&condition.expr)?;
            antecedent(model, &condition).cloned()
        }
        None => None,
    };
    let (premise, extent) = (shape.premise(), shape.scope.extent);
    let within = if extent == Extent::Global { "" } else { " within its scope" };
    let sequence = premise.iter().map(|hole| entry.quoted(hole)).collect::<Vec<_>>().join(", later ");
    let missing = match (&implied, premise.is_empty()) {
        (Some(trigger), true) => left_side(model, trigger) + within,
        (Some(trigger), false) => format!("{} together with {sequence}{within}", left_side(model, trigger)),
        (None, false) => format!("no run has {sequence}{within}"),
        (None, true) if extent == Extent::Global => return Ok(None),
        (None, true) if extent == Extent::Between => {
            "its scope never opens and then closes with a step between".to_string()
        }
        (None, true) => "its scope never covers a step".to_string(),
    };
    let ends = [("Q", ", so its scope never opens"), ("R", ", so its scope never closes")];
    let needed =
        ends.into_iter().take(1 + usize::from(extent.must_end())).chain(premise.iter().map(|hole| (hole.as_str(), "")));
    let parts = needed.filter_map(|(hole, effect)| {
        Some((entry.condition(hole)?.expr.clone(), format!("{} never holds{effect}", entry.quoted(hole))))
    });
    let untested = forms.untested.fill(&|hole| {
        let own = entry.condition(hole).map(|found| found.expr.clone());
        let is_premise = hole == PREMISE || premise.iter().any(|known| known == hole);
        if is_premise {
            Some(Expr::new(
                Op::And,
                [Expr::leaf(Op::Bool(true), entry.span)].into_iter().chain(own).chain(implied.clone()),
                entry.span,
            ))
        } else {
            own
        }
    });
    Ok(Some(Test { untested: model.formula(&untested, Logic::Ltl)?, missing, parts: parts.collect() }))
}
