//! Checks a catalog's names and types against its model or signals.

use std::path::Path;

use specpat_engine::model::{Evaluator, Logic, Model, Uses};
use specpat_engine::source::{Diagnostic, Sources, did_you_mean, in_order};
use specpat_engine::syntax::ast::{Declared, Item, Module, Name, Program, Role};
use specpat_engine::syntax::{Expr, Op};

use super::{Body, Catalog};
use crate::input::{self, BadInput};

impl Catalog {
    /// The path of the model, unless `instead` names another.
    pub fn model_path<'a>(&'a self, instead: Option<&'a Path>) -> Option<&'a Path> {
        instead.or(self.model.as_ref().map(|(path, _)| path.as_path()))
    }

    /// The model or the signals, with the catalog's definitions added; `None` if the catalog has neither.
    /// It reports every error of the catalog.
    pub fn bind(&mut self, instead: Option<&Path>, sources: &mut Sources) -> Result<Option<Model>, BadInput> {
        let mut errors = std::mem::take(&mut self.errors);
        let model = match (self.signals.take(), self.model_path(instead)) {
            (_, Some(path)) => Some(input::read_model(path, sources)),
            (Some(signals), None) => Some(self.declaring(signals).map_err(BadInput::from)),
            (None, None) => None,
        };
        let mut messages = Vec::new();
        match model.transpose() {
            Ok(mut model) => {
                model.iter_mut().for_each(|model| errors.extend(self.check_against(model)));
                if errors.is_empty() {
                    return Ok(model);
                }
            }
            Err(bad) => {
                errors.extend(bad.diagnostics);
                match self.model.as_ref().filter(|_| instead.is_none()) {
                    Some((_, span)) => errors.extend(
                        bad.messages
                            .into_iter()
                            .map(|message| Diagnostic::new(*span, message).help("the path is relative to the catalog")),
                    ),
                    None => messages = bad.messages,
                }
            }
        }
        Err(BadInput { diagnostics: in_order(errors), messages })
    }

    fn declaring(&self, items: Vec<Item>) -> Result<Model, Vec<Diagnostic>> {
        let main = Module { name: Name { text: "main".into(), span: self.start }, parameters: Vec::new(), items };
        Model::flatten(&Program { modules: vec![main], start: self.start })
    }

    /// A model in which every name in `formulas` is a free boolean.
    pub fn booleans<'a>(&self, formulas: impl IntoIterator<Item = &'a Expr>) -> Result<Model, Vec<Diagnostic>> {
        let (mut names, mut pending) = (indexmap::IndexSet::new(), Vec::from_iter(formulas));
        while let Some(expr) = pending.pop() {
            match expr.op() {
                Op::Name(_) | Op::Field(_) | Op::Index => _ = names.insert(expr.clone()),
                _ => pending.extend(expr.args().iter().rev()),
            }
        }
        let declare = |name| Item::Variable { name, role: Role::State, declared: Declared::Boolean.into() };
        self.declaring(names.into_iter().map(declare).collect())
    }

    fn check_against(&self, model: &mut Model) -> Vec<Diagnostic> {
        let known_defines = model.defines.len();
        let mut errors = model.add_defines(&self.defines).err().unwrap_or_default();
        model.defines[known_defines..].iter().for_each(|define| impossible_tests(model, &define.body, &mut errors));
        for entry in self.entries() {
            let written: Vec<(&Expr, Logic)> = match &entry.body {
                Body::Pattern { conditions, .. } => {
                    conditions.iter().map(|found| (&found.expr, Logic::Invariant)).collect()
                }
                Body::Raw { ltl, ctl } => [(ltl, Logic::Ltl), (ctl, Logic::Ctl)]
                    .into_iter()
                    .filter_map(|(found, logic)| Some((found.as_ref()?, logic)))
                    .collect(),
            };
            for (expr, logic) in written {
                match model.formula(expr, logic) {
                    Ok(formula) => impossible_tests(model, formula.expr(), &mut errors),
                    Err(found) => errors.extend(found),
                }
            }
        }
        errors
    }
}

/// Testing a variable for a value that it cannot have is a slip that would make a requirement pass unnoticed.
fn impossible_tests(model: &Model, expr: &Expr, errors: &mut Vec<Diagnostic>) {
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
