//! Corners of the SMV language. The verdicts in the fixtures are NuSMV's, except where they say `differs`.

use serde_json::{Value, json};

use crate::{Folder, fixture, specpat};

#[test]
fn every_corner_gets_its_verdicts_or_a_placed_error() {
    for case in fixture("language/expected.json") {
        let file = case["file"].as_str().unwrap();
        let output = specpat(&["check", &format!("tests/fixtures/language/{file}"), "--reachable", "--format", "json"]);
        if case["either"] == true {
            assert!(output.code <= 2, "{file}: {}", output.stderr);
        } else if case["error"].is_string() {
            assert!(output.code == 2 && output.stderr.contains(&format!("{file}:")), "{file}: {}", output.stderr);
        } else {
            let as_nusmv =
                |(verdict, value): (Value, Value)| if verdict.is_null() { value } else { json!(verdict != "fails") };
            let found: Vec<Value> =
                output.each("verdict").into_iter().zip(output.each("value")).map(as_nusmv).collect();
            assert!(!output.each("verdict").contains(&json!("unknown")), "{file}");
            assert_eq!(json!(found), case["verdicts"], "{file}");
            let count = |text: &Value| text.as_str().map(|text| format!("{:.5e}", text.parse::<f64>().unwrap()));
            assert!(
                case["reachable"].is_null() || count(&output.json()["reachable_states"]) == count(&case["reachable"]),
                "{file}"
            );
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
        let output =
            Folder::with(&[("m.smv", format!("MODULE main\nVAR a : boolean; b : boolean; n : 0..3;\n{line}\n"))])
                .specpat(&["check", "m.smv"]);
        assert!(
            output.code == 2 && output.stderr.contains("m.smv:3") && output.stderr.contains(advice),
            "{line}:\n{}",
            output.stderr
        );
    }
    let timed = Folder::with(&[("m.smv", "@TIME_DOMAIN continuous\nMODULE main\n")]).specpat(&["check", "m.smv"]);
    assert!(timed.code == 2 && timed.stderr.contains("timed models belong to nuXmv"), "{}", timed.stderr);
}

#[test]
fn all_errors_of_a_file_come_in_one_run() {
    for model in
        ["ASSIGN init(a) := (;\n  next(a) := a a;\nSPEC AG", "ASSIGN init(a) := 3;\n  next(a) := b;\nSPEC AG a + 1"]
    {
        let output =
            Folder::with(&[("m.smv", format!("MODULE main VAR a : boolean;\n{model}\n"))]).specpat(&["check", "m.smv"]);
        assert!((2..=4).all(|line| output.stderr.contains(&format!("m.smv:{line}:"))), "{}", output.stderr);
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
        assert_eq!(
            Folder::with(&[("m.smv", bytes)]).specpat(&["check", "m.smv", "--format", "json"]).each("verdict"),
            ["holds", "fails"]
        );
    }
}

#[test]
fn a_variable_with_one_value_is_a_constant() {
    let model = "MODULE main VAR rows : 2..2; y : 0..rows; grid : array 0..rows of boolean; INVARSPEC y <= 2 INVARSPEC y < rows";
    assert_eq!(
        Folder::with(&[("m.smv", model)]).specpat(&["check", "m.smv", "--format", "json"]).each("verdict"),
        ["holds", "fails"]
    );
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
    for (psl, ltl) in pairs {
        // Every run of four steps that then stands still, with the two properties as the test of each.
        for run in (0..256).step_by(7) {
            let value = |offset: usize| {
                (0..4)
                    .map(|step| format!("n = {step} : {};", ["FALSE", "TRUE"][run >> (offset + step) & 1]))
                    .collect::<String>()
            };
            let model = format!(
                "MODULE main VAR n : 0..3; ASSIGN init(n) := 0; next(n) := min(n + 1, 3);
                 DEFINE a := case {} esac; b := case {} esac; LTLSPEC {ltl} PSLSPEC {psl};",
                value(0),
                value(4)
            );
            let verdicts =
                Folder::with(&[("m.smv", model)]).specpat(&["check", "m.smv", "--format", "json"]).each("verdict");
            assert_eq!(verdicts[0], verdicts[1], "{psl} on run {run}");
        }
    }
}
