//! A pattern as its file defines it: a header that declares its keys, and a template.

use std::sync::{Arc, LazyLock};

use specpat_engine::source::{Diagnostic, FileId, Span};
use specpat_engine::syntax::MAX_BOUND;

use super::Argument;
use crate::yaml::{self, Node, Reader, normalised};

const MAX_LINKS: u32 = 200;

/// What an entry or a template already uses for something else.
const TAKEN: [&str; 24] = [
    "id", "text", "tags", "source", "expect", "pattern", "scope", "for_each", "accepts", "rejects", "ltl", "ctl",
    "form", "must_end", "ends", "body", "step", "at", "by", "in_time", "premise", "late", "long", "stepwise",
];

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../patterns/", $name, ".j2")))),*] };
}
pub(super) use files;

/// The library, in the order in which it is listed.
pub static BUILT_IN: LazyLock<Vec<Arc<Pattern>>> = LazyLock::new(|| {
    let files = files![
        "absence",
        "universality",
        "existence",
        "bounded_existence",
        "response",
        "precedence",
        "response_chain",
        "precedence_chain",
        "constrained_chain",
        "recurrence",
        "duration",
        "possible"
    ];
    files.iter().filter_map(|(name, text)| Pattern::parse(name, text, None).ok().map(Arc::new)).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Condition,
    /// Conditions in a sequence.
    List,
    Number,
    /// `N`, or `[earliest, latest]`.
    Window,
}

#[derive(Debug)]
pub struct Key {
    pub name: String,
    pub kind: Kind,
    pub is_optional: bool,
    /// For a number its values, and for a list its lengths.
    pub range: std::ops::RangeInclusive<u32>,
}

#[derive(Debug, Default)]
pub struct Pattern {
    pub name: String,
    pub summary: String,
    pub notes: Vec<String>,
    pub keys: Vec<Key>,
    /// Exactly one of these keys must be given.
    pub one_of: Vec<String>,
    /// The first key of a pair may only be given with the second.
    pub needs: Vec<(String, String)>,
    /// The key whose conditions must occur for a run to put the pattern to the test.
    pub premise: Option<String>,
    pub is_scoped: bool,
    /// Arguments with which it is proved and shown. There is at least one set.
    pub examples: Vec<Vec<Argument>>,
    /// The file of a user's own pattern.
    pub file: Option<FileId>,
    pub(super) template: String,
}

impl Pattern {
    /// Reads a user's own pattern from the text of `file`.
    pub fn read(name: &str, text: &str, file: FileId) -> Result<Pattern, Vec<Diagnostic>> {
        Pattern::parse(&normalised(name), text, Some(file))
    }

    fn parse(name: &str, text: &str, own_file: Option<FileId>) -> Result<Pattern, Vec<Diagnostic>> {
        let file = own_file.unwrap_or_default();
        let Some((header, _)) = text.split_once("#}").filter(|(header, _)| header.trim_start().starts_with("{#"))
        else {
            let error = Diagnostic::new(Span::new(file, 0..0), "a pattern starts with a header between `{#` and `#}`");
            return Err(vec![error.help("`specpat patterns response` prints a definition to start from")]);
        };
        let mut reader = Reader::default();
        let pattern =
            Pattern { name: name.to_string(), template: text.to_string(), file: own_file, ..Pattern::default() };
        let root = yaml::parse(&header.replacen("{#", "  ", 1), file, &mut reader.errors);
        let pattern = root.and_then(|root| reader.header(&root, pattern));
        pattern.filter(|_| reader.errors.is_empty()).ok_or(reader.errors)
    }

    pub fn key(&self, name: &str) -> Option<usize> {
        self.keys.iter().position(|key| key.name == name)
    }

    /// Why a set of keys does not fit, if it does not.
    pub fn objection(&self, is_given: impl Fn(&str) -> bool) -> Option<String> {
        let name = &self.name;
        let missing = self.keys.iter().find(|key| !key.is_optional && !is_given(&key.name));
        let unpaired = self.needs.iter().find(|(key, partner)| is_given(key) && !is_given(partner));
        let is_unchosen = !self.one_of.is_empty() && self.one_of.iter().filter(|key| is_given(key)).count() != 1;
        (missing.map(|key| format!("the pattern `{name}` needs `{}`", key.name)))
            .or_else(|| unpaired.map(|(key, partner)| format!("in `{name}`, `{key}` needs `{partner}`")))
            .or_else(|| is_unchosen.then(|| format!("`{name}` needs exactly one of `{}`", self.one_of.join("`, `"))))
    }
}

impl Reader {
    fn header(&mut self, root: &Node, mut pattern: Pattern) -> Option<Pattern> {
        let mut fields = self.fields(root, "a pattern's header")?;
        pattern.summary = fields
            .take("summary")
            .and_then(|node| self.text(node, "summary"))
            .map(|found| found.text.clone())
            .unwrap_or_default();
        pattern.notes = self.texts(fields.take("notes"), "notes");
        for (name, kind) in self.pairs_in(fields.take("keys"), "`keys`") {
            let is_simple = name.text.starts_with(|letter: char| letter.is_ascii_lowercase())
                && name
                    .text
                    .chars()
                    .all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_');
            if !is_simple || TAKEN.contains(&name.text.as_str()) {
                let help = format!("use lower-case letters, digits and `_`, and none of {}", TAKEN.join(", "));
                self.errors.push(Diagnostic::new(name.span, format!("`{}` cannot be a key", name.text)).help(help));
            }
            pattern.keys.extend(self.key(&name.text, kind));
        }
        let names: Vec<(&str, &str)> = pattern.keys.iter().map(|key| (&*key.name, &*key.name)).collect();
        let key = |reader: &mut Reader, node: &Node| reader.choice(node, "keys", &names).map(str::to_string);
        pattern.premise = fields.take("premise").and_then(|node| key(self, node));
        pattern.one_of =
            fields.take("one_of").map_or(&[][..], Node::items).iter().filter_map(|node| key(self, node)).collect();
        let needs = self.pairs_in(fields.take("needs"), "`needs`").iter();
        pattern.needs = needs.filter_map(|(name, partner)| Some((name.text.clone(), key(self, partner)?))).collect();
        let answers = [("yes", true), ("true", true), ("no", false), ("false", false)];
        pattern.is_scoped =
            fields.take("scoped").and_then(|node| self.choice(node, "scoped", &answers)).unwrap_or(true);
        let examples = fields.take("examples").map_or(&[][..], Node::items);
        pattern.examples = examples.iter().map(|node| self.example(&pattern, Some(node))).collect();
        if examples.is_empty() {
            pattern.examples.push(self.example(&pattern, None));
        }
        self.finish(fields, "a pattern's header");
        Some(pattern)
    }

    /// Reads `[optional] condition|list|number|window [from N] [to N]`.
    fn key(&mut self, name: &str, node: &Node) -> Option<Key> {
        let words: Vec<&str> = self.text(node, name)?.text.split_whitespace().collect();
        let is_optional = words.first() == Some(&"optional");
        let parse = |words: &[&str]| {
            let (kind, [mut least, mut most]) = match *words.first()? {
                "condition" => (Kind::Condition, [1, 1]),
                "list" => (Kind::List, [1, MAX_LINKS]),
                "number" => (Kind::Number, [0, MAX_BOUND as u32]),
                "window" => (Kind::Window, [0, MAX_BOUND as u32]),
                _ => return None,
            };
            for limit in words[1..].chunks(2) {
                match limit {
                    ["from", number] => least = least.max(number.parse().ok()?),
                    ["to", number] => most = most.min(number.parse().ok()?),
                    _ => return None,
                }
            }
            (least <= most).then(|| Key { name: name.to_string(), kind, is_optional, range: least..=most })
        };
        parse(&words[usize::from(is_optional)..]).or_else(|| {
            let help = "write `condition`, `list`, `number` or `window`, as in `optional number from 1 to 100`";
            self.fail(Diagnostic::new(node.span, "this is not a kind of key").help(help))
        })
    }

    /// An example gives numbers, and for conditions how many. What it leaves out is absent, or if needed small.
    fn example(&mut self, pattern: &Pattern, node: Option<&Node>) -> Vec<Argument> {
        let given = self.pairs_in(node, "an example");
        let argument = |key: &Key| {
            let value = given.iter().find(|(name, _)| name.text == key.name).map(|(_, value)| value.items());
            let is_needed = !key.is_optional || (node.is_none() && pattern.one_of.first() == Some(&key.name));
            let numbers: Vec<u32> = match value {
                Some(items) => items.iter().filter_map(|item| item.text()?.text.parse().ok()).collect(),
                None => Vec::from_iter(is_needed.then_some(2)),
            };
            let fitted = |number: &u32| *number.clamp(key.range.start(), key.range.end());
            match (key.kind, &numbers[..]) {
                (Kind::Condition | Kind::List, [links, ..]) => Argument::Links(fitted(links) as usize),
                (Kind::Window, [first, last]) => Argument::Window(fitted(first.min(last)), fitted(last)),
                (Kind::Window, [last, ..]) => Argument::Window(0, fitted(last)),
                (Kind::Number, [number, ..]) => Argument::Number(fitted(number)),
                (_, []) => Argument::Absent,
            }
        };
        pattern.keys.iter().map(argument).collect()
    }
}
