//! The state of one run of the program: settings, the model, its properties, and the traces so far.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use specpat_engine::model::{Formula, Logic, Model, Uses};
use specpat_engine::source::Sources;
use specpat_engine::syntax::ast::Kind;
use specpat_engine::syntax::{Op, Origin, parse_expression, parse_property};
use specpat_engine::{Budget, Checker, Examination, Options};

use super::failure::{Done, warn};
use super::load;
use super::properties::ListedProperty;
use super::settings::Settings;
use super::traces::{Listing, Plugin, StoredTrace};

/// A state of a stored trace. Both indices count from 0, and NuSMV's labels from 1.
#[derive(Clone, Copy)]
pub struct StateLabel {
    pub trace: usize,
    pub step: usize,
}

impl std::fmt::Display for StateLabel {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}", self.trace + 1, self.step + 1)
    }
}

/// A model that has been built.
pub struct Loaded {
    pub checker: Checker,
    pub properties: Vec<ListedProperty>,
    pub traces: Vec<StoredTrace>,
    /// The state that simulation goes on from.
    pub current: Option<StateLabel>,
    /// How far the model has been examined for faults to warn about.
    pub examined: Option<Examination>,
}

/// Carries out the commands that are about the model, for the shell and for batch mode.
pub struct Interpreter {
    pub settings: Settings,
    pub sources: Sources,
    /// A model that has been read, but not yet built.
    read: Option<Model>,
    loaded: Option<Loaded>,
}

pub fn budget() -> Budget {
    Budget { max_memory: crate::machine::memory_limit(None), ..Budget::default() }
}

impl Interpreter {
    pub fn new(settings: Settings) -> Interpreter {
        Interpreter { settings, sources: Sources::default(), read: None, loaded: None }
    }

    pub fn reset(&mut self) {
        self.read = None;
        self.loaded = None;
    }

    pub fn read_model(&mut self) -> Done {
        if self.read.is_some() || self.loaded.is_some() {
            return Err("a model has been read already; use `reset` first".into());
        }

        let path = self.settings.get("input_file").ok_or("there is no model; name one, as in `read_model -i FILE`")?;
        let preprocessors = self.settings.get("pp_list").unwrap_or_default();
        self.read = Some(load::model(Path::new(path), preprocessors, &mut self.sources)?);
        Ok(())
    }

    /// Reads and builds the model, as far as that has not been done.
    pub fn go(&mut self) -> Done<&mut Loaded> {
        if self.loaded.is_none() && self.read.is_none() {
            self.read_model()?;
        }
        if let Some(model) = self.read.take() {
            self.loaded = Some(self.build(model)?);
        }
        Ok(self.loaded.as_mut().expect("the model has been built"))
    }

    fn build(&mut self, model: Model) -> Done<Loaded> {
        let mut options = Options { budget: budget(), ..Options::default() };
        if let Some(path) = self.settings.get("input_order_file") {
            let order = load::read_order(Path::new(path), &model, &mut self.sources)?;
            for name in order.unknown {
                warn(format!("`{name}` is in {path}, but not in the model"));
            }
            options.variable_order = order.known;
        }

        let written = model.properties.clone();
        let mut checker = Checker::new(model, options)?;
        let queries = checker.prepare(written.iter().map(|property| &property.formula))?;

        let mut properties = Vec::new();
        for property in written {
            properties.push(ListedProperty::new(queries[&property.formula].clone(), property));
        }
        Ok(Loaded { checker, properties, traces: Vec::new(), current: None, examined: None })
    }

    /// Keeps text that was typed in, so that errors can point into it.
    fn typed(&mut self, text: &str) -> Origin {
        Origin::At(self.sources.add("<command line>", text), 0)
    }

    /// Adds a property that was typed in, and returns its number.
    pub fn add_property(&mut self, kind: Kind, text: &str) -> Done<usize> {
        let written = parse_property(kind, text, self.typed(text))?;
        let Loaded { checker, properties, .. } = self.go()?;
        let property = checker.model().signature().property(&written)?;
        let query = checker.prepare([&property.formula])?[&property.formula].clone();

        properties.push(ListedProperty::new(query, property));
        Ok(properties.len() - 1)
    }

    /// A constraint that was typed in. With `about_next`, it is read in the state that a step enters.
    pub fn constraint(&mut self, text: &str, about_next: bool) -> Done<Formula> {
        let written = parse_expression(text, self.typed(text))?;
        let signature = self.go()?.checker.model().signature();
        let formula = signature.formula(&written, Logic::Invariant)?;
        if !about_next || signature.first_use(formula.expr(), Uses::INPUT).is_some() {
            return Ok(formula);
        }

        let entered = written.beside(Op::NextState, [written.clone()]);
        Ok(signature.formula(&entered, Logic::Invariant)?)
    }

    /// Prints those states of a trace that lie in `range`. Without a `plugin`, the settings choose one.
    pub fn write_trace(
        &mut self,
        index: usize,
        plugin: Option<Plugin>,
        range: Range<usize>,
        out: &mut dyn Write,
    ) -> Done {
        let plugin = match plugin {
            Some(plugin) => plugin,
            None => Plugin::numbered(self.settings.number_or_default("default_trace_plugin"))?,
        };
        let with_defines = self.settings.is_on("traces_show_defines");

        let number = index + 1;
        let stored = self.go()?.traces.get(index).ok_or_else(|| format!("there is no trace {number}"))?;
        Ok(Listing::new(stored, number, range, with_defines).write(plugin, out)?)
    }

    pub fn write_order(&mut self, out: &mut dyn Write) -> Done {
        Ok(load::write_order(&self.go()?.checker, out)?)
    }
}
