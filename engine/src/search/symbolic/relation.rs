//! One event as a conjunction of clusters, and the schedules that quantify each variable as early as possible.
//!
//! See Burch, Clarke and Long, "Symbolic model checking with partitioned transition relations" (1991), and Ranjan, Aziz,
//! Brayton, Plessier and Pixley, "Efficient BDD algorithms for FSM synthesis and verification" (1995).

use fixedbitset::FixedBitSet;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::bdd::{Bdd, Manager, Stage, Var};
use crate::budget::Searched;

/// What the slots stand for. Those of latches come first, then inputs, then choices.
#[derive(Clone, Copy)]
pub struct Layout {
    pub latches: usize,
    pub first_choice: usize,
}

#[derive(Clone)]
struct Cluster {
    relation: Bdd,
    support: Vec<Var>,
}

pub struct Relation {
    /// The values of the inputs that select it.
    pub selected_by: Vec<(Var, bool)>,
    pub changes: FixedBitSet,
    /// The state variables that it reads or writes.
    pub touches: Vec<Var>,
    pub forward: Vec<Stage>,
    backward: Vec<Stage>,
    changed_next: Bdd,
}

impl Relation {
    /// Each of `groups` holds conjuncts that belong together, such as those of one variable.
    pub fn new(
        manager: &mut Manager,
        layout: Layout,
        selected_by: Vec<(Var, bool)>,
        changes: FixedBitSet,
        groups: Vec<Vec<Bdd>>,
    ) -> Searched<Relation> {
        let clusters = clusters(manager, layout, groups)?;
        let read: BTreeSet<Var> = clusters.iter().flat_map(|cluster| &cluster.support).copied().collect();
        let (state, inputs): (Vec<Var>, Vec<Var>) = read.into_iter().partition(|var| var.slot() < layout.latches);

        let quantified = |var: fn(usize) -> Var| changes.ones().map(var).chain(inputs.iter().copied()).collect();
        let mut forward = schedule(manager, &clusters, quantified(Var::now), true);
        let backward = schedule(manager, &clusters, quantified(Var::next), false);

        let mut touched = changes.clone();
        touched.extend(state.into_iter().map(Var::slot));
        let touches = touched.ones().map(Var::now).collect();
        let changed_next = manager.cube(changes.ones().map(Var::next));

        // The last stage renames the slots in its cube, so that has to name every slot that changes.
        let last = forward.last_mut().expect("there is at least one cluster");
        let changed = manager.cube(changes.ones().map(Var::now));
        last.cube = manager.and(&last.cube, &changed)?;
        Ok(Relation { selected_by, changes, touches, forward, backward, changed_next })
    }

    pub fn clusters(&self) -> impl Iterator<Item = &Bdd> {
        self.forward.iter().map(|stage| &stage.relation)
    }

    pub fn image(&self, manager: &mut Manager, set: &Bdd) -> Searched<Bdd> {
        let (last, earlier) = self.forward.split_last().expect("there is at least one cluster");
        let mut product = set.clone();
        for stage in earlier {
            product = manager.and_exists(&product, stage)?;
        }
        manager.forward(&product, last)
    }

    /// The states with a step into `set` on which `condition` holds. The inputs of `condition` may remain.
    pub fn preimage(&self, manager: &mut Manager, set: &Bdd, condition: &Bdd) -> Searched<Bdd> {
        if condition.is_true()
            && let [only] = &self.backward[..]
        {
            return manager.backward(set, only);
        }

        let mut product = manager.primed(set, &self.changed_next)?;
        product = manager.and(&product, condition)?;
        for stage in &self.backward {
            product = manager.and_exists(&product, stage)?;
        }
        Ok(product)
    }

    /// The steps from the states of `care` as one diagram, if that is small.
    fn in_one_piece(&self, manager: &mut Manager, care: &Bdd) -> Searched<Option<Bdd>> {
        let max_steps = manager.tuning().monolithic_steps;
        let mut whole = care.clone();
        for cluster in self.clusters() {
            let Some(more) = manager.small_and(&whole, cluster, max_steps)? else { return Ok(None) };
            whole = more;
        }
        Ok(Some(whole))
    }

    /// Simplifies the backward clusters for use on the states of `care` alone.
    pub fn assume(&mut self, manager: &mut Manager, care: &Bdd) -> Searched<()> {
        if self.backward.len() > 1
            && let Some(relation) = self.in_one_piece(manager, care)?
        {
            let cube = self.backward.iter().try_fold(Bdd::TRUE, |all, stage| manager.and(&all, &stage.cube))?;
            self.backward = vec![Stage { relation, cube }];
        }

        for stage in &mut self.backward {
            let simpler = manager.restrict(&stage.relation, care)?;
            if manager.size(&simpler) < manager.size(&stage.relation) {
                stage.relation = simpler;
            }
        }
        Ok(())
    }
}

/// Merges within each group first, and then across them. There is always at least one cluster.
fn clusters(manager: &mut Manager, layout: Layout, groups: Vec<Vec<Bdd>>) -> Searched<Vec<Cluster>> {
    let describe = |manager: &mut Manager, relation: Bdd| Cluster { support: manager.support(&relation), relation };
    let groups: Vec<Vec<Cluster>> =
        groups.into_iter().map(|group| group.into_iter().map(|bdd| describe(manager, bdd)).collect()).collect();
    let mut readers = vec![0usize; manager.slots()];
    for var in groups.iter().flatten().flat_map(|cluster| &cluster.support) {
        readers[var.slot()] += 1;
    }

    let mut merger = Merger { manager, layout, readers };
    let mut parts = Vec::new();
    for group in groups {
        parts.extend(merger.merge(group)?);
    }
    let mut clusters = merger.merge(parts)?;
    if clusters.is_empty() {
        clusters.push(Cluster { relation: Bdd::TRUE, support: Vec::new() });
    }
    Ok(clusters)
}

struct Merger<'a> {
    manager: &'a mut Manager,
    layout: Layout,
    /// The number of clusters that read each choice. Once that is one, the choice is quantified for good.
    readers: Vec<usize>,
}

impl Merger<'_> {
    /// Merges clusters that change neighbouring variables, from the bottom of the order up.
    fn merge(&mut self, mut parts: Vec<Cluster>) -> Searched<Vec<Cluster>> {
        parts.sort_by_cached_key(|part| {
            let anchor = part.support.iter().rfind(|var| var.is_next()).or(part.support.last());
            Reverse(anchor.map(|&var| self.manager.level(var)))
        });

        let mut merged: Vec<Cluster> = Vec::new();
        for part in parts {
            let part = self.without_private_choices(part)?;
            if let Some(last) = merged.last_mut()
                && let Some(joined) = self.join(last, &part)?
            {
                *last = joined;
            } else {
                merged.push(part);
            }
        }
        merged.retain(|cluster| !cluster.relation.is_true());
        Ok(merged)
    }

    /// The conjunction of two clusters, unless it is too large.
    fn join(&mut self, a: &Cluster, b: &Cluster) -> Searched<Option<Cluster>> {
        let is_shared_choice = |var: &Var| var.slot() >= self.layout.first_choice && a.support.contains(var);
        let shared: Vec<Var> = b.support.iter().copied().filter(is_shared_choice).collect();

        // Joining the readers of a choice is worth more, since the choice can then be quantified.
        let limit = self.manager.tuning().cluster_nodes * if shared.is_empty() { 1 } else { 4 };
        let max_steps = limit as u64 * 3;
        let Some(relation) = self.manager.small_and(&a.relation, &b.relation, max_steps)? else { return Ok(None) };
        if self.manager.size(&relation) > limit {
            return Ok(None);
        }

        for var in shared {
            self.readers[var.slot()] -= 1;
        }
        let support = self.manager.support(&relation);
        self.without_private_choices(Cluster { relation, support }).map(Some)
    }

    fn without_private_choices(&mut self, cluster: Cluster) -> Searched<Cluster> {
        let is_private = |var: &Var| var.slot() >= self.layout.first_choice && self.readers[var.slot()] == 1;
        let (private, support): (Vec<Var>, Vec<Var>) = cluster.support.iter().copied().partition(is_private);
        if private.is_empty() {
            return Ok(cluster);
        }
        let cube = self.manager.cube(private);
        Ok(Cluster { relation: self.manager.exists(&cluster.relation, &cube)?, support })
    }
}

/// Orders the clusters so that each lets many of `quantified` go and brings few new variables in.
fn schedule(manager: &mut Manager, clusters: &[Cluster], quantified: Vec<Var>, forward: bool) -> Vec<Stage> {
    let mut readers = vec![0u32; manager.slots() * 2];
    for var in clusters.iter().flat_map(|cluster| &cluster.support) {
        readers[var.index()] += 1;
    }
    let mut goes = FixedBitSet::with_capacity(readers.len());
    goes.extend(quantified.iter().map(|var| var.index()));
    let mut present = FixedBitSet::with_capacity(readers.len());
    present.extend(quantified.iter().filter(|var| var.is_next() != forward).map(|var| var.index()));
    let mut unread: Vec<Var> = quantified.into_iter().filter(|var| readers[var.index()] == 0).collect();

    let mut remaining: Vec<&Cluster> = clusters.iter().collect();
    let mut stages = Vec::new();
    while !remaining.is_empty() {
        let score = |cluster: &Cluster| -> i64 {
            let worth = |var: &Var| {
                let leaving = if goes[var.index()] { 1024 / i64::from(readers[var.index()]).pow(2) } else { 0 };
                leaving - if present[var.index()] { 0 } else { 512 }
            };
            cluster.support.iter().map(worth).sum()
        };
        let best = (0..remaining.len()).max_by_key(|&at| (score(remaining[at]), Reverse(at)));
        let cluster = remaining.remove(best.expect("a cluster remains"));

        for var in &cluster.support {
            readers[var.index()] -= 1;
            present.insert(var.index());
        }
        let leaving = cluster.support.iter().copied().filter(|var| goes[var.index()] && readers[var.index()] == 0);
        stages.push(Stage { relation: cluster.relation.clone(), cube: manager.cube(leaving.chain(unread.drain(..))) });
    }
    stages
}
