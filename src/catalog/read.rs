//! Reads one entry, and checks its names and types.

use std::sync::Arc;

use specpat_engine::model::{Logic, Model, Uses};
use specpat_engine::source::Diagnostic;
use specpat_engine::syntax::{Expr, Op};

use super::{Body, Condition, Defines, Entry, edges, names};
use crate::pattern::{Argument, BUILT_IN, Extent, Key, Kind, Library, Pattern, Scope, Shape};
use crate::report::Verdict;
use crate::yaml::{Fields, Node, Reader};

pub struct EntryReader<'a> {
    pub reader: Reader,
    pub library: &'a mut Library,
    pub model: Option<&'a mut Model>,
    /// There is a model, but it could not be read, so nothing can be said about the names.
    pub is_model_broken: bool,
    pub defines: &'a Defines,
    pub own: &'a [Arc<Pattern>],
    /// The entries so far.
    pub count: usize,
}

/// A condition that has yet to be read: its hole, its key and its node.
type Unread<'n> = (String, &'n str, &'n Node);

/// What a condition may say about other steps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Anywhere,
    /// Its scope ends, and it must not look past that.
    Past,
    /// It goes into a CTL formula.
    Nowhere,
}

impl EntryReader<'_> {
    pub fn entry(&mut self, node: &Node) -> Option<Entry> {
        let reader = &mut self.reader;
        let mut fields = reader.fields(node, "an entry")?;
        let errors_before = reader.errors.len();
        let (id, _) = (fields.take("id"), fields.take("for_each"));
        let [text, source] = ["text", "source"].map(|key| {
            fields
                .take(key)
                .filter(|node| !node.is_blank())
                .and_then(|node| Some(reader.text(node, key)?.text.trim().to_string()))
        });
        let tags = reader.texts(fields.take("tags"), "tags");
        let outcomes = [("holds", Verdict::Holds), ("fails", Verdict::Fails), ("vacuous", Verdict::Vacuous)];
        let expect =
            fields.take("expect").map_or(Some(Verdict::Holds), |node| reader.choice(node, "expect", &outcomes));
        let mut examples = reader.examples(fields.take("accepts"), true);
        examples.extend(reader.examples(fields.take("rejects"), false));
        let (body, missing) = match fields.take("pattern") {
            Some(name) => self.pattern(name, fields),
            None => self.raw(fields),
        };
        // A misspelt key also leaves one missing, which need not be said again.
        if let Some(message) = missing.or_else(|| id.is_none().then(|| "this entry has no `id`".to_string()))
            && self.reader.errors.len() == errors_before
        {
            self.reader.errors.push(Diagnostic::new(node.span, message));
        }
        let id = self.reader.text(id?, "id")?.text.clone();
        let entry = Entry { id, span: node.span, text, tags, source, expect: expect?, examples, body: body? };
        if let Some(example) = entry.examples.first().filter(|_| !entry.has_ltl()) {
            self.reader.errors.push(Diagnostic::new(example.span, "one run cannot show whether a CTL formula holds"));
        }
        Some(entry)
    }

    fn raw(&mut self, mut fields: Fields<'_>) -> (Option<Body>, Option<String>) {
        let given = [("ltl", Logic::Ltl), ("ctl", Logic::Ctl)].map(|(key, logic)| {
            fields.take(key).map(|node| {
                self.formula(node, key, logic, if logic == Logic::Ltl { Reach::Anywhere } else { Reach::Nowhere })
            })
        });
        self.reader.finish(fields, "an entry without `pattern`");
        let missing =
            given.iter().all(Option::is_none).then(|| "this entry needs a `pattern`, or `ltl` or `ctl`".to_string());
        let is_whole = missing.is_none() && !given.iter().any(|found| matches!(found, Some(None)));
        let [ltl, ctl] = given.map(Option::flatten);
        (is_whole.then_some(Body::Raw { ltl, ctl }), missing)
    }

    fn formula(&mut self, node: &Node, key: &str, logic: Logic, reach: Reach) -> Option<Condition> {
        let written = self.reader.expression(node, key)?;
        let (errors, mut model) = (&mut self.reader.errors, self.model.as_deref_mut());
        let errors_before = errors.len();
        let inlined = self.defines.inlined(&written).map_err(|error| errors.push(*error)).ok()?;
        inlined.visit(&mut |part| errors.extend(misplaced(part, logic, reach)));
        if model.is_none() && !self.is_model_broken {
            names::misspelt_truths(&inlined, errors);
        }
        (errors.len() == errors_before).then_some(())?;
        let expr = edges::without_edges(&inlined, model.as_deref_mut(), self.defines)
            .map_err(|error| errors.push(*error))
            .ok()?;
        let mut is_about_state = !expr.is_temporal() && !expr.any(&|op| *op == Op::NextState);
        if let Some(model) = model {
            let formula = model.formula(&expr, logic).map_err(|found| errors.extend(found)).ok()?;
            names::impossible_tests(model, formula.expr(), errors);
            is_about_state &= model.first_use(formula.expr(), Uses::INPUT | Uses::NEXT).is_none();
            formula.expr().visit(&mut |part| {
                let looks_ahead = matches!(*part.op(), Op::Define(id) if model.define(id).uses.any_of(Uses::NEXT));
                errors.extend((looks_ahead && reach == Reach::Past).then(|| looks_past_the_end(part)));
            });
        }
        Some(Condition { hole: key.to_string(), written, expr, is_about_state })
    }

    /// The body, and what is missing from it.
    fn pattern(&mut self, name: &Node, mut fields: Fields<'_>) -> (Option<Body>, Option<String>) {
        let known: Vec<(&str, &Arc<Pattern>)> =
            BUILT_IN.iter().chain(self.own).map(|pattern| (&*pattern.name, pattern)).collect();
        let Some(pattern) = self.reader.choice(name, "pattern", &known) else { return (None, None) };
        let (errors_before, span) = (self.reader.errors.len(), fields.span);
        let scope_node = fields.take("scope");
        let (scope, mut nodes) = scope_node.and_then(|node| self.scope(node)).unwrap_or_default();
        if let Some(node) = scope_node.filter(|_| !pattern.is_scoped && scope.extent != Extent::Global) {
            self.reader
                .errors
                .push(Diagnostic::new(node.span, format!("the pattern `{}` takes no scope", pattern.name)));
        }
        let mut fields: Fields<'_> = fields;
        let given: Vec<Option<&Node>> = pattern.keys.iter().map(|key| fields.take(&key.name)).collect();
        let missing = pattern.objection(|key| pattern.key(key).is_some_and(|at| given[at].is_some()));
        self.reader.finish(fields, &format!("the pattern `{}`", pattern.name));
        let arguments = pattern
            .keys
            .iter()
            .zip(&given)
            .map(|(key, node)| node.map_or(Some(Argument::Absent), |node| self.argument(node, key, &pattern.name)));
        let arguments: Vec<Option<Argument>> = arguments.collect();
        let is_whole = missing.is_none() && !arguments.contains(&None);
        let shape = Shape {
            pattern: pattern.clone(),
            scope,
            arguments: arguments.into_iter().map(|found| found.unwrap_or(Argument::Absent)).collect(),
        };
        for (key, node) in pattern.keys.iter().zip(given) {
            nodes.extend(
                shape
                    .holes(&key.name)
                    .into_iter()
                    .zip(node.map_or(&[][..], links))
                    .map(|(hole, node)| (hole, &*key.name, node)),
            );
        }
        let forms = is_whole
            .then(|| self.library.forms(&shape, span).map_err(|error| self.reader.errors.push(*error)).ok())
            .flatten();
        let (logic, reach) = match &forms {
            Some(forms) if forms.ltl.is_none() => (Logic::Ctl, Reach::Nowhere),
            _ => (Logic::Ltl, if scope.extent.closes() { Reach::Past } else { Reach::Anywhere }),
        };
        let mut conditions = Vec::new();
        for (hole, key, node) in nodes {
            conditions.extend(self.formula(node, key, logic, reach).map(|found| Condition { hole, ..found }));
        }
        if let Some(found) = conditions.iter().find(|found| logic == Logic::Ctl && found.expr.is_temporal()) {
            let error = Diagnostic::new(
                found.written.span(),
                format!("the conditions of `{}` are about one state", pattern.name),
            );
            self.reader.errors.push(error.help("write the whole requirement under `ctl`"));
        }
        (
            forms.filter(|_| self.reader.errors.len() == errors_before).map(|forms| Body::Pattern {
                shape,
                forms,
                conditions,
            }),
            missing,
        )
    }

    fn argument(&mut self, node: &Node, key: &Key, pattern: &str) -> Option<Argument> {
        let (items, name, (least, most)) = (links(node), &key.name, key.range.clone().into_inner());
        let (wanted, help) = match (key.kind, items) {
            (Kind::Condition | Kind::List, _) if key.range.contains(&(items.len() as u32)) => {
                return Some(Argument::Links(items.len()));
            }
            (Kind::Number, [number]) => return self.number(number, key).map(Argument::Number),
            (Kind::Window, [last]) if node.text().is_some() => {
                return self.number(last, key).map(|last| Argument::Window(0, last));
            }
            (Kind::Window, [first, last]) => match (self.number(first, key)?, self.number(last, key)?) {
                (first, last) if first <= last => return Some(Argument::Window(first, last)),
                _ => ("the earliest step first".to_string(), "write `[earliest, latest]`"),
            },
            (Kind::Condition, _) => {
                ("one condition".to_string(), "join conditions with `&` or `|`, or use a chain pattern for a sequence")
            }
            (Kind::List, _) => {
                (format!("a list of at least {least} and at most {most}"), "write a list as `[first, second]`")
            }
            (Kind::Number, _) => ("one number".to_string(), "write it without brackets"),
            (Kind::Window, _) => ("a number of steps, or two".to_string(), "write `N` or `[earliest, latest]`"),
        };
        self.reader.fail(Diagnostic::new(node.span, format!("in `{pattern}`, `{name}` takes {wanted}")).help(help))
    }

    fn number(&mut self, node: &Node, key: &Key) -> Option<u32> {
        let (name, (least, most)) = (&key.name, key.range.clone().into_inner());
        let mut error = Diagnostic::new(node.span, format!("`{name}` must be a whole number from {least} to {most}"));
        let errors_before = self.reader.errors.len();
        let value = self.reader.expression(node, name).and_then(|written| self.constant(&written));
        if self.reader.errors.len() > errors_before {
            let cause = self.reader.errors.drain(errors_before..).next().map(|cause| cause.message).unwrap_or_default();
            error = error.help(format!("{cause}; write a number of steps with no unit, or a defined constant"));
        } else if value.is_none() {
            return None;
        }
        value
            .and_then(|value| u32::try_from(value).ok())
            .filter(|value| key.range.contains(value))
            .or_else(|| self.reader.fail(error))
    }

    /// The value of an integer expression over the constants that the catalog and the model define.
    pub fn constant(&mut self, written: &Expr) -> Option<i64> {
        let value = match (written.op(), &mut self.model) {
            (Op::Int(number), _) => return Some(*number),
            _ if self.is_model_broken => return None,
            (_, Some(model)) => model.constant(written),
            (_, None) => (self.defines.expanded(written).map_err(|error| vec![*error]))
                .and_then(|expanded| names::declaring(Vec::new(), written.span())?.constant(&expanded)),
        };
        value.map_err(|errors| self.reader.errors.extend(errors)).ok()
    }

    fn scope<'n>(&mut self, node: &'n Node) -> Option<(Scope, Vec<Unread<'n>>)> {
        let pairs = match node.text() {
            Some(text) if text.is("global") => return Some(Default::default()),
            Some(_) => &[],
            None => self.reader.pairs(node, "a scope")?,
        };
        let value = |key: &str| pairs.iter().find(|(found, _)| found.is(key)).map(|(_, value)| value);
        let conditions = pairs.len() - ["start", "end"].into_iter().filter_map(value).count();
        let is_spelled = |extent: &&Extent| {
            extent.keys().len() == conditions && extent.keys().iter().all(|(key, _)| value(key).is_some())
        };
        let Some(&extent) = Extent::ALL[1..].iter().find(is_spelled) else {
            let help = "write `global`, `{before: R}`, `{after: Q}`, `{between: Q, and: R}`, `{after: Q, until: R}` or `{while: M}`";
            return self.reader.fail(Diagnostic::new(node.span, "this is not a scope").help(help));
        };
        let mut is_included = |key: &str, exists: bool| match value(key)? {
            node if exists => self.reader.choice(node, key, &[("included", true), ("excluded", false)]),
            node => self.reader.fail(Diagnostic::new(node.span, format!("no condition marks the {key} of this scope"))),
        };
        let (late, long) =
            (is_included("start", extent.opens()) == Some(false), is_included("end", extent.closes()) == Some(true));
        let nodes = extent.keys().iter().filter_map(|&(key, hole)| Some((hole.to_string(), key, value(key)?)));
        Some((Scope { extent, late, long }, nodes.collect()))
    }
}

/// An empty value counts as one item, so that it is reported as empty.
fn links(node: &Node) -> &[Node] {
    if node.is_blank() { std::slice::from_ref(node) } else { node.items() }
}

fn looks_past_the_end(part: &Expr) -> Diagnostic {
    Diagnostic::new(part.span(), "this looks ahead, so it could see past the end of the scope").help(
        "a condition can look ahead only in the scopes `global` and `after`; use `within`, a chain pattern, or `ltl`",
    )
}

fn misplaced(part: &Expr, logic: Logic, reach: Reach) -> Option<Diagnostic> {
    let (message, help) = match part.op() {
        Op::Temporal(found) if found.quantifier.is_some() && logic == Logic::Ltl => {
            ("a CTL operator cannot stand here", "leave out the `A` or `E`, or write the whole requirement under `ctl`")
        }
        Op::Temporal(found) if found.quantifier.is_none() && logic == Logic::Ctl => {
            ("an LTL operator cannot stand here", "put `A` or `E` before it, as in `AG` or `A [p U q]`")
        }
        Op::Edge(_) if reach == Reach::Nowhere => {
            ("CTL cannot look at the step before", "use a pattern with an LTL form, or `ltl`")
        }
        Op::Temporal(found) if reach == Reach::Past && !found.modality.is_past() => {
            return Some(looks_past_the_end(part));
        }
        Op::NextState if reach == Reach::Past => return Some(looks_past_the_end(part)),
        _ => return None,
    };
    Some(Diagnostic::new(part.span(), message).help(help))
}
