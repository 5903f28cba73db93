//! The pattern library: from the shape of a requirement to formulas with holes, and from those to formulas.

mod simplify;

use std::sync::Arc;

use minijinja::{Environment, UndefinedBehavior, Value};
use rustc_hash::FxHashMap;
use specpat_engine::source::Span;
use specpat_engine::syntax::{Expr, Modality, Op, Origin, Quantifier, parse_template};

pub use self::simplify::without_weak_until;

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../patterns/", $name, ".j2")))),*] };
}

#[rustfmt::skip]
const TEMPLATES: [(&str, &str); 13] = templates![
    "chains", "tested", "absence", "universality", "existence", "bounded_existence", "response", "precedence",
    "scopes/global", "scopes/before", "scopes/after", "scopes/between", "scopes/after_until"
];

/// How many conditions a key takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arity {
    One,
    AtLeast(usize),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub name: &'static str,
    template: &'static str,
    pub keys: &'static [(&'static str, Arity)],
    /// The key whose conditions must occur for a run to put the pattern to the test.
    pub premise: Option<&'static str>,
}

impl Pattern {
    pub fn is_bounded(&self) -> bool {
        self.template == "bounded_existence"
    }
}

const CONDITION: &[(&str, Arity)] = &[("condition", Arity::One)];
const CHAIN: Arity = Arity::AtLeast(1);

#[rustfmt::skip]
pub static PATTERNS: [Pattern; 9] = [
    Pattern { name: "absence", template: "absence", keys: CONDITION, premise: None },
    Pattern { name: "existence", template: "existence", keys: CONDITION, premise: None },
    Pattern { name: "universality", template: "universality", keys: CONDITION, premise: None },
    Pattern { name: "bounded_existence", template: "bounded_existence", keys: CONDITION, premise: None },
    Pattern { name: "response", template: "response", premise: Some("trigger"),
        keys: &[("trigger", Arity::One), ("response", Arity::One)] },
    Pattern { name: "precedence", template: "precedence", premise: Some("effect"),
        keys: &[("cause", Arity::One), ("effect", Arity::One)] },
    Pattern { name: "response_chain", template: "response", premise: Some("trigger"),
        keys: &[("trigger", CHAIN), ("response", CHAIN)] },
    Pattern { name: "precedence_chain", template: "precedence", premise: Some("effect"),
        keys: &[("cause", CHAIN), ("effect", CHAIN)] },
    Pattern { name: "constrained_chain", template: "response", premise: Some("trigger"),
        keys: &[("trigger", Arity::One), ("response", Arity::AtLeast(2)), ("without", Arity::One)] },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Global,
    Before,
    After,
    Between,
    AfterUntil,
}

impl Scope {
    pub const ALL: [Scope; 5] = [Scope::Global, Scope::Before, Scope::After, Scope::Between, Scope::AfterUntil];

    pub fn name(self) -> &'static str {
        ["global", "before", "after", "between", "after_until"][self as usize]
    }

    /// The keys that spell it in a catalog, each with its hole.
    pub fn keys(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Scope::Global => &[],
            Scope::Before => &[("before", "R")],
            Scope::After => &[("after", "Q")],
            Scope::Between => &[("between", "Q"), ("and", "R")],
            Scope::AfterUntil => &[("after", "Q"), ("until", "R")],
        }
    }
}

/// Everything about a requirement but its conditions. This is all that a template sees.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub pattern: &'static Pattern,
    pub scope: Scope,
    /// The number of conditions under each of the pattern's keys.
    pub lengths: Vec<usize>,
    pub at_least: Option<u32>,
    pub at_most: Option<u32>,
}

impl Shape {
    /// The name of the hole for each condition under `key`.
    pub fn holes(&self, key: &str) -> Vec<String> {
        let length = self.pattern.keys.iter().zip(&self.lengths).find(|((known, _), _)| *known == key);
        match length.map_or(0, |(_, &length)| length) {
            1 => vec![key.to_string()],
            length => (1..=length).map(|link| format!("{key}_{link}")).collect(),
        }
    }

    /// Every pattern in every scope, with chains of up to three links and bounds of up to three.
    pub fn built_in() -> Vec<Shape> {
        let variants = |pattern: &'static Pattern| -> Vec<(Vec<usize>, Option<u32>, Option<u32>)> {
            let plain = |lengths: &[usize]| (lengths.to_vec(), None, None);
            match pattern.keys {
                _ if pattern.is_bounded() => {
                    let bounds = (0..=3).map(|most| (None, Some(most)));
                    let bounds =
                        bounds.chain((1..=2).flat_map(|count| [(Some(count), None), (Some(count), Some(count))]));
                    bounds.map(|(least, most)| (vec![1], least, most)).collect()
                }
                [_, _, _] => vec![plain(&[1, 2, 1]), plain(&[1, 3, 1])],
                [(_, CHAIN), _] => [[1, 1], [2, 1], [1, 2], [2, 2], [3, 1], [1, 3]].map(|pair| plain(&pair)).into(),
                keys => vec![plain(&vec![1; keys.len()])],
            }
        };
        let in_scopes = |pattern, (lengths, at_least, at_most): (Vec<usize>, _, _)| {
            Scope::ALL.map(|scope| Shape { pattern, scope, lengths: lengths.clone(), at_least, at_most })
        };
        PATTERNS
            .iter()
            .flat_map(|pattern| variants(pattern).into_iter().flat_map(move |found| in_scopes(pattern, found)))
            .collect()
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.pattern.name)?;
        match (self.at_least, self.at_most) {
            (Some(count), Some(_)) => write!(out, ".exactly_{count}")?,
            (Some(count), None) => write!(out, ".at_least_{count}")?,
            (None, Some(count)) => write!(out, ".at_most_{count}")?,
            _ if self.pattern.name.ends_with("chain") => write!(out, ".{}_{}", self.lengths[0], self.lengths[1])?,
            _ => {}
        }
        write!(out, ".{}", self.scope.name())
    }
}

/// A formula with holes.
#[derive(Clone, Debug)]
pub struct Skeleton(Expr);

impl Skeleton {
    /// Puts a tree into each hole. No text is spliced, so a condition always keeps its own grouping.
    pub fn fill(&self, condition: &impl Fn(&str) -> Option<Expr>) -> Expr {
        self.0.rewrite(&mut |node| match (node.op(), node.args()) {
            (Op::Hole(name), _) => condition(name).unwrap_or(node),
            (Op::Not, [inner]) if *inner.op() == Op::Not => inner.args()[0].clone(),
            _ => node,
        })
    }

    /// The formula with a boolean name for each hole.
    pub fn over_names(&self) -> Expr {
        self.fill(&|name| Some(self.0.beside(Op::Name(name.into()), [])))
    }
}

/// The hole in [`Forms::untested`] for a pattern with no premise of its own.
pub const PREMISE: &str = "premise";

#[derive(Debug)]
pub struct Forms {
    pub ltl: Skeleton,
    pub ctl: Option<Skeleton>,
    /// LTL that holds on the runs which never put the requirement to the test.
    pub untested: Skeleton,
    sentence: String,
}

impl Forms {
    /// The requirement in plain words.
    pub fn in_words(&self, condition: impl Fn(&str) -> String) -> String {
        let mut pieces = self.sentence.split('@');
        let mut words = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let end =
                piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(piece.len());
            words += &format!("`{}`{}", condition(&piece[..end]), &piece[end..]);
        }
        words
    }
}

/// Renders each shape once.
pub struct Library {
    environment: Environment<'static>,
    forms: FxHashMap<Shape, Arc<Forms>>,
}

impl Default for Library {
    fn default() -> Library {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(100_000_000));
        environment.set_loader(|name| {
            Ok(TEMPLATES.iter().find(|(known, _)| *known == name).map(|(_, text)| text.to_string()))
        });
        Library { environment, forms: FxHashMap::default() }
    }
}

impl Library {
    /// Fails only if the shape is too large for the templates' limits.
    pub fn forms(&mut self, shape: &Shape, span: Span) -> Result<Arc<Forms>, String> {
        if let Some(known) = self.forms.get(shape) {
            return Ok(known.clone());
        }
        let must_end = matches!(shape.scope, Scope::Before | Scope::Between);
        self.environment.add_global("W", if must_end { "U" } else { "W" });
        let scope = format!("scopes/{}", shape.scope.name());
        let skeleton = |template: &str, form: &str| -> Result<Option<Skeleton>, String> {
            let parse = |text: String| parse_template(&text, Origin::Within(span)).map_err(|error| error.message);
            let body = self.render(template, form, shape)?;
            if body.trim().is_empty() {
                return Ok(None);
            }
            let (body, never) = (parse(body)?, Expr::leaf(Op::Bool(false), span));
            let end = if shape.scope.keys().iter().any(|&(_, hole)| hole == "R") {
                never.beside(Op::Hole("R".into()), [])
            } else {
                never.clone()
            };
            let ends = if must_end {
                end.temporal(Some(Quantifier::Exists), Modality::Eventually, [end.clone()])
            } else {
                never.negated()
            };
            let body = Skeleton(body).fill(&|hole| {
                [("R", &end), ("ends", &ends)].iter().find(|found| found.0 == hole).map(|found| found.1.clone())
            });
            let whole = Skeleton(parse(self.render(&scope, form, shape)?)?)
                .fill(&|hole| (hole == "body").then(|| body.clone()));
            Ok(Some(Skeleton(simplify::simplified(&whole))))
        };
        let required =
            |template| skeleton(template, "ltl")?.ok_or_else(|| format!("the template `{template}` has no LTL form"));
        let sentence = self.render(&scope, "text", shape)? + &self.render(shape.pattern.template, "text", shape)?;
        let forms = Arc::new(Forms {
            ltl: required(shape.pattern.template)?,
            ctl: skeleton(shape.pattern.template, "ctl")?,
            untested: required("tested")?,
            sentence: sentence.split_whitespace().collect::<Vec<_>>().join(" ") + ".",
        });
        self.forms.insert(shape.clone(), forms.clone());
        Ok(forms)
    }

    fn render(&self, template: &str, form: &str, shape: &Shape) -> Result<String, String> {
        let holes = |key: &str| -> Vec<String> { shape.holes(key).iter().map(|hole| format!("@{hole}")).collect() };
        let chains = ["trigger", "response", "cause", "effect"].map(|key| (key, Value::from(holes(key))));
        let others = [
            ("form", Value::from(form)),
            ("without", Value::from(holes("without").pop())),
            ("premise", Value::from(shape.pattern.premise.map_or(vec![format!("@{PREMISE}")], holes))),
            ("at_least", Value::from(shape.at_least)),
            ("at_most", Value::from(shape.at_most)),
        ];
        let context: std::collections::BTreeMap<&str, Value> = chains.into_iter().chain(others).collect();
        self.environment
            .get_template(template)
            .and_then(|found| found.render(context))
            .map_err(|error| error.to_string())
    }
}
