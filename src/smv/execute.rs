//! Carries out the commands that are about the model.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use specpat_engine::syntax::ast::{Kind, Role};

use super::checks::Algorithm;
use super::commands::{Bounded, Destination, Kinds, ModelCommand, ShowProperty, ShowTraces, ShowVars, WhichProperty};
use super::failure::Done;
use super::interpreter::Interpreter;
use super::properties::{ALL_KINDS, ListedProperty, PropertyStatus};
use super::simulate::Ask;
use super::traces::{ALL_STATES, Plugin};
use crate::destination;

pub fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Done) -> Done {
    // A command that fails has its own error, and leaves the file as it was.
    let mut outcome = Ok(());
    let written = destination::Destination::at(path)?.write(|out| {
        outcome = write(out);
        if outcome.is_ok() { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
    });
    outcome?;
    Ok(written?)
}

impl Interpreter {
    pub fn execute(&mut self, command: &ModelCommand, ask: Ask<'_>, out: &mut dyn Write) -> Done {
        use Algorithm::{Complete, Ic3};

        match command {
            ModelCommand::ReadModel { input } => {
                if let Some(path) = input {
                    self.settings.set("input_file", path)?;
                }
                self.read_model()
            }
            ModelCommand::Go(options) => {
                if let Some(path) = &options.order {
                    self.settings.set("input_order_file", path)?;
                }
                self.go()?;
                Ok(())
            }
            ModelCommand::Reset => {
                self.reset();
                Ok(())
            }

            ModelCommand::CheckProperty(options) => {
                self.check_selected(&options.selection, &options.kinds.chosen(), Complete, out)
            }
            ModelCommand::CheckCtlspec(which) => self.check_selected(which, &[Kind::Ctl], Complete, out),
            ModelCommand::CheckLtlspec(which) => self.check_selected(which, &[Kind::Ltl], Complete, out),
            ModelCommand::CheckInvar(options) => {
                self.check_selected(&options.selection, &[Kind::Invariant], Complete, out)
            }
            ModelCommand::CheckPslspec(which) => self.check_selected(which, &[Kind::Psl], Complete, out),
            ModelCommand::CheckCompute(which) => self.check_selected(which, &[Kind::Compute], Complete, out),
            ModelCommand::CheckLtlspecBmc(options) => self.check_bounded(options, Kind::Ltl, out),
            ModelCommand::CheckInvarBmc(options) => self.check_bounded(options, Kind::Invariant, out),
            ModelCommand::CheckInvarIc3(which) => self.check_selected(which, &[Kind::Invariant], Ic3, out),
            ModelCommand::CheckLtlspecIc3(which) => self.check_selected(which, &[Kind::Ltl], Ic3, out),
            ModelCommand::CheckFsm(output) => output.to(out, |out| self.check_fsm(out)),

            ModelCommand::ShowProperty(options) => {
                let is_shown = |number, listed: &ListedProperty| options.selects(number, listed);
                options.output.to(out, |out| self.show_properties(is_shown, out))
            }
            ModelCommand::ShowVars(options) => {
                options.output.to(out, |out| self.show_variables(|role| options.selects(role), out))
            }
            ModelCommand::ShowTraces(options) => options.output.to(out, |out| self.show_traces(options, out)),
            ModelCommand::PrintReachableStates { verbose, output } => {
                output.to(out, |out| self.print_reachable_states(*verbose, out))
            }
            ModelCommand::WriteOrder(output) => output.to(out, |out| self.write_order(out)),

            ModelCommand::PickState(options) => self.pick_state(options, ask, out),
            ModelCommand::Simulate(options) => self.simulate(options, ask, out),
            ModelCommand::GotoState { label } => self.goto_state(label, out),
            ModelCommand::PrintCurrentState { verbose } => self.print_current_state(*verbose, out),
        }
    }

    fn check_bounded(&mut self, options: &Bounded, kind: Kind, out: &mut dyn Write) -> Done {
        let bound = options.bound.unwrap_or(self.settings.number_or_default("bmc_length"));
        let is_classic = match &options.algorithm {
            Some(name) => name == "classic",
            None => options.bound.is_none(),
        };
        let algorithm = if is_classic { Algorithm::Classic(bound) } else { Algorithm::Bounded(bound) };
        self.check_selected(&options.selection, &[kind], algorithm, out)
    }

    fn check_selected(&mut self, which: &WhichProperty, kinds: &[Kind], how: Algorithm, out: &mut dyn Write) -> Done {
        let numbers = self.selected(which, kinds)?;
        for &number in &numbers {
            if let Some(listed) = self.go()?.properties.get(number)
                && !kinds.contains(&listed.property.kind)
            {
                let message = format!("property {number} is of another kind; `check_property -n {number}` checks it");
                return Err(message.into());
            }
        }
        which.output.to(out, |out| self.check(&numbers, how, out))
    }

    /// The number of the property that a command names or adds. Without one, those of all that are unchecked.
    fn selected(&mut self, which: &WhichProperty, kinds: &[Kind]) -> Done<Vec<usize>> {
        if let Some(number) = which.number {
            return Ok(vec![number]);
        }
        if let Some(name) = &which.name {
            let found = self.go()?.properties.iter().position(|listed| listed.property.name.as_ref() == Some(name));
            return Ok(vec![found.ok_or_else(|| format!("there is no property named `{name}`"))?]);
        }
        if let Some(text) = &which.formula {
            let &[kind] = kinds else {
                return Err("say which kind of property `-p` gives: -c, -l, -i, -s or -q".into());
            };
            return Ok(vec![self.add_property(kind, text)?]);
        }
        self.unchecked(kinds)
    }

    fn print_reachable_states(&mut self, verbose: bool, out: &mut dyn Write) -> Done {
        let rule = "#".repeat(70);
        writeln!(out, "{rule}")?;
        self.count_reachable(out)?;
        if verbose {
            self.list_reachable(out)?;
        }
        Ok(writeln!(out, "{rule}")?)
    }

    fn show_traces(&mut self, options: &ShowTraces, out: &mut dyn Write) -> Done {
        let count = self.go()?.traces.len();
        if options.total || count == 0 {
            let how_many = match count {
                0 => "are no traces".to_string(),
                1 => "is 1 trace".to_string(),
                _ => format!("are {count} traces"),
            };
            return Ok(writeln!(out, "There {how_many} currently available.")?);
        }

        let (chosen, states) = match &options.which {
            Some(which) => {
                parse_excerpt(which).ok_or("name a trace by its number, or some of its states as NUMBER.FROM:TO")?
            }
            None => (count, ALL_STATES),
        };
        let plugin = match options.plugin.map(Plugin::numbered).transpose()? {
            None | Some(Plugin::Changes) if options.verbose => Some(Plugin::Everything),
            plugin => plugin,
        };

        let numbers = if options.all { 1..=count } else { chosen..=chosen };
        for number in numbers {
            if plugin != Some(Plugin::Xml) {
                writeln!(out, "    <!-- ################### Trace number: {number} ################### -->")?;
            }
            self.write_trace(number - 1, plugin, states.clone(), out)?;
        }
        Ok(())
    }
}

/// Parses `NUMBER[.FROM[:TO]]` to the number of a trace and the indices of its states.
fn parse_excerpt(text: &str) -> Option<(usize, Range<usize>)> {
    let mut numbers = Vec::new();
    for part in text.split(['.', ':']) {
        numbers.push(part.parse::<std::num::NonZeroUsize>().ok()?.get());
    }
    match numbers[..] {
        [] => None,
        [trace] => Some((trace, ALL_STATES)),
        [trace, from] => Some((trace, from - 1..usize::MAX)),
        [trace, from, to, ..] => Some((trace, from - 1..to)),
    }
}

impl Destination {
    /// Lets `write` write to the file, or to `out` if none is named.
    fn to(&self, out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> Done) -> Done {
        match &self.file {
            Some(path) => to_file(path, write),
            None => write(out),
        }
    }
}

impl Kinds {
    /// Those that are named, or else all.
    fn chosen(&self) -> Vec<Kind> {
        let is_named = |kind: &Kind| match kind {
            Kind::Ctl => self.ctl,
            Kind::Compute => self.compute,
            Kind::Ltl => self.ltl,
            Kind::Psl => self.psl,
            Kind::Invariant => self.invariant,
        };
        let named: Vec<Kind> = ALL_KINDS.into_iter().filter(is_named).collect();
        if named.is_empty() { ALL_KINDS.to_vec() } else { named }
    }
}

impl ShowProperty {
    fn selects(&self, number: usize, listed: &ListedProperty) -> bool {
        let names_a_status = self.holding || self.failing || self.unchecked;
        let names_its_status = match listed.status {
            PropertyStatus::True => self.holding,
            PropertyStatus::False => self.failing,
            PropertyStatus::Unchecked => self.unchecked,
            PropertyStatus::Computed(_) => false,
        };
        self.number.is_none_or(|wanted| wanted == number)
            && (self.name.is_none() || self.name == listed.property.name)
            && self.kinds.chosen().contains(&listed.property.kind)
            && (names_its_status || !names_a_status)
    }
}

impl ShowVars {
    fn selects(&self, role: Role) -> bool {
        let names_a_role = self.state || self.frozen || self.inputs;
        let names_this_role = match role {
            Role::State => self.state,
            Role::Frozen => self.frozen,
            Role::Input => self.inputs,
        };
        names_this_role || !names_a_role
    }
}
