//! The nodes, the table that keeps them unique, and the cache of results.

/// A node, negated if the low bit is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge(pub u32);

/// The two top bits of an edge stay free for the cache.
pub const MAX_NODES: usize = 1 << 28;

/// The level of the constant, below every variable.
pub const BOTTOM: u32 = u32::MAX - 1;

impl Edge {
    pub const TRUE: Edge = Edge(0);
    pub const FALSE: Edge = Edge(1);
    /// The result of an operation that was abandoned.
    pub const ABANDONED: Edge = Edge(u32::MAX);

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.0 < 2
    }

    #[inline(always)]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline(always)]
    pub fn negated_if(self, negate: bool) -> Edge {
        Edge(self.0 ^ u32::from(negate))
    }

    /// The same edge, once its node has moved to `index`.
    pub fn moved_to(self, index: u32) -> Edge {
        Edge(index << 1 | self.0 & 1)
    }
}

impl std::ops::Not for Edge {
    type Output = Edge;

    #[inline(always)]
    fn not(self) -> Edge {
        Edge(self.0 ^ 1)
    }
}

/// `high` is never negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub level: u32,
    pub low: Edge,
    pub high: Edge,
}

#[inline(always)]
pub fn hash(a: u32, b: u32, c: u32) -> u64 {
    let mixed = (u64::from(a) << 32 | u64::from(b)).wrapping_add(u64::from(c).wrapping_mul(0xD6E8_FEB8_6659_FD93));
    let product = u128::from(mixed) * 0x9E37_79B9_7F4A_7C15;
    (product >> 64) as u64 ^ product as u64
}

pub struct Store {
    pub nodes: Vec<Node>,
    /// Open addressing. An entry is a node's index, with bits of its hash above it that spare most probes a look at it.
    table: Vec<u32>,
}

impl Store {
    /// `entries` is the first size of the unique table.
    pub fn new(entries: usize) -> Store {
        debug_assert!(entries >= 2 && entries.is_power_of_two(), "places are found by masking");
        Store { nodes: vec![Node { level: BOTTOM, low: Edge::TRUE, high: Edge::TRUE }], table: vec![0; entries] }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The level of `edge`, and its cofactors there.
    #[inline(always)]
    pub fn open(&self, edge: Edge) -> Node {
        let node = self.nodes[edge.index()];
        Node { level: node.level, low: Edge(node.low.0 ^ edge.0 & 1), high: Edge(node.high.0 ^ edge.0 & 1) }
    }

    #[inline(always)]
    pub fn node(&mut self, level: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        debug_assert!(level < self.open(low).level.min(self.open(high).level), "a node is above its children");

        let negated = high.0 & 1;
        let node = Node { level, low: Edge(low.0 ^ negated), high: Edge(high.0 ^ negated) };
        let mask = self.table.len() - 1;
        let (mut place, tag) = self.home(node);
        loop {
            let entry = self.table[place & mask];
            if entry == 0 {
                break;
            }
            let index = entry ^ tag;
            if index as usize <= mask && self.nodes[index as usize] == node {
                return Edge(index << 1 | negated);
            }
            place += 1;
        }
        let index = self.nodes.len() as u32;
        self.table[place & mask] = tag | index;
        self.nodes.push(node);
        if self.nodes.len() * 2 > self.table.len() {
            self.rehash(self.table.len() * 2);
        }
        Edge(index << 1 | negated)
    }

    #[inline(always)]
    fn home(&self, node: Node) -> (usize, u32) {
        let hash = hash(node.low.0, node.high.0, node.level);
        (hash as usize, (hash >> 32) as u32 & !(self.table.len() as u32 - 1))
    }

    /// Builds the table anew, with room for at least `entries`.
    #[cold]
    pub fn rehash(&mut self, entries: usize) {
        let size = entries.max(self.nodes.len() * 2 + 2).next_power_of_two();
        if size == self.table.len() {
            self.table.fill(0);
        } else {
            self.table = Vec::new();
            self.table = vec![0; size];
        }
        for index in 1..self.nodes.len() {
            let (mut place, tag) = self.home(self.nodes[index]);
            while self.table[place & (size - 1)] != 0 {
                place += 1;
            }
            self.table[place & (size - 1)] = tag | index as u32;
        }
    }

    pub fn table_size(&self) -> usize {
        self.table.len()
    }

    /// What the next few thousand nodes would allocate at once.
    pub fn bytes_to_grow(&self) -> usize {
        if (self.nodes.len() + 4096) * 2 > self.table.len() { self.table.len() * 4 + self.nodes.len() * 12 } else { 0 }
    }
}

/// An operation and its operands. The operation is in the top bits of the first two.
pub type Key = [u32; 3];

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Entry {
    key: Key,
    result: Edge,
}

pub struct Cache {
    entries: Vec<Entry>,
    misses: u64,
    /// The cache grows as if there were at least this many nodes.
    floor: usize,
}

const TAG_SHIFT: u32 = 30;
const MAX_ENTRIES: usize = 1 << 24;

impl Cache {
    pub fn new(entries: usize, floor: usize) -> Cache {
        debug_assert!(entries.is_power_of_two(), "places are found by masking");
        Cache { entries: vec![Entry::default(); entries], misses: 0, floor }
    }

    /// `operation` is below 16. No real key is all zeros, since operations settle two constants without the cache.
    #[inline(always)]
    pub fn key(operation: u32, a: Edge, b: Edge, c: Edge) -> Key {
        debug_assert!(operation < 16 && (a.0 | b.0 | c.0) >> TAG_SHIFT == 0, "the operation fits beside its operands");
        [a.0 | operation << TAG_SHIFT, b.0 | operation >> 2 << TAG_SHIFT, c.0]
    }

    #[inline(always)]
    fn place(&self, key: Key) -> usize {
        hash(key[0], key[1], key[2]) as usize & (self.entries.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Edge> {
        let entry = &self.entries[self.place(key)];
        (entry.key == key).then_some(entry.result)
    }

    /// Starts loading the entry for `key`, so that the wait for it overlaps with other work.
    #[inline(always)]
    pub fn warm(&self, key: Key) {
        std::hint::black_box(self.entries[self.place(key)].result);
    }

    #[inline(always)]
    pub fn put(&mut self, key: Key, result: Edge) -> Edge {
        let place = self.place(key);
        self.entries[place] = Entry { key, result };
        result
    }

    fn is_due(&self, nodes: usize) -> bool {
        let size = self.entries.len();
        let nodes = nodes.max(self.floor);
        // A cache beyond the number of nodes pays only when an operation keeps recomputing what it has lost.
        let refills = if size < nodes { 1 } else { 24 * (size / nodes).pow(2) };
        size < MAX_ENTRIES && self.misses > (size * refills) as u64
    }

    /// Notes `misses` more misses, and says how much growing would now allocate.
    pub fn bytes_to_grow(&mut self, nodes: usize, misses: u64) -> usize {
        self.misses += misses;
        if self.is_due(nodes) { self.entries.len() * 2 * size_of::<Entry>() } else { 0 }
    }

    pub fn grow_if_due(&mut self, nodes: usize) {
        if self.is_due(nodes) {
            self.misses = 0;
            // The low bits of the hash give the place, so each entry is right in one of its two copies.
            self.entries.extend_from_within(..);
        }
    }

    pub fn clear(&mut self) {
        self.entries.fill(Entry::default());
    }

    /// Follows the nodes to their new indices, and forgets the results that involve a dead one, whose index is 0.
    pub fn relocate(&mut self, index_of: &[u32]) {
        let moved = |word: u32| {
            let edge = Edge(word & ((1 << TAG_SHIFT) - 1));
            let index = index_of[edge.index()];
            (index != 0 || edge.is_constant()).then(|| edge.moved_to(index).0 | word >> TAG_SHIFT << TAG_SHIFT)
        };
        let survivor = |entry: Entry| {
            Some((Edge(moved(entry.result.0)?), [moved(entry.key[0])?, moved(entry.key[1])?, moved(entry.key[2])?]))
        };
        let used = self.entries.iter_mut().map(std::mem::take).filter(|entry| entry.key != [0; 3]);
        let kept: Vec<(Edge, Key)> = used.filter_map(survivor).collect();
        for (result, key) in kept {
            self.put(key, result);
        }
    }
}
