//! Writes results to standard output and to files.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use specpat_engine::source::Sources;

use super::arguments::Reports;
use crate::destination::{Destination, buffered};
use crate::input::{BadInput, protection};
use crate::render::{self, Format};
use crate::report::{Finding, Merged, Report, Status};

pub const BAD_INPUT: u8 = 2;

const INPUT_EXTENSIONS: [&str; 4] = ["yaml", "yml", "smv", "j2"];

/// A model, a pattern or a catalog starts like this after its comments, and no report does.
const INPUT_STARTS: [&str; 8] =
    ["MODULE", "{#", "model:", "include:", "signals:", "define:", "assume:", "requirements:"];
const MAX_INSPECTED_BYTES: u64 = 1 << 16;

/// Once the results are out, an error is about writing them, and must not take their place.
static HAS_PUBLISHED: AtomicBool = AtomicBool::new(false);

/// With `has_colours`, they are stripped unless the output is a terminal.
pub fn to_stdout(has_colours: bool, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), BadInput> {
    let outcome = if has_colours { buffered(anstream::stdout(), write) } else { buffered(io::stdout(), write) };
    Ok(outcome.map_err(|error| format!("cannot write the output: {error}"))?)
}

pub fn print(text: &str) -> Result<(), BadInput> {
    to_stdout(false, |out| out.write_all(text.as_bytes()))
}

/// Shows an error, and returns the exit code for it.
pub fn complain(bad: &BadInput, sources: &Sources) -> u8 {
    // If standard error is closed too, the exit code is all that can be said.
    _ = writeln!(anstream::stderr(), "{}", bad.render(sources));
    BAD_INPUT
}

pub fn print_json(value: &impl Serialize) -> Result<(), BadInput> {
    to_stdout(false, |out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

fn is_named_like_an_input(path: &Path) -> bool {
    path.extension().is_some_and(|end| INPUT_EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

fn reads_like_an_input(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(MAX_INSPECTED_BYTES).read_to_end(&mut start));

    let (text, ..) = encoding_rs::UTF_8.decode(&start);
    let is_comment = |line: &str| line.is_empty() || line.starts_with("--") || line.starts_with('#');
    let first = text.split(['\r', '\n']).map(str::trim).find(|line| !is_comment(line));
    first.is_some_and(|line| INPUT_STARTS.iter().any(|known| line.starts_with(known)))
}

/// Whether replacing `file` would lose what the program prints.
fn takes_printed_output(file: &Path) -> bool {
    let Ok(file) = same_file::Handle::from_path(file) else { return false };
    [same_file::Handle::stdout(), same_file::Handle::stderr()].into_iter().flatten().any(|stream| stream == file)
}

/// A report that can be written without losing anything.
struct Planned<'a> {
    format: Format,
    destination: Destination<'a>,
}

fn plan<'a>(format: Format, path: &'a Path, earlier: &[Planned<'_>]) -> Result<Planned<'a>, BadInput> {
    let destination = Destination::at(path)?;
    let name = path.display();

    if let Some(file) = destination.file() {
        if is_named_like_an_input(path) || is_named_like_an_input(file) {
            return Err(format!("a report would overwrite `{name}`, which is named like an input").into());
        }
        // An error or a limit may end the run before it has come to all its inputs.
        if reads_like_an_input(file) {
            return Err(format!("`{name}` holds a model, a pattern or a catalog, so no output may replace it").into());
        }
        if takes_printed_output(file) {
            return Err(format!("a report would overwrite `{name}`, which takes the program's own output").into());
        }
    }
    if earlier.iter().any(|other| other.destination.collides_with(&destination)) {
        return Err(format!("two reports would go to `{name}`; give each a file of its own").into());
    }
    Ok(Planned { format, destination })
}

impl Reports {
    /// The reports that can be written, and why the others cannot.
    fn planned(&self) -> (Vec<Planned<'_>>, Vec<Result<(), BadInput>>) {
        let mut planned = Vec::new();
        let mut errors = Vec::new();
        for (format, path) in &self.report {
            match plan(*format, path, &planned) {
                Ok(report) => planned.push(report),
                Err(error) => errors.push(Err(error)),
            }
        }
        (planned, errors)
    }

    /// A report that cannot be written should say so before a long search, not after.
    pub fn probe(&self) -> Result<(), BadInput> {
        let (_, errors) = self.planned();
        BadInput::collect(errors)?;

        for (_, path) in &self.report {
            protection::promise(path);
        }
        Ok(())
    }

    /// Writes every report, even if one of them fails.
    pub fn publish<R: Finding>(&self, report: &Report<R>) -> Result<Status, BadInput> {
        HAS_PUBLISHED.store(true, Ordering::Relaxed);

        let (planned, mut outcomes) = self.planned();
        for one in &planned {
            outcomes.push(self.write(report, one));
        }
        outcomes.push(self.print(report));

        BadInput::collect(outcomes)?;
        Ok(report.status())
    }

    /// Puts bad input in the place of the results, so that no earlier pass stays there.
    ///
    /// The errors are on standard error too, so a report that cannot be written adds none of its own.
    pub fn publish_refusal(&self, refusal: &Report<Merged>) {
        if HAS_PUBLISHED.load(Ordering::Relaxed) {
            return;
        }

        for one in self.planned().0 {
            _ = self.write(refusal, &one);
        }
        if self.format != Format::Text {
            _ = self.print(refusal);
        }
    }

    fn print<R: Finding>(&self, report: &Report<R>) -> Result<(), BadInput> {
        to_stdout(self.format == Format::Text, |out| render::write(report, self.format, self.all_variables, out))
    }

    fn write<R: Finding>(&self, report: &Report<R>, planned: &Planned<'_>) -> Result<(), BadInput> {
        planned.destination.write(|out| {
            if planned.format != Format::Text {
                return render::write(report, planned.format, self.all_variables, out);
            }
            let mut coloured = Vec::new();
            render::write(report, Format::Text, self.all_variables, &mut coloured)?;
            out.write_all(&anstream::adapter::strip_bytes(&coloured).into_vec())
        })
    }
}
