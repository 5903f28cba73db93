//! The two programs, as their users call them.

mod catalogs;
mod drop_in;
mod language;
mod limits;
mod patterns;
mod reports;

use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;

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
}

fn run(program: &str, folder: &Path, arguments: &[&str], input: &str) -> Output {
    let output = Command::new(program).current_dir(folder).args(arguments).write_stdin(input).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { code: output.status.code().expect("the program was killed"), stdout, stderr }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn specpat(arguments: &[&str]) -> Output {
    run(env!("CARGO_BIN_EXE_specpat"), root(), arguments, "")
}

fn fixture(path: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(root().join("tests/fixtures").join(path)).unwrap()).unwrap()
}

/// A folder with the given files, in which the programs run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Folder {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, contents)| std::fs::write(folder.path().join(name), contents).unwrap());
        Folder(folder)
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
