//! Builds the tree from the parser's events.

use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle};
use rustc_hash::FxHashMap;
use specpat_engine::source::{Diagnostic, FileId, Span};
use specpat_engine::syntax::Origin;

use super::node::{Node, QUOTE_IT, Text, Value};

/// Nothing that specpat reads is nested a tenth as deep.
const MAX_DEPTH: usize = 100;

/// A list or map that has been opened but not closed.
struct Open {
    span: Span,
    anchor: usize,
    is_map: bool,
    items: Vec<Node>,
}

struct Builder<'a> {
    text: &'a str,
    file: FileId,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Node>,
    documents: Vec<Node>,
    errors: &'a mut Vec<Diagnostic>,
}

/// Adds the likely fix to a syntax error that was noticed at `at`.
fn likely_cause(error: Diagnostic, text: &str, at: usize) -> Diagnostic {
    let line_start = |before: usize| text[..before].rfind('\n').map_or(0, |end| end + 1);
    let (start, previous) = (line_start(at), line_start(line_start(at).saturating_sub(1)));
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

/// The one document in `text`, if it is well formed enough to go on with.
pub fn parse(text: &str, file: FileId, errors: &mut Vec<Diagnostic>) -> Option<Node> {
    let mut reader =
        Builder { text, file, open: Vec::new(), anchors: FxHashMap::default(), documents: Vec::new(), errors };
    for event in Parser::new_from_str(text) {
        match event {
            Ok(_) if reader.open.len() > MAX_DEPTH => {
                let message = format!("lists and maps can be nested at most {MAX_DEPTH} deep");
                reader.errors.push(Diagnostic::new(reader.open[MAX_DEPTH].span, message));
                return None;
            }
            Ok((event, span)) => reader.event(event, span),
            Err(error) => {
                let at = error.marker().byte_offset().unwrap_or(text.len()).min(text.len());
                let error =
                    Diagnostic::new(Span::new(file, at..at), format!("this is not valid YAML: {}", error.info()));
                reader.errors.push(likely_cause(error, text, at));
                return None;
            }
        }
    }
    let mut documents = reader.documents.into_iter().filter(|document| !document.is_blank());
    let (first, second) = (documents.next(), documents.next());
    match (&first, second) {
        (None, _) => errors.push(Diagnostic::new(Span::new(file, 0..0), "there is nothing here to read")),
        (_, Some(second)) => errors.push(
            Diagnostic::new(second.span, "a catalog is one YAML document, and a second starts here")
                .help("remove the `---`"),
        ),
        _ => {}
    }
    first
}

impl Builder<'_> {
    fn event(&mut self, event: Event<'_>, place: granit_parser::Span) {
        let span = Span::new(self.file, place.byte_range().unwrap_or(0..0));
        if event.tag().is_some() {
            // Reading on would drop the `!`, and with it the negation.
            let start = place.tag_start().and_then(|marker| marker.byte_offset()).unwrap_or(span.start as usize);
            let end = start + self.text[start..].find(['\r', '\n']).unwrap_or(self.text.len() - start);
            let error = Diagnostic::new(
                Span::new(self.file, start..end),
                "YAML takes an unquoted `!` for a tag, not for \"not\"",
            );
            self.errors.push(error.help("put this expression in quotes"));
        }
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                // The error above stands for whatever else would be said about this text.
                let text = if tag.is_some() { "TRUE".to_string() } else { value.into_owned() };
                let text = self.scalar(text, style, span);
                self.add(Node { span, value: Rc::new(Value::Text(text)) }, anchor_id);
            }
            Event::Alias { anchor_id, .. } => match self.anchors.get(&anchor_id).cloned() {
                Some(node) => self.add(Node { span, ..node }, 0),
                None => {
                    self.errors.push(Diagnostic::new(span, "this alias refers to a node that contains it"));
                    self.add(Node { span, value: Rc::new(Value::List(Vec::new())) }, 0);
                }
            },
            Event::SequenceStart { anchor_id, .. } => {
                self.open.push(Open { span, anchor: anchor_id, is_map: false, items: Vec::new() })
            }
            Event::MappingStart { anchor_id, .. } => {
                self.open.push(Open { span, anchor: anchor_id, is_map: true, items: Vec::new() })
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { span, anchor, is_map, items }) = self.open.pop() else { return };
                let span = items.first().map_or(span, |first| span.to(first.span));
                let value = if is_map { Value::Map(self.pairs(items)) } else { Value::List(items) };
                self.add(Node { span, value: Rc::new(value) }, anchor);
            }
            _ => {}
        }
    }

    fn scalar(&self, mut text: String, style: ScalarStyle, span: Span) -> Text {
        let typed = &self.text[span.range()];
        if matches!(style, ScalarStyle::Plain { .. }) && (typed.is_empty() || typed == "~") {
            text.clear();
        }
        let origin =
            typed.find(&text).map_or(Origin::Within(span), |at| Origin::At(self.file, span.start as usize + at));
        Text {
            is_folded: !matches!(style, ScalarStyle::Literal { .. }) && typed.trim().contains('\n'),
            text,
            span,
            origin,
        }
    }

    fn add(&mut self, node: Node, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        self.open.last_mut().map_or(&mut self.documents, |open| &mut open.items).push(node);
    }

    fn pairs(&mut self, items: Vec<Node>) -> Vec<(Text, Node)> {
        let (mut pairs, mut merged) = (indexmap::IndexMap::<String, (Text, Node)>::new(), Vec::new());
        for pair in items.chunks_exact(2) {
            let (Some(key), value) = (pair[0].text(), &pair[1]) else {
                self.errors.push(Diagnostic::new(pair[0].span, "a key must be plain text").help(QUOTE_IT));
                continue;
            };
            if key.text == "<<" {
                merged.extend(if let Value::List(maps) = &*value.value { maps.clone() } else { vec![value.clone()] });
            } else if let Some((first, _)) = pairs.insert(key.text.clone(), (key.clone(), value.clone())) {
                self.errors.push(
                    Diagnostic::new(key.span, format!("`{}` is given twice", key.text))
                        .related(first.span, "first given here"),
                );
            }
        }
        for map in merged {
            match &*map.value {
                Value::Map(inherited) => {
                    inherited.iter().for_each(|pair| _ = pairs.entry(pair.0.text.clone()).or_insert(pair.clone()))
                }
                _ => self.errors.push(Diagnostic::new(map.span, "`<<` merges only maps")),
            }
        }
        pairs.into_values().collect()
    }
}
