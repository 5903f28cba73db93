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
