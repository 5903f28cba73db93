//! PAT: an `#assert` for each requirement. Its formulas take only the names of conditions, so each gets a `#define`.

use rustc_hash::FxHashMap;
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Window};

use crate::export::backend::{Backend, Formulas, operand_of};
use crate::export::context::{Context, Tool};
use crate::export::input::Item;
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame, one_line};
use crate::export::printer::Refusable;
use crate::export::spelling::{
    Connective, Spelling, Syntax, ValueOperator, basic_temporal, c_connective_with_arrows, c_value, infix,
};
use crate::export::target::TemporalLogic;
use crate::input::BadInput;
use crate::stack::deep;

const RESERVED: &str = "\
    F G R U V X Skip Stop alphabet assert atomic call case channel deadlockfree default define deterministic \
    divergencefree else enum false hvar if ifa ifb import include interrupt new nonterminating reaches refines tau \
    true var while with xor";

static TOOL: Tool = Tool {
    name: "PAT",
    logics: &[TemporalLogic::Ltl],
    naming: Naming { reserved: RESERVED, has_arrays: true, ..Naming::IDENTIFIERS },
};

pub struct Pat {
    /// The process that the assertions are about.
    process: String,
    /// Each condition that has a `#define` so far, with its name.
    defined: FxHashMap<Expr, Expr>,
}

impl Backend for Pat {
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
        if let Some(goal) = reachability_goal(item) {
            context.check_ctl(item)?;
            return self.assertion(&compiled.name, "reaches", goal, context);
        }
        context.state_linear(item, |context, obligation| self.assertion(&compiled.name, "|=", obligation, context))
    }
}

/// The condition of `EF goal`, which is the one CTL formula that PAT can state.
fn reachability_goal(item: &Item) -> Option<&Expr> {
    let goal = operand_of(item.ctl.as_ref()?, Some(Quantifier::Exists), Modality::Eventually)?;
    if item.ltl.is_some() || goal.is_temporal() { None } else { Some(goal) }
}

impl Pat {
    pub fn new(process: &str) -> Pat {
        Pat { process: one_line(process), defined: FxHashMap::default() }
    }

    /// An `#assert`, after a `#define` for each of its conditions that is new.
    fn assertion(&mut self, name: &str, verb: &str, formula: &Expr, context: &mut Context) -> Refusable<String> {
        let mut lines = Vec::new();
        let formula = context.prepared(self, formula);
        let formula = self.over_defines(&formula, &name.to_lowercase(), &mut lines, context)?;

        lines.push(format!("#assert {} {verb} {};", self.process, context.print(self, &formula)?));
        Ok(lines.join("\n"))
    }

    /// `formula` with a name for each condition. New names start with `stem`, and are added to `defines`.
    fn over_defines(
        &mut self,
        formula: &Expr,
        stem: &str,
        defines: &mut Vec<String>,
        context: &mut Context,
    ) -> Refusable<Expr> {
        if formula.is_temporal() {
            let mut operands = Vec::new();
            for operand in formula.args() {
                operands.push(deep(|| self.over_defines(operand, stem, defines, context))?);
            }
            return Ok(formula.with_args(operands));
        }
        if let Some(helper) = self.defined.get(formula) {
            return Ok(helper.clone());
        }

        let body = context.print(self, formula)?;
        let name = context.names.fresh(&format!("{stem}_{}", defines.len() + 1));
        defines.push(format!("#define {name} ({body});"));

        let helper = formula.beside(Op::Name(name.as_str().into()), []);
        context.names.admit_helper(&helper, name);
        self.defined.insert(formula.clone(), helper.clone());
        Ok(helper)
    }
}

impl Syntax for Pat {
    fn connective(&self, connective: Connective, node: &Expr) -> Spelling {
        c_connective_with_arrows(connective, node)
    }

    fn value(&self, operator: ValueOperator) -> Spelling {
        use ValueOperator::*;
        match operator {
            Eq | Ne | Lt | Le | Gt | Ge | Neg | Add | Sub | Mul => c_value(operator),
            Div | Mod | Choice | Previous => Spelling::Refuse,
        }
    }

    fn temporal(&self, modality: Modality, window: Option<Window>, _: &Expr) -> Spelling {
        use Modality::*;
        match modality {
            Next | Eventually | Always | Until | WeakUntil => basic_temporal(modality, window),
            Release => infix("R"),
            Yesterday | WeakYesterday | Once | Historically | Since | Triggered => Spelling::Refuse,
        }
    }
}
