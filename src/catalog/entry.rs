//! One requirement or assumption.

use std::sync::Arc;

use specpat_engine::source::Span;
use specpat_engine::syntax::Expr;

use super::Example;
use crate::pattern::{Forms, Shape, Skeleton, linear};
use crate::report::Verdict;

#[derive(Debug)]
pub struct Entry {
    pub id: String,
    pub span: Span,
    pub text: Option<String>,
    pub tags: Vec<String>,
    pub source: Option<String>,
    pub expect: Verdict,
    pub examples: Vec<Example>,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    Pattern {
        shape: Shape,
        forms: Arc<Forms>,
        conditions: Vec<Condition>,
    },
    /// At least one of the two is given.
    Raw {
        ltl: Option<Condition>,
        ctl: Option<Condition>,
    },
}

#[derive(Debug)]
pub struct Condition {
    /// Its hole in the pattern, or for a raw formula its key.
    pub hole: String,
    pub written: Expr,
    /// The same in plain SMV and LTL, with no `rises` or the like.
    pub expr: Expr,
    /// Whether the state alone decides it, with no input and no other step.
    pub is_about_state: bool,
}

impl Entry {
    pub fn conditions(&self) -> &[Condition] {
        if let Body::Pattern { conditions, .. } = &self.body { conditions } else { &[] }
    }

    pub fn condition(&self, hole: &str) -> Option<&Condition> {
        self.conditions().iter().find(|found| found.hole == hole)
    }

    /// `skeleton` with this entry's conditions in it.
    pub fn fill(&self, skeleton: &Skeleton) -> Expr {
        let filled = skeleton.fill(&|hole| self.condition(hole).map(|found| found.expr.clone()));
        Expr::new(filled.op().clone(), filled.args().iter().cloned(), self.span)
    }

    /// A condition as it is quoted in a sentence.
    pub fn quoted(&self, hole: &str) -> String {
        self.condition(hole).map_or_else(|| format!("@{hole}"), |found| format!("`{}`", found.written))
    }

    pub fn has_ltl(&self) -> bool {
        match &self.body {
            Body::Pattern { forms, .. } => forms.ltl.is_some(),
            Body::Raw { ltl, .. } => ltl.is_some(),
        }
    }

    pub fn ltl(&self) -> Option<Expr> {
        match &self.body {
            Body::Pattern { forms, .. } => forms.ltl.as_ref().map(|ltl| self.fill(ltl)),
            Body::Raw { ltl, .. } => ltl.as_ref().map(|ltl| ltl.expr.clone()),
        }
    }

    pub fn ctl(&self) -> Option<Expr> {
        match &self.body {
            Body::Pattern { forms, .. } => {
                forms.ctl.as_ref().filter(|_| self.why_no_ctl().is_none()).map(|ctl| self.fill(ctl))
            }
            Body::Raw { ctl, .. } => ctl.as_ref().map(|ctl| ctl.expr.clone()),
        }
    }

    /// Its LTL form, or else its CTL form as LTL, if that says no more than "on every path".
    pub fn linear(&self) -> Option<Expr> {
        self.ltl().or_else(|| self.ctl().filter(linear::is_linear).as_ref().map(linear::erased))
    }

    /// Whether it has two formulas that nothing has proved equivalent.
    pub fn has_two_raw_forms(&self) -> bool {
        matches!(self.body, Body::Raw { ltl: Some(_), ctl: Some(_) })
    }

    /// Why a pattern has no CTL form, if it has none.
    pub fn why_no_ctl(&self) -> Option<String> {
        let Body::Pattern { shape, forms, conditions } = &self.body else { return None };
        match conditions.iter().find(|found| !found.is_about_state) {
            _ if forms.ctl.is_none() => Some(format!("The pattern `{}` has no CTL form.", shape.pattern.name)),
            found => found
                .map(|found| format!("It has no CTL form, since `{}` is about more than one state.", found.written)),
        }
    }

    /// Each of its conditions or formulas.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.body {
            Body::Pattern { conditions, .. } => conditions.iter().map(|found| &found.expr).collect(),
            Body::Raw { ltl, ctl } => ltl.iter().chain(ctl).map(|found| &found.expr).collect(),
        }
    }
}
