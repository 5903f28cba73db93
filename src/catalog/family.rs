//! `for_each`: one entry that stands for several.

use std::rc::Rc;

use specpat_engine::source::Diagnostic;
use specpat_engine::syntax::{Op, Origin};

use super::entry::Entry;
use super::read::EntryReader;
use crate::yaml::{Node, Text, Value};

const MAX_ENTRIES: usize = 200_000;

/// No entry is nested deeper, and aliases could make a deeper one huge.
const MAX_DEPTH: usize = 5;

/// The keys whose values are words for a reader, and not expressions.
const PROSE: [&str; 4] = ["id", "text", "tags", "source"];

/// Each `{name}` with its value.
type Choice<'a> = [(&'a str, &'a str)];

impl EntryReader<'_> {
    pub fn family(&mut self, node: &Node) -> Vec<Entry> {
        let Value::Map(pairs) = &*node.value else { return Vec::from_iter(self.entry(node)) };
        let Some((_, names)) = pairs.iter().find(|(key, _)| key.is("for_each")) else {
            return Vec::from_iter(self.entry(node));
        };
        let lists = self.reader.pairs_in(Some(names), "`for_each`").iter();
        let lists: Vec<Option<(String, Vec<String>)>> =
            lists.map(|(name, values)| Some((format!("{{{}}}", name.text), self.values(values)?))).collect();
        let Some(lists) = lists.into_iter().collect::<Option<Vec<_>>>() else { return Vec::new() };
        if lists.is_empty() {
            self.reader.errors.push(
                Diagnostic::new(names.span, "`for_each` has no names")
                    .help("write `{n: 0..3}` or `{side: [left, right]}`"),
            );
            return Vec::new();
        }
        for (_, value) in pairs.iter().filter(|(key, _)| !key.is("text") && !key.is("source")) {
            self.reader.errors.extend(unknown_name(value, &lists, MAX_DEPTH));
        }
        let size = lists.iter().fold(1usize, |size, (_, values)| size.saturating_mul(values.len()));
        self.family_members = self.family_members.saturating_add(size);
        if self.family_members > MAX_ENTRIES {
            self.reader.errors.push(Diagnostic::new(
                names.span,
                format!("`for_each` can make at most {MAX_ENTRIES} entries in a catalog"),
            ));
            return Vec::new();
        }
        let errors_before = self.reader.errors.len();
        let member = |mut index: usize| {
            let mut choice = Vec::new();
            for (name, values) in lists.iter().rev() {
                choice.push((name.as_str(), values[index % values.len()].as_str()));
                index /= values.len();
            }
            let pairs = pairs.iter().map(|(key, value)| {
                (key.clone(), filled(value, &choice, PROSE.iter().any(|name| key.is(name)), MAX_DEPTH))
            });
            let entry = self.entry(&Node { span: node.span, value: Rc::new(Value::Map(pairs.collect())) });
            entry.filter(|_| self.reader.errors.len() == errors_before)
        };
        (0..size).map_while(member).collect()
    }

    /// The values of a list, in which a range stands for its numbers.
    fn values(&mut self, list: &Node) -> Option<Vec<String>> {
        let mut values = Vec::new();
        for item in list.items() {
            let text = &self.reader.text(item, "for_each")?.text;
            let range = if text.contains("..") { Some(self.reader.expression(item, "for_each")?) } else { None };
            match range.filter(|range| *range.op() == Op::Range) {
                Some(range) => {
                    let low = self.reader.checked(self.vocabulary.constant(&range.args()[0]))?;
                    let high = self.reader.checked(self.vocabulary.constant(&range.args()[1]))?;
                    if low > high {
                        return self
                            .reader
                            .fail(Diagnostic::new(item.span, format!("the range {low}..{high} is empty")));
                    }
                    values.extend(
                        (low..=high)
                            .take((MAX_ENTRIES + 1).saturating_sub(values.len()))
                            .map(|number| number.to_string()),
                    );
                }
                None if list.text().is_some() => {
                    let error = Diagnostic::new(item.span, "this is neither a list nor a range");
                    return self.reader.fail(error.help("write `[a, b]` or `1..3`"));
                }
                None => values.push(text.trim().to_string()),
            }
        }
        if values.is_empty() {
            self.reader.fail(Diagnostic::new(list.span, "with no values, this entry would vanish"))
        } else {
            Some(values)
        }
    }
}

/// A misspelt `{name}` would be read as a set of one, which only makes sense after `in`.
fn unknown_name(node: &Node, lists: &[(String, Vec<String>)], depth: usize) -> Option<Diagnostic> {
    let inside = |node| unknown_name(node, lists, depth.checked_sub(1)?);
    match &*node.value {
        Value::List(items) => items.iter().find_map(inside),
        Value::Map(pairs) => pairs.iter().map(|(_, value)| value).find_map(inside),
        Value::Text(Text { text, .. }) => text.match_indices('{').find_map(|(open, _)| {
            let name = &text[open..=open + text[open..].find('}')?];
            let is_word =
                name[1..name.len() - 1].trim().chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            let is_slip =
                is_word && !text[..open].trim_end().ends_with(" in") && lists.iter().all(|(known, _)| known != name);
            let known = || Vec::from_iter(lists.iter().map(|(known, _)| known.as_str())).join(", ");
            is_slip.then(|| {
                Diagnostic::new(node.span, format!("`for_each` has no `{name}`")).help(format!("it has {}", known()))
            })
        }),
    }
}

fn filled(node: &Node, choice: &Choice<'_>, is_prose: bool, depth: usize) -> Node {
    let part = |node: &Node| filled(node, choice, is_prose, depth - 1);
    let value = match &*node.value {
        _ if depth == 0 => return node.clone(),
        Value::Text(text) => Value::Text(filled_text(text, choice, is_prose)),
        Value::List(items) => Value::List(items.iter().map(part).collect()),
        Value::Map(pairs) => {
            Value::Map(pairs.iter().map(|(key, value)| (filled_text(key, choice, is_prose), part(value))).collect())
        }
    };
    Node { span: node.span, value: Rc::new(value) }
}

/// In an expression, a value that is more than a name or a number keeps its own grouping.
fn filled_text(written: &Text, choice: &Choice<'_>, is_prose: bool) -> Text {
    let (mut text, mut rest) = (String::new(), written.text.as_str());
    while let Some(open) = rest.find('{') {
        let (name, value) =
            choice.iter().copied().find(|(name, _)| rest[open..].starts_with(name)).unwrap_or(("{", "{"));
        let is_word = !value.starts_with('-')
            && value.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.[]$#-".contains(letter));
        text += &rest[..open];
        text += &if is_prose || is_word || name == "{" || written.text == name {
            value.to_string()
        } else {
            format!("({value})")
        };
        rest = &rest[open + name.len()..];
    }
    text += rest;
    Text { origin: if text == written.text { written.origin } else { Origin::Within(written.span) }, text, ..*written }
}
