//! The cone of influence. It drops only latches, whose functions are total, and never a constraint: a constraint on
//! unrelated variables can still end every run.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Gate, LeafKind, Lit, System, Walker};

/// The indices of the latches in a cone.
pub type Cone = FixedBitSet;

#[derive(Default)]
struct Register {
    latches: Vec<usize>,
    /// Whether it has unused bit patterns.
    is_bounded: bool,
}

pub struct Cones<'a> {
    aig: &'a Aig,
    system: &'a System,
    latch_of: FxHashMap<usize, usize>,
    registers: FxHashMap<u32, Register>,
    walker: Walker,
}

impl<'a> Cones<'a> {
    pub fn new(aig: &'a Aig, system: &'a System) -> Self {
        let mut latch_of = FxHashMap::default();
        let mut registers = FxHashMap::<u32, Register>::default();
        for (index, latch) in system.latches.iter().enumerate() {
            latch_of.insert(latch.now.node(), index);
            latch_of.insert(latch.next.node(), index);
            registers.entry(latch.register(aig)).or_default().latches.push(index);
        }
        for bounds in &system.bounds {
            registers.entry(bounds.register).or_default().is_bounded = true;
        }
        Cones { aig, system, latch_of, registers, walker: Walker::default() }
    }

    /// The latches that the constraints depend on, with or without those of fairness.
    pub fn of_constraints(&mut self, fairness: bool) -> Cone {
        let system = self.system;
        let mut roots: Vec<Lit> = system.init.iter().chain(&system.trans).copied().collect();
        if fairness {
            roots.extend(system.fairness());
        }
        self.grown(&Cone::with_capacity(system.latches.len()), roots)
    }

    /// The part of the system that decides which steps there are.
    pub fn constrained_part(&mut self) -> System {
        let cone = self.of_constraints(false);
        self.part(&cone, false)
    }

    /// The cone `known`, and whatever else `roots` depend on.
    pub fn grown(&mut self, known: &Cone, roots: impl IntoIterator<Item = Lit>) -> Cone {
        let mut cone = known.clone();
        let mut pending = Vec::from_iter(roots);
        let mut found = Vec::new();
        self.walker.restart();
        while !pending.is_empty() {
            self.walker.walk(self.aig, pending.drain(..), |lit, gate| {
                let Gate::Leaf(leaf) = gate else { return };
                // Bits that are bounded or chosen together cannot be filled in one by one later.
                match self.registers.get(&leaf.register) {
                    Some(register) if register.is_bounded || leaf.kind == LeafKind::Choice => {
                        found.extend(&register.latches)
                    }
                    _ => found.extend(self.latch_of.get(&lit.node())),
                }
            });

            for index in found.drain(..) {
                if !cone.put(index) {
                    let latch = self.system.latches[index];
                    pending.extend(latch.init);
                    pending.extend(latch.step);
                }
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

        let is_inside = |register| self.registers[&register].latches.iter().any(|&index| cone[index]);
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
