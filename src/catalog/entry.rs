//! One requirement or assumption.

use std::sync::Arc;

use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::{Expr, Op};

use super::fields::{Fields, Reader, normalised};
use super::yaml::Node;
use crate::pattern::{Arity, Forms, Library, PATTERNS, Scope, Shape};
use crate::report::Verdict;

/// A bound is unrolled into the formula, so it has to stay within reason.
const MAX_BOUND: u32 = 10_000;

#[derive(Debug)]
pub struct Entry {
    pub id: String,
    pub span: Span,
    pub text: Option<String>,
    pub tags: Vec<String>,
    pub source: Option<String>,
    pub expect: Verdict,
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
        ltl: Option<Expr>,
        ctl: Option<Expr>,
    },
}

#[derive(Debug)]
pub struct Condition {
    pub hole: String,
    /// What a reader would call it, such as `trigger` or `until`.
    pub role: String,
    pub expr: Expr,
}

impl Entry {
    pub fn conditions(&self) -> &[Condition] {
        if let Body::Pattern { conditions, .. } = &self.body { conditions } else { &[] }
    }

    pub fn condition(&self, hole: &str) -> Option<Expr> {
        self.conditions().iter().find(|found| found.hole == hole).map(|found| found.expr.clone())
    }

    pub fn ltl(&self) -> Option<Expr> {
        match &self.body {
            Body::Pattern { forms, .. } => Some(forms.ltl.fill(&|hole| self.condition(hole))),
            Body::Raw { ltl, .. } => ltl.clone(),
        }
    }

    pub fn ctl(&self) -> Option<Expr> {
        match &self.body {
            Body::Pattern { forms, .. } => forms.ctl.as_ref().map(|ctl| ctl.fill(&|hole| self.condition(hole))),
            Body::Raw { ctl, .. } => ctl.clone(),
        }
    }

    /// What a pattern demands, in plain words.
    pub fn meaning(&self) -> Option<String> {
        let Body::Pattern { forms, .. } = &self.body else { return None };
        Some(forms.in_words(|hole| self.condition(hole).map(|expr| expr.to_string()).unwrap_or_default()))
    }

    /// Everything that the user wrote as an expression.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.body {
            Body::Pattern { conditions, .. } => conditions.iter().map(|found| &found.expr).collect(),
            Body::Raw { ltl, ctl } => ltl.iter().chain(ctl).collect(),
        }
    }
}

impl Reader {
    pub fn entry(&mut self, node: &Node, library: &mut Library) -> Option<Entry> {
        let mut fields = self.fields(node, "an entry")?;
        let errors_before = self.errors.len();
        let id = fields.take("id");
        let [text, source] = ["text", "source"].map(|key| {
            fields
                .take(key)
                .filter(|node| !node.is_blank())
                .and_then(|node| Some(self.text(node, key)?.text.trim().to_string()))
        });
        let tags = fields.take("tags").map_or(&[][..], |node| self.items(node));
        let tags = tags.iter().filter_map(|tag| Some(self.text(tag, "tags")?.text.clone())).collect();
        let outcomes = [("holds", Verdict::Holds), ("fails", Verdict::Fails), ("vacuous", Verdict::Vacuous)];
        let expect = fields.take("expect").map_or(Some(Verdict::Holds), |node| self.choice(node, "expect", &outcomes));
        let (body, missing) = match fields.take("pattern") {
            Some(name) => self.pattern(name, fields, library),
            None => self.raw(fields),
        };
        // A misspelt key also leaves one missing, which need not be said again.
        if let Some(message) = missing.or_else(|| id.is_none().then(|| "this entry has no `id`".to_string()))
            && self.errors.len() == errors_before
        {
            self.errors.push(Diagnostic::new(node.span, message));
        }
        let id = self.text(id?, "id")?;
        Some(Entry { id: id.text.clone(), span: node.span, text, tags, source, expect: expect?, body: body? })
    }

    fn raw(&mut self, mut fields: Fields<'_>) -> (Option<Body>, Option<String>) {
        let given = ["ltl", "ctl"].map(|key| fields.take(key).map(|node| self.expression(node, key)));
        self.finish(fields, "an entry without `pattern`");
        let missing =
            given.iter().all(Option::is_none).then(|| "this entry needs a `pattern`, or `ltl` or `ctl`".to_string());
        let is_whole = missing.is_none() && !given.contains(&Some(None));
        let [ltl, ctl] = given.map(Option::flatten);
        for (formula, is_ctl) in [(&ltl, false), (&ctl, true)] {
            formula.iter().for_each(|formula| self.check_logic(formula, is_ctl));
        }
        (is_whole.then_some(Body::Raw { ltl, ctl }), missing)
    }

    fn check_logic(&mut self, formula: &Expr, is_ctl: bool) {
        formula.visit(&mut |part| {
            if matches!(part.op(), Op::Temporal(found) if found.quantifier.is_some() != is_ctl) {
                let (message, help) = match is_ctl {
                    true => ("`ctl` cannot use an LTL operator", "put `A` or `E` before it, as in `AG` or `A [p U q]`"),
                    false => ("`ltl` cannot use a CTL operator", "leave out the `A` or `E`, or use the key `ctl`"),
                };
                self.errors.push(Diagnostic::new(part.span(), message).help(help));
            }
        });
    }

    /// The body, and what is missing from it.
    fn pattern(
        &mut self,
        name: &Node,
        mut fields: Fields<'_>,
        library: &mut Library,
    ) -> (Option<Body>, Option<String>) {
        let Some(pattern) = self.choice(name, "pattern", &PATTERNS.each_ref().map(|pattern| (pattern.name, pattern)))
        else {
            return (None, None);
        };
        let (errors_before, span) = (self.errors.len(), fields.span);
        let (mut conditions, mut missing) = (Vec::new(), None);
        let scope = fields.take("scope").map_or(Some(Scope::Global), |node| self.scope(node, &mut conditions));
        let mut shape = Shape {
            pattern,
            scope: scope.unwrap_or(Scope::Global),
            lengths: Vec::new(),
            at_least: None,
            at_most: None,
        };
        for &(key, arity) in pattern.keys {
            let links = fields.take(key).map(|node| self.links(node, key, arity, pattern.name));
            missing = missing.or(links.is_none().then(|| format!("the pattern `{}` needs `{key}`", pattern.name)));
            let links = links.unwrap_or_default();
            shape.lengths.push(links.len());
            conditions.extend(shape.holes(key).into_iter().zip(links).map(|(hole, expr)| Condition {
                role: hole.replace('_', " "),
                hole,
                expr,
            }));
        }
        if pattern.is_bounded() {
            match ["at_least", "at_most", "exactly"].map(|key| fields.take(key).map(|node| self.bound(node, key))) {
                [Some(least), None, None] => shape.at_least = least,
                [None, Some(most), None] => shape.at_most = most,
                [None, None, Some(count)] => (shape.at_least, shape.at_most) = (count, count),
                _ => {
                    missing =
                        Some("`bounded_existence` needs exactly one of `at_most`, `at_least` and `exactly`".to_string())
                }
            }
        }
        self.finish(fields, &format!("the pattern `{}`", pattern.name));
        if missing.is_some() || self.errors.len() > errors_before {
            return (None, missing);
        }
        match library.forms(&shape, span) {
            Ok(forms) => (Some(Body::Pattern { shape, forms, conditions }), None),
            Err(reason) => (None, Some(format!("this pattern is too large to expand: {reason}"))),
        }
    }

    fn links(&mut self, node: &Node, key: &str, arity: Arity, pattern: &str) -> Vec<Expr> {
        let items = if node.is_blank() { std::slice::from_ref(node) } else { self.items(node) };
        let problem = match arity {
            Arity::One if items.len() != 1 => Some((
                "one condition".to_string(),
                "join conditions with `&` or `|`, or use a chain pattern for a sequence",
            )),
            Arity::AtLeast(least) if items.len() < least => {
                Some((format!("a list of at least {least}"), "write a list as `[first, second]`"))
            }
            _ => None,
        };
        if let Some((wanted, help)) = problem {
            self.errors.push(Diagnostic::new(node.span, format!("in `{pattern}`, `{key}` takes {wanted}")).help(help));
        }
        items.iter().filter_map(|item| self.condition(item, key)).collect()
    }

    fn bound(&mut self, node: &Node, key: &str) -> Option<u32> {
        let bound = self.text(node, key)?.text.trim().parse().ok().filter(|&bound| bound <= MAX_BOUND);
        bound.or_else(|| {
            self.fail(Diagnostic::new(node.span, format!("`{key}` must be a whole number from 0 to {MAX_BOUND}")))
        })
    }

    fn scope(&mut self, node: &Node, conditions: &mut Vec<Condition>) -> Option<Scope> {
        let pairs = match node.text() {
            Some(text) if normalised(&text.text) == "global" => return Some(Scope::Global),
            Some(_) => &[],
            None => self.pairs(node, "a scope")?,
        };
        let value = |key: &str| pairs.iter().find(|(found, _)| normalised(&found.text) == key).map(|(_, value)| value);
        let is_spelled = |scope: &&Scope| {
            scope.keys().len() == pairs.len() && scope.keys().iter().all(|(key, _)| value(key).is_some())
        };
        let Some(&scope) = Scope::ALL[1..].iter().find(is_spelled) else {
            let help = "write `global`, `{before: R}`, `{after: Q}`, `{between: Q, and: R}` or `{after: Q, until: R}`";
            return self.fail(Diagnostic::new(node.span, "this is not a scope").help(help));
        };
        for &(key, hole) in scope.keys() {
            let role = if hole == "Q" { "scope opens" } else { "scope closes" }.to_string();
            conditions.extend(self.condition(value(key)?, key).map(|expr| Condition {
                hole: hole.to_string(),
                role,
                expr,
            }));
        }
        Some(scope)
    }
}
