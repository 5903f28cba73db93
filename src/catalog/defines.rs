//! A catalog's own definitions.

use std::sync::Arc;

use indexmap::IndexMap;
use specpat_engine::source::{Diagnostic, deep};
use specpat_engine::syntax::ast::Name;
use specpat_engine::syntax::{Expr, Op};

/// Definitions that use each other twice can double a formula on every line.
const MAX_EXPANDED_SIZE: u64 = 2_000_000;

#[derive(Clone, Copy, Default)]
struct Facts {
    /// The number of nodes once it is written out.
    size: u64,
    /// It speaks of other steps, which a model's definitions cannot, so it is always written out.
    is_temporal: bool,
}

enum Progress {
    Waiting,
    Open,
    Known(Facts),
}

#[derive(Default)]
pub struct Defines(IndexMap<Arc<str>, (Name, Expr, Progress)>);

impl Defines {
    /// A circular definition is reported and made harmless.
    pub fn new(written: Vec<(Name, Expr)>, errors: &mut Vec<Diagnostic>) -> Defines {
        let mut defines = Defines::default();
        for (name, body) in written {
            let twice = |(first, ..): (Name, _, _)| {
                Diagnostic::new(name.span, format!("`{}` is defined twice", name.text))
                    .related(first.span, "first defined here")
            };
            errors.extend(defines.0.insert(name.text.clone(), (name.clone(), body, Progress::Waiting)).map(twice));
        }
        (0..defines.0.len()).for_each(|index| defines.settle(index, errors));
        defines
    }

    fn settle(&mut self, index: usize, errors: &mut Vec<Diagnostic>) {
        let (name, body, progress) = &mut self.0[index];
        match progress {
            Progress::Known(_) => return,
            Progress::Open => {
                errors.push(Diagnostic::new(name.span, format!("the definition of `{}` refers to itself", name.text)));
                (*body, *progress) = (body.beside(Op::Bool(true), []), Progress::Known(Facts::default()));
                return;
            }
            Progress::Waiting => *progress = Progress::Open,
        }
        let mut used = Vec::new();
        self.0[index].1.visit(&mut |part| used.extend(self.index_of(part)));
        used.into_iter().for_each(|other| deep(|| self.settle(other, errors)));
        self.0[index].2 = Progress::Known(self.facts(&self.0[index].1, false));
    }

    fn index_of(&self, expr: &Expr) -> Option<usize> {
        if let Op::Name(name) = expr.op() { self.0.get_index_of(name) } else { None }
    }

    pub fn has(&self, expr: &Expr) -> bool {
        self.index_of(expr).is_some()
    }

    fn facts(&self, expr: &Expr, only_temporal: bool) -> Facts {
        let mut all = Facts::default();
        expr.visit(&mut |part| {
            let own = match self.index_of(part).map(|index| &self.0[index].2) {
                Some(Progress::Known(facts)) if facts.is_temporal || !only_temporal => *facts,
                _ => Facts { size: 1, is_temporal: matches!(part.op(), Op::Temporal(_) | Op::Edge(_)) },
            };
            all = Facts { size: all.size.saturating_add(own.size), is_temporal: all.is_temporal || own.is_temporal };
        });
        all
    }

    fn is_temporal(&self, index: usize) -> bool {
        matches!(self.0[index].2, Progress::Known(Facts { is_temporal: true, .. }))
    }

    /// Those that can be added to a model.
    pub fn plain(&self) -> Vec<(Name, Expr)> {
        let plain = (0..self.0.len()).filter(|&index| !self.is_temporal(index));
        plain.map(|index| (self.0[index].0.clone(), self.0[index].1.clone())).collect()
    }

    /// The names of the others.
    pub fn temporal(&self) -> impl Iterator<Item = &Name> {
        (0..self.0.len()).filter(|&index| self.is_temporal(index)).map(|index| &self.0[index].0)
    }

    /// `expr` with every definition written out, so that it stands without the catalog.
    pub fn expanded(&self, expr: &Expr) -> Result<Expr, Box<Diagnostic>> {
        self.written_out(expr, false)
    }

    /// `expr` with only the definitions written out that no model can hold.
    pub(super) fn inlined(&self, expr: &Expr) -> Result<Expr, Box<Diagnostic>> {
        self.written_out(expr, true)
    }

    fn written_out(&self, expr: &Expr, only_temporal: bool) -> Result<Expr, Box<Diagnostic>> {
        fn replace(defines: &Defines, expr: &Expr, only_temporal: bool) -> Expr {
            expr.rewrite(&mut |node| match defines
                .index_of(&node)
                .filter(|&index| !only_temporal || defines.is_temporal(index))
            {
                Some(index) => deep(|| replace(defines, &defines.0[index].1, only_temporal)),
                None => node,
            })
        }
        if self.0.is_empty() {
            return Ok(expr.clone());
        }
        if self.facts(expr, only_temporal).size > MAX_EXPANDED_SIZE {
            let message = format!("with its definitions written out, this has more than {MAX_EXPANDED_SIZE} parts");
            return Err(Diagnostic::new(expr.span(), message).help("move the definitions into the model").into());
        }
        Ok(replace(self, expr, only_temporal))
    }
}
