//! Builds the diagrams of circuits, letting go of each intermediate one after its last use.

use rustc_hash::FxHashMap;

use crate::bdd::{Bdd, Manager, Var};
use crate::budget::Searched;
use crate::circuit::{Aig, Gate, Lit};
use crate::stack::deep;

pub struct Builder<'a> {
    aig: &'a Aig,
    vars: &'a FxHashMap<usize, Var>,
    /// For each node, the uses still to come, and its diagram once it is built.
    nodes: FxHashMap<usize, (u32, Option<Bdd>)>,
}

impl<'a> Builder<'a> {
    /// Each of `roots` may then be built as often as it is listed.
    pub fn new(aig: &'a Aig, vars: &'a FxHashMap<usize, Var>, roots: impl IntoIterator<Item = Lit>) -> Self {
        let mut nodes = FxHashMap::<usize, (u32, Option<Bdd>)>::default();
        let mut pending = Vec::from_iter(roots);
        while let Some(lit) = pending.pop() {
            let (uses, _) = nodes.entry(lit.node()).or_default();
            *uses += 1;
            if *uses > 1 {
                continue;
            }
            if let Some(parts) = aig.as_mux(lit) {
                pending.extend(parts);
            } else if let Some((left, right)) = aig.operands(lit) {
                pending.extend([left, right]);
            }
        }
        Builder { aig, vars, nodes }
    }

    pub fn build(&mut self, manager: &mut Manager, lit: Lit) -> Searched<Bdd> {
        let bdd = match self.nodes.get(&lit.node()).and_then(|(_, bdd)| bdd.clone()) {
            Some(known) => known,
            None => deep(|| self.gate(manager, lit.positive()))?,
        };
        if let Some((uses, kept)) = self.nodes.get_mut(&lit.node()) {
            *uses = uses.saturating_sub(1);
            *kept = (*uses > 0).then(|| bdd.clone());
        }
        Ok(bdd.negated_if(lit.is_negated()))
    }

    fn gate(&mut self, manager: &mut Manager, node: Lit) -> Searched<Bdd> {
        if let Some([select, then, otherwise]) = self.aig.as_mux(node) {
            let select = self.build(manager, select)?;
            let then = self.build(manager, then)?;
            let otherwise = self.build(manager, otherwise)?;
            return manager.ite(&select, &then, &otherwise);
        }

        let mut pending = match self.aig.gate(node) {
            Gate::False => return Ok(Bdd::FALSE),
            Gate::Leaf(_) => return Ok(manager.cube([self.vars[&node.node()]])),
            Gate::And(left, right) => vec![left, right],
        };

        // Gates that nothing else uses are flattened into one conjunction, which can then be built in a good order.
        let mut factors = Vec::new();
        while let Some(lit) = pending.pop() {
            let is_private = matches!(self.nodes.get(&lit.node()), Some((1, None)));
            match self.aig.operands(lit) {
                Some((left, right)) if is_private && !lit.is_negated() && self.aig.as_mux(lit).is_none() => {
                    pending.extend([left, right])
                }
                _ => factors.push(self.build(manager, lit)?),
            }
        }
        conjoin_all(manager, factors)
    }
}

/// Joins neighbours in the order first, and in a balanced tree, which keeps the results on the way small.
pub fn conjoin_all(manager: &mut Manager, mut factors: Vec<Bdd>) -> Searched<Bdd> {
    factors.sort_by_key(|factor| std::cmp::Reverse(manager.top_level(factor)));
    while factors.len() > 1 {
        let pairs = std::mem::take(&mut factors);
        for pair in pairs.chunks(2) {
            factors.push(manager.and(&pair[0], &pair[pair.len() - 1])?);
        }
    }
    Ok(factors.pop().unwrap_or(Bdd::TRUE))
}
