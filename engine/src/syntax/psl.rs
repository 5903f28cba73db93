//! PSL, whose operators group differently from SMV's: a prefix operator reaches over `&` and `|`.

use super::lexer::Class;
use super::parser::{Parsed, Parser};
use super::{Expr, Modality, Op, Psl, Quantifier, Temporal};
use crate::source::Diagnostic;

// Binding strengths, loosest first.
const ALWAYS: u8 = 1;
const IMPLIES: u8 = 2;
const EVENTUALLY: u8 = 3;
const BEFORE: u8 = 4;
const UNTIL: u8 = 5;
const NEXT: u8 = 6;
const MEMBER: u8 = 7;
const CHOICE: u8 = 8;

/// Each weak spelling is followed by its strong one.
const NEXT_FAMILY: [&str; 14] = [
    "X",
    "X!",
    "next",
    "next!",
    "next_a",
    "next_a!",
    "next_e",
    "next_e!",
    "next_event",
    "next_event!",
    "next_event_a",
    "next_event_a!",
    "next_event_e",
    "next_event_e!",
];

fn infix(text: &str) -> Option<(Op, u8)> {
    Some(match text {
        "->" => (Op::Implies, IMPLIES),
        "<->" => (Op::Iff, IMPLIES),
        "in" => (Op::In, MEMBER),
        "union" => (Op::Union, MEMBER),
        "||" => (Op::Or, 9),
        "&&" => (Op::And, 10),
        "|" => (Op::Or, 11),
        "xor" | "^" => (Op::Xor, 12),
        "xnor" => (Op::Xnor, 12),
        "&" => (Op::And, 13),
        "=" | "==" => (Op::Eq, 14),
        "!=" => (Op::Ne, 14),
        "<" => (Op::Lt, 15),
        "<=" => (Op::Le, 15),
        ">" => (Op::Gt, 15),
        ">=" => (Op::Ge, 15),
        "<<" => (Op::Shl, 16),
        ">>" => (Op::Shr, 16),
        "+" => (Op::Add, 17),
        "-" => (Op::Sub, 17),
        "*" => (Op::Mul, 18),
        "/" => (Op::Div, 18),
        "mod" | "%" => (Op::Mod, 18),
        "::" => (Op::Concat, 18),
        _ => return None,
    })
}

impl Parser<'_> {
    pub fn psl_property(&mut self) -> Parsed<Expr> {
        self.psl_binding(0)
    }

    /// Takes `text` if it follows the last token without a space, as the `!` of `until!` does.
    fn eat_suffix(&mut self, text: &str) -> bool {
        self.token.start == self.previous.end() && self.eat(text)
    }

    /// A property whose operators bind more tightly than `floor`.
    fn psl_binding(&mut self, floor: u8) -> Parsed<Expr> {
        let start = self.token.start;
        let mut left = self.nested(Self::psl_operand)?;
        loop {
            let text = self.token.text;
            let (op, strength) = match text {
                "until" | "until_" if UNTIL > floor => (self.psl_ordering(), UNTIL),
                "before" | "before_" if BEFORE > floor => (self.psl_ordering(), BEFORE),
                "abort" => return Err(self.unsupported()),
                "?" if CHOICE > floor => {
                    self.advance();
                    let then = self.psl_property()?;
                    self.expect(":")?;
                    let otherwise = self.psl_binding(MEMBER)?;
                    left = self.node(Op::Ite, [left, then, otherwise], start);
                    continue;
                }
                _ => match infix(text) {
                    Some((op, strength)) if strength > floor => {
                        self.advance();
                        (op, strength)
                    }
                    _ => return Ok(left),
                },
            };
            let right = self.psl_binding(strength)?;
            left = self.node(op, [left, right], start);
        }
    }

    fn psl_ordering(&mut self) -> Op {
        let text = self.advance().text;
        let strong = self.eat_suffix("!");
        let inclusive = text.ends_with('_') || self.eat_suffix("_");
        Op::Psl(if text.starts_with('u') {
            Psl::Until { strong, inclusive }
        } else {
            Psl::Before { strong, inclusive }
        })
    }

    fn unsupported(&self) -> Box<Diagnostic> {
        let message = format!("the PSL operator `{}` cannot be checked, by NuSMV either", self.token.text);
        self.error(self.token, message).help("write the property with `until`, `before` or `next`").into()
    }

    fn psl_operand(&mut self) -> Parsed<Expr> {
        let text = self.token.text;
        let start = self.token.start;
        let temporal = |quantifier, modality| Op::Temporal(Temporal { quantifier, modality, window: None });
        let (op, strength) = match text {
            "always" => (Op::Psl(Psl::Always), ALWAYS),
            "never" => (Op::Psl(Psl::Never), ALWAYS),
            "eventually" if self.after.text == "!" => {
                self.advance();
                (Op::Psl(Psl::Eventually), EVENTUALLY)
            }
            "G" => (temporal(None, Modality::Always), ALWAYS),
            "F" => (temporal(None, Modality::Eventually), NEXT),
            "AX" | "AF" | "AG" | "EX" | "EF" | "EG" => {
                let quantifier = if text.starts_with('A') { Quantifier::All } else { Quantifier::Exists };
                let modality = match &text[1..] {
                    "X" => Modality::Next,
                    "F" => Modality::Eventually,
                    _ => Modality::Always,
                };
                (temporal(Some(quantifier), modality), NEXT)
            }
            "!" => (Op::Not, u8::MAX),
            "-" => (Op::Neg, u8::MAX),
            "A" | "E" | "[" => return self.quantified_until(),
            "forall" | "forany" => return self.psl_replication(),
            "select" => return self.call(Op::Slice, Some(3)),
            "{" if self.previous.text != "in" => return self.psl_sequence_property(),
            "within" | "within_" | "whilenot" | "whilenot_" => return Err(self.unsupported()),
            _ if NEXT_FAMILY.contains(&text) => return self.psl_next(),
            _ => return self.primary(),
        };
        self.advance();
        let operand = self.psl_binding(strength)?;
        Ok(self.node(op, [operand], start))
    }

    fn psl_parenthesised(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let inner = self.psl_property()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn psl_next(&mut self) -> Parsed<Expr> {
        let word = self.advance();
        let plain = NEXT_FAMILY.iter().position(|known| *known == word.text).expect("the caller has seen one of these");
        let spelling = NEXT_FAMILY[plain + usize::from(self.eat_suffix("!"))];
        let event = spelling.starts_with("next_event");

        let mut args = Vec::new();
        if event {
            args.push(self.psl_parenthesised()?);
        }

        // A bracket may also open `[p U q]`, which is an operand and not a count.
        let counts = self.after.class == Class::Number || matches!(self.third().text, "]" | ":");
        let counted = (self.at("[") && counts) && self.eat("[");
        if counted {
            args.push(self.psl_value_or_range()?);
            self.expect("]")?;
        }
        args.push(if event || counted { self.psl_parenthesised()? } else { self.psl_binding(NEXT)? });
        Ok(self.node(Op::Psl(Psl::Next { spelling, event, counted }), args, word.start))
    }

    fn psl_value_or_range(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let low = self.psl_binding(CHOICE)?;
        if !self.eat(":") {
            return Ok(low);
        }
        let high = self.psl_binding(CHOICE)?;
        Ok(self.node(Op::Range, [low, high], start))
    }

    fn psl_replication(&mut self) -> Parsed<Expr> {
        let word = self.advance();
        let name = self.name()?;
        self.expect("in")?;
        let mut values = Vec::new();
        if !self.eat("boolean") {
            self.expect("{")?;
            values = self.list("}", Self::psl_value_or_range)?;
        }
        self.expect(":")?;
        let head = [Expr::leaf(Op::Name(name.text), name.span), self.psl_property()?];
        let op = Op::Psl(Psl::Replicate { all: word.text == "forall" });
        Ok(self.node(op, head.into_iter().chain(values), word.start))
    }

    fn psl_sequence_property(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let sequence = self.psl_braces()?;
        let (overlapping, consequence) = match self.token.text {
            "(" => (true, self.psl_parenthesised()?),
            "|->" | "|=>" => {
                let arrow = self.advance();
                let consequence = self.psl_braces()?;
                if !self.eat("!") {
                    let error = self.error(arrow, "a weak suffix implication cannot be checked, by NuSMV either");
                    return Err(error.help("make it strong with `!` after the second sequence").into());
                }
                (arrow.text == "|->", consequence)
            }
            _ => return Ok(sequence),
        };
        Ok(self.node(Op::Psl(Psl::Suffix { overlapping }), [sequence, consequence], start))
    }

    fn psl_braces(&mut self) -> Parsed<Expr> {
        self.expect("{")?;
        let sequence = self.psl_sequence()?;
        self.expect("}")?;
        Ok(sequence)
    }

    fn psl_sequence(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let mut left = self.nested(Self::psl_sequence_item)?;
        loop {
            let (op, right) = match self.token.text {
                ";" => {
                    self.advance();
                    (Psl::Then, Some(self.nested(Self::psl_sequence)?))
                }
                "[" if matches!(self.after.text, "*" | "+") => {
                    self.advance();
                    let at_least_once = self.advance().text == "+";
                    let count = if self.at("]") || at_least_once { None } else { Some(self.psl_value_or_range()?) };
                    self.expect("]")?;
                    (Psl::Repeat { at_least_once }, count)
                }
                "[" => {
                    self.advance();
                    return Err(self.unsupported());
                }
                ":" | "|" | "&" | "&&" => {
                    let op = match self.advance().text {
                        ":" => Psl::Fuse,
                        "|" => Psl::Either,
                        text => Psl::Both { same_length: text == "&&" },
                    };
                    (op, Some(self.psl_braces()?))
                }
                _ => return Ok(left),
            };
            left = self.node(Op::Psl(op), [left].into_iter().chain(right), start);
        }
    }

    fn psl_sequence_item(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let condition = match self.token.text {
            "{" => return self.psl_braces(),
            "[" => Expr::leaf(Op::Bool(true), self.span_of(self.token)),
            _ => self.psl_binding(MEMBER - 1)?,
        };
        Ok(self.node(Op::Psl(Psl::Step), [condition], start))
    }
}
