//! Renders a pattern's template for one shape, parses it, and puts it into its scope.

use minijinja::Value;
use rustc_hash::FxHashMap;
use specpat_engine::source::Span;
use specpat_engine::syntax::{Expr, Modality, Op, Origin, Quantifier, parse_template};

use super::asked::where_asked;
use super::boundary;
use super::definition::{Argument, Kind, Role};
use super::roles::roles;
use super::sandbox::{Context, Sandbox};
use super::scope::{CLOSER, Extent, OPENER, Scope};
use super::shape::Shape;
use super::simplify::simplified;
use super::template::{PREMISE, Segment, Sentence, Skeleton, Templates, capitalised};

/// The hole, in a CTL form, for "this segment counts": it ends, or it need not.
const ENDS: &str = "ends";

/// An error quotes at most this many letters of a template's output.
const MAX_QUOTED: usize = 300;

/// The role of each hole.
type Roles = FxHashMap<String, Role>;

/// Why a template gave no formula.
pub struct Fault {
    pub reason: String,
    /// The line of the pattern's file, if that is known.
    pub line: Option<usize>,
}

impl Fault {
    fn new(reason: impl Into<String>) -> Fault {
        Fault { reason: reason.into(), line: None }
    }
}

impl From<minijinja::Error> for Fault {
    fn from(error: minijinja::Error) -> Fault {
        let reason = match error.kind() {
            minijinja::ErrorKind::OutOfFuel => "the template runs for too long, or writes too much".to_string(),
            minijinja::ErrorKind::TemplateNotFound => "a template can import only \"macros\"".to_string(),
            kind => error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}")),
        };
        let line = if Sandbox::is_in_pattern(&error) { error.line() } else { None };
        Fault { reason, line }
    }
}

/// What a template is asked to write.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// That the segment meets the pattern.
    Ltl,
    /// That some path breaks it.
    Ctl,
    Text,
    Failure,
}

impl Form {
    fn name(self) -> &'static str {
        match self {
            Form::Ltl => "ltl",
            Form::Ctl => "ctl",
            Form::Text => "text",
            Form::Failure => "failure",
        }
    }
}

pub fn expand(sandbox: &mut Sandbox, shape: &Shape, span: Span) -> Result<Templates, Fault> {
    sandbox.set_must_end(shape.scope.extent.must_end());
    Expansion { sandbox, shape, span }.templates()
}

struct Expansion<'a> {
    sandbox: &'a mut Sandbox,
    shape: &'a Shape,
    span: Span,
}

impl Expansion<'_> {
    fn templates(&mut self) -> Result<Templates, Fault> {
        let ltl = self.body(Form::Ltl)?;
        let ctl = self.body(Form::Ctl)?;
        let Some(holds) = ltl.clone().or(ctl.as_ref().map(Expr::negated)) else {
            return Err(Fault::new("it gives neither an `ltl` nor a `ctl` form"));
        };

        let roles = roles(self.shape, &holds);
        let form = if ltl.is_some() { Form::Ltl } else { Form::Ctl };
        let body = ltl.as_ref().or(ctl.as_ref()).expect("the pattern has a form");
        Ok(Templates {
            too_short: self.too_short(body, form, &roles)?,
            unasked: self.unasked(body, form, &roles)?,
            roles,
            meaning: self.meaning()?,
            failure: self.failure()?,
            segment: ltl.as_ref().map(|body| self.segment(body)).transpose()?,
            untested: self.untested()?,
            ltl: ltl.map(|body| self.scoped(&body, Form::Ltl)).transpose()?,
            ctl: ctl.map(|body| self.scoped(&body, Form::Ctl)).transpose()?,
        })
    }

    fn meaning(&mut self) -> Result<Sentence, Fault> {
        let scope = self.render_scope(Form::Text, false)?;
        let pattern = self.render(Form::Text)?.unwrap_or_else(|| {
            let conditions: Vec<String> = self.shape.all_holes().iter().map(|hole| format!("{hole} @{hole}")).collect();
            format!("{} holds of {}", self.shape.pattern.name, conditions.join(", "))
        });
        Ok(Sentence(capitalised(&Sentence::new(&(scope + &pattern)).0) + "."))
    }

    fn failure(&mut self) -> Result<Sentence, Fault> {
        Ok(Sentence::new(self.render(Form::Failure)?.as_deref().unwrap_or("the pattern was not met @in_time")))
    }

    fn untested(&mut self) -> Result<Skeleton, Fault> {
        let mut premise = self.shape.premise();
        if premise.is_empty() {
            premise.push(PREMISE.to_string());
        }
        let text = self.sandbox.part("tested", Context::from([("premise".into(), as_holes(premise))]))?;
        self.scoped(&self.parse(&text)?, Form::Ltl)
    }

    /// The pattern as it would be if nothing that it waits for ever came.
    fn too_short(&mut self, body: &Expr, form: Form, roles: &Roles) -> Result<Option<Skeleton>, Fault> {
        let holes = self.shape.all_holes();
        if !self.shape.scope.extent.closes() || holes.iter().any(|hole| roles[hole] != Role::Awaited) {
            return Ok(None);
        }

        let mut unanswered = Skeleton(body.clone());
        for hole in &holes {
            unanswered = unanswered.with(hole, &body.truth(false));
        }
        let unanswered = simplified(&unanswered.0);

        // If every segment then breaks it, any that has a step is long enough.
        let broken = form == Form::Ctl;
        if unanswered.as_truth() == Some(broken) {
            return Ok(None);
        }
        self.scoped(&unanswered, form).map(Some)
    }

    fn unasked(&mut self, body: &Expr, form: Form, roles: &Roles) -> Result<FxHashMap<String, Skeleton>, Fault> {
        let mut found = body.beside(Op::Hole(PREMISE.into()), []);
        if form == Form::Ctl {
            found = found.and(&body.beside(Op::Hole(ENDS.into()), []));
        }

        let mut unasked = FxHashMap::default();
        for hole in self.shape.all_holes() {
            if matches!(roles[&hole], Role::Demanded | Role::Forbidden | Role::Awaited)
                && let Some(asked) = where_asked(body, &hole, &found)
            {
                // An LTL body says what holds, and a CTL body what would break it.
                let inner = if form == Form::Ltl { asked.negated() } else { asked };
                unasked.insert(hole, self.scoped(&inner, form)?);
            }
        }
        Ok(unasked)
    }

    /// What the pattern writes for `form`, unless that is blank.
    fn render(&mut self, form: Form) -> Result<Option<String>, Fault> {
        let text = self.sandbox.pattern(&self.shape.pattern, self.context(form))?;
        Ok(if text.trim().is_empty() { None } else { Some(text) })
    }

    fn render_scope(&mut self, form: Form, is_stepwise: bool) -> Result<String, Fault> {
        let name = format!("scopes/{}", self.shape.scope.extent.name());
        Ok(self.sandbox.part(&name, self.scope_context(form, is_stepwise))?)
    }

    /// All that the template of a scope sees.
    fn scope_context(&self, form: Form, is_stepwise: bool) -> Context {
        let Shape { pattern, scope, .. } = self.shape;
        Context::from([
            ("form".into(), form.name().into()),
            ("late".into(), scope.start_excluded.into()),
            ("long".into(), scope.end_included.into()),
            ("stepwise".into(), is_stepwise.into()),
            ("scoped".into(), pattern.is_scoped.into()),
        ])
    }

    fn context(&self, form: Form) -> Context {
        let Shape { pattern, arguments, .. } = self.shape;
        let mut context = self.scope_context(form, false);
        for (key, argument) in pattern.keys.iter().zip(arguments) {
            let value = match *argument {
                Argument::Absent => Value::from(()),
                Argument::Links(_) if key.kind == Kind::Condition => format!("@{}", key.name).into(),
                Argument::Links(_) => as_holes(self.shape.holes(&key.name)),
                Argument::Number(number) => number.into(),
                Argument::Window(first, last) => vec![first, last].into(),
            };
            context.insert(key.name.clone(), value);
        }
        context
    }

    fn parse(&self, text: &str) -> Result<Expr, Fault> {
        parse_template(text, Origin::Within(self.span)).map_err(|error| {
            let written: String = Sentence::new(text).0.chars().take(MAX_QUOTED).collect();
            Fault::new(format!("{}, in `{written}`", error.message))
        })
    }

    /// The pattern alone, on the segment that starts here and ends at the first closer.
    fn body(&mut self, form: Form) -> Result<Option<Expr>, Fault> {
        let Some(text) = self.render(form)? else { return Ok(None) };
        let body = self.parse(&text)?;

        let holes = self.shape.all_holes();
        let is_allowed = |op: &Op| match op {
            Op::Hole(name) => {
                holes.iter().any(|hole| **hole == **name) || &**name == CLOSER || (&**name == ENDS && form == Form::Ctl)
            }
            Op::Temporal(found) => found.quantifier.is_some() == (form == Form::Ctl) && !found.modality.is_past(),
            op => op.is_connective() || matches!(op, Op::Bool(_)),
        };
        if let Some(stray) = body.parts().find(|part| !is_allowed(part.op())) {
            let holes = holes.join(", @");
            let form = form.name();
            return Err(Fault::new(format!("its `{form}` form cannot use `{stray}`; its holes are @{holes} and @R")));
        }

        // Moving the end is possible exactly for a formula that stops there.
        if self.shape.pattern.file.is_some() && self.shape.pattern.is_scoped {
            moved_end(&body)?;
        }
        Ok(Some(body))
    }

    /// `body` with the end of this scope for its closer.
    fn bounded(&self, body: &Expr) -> Result<Expr, Fault> {
        let Scope { extent, end_included, .. } = self.shape.scope;
        let hole = |name: &str| body.beside(Op::Hole(name.into()), []);
        let end = match extent {
            Extent::Global | Extent::After => body.truth(false),
            Extent::Before | Extent::Between | Extent::AfterUntil => hole(CLOSER),
            Extent::While => hole(OPENER).negated(),
        };
        let ends = if extent.must_end() {
            end.temporal(Some(Quantifier::Exists), Modality::Eventually, [end.clone()])
        } else {
            body.truth(true)
        };

        let body = if end_included { moved_end(body)? } else { body.clone() };
        Ok(Skeleton(body).with(CLOSER, &end).with(ENDS, &ends).0)
    }

    fn segment(&self, body: &Expr) -> Result<Segment, Fault> {
        let tidy = |formula: &Expr| self.bounded(formula).map(|bounded| Skeleton(simplified(&bounded)));
        Ok(Segment { whole: tidy(body)?, each_step: boundary::stepwise(body).as_ref().map(tidy).transpose()? })
    }

    fn scoped(&mut self, body: &Expr, form: Form) -> Result<Skeleton, Fault> {
        let Scope { extent, start_excluded, end_included } = self.shape.scope;

        // Under `while`, a pattern that asks the same of every step need not know where the stretch began.
        let is_strong = form == Form::Ltl && matches!(body.op(), Op::Temporal(top) if top.modality == Modality::Until);
        let may_be_stepwise = extent == Extent::While && !is_strong && !start_excluded && !end_included;
        let step = if may_be_stepwise { boundary::stepwise(body) } else { None };

        let mut inner = self.bounded(step.as_ref().unwrap_or(body))?;
        if start_excluded {
            let quantifier = (form == Form::Ctl).then_some(Quantifier::Exists);
            inner = inner.temporal(quantifier, Modality::Next, [inner.clone()]);
        }

        let wrapper = self.render_scope(form, step.is_some())?;
        let hole = if step.is_some() { "step" } else { "body" };
        Ok(Skeleton(simplified(&Skeleton(self.parse(&wrapper)?).with(hole, &inner).0)))
    }
}

fn moved_end(body: &Expr) -> Result<Expr, Fault> {
    let reason =
        "it looks past the end of its scope; make every operator stop at `@R`, or put `scoped: no` in the header";
    boundary::end_included(body).ok_or_else(|| Fault::new(reason))
}

fn as_holes(names: Vec<String>) -> Value {
    names.iter().map(|name| format!("@{name}")).collect::<Vec<_>>().into()
}
