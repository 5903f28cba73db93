//! The nodes of a YAML document.

use std::rc::Rc;

use specpat_engine::source::Span;
use specpat_engine::syntax::Origin;

pub const QUOTE_IT: &str = "put this expression in quotes: YAML gives `!`, `&`, `*`, `: `, ` #`, `,`, brackets and braces \
                            a meaning of their own";

/// The bytes that set a value apart from the next, such as `: ` and `, `.
const PUNCTUATION: usize = 4;

/// A value at a place. Aliases share the value.
#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Rc<Value>,
}

#[derive(Debug)]
pub enum Value {
    Text(Text),
    List(Vec<Node>),
    Map(Vec<(Text, Node)>),
}

/// A scalar, with its escapes undone.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    pub span: Span,
    /// Where errors inside the text point.
    pub origin: Origin,
    /// Whether several lines were joined into one.
    pub is_folded: bool,
}

impl Text {
    /// Whether it is `name`, in any letter case and with spaces or hyphens for underscores.
    pub fn is(&self, name: &str) -> bool {
        let same =
            |(typed, known): (u8, u8)| typed.to_ascii_lowercase() == known || (known == b'_' && b" -".contains(&typed));
        self.text.len() == name.len() && self.text.bytes().zip(name.bytes()).all(same)
    }
}

impl Node {
    pub fn text(&self) -> Option<&Text> {
        if let Value::Text(text) = &*self.value { Some(text) } else { None }
    }

    /// The items of a list. Any other node stands for a list of one.
    pub fn items(&self) -> &[Node] {
        match &*self.value {
            Value::List(items) => items,
            _ if self.is_blank() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// About the bytes that it takes with every alias written out. `text_size` gives those of each scalar.
    pub fn size(&self, text_size: &impl Fn(&str) -> usize) -> usize {
        let inner = match &*self.value {
            Value::Text(text) => text_size(&text.text),
            Value::List(items) => items.iter().map(|item| item.size(text_size)).fold(0, usize::saturating_add),
            Value::Map(pairs) => {
                let sizes = pairs.iter().flat_map(|(key, value)| [text_size(&key.text), value.size(text_size)]);
                sizes.fold(0, usize::saturating_add)
            }
        };
        inner.saturating_add(PUNCTUATION)
    }

    /// The levels of lists and maps in it.
    pub(super) fn depth(&self) -> usize {
        match &*self.value {
            Value::Text(_) => 0,
            Value::List(items) => 1 + items.iter().map(Node::depth).max().unwrap_or(0),
            Value::Map(pairs) => 1 + pairs.iter().map(|(_, value)| value.depth()).max().unwrap_or(0),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text().is_some_and(|found| found.text.trim().is_empty())
    }
}
