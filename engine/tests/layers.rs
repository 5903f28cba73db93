//! Rust allows cycles between the modules of a crate, so this test keeps the layers apart.

use std::path::Path;

/// What each module may use, beside `source` and `budget`. Above all, `replay` and `model` know nothing about bits,
/// and `search` knows no syntax.
const LAYERS: [(&str, &[&str]); 9] = [
    ("syntax", &[]),
    ("model", &["syntax"]),
    ("replay", &["syntax", "model"]),
    ("circuit", &[]),
    ("bdd", &[]),
    ("encode", &["syntax", "model", "circuit"]),
    ("temporal", &["syntax", "circuit"]),
    ("reduce", &["circuit"]),
    ("search", &["circuit", "bdd", "sat"]),
];

fn code_under(folder: &Path) -> String {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("tests.rs"));
    paths.map(|path| if path.is_dir() { code_under(&path) } else { std::fs::read_to_string(path).unwrap() }).collect()
}

#[test]
fn modules_use_only_the_layers_below_them() {
    for (module, allowed) in LAYERS {
        let code = code_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module));
        for used in
            code.split("crate::").skip(1).filter_map(|rest| rest.split(|letter: char| !letter.is_alphabetic()).next())
        {
            assert!(
                [module, "source", "budget"].contains(&used) || allowed.contains(&used),
                "`{module}` uses `{used}`"
            );
        }
    }
}
