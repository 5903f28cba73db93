//! PRISM and Storm: qualitative properties, where "on every run" is "with probability 1".

use specpat_engine::syntax::{Expr, Modality, Quantifier, Window};

use crate::export::backend::{Backend, Formulas, ctl_name};
use crate::export::context::{Context, Tool};
use crate::export::input::Item;
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame};
use crate::export::printer::Refusable;
use crate::export::rewrite;
use crate::export::spelling::{
    Connective, Precedence, Spelling, Syntax, ValueOperator, basic_temporal, c_connective, c_value, infix, prefix,
};
use crate::export::target::TemporalLogic;
use crate::input::BadInput;

const RESERVED: &str = "\
    A C E F G I P R S T U W X LRA Pmax Pmin Rmax Rmin Smax Smin Tmax Tmin bool ceil clock const ctmc double dtmc \
    endinit endinvariant endmodule endobservables endrewards endsystem false filter floor formula func global init \
    int invariant label log ma max mdp min mod module multi nondeterministic observable observables of pomdp popta \
    pow prob probabilistic pta quantile rate rewards round smg stochastic system true";

static TOOL: Tool = Tool {
    name: "PRISM",
    logics: &[TemporalLogic::Ltl, TemporalLogic::Ctl],
    naming: Naming { reserved: RESERVED, ..Naming::IDENTIFIERS },
};

pub struct Prism;

impl Backend for Prism {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn frame(&self, _: &mut Context) -> Result<Frame, BadInput> {
        Ok(Frame::commented("//"))
    }

    fn formulas(&self, item: &Item, context: &mut Context) -> Refusable<Formulas> {
        let ltl = item.ltl.as_ref().map(|ltl| almost_surely(ltl, context)).transpose()?;
        let ctl = item.ctl.as_ref().map(|ctl| context.print(self, &ctl.without_weak_until())).transpose();

        // A CTL form that PRISM cannot say is no loss if the LTL form says the same.
        let ctl = if item.needs_ctl { ctl? } else { ctl.unwrap_or(None) };
        Ok(Formulas { ltl, ctl })
    }

    fn statement(&mut self, item: &Item, compiled: &Compiled, context: &mut Context) -> Refusable<String> {
        context.check_ctl(item)?;

        let mut lines = Vec::new();
        if let Some(obligation) = context.obligation(item) {
            lines.push(format!("\"{}\": {};", compiled.name, almost_surely(&obligation, context)?));
        }
        if let Some(ctl) = &compiled.ctl
            && item.needs_ctl
            && !item.is_assumed
        {
            lines.push(format!("\"{}\": {ctl};", ctl_name(compiled, context)));
        }
        Ok(lines.join("\n"))
    }
}

fn almost_surely(ltl: &Expr, context: &mut Context) -> Refusable<String> {
    Ok(format!("P>=1 [ {} ]", context.print(&Prism, ltl)?))
}

impl Syntax for Prism {
    fn connective(&self, connective: Connective, node: &Expr) -> Spelling {
        match connective {
            Connective::And => infix("&"),
            Connective::Or => infix("|"),
            Connective::Implies if !rewrite::has_future_operand(node) => infix("=>"),
            Connective::Not | Connective::Xor | Connective::Implies | Connective::Iff => c_connective(connective),
        }
    }

    fn value(&self, operator: ValueOperator) -> Spelling {
        use ValueOperator::*;
        match operator {
            Eq => infix("="),
            Ne | Lt | Le | Gt | Ge | Neg | Add | Sub | Mul | Choice => c_value(operator),
            // PRISM's division does not round as SMV's does.
            Div | Mod => Spelling::Refuse,
            Previous => Spelling::Refuse,
        }
    }

    fn temporal(&self, modality: Modality, window: Option<Window>, _: &Expr) -> Spelling {
        use Modality::*;
        let bound = window.map_or_else(String::new, |Window { from, to }| format!("[{from},{to}]"));

        match modality {
            Eventually => prefix(format!("F{bound} ")),
            Until => infix(format!("U{bound}")),
            Always if window.is_none() => prefix("G "),
            Next | Always | Release | WeakUntil => basic_temporal(modality, window),
            Yesterday | WeakYesterday | Once | Historically | Since | Triggered => Spelling::Refuse,
        }
    }

    fn quantifier(&self, quantifier: Quantifier) -> Spelling {
        match quantifier {
            Quantifier::All => Spelling::Call { open: "P>=1 [ ", close: " ]", precedence: Precedence::Tight },
            Quantifier::Exists => Spelling::Call { open: "!(P<=0 [ ", close: " ])", precedence: Precedence::Negation },
        }
    }
}
