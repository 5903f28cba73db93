//! Which runs count: a failure that is certain before any assumption is broken does, whatever comes after.

use serde_json::{Value, json};

use crate::{Folder, Output, check, result_of, verify};

/// A server that may crash while it is busy, and then answers no more.
const SERVER: &str = "MODULE main VAR req : boolean; st : {idle, busy, done, crash};
    ASSIGN init(st) := idle;
      next(st) := case st = idle & req : busy; st = busy : {done, crash}; st = done : idle; TRUE : st; esac;
    DEFINE ack := st = done;\n";

const NO_CRASH: &str = "requirements: [{id: A, pattern: absence, condition: st = crash}]";

/// A counter that stops at 2, which only `push` leads to.
const RATCHET: &str = "MODULE main IVAR push : boolean; VAR n : 0..2;
    INIT n = 0 TRANS n < 2 & next(n) = (push ? n + 1 : n)\n";

fn problems(output: &Output) -> Vec<Value> {
    output.json()["problems"].as_array().unwrap().iter().map(|problem| problem["kind"].clone()).collect()
}

/// The values of one variable along a trace.
fn column(trace: &Value, name: &str) -> Vec<Value> {
    trace["steps"].as_array().unwrap().iter().map(|step| step[name].clone()).collect()
}

#[test]
fn a_crash_counts_whatever_is_left_waiting_after_it() {
    for (fairness, assumption) in [
        ("FAIRNESS ack", None),
        ("JUSTICE st = idle", None),
        ("COMPASSION (TRUE, ack)", None),
        ("", Some("ltl: G F ack")),
        ("", Some("ltl: F G st != crash")),
        ("", Some("ltl: G (st = busy -> F ack)")),
        ("", Some("ltl: G (st = busy -> st != idle U ack)")),
        ("", Some("pattern: response, trigger: st = busy, response: ack")),
    ] {
        let assume = assumption.map_or(String::new(), |entry| format!("assume: [{{id: E, {entry}}}]\n"));
        let output = verify(&format!("{SERVER}{fairness}"), &format!("{assume}{NO_CRASH}"));
        let case = format!("{fairness}{assume}: {}", output.stdout);

        assert_eq!(output.verdict_of("A"), "fails", "{case}");
        assert_eq!(problems(&output), ["trap"], "{case}");
        assert_eq!(column(&output.json()["problems"][0]["trace"], "st"), ["idle", "busy", "crash"], "{case}");
    }
}

#[test]
fn a_trap_fails_the_run_though_every_requirement_holds() {
    let catalog = "requirements: [{id: A, pattern: precedence, cause: req, effect: st = busy}]";
    let output = verify(&format!("{SERVER}FAIRNESS ack"), catalog);

    assert_eq!(output.verdict_of("A"), "holds");
    assert_eq!((output.code, problems(&output)), (1, vec![json!("trap")]));
    assert_eq!(output.json()["problems"][0]["constraints"][0]["line"], 5);
}

#[test]
fn fairness_still_binds_outside_a_trap() {
    let catalog = "deadlocks: stutter\nrequirements:
        - {id: A, pattern: response, trigger: st = idle, response: st = busy}
        - {id: B, pattern: response, trigger: st = busy, response: ack}";
    let output = verify(&format!("{SERVER}FAIRNESS ack"), catalog);

    assert_eq!(output.each("verdict"), ["holds", "fails"]);
    assert!(problems(&output).is_empty());
}

#[test]
fn prune_and_check_keep_the_verdict_of_nusmv() {
    let model = format!("{SERVER}FAIRNESS ack LTLSPEC G st != crash");

    let pruned = verify(&model, &format!("deadlocks: prune\n{NO_CRASH}"));
    assert_eq!((pruned.code, pruned.verdict_of("A")), (0, json!("holds")));
    assert!(pruned.json()["notes"][0].as_str().unwrap().contains("enter a trap were dropped"));

    let checked = check(&model, &[]);
    assert_eq!((checked.code, checked.each("verdict")), (1, vec![json!("holds")]));
    assert_eq!(problems(&checked), ["trap"]);
}

#[test]
fn a_crash_that_itself_breaks_an_assumption_does_not_count() {
    let output = verify(SERVER, &format!("assume: [{{id: E, ltl: G (st = busy -> X ack)}}]\n{NO_CRASH}"));

    assert_eq!(output.verdict_of("A"), "holds");
    assert!(problems(&output).is_empty());
}

#[test]
fn a_crash_counts_if_the_assumption_breaks_only_later() {
    let output = verify(SERVER, &format!("assume: [{{id: E, ltl: 'G (st = busy -> F [0, 3] ack)'}}]\n{NO_CRASH}"));
    let report = output.json();

    assert_eq!(output.verdict_of("A"), "fails");
    assert_eq!(column(&result_of(&report, "A")["trace"], "st"), ["idle", "busy", "crash"]);
    assert!(problems(&output).is_empty(), "no infinite run goes on from the crash");
}

#[test]
fn a_run_that_cannot_go_on_unbroken_breaks_ctl_too_and_gets_a_note() {
    let catalog = "assume: [{id: E, ltl: 'G (st = busy -> F [0, 3] ack)'}]\nrequirements:
        - {id: A, ctl: AG (st = busy -> AX ack | AX st = idle)}
        - {id: B, ctl: AG st != crash | AG !req}
        - {id: C, pattern: response, trigger: st = crash, response: ack}";
    let output = verify(SERVER, catalog);

    assert_eq!(output.each("verdict"), ["fails", "fails", "vacuous"]);
    assert!(output.each("reason")[2].as_str().unwrap().contains("see the note"));
    let note = output.json()["notes"][0].to_string();
    assert!(note.contains("At step 2") && note.contains("st = crash"), "{note}");
}

/// Ways to assume that a client holds its request until it is answered, and yet not for long.
const IMPATIENT: [&str; 10] = [
    "[{id: HOLD, ltl: G (req & !ack -> X req)}, {id: DROP, pattern: duration, condition: req, at_most: 4}]",
    "[{id: DROP, pattern: duration, condition: req, at_most: 4}, {id: HOLD, ltl: G (req -> (req U ack) | G req)}]",
    "[{id: HOLD, ltl: G (req & !ack -> X req)}, {id: DROP, ltl: G F !req}]",
    "[{id: HOLD, ltl: G (req & !ack -> X req)}, {id: DROP, pattern: response, trigger: req, response: '!req'}]",
    "[{id: DROP, ltl: G ((req & !ack -> X req) & F !req)}]",
    "[{id: DROP, ltl: G (req -> (ack | X req) & F !req)}]",
    "[{id: HOLD, ltl: G (req & !ack -> X req)}, {id: DROP, ltl: G F rises(req)}]",
    "[{id: HOLD, ltl: G (st = busy -> (req <-> X req))}, {id: DROP, ltl: G F req & G F !req}]",
    "[{id: DROP, ltl: '!(F (req & !ack & X !req) | F G req)'}]",
    "[{id: DROP, ltl: 'G (req & !ack -> X req) & G F [0, 4] !req'}]",
];

/// The model with each of the ways to leave `req` to the environment.
fn with_any_request(model: &str) -> [String; 5] {
    [
        model.to_string(),
        model.replace("VAR req : boolean;", "IVAR req : boolean; VAR"),
        format!("{model}ASSIGN next(req) := {{TRUE, FALSE}};"),
        format!("{model}IVAR pin : boolean; ASSIGN next(req) := pin;"),
        format!("{model}VAR write : boolean; INVAR write -> req"),
    ]
}

const ANSWERED: &str = "requirements:
    - {id: A, pattern: response, trigger: st = busy, response: ack}
    - {id: B, pattern: response, trigger: st = busy, response: ack, within: 9}
    - {id: C, pattern: response, trigger: st = busy, response: st = idle, within: [2, 9]}
    - {id: D, pattern: recurrence, condition: st = idle}
    - {id: E, ctl: AG (st = busy -> AF ack)}";

#[test]
fn assumptions_that_clash_hide_no_server_that_stops_answering() {
    for fault in ["{done, crash}", "{done, busy}"] {
        for model in with_any_request(&SERVER.replace("{done, crash};", &format!("{fault};"))) {
            for assumptions in IMPATIENT {
                let output = verify(&model, &format!("assume: {assumptions}\n{ANSWERED}"));
                let case = format!("{model}{assumptions}: {}", output.stdout);

                assert!(!output.each("verdict").contains(&json!("holds")), "{case}");
                if output.verdict_of("A") == "unknown" {
                    assert!(output.each("reason")[0].as_str().unwrap().contains("DROP"), "{case}");
                }
            }
        }
    }
}

#[test]
fn data_that_stays_while_it_waits_clashes_with_data_that_keeps_changing() {
    let catalog = "assume:
    - {id: STABLE, ltl: G (st = busy -> next(data) = data)}
    - {id: VARIES, ltl: G F data = 0 & G F data = 2}
requirements: [{id: A, pattern: response, trigger: st = busy, response: ack}]";
    for (server, verdict) in [("{done, busy};", "unknown"), ("done;", "holds")] {
        let output = verify(&format!("{}VAR data : 0..2;", SERVER.replace("{done, crash};", server)), catalog);
        assert_eq!(output.verdict_of("A"), verdict, "{}", output.stdout);
    }
}

#[test]
fn a_clash_is_found_through_inputs_that_are_tied() {
    let registered = "IVAR pin : boolean; ASSIGN next(req) := pin;";
    for (tie, assumptions) in [
        ("VAR wait : boolean;", &["G (st = busy -> wait)", "G !(req & wait)", "G F req"][..]),
        ("VAR wait : boolean; INVAR !(req & wait)", &["G (st = busy -> wait)", "G F req"]),
        (registered, &["G (req & !ack -> X req)", "G F !pin"]),
        (registered, &["G (st = busy -> !pin)", "G F req"]),
    ] {
        let entries: Vec<String> =
            (0..).zip(assumptions).map(|(id, ltl)| format!("{{id: E{id}, ltl: '{ltl}'}}")).collect();
        let requirement = "{id: A, pattern: response, trigger: st = busy, response: st = idle}";
        let catalog = format!("assume: [{}]\nrequirements: [{requirement}]", entries.join(", "));
        for (server, verdict) in [("{done, busy};", "unknown"), ("done;", "holds")] {
            let output = verify(&format!("{}{tie}", SERVER.replace("{done, crash};", server)), &catalog);
            assert_eq!(output.verdict_of("A"), verdict, "{catalog}: {}", output.stdout);
        }
    }
}

#[test]
fn a_wait_that_the_design_could_end_is_trusted() {
    let model = SERVER.replace("{done, crash};", "{done, busy};");
    for (fairness, assumption) in [
        ("FAIRNESS ack | !req", ""),
        ("COMPASSION (req, ack)", ""),
        ("", "{id: E, ltl: G F req -> G F ack}"),
        ("", "{id: E, ltl: G (req -> F st != busy)}"),
    ] {
        let catalog = format!(
            "assume: [{{id: HOLD, ltl: G (req & !ack -> X req)}}, {assumption}]
requirements: [{{id: A, pattern: response, trigger: req, response: st = idle}}]"
        );
        let output = verify(&format!("{model}{fairness}"), &catalog);
        assert_eq!(output.code, 0, "{fairness}{assumption}: {}", output.stdout);
    }
}

#[test]
fn fairness_of_an_input_can_clash_with_an_assumption() {
    let catalog = "assume: [{id: HOLD, ltl: G (req & !ack -> X req)}]
requirements: [{id: A, pattern: response, trigger: st = busy, response: ack}]";
    for (server, verdict) in [("{done, busy};", "unknown"), ("done;", "holds")] {
        for fairness in ["FAIRNESS !req", "COMPASSION (req, !req)"] {
            let output = verify(&format!("{}{fairness}", SERVER.replace("{done, crash};", server)), catalog);
            assert_eq!(output.verdict_of("A"), verdict, "{fairness}: {}", output.stdout);
            assert!(!output.stdout.contains("internal error"), "{fairness}: {}", output.stdout);
        }
    }
}

#[test]
fn assumptions_that_can_clash_leave_a_sound_server_its_passes() {
    let more = "
    - {id: F, pattern: possible, from: TRUE, condition: st = busy}
    - {id: G, pattern: absence, condition: st = crash}";
    for model in with_any_request(&SERVER.replace("{done, crash};", "done;")) {
        for assumptions in IMPATIENT {
            let output = verify(&model, &format!("assume: {assumptions}\n{ANSWERED}{more}"));
            let case = format!("{model}{assumptions}: {}", output.stdout);

            // That `ack` comes at all can follow from the assumptions alone.
            for verdict in output.each("verdict") {
                assert!(verdict == "holds" || verdict == "vacuous", "{case}");
            }
            assert_eq!(output.verdict_of("B"), "holds", "{case}");
        }
    }
}

#[test]
fn a_clash_in_which_the_design_has_no_say_leaves_no_doubt() {
    let model = "MODULE main IVAR turn : {a, b, none}; VAR served : boolean; ASSIGN next(served) := turn = a;";
    let catalog = "assume:
    - {id: E, pattern: recurrence, condition: turn = a, every: 3}
    - {id: F, pattern: recurrence, condition: turn = b, every: 3}
requirements: [{id: A, pattern: recurrence, condition: served, every: 5}]";
    let output = verify(model, catalog);

    assert_eq!(output.code, 0, "{}", output.stdout);
}

#[test]
fn a_clash_hides_no_failure_that_comes_whichever_assumption_gives_way() {
    let model = format!("{SERVER}VAR t : 0..7; ASSIGN init(t) := 0; next(t) := st = crash & t < 7 ? t + 1 : t;");
    let requirements = "requirements:
        - {id: A, pattern: absence, condition: t = 7}
        - {id: B, ltl: G (st = crash & req -> X req)}
        - {id: C, ltl: G (st = busy -> req)}";
    for hold in ["X req", "next(req)"] {
        let assumptions = IMPATIENT[0].replace("X req", hold);
        let output = verify(&model, &format!("assume: {assumptions}\n{requirements}"));

        assert_eq!(output.each("verdict"), ["unknown", "vacuous", "holds"], "{}", output.stdout);
        assert_eq!(column(&output.each("trace")[0], "t").last().unwrap(), 7);
    }
}

#[test]
fn what_is_left_waiting_at_an_impasse_does_not_hold() {
    let assume = "assume: [{id: E0, ltl: 'G (st = busy -> F [0, 3] st = done)'}]";
    let undecided = "
    - {id: F, ctl: AG EF st = idle}
    - {id: G, ltl: G F H st != crash}
    - {id: H, ctl: EF AG st != crash}";
    let met = "
    - {id: I, pattern: response, trigger: st = done, response: st = idle}
    - {id: K, pattern: possible, from: st = busy, condition: ack}
    - {id: L, pattern: possible, from: TRUE, condition: st = idle | st = crash}";
    let output = verify(SERVER, &format!("{assume}\n{ANSWERED}{undecided}{met}"));

    for id in ["A", "B", "C", "D", "E", "F", "G", "H"] {
        assert_eq!(output.verdict_of(id), "unknown", "{id}: {}", output.stdout);
        assert_eq!(column(&result_of(&output.json(), id)["trace"], "st").last().unwrap(), "crash");
    }
    for id in ["I", "K", "L"] {
        assert_eq!(output.verdict_of(id), "holds", "{id}: {}", output.stdout);
    }
}

#[test]
fn an_impasse_is_found_through_a_monitor_in_the_model() {
    let monitor = "VAR pending : boolean; withdrawn : boolean;
        ASSIGN init(pending) := FALSE; next(pending) := req & !ack;
          init(withdrawn) := FALSE; next(withdrawn) := pending & !req;";
    let catalog = "assume: [{id: HOLD, ltl: G !withdrawn}, {id: DROP, pattern: duration, condition: req, at_most: 4}]
requirements: [{id: A, pattern: response, trigger: st = busy, response: ack}]";
    for (server, verdict) in [("{done, crash};", "unknown"), ("done;", "holds")] {
        let output = verify(&format!("{}{monitor}", SERVER.replace("{done, crash};", server)), catalog);
        assert_eq!(output.verdict_of("A"), verdict, "{}", output.stdout);
    }
}

#[test]
fn possible_is_decided_beside_an_assumption_that_is_settled_late() {
    let catalog = "assume: [{id: E, ltl: F G !req}]\nrequirements:
        - {id: A, pattern: possible, condition: ack}
        - {id: B, pattern: possible, from: st = done, condition: st = idle}
        - {id: C, pattern: possible, condition: st = crash & ack}
        - {id: D, pattern: possible, from: st = crash, condition: ack}";

    assert_eq!(verify(SERVER, catalog).each("verdict"), ["holds", "holds", "fails", "unknown"]);
}

#[test]
fn a_free_variable_that_leads_to_a_broken_assumption_is_no_impasse() {
    let model = "MODULE main VAR push : boolean; n : 0..3;
        ASSIGN init(n) := 0; next(n) := case n = 3 : 3; push : n + 1; TRUE : 0; esac;";
    let catalog = "assume: [{id: E, pattern: absence, condition: n = 3}]
requirements: [{id: A, pattern: response, trigger: n = 2, response: n = 0}]";
    let output = verify(model, catalog);

    assert_eq!(output.code, 0, "{}", output.stdout);
    assert!(!output.stdout.contains("every way on"));
}

#[test]
fn an_assumption_that_can_always_be_kept_gets_no_note() {
    for assumption in ["G (st = busy -> X ack)", "G !(req & ack)", "G (req -> next(req) | ack)", "F G !req"] {
        let output = verify(SERVER, &format!("assume: [{{id: E, ltl: '{assumption}'}}]\n{NO_CRASH}"));
        assert!(!output.stdout.contains("every way on"), "{assumption}: {}", output.stdout);
    }
}

#[test]
fn a_dead_end_is_a_problem_unless_an_assumption_breaks_first() {
    let requirement = "requirements: [{id: A, pattern: absence, condition: n = 2}]";
    for (assumption, verdict, kinds) in [
        ("G (n = 1 -> !push)", "holds", vec![]),
        ("G F n = 0", "fails", vec!["deadlock"]),
        ("G (n = 2 -> X n = 0)", "fails", vec!["deadlock"]),
    ] {
        let output = verify(RATCHET, &format!("assume: [{{id: E, ltl: '{assumption}'}}]\n{requirement}"));

        assert_eq!(output.verdict_of("A"), verdict, "{assumption}");
        assert_eq!(problems(&output), kinds, "{assumption}");
    }
}

#[test]
fn no_input_is_given_at_a_dead_end() {
    let catalog = "deadlocks: stutter\nrequirements:
        - {id: A, pattern: response, trigger: push, response: n > prev(n), within: 1}
        - {id: B, pattern: existence, condition: n = 0, scope: {after: n = 2}}";

    assert_eq!(verify(RATCHET, catalog).each("verdict"), ["holds", "fails"]);
}

#[test]
fn a_model_without_any_fair_run_has_no_trap() {
    let output = verify(&format!("{SERVER}FAIRNESS ack FAIRNESS st = crash"), NO_CRASH);

    assert_eq!(output.verdict_of("A"), "vacuous");
    assert_eq!(problems(&output), ["no_fair_path"]);
}

#[test]
fn a_model_that_can_get_trapped_is_not_handed_to_nusmv() {
    let model = format!("{SERVER}FAIRNESS ack");
    let folder = Folder::with(&[("m.smv", model), ("c.yaml", format!("model: m.smv\n{NO_CRASH}"))]);

    folder.specpat(&["compile", "c.yaml", "--with-model"]).assert_refused("trapped");
}

#[test]
fn a_failure_on_an_earlier_input_is_shown_in_full() {
    let catalog = "deadlocks: stutter\nrequirements: [{id: A, pattern: absence, condition: prev(push) & n = 1}]";
    let report = verify(RATCHET, catalog).json();
    let trace = &result_of(&report, "A")["trace"];

    assert!(column(trace, "n").ends_with(&[json!(1)]), "{trace}");
    for values in trace["conditions"].as_array().unwrap() {
        assert!(!values.to_string().contains("null"), "{trace}");
    }
}
