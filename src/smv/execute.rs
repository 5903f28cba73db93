//! Carries out the commands that are about the model.

use std::fs::File;
use std::io::{BufWriter, Write};

use specpat_engine::syntax::ast::{Kind, Role};

use super::checks::Method;
use super::commands::{Bounded, Command, Kinds, Output, Selection, ShowProperty, ShowTraces};
use super::session::{Done, Entry, Session};
use super::simulate::Ask;
use super::traces::Plugin;

pub const ALL_KINDS: [Kind; 5] = [Kind::Ctl, Kind::Compute, Kind::Ltl, Kind::Psl, Kind::Invariant];

impl Kinds {
    /// All of them, if none is named.
    fn chosen(&self) -> Vec<Kind> {
        let flags = [self.ctl, self.compute, self.ltl, self.psl, self.invariant];
        ALL_KINDS
            .into_iter()
            .zip(flags)
            .filter(|&(_, is_named)| is_named || !flags.contains(&true))
            .map(|(kind, _)| kind)
            .collect()
    }
}

pub fn to_file(path: &std::path::Path, write: impl FnOnce(&mut dyn Write) -> Done) -> Done {
    let mut file =
        BufWriter::new(File::create(path).map_err(|error| format!("cannot write `{}`: {error}", path.display()))?);
    write(&mut file).and_then(|()| Ok(file.flush()?))
}

impl Output {
    fn to(&self, out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> Done) -> Done {
        match &self.file {
            Some(path) => to_file(path, write),
            None => write(out),
        }
    }
}

impl Session {
    /// The commands about the shell itself are not handled here.
    pub fn execute(&mut self, command: &Command, ask: Ask<'_>, out: &mut dyn Write) -> Done {
        match command {
            Command::ReadModel { input } => {
                input.iter().try_for_each(|path| self.settings.set("input_file", path))?;
                self.read_model()
            }
            Command::Go(options) => {
                options.order.iter().try_for_each(|path| self.settings.set("input_order_file", path))?;
                self.go().map(drop)
            }
            Command::CheckProperty(options) => {
                self.check_selected(&options.selection, &options.kinds.chosen(), Method::Complete, out)
            }
            Command::CheckCtlspec(selection) => self.check_selected(selection, &[Kind::Ctl], Method::Complete, out),
            Command::CheckLtlspec(selection) => self.check_selected(selection, &[Kind::Ltl], Method::Complete, out),
            Command::CheckInvar(options) => {
                self.check_selected(&options.selection, &[Kind::Invariant], Method::Complete, out)
            }
            Command::CheckPslspec(selection) => self.check_selected(selection, &[Kind::Psl], Method::Complete, out),
            Command::CheckCompute(selection) => self.check_selected(selection, &[Kind::Compute], Method::Complete, out),
            Command::CheckLtlspecBmc(options) => {
                self.check_selected(&options.selection, &[Kind::Ltl], self.bounded(options), out)
            }
            Command::CheckInvarBmc(options) => {
                self.check_selected(&options.selection, &[Kind::Invariant], self.bounded(options), out)
            }
            Command::CheckInvarIc3(selection) => self.check_selected(selection, &[Kind::Invariant], Method::Ic3, out),
            Command::CheckLtlspecIc3(selection) => self.check_selected(selection, &[Kind::Ltl], Method::Ic3, out),
            Command::CheckFsm(output) => output.to(out, |out| self.check_fsm(out)),
            Command::ShowProperty(options) => {
                options.output.to(out, |out| self.show_properties(|at, entry| options.selects(at, entry), out))
            }
            Command::ShowVars(options) => {
                let roles =
                    [(options.state, Role::State), (options.frozen, Role::Frozen), (options.inputs, Role::Input)];
                let roles: Vec<Role> =
                    roles.into_iter().filter_map(|(is_named, role)| is_named.then_some(role)).collect();
                options.output.to(out, |out| self.show_variables(&roles, out))
            }
            Command::ShowTraces(options) => options.output.to(out, |out| self.show_traces(options, out)),
            Command::PrintReachableStates { verbose, output } => output.to(out, |out| {
                writeln!(out, "{}", "#".repeat(70))?;
                self.show_reachable(out)?;
                verbose.then(|| self.list_reachable(out)).transpose()?;
                Ok(writeln!(out, "{}", "#".repeat(70))?)
            }),
            Command::PickState(options) => self.pick_state(options, ask, out),
            Command::Simulate(options) => self.simulate(options, ask, out),
            Command::GotoState { label } => self.goto_state(label, out),
            Command::PrintCurrentState { verbose } => self.print_current_state(*verbose, out),
            Command::WriteOrder(output) => output.to(out, |out| self.write_order(out)),
            Command::Set { name: Some(name), value } => Ok(self.settings.set(name, value)?),
            Command::Set { name: None, .. } => {
                Ok(self.settings.all().try_for_each(|(name, value)| writeln!(out, "{name:50}\"{value}\""))?)
            }
            Command::Echo { words } => Ok(writeln!(out, "{}", words.join(" "))?),
            Command::Unset { names } => {
                names.iter().for_each(|name| self.settings.unset(name));
                Ok(())
            }
            Command::Reset => {
                self.reset();
                Ok(())
            }
            Command::Source { .. } | Command::Time | Command::History | Command::Quit { .. } => Ok(()),
        }
    }

    fn bounded(&self, options: &Bounded) -> Method {
        let bound = options.bound.or(self.settings.number("bmc_length")).unwrap_or_default();
        let is_classic = options.algorithm.as_deref().map_or(options.bound.is_none(), |name| name == "classic");
        if is_classic { Method::Classic(bound) } else { Method::Bounded(bound) }
    }

    fn check_selected(&mut self, selection: &Selection, kinds: &[Kind], method: Method, out: &mut dyn Write) -> Done {
        let numbers = match (selection.number, &selection.name, &selection.formula, kinds) {
            (Some(number), ..) => vec![number],
            (_, Some(name), ..) => {
                let found = self.go()?.entries.iter().position(|entry| entry.property.name.as_ref() == Some(name));
                vec![found.ok_or(format!("there is no property named `{name}`"))?]
            }
            (_, _, Some(text), &[kind]) => vec![self.add_property(kind, text)?],
            (_, _, Some(_), _) => return Err("say which kind of property `-p` gives: -c, -l, -i, -s or -q".into()),
            _ => self.unchecked(kinds)?,
        };
        let entries = &self.go()?.entries;
        if let Some(number) =
            numbers.iter().find(|&&at| entries.get(at).is_some_and(|entry| !kinds.contains(&entry.property.kind)))
        {
            return Err(format!("property {number} is of another kind; `check_property -n {number}` checks it").into());
        }
        selection.output.to(out, |out| self.check(&numbers, method, out))
    }

    fn show_traces(&mut self, options: &ShowTraces, out: &mut dyn Write) -> Done {
        let count = self.go()?.traces.len();
        if options.total || count == 0 {
            let how_many =
                ["are no traces", "is 1 trace"].get(count).map_or(format!("are {count} traces"), ToString::to_string);
            return Ok(writeln!(out, "There {how_many} currently available.")?);
        }
        let numbers = options
            .which
            .iter()
            .flat_map(|which| which.split(['.', ':']))
            .map(|part| part.parse().ok().filter(|&number| number > 0));
        let numbers: Vec<usize> = numbers
            .collect::<Option<_>>()
            .ok_or("name a trace by its number, or some of its states as NUMBER.FROM:TO")?;
        let range = numbers.get(1).map(|from| from - 1..numbers.get(2).copied().unwrap_or(usize::MAX));
        let plugin = options
            .plugin
            .map(Plugin::numbered)
            .transpose()?
            .filter(|&plugin| plugin != Plugin::Changes || !options.verbose);
        let plugin = plugin.or(options.verbose.then_some(Plugin::Everything));
        let chosen = numbers.first().copied().unwrap_or(count);
        for number in if options.all { 1..=count } else { chosen..=chosen } {
            if plugin != Some(Plugin::Xml) {
                writeln!(out, "    <!-- ################### Trace number: {number} ################### -->")?;
            }
            self.write_trace(number - 1, plugin, range.clone(), out)?;
        }
        Ok(())
    }
}

impl ShowProperty {
    fn selects(&self, number: usize, entry: &Entry) -> bool {
        let statuses = [(self.holding, "True"), (self.failing, "False"), (self.unchecked, "Unchecked")];
        self.number.is_none_or(|wanted| wanted == number)
            && (self.name.is_none() || self.name == entry.property.name)
            && self.kinds.chosen().contains(&entry.property.kind)
            && (statuses.contains(&(true, &entry.status)) || statuses.iter().all(|(is_named, _)| !is_named))
    }
}
