//! Weakens formulas with long bounds to some without, which are often still in conflict.
//!
//! One formula is met, if at all, by what happens at some step, such as the trigger that is not answered in time. Call
//! that step the *anchor*. A *mark* is a new signal that is true just once, so many steps after the anchor. A countdown
//! that starts at the anchor is then a wait for a mark, and needs no bound. One that starts anywhere else is weakened.
//! Of the marks, only the order and the short distances are kept.
//!
//! That says nothing of deadlines that follow one another. For those a signal *ticks* at the anchor and at every so
//! many steps around it, and each countdown counts its few ticks instead of its steps. How far apart they are is
//! forgotten.
//!
//! Each run that meets the formulas can be marked so that it meets the weakened ones. The reverse does not hold, so
//! only a conflict proves anything.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::LONG_BOUND;
use crate::circuit::{Aig, Countdown, Formulas, LeafKind, Lit, Path, PathId};
use crate::stack::deep;

/// A longer distance between two marks is only known to be at least this.
const KNOWN_DISTANCE: u32 = 4;

/// The longest bound has about this many ticks at most.
const MAX_TICKS: u32 = 12;

/// How time is told from the anchor.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    Marks,
    /// Ticks that are so many steps apart.
    Ticks(u32),
}

impl Measure {
    /// Ticks that divide each of `bounds` if a few of them can, so that nothing is lost in rounding.
    pub fn ticks_for(bounds: &BTreeSet<u32>) -> Measure {
        let longest = *bounds.last().expect("there is a long bound");
        let divides_all = |grain: &u32| bounds.iter().all(|steps| steps.is_multiple_of(*grain));
        let exact = (1..=MAX_TICKS).map(|ticks| longest / ticks).find(divides_all);
        Measure::Ticks(exact.unwrap_or(longest / MAX_TICKS))
    }
}

/// The weakened conjunction of `pinned`, which chooses the anchor, and `others`.
pub(super) fn weakened(
    aig: &mut Aig,
    formulas: &mut Formulas,
    pinned: PathId,
    others: PathId,
    measure: Measure,
) -> PathId {
    let mut timed = FxHashSet::default();
    for id in [pinned, others].into_iter().flat_map(|root| formulas.subpaths(root)) {
        let is_long = matches!(formulas[id], Path::Countdown(countdown) if countdown.steps > LONG_BOUND);
        if is_long || formulas[id].operands().any(|operand| timed.contains(&operand)) {
            timed.insert(id);
        }
    }

    let mut weakening =
        Weakening { aig, formulas, measure, timed, marks: BTreeMap::new(), known: FxHashMap::default() };
    let pinned = weakening.judged(pinned, Place::Pinned);
    let others = weakening.judged(others, Place::Anywhere);
    let both = weakening.add(Path::And(pinned, others));
    if let Measure::Ticks(_) = measure {
        return both;
    }
    let marks = weakening.marks_in_order();
    weakening.add(Path::And(both, marks))
}

/// Where a formula is judged.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Anywhere,
    /// So many steps after the anchor.
    After(u32),
    /// On one step of the run only, so that it can put the anchor where it is met.
    Pinned,
}

struct Weakening<'a> {
    aig: &'a mut Aig,
    formulas: &'a mut Formulas,
    measure: Measure,
    /// The formulas that have a long bound in them.
    timed: FxHashSet<PathId>,
    /// The marks, by their distance from the anchor. The one for the anchor itself also serves as the tick.
    marks: BTreeMap<u32, Lit>,
    known: FxHashMap<(PathId, Place), PathId>,
}

impl Weakening<'_> {
    fn add(&mut self, path: Path) -> PathId {
        self.formulas.path(self.aig, path)
    }

    fn mark(&mut self, offset: u32) -> Lit {
        *self.marks.entry(offset).or_insert_with(|| self.aig.add_free(LeafKind::Input))
    }

    fn both(&mut self, condition: Lit, formula: PathId) -> PathId {
        let condition = self.add(Path::Atom(condition));
        self.add(Path::And(condition, formula))
    }

    fn judged(&mut self, id: PathId, place: Place) -> PathId {
        if place != Place::Pinned && !self.timed.contains(&id) {
            return id;
        }
        if let Some(&known) = self.known.get(&(id, place)) {
            return known;
        }
        let weakened = deep(|| match place {
            Place::Anywhere => self.anywhere(id),
            Place::After(offset) => self.after(id, offset),
            Place::Pinned => self.pinned(id),
        });
        self.known.insert((id, place), weakened);
        weakened
    }

    fn with_operands(&mut self, path: Path, place: Place) -> Path {
        let images: FxHashMap<_, _> = path.operands().map(|operand| (operand, self.judged(operand, place))).collect();
        path.map(|operand| images[&operand])
    }

    fn anywhere(&mut self, id: PathId) -> PathId {
        let path = self.with_operands(self.formulas[id], Place::Anywhere);
        if let Measure::Ticks(grain) = self.measure {
            return match path {
                Path::Countdown(timed) if timed.steps > LONG_BOUND => self.by_ticks(timed, grain, false),
                _ => self.add(path),
            };
        }

        let weak = match path {
            Path::Countdown(timed) if timed.steps <= LONG_BOUND => path,
            Path::Countdown(timed) if timed.stay == timed.last => Path::Countdown(Countdown { steps: 2, ..timed }),
            Path::Countdown(timed) => Path::Until(timed.stay, self.add(Path::Or(timed.exit, timed.last))),
            Path::Next(_) => path,
            _ => return self.add(path),
        };
        let weak = self.add(weak);

        let elsewhere = !self.mark(0);
        let elsewhere = self.add(Path::Atom(elsewhere));
        let exact = self.judged(id, Place::After(0));
        let exact_at_anchor = self.add(Path::Or(elsewhere, exact));
        self.add(Path::And(weak, exact_at_anchor))
    }

    fn after(&mut self, id: PathId, offset: u32) -> PathId {
        let path = self.formulas[id];
        if let Measure::Ticks(grain) = self.measure {
            return match self.with_operands(path, Place::Anywhere) {
                Path::Countdown(timed) if timed.steps > LONG_BOUND => self.by_ticks(timed, grain, true),
                other => self.add(other),
            };
        }

        let exact = match path {
            Path::And(..) | Path::Or(..) => self.with_operands(path, Place::After(offset)),
            Path::Next(_) => self.with_operands(path, Place::After(offset + 1)),
            Path::Countdown(timed) => {
                let Some(end) = offset.checked_add(timed.steps) else { return self.add(Path::Atom(Lit::TRUE)) };
                let [stay, exit] = [timed.stay, timed.exit].map(|operand| self.judged(operand, Place::Anywhere));
                let last = self.judged(timed.last, Place::After(end));

                let expires = self.mark(end);
                let leaves = self.both(!expires, exit);
                let ends = self.both(expires, last);
                Path::Until(self.both(!expires, stay), self.add(Path::Or(leaves, ends)))
            }
            _ => return self.judged(id, Place::Anywhere),
        };
        self.add(exact)
    }

    /// What a countdown says about the ticks. It may be known that it `starts_on_tick`.
    fn by_ticks(&mut self, timed: Countdown<PathId>, grain: u32, starts_on_tick: bool) -> PathId {
        let Countdown { stay, exit, last, steps } = timed;
        let tick = self.mark(0);
        let on_tick = self.both(tick, stay);
        let between_ticks = self.both(!tick, stay);

        // What has to last does so through the ticks that surely come in its time. A deadline outlasts those that may.
        let (end, mut rest, ticks);
        if stay == last {
            end = exit;
            let last_step = self.add(Path::Or(exit, on_tick));
            rest = if starts_on_tick { self.add(Path::Until(between_ticks, last_step)) } else { last };
            ticks = steps / grain;
        } else {
            end = self.add(Path::Or(exit, last));
            rest = self.add(Path::Until(between_ticks, end));
            ticks = steps.div_ceil(grain);
        }

        for _ in 0..ticks {
            let later = self.add(Path::Next(rest));
            let goes_on = self.add(Path::And(on_tick, later));
            let leaves = self.add(Path::Or(end, goes_on));
            rest = self.add(Path::Until(between_ticks, leaves));
        }
        rest
    }

    fn pinned(&mut self, id: PathId) -> PathId {
        let path = self.formulas[id];
        let pinned = match path {
            Path::Or(..) | Path::Next(_) => self.with_operands(path, Place::Pinned),
            Path::And(a, b) => {
                let prefers_first = self.timed.contains(&a) && !self.timed.contains(&b);
                let (chosen, other) = if prefers_first { (a, b) } else { (b, a) };
                Path::And(self.judged(chosen, Place::Pinned), self.judged(other, Place::Anywhere))
            }
            Path::Until(hold, goal) => {
                Path::Until(self.judged(hold, Place::Anywhere), self.judged(goal, Place::Pinned))
            }
            _ => {
                let is_anchor = self.mark(0);
                let exact = self.judged(id, Place::After(0));
                return self.both(is_anchor, exact);
            }
        };
        self.add(pinned)
    }

    /// That each mark comes once, and that they come in order.
    fn marks_in_order(&mut self) -> PathId {
        let marks: Vec<(u32, Lit)> = self.marks.iter().map(|(&offset, &mark)| (offset, mark)).collect();
        let any = self.aig.any(marks.iter().map(|&(_, mark)| mark));
        let none = self.add(Path::Atom(!any));
        let never = self.add(Path::Atom(Lit::FALSE));

        let mut rest = self.add(Path::Release(never, none));
        for (number, &(offset, mark)) in marks.iter().enumerate().rev() {
            let alone = self.aig.all(marks.iter().map(|&(_, other)| other.negated_if(other != mark)));
            let later = self.add(Path::Next(rest));
            rest = self.both(alone, later);

            let distance = number.checked_sub(1).map(|earlier| offset - marks[earlier].0);
            if distance.is_none_or(|distance| distance > KNOWN_DISTANCE) {
                rest = self.add(Path::Until(none, rest));
            }
            let steps = distance.map_or(0, |distance| distance.min(KNOWN_DISTANCE) - 1);
            rest = self.add(Path::Countdown(Countdown { stay: none, exit: never, last: rest, steps }));
        }
        rest
    }
}
