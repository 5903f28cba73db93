//! Turns queries into tasks, and groups those with similar cones into one view so that they share its search.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::query::Lowered;
use super::runs::Runs;
use crate::circuit::{Aig, Formulas, Lit, PathId, System, Tree, TreeId, Walker};
use crate::reduce::{Cone, Cones};
use crate::search::{Evidence, Goal, Linear, Task, View};
use crate::temporal::{Monitor, as_path, as_tree};

/// The cone of each latch is kept only up to this many, since they take memory for each pair.
const MAX_KEPT_CONES: usize = 4000;

/// A task whose view has yet to be chosen.
pub struct Request {
    goal: Goal,
    linear: Option<Linear>,
    /// A monitor that the goal is about, which makes the view the task's own.
    product: Option<System>,
    reads: Vec<Lit>,
    needs_fairness: bool,
}

impl Request {
    pub fn about_states(goal: Goal, reads: Vec<Lit>) -> Request {
        Request { goal, linear: None, product: None, reads, needs_fairness: false }
    }

    pub fn about_fairness(goal: Goal, reads: Vec<Lit>) -> Request {
        Request { needs_fairness: true, ..Request::about_states(goal, reads) }
    }
}

/// Plans tasks about one set of runs.
pub struct Planner<'a> {
    pub aig: &'a mut Aig,
    pub formulas: &'a mut Formulas,
    pub runs: &'a mut Runs,
    pub views: &'a mut Vec<View>,
    /// Queries that have been prepared, and so are likely to be asked.
    pub expected: &'a [Lowered],
}

/// Whether a task with the cone `own` would rather share a search of `shared` latches than have its own.
/// A larger cone can be far harder, and the fewer `queries` there are, the less sharing can save.
fn is_close(own: &Cone, shared: usize, queries: usize) -> bool {
    let own = own.count_ones(..);
    shared <= own + own * queries.min(5) / 10 + 6
}

impl Planner<'_> {
    pub fn plan(&mut self, queries: impl IntoIterator<Item = Lowered>, evidence: Evidence) -> Vec<Task> {
        let requests = queries.into_iter().map(|lowered| self.request(lowered, evidence)).collect();
        self.place(requests, evidence)
    }

    pub fn place_one(&mut self, request: Request, evidence: Evidence) -> Task {
        self.place(vec![request], evidence).remove(0)
    }

    pub fn request_fair_path(&mut self) -> Request {
        let anything = self.formulas.tree(self.aig, Tree::Atom(Lit::TRUE));
        Request {
            goal: Goal::Start(anything),
            linear: Some(Linear::default()),
            product: None,
            reads: Vec::new(),
            needs_fairness: true,
        }
    }

    fn request(&mut self, lowered: Lowered, evidence: Evidence) -> Request {
        let reads = lowered.atoms(self.formulas);
        let (tree, path) = match lowered {
            Lowered::Invariant { bad } => return Request::about_states(Goal::Reach(bad), reads),
            Lowered::Distance { from, to, longest } => {
                return Request::about_fairness(Goal::Distance { from, to, longest }, reads);
            }
            Lowered::Ctl { fails } => (Some(fails), as_path(self.aig, self.formulas, fails)),
            Lowered::Ltl { fails, over_states, .. } | Lowered::Violation { fails, over_states } => {
                let fails = over_states.unwrap_or(fails);
                let mut walker = Walker::default();
                let reads_step = reads.iter().any(|&atom| walker.reads_step(self.aig, atom));
                let tree = if reads_step { None } else { as_tree(self.aig, self.formulas, fails) };
                (tree, Some(fails))
            }
        };

        self.request_run(tree, path, reads, evidence)
    }

    /// The search for a fair run. `tree` and `path` say the same, each in the form that some engines take.
    pub fn request_run(
        &mut self,
        tree: Option<TreeId>,
        path: Option<PathId>,
        reads: Vec<Lit>,
        evidence: Evidence,
    ) -> Request {
        // Where every state has a fair continuation, the search may stop at the first state that shows the failure.
        let done_suffices = self.runs.are_all_fair();
        let may_stop = done_suffices && evidence != Evidence::Lasso;
        if may_stop
            && let Some(goal) = tree.and_then(|tree| self.formulas.as_eventually(tree))
            && let Some(bad) = self.formulas.tree_atom(goal)
        {
            return Request::about_states(Goal::Reach(bad), reads);
        }

        let linear = path.map(|path| {
            let Monitor { system, done, always_finishes, .. } = Monitor::new(self.aig, self.formulas, path);
            Linear { monitor: system, done, always_finishes, done_suffices }
        });
        if let Some(tree) = tree {
            return Request { goal: Goal::Start(tree), linear, product: None, reads, needs_fairness: true };
        }

        let mut linear = linear.expect("a formula has a tree or a path");
        let anything = self.formulas.tree(self.aig, Tree::Atom(Lit::TRUE));
        let goal = if !linear.always_finishes {
            Goal::Start(anything)
        } else if may_stop {
            Goal::Reach(linear.done)
        } else {
            let done = self.formulas.tree(self.aig, Tree::Atom(linear.done));
            Goal::Start(self.formulas.tree(self.aig, Tree::Until(anything, done)))
        };
        let product = Some(std::mem::take(&mut linear.monitor));
        Request { goal, linear: Some(linear), product, reads, needs_fairness: true }
    }

    /// Gives each request a view.
    fn place(&mut self, requests: Vec<Request>, evidence: Evidence) -> Vec<Task> {
        if requests.is_empty() {
            return Vec::new();
        }
        let are_all_fair = self.runs.are_all_fair();
        let mut cones = Cones::new(self.aig, &self.runs.system);
        let has_many_queries = self.runs.system.latches.len() <= MAX_KEPT_CONES.min(4 * self.expected.len());
        let mut placement = Placement {
            of_constraints: cones.of_constraints(false),
            of_fairness: cones.of_constraints(true),
            cones,
            formulas: self.formulas,
            views: self.views,
            shared_views: &mut self.runs.shared_views,
            expected: self.expected,
            expected_cones: None,
            of_leaves: if has_many_queries { Some(FxHashMap::default()) } else { None },
            walker: Walker::default(),
            aig: self.aig,
        };

        let task = |Request { goal, linear, product, reads, needs_fairness }| {
            let cone = placement.cone(reads, needs_fairness);
            let view = match &product {
                Some(monitor) => placement.own_view(&cone, monitor),
                None => placement.shared_view(cone),
            };
            Task { view, goal, evidence, linear, all_fair: are_all_fair && product.is_none() }
        };
        requests.into_iter().map(task).collect()
    }

    /// Counting needs the first `latches` latches, which are the model's own, and no others.
    pub fn plan_count(&mut self, latches: usize, diameter: bool) -> Task {
        let mut cone = Cone::with_capacity(self.runs.system.latches.len());
        cone.insert_range(..latches);

        let known = self.runs.shared_views.iter().find(|(_, shared)| shared.ones().eq(cone.ones()));
        let view = known.map_or(self.views.len(), |&(view, _)| view);
        if known.is_none() {
            let mut cones = Cones::new(self.aig, &self.runs.system);
            let has_fairness = cones.of_constraints(true).is_subset(&cone);
            self.views.push(View { system: cones.part(&cone, has_fairness), is_shared: true });
            self.runs.shared_views.push((view, cone));
        }
        Task { view, goal: Goal::Count { diameter }, evidence: Evidence::Nothing, linear: None, all_fair: false }
    }
}

/// Chooses views for one batch of requests.
struct Placement<'a> {
    cones: Cones<'a>,
    /// The latches that the constraints depend on, and those together with what fairness depends on.
    of_constraints: Cone,
    of_fairness: Cone,
    formulas: &'a Formulas,
    views: &'a mut Vec<View>,
    shared_views: &'a mut Vec<(usize, Cone)>,
    expected: &'a [Lowered],
    /// The cones of `expected`, the largest first, once they have been needed.
    expected_cones: Option<Vec<Cone>>,
    /// The cone of each leaf that has been read, if there are enough queries for that to save work.
    of_leaves: Option<FxHashMap<Lit, Cone>>,
    walker: Walker,
    aig: &'a Aig,
}

impl Placement<'_> {
    fn cone(&mut self, reads: Vec<Lit>, needs_fairness: bool) -> Cone {
        let least = if needs_fairness { &self.of_fairness } else { &self.of_constraints };
        let Some(of_leaves) = &mut self.of_leaves else { return self.cones.grown(least, reads) };

        let mut cone = least.clone();
        for (leaf, _) in self.walker.leaves(self.aig, reads) {
            cone.union_with(of_leaves.entry(leaf).or_insert_with(|| self.cones.grown(&self.of_constraints, [leaf])));
        }
        cone
    }

    fn own_view(&mut self, cone: &Cone, monitor: &System) -> usize {
        let mut system = self.cones.part(cone, true);
        system.extend(monitor);
        self.views.push(View { system, is_shared: false });
        self.views.len() - 1
    }

    /// The smallest view that covers `own` and is close to it, or else a new one that suits other queries too.
    fn shared_view(&mut self, own: Cone) -> usize {
        let queries = self.expected.len();
        let fits = |shared: &Cone| own.is_subset(shared) && is_close(&own, shared.count_ones(..), queries);
        let fitting = self.shared_views.iter().filter(|(_, shared)| fits(shared));
        if let Some(&(view, _)) = fitting.min_by_key(|(_, shared)| shared.count_ones(..)) {
            return view;
        }

        let mut cone = own.clone();
        for other in self.expected_cones() {
            let merged = cone.union_count(other);
            if is_close(&own, merged, queries) && is_close(other, merged, queries) {
                cone.union_with(other);
            }
        }

        let system = self.cones.part(&cone, self.of_fairness.is_subset(&cone));
        self.views.push(View { system, is_shared: true });
        self.shared_views.push((self.views.len() - 1, cone));
        self.views.len() - 1
    }

    fn expected_cones(&mut self) -> &[Cone] {
        if self.expected_cones.is_none() {
            let mut cones = Vec::new();
            for lowered in self.expected {
                cones.push(self.cone(lowered.atoms(self.formulas), !matches!(lowered, Lowered::Invariant { .. })));
            }
            cones.sort_by_key(|cone| Reverse(cone.count_ones(..)));
            self.expected_cones = Some(cones);
        }
        self.expected_cones.as_deref().expect("they have just been worked out")
    }
}
