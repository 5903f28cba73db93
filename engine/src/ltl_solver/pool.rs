//! The formulas that a solver knows, and claims about them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Budget, Circuit, Error, Lowered};
use crate::circuit::{Bounds, Formulas, Latch, LeafKind, Lit, Path, PathId, Walker};
use crate::model::Formula;
use crate::reduce::Cones;
use crate::source::Diagnostic;
use crate::syntax::Expr;

/// A bound of more steps than this is not written out if that can be helped.
pub(super) const LONG_BOUND: u32 = 16;

/// A formula of a [`Pool`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormulaId(pub(super) usize);

/// The LTL formulas that an [`LtlSolver`](crate::LtlSolver) will be asked about.
#[derive(Clone, Default)]
pub struct Pool(pub(super) Vec<Formula>);

impl Pool {
    /// Adds a formula. It gets an id of its own even if an equal one is there.
    pub fn add(&mut self, formula: Formula) -> FormulaId {
        self.0.push(formula);
        FormulaId(self.0.len() - 1)
    }
}

/// That a formula holds, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Claim {
    /// The formula.
    pub formula: FormulaId,
    /// Whether it is claimed to hold.
    pub holds: bool,
}

impl Claim {
    /// That `formula` holds.
    pub fn that(formula: FormulaId) -> Claim {
        Claim { formula, holds: true }
    }

    /// That `formula` does not hold.
    pub fn against(formula: FormulaId) -> Claim {
        Claim { formula, holds: false }
    }
}

/// A lowered formula, with what it reads.
pub(super) struct Member {
    pub formula: Formula,
    holds: PathId,
    fails: PathId,
    pub latches: Vec<Latch>,
    pub bounds: Vec<Bounds>,
    /// The steps of each of its long bounds.
    pub long_bounds: Vec<u32>,
    /// The leaves of its signals.
    pub leaves: Vec<Lit>,
}

pub(super) struct Members {
    /// Its variables are inputs where they can be, so that its searches have only monitors for state.
    pub circuit: Circuit,
    all: Vec<Member>,
    /// The formulas that read each leaf.
    pub readers: FxHashMap<Lit, Vec<FormulaId>>,
}

impl std::ops::Index<FormulaId> for Members {
    type Output = Member;

    fn index(&self, id: FormulaId) -> &Member {
        &self.all[id.0]
    }
}

/// Confines `paths` to the runs on which no freed definition causes a fault. It takes those risks from the encoder,
/// leaving alone the `earlier` ones.
fn with_values(circuit: &mut Circuit, walker: &mut Walker, earlier: usize, paths: [PathId; 2]) -> [PathId; 2] {
    let Circuit { aig, encoder, formulas, model, .. } = circuit;
    let mut faults = Vec::new();
    for risk in encoder.risks.split_off(earlier) {
        let leaves = walker.leaves(aig, [risk.fault]);
        if leaves.iter().any(|(_, leaf)| model.variables[leaf.register as usize].is_freed) {
            faults.push(risk.fault);
        } else {
            encoder.risks.push(risk);
        }
    }
    if faults.is_empty() {
        return paths;
    }

    let fault = aig.any(faults);
    let has_value = formulas.path(aig, Path::Atom(!fault));
    let never = formulas.path(aig, Path::Atom(Lit::FALSE));
    let always = formulas.path(aig, Path::Release(never, has_value));
    paths.map(|path| formulas.path(aig, Path::And(path, always)))
}

fn long_bounds(formulas: &Formulas, root: PathId) -> Vec<u32> {
    let mut bounds = Vec::new();
    for id in formulas.subpaths(root) {
        if let Path::Countdown(countdown) = formulas[id]
            && countdown.steps > LONG_BOUND
        {
            bounds.push(countdown.steps);
        }
    }
    bounds
}

impl Members {
    /// Each formula comes with its form without edges.
    pub fn new(formulas: Vec<(Formula, Expr)>, mut circuit: Circuit, budget: &Budget) -> Result<Members, Error> {
        let mut lowered = Vec::new();
        let mut walker = Walker::default();
        for (formula, plain) in formulas {
            let earlier_risks = circuit.encoder.risks.len();
            let own = Formula::trusted(circuit.model.signature(), plain, formula.logic());
            let Lowered::Ltl { holds, fails, .. } = circuit.lower(&own, budget)? else {
                return Err(Error::Invalid(Diagnostic::new(formula.span(), "this is not LTL").into()));
            };
            let [holds, fails] = with_values(&mut circuit, &mut walker, earlier_risks, [holds, fails]);
            lowered.push((formula, holds, fails));
        }
        circuit.rule_out_faults(budget)?;
        circuit.encoder.mark_families(&mut circuit.aig);

        let aig = &circuit.aig;
        let mut system = circuit.simplified.clone();
        system.latches.extend(&circuit.observers.latches);
        let mut cones = Cones::new(aig, &system);
        let nothing = cones.of_constraints(false);

        let mut all = Vec::new();
        let mut readers = FxHashMap::<Lit, Vec<FormulaId>>::default();
        for (formula, holds, fails) in lowered {
            let mut roots = circuit.formulas.path_atoms(holds);
            roots.extend(circuit.formulas.path_atoms(fails));
            let cone = cones.grown(&nothing, roots.iter().copied());
            let latches: Vec<Latch> = cone.ones().map(|at| system.latches[at]).collect();

            let mut registers = FxHashSet::default();
            for latch in &latches {
                registers.insert(aig.leaf(latch.now).expect("a latch is a leaf").register);
                roots.push(latch.now);
                roots.extend(latch.step);
            }
            let bounded = system.bounds.iter().filter(|bounds| registers.contains(&bounds.register));
            let bounds = bounded.copied().collect();

            let mut leaves = Vec::new();
            for (lit, leaf) in walker.leaves(aig, roots) {
                if leaf.kind != LeafKind::Next {
                    leaves.push(lit);
                    readers.entry(lit).or_default().push(FormulaId(all.len()));
                }
            }
            let long_bounds = long_bounds(&circuit.formulas, holds);
            all.push(Member { formula, holds, fails, latches, bounds, long_bounds, leaves });
        }
        Ok(Members { circuit, all, readers })
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn path(&self, claim: Claim) -> PathId {
        let member = &self[claim.formula];
        if claim.holds { member.holds } else { member.fails }
    }
}
