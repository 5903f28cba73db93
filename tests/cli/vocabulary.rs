//! Deadlines, edges, modes, families, includes and examples.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prop_assert_eq;
use serde_json::{Value, json};

use crate::oracle::{self, Lasso};
use crate::{Folder, NO_TIME_LIMIT, for_all, result_of, verify};

#[test]
fn every_pattern_means_what_it_says_in_every_scope() {
    let suspects = RefCell::new(oracle::entries());
    let seen = RefCell::new(BTreeSet::new());

    for_all(12, vec(oracle::lassos(), 1..=3), |runs| {
        let entries = suspects.borrow().clone();
        let model = oracle::smv(&runs);
        let report = verify(&model, &format!("requirements: {}", json!(entries))).json();

        for entry in &entries {
            let result = result_of(&report, entry["id"].as_str().unwrap());
            let expected = Lasso::verdict(entry, &runs);
            if result["verdict"] != expected {
                // Shrinking tries hundreds of models, which is quick with this entry alone.
                suspects.replace(vec![entry.clone()]);
            }
            prop_assert_eq!(&result["verdict"], expected, "{} on\n{}", entry, model);
            assert!(expected == "holds" || result["reason"].is_string(), "{result} has no explanation");
            seen.borrow_mut().insert(expected);
        }
        Ok(())
    });

    assert_eq!(seen.into_inner(), BTreeSet::from(["fails", "holds", "vacuous"]));
}

const CLOCK: &str = "MODULE main IVAR key : {none, up, down}; VAR t : 0..9; call : boolean; mode : {idle, busy};
    ASSIGN init(t) := 0; next(t) := (t + 1) mod 10; init(mode) := idle; next(mode) := key = up ? busy : mode;
    DEFINE tick := t = 9; PERIOD := 10; soon := next(call);";

fn verdicts(entries: &[&str]) -> Vec<Value> {
    let lines: String = entries.iter().enumerate().map(|(id, entry)| format!("  - {{id: R{id}, {entry}}}\n")).collect();
    verify(CLOCK, &format!("define: {{DAY: 8 * 3600, called: rises(call)}}\nrequirements:\n{lines}")).each("verdict")
}

fn refusal(entry: &str) -> String {
    let output = verify(CLOCK, &format!("requirements:\n  - {{id: A, {entry}}}\n"));
    output.assert_refused("c.yaml:3");
    output.stderr
}

#[test]
fn large_bounds_are_exact_and_may_be_constants() {
    let entries = [
        "pattern: response, trigger: called, response: tick, within: DAY",
        "pattern: response, trigger: t = 0, response: tick, within: [DAY, DAY + 8]",
        "pattern: response, trigger: t = 0, response: tick, within: [DAY, DAY + 9]",
        "pattern: recurrence, condition: tick, every: PERIOD",
        "pattern: recurrence, condition: tick, every: PERIOD - 1",
        "pattern: response, trigger: key = up, response: mode = busy, within: DAY",
        "pattern: response, trigger: key = down, response: mode = busy, within: DAY",
    ];
    assert_eq!(verdicts(&entries), ["holds", "fails", "holds", "holds", "fails", "holds", "fails"]);
}

#[test]
fn large_bounds_are_cross_checked_in_every_scope() {
    let mut entries = Vec::new();
    for mut entry in oracle::entries() {
        let bound = ["within", "every", "for", "at_most", "at_least"].into_iter().find(|key| entry.get(key).is_some());
        let Some(bound) = bound else { continue };
        if entry["pattern"] == "bounded_existence" {
            continue;
        }

        entry[bound] = if entry[bound].is_array() { json!([3600, 28800]) } else { json!(28800) };
        if entry["when"].is_string() {
            entry["when"] = json!("p");
        }
        entries.push(entry);
    }

    let folder = Folder::with(&[("c.yaml", json!({"requirements": entries}).to_string())]);
    let output = folder.specpat(&["crosscheck", "c.yaml", "--format", "json"]);

    assert_eq!(output.each("verdict"), vec!["equivalent"; 153]);
}

#[test]
fn earlier_values_can_be_compared() {
    let entries = [
        "pattern: universality, condition: t = prev(t) + 1 | t = 0",
        "pattern: universality, condition: t = prev(t) + 1",
        "pattern: universality, when: t > 1, condition: prev(prev(t)) = t - 2",
        "pattern: absence, condition: changes(mode), scope: {before: key = up, end: included}",
        "pattern: universality, when: changes(mode), condition: prev(key) = up",
        "pattern: universality, condition: changes(key) = (key != prev(key))",
        "pattern: absence, condition: 'count(called, falls(call)) > 1'",
        "ltl: '!changes(t) & !falls(call) & (rises(call) <-> call) & prev(t) = 0'",
    ];
    assert_eq!(verdicts(&entries), ["holds", "fails", "holds", "holds", "holds", "vacuous", "vacuous", "holds"]);
}

#[test]
fn an_earlier_array_can_be_indexed() {
    let model = "MODULE main VAR r : array 0..1 of boolean; ASSIGN next(r[0]) := r[1];";
    let catalog = "requirements:
        - {id: A, ltl: 'X G (r[0] = prev(r)[1])'}
        - {id: B, ltl: 'X G (r[1] = prev(r)[1])'}";

    assert_eq!(verify(model, catalog).each("verdict"), ["holds", "fails"]);
}

#[test]
fn a_definition_may_read_the_next_value_of_an_undeclared_signal() {
    let catalog = "{define: {soon: next(a)}, requirements: [{id: A, pattern: absence, condition: soon}]}";
    let output = Folder::with(&[("c.yaml", catalog)]).specpat(&["compile", "c.yaml", "--format", "json"]);

    assert_eq!(output.each("ltl"), ["G !next(a)"]);
}

#[test]
fn possible_is_about_some_run() {
    let entries = [
        "pattern: possible, condition: mode = busy",
        "pattern: possible, condition: mode = idle, from: mode = busy",
        "pattern: possible, condition: tick, from: t > 9",
    ];
    assert_eq!(verdicts(&entries), ["holds", "fails", "vacuous"]);
    assert!(refusal("pattern: possible, condition: tick, scope: {after: call}").contains("takes no scope"));
    assert!(refusal("pattern: possible, condition: rises(tick)").contains("CTL cannot"));
}

#[test]
fn a_condition_looks_ahead_only_where_the_scope_has_no_end() {
    let entries = [
        "pattern: universality, condition: F tick, scope: {after: call}",
        "pattern: absence, condition: tick & Y tick, scope: {before: call}",
    ];
    assert_eq!(verdicts(&entries), ["holds", "holds"]);
    for (condition, scope) in
        [("F tick", "{before: call}"), ("next(call)", "{while: call}"), ("soon", "{after: call, until: tick}")]
    {
        assert!(
            refusal(&format!("pattern: absence, condition: {condition}, scope: {scope}"))
                .contains("past the end of the scope")
        );
    }
    let compiled = Folder::with(&[("c.yaml", "requirements: [{id: A, pattern: universality, condition: F a}]")])
        .specpat(&["compile", "c.yaml", "--format", "json"]);
    assert_eq!((compiled.each("ltl"), compiled.each("ctl")), (vec![json!("G F a")], vec![Value::Null]));
}

#[test]
fn bad_bounds_and_options_are_named() {
    for (entry, message) in [
        ("pattern: response, trigger: call, response: tick, within: [5, 2]", "earliest step first"),
        ("pattern: response, trigger: call, response: tick, within: [5]", "number of steps"),
        ("pattern: response, trigger: call, response: tick, within: 5 s", "no unit"),
        ("pattern: response, trigger: call, response: tick, within: t", "constant"),
        ("pattern: response, trigger: call, response: tick, within: 2000000000", "to 1000000"),
        ("pattern: universality, condition: call, for: 3", "`for` needs `when`"),
        ("pattern: recurrence, condition: call, every: 0", "from 1"),
        ("pattern: duration, condition: call, at_least: 1, at_most: 2", "exactly one"),
        ("pattern: absence, condition: call, scope: {after: tick, end: included}", "marks the end"),
        ("pattern: absence, condition: prev(t) = 12", "is never `12`"),
        ("for_each: {n: 1-3}, ltl: 'G t != {n}'", "neither a list nor a range"),
        ("for_each: {n: [call]}, ltl: 'G {tick}'", "has no `{tick}`"),
        ("for_each: {}, ltl: G call", "has no names"),
        ("for_each: {n: []}, ltl: G call", "would vanish"),
        ("for_each: {n: 0..1}, ltl: G call", "each name of `for_each`"),
        ("for_each: {n: 0..999, m: 0..2000000000}, ltl: G call", "at most 200000"),
    ] {
        assert!(refusal(entry).contains(message), "{entry}: {}", refusal(entry));
    }
}

#[test]
fn a_family_has_an_entry_for_each_choice_and_values_keep_their_grouping() {
    let catalog = "define: {LAST: 2}
requirements:
  - id: T{n}-{m}
    for_each: {n: 1..LAST, m: [idle, busy]}
    text: From {n} on, {m} and {other}.
    pattern: response
    trigger: t = 0 & mode in {idle, {m}}
    response: t = {n}
    within: '{n}'
  - {id: 'G {c}', for_each: {c: [call | !call]}, pattern: absence, condition: '{c} & t > 9', expect: vacuous}
";
    let output = verify(CLOCK, catalog);
    assert_eq!(output.each("id"), ["T1-idle", "T1-busy", "T2-idle", "T2-busy", "G call | !call"]);
    assert_eq!(output.each("text")[3], "From 2 on, busy and {other}.");
    assert_eq!(output.code, 0);
}

#[test]
fn included_files_are_read_once_and_cycles_are_named() {
    let entry = |id: &str| format!("requirements: [{{id: {id}, pattern: recurrence, condition: due}}]\n");
    let mut folder = Folder::with(&[
        ("m.smv", CLOCK.to_string()),
        ("main.yaml", format!("model: m.smv\ninclude: [parts/a.yaml, parts/b.yaml]\n{}", entry("M"))),
        ("parts/a.yaml", format!("include: names.yaml\n{}", entry("A"))),
        ("parts/b.yaml", format!("include: ../parts/names.yaml\n{}", entry("B"))),
        ("parts/names.yaml", "define: {due: tick}".to_string()),
    ]);
    let output = folder.specpat(&["verify", ".", "--format", "json"]);
    assert_eq!(output.each("id"), ["A", "B", "M"]);
    assert_eq!(output.each("file")[0], "./parts/a.yaml");

    for (text, message) in [
        ("include: ../main.yaml".to_string(), "main.yaml -> a.yaml -> names.yaml -> main.yaml"),
        (format!("define: {{due: tick}}\n{}", entry("M")), "the id `M` is used twice"),
        ("model: other.smv".to_string(), "`model` differs"),
        ("include: gone.yaml".to_string(), "cannot read"),
    ] {
        folder = folder.and("parts/names.yaml", text);
        let output = folder.specpat(&["verify", "."]);
        output.assert_refused(message);
    }
}

#[test]
fn examples_are_checked_by_verify_and_analyze() {
    let catalog = |within: u32| {
        format!(
            "model: m.smv
requirements:
  - id: A
    pattern: response
    trigger: rises(call)
    response: t = 9
    within: {within}
    accepts: [[{{call: true, t: 0}}, {{}}, {{t: 9}}]]
    rejects: [{{steps: [{{call: FALSE, t: 9}}, {{t: 0, call: TRUE}}, {{t: 1}}], loop: 1}}]
"
        )
    };
    for command in ["verify", "analyze"] {
        let run = |text: String| {
            let folder = Folder::with(&[("m.smv", CLOCK), ("c.yaml", &text)]);
            folder.specpat(&[command, "c.yaml", NO_TIME_LIMIT, "--format", "json"])
        };
        assert_eq!(run(catalog(9)).code, 0);
        let problem = &run(catalog(1)).json()["problems"][0];
        assert_eq!((&problem["kind"], &problem["line"]), (&json!("wrong_example"), &json!(8)));
        assert_eq!(run(catalog(9).replace("loop: 1", "loop: 0")).json()["problems"][0]["line"], 9);
        assert!(run(catalog(9).replace("call: true, ", "")).stderr.contains("gives `call` no value"));
        assert!(run(catalog(9).replace("{t: 1}", "{t: 11}")).stderr.contains("is never `11`"));
    }
}
