//! English: one sentence for each entry.

use crate::export::backend::{Backend, Formulas};
use crate::export::context::{Context, Tool};
use crate::export::input::Item;
use crate::export::names::Naming;
use crate::export::output::{Compiled, Frame, one_line};
use crate::export::printer::Refusable;
use crate::export::target::TemporalLogic;
use crate::input::BadInput;

static TOOL: Tool =
    Tool { name: "English", logics: &[TemporalLogic::Ltl, TemporalLogic::Ctl], naming: Naming::PROPERTIES_ONLY };

pub struct English;

impl Backend for English {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn frame(&self, _: &mut Context) -> Result<Frame, BadInput> {
        Ok(Frame::Bare)
    }

    fn formulas(&self, item: &Item, _: &mut Context) -> Refusable<Formulas> {
        let sentence = |_| item.meaning.clone();
        Ok(Formulas { ltl: item.ltl.as_ref().map(sentence), ctl: item.ctl.as_ref().map(sentence) })
    }

    fn statement(&mut self, item: &Item, _: &Compiled, _: &mut Context) -> Refusable<String> {
        let role = if item.is_assumed { "(assumed) " } else { "" };
        Ok(format!("{}: {role}{}", one_line(&item.id), item.meaning))
    }
}
