//! The shape of a lasso, and the time that passes along it.

/// A run of `stem` positions, and then a loop of `period` positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub stem: usize,
    pub period: usize,
}

impl Shape {
    pub fn len(self) -> usize {
        self.stem + self.period
    }

    /// The position after any number of moves.
    pub fn position(self, moves: usize) -> usize {
        if moves < self.len() { moves } else { self.stem + (moves - self.stem) % self.period }
    }

    /// The turns of the loop that so many moves complete.
    pub fn turns(self, moves: usize) -> usize {
        moves.saturating_sub(self.stem) / self.period
    }
}

/// That the step on which the position after `to` moves begins, less that for `from` moves, is at most `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Gap {
    pub most: i64,
    pub from: usize,
    pub to: usize,
}

/// A shape whose positions may each stand for many steps in a row, on which nothing changes.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub shape: Shape,
    /// The step on which each position begins.
    pub starts: Vec<i64>,
    /// The steps in one turn of the loop.
    pub turn: i64,
}

impl Stretch {
    /// The step on which the position after so many moves begins.
    pub fn start(&self, moves: usize) -> i64 {
        self.starts[self.shape.position(moves)] + self.turn * self.shape.turns(moves) as i64
    }

    pub fn has(&self, gap: Gap) -> bool {
        self.start(gap.to) - self.start(gap.from) <= gap.most
    }

    /// The position of each step, up to the end of the first turn.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        (0..self.shape.len()).flat_map(|at| std::iter::repeat_n(at, (self.start(at + 1) - self.start(at)) as usize))
    }
}
