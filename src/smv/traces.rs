//! Prints traces in NuSMV's formats.

use std::io::{self, Write};
use std::ops::Range;

use quick_xml::escape::escape;
use specpat_engine::model::{Evaluator, Logic, Trace, Uses, Value};
use specpat_engine::syntax::ast::Role;
use specpat_engine::syntax::{Expr, VarId};

pub const ALL_STATES: Range<usize> = 0..usize::MAX;

pub struct StoredTrace {
    pub trace: Trace,
    pub kind: TraceKind,
}

/// Where a trace has come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TraceKind {
    Counterexample(Logic),
    BoundedCounterexample,
    Simulation,
}

impl TraceKind {
    fn description(self) -> &'static str {
        match self {
            TraceKind::Counterexample(Logic::Ctl | Logic::Compute) => "CTL Counterexample",
            TraceKind::Counterexample(Logic::Ltl) => "LTL Counterexample",
            TraceKind::Counterexample(Logic::Invariant) => "AG alpha Counterexample",
            TraceKind::BoundedCounterexample => "BMC Counterexample",
            TraceKind::Simulation => "Simulation Trace",
        }
    }
}

/// A format for traces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plugin {
    Changes,
    Everything,
    StatesInRows,
    StatesInColumns,
    Xml,
}

impl Plugin {
    /// The format with this number, as `show_traces -p` takes it.
    pub fn numbered(number: usize) -> Result<Plugin, String> {
        match number {
            0 => Ok(Plugin::Changes),
            1 => Ok(Plugin::Everything),
            2 => Ok(Plugin::StatesInRows),
            3 => Ok(Plugin::StatesInColumns),
            4 => Ok(Plugin::Xml),
            _ => Err(format!("there is no trace format {number}: 0 and 1 are lists, 2 and 3 tables, 4 is XML")),
        }
    }
}

/// What the value of a name depends on. Names are printed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    State,
    /// A state and the move that leaves it. NuSMV calls this combinatorial.
    Mixed,
    Input,
}

/// A name that a trace shows.
struct Traced<'a> {
    name: &'a str,
    dependence: Dependence,
    reading: Reading<'a>,
}

enum Reading<'a> {
    Variable(VarId),
    Define(&'a Expr),
}

/// The value of each traced name in one state. The inputs have none in the last.
type Values = Vec<Option<Value>>;

/// A view of a trace, as NuSMV shows it: a lasso ends by repeating the state where its loop starts.
pub struct Listing<'a> {
    trace: &'a Trace,
    kind: TraceKind,
    number: usize,
    names: Vec<Traced<'a>>,
    /// The states to print, each by the number of moves that lead to it.
    shown: Range<usize>,
}

impl<'a> Listing<'a> {
    pub fn new(stored: &'a StoredTrace, number: usize, wanted: Range<usize>, with_defines: bool) -> Listing<'a> {
        let trace = &stored.trace;
        let mut names = Vec::new();
        for id in trace.signature.variable_ids() {
            let variable = trace.signature.variable(id);
            let dependence = if variable.role == Role::Input { Dependence::Input } else { Dependence::State };
            names.push(Traced { name: &variable.name, dependence, reading: Reading::Variable(id) });
        }
        for define in trace.signature.defines() {
            if with_defines && !define.is_parameter && !define.is_set {
                let dependence = dependence_of(define.uses);
                names.push(Traced { name: &define.name, dependence, reading: Reading::Define(&define.body) });
            }
        }
        names.sort_by_key(|traced| traced.dependence);

        let shown = wanted.start..wanted.end.min(trace.moves() + 1);
        Listing { trace, kind: stored.kind, number, names, shown }
    }

    pub fn write(&self, plugin: Plugin, out: &mut dyn Write) -> io::Result<()> {
        match plugin {
            Plugin::Changes | Plugin::Everything => self.write_list(plugin == Plugin::Changes, out),
            Plugin::StatesInRows => self.write_rows(out),
            Plugin::StatesInColumns => self.write_columns(out),
            Plugin::Xml => self.write_xml(out),
        }
    }

    fn has(&self, dependence: Dependence) -> bool {
        self.names.iter().any(|traced| traced.dependence == dependence)
    }

    fn state_after(&self, moves: usize) -> Vec<Value> {
        self.trace.steps.state(self.trace.step_at(moves).expect("the trace makes this many moves"))
    }

    fn values_after(&self, moves: usize) -> Values {
        let is_last = moves == self.trace.moves();
        let now = self.state_after(moves);
        let next = if is_last { Vec::new() } else { self.state_after(moves + 1) };
        let mut evaluator = Evaluator::new(&self.trace.signature, &now, &next);

        let value = |traced: &Traced<'a>| match traced.reading {
            _ if is_last && traced.dependence != Dependence::State => None,
            Reading::Variable(id) => Some(now[id.index()].clone()),
            Reading::Define(body) => evaluator.value(body).ok(),
        };
        self.names.iter().map(value).collect()
    }

    /// The names with this `dependence` and their values as text, without those that are `known` to the reader.
    fn assignments(&self, values: &Values, known: Option<&Values>, dependence: Dependence) -> Vec<(&str, String)> {
        let mut assignments = Vec::new();
        for (at, traced) in self.names.iter().enumerate() {
            if traced.dependence == dependence
                && known.is_none_or(|known| known[at] != values[at])
                && let Some(value) = &values[at]
            {
                assignments.push((traced.name, self.trace.signature.show(value)));
            }
        }
        assignments
    }

    fn write_list(&self, changes_only: bool, out: &mut dyn Write) -> io::Result<()> {
        let kind = if self.kind == TraceKind::Simulation { "Simulation" } else { "Counterexample" };
        writeln!(out, "Trace Description: {} \nTrace Type: {kind} ", self.kind.description())?;

        let has_inputs = self.has(Dependence::Input);
        let mut known = None;
        for at in self.shown.clone() {
            let values = self.values_after(at);
            let write_values = |dependence, out: &mut dyn Write| -> io::Result<()> {
                for (name, value) in self.assignments(&values, known.as_ref(), dependence) {
                    writeln!(out, "    {name} = {value}")?;
                }
                Ok(())
            };

            if self.trace.loop_start == Some(at) {
                writeln!(out, "  -- Loop starts here")?;
            }
            writeln!(out, "  -> State: {}.{} <-", self.number, at + 1)?;
            write_values(Dependence::State, out)?;
            write_values(Dependence::Mixed, out)?;

            // Inputs bear the label of the state that they lead to.
            if has_inputs && at + 1 < self.shown.end {
                writeln!(out, "  -> Input: {}.{} <-", self.number, at + 2)?;
                write_values(Dependence::Input, out)?;
            }
            if changes_only {
                known = Some(values);
            }
        }
        Ok(())
    }

    /// A line of names, and then a line for each state and each part of a move.
    fn table(&self, corner: &str) -> Vec<Vec<String>> {
        let mut head = vec![corner.to_string()];
        head.extend(self.names.iter().map(|traced| traced.name.to_string()));

        let mut lines = vec![head];
        for at in self.shown.clone() {
            let values = self.values_after(at);
            lines.push(self.table_line(format!("S{}", at + 1), &values, Dependence::State));
            for (letter, dependence) in [('C', Dependence::Mixed), ('I', Dependence::Input)] {
                if at + 1 < self.shown.end && self.has(dependence) {
                    lines.push(self.table_line(format!("{letter}{}", at + 2), &values, dependence));
                }
            }
        }
        lines
    }

    fn table_line(&self, label: String, values: &Values, dependence: Dependence) -> Vec<String> {
        let mut line = vec![label];
        for (traced, value) in self.names.iter().zip(values) {
            line.push(match value {
                Some(value) if traced.dependence == dependence => self.trace.signature.show(value),
                _ => "-".to_string(),
            });
        }
        line
    }

    fn write_rows(&self, out: &mut dyn Write) -> io::Result<()> {
        for line in self.table("Name") {
            writeln!(out, "{}\t", line.join("\t"))?;
        }
        Ok(())
    }

    fn write_columns(&self, out: &mut dyn Write) -> io::Result<()> {
        let table = self.table("Step");
        for column in 0..=self.names.len() {
            let cells: Vec<&str> = table.iter().map(|line| line[column].as_str()).collect();
            let end = if column == 0 { "\t" } else { "" };
            writeln!(out, "{}{end}", cells.join("\t"))?;
        }
        Ok(())
    }

    fn write_xml(&self, out: &mut dyn Write) -> io::Result<()> {
        let kind = u8::from(self.kind == TraceKind::Simulation);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<counter-example type="{kind}" id="{}" desc="{}" >"#, self.number, self.kind.description())?;

        for at in self.shown.clone() {
            let values = self.values_after(at);
            writeln!(out, "\t<node>")?;
            for (tag, dependence, id) in [
                ("state", Dependence::State, at + 1),
                ("combinatorial", Dependence::Mixed, at + 2),
                ("input", Dependence::Input, at + 2),
            ] {
                let assignments = self.assignments(&values, None, dependence);
                if dependence == Dependence::State || !assignments.is_empty() {
                    write_element(tag, id, &assignments, out)?;
                }
            }
            writeln!(out, "\t</node>")?;
        }

        write!(out, "\t<loops> ")?;
        if let Some(start) = self.trace.loop_start {
            write!(out, "{} ", start + 1)?;
        }
        writeln!(out, "</loops>\n</counter-example>")
    }
}

fn dependence_of(uses: Uses) -> Dependence {
    if !uses.any_of(Uses::INPUT | Uses::NEXT) {
        Dependence::State
    } else if uses.any_of(Uses::STATE) {
        Dependence::Mixed
    } else {
        Dependence::Input
    }
}

fn write_element(tag: &str, id: usize, assignments: &[(&str, String)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\t\t<{tag} id=\"{id}\">")?;
    for (name, value) in assignments {
        writeln!(out, "\t\t\t<value variable=\"{}\">{}</value>", escape(*name), escape(value))?;
    }
    writeln!(out, "\t\t</{tag}>")
}
