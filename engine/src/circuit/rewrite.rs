//! Substitution, copying and evaluation of circuits.

use rustc_hash::FxHashMap;

use super::{Aig, Gate, Lit};
use crate::stack::deep;

/// Rebuilds circuits with some leaves replaced, within one graph or from one graph into another.
#[derive(Clone, Default)]
pub struct Rewrite {
    /// Replacements are rewritten in turn, so they must not form a cycle.
    replacements: FxHashMap<usize, Lit>,
    done: Vec<Option<Lit>>,
    touched: Vec<u32>,
}

impl Rewrite {
    pub fn replace(&mut self, leaf: Lit, by: Lit) {
        self.replacements.insert(leaf.node(), by.negated_if(leaf.is_negated()));
    }

    /// Makes `result` the final image of `leaf`.
    pub fn fix(&mut self, leaf: Lit, result: Lit) {
        if self.done.len() <= leaf.node() {
            self.done.resize(leaf.node() + 1, None);
        }
        self.done[leaf.node()] = Some(result.negated_if(leaf.is_negated()));
        self.touched.push(leaf.node() as u32);
    }

    /// The image of `lit`, if it has been worked out.
    pub fn image(&self, lit: Lit) -> Option<Lit> {
        if lit.is_constant() {
            return Some(lit);
        }
        let image = self.done.get(lit.node()).copied().flatten()?;
        Some(image.negated_if(lit.is_negated()))
    }

    /// The number of nodes rewritten since the last reset.
    pub fn size(&self) -> usize {
        self.touched.len()
    }

    pub fn reset(&mut self) {
        self.replacements.clear();
        for node in self.touched.drain(..) {
            self.done[node as usize] = None;
        }
    }

    pub fn apply(&mut self, aig: &mut Aig, lit: Lit) -> Lit {
        self.rebuild(None, aig, lit)
    }

    /// Leaves that have no image yet get new ones in `target`.
    pub fn copy(&mut self, source: &Aig, target: &mut Aig, lit: Lit) -> Lit {
        self.rebuild(Some(source), target, lit)
    }

    fn rebuild(&mut self, source: Option<&Aig>, target: &mut Aig, root: Lit) -> Lit {
        let mut pending = Vec::new();
        loop {
            let lit = pending.last().copied().unwrap_or(root);
            if let Some(image) = self.image(lit) {
                if pending.pop().is_none() {
                    return image;
                }
                continue;
            }

            // The result is the image, or else an operand whose image is needed first.
            let lit = lit.positive();
            let result = match source.unwrap_or(target).gate(lit) {
                Gate::And(left, right) => match (self.image(left), self.image(right)) {
                    (Some(Lit::FALSE), _) | (_, Some(Lit::FALSE)) => Ok(Lit::FALSE),
                    (Some(a), Some(b)) if source.is_none() && (a, b) == (left, right) => Ok(lit),
                    (Some(a), Some(b)) => Ok(target.and(a, b)),
                    (None, _) => Err(left),
                    (_, None) => Err(right),
                },
                Gate::Leaf(leaf) => match self.replacements.get(&lit.node()) {
                    Some(&by) => self.image(by).ok_or(by),
                    None if source.is_some() => Ok(target.add_leaf(leaf)),
                    None => Ok(lit),
                },
                Gate::False => Ok(Lit::FALSE),
            };
            match result {
                Ok(image) => self.fix(lit, image),
                Err(needed) => pending.push(needed),
            }
        }
    }
}

/// The values of a circuit under one assignment to its leaves, worked out on demand. Unset leaves are false.
#[derive(Default)]
pub struct Valuation {
    /// Twice the round in which a node got its value, plus that value.
    values: Vec<u32>,
    round: u32,
    /// Leaves that take the value of a circuit unless they are set.
    pub definitions: FxHashMap<usize, Lit>,
}

impl Valuation {
    pub fn restart(&mut self, aig: &Aig) {
        self.values.resize(aig.len(), 0);
        self.round += 1;
    }

    pub fn set(&mut self, leaf: Lit, value: bool) {
        debug_assert!(self.round > 0, "a valuation is restarted before its first use");
        self.values[leaf.node()] = self.round << 1 | u32::from(value != leaf.is_negated());
    }

    /// The value of `lit`, if it has been set or worked out.
    pub fn peek(&self, lit: Lit) -> Option<bool> {
        let stored = self.values[lit.node()];
        (stored >> 1 == self.round).then_some((stored & 1 == 1) != lit.is_negated())
    }

    #[inline]
    pub fn get(&mut self, aig: &Aig, lit: Lit) -> bool {
        self.peek(lit).unwrap_or_else(|| self.work_out(aig, lit.positive()) != lit.is_negated())
    }

    fn work_out(&mut self, aig: &Aig, node: Lit) -> bool {
        let value = deep(|| match aig.operands(node) {
            Some((left, right)) => self.get(aig, left) && self.get(aig, right),
            None => self.definitions.get(&node.node()).copied().is_some_and(|definition| self.get(aig, definition)),
        });
        self.set(node, value);
        value
    }
}
