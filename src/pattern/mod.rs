//! The pattern library: from the shape of a requirement to formulas with holes, and from those to formulas.

mod boundary;
mod definition;
pub mod linear;
mod sandbox;
mod shape;
mod simplify;

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::Value;
use rustc_hash::FxHashMap;
use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::{Expr, Modality, Op, Origin, Quantifier, parse_template};

pub use self::definition::{BUILT_IN, Key, Kind, Pattern};
use self::sandbox::Sandbox;
pub use self::shape::{Argument, Extent, Scope, Shape};
pub use self::simplify::{simplified, without_weak_until};

/// The hole in [`Forms::untested`] for a pattern with no premise of its own.
pub const PREMISE: &str = "premise";

/// A formula with holes.
#[derive(Clone, Debug)]
pub struct Skeleton(pub Expr);

impl Skeleton {
    /// Puts a tree into each hole. No text is spliced, so a condition always keeps its own grouping.
    pub fn fill(&self, condition: &impl Fn(&str) -> Option<Expr>) -> Expr {
        self.0.rewrite(&mut |node| match (node.op(), node.args()) {
            (Op::Hole(name), _) => condition(name).unwrap_or(node),
            (Op::Not, [inner]) if *inner.op() == Op::Not => inner.args()[0].clone(),
            _ => node,
        })
    }

    fn with(self, hole: &str, part: &Expr) -> Skeleton {
        Skeleton(self.fill(&|name| (name == hole).then(|| part.clone())))
    }

    /// The formula with a boolean name for each hole.
    pub fn over_names(&self) -> Expr {
        self.fill(&|name| Some(self.0.beside(Op::Name(name.into()), [])))
    }
}

/// Plain words with holes.
#[derive(Debug)]
pub struct Sentence(String);

impl Sentence {
    fn new(text: &str) -> Sentence {
        Sentence(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn fill(&self, words: impl Fn(&str) -> String) -> String {
        let mut pieces = self.0.split('@');
        let mut filled = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let end =
                piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(piece.len());
            filled += &(words(&piece[..end]) + &piece[end..]);
        }
        filled
    }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[derive(Debug)]
pub struct Forms {
    pub ltl: Option<Skeleton>,
    pub ctl: Option<Skeleton>,
    /// LTL that holds on the runs which never put the requirement to the test.
    pub untested: Skeleton,
    /// LTL for one segment, from its first step, and for each of its steps if it asks the same of all.
    pub segment: Option<(Skeleton, Option<Skeleton>)>,
    pub meaning: Sentence,
    /// How a segment breaks it, with the further holes `at`, `by` and `in_time`.
    pub failure: Sentence,
}

/// Renders each shape once.
#[derive(Default)]
pub struct Library {
    sandbox: Sandbox,
    forms: FxHashMap<(usize, Scope, Vec<Argument>), Arc<Forms>>,
}

/// Why a template gave no formula, and on which of its lines if that is known.
struct Fault(String, Option<usize>);

impl From<minijinja::Error> for Fault {
    fn from(error: minijinja::Error) -> Fault {
        let is_own_line = error.name().is_some_and(|name| name.parse::<usize>().is_ok());
        let message = match error.kind() {
            minijinja::ErrorKind::OutOfFuel => "the template runs for too long, or writes too much".to_string(),
            minijinja::ErrorKind::TemplateNotFound => "a template can import only \"macros\"".to_string(),
            kind => error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}")),
        };
        Fault(message, error.line().filter(|_| is_own_line))
    }
}

impl Library {
    /// The forms point at `span`. So does an error, unless it lies in a user's own pattern.
    pub fn forms(&mut self, shape: &Shape, span: Span) -> Result<Arc<Forms>, Box<Diagnostic>> {
        let key = (Arc::as_ptr(&shape.pattern) as usize, shape.scope, shape.arguments.clone());
        if let Some(known) = self.forms.get(&key) {
            return Ok(known.clone());
        }
        let forms = Expansion { sandbox: &mut self.sandbox, shape, span }.forms().map_err(|Fault(reason, line)| {
            let before = shape.pattern.template.split_inclusive('\n').take(line.unwrap_or(1) - 1).map(str::len).sum();
            let place = shape.pattern.file.map_or(span, |file| Span::new(file, before..before));
            Diagnostic::new(place, format!("the pattern `{shape}` cannot be expanded: {reason}"))
        })?;
        Ok(self.forms.entry(key).or_insert(Arc::new(forms)).clone())
    }
}

impl Pattern {
    /// The text of its file.
    pub fn definition(&self) -> &str {
        &self.template
    }
}

struct Expansion<'a> {
    sandbox: &'a mut Sandbox,
    shape: &'a Shape,
    span: Span,
}

impl Expansion<'_> {
    fn forms(&mut self) -> Result<Forms, Fault> {
        let Shape { pattern, scope, .. } = self.shape;
        self.sandbox.set_must_end(scope.extent.must_end());
        let (ltl, ctl) = (self.body("ltl")?, self.body("ctl")?);
        if ltl.is_none() && ctl.is_none() {
            return Err(Fault("it gives neither an `ltl` nor a `ctl` form".to_string(), None));
        }
        let premise = Some(self.shape.premise()).filter(|holes| !holes.is_empty()).unwrap_or(vec![PREMISE.to_string()]);
        let untested = self.sandbox.part("tested", BTreeMap::from([("premise", as_holes(premise))]).into())?;
        let words = self.sandbox.part(&format!("scopes/{}", scope.extent.name()), self.context("text", false))?;
        let [meaning, failure] =
            ["text", "failure"].map(|form| self.sandbox.pattern(pattern, self.context(form, false)));
        let or = |text: String, instead: String| if text.trim().is_empty() { instead } else { text };
        let conditions: Vec<String> = self.holes().iter().map(|hole| format!("{hole} @{hole}")).collect();
        let meaning =
            Sentence::new(&(words + &or(meaning?, format!("{} holds of {}", pattern.name, conditions.join(", ")))));
        Ok(Forms {
            segment: ltl.as_ref().map(|body| self.segment(body)).transpose()?,
            untested: self.scoped(&self.parse(&untested)?, "ltl")?,
            ltl: ltl.map(|body| self.scoped(&body, "ltl")).transpose()?,
            ctl: ctl.map(|body| self.scoped(&body, "ctl")).transpose()?,
            meaning: Sentence(capitalised(&meaning.0) + "."),
            failure: Sentence::new(&or(failure?, "the pattern was not met @in_time".to_string())),
        })
    }

    fn holes(&self) -> Vec<String> {
        self.shape.pattern.keys.iter().flat_map(|key| self.shape.holes(&key.name)).collect()
    }

    fn context(&self, form: &str, stepwise: bool) -> Value {
        let Shape { pattern, scope, arguments } = self.shape;
        let keys = pattern.keys.iter().zip(arguments).map(|(key, argument)| {
            let value = match *argument {
                Argument::Absent => Value::from(()),
                Argument::Links(_) if key.kind == Kind::Condition => format!("@{}", key.name).into(),
                Argument::Links(_) => as_holes(self.shape.holes(&key.name)),
                Argument::Number(number) => number.into(),
                Argument::Window(first, last) => vec![first, last].into(),
            };
            (key.name.clone(), value)
        });
        let flags = [("late", scope.late), ("long", scope.long), ("stepwise", stepwise), ("scoped", pattern.is_scoped)];
        let others = flags
            .into_iter()
            .map(|(name, flag)| (name.to_string(), flag.into()))
            .chain([("form".to_string(), form.into())]);
        others.chain(keys).collect::<BTreeMap<String, Value>>().into()
    }

    fn parse(&self, text: &str) -> Result<Expr, Fault> {
        parse_template(text, Origin::Within(self.span)).map_err(|error| {
            let written: String = Sentence::new(text).0.chars().take(300).collect();
            Fault(format!("{}, in `{written}`", error.message), None)
        })
    }

    /// The pattern alone, on the segment that starts here and ends at the first `@R`.
    fn body(&mut self, form: &str) -> Result<Option<Expr>, Fault> {
        let text = self.sandbox.pattern(&self.shape.pattern, self.context(form, false))?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        let (body, holes, mut stray) = (self.parse(&text)?, self.holes(), None);
        body.visit(&mut |part| match part.op() {
            Op::Hole(name)
                if holes.iter().any(|hole| **hole == **name)
                    || &**name == "R"
                    || (&**name, form) == ("ends", "ctl") => {}
            Op::Temporal(found) if found.quantifier.is_some() == (form == "ctl") && !found.modality.is_past() => {}
            op if op.is_connective() || matches!(op, Op::Bool(_)) => {}
            _ => stray = stray.take().or(Some(part.to_string())),
        });
        match stray {
            Some(stray) => Err(Fault(
                format!("its `{form}` form cannot use `{stray}`; its holes are @{} and @R", holes.join(", @")),
                None,
            )),
            // Moving the end is possible exactly for a formula that stops there.
            None if self.shape.pattern.file.is_some() && self.shape.pattern.is_scoped => {
                moved_end(&body).map(|_| Some(body))
            }
            None => Ok(Some(body)),
        }
    }

    /// `body` with the end of this scope for `@R`.
    fn bounded(&self, body: &Expr) -> Result<Expr, Fault> {
        let (Scope { extent, long, .. }, hole) =
            (self.shape.scope, |name: &str| body.beside(Op::Hole(name.into()), []));
        let end = match extent {
            Extent::While => hole("Q").negated(),
            _ if extent.closes() => hole("R"),
            _ => body.beside(Op::Bool(false), []),
        };
        let ends = match extent.must_end() {
            true => end.temporal(Some(Quantifier::Exists), Modality::Eventually, [end.clone()]),
            false => body.beside(Op::Bool(true), []),
        };
        Ok(Skeleton(if long { moved_end(body)? } else { body.clone() }).with("R", &end).with("ends", &ends).0)
    }

    fn segment(&self, body: &Expr) -> Result<(Skeleton, Option<Skeleton>), Fault> {
        let tidy = |formula: &Expr| self.bounded(formula).map(|bounded| Skeleton(simplified(&bounded)));
        Ok((tidy(body)?, boundary::stepwise(body).as_ref().map(tidy).transpose()?))
    }

    fn scoped(&mut self, body: &Expr, form: &str) -> Result<Skeleton, Fault> {
        let Scope { extent, late, long } = self.shape.scope;
        let is_weak = !matches!(body.op(), Op::Temporal(found) if found.modality == Modality::Until && form == "ltl");
        let step = boundary::stepwise(body).filter(|_| extent == Extent::While && is_weak && !late && !long);
        let wrapper = self.sandbox.part(&format!("scopes/{}", extent.name()), self.context(form, step.is_some()))?;
        let (hole, mut inner) =
            (if step.is_some() { "step" } else { "body" }, self.bounded(step.as_ref().unwrap_or(body))?);
        if late {
            inner = inner.temporal((form == "ctl").then_some(Quantifier::Exists), Modality::Next, [inner.clone()]);
        }
        Ok(Skeleton(simplified(&Skeleton(self.parse(&wrapper)?).with(hole, &inner).0)))
    }
}

fn moved_end(body: &Expr) -> Result<Expr, Fault> {
    let reason =
        "it looks past the end of its scope; make every operator stop at `@R`, or put `scoped: no` in the header";
    boundary::end_included(body).ok_or_else(|| Fault(reason.to_string(), None))
}

fn as_holes(names: Vec<String>) -> Value {
    names.iter().map(|name| format!("@{name}")).collect::<Vec<_>>().into()
}
