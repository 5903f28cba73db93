//! What is not decided is `unknown`.

use serde_json::json;

use crate::Folder;

/// No engine can tell within the life of a test that this counter never gets there, or that it does.
pub const ENDLESS: &str = "MODULE main IVAR i : boolean; VAR w : unsigned word[64]; a : boolean;
    ASSIGN init(w) := 0ud64_1; next(w) := w * w * 0ud64_6364136223846793005 + w + (i ? 0ud64_1442695040888963407 : 0ud64_7);
    SPEC AG EF w = 0ud64_77 INVARSPEC a | !a";

#[test]
fn a_limit_ends_in_unknown_and_spares_the_other_properties() {
    for (flag, limit, reason) in [("--timeout", "0.3", "time limit"), ("--max-memory", "80MB", "memory limit")] {
        let output = Folder::with(&[("m.smv", ENDLESS)]).specpat(&["check", "m.smv", flag, limit, "--format", "json"]);
        assert_eq!((output.code, output.each("verdict")), (3, vec![json!("unknown"), json!("holds")]));
        assert!(output.each("reason")[0].as_str().unwrap().contains(reason), "{}", output.stdout);
    }
}

const COUNTER: &str = "MODULE main VAR n : 0..40; ASSIGN init(n) := 0; next(n) := min(n + 1, 30); INVARSPEC n < 20 INVARSPEC n < 35 SPEC EF n = 30";

#[test]
fn an_engine_says_unknown_for_what_it_cannot_decide() {
    let folder = Folder::with(&[("m.smv", COUNTER)]);
    let verdicts = |flags: &[&str]| {
        folder.specpat(&[&["check", "m.smv", "--format", "json", "--engine"], flags].concat()).each("verdict")
    };
    assert_eq!(verdicts(&["bmc", "--bound", "19"]), ["unknown", "unknown", "unknown"]);
    assert_eq!(verdicts(&["bmc", "--bound", "20"]), ["unknown", "fails", "unknown"]);
    assert_eq!(verdicts(&["ic3"]), ["unknown", "fails", "holds"]);
    assert_eq!(verdicts(&["induction"]), ["unknown", "fails", "holds"]);
    assert!(["bdd", "explicit", "auto"].iter().all(|engine| verdicts(&[engine]) == ["holds", "fails", "holds"]));
}

#[test]
fn statistics_name_the_engine_that_answered() {
    let output = Folder::with(&[("m.smv", COUNTER)]).specpat(&["check", "m.smv", "--engine", "bdd", "--stats"]);
    assert!(
        output.stderr.contains("6 state bits")
            && output.stderr.contains("3 answers")
            && output.stderr.contains("nodes at the peak"),
        "{}",
        output.stderr
    );
}

#[test]
fn the_aiger_export_first_becomes_true_where_the_property_fails() {
    let folder = Folder::with(&[("m.smv", COUNTER)]);
    assert_eq!(folder.specpat(&["aiger", "m.smv", "--property", "1", "--output", "m.aig"]).code, 0);
    let bytes = std::fs::read(folder.0.path().join("m.aig")).unwrap();
    let mut rest = &bytes[..];
    let mut line = || {
        let (line, tail) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').unwrap());
        rest = &tail[1..];
        String::from_utf8_lossy(line).split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<usize>>()
    };
    let [last, inputs, latches, 1, _] = line()[..] else { panic!("one output is expected") };
    let roots: Vec<usize> = (0..=latches).map(|_| line()[0]).collect();
    let deltas: Vec<usize> = rest
        .split_inclusive(|byte| byte & 0x80 == 0)
        .map(|bytes| bytes.iter().rev().fold(0, |sum, &byte| sum << 7 | usize::from(byte & 0x7f)))
        .collect();
    let mut values = vec![false; last + 1];
    let first_bad = (0..40).find(|_| {
        let read = |values: &[bool], literal: usize| values[literal / 2] != (literal % 2 == 1);
        for (gate, delta) in (inputs + latches + 1..).zip(deltas.chunks(2)) {
            values[gate] = read(&values, gate * 2 - delta[0]) && read(&values, gate * 2 - delta[0] - delta[1]);
        }
        let next: Vec<bool> = roots.iter().map(|&root| read(&values, root)).collect();
        values[inputs + 1..][..latches].copy_from_slice(&next[..latches]);
        next[latches]
    });
    assert_eq!(first_bad, Some(20));
    assert_eq!(folder.specpat(&["aiger", "m.smv", "--property", "0", "--output", "m.aig"]).code, 2);
}

#[test]
fn the_time_limit_holds_while_encoding() {
    let model = "MODULE main VAR a : unsigned word[60000]; b : unsigned word[60000]; DEFINE odd := a / b = a * b; INVARSPEC odd";
    let folder = Folder::with(&[
        ("m.smv", model),
        ("c.yaml", "{model: m.smv, requirements: [{id: A, pattern: absence, condition: odd}]}"),
    ]);
    for arguments in [["check", "m.smv"], ["verify", "c.yaml"], ["analyze", "c.yaml"]] {
        let output = folder.specpat(&[&arguments[..], &["--timeout", "0.2", "--format", "json"]].concat());
        assert!(
            output.code == 3
                && output.stdout.contains("time limit")
                && output.each("verdict").iter().all(|found| found == "unknown")
        );
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    for (rest, message) in [
        ("VAR a : array 0..2000000000 of boolean;".to_string(), "at most 1048576 cells"),
        ("VAR a : array 0..99999 of unsigned word[64];".to_string(), "at most 2000000 bits"),
        (format!("VAR a : {}boolean;", "array 0..0 of ".repeat(200_000)), "at most 100 dimensions"),
        ("VAR a : boolean; LTLSPEC H [0,20000] a".to_string(), "at most 10000"),
        ("VAR a : m; MODULE m VAR b : m;".to_string(), "contains itself"),
    ] {
        let output = Folder::with(&[("m.smv", format!("MODULE main {rest}"))]).specpat(&["check", "m.smv"]);
        assert!(output.code == 2 && output.stderr.contains(message), "{message}");
    }
}

#[test]
fn large_input_below_the_limits_is_judged() {
    let chain = |line: &dyn Fn(usize) -> String| String::from_iter((1..20_000).map(line));
    let defines = chain(&|at| format!("d{at} := (d{0} & a) | (d{0} & !a);\n", at - 1));
    let terms = vec!["(a | !a)"; 100_000].join(" & ");
    let model = format!(
        "MODULE main VAR a : boolean; n : 0..2000000000; DEFINE d0 := n < 5;\n{defines}INVARSPEC d19999 INVARSPEC {terms}"
    );
    let own = chain(&|at| format!("  d{at}: d{0} & d{0}\n", at - 1));
    let catalog = format!("define:\n  d0: a\n{own}requirements: [{{id: A, ctl: AG EF d19999}}]");
    let folder = Folder::with(&[("m.smv", model), ("c.yaml", catalog)]);
    assert_eq!(folder.specpat(&["check", "m.smv", "--format", "json"]).each("verdict"), ["fails", "holds"]);
    assert_eq!(folder.specpat(&["diff", "c.yaml", "c.yaml", "--format", "json"]).each("verdict"), ["unchanged"]);
    assert!(folder.specpat(&["compile", "c.yaml"]).stderr.contains("more than 2000000 parts"));
}
