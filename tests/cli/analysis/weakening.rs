//! The ways in which a catalog could be weak, or be made weaker, without `analyze` or `diff` saying so.

use serde_json::json;

use super::analyze;
use crate::{Folder, NO_TIME_LIMIT, Output};

const LAMP: &str = "MODULE main
    VAR stealth : boolean; pull : boolean; volts : 0..30; st : {idle, busy}; cells : array 0..1 of boolean;
    DEFINE lamp := pull & !stealth; level := pull ? 100 : 1; mode := pull ? idle : busy; slot := pull ? 0 : 1;
           fitted := TRUE; LIMIT := fitted ? 20 : 0; modes := {idle, busy};";

/// Each catalog is given without its `model`.
fn on_lamp(catalogs: &[(&str, &str)]) -> Folder {
    let mut folder = Folder::with(&[("m.smv", LAMP)]);
    for (name, text) in catalogs {
        folder = folder.and(name, format!("model: m.smv\n{text}"));
    }
    folder
}

fn diff(folder: &Folder, flags: &[&str]) -> Output {
    folder.specpat(&[&["diff", "old.yaml", "new.yaml", "--format", "json"], flags].concat())
}

#[test]
fn only_constant_numbers_sets_and_the_catalogs_definitions_are_facts() {
    let standings = [
        ("G !(stealth & lamp)", "consistent"),
        ("G level <= 100", "consistent"),
        ("G level < 5000000000", "consistent"),
        ("G level / 100000 < 100000", "consistent"),
        ("G mode in modes", "consistent"),
        ("G (fitted | LIMIT != 20)", "consistent"),
        ("G (100 / level < 50 & cells[slot])", "consistent"),
        ("G (fitted | LIMIT = 20)", "redundant"),
        ("G st in modes", "redundant"),
        ("G (dark xor lamp)", "redundant"),
        ("G 100 / level <= 100", "redundant"),
    ];
    for (formula, standing) in standings {
        let catalog = format!("define: {{dark: '!lamp'}}\nrequirements: [{{id: A, ltl: '{formula}'}}]");
        let output =
            on_lamp(&[("c.yaml", &catalog)]).specpat(&["analyze", "c.yaml", NO_TIME_LIMIT, "--format", "json"]);
        assert_eq!(output.each("verdict"), [standing], "{formula}");
    }
}

#[test]
fn a_fault_that_no_definition_causes_is_still_an_error() {
    let folder = on_lamp(&[("c.yaml", "requirements: [{id: A, ltl: G 100 / volts < level}]")]);
    folder.specpat(&["analyze", "c.yaml"]).assert_refused("divides by zero");
}

#[test]
fn a_gutted_requirement_on_a_definition_is_weaker() {
    let folder = on_lamp(&[
        ("old.yaml", "requirements: [{id: A, ltl: G !(stealth & lamp)}, {id: B, ltl: G (pull -> level = 0)}]"),
        ("new.yaml", "requirements: [{id: A, ltl: G !(stealth & lamp & !pull)}, {id: B, ltl: G (pull -> level < 2)}]"),
    ]);
    let output = diff(&folder, &[]);
    assert_eq!(output.each("verdict"), ["weaker", "weaker"]);
    assert_eq!(output.each("trace")[1]["steps"], json!([{"pull": true, "level": 1}]));
}

#[test]
fn a_catalogs_definition_stays_a_fact_beside_a_models_with_the_same_body() {
    let folder = on_lamp(&[
        ("old.yaml", "requirements: [{id: A, ltl: G (pull & !stealth)}]"),
        ("new.yaml", "define: {lit: pull & !stealth}\nrequirements: [{id: A, ltl: G lit}]"),
    ]);
    assert_eq!(diff(&folder, &[]).each("verdict"), ["unchanged"]);
}

#[test]
fn both_forms_of_an_entry_count() {
    let output = analyze(&["A, ltl: G grab, ctl: AG idle", "B, ltl: F !idle"], &["--format", "json"]);
    assert_eq!(output.json()["conflict"], json!(["A", "B"]));
    let output = analyze(&["A, ltl: G grab, ctl: AG EF idle", "B, ltl: G grab"], &["--format", "json"]);
    assert_eq!(output.each("verdict"), ["consistent", "redundant"]);

    let folder = on_lamp(&[
        ("old.yaml", "requirements: [{id: A, ltl: G pull, ctl: AG lamp}]"),
        ("new.yaml", "requirements: [{id: A, ltl: G pull}]"),
        ("branching.yaml", "requirements: [{id: A, ltl: G pull, ctl: EF lamp}]"),
        ("assumed.yaml", "assume: [{id: E, ltl: G pull, ctl: AG stealth}]\nrequirements: [{id: A, ltl: G !lamp}]"),
        ("refused.yaml", "assume: [{id: E, ltl: G pull, ctl: EF stealth}]\nrequirements: [{id: A, ltl: G !lamp}]"),
    ]);
    assert_eq!(diff(&folder, &[]).each("verdict"), ["weaker"]);
    assert_eq!(folder.specpat(&["diff", "branching.yaml", "new.yaml"]).code, 3);
    folder.specpat(&["analyze", "refused.yaml"]).assert_refused("says more than single runs can");

    assert!(folder.specpat(&["compile", "assumed.yaml"]).stdout.contains("G pull & G stealth -> G !lamp"));
    assert!(folder.specpat(&["compile", "old.yaml", "--dialect", "spot"]).stdout.contains("lamp"));
    for dialect in ["spot", "pat"] {
        folder.specpat(&["compile", "branching.yaml", "--dialect", dialect]).assert_refused("several runs at once");
    }
}

#[test]
fn a_run_that_one_entry_asks_for_and_others_rule_out_is_a_conflict() {
    let conflicts = [
        ("pattern: possible, condition: grab", "ltl: G !grab", true),
        ("pattern: possible, condition: grab", "ltl: G (grab -> idle)", false),
        ("pattern: possible, condition: grab", "ctl: EG !grab", false),
        ("pattern: possible, condition: grab", "ctl: AG !grab & EF idle", true),
        ("ctl: AG (idle -> EF grab)", "ltl: F idle & G (idle -> G !grab)", true),
        ("ctl: AG (idle -> EF grab)", "ltl: G !grab", false),
        ("ctl: EF idle & EF !idle", "ltl: G idle | G !idle", false),
        ("ctl: EX idle & EX grab", "ltl: X !grab", true),
        ("ctl: EX idle | EX grab", "ltl: X !grab", false),
        ("ctl: '!AF grab'", "ltl: F grab", true),
        ("ctl: '!A [idle U grab]'", "ltl: idle U grab", true),
        ("ctl: '!A [idle U grab]'", "ltl: F grab", false),
        ("ctl: 'E [idle BU 1..3 grab]'", "ltl: 'G [0,3] !grab'", true),
        ("ctl: '!A [idle BU 1..3 grab]'", "ltl: G idle & X grab", true),
        ("ctl: ABG 2..4 EX grab", "ltl: X X X !grab", true),
        ("ctl: ABG 2..4 EX grab", "ltl: X !grab", false),
        ("ctl: AF AG idle", "ltl: G F !idle", true),
        ("ltl: G idle, ctl: EF grab", "ltl: G (idle -> !grab)", true),
    ];
    for (first, second, is_conflict) in conflicts {
        let entries = [&format!("A, {first}"), "B, ltl: G speed < 5", &format!("C, {second}")];
        let report = analyze(&entries, &["--only", "consistency", "--format", "json"]).json();
        let expected = if is_conflict { json!(["A", "C"]) } else { json!(null) };
        assert_eq!(report["conflict"], expected, "{first} against {second}");
    }
}

#[test]
fn a_conflict_with_a_possibility_is_minimal() {
    let entries = ["A, ctl: EF grab", "B, ctl: AG !grab & EF (idle & !idle)"];
    assert_eq!(analyze(&entries, &["--format", "json"]).json()["conflict"], json!(["B"]));
}

#[test]
fn the_conditions_of_a_possibility_must_be_able_to_occur() {
    let output = analyze(&["A, pattern: possible, from: idle, condition: grab", "B, ltl: G !idle"], &[]);
    assert_eq!(output.code, 1);
    assert!(output.stdout.contains("`idle` can never occur"), "{}", output.stdout);
}

#[test]
fn a_change_of_deadlocks_is_a_result() {
    let catalog = |policy: &str| format!("deadlocks: {policy}\nrequirements: [{{id: A, ltl: G pull}}]");
    for (old, new, change) in
        [("fail", "stutter", "weaker"), ("stutter", "prune", "weaker"), ("prune", "fail", "stronger")]
    {
        let folder = on_lamp(&[("old.yaml", &catalog(old)), ("new.yaml", &catalog(new))]);
        let output = diff(&folder, &["--allow", "stronger,added"]);
        assert_eq!(output.each("verdict"), ["unchanged", change]);
        assert_eq!(output.each("kind")[1], "deadlocks");
        assert_eq!(output.code, i32::from(change == "weaker"));

        let merged = folder.and("r.json", &output.stdout).specpat(&["merge", "r.json", "--format", "json"]);
        assert_eq!((merged.code, merged.json()), (output.code, output.json()));
    }
}

#[test]
fn a_change_of_a_signals_values_is_a_result() {
    let catalog =
        |values: &str| format!("signals: {{x: {values}, y: {values}}}\nrequirements: [{{id: A, ltl: G F changes(x)}}]");
    let changes = [
        ("0..9", "0..5", Some("weaker")),
        ("0..9", "[0, 4, 9]", Some("weaker")),
        ("[1, 3]", "0..3", Some("stronger")),
        ("0..9", "1..10", Some("incomparable")),
        ("[a, b, c]", "[c, a]", Some("weaker")),
        ("[a, b]", "[b, a]", None),
        ("0..2", "[2, 0, 1]", None),
    ];
    for (old, new, change) in changes {
        let folder = Folder::with(&[("old.yaml", catalog(old)), ("new.yaml", catalog(new))]);
        let output = diff(&folder, &[]);
        assert_eq!(output.each("verdict")[1..], Vec::from_iter(change), "{old} to {new}");
        assert!(output.each("kind")[1..].iter().all(|kind| kind == "signal"));

        let merged = folder.and("r.json", &output.stdout).specpat(&["merge", "r.json", "--format", "json"]);
        assert_eq!(merged.json(), output.json());
    }
}

#[test]
fn allow_goes_by_the_effect_on_the_catalog() {
    let assuming =
        |formula: &str| format!("assume: [{{id: E, ltl: {formula}}}]\nrequirements: [{{id: A, ltl: G lamp}}]");
    let failing = |formula: &str| format!("requirements: [{{id: A, ltl: {formula}, expect: fails}}]");
    let weakenings = [
        ("requirements: [{id: A, ltl: G lamp}]".to_string(), assuming("G pull"), "removed"),
        (assuming("F pull"), assuming("G pull"), "weaker"),
        (failing("F pull"), failing("G pull"), "weaker"),
    ];
    for (strong, weak, reverse) in weakenings {
        let folder = on_lamp(&[("old.yaml", &strong), ("new.yaml", &weak)]);
        let output = diff(&folder, &["--allow", "stronger,added,removed,incomparable"]);
        assert_eq!(output.code, 1, "{weak}");
        assert!(output.stdout.contains("the catalog is weaker"));
        assert_eq!(diff(&folder, &["--allow", "weaker"]).code, 0, "{weak}");

        let back = |allowed: &str| folder.specpat(&["diff", "new.yaml", "old.yaml", "--allow", allowed]).code;
        assert_eq!([back("stronger"), back(reverse), back("added")], [0, 0, 1], "{weak}");
    }
}

#[test]
fn assuming_less_weakens_a_catalog_that_asks_for_a_run() {
    for entry in ["pattern: possible, condition: pull", "ltl: G !pull, expect: fails"] {
        let new = format!("requirements: [{{id: A, {entry}}}]");
        let old = format!("assume: [{{id: E, ltl: G !pull}}]\n{new}");
        let folder = on_lamp(&[("old.yaml", &old), ("new.yaml", &new)]);

        assert_eq!(diff(&folder, &["--allow", "stronger,added,removed"]).code, 1, "{entry}");
        assert_eq!(diff(&folder, &["--allow", "weaker"]).code, 0, "{entry}");
    }
}

#[test]
fn a_lost_tag_and_another_model_get_a_note() {
    let folder = on_lamp(&[("old.yaml", "requirements: [{id: A, ltl: G pull, tags: [safety]}]")])
        .and("stub.smv", "MODULE main DEFINE pull := TRUE;")
        .and("new.yaml", "model: stub.smv\nrequirements: [{id: A, ltl: G pull}]");
    let notes = diff(&folder, &[]).json()["notes"].to_string();
    assert!(notes.contains("lost the tag `safety`") && notes.contains("from `m.smv` to `stub.smv`"), "{notes}");
}
