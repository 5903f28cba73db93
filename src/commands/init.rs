//! `init`: a first catalog for a model.

use std::path::Path;

use serde_json::json;
use specpat_engine::model::{Domain, Logic, Model};
use specpat_engine::syntax::ast::Role;
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier};
use specpat_engine::{Budget, Checker, Options};

use super::workspace::{Workspace, unless_invalid};
use crate::input::{self, BadInput};

/// The catalog lists so many variables, and the first requirement is about one of the first few.
const MAX_LISTED: usize = 40;
const MAX_CANDIDATES: usize = 20;

/// A variable with more values than this is no candidate.
const MAX_VALUES: usize = 1000;

/// The work that each engine gives one candidate.
const EFFORT: u64 = 100_000_000;

impl Workspace {
    /// A catalog with the names of the model at `path` to hand, and a first requirement that the model meets.
    /// `reference` is the path by which the catalog names the model.
    pub fn init(&mut self, path: &Path, reference: &Path) -> Result<String, BadInput> {
        let model = input::read_model(path, &mut self.sources)?;
        let mut lines = vec![
            format!("model: {}", json!(reference.to_string_lossy())),
            String::new(),
            "# The variables of the model:".to_string(),
        ];
        for variable in model.variables().iter().take(MAX_LISTED) {
            lines.push(format!("#   {}: {}", variable.name, model.show_domain(&variable.domain)));
        }
        if model.variables().len() > MAX_LISTED {
            lines.push("#   ...".to_string());
        }

        let reachable = self.reachable_condition(model)?;
        let (condition, text) = match &reachable {
            Some(condition) => (condition.to_string(), format!("The model can reach {condition}.")),
            None => ("TRUE".to_string(), "The model has a run.".to_string()),
        };
        lines.extend([
            String::new(),
            "# `specpat patterns` lists what a requirement can say, and `specpat explain response` shows how."
                .to_string(),
            "requirements:".to_string(),
            "  - id: START-1".to_string(),
            format!("    text: {}", json!(text)),
            "    pattern: possible".to_string(),
            format!("    condition: {}", json!(condition)),
        ]);
        if reachable.is_none() {
            lines.push("    expect: vacuous".to_string());
        }
        Ok(lines.join("\n") + "\n")
    }

    /// A test of one variable that some run makes true from every start, if a short search finds one.
    fn reachable_condition(&self, model: Model) -> Result<Option<Expr>, BadInput> {
        let signature = model.signature().clone();
        let candidates = candidates(&model);
        let budget = Budget { effort: Some(EFFORT), ..self.options.budget.clone() };
        let checker = Checker::new(model, Options { budget, ..Options::default() });
        let Ok(mut checker) = unless_invalid(checker)? else { return Ok(None) };

        for test in candidates {
            let reaches = test.temporal(Some(Quantifier::Exists), Modality::Eventually, [test.clone()]);
            let reaches = signature.formula(&reaches, Logic::Ctl)?;
            if let Ok(queries) = checker.prepare([&reaches])
                && checker.can_fail(&queries)[&reaches] == Ok(false)
            {
                return Ok(Some(signature.as_written(&test)));
            }
        }
        Ok(None)
    }
}

/// For each of the first state variables, that it is true or has the last of several values.
fn candidates(model: &Model) -> Vec<Expr> {
    let mut tests = Vec::new();
    for var in model.variable_ids().filter(|&var| model.variable(var).role == Role::State).take(MAX_CANDIDATES) {
        let variable = model.variable(var);
        let reference = Expr::leaf(Op::Var(var), variable.span);
        if variable.domain == Domain::Boolean {
            tests.push(reference);
        } else if let Some([_, .., last]) = variable.domain.values(MAX_VALUES).as_deref() {
            tests.push(reference.binary(Op::Eq, &reference.beside(last.clone().into(), [])));
        }
    }
    tests
}
