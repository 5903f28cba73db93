//! Turns a model into circuits, and bits back into values.
//!
//! A range, index, divisor or `case` that can go wrong becomes a fault to be ruled out, never a constraint that would
//! hide the runs on which it does.

mod choice;
mod expr;
mod number;
mod signal;
#[cfg(test)]
mod tests;
mod word;

use std::sync::Arc;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use self::signal::{Coding, Encoded};
use crate::circuit::vector::{self, Bits};
use crate::circuit::{Aig, Bounds, Latch, LeafKind, Lit, System};
use crate::model::{Assignment, Domain, Model, Value};
use crate::syntax::ast::{Moment, Role, Section};
use crate::syntax::{DefineId, Expr, VarId};

/// The bits of one variable.
pub struct Register {
    coding: Coding,
    /// Its value now and in the next state. For an input these are alike.
    pub bits: [Bits; 2],
    first_latch: usize,
}

/// An expression that has no value where `fault` holds.
pub struct Risk {
    pub fault: Lit,
    pub expr: Expr,
    /// The variable that it is assigned to.
    pub target: Option<VarId>,
}

pub struct Encoder {
    pub registers: Vec<Register>,
    /// Everything encoded since these were last taken that might have no value.
    pub risks: Vec<Risk>,
    /// For each register with unused bit patterns, the condition that it has none of them, now or next.
    pub in_bounds: Vec<(u32, Lit)>,
    /// The circular assignments, which are constraints in the system.
    pub circular: Vec<Lit>,
    defines: FxHashMap<(DefineId, bool), Encoded>,
    families: UnionFind<u32>,
}

/// One expression's worth of encoding.
struct Pass<'a> {
    encoder: &'a mut Encoder,
    model: &'a Model,
    aig: &'a mut Aig,
    next: bool,
}

pub struct Encoding {
    pub encoder: Encoder,
    pub system: System,
    /// The latches whose value is a function of the rest of the state, namely their `init`.
    pub derived: Vec<usize>,
    /// Compassion as written, which may read inputs.
    pub compassion: Vec<(Lit, Lit)>,
}

pub fn encode(model: &Model, aig: &mut Aig) -> Encoding {
    let (registers, families) = (Vec::new(), UnionFind::new(model.variables.len()));
    let encoder = Encoder {
        registers,
        risks: Vec::new(),
        in_bounds: Vec::new(),
        circular: Vec::new(),
        defines: FxHashMap::default(),
        families,
    };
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
        compassion.push((encoder.condition(model, aig, demand), encoder.condition(model, aig, answer)));
    }
    for bounds in &mut system.bounds {
        if system.latches[encoder.registers[bounds.register as usize].first_latch].step.is_some() {
            bounds.next = Lit::TRUE;
        }
    }
    encoding
}

/// Makes every pattern of `bits` a number below `size`, which is more than half of their range.
fn wrap_into(aig: &mut Aig, bits: &mut [Lit], size: i128) {
    let valid = vector::below(aig, bits, size);
    if let Some(top) = bits.last_mut() {
        *top = aig.and(*top, valid);
    }
}

impl Encoding {
    fn declare(&mut self, model: &Model, aig: &mut Aig) {
        let mut codings: FxHashMap<Arc<[Value]>, Coding> = FxHashMap::default();
        for variable in &model.variables {
            let (register, width) = (aig.add_register(), variable.domain.bits() as u32);
            let coding = match &variable.domain {
                Domain::Values(values) => {
                    let sorted = signal::sorted(values);
                    codings.entry(sorted.clone()).or_insert_with(|| Coding::of(&Domain::Values(sorted))).clone()
                }
                domain => Coding::of(domain),
            };
            let first_latch = self.system.latches.len();
            let bits = if variable.role == Role::Input {
                let mut bits: Bits = (0..width).map(|bit| aig.add_bit(LeafKind::Input, register, bit)).collect();
                coding.size().inspect(|&size| wrap_into(aig, &mut bits, size));
                [bits.clone(), bits]
            } else {
                let frozen = variable.role == Role::Frozen;
                let latches = (0..width).map(|bit| Latch::new(aig, register, bit));
                self.system.latches.extend(latches.map(|latch| Latch { step: frozen.then_some(latch.now), ..latch }));
                let latches = &self.system.latches[first_latch..];
                let bits: [Bits; 2] =
                    [latches.iter().map(|l| l.now).collect(), latches.iter().map(|l| l.next).collect()];
                let [now, next] =
                    [0, 1].map(|time| coding.size().map_or(Lit::TRUE, |size| vector::below(aig, &bits[time], size)));
                if now != Lit::TRUE {
                    self.system.bounds.push(Bounds { register, now, next });
                    self.encoder.in_bounds.push((register, aig.and(now, next)));
                }
                bits
            };
            self.encoder.registers.push(Register { coding, bits, first_latch });
        }
    }

    fn assign(&mut self, model: &Model, aig: &mut Aig, assignment: &Assignment) {
        let Assignment { var, moment, value, circular, .. } = assignment;
        let first = self.encoder.registers[var.index()].first_latch;
        let mut pass = Pass { encoder: &mut self.encoder, model, aig, next: false };
        let chosen = pass.choose(*var, value);
        pass.encoder.risk(chosen.fault, value, Some(*var));
        if *moment != Moment::Next {
            self.system.latches[first..].iter_mut().zip(&chosen.bits).for_each(|(latch, &bit)| latch.init = Some(bit));
        }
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
            self.system.latches[first..].iter_mut().zip(bits).for_each(|(latch, bit)| latch.step = Some(bit));
        }
    }
}

impl Encoder {
    /// The circuit for a boolean expression with no temporal operator.
    pub fn condition(&mut self, model: &Model, aig: &mut Aig, expr: &Expr) -> Lit {
        let encoded = Pass { encoder: self, model, aig, next: false }.expr(expr);
        self.risk(encoded.fault, expr, None);
        encoded.truth()
    }

    fn risk(&mut self, fault: Lit, expr: &Expr, target: Option<VarId>) {
        if fault != Lit::FALSE {
            self.risks.push(Risk { fault, expr: expr.clone(), target });
        }
    }

    /// Records in the leaves of `aig` which variables have met so far.
    pub fn mark_families(&self, aig: &mut Aig) {
        aig.annotate(|leaf| leaf.family = self.families.try_find(leaf.register).unwrap_or(leaf.register));
    }

    /// The values of all variables, now or in the next state, given the value of each bit.
    pub fn decode(&self, next: bool, mut truth: impl FnMut(Lit) -> bool) -> Vec<Value> {
        let decode = |register: &Register| {
            register.coding.decode(register.bits[usize::from(next)].iter().map(|&bit| truth(bit)))
        };
        self.registers.iter().map(decode).collect()
    }

    /// The literals that are all true exactly in `state`.
    pub fn state_pattern(&self, model: &Model, state: &[Value]) -> Vec<Lit> {
        let pattern = |var: VarId| {
            let register = &self.registers[var.index()];
            let wanted = register.coding.pattern(&state[var.index()], register.bits[0].len());
            register.bits[0].iter().zip(wanted).map(|(bit, wanted)| bit.negated_if(wanted == Lit::FALSE))
        };
        model.state_variables().flat_map(pattern).collect()
    }
}
