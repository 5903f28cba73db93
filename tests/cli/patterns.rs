//! `compile` and `crosscheck`.

use serde_json::{Value, json};

use crate::{Folder, Output, fixture, specpat};

fn on_entries(entries: impl IntoIterator<Item = Value>, arguments: &[&str]) -> Output {
    let lines: String = entries
        .into_iter()
        .enumerate()
        .map(|(id, mut entry)| {
            entry["id"] = json!(id);
            format!("  - {entry}\n")
        })
        .collect();
    Folder::with(&[("c.yaml", format!("requirements:\n{lines}"))])
        .specpat(&[arguments, &["c.yaml", "--format", "json"]].concat())
}

#[test]
fn the_whole_library_is_proved() {
    let output = specpat(&["crosscheck", "--format", "json"]);
    assert_eq!((output.code, output.each("id").len()), (0, 354));
    for (id, verdict) in output.each("id").into_iter().zip(output.each("verdict")) {
        let single = [("constrained", "ltl_only"), ("possible", "ctl_only")]
            .into_iter()
            .find(|(name, _)| id.as_str().unwrap().starts_with(name));
        assert_eq!(verdict, single.map_or("equivalent", |(_, verdict)| verdict), "{id}");
    }
}

/// The reference formulas were derived from the meaning of the patterns on traces, independently of the templates.
#[test]
fn compiled_ltl_is_equivalent_to_the_reference() {
    let cells = fixture("formulas.json");
    let compiled = on_entries(cells.iter().map(|cell| cell["requirement"].clone()), &["compile"]);
    let claim = |(cell, ours): (&Value, Value)| {
        format!("LTLSPEC ({}) <-> ({})\n", cell["ltl"].as_str().unwrap(), ours.as_str().unwrap())
    };
    let claims: String = cells.iter().zip(compiled.each("ltl")).map(claim).collect();
    let signals: String = "pqrstuz".chars().map(|name| format!("{name} : boolean; ")).collect();
    let output = Folder::with(&[("m.smv", format!("MODULE main VAR {signals}\n{claims}"))])
        .specpat(&["check", "m.smv", "--format", "json"]);
    assert_eq!(output.each("verdict"), vec!["holds"; cells.len()]);
    assert!(cells.iter().zip(compiled.each("ctl")).all(|(cell, ctl)| cell["has_ctl"] == ctl.is_string()));
}

#[test]
fn compiled_formulas_read_as_a_person_would_write_them() {
    let cells = fixture("formulas.json");
    let compiled = on_entries(cells.iter().map(|cell| cell["requirement"].clone()), &["compile"]);
    let rows = cells.iter().zip(compiled.each("ltl")).zip(compiled.each("ctl"));
    let listing: String = rows
        .map(|((cell, ltl), ctl)| {
            format!(
                "{}\n  {}\n  {}\n",
                cell["name"].as_str().unwrap(),
                ltl.as_str().unwrap(),
                ctl.as_str().unwrap_or("-")
            )
        })
        .collect();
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
    assert_eq!((output.code, output.each("verdict")), (1, vec![json!("different"); 4]));
    for witness in output.each("witness") {
        let verdicts = Folder::with(&[("w.smv", witness.as_str().unwrap())])
            .specpat(&["check", "w.smv", "--format", "json"])
            .each("verdict");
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
    assert_eq!(
        Folder::with(&[("m.smv", model)]).specpat(&["check", "m.smv", "--format", "json"]).each("verdict"),
        ["holds"; 10]
    );
}
