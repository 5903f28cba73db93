//! The two programs, as their users call them.

mod aiger;
mod analysis;
mod authoring;
mod catalogs;
mod docs;
mod drop_in;
mod expansions;
mod exports;
mod files;
mod language;
mod layers;
mod limits;
mod numbers;
mod oracle;
mod outputs;
mod parts;
mod patterns;
mod pipelines;
mod released;
mod reports;
mod repositories;
mod runs;
mod tools;
mod vacuity;
mod vocabulary;
#[cfg(unix)]
mod watchdog;

use std::path::Path;

use assert_cmd::Command;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use serde_json::Value;

/// `analyze` and `explain` have a time limit by default. This lifts it, so that a slow machine gives the same answers.
const NO_TIME_LIMIT: &str = "--timeout=1000000";

struct Output {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Output {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON, exit {}: {}", self.code, self.stderr))
    }

    /// One field of each result.
    fn each(&self, field: &str) -> Vec<Value> {
        self.json()["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
    }

    fn verdict_of(&self, id: &str) -> Value {
        result_of(&self.json(), id)["verdict"].clone()
    }

    /// Checks that the input was refused, with `message` in the error.
    #[track_caller]
    fn assert_refused(&self, message: &str) {
        assert_eq!(self.code, 2, "expected the error `{message}`:\n{}{}", self.stdout, self.stderr);
        assert!(self.stderr.contains(message), "expected the error `{message}`:\n{}", self.stderr);
    }
}

fn result_of<'a>(report: &'a Value, id: &str) -> &'a Value {
    let result = report["results"].as_array().unwrap().iter().find(|result| result["id"] == id);
    result.unwrap_or_else(|| panic!("no result for {id}: {report}"))
}

fn run(program: &str, folder: &Path, arguments: &[&str], input: &str) -> Output {
    let output = Command::new(program).current_dir(folder).args(arguments).write_stdin(input).output().unwrap();
    Output {
        code: output.status.code().expect("the program was killed"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn specpat(arguments: &[&str]) -> Output {
    run(env!("CARGO_BIN_EXE_specpat"), root(), arguments, "")
}

/// Checks the properties that are written in `model`.
fn check(model: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    Folder::with(&[("m.smv", model)]).specpat(&[&["check", "m.smv", "--format", "json"], flags].concat())
}

/// Verifies the rest of a catalog on `model`, in both logics.
fn verify(model: &str, catalog: &str) -> Output {
    let folder = Folder::with(&[("m.smv", model), ("c.yaml", &format!("model: m.smv\n{catalog}"))]);
    folder.specpat(&["verify", "c.yaml", "--cross-check", "--format", "json"])
}

fn fixture(path: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(root().join("tests/fixtures").join(path)).unwrap()).unwrap()
}

/// A source of values that are the same on every run, and that writes no file of failures.
fn seeded_runner(cases: u32, seed: u64) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        // The default grows with the number of cases, and there are few.
        max_shrink_iters: 1000,
        ..Config::default()
    })
}

/// Tries `property` on as many values as there are `cases`, and shrinks the first on which it fails.
#[track_caller]
fn for_all<S: Strategy>(cases: u32, values: S, property: impl Fn(S::Value) -> TestCaseResult) {
    if let Err(failure) = seeded_runner(cases, 1).run(&values, property) {
        panic!("{failure}");
    }
}

/// A folder with the given files, in which the programs run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Folder {
        let mut folder = Folder(tempfile::tempdir().unwrap());
        for (name, contents) in files {
            folder = folder.and(name, contents);
        }
        folder
    }

    fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Folder {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    fn tool(&self, program: &str, arguments: &[&str]) -> Output {
        run(program, self.0.path(), arguments, "")
    }

    fn specpat(&self, arguments: &[&str]) -> Output {
        run(env!("CARGO_BIN_EXE_specpat"), self.0.path(), arguments, "")
    }

    fn smv(&self, arguments: &[&str], input: &str) -> Output {
        run(env!("CARGO_BIN_EXE_specpat-smv"), self.0.path(), arguments, input)
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.0.path().join(name)).unwrap()).into_owned()
    }
}
