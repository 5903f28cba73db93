//! Questions about a diagram that build no nodes.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::handle::{Bdd, Var};
use super::manager::{Manager, Marks};
use super::store::{Edge, Node};

impl Manager {
    /// The indices of the nodes under `f`, the constant aside.
    fn nodes_under(&mut self, f: &Bdd) -> Vec<usize> {
        let Marks { seen, round } = &mut self.marks;
        seen.resize(seen.len().max(self.store.len()), 0);
        *round += 1;
        seen[0] = *round;

        let mut found = Vec::new();
        let mut pending = vec![f.edge()];
        while let Some(edge) = pending.pop() {
            if std::mem::replace(&mut seen[edge.index()], *round) != *round {
                found.push(edge.index());
                pending.extend([self.store.nodes[edge.index()].low, self.store.nodes[edge.index()].high]);
            }
        }
        found
    }

    pub fn size(&mut self, f: &Bdd) -> usize {
        self.nodes_under(f).len()
    }

    /// The variables that `f` depends on, from the top.
    pub fn support(&mut self, f: &Bdd) -> Vec<Var> {
        let mut levels = fixedbitset::FixedBitSet::with_capacity(self.slots() * 2);
        for index in self.nodes_under(f) {
            levels.insert(self.store.nodes[index].level as usize);
        }
        levels.ones().map(|level| self.var_at(level as u32)).collect()
    }

    pub fn top_level(&self, f: &Bdd) -> u32 {
        self.store.open(f.edge()).level
    }

    /// A value for each slot that satisfies `f`, which must not be false. It follows `preferred` where it can.
    pub fn pick(&self, f: &Bdd, preferred: &[bool]) -> Vec<bool> {
        debug_assert!(!f.is_false(), "a state is picked only from a set that has one");
        let mut values = preferred.to_vec();
        values.resize(self.slots(), false);
        let mut edge = f.edge();
        while !edge.is_constant() {
            let node = self.store.open(edge);
            let value = &mut values[self.var_at(node.level).slot()];
            *value = if *value { node.high != Edge::FALSE } else { node.low == Edge::FALSE };
            edge = if *value { node.high } else { node.low };
        }
        values
    }

    pub fn holds(&self, f: &Bdd, value: impl Fn(Var) -> bool) -> bool {
        let mut edge = f.edge();
        while !edge.is_constant() {
            let node = self.store.open(edge);
            edge = if value(self.var_at(node.level)) { node.high } else { node.low };
        }
        edge == Edge::TRUE
    }

    /// Folds `f` from the constant up. `negate` gives the value of the complement of a node.
    pub fn fold<T: Clone>(
        &mut self,
        f: &Bdd,
        truth: T,
        negate: impl Fn(T) -> T,
        mut combine: impl FnMut(Var, T, T) -> T,
    ) -> T {
        let mut indices = self.nodes_under(f);
        indices.sort_unstable();
        let mut values = FxHashMap::from_iter([(0, truth)]);
        let read = |values: &FxHashMap<usize, T>, edge: Edge| {
            let value = values[&edge.index()].clone();
            if edge.is_negated() { negate(value) } else { value }
        };
        for index in indices {
            let Node { level, low, high } = self.store.nodes[index];
            let value = combine(self.var_at(level), read(&values, low), read(&values, high));
            values.insert(index, value);
        }
        read(&values, f.edge())
    }

    /// The number of ways to satisfy `f` with `variables` variables, which must include its support.
    pub fn count(&mut self, f: &Bdd, variables: usize) -> BigUint {
        let all = BigUint::from(1u8) << variables;
        self.fold(f, all.clone(), |count| &all - count, |_, low, high| (low + high) >> 1)
    }
}
