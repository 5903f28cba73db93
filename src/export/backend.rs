//! What each target provides, and the helpers that several of them share.

use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal};

use super::context::{Context, Tool};
use super::input::Item;
use super::output::{Compiled, Frame};
use super::printer::Refusable;
use super::spelling::Syntax;
use crate::input::BadInput;

/// Writes one file for one target. It is asked for the frame first, and then about each entry in order.
pub trait Backend {
    /// The target's name, its logics and its rules for names.
    fn tool(&self) -> &'static Tool;

    /// What the file has beside its statements. The names that it takes have priority over those of properties.
    fn frame(&self, context: &mut Context) -> Result<Frame, BadInput>;

    /// The formulas of an entry on their own, for JSON and templates.
    fn formulas(&self, item: &Item, context: &mut Context) -> Refusable<Formulas>;

    /// What stands for an entry in the file, with any helpers that it needs. It is empty if there is nothing to state.
    ///
    /// `compiled` has the entry's name and its formulas.
    fn statement(&mut self, item: &Item, compiled: &Compiled, context: &mut Context) -> Refusable<String>;
}

/// The formulas of an entry in the target's language.
pub struct Formulas {
    pub ltl: Option<String>,
    pub ctl: Option<String>,
}

impl Formulas {
    /// The formulas for a target that has only LTL.
    pub fn linear(syntax: &dyn Syntax, item: &Item, context: &mut Context) -> Refusable<Formulas> {
        let ltl = item.ltl.as_ref().map(|ltl| context.print(syntax, ltl)).transpose()?;
        Ok(Formulas { ltl, ctl: None })
    }
}

/// The name for the CTL property of an entry. The entry's own name goes to its LTL property, if it has one.
pub fn ctl_name(compiled: &Compiled, context: &mut Context) -> String {
    if compiled.ltl.is_some() { context.names.fresh(&format!("{}_ctl", compiled.name)) } else { compiled.name.clone() }
}

/// The operand of `formula`, if that is this unbounded operator.
pub fn operand_of(formula: &Expr, quantifier: Option<Quantifier>, modality: Modality) -> Option<&Expr> {
    let op = Op::Temporal(Temporal { quantifier, modality, window: None });
    if *formula.op() == op { formula.args().first() } else { None }
}
