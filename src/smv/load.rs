//! Reads a model as NuSMV would: through its preprocessors, and with a file that gives the variable order.

use std::path::Path;
use std::process::{Command, Stdio};

use rustc_hash::FxHashMap;
use specpat_engine::Checker;
use specpat_engine::model::{Domain, Model};
use specpat_engine::source::Sources;
use specpat_engine::syntax::VarId;

use crate::input::{self, BadInput};

pub fn model(path: &Path, preprocessors: &str, sources: &mut Sources) -> Result<Model, BadInput> {
    let mut output: Option<Vec<u8>> = None;
    for name in preprocessors.split_whitespace() {
        let flags: &[&str] = match name {
            "cpp" => &["-undef", "-x", "c", "-w"],
            "m4" => &[],
            _ => return Err(format!("there is no preprocessor `{name}`; use `cpp` or `m4`").into()),
        };
        output =
            Some(preprocess(name, flags, path, output.take()).map_err(|error| format!("`{name}` failed: {error}"))?);
    }
    let Some(bytes) = output else { return input::read_model(path, sources) };
    let (file, _) = input::add(path, &bytes, sources)?;
    Ok(Model::read(sources.text(file), file)?)
}

/// Runs a preprocessor over the output of the one before, or else over the file.
fn preprocess(program: &str, flags: &[&str], path: &Path, earlier: Option<Vec<u8>>) -> std::io::Result<Vec<u8>> {
    let source = if earlier.is_some() { "-".into() } else { Path::new(".").join(path) };
    let mut child =
        Command::new(program).args(flags).arg(&source).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let feed = child
        .stdin
        .take()
        .map(|mut pipe| std::thread::spawn(move || std::io::Write::write_all(&mut pipe, &earlier.unwrap_or_default())));
    let output = child.wait_with_output()?;
    drop(feed);
    if !output.status.success() {
        return Err(std::io::Error::other(output.status.to_string()));
    }
    Ok(if program == "cpp" { without_line_markers(&output.stdout) } else { output.stdout })
}

/// Replaces cpp's `# 12 "file"` by blank lines, so that errors name the right line as far as included files allow.
fn without_line_markers(text: &[u8]) -> Vec<u8> {
    let (mut lines, mut main): (Vec<&[u8]>, _) = (Vec::new(), None);
    for line in text.split(|&byte| byte == b'\n') {
        let marker = line.strip_prefix(b"# ").and_then(|rest| str::from_utf8(rest).ok()?.split_once(' '));
        match marker.and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest.split('"').nth(1)?))) {
            Some((number, file)) if *main.get_or_insert(file) == file => {
                lines.resize(lines.len().max(number.saturating_sub(1)), b"")
            }
            Some(_) => {}
            None => lines.push(line),
        }
    }
    lines.join(&b'\n')
}

/// NuSMV numbers the bits of a word from the lowest, and those of other variables from the highest.
fn renumbered(domain: &Domain, bit: u32) -> Option<u32> {
    if let Domain::Word { .. } = domain { Some(bit) } else { (domain.bits() as u32).checked_sub(bit + 1) }
}

/// The contents of an order file.
pub struct Order {
    /// Variables, or single bits of them.
    pub known: Vec<(VarId, Option<u32>)>,
    /// The names that the model does not have.
    pub unknown: Vec<String>,
}

pub fn read_order(path: &Path, model: &Model, sources: &mut Sources) -> Result<Order, BadInput> {
    let (file, _) = input::read(path, sources)?;
    let ids: FxHashMap<&str, VarId> = model.variable_ids().map(|var| (&*model.variable(var).name, var)).collect();
    let (mut order, mut unknown) = (Vec::new(), Vec::new());
    for name in sources
        .text(file)
        .lines()
        .map(|line| line.split("--").next().unwrap_or_default().trim())
        .filter(|name| !name.is_empty())
    {
        let bit = || {
            let (var, bit) =
                name.rsplit_once('.').and_then(|(var, bit)| Some((*ids.get(var)?, bit.parse::<u16>().ok()?)))?;
            Some((var, Some(renumbered(&model.variable(var).domain, bit.into())?)))
        };
        match ids.get(name).map(|&var| (var, None)).or_else(bit) {
            Some(entry) => order.push(entry),
            None => unknown.push(name.to_string()),
        }
    }
    Ok(Order { known: order, unknown })
}

pub fn order_text(checker: &Checker) -> String {
    let line = |(var, bit): (VarId, u32)| {
        let variable = checker.model().variable(var);
        match renumbered(&variable.domain, bit).filter(|_| variable.domain != Domain::Boolean) {
            Some(bit) => format!("{}.{bit}\n", variable.name),
            None => format!("{}\n", variable.name),
        }
    };
    checker.variable_order().into_iter().map(line).collect()
}
