//! Catalogs: requirements in YAML, and the model or signals that they speak of.

mod bind;
mod entry;
mod fields;
mod yaml;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use specpat_engine::source::{Diagnostic, Sources, Span, deep, in_order};
use specpat_engine::syntax::ast::{Declared, Item, Name, Role};
use specpat_engine::syntax::{Expr, Op, Origin, parse_expression, parse_type};

pub use self::entry::{Body, Condition, Entry};
use self::fields::Reader;
use self::yaml::{Node, Text, Value};
use crate::input::{self, BadInput};
use crate::pattern::Library;
use crate::report::Verdict;

/// What to do about a reachable state with no successor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Deadlocks {
    /// Let it repeat forever, judge that run, and report it.
    #[default]
    Fail,
    /// The same, but it is intended.
    Stutter,
    /// Drop the runs that end in it, as NuSMV does.
    Prune,
}

#[derive(Default)]
pub struct Catalog {
    pub start: Span,
    /// The model, and where the catalog names it.
    model: Option<(PathBuf, Span)>,
    signals: Option<Vec<Item>>,
    pub deadlocks: Deadlocks,
    defines: Vec<(Name, Expr)>,
    pub assumptions: Vec<Entry>,
    pub requirements: Vec<Entry>,
    /// Reading goes on after an error, so that the errors which take a model to find are reported along with it.
    errors: Vec<Diagnostic>,
}

impl Catalog {
    /// Reads what can be read. Errors in the entries come out of [`Catalog::bind`].
    pub fn read(path: &Path, sources: &mut Sources, library: &mut Library) -> Result<Catalog, BadInput> {
        let (file, is_damaged) = input::read(path, sources)?;
        let text = sources.text(file);
        if let Some(at) = text.find('\u{fffd}').filter(|_| is_damaged).or_else(|| text.find('\0')) {
            let error = Diagnostic::new(Span::new(file, at..at), "this file is not UTF-8");
            return Err(vec![error.help("save it as UTF-8, so that no character is lost")].into());
        }
        let mut reader = Reader { errors: Vec::new() };
        match yaml::parse(text, file, &mut reader.errors).and_then(|root| reader.catalog(&root, path, library)) {
            Some(catalog) => Ok(Catalog { errors: reader.errors, ..catalog }),
            None => Err(in_order(reader.errors).into()),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.assumptions.iter().chain(&self.requirements)
    }

    /// `expr` with the catalog's own definitions written out, so that it stands without the catalog.
    pub fn expanded(&self, expr: &Expr) -> Expr {
        expr.rewrite(&mut |node| self.definition(&node).map_or(node, |body| deep(|| self.expanded(body))))
    }

    /// The body of the catalog's definition that `expr` names.
    pub fn definition(&self, expr: &Expr) -> Option<&Expr> {
        let Op::Name(name) = expr.op() else { return None };
        self.defines.iter().find(|(defined, _)| defined.text == *name).map(|(_, body)| body)
    }
}

impl Reader {
    fn catalog(&mut self, root: &Node, path: &Path, library: &mut Library) -> Option<Catalog> {
        if let Value::List(_) = &*root.value {
            return self.fail(
                Diagnostic::new(root.span, "a catalog is a map, not a list").help("put `requirements:` above the list"),
            );
        }
        let mut fields = self.fields(root, "a catalog")?;
        let mut catalog = Catalog { start: root.span, ..Catalog::default() };
        if let Some(model) = fields.take("model").and_then(|node| self.text(node, "model")) {
            catalog.model = Some((path.parent().unwrap_or(path).join(&model.text), model.span));
        }
        if let Some(node) = fields.take("signals") {
            catalog.signals = self
                .pairs(node, "`signals`")
                .map(|pairs| pairs.iter().filter_map(|(name, kind)| self.signal(name, kind)).collect());
            if catalog.model.is_some() {
                self.errors.push(
                    Diagnostic::new(node.span, "`signals` is for catalogs without a model")
                        .help("the model declares the names"),
                );
            }
        }
        let policies = [("fail", Deadlocks::Fail), ("stutter", Deadlocks::Stutter), ("prune", Deadlocks::Prune)];
        catalog.deadlocks =
            fields.take("deadlocks").and_then(|node| self.choice(node, "deadlocks", &policies)).unwrap_or_default();
        for (name, body) in fields.take("define").and_then(|node| self.pairs(node, "`define`")).unwrap_or_default() {
            catalog.defines.extend(self.define(name, body));
        }
        let [assumptions, requirements] = ["assume", "requirements"].map(|key| fields.take(key));
        let has_none = requirements.is_none_or(|node| self.items(node).is_empty());
        [catalog.assumptions, catalog.requirements] = [assumptions, requirements].map(|list| {
            list.map_or(&[][..], |node| self.items(node)).iter().filter_map(|node| self.entry(node, library)).collect()
        });
        self.finish(fields, "a catalog");
        if has_none {
            let span = requirements.filter(|node| !node.is_blank()).map_or(root.span, |node| node.span);
            self.errors.push(Diagnostic::new(span, "the catalog has no `requirements`, so a pass would mean nothing"));
        }
        self.check_entries(&catalog);
        self.refuse_circular_defines(&mut catalog);
        Some(catalog)
    }

    fn check_entries(&mut self, catalog: &Catalog) {
        let mut first_use = FxHashMap::default();
        for entry in catalog.entries() {
            if let Some(first) = first_use.insert(&entry.id, entry.span) {
                self.errors.push(
                    Diagnostic::new(entry.span, format!("the id `{}` is used twice", entry.id))
                        .related(first, "first used here"),
                );
            }
        }
        for entry in &catalog.assumptions {
            if let Body::Raw { ltl: None, .. } = entry.body {
                let error = Diagnostic::new(entry.span, "an assumption picks out runs, which CTL cannot do");
                self.errors.push(error.help("write it as a pattern or under `ltl`"));
            } else if entry.expect != Verdict::Holds {
                self.errors.push(Diagnostic::new(entry.span, "an assumption is not judged, so it takes no `expect`"));
            }
        }
    }

    /// Also removes them, so that expanding a definition always ends.
    fn refuse_circular_defines(&mut self, catalog: &mut Catalog) {
        let mut open: Vec<&(Name, Expr)> = catalog.defines.iter().collect();
        loop {
            let names: rustc_hash::FxHashSet<&str> = open.iter().map(|(name, _)| &*name.text).collect();
            let before = open.len();
            open.retain(|(_, body)| body.any(&|op| matches!(op, Op::Name(name) if names.contains(&**name))));
            if open.len() == before {
                break;
            }
        }
        let circular: Vec<Name> = open.into_iter().map(|(name, _)| name.clone()).collect();
        for name in circular {
            self.errors.push(Diagnostic::new(
                name.span,
                format!("`{}` rests on a definition that refers to itself", name.text),
            ));
            catalog
                .defines
                .iter_mut()
                .filter(|(other, _)| other.text == name.text)
                .for_each(|(_, body)| *body = body.beside(Op::Bool(true), []));
        }
    }

    fn name(&mut self, name: &Text) -> Option<Expr> {
        parse_expression(&name.text, name.origin).map_or_else(|error| self.fail(*error), Some)
    }

    fn define(&mut self, name: &Text, body: &Node) -> Option<(Name, Expr)> {
        let Op::Name(text) = self.name(name)?.op().clone() else {
            return self.fail(Diagnostic::new(name.span, "a definition needs a simple name"));
        };
        // A broken definition keeps its name, so that its uses are not reported too.
        let body = self.condition(body, &text).unwrap_or(Expr::leaf(Op::Bool(true), body.span));
        Some((Name { text, span: name.span }, body))
    }

    fn signal(&mut self, name: &Text, kind: &Node) -> Option<Item> {
        let declared = match &*kind.value {
            Value::List(values) if !values.is_empty() => {
                let member = |value: &Node| {
                    let alone = format!("{{{}}}", self.text(value, &name.text)?.text);
                    match parse_type(&alone, Origin::Within(value.span)) {
                        Ok(Declared::Enumeration(mut members)) if members.len() == 1 => members.pop(),
                        Ok(_) => self.fail(Diagnostic::new(value.span, "a value is one name or one integer")),
                        Err(error) => self.fail(*error),
                    }
                };
                Declared::Enumeration(values.iter().map(member).collect::<Option<_>>()?)
            }
            _ => self
                .text(kind, &name.text)
                .and_then(|kind| parse_type(&kind.text, kind.origin).map_or_else(|error| self.fail(*error), Some))?,
        };
        Some(Item::Variable { name: self.name(name)?, role: Role::State, declared: declared.into() })
    }
}
