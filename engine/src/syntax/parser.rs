//! The parser's entry points, its position in the text, and its messages for unexpected tokens.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ast::{Declared, Kind, Name, Program, Property};
use super::lexer::{Class, Token, Tokens, is_reserved, is_section};
use super::{Expr, Op};
use crate::source::{Diagnostic, FileId, Span};

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Where a piece of text stands in its file.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// The file holds the text verbatim, from this byte on.
    At(FileId, usize),
    /// The text was unescaped or generated, so every part of it points at this span.
    Within(Span),
}

/// Reads a whole SMV file, and reports every syntax error in it.
pub(crate) fn parse_program(text: &str, file: FileId) -> Result<Program, Vec<Diagnostic>> {
    Parser::new(text, Origin::At(file, 0)).program()
}

/// Reads one expression or formula, up to the end of `text`.
pub fn parse_expression(text: &str, origin: Origin) -> Result<Expr, Box<Diagnostic>> {
    Parser::new(text, origin).whole(Parser::expression)
}

/// Reads an expression in a catalog, in which `rises`, `falls`, `changes` and `prev` exist too.
pub fn parse_condition(text: &str, origin: Origin) -> Result<Expr, Box<Diagnostic>> {
    Parser { has_edges: true, ..Parser::new(text, origin) }.whole(Parser::expression)
}

/// Reads a rendered pattern template, in which `@holes` and the weak until `W` exist too.
pub fn parse_template(text: &str, origin: Origin) -> Result<Expr, Box<Diagnostic>> {
    Parser { template: true, ..Parser::new(text, origin) }.whole(Parser::expression)
}

/// Reads what follows a keyword such as `LTLSPEC`.
pub fn parse_property(kind: Kind, text: &str, origin: Origin) -> Result<Property, Box<Diagnostic>> {
    Parser::new(text, origin).whole(|parser| parser.property(kind))
}

/// Reads the type of a variable, such as `0..7`.
pub fn parse_type(text: &str, origin: Origin) -> Result<Declared, Box<Diagnostic>> {
    Parser::new(text, origin).whole(Parser::declared_type)
}

pub(super) struct Parser<'a> {
    tokens: Tokens<'a>,
    pub token: Token<'a>,
    pub after: Token<'a>,
    pub previous: Token<'a>,
    origin: Origin,
    names: FxHashMap<&'a str, Arc<str>>,
    pub template: bool,
    pub has_edges: bool,
    pub nesting: u32,
    pub in_psl: bool,
    /// Directly inside `A [ ]` or `E [ ]`, where `U` separates the operands.
    pub in_brackets: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, origin: Origin) -> Self {
        let mut tokens = Tokens::new(text);
        let token = tokens.next();
        let after = tokens.next();
        let previous = Token { class: Class::End, text: "", start: 0 };
        let names = FxHashMap::default();
        Parser {
            tokens,
            token,
            after,
            previous,
            origin,
            names,
            template: false,
            has_edges: false,
            nesting: 0,
            in_psl: false,
            in_brackets: false,
        }
    }

    fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let result = read(&mut self)?;
        if self.token.class == Class::End { Ok(result) } else { Err(self.expected("an operator or the end")) }
    }

    pub fn advance(&mut self) -> Token<'a> {
        self.previous = self.token;
        self.token = self.after;
        self.after = self.tokens.next();
        self.previous
    }

    /// The token after `after`.
    pub fn third(&self) -> Token<'a> {
        self.tokens.clone().next()
    }

    #[inline]
    pub fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    fn span(&self, start: usize, end: usize) -> Span {
        match self.origin {
            Origin::At(file, base) => Span::new(file, base + start..base + end.max(start)),
            Origin::Within(span) => span,
        }
    }

    pub fn span_of(&self, token: Token<'_>) -> Span {
        self.span(token.start, token.end())
    }

    /// From the byte `start` to the end of the last token read.
    pub fn since(&self, start: usize) -> Span {
        self.span(start, self.previous.end())
    }

    pub fn node(&self, op: Op, args: impl IntoIterator<Item = Expr>, start: usize) -> Expr {
        Expr::new(op, args, self.since(start))
    }

    pub fn intern(&mut self, text: &'a str) -> Arc<str> {
        self.names.entry(text).or_insert_with(|| text.into()).clone()
    }

    pub fn at_name(&self) -> bool {
        self.token.class == Class::Name && !is_reserved(self.token.text)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if !self.at_name() {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        Ok(Name { text: self.intern(token.text), span: self.span_of(token) })
    }

    /// Items separated by commas, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        self.expect(close)?;
        Ok(items)
    }

    pub fn error(&self, token: Token<'_>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span_of(token), message)
    }

    #[cold]
    fn missing(&self, text: &str) -> Box<Diagnostic> {
        let error = self.expected(&format!("`{text}`"));
        if text == ";" && error.help.is_none() && self.token.class == Class::Name {
            // The slip is where the statement ends, usually on the line before.
            return Box::new(self.error(self.previous, "a `;` is missing after this"));
        }
        error
    }

    #[cold]
    pub fn expected(&self, wanted: &str) -> Box<Diagnostic> {
        let token = self.token;
        let message = match token.class {
            Class::UnclosedComment => "this comment is never closed, so it would hide the rest of the file".to_string(),
            Class::End => format!("expected {wanted}, but the text ends here"),
            Class::Stray => format!("`{}` is not part of the SMV language", token.text.escape_debug()),
            _ => format!("expected {wanted}, found `{}`", token.text),
        };
        Box::new(self.error(token, message).maybe_help(self.likely_slip(wanted)))
    }

    fn likely_slip(&self, wanted: &str) -> Option<String> {
        let text = self.token.text;
        let fix = match (self.token.class, text) {
            (Class::UnclosedComment, _) => "close it with `--/`",
            (Class::Real, _) | (_, "real") => "there are no real numbers; scale the value to an integer range",
            (Class::Hole, "@TIME_DOMAIN") | (_, "@" | "URGENT" | "time_since" | "time_until") => {
                "timed models belong to nuXmv; count time in steps, with a range such as `0..100`"
            }
            (_, "==") => "equality is written `=`",
            (_, "&&" | "and" | "AND" | "∧") => "\"and\" is written `&`",
            (_, "||" | "or" | "OR" | "∨") => "\"or\" is written `|`",
            (_, "~" | "¬") => "\"not\" is written `!`",
            (_, "<>" | "≠") => "inequality is written `!=`",
            (_, "≤" | "≥") => "write `<=` or `>=`",
            (_, "=>" | "implies" | "→") => "implication is written `->`",
            (_, "%") => "the remainder is written `mod`",
            (_, "^") => "exclusive or is written `xor`",
            (_, "R") => "release is written `V`",
            (_, "W") => "there is no weak until; write `a W b` as `(a U b) | G a`",
            (_, "“" | "”" | "‘" | "’" | "–" | "—" | "−") => {
                "a word processor may have replaced a plain quote or dash"
            }
            (_, "=") if wanted == "`:=`" => "assignments and definitions use `:=`",
            (_, ":=") if wanted != "a name" => "equality is written `=`; `:=` belongs in ASSIGN and DEFINE",
            (_, "/") if matches!(self.after.text, "/" | "*") => "comments start with `--`",
            _ if matches!(self.previous.text, "not" | "NOT") => "\"not\" is written `!`",
            _ if self.previous.text.ends_with('-') && self.previous.class == Class::Name => {
                "`-` can be part of a name, so put a space before it: `a -> b`"
            }
            (Class::Name, _) if is_reserved(text) && !is_section(text) && wanted.contains("name") => {
                return Some(format!("`{text}` is a reserved word; choose another name, such as `{text}_`"));
            }
            _ => return None,
        };
        Some(fix.to_string())
    }
}
