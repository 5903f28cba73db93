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
use crate::pattern::confinement::Confined;

/// A unit pays for one step or for 64 bytes, so these bound both time and memory.
const TEMPLATE_FUEL: u64 = 10_000_000;
const FUEL_PER_ENTRY: u64 = 1_000;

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
    let confined = Confined::new(workspace.sources.text(file))
        .map_err(|refusal| Diagnostic::new(Span::new(file, refusal.offset..refusal.offset), refusal.reason))?;

    let entries = exported.results.len() + exported.assumptions.len();
    let mut environment = minijinja::Environment::new();
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
    environment.set_fuel(Some(TEMPLATE_FUEL + FUEL_PER_ENTRY * entries as u64));

    // The name decides whether values are escaped, as they are for `.html` and `.xml`.
    let name = template.to_string_lossy();
    let outcome = confined
        .run(&mut environment, |environment| environment.render_named_str(&name, &confined.source, Serde(exported)));
    let output = outcome.map_err(|error| {
        let message = match error.detail() {
            _ if error.kind() == minijinja::ErrorKind::OutOfFuel => {
                "the template runs for too long, or writes too much".to_string()
            }
            Some(detail) => format!("{}: {detail}", error.kind()),
            None => error.kind().to_string(),
        };
        let place = error.range().unwrap_or(0..0);
        let span = Span::new(file, confined.original_offset(place.start)..confined.original_offset(place.end));
        Diagnostic::new(span, message)
    })?;
    Ok(if output.ends_with('\n') { output } else { output + "\n" })
}
