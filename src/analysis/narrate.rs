//! Says how a run breaks a pattern, in the pattern's own terms.

use specpat_engine::Timeline;
use specpat_engine::model::{Model, Trace};
use specpat_engine::syntax::Op;

use crate::catalog::{Body, Condition, Entry};
use crate::pattern::{Argument, Extent, Forms, Shape, Skeleton, capitalised};
use crate::report::{Mark, MarkKind, Run};

/// The conditions of an entry along one run.
pub struct Story<'a> {
    entry: &'a Entry,
    shape: &'a Shape,
    forms: &'a Forms,
    /// Each with its values, and whether a reader can tell those from one variable.
    conditions: Vec<(&'a Condition, Timeline, bool)>,
    shown: usize,
    /// From `length` on, every condition repeats what it did from `loop_start` on.
    length: usize,
    loop_start: Option<usize>,
}

impl<'a> Story<'a> {
    pub fn new(entry: &'a Entry, model: &mut Model, trace: &Trace) -> Option<Story<'a>> {
        let Body::Pattern { shape, forms, conditions } = &entry.body else { return None };
        let mut follow = |condition: &'a Condition| {
            let (expr, ..) = model.expression(&condition.expr).ok()?;
            let is_plain = !expr.is_temporal()
                && !expr.any(&|op| matches!(op, Op::Define(_)))
                && model.support([&expr]).len() <= 1;
            Some((condition, Timeline::on_trace(model, trace, &expr)?, is_plain))
        };
        let conditions: Vec<_> = conditions.iter().map(&mut follow).collect::<Option<_>>()?;
        let longest = &conditions.iter().max_by_key(|found| found.1.values.len())?.1;
        Some(Story {
            entry,
            shape,
            forms,
            shown: trace.steps.len(),
            length: longest.values.len(),
            loop_start: longest.loop_start,
            conditions,
        })
    }

    pub fn add_hidden_conditions(&self, run: &mut Run) {
        let hidden = self.conditions.iter().filter(|found| !found.2);
        let hidden: indexmap::IndexMap<String, &Timeline> =
            hidden.map(|(condition, truth, _)| (condition.written.to_string(), truth)).collect();
        for (name, truth) in hidden {
            run.add_condition(&name, |step| truth.at(step));
        }
    }

    fn truth(&self, hole: &str) -> Option<&Timeline> {
        self.conditions.iter().find(|found| found.0.hole == hole).map(|found| &found.1)
    }

    fn is(&self, hole: &str, step: usize) -> bool {
        self.truth(hole).and_then(|truth| truth.at(step)) == Some(true)
    }

    /// The values of `formula` on the whole run, or on these steps alone.
    fn judge(&self, formula: &Skeleton, steps: Option<std::ops::Range<usize>>) -> Option<Timeline> {
        let (loop_start, steps) = (self.loop_start.filter(|_| steps.is_none()), steps.unwrap_or(0..self.length));
        Timeline::of(&formula.0, steps.len(), loop_start, &|atom| match atom.op() {
            Op::Hole(hole) => self.truth(hole).map(|truth| steps.clone().map(|step| truth.at(step)).collect()),
            _ => None,
        })
    }

    fn closes(&self, step: usize) -> bool {
        if self.shape.scope.extent == Extent::While { !self.is("Q", step) } else { self.is("R", step) }
    }

    /// The step that opens the first segment to break the pattern, and the one that closes it.
    fn broken_segment(&self, segment: &Skeleton) -> Option<(usize, Option<usize>)> {
        let (scope, holds) = (self.shape.scope, self.judge(segment, None)?);
        let opens = |&step: &usize| match scope.extent {
            Extent::Global | Extent::Before => step == 0,
            Extent::While => self.is("Q", step) && (step == 0 || !self.is("Q", step - 1)),
            _ => self.is("Q", step) && !self.closes(step),
        };
        let openers = (0..=self.length).filter(opens).take(if scope.extent == Extent::After { 1 } else { usize::MAX });
        let opened = openers.into_iter().find(|&step| holds.at(step + usize::from(scope.late)) == Some(false))?;
        let horizon = self.loop_start.map_or(self.length, |_| opened + self.length);
        let closed = (opened..horizon).find(|&step| self.closes(step));
        (closed.is_some() || !scope.extent.must_end()).then_some((opened, closed))
    }

    /// The first step by which the segment from `start` is broken, whatever comes later.
    fn decided(&self, segment: &Skeleton, start: usize) -> Option<usize> {
        let size = |argument: &Argument| match *argument {
            Argument::Absent => 0,
            Argument::Links(links) => links,
            Argument::Number(steps) | Argument::Window(_, steps) => steps as usize,
        };
        let turns = self.loop_start.map_or(1, |_| 2 + self.shape.arguments.iter().map(size).sum::<usize>());
        let is_broken = |steps: usize| {
            self.judge(segment, Some(start..start + steps)).is_some_and(|truth| truth.at(0) == Some(false))
        };
        let mut enough = self.length;
        while !is_broken(enough) {
            enough = (enough < self.length * turns).then_some(enough * 2)?;
        }
        Some(start + (1..enough).collect::<Vec<_>>().partition_point(|&steps| !is_broken(steps)))
    }

    /// The sentence, and the steps that it speaks of. `None` if the run does not break the pattern.
    pub fn failure(&self) -> Option<(String, Vec<Mark>)> {
        let Some((segment, each_step)) = &self.forms.segment else {
            return Some((capitalised(&self.forms.failure.fill(|hole| self.entry.quoted(hole))) + ".", Vec::new()));
        };
        let (scope, (opened, closed)) = (self.shape.scope, self.broken_segment(segment)?);
        let start = opened + usize::from(scope.late);
        let by = self.decided(segment, start);
        let first_bad = |step: &Skeleton| {
            let (truth, offset) = (self.judge(step, by.map(|by| start..by + 1))?, by.map_or(0, |_| start));
            (start..=by.unwrap_or(start + self.length)).find(|&step| truth.at(step - offset) == Some(false))
        };
        let at = each_step.as_ref().and_then(first_bad);
        let in_time = match by {
            Some(by) if closed == Some(by) && scope.extent == Extent::While => {
                format!("before {} ended at step {by}", self.entry.quoted("Q"))
            }
            Some(by) if closed == Some(by) => {
                format!("before {} closed the scope at step {by}", self.entry.quoted("R"))
            }
            Some(by) => format!("by step {by}"),
            None => ", however long the run goes on".to_string(),
        };
        let failure = self.forms.failure.fill(|hole| match hole {
            "at" => at.unwrap_or(start).to_string(),
            "by" => by.or(at).unwrap_or(start).to_string(),
            "in_time" => in_time.clone(),
            _ => self.entry.quoted(hole),
        });
        let opening = if scope.extent.opens() { format!("the scope opened at step {opened}; ") } else { String::new() };
        let has_trigger = !self.shape.premise().is_empty();
        let marks = [
            (scope.extent.opens().then_some(opened), MarkKind::ScopeOpens),
            (
                at.filter(|&at| has_trigger || by != Some(at)),
                if has_trigger { MarkKind::Trigger } else { MarkKind::WaitBegins },
            ),
            (by, MarkKind::Violation),
            (closed, MarkKind::ScopeCloses),
        ];
        let marks = marks
            .into_iter()
            .filter_map(|(step, kind)| Some(Mark { step: step.filter(|&step| step < self.shown)?, kind }));
        Some((capitalised(&format!("{opening}{}.", failure.replace(" , however", ", however"))), marks.collect()))
    }
}
