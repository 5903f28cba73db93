//! The names that a catalog may use, and their types.

use specpat_engine::model::{Checked, Evaluator, Model, Uses, Value as Constant};
use specpat_engine::source::{Diagnostic, Span, did_you_mean};
use specpat_engine::syntax::ast::{Declared, Item, Module, Name, Program, Role};
use specpat_engine::syntax::{Expr, Op, Origin, parse_expression, parse_type};

use super::Defines;
use crate::yaml::{Node, Reader, Text, Value};

/// A model with these declarations and nothing else.
pub fn declaring(items: Vec<Item>, start: Span) -> Checked<Model> {
    let main = Module { name: Name { text: "main".into(), span: start }, parameters: Vec::new(), items };
    Model::flatten(&Program { modules: vec![main], start })
}

/// A model in which every name in `formulas` is a free boolean, unless it is one of `defines`.
pub fn booleans<'a>(formulas: impl IntoIterator<Item = &'a Expr>, defines: &Defines) -> Checked<Model> {
    let (mut names, mut pending) = (indexmap::IndexSet::new(), Vec::from_iter(formulas));
    pending.reverse();
    while let Some(expr) = pending.pop() {
        match expr.op() {
            Op::Name(_) if defines.has(expr) => {}
            Op::Name(_) | Op::Field(_) | Op::Index => _ = names.insert(expr.clone()),
            _ => pending.extend(expr.args().iter().rev()),
        }
    }
    let declare = |name| Item::Variable { name, role: Role::State, declared: Declared::Boolean.into() };
    declaring(names.into_iter().map(declare).collect(), Span::default())
}

/// Each value of `written` as an expression, if it names a variable with at most `most`.
pub fn values_of(model: &mut Model, written: &Expr, most: usize) -> Option<Vec<Expr>> {
    let (resolved, ..) = model.expression(written).ok()?;
    let Op::Var(var) = *model.unfolded(&resolved).op() else { return None };
    let op = |value| match value {
        Constant::Bool(truth) => Op::Bool(truth),
        Constant::Int(number) => Op::Int(number),
        other => Op::Name(model.show(&other).into()),
    };
    Some(model.variable(var).domain.values(most)?.into_iter().map(|value| written.beside(op(value), [])).collect())
}

pub fn add_defines(model: &mut Model, defines: &Defines, errors: &mut Vec<Diagnostic>) {
    let known = model.defines.len();
    errors.extend(model.add_defines(&defines.plain()).err().unwrap_or_default());
    model.defines[known..].iter().for_each(|define| impossible_tests(model, &define.body, errors));
    for Name { text, span } in defines.temporal() {
        let is_taken = model.expression(&Expr::leaf(Op::Name(text.clone()), *span)).is_ok();
        errors.extend(is_taken.then(|| Diagnostic::new(*span, format!("`{text}` is declared already"))));
    }
}

/// Where nothing declares the names, `true` would pass for one.
pub fn misspelt_truths(expr: &Expr, errors: &mut Vec<Diagnostic>) {
    expr.visit(&mut |part| match part.op() {
        Op::Name(name) if name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false") => {
            errors.push(
                Diagnostic::new(part.span(), format!("`{name}` would be a signal"))
                    .help(format!("write `{}`", name.to_uppercase())),
            );
        }
        _ => {}
    });
}

impl Reader {
    pub(super) fn name(&mut self, name: &Text) -> Option<Expr> {
        parse_expression(&name.text, name.origin).map_or_else(|error| self.fail(*error), Some)
    }

    pub(super) fn signal(&mut self, name: &Text, kind: &Node) -> Option<Item> {
        let declared = match &*kind.value {
            Value::Text(text) if text.is("boolean") || text.is("bool") => Declared::Boolean,
            Value::List(values) if !values.is_empty() => {
                let member = |value: &Node| {
                    let alone = format!("{{{}}}", self.text(value, &name.text)?.text);
                    match parse_type(&alone, Origin::Within(value.span)) {
                        Ok(Declared::Enumeration(mut members)) if members.len() == 1 => members.pop(),
                        Ok(_) => self.fail(Diagnostic::new(value.span, "a value is one name or one integer")),
                        Err(error) => self.fail(*error),
                    }
                };
                Declared::Enumeration(values.iter().map(member).collect::<Option<_>>()?)
            }
            _ => self
                .text(kind, &name.text)
                .and_then(|kind| parse_type(&kind.text, kind.origin).map_or_else(|error| self.fail(*error), Some))?,
        };
        if let Declared::Instance { module, .. } = &declared {
            let error = Diagnostic::new(kind.span, format!("`{}` is not a type", module.text));
            return self.fail(error.help("write `boolean`, a range such as `0..120`, or a list of values"));
        }
        Some(Item::Variable { name: self.name(name)?, role: Role::State, declared: declared.into() })
    }
}

/// Testing a variable for a value that it cannot have is a slip that would make a requirement pass unnoticed.
pub fn impossible_tests(model: &Model, expr: &Expr, errors: &mut Vec<Diagnostic>) {
    expr.visit(&mut |test| {
        let (Op::Eq | Op::Ne | Op::In, [left, right]) = (test.op(), test.args()) else { return };
        for (subject, other) in [(left, right), (right, left)] {
            let subject = model.unfolded(subject);
            let subject = if *subject.op() == Op::NextState { model.unfolded(&subject.args()[0]) } else { subject };
            // The cells of an array share one type.
            let subject = if let Op::Cell { .. } = subject.op() { &subject.args()[1] } else { subject };
            let Op::Var(var) = *subject.op() else { continue };
            let (variable, mut members) = (model.variable(var), vec![other]);
            while let Some(member) = members.pop() {
                if let Op::Set | Op::Union = member.op() {
                    members.extend(member.args());
                } else if model.first_use(member, Uses::STATE | Uses::INPUT).is_none()
                    && let Ok(value) = Evaluator::new(model, &[], &[]).value(member)
                    && !variable.domain.contains(&value)
                {
                    let (value, domain) = (model.show(&value), model.show_domain(&variable.domain));
                    let help =
                        did_you_mean(&value, domain.split(['{', '}', ',', ' ']).filter(|_| domain.starts_with('{')));
                    let message = format!("`{}` is never `{value}`: its type is {domain}", variable.name);
                    errors.push(Diagnostic::new(member.span(), message).maybe_help(help));
                }
            }
        }
    });
}
