//! The manual says what the program does. `SPECPAT_UPDATE_DOCS=1 cargo test docs` rewrites its generated parts.

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{Folder, NO_TIME_LIMIT, fixture, root, specpat, tools};

fn assert_current(page: &str, text: &str) {
    let path = root().join(page);
    if std::env::var_os("SPECPAT_UPDATE_DOCS").is_some() {
        std::fs::write(&path, text).unwrap();
    }

    let saved = std::fs::read_to_string(path).unwrap();
    let difference = text.lines().zip(saved.lines()).find(|(new, old)| new != old);
    assert!(saved == text, "{page} is out of date at {difference:?}");
}

fn with_examples() -> Folder {
    let mut folder = Folder::with::<&str>(&[]);
    for entry in WalkDir::new(root().join("catalog")) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(root()).unwrap().to_str().unwrap();
            folder = folder.and(name, std::fs::read(&path).unwrap());
        }
    }
    folder
}

/// The flags that make the output of a command the same on every run, however slow the machine is.
fn repeatable(command: &str) -> &'static [&'static str] {
    match command {
        "verify" | "diff" | "check" => &["--jobs=1", "--quiet"],
        "analyze" => &["--jobs=1", "--quiet", NO_TIME_LIMIT],
        "crosscheck" => &["--quiet"],
        "explain" => &[NO_TIME_LIMIT],
        _ => &[],
    }
}

/// Runs the `$ specpat` lines of a block, and puts their real output below each.
fn replayed(block: &str, folder: &Folder) -> String {
    let mut text = String::new();
    for line in block.lines().filter_map(|line| line.strip_prefix("$ specpat ")) {
        let words = shlex::split(line).unwrap();
        let mut arguments: Vec<&str> = words.iter().map(String::as_str).collect();
        arguments.extend(repeatable(&words[0]));

        let output = folder.specpat(&arguments);
        text += &format!("$ specpat {line}\n{}{}", output.stdout, output.stderr);
    }
    text
}

fn written_pages() -> Vec<String> {
    let mut pages = vec!["README.md".to_string()];
    for entry in std::fs::read_dir(root().join("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().display());
        if page.ends_with(".md") && page != REFERENCE {
            pages.push(page);
        }
    }
    pages
}

/// A YAML block that starts with `# NAME` is saved under that name for the commands after it, and must be free of errors.
#[test]
fn the_examples_run_as_shown() {
    for page in written_pages() {
        let mut folder = with_examples();
        let mut blocks = Vec::new();

        for block in std::fs::read_to_string(root().join(&page)).unwrap().split("```") {
            if let Some(catalog) = block.strip_prefix("yaml\n")
                && let Some(name) = catalog.lines().next().and_then(|line| line.strip_prefix("# "))
            {
                folder = folder.and(name, catalog);
                assert_eq!(folder.specpat(&["compile", name, "--dialect", "english"]).stderr, "", "{page}");
            }

            match block.strip_prefix("console\n") {
                Some(lines) => blocks.push(format!("console\n{}", replayed(lines, &folder))),
                None => blocks.push(block.to_string()),
            }
        }
        assert_current(&page, &blocks.join("```"));
    }
}

const REFERENCE: &str = "docs/pattern-reference.md";

/// The patterns that the reference shows a second time, each with its setting.
const VARIANTS: [(&str, &str); 7] = [
    ("universality", "for=3"),
    ("existence", "within=[2, 4]"),
    ("bounded_existence", "at_least=2"),
    ("response", "within=3"),
    ("recurrence", "every=3"),
    ("duration", "at_most=2"),
    ("possible", "from=from"),
];

#[test]
fn the_pattern_reference_is_current() {
    let mut page = "# Pattern reference\n\nThis page is generated from the library. Each block is the output of `specpat explain`, which \
                    shows the same for any scope and any bound.\n"
        .to_string();
    for pattern in specpat(&["patterns", "--format", "json"]).json()["patterns"].as_array().unwrap() {
        page += &section_on(pattern);
    }

    page += "\n## Scopes\n\nEach is shown with `existence`, which needs a step inside the scope and so shows where that starts and ends.\n";
    for scope in ["before", "before end=included", "after", "after start=excluded", "between", "after_until", "while"] {
        let settings: Vec<&str> = scope.split(' ').collect();
        page += &format!("\n### {scope}\n{}", explained("existence", &settings));
    }

    page += "\n## Where the published tables differ\n\nIn these cells, the LTL table of Dwyer, Avrunin and Corbett does not say what their \
             patterns mean, and specpat follows the meaning. A run lists the conditions that hold on each step, and repeats the part in \
             brackets forever. Their CTL table disagrees with their LTL table in 28 of 55 cells, which `specpat crosscheck` shows for any pair.\n\n\
             | Entry | The published formula | Run | Published | specpat |\n| --- | --- | --- | --- | --- |\n";
    for cell in fixture("departures.json") {
        assert_departs(&cell);
        page += &row_on(&cell);
    }

    assert_current(REFERENCE, &page);
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// The output of `explain` as a block, without the notes at its end.
fn explained(pattern: &str, settings: &[&str]) -> String {
    let text = specpat(&[&["explain", NO_TIME_LIMIT, pattern], settings].concat()).stdout;
    let without_notes = text.rsplit_once("\n\n- ").map_or(text.as_str(), |(start, _)| start);
    format!("\n```text\n{}\n```\n", without_notes.trim_end())
}

fn section_on(pattern: &Value) -> String {
    let name = pattern["name"].as_str().unwrap();
    let summary = pattern["summary"].as_str().unwrap();
    let keys = texts(&pattern["keys"]).join("`, `");
    let notes = texts(&pattern["notes"]).join("\n- ");

    let mut section = format!("\n## {name}\n\n{summary} Keys: `{keys}`.\n\n- {notes}\n{}", explained(name, &[]));
    for (varied, setting) in VARIANTS {
        if varied == name {
            section += &explained(name, &[setting]);
        }
    }
    section
}

/// What the published formula does with the run of a cell, and what specpat's does.
fn judgements(cell: &Value) -> (&'static str, &'static str) {
    if cell["published_accepts"] == true { ("accepts", "rejects") } else { ("rejects", "accepts") }
}

/// Gives the run to both formulas as an example, which `analyze` checks.
fn assert_departs(cell: &Value) {
    const ATOMS: [&str; 6] = ["p", "q", "r", "s", "t", "z"];
    let values = |step: &str| Value::from_iter(ATOMS.map(|atom| (atom, step.contains(atom))));
    let steps: Value = texts(&cell["steps"]).into_iter().map(values).collect();
    let runs = json!([{"steps": steps, "loop": cell["loop"]}]);

    let (theirs, ours) = judgements(cell);
    let published = json!({"id": "published", "ltl": cell["published"], theirs: runs});
    let mut own = cell["entry"].clone();
    own["id"] = json!("own");
    own[ours] = runs;

    let signals = Value::from_iter(ATOMS.map(|atom| (atom, "boolean")));
    let folder = Folder::with(&[("c.yaml", json!({"signals": signals, "requirements": [own, published]}).to_string())]);
    assert_eq!(folder.specpat(&["analyze", "c.yaml", "--only", "consistency", NO_TIME_LIMIT]).code, 0, "{cell}");
}

fn row_on(cell: &Value) -> String {
    let steps: Vec<&str> = texts(&cell["steps"]).iter().map(|&step| if step.is_empty() { "-" } else { step }).collect();
    let (stem, cycle) = steps.split_at(cell["loop"].as_u64().unwrap() as usize);
    let cycle = format!("({})", cycle.join(", "));
    let run = [stem, &[&cycle]].concat().join(", ");

    let entry = cell["entry"].to_string().replace('"', "").replace(':', ": ").replace(',', ", ");
    let why = cell["why"].as_str().unwrap();
    let (theirs, ours) = judgements(cell);
    format!("| `{entry}` | {why} | {run} | {theirs} | {ours} |\n")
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
        "TOTAL_TIMEOUT=1000000",
        "ARGUMENTS=--jobs=1\n",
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
        folder.read("summary").starts_with("# Failed: 1 vacuous, 1 fails, 30 holds")
            && folder.read("my reports/specpat.xml").contains("SAFE-5")
    );
}
