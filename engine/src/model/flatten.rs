//! Instantiates the modules, starting from `main`.
//!
//! A first pass declares every name, since SMV lets a name be used before its declaration. A second resolves the rest.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assign::{Assignments, Place};
use super::behaviour::{Constraint, Model, PendingProperty};
use super::declare::innermost;
use super::expansion::size_of;
use super::names::{Binding, EntryId, Key, MAIN, Meaning};
use super::resolve::{Resolved, Resolver};
use super::signature::Variable;
use super::term::{Term, Uses};
use super::value::{Domain, Type, Value};
use crate::source::{Checked, Diagnostic, FileId, Span};
use crate::spelling::did_you_mean;
use crate::stack::deep;
use crate::syntax::ast::{Declared, Item, Module, Name, Program, Role};
use crate::syntax::{Expr, Op, SymbolId, parse_program};

struct Flattener<'p> {
    resolver: Resolver<'static>,
    modules: FxHashMap<&'p str, &'p Module>,
    /// The modules being instantiated.
    open: FxHashSet<&'p str>,
    /// The modules that have an instance, each with its size from its second instance on.
    sizes: FxHashMap<&'p str, Option<u64>>,
    processes: Vec<EntryId>,
    variables: Vec<EntryId>,
    defines: Vec<EntryId>,
    /// Everything that has to wait until all names are declared.
    items: Vec<(&'p Item, Place)>,
}

/// The behaviour and the properties, while their signature is still being built.
#[derive(Default)]
struct Contents {
    model: Model,
    assignments: Assignments,
    properties: Vec<PendingProperty>,
    property_names: FxHashSet<String>,
}

impl Model {
    /// Parses, flattens and type-checks the text of an SMV file.
    pub fn read(text: &str, file: FileId) -> Checked<Model> {
        let program = parse_program(text, file)?;
        let mut flattener = Flattener {
            resolver: Resolver::extending(Default::default()),
            modules: FxHashMap::default(),
            open: FxHashSet::default(),
            sizes: FxHashMap::default(),
            processes: vec![MAIN],
            variables: Vec::new(),
            defines: Vec::new(),
            items: Vec::new(),
        };
        if flattener.declare_all(&program).is_err() || flattener.resolver.has_given_up {
            return Err(flattener.resolver.errors.into());
        }
        let (model, mut properties) = flattener.resolve_all(program.start);

        let (signature, errors) = flattener.resolver.finish();
        properties.sort_by_key(|property| property.kind);
        let properties = properties.into_iter().map(|property| property.over(&signature)).collect();
        errors.or(Model { signature, properties, ..model })
    }
}

impl<'p> Flattener<'p> {
    fn declare_all(&mut self, program: &'p Program) -> Resolved<()> {
        for module in &program.modules {
            if let Some(first) = self.modules.insert(&module.name.text, module) {
                let error =
                    Diagnostic::new(module.name.span, format!("module `{}` is declared twice", module.name.text));
                self.resolver.errors.push(error.related(first.name.span, "first declared here"));
            }
        }

        let Some(main) = self.modules.get("main").copied() else {
            let error = Diagnostic::new(program.start, "there is no `MODULE main`");
            return self.resolver.fail(error.help("the top module must be called `main`, in small letters"));
        };
        self.instantiate(&main.name, &[], MAIN, Place::MAIN)
    }

    fn instantiate(&mut self, name: &'p Name, arguments: &[Expr], caller: EntryId, place: Place) -> Resolved<()> {
        let module = self.module(name)?;
        if module.parameters.len() != arguments.len() {
            let message =
                format!("`{}` takes {} argument(s), not {}", name.text, module.parameters.len(), arguments.len());
            return self.resolver.fail(Diagnostic::new(name.span, message).related(module.name.span, "declared here"));
        }
        self.pay_for_instance(module, arguments, name.span)?;

        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            let binding = Binding::Define { body: argument.clone(), scope: caller, is_parameter: true };
            self.resolver.add_entry(place.scope, Key::Field(parameter.text.clone()), parameter.span, binding).ok();
        }

        self.open.insert(&name.text);
        for item in &module.items {
            if let Item::Define { name, body } = item
                && matches!(name.op(), Op::Name(_))
            {
                self.defines.extend(self.resolver.declare_define(name, body, place.scope));
            }
        }
        for item in &module.items {
            if self.resolver.has_given_up {
                break;
            }
            deep(|| self.declare(item, place)).ok();
        }
        self.open.remove(&*name.text);
        Ok(())
    }

    /// The first instance of a module is no larger than its text.
    fn pay_for_instance(&mut self, module: &'p Module, arguments: &[Expr], span: Span) -> Resolved<()> {
        let Some(known) = self.sizes.get_mut(&*module.name.text) else {
            self.sizes.insert(&module.name.text, None);
            return Ok(());
        };
        let size = *known.get_or_insert_with(|| size_of(module));
        self.resolver.repeat(size + arguments.iter().map(Expr::size).sum::<u64>(), span)
    }

    fn module(&mut self, name: &Name) -> Resolved<&'p Module> {
        let (message, help) = match (self.modules.get(&*name.text), &*name.text) {
            (Some(module), text) if !self.open.contains(text) => return Ok(module),
            (Some(_), text) => (format!("module `{text}` contains itself"), None),
            (None, text @ ("integer" | "real" | "clock" | "Integer" | "Real" | "int")) => (
                format!("`{text}` has infinitely many values, which only nuXmv supports"),
                Some("use a range that covers the values you need, such as `0..100`".to_string()),
            ),
            (None, text) => {
                let known = self.modules.keys().copied().chain(["boolean"]);
                let advice = if self.resolver.wants_advice(name.span) { did_you_mean(text, known) } else { None };
                (format!("there is no module or type `{text}`"), advice)
            }
        };
        self.resolver.fail(Diagnostic::new(name.span, message).maybe_help(help))
    }

    fn declare(&mut self, item: &'p Item, place: Place) -> Resolved<()> {
        match item {
            Item::Variable { name, role, declared } => {
                let Declared::Instance { module, .. } = innermost(declared) else {
                    self.variables.push(self.resolver.declare_variable(name, *role, declared, place.scope)?);
                    return Ok(());
                };
                let (parent, key) = self.resolver.slot(name, place.scope)?;
                let entry = self.resolver.add_namespace(parent, key, name.span())?;
                let outcome = if *role == Role::State {
                    self.declare_instances(entry, declared, place)
                } else {
                    let error = Diagnostic::new(module.span, "a module instance belongs in VAR");
                    self.module(module).and_then(|_| self.resolver.fail(error))
                };
                if outcome.is_err() {
                    self.resolver.building().names.bind(entry, Binding::Broken);
                }
                return outcome;
            }
            Item::Constants(names) => {
                for name in names {
                    self.resolver.declare_symbol(&name.text);
                }
            }
            Item::Isa(name) => self.instantiate(name, &[], place.scope, place)?,
            Item::Define { name, .. } if matches!(name.op(), Op::Name(_)) => {}
            Item::Define { .. }
            | Item::Assign { .. }
            | Item::Constraint(..)
            | Item::Compassion(..)
            | Item::Property(_) => self.items.push((item, place)),
        }
        Ok(())
    }

    fn declare_instances(&mut self, entry: EntryId, declared: &'p Declared, outer: Place) -> Resolved<()> {
        match declared {
            Declared::Instance { module, arguments, process } => {
                let mut place = Place { scope: entry, ..outer };
                if *process {
                    place.process = self.processes.len();
                    self.processes.push(entry);
                }
                self.instantiate(module, arguments, outer.scope, place)
            }
            Declared::Array { low, high, cell } => {
                for index in self.resolver.indices(low, high, outer.scope)? {
                    let cell_entry = self.resolver.add_namespace(entry, Key::Index(index), low.span())?;
                    self.declare_instances(cell_entry, cell, outer)?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Declares the input that picks a process, and returns each process's `running`.
    fn declare_scheduler(&mut self, span: Span) -> Vec<Expr> {
        let signature = self.resolver.building();
        let mut turns = Vec::new();
        for &process in &self.processes {
            let name: Arc<str> =
                if process == MAIN { "main".into() } else { signature.names.entry(process).name.clone() };
            turns.push(SymbolId(signature.symbols.len() as u32));
            signature.symbols.push(name);
        }

        let domain = Domain::Values(turns.iter().copied().map(Value::Symbol).collect());
        let variable = Variable { span, ..Variable::new("_process_selector_", domain, Role::Input) };
        let Ok(Term { expr: scheduler, .. }) = self.resolver.add_variable(variable) else { return Vec::new() };

        let mut running = Vec::new();
        for (&process, turn) in self.processes.iter().zip(turns) {
            let expr = scheduler.binary(Op::Eq, &scheduler.beside(Op::Symbol(turn), []));
            let name = self.resolver.signature.names.qualified(process, "running").into();
            let test = Term { expr: expr.clone(), ty: Type::Bool, is_set: false, uses: Uses::INPUT };
            if let Ok(meaning) = self.resolver.add_defines(name, span, Meaning::Scalar(test), false) {
                let declared = self.resolver.signature.names.entry(process).span;
                self.resolver.add_entry(process, Key::Field("running".into()), declared, Binding::Known(meaning)).ok();
            }
            running.push(expr);
        }
        running
    }

    fn resolve_all(&mut self, start: Span) -> (Model, Vec<PendingProperty>) {
        for &(item, place) in &self.items {
            if let Item::Define { name, body } = item {
                self.defines.extend(self.resolver.declare_define(name, body, place.scope));
            }
        }
        for &entry in &self.variables {
            self.resolver.force(entry).ok();
        }
        let running = if self.processes.len() > 1 { self.declare_scheduler(start) } else { Vec::new() };
        for &entry in &self.defines {
            self.resolver.force(entry).ok();
        }

        let mut contents = Contents::default();
        for &(item, place) in &self.items {
            contents.add(&mut self.resolver, item, place).ok();
        }
        // A model too large for a scheduler has been refused, and its processes cannot be merged.
        if self.processes.len() == running.len().max(1) {
            contents.model.assignments = contents.assignments.finish(&mut self.resolver, &running);
        }
        (contents.model, contents.properties)
    }
}

impl Contents {
    fn add(&mut self, resolver: &mut Resolver<'_>, item: &Item, place: Place) -> Resolved<()> {
        match item {
            Item::Assign { target, moment, value, span } => {
                self.assignments.add(resolver, target, *moment, value, *span, place)?
            }
            Item::Constraint(section, written) => {
                let condition = resolver.constraint(*section, written, place.scope)?;
                self.model.constraints.push(Constraint { section: *section, condition });
            }
            Item::Compassion(demand, answer) => {
                self.model.compassion.push(resolver.compassion(demand, answer, place.scope)?);
            }
            Item::Property(written) => {
                let property = resolver.property(written, place.scope)?;
                if let (Some(name), Some(at)) = (&property.name, &written.name)
                    && !self.property_names.insert(name.clone())
                {
                    return resolver.fail(Diagnostic::new(at.span(), format!("two properties are named `{name}`")));
                }
                self.properties.push(property);
            }
            Item::Variable { .. } | Item::Define { .. } | Item::Constants(_) | Item::Isa(_) => {}
        }
        Ok(())
    }
}
