//! Reads values out of YAML nodes, noting every error and going on.

use specpat_engine::source::{Checked, Diagnostic, Diagnostics, Span};
use specpat_engine::spelling::did_you_mean;
use specpat_engine::syntax::{Expr, Op, parse_condition, parse_expression};

use super::node::{Node, QUOTE_IT, Text, Value};

/// Gathers the errors of one reading. A method that returns `None` has noted why.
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
        match result {
            Ok(value) => Some(value),
            Err(errors) => {
                self.errors.extend(errors);
                None
            }
        }
    }

    /// A key that names a signal or a definition.
    pub fn name(&mut self, name: &Text) -> Option<Expr> {
        self.checked(parse_expression(&name.text, name.origin).map_err(Diagnostics::from))
    }

    pub fn pairs<'a>(&mut self, node: &'a Node, what: &str) -> Option<&'a [(Text, Node)]> {
        match &*node.value {
            Value::Map(pairs) => Some(pairs),
            _ if node.is_blank() => Some(&[]),
            _ => {
                let error = Diagnostic::new(node.span, format!("{what} must be a map of `key: value` pairs"));
                self.fail(error.help("a space must follow each `:`"))
            }
        }
    }

    /// The pairs of a map that may be missing.
    pub fn pairs_in<'a>(&mut self, map: Option<&'a Node>, what: &str) -> &'a [(Text, Node)] {
        map.and_then(|node| self.pairs(node, what)).unwrap_or_default()
    }

    pub fn fields<'a>(&mut self, node: &'a Node, what: &str) -> Option<Fields<'a>> {
        Some(Fields { span: node.span, rest: self.pairs(node, what)?.iter().collect(), asked: Vec::new() })
    }

    /// Reports the keys that have not been taken.
    pub fn finish(&mut self, fields: Fields<'_>, place: &str) {
        for (key, value) in fields.rest {
            let help = if let Some(advice) = did_you_mean(&key.text, fields.asked.iter().copied()) {
                advice
            } else if value.is_blank() {
                // A comma inside braces cuts an expression in two, and the second half looks like a key.
                QUOTE_IT.to_string()
            } else {
                let known: Vec<String> = fields.asked.iter().map(|key| format!("`{key}`")).collect();
                format!("the keys here are {}", known.join(", "))
            };
            self.errors.push(Diagnostic::new(key.span, format!("{place} has no key `{}`", key.text)).help(help));
        }
    }

    /// The text of a node, which must not be blank.
    pub fn text<'a>(&mut self, node: &'a Node, what: &str) -> Option<&'a Text> {
        let Some(text) = node.text() else {
            let error = Diagnostic::new(node.span, format!("`{what}` must be text, not a list or a map"));
            return self.fail(error.help(QUOTE_IT));
        };
        if node.is_blank() {
            let error = Diagnostic::new(node.span, format!("`{what}` is empty"));
            return self.fail(error.help("a value that starts with `#` needs quotes"));
        }
        Some(text)
    }

    /// The texts in a list that may be missing.
    pub fn texts(&mut self, list: Option<&Node>, what: &str) -> Vec<String> {
        let mut texts = Vec::new();
        for item in list.map_or(&[][..], Node::items) {
            if let Some(found) = self.text(item, what) {
                texts.push(found.text.clone());
            }
        }
        texts
    }

    /// The one of `options` that `node` names.
    pub fn choice<T: Copy>(&mut self, node: &Node, what: &str, options: &[(&str, T)]) -> Option<T> {
        let typed = &self.text(node, what)?.text;
        let name = normalised(typed);
        if let Some(&(_, found)) = options.iter().find(|(known, _)| *known == name) {
            return Some(found);
        }

        let names: Vec<&str> = options.iter().map(|&(known, _)| known).collect();
        let help = did_you_mean(&name, names.iter().copied());
        let help = help.unwrap_or_else(|| format!("choose one of {}", names.join(", ")));
        self.fail(Diagnostic::new(node.span, format!("`{typed}` is not a value of `{what}`")).help(help))
    }

    /// The condition or formula in a node.
    pub fn expression(&mut self, node: &Node, what: &str) -> Option<Expr> {
        let Text { text, origin, is_folded, span } = self.text(node, what)?;
        if *is_folded && text.contains("--") {
            let message = "YAML joins these lines into one, so the `--` comment would hide what follows it";
            let help = "start the value with `|` to keep its lines, or remove the comment";
            return self.fail(Diagnostic::new(*span, message).help(help));
        }

        let expr = self.checked(parse_condition(text, *origin).map_err(Diagnostics::from))?;
        self.errors.extend(expr.parts().filter_map(glued_arrow));
        Some(expr)
    }
}

/// With no model to declare names, `a->b` would otherwise pass as the comparison `a- > b`.
fn glued_arrow(expr: &Expr) -> Option<Diagnostic> {
    let (Op::Gt, [left, right]) = (expr.op(), expr.args()) else { return None };
    if !matches!(left.op(), Op::Name(name) | Op::Field(name) if name.ends_with('-')) {
        return None;
    }

    let help = format!("`-` can be part of a name; write `{} -> {right}`", left.to_string().trim_end_matches('-'));
    Some(Diagnostic::new(left.span(), "this arrow is glued to the name before it").help(help))
}
