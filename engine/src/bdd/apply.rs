//! The recursive operations: terminal cases, cache, split on the top variable, reduce.

use super::manager::Manager;
use super::store::{Cache, Edge, Node};

/// How `product` renames. The values are also its codes in the cache.
pub struct Mode;

impl Mode {
    pub const PLAIN: u32 = 1;
    pub const FORWARD: u32 = 2;
    pub const BACKWARD: u32 = 3;
}

const AND: u32 = 0;
const ITE: u32 = 4;
const PRIME: u32 = 5;
const RESTRICT: u32 = 6;
const MEET: u32 = 7;

/// Passes an abandoned result on, noting what had been finished.
macro_rules! finished {
    ($manager:ident, $result:expr $(, $before:expr)*) => {{
        let result = $result;
        if result == Edge::ABANDONED {
            $($manager.partial.push($before);)*
            return result;
        }
        result
    }};
}

/// Returns a cached result, or abandons the operation if it is time to.
macro_rules! lookup {
    ($manager:ident, $key:expr) => {{
        let key = $key;
        if let Some(known) = $manager.cache.get(key) {
            return known;
        }
        if $manager.must_stop() {
            return Edge::ABANDONED;
        }
        key
    }};
}

#[inline(always)]
fn cofactors(edge: Edge, node: Node, level: u32) -> (Edge, Edge) {
    if node.level == level { (node.low, node.high) } else { (edge, edge) }
}

impl Manager {
    #[inline(always)]
    pub(super) fn conjoin(&mut self, f: Edge, g: Edge) -> Edge {
        let (f, g) = (f.min(g), f.max(g));
        if f == Edge::TRUE || f == g {
            g
        } else if f == Edge::FALSE || f == !g {
            Edge::FALSE
        } else {
            self.conjoin_nodes(f, g)
        }
    }

    fn conjoin_nodes(&mut self, f: Edge, g: Edge) -> Edge {
        let (a, b) = (self.store.open(f), self.store.open(g));
        let key = lookup!(self, Cache::key(AND, f, g, Edge::TRUE));
        let level = a.level.min(b.level);
        let ((f0, f1), (g0, g1)) = (cofactors(f, a, level), cofactors(g, b, level));
        self.cache.warm(Cache::key(AND, f1.min(g1), f1.max(g1), Edge::TRUE));
        let low = finished!(self, self.conjoin(f0, g0));
        let high = finished!(self, self.conjoin(f1, g1), low);
        let result = if (level, low, high) == (a.level, f0, f1) {
            f
        } else if (level, low, high) == (b.level, g0, g1) {
            g
        } else {
            self.store.node(level, low, high)
        };
        self.cache.put(key, result)
    }

    #[inline(always)]
    pub(super) fn disjoin(&mut self, f: Edge, g: Edge) -> Edge {
        !finished!(self, self.conjoin(!f, !g), f, g)
    }

    pub(super) fn choose(&mut self, f: Edge, g: Edge, h: Edge) -> Edge {
        let (f, g, h) = if f.is_negated() { (!f, h, g) } else { (f, g, h) };
        match (g, h) {
            _ if f == Edge::TRUE || g == h => return g,
            _ if g == Edge::TRUE || g == f => return self.disjoin(f, h),
            _ if g == Edge::FALSE || g == !f => return self.conjoin(!f, h),
            _ if h == Edge::FALSE || h == f => return self.conjoin(f, g),
            _ if h == Edge::TRUE || h == !f => return self.disjoin(!f, g),
            _ if g.is_negated() => return !finished!(self, self.choose(f, !g, !h)),
            _ => {}
        }
        let key = lookup!(self, Cache::key(ITE, f, g, h));
        let (a, b, c) = (self.store.open(f), self.store.open(g), self.store.open(h));
        let level = a.level.min(b.level).min(c.level);
        let ((f0, f1), (g0, g1), (h0, h1)) = (cofactors(f, a, level), cofactors(g, b, level), cofactors(h, c, level));
        let low = finished!(self, self.choose(f0, g0, h0));
        let high = finished!(self, self.choose(f1, g1, h1), low);
        let result = self.store.node(level, low, high);
        self.cache.put(key, result)
    }

    /// The part of `cube` from `level` down, and its top node.
    #[inline(always)]
    fn skip_to(&self, mut cube: Edge, level: u32) -> (Edge, Node) {
        loop {
            let node = self.store.nodes[cube.index()];
            if node.level >= level {
                return (cube, node);
            }
            cube = node.high;
        }
    }

    /// `f & g` with the variables of `cube` quantified, renamed as `MODE` says.
    pub(super) fn product<const MODE: u32>(&mut self, f: Edge, g: Edge, cube: Edge) -> Edge {
        self.product_below::<MODE>(f, g, cube, cube)
    }

    /// `rest` is the part of `cube` that is still ahead. The cache is keyed by the whole, which is known early.
    #[inline(always)]
    fn product_below<const MODE: u32>(&mut self, f: Edge, g: Edge, cube: Edge, rest: Edge) -> Edge {
        if f == Edge::FALSE || g == Edge::FALSE || (MODE != Mode::BACKWARD && f == !g) {
            Edge::FALSE
        } else if f == Edge::TRUE && g == Edge::TRUE {
            f
        } else {
            self.product_of_nodes::<MODE>(f, g, cube, rest)
        }
    }

    fn product_of_nodes<const MODE: u32>(&mut self, f: Edge, g: Edge, cube: Edge, rest: Edge) -> Edge {
        let (mut a, b) = (self.store.open(f), self.store.open(g));
        let top = a.level.min(b.level);
        let (rest, quantified) = self.skip_to(rest, if MODE == Mode::PLAIN { top } else { top & !1 });
        if rest == Edge::TRUE {
            return self.conjoin(f, g);
        }
        let key = lookup!(self, Cache::key(MODE, f, g, cube));
        if MODE == Mode::BACKWARD && a.level + 1 == quantified.level {
            a.level += 1;
        }
        let level = a.level.min(b.level);
        let ((f0, f1), (g0, g1)) = (cofactors(f, a, level), cofactors(g, b, level));
        self.cache.warm(Cache::key(MODE, f1, g1, cube));
        let low = finished!(self, self.product_below::<MODE>(f0, g0, cube, rest));
        let result = if level != quantified.level {
            let high = finished!(self, self.product_below::<MODE>(f1, g1, cube, rest), low);
            match if MODE == Mode::FORWARD { level & !1 } else { level } {
                level if MODE != Mode::BACKWARD && (level, low, high) == (a.level, f0, f1) => f,
                level => self.store.node(level, low, high),
            }
        } else if low == Edge::TRUE {
            low
        } else {
            let high = finished!(self, self.product_below::<MODE>(f1, g1, cube, rest), low);
            finished!(self, self.disjoin(low, high))
        };
        self.cache.put(key, result)
    }

    pub(super) fn prime(&mut self, f: Edge, cube: Edge) -> Edge {
        let node = self.store.open(f);
        let (cube, renamed) = self.skip_to(cube, node.level);
        if cube == Edge::TRUE {
            return f;
        }
        let key = lookup!(self, Cache::key(PRIME, f, cube, Edge::TRUE));
        let low = finished!(self, self.prime(node.low, cube));
        let high = finished!(self, self.prime(node.high, cube), low);
        let result = self.store.node(node.level + u32::from(renamed.level == node.level + 1), low, high);
        self.cache.put(key, result)
    }

    pub(super) fn simplify(&mut self, f: Edge, care: Edge) -> Edge {
        if f.is_constant() || care.is_constant() {
            return f;
        }
        if f.index() == care.index() {
            return Edge::TRUE.negated_if(f != care);
        }
        let key = lookup!(self, Cache::key(RESTRICT, f, care, Edge::TRUE));
        let (a, b) = (self.store.open(f), self.store.open(care));
        let result = match cofactors(care, b, a.level) {
            _ if b.level < a.level => {
                let either = finished!(self, self.disjoin(b.low, b.high));
                finished!(self, self.simplify(f, either))
            }
            (Edge::FALSE, care) => finished!(self, self.simplify(a.high, care)),
            (care, Edge::FALSE) => finished!(self, self.simplify(a.low, care)),
            (care0, care1) => {
                let low = finished!(self, self.simplify(a.low, care0));
                let high = finished!(self, self.simplify(a.high, care1), low);
                self.store.node(a.level, low, high)
            }
        };
        self.cache.put(key, result)
    }

    /// The constant that says whether `f & g` is satisfiable. It builds no nodes.
    pub(super) fn meet(&mut self, f: Edge, g: Edge) -> Edge {
        let (f, g) = (f.min(g), f.max(g));
        if f == Edge::FALSE || g == Edge::FALSE || f == !g {
            return Edge::FALSE;
        }
        if f == Edge::TRUE || f == g {
            return Edge::TRUE;
        }
        let key = lookup!(self, Cache::key(MEET, f, g, Edge::TRUE));
        let (a, b) = (self.store.open(f), self.store.open(g));
        let level = a.level.min(b.level);
        let ((f0, f1), (g0, g1)) = (cofactors(f, a, level), cofactors(g, b, level));
        let low = finished!(self, self.meet(f0, g0));
        let result = if low == Edge::TRUE { low } else { finished!(self, self.meet(f1, g1)) };
        self.cache.put(key, result)
    }
}
