//! Expressions, CTL and LTL, by precedence climbing.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::lexer::{Class, Token, is_section};
use super::op::{EDGES, FUNCTIONS, MODALITIES};
use super::parser::{Parsed, Parser};
use super::{Expr, Modality, Op, Quantifier, Temporal, Window, Word};
use crate::source::Diagnostic;
use crate::stack::deep;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Implies,
    Iff,
    Ite,
    Or,
    And,
    Until,
    Prefix,
    Compare,
    In,
    Union,
    Range,
    Shift,
    Sum,
    Product,
    Concat,
    Unary,
    Atom,
}

/// Each infix operator: its spelling, its level, and the level of its right operand.
#[rustfmt::skip]
pub(super) static INFIX: [(&str, Op, Level, Level); 23] = [
    ("&", Op::And, Level::And, Level::Until),
    ("=", Op::Eq, Level::Compare, Level::In),
    ("|", Op::Or, Level::Or, Level::And),
    ("->", Op::Implies, Level::Implies, Level::Implies),
    ("<->", Op::Iff, Level::Iff, Level::Ite),
    ("xor", Op::Xor, Level::Or, Level::And),
    ("xnor", Op::Xnor, Level::Or, Level::And),
    ("!=", Op::Ne, Level::Compare, Level::In),
    ("<", Op::Lt, Level::Compare, Level::In),
    ("<=", Op::Le, Level::Compare, Level::In),
    (">", Op::Gt, Level::Compare, Level::In),
    (">=", Op::Ge, Level::Compare, Level::In),
    ("in", Op::In, Level::In, Level::Union),
    ("union", Op::Union, Level::Union, Level::Range),
    ("..", Op::Range, Level::Range, Level::Shift),
    ("<<", Op::Shl, Level::Shift, Level::Sum),
    (">>", Op::Shr, Level::Shift, Level::Sum),
    ("+", Op::Add, Level::Sum, Level::Product),
    ("-", Op::Sub, Level::Sum, Level::Product),
    ("*", Op::Mul, Level::Product, Level::Concat),
    ("/", Op::Div, Level::Product, Level::Concat),
    ("mod", Op::Mod, Level::Product, Level::Concat),
    ("::", Op::Concat, Level::Concat, Level::Unary),
];

/// A counterexample to a bounded operator can be as long as its bound, which so has to stay within reason.
pub const MAX_BOUND: i64 = 1_000_000;
/// Looking back takes a bit of state for each step.
const MAX_PAST_BOUND: i64 = 10_000;
const MAX_NESTING: u32 = 250_000;

fn modality(letter: &str) -> Option<Modality> {
    MODALITIES.iter().find(|(_, known)| *known == letter).map(|&(modality, _)| modality)
}

fn quantifier(letter: &str) -> Option<Quantifier> {
    match letter {
        "A" => Some(Quantifier::All),
        "E" => Some(Quantifier::Exists),
        _ => None,
    }
}

impl Parser<'_> {
    /// A whole expression, in SMV or in PSL, whichever is being read.
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.enclosed(false)
    }

    /// A whole expression, which stands directly inside `A [ ]` or `E [ ]` if `in_brackets` says so.
    fn enclosed(&mut self, in_brackets: bool) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.in_brackets, in_brackets);
        let result = if self.in_psl { self.psl_property() } else { self.binding(Level::Implies) };
        self.in_brackets = outer;
        result
    }

    /// An expression whose operators bind at least as tightly as `floor`.
    pub fn binding(&mut self, floor: Level) -> Parsed<Expr> {
        self.nested(|parser| parser.climb(floor))
    }

    /// Reads one level further in.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = deep(|| read(self));
        self.nesting -= 1;
        result
    }

    fn too_deep(&self) -> Box<Diagnostic> {
        self.error(self.token, format!("an expression can be nested at most {MAX_NESTING} deep")).into()
    }

    fn climb(&mut self, floor: Level) -> Parsed<Expr> {
        let start = self.token.start;
        let mut left = self.operand()?;
        loop {
            let text = self.token.text;
            if left.depth() > MAX_NESTING {
                return Err(self.too_deep());
            }
            if matches!(text, ")" | ";" | ":") {
                return Ok(left);
            }
            left = match INFIX.iter().find(|(spelling, ..)| *spelling == text) {
                Some((_, op, level, right)) if *level >= floor => {
                    self.advance();
                    let mut args: SmallVec<[Expr; 2]> = smallvec![left, self.binding(*right)?];
                    while matches!(op, Op::And | Op::Or) && self.eat(text) {
                        args.push(self.binding(*right)?);
                    }
                    self.node(op.clone(), args, start)
                }
                None if floor <= Level::Ite && self.eat("?") => {
                    let then = self.expression()?;
                    self.expect(":")?;
                    let otherwise = self.binding(Level::Ite)?;
                    self.node(Op::Ite, [left, then, otherwise], start)
                }
                None if floor <= Level::Until && !self.in_brackets => match self.binary_modality() {
                    Some(modality) => self.linear_infix(left, modality, start)?,
                    None => return Ok(left),
                },
                _ => return Ok(left),
            };
        }
    }

    fn binary_modality(&self) -> Option<Modality> {
        let found = modality(self.token.text)?;
        let exists = found != Modality::WeakUntil || self.template;
        if found.is_binary() && exists { Some(found) } else { None }
    }

    fn linear_infix(&mut self, left: Expr, modality: Modality, start: usize) -> Parsed<Expr> {
        self.advance();
        let window = self.bracketed_window(modality, matches!(modality, Modality::Until | Modality::Since))?;
        let right = self.binding(Level::Prefix)?;
        Ok(self.node(Op::Temporal(Temporal { quantifier: None, modality, window }), [left, right], start))
    }

    fn bracketed_window(&mut self, modality: Modality, allowed: bool) -> Parsed<Option<Window>> {
        if !(allowed && self.eat("[")) {
            return Ok(None);
        }
        let window = self.window(",", if modality.is_past() { MAX_PAST_BOUND } else { MAX_BOUND })?;
        self.expect("]")?;
        Ok(Some(window))
    }

    fn window(&mut self, separator: &str, most: i64) -> Parsed<Window> {
        let start = self.token.start;
        let from = self.number()?;
        self.expect(separator)?;
        let to = self.number()?;
        if from > to || to > most {
            let message = format!("the bounds must be in order, and at most {most}");
            return Err(Diagnostic::new(self.since(start), message).into());
        }
        Ok(Window { from: from as u32, to: to as u32 })
    }

    pub fn number(&mut self) -> Parsed<i64> {
        if self.token.class != Class::Number {
            return Err(self.expected("a number"));
        }
        let token = self.advance();
        token.text.parse().map_err(|_| self.error(token, "this number does not fit in 64 bits").into())
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let op = match self.token.text {
            "!" => Op::Not,
            "-" => Op::Neg,
            _ => match self.temporal_prefix()? {
                Some(formula) => return Ok(formula),
                None => return self.primary(),
            },
        };
        self.advance();
        let operand = self.binding(Level::Unary)?;
        Ok(self.node(op, [operand], start))
    }

    fn temporal_prefix(&mut self) -> Parsed<Option<Expr>> {
        let text = self.token.text;
        let start = self.token.start;
        let (quantifier, letter) = match text {
            "A" | "E" if self.after.text == "[" => return self.quantified_until().map(Some),
            "AX" | "AF" | "AG" | "EX" | "EF" | "EG" => (quantifier(&text[..1]), &text[1..]),
            "ABF" | "ABG" | "EBF" | "EBG" => (quantifier(&text[..1]), &text[2..]),
            "X" | "F" | "G" | "Y" | "Z" | "O" | "H" => (None, text),
            _ => return Ok(None),
        };
        let modality = modality(letter).expect("each of these spellings ends in a modality");

        if matches!(self.after.text, "=" | "!=" | "," | "}" | ")" | ":" | ";" | "&" | "|" | "") {
            return Err(self.expected("a name or a value"));
        }
        self.advance();
        let window = match text.len() {
            3 => Some(self.window("..", MAX_BOUND)?),
            _ => self.bracketed_window(modality, matches!(text, "F" | "G" | "O" | "H"))?,
        };
        let operand = self.binding(Level::Prefix)?;
        Ok(Some(self.node(Op::Temporal(Temporal { quantifier, modality, window }), [operand], start)))
    }

    /// `A [ p U q ]` and its relatives; PSL also has them without the quantifier.
    pub fn quantified_until(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let quantifier = quantifier(self.token.text);
        if quantifier.is_some() {
            self.advance();
        }
        self.expect("[")?;

        let left = self.enclosed(true)?;
        let (modality, window) = if self.eat("BU") {
            (Modality::Until, Some(self.window("..", MAX_BOUND)?))
        } else if (self.template || quantifier.is_none()) && self.eat("W") {
            (Modality::WeakUntil, None)
        } else {
            self.expect("U")?;
            (Modality::Until, None)
        };
        let right = self.enclosed(true)?;
        self.expect("]")?;
        Ok(self.node(Op::Temporal(Temporal { quantifier, modality, window }), [left, right], start))
    }

    /// A value with its fields, indices and bit selections.
    pub fn primary(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let mut value = self.value()?;
        loop {
            if self.eat(".") {
                value = self.field(value, start)?;
            } else if self.at("[") && !(self.in_psl && matches!(self.after.text, "*" | "+" | "=" | "->")) {
                value = self.subscript(value, start)?;
            } else {
                return Ok(value);
            }
        }
    }

    /// What follows the `.` after `value`.
    fn field(&mut self, mut value: Expr, start: usize) -> Parsed<Expr> {
        let Token { class, text, .. } = self.token;
        let is_number = matches!(class, Class::Number | Class::Real) && !text.contains(char::is_alphabetic);
        let is_numbered_field = is_number && !matches!(value.op(), Op::Int(_));
        if !is_numbered_field && !self.at_name() {
            return Err(self.expected("a name"));
        }
        self.advance();

        // In `a.1.2`, the lexer takes `1.2` for one number.
        for part in text.split(|letter| letter == '.' && class == Class::Real) {
            let field = self.intern(part);
            value = self.node(Op::Field(field), [value], start);
        }
        Ok(value)
    }

    /// `[index]` or `[high:low]` after `value`.
    fn subscript(&mut self, value: Expr, start: usize) -> Parsed<Expr> {
        self.expect("[")?;
        let index = self.expression()?;
        if self.eat(":") {
            let low = self.expression()?;
            self.expect("]")?;
            return Ok(self.node(Op::Slice, [value, index, low], start));
        }
        self.expect("]")?;
        Ok(self.node(Op::Index, [value, index], start))
    }

    fn value(&mut self) -> Parsed<Expr> {
        let token = self.token;
        let start = token.start;
        let op = match (token.class, token.text) {
            (Class::Sign, "(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(inner);
            }
            (Class::Name, text)
                if self.has_edges
                    && self.after.text == "("
                    && let Some(&(edge, _)) = EDGES.iter().find(|(_, name)| *name == text) =>
            {
                return self.call(Op::Edge(edge), Some(1));
            }
            (Class::Name, _) if self.at_name() => Op::Name(self.intern(token.text)),
            (Class::Number, _) => return self.number().map(|number| self.node(Op::Int(number), [], start)),
            (Class::Word, text) => Op::Word(Arc::new(Word::parse(text).map_err(|why| self.error(token, why))?)),
            (Class::Hole, text) if self.template => Op::Hole(self.intern(&text[1..])),
            (_, "TRUE") => Op::Bool(true),
            (_, "FALSE") => Op::Bool(false),
            (_, "self") => Op::SelfInstance,
            (_, "+") if self.after.class == Class::Number => {
                self.advance();
                return self.value();
            }
            (_, "{") => {
                self.advance();
                let mut members = self.list("}", Self::expression)?;
                return Ok(if members.len() == 1 { members.remove(0) } else { self.node(Op::Set, members, start) });
            }
            (_, "case") => return self.case(),
            (_, "next") if self.after.text == "(" => return self.call(Op::NextState, Some(1)),
            (_, "READ" | "WRITE" | "CONSTARRAY") => {
                let error = self.error(token, "arrays indexed by words cannot be checked");
                return Err(error.help("declare `array 0..N of ...`, and read it as `a[i]`").into());
            }
            (_, text) => {
                return match FUNCTIONS.iter().find(|(_, name, _)| *name == text && self.after.text == "(") {
                    Some(&(function, _, arity)) => self.call(Op::Call(function), arity),
                    None => Err(self.expected("a name or a value")),
                };
            }
        };
        self.advance();
        Ok(self.node(op, [], start))
    }

    pub fn call(&mut self, op: Op, arity: Option<usize>) -> Parsed<Expr> {
        let name = self.advance();
        self.expect("(")?;
        let args = self.list(")", Self::expression)?;
        match arity {
            Some(arity) if arity != args.len() => {
                Err(self.error(name, format!("`{}` takes {arity} argument(s), not {}", name.text, args.len())).into())
            }
            _ => Ok(self.node(op, args, name.start)),
        }
    }

    fn case(&mut self) -> Parsed<Expr> {
        let start = self.advance().start;
        let mut args = Vec::new();
        while args.is_empty() || !self.eat("esac") {
            if !args.is_empty() && (is_section(self.token.text) || self.token.class == Class::End) {
                return Err(self.expected("`esac`"));
            }
            args.push(self.expression()?);
            self.expect(":")?;
            args.push(self.expression()?);
            self.expect(";")?;
        }
        Ok(self.node(Op::Case, args, start))
    }
}
