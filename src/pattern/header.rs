//! Reads the YAML header of a pattern's file.

use specpat_engine::source::{Checked, Diagnostic, Diagnostics, FileId, Span};
use specpat_engine::syntax::MAX_BOUND;

use super::definition::{Argument, Key, Kind, Pattern, Role};
use crate::yaml::{self, Fields, Node, Reader, Text, normalised};

const MAX_LINKS: u32 = 200;

impl Pattern {
    /// The keys that every entry has, whatever its pattern.
    pub(crate) const COMMON_KEYS: [&str; 8] =
        ["id", "text", "tags", "source", "expect", "for_each", "accepts", "rejects"];
}

/// The other names that an entry or a template already uses for something else.
const TAKEN: [&str; 16] = [
    "pattern", "scope", "ltl", "ctl", "form", "must_end", "ends", "body", "step", "at", "by", "in_time", "premise",
    "late", "long", "stepwise",
];

const ROLES: [(&str, Role); 4] = [
    ("demanded", Role::Demanded),
    ("forbidden", Role::Forbidden),
    ("awaited", Role::Awaited),
    ("counted", Role::Counted),
];

const ANSWERS: [(&str, bool); 4] = [("yes", true), ("true", true), ("no", false), ("false", false)];

impl Pattern {
    /// Reads a user's own pattern from the text of `file`.
    pub(crate) fn read(name: &str, text: &str, file: FileId) -> Checked<Pattern> {
        Pattern::parse(&normalised(name), text, Some(file))
    }

    pub(super) fn parse(name: &str, text: &str, own_file: Option<FileId>) -> Checked<Pattern> {
        let file = own_file.unwrap_or_default();
        let header = text.split_once("#}").map(|(header, _)| header);
        let Some(header) = header.filter(|header| header.trim_start().starts_with("{#")) else {
            let error = Diagnostic::new(Span::new(file, 0..0), "a pattern starts with a header between `{#` and `#}`");
            return Err(error.help("`specpat patterns response` prints a definition to start from").into());
        };

        let mut reader = Reader::default();
        let mut pattern =
            Pattern { name: name.to_string(), template: text.to_string(), file: own_file, ..Pattern::default() };
        if let Some(root) = yaml::parse(&header.replacen("{#", "  ", 1), file, &mut reader.errors)
            && let Some(fields) = reader.fields(&root, "a pattern's header")
        {
            read_header(&mut reader, fields, &mut pattern);
        }
        Diagnostics::from(reader.errors).or(pattern)
    }
}

fn read_header(reader: &mut Reader, mut fields: Fields<'_>, pattern: &mut Pattern) {
    if let Some(summary) = fields.take("summary").and_then(|node| reader.text(node, "summary")) {
        pattern.summary = summary.text.clone();
    }
    pattern.notes = reader.texts(fields.take("notes"), "notes");
    for (name, kind) in reader.pairs_in(fields.take("keys"), "`keys`") {
        pattern.keys.extend(read_key(reader, name, kind));
    }

    if let Some(key) = fields.take("premise").and_then(|node| named_key(reader, pattern, node)) {
        pattern.keys[key].role = Some(Role::Premise);
    }
    for (name, role) in reader.pairs_in(fields.take("roles"), "`roles`") {
        read_role(reader, pattern, name, role);
    }

    for node in fields.take("one_of").map_or(&[][..], Node::items) {
        if let Some(key) = named_key(reader, pattern, node) {
            pattern.one_of.push(pattern.keys[key].name.clone());
        }
    }
    for (name, partner) in reader.pairs_in(fields.take("needs"), "`needs`") {
        if let Some(partner) = named_key(reader, pattern, partner) {
            pattern.needs.push((name.text.clone(), pattern.keys[partner].name.clone()));
        }
    }
    pattern.is_scoped = fields.take("scoped").and_then(|node| reader.choice(node, "scoped", &ANSWERS)).unwrap_or(true);

    for node in fields.take("examples").map_or(&[][..], Node::items) {
        pattern.examples.push(read_example(reader, pattern, Some(node)));
    }
    if pattern.examples.is_empty() {
        pattern.examples.push(read_example(reader, pattern, None));
    }
    reader.finish(fields, "a pattern's header");
}

/// The position of the key that `node` names.
fn named_key(reader: &mut Reader, pattern: &Pattern, node: &Node) -> Option<usize> {
    let names: Vec<(&str, usize)> = pattern.keys.iter().map(|key| key.name.as_str()).zip(0..).collect();
    reader.choice(node, "keys", &names)
}

fn read_role(reader: &mut Reader, pattern: &mut Pattern, name: &Text, role: &Node) {
    let key = pattern.keys.iter_mut().find(|key| name.is(&key.name));
    let problem = match key {
        Some(Key { role: Some(_), .. }) => "has a role already",
        Some(key @ Key { kind: Kind::Condition | Kind::List, .. }) => {
            key.role = reader.choice(role, "roles", &ROLES);
            return;
        }
        Some(_) => "takes no condition, so it has no role",
        None => "is not one of the `keys`",
    };
    reader.errors.push(Diagnostic::new(name.span, format!("`{}` {problem}", name.text)));
}

fn read_key(reader: &mut Reader, name: &Text, node: &Node) -> Option<Key> {
    let is_simple = name.text.starts_with(|letter: char| letter.is_ascii_lowercase())
        && name.text.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_');
    let taken = [&Pattern::COMMON_KEYS[..], &TAKEN].concat();
    if !is_simple || taken.contains(&name.text.as_str()) {
        let help = format!("use lower-case letters, digits and `_`, and none of {}", taken.join(", "));
        reader.errors.push(Diagnostic::new(name.span, format!("`{}` cannot be a key", name.text)).help(help));
    }

    let words: Vec<&str> = reader.text(node, &name.text)?.text.split_whitespace().collect();
    parse_key(&name.text, &words).or_else(|| {
        let help = "write `condition`, `list`, `number` or `window`, as in `optional number from 1 to 100`";
        reader.fail(Diagnostic::new(node.span, "this is not a kind of key").help(help))
    })
}

/// Parses `[optional] condition|list|number|window [from N] [to N]`.
fn parse_key(name: &str, words: &[&str]) -> Option<Key> {
    let is_optional = words.first() == Some(&"optional");
    let (kind, limits) = words[usize::from(is_optional)..].split_first()?;
    let (kind, mut least, mut most) = match *kind {
        "condition" => (Kind::Condition, 1, 1),
        "list" => (Kind::List, 1, MAX_LINKS),
        "number" => (Kind::Number, 0, MAX_BOUND as u32),
        "window" => (Kind::Window, 0, MAX_BOUND as u32),
        _ => return None,
    };
    for limit in limits.chunks(2) {
        match limit {
            ["from", number] => least = least.max(number.parse().ok()?),
            ["to", number] => most = most.min(number.parse().ok()?),
            _ => return None,
        }
    }
    (least <= most).then(|| Key { name: name.to_string(), kind, is_optional, range: least..=most, role: None })
}

/// An example gives numbers, and for conditions how many. What it leaves out is absent, or if needed small.
fn read_example(reader: &mut Reader, pattern: &Pattern, node: Option<&Node>) -> Vec<Argument> {
    let given = reader.pairs_in(node, "an example");
    let mut arguments = Vec::new();
    for key in &pattern.keys {
        let is_needed = !key.is_optional || (node.is_none() && pattern.one_of.first() == Some(&key.name));
        let numbers: Vec<u32> = match given.iter().find(|(name, _)| name.text == key.name) {
            Some((_, value)) => value.items().iter().filter_map(|item| item.text()?.text.parse().ok()).collect(),
            None if is_needed => vec![2],
            None => Vec::new(),
        };

        let fitted = |number: &u32| *number.clamp(key.range.start(), key.range.end());
        arguments.push(match (key.kind, &numbers[..]) {
            (_, []) => Argument::Absent,
            (Kind::Condition | Kind::List, [links, ..]) => Argument::Links(fitted(links) as usize),
            (Kind::Window, [first, last]) => Argument::Window(fitted(first.min(last)), fitted(last)),
            (Kind::Window, [last, ..]) => Argument::Window(0, fitted(last)),
            (Kind::Number, [number, ..]) => Argument::Number(fitted(number)),
        });
    }
    arguments
}
