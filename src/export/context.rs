//! What a backend works with: the catalog, the names given so far, the assumptions and the printer.

use specpat_engine::syntax::{Expr, Op};

use super::input::{Input, Item};
use super::names::{Names, Naming};
use super::past;
use super::printer::{Printed, Printer, Refusable};
use super::spelling::{Past, Syntax};
use super::target::TemporalLogic;

/// The fixed facts about a target.
pub struct Tool {
    /// What messages call it.
    pub name: &'static str,
    pub logics: &'static [TemporalLogic],
    pub naming: Naming,
}

impl Tool {
    pub fn has(&self, logic: TemporalLogic) -> bool {
        self.logics.contains(&logic)
    }
}

/// The state of one export.
pub struct Context<'a> {
    pub input: &'a Input,
    pub names: Names,
    tool: &'static Tool,
    /// The conjunction of the assumptions, if there are any.
    premise: Option<Expr>,
}

impl<'a> Context<'a> {
    pub fn new(input: &'a Input, tool: &'static Tool) -> Context<'a> {
        let assumptions = input.items.iter().filter(|item| item.is_assumed);
        let assumed: Vec<Expr> =
            assumptions.map(|item| item.ltl.clone().expect("an assumption has an LTL form")).collect();
        let premise = match &assumed[..] {
            [] => None,
            [only] => Some(only.clone()),
            [first, ..] => Some(first.beside(Op::And, assumed.clone())),
        };

        Context { input, names: Names::new(&tool.naming, input.formulas()), tool, premise }
    }

    /// The formula with no more of the past in it than `syntax` can say.
    pub fn prepared(&mut self, syntax: &dyn Syntax, formula: &Expr) -> Expr {
        match syntax.past() {
            Past::Eliminated => past::eliminated(formula, &self.input.types, &mut self.names),
            Past::Sampled => past::sampled(formula, &self.input.types),
        }
    }

    /// The text of a formula, and what it took to write it.
    pub fn printed(&mut self, syntax: &dyn Syntax, formula: &Expr) -> Refusable<Printed> {
        let formula = self.prepared(syntax, formula);
        Printer::new(self.tool.name, syntax, &self.names, &self.input.types).print(&formula)
    }

    /// The text of a formula.
    pub fn print(&mut self, syntax: &dyn Syntax, formula: &Expr) -> Refusable<String> {
        Ok(self.printed(syntax, formula)?.text)
    }

    pub fn has_assumptions(&self) -> bool {
        self.premise.is_some()
    }

    /// The LTL formula that a tool must prove for `item`, with the assumptions as its premise. An assumption has none.
    pub fn obligation(&self, item: &Item) -> Option<Expr> {
        if item.is_assumed {
            return None;
        }
        let ltl = item.ltl.as_ref()?;
        match &self.premise {
            Some(premise) => Some(premise.implies(ltl)),
            None => Some(ltl.clone()),
        }
    }

    /// Refuses a requirement that needs its CTL form, if there are assumptions.
    pub fn check_ctl(&self, item: &Item) -> Refusable<()> {
        if item.needs_ctl && !item.is_assumed && self.has_assumptions() {
            return Err("a CTL formula cannot take the assumptions".to_string());
        }
        Ok(())
    }

    /// Refuses a requirement that only CTL can say.
    pub fn check_linear(&self, item: &Item) -> Refusable<()> {
        if item.needs_ctl && item.ltl.is_none() {
            self.check_ctl(item)?;
            return Err(format!("it speaks of several runs at once, and {} has no CTL", self.tool.name));
        }
        Ok(())
    }

    /// The statement for a target with only LTL and no way to assume. `state` makes it from the item's obligation.
    pub fn state_linear(
        &mut self,
        item: &Item,
        state: impl FnOnce(&mut Self, &Expr) -> Refusable<String>,
    ) -> Refusable<String> {
        self.check_linear(item)?;
        match self.obligation(item) {
            Some(obligation) => state(self, &obligation),
            None => Ok(String::new()),
        }
    }
}
