//! The bits of each variable, and what the encoding of expressions remembers.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::signal::{Coding, Encoded};
use crate::circuit::vector::Bits;
use crate::circuit::{Aig, Lit};
use crate::model::{Model, Value};
use crate::syntax::{DefineId, Expr, VarId};

/// The bits of one variable.
pub struct Register {
    pub(super) coding: Coding,
    /// Its value now and in the next state. For an input these are alike.
    pub bits: [Bits; 2],
    pub(super) first_latch: usize,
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
    /// Each define that has been encoded, now or in the next state.
    pub(super) defines: FxHashMap<(DefineId, bool), Encoded>,
    /// The variables whose bits meet in some operation, and so should be interleaved.
    pub(super) families: UnionFind<u32>,
}

/// One expression's worth of encoding.
pub(super) struct Pass<'a> {
    pub encoder: &'a mut Encoder,
    pub model: &'a Model,
    pub aig: &'a mut Aig,
    /// Whether variables are read in the next state.
    pub next: bool,
}

impl Encoder {
    pub(super) fn new(variables: usize) -> Encoder {
        Encoder {
            registers: Vec::new(),
            risks: Vec::new(),
            in_bounds: Vec::new(),
            circular: Vec::new(),
            defines: FxHashMap::default(),
            families: UnionFind::new(variables),
        }
    }

    /// The circuit for a boolean expression with no temporal operator.
    pub fn condition(&mut self, model: &Model, aig: &mut Aig, expr: &Expr) -> Lit {
        let encoded = Pass { encoder: self, model, aig, next: false }.expr(expr);
        self.risk(encoded.fault, expr, None);
        encoded.truth()
    }

    pub(super) fn risk(&mut self, fault: Lit, expr: &Expr, target: Option<VarId>) {
        if fault != Lit::FALSE {
            self.risks.push(Risk { fault, expr: expr.clone(), target });
        }
    }

    /// Records in the leaves of `aig` which variables have met so far.
    pub fn mark_families(&self, aig: &mut Aig) {
        // A register that is not a variable, such as that of a monitor, keeps the family that it has.
        aig.annotate(|leaf| leaf.family = self.families.try_find(leaf.register).unwrap_or(leaf.family));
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
