//! One entry, elaborated.

use std::sync::Arc;

use specpat_engine::model::{Formula, Logic, Part};
use specpat_engine::source::Checked;

use super::condition::{Condition, Holes};
use super::demands::Names;
use super::example::{self, ExampleRun};
use super::premise::{Premise, Premises};
use crate::catalog::{self, Body, Entry, Forms};
use crate::pattern::Role;

/// A requirement or an assumption, with all that follows from how it is written.
#[derive(Debug)]
pub struct Requirement {
    entry: Arc<Entry>,
    forms: Forms<Formula>,
    conditions: Vec<Condition>,
    premises: Premises,
    examples: Vec<ExampleRun>,
}

impl Requirement {
    pub(super) fn of(entry: &Arc<Entry>, names: Names<'_>) -> Checked<Requirement> {
        let signature = names.signature;
        let typed = |condition: &catalog::Condition| match &condition.typed {
            Some(formula) => Ok(formula.clone()),
            None => signature.formula(&condition.inlined, condition.logic),
        };

        let mut conditions = Vec::new();
        let mut premises = Premises::default();
        let (ltl, ctl) = match &entry.body {
            Body::Pattern { shape, templates, conditions: written } => {
                for condition in written {
                    conditions.push(Condition {
                        role: templates.roles[&condition.hole],
                        written: condition.written.clone(),
                        formula: typed(condition)?,
                        hole: condition.hole.clone(),
                    });
                }
                let holes = Holes { signature, conditions: &conditions, span: entry.span };
                let ltl = templates.ltl.as_ref().map(|ltl| holes.fill(ltl, Logic::Ltl));
                let ctl = entry.forms.ctl.as_ref().and(templates.ctl.as_ref()).map(|ctl| holes.fill(ctl, Logic::Ctl));
                premises.add_pattern(shape, templates, holes, names)?;
                (ltl, ctl)
            }
            Body::Raw { ltl, ctl } => {
                let forms = (ltl.as_ref().map(typed).transpose()?, ctl.as_ref().map(typed).transpose()?);
                for form in ltl.iter().chain(ctl) {
                    premises.add_formula(&form.written, form.logic, names)?;
                }
                forms
            }
        };

        let mut examples = Vec::new();
        for written in &entry.examples {
            examples.push(example::elaborate(written, ltl.as_ref().expect("an entry with examples has an LTL form"))?);
        }

        let own_ctl = if ltl.is_none() || entry.forms.are_independent { ctl.as_ref() } else { None };
        let linear = ltl.iter().chain(own_ctl).filter_map(Formula::linear).reduce(|ltl, ctl| ltl.and(&ctl));
        let forms = Forms { ltl, ctl, linear, are_independent: entry.forms.are_independent };
        Ok(Requirement { entry: entry.clone(), forms, conditions, premises, examples })
    }

    pub(super) fn on_part(&self, part: &Part) -> Requirement {
        let Forms { ltl, ctl, linear, are_independent } = &self.forms;
        let [ltl, ctl, linear] = [ltl, ctl, linear].map(|form| form.as_ref().map(|formula| part.apply(formula)));
        let condition = |whole: &Condition| Condition { formula: part.apply(&whole.formula), ..whole.clone() };
        Requirement {
            entry: self.entry.clone(),
            forms: Forms { ltl, ctl, linear, are_independent: *are_independent },
            conditions: self.conditions.iter().map(condition).collect(),
            premises: self.premises.map(|formula| part.apply(formula)),
            examples: Vec::new(),
        }
    }

    /// Its forms, conditions and premises, which may each read a signal that the others do not.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let conditions = self.conditions.iter().map(|condition| &condition.formula);
        let premises = self.premises().iter().chain(self.branch_premises());
        let of_premises = premises.flat_map(|premise| premise.waiver.iter().chain([&premise.untested]));
        self.forms.ltl.iter().chain(&self.forms.ctl).chain(conditions).chain(of_premises)
    }

    /// The entry as it is written.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }

    /// Its formulas.
    pub fn forms(&self) -> &Forms<Formula> {
        &self.forms
    }

    /// The formulas that a model must meet. There are two only if they are independent, and the LTL one is then first.
    pub fn demands(&self) -> impl Iterator<Item = &Formula> {
        let Forms { ltl, ctl, are_independent, .. } = &self.forms;
        let ctl = if ltl.is_none() || *are_independent { ctl.as_ref() } else { None };
        ltl.iter().chain(ctl)
    }

    /// The conditions of its scope and its pattern. A raw formula has none.
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// Its first condition in this role.
    pub fn condition(&self, role: Role) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.role == role)
    }

    /// What runs must do to put it to the test: open its scope, fire its trigger and meet the left side of each
    /// implication. None of these has a waiver.
    pub fn premises(&self) -> &[Premise] {
        &self.premises.plain
    }

    /// The further premises that lie in a disjunction or a choice. Unlike its demands, one of these may be without a
    /// value, since it is parted from what guards it, as `a[i]` is in `i < 4 & a[i]`.
    pub fn branch_premises(&self) -> &[Premise] {
        &self.premises.in_branches
    }

    /// The runs that it says it accepts and rejects.
    pub fn examples(&self) -> &[ExampleRun] {
        &self.examples
    }
}
