//! Each dialect, and where its tool is installed, through that tool.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::oracle::{self, Lasso};
use crate::{Folder, Output, tools};

const AWKWARD: &str = r#"signals: {req: boolean, Fault: boolean, door: [open, closed], n: -2..2, do: boolean, a.b: boolean, a_b: boolean}
requirements:
  - {id: R-1, text: "Calls */ are\nanswered \\", pattern: response, trigger: req, response: door = open}
  - {id: R 1, pattern: absence, condition: Fault & do & (a.b xor a_b)}
  - {id: "3", ctl: "AG (req -> AF (max(n, 1) = 2 | n in -2..-1))"}
  - {id: edge, pattern: response, trigger: changes(door), response: n < -1, within: [1, 2], scope: {before: do}}
  - {id: some, pattern: possible, condition: do}
"#;

fn compile(catalog: &str, arguments: &[&str]) -> Output {
    Folder::with(&[("c.yaml", catalog)]).specpat(&[&["compile", "c.yaml", "--dialect"], arguments].concat())
}

#[test]
fn every_entry_is_spelled_or_refused_by_line() {
    let refused = [
        ("nusmv", &[][..]),
        ("spot", &[7]),
        ("spin", &[7]),
        ("prism", &[]),
        ("uppaal", &[6]),
        ("pat", &[]),
        ("sva", &[7]),
        ("english", &[]),
    ];
    for (dialect, lines) in refused {
        let text = compile(AWKWARD, &[dialect]);
        let data = compile(AWKWARD, &[dialect, "--format", "json"]).json();
        let results = data["results"].as_array().unwrap();

        for result in results {
            let statement = result["statement"].as_str().unwrap();
            assert_eq!(statement.is_empty(), result["refused"].is_string(), "{dialect}: {result}");
            assert!(text.stdout.contains(statement), "{dialect}: {result}");
        }

        let reported: Vec<_> = (3..8).filter(|line| text.stderr.contains(&format!("c.yaml:{line}:"))).collect();
        assert_eq!(reported, lines, "{dialect}");
        assert_eq!(text.code, if lines.is_empty() { 0 } else { 2 });

        let names: BTreeSet<_> = results.iter().map(|result| result["name"].to_string()).collect();
        assert_eq!(names.len(), 5, "{dialect}");
        insta::assert_snapshot!(dialect, text.stdout);
    }
    assert_eq!(compile(AWKWARD, &["sva", "--format", "json"]).json()["renamed"], json!({"do": "do_", "a.b": "a_b_2"}));
}

#[test]
fn what_a_tool_cannot_say_exactly_is_refused() {
    for (dialect, rest, reason) in [
        ("spin", "signals: {w: 'unsigned word[4]'}\nrequirements: [{id: A, ltl: G w + w > w}]", "compute with words"),
        ("prism", "requirements: [{id: A, ltl: G n / 2 = 1}]", "cannot express `n / 2`"),
        ("pat", "requirements: [{id: A, pattern: existence, condition: a, within: 28800}]", "this bound"),
        ("sva", "requirements: [{id: A, ltl: G (a -> O b)}]", "look back"),
        ("spot", "requirements: [{id: A, ltl: G next(n) > n}]", "two steps"),
        ("uppaal", "requirements: [{id: A, ltl: G a, ctl: EF b}]", "both its `ltl` and its `ctl`"),
        ("uppaal", "assume: [{id: E, ltl: G F a}]\nrequirements: [{id: A, ltl: G b}]", "assumptions"),
        ("nusmv", "assume: [{id: E, ltl: G F a}]\nrequirements: [{id: A, ctl: EF b}]", "assumptions"),
    ] {
        let output = compile(rest, &[dialect]);
        assert!(
            output.code == 2 && output.stderr.contains(reason) && output.stdout.contains("LEFT OUT"),
            "{dialect}: {}",
            output.stderr
        );
    }
}

#[test]
fn an_operator_that_a_tool_lacks_is_rewritten() {
    for (dialect, formula, expected) in [
        ("spot", "a U[1,2] b", "a & X (b | (a & X b))"),
        ("spot", "G (a -> Y b)", "!a & G (X a -> b)"),
        ("spin", "G (a -> b)", "[] (!a || b)"),
        ("spin", "G[1,1] a", "!(X !a)"),
        ("spin", "abs(n) > 1", "((n < 0) && ((-n) > 1)) || (!(n < 0) && (n > 1))"),
        ("prism", "a V b", "P>=1 [ !(!a U !b) ]"),
        ("prism", "n in -1..1", "P>=1 [ (n >= (-1)) & (n <= 1) ]"),
        ("pat", "a xor F b", "!(a <-> (<> b))"),
        ("sva", "Z a", "!(!first_step && $past(!a))"),
        ("sva", "next(n) > n", "nexttime (n > $past(n))"),
    ] {
        let signals = json!({"a": "boolean", "b": "boolean", "n": "-2..2"});
        let catalog = json!({"signals": signals, "requirements": [{"id": "R", "ltl": formula}]});
        let output = compile(&catalog.to_string(), &[dialect, "--format", "json"]);
        assert_eq!(output.each("ltl"), [expected], "{dialect}: {formula}");
    }
}

#[test]
fn a_raw_formula_is_worded_or_else_quoted() {
    for (formula, expected) in [
        ("a -> O[1,2] b", "if `a` holds, then (at some step from 1 to 2 steps earlier, `b` holds)"),
        ("a V !b", "`!b` holds forever, or up to and including a step at which `a` holds"),
        ("G rises(F a)", "`G rises(F a)` holds"),
    ] {
        let catalog = json!({"requirements": [{"id": "R", "ltl": formula}]});
        let output = compile(&catalog.to_string(), &["english"]);
        assert_eq!(output.stdout, format!("R: At the start of every run: {expected}.\n"));
    }
}

#[test]
fn a_template_sees_the_compiled_catalog() {
    let folder = Folder::with(&[
        ("c.yaml", AWKWARD),
        ("t.j2", "{% for r in results[:1] %}{{ r.id }}@{{ r.line }}: {{ r.ltl }}{% endfor %}"),
        ("bad.j2", "\n{{ result.id }}"),
    ]);
    assert_eq!(
        folder.specpat(&["compile", "c.yaml", "--template", "t.j2"]).stdout,
        "R-1@3: G (req -> F (door = open))\n"
    );
    assert!(folder.specpat(&["compile", "c.yaml", "--template", "bad.j2"]).stderr.contains("bad.j2:2"));
}

/// Every `step`-th entry on a model of drawn runs, and whether each holds there.
fn sample(seed: u64, runs: usize, step: usize) -> (Vec<Lasso>, Folder, Vec<bool>) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let runs: Vec<_> = (0..runs).map(|_| Lasso::draw(random)).collect();
    let entries: Vec<_> = oracle::entries().into_iter().skip(seed as usize).step_by(step).collect();
    let holds = entries.iter().map(|entry| Lasso::verdict(entry, &runs) != "fails").collect();

    let model = oracle::smv(&runs) + "LTLSPEC NAME V1 := G FALSE\nMODULE unused\n";
    let catalog = json!({"model": "m.smv", "requirements": entries}).to_string();
    (runs, Folder::with(&[("m.smv", model), ("c.yaml", catalog)]), holds)
}

#[test]
fn the_whole_model_gives_our_verdicts() {
    let (_, folder, holds) = sample(1, 2, 1);
    let whole = folder.specpat(&["compile", "c.yaml", "--with-model"]).stdout;
    let folder = folder.and("whole.smv", whole);
    let output = folder.specpat(&["check", "whole.smv", "--format", "json"]);
    let number = |name: &str| name[1..].trim_end_matches("_ctl").parse::<usize>().unwrap() - 1;
    assert!(output.each("id").len() > holds.len());
    assert!(
        output
            .each("id")
            .iter()
            .zip(output.each("verdict"))
            .all(|(name, verdict)| (verdict == "holds") == holds[number(name.as_str().unwrap())])
    );
    if tools::has("NuSMV") {
        let script = "go\ncheck_property\nshow_property -F tabular\nquit\n";
        let listing = folder.and("script", script).tool("NuSMV", &["-dcx", "-source", "script", "whole.smv"]).stdout;
        let rows = listing.lines().map(str::trim).filter(|line| line.starts_with("[LTL") || line.starts_with("[CTL"));
        let verdicts: Vec<(&str, bool)> = rows
            .map(|row| (row.trim_end_matches(']').split_whitespace().last().unwrap(), row.contains("True")))
            .collect();
        assert_eq!(verdicts.len(), output.each("id").len());
        assert!(verdicts.iter().all(|&(name, truth)| truth == holds[number(name)]), "{listing}");
    }
}

#[test]
fn the_whole_model_has_the_assumptions_and_no_dead_end() {
    let folder = Folder::with(&[
        ("m.smv", "MODULE main VAR a : boolean;"),
        ("stuck.smv", "MODULE main VAR a : boolean; TRANS a"),
        (
            "c.yaml",
            "{model: m.smv, assume: [{id: E, pattern: recurrence, condition: a}], requirements: [{id: A, ctl: AF a}]}",
        ),
    ]);
    assert!(folder.specpat(&["compile", "c.yaml", "--with-model"]).stdout.contains("LTLSPEC NAME A_ := G F a -> F a"));
    assert!(
        folder.specpat(&["compile", "c.yaml", "--with-model", "--model", "stuck.smv"]).stderr.contains("can get stuck")
    );
}

#[test]
fn spot_gives_our_verdicts() {
    if !tools::has("ltlfilt") {
        return;
    }
    for seed in 0..3 {
        let (runs, folder, holds) = sample(seed, 1, 3);
        let letter = |step: &Vec<char>| {
            Vec::from_iter(
                "pqrstuz".chars().map(|atom| format!("{}{atom}", if step.contains(&atom) { "" } else { "!" })),
            )
            .join("&")
                + ";"
        };
        let (stem, cycle) = runs[0].steps.split_at(runs[0].loop_start);
        let word = format!(
            "{}cycle{{{}}}",
            String::from_iter(stem.iter().map(letter)),
            String::from_iter(cycle.iter().map(letter)).trim_end_matches(';')
        );
        let formulas = folder.specpat(&["compile", "c.yaml", "--dialect", "spot", "--format", "json"]).each("ltl");
        let folder = folder.and(
            "all.ltl",
            String::from_iter(formulas.iter().map(|formula| format!("{}\n", formula.as_str().unwrap()))),
        );
        let accepted = folder.tool("ltlfilt", &["all.ltl", "--accept-word", &word, "--format", "%L"]).stdout;
        assert_eq!(
            Vec::from_iter((1..=holds.len()).map(|line| accepted.lines().any(|found| found == line.to_string()))),
            holds
        );
    }
}

#[test]
fn spin_gives_our_verdicts() {
    if !tools::has("spin") {
        return;
    }
    let (runs, folder, holds) = sample(2, 1, 7);
    let (_, successors, atoms) = oracle::layout(&runs);
    let values = |at: usize| {
        String::from_iter(atoms.iter().map(|(atom, holding)| format!("{atom} = {}; ", holding.contains(&at))))
    };
    let moves = String::from_iter(
        successors
            .iter()
            .enumerate()
            .map(|(from, &to)| format!(":: d_step {{ at == {from} -> at = {to}; {} }}\n", values(to))),
    );
    let twin = format!(
        "byte at; bool {};\nactive proctype main() {{ do\n{moves}od }}\n",
        values(0).trim_end_matches("; ").replace(';', ",")
    );
    let claims = folder.specpat(&["compile", "c.yaml", "--dialect", "spin"]).stdout;
    assert!(claims.contains("\nltl ") && claims.contains("\nnever "));
    let awkward = "mtype = {open, closed}; typedef Pair { bool b }; Pair a; mtype door; bool req, Fault, do_, a_b; int n; init { skip }\n";
    let folder = folder
        .and("twin.pml", twin + &claims)
        .and("awkward.pml", awkward.to_string() + &compile(AWKWARD, &["spin"]).stdout);
    for (program, arguments) in [
        ("spin", &["-a", "awkward.pml"][..]),
        ("spin", &["-a", "twin.pml"]),
        ("cc", &["-DNOREDUCE", "-w", "-o", "pan", "pan.c"]),
    ] {
        let output = folder.tool(program, arguments);
        assert!(output.code == 0 && !output.stdout.contains("rror"), "{}{}", output.stdout, output.stderr);
    }
    let names = folder.specpat(&["compile", "c.yaml", "--dialect", "spin", "--format", "json"]).each("name");
    let pan = folder.0.path().join("pan");
    let verdict = |name: &Value| {
        folder.tool(pan.to_str().unwrap(), &["-a", "-w10", "-N", name.as_str().unwrap()]).stdout.contains("errors: 0")
    };
    assert_eq!(Vec::from_iter(names.iter().map(verdict)), holds);
}

fn everything(dialect: &str) -> [(String, usize); 2] {
    let entries = oracle::entries();
    [
        (compile(&json!({"requirements": entries}).to_string(), &[dialect]).stdout, entries.len()),
        (compile(AWKWARD, &[dialect]).stdout, 5),
    ]
}

#[test]
fn storm_reads_the_prism_properties() {
    if !tools::has_python("stormpy") {
        return;
    }
    let booleans =
        String::from_iter("p q r s t u z req Fault do a_b a_b_2".split(' ').map(|name| format!("{name} : bool;\n")));
    let program = format!(
        "mdp\nconst int open = 0; const int closed = 1;\nmodule m\n{booleans}door : [0..1]; n : [-2..2];\n[] true -> true;\nendmodule\n"
    );
    for (properties, count) in everything("prism") {
        let script = "import stormpy as s; print(len(s.parse_properties(open('p.props').read(), s.parse_prism_program('m.pm'))))";
        let output = Folder::with(&[("m.pm", &program), ("p.props", &properties)]).tool("python3", &["-c", script]);
        assert_eq!(output.stdout.trim(), count.to_string(), "{}", output.stderr);
    }
}

#[test]
fn slang_compiles_the_assertions() {
    if !tools::has_python("pyslang") {
        return;
    }
    for (module, count) in everything("sva") {
        let script = "import pyslang as p; c = p.ast.Compilation(); c.addSyntaxTree(p.syntax.SyntaxTree.fromFile('m.sv')); \
                      print(p.DiagnosticEngine.reportAll(c.sourceManager, [d for d in c.getAllDiagnostics() if d.isError()]), end='done')";
        let output = Folder::with(&[("m.sv", &module)]).tool("python3", &["-c", script]);
        assert_eq!(output.stdout, "done", "{}", output.stderr);
        assert_eq!(
            module.matches(": assert property").count() + module.matches("LEFT OUT: it speaks of several").count(),
            count
        );
    }
}

#[test]
fn the_assertions_take_a_clock_and_a_reset() {
    let flags = compile(AWKWARD, &["sva", "--clock", "aclk", "--reset", "!rst_n"]).stdout;
    assert!(flags.contains("input logic rst_n,") && flags.contains("@(posedge aclk) disable iff (!rst_n)"));
}
