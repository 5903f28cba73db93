//! A row of Kleene's three values, packed so that an operator works on 64 positions at once.
//!
//! One plane of bits says where the value is surely true, and the other where it may be. Every operator but negation
//! is monotone, and so works on each plane alone.

use crate::model::{get_bits, put_bits, step_at};

pub(super) type Truth = Option<bool>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Future,
    Past,
}

/// The positions of a run.
#[derive(Clone, Copy)]
pub(super) struct Positions {
    pub length: usize,
    /// Where the run goes on after the last, if it is infinite.
    pub loop_start: Option<usize>,
}

/// The bits beyond the last position mean nothing.
#[derive(Clone)]
pub(super) struct Truths {
    sure: Vec<u64>,
    possible: Vec<u64>,
}

fn bit(plane: &[u64], at: usize) -> bool {
    get_bits(plane, at, 1) == 1
}

/// A word in which every bit is `truth`.
fn filled(truth: bool) -> u64 {
    if truth { u64::MAX } else { 0 }
}

impl Truths {
    pub fn constant(truth: bool, length: usize) -> Truths {
        let plane = vec![filled(truth); length.div_ceil(64)];
        Truths { sure: plane.clone(), possible: plane }
    }

    pub fn of(values: impl ExactSizeIterator<Item = Truth>) -> Truths {
        let mut truths = Truths::constant(false, values.len());
        for (at, value) in values.enumerate() {
            truths.sure[at / 64] |= u64::from(value == Some(true)) << (at % 64);
            truths.possible[at / 64] |= u64::from(value != Some(false)) << (at % 64);
        }
        truths
    }

    pub fn at(&self, position: usize) -> Truth {
        let is_sure = bit(&self.sure, position);
        if is_sure == bit(&self.possible, position) { Some(is_sure) } else { None }
    }

    pub fn not(&self) -> Truths {
        let inverted = |plane: &[u64]| plane.iter().map(|word| !word).collect();
        Truths { sure: inverted(&self.possible), possible: inverted(&self.sure) }
    }

    pub fn and(&self, other: &Truths) -> Truths {
        self.combined(other, |a, b| a & b)
    }

    pub fn or(&self, other: &Truths) -> Truths {
        self.combined(other, |a, b| a | b)
    }

    pub fn xor(&self, other: &Truths) -> Truths {
        self.and(&other.not()).or(&self.not().and(other))
    }

    /// The same values, with unknown for false.
    pub fn never_false(self) -> Truths {
        Truths { possible: vec![u64::MAX; self.sure.len()], sure: self.sure }
    }

    /// The same values, with unknown for true.
    pub fn never_true(self) -> Truths {
        Truths { sure: vec![0; self.sure.len()], possible: self.possible }
    }

    fn combined(&self, other: &Truths, combine: impl Fn(u64, u64) -> u64) -> Truths {
        let plane = |a: &[u64], b: &[u64]| a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect();
        Truths { sure: plane(&self.sure, &other.sure), possible: plane(&self.possible, &other.possible) }
    }
}

impl Positions {
    /// Each position gets the value from `distance` steps later, or earlier. Before the start, that is false.
    pub fn shifted(self, values: &Truths, distance: usize, direction: Direction) -> Truths {
        let plane = |plane: &[u64], beyond_end: bool| match direction {
            Direction::Future => self.later(plane, distance, beyond_end),
            Direction::Past => self.earlier(plane, distance),
        };
        Truths { sure: plane(&values.sure, false), possible: plane(&values.possible, true) }
    }

    /// `hold U goal`, or `hold S goal` toward the past.
    pub fn until(self, hold: &Truths, goal: &Truths, direction: Direction) -> Truths {
        let plane = |hold: &[u64], goal: &[u64], beyond_end: bool| match (direction, self.loop_start) {
            (Direction::Past, _) => since(hold, goal),
            (Direction::Future, None) => self.sweep_back(hold, goal, beyond_end),
            (Direction::Future, Some(start)) => {
                // A first pass finds the value at the start of the loop, which its last step needs.
                let at_start = bit(&self.sweep_back(hold, goal, false), start);
                self.sweep_back(hold, goal, at_start)
            }
        };
        Truths { sure: plane(&hold.sure, &goal.sure, false), possible: plane(&hold.possible, &goal.possible, true) }
    }

    fn later(self, plane: &[u64], distance: usize, beyond_end: bool) -> Vec<u64> {
        let mut shifted = vec![0; plane.len()];
        let mut at = 0;
        while at < self.length {
            let mut count = (self.length - at).min(64);
            let bits = match step_at(at + distance, self.length, self.loop_start) {
                Some(source) => {
                    count = count.min(self.length - source);
                    get_bits(plane, source, count)
                }
                None => filled(beyond_end) >> (64 - count),
            };
            put_bits(&mut shifted, at, bits);
            at += count;
        }
        shifted
    }

    fn earlier(self, plane: &[u64], distance: usize) -> Vec<u64> {
        let mut shifted = vec![0; plane.len()];
        for at in (distance..self.length).step_by(64) {
            put_bits(&mut shifted, at, get_bits(plane, at - distance, (self.length - at).min(64)));
        }
        shifted
    }

    /// Carries `goal | hold & carried` from the last position to the first.
    fn sweep_back(self, hold: &[u64], goal: &[u64], mut carried: bool) -> Vec<u64> {
        let mut values = vec![0; goal.len()];
        for word in (0..goal.len()).rev() {
            let unused = !(u64::MAX >> (64 * (word + 1)).saturating_sub(self.length));
            let mut kept = hold[word] | unused;
            let mut reached = (goal[word] & !unused) | (kept & (u64::from(carried) << 63));
            for distance in [1, 2, 4, 8, 16, 32] {
                reached |= kept & (reached >> distance);
                kept &= kept >> distance;
            }
            values[word] = reached;
            carried = values[word] & 1 == 1;
        }
        values
    }
}

fn since(hold: &[u64], goal: &[u64]) -> Vec<u64> {
    let mut values = Vec::with_capacity(goal.len());
    let mut carried = false;
    for (&hold, &goal) in hold.iter().zip(goal) {
        let word = swept(hold, goal, carried);
        carried = word >> 63 == 1;
        values.push(word);
    }
    values
}

/// Carries `goal | hold & carried` from the lowest bit to the highest. These are the carries of an addition, in which
/// `goal` generates one and `hold` passes it on.
fn swept(hold: u64, goal: u64, carried: bool) -> u64 {
    let either = u128::from(hold | goal);
    let goal = u128::from(goal);
    let sum = either + goal + u128::from(carried);
    ((sum ^ either ^ goal) >> 1) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn and(a: Truth, b: Truth) -> Truth {
        if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
    }

    fn or(a: Truth, b: Truth) -> Truth {
        if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) }
    }

    /// Long stretches of one value, which carry a sweep across words.
    fn random_row(random: &mut fastrand::Rng, length: usize) -> Vec<Truth> {
        let mut row = Vec::new();
        while row.len() < length {
            let value = [None, Some(false), Some(true)][random.usize(..3)];
            let longest = if random.bool() { 3 } else { 100 };
            row.resize(length.min(row.len() + random.usize(1..longest)), value);
        }
        row
    }

    #[test]
    fn packed_operators_agree_with_single_steps() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let length = random.usize(1..200);
            let loop_start = if random.bool() { Some(random.usize(..length)) } else { None };
            let positions = Positions { length, loop_start };
            let hold = random_row(&mut random, length);
            let goal = random_row(&mut random, length);
            let distance = random.usize(..300);

            // Two negations leave other bits beyond the end.
            let packed_hold = Truths::of(hold.iter().copied());
            let packed_goal = Truths::of(goal.iter().map(|value| value.map(|truth| !truth))).not();
            let later = positions.shifted(&packed_goal, distance, Direction::Future);
            let earlier = positions.shifted(&packed_goal, distance, Direction::Past);
            let until = positions.until(&packed_hold, &packed_goal, Direction::Future);
            let since = positions.until(&packed_hold, &packed_goal, Direction::Past);

            for at in 0..length {
                let step = |moves| step_at(moves, length, loop_start);
                let unfold = |carried, step: usize| or(goal[step], and(hold[step], carried));
                assert_eq!(later.at(at), step(at + distance).and_then(|step| goal[step]));
                assert_eq!(earlier.at(at), at.checked_sub(distance).map_or(Some(false), |step| goal[step]));
                assert_eq!(since.at(at), (0..=at).fold(Some(false), unfold));

                let beyond = loop_start.map(|_| false);
                assert_eq!(until.at(at), (at..2 * length).rev().filter_map(step).fold(beyond, unfold));
            }
        }
    }
}
