//! Sees that one formula implies another which is written alike but for its numbers.

use rustc_hash::FxHashMap;

use crate::circuit::chain::Chain;
use crate::circuit::{Formulas, Path, PathId};
use crate::stack::deep;

/// Whether the form of `premise` shows that it implies `conclusion`.
pub(super) fn plainly_implies(formulas: &Formulas, premise: PathId, conclusion: PathId) -> bool {
    Comparison { formulas, known: FxHashMap::default() }.implies(premise, conclusion)
}

struct Comparison<'a> {
    formulas: &'a Formulas,
    known: FxHashMap<(PathId, PathId), bool>,
}

impl Comparison<'_> {
    fn implies(&mut self, premise: PathId, conclusion: PathId) -> bool {
        if premise == conclusion {
            return true;
        }
        if let Some(&known) = self.known.get(&(premise, conclusion)) {
            return known;
        }
        let implies = deep(|| self.compare(premise, conclusion));
        self.known.insert((premise, conclusion), implies);
        implies
    }

    fn compare(&mut self, premise: PathId, conclusion: PathId) -> bool {
        // Each further link makes a chain of untils stronger, and one of releases weaker.
        let ends_in = |chain: &Chain, part| chain.rest == part || chain.links.contains(&part);
        match [premise, conclusion].map(|id| Chain::at(self.formulas, id)) {
            [Some(chain), _] if chain.is_strong => return ends_in(&chain, conclusion),
            [_, Some(chain)] if !chain.is_strong => return ends_in(&chain, premise),
            _ => {}
        }

        match (self.formulas[premise], self.formulas[conclusion]) {
            (Path::And(a, b), Path::And(c, d)) | (Path::Or(a, b), Path::Or(c, d)) => {
                (self.implies(a, c) && self.implies(b, d)) || (self.implies(a, d) && self.implies(b, c))
            }
            (Path::Until(a, b), Path::Until(c, d)) | (Path::Release(a, b), Path::Release(c, d)) => {
                self.implies(a, c) && self.implies(b, d)
            }
            (Path::Next(a), Path::Next(b)) => self.implies(a, b),
            (Path::Countdown(first), Path::Countdown(second)) => {
                let is_later_deadline = second.last == second.exit && second.steps > first.steps;
                let is_shorter_stay = first.last == first.stay && first.steps > second.steps;
                (first.steps == second.steps || is_later_deadline || is_shorter_stay)
                    && self.implies(first.stay, second.stay)
                    && self.implies(first.exit, second.exit)
                    && self.implies(first.last, second.last)
            }
            _ => false,
        }
    }
}
