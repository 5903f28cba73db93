//! The manual says what the program does. `SPECPAT_UPDATE_DOCS=1 cargo test docs` rewrites its generated parts.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::{Folder, fixture, root, specpat, tools};

fn assert_current(page: &str, text: &str) {
    if std::env::var_os("SPECPAT_UPDATE_DOCS").is_some() {
        std::fs::write(root().join(page), text).unwrap();
    }
    let saved = std::fs::read_to_string(root().join(page)).unwrap_or_default();
    assert!(
        saved == text,
        "{page} is out of date at {:?}",
        text.lines().zip(saved.lines()).find(|(new, old)| new != old)
    );
}

fn with_examples() -> Folder {
    let files = walkdir::WalkDir::new(root().join("catalog"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    files.fold(Folder::with::<&str>(&[]), |folder, path| {
        folder.and(path.strip_prefix(root()).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap())
    })
}

/// Runs the `$ specpat` lines of a block, and puts their real output below each.
fn replayed(block: &str, folder: &Folder) -> String {
    let run = |line: &str| {
        let mut words = shlex::split(line).unwrap();
        words.extend(
            ["verify", "analyze", "diff", "check"].contains(&words[0].as_str()).then(|| "--jobs=1".to_string()),
        );
        let output = folder.specpat(&Vec::from_iter(words.iter().map(String::as_str)));
        format!("$ specpat {line}\n{}{}", output.stdout, output.stderr)
    };
    block.lines().filter_map(|line| line.strip_prefix("$ specpat ")).map(run).collect()
}

/// A YAML block that starts with `# NAME` is saved under that name for the commands after it, and must be free of errors.
#[test]
fn the_examples_run_as_shown() {
    let pages = std::fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    for page in
        pages.filter(|page| page.ends_with(".md") && !page.ends_with("reference.md")).chain(["README.md".to_string()])
    {
        let (mut folder, mut blocks) = (with_examples(), Vec::new());
        for block in std::fs::read_to_string(root().join(&page)).unwrap().split("```") {
            if let Some(rest) = block.strip_prefix("yaml\n# ") {
                let name = rest.lines().next().unwrap();
                folder = folder.and(name, &block[5..]);
                assert_eq!(folder.specpat(&["compile", name, "--dialect", "english"]).stderr, "", "{page}");
            }
            blocks.push(
                block
                    .strip_prefix("console\n")
                    .map_or(block.to_string(), |lines| format!("console\n{}", replayed(lines, &folder))),
            );
        }
        assert_current(&page, &blocks.join("```"));
    }
}

#[test]
fn the_pattern_reference_is_current() {
    let mut page = "# Pattern reference\n\nThis page is generated from the library. Each block is the output of `specpat explain`, which \
                    shows the same for any scope and any bound.\n"
        .to_string();
    let explained = |arguments: &[&str]| {
        let text = specpat(&[&["explain"], arguments].concat()).stdout;
        format!("\n```text\n{}\n```\n", text.rsplit_once("\n\n- ").map_or(text.as_str(), |(start, _)| start).trim_end())
    };
    let variants = [
        ("universality", "for=3"),
        ("existence", "within=[2, 4]"),
        ("bounded_existence", "at_least=2"),
        ("response", "within=3"),
        ("recurrence", "every=3"),
        ("duration", "at_most=2"),
        ("possible", "from=from"),
    ];
    for pattern in specpat(&["patterns", "--format", "json"]).json()["patterns"].as_array().unwrap() {
        let (name, texts) = (pattern["name"].as_str().unwrap(), |key: &str| {
            Vec::from_iter(pattern[key].as_array().unwrap().iter().map(|text| text.as_str().unwrap()))
        });
        _ = writeln!(
            page,
            "\n## {name}\n\n{} Keys: `{}`.\n\n- {}",
            pattern["summary"].as_str().unwrap(),
            texts("keys").join("`, `"),
            texts("notes").join("\n- ")
        );
        page += &explained(&[name]);
        page.extend(
            variants.iter().filter(|(known, _)| *known == name).map(|(_, setting)| explained(&[name, setting])),
        );
    }
    page += "\n## Scopes\n\nEach is shown with `existence`, which needs a step inside the scope and so shows where that starts and ends.\n";
    for scope in ["before", "before end=included", "after", "after start=excluded", "between", "after_until", "while"] {
        page += &format!(
            "\n### {scope}\n{}",
            explained(&Vec::from_iter(["existence"].into_iter().chain(scope.split(' '))))
        );
    }
    page += "\n## Where the published tables differ\n\nIn these cells, the LTL table of Dwyer, Avrunin and Corbett does not say what their \
             patterns mean, and specpat follows the meaning. A run lists the conditions that hold on each step, and repeats the part in \
             brackets forever. Their CTL table disagrees with their LTL table in 28 of 55 cells, which `specpat crosscheck` shows for any pair.\n\n\
             | Entry | The published formula | Run | Published | specpat |\n| --- | --- | --- | --- | --- |\n";
    page.extend(fixture("departures.json").iter().map(departure));
    assert_current("docs/pattern-reference.md", &page);
}

/// A row of the table, once both formulas have been tried on its run.
fn departure(cell: &Value) -> String {
    let (steps, is_accepted) = (
        Vec::from_iter(cell["steps"].as_array().unwrap().iter().map(|step| step.as_str().unwrap())),
        cell["published_accepts"] == true,
    );
    let values = |step: &&str| Value::from_iter("pqrstz".chars().map(|atom| (atom.to_string(), step.contains(atom))));
    let (runs, words) =
        (json!([{"steps": Vec::from_iter(steps.iter().map(values)), "loop": cell["loop"]}]), ["rejects", "accepts"]);
    let (theirs, own, mut entry) =
        (words[usize::from(is_accepted)], words[usize::from(!is_accepted)], cell["entry"].clone());
    (entry["id"], entry[own]) = (json!("own"), runs.clone());
    let signals = Value::from_iter("pqrstz".chars().map(|atom| (atom.to_string(), "boolean")));
    let catalog = json!({"signals": signals, "requirements": [entry, {"id": "published", "ltl": cell["published"], theirs: runs}]});
    assert_eq!(
        Folder::with(&[("c.yaml", catalog.to_string())]).specpat(&["analyze", "c.yaml", "--only", "consistency"]).code,
        0,
        "{cell}"
    );
    let shown =
        |steps: &[&str]| Vec::from_iter(steps.iter().map(|step| if step.is_empty() { "-" } else { step })).join(", ");
    let (stem, cycle) = steps.split_at(cell["loop"].as_u64().unwrap() as usize);
    let entry = cell["entry"].to_string().replace('"', "").replace(':', ": ").replace(',', ", ");
    format!(
        "| `{entry}` | {} | {}{}({}) | {theirs} | {own} |\n",
        cell["why"].as_str().unwrap(),
        shown(stem),
        if stem.is_empty() { "" } else { ", " },
        shown(cycle)
    )
}

#[cfg(unix)]
#[test]
fn the_action_verifies_and_writes_its_reports() {
    if !tools::has_python("yaml") {
        return;
    }
    let folder = with_examples().and("action.yml", include_str!("../../action.yml")).and("specpat/bin/.keep", "");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_specpat"), folder.0.path().join("specpat/bin/specpat")).unwrap();
    let script = folder
        .tool("python3", &["-c", "import yaml; print(yaml.safe_load(open('action.yml'))['runs']['steps'][-1]['run'])"])
        .stdout;
    let settings = [
        "RUNNER_TEMP=.",
        "GITHUB_PATH=path",
        "GITHUB_STEP_SUMMARY=summary",
        "REPORTS=my reports",
        "ARGUMENTS=--timeout=60\n",
    ];
    let output = folder.tool(
        "env",
        &[&settings[..], &["PATHS=catalog/junction.yaml\ncatalog/elevator", "bash", "-e", "-c", &script]].concat(),
    );
    assert!(
        output.code == 1 && output.stdout.contains("::error file=catalog/junction.yaml,line=8,"),
        "{}",
        output.stderr
    );
    assert!(
        folder.read("summary").starts_with("# Failed: 31 holds")
            && folder.read("my reports/specpat.xml").contains("SAFE-5")
    );
}
