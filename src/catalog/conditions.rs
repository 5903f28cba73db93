//! Reads the expressions of an entry, and types them if the catalog declares its names.

use std::sync::Arc;

use specpat_engine::model::{Logic, Signature, Uses};
use specpat_engine::source::{Checked, Diagnostic, Diagnostics};
use specpat_engine::syntax::{Expr, Op};

use super::defines::Defines;
use super::entry::Condition;
use super::slips;

/// What is known about the names of a catalog.
#[derive(Clone, Copy)]
pub enum Declarations<'a> {
    /// A model or `signals` declares them. The catalog's definitions are in the signature.
    Known(&'a Arc<Signature>),
    /// Nothing declares them.
    Missing,
    /// The declarations have an error, so nothing can be said about the names.
    Broken,
}

/// What a condition may say about other steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Anywhere,
    /// Its scope ends, and it must not look past that.
    Past,
    /// It goes into a CTL formula.
    Nowhere,
}

/// The names that an entry's expressions may use.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    pub declarations: Declarations<'a>,
    pub defines: &'a Defines,
}

impl Vocabulary<'_> {
    pub fn condition(self, hole: &str, written: Expr, reach: Reach) -> Checked<Condition> {
        let logic = if reach == Reach::Nowhere { Logic::Ctl } else { Logic::Ltl };
        let inlined = self.defines.inlined(&written)?;

        // With no signature to hold the definitions, only writing them out shows what the condition reads.
        let whole = match self.declarations {
            Declarations::Missing => self.defines.written_out(&inlined),
            Declarations::Known(_) | Declarations::Broken => inlined.clone(),
        };
        let mut errors: Vec<Diagnostic> = whole.parts().filter_map(|part| misplaced(part, reach)).collect();
        if let Declarations::Missing = self.declarations {
            slips::misspelt_truths(&inlined, &mut errors);
        }
        Diagnostics::from(errors).or(())?;

        let mut typed = None;
        let mut is_about_state = !whole.is_temporal() && !whole.has_edge() && !whole.any(&|op| *op == Op::NextState);
        if let Declarations::Known(signature) = self.declarations {
            let formula = signature.formula(&inlined, logic)?;
            let mut errors = Vec::new();
            slips::impossible_tests(signature, formula.expr(), &mut errors);
            if reach == Reach::Past {
                errors.extend(signature.first_use(formula.expr(), Uses::NEXT).map(looks_past_the_end));
            }
            Diagnostics::from(errors).or(())?;

            is_about_state = formula.is_about_state();
            typed = Some(formula);
        }
        Ok(Condition { hole: hole.to_string(), written, inlined, logic, typed, is_about_state })
    }

    /// The value of an integer expression over the constants that the catalog and the model define.
    /// If the declarations are broken, there is no value and no further error.
    pub fn constant(self, written: &Expr) -> Checked<i64> {
        match (written.op(), self.declarations) {
            (Op::Int(number), _) => Ok(*number),
            (_, Declarations::Known(signature)) => signature.constant(written),
            (_, Declarations::Missing) => Signature::default().constant(&self.defines.expanded(written)?),
            (_, Declarations::Broken) => Err(Diagnostics::default()),
        }
    }
}

fn looks_past_the_end(part: &Expr) -> Diagnostic {
    Diagnostic::new(part.span(), "this looks ahead, so it could see past the end of the scope").help(
        "a condition can look ahead only in the scopes `global` and `after`; use `within`, a chain pattern, or `ltl`",
    )
}

fn misplaced(part: &Expr, reach: Reach) -> Option<Diagnostic> {
    let (message, help) = match (part.op(), reach) {
        (Op::Temporal(found), Reach::Anywhere | Reach::Past) if found.quantifier.is_some() => {
            ("a CTL operator cannot stand here", "leave out the `A` or `E`, or write the whole requirement under `ctl`")
        }
        (Op::Temporal(found), Reach::Nowhere) if found.quantifier.is_none() => {
            ("an LTL operator cannot stand here", "put `A` or `E` before it, as in `AG` or `A [p U q]`")
        }
        (Op::Edge(_), Reach::Nowhere) => {
            ("CTL cannot look at the step before", "use a pattern with an LTL form, or `ltl`")
        }
        (Op::NextState, Reach::Nowhere) => ("CTL cannot use `next`", "use `EX` or `AX`, or a pattern with an LTL form"),
        (Op::Temporal(found), Reach::Past) if !found.modality.is_past() => return Some(looks_past_the_end(part)),
        (Op::NextState, Reach::Past) => return Some(looks_past_the_end(part)),
        _ => return None,
    };
    Some(Diagnostic::new(part.span(), message).help(help))
}
