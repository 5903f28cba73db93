//! Prints trees as SMV text.

use std::fmt::Write;

use super::expression::{INFIX, Level};
use super::op::{EDGES, FUNCTIONS};
use super::{Expr, Function, Modality, Op, Psl, Quantifier, Temporal};
use crate::stack::deep;

/// Whose habits the printer follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As a person would write it, with parentheses wherever a reader might hesitate. It parses back to the same tree.
    Readable,
    /// Character for character as NuSMV echoes a property, since other tools parse that.
    Nusmv,
}

/// `expr` as SMV text.
pub fn print(expr: &Expr, style: Style) -> String {
    let mut printer = Printer { out: String::new(), nusmv: style == Style::Nusmv };
    printer.expr(expr);
    printer.out
}

struct Printer {
    out: String,
    nusmv: bool,
}

fn infix(op: &Op) -> Option<(&'static str, Level)> {
    INFIX.iter().find(|(_, known, ..)| known == op).map(|&(spelling, _, level, _)| (spelling, level))
}

/// How SMV writes an operator that stands between its operands.
fn infix_spelling(op: &Op) -> Option<&'static str> {
    infix(op).map(|(spelling, _)| spelling)
}

fn starts_with_modality(mut expr: &Expr) -> bool {
    while let Op::Not | Op::Neg = expr.op() {
        expr = &expr.args()[0];
    }
    level(expr) == Level::Prefix
}

fn level(expr: &Expr) -> Level {
    match expr.op() {
        // `!G p` reaches as far to the right as `G p` does.
        Op::Not | Op::Neg if expr.is_temporal() && starts_with_modality(expr) => Level::Prefix,
        Op::Not | Op::Neg => Level::Unary,
        Op::Int(..0) => Level::Unary,
        Op::Word(word) if word.is_negative() => Level::Unary,
        Op::Ite => Level::Ite,
        Op::Temporal(temporal) if !temporal.modality.is_binary() => Level::Prefix,
        Op::Temporal(Temporal { quantifier: None, .. }) => Level::Until,
        op => infix(op).map_or(Level::Atom, |(_, level)| level),
    }
}

/// Whether a reader needs parentheses around `operand`, the first or a later operand of `parent`.
fn needs_parentheses(parent: &Expr, operand: &Expr, first: bool) -> bool {
    let outer = if matches!(parent.op(), Op::Not | Op::Neg) { Level::Unary } else { level(parent) };
    let inner = level(operand);
    match outer {
        Level::Atom => inner < Level::Atom || matches!(operand.op(), Op::Temporal(_)),
        // `!G p` is clear, but `--1` would open a comment.
        Level::Unary if inner == Level::Prefix => *operand.op() == Op::Neg,
        Level::Unary => inner < Level::Unary || (inner == Level::Unary && *parent.op() == Op::Neg),
        Level::Prefix => inner != Level::Prefix && inner < Level::Unary,
        Level::Until => inner < Level::Unary,
        Level::Implies => inner <= Level::Ite || inner == Level::Until,
        Level::Iff | Level::Ite | Level::Or | Level::And => inner <= Level::Until,
        Level::Sum | Level::Product | Level::Concat | Level::Union => inner < outer || (inner == outer && !first),
        _ => inner <= outer,
    }
}

/// NuSMV's own priorities. Operators without one always or never bracket themselves.
fn nusmv_priority(expr: &Expr) -> Option<u8> {
    Some(match expr.op() {
        Op::Range => 3,
        // These are echoed as the negation of their duals.
        Op::Temporal(Temporal { modality: Modality::Release | Modality::Triggered, quantifier: None, .. }) => 17,
        Op::Temporal(Temporal { modality, quantifier, window }) => {
            if modality.is_binary() || (quantifier.is_none() && window.is_some()) {
                return None;
            }
            8
        }
        Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => 9,
        Op::In => 10,
        Op::Union | Op::Set => 11,
        Op::Shl | Op::Shr => 12,
        Op::Add | Op::Sub => 13,
        Op::Mod => 14,
        Op::Mul | Op::Div => 15,
        Op::Concat => 16,
        Op::Not | Op::Neg => 17,
        _ => return None,
    })
}

/// The priority below which NuSMV brackets the operands of `parent`.
fn nusmv_context(parent: &Expr) -> u8 {
    match parent.op() {
        Op::Implies | Op::Iff | Op::Xor | Op::Xnor | Op::Or | Op::And => 4,
        Op::Temporal(Temporal { quantifier: None, window: Some(_), .. }) => 0,
        Op::Temporal(_) | Op::Shortest | Op::Longest => 8,
        Op::Slice => 18,
        _ => nusmv_priority(parent).unwrap_or(0),
    }
}

impl Printer {
    fn put(&mut self, text: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{text}");
    }

    /// Prints `layout`, in which `$0` is an operand in parentheses if need be, and `#0` one without.
    fn form(&mut self, layout: &str, parent: &Expr) {
        let mut letters = layout.chars();
        while let Some(letter) = letters.next() {
            if !matches!(letter, '$' | '#') {
                self.out.push(letter);
                continue;
            }
            let index = letters.next().and_then(|digit| digit.to_digit(10));
            let index = index.expect("in a layout, a digit follows each mark") as usize;
            if letter == '$' { self.operand(parent, index) } else { self.expr(&parent.args()[index]) }
        }
    }

    fn either(&mut self, readable: &str, nusmv: &str, parent: &Expr) {
        self.form(if self.nusmv { nusmv } else { readable }, parent);
    }

    fn operand(&mut self, parent: &Expr, index: usize) {
        let operand = &parent.args()[index];
        let wrap = if self.nusmv {
            let in_range = *parent.op() == Op::Range;
            !in_range && nusmv_priority(operand).is_some_and(|own| own <= nusmv_context(parent))
        } else {
            needs_parentheses(parent, operand, index == 0)
        };

        if wrap {
            self.put("(");
        }
        self.expr(operand);
        if wrap {
            self.put(")");
        }
    }

    fn list(&mut self, open: impl std::fmt::Display, items: &[Expr], close: &str) {
        self.put(open);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            self.expr(item);
        }
        self.put(close);
    }

    fn expr(&mut self, expr: &Expr) {
        deep(|| self.node(expr));
    }

    fn node(&mut self, expr: &Expr) {
        let args = expr.args();
        match expr.op() {
            Op::Bool(value) => self.put(if *value { "TRUE" } else { "FALSE" }),
            Op::Int(value) => self.put(value),
            Op::Word(word) if word.is_negative() && !self.nusmv => {
                self.put(format_args!("0sh{}_{:x}", word.width, word.bits));
            }
            Op::Word(word) => self.put(word),
            Op::Name(name) => self.put(name),
            Op::SelfInstance => self.put("self"),
            Op::Hole(name) => self.put(format_args!("@{name}")),
            Op::Var(id) => self.put(format_args!("variable_{}", id.0)),
            Op::Define(id) => self.put(format_args!("define_{}", id.0)),
            Op::Symbol(id) => self.put(format_args!("symbol_{}", id.0)),
            Op::Field(name) => {
                self.operand(expr, 0);
                self.put(format_args!(".{name}"));
            }
            Op::Index => self.form("$0[#1]", expr),
            Op::Slice => self.either("$0[#1:#2]", "$0[#1 : #2]", expr),
            Op::Array => self.list("[", args, "]"),
            Op::Cell { .. } => {
                self.list("[", &args[1..], "]");
                self.form("[#0]", expr);
            }
            Op::Not => self.form("!$0", expr),
            Op::Neg if self.nusmv && matches!(args[0].op(), Op::Word(word) if word.is_negative()) => {
                self.form("- $0", expr);
            }
            Op::Neg => self.form("-$0", expr),
            Op::Set if self.nusmv => {
                let union = args.iter().cloned().reduce(|left, right| expr.beside(Op::Union, [left, right]));
                self.expr(&union.expect("a set has a member"));
            }
            Op::Set => self.list("{", args, "}"),
            Op::Range => self.either("$0..$1", "$0 .. $1", expr),
            Op::Case => {
                self.either("case ", "case\n", expr);
                for arm in args.chunks(2) {
                    self.either("#0 : #1; ", "#0 : #1;\n", &expr.beside(Op::Case, arm.iter().cloned()));
                }
                self.put("esac");
            }
            Op::Ite => self.either("$0 ? $1 : $2", " (#0 ? #1 : #2) ", expr),
            Op::NextState => self.form("next(#0)", expr),
            Op::Shortest => self.either("MIN [#0, #1]", "MIN [ $0 , $1 ] ", expr),
            Op::Longest => self.either("MAX [#0, #1]", "MAX [ $0 , $1 ] ", expr),
            Op::Edge(edge) => {
                let (_, name) = EDGES.iter().find(|(known, _)| known == edge).expect("every edge has a name");
                self.list(format_args!("{name}("), args, ")");
            }
            Op::Call(function) => self.call(*function, expr),
            Op::Temporal(temporal) if self.nusmv => self.nusmv_temporal(*temporal, expr),
            Op::Temporal(temporal) => self.temporal(*temporal, expr),
            Op::Psl(psl) => self.psl(*psl, expr),
            Op::And | Op::Or | Op::Xor | Op::Xnor | Op::Implies | Op::Iff => self.chain(expr, self.nusmv),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::In | Op::Union => self.chain(expr, false),
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod | Op::Shl | Op::Shr | Op::Concat => self.chain(expr, false),
        }
    }

    /// Prints an infix operator between its operands. With `brackets`, each application gets its own, from the left.
    fn chain(&mut self, expr: &Expr, brackets: bool) {
        let spelling = infix_spelling(expr.op()).expect("only infix operators form chains");
        let operands = expr.args().len();
        if brackets {
            self.put("(".repeat(operands - 1));
        }

        self.operand(expr, 0);
        for index in 1..operands {
            self.put(format_args!(" {spelling} "));
            self.operand(expr, index);
            if brackets {
                self.put(")");
            }
        }
    }

    /// NuSMV echoes `abs`, `min` and `max` as the choices that they stand for.
    fn call(&mut self, function: Function, expr: &Expr) {
        let args = expr.args();
        let first = args[0].clone();
        let last = args[args.len() - 1].clone();
        let less = || expr.beside(Op::Lt, [first.clone(), last.clone()]);
        let choice = match function {
            Function::Abs if self.nusmv => {
                let positive = expr.beside(Op::Ge, [first.clone(), expr.beside(Op::Int(0), [])]);
                [positive, first, expr.beside(Op::Neg, [last])]
            }
            Function::Min if self.nusmv => [less(), first, last],
            Function::Max if self.nusmv => [less(), last, first],
            Function::Extend if self.nusmv => return self.form("extend(#0 , #1)", expr),
            _ => {
                let (_, name, _) =
                    FUNCTIONS.iter().find(|(known, ..)| *known == function).expect("every function has a name");
                return self.list(format_args!("{name}("), args, ")");
            }
        };
        self.expr(&expr.beside(Op::Ite, choice));
    }

    fn temporal(&mut self, Temporal { quantifier, modality, window }: Temporal, expr: &Expr) {
        let letter = modality.letter();
        let (open, close) = if self.nusmv { (" [ ", " ] ") } else { (" [", "]") };
        let Some(quantifier) = quantifier else {
            let window = window.map_or(String::new(), |window| format!(" [{},{}]", window.from, window.to));
            let left = if modality.is_binary() { "$0 " } else { "" };
            return self.form(&format!("{left}{letter}{window} ${}", expr.args().len() - 1), expr);
        };

        let quantifier = if quantifier == Quantifier::All { 'A' } else { 'E' };
        let operator = window.map_or(letter.to_string(), |window| format!("B{letter} {}..{}", window.from, window.to));
        if modality.is_binary() && !self.nusmv {
            // Inside the brackets a bare `U` separates the operands, so they are wrapped as those of LTL's are.
            let linear = expr.temporal(None, modality, expr.args().iter().cloned());
            self.form(&format!("{quantifier}{open}$0 {operator} $1{close}"), &linear);
        } else if modality.is_binary() {
            self.form(&format!("{quantifier}{open}$0 {operator} $1{close}"), expr);
        } else {
            self.form(&format!("{quantifier}{operator} $0"), expr);
        }
    }

    fn nusmv_temporal(&mut self, temporal: Temporal, expr: &Expr) {
        let letter = temporal.modality.letter();
        match (temporal.quantifier, temporal.modality, temporal.window) {
            (Some(_), ..) => self.temporal(temporal, expr),
            (_, Modality::Release | Modality::Triggered, _) => {
                let dual = if temporal.modality == Modality::Release { Modality::Until } else { Modality::Since };
                self.expr(&expr.temporal(None, dual, expr.args().iter().map(Expr::negated)).negated());
            }
            (_, modality, Some(window)) if modality.is_binary() => {
                self.form(&format!("((#0) {letter} [{},{}] (#1))", window.from, window.to), expr);
            }
            (_, modality, None) if modality.is_binary() => self.form(&format!("($0 {letter} $1)"), expr),
            _ => {
                self.put(" ");
                self.temporal(temporal, expr);
            }
        }
    }

    fn psl_count(&mut self, count: &Expr) {
        if *count.op() == Op::Range { self.form("#0:#1", count) } else { self.expr(count) }
    }

    fn psl(&mut self, psl: Psl, expr: &Expr) {
        let args = expr.args();
        let is_sequence = |operand: &Expr| matches!(operand.op(), Op::Psl(inner) if inner.is_sequence());
        let body = if is_sequence(&args[0]) { "#0" } else { "(#0)" };
        let mark = |present: bool, mark: &'static str| if present { mark } else { "" };
        match psl {
            Psl::Always => self.form(&format!("always {body}"), expr),
            Psl::Never => self.form(&format!("never {body}"), expr),
            Psl::Eventually => self.form(&format!("eventually! {body}"), expr),
            Psl::Until { strong, inclusive } => {
                self.form(&format!("(#0 until{}{} #1)", mark(strong, "!"), mark(inclusive, "_")), expr);
            }
            Psl::Before { strong, inclusive } => {
                self.form(&format!("(#0 before{}{} #1)", mark(strong, "!"), mark(inclusive, "_")), expr);
            }
            Psl::Next { spelling, event, counted } => {
                self.put(spelling);
                self.form(mark(event, " (#0)"), expr);
                if counted {
                    self.put(" [");
                    self.psl_count(&args[usize::from(event)]);
                    self.put("]");
                }
                let gap = mark(counted || !spelling.starts_with('X'), " ");
                self.form(&format!("{gap}(#{})", args.len() - 1), expr);
            }
            Psl::Replicate { all } => {
                self.form(if all { "( forall #0 in " } else { "( forany #0 in " }, expr);
                self.put(if args.len() == 2 { "boolean" } else { "{" });
                for (index, value) in args[2..].iter().rev().enumerate() {
                    self.put(mark(index > 0, ", "));
                    self.psl_count(value);
                }
                self.form(if args.len() == 2 { " : #1 )" } else { "} : #1 )" }, expr);
            }
            Psl::Step => self.form("{#0}", expr),
            Psl::Then => self.form("{#0; #1}", expr),
            Psl::Fuse => self.form("{#0 : #1}", expr),
            Psl::Either => self.form("{#0 | #1}", expr),
            Psl::Both { same_length } => self.form(if same_length { "{#0 && #1}" } else { "{#0 & #1}" }, expr),
            Psl::Repeat { at_least_once } => {
                let anything = args[0].args().first().is_some_and(|step| *step.op() == Op::Bool(true));
                self.form(if anything { "{" } else { "{#0" }, expr);
                self.put(if at_least_once { "[+" } else { "[*" });
                if let Some(count) = args.get(1) {
                    self.psl_count(count);
                }
                self.put("]}");
            }
            Psl::Suffix { overlapping } => self.form(if overlapping { "(#0 |-> #1!)" } else { "(#0 |=> #1!)" }, expr),
        }
    }
}
