//! Traces for waveform viewers, as a value change dump (IEEE 1364). Each run has a scope of its own. Its steps begin
//! at its times, or take a second each if it has none.

use std::io::{self, Write};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::details::plain;
use crate::report::json::name_of;
use crate::report::{Cell, Column, Consistency, ProblemKind, ReportView, Run};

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

/// A run, while its changes are written.
struct Playback<'a> {
    waves: Vec<Wave<'a>>,
    /// The tick at which each step begins, and then the one at which the run ends.
    ticks: Vec<u128>,
    /// The step that comes next.
    step: usize,
}

/// The length of a tick.
#[derive(Clone, Copy)]
struct Unit {
    name: &'static str,
    nanoseconds: u128,
}

/// From the longest to the shortest.
const UNITS: [Unit; 4] = [
    Unit { name: "s", nanoseconds: 1_000_000_000 },
    Unit { name: "ms", nanoseconds: 1_000_000 },
    Unit { name: "us", nanoseconds: 1_000 },
    Unit { name: "ns", nanoseconds: 1 },
];

pub fn write(report: &ReportView<'_>, out: &mut dyn Write) -> io::Result<()> {
    let scopes = scopes(report);
    let unit = longest_exact_unit(&scopes);
    writeln!(out, "$version specpat $end")?;
    for problem in report.problems.iter().filter(|problem| problem.kind == ProblemKind::BadInput) {
        // A `$` could end the comment.
        writeln!(out, "$comment Bad input: {} $end", plain(&problem.message).replace('$', " "))?;
    }
    writeln!(out, "$timescale 1 {} $end", unit.name)?;

    let mut playbacks = Vec::new();
    let mut code = 0;
    for (scope, run) in scopes {
        writeln!(out, "$scope module {scope} $end")?;
        let mut waves = Vec::new();
        for (name, source) in sources(run) {
            let wave = Wave { run, kind: source.kind(run), source, code };
            wave.declare(&name, out)?;
            waves.push(wave);
            code += 1;
        }
        writeln!(out, "$upscope $end")?;
        playbacks.push(Playback { waves, ticks: ticks(run, unit), step: 0 });
    }
    writeln!(out, "$enddefinitions $end")?;

    write_changes(playbacks, out)
}

fn longest_exact_unit(scopes: &[(String, &Run)]) -> Unit {
    let times = || scopes.iter().filter_map(|(_, run)| run.times()).flatten();
    let is_exact = |unit: &Unit| times().all(|time| time.as_nanos().is_multiple_of(unit.nanoseconds));

    UNITS.into_iter().find(is_exact).expect("every time is a whole number of nanoseconds")
}

/// The tick at which each step of a run begins, and then the one at which it ends.
fn ticks(run: &Run, unit: Unit) -> Vec<u128> {
    let tick = |time: Duration| time.as_nanos() / unit.nanoseconds;
    let Some(times) = run.times() else {
        return (0..=run.length()).map(|step| tick(Duration::from_secs(step as u64))).collect();
    };

    // No time says when the last step ends, so it is shown for as long as the one before it.
    let mut ticks: Vec<u128> = times.iter().copied().map(tick).collect();
    let end = match ticks[..] {
        [] => 0,
        [only] => only + 1,
        [.., before, last] => last + (last - before).max(1),
    };
    ticks.push(end);
    ticks
}

/// Writes the changes of all the runs together, in the order of time.
fn write_changes(mut playbacks: Vec<Playback<'_>>, out: &mut dyn Write) -> io::Result<()> {
    let mut now = Some(0);
    while let Some(tick) = now {
        writeln!(out, "#{tick}")?;
        for playback in &mut playbacks {
            while playback.next_tick() == Some(tick) {
                playback.write_step(out)?;
            }
        }

        playbacks.retain(|playback| !playback.waves.is_empty());
        now = playbacks.iter().filter_map(Playback::next_tick).min();
    }
    Ok(())
}

impl Playback<'_> {
    fn next_tick(&self) -> Option<u128> {
        self.ticks.get(self.step).copied()
    }

    /// Writes what changes at the next step, and drops the waves that end there.
    fn write_step(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let step = self.step;
        for wave in &self.waves {
            if step == 0 || wave.at(step) != wave.at(step - 1) {
                wave.write_value(step, out)?;
            }
        }

        self.waves.retain(|wave| wave.at(step).is_some());
        self.step += 1;
        Ok(())
    }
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
