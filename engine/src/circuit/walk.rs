//! Walks over the cones of a graph.

use super::{Aig, Gate, Leaf, LeafKind, Lit};

/// Marks come in pages of this many, so that a small walk in a large graph costs little.
const PAGE: usize = 512;

/// Visits cones of one graph again and again, without clearing its marks each time.
#[derive(Default)]
pub struct Walker {
    marks: Vec<Option<Box<[u32; PAGE]>>>,
    round: u32,
    pending: Vec<Lit>,
    /// The number of nodes visited so far.
    pub visited: u64,
}

impl Walker {
    /// Forgets what has been visited.
    pub fn restart(&mut self) {
        self.round += 1;
    }

    /// Calls `see` on each node under `roots` that has not been visited since the last restart, depth first.
    pub fn walk(&mut self, aig: &Aig, roots: impl IntoIterator<Item = Lit>, mut see: impl FnMut(Lit, Gate)) {
        self.marks.resize(aig.len().div_ceil(PAGE), None);
        for root in roots {
            self.pending.push(root);
            while let Some(lit) = self.pending.pop() {
                let page = self.marks[lit.node() / PAGE].get_or_insert_with(|| Box::new([0; PAGE]));
                if std::mem::replace(&mut page[lit.node() % PAGE], self.round + 1) > self.round {
                    continue;
                }
                self.visited += 1;
                let gate = aig.gate(lit);
                if let Gate::And(left, right) = gate {
                    self.pending.extend([right, left]);
                }
                see(lit.positive(), gate);
            }
        }
    }

    pub fn leaves(&mut self, aig: &Aig, roots: impl IntoIterator<Item = Lit>) -> Vec<(Lit, Leaf)> {
        let mut found = Vec::new();
        self.restart();
        self.walk(aig, roots, |lit, gate| {
            if let Gate::Leaf(leaf) = gate {
                found.push((lit, leaf));
            }
        });
        found
    }

    /// Whether `lit` is about a step, and not only about the state that it leaves.
    pub fn reads_step(&mut self, aig: &Aig, lit: Lit) -> bool {
        self.leaves(aig, [lit]).iter().any(|(_, leaf)| leaf.kind != LeafKind::Now)
    }
}
