//! The truth of a temporal formula along one trace, in Kleene's three values.
//!
//! A value is unknown where it depends on steps after the end of a finite trace, or in CTL on other branches.
//! Each subformula labels every position, as in Markey and Schnoebelen, "Model checking a path" (2003).

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::model::{Evaluator, Formula, Logic, Trace, Uses, step_at};
use crate::stack::deep;
use crate::syntax::{Edge, Expr, Modality, Op, Quantifier, Temporal};

type Truth = Option<bool>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Future,
    Past,
}

fn not(a: Truth) -> Truth {
    a.map(|truth| !truth)
}

fn and(a: Truth, b: Truth) -> Truth {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

fn or(a: Truth, b: Truth) -> Truth {
    not(and(not(a), not(b)))
}

fn negated(values: &[Truth]) -> Vec<Truth> {
    values.iter().copied().map(not).collect()
}

/// The truth of a formula on each step of a run. `None` stands where the run does not decide it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timeline {
    /// A formula that looks back gets further turns of the loop, until its values repeat too.
    pub values: Vec<Truth>,
    /// Where the values go on after the last, if the run is infinite.
    pub loop_start: Option<usize>,
}

impl Timeline {
    /// Judges a formula on a trace. `None` if one of its conditions has no value there.
    pub fn on_trace(trace: &Trace, formula: &Formula) -> Option<Timeline> {
        // A condition that looks back across the start of the loop has other values on its first turns.
        let mut length = trace.steps.len();
        let mut loop_start = trace.loop_start;
        if let Some(start) = &mut loop_start {
            let depth = edge_depth(formula.expr());
            *start += depth;
            length += depth;
        }
        Timeline::of(formula.expr(), length, loop_start, &|condition| along_trace(trace, length, condition))
    }

    /// The fewest steps of `trace`, up to `most`, that break an LTL formula however the run goes on.
    pub fn certain_failure(trace: &Trace, formula: &Formula, most: usize) -> Option<usize> {
        if formula.logic() != Logic::Ltl {
            return None;
        }
        let most = if trace.loop_start.is_some() { most } else { most.min(trace.steps.len()) };
        let known = RefCell::new(FxHashMap::<Expr, Option<Vec<Truth>>>::default());
        let breaks = |length: usize| {
            let atom = |condition: &Expr| {
                let mut known = known.borrow_mut();
                let whole = known.entry(condition.clone()).or_insert_with(|| along_trace(trace, most, condition));
                let mut values = whole.as_ref()?[..length].to_vec();
                if reads_move(trace, condition) {
                    values[length - 1] = at_end(trace, length - 1, condition);
                }
                Some(values)
            };
            Timeline::of(formula.expr(), length, None, &atom).is_some_and(|timeline| timeline.at(0) == Some(false))
        };

        // The engines mostly stop in time, which one look confirms.
        if trace.loop_start.is_none() && (most == 1 || !breaks(most - 1)) {
            return breaks(most).then_some(most);
        }
        if !breaks(most) {
            return None;
        }
        let lengths: Vec<usize> = (1..=most).collect();
        Some(lengths.partition_point(|&length| !breaks(length)) + 1)
    }

    /// Judges a formula on `length` steps. `atom` gives the values of its conditions, or of their parts.
    pub fn of(formula: &Expr, length: usize, mut loop_start: Option<usize>, atom: &Atoms<'_>) -> Option<Timeline> {
        let mut steps: Vec<usize> = (0..length).collect();
        if let Some(start) = loop_start {
            for _ in 0..turns_to_settle(formula, length - start) {
                loop_start = Some(steps.len());
                steps.extend(start..length);
            }
        }
        let values = Judge { atom, steps, loop_start, known: FxHashMap::default() }.along(formula)?;
        Some(Timeline { values, loop_start })
    }

    /// The value on any step, however late.
    pub fn at(&self, step: usize) -> Truth {
        after(&self.values, self.loop_start, step)
    }
}

fn reads_move(trace: &Trace, condition: &Expr) -> bool {
    trace.signature.first_use(condition, Uses::MOVE).is_some()
}

/// How many steps the edges in `expr` look back.
fn edge_depth(expr: &Expr) -> usize {
    if !expr.has_edge() {
        return 0;
    }
    expr.fold(&mut |node, depths: &[usize]| {
        depths.iter().copied().max().unwrap_or(0) + usize::from(matches!(node.op(), Op::Edge(_)))
    })
}

/// The truth of a condition on the first `length` steps of the run.
fn along_trace(trace: &Trace, length: usize, condition: &Expr) -> Option<Vec<Truth>> {
    let reads_move = reads_move(trace, condition);
    let depth = edge_depth(condition);
    let mut values = Vec::with_capacity(length);
    for at in 0..length {
        if reads_move && trace.step_at(at + 1).is_none() {
            values.push(at_end(trace, at, condition));
        } else {
            values.push(Some(evaluator(trace, at, depth)?.truth(condition).ok()?));
        }
    }
    Some(values)
}

/// The truth of a condition on step `at`, if the run ended there. A part that needs no move may still decide it.
fn at_end(trace: &Trace, at: usize, condition: &Expr) -> Truth {
    evaluator(trace, at, edge_depth(condition))?.at_end().truth(condition).ok()
}

/// An evaluator on step `at`, which can look `depth` steps back.
fn evaluator(trace: &Trace, at: usize, depth: usize) -> Option<Evaluator<'_>> {
    let state = |moves: usize| trace.step_at(moves).map(|step| &trace.steps[step][..]);
    let earlier = (at.saturating_sub(depth)..at).filter_map(state);
    Some(Evaluator::new(&trace.signature, state(at)?, state(at + 1).unwrap_or(&[])).after(earlier))
}

type Atoms<'a> = dyn Fn(&Expr) -> Option<Vec<Truth>> + 'a;

fn after(values: &[Truth], loop_start: Option<usize>, step: usize) -> Truth {
    values[step_at(step, values.len(), loop_start)?]
}

/// After this many further turns of the loop, every past operator gives the same values on each turn.
fn turns_to_settle(formula: &Expr, period: usize) -> usize {
    if !formula.is_temporal() {
        return 0;
    }
    formula.fold(&mut |node, turns: &[usize]| {
        let inner = turns.iter().copied().max().unwrap_or(0);
        match node.op() {
            Op::Temporal(Temporal { modality, window, .. }) if modality.is_past() => {
                inner + 1 + window.map_or(0, |window| window.to as usize / period)
            }
            Op::Edge(_) if node.is_temporal() => inner + 1,
            _ => inner,
        }
    })
}

struct Judge<'a> {
    atom: &'a Atoms<'a>,
    /// The step of the trace at each position of its unrolling.
    steps: Vec<usize>,
    loop_start: Option<usize>,
    known: FxHashMap<usize, Vec<Truth>>,
}

impl Judge<'_> {
    fn along(&mut self, formula: &Expr) -> Option<Vec<Truth>> {
        if let Some(known) = self.known.get(&formula.address()) {
            return Some(known.clone());
        }
        let values = deep(|| self.judge(formula))?;
        self.known.insert(formula.address(), values.clone());
        Some(values)
    }

    fn judge(&mut self, formula: &Expr) -> Option<Vec<Truth>> {
        if !formula.is_temporal()
            && let Some(once) = (self.atom)(formula)
        {
            return Some(self.steps.iter().map(|&step| once[step]).collect());
        }

        let op = formula.op();
        let args = formula.args().iter().map(|arg| self.along(arg)).collect::<Option<Vec<_>>>()?;
        let pointwise = |combine: fn(Truth, Truth) -> Truth| {
            (0..self.steps.len()).map(|at| args.iter().map(|arg| arg[at]).reduce(combine).flatten()).collect()
        };
        Some(match op {
            Op::Bool(truth) => vec![Some(*truth); self.steps.len()],
            Op::Not => negated(&args[0]),
            Op::And => pointwise(and),
            Op::Or => pointwise(or),
            Op::Implies => pointwise(|a, b| or(not(a), b)),
            Op::Xor => pointwise(|a, b| Some(a? != b?)),
            Op::Xnor | Op::Iff => pointwise(|a, b| Some(a? == b?)),
            Op::Temporal(temporal) => {
                let values = self.temporal(*temporal, &args);
                values.into_iter().map(|value| quantified(temporal.quantifier, value)).collect()
            }
            Op::Edge(edge) if formula.is_temporal() => edge_along(*edge, &args[0]),
            _ => return None,
        })
    }

    /// Each position gets the value from `distance` steps later, or earlier.
    fn shifted(&self, values: &[Truth], distance: usize, direction: Direction) -> Vec<Truth> {
        let value = |at: usize| match direction {
            Direction::Past => at.checked_sub(distance).map_or(Some(false), |earlier| values[earlier]),
            Direction::Future => after(values, self.loop_start, at + distance),
        };
        (0..values.len()).map(value).collect()
    }

    /// `goal` within fewer than `steps` steps, or `last` after exactly that many, with `hold` on the way.
    /// The steps are covered by stretches of 1, 2, 4 and so on.
    fn within(
        &self,
        steps: u32,
        direction: Direction,
        hold: &[Truth],
        goal: &[Truth],
        mut last: Vec<Truth>,
    ) -> Vec<Truth> {
        // Whether `hold` lasts for the whole stretch, and whether `goal` is reached within it.
        let mut kept = hold.to_vec();
        let mut reached = goal.to_vec();

        for power in 0..u32::BITS - steps.leading_zeros() {
            let extended = |first: &[Truth], later: &[Truth]| -> Vec<Truth> {
                let later = self.shifted(later, 1 << power, direction);
                (0..later.len()).map(|at| or(first[at], and(kept[at], later[at]))).collect()
            };
            if steps >> power & 1 == 1 {
                last = extended(&reached, &last);
            }
            reached = extended(&reached, &reached);
            kept = extended(&vec![Some(false); hold.len()], &kept);
        }
        last
    }

    /// `hold U goal`, or `hold S goal` if the operator looks back.
    fn until(&self, temporal: Temporal, hold: &[Truth], goal: &[Truth]) -> Vec<Truth> {
        let direction = if temporal.modality.is_past() { Direction::Past } else { Direction::Future };
        let length = goal.len();
        if let Some(window) = temporal.window {
            let inside = self.within(window.to - window.from, direction, hold, goal, goal.to_vec());
            return self.within(window.from, direction, hold, &vec![Some(false); length], inside);
        }

        let mut values = vec![Some(false); length];
        match (direction, self.loop_start) {
            (Direction::Past, _) => sweep(0..length, Some(false), hold, goal, &mut values),
            (Direction::Future, None) => sweep((0..length).rev(), None, hold, goal, &mut values),
            (Direction::Future, Some(start)) => {
                // A first pass around the loop finds the value at its start, which its last step needs.
                let order = (start..length).rev().chain((0..length).rev());
                sweep(order, Some(false), hold, goal, &mut values);
            }
        }
        values
    }

    fn temporal(&self, temporal: Temporal, args: &[Vec<Truth>]) -> Vec<Truth> {
        let always = vec![Some(true); self.steps.len()];
        let a = &args[0];
        let b = &args[args.len() - 1];
        match temporal.modality {
            Modality::Next => self.shifted(a, 1, Direction::Future),
            Modality::Yesterday => self.shifted(a, 1, Direction::Past),
            Modality::WeakYesterday => negated(&self.shifted(&negated(a), 1, Direction::Past)),
            Modality::Eventually | Modality::Once => self.until(temporal, &always, a),
            Modality::Always | Modality::Historically => negated(&self.until(temporal, &always, &negated(a))),
            Modality::Until | Modality::Since => self.until(temporal, a, b),
            Modality::Release | Modality::Triggered => negated(&self.until(temporal, &negated(a), &negated(b))),
            Modality::WeakUntil => {
                let neither: Vec<Truth> = a.iter().zip(b).map(|(&a, &b)| not(or(a, b))).collect();
                negated(&self.until(temporal, &negated(b), &neither))
            }
        }
    }
}

/// Carries `goal | hold & carried` through the positions in `order`.
fn sweep(order: impl Iterator<Item = usize>, mut carried: Truth, hold: &[Truth], goal: &[Truth], values: &mut [Truth]) {
    for at in order {
        carried = or(goal[at], and(hold[at], carried));
        values[at] = carried;
    }
}

/// One path can prove that some path exists, or refute a claim about all; never the reverse.
fn quantified(quantifier: Option<Quantifier>, on_path: Truth) -> Truth {
    match (quantifier, on_path) {
        (None, _) | (Some(Quantifier::Exists), Some(true)) | (Some(Quantifier::All), Some(false)) => on_path,
        (Some(_), _) => None,
    }
}

/// An edge of a formula with these values.
fn edge_along(edge: Edge, values: &[Truth]) -> Vec<Truth> {
    let mut edges = Vec::with_capacity(values.len());
    for (at, &now) in values.iter().enumerate() {
        let before = at.checked_sub(1).map(|earlier| values[earlier]);
        edges.push(match (edge, before) {
            (Edge::Rises | Edge::Prev, None) => now,
            (Edge::Falls | Edge::Changes, None) => Some(false),
            (Edge::Rises, Some(before)) => and(now, not(before)),
            (Edge::Falls, Some(before)) => and(not(now), before),
            (Edge::Changes, Some(before)) => now.zip(before).map(|(now, before)| now != before),
            (Edge::Prev, Some(before)) => before,
        });
    }
    edges
}
