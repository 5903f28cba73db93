//! What runs must do to put a requirement to the test.
//!
//! A requirement that holds only because none does is vacuous, in the sense of Beer, Ben-David, Eisner and Rodeh,
//! "Efficient Detection of Vacuity in Temporal Model Checking".

use specpat_engine::model::{Formula, Logic};
use specpat_engine::syntax::{Modality, Op, Quantifier, Temporal};

use super::condition::Holes;
use crate::pattern::{Extent, PREMISE, Shape, Templates};

/// Something that some run must do, or else the requirement is vacuous.
#[derive(Debug)]
#[non_exhaustive]
pub struct Premise {
    /// An LTL formula that holds on the runs which do not do it.
    pub untested: Formula,
    /// What it is.
    pub cause: Cause,
}

/// What a [`Premise`] is about.
#[derive(Debug)]
pub enum Cause {
    /// A segment of the scope has the pattern's trigger, or has a step at all if there is no trigger.
    Trigger,
    /// The left side of an implication holds on such a step.
    Antecedent(Formula),
}

/// The `a` of `a -> b`, also behind a definition.
fn antecedent(formula: &Formula) -> Option<Formula> {
    let formula = formula.unfolded();
    if *formula.expr().op() == Op::Implies { formula.operands().into_iter().next() } else { None }
}

pub(super) fn of_formula(formula: &Formula) -> Vec<Premise> {
    let Op::Temporal(Temporal { modality: Modality::Always, quantifier: None | Some(Quantifier::All), window }) =
        *formula.expr().op()
    else {
        return Vec::new();
    };
    let Some(trigger) = antecedent(&formula.operands()[0]) else { return Vec::new() };

    let hole = formula.expr().beside(Op::Hole(PREMISE.into()), []);
    let quantifier = (formula.logic() == Logic::Ctl).then_some(Quantifier::All);
    let never =
        hole.beside(Op::Temporal(Temporal { quantifier, modality: Modality::Always, window }), [hole.negated()]);
    let untested = Formula::from_template(formula.signature(), &never, formula.logic(), |_| trigger.clone());
    vec![Premise { untested, cause: Cause::Antecedent(trigger) }]
}

pub(super) fn of_pattern(shape: &Shape, templates: &Templates, holes: Holes<'_>) -> Vec<Premise> {
    let implied = templates.demanded_at_once.as_ref().and_then(|hole| antecedent(&holes.formula(hole)));
    let trigger = shape.premise();
    if implied.is_none() && trigger.is_empty() && shape.scope.extent == Extent::Global {
        return Vec::new();
    }

    let untested = Formula::from_template(holes.signature, &templates.untested.0, Logic::Ltl, |hole| {
        let own =
            if hole == PREMISE { Formula::constant(holes.signature, true, holes.span) } else { holes.formula(hole) };
        match &implied {
            Some(implied) if hole == PREMISE || trigger.iter().any(|known| known == hole) => own.and(implied),
            _ => own,
        }
    });
    vec![Premise { untested, cause: implied.map_or(Cause::Trigger, Cause::Antecedent) }]
}
