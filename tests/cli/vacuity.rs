//! Passes that prove nothing, and honest ones.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::oracle::{self, Lasso};
use crate::{Folder, Output, for_all, root, specpat, verify};

/// `req` is never true, and `slow` never exceeds 3.
const QUIET: &str = "MODULE main
    VAR req : boolean; ack : boolean; tick : boolean; speed : 0..120; n : 0..3; slow : 0..9; i : 0..2;
        cell : array 0..1 of boolean;
    ASSIGN init(req) := FALSE; next(req) := FALSE; init(n) := 0; next(n) := (n + 1) mod 4; slow := n;
        cell[0] := i = 1; cell[1] := i = 0;
    DEFINE lamp := tick & !ack; level := tick ? 100 : 0; safe := req -> ack; LIMIT := 120;";

fn on_quiet(entries: &[&str]) -> Output {
    let lines: String = entries.iter().enumerate().map(|(id, entry)| format!("  - {{id: R{id}, {entry}}}\n")).collect();
    verify(QUIET, &format!("requirements:\n{lines}"))
}

#[track_caller]
fn assert_all(verdict: &str, entries: &[&str]) {
    let report = on_quiet(entries).json();
    for (id, entry) in entries.iter().enumerate() {
        let result = crate::result_of(&report, &format!("R{id}"));
        assert_eq!(result["verdict"], verdict, "{entry}: {}", result["reason"]);
    }
}

#[test]
fn an_idle_premise_is_found_in_any_spelling() {
    assert_all(
        "vacuous",
        &[
            "pattern: universality, condition: '!req | ack'",
            "pattern: absence, condition: req & !ack",
            "pattern: absence, condition: '!(req -> ack)'",
            "pattern: universality, condition: tick -> (req -> ack)",
            "pattern: universality, condition: (req -> ack) & (lamp -> tick)",
            "pattern: universality, condition: tick | (req -> ack)",
            "pattern: universality, when: n = 0, condition: n = 3 -> ack, for: 3",
            "pattern: universality, condition: n = 3 -> ack, scope: {while: n < 3}",
            "pattern: universality, condition: 'tick ? (req -> ack) : n >= slow'",
            "pattern: response, trigger: tick, response: req -> ack",
            "pattern: possible, condition: req -> ack",
            "ltl: G (req -> F ack) & G (n = 1 -> X n = 2)",
            "ltl: G (tick -> G (req -> F ack))",
            "ltl: (G F tick) -> G (req -> F ack)",
            "ltl: G (n = 0 -> X (n = 2 -> ack))",
            "ltl: (n = 3 -> ack) U n = 2",
            "ltl: G (!req | F ack)",
            "ltl: G req -> F ack",
            "pattern: universality, condition: (req & ack) = FALSE",
            "pattern: absence, condition: prev(slow) = 7 & slow = 0",
            "pattern: absence, condition: slow = 7 & next(slow) = 0",
            "ltl: G (slow != 7 | X slow != 0)",
            "ctl: AG !(slow = 7 & EX slow = 0)",
            "ctl: '!EF (req & EG !ack)'",
            "ltl: G slow = n, ctl: AG (req -> AF ack)",
        ],
    );
}

#[test]
fn an_entry_that_no_design_could_break_is_vacuous() {
    assert_all(
        "vacuous",
        &[
            "pattern: absence, condition: speed > 1200",
            "pattern: absence, condition: speed > LIMIT",
            "pattern: response, trigger: tick, response: tick",
            "pattern: bounded_existence, condition: req, at_least: 0",
            "pattern: possible, condition: speed <= 120",
            "pattern: recurrence, condition: req, scope: {between: tick, and: ack}",
            "pattern: recurrence, condition: req, scope: {while: n < 2}",
            "pattern: recurrence, condition: req, every: 3, scope: {while: n < 2}",
        ],
    );
}

#[test]
fn an_own_pattern_has_the_premises_that_its_formula_shows() {
    let model = "MODULE main VAR a : boolean; b : boolean; idle : boolean; ASSIGN b := !a; idle := FALSE;";
    for (formula, first, second, verdict) in [
        ("(@p -> (!@R U (@q & !@R))) {{ W }} @R", "idle", "a", "vacuous"),
        ("(!@p | (!@R U (@q & !@R))) {{ W }} @R", "idle", "a", "vacuous"),
        ("(@p -> (@p {{ W }} (@q | @R))) {{ W }} @R", "idle", "a", "vacuous"),
        ("!@p {{ W }} (@q | @R)", "idle", "a", "vacuous"),
        ("!(@p & @q) {{ W }} @R", "a", "idle", "vacuous"),
        ("!(@p & @q) {{ W }} @R", "a", "b", "holds"),
        ("(@p -> !@q) {{ W }} @R", "a", "idle", "holds"),
        ("(!@p & !@q) {{ W }} @R", "idle", "idle", "holds"),
    ] {
        let header = "{# keys: {p: condition, q: condition} #}";
        let pattern = format!("{header}{{% if form == 'ltl' %}} {formula} {{% endif %}}");
        let entries = format!(
            "[{{id: A, pattern: own, p: {first}, q: {second}}},
              {{id: B, pattern: own, p: {first}, q: {second}, scope: {{after: a}}}}]"
        );
        let catalog = format!("{{model: m.smv, patterns: own.j2, requirements: {entries}}}");
        let folder = Folder::with(&[("m.smv", model), ("own.j2", &pattern), ("c.yaml", &catalog)]);

        let output = folder.specpat(&["verify", "c.yaml", "--format", "json"]);
        assert_eq!(output.each("verdict"), [verdict; 2], "{formula} of {first} and {second}");
    }
}

#[test]
fn honest_passes_stay_passes() {
    assert_all(
        "holds",
        &[
            "pattern: absence, condition: req",
            "pattern: absence, condition: req | slow > 5",
            "pattern: absence, condition: slow > 5 & slow < 8",
            "pattern: absence, condition: lamp & ack",
            "pattern: absence, condition: req & LIMIT > 0",
            "pattern: absence, condition: 'i < 2 & cell[i]'",
            "pattern: universality, when: tick, condition: '!req'",
            "pattern: universality, condition: level <= 100",
            "pattern: universality, condition: safe",
            "pattern: universality, condition: 'req ? (tick -> ack) : n = slow'",
            "pattern: response, trigger: req | n = 1, response: n = 2 | req",
            "pattern: response, trigger: req -> ack, response: n = 2",
            "pattern: recurrence, condition: n = 1, every: 2, scope: {while: n < 2}",
            "ltl: G (lamp -> tick) & G (n = 1 -> X n = 2)",
            "ltl: G F (!req | ack)",
            "pattern: absence, condition: prev(slow) = 1 & slow = 7",
            "pattern: absence, condition: slow = 1 & next(slow) = 7",
            "ctl: '!E [n != 1 U (n != 1 & slow = 2)]'",
            "ltl: ((n = 0 -> slow = 0) U n = 2) | G (n = 0 -> slow = 0)",
            "ltl: G slow = n, ctl: AG speed <= 120",
        ],
    );
}

#[test]
fn a_reason_names_the_idle_part_and_how_to_state_the_intent() {
    for (entry, words) in [
        ("pattern: absence, condition: req & !ack", ["`req` never holds", "name the trigger with `when`"]),
        ("pattern: universality, condition: slow < 5 | ack", ["`slow < 5` always holds", "forbid `!(slow < 5)` alone"]),
        (
            "ltl: G (tick -> X (req -> ack))",
            ["`req`, never holds where it is asked", "forbid `req` alone in that place"],
        ),
        ("ltl: '!(n = 1 & slow = 2)'", ["`n = 1` never holds on the first step", "`G (...)`"]),
        ("pattern: absence, condition: speed > 1200", ["`speed` is 0..120", "`expect: vacuous`"]),
        ("pattern: recurrence, condition: req, every: 9, scope: {while: n < 2}", ["before `req` is due", "Tighten"]),
    ] {
        let reason = on_quiet(&[entry]).each("reason").remove(0).to_string();
        assert!(words.iter().all(|words| reason.contains(words)), "{reason}");
    }
}

#[test]
fn what_is_assumed_is_not_proved() {
    let catalog = "assume: [{id: CALM, ltl: G !tick}]
requirements: [{id: A, pattern: absence, condition: tick}, {id: B, pattern: absence, condition: lamp}]";
    let output = verify(QUIET, catalog);

    assert_eq!(output.each("verdict"), ["vacuous", "holds"]);
    assert!(output.each("reason")[0].to_string().contains("the assumption CALM"));
    assert!(!output.stdout.contains("restated"));
}

#[test]
fn a_large_bound_does_not_leave_an_honest_pass_undecided() {
    assert_all(
        "holds",
        &[
            "pattern: recurrence, condition: n = 0, every: 28800, scope: {between: tick, and: ack}",
            "pattern: duration, condition: n = 0, at_most: 28800, scope: {before: ack}",
            "pattern: response, trigger: n = 0, response: n = 0, within: [28800, 28800]",
        ],
    );
}

#[test]
fn possible_says_what_it_demands_and_of_which_state() {
    let model = "MODULE main FROZENVAR turbo : boolean; VAR speed : 0..2; other : boolean;
        ASSIGN init(speed) := 0; next(speed) := turbo ? 2 : 1;";
    let output = verify(model, "requirements: [{id: A, pattern: possible, condition: speed = 2}]");
    let reason = output.each("reason")[0].to_string();

    assert!(reason.contains("every initial state") && reason.contains("`turbo = FALSE`, `speed = 0`."), "{reason}");
}

#[test]
fn a_scope_on_an_input_is_not_said_to_close() {
    let model = "MODULE main IVAR enable : boolean; VAR done : boolean; ASSIGN done := FALSE; TRANS enable";
    for scope in ["{while: enable}", "{while: enable, end: included}"] {
        let entry = format!("{{id: A, pattern: existence, condition: done, within: 3, scope: {scope}}}");
        let output = verify(model, &format!("requirements: [{entry}]"));

        assert_eq!(output.each("reason"), ["The scope opened at step 0; `done` did not come by step 3."]);
        assert!(!output.stdout.contains("closes"), "{}", output.stdout);
    }
}

/// The entries' verdicts on a model, with more keys for the catalog.
fn verdicts(folder: Folder, model: &str, mut catalog: Value, entries: &[Value]) -> Vec<Value> {
    let mut entries = entries.to_vec();
    for (id, entry) in entries.iter_mut().enumerate() {
        entry["id"] = json!(id);
    }
    catalog["model"] = json!("m.smv");
    catalog["requirements"] = json!(entries);

    let folder = folder.and("m.smv", model).and("c.yaml", catalog.to_string());
    folder.specpat(&["verify", "c.yaml", "--format", "json"]).each("verdict")
}

fn no_files() -> Folder {
    Folder::with::<&str>(&[])
}

/// The oracle's model, with a variable in place of each DEFINE.
fn with_variables(model: &str) -> String {
    model.replace(
        "DEFINE ",
        "VAR p : boolean; q : boolean; r : boolean; s : boolean; t : boolean; u : boolean; z : boolean; ASSIGN ",
    )
}

fn literals() -> impl Strategy<Value = Vec<String>> {
    let atoms = Just(vec!["p", "s", "t"]).prop_shuffle();
    let forms = vec(select(&["A", "!A", "rises(A)", "falls(A)", "prev(A)"][..]), 3);
    (atoms, forms)
        .prop_map(|(atoms, forms)| atoms.iter().zip(forms).map(|(atom, form)| form.replace('A', atom)).collect())
}

fn scopes() -> impl Strategy<Value = Value> {
    select(vec![
        json!("global"),
        json!({"after": "q"}),
        json!({"before": "r", "end": "included"}),
        json!({"between": "q", "and": "r"}),
        json!({"while": "q", "start": "excluded"}),
    ])
}

/// Ways to forbid three conditions together, which must all get one verdict.
fn spellings(literals: &[String], scope: &Value) -> Vec<Value> {
    let [a, b, c] = literals else { unreachable!("three literals are drawn") };
    let spelled = [
        ("absence", format!("{a} & {b} & {c}")),
        ("absence", format!("{c} & ({b} & {a})")),
        ("absence", format!("!(!{a} | !{b}) & {c}")),
        ("universality", format!("!({a} & {b} & {c})")),
        ("universality", format!("!{a} | !{b} | !{c}")),
        ("universality", format!("!{a} | ({b} -> !{c})")),
    ];
    spelled.map(|(pattern, condition)| json!({"pattern": pattern, "condition": condition, "scope": scope})).into()
}

#[test]
fn no_respelling_changes_a_verdict() {
    let seen = RefCell::new(BTreeSet::new());
    for_all(10, (vec(oracle::lassos(), 1..=2), vec((literals(), scopes()), 8)), |(runs, drawn)| {
        let families: Vec<_> = drawn.iter().map(|(literals, scope)| spellings(literals, scope)).collect();
        let entries = families.concat();
        let model = oracle::smv(&runs);
        let plain = verdicts(no_files(), &model, json!({}), &entries);
        for family in plain.chunks(families[0].len()) {
            prop_assert!(family.iter().all(|verdict| *verdict == family[0]), "{family:?}");
            seen.borrow_mut().insert(family[0].to_string());
        }

        prop_assert_eq!(&verdicts(no_files(), &with_variables(&model), json!({}), &entries), &plain);

        let mut defines = json!({});
        let mut named = entries.clone();
        for (number, entry) in named.iter_mut().enumerate() {
            defines[format!("d{number}")] = std::mem::replace(&mut entry["condition"], json!(format!("d{number}")));
        }
        prop_assert_eq!(&verdicts(no_files(), &model, json!({"define": defines}), &named), &plain);
        Ok(())
    });
    assert_eq!(seen.into_inner().len(), 3, "each verdict occurs");
}

#[test]
fn a_copy_of_a_pattern_behaves_like_it() {
    let bodies = [
        json!({"pattern": "absence", "condition": "p & s & t"}),
        json!({"pattern": "universality", "condition": "p & s -> t"}),
        json!({"pattern": "universality", "when": "rises(u)", "for": 2, "condition": "p | s | t"}),
        json!({"pattern": "response", "trigger": "u", "response": "p & s -> t", "within": 1}),
        json!({"pattern": "precedence", "effect": "u", "cause": "p & s -> t"}),
        json!({"pattern": "recurrence", "condition": "p | s", "every": 3}),
    ];
    let names: BTreeSet<&str> = bodies.iter().map(|body| body["pattern"].as_str().unwrap()).collect();

    // The copies have no `roles`, as those of the first release had none.
    let mut files = Vec::new();
    for name in names {
        let text = std::fs::read_to_string(root().join(format!("patterns/{name}.j2"))).unwrap();
        assert_eq!(specpat(&["patterns", name]).stdout.trim(), text.trim());
        let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with("roles:")).collect();
        files.push((format!("own/my_{name}.j2"), lines.join("\n")));
    }
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text)).collect();

    for_all(4, (vec(oracle::lassos(), 1..=2), vec(scopes(), 4)), |(runs, scopes)| {
        let mut entries = Vec::new();
        for scope in &scopes {
            for body in &bodies {
                let mut entry = body.clone();
                entry["scope"] = scope.clone();
                entries.push(entry.clone());
                entry["pattern"] = json!(format!("my_{}", body["pattern"].as_str().unwrap()));
                entries.push(entry);
            }
        }

        let found = verdicts(Folder::with(&files), &oracle::smv(&runs), json!({"patterns": "own"}), &entries);
        for (pair, entries) in found.chunks(2).zip(entries.chunks(2)) {
            prop_assert_eq!(&pair[0], &pair[1], "{}", entries[0]);
        }
        Ok(())
    });
}

/// A formula with its meaning on a run, stated with no help from the product.
#[derive(Clone, Debug)]
enum Ltl {
    /// An atom under an edge, or under none.
    Atom(&'static str, char),
    /// `next` of such an atom.
    NextAtom(&'static str, char),
    Unary(&'static str, Box<Ltl>),
    Binary(&'static str, Box<Ltl>, Box<Ltl>),
    Choice(bool, Box<[Ltl; 3]>),
}

/// The drawn formulas have settled into the run's loop by this step.
const SETTLED: usize = 60;

fn formulas() -> impl Strategy<Value = Ltl> {
    let edges = || select(&["", "rises", "falls", "changes", "prev"][..]);
    let atoms = || select(&['p', 'q', 'r'][..]);
    let leaves = prop_oneof![
        3 => (edges(), atoms()).prop_map(|(edge, atom)| Ltl::Atom(edge, atom)),
        1 => (edges(), atoms()).prop_map(|(edge, atom)| Ltl::NextAtom(edge, atom)),
    ];
    leaves.prop_recursive(3, 10, 3, |inner| {
        let unary = select(&["!", "X", "F", "G", "Y", "Z", "O", "H", "F [1,2]", "G [0,2]", "O [1,2]", "H [0,2]"][..]);
        let binary = select(&["&", "|", "->", "<->", "xor", "U", "V", "S", "T"][..]);
        prop_oneof![
            3 => (unary, inner.clone()).prop_map(|(op, a)| Ltl::Unary(op, a.into())),
            3 => (binary, inner.clone(), inner.clone()).prop_map(|(op, a, b)| Ltl::Binary(op, a.into(), b.into())),
            1 => (any::<bool>(), [inner.clone(), inner.clone(), inner]).prop_map(|(is_case, parts)| Ltl::Choice(is_case, parts.into())),
        ]
    })
}

impl Ltl {
    fn text(&self) -> String {
        match self {
            Ltl::Atom(edge, atom) => format!("{edge}({atom})"),
            Ltl::NextAtom(edge, atom) => format!("next({edge}({atom}))"),
            Ltl::Unary(op, a) => format!("({op} {})", a.text()),
            Ltl::Binary(op, a, b) => format!("({} {op} {})", a.text(), b.text()),
            Ltl::Choice(is_case, parts) => {
                let [guard, then, otherwise] = parts.each_ref().map(Ltl::text);
                if *is_case {
                    format!("case {guard} : {then}; TRUE : {otherwise}; esac")
                } else {
                    format!("({guard} ? {then} : {otherwise})")
                }
            }
        }
    }

    /// Its value on each step up to `SETTLED`, and on one more turn of the loop.
    fn values(&self, run: &Lasso) -> Vec<bool> {
        let period = run.steps.len() - run.loop_start;
        let length = SETTLED + period;
        let fold = |step: usize| if step < length { step } else { SETTLED + (step - SETTLED) % period };
        let ahead = |step: usize| (step..step + length).map(fold);
        let each = |value: &dyn Fn(usize) -> bool| (0..length).map(value).collect();

        match self {
            Ltl::Atom(edge, atom) => each(&|step| edge_holds(run, edge, *atom, step)),
            Ltl::NextAtom(edge, atom) => each(&|step| edge_holds(run, edge, *atom, step + 1)),
            Ltl::Choice(_, parts) => {
                let [guard, then, otherwise] = parts.each_ref().map(|part| part.values(run));
                each(&|step| if guard[step] { then[step] } else { otherwise[step] })
            }
            Ltl::Unary(op, a) => {
                let a = a.values(run);
                each(&|step| match *op {
                    "!" => !a[step],
                    "X" => a[fold(step + 1)],
                    "F" => ahead(step).any(|at| a[at]),
                    "G" => ahead(step).all(|at| a[at]),
                    "Y" => step > 0 && a[step - 1],
                    "Z" => step == 0 || a[step - 1],
                    "O" => a[..=step].contains(&true),
                    "H" => !a[..=step].contains(&false),
                    "F [1,2]" => ahead(step + 1).take(2).any(|at| a[at]),
                    "G [0,2]" => ahead(step).take(3).all(|at| a[at]),
                    "O [1,2]" => a[step.saturating_sub(2)..step].contains(&true),
                    "H [0,2]" => !a[step.saturating_sub(2)..=step].contains(&false),
                    _ => unreachable!("`{op}` is not drawn"),
                })
            }
            Ltl::Binary(op, a, b) => {
                let (a, b) = (a.values(run), b.values(run));
                each(&|step| match *op {
                    "&" => a[step] && b[step],
                    "|" => a[step] || b[step],
                    "->" => !a[step] || b[step],
                    "<->" => a[step] == b[step],
                    "xor" => a[step] != b[step],
                    "U" => ahead(step).find(|&at| b[at] || !a[at]).is_some_and(|at| b[at]),
                    "V" => ahead(step).find(|&at| a[at] || !b[at]).is_none_or(|at| b[at]),
                    "S" => (0..=step).rfind(|&at| b[at] || !a[at]).is_some_and(|at| b[at]),
                    "T" => (0..=step).rfind(|&at| a[at] || !b[at]).is_none_or(|at| b[at]),
                    _ => unreachable!("`{op}` is not drawn"),
                })
            }
        }
    }
}

fn edge_holds(run: &Lasso, edge: &str, atom: char, step: usize) -> bool {
    let condition = if edge.is_empty() { atom.to_string() } else { format!("{edge}({atom})") };
    run.holds(&json!(condition), step)
}

#[test]
fn edges_are_read_at_their_own_step_under_every_operator() {
    for_all(10, (oracle::lassos(), vec(formulas(), 40)), |(run, formulas)| {
        let mut entries = Vec::new();
        let mut expected = Vec::new();
        for formula in &formulas {
            for (step, lead) in ["", "X X X "].into_iter().map(|lead| (lead.len() / 2, lead)) {
                entries.push(json!({"ltl": format!("{lead}{}", formula.text())}));
                expected.push(formula.values(&run)[step]);
            }
        }

        let found = verdicts(no_files(), &oracle::smv(std::slice::from_ref(&run)), json!({}), &entries);
        for ((verdict, holds), entry) in found.iter().zip(expected).zip(&entries) {
            let is_right = if holds { verdict == "holds" || verdict == "vacuous" } else { verdict == "fails" };
            prop_assert!(is_right, "{entry} is {verdict}");
        }
        Ok(())
    });
}
