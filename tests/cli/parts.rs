//! A large model is judged part by part, and a hard question keeps no other waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;
use specpat::report::{Verdict, Verified};
use specpat::{Verify, Workspace};

use crate::{Folder, Output, for_all, verify};

/// Variables that nothing reads. They make a model large enough to be split.
const PADDING: &str = "VAR pad : array 1..100 of boolean;\n";

/// What is said of cell `#` in the model, and what is assumed of it. Most ways leave it free to run.
const SETTINGS: [(&str, &str); 12] = [
    ("FAIRNESS c#.req", ""),
    ("FAIRNESS c#.req", "G !reset"),
    ("TRANS c#.st = busy -> next(c#.st) != crash", ""),
    ("INIT !c#.req", "G F c#.req"),
    ("INVAR c#.st != crash", "G (c#.req -> X !c#.req)"),
    ("COMPASSION (c#.st = busy, c#.st = done)", ""),
    ("INIT c#.req", "G (c#.req & c#.st != done -> X c#.req)"),
    ("INIT !c#.req", "G (c#.st = busy -> F [0, 2] c#.st = done)"),
    ("INIT c#.req", ""),
    ("FAIRNESS c#.st = idle", "G !reset"),
    ("TRANS c#.st != crash", ""),
    ("INIT c#.req & !c#.req", ""),
];

const REQUIREMENTS: [&str; 7] = [
    "pattern: response, trigger: c#.st = busy, response: c#.st != busy",
    "pattern: response, trigger: c#.st = busy, response: c#.st = done, within: 2",
    "pattern: recurrence, condition: c#.req",
    "pattern: absence, condition: c#.st = crash",
    "pattern: absence, condition: c#.st = crash & c0.st = done",
    "pattern: possible, from: c#.st = done, condition: c#.st = busy",
    "pattern: precedence, cause: c#.req, effect: c#.st = done, scope: {after: c#.st = idle}",
];

const CELL: &str = "MODULE cell(reset) VAR req : boolean; st : {idle, busy, done, crash};
    ASSIGN init(st) := idle;
      next(st) := case reset : idle; st = idle & req : busy; st = busy : {done, crash}; st = done : idle; TRUE : st; esac;
    MODULE main VAR reset : boolean;\n";

/// A model and a catalog with one cell for each setting and requirement. Only the first two share `reset`.
fn cells(cells: &[((&str, &str), &str)]) -> (String, String) {
    let mut model = CELL.to_string();
    let mut assumptions = Vec::new();
    let mut requirements = Vec::new();
    for (number, &((constraint, assumption), requirement)) in cells.iter().enumerate() {
        let numbered = |text: &str| text.replace('#', &number.to_string());
        let reset = if number < 2 { "reset" } else { "FALSE" };
        model += &numbered(&format!("VAR c# : cell({reset}); {constraint}\n"));
        if !assumption.is_empty() {
            assumptions.push(numbered(&format!("{{id: E#, ltl: '{assumption}'}}")));
        }
        requirements.push(numbered(&format!("{{id: R#, {requirement}}}")));
    }
    (model, format!("assume: [{}]\nrequirements: [{}]", assumptions.join(", "), requirements.join(", ")))
}

fn outcome(output: &Output) -> (i32, Vec<Value>, Vec<Value>) {
    let problems = output.json()["problems"].as_array().unwrap().iter().map(|found| found["kind"].clone()).collect();
    (output.code, output.each("verdict"), problems)
}

#[test]
fn the_parts_of_a_model_give_the_verdicts_and_problems_of_the_whole() {
    let sound = (select(&SETTINGS[..9]), select(&REQUIREMENTS[..]));
    let any = (select(&SETTINGS[..]), select(&REQUIREMENTS[..]));
    let deadlocks = select(&["fail", "stutter", "prune"][..]);
    for_all(40, (proptest::collection::vec(sound, 4), any, deadlocks), |(mut chosen, last, deadlocks)| {
        chosen.push(last);
        let (model, catalog) = cells(&chosen);
        let catalog = format!("deadlocks: {deadlocks}\n{catalog}");

        let whole = verify(&model, &catalog);
        let split = verify(&format!("{model}{PADDING}"), &catalog);
        prop_assert_eq!(outcome(&whole), outcome(&split), "{}{}", model, catalog);
        Ok(())
    });
}

#[test]
fn a_trace_of_a_split_model_has_the_variables_of_its_part() {
    let (model, catalog) = cells(&[(SETTINGS[8], REQUIREMENTS[3]); 5]);
    let last_start = |model: &str| verify(model, &catalog).each("trace")[4]["steps"][0].clone();

    assert_eq!(last_start(&model).as_object().unwrap().len(), 11);
    assert_eq!(last_start(&format!("{model}{PADDING}")), serde_json::json!({"c4.req": true, "c4.st": "idle"}));
}

#[test]
fn a_part_that_no_requirement_reads_can_still_stop_the_others() {
    let (model, catalog) = cells(&[(SETTINGS[0], REQUIREMENTS[2]); 5]);
    let fuse = "VAR fuse : 0..2; INIT fuse = 0 TRANS next(fuse) = fuse + 1";
    let output = verify(&format!("{model}{PADDING}{fuse}"), &catalog);

    assert_eq!(outcome(&output), (1, vec!["fails".into(); 5], vec!["deadlock".into()]));
}

#[test]
fn a_part_that_no_requirement_reads_is_still_checked_for_errors() {
    let (model, catalog) = cells(&[(SETTINGS[0], REQUIREMENTS[2]); 5]);
    let output = verify(&format!("{model}{PADDING}VAR n : 0..2; ASSIGN next(n) := n + 1;"), &catalog);

    output.assert_refused("`n`");
}

#[test]
fn a_hard_question_leaves_the_others_their_turn() {
    let model = "MODULE main FROZENVAR x : word[32]; y : word[32]; VAR a : boolean;
        DEFINE product := extend(x, 32) * extend(y, 32);";
    let catalog = "model: m.smv\nrequirements:
        - {id: HARD, pattern: absence, condition: product = 0ud64_4611686018427387847}
        - {id: EASY, pattern: possible, from: a, condition: '!a'}";
    let folder = Folder::with(&[("m.smv", model), ("c.yaml", catalog)]);

    let mut workspace = Workspace::default();
    let interrupt = Arc::new(AtomicBool::new(false));
    workspace.options.budget.interrupt = Some(interrupt.clone());
    let ledger = workspace.watch::<Verified>();
    // The run is ended only once it has posted a result, so no clock decides the outcome.
    workspace.options.budget.progress = Some(Arc::new(move |_| {
        if ledger.news(|news| news.posted > 0) == Some(true) {
            interrupt.store(true, Ordering::Relaxed);
        }
    }));
    let report = workspace.verify(&[folder.0.path().join("c.yaml")], &Verify::default()).unwrap();

    let verdicts: Vec<_> = report.results.iter().map(|result| result.verdict).collect();
    assert_eq!(verdicts, [None, Some(Verdict::Holds)]);
}
