//! Rust allows cycles inside a crate. These tests hold the imports to the tables in the manual, and forbid cycles.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use petgraph::Graph;
use petgraph::algo::tarjan_scc;

use crate::{Folder, root};
use imports::{Crate, Import};

/// The sources of each crate, and the section of the manual that has its table.
const CRATES: [(&str, &str); 2] = [("engine/src", "The engine"), ("src", "The front end")];

struct Row<'a> {
    modules: Vec<&'a str>,
    may_use: Vec<&'a str>,
}

/// A cell is a list of names in backticks. Words such as "All" would exempt a module, so they are refused.
fn names(cell: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for word in cell.split(',').map(str::trim).filter(|word| !word.is_empty()) {
        let name = word.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        names.push(name.unwrap_or_else(|| panic!("docs/architecture.md: \"{word}\" is not a name in backticks")));
    }
    names
}

/// The rows of the first table of modules in `text`.
fn rows(text: &str) -> Vec<Row<'_>> {
    let from_header = text.lines().skip_while(|line| !line.starts_with("| Module |"));

    let mut rows = Vec::new();
    for line in from_header.take_while(|line| line.starts_with('|')).skip(2) {
        let cells: Vec<&str> = line.trim_end().trim_matches('|').split('|').collect();
        rows.push(Row { modules: names(cells[0]), may_use: names(cells[cells.len() - 1]) });
    }
    rows
}

/// Where the table is out of order, or does not list the modules of the crate.
fn faults_of_table(rows: &[Row<'_>], code: &Crate) -> Vec<String> {
    let mut faults = Vec::new();
    let mut listed = BTreeSet::new();
    for row in rows {
        for used in &row.may_use {
            if !listed.contains(used) {
                faults.push(format!("the row of `{}` names `{used}`, which has no earlier row", row.modules[0]));
            }
        }
        for &module in &row.modules {
            if !listed.insert(module) {
                faults.push(format!("`{module}` has two rows"));
            }
        }
    }

    let modules = code.top_level_modules();
    faults.extend(modules.difference(&listed).map(|module| format!("`{module}` has no row")));
    faults.extend(listed.difference(&modules).map(|name| format!("`{name}` has a row, but is no module")));
    faults
}

/// The imports that the table does not allow.
fn forbidden_imports(rows: &[Row<'_>], code: &Crate) -> Vec<String> {
    let mut faults = BTreeSet::new();
    for Import { from, to, path, is_module } in code.imports() {
        let Some(user) = from.layer.as_deref() else { continue };
        let file = from.file.display();

        if let Some(used) = to.layer.as_deref() {
            let is_allowed = rows.iter().any(|row| row.modules.contains(&user) && row.may_use.contains(&used));
            if used != user && !is_allowed {
                faults.insert(format!("{file} has `{path}`, but `{user}` may not use `{used}`"));
            }
        } else if !is_module {
            faults.insert(format!("{file} has `{path}`, which lib.rs defines above every layer"));
        }
    }
    faults.into_iter().collect()
}

/// Each group of files that import each other, with one path for each import among them.
fn cycles(code: &Crate) -> Vec<String> {
    let imports = code.imports();
    let mut examples: BTreeMap<(&Path, &Path), &str> = BTreeMap::new();
    for import in &imports {
        if !import.is_module && import.from.file != import.to.file {
            examples.entry((&import.from.file, &import.to.file)).or_insert(&import.path);
        }
    }

    let mut graph: Graph<&Path, ()> = Graph::new();
    let mut nodes = BTreeMap::new();
    for &(from, to) in examples.keys() {
        let [from, to] = [from, to].map(|file| *nodes.entry(file).or_insert_with(|| graph.add_node(file)));
        graph.add_edge(from, to, ());
    }

    let mut cycles = Vec::new();
    for component in tarjan_scc(&graph).into_iter().filter(|component| component.len() > 1) {
        let files: Vec<&Path> = component.into_iter().map(|node| graph[node]).collect();
        let mut text = format!("{} files import each other:", files.len());
        for ((from, to), path) in &examples {
            if files.contains(from) && files.contains(to) {
                text += &format!("\n  {} takes `{path}` from {}", from.display(), to.display());
            }
        }
        cycles.push(text);
    }
    cycles
}

/// Runs a check on both crates, with the manual from the crate's section on, and reports all that it finds at once.
#[track_caller]
fn assert_no_faults(check: impl Fn(&str, &Crate) -> Vec<String>) {
    let manual = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();

    let mut report = String::new();
    for (sources, heading) in CRATES {
        let start = manual.find(&format!("## {heading}\n"));
        let start = start.unwrap_or_else(|| panic!("docs/architecture.md has no section \"{heading}\""));
        for fault in check(&manual[start..], &Crate::read(&root().join(sources))) {
            report += &format!("\nin {sources}: {fault}");
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn the_tables_list_every_module_below_its_users() {
    assert_no_faults(|manual, code| faults_of_table(&rows(manual), code));
}

#[test]
fn modules_use_only_what_their_row_names() {
    assert_no_faults(|manual, code| forbidden_imports(&rows(manual), code));
}

#[test]
fn no_files_import_each_other() {
    assert_no_faults(|_, code| cycles(code));
}

/// A crate in which `high` uses `low`, with `extra` added to the lowest file.
fn small_crate(extra: &str) -> Crate {
    let folder = Folder::with(&[
        ("lib.rs", "mod high; mod low; pub use high::Top;"),
        ("high.rs", "use crate::low::Base; pub struct Top(Base); pub fn top() {}"),
        ("low/mod.rs", "mod base; mod make; pub use base::Base; pub use make::make;"),
        ("low/make.rs", "use super::Base; pub fn make() -> Base { Base }"),
        ("low/base.rs", &format!("pub struct Base; {extra}")),
    ]);
    Crate::read(folder.0.path())
}

const SMALL_TABLE: &str = "| Module | May use |\n| --- | --- |\n| `low` | |\n| `high` | `low` |";

#[test]
fn an_import_is_seen_however_it_is_written() {
    for extra in [
        "use crate::{high::{self as up, Top as Peak}};",
        "use crate::Top;",
        "fn f() { super::super::high::top() }",
        "use crate::high::{self}; fn f() { high::top() }",
        "use crate::high::*; fn f() { top() }",
        "fn f() { assert!(matches!(x, crate::Top(_))) }",
        "mod inner { fn f(_: Vec<crate::Top>) {} }",
    ] {
        let code = small_crate(extra);

        let forbidden = forbidden_imports(&rows(SMALL_TABLE), &code).concat();
        assert!(forbidden.contains("base.rs has") && forbidden.contains("`low` may not use `high`"), "{extra}");
        assert!(cycles(&code).concat().contains("from high.rs"), "{extra}");
    }

    assert!(cycles(&small_crate("use super::make;")).concat().contains("make.rs takes `Base` from"));
}

#[test]
fn re_exports_and_tests_make_no_cycle() {
    let code = small_crate("pub(in crate::low) fn f(high: u8) {} #[cfg(test)] mod tests { use crate::Top; }");

    assert_eq!(cycles(&code), [""; 0]);
    assert_eq!(forbidden_imports(&rows(SMALL_TABLE), &code), [""; 0]);
    assert_eq!(faults_of_table(&rows(SMALL_TABLE), &code), [""; 0]);
}

#[test]
fn a_table_must_match_the_crate() {
    let table = "| Module | May use |\n| --- | --- |\n| `low` | `gone` |\n| `gone`, `low` | |";

    assert_eq!(
        faults_of_table(&rows(table), &small_crate("")),
        [
            "the row of `low` names `gone`, which has no earlier row",
            "`low` has two rows",
            "`high` has no row",
            "`gone` has a row, but is no module",
        ]
    );
}
