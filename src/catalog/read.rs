//! Reads one entry.

use std::sync::Arc;

use specpat_engine::model::Formula;
use specpat_engine::source::Diagnostic;

use super::conditions::{Reach, Vocabulary};
use super::entry::{Body, Condition, Entry};
use super::example::read_examples;
use crate::pattern::{Argument, BUILT_IN, Extent, Key, Kind, Library, Pattern, Scope, Shape};
use crate::report::Verdict;
use crate::yaml::{Fields, Node, Reader};

const EXPECTATIONS: [(&str, Verdict); 3] =
    [("holds", Verdict::Holds), ("fails", Verdict::Fails), ("vacuous", Verdict::Vacuous)];

/// Each is kept in several forms, and so takes some hundred bytes.
const MAX_PARTS: u64 = 5_000_000;

pub struct EntryReader<'a> {
    pub reader: &'a mut Reader,
    pub library: &'a mut Library,
    pub vocabulary: Vocabulary<'a>,
    pub own_patterns: &'a [Arc<Pattern>],
    pub made: Made,
}

/// What the entries so far have come to.
#[derive(Default)]
pub struct Made {
    /// The entries that `for_each` has made.
    pub members: usize,
    /// The text of those.
    pub bytes: usize,
    /// The parts of all conditions and examples.
    parts: u64,
    /// Whether one of these has passed its limit. That is said once, and nothing more is made.
    pub is_refused: bool,
}

/// A condition that has yet to be read.
struct Unread<'n> {
    hole: String,
    key: &'n str,
    node: &'n Node,
}

/// An entry's body, as far as it could be read.
struct BodyRead {
    body: Option<Body>,
    /// Which key is missing, if one is.
    missing: Option<String>,
}

impl EntryReader<'_> {
    pub fn entry(&mut self, node: &Node) -> Option<Entry> {
        let errors_before = self.reader.errors.len();
        let mut fields = self.reader.fields(node, "an entry")?;
        let id = fields.take("id");
        fields.take("for_each");
        let text = self.prose(fields.take("text"), "text");
        let source = self.prose(fields.take("source"), "source");
        let tags = self.reader.texts(fields.take("tags"), "tags");
        let expect = match fields.take("expect") {
            Some(node) => self.reader.choice(node, "expect", &EXPECTATIONS),
            None => Some(Verdict::Holds),
        };
        let mut examples = read_examples(self.reader, fields.take("accepts"), true);
        examples.extend(read_examples(self.reader, fields.take("rejects"), false));
        for step in examples.iter().flat_map(|example| &example.steps) {
            self.count(1 + step.iter().map(|(name, value)| name.size() + value.size()).sum::<u64>(), node);
        }

        let BodyRead { body, missing } = match fields.take("pattern") {
            Some(name) => self.pattern(name, fields),
            None => self.raw(fields),
        };
        // A misspelt key also leaves one missing, which need not be said again.
        if self.reader.errors.len() == errors_before {
            let missing = missing.or_else(|| id.is_none().then(|| "this entry has no `id`".to_string()));
            self.reader.errors.extend(missing.map(|message| Diagnostic::new(node.span, message)));
        }

        let id = self.reader.text(id?, "id")?.text.clone();
        let body = body?;
        let forms = body.forms(node.span);
        if let Some(example) = examples.first()
            && forms.ltl.is_none()
        {
            self.reader.errors.push(Diagnostic::new(example.span, "one run cannot show whether a CTL formula holds"));
        }
        Some(Entry { id, span: node.span, text, tags, source, expect: expect?, forms, examples, body })
    }

    fn prose(&mut self, node: Option<&Node>, key: &str) -> Option<String> {
        let node = node.filter(|node| !node.is_blank())?;
        Some(self.reader.text(node, key)?.text.trim().to_string())
    }

    fn condition(&mut self, Unread { hole, key, node }: Unread<'_>, reach: Reach) -> Option<Condition> {
        if self.made.is_refused {
            return None;
        }
        let written = self.reader.expression(node, key)?;
        let condition = self.reader.checked(self.vocabulary.condition(&hole, written, reach))?;

        let whole = condition.typed.as_ref().map_or(&condition.inlined, Formula::expr);
        self.count(whole.size(), node);
        Some(condition)
    }

    fn count(&mut self, parts: u64, node: &Node) {
        self.made.parts = self.made.parts.saturating_add(parts);
        if self.made.parts > MAX_PARTS && !self.made.is_refused {
            let message = format!("the conditions and examples of a catalog can have at most {MAX_PARTS} parts in all");
            self.made.is_refused = true;
            self.reader.errors.push(Diagnostic::new(node.span, message));
        }
    }

    fn raw(&mut self, mut fields: Fields<'_>) -> BodyRead {
        let mut is_whole = true;
        let mut formula = |key: &'static str, reach| {
            let condition = self.condition(Unread { hole: key.to_string(), key, node: fields.take(key)? }, reach);
            is_whole &= condition.is_some();
            condition
        };
        let ltl = formula("ltl", Reach::Anywhere);
        let ctl = formula("ctl", Reach::Nowhere);
        self.reader.finish(fields, "an entry without `pattern`");

        if !is_whole {
            BodyRead { body: None, missing: None }
        } else if ltl.is_none() && ctl.is_none() {
            BodyRead { body: None, missing: Some("this entry needs a `pattern`, or `ltl` or `ctl`".to_string()) }
        } else {
            BodyRead { body: Some(Body::Raw { ltl, ctl }), missing: None }
        }
    }

    fn pattern(&mut self, name: &Node, fields: Fields<'_>) -> BodyRead {
        let known: Vec<(&str, &Arc<Pattern>)> =
            BUILT_IN.iter().chain(self.own_patterns).map(|pattern| (&*pattern.name, pattern)).collect();
        let Some(pattern) = self.reader.choice(name, "pattern", &known) else {
            return BodyRead { body: None, missing: None };
        };
        let errors_before = self.reader.errors.len();

        // From here on the fields borrow the names of the pattern's keys.
        let mut fields: Fields<'_> = fields;
        let span = fields.span;
        let (scope, mut unread) = fields.take("scope").and_then(|node| self.scope(node, pattern)).unwrap_or_default();
        let given: Vec<(&Key, Option<&Node>)> = pattern.keys.iter().map(|key| (key, fields.take(&key.name))).collect();
        let missing = pattern.objection(|name| given.iter().any(|(key, node)| key.name == name && node.is_some()));
        self.reader.finish(fields, &format!("the pattern `{}`", pattern.name));

        let mut is_whole = missing.is_none();
        let mut shape = Shape { pattern: pattern.clone(), scope, arguments: Vec::new() };
        for &(key, node) in &given {
            let argument = node.map_or(Some(Argument::Absent), |node| self.argument(node, key, &pattern.name));
            is_whole &= argument.is_some();
            shape.arguments.push(argument.unwrap_or(Argument::Absent));
            for (hole, node) in shape.holes(&key.name).into_iter().zip(node.map_or(&[][..], links)) {
                unread.push(Unread { hole, key: &key.name, node });
            }
        }

        let templates = if is_whole { self.reader.checked(self.library.templates(&shape, span)) } else { None };
        let reach = if templates.as_ref().is_some_and(|templates| templates.ltl.is_none()) {
            Reach::Nowhere
        } else if scope.extent.closes() {
            Reach::Past
        } else {
            Reach::Anywhere
        };

        let expected = unread.len();
        let conditions: Vec<Condition> = unread.into_iter().filter_map(|one| self.condition(one, reach)).collect();
        if reach == Reach::Nowhere
            && let Some(temporal) = conditions.iter().find(|condition| condition.inlined.is_temporal())
        {
            let message = format!("the conditions of `{}` are about one state", pattern.name);
            let error = Diagnostic::new(temporal.written.span(), message);
            self.reader.errors.push(error.help("write the whole requirement under `ctl`"));
        }

        if self.reader.errors.len() > errors_before || conditions.len() < expected {
            return BodyRead { body: None, missing };
        }
        BodyRead { body: templates.map(|templates| Body::Pattern { shape, templates, conditions }), missing }
    }

    fn argument(&mut self, node: &Node, key: &Key, pattern: &str) -> Option<Argument> {
        let items = links(node);
        let (wanted, help) = match (key.kind, items) {
            (Kind::Condition | Kind::List, _) if key.range.contains(&(items.len() as u32)) => {
                return Some(Argument::Links(items.len()));
            }
            (Kind::Number, [number]) => return self.number(number, key).map(Argument::Number),
            (Kind::Window, [last]) if node.text().is_some() => {
                return self.number(last, key).map(|last| Argument::Window(0, last));
            }
            (Kind::Window, [first, last]) => {
                let first = self.number(first, key)?;
                let last = self.number(last, key)?;
                if first <= last {
                    return Some(Argument::Window(first, last));
                }
                ("the earliest step first".to_string(), "write `[earliest, latest]`")
            }
            (Kind::Condition, _) => {
                ("one condition".to_string(), "join conditions with `&` or `|`, or use a chain pattern for a sequence")
            }
            (Kind::List, _) => {
                let wanted = format!("a list of at least {} and at most {}", key.range.start(), key.range.end());
                (wanted, "write a list as `[first, second]`")
            }
            (Kind::Number, _) => ("one number".to_string(), "write it without brackets"),
            (Kind::Window, _) => ("a number of steps, or two".to_string(), "write `N` or `[earliest, latest]`"),
        };
        let error = Diagnostic::new(node.span, format!("in `{pattern}`, `{}` takes {wanted}", key.name));
        self.reader.fail(error.help(help))
    }

    fn number(&mut self, node: &Node, key: &Key) -> Option<u32> {
        let message =
            format!("`{}` must be a whole number from {} to {}", key.name, key.range.start(), key.range.end());
        let error = Diagnostic::new(node.span, message);

        let mut attempt = Reader::default();
        let written = attempt.expression(node, &key.name);
        let value = written.and_then(|written| attempt.checked(self.vocabulary.constant(&written)));
        if let Some(cause) = attempt.errors.first() {
            let help = format!("{}; write a number of steps with no unit, or a defined constant", cause.message);
            return self.reader.fail(error.help(help));
        }

        match u32::try_from(value?) {
            Ok(number) if key.range.contains(&number) => Some(number),
            _ => self.reader.fail(error),
        }
    }

    fn scope<'n>(&mut self, node: &'n Node, pattern: &Pattern) -> Option<(Scope, Vec<Unread<'n>>)> {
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
        if !pattern.is_scoped {
            let message = format!("the pattern `{}` takes no scope", pattern.name);
            self.reader.errors.push(Diagnostic::new(node.span, message));
        }

        let start_excluded = self.is_included(value("start"), "start", extent.opens()) == Some(false);
        let end_included = self.is_included(value("end"), "end", extent.closes()) == Some(true);
        let mut unread = Vec::new();
        for &(key, hole) in extent.keys() {
            unread.push(Unread { hole: hole.to_string(), key, node: value(key).expect("the scope is spelled so") });
        }
        Some((Scope { extent, start_excluded, end_included }, unread))
    }

    /// What `start` or `end` says, if it is given.
    fn is_included(&mut self, node: Option<&Node>, key: &str, has_boundary: bool) -> Option<bool> {
        let node = node?;
        if !has_boundary {
            return self.reader.fail(Diagnostic::new(node.span, format!("no condition marks the {key} of this scope")));
        }
        self.reader.choice(node, key, &[("included", true), ("excluded", false)])
    }
}

/// An empty value counts as one item, so that it is reported as empty.
fn links(node: &Node) -> &[Node] {
    if node.is_blank() { std::slice::from_ref(node) } else { node.items() }
}
