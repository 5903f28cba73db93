//! Cuts a model down to what some formulas depend on.
//!
//! An assignment never ends a run, so it matters only to what reads its variable. A constraint or an assumption can,
//! so it is in a *group* with every other that depends on one of the same variables. A part has whole groups. It has the
//! same verdicts as the model if each group that it lacks can always go on, fairly.

use std::collections::BTreeSet;
use std::sync::Arc;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::behaviour::{Assignment, Constraint, Model};
use super::formula::Formula;
use super::signature::{Define, Signature};
use super::term::Uses;
use crate::syntax::ast::Section;
use crate::syntax::{DefineId, Expr, Op, VarId};

/// A variable by its index, or a definition by its index after all variables.
type Node = u32;

/// Something that rules runs out.
enum Restriction {
    Constraint(Constraint),
    Compassion(usize),
    Assumption(usize),
    /// An assignment that may have no solution. It comes with its variable.
    Circular,
}

/// What depends on what, in a model with some assumptions.
pub struct Dependencies<'a> {
    model: &'a Model,
    /// For each node, those that it reads.
    reads: Vec<Vec<Node>>,
    /// For each variable, the places of its assignments.
    assignments: Vec<Vec<usize>>,
    /// Each with the nodes that it reads.
    restrictions: Vec<(Restriction, Vec<Node>)>,
    /// For each group, the places of its restrictions.
    groups: Vec<Vec<usize>>,
    group_of: Vec<Option<usize>>,
}

/// Some variables and groups of a model, with all that they depend on.
#[derive(Clone, Debug, Default)]
pub struct Share {
    variables: BTreeSet<Node>,
    defines: BTreeSet<Node>,
    groups: BTreeSet<usize>,
}

impl Share {
    /// The number of its variables.
    pub fn size(&self) -> usize {
        self.variables.len()
    }

    /// Its variables.
    pub fn variables(&self) -> impl Iterator<Item = VarId> {
        self.variables.iter().map(|&node| VarId(node))
    }

    /// The size that it would have with `other` added.
    pub fn size_with(&self, other: &Share) -> usize {
        self.size() + other.variables.iter().filter(|node| !self.variables.contains(node)).count()
    }

    /// Whether both are under the same constraints and assumptions.
    pub fn has_groups_of(&self, other: &Share) -> bool {
        self.groups == other.groups
    }

    /// Takes in all that `other` has.
    pub fn add(&mut self, other: &Share) {
        self.variables.extend(&other.variables);
        self.defines.extend(&other.defines);
        self.groups.extend(&other.groups);
    }
}

/// A [`Share`] as a model of its own. Its signature has no names to resolve text by.
pub struct Part {
    /// The model.
    pub model: Model,
    /// The places of its assumptions among those of the whole.
    pub assumptions: Vec<usize>,
    whole: Arc<Signature>,
    images: FxHashMap<Op, Op>,
}

impl Part {
    /// The same formula over the part. It may read only what the share has.
    pub fn apply(&self, formula: &Formula) -> Formula {
        Formula::trusted(self.model.signature(), renumbered(&formula.over(&self.whole), &self.images), formula.logic())
    }
}

fn renumbered(expr: &Expr, images: &FxHashMap<Op, Op>) -> Expr {
    expr.rewrite(&mut |node| match node.op() {
        op @ (Op::Var(_) | Op::Define(_)) => node.beside(images[op].clone(), []),
        _ => node,
    })
}

fn nodes_in<'e>(model: &Model, roots: impl IntoIterator<Item = &'e Expr>) -> Vec<Node> {
    let mut nodes = Vec::new();
    for part in roots.into_iter().flat_map(Expr::parts) {
        match *part.op() {
            Op::Var(var) => nodes.push(var.0),
            Op::Define(id) => nodes.push(model.variables.len() as Node + id.0),
            _ => {}
        }
    }
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

fn restrictions(model: &Model, assumptions: &[Formula]) -> Vec<(Restriction, Vec<Node>)> {
    let mut found = Vec::new();
    for Constraint { section, condition } in &model.constraints {
        let mut pending = vec![condition];
        while let Some(conjunct) = pending.pop() {
            if *conjunct.op() == Op::And && *section != Section::Justice {
                pending.extend(conjunct.args().iter().rev());
            } else {
                let constraint = Constraint { section: *section, condition: conjunct.clone() };
                found.push((Restriction::Constraint(constraint), nodes_in(model, [conjunct])));
            }
        }
    }
    for (place, (demand, answer)) in model.compassion.iter().enumerate() {
        found.push((Restriction::Compassion(place), nodes_in(model, [demand, answer])));
    }
    for (place, assumption) in assumptions.iter().enumerate() {
        found.push((Restriction::Assumption(place), nodes_in(model, [assumption.expr()])));
    }
    for assignment in model.assignments.iter().filter(|assignment| assignment.circular) {
        found.push((Restriction::Circular, vec![assignment.var.0]));
    }
    found
}

impl<'a> Dependencies<'a> {
    /// Reads them off the text, in time linear in its size.
    pub fn new(model: &'a Model, assumptions: &[Formula]) -> Dependencies<'a> {
        let mut assignments = vec![Vec::new(); model.variables.len()];
        let mut reads = vec![Vec::new(); model.variables.len()];
        for (place, assignment) in model.assignments.iter().enumerate() {
            assignments[assignment.var.index()].push(place);
            reads[assignment.var.index()].extend(nodes_in(model, [&assignment.value]));
        }
        reads.extend(model.defines.iter().map(|define| nodes_in(model, [&define.body])));

        let mut dependencies = Dependencies {
            model,
            group_of: vec![None; reads.len()],
            reads,
            assignments,
            restrictions: restrictions(model, assumptions),
            groups: Vec::new(),
        };
        dependencies.find_groups();
        dependencies
    }

    fn find_groups(&mut self) {
        // Each node is claimed by the first restriction that depends on it, which later ones then join.
        let mut claims = vec![None; self.reads.len()];
        let mut joined = UnionFind::<usize>::new(self.restrictions.len());
        for (place, (_, roots)) in self.restrictions.iter().enumerate() {
            let mut pending = roots.clone();
            while let Some(node) = pending.pop() {
                if self.is_constant(node) {
                    continue;
                }
                match claims[node as usize] {
                    Some(earlier) => _ = joined.union(place, earlier),
                    None => {
                        claims[node as usize] = Some(place);
                        pending.extend(&self.reads[node as usize]);
                    }
                }
            }
        }

        let mut numbers = FxHashMap::default();
        for place in 0..self.restrictions.len() {
            let number = *numbers.entry(joined.find_mut(place)).or_insert(self.groups.len());
            if number == self.groups.len() {
                self.groups.push(Vec::new());
            }
            self.groups[number].push(place);
        }
        self.group_of = claims.iter().map(|claim| claim.map(|place| numbers[&joined.find_mut(place)])).collect();
    }

    fn is_constant(&self, node: Node) -> bool {
        let uses = match (node as usize).checked_sub(self.model.variables.len()) {
            Some(index) => self.model.defines[index].uses,
            None => self.model.variable(VarId(node)).uses(),
        };
        uses == Uses::NOTHING
    }

    /// What `formulas` depend on.
    pub fn share<'f>(&self, formulas: impl IntoIterator<Item = &'f Formula>) -> Share {
        self.closed(Share::default(), nodes_in(self.model, formulas.into_iter().map(Formula::expr)))
    }

    /// Each group, with what it depends on.
    pub fn groups(&self) -> impl Iterator<Item = Share> {
        (0..self.groups.len()).map(|group| {
            self.closed(Share { groups: BTreeSet::from([group]), ..Share::default() }, self.roots(group).collect())
        })
    }

    fn roots(&self, group: usize) -> impl Iterator<Item = Node> {
        self.groups[group].iter().flat_map(|&place| &self.restrictions[place].1).copied()
    }

    fn closed(&self, mut share: Share, mut pending: Vec<Node>) -> Share {
        while let Some(node) = pending.pop() {
            let is_variable = (node as usize) < self.model.variables.len();
            let nodes = if is_variable { &mut share.variables } else { &mut share.defines };
            if !nodes.insert(node) {
                continue;
            }
            pending.extend(&self.reads[node as usize]);
            if let Some(group) = self.group_of[node as usize]
                && share.groups.insert(group)
            {
                pending.extend(self.roots(group));
            }
        }
        share
    }

    /// The places of the assumptions that bear on a share.
    pub fn assumptions(&self, share: &Share) -> BTreeSet<usize> {
        let mut assumptions = BTreeSet::new();
        for &place in share.groups.iter().flat_map(|&group| &self.groups[group]) {
            if let (Restriction::Assumption(number), _) = self.restrictions[place] {
                assumptions.insert(number);
            }
        }
        assumptions
    }

    /// The model of a share. Its variables, definitions, constraints and assumptions keep their order.
    pub fn part(&self, share: &Share) -> Part {
        let whole = self.model;
        let defines = || share.defines.iter().map(|node| DefineId(node - whole.variables.len() as Node));
        let mut images = FxHashMap::default();
        images.extend(share.variables().zip(0..).map(|(var, image)| (Op::Var(var), Op::Var(VarId(image)))));
        images.extend(defines().zip(0..).map(|(id, image)| (Op::Define(id), Op::Define(DefineId(image)))));

        let mut signature = Signature { symbols: whole.symbols.clone(), ..Signature::default() };
        for define in defines().map(|id| whole.define(id)) {
            signature.defines.push(Define { body: renumbered(&define.body, &images), ..define.clone() });
        }
        let mut model = Model::default();
        for (var, image) in share.variables().zip(0..) {
            signature.variables.push(whole.variable(var).clone());
            for assignment in self.assignments[var.index()].iter().map(|&place| &whole.assignments[place]) {
                let value = renumbered(&assignment.value, &images);
                model.assignments.push(Assignment { var: VarId(image), value, ..assignment.clone() });
            }
        }
        model.signature = Arc::new(signature);

        let places: BTreeSet<usize> = share.groups.iter().flat_map(|&group| &self.groups[group]).copied().collect();
        for place in places {
            match &self.restrictions[place].0 {
                Restriction::Constraint(Constraint { section, condition }) => {
                    model.constraints.push(Constraint { section: *section, condition: renumbered(condition, &images) });
                }
                &Restriction::Compassion(pair) => {
                    let (demand, answer) = &whole.compassion[pair];
                    model.compassion.push((renumbered(demand, &images), renumbered(answer, &images)));
                }
                Restriction::Assumption(_) | Restriction::Circular => {}
            }
        }
        Part { model, assumptions: Vec::from_iter(self.assumptions(share)), whole: whole.signature.clone(), images }
    }
}
