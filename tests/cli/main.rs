//! The two programs, as their users call them.

mod analysis;
mod authoring;
mod catalogs;
mod docs;
mod drop_in;
mod exports;
mod language;
mod layers;
mod limits;
mod oracle;
mod patterns;
mod pipelines;
mod reports;
mod tools;
mod vocabulary;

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

/// Verifies the rest of a catalog on `model`, in both logics.
fn verify(model: &str, catalog: &str) -> Output {
    let folder = Folder::with(&[("m.smv", model), ("c.yaml", &format!("model: m.smv\n{catalog}"))]);
    folder.specpat(&["verify", "c.yaml", "--cross-check", "--format", "json"])
}

fn fixture(path: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(root().join("tests/fixtures").join(path)).unwrap()).unwrap()
}

/// A folder with the given files, in which the programs run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Folder {
        files.iter().fold(Folder(tempfile::tempdir().unwrap()), |folder, (name, contents)| folder.and(name, contents))
    }

    fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Folder {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, contents)).unwrap();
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
