//! UPPAAL: queries. There are five forms of them, and they do not nest.

use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Window};

use crate::export::backend::{Backend, Formulas, operand_of};
use crate::export::context::{Context, Tool};
use crate::export::input::Item;
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame};
use crate::export::printer::Refusable;
use crate::export::spelling::{Connective, Spelling, Syntax, ValueOperator, c_connective, c_value, infix};
use crate::export::target::TemporalLogic;
use crate::input::BadInput;

const RESERVED: &str = "\
    A E U W R M Pr after_update and assign before_update bool bounds break broadcast case chan clock commit const \
    continue control deadlock default do double else enum exists false for forall guard if imply inf init int \
    invariant location maxE meta minE not or priority process progress rate return scalar select simulate state \
    strategy string struct sum sup switch sync system trans true typedef under urgent void while xor";

static TOOL: Tool = Tool {
    name: "UPPAAL",
    logics: &[TemporalLogic::Ctl],
    naming: Naming { reserved: RESERVED, has_fields: true, has_arrays: true, ..Naming::IDENTIFIERS },
};

pub struct Uppaal;

impl Backend for Uppaal {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn frame(&self, _: &mut Context) -> Result<Frame, BadInput> {
        Ok(Frame::commented("//"))
    }

    /// The query comes from the CTL form, or else from an LTL form that says the same.
    fn formulas(&self, item: &Item, context: &mut Context) -> Refusable<Formulas> {
        if item.needs_ctl && item.ltl.is_some() {
            return Err("one query cannot state both its `ltl` and its `ctl`".to_string());
        }

        let mut outcome = match &item.ctl {
            Some(ctl) => query(ctl, context),
            None => Err("it has no CTL form".to_string()),
        };
        if let Some(ltl) = &item.ltl
            && outcome.is_err()
            && !item.needs_ctl
        {
            outcome = query(ltl, context);
        }
        Ok(Formulas { ltl: None, ctl: Some(outcome?) })
    }

    fn statement(&mut self, _: &Item, compiled: &Compiled, context: &mut Context) -> Refusable<String> {
        if context.has_assumptions() {
            return Err("UPPAAL's queries cannot take assumptions".to_string());
        }
        Ok(compiled.ctl.clone().expect("an entry with no query was refused before"))
    }
}

fn query(formula: &Expr, context: &mut Context) -> Refusable<String> {
    let simple_forms = [
        ("A[]", on_every_run(formula, Modality::Always)),
        ("A<>", on_every_run(formula, Modality::Eventually)),
        ("E<>", operand_of(formula, Some(Quantifier::Exists), Modality::Eventually)),
        ("E[]", operand_of(formula, Some(Quantifier::Exists), Modality::Always)),
    ];
    for (keyword, operand) in simple_forms {
        if let Some(condition) = operand
            && !condition.is_temporal()
        {
            return Ok(format!("{keyword} {}", context.print(&Uppaal, condition)?));
        }
    }

    let Some((trigger, response)) = leads_to(formula) else {
        let forms = "`A[] p`, `A<> p`, `E<> p`, `E[] p` and `p --> q`";
        return Err(format!("UPPAAL's queries are {forms}, and this is none of them"));
    };
    Ok(format!("({}) --> ({})", context.print(&Uppaal, &trigger)?, context.print(&Uppaal, response)?))
}

/// The operand of `formula`, if that applies `modality` to every run, in CTL or in LTL.
fn on_every_run(formula: &Expr, modality: Modality) -> Option<&Expr> {
    operand_of(formula, Some(Quantifier::All), modality).or_else(|| operand_of(formula, None, modality))
}

/// The conditions of `G (trigger -> F response)`, or of `G F response` with `TRUE` as the trigger.
fn leads_to(formula: &Expr) -> Option<(Expr, &Expr)> {
    let body = on_every_run(formula, Modality::Always)?;
    let (trigger, demand) = match (body.op(), body.args()) {
        (Op::Implies, [trigger, demand]) => (trigger.clone(), demand),
        _ => (body.truth(true), body),
    };

    let response = on_every_run(demand, Modality::Eventually)?;
    if trigger.is_temporal() || response.is_temporal() { None } else { Some((trigger, response)) }
}

impl Syntax for Uppaal {
    fn connective(&self, connective: Connective, _: &Expr) -> Spelling {
        use Connective::*;
        match connective {
            Implies => infix("imply"),
            Not | And | Or | Xor | Iff => c_connective(connective),
        }
    }

    fn value(&self, operator: ValueOperator) -> Spelling {
        c_value(operator)
    }

    /// The only temporal operator of a query is its keyword.
    fn temporal(&self, _: Modality, _: Option<Window>, _: &Expr) -> Spelling {
        Spelling::Refuse
    }
}
