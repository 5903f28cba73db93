//! The type of each operator, and the messages for operands that do not fit.

use std::sync::Arc;

use num_bigint::BigInt;
use smallvec::SmallVec;

use super::formula::{spelled_with_connectives, with_conditions_joined};
use super::resolve::{Failed, Resolved, Resolver};
use super::term::{Term, Uses};
use super::value::Type;
use crate::source::Diagnostic;
use crate::syntax::{Edge, Expr, Function, Op, Word};

impl Resolver<'_> {
    /// Refuses whatever `term` uses beyond state variables and `allowed`.
    pub fn allow(&mut self, term: &Term, allowed: Uses, place: &str) -> Resolved<()> {
        let is_temporal_place = allowed.any_of(Uses::LTL | Uses::CTL);
        let restricted = [
            (
                Uses::LTL,
                "an LTL operator",
                is_temporal_place.then_some("in CTL, put `A` or `E` before it, as in `AG` or `A [p U q]`"),
            ),
            (Uses::CTL, "a CTL operator", is_temporal_place.then_some("in LTL, leave out the `A` or `E`")),
            (Uses::NEXT, "`next`", None),
            (Uses::EDGE, "`rises`, `falls`, `changes` or `prev`", None),
            (Uses::INPUT, "an input (an IVAR, or `running`)", Some("inputs belong to a step, not to a state")),
        ];

        for (uses, what, help) in restricted {
            if term.uses.any_of(uses) && !allowed.any_of(uses) {
                let span = self.signature.first_use(&term.expr, uses).unwrap_or(&term.expr).span();
                return self.fail(Diagnostic::new(span, format!("{place} cannot use {what}")).maybe_help(help));
            }
        }
        Ok(())
    }

    pub fn require(&mut self, term: &Term, wanted: Type) -> Resolved<()> {
        if term.ty == wanted && !term.is_set { Ok(()) } else { self.mismatch(term, &wanted.to_string(), Some(wanted)) }
    }

    fn require_all(&mut self, terms: &[Term], wanted: Type) -> Resolved<()> {
        for term in terms {
            self.require(term, wanted)?;
        }
        Ok(())
    }

    /// Refuses a set.
    fn require_single(&mut self, term: &Term) -> Resolved<()> {
        self.require(term, term.ty)
    }

    /// Reports that `found` is not what the phrase `wanted` says. The advice leads to the type `like`.
    pub fn mismatch<T>(&mut self, found: &Term, wanted: &str, like: Option<Type>) -> Resolved<T> {
        let help = match (found.ty, found.expr.op(), like) {
            _ if found.is_set && like == Some(found.ty) => Some("test for membership in a set with `in`".to_string()),
            (_, Op::Int(bit @ (0 | 1)), Some(Type::Bool)) => {
                Some(format!("0 and 1 are not booleans; write `{}`", if *bit == 1 { "TRUE" } else { "FALSE" }))
            }
            (Type::Int, Op::Set | Op::Case, Some(Type::Bool)) => {
                Some("0 and 1 are not booleans; write `FALSE` and `TRUE`".to_string())
            }
            (_, _, Some(Type::Bool)) => {
                Some("compare it with a value; to negate a comparison, write `!(a = b)`".to_string())
            }
            (Type::Bool, _, Some(Type::Int)) => Some("`toint(b)` turns a boolean into 0 or 1".to_string()),
            (_, Op::Int(number @ 0..), Some(Type::Word { width, signed })) => {
                Some(format!("write the constant as a word: `0{}d{width}_{number}`", if signed { 's' } else { 'u' }))
            }
            (Type::Word { .. }, _, Some(Type::Word { .. })) => {
                Some("convert with `resize`, `extend`, `signed` or `unsigned`".to_string())
            }
            (Type::Word { .. }, _, Some(Type::Int)) => Some("`toint(w)` turns a word into an integer".to_string()),
            _ => None,
        };
        let actual = if found.is_set { "a set".to_string() } else { found.ty.to_string() };
        self.fail(
            Diagnostic::new(found.expr.span(), format!("expected {wanted}, but this is {actual}")).maybe_help(help),
        )
    }

    /// The width of a word, and whether it is signed.
    fn word(&mut self, term: &Term) -> Resolved<(u32, bool)> {
        match term.ty {
            Type::Word { width, signed } if !term.is_set => Ok((width, signed)),
            _ => self.mismatch(term, "a word", None),
        }
    }

    /// The one type of all `operands`: `plain`, or a word if any of them is one.
    fn uniform(&mut self, operands: &[Term], plain: Type) -> Resolved<Type> {
        let word = operands.iter().map(|operand| operand.ty).find(|ty| matches!(ty, Type::Word { .. }));
        let has_boolean = operands.iter().any(|operand| operand.ty == Type::Bool);
        let ty = if has_boolean { plain } else { word.unwrap_or(plain) };
        self.require_all(operands, ty)?;
        Ok(ty)
    }

    /// The narrowest type that holds all of `values`.
    fn joined<'t>(&mut self, mut values: impl Iterator<Item = &'t Term>) -> Resolved<Type> {
        let mut ty = values.next().ok_or(Failed)?.ty;
        for value in values {
            let Some(joined) = ty.join(value.ty) else {
                return self.mismatch(value, &format!("{ty} like the value before"), Some(ty));
            };
            ty = joined;
        }
        Ok(ty)
    }

    fn comparable(&mut self, left: &Term, right: &Term) -> Resolved<Type> {
        if left.ty.accepts(right.ty) || right.ty.accepts(left.ty) {
            return Ok(Type::Bool);
        }
        let (known, odd) = if left.uses == Uses::NOTHING { (right, left) } else { (left, right) };
        self.mismatch(odd, &format!("{} to compare with", known.ty), Some(known.ty))
    }

    /// Types `op` over the resolved `args`, in place of `written`.
    pub fn apply(&mut self, op: &Op, written: &Expr, mut args: SmallVec<[Term; 2]>) -> Resolved<Term> {
        self.refuse_temporal_operands(op, &args)?;
        if let Some(literal) = literal(op, written, &args) {
            return Ok(literal);
        }

        let uses = args.iter().fold(self.signature.own_uses(op), |uses, arg| uses | arg.uses);
        let ty = self.result_type(op, written, &mut args)?;
        match op {
            Op::Case | Op::Ite if uses.any_of(Uses::LTL | Uses::CTL) => return self.temporal_choice(written, args),
            Op::Call(Function::SizeOf) => {
                let (width, _) = self.word(&args[0])?;
                return Ok(Term::constant(written.beside(Op::Int(width.into()), []), ty));
            }
            Op::Call(Function::UnsignedConstant | Function::SignedConstant) => {
                return self.word_constant(written, &args[0], ty);
            }
            _ => {}
        }

        let is_set = self.gives_set(op, &args);
        let mut expr = written.beside(op.clone(), args.into_iter().map(|arg| arg.expr));
        if matches!(op, Op::And | Op::Or) && expr.is_temporal() {
            expr = with_conditions_joined(expr);
        }
        Ok(Term { expr, ty, is_set, uses })
    }

    fn refuse_temporal_operands(&mut self, op: &Op, args: &[Term]) -> Resolved<()> {
        let takes_formulas = op.is_connective()
            || matches!(op, Op::Case | Op::Ite | Op::Temporal(_) | Op::Edge(_) | Op::Shortest | Op::Longest);
        if !takes_formulas && let Some(formula) = args.iter().find(|arg| arg.uses.any_of(Uses::LTL | Uses::CTL)) {
            let error = Diagnostic::new(formula.expr.span(), "a temporal formula cannot be an operand here");
            return self.fail(error.help("combine formulas with `&`, `|`, `!`, `->` and `<->`"));
        }
        Ok(())
    }

    fn gives_set(&self, op: &Op, args: &[Term]) -> bool {
        match op {
            Op::Set | Op::Union | Op::Range => true,
            // Guards and indices are never sets.
            Op::Case | Op::Ite | Op::Cell { .. } | Op::NextState => args.iter().any(|arg| arg.is_set),
            Op::Define(id) => self.signature.define(*id).is_set,
            _ => false,
        }
    }

    /// Checks the operands of `op`, and replaces those that must be constants by their values.
    fn result_type(&mut self, op: &Op, written: &Expr, args: &mut [Term]) -> Resolved<Type> {
        match op {
            Op::Bool(_) => Ok(Type::Bool),
            Op::Int(_) => Ok(Type::Int),
            Op::Word(word) => Ok(Type::Word { width: word.width, signed: word.signed }),
            Op::Not | Op::And | Op::Or | Op::Xor | Op::Xnor | Op::Implies | Op::Iff => self.uniform(args, Type::Bool),
            Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod => self.uniform(args, Type::Int),
            Op::Lt | Op::Le | Op::Gt | Op::Ge => {
                self.uniform(args, Type::Int)?;
                Ok(Type::Bool)
            }
            Op::Eq | Op::Ne => {
                self.require_single(&args[0])?;
                self.require_single(&args[1])?;
                self.comparable(&args[0], &args[1])
            }
            Op::In => self.comparable(&args[0], &args[1]),
            Op::Shl | Op::Shr => self.shift_type(&args[0], &args[1]),
            Op::Concat => {
                let (high, _) = self.word(&args[0])?;
                let (low, _) = self.word(&args[1])?;
                Ok(Type::Word { width: self.width((high + low).into(), written.span())?, signed: false })
            }
            Op::Slice => self.slice_type(written, args),
            Op::Set | Op::Union => self.joined(args.iter()),
            Op::Range => self.range_type(written, args),
            Op::Case => self.choice_type(args.iter().step_by(2), Type::Bool, args.iter().skip(1).step_by(2)),
            Op::Ite => self.choice_type(args.iter().take(1), Type::Bool, args.iter().skip(1)),
            Op::Cell { .. } => self.choice_type(args.iter().take(1), Type::Int, args.iter().skip(1)),
            Op::NextState => {
                self.allow(&args[0], Uses::EDGE, "the argument of `next`")?;
                Ok(args[0].ty)
            }
            // No text parses to this, but a caller can build it.
            Op::Temporal(temporal) if temporal.quantifier.is_some() && temporal.modality.is_past() => {
                self.fail(Diagnostic::new(written.span(), "CTL has no past operators"))
            }
            Op::Temporal(_) | Op::Shortest | Op::Longest | Op::Edge(Edge::Rises | Edge::Falls) => {
                self.require_all(args, Type::Bool)?;
                Ok(Type::Bool)
            }
            Op::Edge(Edge::Changes) => {
                self.require_single(&args[0])?;
                Ok(Type::Bool)
            }
            Op::Edge(Edge::Prev) => {
                self.require_single(&args[0])?;
                Ok(args[0].ty)
            }
            Op::Call(function) => self.call_type(*function, written, args),
            // Parts of a formula that has been resolved may be reused in another.
            Op::Var(var) => Ok(self.signature.variable(*var).domain.value_type()),
            Op::Symbol(_) => Ok(Type::Symbol),
            Op::Define(id) => Ok(self.signature.define(*id).ty),
            Op::Name(_) | Op::SelfInstance | Op::Field(_) | Op::Index | Op::Array | Op::Hole(_) | Op::Psl(_) => {
                self.fail(Diagnostic::new(written.span(), "this cannot be part of an expression"))
            }
        }
    }

    fn shift_type(&mut self, shifted: &Term, amount: &Term) -> Resolved<Type> {
        self.word(shifted)?;
        if !matches!(amount.ty, Type::Word { signed: false, .. }) || amount.is_set {
            self.require(amount, Type::Int)?;
        }
        Ok(shifted.ty)
    }

    fn slice_type(&mut self, written: &Expr, args: &mut [Term]) -> Resolved<Type> {
        let (width, _) = self.word(&args[0])?;
        let high = self.fold(&mut args[1])?;
        let low = self.fold(&mut args[2])?;
        if !(0 <= low && low <= high && high < i64::from(width)) {
            let error = Diagnostic::new(written.span(), format!("a word[{width}] has no bits {high}:{low}"));
            return self.fail(error.help("a selection is `[high:low]`, and the lowest bit is 0"));
        }
        Ok(Type::Word { width: (high - low + 1) as u32, signed: false })
    }

    fn range_type(&mut self, written: &Expr, args: &mut [Term]) -> Resolved<Type> {
        let low = self.fold(&mut args[0])?;
        let high = self.fold(&mut args[1])?;
        if low > high {
            return self.fail(Diagnostic::new(written.span(), format!("the range {low}..{high} is empty")));
        }
        Ok(Type::Int)
    }

    /// The type of a choice among `values`. Every one of the `selectors` that is not of type `wanted` is reported.
    fn choice_type<'t>(
        &mut self,
        selectors: impl Iterator<Item = &'t Term>,
        wanted: Type,
        values: impl Iterator<Item = &'t Term>,
    ) -> Resolved<Type> {
        let mut all_fit = true;
        for selector in selectors {
            all_fit &= self.require(selector, wanted).is_ok();
        }
        if all_fit { self.joined(values) } else { Err(Failed) }
    }

    /// A conditional over temporal formulas, spelled out with connectives.
    fn temporal_choice(&mut self, written: &Expr, args: SmallVec<[Term; 2]>) -> Resolved<Term> {
        self.require_all(&args, Type::Bool)?;
        let uses = args.iter().fold(Uses::NOTHING, |uses, arg| uses | arg.uses);
        let Some(expr) = spelled_with_connectives(&written.with_args(args.into_iter().map(|arg| arg.expr))) else {
            let message = "a `case` over temporal formulas needs a last arm `TRUE`";
            return self.fail(Diagnostic::new(written.span(), message));
        };
        Ok(Term { expr, ty: Type::Bool, is_set: false, uses })
    }

    /// Replaces a constant expression by its value.
    fn fold(&mut self, term: &mut Term) -> Resolved<i64> {
        let number = self.constant_value(term)?;
        term.expr = term.expr.beside(Op::Int(number), []);
        Ok(number)
    }

    fn call_type(&mut self, function: Function, written: &Expr, args: &mut [Term]) -> Resolved<Type> {
        match function {
            Function::Abs | Function::Min | Function::Max => self.uniform(args, Type::Int),
            Function::Count => {
                self.require_all(args, Type::Bool)?;
                Ok(Type::Int)
            }
            Function::Word1 => {
                self.require(&args[0], Type::Bool)?;
                Ok(Type::Word { width: 1, signed: false })
            }
            Function::Bool => match args[0].ty {
                Type::Bool | Type::Int | Type::Word { width: 1, signed: false } if !args[0].is_set => Ok(Type::Bool),
                _ => self.mismatch(&args[0], "an integer or an unsigned word[1]", None),
            },
            Function::ToInt => match args[0].ty {
                Type::Bool | Type::Int | Type::Word { .. } if !args[0].is_set => Ok(Type::Int),
                _ => self.mismatch(&args[0], "a boolean or a word", None),
            },
            Function::Signed | Function::Unsigned => {
                let (width, _) = self.word(&args[0])?;
                let signed = function == Function::Signed;
                self.require(&args[0], Type::Word { width, signed: !signed })?;
                Ok(Type::Word { width, signed })
            }
            Function::Extend | Function::Resize => {
                let (width, signed) = self.word(&args[0])?;
                let amount = self.fold(&mut args[1])?;
                // A negative extension is passed on as it is, so that it is refused.
                let adds = function == Function::Extend && amount >= 0;
                let wanted = if adds { amount.saturating_add(width.into()) } else { amount };
                Ok(Type::Word { width: self.width(wanted, written.span())?, signed })
            }
            Function::SizeOf => Ok(Type::Int),
            Function::UnsignedConstant | Function::SignedConstant => {
                self.fold(&mut args[0])?;
                let width = self.fold(&mut args[1])?;
                Ok(Type::Word {
                    width: self.width(width, written.span())?,
                    signed: function == Function::SignedConstant,
                })
            }
        }
    }

    /// The word that `uwconst` or `swconst` makes of `number`.
    fn word_constant(&mut self, written: &Expr, number: &Term, ty: Type) -> Resolved<Term> {
        let Type::Word { width, signed } = ty else { unreachable!("a word constant has a word's type") };
        let value = self.constant_value(number)?;
        let word = Word::wrapping(value.into(), width, signed);

        // NuSMV lets a signed word of one bit take the low bit of any positive number, and models rely on it.
        let may_wrap = signed && width == 1 && value > 0;
        if word.value() != BigInt::from(value) && !may_wrap {
            return self.fail(Diagnostic::new(written.span(), format!("{value} does not fit in this word")));
        }
        Ok(Term::constant(written.beside(Op::Word(Arc::new(word)), []), ty))
    }
}

/// The term for a boolean, a number or a word as it is written. A minus sign becomes part of its number.
fn literal(op: &Op, written: &Expr, args: &[Term]) -> Option<Term> {
    match op {
        Op::Bool(_) => Some(Term::constant(written.clone(), Type::Bool)),
        Op::Int(_) => Some(Term::constant(written.clone(), Type::Int)),
        Op::Word(word) => Some(Term::constant(written.clone(), Type::Word { width: word.width, signed: word.signed })),
        Op::Neg if let Op::Int(number @ 0..) = args[0].expr.op() => {
            Some(Term::constant(written.beside(Op::Int(-number), []), Type::Int))
        }
        _ => None,
    }
}
