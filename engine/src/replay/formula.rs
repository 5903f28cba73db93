//! The truth of a temporal formula along one trace, in three values.
//!
//! A value is unknown where it depends on steps after the end of a finite trace, or in CTL on other branches.

use rustc_hash::FxHashMap;

use crate::model::{Evaluator, Model, Trace, Uses};
use crate::source::deep;
use crate::syntax::{Expr, Modality, Op, Quantifier, Temporal};

type Truth = Option<bool>;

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

/// The truth of `formula` at each step of `trace`, and of further turns of its loop.
pub(super) fn truth_along(model: &Model, trace: &Trace, formula: &Expr) -> Result<Vec<Truth>, String> {
    let mut steps: Vec<usize> = (0..trace.steps.len()).collect();
    let mut loop_start = trace.loop_start;
    if let Some(start) = trace.loop_start {
        for _ in 0..turns_to_settle(formula, trace.steps.len() - start) {
            loop_start = Some(steps.len());
            steps.extend(start..trace.steps.len());
        }
    }
    Judge { model, trace, steps, loop_start, known: FxHashMap::default() }.along(formula)
}

/// After this many further turns of the loop, every past operator gives the same values on each turn.
fn turns_to_settle(formula: &Expr, period: usize) -> usize {
    let inner = deep(|| formula.args().iter().map(|arg| turns_to_settle(arg, period)).max().unwrap_or(0));
    match formula.op() {
        Op::Temporal(Temporal { modality, window, .. }) if modality.is_past() => {
            inner + 1 + window.map_or(0, |window| window.to as usize / period)
        }
        _ => inner,
    }
}

struct Judge<'a> {
    model: &'a Model,
    trace: &'a Trace,
    /// The step of the trace at each position of its unrolling.
    steps: Vec<usize>,
    loop_start: Option<usize>,
    known: FxHashMap<usize, Vec<Truth>>,
}

impl Judge<'_> {
    fn along(&mut self, formula: &Expr) -> Result<Vec<Truth>, String> {
        if let Some(known) = self.known.get(&formula.address()) {
            return Ok(known.clone());
        }
        let values = deep(|| self.judge(formula))?;
        self.known.insert(formula.address(), values.clone());
        Ok(values)
    }

    fn judge(&mut self, formula: &Expr) -> Result<Vec<Truth>, String> {
        if !formula.is_temporal() {
            return self.atom(formula).ok_or_else(|| "a condition has no value on the trace".to_string());
        }
        let op = formula.op();
        let args = formula.args().iter().map(|arg| self.along(arg)).collect::<Result<Vec<_>, _>>()?;
        let pointwise = |combine: fn(Truth, Truth) -> Truth| {
            (0..self.steps.len()).map(|at| args.iter().map(|arg| arg[at]).reduce(combine).flatten()).collect()
        };
        Ok(match op {
            Op::Not => negated(&args[0]),
            Op::And => pointwise(and),
            Op::Or => pointwise(or),
            Op::Implies => pointwise(|a, b| or(not(a), b)),
            Op::Xor => pointwise(|a, b| Some(a? != b?)),
            Op::Xnor | Op::Iff => pointwise(|a, b| Some(a? == b?)),
            Op::Temporal(temporal) => {
                // One path can prove that some path exists, or refute a claim about all; never the reverse.
                let provable = temporal.quantifier.map(|quantifier| quantifier == Quantifier::Exists);
                let values = self.temporal(*temporal, &args).into_iter();
                values.map(|value| value.filter(|&truth| provable.is_none_or(|provable| provable == truth))).collect()
            }
            _ => return Err("a temporal formula stands under an operator on values".to_string()),
        })
    }

    fn atom(&self, condition: &Expr) -> Option<Vec<Truth>> {
        let reads_move = self.model.first_use(condition, Uses::INPUT | Uses::NEXT).is_some();
        let at = |step: usize| {
            let next = self.trace.successor(step).map(|next| &self.trace.steps[next][..]);
            if reads_move && next.is_none() {
                return Some(None);
            }
            Evaluator::new(self.model, &self.trace.steps[step], next.unwrap_or_default())
                .truth(condition)
                .ok()
                .map(Some)
        };
        let once: Vec<Truth> = (0..self.trace.steps.len()).map(at).collect::<Option<_>>()?;
        Some(self.steps.iter().map(|&step| once[step]).collect())
    }

    /// Each position gets the value of the one after it.
    fn next(&self, values: &[Truth]) -> Vec<Truth> {
        values[1..].iter().copied().chain([self.loop_start.and_then(|start| values[start])]).collect()
    }

    /// Each position gets the value of the one before it.
    fn previous(&self, values: &[Truth]) -> Vec<Truth> {
        [Some(false)].into_iter().chain(values[..values.len() - 1].iter().copied()).collect()
    }

    /// `hold U goal`, or `hold S goal` if the operator looks back.
    fn until(&self, temporal: Temporal, hold: &[Truth], goal: &[Truth]) -> Vec<Truth> {
        let (past, length) = (temporal.modality.is_past(), goal.len());
        if let Some(window) = temporal.window {
            return (0..window.to).rev().fold(goal.to_vec(), |later, offset| {
                let later = if past { self.previous(&later) } else { self.next(&later) };
                let now = |at: usize| if offset >= window.from { goal[at] } else { Some(false) };
                (0..length).map(|at| or(now(at), and(hold[at], later[at]))).collect()
            });
        }
        let mut values = vec![Some(false); length];
        let mut carried = if past || self.loop_start.is_some() { Some(false) } else { None };
        // A first pass around the loop finds the value at its start, which its last step needs.
        let first_pass = self.loop_start.filter(|_| !past).unwrap_or(length)..length;
        let order = (0..length).chain(first_pass).rev().map(|at| if past { length - 1 - at } else { at });
        for at in order {
            carried = or(goal[at], and(hold[at], carried));
            values[at] = carried;
        }
        values
    }

    fn temporal(&self, temporal: Temporal, args: &[Vec<Truth>]) -> Vec<Truth> {
        let (always, a, b) = (vec![Some(true); self.steps.len()], &args[0], &args[args.len() - 1]);
        match temporal.modality {
            Modality::Next => self.next(a),
            Modality::Yesterday => self.previous(a),
            Modality::WeakYesterday => negated(&self.previous(&negated(a))),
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
