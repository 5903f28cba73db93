//! Says how a run breaks a pattern, in the pattern's own terms.

use std::ops::Range;

use indexmap::IndexMap;
use specpat_engine::Timeline;
use specpat_engine::model::Trace;
use specpat_engine::syntax::Op;

use crate::catalog::{Body, Entry};
use crate::pattern::{Argument, CLOSER, Extent, OPENER, Segment, Shape, Skeleton, Templates, capitalised};
use crate::report::{Mark, MarkKind};
use crate::spec::{Condition, Requirement};

/// The conditions of an entry along one run.
pub struct Story<'a> {
    entry: &'a Entry,
    shape: &'a Shape,
    templates: &'a Templates,
    conditions: Vec<(&'a Condition, Timeline)>,
    /// The number of steps in the trace.
    shown: usize,
    /// From `length` on, every condition repeats what it did from `loop_start` on.
    length: usize,
    loop_start: Option<usize>,
}

/// The steps at which a pattern is broken.
struct Breach {
    opened: usize,
    /// The first step of the segment.
    start: usize,
    closed: Option<usize>,
    /// The step whose demand is not met, if the pattern asks the same of every step.
    at: Option<usize>,
    /// The step by which that is certain, if there is one.
    by: Option<usize>,
}

impl<'a> Story<'a> {
    /// `None` for a raw formula, and where a condition has no value on some step.
    pub fn new(requirement: &'a Requirement, trace: &Trace) -> Option<Story<'a>> {
        let entry = requirement.entry();
        let Body::Pattern { shape, templates, .. } = &entry.body else { return None };

        let mut conditions = Vec::new();
        for condition in requirement.conditions() {
            conditions.push((condition, Timeline::on_trace(trace, &condition.formula)?));
        }
        let longest = conditions.iter().map(|(_, timeline)| timeline).max_by_key(|timeline| timeline.values.len())?;
        let (length, loop_start) = (longest.values.len(), longest.loop_start);
        Some(Story { entry, shape, templates, conditions, shown: trace.steps.len(), length, loop_start })
    }

    /// The conditions whose values a reader cannot tell from one variable, each as it is written.
    pub fn compound_conditions(&self) -> IndexMap<String, &Timeline> {
        let mut compound = IndexMap::new();
        for (Condition { written, formula, .. }, timeline) in &self.conditions {
            let expr = formula.expr();
            let has_define = expr.any(&|op| matches!(op, Op::Define(_)));
            if expr.is_temporal() || expr.has_edge() || has_define || formula.support().len() > 1 {
                compound.insert(written.to_string(), timeline);
            }
        }
        compound
    }

    /// The sentence, and the steps that it speaks of. `None` if the run does not break the pattern.
    pub fn failure(&self) -> Option<(String, Vec<Mark>)> {
        let Some(segment) = &self.templates.segment else {
            let sentence = self.templates.failure.fill(|hole| self.entry.quoted(hole));
            return Some((capitalised(&sentence) + ".", Vec::new()));
        };
        let breach = self.breach(segment)?;
        Some((self.sentence(&breach), self.marks(&breach)))
    }

    fn sentence(&self, breach: &Breach) -> String {
        let Breach { opened, start, closed, at, by } = *breach;
        let extent = self.shape.scope.extent;
        let in_time = match by {
            Some(by) if closed == Some(by) && extent == Extent::While => {
                format!("before {} ended at step {by}", self.entry.quoted(OPENER))
            }
            Some(by) if closed == Some(by) => {
                format!("before {} closed the scope at step {by}", self.entry.quoted(CLOSER))
            }
            Some(by) => format!("by step {by}"),
            None => ", however long the run goes on".to_string(),
        };
        let failure = self.templates.failure.fill(|hole| match hole {
            "at" => at.unwrap_or(start).to_string(),
            "by" => by.or(at).unwrap_or(start).to_string(),
            "in_time" => in_time.clone(),
            _ => self.entry.quoted(hole),
        });

        let opening = if extent.opens() { format!("the scope opened at step {opened}; ") } else { String::new() };
        capitalised(&format!("{opening}{}.", failure.replace(" , however", ", however")))
    }

    fn marks(&self, breach: &Breach) -> Vec<Mark> {
        let mut marks = Vec::new();
        let mut mark = |step: Option<usize>, kind| {
            if let Some(step) = step.filter(|&step| step < self.shown) {
                marks.push(Mark { step, kind });
            }
        };

        if self.shape.scope.extent.opens() {
            mark(Some(breach.opened), MarkKind::ScopeOpens);
        }
        if !self.shape.premise().is_empty() {
            mark(breach.at, MarkKind::Trigger);
        } else if breach.at != breach.by {
            mark(breach.at, MarkKind::WaitBegins);
        }
        mark(breach.by, MarkKind::Violation);
        mark(breach.closed, MarkKind::ScopeCloses);
        marks
    }

    fn timeline(&self, hole: &str) -> Option<&Timeline> {
        self.conditions.iter().find(|(condition, _)| condition.hole == hole).map(|(_, timeline)| timeline)
    }

    /// Whether the condition in `hole` is known to have this value on `step`.
    fn is(&self, hole: &str, step: usize, truth: bool) -> bool {
        self.timeline(hole).and_then(|timeline| timeline.at(step)) == Some(truth)
    }

    /// The values of `formula` on the whole run, or on these steps alone.
    fn judge(&self, formula: &Skeleton, steps: Option<Range<usize>>) -> Option<Timeline> {
        let loop_start = if steps.is_some() { None } else { self.loop_start };
        let steps = steps.unwrap_or(0..self.length);
        Timeline::of(&formula.0, steps.len(), loop_start, &|atom| {
            let Op::Hole(hole) = atom.op() else { return None };
            let timeline = self.timeline(hole)?;
            Some(steps.clone().map(|step| timeline.at(step)).collect())
        })
    }

    fn opens(&self, step: usize) -> bool {
        match self.shape.scope.extent {
            Extent::Global | Extent::Before => step == 0,
            Extent::While => self.is(OPENER, step, true) && (step == 0 || self.is(OPENER, step - 1, false)),
            Extent::After | Extent::Between | Extent::AfterUntil => self.is(OPENER, step, true) && !self.closes(step),
        }
    }

    fn closes(&self, step: usize) -> bool {
        if self.shape.scope.extent == Extent::While {
            self.is(OPENER, step, false)
        } else {
            self.is(CLOSER, step, true)
        }
    }

    /// Finds the first segment that breaks the pattern.
    fn breach(&self, segment: &Segment) -> Option<Breach> {
        let scope = self.shape.scope;
        let delay = usize::from(scope.start_excluded);
        let holds = self.judge(&segment.whole, None)?;

        let segments = if scope.extent == Extent::After { 1 } else { usize::MAX };
        let mut openers = (0..=self.length).filter(|&step| self.opens(step)).take(segments);
        let opened = openers.find(|&step| holds.at(step + delay) == Some(false))?;

        let horizon = if self.loop_start.is_some() { opened + self.length } else { self.length };
        let closed = (opened..horizon).find(|&step| self.closes(step));
        if closed.is_none() && scope.extent.must_end() {
            return None;
        }

        let start = opened + delay;
        let by = self.certain_by(&segment.whole, start);
        let at = segment.each_step.as_ref().and_then(|demand| self.first_unmet(demand, start, by));
        Some(Breach { opened, start, closed, at, by })
    }

    /// The first step by which the segment from `start` is broken, whatever comes later.
    fn certain_by(&self, segment: &Skeleton, start: usize) -> Option<usize> {
        let size = |argument: &Argument| match *argument {
            Argument::Absent => 0,
            Argument::Links(links) => links,
            Argument::Number(steps) | Argument::Window(_, steps) => steps as usize,
        };
        // Each link and each counted step may take one more turn of the loop.
        let turns = 2 + 2 * self.shape.arguments.iter().map(size).sum::<usize>();
        let most = self.length + self.loop_start.map_or(0, |start| turns * (self.length - start));
        let is_broken = |steps: usize| {
            self.judge(segment, Some(start..start + steps)).is_some_and(|timeline| timeline.at(0) == Some(false))
        };

        let mut enough = self.length;
        while !is_broken(enough) {
            if enough >= most {
                return None;
            }
            enough *= 2;
        }
        let lengths: Vec<usize> = (1..enough).collect();
        Some(start + lengths.partition_point(|&steps| !is_broken(steps)))
    }

    /// The first step from `start` on whose `demand` is broken by step `by`, or at all.
    fn first_unmet(&self, demand: &Skeleton, start: usize, by: Option<usize>) -> Option<usize> {
        match by {
            Some(by) => {
                let timeline = self.judge(demand, Some(start..by + 1))?;
                (start..=by).find(|&step| timeline.at(step - start) == Some(false))
            }
            None => {
                let timeline = self.judge(demand, None)?;
                (start..=start + self.length).find(|&step| timeline.at(step) == Some(false))
            }
        }
    }
}
