//! And-inverter graphs with structural hashing. A gate always comes after its operands.
//!
//! See Kuehlmann, Paruthi, Krohm and Ganai, "Robust Boolean reasoning for equivalence checking and functional property
//! verification" (2002).

use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::{Meter, Searched, Stop};

const MAX_NODES: usize = 25_000_000;
const TOO_LARGE: Stop =
    Stop::Unsupported("a model can take at most 25 million gates, and wide `*`, `/` and `mod` take the most");
const WATCH_EVERY: usize = 1 << 15;

/// A node or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Lit = Lit(0);
    pub const TRUE: Lit = Lit(1);

    pub fn of(node: usize) -> Lit {
        Lit((node as u32) << 1)
    }

    pub fn constant(truth: bool) -> Lit {
        Lit(u32::from(truth))
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }

    pub fn positive(self) -> Lit {
        Lit(self.0 & !1)
    }

    pub fn negated_if(self, negate: bool) -> Lit {
        Lit(self.0 ^ u32::from(negate))
    }
}

impl std::ops::Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    Now,
    Next,
    Input,
    /// Picks among the values that an assignment allows. It belongs to one register, and no trace shows it.
    Choice,
}

/// Where a leaf comes from, which is what a good variable order is made of.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub kind: LeafKind,
    /// The variable that it is a bit of.
    pub register: u32,
    /// Its weight in that variable, from 0.
    pub bit: u32,
    /// Shared by the registers that meet in arithmetic, comparisons or copies.
    pub family: u32,
    /// Its place in an order that the user has given.
    pub place: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Gate {
    False,
    Leaf(Leaf),
    And(Lit, Lit),
}

const LEAF: Lit = Lit(u32::MAX);

#[derive(Clone)]
pub struct Aig {
    /// Two operands, or `LEAF` and an index into `leaves`.
    nodes: Vec<(Lit, Lit)>,
    leaves: Vec<(Leaf, Lit)>,
    known: FxHashMap<(Lit, Lit), Lit>,
    registers: u32,
    /// The size at which the watch is next looked at.
    checkpoint: usize,
    watch: Option<Searched<Meter>>,
}

impl Default for Aig {
    fn default() -> Aig {
        Aig {
            nodes: vec![(Lit::FALSE, Lit::FALSE)],
            leaves: Vec::new(),
            known: FxHashMap::default(),
            registers: 0,
            checkpoint: usize::MAX,
            watch: None,
        }
    }
}

impl Aig {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn gate(&self, lit: Lit) -> Gate {
        match self.nodes[lit.node()] {
            (LEAF, index) => Gate::Leaf(self.leaves[index.0 as usize].0),
            (Lit::FALSE, _) => Gate::False,
            (left, right) => Gate::And(left, right),
        }
    }

    #[inline]
    pub fn operands(&self, lit: Lit) -> Option<(Lit, Lit)> {
        let (left, right) = self.nodes[lit.node()];
        if left == LEAF || left == Lit::FALSE { None } else { Some((left, right)) }
    }

    pub fn leaf(&self, lit: Lit) -> Option<Leaf> {
        if let Gate::Leaf(leaf) = self.gate(lit) { Some(leaf) } else { None }
    }

    pub fn kind(&self, lit: Lit) -> Option<LeafKind> {
        self.leaf(lit).map(|leaf| leaf.kind)
    }

    pub fn all_leaves(&self) -> impl Iterator<Item = Lit> {
        self.leaves.iter().map(|&(_, lit)| lit)
    }

    pub fn leaves_of(&self, kind: LeafKind) -> impl Iterator<Item = Lit> {
        self.leaves.iter().filter(move |(leaf, _)| leaf.kind == kind).map(|&(_, lit)| lit)
    }

    pub fn add_leaf(&mut self, leaf: Leaf) -> Lit {
        // A leaf is made in any case. A loop that makes many asks `has_stopped`.
        if self.nodes.len() >= self.checkpoint {
            self.must_stop();
        }

        self.registers = self.registers.max(leaf.register + 1);
        let lit = Lit::of(self.nodes.len());
        self.nodes.push((LEAF, Lit(self.leaves.len() as u32)));
        self.leaves.push((leaf, lit));
        lit
    }

    pub fn add_register(&mut self) -> u32 {
        self.registers += 1;
        self.registers - 1
    }

    pub fn add_bit(&mut self, kind: LeafKind, register: u32, bit: u32) -> Lit {
        self.add_leaf(Leaf { kind, register, bit, family: register, place: None })
    }

    /// A leaf in a register of its own.
    pub fn add_free(&mut self, kind: LeafKind) -> Lit {
        let register = self.add_register();
        self.add_bit(kind, register, 0)
    }

    pub fn annotate(&mut self, change: impl Fn(&mut Leaf)) {
        for (leaf, _) in &mut self.leaves {
            change(leaf);
        }
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        debug_assert!(b.node() < self.nodes.len(), "both operands belong to this graph");
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        if let Some((left, right)) = self.operands(b) {
            if left == !a || right == !a {
                return if b.is_negated() { a } else { Lit::FALSE };
            }
            if (left == a || right == a) && !b.is_negated() {
                return b;
            }
        }

        if self.nodes.len() >= self.checkpoint && self.must_stop() {
            return Lit::FALSE;
        }
        *self.known.entry((a, b)).or_insert_with(|| {
            self.nodes.push((a, b));
            Lit::of(self.nodes.len() - 1)
        })
    }

    /// Runs `build` within `budget`. Past that, every new gate is false, so that `build` soon ends.
    /// Whatever it has stored away is then worthless.
    pub fn within<T>(&mut self, budget: Meter, build: impl FnOnce(&mut Aig) -> T) -> Searched<T> {
        self.checkpoint = self.nodes.len() + WATCH_EVERY;
        self.watch = Some(Ok(budget));
        let built = build(self);
        self.checkpoint = usize::MAX;
        self.watch.take().transpose()?;
        Ok(built)
    }

    pub fn has_stopped(&self) -> bool {
        matches!(self.watch, Some(Err(_)))
    }

    #[cold]
    fn must_stop(&mut self) -> bool {
        if let Some(Ok(budget)) = &self.watch {
            let outcome =
                if self.nodes.len() > MAX_NODES { Err(TOO_LARGE) } else { budget.spend(WATCH_EVERY as u64 * 50) };
            match outcome {
                Ok(()) => self.checkpoint = self.nodes.len() + WATCH_EVERY,
                Err(stop) => self.watch = Some(Err(stop)),
            }
        }
        self.has_stopped()
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let flip = a.is_negated() != b.is_negated();
        let (a, b) = (a.positive(), b.positive());
        let only_a = self.and(a, !b);
        let only_b = self.and(!a, b);
        self.or(only_a, only_b).negated_if(flip)
    }

    pub fn same(&mut self, a: Lit, b: Lit) -> Lit {
        !self.xor(a, b)
    }

    pub fn mux(&mut self, select: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            _ if then == !otherwise => self.xor(select, otherwise),
            (Lit::TRUE, _) => self.or(select, otherwise),
            (_, Lit::TRUE) => self.or(!select, then),
            _ => {
                let taken = self.and(select, then);
                let skipped = self.and(!select, otherwise);
                self.or(taken, skipped)
            }
        }
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::TRUE, |so_far, lit| self.and(so_far, lit))
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(|lit| !lit))
    }

    /// `lit` as `select ? then : otherwise`, if it has that shape.
    pub fn as_mux(&self, lit: Lit) -> Option<[Lit; 3]> {
        let (left, right) = self.operands(lit)?;
        if !left.is_negated() || !right.is_negated() {
            return None;
        }

        let (a, b) = self.operands(left)?;
        let (c, d) = self.operands(right)?;
        let [select, then, _, otherwise] =
            [[a, b, c, d], [a, b, d, c], [b, a, c, d], [b, a, d, c]].into_iter().find(|way| way[0] == !way[2])?;
        Some([select, then.negated_if(!lit.is_negated()), otherwise.negated_if(!lit.is_negated())])
    }

    /// The two sides, if `lit` says that they are equal.
    pub fn as_equality(&self, lit: Lit) -> Option<(Lit, Lit)> {
        let [select, then, otherwise] = self.as_mux(lit)?;
        if then == !otherwise { Some((select, then)) } else { None }
    }

    /// The parts of the conjunction of `roots`. Equalities and multiplexers stay whole.
    pub fn conjuncts(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<Lit> {
        let mut pending: Vec<Lit> = roots.into_iter().collect();
        pending.reverse();

        let mut parts = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some(lit) = pending.pop() {
            if lit == Lit::TRUE || !seen.insert(lit) {
                continue;
            }
            match self.operands(lit) {
                Some((left, right)) if !lit.is_negated() && self.as_mux(lit).is_none() => pending.extend([right, left]),
                _ => parts.push(lit),
            }
        }
        parts
    }
}
