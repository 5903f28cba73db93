//! Results and own patterns that version 0.1.0 wrote still open. The README beside the fixtures says how they were made.

use serde_json::{Value, json};

use crate::{Folder, Output, root, specpat};

const RESULTS: &str = "tests/fixtures/released/results";

/// The result of a whole run.
struct Stored {
    file: &'static str,
    exit_code: i32,
    /// What every report for people says about it.
    says: &'static [&'static str],
    /// A signal of its traces, if it has any.
    signal: Option<&'static str>,
}

#[rustfmt::skip]
const STORED: [Stored; 9] = [
    Stored { file: "verify.json", exit_code: 1, says: &["can get stuck", "held at step 2", "restates it"], signal: Some("wear") },
    Stored { file: "drifting.json", exit_code: 1, says: &["DONE"], signal: Some("done") },
    Stored { file: "unknown.json", exit_code: 3, says: &["TOP", "use bdd or explicit"], signal: None },
    Stored { file: "check.json", exit_code: 1, says: &["returns"], signal: Some("n") },
    Stored { file: "consistent.json", exit_code: 0, says: &["It follows from SLOWER"], signal: Some("speed") },
    Stored { file: "conflict.json", exit_code: 1, says: &["No run satisfies all of SLOW, CALL"], signal: None },
    Stored { file: "undecided.json", exit_code: 3, says: &["the time limit was reached"], signal: None },
    Stored { file: "diff.json", exit_code: 1, says: &["incomparable", "SLOWER"], signal: Some("speed") },
    Stored { file: "crosscheck.json", exit_code: 1, says: &["APART", "different"], signal: None },
];

fn read(file: &str) -> Value {
    serde_json::from_slice(&std::fs::read(root().join(RESULTS).join(file)).unwrap()).unwrap()
}

fn merge(file: &str, format: &str) -> Output {
    specpat(&["merge", &format!("{RESULTS}/{file}"), "--format", format])
}

#[test]
fn a_stored_result_comes_back_whole() {
    for Stored { file, exit_code, .. } in STORED {
        let output = merge(file, "json");

        assert_eq!(output.json(), read(file), "{file}");
        assert_eq!(output.code, exit_code, "{file}");
    }
}

#[test]
fn stored_shards_merge_to_the_stored_whole() {
    let first = format!("{RESULTS}/shard-1.json");
    let second = format!("{RESULTS}/shard-2.json");

    let output = specpat(&["merge", &second, &first, "--format", "json"]);

    assert_eq!(output.json(), read("verify.json"));
    assert_eq!(output.code, 1);
}

#[test]
fn a_stored_result_is_rendered_in_every_format() {
    for Stored { file, exit_code, says, .. } in STORED {
        for format in ["text", "junit", "sarif", "markdown", "html", "github"] {
            let output = merge(file, format);

            assert_eq!(output.code, exit_code, "{file} as {format}: {}", output.stderr);
            for text in says {
                assert!(output.stdout.contains(text), "{file} as {format} lacks `{text}`:\n{}", output.stdout);
            }
        }
    }
}

#[test]
fn stored_traces_become_waveforms() {
    for Stored { file, exit_code, signal, .. } in STORED {
        let output = merge(file, "vcd");

        assert_eq!(output.code, exit_code, "{file}: {}", output.stderr);
        match signal {
            Some(name) => assert!(output.stdout.contains(&format!(" {name} $end")), "{file}:\n{}", output.stdout),
            None => assert!(!output.stdout.contains("$var"), "{file}:\n{}", output.stdout),
        }
    }
}

/// Verifies one entry, in both logics, on a counter that goes from 0 to 5 again and again.
fn with_stored_patterns(entry: &str) -> Output {
    let model = "MODULE main VAR n : 0..5; ASSIGN init(n) := 0; next(n) := (n + 1) mod 6;";
    let patterns = json!(root().join("tests/fixtures/released/patterns"));
    let catalog = format!("model: m.smv\npatterns: {patterns}\nrequirements: [{{id: A, pattern: {entry}}}]");

    let folder = Folder::with(&[("m.smv", model), ("c.yaml", &catalog)]);
    folder.specpat(&["verify", "c.yaml", "--cross-check", "--format", "json"])
}

#[test]
fn stored_patterns_give_the_right_verdicts() {
    for (entry, verdict) in [
        ("holds_until, condition: n < 3, release: n = 3", "holds"),
        ("holds_until, condition: n < 3, release: n = 4", "fails"),
        ("holds_until, condition: n < 3, release: n = 4, scope: {before: n = 3}", "holds"),
        ("holds_until, condition: n > 5, release: n = 4", "vacuous"),
        ("my_absence, condition: n = 4", "fails"),
        ("my_absence, condition: n = 5, scope: {between: n = 1, and: n = 4}", "holds"),
        ("my_absence, condition: n = 4, scope: {between: n = 1, and: n = 4}", "vacuous"),
        ("my_absence, condition: n = 4, scope: {between: n = 1, and: n = 4, end: included}", "fails"),
        ("my_universality, condition: n < 4", "fails"),
        ("my_universality, condition: n < 4, scope: {after: n = 1, until: n = 4}", "holds"),
        ("my_universality, when: n = 1, condition: n < 4, for: 3", "holds"),
        ("my_universality, when: n = 1, condition: n < 4, for: 4", "fails"),
        ("my_universality, when: n > 5, condition: n < 4", "vacuous"),
        ("my_constrained_chain, trigger: n = 0, response: [n = 2, n = 4], without: n = 4", "holds"),
        ("my_constrained_chain, trigger: n = 0, response: [n = 2, n = 4], without: n = 3", "fails"),
        ("my_constrained_chain, trigger: n > 5, response: [n = 2, n = 4], without: n = 3", "vacuous"),
    ] {
        assert_eq!(with_stored_patterns(entry).each("verdict"), [verdict], "{entry}");
    }
}

#[test]
fn a_stored_pattern_keeps_its_words_and_the_rules_of_its_header() {
    let output = with_stored_patterns("holds_until, condition: n < 3, release: n = 4");
    assert_eq!(output.each("meaning"), ["In every run, once `n < 3` holds, it goes on holding until `n = 4` does."]);
    assert!(output.stdout.contains("was gone at step 3, with no `n = 4` between"), "{}", output.stdout);

    with_stored_patterns("my_universality, condition: n < 4, for: 3").assert_refused("`for` needs `when`");
    with_stored_patterns("my_universality, when: n = 1, condition: n < 4, for: 0").assert_refused("from 1");
}
