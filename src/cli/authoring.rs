//! The commands that help with writing a catalog: `patterns`, `explain` and `init`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::arguments::{Explain, Init, Patterns, Plain};
use super::output::{print, print_json};
use crate::Workspace;
use crate::catalog::Selection;
use crate::input::BadInput;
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
        Some(model) => vec![(path.clone(), workspace.init(model, &seen_from(&path, model))?)],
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

/// The path to `model` from the folder of `catalog`.
fn seen_from(catalog: &Path, model: &Path) -> PathBuf {
    let [from, to] = [catalog, model].map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf()));
    pathdiff::diff_paths(&to, from.parent().unwrap_or(&from)).unwrap_or(to)
}
