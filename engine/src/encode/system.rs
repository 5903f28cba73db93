//! Encodes the variables, assignments and constraints of a model as a transition system.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::encoder::{Encoder, Pass, Register};
use super::signal::{self, Coding};
use crate::circuit::vector::{self, Bits};
use crate::circuit::{Aig, Bounds, Latch, LeafKind, Lit, System};
use crate::model::{Assignment, Domain, Model, Value};
use crate::syntax::ast::{Moment, Role, Section};

pub struct Encoding {
    pub encoder: Encoder,
    pub system: System,
    /// The latches whose value is a function of the rest of the state, namely their `init`.
    pub derived: Vec<usize>,
    /// Compassion as written, which may read inputs.
    pub compassion: Vec<(Lit, Lit)>,
}

pub fn encode(model: &Model, aig: &mut Aig) -> Encoding {
    let encoder = Encoder::new(model.variables.len());
    let mut encoding = Encoding { encoder, system: System::default(), derived: Vec::new(), compassion: Vec::new() };
    encoding.declare(model, aig);
    for assignment in &model.assignments {
        encoding.assign(model, aig, assignment);
    }

    let Encoding { encoder, system, compassion, .. } = &mut encoding;
    for constraint in &model.constraints {
        let holds = encoder.condition(model, aig, &constraint.condition);
        match constraint.section {
            Section::Init => system.init.push(holds),
            Section::Trans => system.trans.push(holds),
            Section::Justice => system.justice.push(holds),
            Section::Invar => {
                system.init.push(holds);
                system.known.extend(aig.conjuncts([holds]));
                system.trans.push(Pass { encoder, model, aig, next: true }.expr(&constraint.condition).truth());
            }
        }
    }
    for (demand, answer) in &model.compassion {
        let demand = encoder.condition(model, aig, demand);
        let answer = encoder.condition(model, aig, answer);
        compassion.push((demand, answer));
    }

    // An assignment that leaves the range is a fault, so an assigned register needs no bounds on its next value.
    for bounds in &mut system.bounds {
        if system.latches[encoder.registers[bounds.register as usize].first_latch].step.is_some() {
            bounds.next = Lit::TRUE;
        }
    }
    encoding
}

/// Whether the values are those of a number in two's complement.
fn is_signed_range(domain: &Domain) -> bool {
    let Domain::Range { low, high } = *domain else { return false };
    low < 0 && high == !low && low.unsigned_abs().is_power_of_two()
}

/// The distance from the low end of a signed range, for `leaves` that are a sign and a distance from 0 or -1.
///
/// A search that sets few leaves then finds small numbers. Such a variable cannot be assigned.
fn centred(aig: &mut Aig, leaves: &[Lit]) -> Bits {
    let (&is_negative, distance) = leaves.split_last().expect("a signed range has a sign");
    let mut bits: Bits = distance.iter().map(|&bit| aig.xor(bit, is_negative)).collect();
    bits.push(!is_negative);
    bits
}

impl Encoding {
    fn declare(&mut self, model: &Model, aig: &mut Aig) {
        let mut codings: FxHashMap<Arc<[Value]>, Coding> = FxHashMap::default();
        for variable in &model.variables {
            let register = aig.add_register();
            let width = variable.domain.bits() as u32;
            let coding = match &variable.domain {
                Domain::Values(values) => {
                    let sorted = signal::sorted(values);
                    codings.entry(sorted.clone()).or_insert_with(|| Coding::of(&Domain::Values(sorted))).clone()
                }
                domain => Coding::of(domain),
            };

            let first_latch = self.system.latches.len();
            let mut bits = match variable.role {
                Role::Input => {
                    let mut bits: Bits = (0..width).map(|bit| aig.add_bit(LeafKind::Input, register, bit)).collect();
                    if let Some(size) = coding.size() {
                        vector::wrap_into(aig, &mut bits, size);
                    }
                    [bits.clone(), bits]
                }
                Role::State => self.add_latches(aig, register, width, false),
                Role::Frozen => self.add_latches(aig, register, width, true),
            };
            if variable.is_freed && is_signed_range(&variable.domain) {
                bits = bits.map(|leaves| centred(aig, &leaves));
            }
            if variable.role != Role::Input
                && let Some(size) = coding.size()
            {
                self.add_bounds(aig, register, &bits, size);
            }
            self.encoder.registers.push(Register { coding, bits, first_latch });
        }
    }

    /// Returns their leaves now and in the next state.
    fn add_latches(&mut self, aig: &mut Aig, register: u32, width: u32, is_frozen: bool) -> [Bits; 2] {
        let mut now = Bits::new();
        let mut next = Bits::new();
        for bit in 0..width {
            let mut latch = Latch::new(aig, register, bit);
            if is_frozen {
                latch.step = Some(latch.now);
            }
            now.push(latch.now);
            next.push(latch.next);
            self.system.latches.push(latch);
        }
        [now, next]
    }

    /// Excludes the bit patterns from `size` on, if there are any.
    fn add_bounds(&mut self, aig: &mut Aig, register: u32, bits: &[Bits; 2], size: i128) {
        let now = vector::below(aig, &bits[0], size);
        let next = vector::below(aig, &bits[1], size);
        if now != Lit::TRUE {
            self.system.bounds.push(Bounds { register, now, next });
            self.encoder.in_bounds.push((register, aig.and(now, next)));
        }
    }

    fn assign(&mut self, model: &Model, aig: &mut Aig, assignment: &Assignment) {
        let Assignment { var, moment, value, circular, .. } = assignment;
        let first = self.encoder.registers[var.index()].first_latch;
        let mut pass = Pass { encoder: &mut self.encoder, model, aig, next: false };
        let chosen = pass.choose(*var, value);
        pass.encoder.risk(chosen.fault, value, Some(*var));
        if *moment != Moment::Next {
            for (latch, &bit) in self.system.latches[first..].iter_mut().zip(&chosen.bits) {
                latch.init = Some(bit);
            }
        }

        // `x := e` holds in the next state too, where `e` is read one step on.
        pass.next = *moment == Moment::Always;
        if *circular {
            let target = pass.variable(*var, true);
            let (holds, _) = pass.contains(value, &target.signal);
            self.system.trans.push(holds);
            self.encoder.circular.push(holds);
        } else if *moment != Moment::Init {
            if *moment == Moment::Always && chosen.is_determined {
                self.derived.extend(first..first + chosen.bits.len());
            }
            let bits = if pass.next { pass.choose(*var, value).bits } else { chosen.bits };
            for (latch, bit) in self.system.latches[first..].iter_mut().zip(bits) {
                latch.step = Some(bit);
            }
        }
    }
}
