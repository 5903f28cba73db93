//! Checks assignments, and merges those that several processes make to one variable.

use rustc_hash::FxHashMap;

use super::behaviour::Assignment;
use super::cycles::{ByVariable, cycles};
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

/// An assignment, and the number of the process that makes it.
struct Owned {
    assignment: Assignment,
    process: usize,
}

#[derive(Default)]
pub(super) struct Assignments {
    all: Vec<Owned>,
    /// The positions in `all` of each variable's assignments.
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
        // Both sides are resolved before either fails, so that the errors of both are reported.
        let left = resolver.meaning(target, place.scope);
        let right = resolver.meaning(value, place.scope);

        let mut pairs = vec![(left?, right?)];
        while let Some(pair) = pairs.pop() {
            let (left, right) = match pair {
                (Meaning::Array { cells: targets, .. }, Meaning::Array { cells: values, .. }) => {
                    if targets.len() != values.len() {
                        return resolver.fail(Diagnostic::new(span, "these arrays differ in size"));
                    }
                    resolver.repeat(targets.len() as u64, span)?;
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
        let clashes = |old: &&Owned| match (old.assignment.moment, new.moment) {
            (Moment::Init, Moment::Next) | (Moment::Next, Moment::Init) => false,
            (Moment::Next, Moment::Next) => old.process == process,
            (Moment::Init, Moment::Init) | (Moment::Always, _) | (_, Moment::Always) => true,
        };
        if let Some(Owned { assignment: old, .. }) = earlier.iter().map(|&at| &self.all[at]).find(clashes) {
            let name = &resolver.signature.variable(new.var).name;
            let help = (old.moment != new.moment)
                .then(|| format!("`{name} := ...` fixes the value in every state, so it takes no `init` or `next`"));
            let error = Diagnostic::new(new.span, format!("`{name}` is assigned twice")).maybe_help(help);
            return resolver.fail(error.related(old.span, "first assigned here"));
        }

        earlier.push(self.all.len());
        self.all.push(Owned { assignment: new, process });
        Ok(())
    }

    /// `running` has the condition for each process's turn, and is empty if there are no processes.
    pub fn finish(self, resolver: &mut Resolver<'_>, running: &[Expr]) -> Vec<Assignment> {
        self.refuse_cycles(resolver, running.len().max(1));
        if running.is_empty() {
            return self.all.into_iter().map(|owned| owned.assignment).collect();
        }

        let mut merged = Vec::new();
        for (at, Owned { assignment, .. }) in self.all.iter().enumerate() {
            if assignment.moment != Moment::Next {
                merged.push(assignment.clone());
            } else if self.next_assignments(assignment.var).next() == Some(at) {
                merged.push(self.interleaved(assignment, running));
            }
        }

        let steps: Vec<&Assignment> = merged.iter().filter(|found| found.moment != Moment::Init).collect();
        let circular = cycles(&resolver.signature, &steps, &ByVariable::default());
        for assignment in &mut merged {
            assignment.circular = assignment.moment != Moment::Init && circular.contains(&assignment.var);
        }
        merged
    }

    /// The positions in `all` of the assignments to `next(var)`.
    fn next_assignments(&self, var: VarId) -> impl Iterator<Item = usize> {
        self.by_variable[&var].iter().copied().filter(|&at| self.all[at].assignment.moment == Moment::Next)
    }

    /// One `case` for all processes that assign the variable of `first`. On any other's turn it keeps its value.
    fn interleaved(&self, first: &Assignment, running: &[Expr]) -> Assignment {
        let mut arms = Vec::new();
        for at in self.next_assignments(first.var) {
            let Owned { assignment, process } = &self.all[at];
            arms.extend([running[*process].clone(), assignment.value.clone()]);
        }
        arms.extend([Expr::leaf(Op::Bool(true), first.span), Expr::leaf(Op::Var(first.var), first.span)]);
        Assignment { value: first.value.beside(Op::Case, arms), ..first.clone() }
    }

    /// Looks for cycles among the assignments that act together: those of one process's step, or of the start.
    fn refuse_cycles(&self, resolver: &mut Resolver<'_>, processes: usize) {
        let mut groups: Vec<Vec<&Assignment>> = vec![Vec::new(); processes];
        let mut initial = Vec::new();
        let mut always = Vec::new();
        for Owned { assignment, process } in &self.all {
            match assignment.moment {
                Moment::Init => initial.push(assignment),
                Moment::Next => groups[*process].push(assignment),
                Moment::Always => always.push(assignment),
            }
        }

        // These act in every group. A cycle among them alone is looked for once, and not for each process.
        let background: ByVariable<'_> = always.iter().map(|&assignment| (assignment.var, assignment)).collect();
        groups[0].extend(always);
        groups.push(initial);

        for group in groups {
            let own: ByVariable<'_> = group.iter().map(|&assignment| (assignment.var, assignment)).collect();
            for var in cycles(&resolver.signature, &group, &background) {
                let span = own.get(&var).or(background.get(&var)).expect("a cycle runs through assignments").span;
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
