//! Rust allows cycles between the modules of a crate, so this test holds the imports to the tables in the manual.

use crate::root;

/// The names in backticks.
fn names(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

fn code_of(folder: &str, module: &str) -> String {
    let paths = walkdir::WalkDir::new(root().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let own = paths.filter(|path| {
        path.is_file()
            && !path.ends_with("tests.rs")
            && path.with_extension("").starts_with(root().join(folder).join(module))
    });
    own.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn modules_use_only_the_layers_below_them() {
    let manual = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let tables = manual.split("\n\n").filter(|table| table.starts_with("| Module |"));
    let mut checked = 0;
    for (table, (folder, shared)) in tables.zip([("engine/src", &["source", "budget"][..]), ("src", &[])]) {
        for row in table.lines().skip(2).map(|row| Vec::from_iter(row.split('|'))).filter(|row| !row[3].contains("All"))
        {
            for module in names(row[1]) {
                let code = code_of(folder, module);
                let statements = code
                    .lines()
                    .filter(|line| !line.trim_start().starts_with("//"))
                    .flat_map(|line| line.split("crate::").skip(1));
                for used in statements.filter_map(|rest| rest.split(|letter: char| !letter.is_alphabetic()).next()) {
                    assert!(
                        used == module || shared.contains(&used) || names(row[3]).contains(&used),
                        "`{module}` uses `{used}`"
                    );
                }
                checked += usize::from(!code.is_empty());
            }
        }
    }
    assert_eq!(checked, 16);
}
