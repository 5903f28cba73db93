//! Spin: an `ltl` block for each requirement, or a never claim where stock Spin would refuse the block.

use specpat_engine::Buchi;
use specpat_engine::syntax::{Expr, Modality, Window};

use crate::export::backend::{Backend, Formulas};
use crate::export::context::{Context, Tool};
use crate::export::input::Item;
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame};
use crate::export::printer::Refusable;
use crate::export::spelling::{
    Connective, Spelling, Syntax, ValueOperator, basic_temporal, c_connective_with_arrows, c_value, infix,
};
use crate::export::target::TemporalLogic;
use crate::input::BadInput;

/// Spin's buffer for an `ltl` block ends soon after this many bytes.
const MAX_BLOCK: usize = 1000;

/// A never claim has at most this many states.
const MAX_STATES: usize = 3000;

const RESERVED: &str = "\
    U V W X always eventually until stronguntil weakuntil release implies equivalent next active assert atomic bit \
    bool break byte c_code c_decl c_expr c_state c_track chan d_proctype D_proctype d_step do else empty enabled \
    eval false fi for full get_priority goto hidden if in init inline int len local ltl mtype nempty never nfull \
    notrace np_ od of pc_value pid printf printm priority proctype provided return run select set_priority short \
    show skip timeout trace true typedef unless unsigned xr xs linux unix STDIN";

static TOOL: Tool = Tool {
    name: "Spin",
    logics: &[TemporalLogic::Ltl],
    naming: Naming { reserved: RESERVED, has_fields: true, has_arrays: true, ..Naming::IDENTIFIERS },
};

pub struct Spin;

impl Backend for Spin {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn frame(&self, _: &mut Context) -> Result<Frame, BadInput> {
        Ok(Frame::commented("//"))
    }

    fn formulas(&self, item: &Item, context: &mut Context) -> Refusable<Formulas> {
        Formulas::linear(self, item, context)
    }

    fn statement(&mut self, item: &Item, compiled: &Compiled, context: &mut Context) -> Refusable<String> {
        context.state_linear(item, |context, obligation| {
            let printed = context.printed(self, obligation)?;
            if printed.has_next || printed.text.len() > MAX_BLOCK {
                return never_claim(&compiled.name, obligation, context);
            }
            Ok(format!("ltl {} {{ {} }}", compiled.name, printed.text))
        })
    }
}

/// A Büchi automaton for the runs that break `formula`, in Promela.
fn never_claim(name: &str, formula: &Expr, context: &mut Context) -> Refusable<String> {
    let violation = context.prepared(&Spin, formula).negated();
    let Some(automaton) = Buchi::of(&violation, MAX_STATES) else {
        return Err(format!("its never claim would have over {MAX_STATES} states"));
    };
    let label = |state: usize| {
        let kind = if automaton.states[state].is_accepting { "accept" } else { "state" };
        format!("{kind}_{state}")
    };

    let mut claim = format!("// It counts steps, so compile pan with -DNOREDUCE.\nnever {name} {{\n");
    for (number, state) in automaton.states.iter().enumerate() {
        claim += &format!("{}:\n  if\n", label(number));
        for (guard, target) in &state.edges {
            claim += &format!("  :: ({}) -> goto {}\n", context.print(&Spin, guard)?, label(*target));
        }
        if state.edges.is_empty() {
            claim += "  :: false\n";
        }
        claim += "  fi;\n";
    }
    Ok(claim + "}")
}

impl Syntax for Spin {
    fn connective(&self, connective: Connective, node: &Expr) -> Spelling {
        c_connective_with_arrows(connective, node)
    }

    fn value(&self, operator: ValueOperator) -> Spelling {
        use ValueOperator::*;
        match operator {
            Eq | Ne | Lt | Le | Gt | Ge | Neg | Add | Sub | Mul | Div | Mod => c_value(operator),
            Choice | Previous => Spelling::Refuse,
        }
    }

    fn temporal(&self, modality: Modality, window: Option<Window>, _: &Expr) -> Spelling {
        use Modality::*;
        match modality {
            Next | Eventually | Always | Until => basic_temporal(modality, window),
            Release => infix("V"),
            WeakUntil => infix("W"),
            Yesterday | WeakYesterday | Once | Historically | Since | Triggered => Spelling::Refuse,
        }
    }
}
