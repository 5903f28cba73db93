//! Spot: one LTL formula to a line, with each condition as one proposition.

use specpat_engine::syntax::{Expr, Modality, Window};

use crate::export::backend::{Backend, Formulas};
use crate::export::context::{Context, Tool};
use crate::export::input::Item;
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame};
use crate::export::printer::Refusable;
use crate::export::rewrite;
use crate::export::spelling::{Connective, Precedence, Spelling, Syntax, ValueOperator, c_connective, infix};
use crate::export::target::TemporalLogic;
use crate::input::BadInput;

/// A proposition that is one of these words, in any case, needs quotes.
const KEYWORDS: [&str; 4] = ["true", "false", "xor", "first_match"];

static TOOL: Tool = Tool { name: "Spot", logics: &[TemporalLogic::Ltl], naming: Naming::PROPERTIES_ONLY };

pub struct Spot;

impl Backend for Spot {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn frame(&self, _: &mut Context) -> Result<Frame, BadInput> {
        Ok(Frame::commented("#"))
    }

    fn formulas(&self, item: &Item, context: &mut Context) -> Refusable<Formulas> {
        Formulas::linear(self, item, context)
    }

    fn statement(&mut self, item: &Item, _: &Compiled, context: &mut Context) -> Refusable<String> {
        context.state_linear(item, |context, obligation| context.print(self, obligation))
    }
}

impl Syntax for Spot {
    /// Spot would read `Fault` as `F(ault)` and `true` as a constant, so only plain lower-case names go unquoted.
    fn proposition(&self, condition: &Expr) -> Option<String> {
        let text = condition.to_string();
        let is_plain = text.starts_with(|letter: char| letter.is_ascii_lowercase())
            && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && !KEYWORDS.contains(&text.to_lowercase().as_str());
        if is_plain {
            return Some(text);
        }

        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
        Some(format!("\"{escaped}\""))
    }

    fn connective(&self, connective: Connective, _: &Expr) -> Spelling {
        match connective {
            Connective::Not => c_connective(connective),
            Connective::And => infix("&"),
            Connective::Or => infix("|"),
            Connective::Xor => infix("xor"),
            Connective::Implies => infix("->"),
            Connective::Iff => infix("<->"),
        }
    }

    /// Spot has no values. They occur only inside propositions.
    fn value(&self, _: ValueOperator) -> Spelling {
        Spelling::Refuse
    }

    fn temporal(&self, modality: Modality, window: Option<Window>, _: &Expr) -> Spelling {
        let bound = window.map_or_else(String::new, |Window { from, to }| format!("[{from}:{to}]"));
        let unary = |letter| Spelling::Prefix(format!("{letter}{bound} ").into(), Precedence::Tight);

        match (modality, window) {
            (Modality::Next, _) => unary("X"),
            (Modality::Eventually, _) => unary("F"),
            (Modality::Always, _) => unary("G"),
            (Modality::Until, None) => infix("U"),
            (Modality::Until, Some(_)) => Spelling::Rewrite(rewrite::unrolled),
            (Modality::Release, _) => infix("R"),
            (Modality::WeakUntil, _) => infix("W"),
            (
                Modality::Yesterday
                | Modality::WeakYesterday
                | Modality::Once
                | Modality::Historically
                | Modality::Since
                | Modality::Triggered,
                _,
            ) => Spelling::Refuse,
        }
    }
}
