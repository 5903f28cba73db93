//! Builds the tree from the parser's events.

use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use specpat_engine::source::{Diagnostic, FileId, Span};
use specpat_engine::syntax::Origin;

use super::node::{Node, QUOTE_IT, Text, Value};

/// Nothing that specpat reads is nested a tenth as deep.
const MAX_DEPTH: usize = 100;

/// Aliases can stand for this many bytes, and for [`MAX_GROWTH`] times the size of the file.
const ALIAS_ALLOWANCE: usize = 5_000_000;
const MAX_GROWTH: usize = 10;

/// An error marks at most this many letters after a tag.
const MAX_MARKED: usize = 200;

/// The parser's number for a node that has no anchor.
const NO_ANCHOR: usize = 0;

/// A list or map that has been opened but not closed.
struct Open {
    span: Span,
    anchor: usize,
    is_map: bool,
    items: Vec<Node>,
}

struct TreeBuilder<'a> {
    text: &'a str,
    file: FileId,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Node>,
    documents: Vec<Node>,
    /// The bytes that the aliases so far stand for.
    aliased: usize,
    errors: &'a mut Vec<Diagnostic>,
}

/// Adds the likely fix to a syntax error that was noticed at `at`.
fn likely_cause(error: Diagnostic, text: &str, at: usize) -> Diagnostic {
    let line_start = |before: usize| text[..before].rfind('\n').map_or(0, |end| end + 1);
    let start = line_start(at);
    let previous = line_start(start.saturating_sub(1));
    let line = text[start..].lines().next().unwrap_or_default();

    if let Some(colon) = text[previous..start + line.len()].find(":\u{a0}").map(|offset| previous + offset) {
        let place = Span::new(error.span.file, colon..colon);
        error.related(place, "a no-break space follows the colon").help("type a plain space instead")
    } else if line.starts_with("```") {
        error.help("remove the lines with ```, which belong to Markdown")
    } else if line.trim_start_matches(' ').starts_with('\t') {
        error.help("indent with spaces, not tabs")
    } else {
        error.help(format!("check the indentation, or {QUOTE_IT}"))
    }
}

fn too_deep(span: Span) -> Box<Diagnostic> {
    Diagnostic::new(span, format!("lists and maps can be nested at most {MAX_DEPTH} deep")).into()
}

/// The one document in `text`, if it is well formed enough to go on with.
pub fn parse(text: &str, file: FileId, errors: &mut Vec<Diagnostic>) -> Option<Node> {
    let mut builder = TreeBuilder {
        text,
        file,
        open: Vec::new(),
        anchors: FxHashMap::default(),
        documents: Vec::new(),
        aliased: 0,
        errors,
    };
    if let Err(error) = builder.read_events() {
        errors.push(*error);
        return None;
    }

    let mut documents = builder.documents.into_iter().filter(|document| !document.is_blank());
    let Some(first) = documents.next() else {
        errors.push(Diagnostic::new(Span::new(file, 0..0), "there is nothing here to read"));
        return None;
    };
    if let Some(second) = documents.next() {
        let error = Diagnostic::new(second.span, "a catalog is one YAML document, and a second starts here");
        errors.push(error.help("remove the `---`"));
    }
    Some(first)
}

impl TreeBuilder<'_> {
    /// Reads the whole text, or up to an error that leaves no tree.
    fn read_events(&mut self) -> Result<(), Box<Diagnostic>> {
        for event in Parser::new_from_str(self.text) {
            let (event, place) = event.map_err(|error| {
                let at = error.marker().byte_offset().unwrap_or(usize::MAX).min(self.text.len());
                let message = format!("this is not valid YAML: {}", error.info());
                likely_cause(Diagnostic::new(Span::new(self.file, at..at), message), self.text, at)
            })?;
            if let Some(open) = self.open.get(MAX_DEPTH) {
                return Err(too_deep(open.span));
            }
            self.event(event, place)?;
        }
        Ok(())
    }

    fn event(&mut self, event: Event<'_>, place: granit_parser::Span) -> Result<(), Box<Diagnostic>> {
        let span = Span::new(self.file, place.byte_range().unwrap_or(0..0));
        if event.tag().is_some() {
            let start = place.tag_start().and_then(|marker| marker.byte_offset());
            self.refuse_tag(start.unwrap_or(span.range().start));
        }

        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                // The error for the tag stands for whatever else would be said about this text.
                let text = if tag.is_some() { "TRUE".to_string() } else { value.into_owned() };
                let text = self.scalar(text, style, span);
                self.add(Node { span, value: Rc::new(Value::Text(text)) }, anchor_id);
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            Event::SequenceStart { anchor_id, .. } => {
                self.open.push(Open { span, anchor: anchor_id, is_map: false, items: Vec::new() });
            }
            Event::MappingStart { anchor_id, .. } => {
                self.open.push(Open { span, anchor: anchor_id, is_map: true, items: Vec::new() });
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(),
            _ => {}
        }
        Ok(())
    }

    /// Reading on would drop the `!`, and with it the negation.
    fn refuse_tag(&mut self, start: usize) {
        let marked = self.text[start..].chars().take(MAX_MARKED).take_while(|letter| !matches!(letter, '\r' | '\n'));
        let end = start + marked.map(char::len_utf8).sum::<usize>();
        let message = "YAML takes an unquoted `!` for a tag, not for \"not\"";
        let error = Diagnostic::new(Span::new(self.file, start..end), message);
        self.errors.push(error.help("put this expression in quotes"));
    }

    fn scalar(&self, mut text: String, style: ScalarStyle, span: Span) -> Text {
        let typed = &self.text[span.range()];
        if matches!(style, ScalarStyle::Plain { .. }) && (typed.is_empty() || typed == "~") {
            text.clear();
        }

        let origin = match typed.find(&text) {
            Some(offset) => Origin::At(self.file, span.range().start + offset),
            None => Origin::Within(span),
        };
        let is_folded = !matches!(style, ScalarStyle::Literal { .. }) && typed.trim().contains('\n');
        Text { text, span, origin, is_folded }
    }

    /// The value is shared, but whatever reads or merges it works through it once more.
    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Box<Diagnostic>> {
        let value = match self.anchors.get(&anchor) {
            Some(node) => node.value.clone(),
            None => {
                self.errors.push(Diagnostic::new(span, "this alias refers to a node that contains it"));
                Rc::new(Value::List(Vec::new()))
            }
        };
        let node = Node { span, value };

        self.aliased += node.size(&str::len);
        if self.aliased > ALIAS_ALLOWANCE + MAX_GROWTH * self.text.len() {
            let megabytes = ALIAS_ALLOWANCE / 1_000_000;
            let message = format!(
                "aliases and `<<` can repeat at most {megabytes} MB plus {MAX_GROWTH} times the size of their file"
            );
            return Err(Diagnostic::new(span, message).into());
        }
        if self.open.len() + node.depth() > MAX_DEPTH {
            return Err(too_deep(span));
        }

        self.add(node, NO_ANCHOR);
        Ok(())
    }

    fn close(&mut self) {
        let Open { mut span, anchor, is_map, items } = self.open.pop().expect("the parser ends only what it has begun");
        if let Some(first) = items.first() {
            span = span.to(first.span);
        }
        let value = if is_map { Value::Map(self.pairs(&items)) } else { Value::List(items) };
        self.add(Node { span, value: Rc::new(value) }, anchor);
    }

    fn add(&mut self, node: Node, anchor: usize) {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.items.push(node),
            None => self.documents.push(node),
        }
    }

    /// The pairs of a map whose keys and values alternate in `items`, followed by those that `<<` merges into it.
    fn pairs(&mut self, items: &[Node]) -> Vec<(Text, Node)> {
        let mut pairs = IndexMap::<String, (Text, Node)>::new();
        let mut merged = Vec::new();
        for [key, value] in items.as_chunks().0 {
            let Some(key) = key.text() else {
                self.errors.push(Diagnostic::new(key.span, "a key must be plain text").help(QUOTE_IT));
                continue;
            };
            if key.text == "<<" {
                match &*value.value {
                    Value::List(maps) => merged.extend(maps),
                    Value::Map(_) | Value::Text(_) => merged.push(value),
                }
            } else if let Some((first, _)) = pairs.insert(key.text.clone(), (key.clone(), value.clone())) {
                let error = Diagnostic::new(key.span, format!("`{}` is given twice", key.text));
                self.errors.push(error.related(first.span, "first given here"));
            }
        }

        for map in merged {
            let Value::Map(inherited) = &*map.value else {
                self.errors.push(Diagnostic::new(map.span, "`<<` merges only maps"));
                continue;
            };
            for (key, value) in inherited {
                pairs.entry(key.text.clone()).or_insert_with(|| (key.clone(), value.clone()));
            }
        }
        pairs.into_values().collect()
    }
}
