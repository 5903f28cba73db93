//! `analyze` and `diff`.

mod comparisons;
mod formulas;
mod weakening;

use proptest::{prop_assert_eq, prop_assert_ne};
use serde_json::{Value, json};

use crate::oracle::{self, Lasso};
use crate::{Folder, NO_TIME_LIMIT, Output, for_all};

const SIGNALS: &str = "signals: {grab: boolean, idle: boolean, speed: 0..9, door: [open, shut]}\n";

fn catalog(entries: &[&str]) -> String {
    let mut text = format!("{SIGNALS}requirements:\n");
    for entry in entries {
        text += &format!("  - {{id: {entry}}}\n");
    }
    text
}

fn analyze(entries: &[&str], flags: &[&str]) -> Output {
    Folder::with(&[("c.yaml", catalog(entries))]).specpat(&[&["analyze", "c.yaml", NO_TIME_LIMIT], flags].concat())
}

fn ids(quotes: &Value) -> Vec<&str> {
    quotes.as_array().unwrap().iter().map(|quote| quote["id"].as_str().unwrap()).collect()
}

#[test]
fn a_conflict_is_minimal_and_knows_arithmetic() {
    let entries = [
        "A, pattern: existence, condition: speed > 6",
        "B, pattern: recurrence, condition: idle",
        "C, pattern: universality, condition: speed * 2 < 13 | door = shut",
        "D, ctl: AG door != shut",
        "E, ctl: AG EF idle",
    ];
    let output = analyze(&entries, &["--format", "json"]);
    assert_eq!(output.code, 1);
    assert_eq!(output.json()["consistent"], false);
    assert_eq!(output.json()["conflict"], json!(["A", "C", "D"]));
    assert_eq!(output.each("verdict"), ["conflicting", "conflicting", "conflicting", "left_out"]);
    for format in ["text", "junit", "sarif", "markdown", "html", "github"] {
        assert!(
            analyze(&entries, &["--format", format]).stdout.contains("No run satisfies all of A, C, D"),
            "{format}"
        );
    }
}

#[test]
fn deadlines_conflict_by_one_step() {
    let is_consistent = |steps: u32| {
        let hold = format!("B, pattern: universality, when: grab, condition: '!idle', for: {steps}");
        let entries = [
            "A, pattern: response, trigger: grab, response: idle, within: 300",
            &hold,
            "C, pattern: existence, condition: grab",
        ];
        analyze(&entries, &["--only", "consistency", "--format", "json"]).json()["consistent"].clone()
    };
    assert_eq!([is_consistent(300), is_consistent(301)], [true, false]);
}

#[test]
fn the_witness_satisfies_every_entry() {
    for_all(4, oracle::lassos(), |hidden| {
        // The entries that one run meets are consistent.
        let mut entries = oracle::entries();
        entries.retain(|entry| Lasso::verdict(entry, std::slice::from_ref(&hidden)) != "fails");

        let folder = Folder::with(&[("c.yaml", json!({"requirements": entries}).to_string())]);
        let arguments = ["analyze", "c.yaml", "--only", "consistency", NO_TIME_LIMIT, "--format", "json"];
        let report = folder.specpat(&arguments).json();
        prop_assert_eq!(&report["consistent"], true);

        let witness = [Lasso::from_json(&report["witness"])];
        for entry in &entries {
            prop_assert_ne!(Lasso::verdict(entry, &witness), "fails", "{} on {:?}", entry, witness);
        }
        Ok(())
    });
}

#[test]
fn dead_entries_and_conditions_come_with_what_blocks_them() {
    let entries = [
        "A, pattern: universality, condition: speed > 0, scope: {after: grab}",
        "B, pattern: response, trigger: grab, response: speed = 0",
        "C, pattern: recurrence, condition: idle",
        "D, pattern: universality, condition: grab -> door = open, expect: vacuous",
    ];
    let output = analyze(&entries, &["--format", "json"]);
    assert_eq!(output.code, 1);
    assert_eq!(output.each("verdict"), ["dead", "dead", "consistent", "dead"]);
    assert_eq!(ids(&output.each("remarks")[3][0]["because"]), ["A", "B"]);
    let problems = output.json()["problems"].clone();
    assert!(problems[0]["message"].as_str().unwrap().starts_with("`grab` can never occur") && problems[1].is_null());
    assert_eq!(ids(&problems[0]["constraints"]), ["A", "B"]);
}

#[test]
fn redundancy_is_a_note_unless_denied() {
    let entries = [
        "A, pattern: absence, condition: speed > 7",
        "B, pattern: universality, condition: speed + 1 <= 8",
        "C, pattern: response, trigger: grab, response: idle, expect: vacuous",
        "D, pattern: response, trigger: idle, response: door = open",
        "E, pattern: response, trigger: grab, response: door = open",
        "F, ltl: G (door = open | door = shut)",
    ];
    let output = analyze(&entries, &["--format", "json"]);
    let remarks = output.each("remarks");
    assert_eq!(
        Vec::from_iter(remarks.iter().map(|found| found[0]["kind"].as_str().unwrap_or(""))),
        ["duplicate", "duplicate", "", "", "implied", "always_true"]
    );
    assert_eq!(ids(&remarks[4][0]["because"]), ["C", "D"]);
    assert_eq!([output.code, analyze(&entries, &["--deny-redundant"]).code], [0, 1]);
}

#[test]
fn what_a_budget_cuts_short_is_unknown() {
    let catalog =
        "signals: {w: 'unsigned word[60]'}\nrequirements: [{id: A, ltl: w = 0ud60_0 & G next(w) = w + 0ud60_1}]";
    let output =
        Folder::with(&[("c.yaml", catalog)]).specpat(&["analyze", "c.yaml", "--timeout", "0.3", "--format", "json"]);
    assert_eq!((output.code, &output.json()["consistent"]), (3, &Value::Null));
    assert!(output.json()["undecided"][0].as_str().unwrap().contains("time limit"));
}

#[test]
fn diff_compares_meanings() {
    let old = [
        "same, pattern: absence, condition: speed > 7",
        "tight, pattern: response, trigger: grab, response: idle, within: 5",
        "loose, pattern: absence, condition: fast",
        "other, pattern: existence, condition: idle",
        "gone, ltl: G F idle",
        "branch, ctl: AG EF idle",
        "excused, ltl: G idle",
    ];
    let new = [
        "same, ltl: G speed <= 7",
        "tight, pattern: response, trigger: grab, response: idle, within: 4",
        "loose, pattern: absence, condition: fast",
        "other, pattern: existence, condition: door = ajar",
        "new, ltl: G F grab",
        "branch, ctl: AG EF idle",
        "excused, ltl: G idle, expect: fails",
    ];
    let new = catalog(&new).replace("[open, shut]", "[open, ajar]") + "define: {fast: speed > 6}";
    let folder = Folder::with(&[
        ("old.yaml", catalog(&old) + "define: {fast: speed > 5}"),
        ("new.yaml", new.clone()),
        ("ctl.yaml", new.replace("AG EF", "EF")),
    ]);
    let output = folder.specpat(&["diff", "old.yaml", "new.yaml", "--format", "json"]);
    assert_eq!(
        output.each("verdict"),
        ["unchanged", "stronger", "weaker", "incomparable", "added", "unchanged", "incomparable", "removed"]
    );
    assert_eq!(output.each("trace")[1]["steps"][5]["idle"], true);
    assert_eq!(output.each("trace")[2]["steps"], json!([{"speed": 6}]));
    assert!(output.each("converse")[3].is_object());
    assert_eq!(output.code, 1);

    let code = |arguments: &[&str]| folder.specpat(&[&["diff"], arguments].concat()).code;
    assert_eq!(code(&["old.yaml", "old.yaml"]), 0);
    assert_eq!(code(&["old.yaml", "new.yaml", "--allow", "stronger,weaker,incomparable,added,removed"]), 0);
    assert_eq!(code(&["new.yaml", "ctl.yaml"]), 3);

    insta::assert_snapshot!(
        folder.specpat(&["diff", "old.yaml", "new.yaml", "--format", "markdown", "--jobs", "1"]).stdout
    );
}
