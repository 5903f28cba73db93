//! A catalog's own definitions.

use indexmap::IndexMap;
use specpat_engine::source::{Checked, Diagnostic};
use specpat_engine::syntax::{Expr, Op};

use crate::stack::deep;

/// Definitions that use each other twice can double a formula on every line.
const MAX_EXPANDED_SIZE: u64 = 2_000_000;

/// A tree with some definitions written out. Each use of a definition shares its one tree.
#[derive(Clone)]
struct WrittenOut {
    expr: Expr,
    /// The number of nodes that it has when it is printed.
    size: u64,
}

enum Progress {
    Waiting,
    Open,
    Known {
        /// With every definition written out.
        expanded: WrittenOut,
        /// With those written out that speak of other steps, if it is one of them. No signature can hold these.
        inlined: Option<WrittenOut>,
    },
}

struct Define {
    body: Expr,
    progress: Progress,
}

/// Which definitions to write out.
#[derive(Clone, Copy)]
enum Which {
    All,
    Temporal,
}

/// The definitions by their names.
#[derive(Default)]
pub struct Defines(IndexMap<Expr, Define>);

impl Defines {
    /// Takes each name with its body. A circular definition is reported and made harmless.
    pub fn new(written: Vec<(Expr, Expr)>, errors: &mut Vec<Diagnostic>) -> Defines {
        let mut defines = Defines::default();
        for (name, body) in written {
            if let Some((first, _)) = defines.0.get_key_value(&name) {
                let error = Diagnostic::new(name.span(), format!("`{name}` is defined twice"));
                errors.push(error.related(first.span(), "first defined here"));
            }
            defines.0.insert(name, Define { body, progress: Progress::Waiting });
        }
        for index in 0..defines.0.len() {
            defines.settle(index, errors);
        }
        defines
    }

    fn settle(&mut self, index: usize, errors: &mut Vec<Diagnostic>) {
        let (name, define) = self.0.get_index_mut(index).expect("this is the index of a definition");
        match define.progress {
            Progress::Known { .. } => return,
            Progress::Waiting => define.progress = Progress::Open,
            Progress::Open => {
                errors.push(Diagnostic::new(name.span(), format!("the definition of `{name}` refers to itself")));
                define.body = define.body.truth(true);
            }
        }

        let used: Vec<usize> = self.0[index].body.parts().filter_map(|part| self.0.get_index_of(part)).collect();
        for other in used {
            deep(|| self.settle(other, errors));
        }

        let body = &self.0[index].body;
        let expanded = self.write_out(body, Which::All);
        let is_temporal = expanded.expr.is_temporal() || expanded.expr.has_edge();
        let inlined = is_temporal.then(|| self.write_out(body, Which::Temporal));
        self.0[index].progress = Progress::Known { expanded, inlined };
    }

    fn replacement(&self, name: &Expr, which: Which) -> Option<&WrittenOut> {
        let Progress::Known { expanded, inlined } = &self.0.get(name)?.progress else { return None };
        match which {
            Which::All => Some(expanded),
            Which::Temporal => inlined.as_ref(),
        }
    }

    fn write_out(&self, expr: &Expr, which: Which) -> WrittenOut {
        expr.fold(&mut |node, args: &[WrittenOut]| {
            if let Op::Name(_) = node.op()
                && let Some(body) = self.replacement(node, which)
            {
                return body.clone();
            }
            let size = args.iter().fold(1, |size: u64, arg| size.saturating_add(arg.size));
            WrittenOut { expr: node.with_args(args.iter().map(|arg| arg.expr.clone())), size }
        })
    }

    fn within_limit(&self, expr: &Expr, which: Which) -> Checked<Expr> {
        if self.0.is_empty() {
            return Ok(expr.clone());
        }
        let written_out = self.write_out(expr, which);
        if written_out.size > MAX_EXPANDED_SIZE {
            let message = format!("with its definitions written out, this has more than {MAX_EXPANDED_SIZE} parts");
            return Err(Diagnostic::new(expr.span(), message).help("move the definitions into the model").into());
        }
        Ok(written_out.expr)
    }

    /// The parts of `expr` with every definition written out, unless it is too large to be written out at all.
    pub fn expanded_size(&self, expr: &Expr) -> Option<u64> {
        Some(self.write_out(expr, Which::All).size).filter(|&size| size <= MAX_EXPANDED_SIZE)
    }

    pub fn has(&self, name: &Expr) -> bool {
        self.0.contains_key(name)
    }

    /// The body of the definition that `expr` merely names, or else `expr`.
    pub fn unfolded<'a>(&'a self, mut expr: &'a Expr) -> &'a Expr {
        while let Some(define) = self.0.get(expr) {
            expr = &define.body;
        }
        expr
    }

    /// The names and bodies of those that can be added to a signature.
    pub fn plain(&self) -> Vec<(Expr, Expr)> {
        let plain = self.0.iter().filter(|(name, _)| self.replacement(name, Which::Temporal).is_none());
        plain.map(|(name, define)| (name.clone(), define.body.clone())).collect()
    }

    /// The names of the others, which speak of other steps.
    pub fn temporal(&self) -> impl Iterator<Item = &Expr> {
        self.0.keys().filter(|name| self.replacement(name, Which::Temporal).is_some())
    }

    /// `expr` with every definition written out, so that it stands without the catalog.
    pub fn expanded(&self, expr: &Expr) -> Checked<Expr> {
        self.within_limit(expr, Which::All)
    }

    /// As [`Defines::expanded`], of any size. Its subtrees are shared, so it can be searched but not printed.
    pub fn written_out(&self, expr: &Expr) -> Expr {
        self.write_out(expr, Which::All).expr
    }

    /// `expr` with only the definitions written out that no signature can hold.
    pub fn inlined(&self, expr: &Expr) -> Checked<Expr> {
        self.within_limit(expr, Which::Temporal)
    }
}
