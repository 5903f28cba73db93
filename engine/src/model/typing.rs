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
        let refused = [
            (Uses::LTL, "an LTL operator", Some("in CTL, put `A` or `E` before it, as in `AG` or `A [p U q]`")),
            (Uses::CTL, "a CTL operator", Some("in LTL, leave out the `A` or `E`")),
            (Uses::NEXT, "`next`", None),
            (Uses::EDGE, "`rises`, `falls`, `changes` or `prev`", None),
            (Uses::INPUT, "an input (an IVAR, or `running`)", Some("inputs belong to a step, not to a state")),
        ];
        let Some((uses, what, help)) =
            refused.iter().find(|(uses, ..)| term.uses.any_of(*uses) && !allowed.any_of(*uses))
        else {
            return Ok(());
        };
        let span = self.signature.first_use(&term.expr, *uses).unwrap_or(&term.expr).span();
        let help = help.filter(|_| *uses == Uses::INPUT || allowed.any_of(Uses::LTL | Uses::CTL));
        self.fail(Diagnostic::new(span, format!("{place} cannot use {what}")).maybe_help(help))
    }

    pub fn require(&mut self, term: &Term, wanted: Type) -> Resolved<()> {
        if term.ty == wanted && !term.is_set { Ok(()) } else { self.mismatch(term, &wanted.to_string(), Some(wanted)) }
    }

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

    fn word(&mut self, term: &Term) -> Resolved<(u32, bool)> {
        match term.ty {
            Type::Word { width, signed } if !term.is_set => Ok((width, signed)),
            _ => self.mismatch(term, "a word", None),
        }
    }

    /// The one type of all `operands`: `plain`, or a word if any of them is one.
    fn uniform(&mut self, operands: &[Term], plain: Type) -> Resolved<Type> {
        let word = operands.iter().map(|operand| operand.ty).find(|ty| matches!(ty, Type::Word { .. }));
        let ty = word.filter(|_| operands.iter().all(|operand| operand.ty != Type::Bool)).unwrap_or(plain);
        operands.iter().try_for_each(|operand| self.require(operand, ty))?;
        Ok(ty)
    }

    fn joined<'t>(&mut self, mut values: impl Iterator<Item = &'t Term>) -> Resolved<Type> {
        let first = values.next().ok_or(Failed)?.ty;
        values.try_fold(first, |ty, value| match ty.join(value.ty) {
            Some(joined) => Ok(joined),
            None => self.mismatch(value, &format!("{ty} like the value before"), Some(ty)),
        })
    }

    fn comparable(&mut self, left: &Term, right: &Term) -> Resolved<Type> {
        if left.ty.accepts(right.ty) || right.ty.accepts(left.ty) {
            return Ok(Type::Bool);
        }
        let (known, odd) = if left.uses == Uses::NOTHING { (right, left) } else { (left, right) };
        self.mismatch(odd, &format!("{} to compare with", known.ty), Some(known.ty))
    }

    pub fn apply(&mut self, op: &Op, written: &Expr, mut args: SmallVec<[Term; 2]>) -> Resolved<Term> {
        let uses = args.iter().fold(self.signature.own_uses(op), |uses, arg| uses | arg.uses);
        let chooses = matches!(op, Op::Case | Op::Ite);
        let takes_formulas =
            op.is_connective() || chooses || matches!(op, Op::Temporal(_) | Op::Edge(_) | Op::Shortest | Op::Longest);
        if !takes_formulas && let Some(formula) = args.iter().find(|arg| arg.uses.any_of(Uses::LTL | Uses::CTL)) {
            let error = Diagnostic::new(formula.expr.span(), "a temporal formula cannot be an operand here");
            return self.fail(error.help("combine formulas with `&`, `|`, `!`, `->` and `<->`"));
        }
        let mut is_set = false;
        let ty = match op {
            Op::Bool(_) => return Ok(Term::constant(written.clone(), Type::Bool)),
            Op::Int(_) => return Ok(Term::constant(written.clone(), Type::Int)),
            Op::Word(word) => {
                return Ok(Term::constant(written.clone(), Type::Word { width: word.width, signed: word.signed }));
            }
            Op::Neg if let Op::Int(number @ 0..) = args[0].expr.op() => {
                return Ok(Term::constant(written.beside(Op::Int(-number), []), Type::Int));
            }
            Op::Not | Op::And | Op::Or | Op::Xor | Op::Xnor | Op::Implies | Op::Iff => {
                self.uniform(&args, Type::Bool)?
            }
            Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod => self.uniform(&args, Type::Int)?,
            Op::Lt | Op::Le | Op::Gt | Op::Ge => self.uniform(&args, Type::Int).map(|_| Type::Bool)?,
            Op::Eq | Op::Ne => {
                args.iter().try_for_each(|arg| self.require(arg, arg.ty))?;
                self.comparable(&args[0], &args[1])?
            }
            Op::In => self.comparable(&args[0], &args[1])?,
            Op::Shl | Op::Shr => {
                self.word(&args[0])?;
                if !matches!(args[1].ty, Type::Word { signed: false, .. }) || args[1].is_set {
                    self.require(&args[1], Type::Int)?;
                }
                args[0].ty
            }
            Op::Concat => {
                let width = self.word(&args[0])?.0 + self.word(&args[1])?.0;
                Type::Word { width: self.width(width.into(), written.span())?, signed: false }
            }
            Op::Slice => {
                let width = i64::from(self.word(&args[0])?.0);
                let (high, low) = (self.fold(&mut args[1])?, self.fold(&mut args[2])?);
                if !(0 <= low && low <= high && high < width) {
                    let error = Diagnostic::new(written.span(), format!("a word[{width}] has no bits {high}:{low}"));
                    return self.fail(error.help("a selection is `[high:low]`, and the lowest bit is 0"));
                }
                Type::Word { width: (high - low + 1) as u32, signed: false }
            }
            Op::Set | Op::Union => {
                is_set = true;
                self.joined(args.iter())?
            }
            Op::Range => {
                let (low, high) = (self.fold(&mut args[0])?, self.fold(&mut args[1])?);
                if low > high {
                    return self.fail(Diagnostic::new(written.span(), format!("the range {low}..{high} is empty")));
                }
                is_set = true;
                Type::Int
            }
            Op::Case | Op::Ite | Op::Cell { .. } => {
                let selects =
                    |position: usize| if *op == Op::Case { position.is_multiple_of(2) } else { position == 0 };
                let part =
                    |wanted| args.iter().enumerate().filter(move |&(at, _)| selects(at) == wanted).map(|(_, arg)| arg);
                let selector = if chooses { Type::Bool } else { Type::Int };
                if part(true).filter(|arg| self.require(arg, selector).is_err()).count() > 0 {
                    return Err(Failed);
                }
                is_set = part(false).any(|arg| arg.is_set);
                let ty = self.joined(part(false))?;
                if uses.any_of(Uses::LTL | Uses::CTL) {
                    return self.temporal_choice(written, args);
                }
                ty
            }
            Op::NextState => {
                self.allow(&args[0], Uses::EDGE, "the argument of `next`")?;
                is_set = args[0].is_set;
                args[0].ty
            }
            Op::Temporal(_) | Op::Shortest | Op::Longest => {
                args.iter().try_for_each(|arg| self.require(arg, Type::Bool))?;
                Type::Bool
            }
            Op::Edge(Edge::Rises | Edge::Falls) => self.require(&args[0], Type::Bool).map(|()| Type::Bool)?,
            Op::Edge(Edge::Changes) => self.require(&args[0], args[0].ty).map(|()| Type::Bool)?,
            Op::Edge(Edge::Prev) => self.require(&args[0], args[0].ty).map(|()| args[0].ty)?,
            Op::Call(function) => return self.call(*function, written, args, uses),
            // Parts of a formula that has been resolved may be reused in another.
            Op::Var(var) => self.signature.variable(*var).domain.value_type(),
            Op::Symbol(_) => Type::Symbol,
            Op::Define(id) => {
                is_set = self.signature.define(*id).is_set;
                self.signature.define(*id).ty
            }
            Op::Name(_) | Op::SelfInstance | Op::Field(_) | Op::Index | Op::Array | Op::Hole(_) | Op::Psl(_) => {
                return self.fail(Diagnostic::new(written.span(), "this cannot be part of an expression"));
            }
        };

        let mut expr = written.beside(op.clone(), args.into_iter().map(|arg| arg.expr));
        if matches!(op, Op::And | Op::Or) && expr.is_temporal() {
            expr = with_conditions_joined(expr);
        }
        Ok(Term { expr, ty, is_set, uses })
    }

    /// A conditional over temporal formulas, spelled out with connectives.
    fn temporal_choice(&mut self, written: &Expr, args: SmallVec<[Term; 2]>) -> Resolved<Term> {
        args.iter().try_for_each(|arg| self.require(arg, Type::Bool))?;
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

    fn call(
        &mut self,
        function: Function,
        written: &Expr,
        mut args: SmallVec<[Term; 2]>,
        uses: Uses,
    ) -> Resolved<Term> {
        let ty = match function {
            Function::Abs | Function::Min | Function::Max => self.uniform(&args, Type::Int)?,
            Function::Count => args.iter().try_for_each(|arg| self.require(arg, Type::Bool)).map(|()| Type::Int)?,
            Function::Word1 => self.require(&args[0], Type::Bool).map(|()| Type::Word { width: 1, signed: false })?,
            Function::Bool => match args[0].ty {
                Type::Bool | Type::Int | Type::Word { width: 1, signed: false } if !args[0].is_set => Type::Bool,
                _ => return self.mismatch(&args[0], "an integer or an unsigned word[1]", None),
            },
            Function::ToInt => match args[0].ty {
                Type::Bool | Type::Int | Type::Word { .. } if !args[0].is_set => Type::Int,
                _ => return self.mismatch(&args[0], "a boolean or a word", None),
            },
            Function::Signed | Function::Unsigned => {
                let (width, signed) = (self.word(&args[0])?.0, function == Function::Signed);
                self.require(&args[0], Type::Word { width, signed: !signed })?;
                Type::Word { width, signed }
            }
            Function::Extend | Function::Resize => {
                let ((width, signed), amount) = (self.word(&args[0])?, self.fold(&mut args[1])?);
                let added = if amount < 0 { amount } else { amount.saturating_add(width.into()) };
                let width = self.width(if function == Function::Extend { added } else { amount }, written.span())?;
                Type::Word { width, signed }
            }
            Function::SizeOf => {
                let width = self.word(&args[0])?.0;
                return Ok(Term::constant(written.beside(Op::Int(width.into()), []), Type::Int));
            }
            Function::UnsignedConstant | Function::SignedConstant => {
                let (value, width) = (self.fold(&mut args[0])?, self.fold(&mut args[1])?);
                let (width, signed) = (self.width(width, written.span())?, function == Function::SignedConstant);
                let word = Word::wrapping(value.into(), width, signed);
                // NuSMV lets a signed word of one bit take the low bit of any positive number, and models rely on it.
                if word.value() != BigInt::from(value) && !(signed && width == 1 && value > 0) {
                    return self.fail(Diagnostic::new(written.span(), format!("{value} does not fit in this word")));
                }
                return Ok(Term::constant(written.beside(Op::Word(Arc::new(word)), []), Type::Word { width, signed }));
            }
        };
        let expr = written.beside(Op::Call(function), args.into_iter().map(|arg| arg.expr));
        Ok(Term { expr, ty, is_set: false, uses })
    }
}
