//! Other programs, which some tests use where they are installed.
//!
//! Without its tool a test skips itself with a notice. Where `SPECPAT_REQUIRE_TOOLS` is set, as in CI, it fails instead.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// `.ci/tools` has no registry to take these from.
const NEVER_REQUIRED: [&str; 1] = ["NuSMV"];

fn skip_without(tool: &str) {
    let is_required = std::env::var_os("SPECPAT_REQUIRE_TOOLS").is_some() && !NEVER_REQUIRED.contains(&tool);
    assert!(!is_required, "{tool} is not installed, and SPECPAT_REQUIRE_TOOLS forbids skipping this test");

    // The test harness hides what `eprintln!` prints.
    let notice = format!("notice: a test was skipped, since {tool} is not installed\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}

fn is_on_path(name: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(name).is_file())
}

/// The first of the names of one program under which it is installed.
pub fn find<'a>(names: &[&'a str]) -> Option<&'a str> {
    let found = names.iter().copied().find(|name| is_on_path(name));
    if found.is_none() {
        skip_without(names[0]);
    }
    found
}

pub fn has(name: &str) -> bool {
    find(&[name]).is_some()
}

pub fn has_python(modules: &str) -> bool {
    let status = Command::new("python3").args(["-c", &format!("import {modules}")]).stderr(Stdio::null()).status();
    let is_installed = status.is_ok_and(|status| status.success());
    if !is_installed {
        skip_without(modules);
    }
    is_installed
}

/// A published schema, from the folder that `SPECPAT_SCHEMAS` names.
pub fn schema(name: &str) -> Option<String> {
    if let Ok(folder) = std::env::var("SPECPAT_SCHEMAS")
        && Path::new(&folder).join(name).is_file()
    {
        return Some(format!("{folder}/{name}"));
    }
    skip_without(name);
    None
}
