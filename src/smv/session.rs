//! The state of one run of the program: settings, the model, its properties, and the traces so far.

use std::io::{self, Write};
use std::path::Path;

use specpat_engine::model::{Formula, Logic, Model, Property};
use specpat_engine::source::{Diagnostic, Diagnostics, Sources};
use specpat_engine::syntax::ast::Kind;
use specpat_engine::syntax::{Origin, parse_expression, parse_property};
use specpat_engine::{Budget, Checker, Error, Examination, Options, Query, Stop};

use super::load;
use super::settings::Settings;
use super::traces::{Listing, Plugin, Stored};
use crate::input::BadInput;

/// Why a command failed.
pub struct Failure(pub BadInput);

pub type Done<T = ()> = Result<T, Failure>;

macro_rules! fails_with {
    ($($source:ty => $convert:expr),*) => {$(
        impl From<$source> for Failure {
            fn from(error: $source) -> Failure {
                Failure($convert(error).into())
            }
        }
    )*};
}
fails_with!(
    BadInput => std::convert::identity, String => std::convert::identity, &str => str::to_string,
    Diagnostics => std::convert::identity, Box<Diagnostic> => std::convert::identity,
    io::Error => |error: io::Error| error.to_string(), Stop => |stop: Stop| stop.to_string()
);

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Invalid(errors) => errors.into(),
            Error::Stopped(stop) => stop.into(),
        }
    }
}

pub struct Entry {
    pub property: Property,
    pub query: Query,
    /// As `show_property` words it.
    pub status: String,
    pub trace: Option<usize>,
}

/// A model that has been built.
pub struct Loaded {
    pub checker: Checker,
    pub entries: Vec<Entry>,
    pub traces: Vec<Stored>,
    /// The trace and the step that simulation goes on from.
    pub current: Option<(usize, usize)>,
    /// How far the model has been examined for faults to warn about.
    pub examined: Option<Examination>,
}

pub struct Session {
    pub settings: Settings,
    pub sources: Sources,
    /// A model that has been read, but not yet built.
    read: Option<Model>,
    pub loaded: Option<Loaded>,
}

pub fn budget() -> Budget {
    Budget { max_memory: crate::machine::default_memory_limit(), ..Budget::default() }
}

pub fn warn(message: impl std::fmt::Display) {
    anstream::eprintln!("WARNING: {message}");
}

impl Session {
    pub fn new(settings: Settings) -> Session {
        Session { settings, sources: Sources::default(), read: None, loaded: None }
    }

    pub fn reset(&mut self) {
        (self.read, self.loaded) = (None, None);
    }

    pub fn read_model(&mut self) -> Done {
        if self.read.is_some() || self.loaded.is_some() {
            return Err("a model has been read already; use `reset` first".into());
        }
        let path = self.settings.get("input_file").ok_or("there is no model; name one, as in `read_model -i FILE`")?;
        self.read =
            Some(load::model(Path::new(path), self.settings.get("pp_list").unwrap_or_default(), &mut self.sources)?);
        Ok(())
    }

    /// Reads and builds the model, as far as that has not been done.
    pub fn go(&mut self) -> Done<&mut Loaded> {
        if self.loaded.is_none() && self.read.is_none() {
            self.read_model()?;
        }
        if let Some(model) = self.read.take() {
            let properties = model.properties.clone();
            let mut options = Options { budget: budget(), ..Options::default() };
            if let Some(path) = self.settings.get("input_order_file") {
                let order = load::read_order(Path::new(path), &model, &mut self.sources)?;
                for name in order.unknown {
                    warn(format!("`{name}` is in {path}, but not in the model"));
                }
                options.variable_order = order.known;
            }

            let mut checker = Checker::new(model, options)?;
            let queries = checker.prepare(properties.iter().map(|property| &property.formula))?;
            let entries = properties
                .into_iter()
                .map(|property| Entry::new(queries[&property.formula].clone(), property))
                .collect();
            self.loaded = Some(Loaded { checker, entries, traces: Vec::new(), current: None, examined: None });
        }
        self.loaded.as_mut().ok_or_else(|| "there is no model".into())
    }

    /// Adds a property that was typed in, and returns its number.
    pub fn add_property(&mut self, kind: Kind, text: &str) -> Done<usize> {
        let written = parse_property(kind, text, Origin::At(self.sources.add("<command line>", text), 0))?;
        let Loaded { checker, entries, .. } = self.go()?;
        let property = checker.model().signature().property(&written)?;
        let query = checker.prepare([&property.formula])?[&property.formula].clone();
        entries.push(Entry::new(query, property));
        Ok(entries.len() - 1)
    }

    /// A constraint that was typed in. With `about_next`, it is read in the state that a step enters.
    pub fn constraint(&mut self, text: &str, about_next: bool) -> Done<Formula> {
        let written = parse_expression(text, Origin::At(self.sources.add("<command line>", text), 0))?;
        let model = self.go()?.checker.model().signature();
        let formula = model.formula(&written, Logic::Invariant)?;
        let reads_inputs = model.first_use(formula.expr(), specpat_engine::model::Uses::INPUT).is_some();
        if !about_next || reads_inputs {
            return Ok(formula);
        }
        Ok(model
            .formula(&written.beside(specpat_engine::syntax::Op::NextState, [written.clone()]), Logic::Invariant)?)
    }

    /// Prints the steps `range` of a trace. Without a `plugin`, the settings choose one.
    pub fn write_trace(
        &mut self,
        index: usize,
        plugin: Option<Plugin>,
        range: Option<std::ops::Range<usize>>,
        out: &mut dyn Write,
    ) -> Done {
        let plugin =
            plugin.map_or_else(|| Plugin::numbered(self.settings.number("default_trace_plugin").unwrap_or(0)), Ok)?;
        let with_defines = self.settings.is_on("traces_show_defines");
        let Loaded { checker, traces, .. } = self.go()?;
        let stored = traces.get(index).ok_or_else(|| format!("there is no trace {}", index + 1))?;
        let mut listing = Listing::new(checker.model(), stored, index + 1, with_defines);
        listing.shown = range.map_or(listing.shown.clone(), |range| range.start..range.end.min(listing.shown.end));
        Ok(listing.write(plugin, out)?)
    }

    pub fn write_order(&mut self, out: &mut dyn Write) -> Done {
        Ok(out.write_all(load::order_text(&self.go()?.checker).as_bytes())?)
    }
}

impl Entry {
    fn new(query: Query, property: Property) -> Entry {
        Entry { property, query, status: "Unchecked".to_string(), trace: None }
    }
}
