//! `specpat compile`.

use std::path::Path;

use minijinja::value::Serde;

use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::with_properties;

use super::arguments::{Compile, Plain};
use super::output::{print, print_json};
use crate::Workspace;
use crate::catalog::Catalog;
use crate::export::{Dialect, Export, export};
use crate::input::{self, BadInput};
use crate::report::Status;

const TEMPLATE_FUEL: u64 = 100_000_000;

/// What can be said is printed even if some entries are refused. Those are errors all the same.
pub fn compile(arguments: &Compile, workspace: &mut Workspace) -> Result<Status, BadInput> {
    let mut catalogs = [workspace.open(&arguments.catalog, arguments.model.as_deref())?];
    arguments.selection.picked().apply(&mut catalogs)?;
    let [catalog] = &catalogs;
    let model = arguments.with_model.then(|| model_text(catalog, arguments, workspace)).transpose()?;
    let exported = export(catalog, &arguments.target, &workspace.sources)?;
    match (&arguments.template, model) {
        (Some(template), _) => print(&rendered(template, &exported, workspace)?),
        (_, Some(model)) => print(&with_properties(&model, &exported.text())),
        _ if arguments.format == Plain::Json => print_json(&exported),
        _ => print(&exported.text()),
    }?;
    if exported.refusals.is_empty() { Ok(Status::Passed) } else { Err(exported.refusals.into()) }
}

fn model_text(catalog: &Catalog, arguments: &Compile, workspace: &mut Workspace) -> Result<String, BadInput> {
    if arguments.target.dialect == Dialect::Nusmv
        && let Some(text) = workspace.model_for_nusmv(catalog)?
    {
        return Ok(text);
    }
    Err("`--with-model` needs the dialect `nusmv` and a catalog with a model".to_string().into())
}

fn rendered(template: &Path, exported: &Export, workspace: &mut Workspace) -> Result<String, BadInput> {
    let file = input::read_text(template, &mut workspace.sources)??;
    let (text, mut environment) = (workspace.sources.text(file), minijinja::Environment::new());
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
    environment.set_fuel(Some(TEMPLATE_FUEL));
    // The name decides whether values are escaped, as they are for `.html` and `.xml`.
    let name = template.to_string_lossy();
    let output = environment.render_named_str(&name, text, Serde(exported)).map_err(|error| {
        let span = Span::new(file, error.range().unwrap_or(0..0));
        vec![Diagnostic::new(
            span,
            error.detail().map_or(error.kind().to_string(), |detail| format!("{}: {detail}", error.kind())),
        )]
    })?;
    Ok(if output.ends_with('\n') { output } else { output + "\n" })
}
