//! The commands that help with writing a catalog: `patterns`, `explain` and `init`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::arguments::{ExplainArgs, InitArgs, PatternsArgs, Plain};
use super::output::{print, print_json};
use crate::Workspace;
use crate::catalog::Selection;
use crate::destination::Destination;
use crate::input::BadInput;
use crate::pattern::{Extent, Kind, Pattern};
use crate::render;
use crate::report::{FORMAT_VERSION, Illustration};
use crate::yaml::normalised;

const STARTER_MODEL: &str = include_str!("../../templates/starter.smv");
const STARTER_CATALOG: &str = include_str!("../../templates/starter.yaml");

pub fn patterns(arguments: &PatternsArgs, workspace: &mut Workspace) -> Result<(), BadInput> {
    if let Some(name) = &arguments.name {
        return print(workspace.pattern(name, arguments.catalog.as_deref())?.definition());
    }
    let patterns = workspace.patterns(arguments.catalog.as_deref())?;
    let scopes = Extent::ALL.map(scope_synopsis);

    if arguments.format == Plain::Json {
        let mut described = Vec::new();
        for pattern in &patterns {
            let keys = key_synopses(pattern);
            described
                .push(json!({"name": pattern.name, "summary": pattern.summary, "keys": keys, "notes": pattern.notes}));
        }
        return print_json(&json!({"version": FORMAT_VERSION, "patterns": described, "scopes": scopes}));
    }

    let mut text = String::new();
    for pattern in &patterns {
        // The summary of an own pattern may hold line breaks and control characters.
        let summary = pattern.summary.escape_debug().to_string().replace("\\'", "'");
        text += &format!("{:18} {summary}\n", pattern.name);
        text += &format!("{:18} keys: {}\n", "", key_synopses(pattern).join(", "));
    }
    text += &format!("\nScopes: {}\n", scopes.join(", "));
    text += "\nFor one of them in full: specpat explain response between within=3\n";
    print(&text)
}

/// The keys of a pattern, written as in a usage line: `list...`, `[optional]` and `this|that`.
fn key_synopses(pattern: &Pattern) -> Vec<String> {
    let mut synopses = Vec::new();
    for key in pattern.keys.iter().filter(|key| !pattern.one_of.contains(&key.name)) {
        let name = if key.kind == Kind::List { format!("{}...", key.name) } else { key.name.clone() };
        synopses.push(if key.is_optional { format!("[{name}]") } else { name });
    }
    if !pattern.one_of.is_empty() {
        synopses.push(pattern.one_of.join("|"));
    }
    synopses
}

/// A scope as a catalog writes it, such as `{before: R}`.
fn scope_synopsis(extent: Extent) -> String {
    if extent == Extent::Global {
        return extent.name().to_string();
    }

    let mut pairs = Vec::new();
    for &(key, hole) in extent.keys() {
        let letter = if extent == Extent::While { "M" } else { hole };
        pairs.push(format!("{key}: {letter}"));
    }
    format!("{{{}}}", pairs.join(", "))
}

pub fn explain(arguments: &ExplainArgs, workspace: &mut Workspace) -> Result<(), BadInput> {
    workspace.options.budget.timeout = Some(arguments.timeout);
    let results = if Path::new(&arguments.subject).is_file() {
        explain_catalog(arguments, workspace)?
    } else {
        vec![explain_pattern(arguments, workspace)?]
    };

    match arguments.format {
        Plain::Json => print_json(&json!({"version": FORMAT_VERSION, "results": results})),
        Plain::Text => print(&results.iter().map(render::illustration).collect::<Vec<_>>().join("\n")),
    }
}

fn explain_catalog(arguments: &ExplainArgs, workspace: &mut Workspace) -> Result<Vec<Illustration>, BadInput> {
    let mut catalog = workspace.open(Path::new(&arguments.subject), None)?;
    // Assumptions are explained and selected like any other entry.
    let assumptions = std::mem::take(&mut catalog.assumptions);
    catalog.requirements.splice(..0, assumptions);

    let ids = arguments.details.iter().chain(&arguments.scope).chain(&arguments.id).cloned().collect();
    Selection { ids, tags: Vec::new() }.apply(std::slice::from_mut(&mut catalog))?;
    workspace.explain(&catalog)
}

fn explain_pattern(arguments: &ExplainArgs, workspace: &mut Workspace) -> Result<Illustration, BadInput> {
    let pattern = workspace.pattern(&arguments.subject, arguments.catalog.as_deref())?;

    let mut extent = Extent::Global;
    let mut settings = Vec::new();
    for word in arguments.details.iter().chain(&arguments.scope) {
        if let Some(setting) = word.split_once('=') {
            settings.push(setting);
        } else if let Some(named) = Extent::ALL.into_iter().find(|extent| extent.name() == normalised(word)) {
            extent = named;
        } else {
            let names = Extent::ALL.map(Extent::name).join(", ");
            return Err(format!("`{word}` is neither `key=value` nor one of {names}").into());
        }
    }
    workspace.explain_pattern(&pattern, extent, &settings)
}

pub fn init(arguments: &InitArgs, workspace: &mut Workspace) -> Result<(), BadInput> {
    let path = match (&arguments.output, &arguments.model) {
        (Some(path), _) => path.clone(),
        (None, Some(model)) => model.with_extension("yaml"),
        (None, None) => PathBuf::from("requirements.yaml"),
    };
    let files = match &arguments.model {
        Some(model) => vec![(path.clone(), workspace.init(model, &seen_from(&path, model))?)],
        None => vec![
            (path.with_file_name("door.smv"), STARTER_MODEL.to_string()),
            (path.clone(), STARTER_CATALOG.to_string()),
        ],
    };
    if let Some((taken, _)) = files.iter().find(|(file, _)| file.exists() || file.is_symlink()) {
        return Err(format!("`{}` exists already; choose another place with `--output`", taken.display()).into());
    }
    if let [(model, _), (catalog, _)] = &files[..]
        && model == catalog
    {
        return Err(format!("`{}` is for the model; choose another place with `--output`", model.display()).into());
    }

    let mut names = Vec::new();
    for (file, text) in &files {
        Destination::at(file)?.write(|out| out.write_all(text.as_bytes()))?;
        names.push(file.display().to_string());
    }

    let shown = path.to_string_lossy();
    let quoted = shlex::try_quote(&shown).expect("a path that could be written to has no NUL");
    print(&format!("Wrote {}. Check it with: specpat verify {quoted}\n", names.join(" and ")))
}

/// The path to `model` from the folder of `catalog`.
fn seen_from(catalog: &Path, model: &Path) -> PathBuf {
    let [from, to] = [catalog, model].map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf()));
    pathdiff::diff_paths(&to, from.parent().unwrap_or(&from)).unwrap_or(to)
}
