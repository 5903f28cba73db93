//! Instantiates the modules, starting from `main`.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assign::Assignments;
use super::names::{Binding, EntryId, Key, MAIN};
use super::resolve::{Meaning, Resolved, Resolver};
use super::typing::{Typed, Uses};
use super::{Checked, Constraint, Domain, Model, Type, Value, Variable};
use crate::source::{Diagnostic, Span, deep, did_you_mean};
use crate::syntax::ast::{Declared, Item, Module, Name, Program, Role, Section};
use crate::syntax::{Expr, Op, SymbolId};

/// Where an item stands: its instance, and the number of the process that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub scope: EntryId,
    pub process: usize,
}

struct Flattener<'p, 'r, 'm> {
    resolver: &'r mut Resolver<'m>,
    modules: FxHashMap<&'p str, &'p Module>,
    /// The modules being instantiated, outermost first.
    open: Vec<&'p str>,
    processes: Vec<EntryId>,
    variables: Vec<EntryId>,
    defines: Vec<EntryId>,
    /// Everything that has to wait until all names are declared.
    items: Vec<(&'p Item, Place)>,
}

impl Model {
    pub fn flatten(program: &Program) -> Checked<Model> {
        let mut model = Model::default();
        model.resolving(|resolver| {
            let mut flattener = Flattener {
                resolver,
                modules: FxHashMap::default(),
                open: Vec::new(),
                processes: vec![MAIN],
                variables: Vec::new(),
                defines: Vec::new(),
                items: Vec::new(),
            };
            flattener.declare_all(program)?;
            flattener.resolve_all(program.start);
            Ok(())
        })?;
        model.properties.sort_by_key(|property| property.kind);
        Ok(model)
    }
}

impl<'p> Flattener<'p, '_, '_> {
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
        self.instantiate(&main.name, &[], MAIN, Place { scope: MAIN, process: 0 })
    }

    fn instantiate(&mut self, name: &'p Name, arguments: &[Expr], caller: EntryId, place: Place) -> Resolved<()> {
        let module = self.module(name)?;
        if module.parameters.len() != arguments.len() {
            let message =
                format!("`{}` takes {} argument(s), not {}", name.text, module.parameters.len(), arguments.len());
            return self.resolver.fail(Diagnostic::new(name.span, message).related(module.name.span, "declared here"));
        }
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            let binding = Binding::Define { body: argument.clone(), scope: caller, is_parameter: true };
            self.resolver.add_entry(place.scope, Key::Field(parameter.text.clone()), parameter.span, binding).ok();
        }
        self.open.push(&name.text);
        for item in &module.items {
            if let Item::Define { name, body } = item
                && matches!(name.op(), Op::Name(_))
            {
                self.defines.extend(self.resolver.declare_define(name, body, place.scope));
            }
        }
        for item in &module.items {
            deep(|| self.declare(item, place)).ok();
        }
        self.open.pop();
        Ok(())
    }

    fn module(&mut self, name: &Name) -> Resolved<&'p Module> {
        let (message, help) = match (self.modules.get(&*name.text), &*name.text) {
            (Some(module), text) if !self.open.contains(&text) => return Ok(module),
            (Some(_), text) => (format!("module `{text}` contains itself"), None),
            (None, text @ ("integer" | "real" | "clock" | "Integer" | "Real" | "int")) => (
                format!("`{text}` has infinitely many values, which only nuXmv supports"),
                Some("use a range that covers the values you need, such as `0..100`".to_string()),
            ),
            (None, text) => (
                format!("there is no module or type `{text}`"),
                did_you_mean(text, self.modules.keys().copied().chain(["boolean"])),
            ),
        };
        self.resolver.fail(Diagnostic::new(name.span, message).maybe_help(help))
    }

    fn declare(&mut self, item: &'p Item, place: Place) -> Resolved<()> {
        match item {
            Item::Variable { name, role, declared } => {
                let (parent, key) = self.resolver.slot(name, place.scope)?;
                let mut innermost = &**declared;
                while let Declared::Array { cell, .. } = innermost {
                    innermost = cell;
                }
                if let Declared::Instance { module, .. } = innermost {
                    let entry = self.resolver.add_namespace(parent, key, name.span())?;
                    let declared = match role {
                        Role::State => self.declare_instances(entry, declared, place),
                        _ => self.module(module).and_then(|_| {
                            self.resolver.fail(Diagnostic::new(module.span, "a module instance belongs in VAR"))
                        }),
                    };
                    return declared.inspect_err(|_| self.resolver.model.names.bind(entry, Binding::Broken));
                }
                if let Declared::Enumeration(members) = innermost {
                    for member in members {
                        if let Op::Name(symbol) = member.op() {
                            self.resolver.declare_symbol(symbol);
                        }
                    }
                }
                let binding = Binding::Variable { role: *role, declared: declared.clone(), scope: place.scope };
                self.variables.push(self.resolver.add_entry(parent, key, name.span(), binding)?);
            }
            Item::Constants(names) => {
                for name in names {
                    self.resolver.declare_symbol(&name.text);
                }
            }
            Item::Isa(name) => self.instantiate(name, &[], place.scope, place)?,
            Item::Define { name, .. } if matches!(name.op(), Op::Name(_)) => {}
            _ => self.items.push((item, place)),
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
                self.resolver.indices(low, high, outer.scope)?.try_for_each(|index| {
                    let cell_entry = self.resolver.add_namespace(entry, Key::Index(index), low.span())?;
                    self.declare_instances(cell_entry, cell, outer)
                })
            }
            _ => Ok(()),
        }
    }

    /// Declares the input that picks a process, and returns each process's `running`.
    fn declare_scheduler(&mut self, span: Span) -> Vec<Expr> {
        let model = &mut *self.resolver.model;
        let first = model.symbols.len() as u32;
        let name =
            |&process: &EntryId| if process == MAIN { "main".into() } else { model.names.entry(process).name.clone() };
        model.symbols.extend(self.processes.iter().map(name).collect::<Vec<Arc<str>>>());
        let turns = (first..model.symbols.len() as u32).map(SymbolId);
        let domain = Domain::Values(turns.clone().map(Value::Symbol).collect());
        let variable = Variable { name: "_process_selector_".into(), domain, role: Role::Input, span };
        let scheduler = self.resolver.add_variable(variable).expr;
        self.resolver.model.scheduler = self.resolver.model.variable_ids().last();
        let mut running = Vec::new();
        for (&process, turn) in self.processes.iter().zip(turns) {
            let expr = scheduler.beside(Op::Eq, [scheduler.clone(), scheduler.beside(Op::Symbol(turn), [])]);
            let name = self.resolver.model.names.qualified(process, "running").into();
            let test = Typed { expr: expr.clone(), ty: Type::Bool, is_set: false, uses: Uses::INPUT };
            if let Ok(meaning) = self.resolver.add_defines(name, Meaning::Scalar(test), false) {
                let declared = self.resolver.model.names.entry(process).span;
                self.resolver.add_entry(process, Key::Field("running".into()), declared, Binding::Known(meaning)).ok();
            }
            running.push(expr);
        }
        running
    }

    fn resolve_all(&mut self, start: Span) {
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
        let (mut assignments, mut property_names) = (Assignments::default(), FxHashSet::default());
        for &(item, place) in &self.items {
            self.resolver.item(item, place, &mut assignments, &mut property_names).ok();
        }
        assignments.finish(self.resolver, &running);
    }
}

impl Resolver<'_> {
    fn item(
        &mut self,
        item: &Item,
        place: Place,
        assignments: &mut Assignments,
        property_names: &mut FxHashSet<String>,
    ) -> Resolved<()> {
        let scope = place.scope;
        match item {
            Item::Assign { target, moment, value, span } => {
                assignments.add(self, target, *moment, value, *span, place)?
            }
            Item::Constraint(section, written) => {
                let (allowed, place) = match section {
                    Section::Init => (Uses::NOTHING, "INIT"),
                    Section::Invar => (Uses::NOTHING, "INVAR"),
                    Section::Trans => (Uses::INPUT | Uses::NEXT, "TRANS"),
                    Section::Justice => (Uses::INPUT, "a fairness condition"),
                };
                let condition = self.condition(written, scope, allowed, place)?;
                self.model.constraints.push(Constraint { section: *section, condition });
            }
            Item::Compassion(demand, answer) => {
                let [demand, answer] =
                    [demand, answer].map(|side| self.condition(side, scope, Uses::INPUT, "COMPASSION"));
                self.model.compassion.push((demand?, answer?));
            }
            Item::Property(written) => {
                let property = self.property(written, scope)?;
                if let (Some(name), Some(at)) = (&property.name, &written.name)
                    && !property_names.insert(name.clone())
                {
                    return self.fail(Diagnostic::new(at.span(), format!("two properties are named `{name}`")));
                }
                self.model.properties.push(property);
            }
            Item::Variable { .. } | Item::Define { .. } | Item::Constants(_) | Item::Isa(_) => {}
        }
        Ok(())
    }
}
