//! Checks assignments, and merges those that several processes make to one variable.

use rustc_hash::FxHashMap;

use super::behaviour::Assignment;
use super::cycles::cycles;
use super::names::{EntryId, MAIN, Meaning};
use super::resolve::{Resolved, Resolver};
use super::term::Uses;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{Moment, Role};
use crate::syntax::{Expr, Op, VarId};

/// Where an item stands: its instance, and the number of the process that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub scope: EntryId,
    pub process: usize,
}

impl Place {
    pub const MAIN: Place = Place { scope: MAIN, process: 0 };
}

#[derive(Default)]
pub(super) struct Assignments {
    /// Each with the number of its process.
    all: Vec<(Assignment, usize)>,
    by_variable: FxHashMap<VarId, Vec<usize>>,
}

impl Assignments {
    pub fn add(
        &mut self,
        resolver: &mut Resolver<'_>,
        target: &Expr,
        moment: Moment,
        value: &Expr,
        span: Span,
        place: Place,
    ) -> Resolved<()> {
        let (left, right) = (resolver.meaning(target, place.scope), resolver.meaning(value, place.scope));
        let mut pairs = vec![(left?, right?)];
        while let Some(pair) = pairs.pop() {
            let (left, right) = match pair {
                (Meaning::Array { cells: targets, .. }, Meaning::Array { cells: values, .. }) => {
                    if targets.len() != values.len() {
                        return resolver.fail(Diagnostic::new(span, "these arrays differ in size"));
                    }
                    pairs.extend(targets.iter().cloned().zip(values.iter().cloned()).rev());
                    continue;
                }
                (left, right) => (resolver.as_scalar(left, target)?, resolver.as_scalar(right, value)?),
            };
            let var = assignable(resolver, &left.expr, target, moment)?;
            if !left.ty.accepts(right.ty) {
                return resolver.mismatch(&right, &format!("{} for `{target}`", left.ty), Some(left.ty));
            }
            match moment {
                Moment::Next => resolver.allow(&right, Uses::MOVE, "an assignment")?,
                Moment::Init => resolver.allow(&right, Uses::NOTHING, "an initial value")?,
                Moment::Always => resolver.allow(&right, Uses::NOTHING, "an assignment of the current value")?,
            }
            self.record(resolver, Assignment { var, moment, value: right.expr, span, circular: false }, place.process)?;
        }
        Ok(())
    }

    fn record(&mut self, resolver: &mut Resolver<'_>, new: Assignment, process: usize) -> Resolved<()> {
        let earlier = self.by_variable.entry(new.var).or_default();
        let clash = earlier.iter().map(|&at| &self.all[at]).find(|(old, owner)| match (old.moment, new.moment) {
            (Moment::Init, Moment::Next) | (Moment::Next, Moment::Init) => false,
            (Moment::Next, Moment::Next) => *owner == process,
            _ => true,
        });
        if let Some((old, _)) = clash {
            let name = &resolver.signature.variable(new.var).name;
            let help = (old.moment != new.moment)
                .then(|| format!("`{name} := ...` fixes the value in every state, so it takes no `init` or `next`"));
            let error = Diagnostic::new(new.span, format!("`{name}` is assigned twice")).maybe_help(help);
            return resolver.fail(error.related(old.span, "first assigned here"));
        }
        earlier.push(self.all.len());
        self.all.push((new, process));
        Ok(())
    }

    /// `running` has the condition for each process's turn, and is empty if there are no processes.
    pub fn finish(self, resolver: &mut Resolver<'_>, running: &[Expr]) -> Vec<Assignment> {
        self.refuse_cycles(resolver, running.len().max(1));
        let mut merged = Vec::new();
        for (at, (assignment, _)) in self.all.iter().enumerate() {
            let moves =
                || self.by_variable[&assignment.var].iter().filter(|&&at| self.all[at].0.moment == Moment::Next);
            if assignment.moment != Moment::Next || running.is_empty() {
                merged.push(assignment.clone());
            } else if moves().next() == Some(&at) {
                let leaf = |op| Expr::leaf(op, assignment.span);
                let arms = moves().flat_map(|&at| [running[self.all[at].1].clone(), self.all[at].0.value.clone()]);
                let arms = arms.chain([leaf(Op::Bool(true)), leaf(Op::Var(assignment.var))]);
                merged.push(Assignment { value: assignment.value.beside(Op::Case, arms), ..assignment.clone() });
            }
        }
        if !running.is_empty() {
            let steps: Vec<&Assignment> = merged.iter().filter(|found| found.moment != Moment::Init).collect();
            let circular = cycles(&resolver.signature, &steps);
            for assignment in &mut merged {
                assignment.circular = assignment.moment != Moment::Init && circular.contains(&assignment.var);
            }
        }
        merged
    }

    fn refuse_cycles(&self, resolver: &mut Resolver<'_>, processes: usize) {
        let mut groups: Vec<Vec<&Assignment>> = vec![Vec::new(); processes + 1];
        let mut always = Vec::new();
        for (assignment, process) in &self.all {
            match assignment.moment {
                Moment::Init => groups[processes].push(assignment),
                Moment::Next => groups[*process].push(assignment),
                Moment::Always => always.push(assignment),
            }
        }
        for mut group in groups {
            group.extend(&always);
            for var in cycles(&resolver.signature, &group) {
                let span = group.iter().find(|found| found.var == var).map_or(Span::default(), |found| found.span);
                let name = &resolver.signature.variable(var).name;
                let error =
                    Diagnostic::new(span, format!("circular assignment: the value of `{name}` depends on itself"));
                resolver.errors.push(error.help("break the circle with a `next` that reads only current values"));
            }
        }
    }
}

fn assignable(resolver: &mut Resolver<'_>, left: &Expr, written: &Expr, moment: Moment) -> Resolved<VarId> {
    let (problem, help) = match *left.op() {
        Op::Var(var) => match resolver.signature.variable(var).role {
            Role::Input => ("is an input", Some("constrain it with TRANS, or declare it in VAR")),
            Role::Frozen if moment != Moment::Init => ("is frozen", Some("a FROZENVAR takes only `init`")),
            _ => return Ok(var),
        },
        Op::Cell { .. } => (
            "has an index that is not a constant within the array",
            Some("assign each cell: `next(a[0]) := case i = 0 : ...; TRUE : a[0]; esac`"),
        ),
        _ => ("is not a variable", None),
    };
    resolver.fail(
        Diagnostic::new(written.span(), format!("`{written}` {problem}, so it cannot be assigned")).maybe_help(help),
    )
}
