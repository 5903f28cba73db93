//! Takes from a catalog all that an export needs. No backend looks at the catalog itself.

use specpat_engine::model::written_without_edges;
use specpat_engine::source::{Checked, Diagnostic, Sources, Span};
use specpat_engine::syntax::Expr;

use super::target::TemporalLogic;
use super::types::Types;
use crate::catalog::Catalog;
use crate::input::BadInput;
use crate::report::Verdict;
use crate::words::english::meaning;

/// A catalog as the backends see it.
pub struct Input {
    /// The name of the catalog's file.
    pub path: String,
    /// The assumptions, then the requirements.
    pub items: Vec<Item>,
    pub types: Types,
}

/// An assumption or a requirement. Its formulas have the catalog's definitions written out, and `Y` and `next` for edges.
pub struct Item {
    pub id: String,
    pub span: Span,
    pub text: Option<String>,
    pub tags: Vec<String>,
    pub source: Option<String>,
    pub expect: Verdict,
    pub meaning: String,
    pub is_assumed: bool,
    /// An assumption always has this form, since it becomes a premise.
    pub ltl: Option<Expr>,
    pub ctl: Option<Expr>,
    /// Whether the CTL form says something that the LTL form does not.
    pub needs_ctl: bool,
}

/// An export holds all its formulas as text.
const MAX_PARTS: u64 = 20_000_000;

fn refuse_if_too_large(catalog: &Catalog) -> Checked<()> {
    let mut parts = 0;
    for entry in catalog.entries() {
        for condition in entry.conditions() {
            // A condition that is too large by itself gets an error of its own.
            parts += catalog.defines.expanded_size(&condition.inlined).unwrap_or(0);
        }
        if parts > MAX_PARTS {
            let message = format!("with their definitions written out, the entries have more than {MAX_PARTS} parts");
            return Err(Diagnostic::new(entry.span, message).help("move the definitions into the model").into());
        }
    }
    Ok(())
}

impl Input {
    /// Reads the formulas in the logic `only`, or in both.
    pub fn read(
        catalog: &Catalog,
        only: Option<TemporalLogic>,
        tool_has_ctl: bool,
        sources: &Sources,
    ) -> Result<Input, BadInput> {
        refuse_if_too_large(catalog)?;

        let wants_ltl = only != Some(TemporalLogic::Ctl);
        let wants_ctl = only != Some(TemporalLogic::Ltl);
        // A CTL formula takes no premise, so under assumptions even a tool with CTL needs the linear reading of it.
        let needs_linear = !tool_has_ctl || (wants_ltl && !catalog.assumptions.is_empty());
        let signature = catalog.declared();
        let plain =
            |form: &Expr| written_without_edges(&catalog.defines.expanded(form)?, signature.map(|found| &**found));
        let expanded = |form: Option<&Expr>| -> Checked<Option<Expr>> { form.map(plain).transpose() };

        let items = BadInput::collect(catalog.entries().enumerate().map(|(position, entry)| {
            let is_assumed = position < catalog.assumptions.len();
            let forms = &entry.forms;
            let takes_linear = is_assumed || needs_linear;
            let mut ltl = if !wants_ltl && !is_assumed {
                None
            } else if takes_linear {
                forms.linear.as_ref()
            } else {
                forms.ltl.as_ref()
            };
            let mut ctl = if wants_ctl { forms.ctl.as_ref() } else { None };

            let ltl_says_all = ltl.is_some() && (!forms.are_independent || (takes_linear && forms.is_linear()));
            let needs_ctl = ctl.is_some() && !ltl_says_all;
            // A tool that could state just one of two forms gets neither, and so refuses the entry.
            if needs_ctl && forms.are_independent && !tool_has_ctl {
                ltl = None;
                ctl = None;
            }

            Ok(Item {
                id: entry.id.clone(),
                span: entry.span,
                text: entry.text.clone(),
                tags: entry.tags.clone(),
                source: entry.source.clone(),
                expect: entry.expect,
                meaning: meaning(entry),
                is_assumed,
                needs_ctl,
                ltl: expanded(ltl)?,
                ctl: expanded(ctl)?,
            })
        }))?;

        let path = sources.name(catalog.start.file).to_string();
        Ok(Input { path, items, types: Types(signature.cloned()) })
    }

    /// The formulas of all items, in order.
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        self.items.iter().flat_map(|item| item.ltl.iter().chain(&item.ctl))
    }
}
