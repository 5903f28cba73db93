//! What is not decided is `unknown`, and input that is too large is refused.

use std::fmt::Write;

use crate::{Folder, check};

/// No engine can tell within the life of a test that this counter never gets there, or that it does.
pub const ENDLESS: &str = "MODULE main IVAR i : boolean; VAR w : unsigned word[64]; a : boolean;
    ASSIGN init(w) := 0ud64_1; next(w) := w * w * 0ud64_6364136223846793005 + w + (i ? 0ud64_1442695040888963407 : 0ud64_7);
    SPEC AG EF w = 0ud64_77";

pub const COUNTER: &str = "MODULE main VAR n : 0..40; ASSIGN init(n) := 0; next(n) := min(n + 1, 30);
    INVARSPEC n < 20 INVARSPEC n < 35 SPEC EF n = 30";

#[test]
fn the_time_limit_ends_in_unknown() {
    let output = check(ENDLESS, &["--timeout", "0.3"]);

    assert_eq!(output.code, 3);
    assert_eq!(output.each("verdict"), ["unknown"]);
    assert!(output.each("reason")[0].as_str().unwrap().contains("time limit"), "{}", output.stdout);
}

#[test]
fn the_memory_limit_ends_in_unknown_and_spares_the_other_properties() {
    let output = check(format!("{ENDLESS} INVARSPEC a | !a"), &["--max-memory", "80MB"]);

    assert_eq!(output.code, 3);
    assert_eq!(output.each("verdict"), ["unknown", "holds"]);
    assert!(output.each("reason")[0].as_str().unwrap().contains("memory limit"), "{}", output.stdout);
}

#[test]
fn the_time_limit_holds_while_encoding() {
    let model = "MODULE main VAR a : unsigned word[60000]; b : unsigned word[60000];
        INVARSPEC a / b = a * b";
    let catalog = "{model: m.smv, requirements: [{id: A, pattern: absence, condition: a / b = a * b}]}";
    let folder = Folder::with(&[("m.smv", model), ("c.yaml", catalog)]);

    for (command, file) in [("check", "m.smv"), ("verify", "c.yaml"), ("analyze", "c.yaml")] {
        let output = folder.specpat(&[command, file, "--timeout", "0.2", "--format", "json"]);

        assert_eq!(output.code, 3, "{command}: {}", output.stderr);
        assert!(output.stdout.contains("time limit"), "{command}: {}", output.stdout);
        assert!(output.each("verdict").iter().all(|verdict| verdict == "unknown"), "{command}: {}", output.stdout);
    }
}

#[test]
fn an_engine_says_unknown_for_what_it_cannot_decide() {
    let verdicts = |flags: &[&str]| check(COUNTER, flags).each("verdict");

    assert_eq!(verdicts(&["--engine", "bmc", "--bound", "19"]), ["unknown", "unknown", "unknown"]);
    assert_eq!(verdicts(&["--engine", "bmc", "--bound", "20"]), ["unknown", "fails", "unknown"]);
    for engine in ["ic3", "induction"] {
        assert_eq!(verdicts(&["--engine", engine]), ["unknown", "fails", "holds"], "{engine}");
    }
    for engine in ["bdd", "explicit", "auto"] {
        assert_eq!(verdicts(&["--engine", engine]), ["holds", "fails", "holds"], "{engine}");
    }
}

#[test]
fn statistics_name_the_engine_that_answered() {
    let output = check(COUNTER, &["--engine", "bdd", "--stats"]);

    for text in ["6 state bits", "3 answers", "nodes at the peak"] {
        assert!(output.stderr.contains(text), "{}", output.stderr);
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let nested = format!("VAR a : {}boolean;", "array 0..0 of ".repeat(200_000));
    for (rest, message) in [
        ("VAR a : array 0..2000000000 of boolean;", "at most 1048576 cells"),
        ("VAR a : array 0..99999 of unsigned word[64];", "at most 2000000 bits"),
        (&nested, "at most 100 dimensions"),
        ("VAR a : boolean; LTLSPEC H [0,20000] a", "at most 10000"),
        ("VAR a : m; MODULE m VAR b : m;", "contains itself"),
    ] {
        check(format!("MODULE main {rest}"), &[]).assert_refused(message);
    }
}

#[test]
fn a_large_model_below_the_limits_is_judged() {
    let mut model = "MODULE main VAR a : boolean; n : 0..2000000000; DEFINE d0 := n < 5;\n".to_string();
    for number in 1..20_000 {
        writeln!(model, "d{number} := (d{0} & a) | (d{0} & !a);", number - 1).unwrap();
    }
    let conjunction = vec!["(a | !a)"; 100_000].join(" & ");
    writeln!(model, "INVARSPEC d19999 INVARSPEC {conjunction}").unwrap();

    assert_eq!(check(&model, &[]).each("verdict"), ["fails", "holds"]);
}

#[test]
fn definitions_too_large_to_write_out_can_still_be_compared() {
    let mut catalog = "requirements: [{id: A, ctl: AG EF d19999}]\ndefine:\n  d0: a\n".to_string();
    for number in 1..20_000 {
        writeln!(catalog, "  d{number}: d{0} & d{0}", number - 1).unwrap();
    }
    let folder = Folder::with(&[("c.yaml", catalog)]);

    assert_eq!(folder.specpat(&["diff", "c.yaml", "c.yaml", "--format", "json"]).each("verdict"), ["unchanged"]);
    folder.specpat(&["compile", "c.yaml"]).assert_refused("more than 2000000 parts");
}
