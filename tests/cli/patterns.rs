//! `compile` and `crosscheck`.

use serde_json::{Value, json};

use crate::{Folder, Output, check, fixture, result_of, specpat};

/// Runs a command on a catalog of the entries. One that has no `id` gets its number.
fn on_entries(entries: impl IntoIterator<Item = Value>, arguments: &[&str]) -> Output {
    let mut catalog = "requirements:\n".to_string();
    for (number, mut entry) in entries.into_iter().enumerate() {
        if entry["id"].is_null() {
            entry["id"] = json!(number);
        }
        catalog += &format!("  - {entry}\n");
    }
    Folder::with(&[("c.yaml", catalog)]).specpat(&[arguments, &["c.yaml", "--format", "json"]].concat())
}

#[test]
fn the_whole_library_is_proved() {
    let output = specpat(&["crosscheck", "--format", "json"]);
    assert_eq!(output.code, 0);
    assert_eq!(output.each("id").len(), 354);

    for result in output.json()["results"].as_array().unwrap() {
        let id = result["id"].as_str().unwrap();
        let expected = if id.starts_with("constrained") {
            "ltl_only"
        } else if id.starts_with("possible") {
            "ctl_only"
        } else {
            "equivalent"
        };
        assert_eq!(result["verdict"], expected, "{id}");
    }
}

/// A cell of the table of reference formulas, with the forms that `compile` gives it.
struct Compiled {
    cell: Value,
    ltl: String,
    ctl: Option<String>,
}

fn compile_the_table() -> Vec<Compiled> {
    let cells = fixture("formulas.json");
    let mut entries = Vec::new();
    for cell in &cells {
        let mut entry = cell["requirement"].clone();
        entry["id"] = cell["name"].clone();
        entries.push(entry);
    }
    let report = on_entries(entries, &["compile"]).json();

    let mut table = Vec::new();
    for cell in cells {
        let result = result_of(&report, cell["name"].as_str().unwrap());
        let ltl = result["ltl"].as_str().unwrap().to_string();
        let ctl = result["ctl"].as_str().map(str::to_string);
        table.push(Compiled { cell, ltl, ctl });
    }
    table
}

/// The reference formulas were derived from the meaning of the patterns on traces, independently of the templates.
#[test]
fn compiled_ltl_is_equivalent_to_the_reference() {
    let table = compile_the_table();

    let signals: String = "pqrstuz".chars().map(|name| format!("{name} : boolean; ")).collect();
    let mut model = format!("MODULE main VAR {signals}\n");
    for Compiled { cell, ltl, ctl } in &table {
        assert_eq!(cell["has_ctl"], ctl.is_some(), "{cell}");
        model += &format!("LTLSPEC ({}) <-> ({ltl})\n", cell["ltl"].as_str().unwrap());
    }

    assert_eq!(check(model, &[]).each("verdict"), vec!["holds"; table.len()]);
}

#[test]
fn compiled_formulas_read_as_a_person_would_write_them() {
    let mut listing = String::new();
    for Compiled { cell, ltl, ctl } in compile_the_table() {
        listing += &format!("{}\n  {ltl}\n  {}\n", cell["name"].as_str().unwrap(), ctl.as_deref().unwrap_or("-"));
    }

    assert!(listing.contains("response.global\n  G (p -> F s)\n  AG (p -> AF s)\n"));
    insta::assert_snapshot!(listing);
}

#[test]
fn long_chains_and_large_bounds_are_proved_too() {
    let scope = json!({"after": "q", "until": "r"});
    let entries = [
        json!({"pattern": "bounded_existence", "condition": "p", "exactly": 7, "scope": scope}),
        json!({"pattern": "bounded_existence", "condition": "p", "at_least": 0}),
        json!({"pattern": "response_chain", "trigger": ["a", "b", "c", "d"], "response": ["e", "f", "g", "h"], "scope": scope}),
        json!({"pattern": "precedence_chain", "cause": ["a", "b", "c", "d"], "effect": ["e", "f", "g"], "scope": {"before": "r"}}),
    ];
    assert_eq!(on_entries(entries, &["crosscheck"]).each("verdict"), ["equivalent"; 4]);
}

#[test]
fn pairs_that_differ_come_with_a_model_that_shows_it() {
    let pairs = [("G p", "AF p"), ("F G p", "AF AG p"), ("G p | G q", "AG p | AG q"), ("F p", "EF p")];
    let output = on_entries(pairs.map(|(ltl, ctl)| json!({"ltl": ltl, "ctl": ctl})), &["crosscheck"]);
    assert_eq!(output.code, 1);
    assert_eq!(output.each("verdict"), ["different"; 4]);

    for witness in output.each("witness") {
        let verdicts = check(witness.as_str().unwrap(), &[]).each("verdict");
        assert!(verdicts.contains(&json!("holds")) && verdicts.contains(&json!("fails")), "{witness}");
    }
}

#[test]
fn a_choice_between_paths_is_proved_where_the_state_decides_it() {
    let pairs = [
        ("(p & G q) | (!p & G r)", "(p & AG q) | (!p & AG r)"),
        ("!q U (q & G p)", "A [!q U (q & AG p)]"),
        ("G F p", "AG AF p"),
    ];
    assert_eq!(
        on_entries(pairs.map(|(ltl, ctl)| json!({"ltl": ltl, "ctl": ctl})), &["crosscheck"]).each("verdict"),
        ["equivalent"; 3]
    );
}

#[test]
fn crosscheck_knows_the_types_of_signals() {
    let catalog = "signals: {door: [open, shut], speed: 0..9}
requirements:
  - {id: A, ltl: G door != open, ctl: AG door = shut}
  - {id: B, ltl: G speed < 5, ctl: AG speed <= 5}
  - {id: C, ctl: EF speed = 9}";
    let output = Folder::with(&[("c.yaml", catalog)]).specpat(&["crosscheck", "c.yaml", "--format", "json"]);
    assert_eq!(output.each("verdict"), ["equivalent", "different", "ctl_only"]);
}

#[test]
fn spot_gets_names_and_groupings_that_it_cannot_misread() {
    let entries = [
        json!({"pattern": "response", "trigger": "Fault | n = 1", "response": "first_match"}),
        json!({"ltl": "a U b U c V d"}),
    ];
    let output = on_entries(entries, &["compile", "--dialect", "spot"]);
    assert_eq!(output.each("ltl"), [r#"G (("Fault" | "n = 1") -> F "first_match")"#, "((a U b) U c) R d"]);
    assert_eq!(on_entries([json!({"ltl": "G (a -> O b)"})], &["compile", "--dialect", "spot"]).code, 2);
}

#[test]
fn compiled_text_can_be_appended_to_the_model() {
    let compiled = specpat(&["compile", "catalog/junction-repaired.yaml"]).stdout;
    let model = include_str!("../../catalog/junction-repaired.smv").to_string() + &compiled;

    assert_eq!(check(model, &[]).each("verdict"), ["holds"; 10]);
}
