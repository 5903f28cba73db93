//! `specpat compile`.

use std::path::Path;

use minijinja::value::Serde;
use specpat_engine::Checker;
use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::with_properties;

use super::arguments::{Compile, Plain};
use super::output::{print, print_json};
use crate::Workspace;
use crate::catalog::{Catalog, Deadlocks};
use crate::export::{Dialect, Export, export};
use crate::input::{self, BadInput};
use crate::report::Status;

const TEMPLATE_FUEL: u64 = 100_000_000;

/// What can be said is printed even if some entries are refused. Those are errors all the same.
pub fn compile(arguments: &Compile, workspace: &mut Workspace) -> Result<Status, BadInput> {
    let mut catalogs = [workspace.open(&arguments.catalog, arguments.model.as_deref())?];
    arguments.selection.picked().apply(&mut catalogs)?;
    let [catalog] = &mut catalogs;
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

/// The model, if NuSMV would judge the same runs of it as `verify` does.
fn model_text(catalog: &Catalog, arguments: &Compile, workspace: &mut Workspace) -> Result<String, BadInput> {
    let (Dialect::Nusmv, Some(path), Some(model)) = (arguments.target.dialect, &catalog.model_path, &catalog.model)
    else {
        return Err("`--with-model` needs the dialect `nusmv` and a catalog with a model".to_string().into());
    };
    if catalog.deadlocks != Deadlocks::Prune {
        let found = Checker::new(model.clone(), workspace.options.clone())?.dead_end();
        if found.map_err(|stop| format!("whether the model can get stuck is unknown: {stop}"))?.is_some() {
            let error = Diagnostic::new(catalog.start, "the model can get stuck, and NuSMV would ignore those runs");
            return Err(vec![
                error.help("`specpat verify` shows how; with `deadlocks: prune`, both tools ignore them"),
            ]
            .into());
        }
    }
    let (file, _) = input::read(path, &mut workspace.sources)?;
    Ok(workspace.sources.text(file).to_string())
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
