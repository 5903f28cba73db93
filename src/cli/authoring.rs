//! The commands that help with writing a catalog: `patterns`, `explain` and `init`.

use std::fmt::Write;
use std::path::Path;

use serde_json::json;
use specpat_engine::model::{Domain, Model};
use specpat_engine::syntax::ast::Role;

use super::arguments::{Explain, Init, Patterns, Plain};
use super::output::{print, print_json};
use crate::Workspace;
use crate::catalog::Selection;
use crate::input::{self, BadInput};
use crate::pattern::{Extent, Kind, Pattern};
use crate::render;
use crate::report::{FORMAT_VERSION, Status};
use crate::yaml::normalised;

const STARTER_MODEL: &str = include_str!("../../templates/starter.smv");
const STARTER_CATALOG: &str = include_str!("../../templates/starter.yaml");

fn keys(pattern: &Pattern) -> Vec<String> {
    let key = |key: &crate::pattern::Key| {
        let list = if key.kind == Kind::List { "..." } else { "" };
        if key.is_optional { format!("[{}{list}]", key.name) } else { format!("{}{list}", key.name) }
    };
    let others = pattern.keys.iter().filter(|key| !pattern.one_of.contains(&key.name)).map(key);
    others.chain((!pattern.one_of.is_empty()).then(|| pattern.one_of.join("|"))).collect()
}

pub fn patterns(arguments: &Patterns, workspace: &mut Workspace) -> Result<Status, BadInput> {
    if let Some(name) = &arguments.name {
        return print(workspace.pattern(name, arguments.catalog.as_deref())?.definition());
    }
    let patterns = workspace.patterns(arguments.catalog.as_deref())?;
    let scopes = Extent::ALL.map(|extent| {
        let keys = extent
            .keys()
            .iter()
            .map(|(key, hole)| format!("{key}: {}", if extent == Extent::While { "M" } else { hole }));
        if extent == Extent::Global {
            "global".to_string()
        } else {
            format!("{{{}}}", keys.collect::<Vec<_>>().join(", "))
        }
    });
    if arguments.format == Plain::Json {
        let describe = |pattern: &Pattern| json!({"name": pattern.name, "summary": pattern.summary, "keys": keys(pattern), "notes": pattern.notes});
        return print_json(
            &json!({"version": FORMAT_VERSION, "patterns": Vec::from_iter(patterns.iter().map(|found| describe(found))), "scopes": scopes}),
        );
    }
    let mut text = String::new();
    for pattern in &patterns {
        _ = writeln!(
            text,
            "{:18} {}\n{:18} keys: {}",
            pattern.name,
            pattern.summary.escape_debug().to_string().replace("\\'", "'"),
            "",
            keys(pattern).join(", ")
        );
    }
    print(&format!(
        "{text}\nScopes: {}\n\nFor one of them in full: specpat explain response between within=3\n",
        scopes.join(", ")
    ))
}

pub fn explain(arguments: &Explain, workspace: &mut Workspace) -> Result<Status, BadInput> {
    let (subject, words) = (Path::new(&arguments.subject), arguments.details.iter().chain(&arguments.scope));
    let results = if subject.is_file() {
        let mut catalogs = [workspace.open(subject, None)?];
        let assumptions = std::mem::take(&mut catalogs[0].assumptions);
        catalogs[0].requirements.splice(..0, assumptions);
        Selection { ids: words.chain(&arguments.id).cloned().collect(), tags: Vec::new() }.apply(&mut catalogs)?;
        workspace.explain(&catalogs[0])?
    } else {
        let pattern = workspace.pattern(&arguments.subject, arguments.catalog.as_deref())?;
        let (mut extent, mut settings) = (Extent::Global, Vec::new());
        for word in words {
            match (word.split_once('='), Extent::ALL.into_iter().find(|extent| extent.name() == normalised(word))) {
                (Some(setting), _) => settings.push(setting),
                (_, Some(found)) => extent = found,
                _ => {
                    return Err(format!(
                        "`{word}` is neither `key=value` nor one of {}",
                        Extent::ALL.map(Extent::name).join(", ")
                    )
                    .into());
                }
            }
        }
        vec![workspace.explain_pattern(&pattern, extent, &settings)?]
    };
    match arguments.format {
        Plain::Json => print_json(&json!({"version": FORMAT_VERSION, "results": results})),
        Plain::Text => print(&results.iter().map(render::illustration).collect::<Vec<_>>().join("\n")),
    }
}

pub fn init(arguments: &Init, workspace: &mut Workspace) -> Result<Status, BadInput> {
    let default = arguments.model.as_ref().map_or("requirements.yaml".into(), |model| model.with_extension("yaml"));
    let path = arguments.output.clone().unwrap_or(default);
    let files = match &arguments.model {
        Some(model) => vec![(path.clone(), catalog_for(model, &path, workspace)?)],
        None => vec![
            (path.with_file_name("door.smv"), STARTER_MODEL.to_string()),
            (path.clone(), STARTER_CATALOG.to_string()),
        ],
    };
    if let Some((taken, _)) = files.iter().find(|(file, _)| file.exists()) {
        return Err(format!("`{}` exists already; choose another place with `--output`", taken.display()).into());
    }
    files.iter().try_for_each(|(file, text)| super::output::replace(file, |out| out.write_all(text.as_bytes())))?;
    let names: Vec<String> = files.iter().map(|(file, _)| file.display().to_string()).collect();
    let shown = path.to_string_lossy();
    print(&format!(
        "Wrote {}. Check it with: specpat verify {}\n",
        names.join(" and "),
        shlex::try_quote(&shown).unwrap_or_default()
    ))
}

/// A catalog with the model's names to hand, and a first requirement that it meets.
fn catalog_for(path: &Path, catalog: &Path, workspace: &mut Workspace) -> Result<String, BadInput> {
    let model = input::read_model(path, &mut workspace.sources)?;
    let [from, to] = [catalog, path].map(|path| std::path::absolute(path).unwrap_or_default());
    let relative = pathdiff::diff_paths(&to, from.parent().unwrap_or(&from)).unwrap_or(to);
    let mut text = format!("model: {}\n\n# The variables of the model:\n", json!(relative.to_string_lossy()));
    for variable in model.variables.iter().take(40) {
        _ = writeln!(text, "#   {}: {}", variable.name, model.show_domain(&variable.domain));
    }
    text += if model.variables.len() > 40 { "#   ...\n" } else { "" };
    let (condition, words) = reachable_condition(model, workspace)?;
    Ok(format!(
        "{text}\n# `specpat patterns` lists what a requirement can say, and `specpat explain response` shows how.\nrequirements:\n  \
         - id: START-1\n    text: {}\n    pattern: possible\n    condition: {}\n",
        json!(words),
        json!(condition)
    ))
}

/// A test of one variable that some run makes true from every start, if a short search finds one.
fn reachable_condition(model: Model, workspace: &Workspace) -> Result<(String, String), BadInput> {
    let variables = model.variables.iter().filter(|variable| variable.role == Role::State).take(20);
    let test = |variable: &specpat_engine::model::Variable| match variable.domain {
        Domain::Boolean => Some(variable.name.to_string()),
        _ => Some(format!("{} = {}", variable.name, model.show(variable.domain.values(1000)?.last()?))),
    };
    let candidates: Vec<String> = variables.filter_map(test).collect();
    let options =
        specpat_engine::Options { timeout: Some(std::time::Duration::from_millis(200)), ..workspace.options.clone() };
    let mut checker = specpat_engine::Checker::new(model, options)?;
    let mut is_reachable = |condition: &String| {
        let origin = specpat_engine::syntax::Origin::Within(Default::default());
        let formula = specpat_engine::syntax::parse_expression(&format!("EF ({condition})"), origin).ok()?;
        let formula = checker.model_mut().formula(&formula, specpat_engine::model::Logic::Ctl).ok()?;
        let queries = checker.prepare([&formula]).ok()?;
        checker.can_fail(&queries).pop()?.ok().map(|fails| !fails)
    };
    let found = candidates.into_iter().find(|condition| is_reachable(condition) == Some(true));
    Ok(found.map_or(("TRUE".to_string(), "The model has a run.".to_string()), |found| {
        (found.clone(), format!("The model can reach {found}."))
    }))
}
