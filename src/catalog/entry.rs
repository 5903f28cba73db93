//! One requirement or assumption, as it is written.

use std::sync::Arc;

use specpat_engine::equivalence::linear_reading;
use specpat_engine::model::{Formula, Logic};
use specpat_engine::source::Span;
use specpat_engine::syntax::Expr;

use super::example::Example;
use crate::pattern::{Shape, Skeleton, Templates};
use crate::report::Verdict;

/// A requirement or an assumption of a catalog.
#[derive(Debug)]
pub struct Entry {
    /// Its name, which is unique in the catalog.
    pub id: String,
    /// Where it is written.
    pub span: Span,
    /// The requirement in its author's words.
    pub text: Option<String>,
    /// Its tags.
    pub tags: Vec<String>,
    /// Where it comes from.
    pub source: Option<String>,
    /// The verdict with which it passes.
    pub expect: Verdict,
    /// Its formulas, with the names as they are written.
    pub forms: Forms<Expr>,
    pub(crate) examples: Vec<Example>,
    pub(crate) body: Body,
}

/// The formulas of an entry. It has an LTL form, a CTL form or both.
#[derive(Clone, Debug)]
pub struct Forms<F> {
    /// Its LTL form.
    pub ltl: Option<F>,
    /// Its CTL form.
    pub ctl: Option<F>,
    /// All that it demands of each run: its LTL form, and its CTL form as LTL if that says no more than "on every path".
    pub linear: Option<F>,
    /// Whether it has two forms that nothing has proved equivalent, so that each is a demand of its own.
    pub are_independent: bool,
}

impl Forms<Formula> {
    /// Its CTL form, if that demands something which `linear` does not.
    pub fn branching(&self) -> Option<&Formula> {
        let ctl = self.ctl.as_ref()?;
        let is_own_demand = self.ltl.is_none() || self.are_independent;
        if is_own_demand && ctl.linear().is_none() { Some(ctl) } else { None }
    }
}

impl Forms<Expr> {
    /// Whether `linear` has all that it demands.
    pub fn is_linear(&self) -> bool {
        match &self.ctl {
            Some(ctl) if self.ltl.is_none() || self.are_independent => linear_reading(ctl).is_some(),
            _ => true,
        }
    }
}

#[derive(Debug)]
pub(crate) enum Body {
    Pattern {
        shape: Shape,
        templates: Arc<Templates>,
        conditions: Vec<Condition>,
    },
    /// At least one of the two is given.
    Raw {
        ltl: Option<Condition>,
        ctl: Option<Condition>,
    },
}

/// A condition of a pattern, or a raw formula.
#[derive(Debug)]
pub(crate) struct Condition {
    /// Its hole in the pattern, or for a raw formula its key.
    pub hole: String,
    pub written: Expr,
    /// The same, with those of the catalog's definitions written out that speak of other steps.
    pub inlined: Expr,
    pub logic: Logic,
    /// Its typed form, if the catalog declares its names.
    pub typed: Option<Formula>,
    /// Whether the state alone decides it, with no input and no other step.
    pub is_about_state: bool,
}

impl Body {
    /// The formulas, which point at `span` if a pattern makes them.
    pub fn forms(&self, span: Span) -> Forms<Expr> {
        let (ltl, ctl) = match self {
            Body::Pattern { templates, conditions, .. } => {
                let fill = |skeleton: &Skeleton| {
                    let filled = skeleton.fill(&|hole| Some(find(conditions, hole)?.inlined.clone()));
                    Expr::new(filled.op().clone(), filled.args().iter().cloned(), span)
                };
                let fits_ctl = conditions.iter().all(|condition| condition.is_about_state);
                (templates.ltl.as_ref().map(fill), if fits_ctl { templates.ctl.as_ref().map(fill) } else { None })
            }
            Body::Raw { ltl, ctl } => {
                (ltl.as_ref().map(|ltl| ltl.inlined.clone()), ctl.as_ref().map(|ctl| ctl.inlined.clone()))
            }
        };

        let are_independent = matches!(self, Body::Raw { ltl: Some(_), ctl: Some(_) });
        let own_ctl = if ltl.is_none() || are_independent { ctl.as_ref() } else { None };
        let linear = ltl.clone().into_iter().chain(own_ctl.and_then(linear_reading)).reduce(|ltl, ctl| ltl.and(&ctl));
        Forms { ltl, ctl, linear, are_independent }
    }
}

fn find<'a>(conditions: &'a [Condition], hole: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.hole == hole)
}

impl Entry {
    /// Each of its conditions, or of its raw formulas.
    pub(crate) fn conditions(&self) -> Vec<&Condition> {
        match &self.body {
            Body::Pattern { conditions, .. } => conditions.iter().collect(),
            Body::Raw { ltl, ctl } => ltl.iter().chain(ctl).collect(),
        }
    }

    /// The condition for a hole, as it is quoted in a sentence.
    pub(crate) fn quoted(&self, hole: &str) -> String {
        match self.conditions().into_iter().find(|condition| condition.hole == hole) {
            Some(condition) => format!("`{}`", condition.written),
            None => format!("@{hole}"),
        }
    }
}
