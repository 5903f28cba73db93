//! The cone of influence. It drops only latches, whose functions are total, and never a constraint: a constraint on
//! unrelated variables can still end every run.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Gate, LeafKind, Lit, System, Walker};

/// The indices of the latches in a cone.
pub type Cone = FixedBitSet;

pub struct Cones<'a> {
    aig: &'a Aig,
    system: &'a System,
    latch_of: FxHashMap<usize, usize>,
    /// The latches of each register, and whether it has unused bit patterns.
    registers: FxHashMap<u32, (Vec<usize>, bool)>,
    walker: Walker,
}

impl<'a> Cones<'a> {
    pub fn new(aig: &'a Aig, system: &'a System) -> Self {
        let mut cones = Cones {
            aig,
            system,
            latch_of: Default::default(),
            registers: Default::default(),
            walker: Walker::default(),
        };
        for (index, latch) in system.latches.iter().enumerate() {
            cones.latch_of.extend([(latch.now.node(), index), (latch.next.node(), index)]);
            let register = aig.leaf(latch.now).map_or(0, |leaf| leaf.register);
            cones.registers.entry(register).or_default().0.push(index);
        }
        system.bounds.iter().for_each(|bounds| cones.registers.entry(bounds.register).or_default().1 = true);
        cones
    }

    /// The latches that the constraints depend on, with or without those of fairness.
    pub fn of_constraints(&mut self, fairness: bool) -> Cone {
        let system = self.system;
        let constraints = system.init.iter().chain(&system.trans).copied();
        self.grown(
            &Cone::with_capacity(system.latches.len()),
            constraints.chain(system.fairness().filter(|_| fairness)),
        )
    }

    /// The cone `known`, and whatever else `roots` depend on.
    pub fn grown(&mut self, known: &Cone, roots: impl IntoIterator<Item = Lit>) -> Cone {
        let (mut cone, mut pending, mut found) = (known.clone(), Vec::from_iter(roots), Vec::new());
        self.walker.restart();
        while !pending.is_empty() {
            self.walker.walk(self.aig, pending.drain(..), |lit, gate| {
                let Gate::Leaf(leaf) = gate else { return };
                // Bits that are bounded or chosen together cannot be filled in one by one later.
                match self.registers.get(&leaf.register) {
                    Some((latches, bounded)) if *bounded || leaf.kind == LeafKind::Choice => found.extend(latches),
                    _ => found.extend(self.latch_of.get(&lit.node())),
                }
            });
            for index in found.drain(..).filter(|&index: &usize| !cone.put(index)) {
                let latch = self.system.latches[index];
                pending.extend(latch.init.into_iter().chain(latch.step));
            }
        }
        cone
    }

    /// The part of the system in `cone`, which must hold the cone of the constraints, and of fairness if that is kept.
    pub fn part(&mut self, cone: &Cone, fairness: bool) -> System {
        let system = self.system;
        let mut known = system.known.clone();
        known.retain(|&fact| {
            self.walker.leaves(self.aig, [fact]).iter().all(|(leaf, _)| cone[self.latch_of[&leaf.node()]])
        });
        let is_inside = |register| self.registers[&register].0.iter().any(|&index| cone[index]);
        System {
            latches: cone.ones().map(|index| system.latches[index]).collect(),
            bounds: system.bounds.iter().filter(|bounds| is_inside(bounds.register)).copied().collect(),
            init: system.init.clone(),
            trans: system.trans.clone(),
            known,
            justice: if fairness { system.justice.clone() } else { Vec::new() },
            compassion: if fairness { system.compassion.clone() } else { Vec::new() },
        }
    }
}
