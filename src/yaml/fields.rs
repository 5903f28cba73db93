//! Reads values out of YAML nodes, noting every error and going on.

use specpat_engine::source::{Checked, Diagnostic, Span};
use specpat_engine::spelling::did_you_mean;
use specpat_engine::syntax::{Expr, Op, parse_condition, parse_expression};

use super::node::{Node, QUOTE_IT, Text, Value};

#[derive(Default)]
pub struct Reader {
    pub errors: Vec<Diagnostic>,
}

/// A map whose keys are taken one by one. What is left at the end is an error.
pub struct Fields<'a> {
    pub span: Span,
    rest: Vec<&'a (Text, Node)>,
    asked: Vec<&'a str>,
}

impl<'a> Fields<'a> {
    pub fn take(&mut self, key: &'a str) -> Option<&'a Node> {
        self.asked.push(key);
        let at = self.rest.iter().position(|(found, _)| found.is(key))?;
        Some(&self.rest.remove(at).1)
    }
}

/// A name as the library spells it: `Bounded Existence` is `bounded_existence`.
pub fn normalised(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

impl Reader {
    pub fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.errors.push(error);
        None
    }

    /// The value, or else nothing, with the errors noted.
    pub fn checked<T>(&mut self, result: Checked<T>) -> Option<T> {
        result.map_err(|errors| self.errors.extend(errors)).ok()
    }

    /// A key that names a signal or a definition.
    pub fn name(&mut self, name: &Text) -> Option<Expr> {
        parse_expression(&name.text, name.origin).map_or_else(|error| self.fail(*error), Some)
    }

    pub fn pairs<'a>(&mut self, node: &'a Node, what: &str) -> Option<&'a [(Text, Node)]> {
        match &*node.value {
            Value::Map(pairs) => Some(pairs),
            _ if node.is_blank() => Some(&[]),
            _ => self.fail(
                Diagnostic::new(node.span, format!("{what} must be a map of `key: value` pairs"))
                    .help("a space must follow each `:`"),
            ),
        }
    }

    /// The pairs of a map that may be missing.
    pub fn pairs_in<'a>(&mut self, map: Option<&'a Node>, what: &str) -> &'a [(Text, Node)] {
        map.and_then(|node| self.pairs(node, what)).unwrap_or_default()
    }

    pub fn fields<'a>(&mut self, node: &'a Node, what: &str) -> Option<Fields<'a>> {
        Some(Fields { span: node.span, rest: self.pairs(node, what)?.iter().collect(), asked: Vec::new() })
    }

    pub fn finish(&mut self, fields: Fields<'_>, place: &str) {
        for (key, value) in fields.rest {
            let known = || {
                format!(
                    "the keys here are {}",
                    fields.asked.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ")
                )
            };
            // A comma inside braces cuts an expression in two, and the second half looks like a key.
            let help = did_you_mean(&key.text, fields.asked.iter().copied())
                .unwrap_or_else(|| if value.is_blank() { QUOTE_IT.to_string() } else { known() });
            self.errors.push(Diagnostic::new(key.span, format!("{place} has no key `{}`", key.text)).help(help));
        }
    }

    pub fn text<'a>(&mut self, node: &'a Node, what: &str) -> Option<&'a Text> {
        match node.text() {
            Some(_) if node.is_blank() => self.fail(
                Diagnostic::new(node.span, format!("`{what}` is empty"))
                    .help("a value that starts with `#` needs quotes"),
            ),
            Some(text) => Some(text),
            None => self
                .fail(Diagnostic::new(node.span, format!("`{what}` must be text, not a list or a map")).help(QUOTE_IT)),
        }
    }

    /// The texts in a list that may be missing.
    pub fn texts(&mut self, list: Option<&Node>, what: &str) -> Vec<String> {
        list.map_or(&[][..], Node::items).iter().filter_map(|item| Some(self.text(item, what)?.text.clone())).collect()
    }

    /// The one of `options` that `node` names.
    pub fn choice<T: Copy>(&mut self, node: &Node, what: &str, options: &[(&str, T)]) -> Option<T> {
        let typed = &self.text(node, what)?.text;
        let name = normalised(typed);
        options.iter().find(|(known, _)| *known == name).map(|&(_, found)| found).or_else(|| {
            let names = || options.iter().map(|&(known, _)| known);
            let help = did_you_mean(&name, names())
                .unwrap_or_else(|| format!("choose one of {}", names().collect::<Vec<_>>().join(", ")));
            self.fail(Diagnostic::new(node.span, format!("`{typed}` is not a value of `{what}`")).help(help))
        })
    }

    pub fn expression(&mut self, node: &Node, what: &str) -> Option<Expr> {
        let Text { text, origin, is_folded, span } = self.text(node, what)?;
        if *is_folded && text.contains("--") {
            let error = Diagnostic::new(
                *span,
                "YAML joins these lines into one, so the `--` comment would hide what follows it",
            );
            return self.fail(error.help("start the value with `|` to keep its lines, or remove the comment"));
        }
        let expr = parse_condition(text, *origin).map_or_else(|error| self.fail(*error), Some)?;
        // With no model to declare names, `a->b` would otherwise pass as the comparison `a- > b`.
        expr.visit(&mut |part| {
            if let (Op::Gt, [left, right]) = (part.op(), part.args())
                && matches!(left.op(), Op::Name(name) | Op::Field(name) if name.ends_with('-'))
            {
                let help =
                    format!("`-` can be part of a name; write `{} -> {right}`", left.to_string().trim_end_matches('-'));
                self.errors.push(Diagnostic::new(left.span(), "this arrow is glued to the name before it").help(help));
            }
        });
        Some(expr)
    }
}
