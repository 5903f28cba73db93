//! SystemVerilog: a module of assertions, to be bound to a design.
//!
//! Each signal is a port, and each symbol a parameter. The register `first_step` marks the start of a run, which has
//! no step before it.

use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use specpat_engine::model::Type;
use specpat_engine::syntax::{Expr, Modality, Op, Window};

use crate::export::backend::{Backend, Formulas, operand_of};
use crate::export::context::{Context, Tool};
use crate::export::input::{Input, Item};
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame};
use crate::export::printer::Refusable;
use crate::export::rewrite::{self, has_future_operand};
use crate::export::spelling::{
    Connective, Past, Piece, Precedence, Spelling, Syntax, ValueOperator, c_connective, c_value, infix, prefix, text,
};
use crate::export::target::TemporalLogic;
use crate::input::BadInput;

const RESERVED: &str = "\
    first_step accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before \
    begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking \
    cmos config const constraint context continue cover covergroup coverpoint cross deassign default defparam design \
    disable dist do edge else end endcase endchecker endclass endclocking endconfig endfunction endgenerate endgroup \
    endinterface endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable endtask \
    enum event eventually expect export extends extern final first_match for force foreach forever fork forkjoin \
    function generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import \
    incdir include initial inout input inside instance int integer interconnect interface intersect join join_any \
    join_none large let liblist library local localparam logic longint macromodule matches medium modport module \
    nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed \
    parameter pmos posedge primitive priority program property protected pull0 pull1 pulldown pullup \
    pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg \
    reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime \
    s_until s_until_with scalared sequence shortint shortreal showcancelled signed small soft solve specify \
    specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table \
    tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg \
    type typedef union unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait \
    wait_order wand weak weak0 weak1 while wildcard wire with within wor xnor xor";

static TOOL: Tool = Tool {
    name: "SystemVerilog",
    logics: &[TemporalLogic::Ltl],
    naming: Naming { reserved: RESERVED, ..Naming::IDENTIFIERS },
};

pub struct Sva {
    clock: String,
    /// The condition under which the design is reset: a name, or `!` and a name.
    reset: Option<String>,
}

impl Backend for Sva {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn frame(&self, context: &mut Context) -> Result<Frame, BadInput> {
        let interface = self.interface(context)?;
        let stem = Path::new(&context.input.path).file_stem().unwrap_or_default().to_string_lossy();
        let module = context.names.fresh(&format!("{stem}_properties"));

        let clock = &self.clock;
        let restarts = self.reset.as_deref().unwrap_or("1'b0");
        let start = format!(
            "module {module} {interface};\n\n\
             // A run starts on the first clock edge, and again after each reset.\n\
             logic first_step = 1'b1;\n\
             always @(posedge {clock}) first_step <= {restarts};\n\n"
        );
        Ok(Frame::Commented { mark: "//", start, end: "\nendmodule\n".to_string() })
    }

    fn formulas(&self, item: &Item, context: &mut Context) -> Refusable<Formulas> {
        Formulas::linear(self, item, context)
    }

    /// SystemVerilog can assume a property, so assumptions are statements and no premises.
    fn statement(&mut self, item: &Item, compiled: &Compiled, context: &mut Context) -> Refusable<String> {
        context.check_linear(item)?;
        let Some(formula) = &item.ltl else {
            return Ok(String::new());
        };

        // An assertion is tried on every step, which says "always". Anything else is tied to the first step.
        let body = match operand_of(formula, None, Modality::Always) {
            Some(step) => context.print(self, step)?,
            None => format!("first_step |-> ({})", context.print(self, formula)?),
        };
        let verb = if item.is_assumed { "assume" } else { "assert" };
        let disable = self.reset.as_ref().map_or_else(String::new, |reset| format!(" disable iff ({reset})"));
        Ok(format!("{}: {verb} property (@(posedge {}){disable} {body});", compiled.name, self.clock))
    }
}

impl Sva {
    /// A module with this clock and this reset, which may be `none`.
    pub fn new(clock: &str, reset: &str) -> Sva {
        let reset = if reset == "none" { None } else { Some(reset.to_string()) };
        Sva { clock: clock.to_string(), reset }
    }

    /// The lists of the module's parameters and ports.
    fn interface(&self, context: &mut Context) -> Result<String, BadInput> {
        let mut ports = IndexMap::new();
        let reset = self.reset.as_deref().map(|reset| reset.strip_prefix('!').unwrap_or(reset));
        for name in [self.clock.as_str()].into_iter().chain(reset) {
            let is_signal = context.names.signals().any(|(_, known)| known == name);
            if !is_signal && context.names.fresh(name) != name {
                return Err(format!("`{name}` cannot be the name of a clock or a reset").into());
            }
            ports.insert(name, "logic".to_string());
        }

        let types = &context.input.types;
        let values = used_as_values(context.input);
        let mut parameters = Vec::new();
        for (signal, name) in context.names.signals() {
            let ty = types.type_of(signal);
            if ty == Some(Type::Symbol) && types.is_constant(signal) {
                parameters.push(format!("  parameter int {name} = {}", parameters.len()));
                continue;
            }

            // Without a declared type, a name is a number if anything but a connective uses it.
            let guessed = if values.contains(signal) { Type::Int } else { Type::Bool };
            let port_type = port_type(signal, ty.unwrap_or(guessed))?;
            ports.entry(name).or_insert(port_type);
        }

        let ports: Vec<String> = ports.iter().map(|(name, ty)| format!("  input {ty} {name}")).collect();
        let ports = format!("(\n{}\n)", ports.join(",\n"));
        Ok(if parameters.is_empty() { ports } else { format!("#(\n{}\n) {ports}", parameters.join(",\n")) })
    }
}

/// The expressions that stand where a value does, and not a formula.
fn used_as_values(input: &Input) -> FxHashSet<&Expr> {
    let mut values = FxHashSet::default();
    for formula in input.items.iter().filter_map(|item| item.ltl.as_ref()) {
        for node in formula.parts() {
            if !node.op().is_connective() && !matches!(node.op(), Op::Temporal(_) | Op::NextState) {
                values.extend(node.args());
            }
        }
    }
    values
}

fn port_type(signal: &Expr, ty: Type) -> Result<String, BadInput> {
    match ty {
        Type::Bool => Ok("logic".to_string()),
        Type::Int | Type::Symbol => Ok("longint".to_string()),
        Type::Word { width, signed: false } => Ok(format!("logic [{}:0]", width - 1)),
        Type::Word { width, signed: true } => Ok(format!("logic signed [{}:0]", width - 1)),
        Type::Mixed => Err(format!("`{signal}` mixes symbols and numbers, which no SystemVerilog type does").into()),
    }
}

impl Syntax for Sva {
    fn past(&self) -> Past {
        Past::Sampled
    }

    fn truth(&self, truth: bool) -> Spelling {
        Spelling::Constant(if truth { "1'b1" } else { "1'b0" }, Precedence::Tight)
    }

    /// What looks ahead is a property, and properties have connectives of their own.
    fn connective(&self, connective: Connective, node: &Expr) -> Spelling {
        if !has_future_operand(node) {
            return c_connective(connective);
        }
        match connective {
            Connective::Not => prefix("not "),
            Connective::And => infix("and"),
            Connective::Or => infix("or"),
            Connective::Xor => Spelling::Rewrite(rewrite::without_xor),
            Connective::Implies => infix("implies"),
            Connective::Iff => infix("iff"),
        }
    }

    fn value(&self, operator: ValueOperator) -> Spelling {
        use ValueOperator::*;
        match operator {
            Eq | Ne | Lt | Le | Gt | Ge | Neg | Add | Sub | Mul | Div | Mod | Choice => c_value(operator),
            Previous => Spelling::Call { open: "$past(", close: ")", precedence: Precedence::Tight },
        }
    }

    fn temporal(&self, modality: Modality, window: Option<Window>, node: &Expr) -> Spelling {
        use Modality::*;
        match (modality, window) {
            (Next, _) => prefix("nexttime "),
            (Eventually, None) => prefix("s_eventually "),
            (Eventually, Some(Window { from, to })) => prefix(format!("s_eventually [{from}:{to}] ")),
            (Always, None) => prefix("always "),
            (Always, Some(Window { from, to })) => prefix(format!("always [{from}:{to}] ")),
            (Until, None) => infix("s_until"),
            (Until, Some(window)) => bounded_until(window, node),
            (WeakUntil, _) => infix("until"),
            (Release, _) => {
                Spelling::Mixfix(vec![Piece::Operand(1), text(" until_with "), Piece::Operand(0)], Precedence::Loose)
            }
            (Yesterday, _) => yesterday(node),
            (WeakYesterday, _) => Spelling::Rewrite(rewrite::weak_yesterday_by_yesterday),
            (Once | Historically | Since | Triggered, _) => Spelling::Refuse,
        }
    }
}

/// A bounded until is a sequence, unless an operand is a property, which no sequence can hold.
fn bounded_until(Window { from, to }: Window, node: &Expr) -> Spelling {
    if has_future_operand(node) {
        return Spelling::Rewrite(rewrite::unrolled);
    }
    let repeats = text(format!(" [*{from}:{to}] ##1 "));
    Spelling::Mixfix(vec![text("strong("), Piece::Operand(0), repeats, Piece::Operand(1), text(")")], Precedence::Tight)
}

/// `$past` samples an expression, and cannot take a property.
fn yesterday(node: &Expr) -> Spelling {
    if has_future_operand(node) {
        Spelling::Refuse
    } else if node.args()[0].as_truth() == Some(true) {
        Spelling::Constant("!first_step", Precedence::Negation)
    } else {
        Spelling::Call { open: "!first_step && $past(", close: ")", precedence: Precedence::Loose }
    }
}
