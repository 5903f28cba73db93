//! Traces for waveform viewers, as a value change dump (IEEE 1364). Each run has a scope of its own, and a step takes
//! one unit of time.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use crate::report::json::name_of;
use crate::report::{Cell, Column, Consistency, ReportView, Run};

/// Where the values of a wave come from.
enum Source<'a> {
    Column(Column<'a>),
    /// It is high within the loop.
    Loop,
    /// It is high at this step.
    Mark(usize),
}

#[derive(Clone, Copy)]
enum Kind {
    Wire,
    Integer,
    String,
}

struct Wave<'a> {
    run: &'a Run,
    source: Source<'a>,
    kind: Kind,
    /// The number by which the changes name it.
    code: usize,
}

pub fn write(report: &ReportView<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "$version specpat $end")?;
    writeln!(out, "$timescale 1 s $end")?;

    let mut waves = Vec::new();
    for (scope, run) in scopes(report) {
        writeln!(out, "$scope module {scope} $end")?;
        for (name, source) in sources(run) {
            let wave = Wave { run, kind: source.kind(run), source, code: waves.len() };
            wave.declare(&name, out)?;
            waves.push(wave);
        }
        writeln!(out, "$upscope $end")?;
    }
    writeln!(out, "$enddefinitions $end")?;

    write_changes(waves, out)
}

fn write_changes(mut waves: Vec<Wave<'_>>, out: &mut dyn Write) -> io::Result<()> {
    for step in 0.. {
        writeln!(out, "#{step}")?;
        for wave in &waves {
            if step == 0 || wave.at(step) != wave.at(step - 1) {
                wave.write_value(step, out)?;
            }
        }

        waves.retain(|wave| wave.at(step).is_some());
        if waves.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Every run of the report, with a name that no other has.
fn scopes<'a>(report: &ReportView<'a>) -> Vec<(String, &'a Run)> {
    let mut scopes = Vec::new();
    for problem in report.problems {
        if let Some(run) = &problem.trace {
            scopes.push((name_of(problem.kind), run));
        }
    }
    for result in &report.results {
        for run in result.runs() {
            scopes.push((word(&result.subject().id), run));
        }
    }
    if let Some(Consistency::Witness(run)) = report.overall.consistency {
        scopes.push(("witness".to_string(), run));
    }

    let mut uses = FxHashMap::<String, usize>::default();
    for (name, _) in &mut scopes {
        let count = uses.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *name += &format!("({count})");
        }
    }
    scopes
}

/// The signals of a run, its loop and its marks, each with its name.
fn sources(run: &Run) -> Vec<(String, Source<'_>)> {
    let mut sources = Vec::new();
    for column in run.state().chain(run.inputs()).chain(run.conditions()) {
        sources.push((column.name().to_string(), Source::Column(column)));
    }
    if run.loop_start().is_some() {
        sources.push(("(loop)".to_string(), Source::Loop));
    }
    for mark in &run.marks {
        sources.push((format!("({})", mark.kind.label()), Source::Mark(mark.step)));
    }
    sources
}

impl Source<'_> {
    /// Values of more than one sort can only be shown as strings.
    fn kind(&self, run: &Run) -> Kind {
        let Source::Column(column) = self else { return Kind::Wire };
        let mut values = (0..run.length()).map_while(|step| column.at(step));

        match values.next() {
            Some(Cell::Bool(_)) if values.all(|value| matches!(value, Cell::Bool(_))) => Kind::Wire,
            Some(Cell::Int(_)) if values.all(|value| matches!(value, Cell::Int(_))) => Kind::Integer,
            _ => Kind::String,
        }
    }
}

impl<'a> Wave<'a> {
    /// Its value, or `None` once it has ended.
    fn at(&self, step: usize) -> Option<Cell<'a>> {
        match self.source {
            Source::Column(column) => column.at(step),
            _ if step >= self.run.length() => None,
            Source::Loop => Some(Cell::Bool(self.run.is_in_loop(step))),
            Source::Mark(marked) => Some(Cell::Bool(step == marked)),
        }
    }

    fn declare(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let kind = match self.kind {
            Kind::Wire => "wire 1",
            Kind::Integer => "integer 64",
            Kind::String => "string 1",
        };
        // Brackets after a name would select bits.
        let name = word(name).replace('[', "(").replace(']', ")");

        writeln!(out, "$var {kind} v{} {name} $end", self.code)
    }

    fn write_value(&self, step: usize, out: &mut dyn Write) -> io::Result<()> {
        match (self.kind, self.at(step)) {
            (Kind::Wire, Some(Cell::Bool(truth))) => write!(out, "{}", u8::from(truth))?,
            (Kind::Wire, _) => write!(out, "x")?,
            (Kind::Integer, Some(Cell::Int(number))) => write!(out, "b{number:b} ")?,
            (Kind::Integer, _) => write!(out, "bx ")?,
            (Kind::String, Some(value)) => write!(out, "s{} ", word(&value.to_string()))?,
            (Kind::String, None) => write!(out, "s- ")?,
        }
        writeln!(out, "v{}", self.code)
    }
}

/// A viewer splits at white space, and takes a word that starts with `$` for a command.
fn word(text: &str) -> String {
    if text.is_empty() {
        return "-".to_string();
    }
    text.replace(|letter: char| !letter.is_ascii_graphic() || letter == '$' || letter == '\\', "_")
}
