//! The one walk over a formula. The target's [`Syntax`] says whether each operator is spelled, rewritten or refused.

use specpat_engine::model::Type;
use specpat_engine::syntax::{Edge, Expr, Function, Modality, Op, Temporal};

use super::names::{Names, is_name};
use super::past::reads_next;
use super::rewrite::{self, MAX_UNROLLED};
use super::spelling::{Connective, Piece, Precedence, Spelling, Syntax, ValueOperator};
use super::types::Types;
use crate::stack::deep;

/// Rewriting can repeat operands, so a formula is refused once its text has this many bytes.
const MAX_LENGTH: usize = 16_000_000;

/// A refusal quotes at most this many characters of an expression.
const MAX_QUOTED: usize = 80;

/// A result, or why the target cannot say it.
pub type Refusable<T> = Result<T, String>;

/// A formula in the target's language.
#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// Whether it took the operator `X`.
    pub has_next: bool,
}

/// Where a node stands.
#[derive(Clone, Copy)]
struct Slot {
    /// A node that binds less tightly than this gets parentheses.
    precedence: Precedence,
    /// Whether it is a formula, as opposed to a value inside a condition.
    is_formula: bool,
}

impl Slot {
    const TOP: Slot = Slot { precedence: Precedence::Loose, is_formula: true };

    /// Where the operands of `op` stand.
    fn under(op: &Op) -> Slot {
        let is_formula = op.is_connective() || matches!(op, Op::Temporal(_));
        let precedence = if is_formula && *op != Op::Not { Precedence::Negation } else { Precedence::Tight };
        Slot { precedence, is_formula }
    }

    /// The same place, between brackets.
    fn bracketed(self) -> Slot {
        Slot { precedence: Precedence::Loose, ..self }
    }
}

/// Prints one formula.
pub struct Printer<'a> {
    tool: &'a str,
    syntax: &'a dyn Syntax,
    names: &'a Names,
    types: &'a Types,
    out: Printed,
}

impl<'a> Printer<'a> {
    /// A printer whose refusals speak of `tool`.
    pub fn new(tool: &'a str, syntax: &'a dyn Syntax, names: &'a Names, types: &'a Types) -> Printer<'a> {
        Printer { tool, syntax, names, types, out: Printed::default() }
    }

    pub fn print(mut self, formula: &Expr) -> Refusable<Printed> {
        self.node(formula, Slot::TOP)?;
        Ok(self.out)
    }

    fn write(&mut self, text: &str) {
        self.out.text += text;
    }

    fn node(&mut self, node: &Expr, slot: Slot) -> Refusable<()> {
        if self.out.text.len() > MAX_LENGTH {
            return Err(format!("for {} this formula would be longer than {} MB", self.tool, MAX_LENGTH / 1_000_000));
        }
        deep(|| if self.atom(node)? { Ok(()) } else { self.compound(node, slot) })
    }

    /// Prints a proposition, a number or a name. Returns whether `node` is one.
    fn atom(&mut self, node: &Expr) -> Refusable<bool> {
        if is_compound_formula(node) || node.as_truth().is_some() {
            return self.reference(node);
        }
        if let Some(proposition) = self.syntax.proposition(node) {
            if reads_next(node) {
                return Err(self.refusal(node));
            }
            self.write(&proposition);
            return Ok(true);
        }

        // A number must fit the 32-bit integers that the targets have.
        match node.op() {
            Op::Int(number) if i32::try_from(*number).is_err() => return Ok(false),
            Op::Int(number @ ..0) => self.write(&format!("({number})")),
            Op::Int(number) => self.write(&number.to_string()),
            Op::Word(word) if !word.is_negative() && word.bits.bits() < 32 => self.write(&word.bits.to_string()),
            _ => return self.reference(node),
        }
        Ok(true)
    }

    /// Prints a signal, a cell or a field. Returns whether `node` is one that the target can name.
    fn reference(&mut self, node: &Expr) -> Refusable<bool> {
        let inside = Slot::under(node.op()).bracketed();
        let names = self.names;
        match (node.op(), node.args()) {
            _ if let Some(name) = names.get(node) => self.write(name),
            (Op::Index, [array, index]) if names.naming.has_arrays => {
                self.node(array, inside)?;
                self.write("[");
                self.node(index, inside)?;
                self.write("]");
            }
            (Op::Field(field), [record]) if names.naming.has_fields => {
                self.node(record, inside)?;
                self.write(".");
                self.write(field);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn compound(&mut self, node: &Expr, slot: Slot) -> Refusable<()> {
        let joins_formulas = slot.is_formula && is_compound_formula(node);
        if !joins_formulas && self.computes_with_words(node) {
            return Err(format!("{} does not compute with words as SMV does", self.tool));
        }

        // Where a truth value is asked for, connectives can stand in for a choice that the target lacks.
        if slot.is_formula && matches!(self.syntax.value(ValueOperator::Choice), Spelling::Refuse) {
            let split = if joins_formulas { None } else { rewrite::split_choice(node) };
            if let Some(cases) = split.or_else(|| rewrite::without_choice(node)) {
                return self.node(&cases, slot);
            }
        }

        let spelling = self.spelling(node);
        match *node.op() {
            Op::Temporal(Temporal { quantifier: Some(_), modality, window }) => {
                let path = rewrite::bounded(modality, window, node.args());
                self.spell(spelling, node, &[path], slot)
            }
            Op::Temporal(Temporal { modality: Modality::Next, .. }) => {
                self.out.has_next = true;
                self.spell(spelling, node, node.args(), slot)
            }
            _ => self.spell(spelling, node, node.args(), slot),
        }
    }

    /// What the target does with the operator at the top of `node`.
    fn spelling(&self, node: &Expr) -> Spelling {
        let connective = |connective| self.syntax.connective(connective, node);
        let value = |operator| self.syntax.value(operator);

        match *node.op() {
            Op::Bool(truth) => self.syntax.truth(truth),
            Op::Temporal(Temporal { quantifier: Some(quantifier), .. }) => self.syntax.quantifier(quantifier),
            Op::Temporal(Temporal { quantifier: None, modality, window }) => {
                self.syntax.temporal(modality, window, node)
            }

            Op::Not => connective(Connective::Not),
            Op::And => connective(Connective::And),
            Op::Or => connective(Connective::Or),
            Op::Xor => connective(Connective::Xor),
            Op::Implies => connective(Connective::Implies),
            Op::Iff => connective(Connective::Iff),

            Op::Eq => value(ValueOperator::Eq),
            Op::Ne => value(ValueOperator::Ne),
            Op::Lt => value(ValueOperator::Lt),
            Op::Le => value(ValueOperator::Le),
            Op::Gt => value(ValueOperator::Gt),
            Op::Ge => value(ValueOperator::Ge),
            Op::Neg => value(ValueOperator::Neg),
            Op::Add => value(ValueOperator::Add),
            Op::Sub => value(ValueOperator::Sub),
            Op::Mul => value(ValueOperator::Mul),
            Op::Div => value(ValueOperator::Div),
            Op::Mod => value(ValueOperator::Mod),
            Op::Ite => value(ValueOperator::Choice),
            Op::Edge(Edge::Prev) => value(ValueOperator::Previous),

            Op::Xnor => Spelling::Rewrite(rewrite::without_xnor),
            Op::In => Spelling::Rewrite(rewrite::without_in),
            Op::Case | Op::Call(Function::Min | Function::Max | Function::Abs | Function::Count) => {
                Spelling::Rewrite(rewrite::as_choice)
            }

            // These are the atoms that the target could not hold.
            Op::Int(_) | Op::Word(_) | Op::Name(_) | Op::Field(_) | Op::Index => Spelling::Refuse,
            // No target has SMV's words, or its sets as values.
            Op::Shl | Op::Shr | Op::Concat | Op::Slice | Op::Set | Op::Range | Op::Union | Op::Array => {
                Spelling::Refuse
            }
            Op::Call(
                Function::Bool
                | Function::ToInt
                | Function::Word1
                | Function::Signed
                | Function::Unsigned
                | Function::Extend
                | Function::Resize
                | Function::SizeOf
                | Function::UnsignedConstant
                | Function::SignedConstant,
            ) => Spelling::Refuse,
            // These are left only if they could not be rewritten beforehand.
            Op::NextState | Op::Edge(Edge::Rises | Edge::Falls | Edge::Changes) => Spelling::Refuse,
            // These belong to templates and models.
            Op::Hole(_) | Op::SelfInstance | Op::Psl(_) | Op::Shortest | Op::Longest => Spelling::Refuse,
            Op::Var(_) | Op::Define(_) | Op::Symbol(_) | Op::Cell { .. } => Spelling::Refuse,
        }
    }

    fn spell(&mut self, spelling: Spelling, node: &Expr, operands: &[Expr], slot: Slot) -> Refusable<()> {
        let inner = Slot::under(node.op());
        match spelling {
            Spelling::Constant(text, precedence) => self.term(precedence, slot, |printer| {
                printer.write(text);
                Ok(())
            }),
            Spelling::Prefix(text, precedence) => self.term(precedence, slot, |printer| {
                printer.write(&text);
                printer.node(&operands[0], inner)
            }),
            Spelling::Infix(text) => self.term(Precedence::Loose, slot, |printer| {
                for (position, operand) in operands.iter().enumerate() {
                    if position > 0 {
                        printer.write(&format!(" {text} "));
                    }
                    printer.node(operand, inner)?;
                }
                Ok(())
            }),
            Spelling::Call { open, close, precedence } => self.term(precedence, slot, |printer| {
                printer.write(open);
                printer.node(&operands[0], inner.bracketed())?;
                printer.write(close);
                Ok(())
            }),
            Spelling::Mixfix(pieces, precedence) => self.term(precedence, slot, |printer| {
                for piece in pieces {
                    match piece {
                        Piece::Text(text) => printer.write(&text),
                        Piece::Operand(position) => printer.node(&operands[position], inner)?,
                    }
                }
                Ok(())
            }),
            Spelling::Rewrite(rewrite) => {
                let equivalent = rewrite(node).ok_or_else(|| self.refusal(node))?;
                self.node(&equivalent, slot)
            }
            Spelling::Refuse => Err(self.refusal(node)),
        }
    }

    /// Lets `write` print a term, in parentheses if it binds too loosely for its slot.
    fn term(
        &mut self,
        precedence: Precedence,
        slot: Slot,
        write: impl FnOnce(&mut Self) -> Refusable<()>,
    ) -> Refusable<()> {
        if precedence >= slot.precedence {
            return write(self);
        }

        self.write("(");
        write(self)?;
        self.write(")");
        Ok(())
    }

    /// Whether `node` does more with a word than compare it. Words wrap around, and each target would do that differently.
    fn computes_with_words(&self, node: &Expr) -> bool {
        let is_harmless =
            matches!(node.op(), Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::In | Op::Edge(_));
        !is_harmless && node.args().iter().any(|arg| self.is_word(arg))
    }

    /// Whether `expr` is a word that takes no computing: a constant, a signal, or a value from the step before.
    fn is_word(&self, expr: &Expr) -> bool {
        let has_word_type = |expr| matches!(self.types.type_of(expr), Some(Type::Word { .. }));
        match expr.op() {
            Op::Word(_) => true,
            Op::Edge(_) => has_word_type(&expr.args()[0]),
            _ => is_name(expr) && has_word_type(expr),
        }
    }

    fn refusal(&self, node: &Expr) -> String {
        let what = match node.op() {
            Op::Temporal(found) if found.modality.is_past() => "look back like this".to_string(),
            Op::Temporal(Temporal { window: Some(_), .. }) => {
                format!("express this bound, and one over {MAX_UNROLLED} is not written out")
            }
            _ if reads_next(node) => "compare the values of two steps".to_string(),
            _ => format!("express `{}`", node.to_string().chars().take(MAX_QUOTED).collect::<String>()),
        };
        format!("{} cannot {what}", self.tool)
    }
}

/// Whether `node` is more than one condition: a connective is at its top, or a temporal operator is in it.
fn is_compound_formula(node: &Expr) -> bool {
    node.op().is_connective() || node.is_temporal()
}
