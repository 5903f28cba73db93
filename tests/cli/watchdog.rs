//! The limits hold even in a phase that never looks at them. Reading from a pipe that stays open is such a phase.

use std::io::Write;
use std::process::{ChildStdin, Command, Stdio};

use serde_json::Value;

use crate::limits::ENDLESS;
use crate::{Folder, check};

/// Runs `command` on standard input, which `feed` may write to but which never ends. Returns what the report leaves open.
fn undecided_on_endless_input(command: &str, flags: &[&str], feed: impl FnOnce(&mut ChildStdin, u32)) -> Value {
    let folder = Folder::with(&[("r.json", "an earlier pass")]);
    let mut child = Command::new(env!("CARGO_BIN_EXE_specpat"))
        .current_dir(&folder.0)
        .args([command, "/dev/stdin", "--report", "json=r.json"])
        .args(flags)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    feed(&mut input, child.id());
    let output = child.wait_with_output().unwrap();

    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stdout).ends_with("Undecided.\n"));
    serde_json::from_str::<Value>(&folder.read("r.json")).unwrap()["undecided"].take()
}

/// Writes so many megabytes of spaces, or as many as the program takes before it ends.
fn pour(input: &mut ChildStdin, megabytes: usize) {
    _ = input.write_all(&vec![b' '; megabytes << 20]);
}

#[test]
fn the_total_time_limit_ends_a_phase_that_is_stuck() {
    let undecided = undecided_on_endless_input("check", &["--total-timeout", "0.1"], |_, _| {});

    assert_eq!(undecided[0], "Nothing was decided: the total time limit was reached.");
}

#[test]
fn the_limit_for_a_question_ends_a_phase_that_is_stuck() {
    let undecided = undecided_on_endless_input("analyze", &["--timeout", "0.1"], |_, _| {});

    assert_eq!(undecided[0], "Nothing was decided: the time limit was reached.");
}

#[test]
fn the_memory_limit_ends_a_phase_that_only_grows() {
    let undecided = undecided_on_endless_input("crosscheck", &["--max-memory", "30MB"], |input, _| pour(input, 80));

    assert_eq!(undecided[0], "Nothing was decided: the memory limit was reached.");
}

#[test]
fn a_signal_ends_a_phase_that_is_stuck() {
    let undecided = undecided_on_endless_input("check", &[], |input, id| {
        // This is more than a pipe holds, so the program has begun to read.
        pour(input, 2);
        Command::new("sh").args(["-c", &format!("kill -TERM {id}")]).status().unwrap();
    });

    assert_eq!(undecided[0], "Nothing was decided: the run was interrupted.");
}

#[test]
fn a_result_names_the_total_time_limit() {
    let output = check(ENDLESS, &["--total-timeout", "0.3", "--timeout", "1000"]);

    assert_eq!(output.code, 3);
    assert_eq!(output.each("reason"), ["Undecided: the total time limit was reached."]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_address_space_lets_threads_start_and_ends_in_unknown() {
    let folder = Folder::with(&[("m.smv", format!("{ENDLESS} INVARSPEC a | !a"))]);
    let capped = |arguments: &str| {
        let script = format!("ulimit -v 400000; '{}' {arguments} --format json", env!("CARGO_BIN_EXE_specpat"));
        folder.tool("sh", &["-c", &script])
    };

    let proofs = capped("crosscheck --jobs 64");
    assert_eq!(proofs.code, 0, "{}", proofs.stderr);

    let search = capped("check m.smv --max-memory 100GB");
    assert_eq!(search.each("verdict"), ["unknown", "holds"]);
    assert_eq!(search.each("reason")[0], "Undecided: the memory limit was reached.");
}
