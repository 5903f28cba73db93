//! Other programs, which some tests use where they are installed.

use std::io::Write;
use std::process::{Command, Stdio};

fn notice(is_there: bool, what: &str) -> bool {
    if !is_there {
        // The test harness hides what `eprintln!` prints.
        std::io::stderr()
            .write_all(format!("notice: a test was skipped, since {what} is not installed\n").as_bytes())
            .unwrap();
    }
    is_there
}

pub fn find<'a>(names: &[&'a str]) -> Option<&'a str> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let found = names.iter().copied().find(|name| folders.iter().any(|folder| folder.join(name).is_file()));
    notice(found.is_some(), names[0]);
    found
}

pub fn has(name: &str) -> bool {
    find(&[name]).is_some()
}

pub fn has_python(modules: &str) -> bool {
    let status = Command::new("python3").args(["-c", &format!("import {modules}")]).stderr(Stdio::null()).status();
    notice(status.is_ok_and(|status| status.success()), modules)
}

/// A published schema, from the folder that `SPECPAT_SCHEMAS` names.
pub fn schema(name: &str) -> Option<String> {
    let path = std::env::var("SPECPAT_SCHEMAS").map(|folder| format!("{folder}/{name}")).ok();
    notice(path.is_some(), name);
    path
}
