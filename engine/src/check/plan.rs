//! Turns queries into tasks, and groups those with similar cones into one view so that they share its search.

use super::{Checker, Lowered};
use crate::budget::{Searched, Stop};
use crate::circuit::{Formulas, Lit, PathId, System, Tree, TreeId, Walker};
use crate::reduce::{Cone, Cones};
use crate::search::{Evidence, Goal, Linear, Task, View};
use crate::temporal::{Monitor, as_path, as_tree};

const GUESSED: Stop = Stop::Unsupported(
    "this CTL formula speaks of several runs, and whether a run meets the assumptions cannot be told step by step",
);

#[derive(Default)]
pub(super) struct Planner {
    pub views: Vec<View>,
    /// The cone of each view that further tasks may join.
    open: Vec<(usize, Cone)>,
    /// Queries that have been prepared, and so are likely to be asked.
    pub expected: Vec<Lowered>,
}

impl Planner {
    pub fn forget(&mut self) {
        (self.views, self.open) = Default::default();
    }
}

/// A task whose view has yet to be chosen.
pub(super) struct Request {
    goal: Goal,
    linear: Option<Linear>,
    /// A monitor that the goal is about, which makes the view the task's own.
    product: Option<System>,
    reads: Vec<Lit>,
    fairness: bool,
}

impl Request {
    pub fn about_states(goal: Goal, reads: Vec<Lit>) -> Request {
        Request { goal, linear: None, product: None, reads, fairness: false }
    }
}

fn atoms(formulas: &Formulas, lowered: Lowered) -> Vec<Lit> {
    match lowered {
        Lowered::Invariant { bad } => vec![bad],
        Lowered::Ltl { fails, over_states, .. } => formulas.path_atoms(over_states.unwrap_or(fails)),
        Lowered::Ctl { fails } => formulas.tree_atoms(fails),
        Lowered::Distance { from, to, .. } => [formulas.tree_atoms(from), formulas.tree_atoms(to)].concat(),
    }
}

/// Whether a task with the cone `own` would rather share a search of `shared` than have its own.
/// A larger cone can be far harder, and the fewer `queries` there are, the less sharing can save.
fn is_close(own: &Cone, shared: usize, queries: usize) -> bool {
    let own = own.count_ones(..);
    shared <= own + own * queries.min(5) / 10 + 6
}

impl Checker {
    fn all_fair(&self) -> bool {
        self.runs.never_end && !self.system.has_fairness()
    }

    pub(super) fn plan(&mut self, queries: impl Iterator<Item = Lowered>, evidence: Evidence) -> Vec<Searched<Task>> {
        let requests = queries.map(|lowered| self.request(lowered, evidence)).collect();
        self.place(requests, evidence)
    }

    pub(super) fn request_fair_path(&mut self) -> Request {
        let anything = self.formulas.tree(&mut self.aig, Tree::Atom(Lit::TRUE));
        Request {
            goal: Goal::Start(anything),
            linear: Some(Linear::default()),
            product: None,
            reads: Vec::new(),
            fairness: true,
        }
    }

    fn request(&mut self, lowered: Lowered, evidence: Evidence) -> Searched<Request> {
        self.runs.obstacle.clone().map_or(Ok(()), Err)?;
        let reads = atoms(&self.formulas, lowered);
        let (tree, path) = match lowered {
            Lowered::Invariant { bad } => return Ok(Request::about_states(Goal::Reach(bad), reads)),
            Lowered::Distance { from, to, longest } => {
                return Ok(Request {
                    fairness: true,
                    ..Request::about_states(Goal::Distance { from, to, longest }, reads)
                });
            }
            Lowered::Ctl { fails } => (Some(fails), as_path(&mut self.aig, &mut self.formulas, fails)),
            Lowered::Ltl { fails, over_states, .. } => {
                let fails = over_states.unwrap_or(fails);
                let mut walker = Walker::default();
                let is_about_states = !reads.iter().any(|&atom| walker.reads_step(&self.aig, atom));
                (is_about_states.then(|| as_tree(&mut self.aig, &mut self.formulas, fails)).flatten(), Some(fails))
            }
        };
        if path.is_none() && self.runs.are_guessed {
            return Err(GUESSED);
        }
        Ok(self.request_run(tree, path, reads, evidence))
    }

    /// The search for a fair run. `tree` and `path` say the same, each in the form that some engines take.
    pub(super) fn request_run(
        &mut self,
        tree: Option<TreeId>,
        path: Option<PathId>,
        reads: Vec<Lit>,
        evidence: Evidence,
    ) -> Request {
        // Where every state has a fair continuation, the search may stop at the first state that shows the failure.
        let (done_suffices, may_stop) = (self.all_fair(), self.all_fair() && evidence != Evidence::Lasso);
        let bad =
            tree.and_then(|tree| self.formulas.as_eventually(tree)).and_then(|goal| self.formulas.tree_atom(goal));
        if let Some(bad) = bad.filter(|_| may_stop) {
            return Request::about_states(Goal::Reach(bad), reads);
        }
        let mut linear = path.map(|path| {
            let Monitor { system, done, always_finishes, .. } = Monitor::new(&mut self.aig, &self.formulas, path);
            Linear { monitor: system, done, always_finishes, done_suffices }
        });
        let (None, Some(own)) = (tree, &mut linear) else {
            let goal = tree.map_or(Goal::Reach(Lit::FALSE), Goal::Start);
            return Request { goal, linear, product: None, reads, fairness: true };
        };
        let mut grow = |tree| self.formulas.tree(&mut self.aig, tree);
        let (anything, done) = (grow(Tree::Atom(Lit::TRUE)), grow(Tree::Atom(own.done)));
        let finishes = grow(Tree::Until(anything, done));
        let goal = match own.always_finishes {
            true if may_stop => Goal::Reach(own.done),
            true => Goal::Start(finishes),
            false => Goal::Start(anything),
        };
        let product = Some(std::mem::take(&mut own.monitor));
        Request { goal, linear, product, reads, fairness: true }
    }

    /// Gives each request a view.
    pub(super) fn place(&mut self, requests: Vec<Searched<Request>>, evidence: Evidence) -> Vec<Searched<Task>> {
        if requests.is_empty() {
            return Vec::new();
        }
        let all_fair = self.all_fair();
        let mut cones = Cones::new(&self.aig, &self.system);
        let bases = [false, true].map(|fairness| cones.of_constraints(fairness));
        let Planner { views, open, expected } = &mut self.planner;
        let is_close = |own: &Cone, shared| is_close(own, shared, expected.len());
        let mut likely: Option<Vec<Cone>> = None;
        let mut place = |Request { goal, linear, product, reads, fairness }| {
            let mut cone = cones.grown(&bases[usize::from(fairness)], reads);
            let task = |view| Task { view, goal, evidence, linear, all_fair: all_fair && product.is_none() };
            if let Some(monitor) = &product {
                let mut system = cones.part(&cone, true);
                system.extend(monitor);
                views.push(View { system, is_shared: false });
                return task(views.len() - 1);
            }
            let fits =
                open.iter().filter(|(_, shared)| cone.is_subset(shared) && is_close(&cone, shared.count_ones(..)));
            if let Some(&(view, _)) = fits.min_by_key(|(_, shared)| shared.count_ones(..)) {
                return task(view);
            }
            let own = cone.clone();
            let cone_of = |&lowered| {
                cones.grown(
                    &bases[usize::from(!matches!(lowered, Lowered::Invariant { .. }))],
                    atoms(&self.formulas, lowered),
                )
            };
            let largest_first = || {
                let mut cones: Vec<Cone> = expected.iter().map(cone_of).collect();
                cones.sort_by_key(|cone| std::cmp::Reverse(cone.count_ones(..)));
                cones
            };
            for other in likely.get_or_insert_with(largest_first).iter() {
                let merged = cone.union_count(other);
                if is_close(&own, merged) && is_close(other, merged) {
                    cone.union_with(other);
                }
            }
            views.push(View { system: cones.part(&cone, bases[1].is_subset(&cone)), is_shared: true });
            open.push((views.len() - 1, cone));
            task(views.len() - 1)
        };
        requests.into_iter().map(|request| request.map(&mut place)).collect()
    }

    /// Counting needs all of the model's own latches, and no others.
    pub(super) fn plan_count(&mut self, diameter: bool) -> Task {
        let mut cone = Cone::with_capacity(self.system.latches.len());
        cone.insert_range(..self.own_latches);
        let Planner { views, open, .. } = &mut self.planner;
        let view =
            open.iter().find(|(_, shared)| shared.ones().eq(cone.ones())).map(|&(view, _)| view).unwrap_or_else(|| {
                let mut cones = Cones::new(&self.aig, &self.system);
                let fairness = cones.of_constraints(true).is_subset(&cone);
                views.push(View { system: cones.part(&cone, fairness), is_shared: true });
                open.push((views.len() - 1, cone));
                views.len() - 1
            });
        Task { view, goal: Goal::Count { diameter }, evidence: Evidence::Nothing, linear: None, all_fair: false }
    }
}
