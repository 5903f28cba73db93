//! Runs that end in a loop.

use proptest::array::uniform;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use serde_json::Value;

use crate::seeded_runner;

pub const ATOMS: [char; 7] = ['p', 'q', 'r', 's', 't', 'u', 'z'];

#[derive(Debug)]
pub struct Lasso {
    /// The atoms that hold at each step.
    pub steps: Vec<Vec<char>>,
    pub loop_start: usize,
}

/// A number below 100 for each atom.
type Percentages = [u8; ATOMS.len()];

/// Each atom is rare, common or nearly constant in a run. Shrinking drops steps and makes atoms false.
pub fn lassos() -> impl Strategy<Value = Lasso> {
    let chances = uniform(select(&[15u8, 40, 80][..]));
    let rolls = vec(uniform(0u8..100), 2..10);
    (chances, rolls, any::<Index>()).prop_map(|(chances, rolls, loop_start)| Lasso {
        steps: rolls.iter().map(|roll| atoms_that_hold(&chances, roll)).collect(),
        loop_start: loop_start.index(rolls.len()),
    })
}

fn atoms_that_hold(chances: &Percentages, roll: &Percentages) -> Vec<char> {
    (0..ATOMS.len()).filter(|&atom| roll[atom] + chances[atom] >= 100).map(|atom| ATOMS[atom]).collect()
}

impl Lasso {
    /// One of `lassos`, for a test that is too slow to shrink.
    pub fn draw(random: &mut fastrand::Rng) -> Lasso {
        lassos().new_tree(&mut seeded_runner(1, random.u64(..))).unwrap().current()
    }

    /// Reads a trace of a JSON result.
    pub fn from_json(trace: &Value) -> Lasso {
        let holding = |step: &Value| ATOMS.into_iter().filter(|atom| step[atom.to_string()] == true).collect();
        Lasso {
            steps: trace["steps"].as_array().unwrap().iter().map(holding).collect(),
            loop_start: trace["loop"].as_u64().unwrap() as usize,
        }
    }

    fn atoms_at(&self, step: usize) -> &[char] {
        if step < self.loop_start {
            return &self.steps[step];
        }
        let cycle = &self.steps[self.loop_start..];
        &cycle[(step - self.loop_start) % cycle.len()]
    }

    /// The condition is an atom, or an edge of one, such as `rises(p)`.
    pub fn holds(&self, condition: &Value, step: usize) -> bool {
        let text = condition.as_str().unwrap();
        let (edge, atom) = text.trim_end_matches(')').split_once('(').unwrap_or(("", text));
        let atom: char = atom.parse().unwrap();

        let now = self.atoms_at(step).contains(&atom);
        let before = self.atoms_at(step.saturating_sub(1)).contains(&atom);
        match edge {
            "" => now,
            "rises" => now && (step == 0 || !before),
            "falls" => before && !now,
            "changes" => before != now,
            "prev" => before,
            _ => panic!("`{edge}` is no edge"),
        }
    }
}
