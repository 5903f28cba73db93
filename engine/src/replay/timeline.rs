//! The truth of a temporal formula along one trace, in Kleene's three values.
//!
//! A value is unknown where it depends on steps after the end of a finite trace, or in CTL on other branches.
//! Each subformula labels every position, as in Markey and Schnoebelen, "Model checking a path" (2003).

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::truths::{Direction, Positions, Truth, Truths};
use crate::model::{Evaluator, Formula, Logic, Trace, Uses, step_at};
use crate::stack::deep;
use crate::syntax::{Edge, Expr, Modality, Op, Quantifier, Temporal};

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
        let positions = Positions { length: steps.len(), loop_start };
        let truths = Judge { atom, steps, positions, known: FxHashMap::default() }.along(formula)?;
        Some(Timeline { values: (0..positions.length).map(|at| truths.at(at)).collect(), loop_start })
    }

    /// The value on any step, however late.
    pub fn at(&self, step: usize) -> Truth {
        self.values[step_at(step, self.values.len(), self.loop_start)?]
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
            values.push(Some(Evaluator::on_trace(trace, at, depth)?.truth(condition).ok()?));
        }
    }
    Some(values)
}

/// The truth of a condition on step `at`, if the run ended there. A part that needs no move may still decide it.
fn at_end(trace: &Trace, at: usize, condition: &Expr) -> Truth {
    Evaluator::on_trace(trace, at, edge_depth(condition))?.at_end().truth(condition).ok()
}

type Atoms<'a> = dyn Fn(&Expr) -> Option<Vec<Truth>> + 'a;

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
    positions: Positions,
    /// The values of the parts that may be met again.
    known: FxHashMap<Expr, Truths>,
}

impl Judge<'_> {
    fn along(&mut self, formula: &Expr) -> Option<Truths> {
        if formula.is_temporal() && !formula.is_shared() {
            return deep(|| self.judge(formula));
        }
        if let Some(known) = self.known.get(formula) {
            return Some(known.clone());
        }
        let values = deep(|| self.judge(formula))?;
        self.known.insert(formula.clone(), values.clone());
        Some(values)
    }

    fn constant(&self, truth: bool) -> Truths {
        Truths::constant(truth, self.positions.length)
    }

    fn judge(&mut self, formula: &Expr) -> Option<Truths> {
        if !formula.is_temporal()
            && let Some(once) = (self.atom)(formula)
        {
            return Some(Truths::of(self.steps.iter().map(|&step| once[step])));
        }

        // Formulas nest deeply in their last operand, so that goes first, while no other values take up memory.
        let mut args = Vec::new();
        for arg in formula.args().iter().rev() {
            args.push(self.along(arg)?);
        }
        args.reverse();

        Some(match formula.op() {
            Op::Bool(truth) => self.constant(*truth),
            Op::Not => args[0].not(),
            Op::And => args.into_iter().reduce(|all, arg| all.and(&arg))?,
            Op::Or => args.into_iter().reduce(|any, arg| any.or(&arg))?,
            Op::Implies => args[0].not().or(&args[1]),
            Op::Xor => args[0].xor(&args[1]),
            Op::Xnor | Op::Iff => args[0].xor(&args[1]).not(),
            Op::Temporal(temporal) => {
                // One path can prove that some path exists, or refute a claim about all; never the reverse.
                let on_path = self.temporal(*temporal, &args);
                match temporal.quantifier {
                    None => on_path,
                    Some(Quantifier::Exists) => on_path.never_false(),
                    Some(Quantifier::All) => on_path.never_true(),
                }
            }
            Op::Edge(edge) if formula.is_temporal() => self.edge(*edge, &args[0]),
            _ => return None,
        })
    }

    /// `goal` within fewer than `steps` steps, or `last` after exactly that many, with `hold` on the way.
    /// The steps are covered by stretches of 1, 2, 4 and so on.
    fn within(&self, steps: u32, direction: Direction, hold: &Truths, goal: &Truths, mut last: Truths) -> Truths {
        // Whether `hold` lasts for the whole stretch, and whether `goal` is reached within it.
        let mut kept = hold.clone();
        let mut reached = goal.clone();

        for power in 0..u32::BITS - steps.leading_zeros() {
            let after_stretch = |values: &Truths| kept.and(&self.positions.shifted(values, 1 << power, direction));
            if steps >> power & 1 == 1 {
                last = reached.or(&after_stretch(&last));
            }
            reached = reached.or(&after_stretch(&reached));
            kept = after_stretch(&kept);
        }
        last
    }

    /// `hold U goal`, or `hold S goal` if the operator looks back.
    fn until(&self, temporal: Temporal, hold: &Truths, goal: &Truths) -> Truths {
        let direction = if temporal.modality.is_past() { Direction::Past } else { Direction::Future };
        let Some(window) = temporal.window else { return self.positions.until(hold, goal, direction) };

        let inside = self.within(window.to - window.from, direction, hold, goal, goal.clone());
        self.within(window.from, direction, hold, &self.constant(false), inside)
    }

    fn yesterday(&self, values: &Truths) -> Truths {
        self.positions.shifted(values, 1, Direction::Past)
    }

    fn temporal(&self, temporal: Temporal, args: &[Truths]) -> Truths {
        let always = self.constant(true);
        let a = &args[0];
        let b = &args[args.len() - 1];
        match temporal.modality {
            Modality::Next => self.positions.shifted(a, 1, Direction::Future),
            Modality::Yesterday => self.yesterday(a),
            Modality::WeakYesterday => self.yesterday(&a.not()).not(),
            Modality::Eventually | Modality::Once => self.until(temporal, &always, a),
            Modality::Always | Modality::Historically => self.until(temporal, &always, &a.not()).not(),
            Modality::Until | Modality::Since => self.until(temporal, a, b),
            Modality::Release | Modality::Triggered => self.until(temporal, &a.not(), &b.not()).not(),
            Modality::WeakUntil => self.until(temporal, &b.not(), &a.or(b).not()).not(),
        }
    }

    /// An edge of a formula with these values.
    fn edge(&self, edge: Edge, now: &Truths) -> Truths {
        let before = self.yesterday(now);
        let has_step_before = self.yesterday(&self.constant(true));
        match edge {
            Edge::Rises => now.and(&before.not()),
            Edge::Falls => now.not().and(&before),
            Edge::Changes => has_step_before.and(&now.xor(&before)),
            Edge::Prev => before.or(&now.and(&has_step_before.not())),
        }
    }
}
