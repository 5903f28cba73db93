//! `verify`: inputs that invite a false pass or a silent misreading.

use serde_json::{Value, json};

use crate::{Folder, fixture, specpat, verify};

const DOOR: &str = include_str!("../fixtures/traps/door.smv");

#[test]
fn no_trap_passes_or_is_misread() {
    for trap in fixture("traps/expected.json") {
        let file = trap["file"].as_str().unwrap();
        let output = specpat(&["verify", &format!("tests/fixtures/traps/{file}"), "--format", "json"]);
        assert_eq!(output.code, trap["exit"], "{file}: {}", output.stderr);

        if let Some(mentions) = trap["mentions"].as_array() {
            for text in mentions {
                assert!(output.stderr.contains(text.as_str().unwrap()), "{file}: {}", output.stderr);
            }
            continue;
        }

        let report = output.json();
        let mut verdicts = json!({});
        for result in report["results"].as_array().unwrap() {
            verdicts[result["id"].as_str().unwrap()] = result["verdict"].clone();
        }
        assert_eq!(verdicts, trap["verdicts"], "{file}");

        let problems: Value =
            report["problems"].as_array().unwrap().iter().map(|found| found["kind"].clone()).collect();
        assert_eq!(&problems, trap.get("problems").unwrap_or(&json!([])), "{file}");
    }
}

#[test]
fn the_examples_pass_except_the_broken_junction() {
    for name in ["junction-repaired", "infusion-pump", "commit", "elevator/elevator"] {
        let output = specpat(&["verify", &format!("catalog/{name}.yaml"), "--cross-check"]);
        assert_eq!(output.code, 0, "{}{}", output.stdout, output.stderr);
    }
    let output = specpat(&["verify", "catalog/junction.yaml", "--format", "json"]);
    let problem = &output.json()["problems"][0];
    assert_eq!(output.code, 1);
    assert_eq!(output.each("verdict"), ["vacuous", "fails"]);
    assert_eq!(problem["trace"]["steps"].as_array().unwrap().len(), 3);
    assert_eq!(
        problem["constraints"],
        json!([{"file": "catalog/junction.smv", "line": 31, "text": "!(light_ns = green & light_ew = green)"}])
    );
}

#[test]
fn a_folder_is_searched_and_must_not_be_empty() {
    let output = specpat(&["verify", "catalog", "--format", "json"]);
    assert_eq!((output.code, output.each("id").len()), (1, 48));
    assert_eq!(Folder::with(&[("notes.txt", "")]).specpat(&["verify", "."]).code, 2);
}

#[test]
fn all_errors_of_a_catalog_come_in_one_run() {
    let catalog = "requirements:
  - {id: A, pattern: absense, condition: alarm}
  - {id: B, pattern: absence, condition: alarn}
  - {id: C, pattern: absence, condition: level = 9}
  - {id: D, pattern: response, trigger: call}
  - {id: E, pattern: absence, condition: AF alarm}
  - {id: F, pattern: absence, condition: call, scope: {between: call}}
  - {id: G, pattern: bounded_existence, condition: call, at_most: -1}
  - {id: H, pattern: absence, condition: count(call, alarm) > 1}
  - {pattern: absence, condition: call}
";
    let output = verify(DOOR, catalog);
    for line in 3..=11 {
        output.assert_refused(&format!("c.yaml:{line}:"));
    }
}

#[test]
fn text_that_yaml_would_swallow_is_refused() {
    let cases = [
        (
            "requirements:\n  - id: A\n    pattern: absence\n    condition: >\n      alarm -- or\n      | call\n",
            "would hide",
        ),
        (
            "requirements:\n  - {id: A, pattern: absence, condition: alarm}\n---\nrequirements:\n  - {id: B, ltl: G call}\n",
            "one YAML document",
        ),
        ("define:\n  quiet: !alarm\nrequirements:\n  - {id: A, pattern: absence, condition: quiet}\n", "in quotes"),
        ("requirements:\n  - id:\u{a0}A\n    ltl: G call\n", "no-break space"),
        ("```yaml\nrequirements:\n  - {id: A, ltl: G call}\n```\n", "Markdown"),
        ("define: {a: b, b: a}\nrequirements:\n  - {id: A, pattern: absence, condition: a}\n", "refers to itself"),
        ("requirements:\n  - id: A\n    pattern: absence\n    condition: #alarm\n", "is empty"),
        ("requirements:\n  - {id: A, pattern: absence, condition: \"door in {open, off}\"}\n", "is never `off`"),
    ];
    for (catalog, message) in cases {
        verify(DOOR, catalog).assert_refused(message);
    }

    let latin1 = b"requirements:\n  - {id: T\xfcr, ltl: G a}\n";
    let output = Folder::with(&[("c.yaml", latin1)]).specpat(&["compile", "c.yaml"]);
    output.assert_refused("UTF-8");
    output.assert_refused("c.yaml:2");
}

#[test]
fn keys_and_types_may_be_in_any_letter_case_and_true_is_never_a_signal() {
    let compile =
        |catalog: &str| Folder::with(&[("c.yaml", catalog)]).specpat(&["compile", "c.yaml", "--format", "json"]);
    let shouted = "Signals: {a: Boolean, b: bool}\nREQUIREMENTS: [{ID: A, Pattern: Duration, Condition: a, At Most: 1, Scope: {After: b}}]";
    assert_eq!(compile(shouted).each("ltl"), ["G (b -> G F [0,1] !a)"]);
    for catalog in
        ["requirements: [{id: A, ltl: G a = true}]", "define: {on: True}\nrequirements: [{id: A, ltl: G on}]"]
    {
        assert!(compile(catalog).stderr.contains("write `TRUE`"), "{catalog}");
    }
}

#[test]
fn an_implication_behind_a_definition_can_be_vacuous() {
    let catalog = "define: {safe: alarm -> door = open, used: call -> !alarm}
requirements:
  - {id: A, pattern: universality, condition: safe}
  - {id: B, pattern: universality, condition: used}
  - {id: C, ltl: G safe}
  - {id: D, pattern: response_chain, trigger: [call, alarm], response: call}
";
    assert_eq!(verify(DOOR, catalog).each("verdict"), ["vacuous", "holds", "vacuous", "vacuous"]);
}

#[test]
fn a_dead_end_is_judged_whatever_fairness_says() {
    let model = "MODULE main VAR s : {run, stuck}; INIT s = run TRANS s = run JUSTICE s = run";
    let catalog = "requirements:\n  - {id: A, pattern: absence, condition: s = stuck}\n  - {id: B, ltl: G F s = run}\n";
    assert_eq!(verify(model, catalog).each("verdict"), ["fails", "fails"]);
    let pruned = verify(model, &format!("deadlocks: prune\n{catalog}"));
    assert_eq!(pruned.each("verdict"), ["holds", "holds"]);
    assert!(pruned.json()["notes"][0].as_str().unwrap().contains("dropped"));
}

#[test]
fn both_forms_of_a_raw_entry_must_hold() {
    let model = "MODULE main VAR s : 0..2; ASSIGN init(s) := 0; next(s) := s = 0 ? {0, 1} : 2;";
    let output = verify(model, "requirements:\n  - {id: A, ltl: F G s != 1, ctl: AF AG s != 1}\n");
    assert_eq!(output.code, 1);
    assert_eq!(output.each("verdict"), ["fails"]);
}

#[test]
fn ctl_is_judged_under_assumptions() {
    let requirements = "requirements:\n  - {id: A, ctl: EF door = open}\n  - {id: B, ctl: AG AF door = open}\n";
    let verdicts = |assumption: &str| {
        verify(DOOR, &format!("assume:\n  - {{id: E, ltl: {assumption}}}\n{requirements}")).each("verdict")
    };
    assert_eq!(verdicts("G !call"), ["fails", "fails"]);
    assert_eq!(verdicts("G F (call & door = closed)"), ["holds", "holds"]);
    assert_eq!(verdicts("F G call"), ["holds", "holds"]);
}

#[test]
fn conditions_may_read_inputs() {
    let model = "MODULE main IVAR press : boolean; VAR lit : boolean; ASSIGN init(lit) := FALSE; next(lit) := press;";
    let output = verify(
        model,
        "requirements:\n  - {id: A, pattern: response, trigger: press, response: lit}\n  - {id: B, pattern: absence, condition: press}\n",
    );
    assert_eq!(output.each("verdict"), ["holds", "fails"]);
    assert_eq!(output.each("trace")[1]["inputs"][0], json!({"press": true}));
}

#[test]
fn a_loop_closes_for_the_variables_outside_the_cone_too_or_names_them() {
    let model = |top: u32| {
        format!(
            "MODULE main VAR a : boolean; n : 0..{top}; ASSIGN init(a) := FALSE; next(a) := a; init(n) := 0; next(n) := n < {top} ? n + 1 : 0;"
        )
    };
    let trace = |top| {
        verify(&model(top), "requirements:\n  - {id: A, pattern: existence, condition: a}\n").each("trace").remove(0)
    };

    let short = trace(299);
    assert_eq!(short["steps"].as_array().unwrap().len(), 300);
    assert_eq!(short["loop"], 0);

    assert_eq!(trace(4_000_000)["drifting"], json!(["n"]));
}
