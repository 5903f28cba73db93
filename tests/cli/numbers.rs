//! Large numbers in a catalog give exact answers. Written out step by step, none of these would ever end.

use crate::{Folder, NO_TIME_LIMIT, Output};

const FREE: &str = "MODULE main VAR a : boolean; b : boolean; q : boolean; r : boolean;";

const SCOPES: [&str; 6] = [
    "{before: r}",
    "{after: q}",
    "{between: q, and: r}",
    "{between: q, and: r, end: included}",
    "{after: q, until: r}",
    "{while: q}",
];

fn run(command: &str, entries: &[&str], flags: &[&str]) -> Output {
    let catalog = format!("{{model: m.smv, requirements: [{}]}}", entries.join(", "));
    let folder = Folder::with(&[("m.smv", FREE), ("c.yaml", &catalog)]);
    folder.specpat(&[&[command, "c.yaml", "--format", "json", NO_TIME_LIMIT], flags].concat())
}

#[test]
fn a_large_count_fails_in_every_scope() {
    for scope in SCOPES {
        let entry =
            |count| format!("{{id: {count}, pattern: bounded_existence, condition: a, {count}: 200, scope: {scope}}}");
        let output = run("verify", &[&entry("at_most"), &entry("at_least")], &[]);

        assert_eq!(output.each("verdict"), ["fails", "fails"], "{scope}");
        assert!(output.each("reason")[0].as_str().unwrap().contains("once more than the 200 times"), "{scope}");
    }
}

#[test]
fn a_long_wait_is_judged_in_every_scope() {
    for scope in SCOPES {
        let late = format!("{{id: A, pattern: existence, condition: a, within: [10000, 20000], scope: {scope}}}");
        let long = format!("{{id: B, pattern: duration, condition: a, at_most: 20000, scope: {scope}}}");

        assert_eq!(run("verify", &[&late, &long], &[]).each("verdict"), ["fails", "fails"], "{scope}");
    }
}

#[test]
fn nested_edges_are_shown_as_they_are_written() {
    let condition = format!("{}a{}", "changes(".repeat(40), ")".repeat(40));
    let output = run("verify", &[&format!("{{id: A, pattern: absence, condition: \"{condition}\"}}")], &[]);

    assert_eq!(output.each("verdict"), ["fails"]);
    assert!(output.each("formula")[0].as_str().unwrap().contains(&condition));
}

#[test]
fn an_analysis_does_not_depend_on_the_number_of_jobs() {
    let entries = [
        "{id: FIRST, pattern: response, trigger: a, response: b, within: 30000}",
        "{id: SECOND, pattern: response, trigger: b, response: r, within: 20000}",
        "{id: SUM, pattern: response, trigger: a, response: r, within: 50000}",
        "{id: RING, pattern: response, trigger: rises(q), response: a, within: [600, 600]}",
        "{id: QUIET, pattern: universality, when: rises(q), condition: \"!a\", for: 601}",
    ];
    let [alone, shared] = ["1", "4"].map(|jobs| run("analyze", &entries, &["--jobs", jobs]));

    assert_eq!(alone.each("verdict"), ["consistent", "consistent", "redundant", "dead", "dead"]);
    assert_eq!(alone.stdout, shared.stdout);
}
