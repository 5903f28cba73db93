//! What runs must do to put a requirement to the test.
//!
//! A requirement that holds only because none does is vacuous, in the sense of Beer, Ben-David, Eisner and Rodeh,
//! "Efficient Detection of Vacuity in Temporal Model Checking".

use specpat_engine::model::{Formula, Logic};
use specpat_engine::source::Checked;
use specpat_engine::syntax::Expr;

use super::condition::Holes;
use super::demands::{Found, Names, Wish, premises_in};
use crate::pattern::{Extent, PREMISE, Role, Shape, Skeleton, Templates};

/// Something that some run must do, or else the requirement is vacuous.
#[derive(Debug)]
#[non_exhaustive]
pub struct Premise {
    /// A formula that holds on a model in which no run does it. It is in LTL wherever it can be.
    pub untested: Formula,
    /// For a premise in an arm of `? :` or `case`, a formula that holds if no run takes that arm. Nothing need do it then.
    pub waiver: Option<Formula>,
    /// What it is.
    pub cause: Cause,
}

/// What a [`Premise`] is about.
#[derive(Clone, Debug)]
pub enum Cause {
    /// A segment of the scope has the pattern's trigger, or has a step at all if there is no trigger.
    Trigger,
    /// A segment is so long that what the pattern waits for has to come.
    Length,
    /// The left side of an implication holds where it is asked.
    Antecedent(Part),
    /// One part of a forbidden conjunction holds where it is asked. A demanded disjunction is one too.
    Forbidden(Part),
}

/// A part of a condition or of a raw formula.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// As it is written, with a `!` if it is the opposite that has to occur.
    pub written: Expr,
    /// Whether what stands around it in its condition or formula keeps it from being asked on some steps.
    pub is_narrowed: bool,
    /// Whether it lies under no temporal operator of a raw formula, and so is asked on the first step alone.
    pub is_on_first_step: bool,
    /// The role of its condition. A raw formula has none.
    pub role: Option<Role>,
}

/// The premises of one entry.
#[derive(Debug, Default)]
pub(super) struct Premises {
    /// Those of the entry as a whole, and those of its implications.
    pub plain: Vec<Premise>,
    /// Those that lie in a disjunction or a choice.
    pub in_branches: Vec<Premise>,
}

impl Premises {
    /// The same premises, with the `image` of each formula.
    pub fn map(&self, image: impl Fn(&Formula) -> Formula) -> Premises {
        let premise = |old: &Premise| Premise {
            untested: image(&old.untested),
            waiver: old.waiver.as_ref().map(&image),
            cause: old.cause.clone(),
        };
        Premises {
            plain: self.plain.iter().map(premise).collect(),
            in_branches: self.in_branches.iter().map(premise).collect(),
        }
    }

    pub fn add_formula(&mut self, written: &Expr, logic: Logic, names: Names<'_>) -> Checked<()> {
        for found in premises_in(written, Wish { is_positive: true, is_demand: true }, logic, names)? {
            self.add(found, None, Formula::negated);
        }
        Ok(())
    }

    pub fn add_pattern(
        &mut self,
        shape: &Shape,
        templates: &Templates,
        holes: Holes<'_>,
        names: Names<'_>,
    ) -> Checked<()> {
        let logic = if templates.ltl.is_some() { Logic::Ltl } else { Logic::Ctl };
        let fill = |skeleton: &Skeleton, logic, premise: &Formula| {
            let condition = |hole: &str| if hole == PREMISE { premise.clone() } else { holes.formula(hole) };
            Formula::from_template(holes.signature, &skeleton.0, logic, condition)
        };

        let any_step = Formula::constant(holes.signature, true, holes.span);
        let mut add_whole = |skeleton, logic, step, cause| {
            self.plain.push(Premise { untested: linear_if_possible(fill(skeleton, logic, step)), waiver: None, cause });
        };
        if !shape.premise().is_empty() || shape.scope.extent != Extent::Global {
            add_whole(&templates.untested, Logic::Ltl, &any_step, Cause::Trigger);
        }
        // Premises that only the pattern's formula shows have no order, so each is asked on its own.
        if shape.premise().is_empty() {
            for condition in holes.conditions.iter().filter(|condition| condition.role == Role::Premise) {
                add_whole(&templates.untested, Logic::Ltl, &condition.formula, Cause::Trigger);
            }
        }
        if let Some(too_short) = &templates.too_short {
            add_whole(too_short, logic, &any_step, Cause::Length);
        }

        for condition in holes.conditions {
            let Some(unasked) = templates.unasked.get(&condition.hole) else { continue };
            let role = condition.role;
            let wish = Wish { is_positive: role != Role::Forbidden, is_demand: role != Role::Awaited };
            for found in premises_in(&condition.written, wish, logic, names)? {
                self.add(found, Some(role), |occurs| fill(unasked, logic, occurs));
            }
        }
        Ok(())
    }

    /// `never` makes a formula which says that another holds on no step on which the expression is asked.
    fn add(&mut self, found: Found, role: Option<Role>, never: impl Fn(&Formula) -> Formula) {
        let Found { written, is_antecedent, is_in_branch, is_narrowed, is_at_top, occurs, arm_is_taken } = found;
        let part = Part { written, is_narrowed, is_on_first_step: is_at_top && role.is_none(), role };
        let premise = Premise {
            untested: linear_if_possible(never(&occurs)),
            waiver: arm_is_taken.map(|is_taken| linear_if_possible(never(&is_taken))),
            cause: if is_antecedent { Cause::Antecedent(part) } else { Cause::Forbidden(part) },
        };

        let list = if is_in_branch { &mut self.in_branches } else { &mut self.plain };
        list.push(premise);
    }
}

/// More engines can take LTL, and so can `analyze`.
fn linear_if_possible(formula: Formula) -> Formula {
    formula.linear().unwrap_or(formula)
}
