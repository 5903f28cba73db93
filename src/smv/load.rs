//! Reads a model as NuSMV would: through its preprocessors, and with a file that gives the variable order.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustc_hash::FxHashMap;
use specpat_engine::Checker;
use specpat_engine::model::{Domain, Model};
use specpat_engine::source::Sources;
use specpat_engine::syntax::VarId;

use crate::input::{self, BadInput, protection};

pub fn model(path: &Path, preprocessors: &str, sources: &mut Sources) -> Result<Model, BadInput> {
    protection::protect(path)?;

    let mut output = None;
    for name in preprocessors.split_whitespace() {
        let flags: &[&str] = match name {
            "cpp" => &["-undef", "-x", "c", "-w"],
            "m4" => &[],
            _ => return Err(format!("there is no preprocessor `{name}`; use `cpp` or `m4`").into()),
        };
        let text = preprocess(name, flags, path, output).map_err(|error| format!("`{name}` failed: {error}"))?;
        for (_, file) in text.split(|&byte| byte == b'\n').filter_map(line_marker) {
            protection::protect(Path::new(file))?;
        }
        output = Some(if name == "cpp" { without_line_markers(&text) } else { text });
    }

    let Some(bytes) = output else { return input::read_model(path, sources) };
    let (file, _) = input::add(path, &bytes, sources)?;
    Ok(Model::read(sources.text(file), file)?)
}

/// Runs a preprocessor over the output of the one before, or else over the file.
fn preprocess(program: &str, flags: &[&str], path: &Path, earlier: Option<Vec<u8>>) -> io::Result<Vec<u8>> {
    // With `./` before it, the name of a file cannot be taken for a flag.
    let source = if earlier.is_some() { PathBuf::from("-") } else { Path::new(".").join(path) };
    let mut child =
        Command::new(program).args(flags).arg(source).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;

    // Another thread writes, since the program may fill its output before it has read all its input.
    let mut pipe = child.stdin.take().expect("its input is a pipe");
    std::thread::spawn(move || pipe.write_all(&earlier.unwrap_or_default()));

    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(output.status.to_string()));
    }
    Ok(output.stdout)
}

/// Replaces cpp's line markers by blank lines, so that errors name the right line as far as included files allow.
fn without_line_markers(text: &[u8]) -> Vec<u8> {
    let mut lines: Vec<&[u8]> = Vec::new();
    let mut main_file = None;
    for line in text.split(|&byte| byte == b'\n') {
        let Some((number, file)) = line_marker(line) else {
            lines.push(line);
            continue;
        };
        if *main_file.get_or_insert(file) == file && number > lines.len() {
            lines.resize(number - 1, b"");
        }
    }
    lines.join(&b'\n')
}

/// The line and the file in a marker such as `# 12 "file"`.
fn line_marker(line: &[u8]) -> Option<(usize, &str)> {
    let marker = str::from_utf8(line.strip_prefix(b"# ")?).ok()?;
    let (number, rest) = marker.split_once(' ')?;
    Some((number.parse().ok()?, rest.split('"').nth(1)?))
}

/// NuSMV numbers the bits of a word from the lowest, and those of other variables from the highest.
fn renumbered(domain: &Domain, bit: u32) -> Option<u32> {
    if let Domain::Word { .. } = domain { Some(bit) } else { (domain.bits() as u32).checked_sub(bit + 1) }
}

/// The contents of an order file.
#[derive(Default)]
pub struct Order {
    /// Variables, or single bits of them.
    pub known: Vec<(VarId, Option<u32>)>,
    /// The names that the model does not have.
    pub unknown: Vec<String>,
}

pub fn read_order(path: &Path, model: &Model, sources: &mut Sources) -> Result<Order, BadInput> {
    let (file, _) = input::read(path, sources)?;
    let ids: FxHashMap<&str, VarId> = model.variable_ids().map(|id| (&*model.variable(id).name, id)).collect();
    let single_bit = |name: &str| {
        let (variable, bit) = name.rsplit_once('.')?;
        let id = *ids.get(variable)?;
        let bit: u16 = bit.parse().ok()?;
        Some((id, renumbered(&model.variable(id).domain, bit.into())?))
    };

    let mut order = Order::default();
    for line in sources.text(file).lines() {
        let name = line.split_once("--").map_or(line, |(name, _comment)| name).trim();
        if let Some(&id) = ids.get(name) {
            order.known.push((id, None));
        } else if let Some((id, bit)) = single_bit(name) {
            order.known.push((id, Some(bit)));
        } else if !name.is_empty() {
            order.unknown.push(name.to_string());
        }
    }
    Ok(order)
}

pub fn write_order(checker: &Checker, out: &mut dyn Write) -> io::Result<()> {
    for (id, bit) in checker.variable_order() {
        let variable = checker.model().variable(id);
        match renumbered(&variable.domain, bit) {
            Some(bit) if variable.domain != Domain::Boolean => writeln!(out, "{}.{bit}", variable.name)?,
            _ => writeln!(out, "{}", variable.name)?,
        }
    }
    Ok(())
}
