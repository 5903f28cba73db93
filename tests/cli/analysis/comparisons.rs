//! `analyze` and `diff` against a plain evaluator, and against themselves on catalogs that say the same.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::formulas::{Ltl, formulas, short_lassos};
use super::ids;
use crate::oracle::Lasso;
use crate::{Folder, NO_TIME_LIMIT, Output, for_all};

const VARIABLES: &str = "MODULE main VAR p : boolean; q : boolean;";
/// Taken for facts, these definitions would decide nearly every formula.
const DEFINITIONS: &str = "MODULE main VAR x : boolean; DEFINE p := FALSE; q := x & !p;";

/// The id of each entry is its position.
fn catalog<'a>(model: &str, formulas: impl IntoIterator<Item = &'a Ltl>) -> String {
    let entry = |(id, formula): (usize, &Ltl)| json!({"id": id.to_string(), "ltl": formula.to_string()});
    json!({"model": model, "requirements": Vec::from_iter(formulas.into_iter().enumerate().map(entry))}).to_string()
}

fn run(arguments: &[&str], catalogs: &[(&str, String)]) -> Output {
    let folder = Folder::with(catalogs).and("variables.smv", VARIABLES).and("definitions.smv", DEFINITIONS);
    folder.specpat(&[arguments, &[NO_TIME_LIMIT, "--format", "json"]].concat())
}

fn analyze(model: &str, formulas: &[Ltl]) -> Output {
    run(&["analyze", "c.yaml"], &[("c.yaml", catalog(model, formulas))])
}

fn diff(old: String, new: String) -> Output {
    run(&["diff", "old.yaml", "new.yaml"], &[("old.yaml", old), ("new.yaml", new)])
}

fn meets_all(run: &Lasso, formulas: &[Ltl], ids: &[&str]) -> bool {
    ids.iter().all(|id| formulas[id.parse::<usize>().unwrap()].holds_on(run))
}

#[test]
fn analyze_agrees_with_an_evaluator() {
    let lassos = short_lassos();
    for_all(60, vec(formulas(), 2..5), |formulas| {
        let report = analyze("variables.smv", &formulas).json();
        if let Some(conflict) = report["conflict"].as_array() {
            let conflict: Vec<&str> = conflict.iter().map(|id| id.as_str().unwrap()).collect();
            prop_assert!(!lassos.iter().any(|run| meets_all(run, &formulas, &conflict)), "{:?} can be met", conflict);
            return Ok(());
        }

        let witness = Lasso::from_json(&report["witness"]);
        for (formula, result) in formulas.iter().zip(report["results"].as_array().unwrap()) {
            prop_assert!(formula.holds_on(&witness), "{} fails on {:?}", formula, witness);
            if result["verdict"] == "redundant" {
                let because = result["remarks"][0].get("because").map(ids).unwrap_or_default();
                let escapes = |run: &Lasso| meets_all(run, &formulas, &because) && !formula.holds_on(run);
                prop_assert!(!lassos.iter().any(escapes), "{} does not follow from {:?}", formula, because);
            }
        }
        Ok(())
    });
}

#[test]
fn diff_agrees_with_an_evaluator() {
    let lassos = short_lassos();
    for_all(12, vec((formulas(), formulas()), 1..24), |pairs| {
        let old = catalog("variables.smv", pairs.iter().map(|(old, _)| old));
        let new = catalog("variables.smv", pairs.iter().map(|(_, new)| new));
        let report = diff(old, new).json();

        for ((old, new), result) in pairs.iter().zip(report["results"].as_array().unwrap()) {
            let (lost, gained) = match result["verdict"].as_str().unwrap() {
                "unchanged" => (&Value::Null, &Value::Null),
                "stronger" => (&result["trace"], &Value::Null),
                "weaker" => (&Value::Null, &result["trace"]),
                "incomparable" => (&result["trace"], &result["converse"]),
                other => return Err(TestCaseError::fail(format!("{old} against {new} is {other}"))),
            };
            for (trace, kept, broken) in [(lost, old, new), (gained, new, old)] {
                let separates = |run: &Lasso| kept.holds_on(run) && !broken.holds_on(run);
                if trace.is_null() {
                    prop_assert!(!lassos.iter().any(separates), "{} does not imply {}", kept, broken);
                } else {
                    prop_assert!(separates(&Lasso::from_json(trace)), "{} against {}: {}", kept, broken, trace);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_respelling_on_definitions_in_place_of_variables_is_no_change() {
    for_all(8, vec(formulas(), 1..24), |formulas| {
        let respelled: Vec<Ltl> = formulas.iter().map(Ltl::respelled).collect();
        let output = diff(catalog("variables.smv", &formulas), catalog("definitions.smv", &respelled));
        prop_assert_eq!(output.each("verdict"), vec!["unchanged"; formulas.len()]);
        Ok(())
    });
}

#[test]
fn analyze_sees_through_a_respelling_and_takes_no_definition_for_a_fact() {
    // Which entries are dead depends on how they are written, and a catalog may have several minimal conflicts.
    let findings = |model: &str, formulas: &[Ltl]| {
        let catalogs = [("c.yaml", catalog(model, formulas))];
        let output = run(&["analyze", "c.yaml", "--only", "redundancy"], &catalogs);
        if output.json()["consistent"] == true { Some(output.each("verdict")) } else { None }
    };
    for_all(25, vec(formulas(), 2..5), |formulas| {
        let expected = findings("variables.smv", &formulas);
        prop_assert_eq!(&findings("definitions.smv", &formulas), &expected);

        let respelled = findings("variables.smv", &Vec::from_iter(formulas.iter().map(Ltl::respelled)));
        prop_assert_eq!(respelled.is_some(), expected.is_some());
        for (respelled, expected) in respelled.iter().flatten().zip(expected.iter().flatten()) {
            prop_assert!(respelled == expected || respelled == "dead" || expected == "dead");
        }
        Ok(())
    });
}

#[test]
fn a_copy_of_a_pattern_changes_nothing() {
    let catalog = |pattern: &str| {
        format!(
            "patterns: mine.j2\nrequirements:
  - {{id: A, pattern: {pattern}, trigger: rises(p), response: q, within: 2}}
  - {{id: B, pattern: {pattern}, trigger: rises(p), response: q}}
  - {{id: C, pattern: {pattern}, trigger: q & r, response: p, scope: {{after: s}}}}
  - {{id: D, pattern: absence, condition: r}}"
        )
    };
    let folder = Folder::with(&[("own.yaml", catalog("mine")), ("built_in.yaml", catalog("response"))]);
    let definition = folder.specpat(&["patterns", "response"]).stdout;
    let folder = folder.and("mine.j2", definition);

    for file in ["own.yaml", "built_in.yaml"] {
        let output = folder.specpat(&["analyze", file, NO_TIME_LIMIT, "--format", "json"]);
        assert_eq!(output.each("verdict"), ["consistent", "redundant", "dead", "consistent"], "{file}");
    }
    assert_eq!(folder.specpat(&["diff", "built_in.yaml", "own.yaml"]).code, 0);
}
