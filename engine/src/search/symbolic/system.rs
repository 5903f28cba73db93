//! A system as diagrams: its initial states, its events, and images under them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::build::{Builder, conjoin_all};
use super::events::{Event, events};
use super::order::{Part, static_order};
use super::relation::{Layout, Relation};
use crate::bdd::{Bdd, Manager, Var};
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, Leaf, LeafKind, Lit, Rewrite, System, Walker};

pub struct Diagrams {
    pub manager: Manager,
    pub layout: Layout,
    /// The leaf of the source graph for each slot of a latch or an input.
    pub sources: Vec<Lit>,
    pub relations: Vec<Relation>,
    aig: Aig,
    system: System,
    import: Rewrite,
    vars: FxHashMap<usize, Var>,
    /// The events still to be built, the next one last, each as groups of conjuncts.
    unbuilt: Vec<(Event, Vec<Vec<Lit>>)>,
    /// For each justice condition, what it comes to under each relation.
    justice: FxHashMap<usize, Vec<Bdd>>,
    hidden: Bdd,
}

impl Diagrams {
    /// Chooses the events and the order. Nothing is built yet.
    pub fn new(source: &Aig, system: &System, budget: &Meter) -> Searched<Diagrams> {
        let mut aig = Aig::default();
        let mut import = Rewrite::default();
        let mut sources: Vec<Lit> = system.latches.iter().map(|latch| latch.now).collect();
        let system = system.map(|lit| import.copy(source, &mut aig, lit));
        budget.spend(aig.len() as u64 * 30)?;

        sources.extend(source.leaves_of(LeafKind::Input).filter(|&leaf| import.image(leaf).is_some()));
        let layout = Layout { latches: system.latches.len(), first_choice: sources.len() };
        let choices = aig.leaves_of(LeafKind::Choice);
        let leaves: Vec<Lit> = sources.iter().filter_map(|&leaf| import.image(leaf)).chain(choices).collect();
        let mut vars: FxHashMap<usize, Var> =
            (0..).zip(&leaves).map(|(slot, leaf)| (leaf.node(), Var::now(slot))).collect();
        vars.extend((0..).zip(&system.latches).map(|(slot, latch)| (latch.next.node(), Var::next(slot))));

        let mut walker = Walker::default();
        let mut parts = Vec::new();
        let mut unbuilt = Vec::new();
        let slot_of = |leaf: Lit| vars[&leaf.node()].slot();
        for event in events(&mut aig, &system, budget)? {
            let groups = grouped(&aig, &event.conjuncts);
            for group in &groups {
                let read = walker.leaves(&aig, group.iter().copied());
                let reads = read.iter().map(|&(leaf, _)| slot_of(leaf)).collect();
                parts.push(Part { reads, defines: defined(&aig, group[0]).map(slot_of) });
                budget.spend(std::mem::take(&mut walker.visited) * 5)?;
            }
            unbuilt.push((event, groups));
        }
        // An event that changes little is the cheapest to try, and one that changes nothing settles many questions.
        unbuilt.sort_by_key(|(event, _)| event.changes.is_clear());

        let slots: Vec<Leaf> = leaves.iter().map(|&leaf| aig.leaf(leaf).expect("a slot stands for a leaf")).collect();
        let mut manager = Manager::new(static_order(&slots, &parts), budget);
        let hidden = manager.cube((layout.latches..slots.len()).map(Var::now));
        Ok(Diagrams {
            manager,
            layout,
            sources,
            relations: Vec::new(),
            aig,
            system,
            import,
            vars,
            unbuilt,
            justice: Default::default(),
            hidden,
        })
    }

    /// Builds the relations that are still missing.
    pub fn prepare(&mut self) -> Searched<()> {
        let roots = self.unbuilt.iter().flat_map(|(event, _)| event.conjuncts.iter().copied());
        let mut builder = Builder::new(&self.aig, &self.vars, roots);

        // An event stays listed until its relation is complete, so that a stopped call can be taken up again.
        while let Some((event, groups)) = self.unbuilt.last() {
            let mut build = |group: &Vec<Lit>| group.iter().map(|&lit| builder.build(&mut self.manager, lit)).collect();
            let groups = groups.iter().map(&mut build).collect::<Searched<_>>()?;
            let selected_by = event.selected_by.iter().map(|lit| (self.vars[&lit.node()], !lit.is_negated())).collect();
            let relation = Relation::new(&mut self.manager, self.layout, selected_by, event.changes.clone(), groups)?;
            self.relations.push(relation);
            self.unbuilt.pop();
        }
        Ok(())
    }

    fn conjunction(&mut self, lits: impl IntoIterator<Item = Lit>) -> Searched<Bdd> {
        let conjuncts = self.aig.conjuncts(lits);
        let mut builder = Builder::new(&self.aig, &self.vars, conjuncts.iter().copied());
        let factors = conjuncts.iter().map(|&lit| builder.build(&mut self.manager, lit)).collect::<Searched<_>>()?;
        conjoin_all(&mut self.manager, factors)
    }

    /// The diagram of a literal of the source graph, which may read only the latches of this system.
    pub fn condition(&mut self, source: &Aig, lit: Lit) -> Searched<Bdd> {
        let local = self.import.copy(source, &mut self.aig, lit);
        self.conjunction([local])
    }

    pub fn initial(&mut self) -> Searched<Bdd> {
        let conjuncts = self.system.initial_conjuncts(&mut self.aig);
        let initial = self.conjunction(conjuncts)?;
        self.manager.exists(&initial, &self.hidden)
    }

    /// A superset of the reachable states that takes no search.
    pub fn plausible(&mut self) -> Searched<Bdd> {
        self.conjunction(self.system.facts().collect::<Vec<_>>())
    }

    /// What the justice condition `via` demands of a step of the relation at `index`.
    pub fn demand(&mut self, via: Option<usize>, index: usize) -> Searched<Bdd> {
        let Some(via) = via else { return Ok(Bdd::TRUE) };
        if !self.justice.contains_key(&via) {
            let condition = self.conjunction([self.system.justice[via]])?;
            let mut demands = Vec::new();
            for relation in &self.relations {
                let selected = self.manager.minterm(relation.selected_by.iter().copied());
                demands.push(self.manager.restrict(&condition, &selected)?);
            }
            self.justice.insert(via, demands);
        }
        Ok(self.justice[&via][index].clone())
    }

    /// The states with a step of the relation at `index` into `set`.
    pub fn preimage(&mut self, index: usize, set: &Bdd, via: Option<usize>) -> Searched<Bdd> {
        let demand = self.demand(via, index)?;
        if demand.is_false() {
            return Ok(demand);
        }
        let found = self.relations[index].preimage(&mut self.manager, set, &demand)?;
        if demand.is_true() { Ok(found) } else { self.manager.exists(&found, &self.hidden) }
    }

    /// The states of `within` that have no step into `set`.
    pub fn stuck(&mut self, set: &Bdd, within: &Bdd, via: Option<usize>) -> Searched<Bdd> {
        let mut stuck = within.clone();
        for index in 0..self.relations.len() {
            if stuck.is_false() {
                break;
            }
            let moving = self.preimage(index, set, via)?;
            stuck = self.manager.minus(&stuck, &moving)?;
        }
        Ok(stuck)
    }

    pub fn image(&mut self, set: &Bdd) -> Searched<Bdd> {
        let mut complements = Vec::new();
        for relation in &self.relations {
            complements.push(relation.image(&mut self.manager, set)?.not());
        }
        Ok(conjoin_all(&mut self.manager, complements)?.not())
    }
}

/// The next leaf that `conjunct` gives a value.
fn defined(aig: &Aig, conjunct: Lit) -> Option<Lit> {
    let (a, b) = aig.as_equality(conjunct).unwrap_or((conjunct, conjunct));
    [a, b].into_iter().find(|&side| aig.kind(side) == Some(LeafKind::Next))
}

/// Puts the conjuncts that define the bits of one register together. Each of the others follows in a group of its own.
fn grouped(aig: &Aig, conjuncts: &[Lit]) -> Vec<Vec<Lit>> {
    let mut by_register = BTreeMap::<u32, Vec<Lit>>::new();
    let mut others = Vec::new();
    for &conjunct in conjuncts {
        match defined(aig, conjunct).and_then(|next| aig.leaf(next)) {
            Some(leaf) => by_register.entry(leaf.register).or_default().push(conjunct),
            None => others.push(vec![conjunct]),
        }
    }
    by_register.into_values().chain(others).collect()
}
