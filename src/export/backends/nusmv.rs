//! NuSMV and nuXmv: named properties for the module `main`. The engine's own printer writes their language.

use specpat_engine::syntax::{Expr, is_reserved};

use crate::export::backend::{Backend, Formulas, ctl_name};
use crate::export::context::{Context, Tool};
use crate::export::input::Item;
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame};
use crate::export::printer::Refusable;
use crate::export::target::TemporalLogic;
use crate::input::BadInput;

/// These are reserved beside the words that our own reader reserves.
const RESERVED: &str = "\
    real integer Real Integer clock time time_since time_until noncontinuous continuous URGENT PRED PREDICATES \
    MIRROR PARSYNTH VALID SAT SYNTH MONOPOS MONONEG COMPID pi exp ln sin cos tan asin acos atan pow sqrt floor";

static TOOL: Tool = Tool {
    name: "NuSMV",
    logics: &[TemporalLogic::Ltl, TemporalLogic::Ctl],
    naming: Naming { reserved: RESERVED, choose: property_name, ..Naming::PROPERTIES_ONLY },
};

/// NuSMV allows a hyphen in a name, and most ids have one. Two in a row would start a comment.
fn property_name(wish: &str, identifier: String) -> String {
    let is_legal = identifier == wish.replace('-', "_") && !wish.contains("--");
    let name = if is_legal { wish.to_string() } else { identifier };
    if is_reserved(&name) { name + "_" } else { name }
}

fn print(formula: &Expr) -> String {
    formula.without_weak_until().to_string()
}

pub struct Nusmv;

impl Backend for Nusmv {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn frame(&self, _: &mut Context) -> Result<Frame, BadInput> {
        Ok(Frame::commented("--"))
    }

    fn formulas(&self, item: &Item, _: &mut Context) -> Refusable<Formulas> {
        Ok(Formulas { ltl: item.ltl.as_ref().map(print), ctl: item.ctl.as_ref().map(print) })
    }

    fn statement(&mut self, item: &Item, compiled: &Compiled, context: &mut Context) -> Refusable<String> {
        context.check_ctl(item)?;

        let mut lines = Vec::new();
        if let Some(obligation) = context.obligation(item) {
            lines.push(format!("LTLSPEC NAME {} := {}", compiled.name, print(&obligation)));
        }
        if let Some(ctl) = &compiled.ctl
            && !context.has_assumptions()
        {
            lines.push(format!("CTLSPEC NAME {} := {ctl}", ctl_name(compiled, context)));
        }
        Ok(lines.join("\n"))
    }
}
