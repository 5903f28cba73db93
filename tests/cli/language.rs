//! Corners of the SMV language. The verdicts in the fixtures are NuSMV's, except where they say `differs`.

use serde_json::{Value, json};

use crate::{check, fixture, specpat};

/// The answer as NuSMV gives it: true, false, or the value of a COMPUTE.
fn as_nusmv(result: &Value) -> Value {
    match result["verdict"].as_str() {
        Some("holds" | "vacuous") => json!(true),
        Some("fails") => json!(false),
        Some(other) => json!(other),
        None => result["value"].clone(),
    }
}

/// NuSMV prints a count to six digits.
fn rounded(count: &Value) -> String {
    format!("{:.5e}", count.as_str().unwrap().parse::<f64>().unwrap())
}

#[test]
fn every_corner_gets_its_verdicts_or_a_placed_error() {
    for case in fixture("language/expected.json") {
        let file = case["file"].as_str().unwrap();
        let output = specpat(&["check", &format!("tests/fixtures/language/{file}"), "--reachable", "--format", "json"]);

        if case["error"].is_string() {
            output.assert_refused(&format!("{file}:"));
            for text in case["says"].as_array().unwrap() {
                output.assert_refused(text.as_str().unwrap());
            }
            continue;
        }

        let report = output.json();
        let answers: Value = report["results"].as_array().unwrap().iter().map(as_nusmv).collect();
        assert_eq!(answers, case["verdicts"], "{file}");
        if let Some(count) = case.get("reachable").filter(|count| !count.is_null()) {
            assert_eq!(rounded(&report["reachable_states"]), rounded(count), "{file}");
        }
        if let Some(code) = case.get("exit") {
            assert_eq!(output.code, *code, "{file}");
        }
    }
}

#[test]
fn an_error_names_the_slip_and_the_fix() {
    let cases = [
        ("INVARSPEC a->b", "put a space before the arrow"),
        ("INVARSPEC n-1 < 2", "write `n - 1`"),
        ("ASSIGN init(a) := 0;", "write `FALSE`"),
        ("INIT True", "`TRUE`"),
        ("LTLSPEC a R b", "release is written `V`"),
        ("VAR count : boolean;", "`count` is a reserved word"),
        ("VAR way : {N, S};", "`S` is a reserved word"),
        ("ASSIGN next(n) := case n = 0 : 1; n = 1 : 2; n = 3 : 0; esac;", "no arm of this `case` applies when n = 2"),
        ("ASSIGN next(n) := n + 1;", "is assigned 4 when n = 3"),
        ("VAR k : integer;", "use a range"),
        ("VAR k : real;", "use a range"),
        ("VAR k : clock;", "only nuXmv"),
        ("INVARSPEC a && b", "`&`"),
        ("INVARSPEC n == 1", "equality is written `=`"),
        ("VAR k : boolean\nVAR j : boolean;", "a `;` is missing"),
        ("LTLSPEC AG a", "leave out the `A`"),
    ];
    for (line, advice) in cases {
        let output = check(format!("MODULE main\nVAR a : boolean; b : boolean; n : 0..3;\n{line}\n"), &[]);

        output.assert_refused(advice);
        output.assert_refused("m.smv:3");
    }

    check("@TIME_DOMAIN continuous\nMODULE main\n", &[]).assert_refused("timed models belong to nuXmv");
}

#[test]
fn all_errors_of_a_file_come_in_one_run() {
    let bad_syntax = "ASSIGN init(a) := (;\n  next(a) := a a;\nSPEC AG";
    let bad_names_and_types = "ASSIGN init(a) := 3;\n  next(a) := b;\nSPEC AG a + 1";

    for lines in [bad_syntax, bad_names_and_types] {
        let output = check(format!("MODULE main VAR a : boolean;\n{lines}\n"), &[]);
        for line in 2..=4 {
            output.assert_refused(&format!("m.smv:{line}:"));
        }
    }
}

#[test]
fn line_ends_byte_order_marks_and_foreign_comments_make_no_difference() {
    let text = "MODULE main -- COMMENT\nVAR a : boolean;\nINIT a -- COMMENT\nSPEC a\nSPEC AG a\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let foreign = text.split("COMMENT").map(str::as_bytes).collect::<Vec<_>>().join(&b"T\xfcr \x82\xa0"[..]);

    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        utf16,
        foreign,
    ] {
        assert_eq!(check(bytes, &[]).each("verdict"), ["holds", "fails"]);
    }
}

#[test]
fn a_variable_with_one_value_is_a_constant() {
    let model = "MODULE main VAR rows : 2..2; y : 0..rows; grid : array 0..rows of boolean;
        INVARSPEC y <= 2 INVARSPEC y < rows";

    assert_eq!(check(model, &[]).each("verdict"), ["holds", "fails"]);
}

#[test]
fn psl_operators_mean_what_their_ltl_does() {
    let pairs = [
        ("a until b", "(a U b) | G a"),
        ("a until!_ b", "a U (a & b)"),
        ("a before! b", "!b U (a & !b)"),
        ("next_e[1:2](a)", "X a | X X a"),
        ("next_event!(a)[2](b)", "!a U (a & X (!a U (a & b)))"),
        ("never {a; b}", "G !(a & X b)"),
        ("{a[*2]} |=> {b[+]; a}!", "a & X a -> X X (b & X (b U a))"),
        ("{{a; b} && {b; b}}(a)", "a & b & X b -> X a"),
        ("forall k in boolean : F (a = k)", "F a & F !a"),
    ];

    let mut properties = String::new();
    for (number, (psl, ltl)) in pairs.iter().enumerate() {
        properties += &format!("PSLSPEC NAME psl{number} := {psl};\nLTLSPEC NAME ltl{number} := {ltl}\n");
    }

    for run in (0..=u8::MAX).step_by(7) {
        let output = check(model_of_run(run) + &properties, &[]);
        for (number, (psl, _)) in pairs.iter().enumerate() {
            let found = output.verdict_of(&format!("psl{number}"));
            let expected = output.verdict_of(&format!("ltl{number}"));
            assert_eq!(found, expected, "{psl} on run {run}");
        }
    }
}

/// A run of four steps that then stands still. The low four bits of `run` give `a` at each step, and the next four `b`.
fn model_of_run(run: u8) -> String {
    let signal = |bits: u8| {
        let mut arms = String::new();
        for step in 0..4 {
            let value = if bits >> step & 1 == 1 { "TRUE" } else { "FALSE" };
            arms += &format!("n = {step} : {value}; ");
        }
        format!("case {arms}esac")
    };
    format!(
        "MODULE main VAR n : 0..3; ASSIGN init(n) := 0; next(n) := min(n + 1, 3); DEFINE a := {}; b := {};\n",
        signal(run),
        signal(run >> 4)
    )
}
