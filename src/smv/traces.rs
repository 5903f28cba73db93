//! Prints traces in NuSMV's formats.

use std::io::{self, Write};

use quick_xml::escape::escape;
use specpat_engine::model::{Evaluator, Model, Trace, Uses};
use specpat_engine::syntax::ast::Role;

pub struct Stored {
    pub trace: Trace,
    /// Such as `LTL Counterexample`.
    pub description: &'static str,
}

pub const SIMULATION: &str = "Simulation Trace";

/// The formats, by the numbers that `show_traces -p` takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plugin {
    Changes,
    Everything,
    StatesInRows,
    StatesInColumns,
    Xml,
}

impl Plugin {
    pub fn numbered(number: usize) -> Result<Plugin, String> {
        let plugins = [Plugin::Changes, Plugin::Everything, Plugin::StatesInRows, Plugin::StatesInColumns, Plugin::Xml];
        plugins
            .get(number)
            .copied()
            .ok_or_else(|| format!("there is no trace format {number}: 0 and 1 are lists, 2 and 3 tables, 4 is XML"))
    }
}

/// Whether a name has a value in a state, on the move that leaves it, or depends on both.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    State,
    Mixed,
    Input,
}

/// A trace with every value as text. A lasso ends by repeating the state where its loop starts.
pub struct Listing<'a> {
    names: Vec<(&'a str, Part)>,
    rows: Vec<Vec<Option<String>>>,
    loop_start: Option<usize>,
    description: &'a str,
    number: usize,
    /// The rows to print.
    pub shown: std::ops::Range<usize>,
}

impl<'a> Listing<'a> {
    pub fn new(model: &'a Model, stored: &'a Stored, number: usize, with_defines: bool) -> Listing<'a> {
        let Stored { trace, description } = stored;
        let defines: Vec<_> =
            model.defines().iter().filter(|define| with_defines && !define.is_parameter && !define.is_set).collect();
        let part = |uses: Uses| match (uses.any_of(Uses::INPUT | Uses::NEXT), uses.any_of(Uses::STATE)) {
            (false, _) => Part::State,
            (true, true) => Part::Mixed,
            (true, false) => Part::Input,
        };
        let variables = model
            .variables()
            .iter()
            .map(|found| (&*found.name, if found.role == Role::Input { Part::Input } else { Part::State }));
        let names: Vec<(&str, Part)> =
            variables.chain(defines.iter().map(|define| (&*define.name, part(define.uses)))).collect();
        let steps: Vec<usize> = (0..trace.steps.len()).chain(trace.loop_start).collect();
        let row = |at: usize| {
            let (now, next) = (&trace.steps[steps[at]], steps.get(at + 1).map(|&next| &trace.steps[next][..]));
            let mut evaluator = Evaluator::new(model, now, next.unwrap_or_default());
            let values =
                now.iter().cloned().map(Some).chain(defines.iter().map(|define| evaluator.value(&define.body).ok()));
            let has_value = |part: Part| part == Part::State || next.is_some();
            values
                .zip(&names)
                .map(|(value, name)| value.filter(|_| has_value(name.1)).map(|value| model.show(&value)))
                .collect()
        };
        Listing {
            rows: (0..steps.len()).map(row).collect(),
            names,
            loop_start: trace.loop_start,
            description,
            number,
            shown: 0..steps.len(),
        }
    }

    /// The names and values in one row that belong to `parts`, leaving out those that `row - 1` has too.
    fn values(&self, row: usize, parts: &[Part], changes_only: bool) -> impl Iterator<Item = (&str, &str)> {
        let is_new =
            move |at: usize| !changes_only || row == self.shown.start || self.rows[row - 1][at] != self.rows[row][at];
        let columns =
            parts.iter().flat_map(move |&part| (0..self.names.len()).filter(move |&at| self.names[at].1 == part));
        columns
            .filter(move |&at| is_new(at))
            .filter_map(move |at| Some((self.names[at].0, self.rows[row][at].as_deref()?)))
    }

    pub fn write(&self, plugin: Plugin, out: &mut dyn Write) -> io::Result<()> {
        match plugin {
            Plugin::Changes | Plugin::Everything => self.list(plugin == Plugin::Changes, out),
            Plugin::StatesInRows | Plugin::StatesInColumns => self.table(plugin == Plugin::StatesInRows, out),
            Plugin::Xml => self.xml(out),
        }
    }

    fn list(&self, changes_only: bool, out: &mut dyn Write) -> io::Result<()> {
        let kind = if self.description == SIMULATION { "Simulation" } else { "Counterexample" };
        writeln!(out, "Trace Description: {} \nTrace Type: {kind} ", self.description)?;
        let assign = |out: &mut dyn Write, row, parts| {
            self.values(row, parts, changes_only).try_for_each(|(name, value)| writeln!(out, "    {name} = {value}"))
        };
        for row in self.shown.clone() {
            if row > self.shown.start && self.names.iter().any(|name| name.1 == Part::Input) {
                writeln!(out, "  -> Input: {}.{} <-", self.number, row + 1)?;
                assign(out, row - 1, &[Part::Input])?;
            }
            if self.loop_start == Some(row) {
                writeln!(out, "  -- Loop starts here")?;
            }
            writeln!(out, "  -> State: {}.{} <-", self.number, row + 1)?;
            assign(out, row, &[Part::State, Part::Mixed])?;
        }
        Ok(())
    }

    fn table(&self, states_in_rows: bool, out: &mut dyn Write) -> io::Result<()> {
        const PARTS: [Part; 3] = [Part::State, Part::Mixed, Part::Input];
        let columns: Vec<usize> =
            PARTS.iter().flat_map(|&part| (0..self.names.len()).filter(move |&at| self.names[at].1 == part)).collect();
        let head = if states_in_rows { "Name" } else { "Step" }.to_string();
        let mut lines: Vec<Vec<String>> =
            vec![[head].into_iter().chain(columns.iter().map(|&at| self.names[at].0.to_string())).collect()];
        for row in self.shown.clone() {
            let moves = [("C", Part::Mixed), ("I", Part::Input)]
                .into_iter()
                .filter(|(_, part)| row > self.shown.start && self.names.iter().any(|name| name.1 == *part));
            for (letter, part, source) in
                moves.map(|(letter, part)| (letter, part, row - 1)).chain([("S", Part::State, row)])
            {
                let cell = |&at: &usize| {
                    self.rows[source][at].clone().filter(|_| self.names[at].1 == part).unwrap_or("-".to_string())
                };
                lines.push([format!("{letter}{}", row + 1)].into_iter().chain(columns.iter().map(cell)).collect());
            }
        }
        if !states_in_rows {
            lines = (0..=columns.len()).map(|column| lines.iter().map(|line| line[column].clone()).collect()).collect();
        }
        let ends_in_tab = |at: usize| states_in_rows || at == 0;
        lines
            .iter()
            .enumerate()
            .try_for_each(|(at, line)| writeln!(out, "{}{}", line.join("\t"), if ends_in_tab(at) { "\t" } else { "" }))
    }

    fn xml(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<counter-example type="{}" id="{}" desc="{}" >"#,
            u8::from(self.description == SIMULATION),
            self.number,
            self.description
        )?;
        for row in self.shown.clone() {
            writeln!(out, "\t<node>")?;
            for (tag, part, id) in [
                ("state", Part::State, row + 1),
                ("combinatorial", Part::Mixed, row + 2),
                ("input", Part::Input, row + 2),
            ] {
                let parts = [part];
                let values = self.values(row, &parts, false);
                let lines: String = values
                    .map(|(name, value)| {
                        format!("\t\t\t<value variable=\"{}\">{}</value>\n", escape(name), escape(value))
                    })
                    .collect();
                if part == Part::State || !lines.is_empty() {
                    writeln!(out, "\t\t<{tag} id=\"{id}\">\n{lines}\t\t</{tag}>")?;
                }
            }
            writeln!(out, "\t</node>")?;
        }
        writeln!(
            out,
            "\t<loops> {}</loops>\n</counter-example>",
            self.loop_start.map_or(String::new(), |start| format!("{} ", start + 1))
        )
    }
}
