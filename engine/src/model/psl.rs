//! Rewrites PSL's own operators to LTL. Runs are infinite, so weak and strong `next` agree.

use std::ops::RangeInclusive;

use super::names::EntryId;
use super::resolve::{Resolved, Resolver};
use crate::source::Diagnostic;
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Op, Psl, Temporal, Window};

/// Counts and replications are unrolled, so they have to stay within reason.
const MAX_COUNT: i64 = 10_000;
/// Repetitions that nest multiply their counts, up to this many parts.
const MAX_SEQUENCE: usize = 100_000;

fn until(strong: bool, hold: &Expr, goal: &Expr) -> Expr {
    if strong { hold.until(goal) } else { hold.temporal(None, Modality::WeakUntil, [hold.clone(), goal.clone()]) }
}

/// One way to match a sequence, as one condition per step.
type Spelling = Vec<Expr>;

/// A sequence, with its counts unrolled.
#[derive(Clone)]
enum Sequence {
    Empty,
    Step(Expr),
    /// One or more steps.
    Run(Expr),
    Then(Box<Sequence>, Box<Sequence>),
    Fuse(Box<Sequence>, Box<Sequence>),
    Any(Vec<Sequence>),
}

impl Sequence {
    fn chain(parts: impl DoubleEndedIterator<Item = Sequence>) -> Sequence {
        parts.rev().reduce(|rest, part| Sequence::Then(part.into(), rest.into())).unwrap_or(Sequence::Empty)
    }

    /// Each copy beyond the least count is optional, and holds the rest, so the matches share their common start.
    fn repeated(&self, counts: RangeInclusive<i64>) -> Sequence {
        if counts.is_empty() {
            return Sequence::Any(Vec::new());
        }
        let mut optional = None;
        for _ in *counts.start()..*counts.end() {
            let more = Sequence::chain([self.clone()].into_iter().chain(optional));
            optional = Some(Sequence::Any(vec![Sequence::Empty, more]));
        }
        Sequence::chain((0..*counts.start()).map(|_| self.clone()).chain(optional))
    }

    fn size(&self) -> usize {
        deep(|| match self {
            Sequence::Empty | Sequence::Step(_) | Sequence::Run(_) => 1,
            Sequence::Then(first, second) | Sequence::Fuse(first, second) => first.size() + second.size(),
            Sequence::Any(options) => options.iter().map(Sequence::size).sum(),
        })
    }

    fn may_be_empty(&self) -> bool {
        match self {
            Sequence::Empty => true,
            Sequence::Step(_) | Sequence::Run(_) | Sequence::Fuse(..) => false,
            Sequence::Then(first, second) => first.may_be_empty() && second.may_be_empty(),
            Sequence::Any(options) => options.iter().any(Sequence::may_be_empty),
        }
    }

    /// A match starts now, and `last` holds at its last step.
    fn ending_in(&self, last: &Expr) -> Expr {
        deep(|| match self {
            Sequence::Empty => last.truth(false),
            Sequence::Step(condition) => condition.and(last),
            Sequence::Run(condition) => condition.until(&condition.and(last)),
            Sequence::Fuse(first, second) => first.ending_in(&second.ending_in(last)),
            Sequence::Any(options) => last.beside(Op::Or, options.iter().map(|option| option.ending_in(last))),
            Sequence::Then(first, second) => {
                let rest = second.ending_in(last);
                let mut after_first = vec![rest.next()];
                if second.may_be_empty() {
                    after_first.push(last.clone());
                }

                let mut ways = vec![first.ending_in(&last.beside(Op::Or, after_first))];
                if first.may_be_empty() {
                    ways.push(rest);
                }
                last.beside(Op::Or, ways)
            }
        })
    }

    /// Every way to match. `None` if there is no end to them.
    fn spellings(&self) -> Option<Vec<Spelling>> {
        Some(match self {
            Sequence::Empty => vec![Vec::new()],
            Sequence::Step(condition) => vec![vec![condition.clone()]],
            Sequence::Run(_) => return None,
            Sequence::Any(options) => options.iter().map(Sequence::spellings).collect::<Option<Vec<_>>>()?.concat(),
            Sequence::Then(first, second) => overlaid(first, second, |first, _| Some(first.len()))?,
            Sequence::Fuse(first, second) => {
                overlaid(
                    first,
                    second,
                    |first, second| if second.is_empty() { None } else { first.len().checked_sub(1) },
                )?
            }
        })
    }
}

/// Each pair of spellings, the second laid over the first from the step that `offset` gives.
fn overlaid(
    first: &Sequence,
    second: &Sequence,
    offset: impl Fn(&[Expr], &[Expr]) -> Option<usize>,
) -> Option<Vec<Spelling>> {
    let firsts = first.spellings()?;
    let seconds = second.spellings()?;
    if firsts.len() * seconds.len() > MAX_COUNT as usize {
        return None;
    }

    let mut spellings = Vec::new();
    for first in &firsts {
        for second in &seconds {
            let Some(start) = offset(first, second) else { continue };
            let mut steps = first.clone();
            for (at, condition) in (start..).zip(second) {
                match steps.get_mut(at) {
                    Some(step) => *step = step.and(condition),
                    None => steps.push(condition.clone()),
                }
            }
            spellings.push(steps);
        }
    }
    Some(spellings)
}

/// `first & second`, or with `same_length` `first && second`. `None` if they match in too many ways.
fn both(first: &Sequence, second: &Sequence, same_length: bool, written: &Expr) -> Option<Sequence> {
    let aligned = |first: &[Expr], second: &[Expr]| (!same_length || first.len() == second.len()).then_some(0);
    let mut options = Vec::new();
    for steps in overlaid(first, second, aligned)? {
        options.push(Sequence::chain(steps.into_iter().map(Sequence::Step)));
    }
    // This keeps the choice from being empty.
    options.push(Sequence::Step(written.truth(false)));
    Some(Sequence::Any(options))
}

/// `body` on each of the steps that `counts` has, or with `junction` on one of them.
fn on_steps(body: &Expr, counts: RangeInclusive<i64>, junction: &Op) -> Expr {
    let window = Window { from: *counts.start() as u32, to: *counts.end() as u32 };
    if window.from == window.to && window.to <= 1 {
        return if window.to == 0 { body.clone() } else { body.next() };
    }
    let modality = if *junction == Op::Or { Modality::Eventually } else { Modality::Always };
    body.beside(Op::Temporal(Temporal { quantifier: None, modality, window: Some(window) }), [body.clone()])
}

/// As [`on_steps`], counting from 1 only the steps where `event` holds.
fn on_events(body: &Expr, counts: RangeInclusive<i64>, junction: &Op, event: &Expr, strong: bool) -> Expr {
    let at_event = |then: &Expr| until(strong, &event.negated(), &event.and(then));
    let mut formula = at_event(body);
    for count in (1..*counts.end()).rev() {
        let later = formula.next();
        formula = at_event(&if counts.contains(&count) { body.binary(junction.clone(), &later) } else { later });
    }
    formula
}

impl Resolver<'_> {
    pub fn without_psl(&mut self, written: &Expr, scope: EntryId) -> Resolved<Expr> {
        let args = written.args();
        let Op::Psl(psl) = *written.op() else {
            let args = deep(|| args.iter().map(|arg| self.without_psl(arg, scope)).collect::<Resolved<Vec<_>>>())?;
            return Ok(written.beside(written.op().clone(), args));
        };

        let mut operand = |index: usize| deep(|| self.without_psl(&args[index], scope));
        match psl {
            Psl::Always => Ok(written.temporal(None, Modality::Always, [operand(0)?])),
            Psl::Never => Ok(written.temporal(None, Modality::Always, [operand(0)?.negated()])),
            Psl::Eventually => Ok(written.temporal(None, Modality::Eventually, [operand(0)?])),
            Psl::Until { strong, inclusive } => {
                let hold = operand(0)?;
                let end = operand(1)?;
                let goal = if inclusive { hold.and(&end) } else { end };
                Ok(until(strong, &hold, &goal))
            }
            Psl::Before { strong, inclusive } => {
                let first = operand(0)?;
                let not_yet = operand(1)?.negated();
                let goal = if inclusive { first } else { first.and(&not_yet) };
                Ok(until(strong, &not_yet, &goal))
            }
            Psl::Next { spelling, event, counted } => {
                let body = operand(args.len() - 1)?;
                let event = if event { Some(operand(0)?) } else { None };
                let counts = if counted { self.counts(&args[args.len() - 2], scope)? } else { 1..=1 };

                let strong = spelling.ends_with('!');
                let junction = if spelling.trim_end_matches('!').ends_with("_e") { Op::Or } else { Op::And };
                Ok(match event {
                    _ if counts.is_empty() => written.truth(junction == Op::And),
                    Some(event) => on_events(&body, counts, &junction, &event, strong),
                    None => on_steps(&body, counts, &junction),
                })
            }
            Psl::Replicate { all } => {
                let copies = self.replicated(args, scope)?;
                Ok(written.beside(if all { Op::And } else { Op::Or }, copies))
            }
            Psl::Suffix { overlapping } => {
                let broken = operand(1)?.negated();
                let premise = self.sequence(&args[0], scope)?;
                let at_end = if overlapping { broken.clone() } else { broken.next() };

                let mut violations = vec![premise.ending_in(&at_end)];
                if !overlapping && premise.may_be_empty() {
                    violations.push(broken);
                }
                Ok(written.beside(Op::Or, violations).negated())
            }
            Psl::Step | Psl::Then | Psl::Fuse | Psl::Either | Psl::Both { .. } | Psl::Repeat { .. } => {
                Ok(self.sequence(written, scope)?.ending_in(&written.truth(true)))
            }
        }
    }

    /// The property of a `forall` or `forany`, once for each value of its name.
    fn replicated(&mut self, args: &[Expr], scope: EntryId) -> Resolved<Vec<Expr>> {
        let [name, property, written_values @ ..] = args else {
            unreachable!("a replication has a name and a property");
        };

        let mut values = if written_values.is_empty() { vec![Op::Bool(false), Op::Bool(true)] } else { Vec::new() };
        for value in written_values {
            match value.op() {
                Op::Bool(_) | Op::Name(_) | Op::Word(_) => values.push(value.op().clone()),
                _ => {
                    let numbers = self.numbers(value, scope)?;
                    self.repeat(numbers.clone().count() as u64, value.span())?;
                    values.extend(numbers.map(Op::Int));
                }
            }
        }
        self.repeat(property.size().saturating_mul(values.len() as u64), name.span())?;

        let mut copies = Vec::new();
        for value in values {
            let copy = property.rewrite(&mut |node| if node == *name { node.beside(value.clone(), []) } else { node });
            copies.push(self.without_psl(&copy, scope)?);
        }
        Ok(copies)
    }

    fn numbers(&mut self, written: &Expr, scope: EntryId) -> Resolved<RangeInclusive<i64>> {
        let (low, high) = match written.args() {
            [low, high] if *written.op() == Op::Range => self.bounds(low, high, scope)?,
            _ => self.bounds(written, written, scope)?,
        };
        if high.saturating_sub(low) > MAX_COUNT {
            return self.fail(Diagnostic::new(written.span(), format!("this range has more than {MAX_COUNT} values")));
        }
        Ok(low..=high)
    }

    fn counts(&mut self, written: &Expr, scope: EntryId) -> Resolved<RangeInclusive<i64>> {
        let counts = self.numbers(written, scope)?;
        if *counts.start() < 0 || *counts.end() > MAX_COUNT {
            return self.fail(Diagnostic::new(written.span(), format!("a count runs from 0 to {MAX_COUNT}")));
        }
        Ok(counts)
    }

    fn sequence(&mut self, written: &Expr, scope: EntryId) -> Resolved<Sequence> {
        let args = written.args();
        let mut part = |index: usize| deep(|| self.sequence(&args[index], scope));
        let sequence = match *written.op() {
            Op::Psl(Psl::Step) => Some(Sequence::Step(self.without_psl(&args[0], scope)?)),
            Op::Psl(Psl::Then) => Some(Sequence::Then(part(0)?.into(), part(1)?.into())),
            Op::Psl(Psl::Fuse) => Some(Sequence::Fuse(part(0)?.into(), part(1)?.into())),
            Op::Psl(Psl::Either) => Some(Sequence::Any(vec![part(0)?, part(1)?])),
            Op::Psl(Psl::Both { same_length }) => both(&part(0)?, &part(1)?, same_length, written),
            Op::Psl(Psl::Repeat { at_least_once }) => match (part(0)?, args.get(1)) {
                (body, Some(count)) => {
                    let counts = self.counts(count, scope)?;
                    if body.size().saturating_mul(*counts.end() as usize) > MAX_SEQUENCE {
                        let message = format!("written out, this sequence has more than {MAX_SEQUENCE} parts");
                        return self.fail(Diagnostic::new(written.span(), message));
                    }
                    Some(body.repeated(counts))
                }
                (Sequence::Step(step), None) if at_least_once => Some(Sequence::Run(step)),
                (Sequence::Step(step), None) => Some(Sequence::Any(vec![Sequence::Empty, Sequence::Run(step)])),
                _ => None,
            },
            _ => None,
        };

        let Some(sequence) = sequence else {
            let error = Diagnostic::new(written.span(), "this sequence has no LTL form, so it cannot be checked");
            return self
                .fail(error.help("`[*]` and `[+]` may repeat only a single condition, and not under `&` or `&&`"));
        };
        Ok(sequence)
    }
}
