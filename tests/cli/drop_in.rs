//! `specpat-smv`. The lines expected here are those of NuSMV 2.7.0.

use crate::{Folder, Output, tools};

const MODEL: &str = "MODULE main
IVAR go : boolean;
VAR n : 0..3; b : boolean;
DEFINE top := n = 3; moves := go & !top;
ASSIGN init(n) := 0; next(n) := moves ? n + 1 : n; b := n > 0;
INVARSPEC n < 2
LTLSPEC NAME arrives := F top
SPEC AG (b | n in {0, 1})
SPEC EF n = 2
COMPUTE MIN [n = 0, top]
";

fn batch(flags: &[&str]) -> Output {
    Folder::with(&[("m.smv", MODEL)]).smv(&[flags, &["m.smv"]].concat(), "")
}

fn script(commands: &str) -> Output {
    Folder::with(&[("m.smv", MODEL), ("s.cmd", commands)]).smv(&["-source", "s.cmd", "m.smv"], "")
}

fn verdicts(output: &Output) -> Vec<&str> {
    output.stdout.lines().filter(|line| line.starts_with("-- ") && !line.contains("demonstrated")).collect()
}

const VERDICTS: [&str; 5] = [
    "-- specification EF n = 2  is true",
    "-- specification AG (b | n in 0 union 1)  is true",
    "-- the result of MIN [ n = 0 , top ]  is 3",
    "-- specification  F top  is false",
    "-- invariant n < 2  is false",
];

#[test]
fn batch_mode_prints_verdicts_in_nusmv_order_and_exits_0() {
    let output = batch(&["-r", "-dynamic", "-coi", "-m", "sift"]);
    assert_eq!((output.code, verdicts(&output)), (0, VERDICTS.to_vec()));
    assert!(output.stdout.ends_with("system diameter: 4\nreachable states: 4 (2^2) out of 8 (2^3)\n"));
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn flags_choose_the_properties() {
    assert_eq!(verdicts(&batch(&["-is", "-ic", "-ii"])), [VERDICTS[3]]);
    assert_eq!(verdicts(&batch(&["-n", "1"])), [VERDICTS[0]]);
    assert!(!batch(&["-dcx"]).stdout.contains("State:"));
    assert!(batch(&["-lp"]).stdout.contains("003 : F top \n  [LTL            Unchecked      N/A    arrives]\n"));
    assert!(batch(&["-ctt"]).stdout.contains("The transition relation is total"));
    let bounded = batch(&["-bmc", "-bmc_length", "3"]);
    let cannot_prove = "-- cannot prove the invariant n < 2  is true or false : the induction fails";
    assert_eq!(
        verdicts(&bounded),
        ["-- no counterexample found with bound 0", "-- specification  F top    is false", cannot_prove]
    );
    assert!(bounded.stderr.contains("skips 3"));
}

#[test]
fn bad_flags_and_bad_models_have_nusmv_exit_codes() {
    let refused = batch(&["-old"]);
    assert!(refused.code == 255 && refused.stderr.contains("`-old`"));
    assert_eq!(batch(&["-n", "9"]).code, 1);
    assert_eq!(Folder::with(&[("m.smv", "MODULE main VAR a : bool;")]).smv(&["m.smv"], "").code, 1);
}

#[test]
fn an_order_that_was_written_can_be_read() {
    let folder = Folder::with(&[("m.smv", MODEL)]);
    folder.smv(&["-o", "m.ord", "m.smv"], "");
    assert!(["n.0\n", "n.1\n", "go\n"].iter().all(|line| folder.read("m.ord").contains(line)));
    let output = folder.smv(&["-i", "m.ord", "m.smv"], "");
    assert_eq!((verdicts(&output), &*output.stderr), (VERDICTS.to_vec(), ""));
}

#[test]
fn the_preprocessor_runs_first_and_errors_keep_their_line() {
    if !tools::has("cpp") {
        return;
    }
    let model = |limit: &str| format!("#define LIMIT {limit}\nMODULE main\nVAR n : 0..3;\nINVARSPEC n < LIMIT\n");
    assert_eq!(
        verdicts(&Folder::with(&[("m.smv", model("4"))]).smv(&["-cpp", "m.smv"], "")),
        ["-- invariant n < 4  is true"]
    );
    assert!(Folder::with(&[("m.smv", model("nowhere"))]).smv(&["-pre", "cpp", "m.smv"], "").stderr.contains("m.smv:4"));
}

#[test]
fn it_warns_where_true_would_mislead() {
    let output = Folder::with(&[("m.smv", include_str!("../../catalog/junction.smv"))]).smv(&["m.smv"], "");
    assert!(verdicts(&output).iter().all(|line| line.ends_with("is true")));
    assert!(
        output.stderr.contains("can get stuck after 2 step(s), blocked by m.smv:31")
            && output.stderr.contains("no infinite fair run")
    );
}

#[test]
fn a_script_checks_and_shows_traces() {
    let output = script(
        "go # build\ncheck_invar; check_ltlspec -P arrives\ncheck_ctlspec -p \"!EF n = 3\"\ncheck_property\nshow_property -f\nshow_vars\n\
         show_traces -p 2 1\nshow_traces -p 4 2\ncheck_invar_bmc -a een-sorensson -k 5 -p \"n != 2\"\ncheck_invar_ic3 -p \"b -> n > 0\"\n\
         check_ltlspec_ic3 -p \"G (top -> X top)\"\nreset\nread_model -i m.smv\nprint_reachable_states -v\nquit\necho never",
    );
    assert_eq!((output.code, &*output.stderr), (0, ""));
    assert_eq!(verdicts(&output).iter().filter(|line| line.ends_with("is false")).count(), 4);
    assert!(output.stdout.contains("<loops> 1 </loops>") && !output.stdout.contains("never"));
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn a_failing_script_stops_and_names_its_line() {
    let output = script("set on_failure_script_quits\ngo\ncheck_ctlspek\ncheck_invar\n");
    assert!(output.code == 1 && verdicts(&output).is_empty());
    assert!(
        output.stderr.contains("did you mean `check_ctlspec`") && output.stderr.contains("s.cmd:3"),
        "{}",
        output.stderr
    );
    assert_eq!(script("bogus\n").code, 0);
}

#[test]
fn simulation_follows_constraints_and_choices() {
    let input = "go\npick_state -r\nsimulate -k 2 -t \"next(n) > n\"\nprint_current_state -v\nsimulate -i -k 1 -c \"n = 3\"\n0\nprint_current_state -v\nhistory\nhelp\n";
    let output = Folder::with(&[("m.smv", MODEL)]).smv(&["-int", "m.smv"], input);
    assert_eq!((output.code, &*output.stderr), (0, ""));
    for text in
        ["Current state is 1.3\nn = 2\n", "Current state is 1.4\nn = 3\n", "2\tpick_state -r", "check_ltlspec_bmc"]
    {
        assert!(output.stdout.contains(text), "{text} is not in:\n{}", output.stdout);
    }
}

#[test]
fn a_release_inside_another_is_echoed_with_nusmvs_brackets() {
    let folder = Folder::with(&[("m.smv", "MODULE main VAR a : boolean; b : boolean; LTLSPEC (a V b) V a")]);
    let output = folder.smv(&["-dcx", "m.smv"], "").stdout;
    assert!(output.contains("-- specification !(!(!(!a U !b)) U !a)  is false"), "{output}");
}
