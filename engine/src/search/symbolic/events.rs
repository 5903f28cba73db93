//! Splits a transition relation into events, each of which leaves most of the state alone.
//!
//! Processes, a variable that says whose turn it is, and a TRANS written as a disjunction all give such events. Where
//! there are none, the whole relation is one event.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, LeafKind, Lit, Rewrite, System, Walker};
use crate::stack::deep;

/// A selector has at most this many bits, and only this many are tried.
const MAX_SELECTOR_BITS: usize = 9;
const MAX_SELECTORS: usize = 6;
const MAX_ALTERNATIVES: usize = 100_000;

/// A selector is given up if this many of its values show no gain.
const TRIAL_PARTS: usize = 4;

#[derive(Clone)]
pub struct Event {
    /// The inputs that select it, as true literals. They do not occur in `conjuncts`.
    pub selected_by: Vec<Lit>,
    /// The latches that it may change. The next leaves of the others do not occur in `conjuncts`.
    pub changes: FixedBitSet,
    pub conjuncts: Vec<Lit>,
}

struct Splitter<'a> {
    aig: &'a mut Aig,
    system: &'a System,
    /// The latch of each next leaf.
    latch_of: FxHashMap<Lit, usize>,
    facts: FxHashSet<Lit>,
    rewrite: Rewrite,
    budget: &'a Meter,
}

/// Conjuncts, with those that merely keep a latch set apart.
#[derive(Clone)]
struct Alternative {
    kept: FixedBitSet,
    rest: Vec<Lit>,
}

/// An alternative, after the true literals of the inputs that select it.
type Selected = (Vec<Lit>, Alternative);

pub fn events(aig: &mut Aig, system: &System, budget: &Meter) -> Searched<Vec<Event>> {
    let latch_of = (0..).zip(&system.latches).map(|(index, latch)| (latch.next, index)).collect();
    let facts = aig.conjuncts(system.facts()).into_iter().collect();
    let conjuncts = system.step_conjuncts(aig);
    let mut splitter = Splitter { aig, system, latch_of, facts, rewrite: Rewrite::default(), budget };

    let nothing = Alternative { kept: FixedBitSet::with_capacity(system.latches.len()), rest: Vec::new() };
    let whole = splitter.refined(&nothing, conjuncts);
    let mut events = Vec::new();
    for (selected_by, alternative) in splitter.by_selector(&whole)? {
        splitter.by_disjunction(alternative, &selected_by, &mut events)?;
    }
    Ok(events)
}

impl Splitter<'_> {
    /// The latch x, if `conjunct` says `next(x) = x`.
    fn kept_by(&self, conjunct: Lit) -> Option<usize> {
        let (a, b) = self.aig.as_equality(conjunct)?;
        [(a, b), (b, a)].into_iter().find_map(|(next, value)| {
            let &latch = self.latch_of.get(&next.positive())?;
            (self.system.latches[latch].now == value.negated_if(next.is_negated())).then_some(latch)
        })
    }

    /// `base` with the conjuncts of `more`.
    fn refined(&self, base: &Alternative, more: impl IntoIterator<Item = Lit>) -> Alternative {
        let mut refined = base.clone();
        for conjunct in self.aig.conjuncts(more) {
            match self.kept_by(conjunct) {
                Some(latch) => refined.kept.insert(latch),
                None => refined.rest.push(conjunct),
            }
        }
        refined
    }

    /// Whether `parts` keep enough more than `whole` does to be worth handling one by one.
    fn is_gain<'a>(&self, whole: &Alternative, parts: impl ExactSizeIterator<Item = &'a Alternative>) -> bool {
        let count = parts.len();
        let before = whole.kept.count_zeroes(..);
        let after: usize = parts.map(|part| part.kept.count_zeroes(..)).sum();
        count > 1 && after * 100 <= before * count * self.budget.tuning().event_percent && before > 0
    }

    /// The registers that most conjuncts read, with their current or input leaves.
    fn selectors(&mut self, whole: &Alternative) -> Vec<Vec<Lit>> {
        let mut walker = Walker::default();
        let mut readers = BTreeMap::<u32, (usize, Vec<Lit>)>::new();
        let sample: Vec<Lit> = whole.rest.iter().copied().step_by(whole.rest.len() / 64 + 1).collect();
        for &conjunct in &sample {
            let mut leaves = walker.leaves(self.aig, [conjunct]);
            leaves.retain(|(_, leaf)| matches!(leaf.kind, LeafKind::Now | LeafKind::Input));
            leaves.sort_by_key(|(_, leaf)| leaf.register);
            for bits in leaves.chunk_by(|a, b| a.1.register == b.1.register) {
                let (count, known) = readers.entry(bits[0].1.register).or_default();
                *count += 1;
                if bits.len() > known.len() {
                    *known = bits.iter().map(|&(lit, _)| lit).collect();
                }
            }
        }

        let mut found: Vec<_> = readers.into_values().collect();
        found.retain(|(count, bits)| count * 3 >= sample.len() && bits.len() <= MAX_SELECTOR_BITS);

        // A variable that steps on by itself is a program counter, not a scheduler: nothing interleaves under it.
        let steps: FxHashMap<Lit, Lit> =
            self.system.latches.iter().filter_map(|latch| Some((latch.now, latch.step?))).collect();
        found.retain(|(_, bits)| {
            let read = walker.leaves(self.aig, bits.iter().filter_map(|bit| steps.get(bit).copied()));
            read.iter().all(|(_, leaf)| leaf.kind == LeafKind::Choice)
        });

        found.sort_by_key(|(count, bits)| (self.aig.kind(bits[0]) != Some(LeafKind::Input), Reverse(*count)));
        found.into_iter().take(MAX_SELECTORS).map(|(_, bits)| bits).collect()
    }

    /// `whole` where the true literals `values` hold, unless that is nowhere.
    fn cofactor(&mut self, whole: &Alternative, values: &[Lit]) -> Searched<Option<Alternative>> {
        self.rewrite.reset();
        for &lit in values {
            self.rewrite.fix(lit, Lit::TRUE);
        }
        if self.system.bounds.iter().any(|bounds| self.rewrite.apply(self.aig, bounds.now) == Lit::FALSE) {
            return Ok(None);
        }

        let images: Vec<Lit> = whole.rest.iter().map(|&lit| self.rewrite.apply(self.aig, lit)).collect();
        self.budget.spend(self.rewrite.size() as u64 * 20)?;
        let refined = self.refined(&Alternative { kept: whole.kept.clone(), rest: Vec::new() }, images);
        if refined.rest.contains(&Lit::FALSE) { Ok(None) } else { Ok(Some(refined)) }
    }

    /// Splits on the first selector that is worth it. Each part comes with the values of the inputs that select it.
    fn by_selector(&mut self, whole: &Alternative) -> Searched<Vec<Selected>> {
        for bits in self.selectors(whole) {
            if let Some(parts) = self.cofactors(whole, &bits)? {
                return Ok(parts);
            }
        }
        Ok(vec![(Vec::new(), whole.clone())])
    }

    /// A part for each value of `bits`, if that is a gain.
    fn cofactors(&mut self, whole: &Alternative, bits: &[Lit]) -> Searched<Option<Vec<Selected>>> {
        let mut parts: Vec<Selected> = Vec::new();
        let mut seen = FxHashSet::default();
        for code in 0..1 << bits.len() {
            let values: Vec<Lit> = (0..).zip(bits).map(|(at, bit)| bit.negated_if(code >> at & 1 == 0)).collect();
            let Some(mut part) = self.cofactor(whole, &values)? else { continue };
            let (selected_by, guard): (Vec<Lit>, Vec<Lit>) =
                values.iter().partition(|&&lit| self.aig.kind(lit) == Some(LeafKind::Input));
            part.rest.extend(guard);

            // The spare patterns of an input repeat its values, and justice cannot tell them apart either.
            let justice: Vec<Lit> = self.system.justice.iter().map(|&lit| self.rewrite.apply(self.aig, lit)).collect();
            if !seen.insert((part.rest.clone(), part.kept.clone(), justice)) {
                continue;
            }

            parts.push((selected_by, part));
            if parts.len() == TRIAL_PARTS && !self.is_gain(whole, parts.iter().map(|(_, part)| part)) {
                return Ok(None);
            }
        }
        if self.is_gain(whole, parts.iter().map(|(_, part)| part)) { Ok(Some(parts)) } else { Ok(None) }
    }

    /// The disjuncts of `conjunct`, each with what it keeps, split further where they hold disjunctions of their own.
    fn alternatives(&self, base: &Alternative, conjunct: Lit) -> Searched<Vec<Alternative>> {
        if !conjunct.is_negated() || self.aig.as_equality(conjunct).is_some() {
            return Ok(Vec::new());
        }
        let negated_disjuncts = match self.aig.operands(conjunct) {
            Some((left, right)) if self.aig.as_mux(conjunct).is_some() => vec![left, right],
            _ => self.aig.conjuncts([!conjunct]),
        };

        let mut found = Vec::new();
        for negated in negated_disjuncts.into_iter().filter(|&lit| lit != !conjunct) {
            let part = self.refined(base, [!negated]);
            self.budget.spend(30 * (part.rest.len() + part.kept.count_ones(..)) as u64)?;
            match deep(|| self.split(&part))? {
                Some(parts) if found.len() + parts.len() <= MAX_ALTERNATIVES => found.extend(parts),
                _ => found.push(part),
            }
        }
        Ok(found)
    }

    /// Splits on the first conjunct whose disjuncts keep enough.
    fn split(&self, whole: &Alternative) -> Searched<Option<Vec<Alternative>>> {
        if whole.kept.count_ones(..) * 2 > whole.kept.len() {
            return Ok(None);
        }

        let base = Alternative { kept: whole.kept.clone(), rest: Vec::new() };
        for (at, &conjunct) in whole.rest.iter().enumerate() {
            let mut parts = self.alternatives(&base, conjunct)?;
            if self.is_gain(whole, parts.iter()) {
                for part in &mut parts {
                    part.rest.extend(&whole.rest[..at]);
                    part.rest.extend(&whole.rest[at + 1..]);
                }
                return Ok(Some(parts));
            }
        }
        Ok(None)
    }

    /// Splits on disjunctions, and makes one event of the alternatives that keep the same latches.
    fn by_disjunction(&mut self, whole: Alternative, selected_by: &[Lit], events: &mut Vec<Event>) -> Searched<()> {
        let mut groups: Vec<(FixedBitSet, Vec<Vec<Lit>>)> = Vec::new();
        let mut group_of = FxHashMap::default();
        for Alternative { kept, rest } in self.split(&whole)?.unwrap_or_else(|| vec![whole]) {
            let at = *group_of.entry(kept.clone()).or_insert(groups.len());
            if at == groups.len() {
                groups.push((kept, Vec::new()));
            }
            groups[at].1.push(rest);
        }

        for (kept, alternatives) in groups {
            self.rewrite.reset();
            for index in kept.ones() {
                let latch = self.system.latches[index];
                self.rewrite.fix(latch.next, latch.now);
            }
            let parts = factored(self.aig, &alternatives);
            let images: Vec<Lit> = parts.into_iter().map(|lit| self.rewrite.apply(self.aig, lit)).collect();
            self.budget.spend(self.rewrite.size() as u64 * 20)?;

            let mut conjuncts = self.aig.conjuncts(images);
            conjuncts.retain(|lit| !self.facts.contains(lit));
            let mut changes = kept;
            changes.toggle_range(..);
            events.push(Event { selected_by: selected_by.to_vec(), changes, conjuncts });
        }
        Ok(())
    }
}

/// The disjunction of `alternatives` as conjuncts. What they all share stays outside the disjunction.
fn factored(aig: &mut Aig, alternatives: &[Vec<Lit>]) -> Vec<Lit> {
    let mut occurrences = FxHashMap::<Lit, usize>::default();
    for &lit in alternatives.iter().flat_map(FxHashSet::from_iter) {
        *occurrences.entry(lit).or_default() += 1;
    }
    let is_shared = |lit: &Lit| occurrences[lit] == alternatives.len();

    let mut own = Vec::new();
    for conjuncts in alternatives {
        own.push(aig.all(conjuncts.iter().copied().filter(|lit| !is_shared(lit))));
    }
    let mut parts: Vec<Lit> = alternatives[0].iter().copied().filter(is_shared).collect();
    parts.push(aig.any(own));
    parts
}
