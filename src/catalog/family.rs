//! `for_each`: one entry that stands for several.

use std::rc::Rc;

use specpat_engine::source::Diagnostic;
use specpat_engine::syntax::{Expr, Op, Origin};

use super::conditions::Declarations;
use super::entry::Entry;
use super::read::EntryReader;
use super::splice::{Filler, Splicer, Substitution};
use crate::yaml::{Node, Text, Value};

const MAX_ENTRIES: usize = 200_000;
const MAX_BYTES: usize = 100_000_000;

/// No entry is nested deeper.
const MAX_DEPTH: usize = 5;

/// The keys whose values are words for a reader, and not expressions.
const PROSE: [&str; 4] = ["id", "text", "tags", "source"];

/// One name of `for_each`, with its values.
struct Parameter {
    /// The name in braces.
    placeholder: String,
    values: Vec<Filler>,
}

impl EntryReader<'_> {
    /// The entries that `node` stands for: one, or with `for_each` one for each combination of values.
    pub fn family(&mut self, node: &Node) -> Vec<Entry> {
        let pairs = if let Value::Map(pairs) = &*node.value { pairs.as_slice() } else { &[] };
        let Some((_, for_each)) = pairs.iter().find(|(key, _)| key.is("for_each")) else {
            return Vec::from_iter(self.entry(node));
        };
        if self.made.is_refused {
            return Vec::new();
        }
        let Some(parameters) = self.parameters(for_each) else { return Vec::new() };
        for (key, value) in pairs {
            if !key.is("text") && !key.is("source") {
                self.reader.errors.extend(unknown_placeholder(value, &parameters, MAX_DEPTH));
            }
        }

        let size: usize = parameters.iter().map(|parameter| parameter.values.len()).product();
        self.made.members += size;
        self.made.bytes = self.made.bytes.saturating_add(member_size(pairs, &parameters).saturating_mul(size));
        if self.made.bytes > MAX_BYTES {
            let message = format!("`for_each` can make at most {} MB of text in a catalog", MAX_BYTES / 1_000_000);
            self.made.is_refused = true;
            self.reader.errors.push(Diagnostic::new(for_each.span, message));
            return Vec::new();
        }

        let errors_before = self.reader.errors.len();
        let mut members = Vec::new();
        for index in 0..size {
            let member = self.member(node, pairs, &combination(&parameters, index));
            match member {
                Some(entry) if self.reader.errors.len() == errors_before => members.push(entry),
                // The other members would only repeat the error.
                _ => break,
            }
        }
        members
    }

    fn member(&mut self, node: &Node, pairs: &[(Text, Node)], substitutions: &[Substitution<'_>]) -> Option<Entry> {
        let signature = match self.vocabulary.declarations {
            Declarations::Known(signature) => Some(signature),
            Declarations::Broken | Declarations::Missing => None,
        };
        let splicer = Splicer { substitutions, signature };

        let mut own_pairs = Vec::new();
        for (key, value) in pairs {
            let is_prose = PROSE.iter().any(|name| key.is(name));
            let depth = if key.is("for_each") { 0 } else { MAX_DEPTH };
            match filled(value, &splicer, is_prose, depth) {
                Ok(value) => own_pairs.push((key.clone(), value)),
                Err(error) => return self.reader.fail(*error),
            }
        }
        self.entry(&Node { span: node.span, value: Rc::new(Value::Map(own_pairs)) })
    }

    fn parameters(&mut self, for_each: &Node) -> Option<Vec<Parameter>> {
        let lists = self.reader.pairs_in(Some(for_each), "`for_each`");
        if lists.is_empty() {
            let error = Diagnostic::new(for_each.span, "`for_each` has no names");
            return self.reader.fail(error.help("write `{n: 0..3}` or `{side: [left, right]}`"));
        }

        let mut parameters = Vec::new();
        let mut size = 1usize;
        for (name, list) in lists {
            let Some(values) = self.values(list) else { continue };
            size = size.saturating_mul(values.len());
            if size > MAX_ENTRIES - self.made.members {
                let message = format!("`for_each` can make at most {MAX_ENTRIES} entries in a catalog");
                self.made.is_refused = true;
                return self.reader.fail(Diagnostic::new(for_each.span, message));
            }
            parameters.push(Parameter { placeholder: format!("{{{}}}", name.text), values });
        }

        // A placeholder in a value would stay, and be read as a set of one.
        for value in parameters.iter().flat_map(|parameter| &parameter.values) {
            let mut inner = suspect_placeholders(&value.text);
            if let Some(used) = inner.find(|used| parameters.iter().any(|known| known.placeholder == *used)) {
                let error = Diagnostic::new(for_each.span, format!("a value of `for_each` cannot use `{used}`"));
                return self.reader.fail(error.help("write it in the entry's own keys"));
            }
        }
        if parameters.len() == lists.len() { Some(parameters) } else { None }
    }

    /// The values of a list, in which a range stands for its numbers.
    fn values(&mut self, list: &Node) -> Option<Vec<Filler>> {
        let mut values = Vec::new();
        for item in list.items() {
            let Text { text, is_folded, .. } = self.reader.text(item, "for_each")?;
            if text.contains("..") {
                let expr = self.reader.expression(item, "for_each")?;
                if *expr.op() == Op::Range {
                    // One value too many is enough to have the family refused.
                    let room = (MAX_ENTRIES + 1).saturating_sub(values.len());
                    let numbers = self.range(item, &expr)?.take(room);
                    values.extend(numbers.map(|number| Filler::new(number.to_string(), false)));
                    continue;
                }
            }
            if list.text().is_some() {
                let error = Diagnostic::new(item.span, "this is neither a list nor a range");
                return self.reader.fail(error.help("write `[a, b]` or `1..3`"));
            }
            values.push(Filler::new(text.trim().to_string(), *is_folded));
        }

        if values.is_empty() {
            return self.reader.fail(Diagnostic::new(list.span, "with no values, this entry would vanish"));
        }
        Some(values)
    }

    fn range(&mut self, item: &Node, range: &Expr) -> Option<std::ops::RangeInclusive<i64>> {
        let low = self.reader.checked(self.vocabulary.constant(&range.args()[0]))?;
        let high = self.reader.checked(self.vocabulary.constant(&range.args()[1]))?;
        if low > high {
            return self.reader.fail(Diagnostic::new(item.span, format!("the range {low}..{high} is empty")));
        }
        Some(low..=high)
    }
}

/// The bytes of an average member.
fn member_size(pairs: &[(Text, Node)], parameters: &[Parameter]) -> usize {
    let mut value_sizes = Vec::new();
    for Parameter { placeholder, values } in parameters {
        let bytes: usize = values.iter().map(|value| value.text.len()).sum();
        value_sizes.push((placeholder.as_str(), bytes / values.len()));
    }
    let filled_size = |text: &str| {
        let added = value_sizes.iter().map(|&(placeholder, size)| text.matches(placeholder).count() * size);
        added.fold(text.len(), usize::saturating_add)
    };

    let mut size: usize = value_sizes.iter().map(|(placeholder, _)| placeholder.len()).sum();
    for (key, value) in pairs.iter().filter(|(key, _)| !key.is("for_each")) {
        size = size.saturating_add(key.text.len()).saturating_add(value.size(&filled_size));
    }
    size
}

/// The values for the member with this index. The last parameter changes fastest.
fn combination(parameters: &[Parameter], mut index: usize) -> Vec<Substitution<'_>> {
    let mut substitutions = Vec::new();
    for Parameter { placeholder, values } in parameters.iter().rev() {
        substitutions.push(Substitution { placeholder, value: &values[index % values.len()] });
        index /= values.len();
    }
    substitutions
}

/// Each `{word}` in `text` that cannot be meant as a set of one, which only makes sense after `in`.
fn suspect_placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('{').filter_map(|(open, _)| {
        let close = open + 1 + text[open + 1..].find(['{', '}'])?;
        let is_word = text[close..].starts_with('}')
            && text[open + 1..close].trim().chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let is_set = text[..open].trim_end().ends_with(" in");
        if is_word && !is_set { Some(&text[open..=close]) } else { None }
    })
}

/// The first misspelt `{name}`, which would otherwise be read as a set of one.
fn unknown_placeholder(node: &Node, parameters: &[Parameter], depth: usize) -> Option<Diagnostic> {
    let in_node = |node| unknown_placeholder(node, parameters, depth.checked_sub(1)?);
    let in_text = |written: &Text, span| {
        let known = || parameters.iter().map(|parameter| parameter.placeholder.as_str());
        let unknown = suspect_placeholders(&written.text).find(|used| known().all(|known| known != *used))?;
        let help = format!("it has {}", Vec::from_iter(known()).join(", "));
        Some(Diagnostic::new(span, format!("`for_each` has no `{unknown}`")).help(help))
    };

    match &*node.value {
        Value::Text(text) => in_text(text, node.span),
        Value::List(items) => items.iter().find_map(in_node),
        Value::Map(pairs) => pairs.iter().find_map(|(key, value)| in_text(key, key.span).or_else(|| in_node(value))),
    }
}

/// The node with the values put in, down to `depth`.
fn filled(node: &Node, splicer: &Splicer<'_>, is_prose: bool, depth: usize) -> Result<Node, Box<Diagnostic>> {
    if depth == 0 {
        return Ok(node.clone());
    }

    let inner = |node: &Node| filled(node, splicer, is_prose, depth - 1);
    let value = match &*node.value {
        Value::Text(text) => Value::Text(filled_text(text, splicer, is_prose)?),
        Value::List(items) => Value::List(items.iter().map(inner).collect::<Result<_, _>>()?),
        Value::Map(pairs) => {
            let mut own_pairs = Vec::new();
            for (key, value) in pairs {
                own_pairs.push((filled_text(key, splicer, is_prose)?, inner(value)?));
            }
            Value::Map(own_pairs)
        }
    };
    Ok(Node { span: node.span, value: Rc::new(value) })
}

fn filled_text(written: &Text, splicer: &Splicer<'_>, is_prose: bool) -> Result<Text, Box<Diagnostic>> {
    let is_used = |substitution: &&Substitution<'_>| written.text.contains(substitution.placeholder);
    let used: Vec<&Substitution<'_>> = splicer.substitutions.iter().filter(is_used).collect();
    if used.is_empty() {
        return Ok(written.clone());
    }

    let text = if is_prose { splicer.prose(&written.text) } else { splicer.expression(&written.text, written.span)? };
    let is_folded = written.is_folded || used.iter().any(|substitution| substitution.value.is_folded);
    Ok(Text { text, span: written.span, origin: Origin::Within(written.span), is_folded })
}
