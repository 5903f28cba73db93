//! Users' own patterns, and the commands that help with writing.

use serde_json::{Value, json};

use crate::{Folder, NO_TIME_LIMIT, Output, oracle, root, specpat, tools};

const UNTIL: &str = "{#
summary: One condition lasts until another comes.
keys: {stay: condition, leave: condition}
#}
{% if form == 'ltl' %} @stay {{ W }} (@leave | @R)
{% elif form == 'ctl' %} E [(!@leave & !@R) U (!@stay & !@leave & !@R & @ends)]
{% elif form == 'text' %} @stay holds until @leave does
{% endif %}";

fn with_pattern(definition: &str) -> Output {
    let model = "MODULE main VAR n : 0..5; ASSIGN init(n) := 0; next(n) := (n + 1) mod 6;";
    let catalog = "model: m.smv\npatterns: own\nrequirements:
  - {id: A, pattern: Holds Until, stay: n < 3, leave: n = 3}
  - {id: B, pattern: holds_until, stay: n < 3, leave: n = 5, scope: {between: n = 1, and: n = 3}}
  - {id: C, pattern: holds_until, stay: n < 3, leave: n = 5, scope: {between: n = 1, and: n = 3, end: included}}";
    Folder::with(&[("m.smv", model), ("c.yaml", catalog), ("own/holds-until.j2", definition)]).specpat(&[
        "verify",
        "c.yaml",
        "--cross-check",
        "--format",
        "json",
    ])
}

#[test]
fn an_own_pattern_works_in_every_scope() {
    for definition in [UNTIL.to_string(), format!("\u{feff}{}", UNTIL.replace('\n', "\r\n"))] {
        let output = with_pattern(&definition);
        assert_eq!(output.each("verdict"), ["holds", "holds", "fails"]);
        assert_eq!(output.each("meaning")[0], "In every run, `n < 3` holds until `n = 3` does.");
    }
}

#[test]
fn a_faulty_pattern_is_refused_with_its_cause() {
    let ltl = |body: &str| UNTIL.replace("@stay {{ W }} (@leave | @R)", body);
    let doubling =
        "{% set a %}0123456789{% endset %}".to_string() + &"{% set a %}{{ a }}{{ a }}{% endset %}".repeat(60);
    for (definition, message) in [
        (UNTIL.replace(" & @ends", ""), "MODULE main"),
        (ltl("G @stay"), "past the end of its scope"),
        (ltl("@sty W @R"), "cannot use `@sty`"),
        (ltl("@stay W"), "the text ends here"),
        (ltl("{{ stai }}"), "holds-until.j2:5"),
        (ltl("{% include '../m.smv' %}"), "can import only"),
        (ltl("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"), "runs for too long"),
        (ltl("{{ 'x' * 99999999 }}"), "writes too much"),
        (ltl(&doubling), "writes too much"),
        (UNTIL.replace("stay: condition", "stay: boolean"), "not a kind of key"),
        (UNTIL.replace("stay: condition", "scope: condition"), "cannot be a key"),
        ("@stay W @R".to_string(), "starts with a header"),
    ] {
        let output = with_pattern(&definition);
        output.assert_refused(message);
        output.assert_refused("holds-until.j2:");
    }
}

#[test]
fn every_built_in_pattern_is_a_valid_own_pattern() {
    let names = specpat(&["patterns", "--format", "json"]).json()["patterns"].as_array().unwrap().clone();
    assert_eq!(names.len(), 12);

    let mut folder = Folder::with(&[("c.yaml", "patterns: own\nrequirements: [{id: A, ltl: G a}]")]);
    for pattern in &names {
        let name = pattern["name"].as_str().unwrap();
        folder = folder.and(&format!("own/my_{name}.j2"), specpat(&["patterns", name]).stdout);
    }

    let output = folder.specpat(&["compile", "c.yaml"]);
    assert_eq!(output.code, 0, "{}", output.stderr);
}

/// The runs are pasted into the entries as examples, so that `analyze` judges them.
#[test]
fn explain_shows_a_run_that_meets_each_entry_and_one_that_breaks_it() {
    let mut entries: Vec<Value> = oracle::entries().into_iter().step_by(5).collect();
    let run = |entries: &[Value], arguments: &[&str]| {
        Folder::with(&[("c.yaml", json!({"requirements": entries}).to_string())])
            .specpat(&[arguments, &["c.yaml", NO_TIME_LIMIT, "--format", "json"]].concat())
    };
    let shown = run(&entries, &["explain"]);
    for (key, field) in [("accepts", "satisfying"), ("rejects", "violating")] {
        for (entry, found) in entries.iter_mut().zip(shown.each(field)) {
            assert!(found.is_object() || entry["pattern"] == "recurrence", "{entry} has no {field} run");
            entry[key] =
                found.get("steps").map(|steps| json!({"steps": steps, "loop": found["loop"]})).into_iter().collect();
        }
    }
    let problems = run(&entries, &["analyze", "--only", "consistency"]).json()["problems"].clone();
    assert!(problems.as_array().unwrap().iter().all(|problem| problem["kind"] == "conflict"), "{problems}");
}

#[test]
fn explain_takes_a_pattern_with_settings_or_an_entry() {
    let pattern = specpat(&["explain", "Universality", "after-until", "for=3", "end=included", NO_TIME_LIMIT]).stdout;
    assert!(
        pattern.contains("scope: {after: opens, until: closes, end: included}") && pattern.contains("violation"),
        "{pattern}"
    );
    let entry = specpat(&["explain", "catalog/junction-repaired.yaml", "LIVE-2", NO_TIME_LIMIT, "--format", "json"]);
    assert_eq!(entry.each("ctl"), ["AG (ew.colour = red -> AF (ew.colour = green))"]);
    assert!(specpat(&["explain", "responce"]).stderr.contains("did you mean `response`"));
}

#[test]
fn init_starts_a_catalog_that_passes_and_overwrites_nothing() {
    let folder = Folder::with(&[("models/my pump.smv", include_str!("../../catalog/infusion-pump.smv"))]);
    for (arguments, catalog) in [
        (&[][..], "requirements.yaml"),
        (&["models/my pump.smv"], "models/my pump.yaml"),
        (&["models/my pump.smv", "-o", "p.yaml"], "p.yaml"),
    ] {
        let arguments = [&["init"], arguments].concat();
        assert_eq!(folder.specpat(&arguments).code, 0, "{catalog} is written");
        assert_eq!(folder.specpat(&["verify", catalog]).code, 0, "{catalog} passes");
        assert_eq!(folder.specpat(&arguments).code, 2, "{catalog} is not overwritten");
    }
    assert!(folder.read("p.yaml").contains("The model can reach"));
}

#[test]
fn the_schema_takes_valid_catalogs_and_no_others() {
    if !tools::has_python("jsonschema, yaml") {
        return;
    }
    let mut folder = Folder::with(&[
        ("schema.json", specpat(&["schema", "catalog/elevator/elevator.yaml"]).stdout),
        ("all.yaml", json!({"requirements": oracle::entries()}).to_string()),
    ]);
    let is_valid = |folder: &Folder, file: &str| {
        let script = "import json, jsonschema, sys, yaml; jsonschema.validate(yaml.safe_load(open(sys.argv[1])), json.load(open('schema.json')))";
        folder.tool("python3", &["-c", script, file]).code == 0
    };
    assert!(is_valid(&folder, "all.yaml"));
    assert!(is_valid(&folder, root().join("catalog/elevator/elevator.yaml").to_str().unwrap()));

    let slips = [
        "pattern: absense, condition: a",
        "pattern: absence, condition: a, within: 3",
        "pattern: duration, condition: a",
        "ltl: a, scope: global",
    ];
    for entry in slips {
        folder = folder.and("bad.yaml", format!("requirements: [{{id: A, {entry}}}]"));
        assert!(!is_valid(&folder, "bad.yaml"), "{entry}");
    }
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    assert!(specpat(&["completions", "bash"]).stdout.contains("--deny-redundant"));
    assert!(specpat(&["man"]).stdout.contains("specpat\\-verify"));
}
