//! `specpat compile`.

use std::path::Path;

use minijinja::value::Serde;
use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::with_properties;

use super::arguments::{CompileArgs, Plain};
use super::output::{print, print_json};
use crate::Workspace;
use crate::catalog::Catalog;
use crate::export::{Dialect, Export, export};
use crate::input::{self, BadInput};

const TEMPLATE_FUEL: u64 = 100_000_000;

/// What can be said is printed even if some entries are refused. Those are errors all the same.
pub fn compile(arguments: &CompileArgs, workspace: &mut Workspace) -> Result<(), BadInput> {
    let mut catalog = workspace.open(&arguments.catalog, arguments.model.as_deref())?;
    arguments.selection.picked().apply(std::slice::from_mut(&mut catalog))?;
    let model = if arguments.with_model { Some(model_text(&catalog, arguments, workspace)?) } else { None };
    let exported = export(&catalog, &arguments.target, &workspace.sources)?;

    if let Some(template) = &arguments.template {
        print(&rendered(template, &exported, workspace)?)?;
    } else if let Some(model) = model {
        print(&with_properties(&model, &exported.text()))?;
    } else if arguments.format == Plain::Json {
        print_json(&exported)?;
    } else {
        print(&exported.text())?;
    }

    if exported.refusals.is_empty() { Ok(()) } else { Err(exported.refusals.into()) }
}

fn model_text(catalog: &Catalog, arguments: &CompileArgs, workspace: &mut Workspace) -> Result<String, BadInput> {
    if arguments.target.dialect == Dialect::Nusmv
        && let Some(text) = workspace.model_for_nusmv(catalog)?
    {
        return Ok(text);
    }
    Err("`--with-model` needs the dialect `nusmv` and a catalog with a model".to_string().into())
}

fn rendered(template: &Path, exported: &Export, workspace: &mut Workspace) -> Result<String, BadInput> {
    let file = input::read_text(template, &mut workspace.sources)??;

    let mut environment = minijinja::Environment::new();
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
    environment.set_fuel(Some(TEMPLATE_FUEL));

    // The name decides whether values are escaped, as they are for `.html` and `.xml`.
    let name = template.to_string_lossy();
    let outcome = environment.render_named_str(&name, workspace.sources.text(file), Serde(exported));
    let output = outcome.map_err(|error| {
        let message = match error.detail() {
            Some(detail) => format!("{}: {detail}", error.kind()),
            None => error.kind().to_string(),
        };
        Diagnostic::new(Span::new(file, error.range().unwrap_or(0..0)), message)
    })?;
    Ok(if output.ends_with('\n') { output } else { output + "\n" })
}
