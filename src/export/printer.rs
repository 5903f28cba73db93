//! The one walk over a formula. Each operator is spelled, rewritten to an equivalent, or refused.

use specpat_engine::model::{Model, Type, Uses};
use specpat_engine::source::deep;
use specpat_engine::syntax::{Edge, Expr, Modality, Op, Quantifier, Temporal, infix_spelling};

use super::names::{Names, is_name};
use super::rewrite::{self, MAX_UNROLLED, looks_ahead, reads_next};
use super::tables::Table;
use crate::catalog::values_of;

/// Comparing two steps may take at most this many cases in one formula.
const MAX_CASES: usize = 256;
const MAX_LENGTH: usize = 16_000_000;

/// A formula, or why the dialect cannot say it.
pub type Printed<T = String> = Result<T, String>;

pub struct Printer<'a> {
    pub table: &'static Table,
    pub names: Names,
    /// Knows the types of the names, if anything does.
    pub model: Option<&'a mut Model>,
    /// Whether the last formula needed the operator `X`.
    pub has_next: bool,
    out: String,
}

/// Where a node stands, which decides whether it needs parentheses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Bare,
    /// Under a connective or a temporal operator.
    Formula,
    Negated,
    Value,
}

fn key(node: &Expr) -> String {
    let key = match node.op() {
        Op::Bool(_) => return node.to_string(),
        Op::Not => "!",
        Op::Neg => "neg",
        Op::Ite => "?:",
        Op::Edge(Edge::Prev) => "prev",
        Op::Temporal(Temporal { quantifier: Some(found), .. }) => {
            if *found == Quantifier::All {
                "A"
            } else {
                "E"
            }
        }
        Op::Temporal(Temporal { modality: Modality::Yesterday, .. }) if *node.args()[0].op() == Op::Bool(true) => {
            "Y TRUE"
        }
        Op::Temporal(Temporal { modality, window: Some(_), .. }) => return format!("{}[]", modality.letter()),
        Op::Temporal(found) => found.modality.letter(),
        op => infix_spelling(op).unwrap_or("?"),
    };
    key.to_string()
}

impl<'a> Printer<'a> {
    pub fn new(table: &'static Table, names: Names, model: Option<&'a mut Model>) -> Printer<'a> {
        Printer { table, names, model, has_next: false, out: String::new() }
    }

    /// The type of a name, and whether it is a constant.
    pub fn type_of(&mut self, expr: &Expr) -> Option<(Type, bool)> {
        self.model.as_mut()?.expression(expr).ok().map(|(_, ty, uses)| (ty, uses == Uses::NOTHING))
    }

    /// The formula with as little of the past in it as the dialect needs.
    pub fn prepared(&mut self, formula: &Expr) -> Expr {
        match (self.table.spelling("Y"), self.table.spelling("prev")) {
            (None, _) => {
                let (formula, mut room) =
                    (rewrite::without_yesterday(formula).unwrap_or_else(|| formula.clone()), MAX_CASES);
                rewrite::without_next(&formula, &mut |variable| {
                    let values = values_of(self.model.as_mut()?, variable, room)?;
                    room -= values.len();
                    values.iter().for_each(|value| self.names.admit(value));
                    Some(values)
                })
            }
            (_, Some(_)) => rewrite::sampled(formula, &mut |part| {
                self.type_of(part).map_or(!part.any(&|op| matches!(op, Op::Name(_))), |found| found.1)
            }),
            _ => formula.clone(),
        }
    }

    pub fn print(&mut self, formula: &Expr) -> Printed {
        let formula = self.prepared(formula);
        self.has_next = false;
        let outcome = self.node(&formula, Slot::Bare, true);
        let text = std::mem::take(&mut self.out);
        outcome.map(|()| text)
    }

    fn refusal(&self, node: &Expr) -> String {
        let what = match node.op() {
            Op::Temporal(found) if found.modality.is_past() => "look back like this".to_string(),
            Op::Temporal(Temporal { window: Some(_), .. }) => {
                format!("express this bound, and one over {MAX_UNROLLED} is not written out")
            }
            _ if reads_next(node) => "compare the values of two steps".to_string(),
            _ => format!("express `{}`", node.to_string().chars().take(80).collect::<String>()),
        };
        format!("{} cannot {what}", self.table.tool)
    }

    /// Words wrap around, and each target would do that differently.
    fn computes_with_words(&mut self, node: &Expr) -> bool {
        let is_harmless =
            matches!(node.op(), Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::In | Op::Edge(_));
        let mut is_word = |arg: &Expr| match arg.op() {
            Op::Word(_) => true,
            _ => {
                (is_name(arg) || matches!(arg.op(), Op::Edge(_)))
                    && matches!(
                        self.type_of(arg.args().first().filter(|_| !is_name(arg)).unwrap_or(arg)),
                        Some((Type::Word { .. }, _))
                    )
            }
        };
        !is_harmless && node.args().iter().any(&mut is_word)
    }

    /// Prints what needs no table. Returns whether `node` is such a thing.
    fn leaf(&mut self, node: &Expr) -> Printed<bool> {
        let is_formula = node.op().is_connective() || node.is_temporal() || matches!(node.op(), Op::Bool(_));
        let text = match (self.table.proposition, node.op()) {
            (Some(quote), _) if self.table.spelling("TRUE").is_none() && !node.is_temporal() => {
                quote(&node.to_string())
            }
            (Some(_), _) if is_formula => return Ok(false),
            (Some(_), _) if reads_next(node) => return Err(self.refusal(node)),
            (Some(quote), _) => quote(&node.to_string()),
            (_, Op::Int(number)) if i32::try_from(*number).is_ok() => {
                if *number < 0 {
                    format!("({number})")
                } else {
                    number.to_string()
                }
            }
            (_, Op::Word(word)) if !word.is_negative() && word.bits.bits() < 32 => word.bits.to_string(),
            _ if let Some(name) = self.names.signals.get(node) => name.clone(),
            (_, Op::Index) if self.table.has_arrays => return self.spell("{_0}[{_1}]", node, false).map(|()| true),
            (_, Op::Field(field)) if self.table.has_fields => {
                return self.spell(&format!("{{_0}}.{field}"), node, false).map(|()| true);
            }
            _ => return Ok(false),
        };
        self.out += &text;
        Ok(true)
    }

    fn node(&mut self, node: &Expr, slot: Slot, is_formula: bool) -> Printed<()> {
        if self.out.len() > MAX_LENGTH {
            return Err(format!(
                "for {} this formula would be longer than {} MB",
                self.table.tool,
                MAX_LENGTH / 1_000_000
            ));
        }
        if self.leaf(node)? {
            return Ok(());
        }
        let joins_truths = is_formula && (node.op().is_connective() || node.is_temporal());
        if self.table.proposition.is_none() && !joins_truths && self.computes_with_words(node) {
            return Err(format!("{} does not compute with words as SMV does", self.table.tool));
        }
        if is_formula
            && !node.op().is_connective()
            && !node.is_temporal()
            && self.table.spelling("?:").is_none()
            && let Some(cases) = rewrite::split_choice(node)
        {
            return deep(|| self.node(&cases, slot, true));
        }
        let key = key(node);
        let ahead = self.table.spelling(&format!("t{key}")).filter(|_| node.args().iter().any(looks_ahead));
        let Some(layout) = ahead.or_else(|| self.table.spelling(&key)).filter(|layout| !layout.is_empty()) else {
            let rewritten = rewrite::once(node, is_formula).ok_or_else(|| self.refusal(node))?;
            return deep(|| self.node(&rewritten, slot, is_formula));
        };
        self.has_next |= key == "X";
        let is_infix = layout.starts_with('{') || layout.contains(" && ");
        let wraps = match slot {
            Slot::Bare => false,
            _ if is_infix => true,
            _ if layout.starts_with('!') => slot != Slot::Formula,
            _ if node.args().is_empty() || layout.ends_with([']', ')']) => false,
            _ => self.table.has_loose_prefixes,
        };
        self.out += if wraps { "(" } else { "" };
        match *node.op() {
            Op::Temporal(found) if found.quantifier.is_some() => {
                let path =
                    node.beside(Op::Temporal(Temporal { quantifier: None, ..found }), node.args().iter().cloned());
                self.spell(layout, &node.beside(node.op().clone(), [path]), true)
            }
            ref op => self.spell(layout, node, op.is_connective() || matches!(op, Op::Temporal(_))),
        }?;
        self.out += if wraps { ")" } else { "" };
        Ok(())
    }

    fn spell(&mut self, layout: &str, node: &Expr, has_formulas: bool) -> Printed<()> {
        let (args, window) = (node.args(), if let Op::Temporal(found) = node.op() { found.window } else { None });
        let slot = if *node.op() == Op::Not {
            Slot::Negated
        } else if has_formulas {
            Slot::Formula
        } else {
            Slot::Value
        };
        if let Op::And | Op::Or = node.op() {
            return args.iter().enumerate().try_for_each(|(at, arg)| {
                self.out += if at > 0 { &layout[3..layout.len() - 3] } else { "" };
                deep(|| self.node(arg, slot, true))
            });
        }
        for (at, piece) in layout.split(['{', '}']).enumerate() {
            match (at % 2, piece, window) {
                (0, text, _) => self.out += text,
                (_, "from", Some(window)) => self.out += &window.from.to_string(),
                (_, "to", Some(window)) => self.out += &window.to.to_string(),
                (_, operand, _) => {
                    let arg = &args[operand.trim_start_matches('_').parse().unwrap_or(0)];
                    deep(|| self.node(arg, if operand.starts_with('_') { Slot::Bare } else { slot }, has_formulas))?;
                }
            }
        }
        Ok(())
    }
}
