//! Rewrites PSL's own operators to LTL. Runs are infinite, so weak and strong `next` agree.

use super::names::EntryId;
use super::resolve::{Resolved, Resolver};
use crate::source::Diagnostic;
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Op, Psl};

/// Counts and replications are unrolled, so they have to stay within reason.
const MAX_COUNT: i64 = 10_000;

fn and(left: Expr, right: Expr) -> Expr {
    left.clone().beside(Op::And, [left, right])
}

fn linear(modality: Modality, args: impl IntoIterator<Item = Expr>, at: &Expr) -> Expr {
    at.temporal(None, modality, args)
}

fn until(strong: bool, hold: Expr, goal: Expr) -> Expr {
    linear(if strong { Modality::Until } else { Modality::WeakUntil }, [hold.clone(), goal], &hold)
}

fn next(formula: Expr) -> Expr {
    linear(Modality::Next, [formula.clone()], &formula)
}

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
            Sequence::Empty => last.beside(Op::Bool(false), []),
            Sequence::Step(condition) => and(condition.clone(), last.clone()),
            Sequence::Run(condition) => until(true, condition.clone(), and(condition.clone(), last.clone())),
            Sequence::Fuse(first, second) => first.ending_in(&second.ending_in(last)),
            Sequence::Any(options) => last.beside(Op::Or, options.iter().map(|option| option.ending_in(last))),
            Sequence::Then(first, second) => {
                let rest = second.ending_in(last);
                let after_first = [next(rest.clone())].into_iter().chain(second.may_be_empty().then(|| last.clone()));
                let whole = first.ending_in(&last.beside(Op::Or, after_first));
                last.beside(Op::Or, [whole].into_iter().chain(first.may_be_empty().then_some(rest)))
            }
        })
    }

    /// Every way to match, as one condition per step; `None` if there is no end to them.
    fn spellings(&self) -> Option<Vec<Vec<Expr>>> {
        Some(match self {
            Sequence::Empty => vec![Vec::new()],
            Sequence::Step(condition) => vec![vec![condition.clone()]],
            Sequence::Run(_) => return None,
            Sequence::Any(options) => options.iter().map(Sequence::spellings).collect::<Option<Vec<_>>>()?.concat(),
            Sequence::Then(first, second) => overlaid(first, second, |first, _| Some(first.len()))?,
            Sequence::Fuse(first, second) => {
                overlaid(first, second, |first, second| first.len().checked_sub(1).filter(|_| !second.is_empty()))?
            }
        })
    }
}

/// Each pair of spellings, the second laid over the first from the step that `offset` gives.
fn overlaid(
    first: &Sequence,
    second: &Sequence,
    offset: impl Fn(&[Expr], &[Expr]) -> Option<usize>,
) -> Option<Vec<Vec<Expr>>> {
    let (firsts, seconds) = (first.spellings()?, second.spellings()?);
    if firsts.len() * seconds.len() > MAX_COUNT as usize {
        return None;
    }
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
    let lay = |(first, second): (&Vec<Expr>, &Vec<Expr>)| {
        let mut steps = first.clone();
        for (at, condition) in (offset(first, second)?..).zip(second) {
            match steps.get_mut(at) {
                Some(step) => *step = and(step.clone(), condition.clone()),
                None => steps.push(condition.clone()),
            }
        }
        Some(steps)
    };
    Some(pairs.filter_map(lay).collect())
}

impl Resolver<'_> {
    pub fn without_psl(&mut self, written: &Expr, scope: EntryId) -> Resolved<Expr> {
        let args = written.args();
        let Op::Psl(psl) = *written.op() else {
            let args = deep(|| args.iter().map(|arg| self.without_psl(arg, scope)).collect::<Resolved<Vec<_>>>())?;
            return Ok(written.beside(written.op().clone(), args));
        };
        let mut operand = |index: usize| deep(|| self.without_psl(&args[index], scope));
        Ok(match psl {
            Psl::Always => linear(Modality::Always, [operand(0)?], written),
            Psl::Never => linear(Modality::Always, [operand(0)?.negated()], written),
            Psl::Eventually => linear(Modality::Eventually, [operand(0)?], written),
            Psl::Until { strong, inclusive } => {
                let (hold, goal) = (operand(0)?, operand(1)?);
                until(strong, hold.clone(), if inclusive { and(hold, goal) } else { goal })
            }
            Psl::Before { strong, inclusive } => {
                let (first, not_yet) = (operand(0)?, operand(1)?.negated());
                until(strong, not_yet.clone(), if inclusive { first } else { and(first, not_yet) })
            }
            Psl::Next { spelling, event, counted } => {
                let (body, event) = (operand(args.len() - 1)?, event.then(|| operand(0)).transpose()?);
                let counts = if counted { self.counts(&args[args.len() - 2], scope)? } else { 1..=1 };
                let at_event =
                    |event: &Expr, then| until(spelling.ends_with('!'), event.negated(), and(event.clone(), then));
                let delayed = counts.map(|count| match &event {
                    None => (0..count).fold(body.clone(), |later, _| next(later)),
                    Some(event) => {
                        (1..count).fold(at_event(event, body.clone()), |later, _| at_event(event, next(later)))
                    }
                });
                written.beside(if spelling.trim_end_matches('!').ends_with("_e") { Op::Or } else { Op::And }, delayed)
            }
            Psl::Replicate { all } => {
                let mut values = if args.len() == 2 { vec![Op::Bool(false), Op::Bool(true)] } else { Vec::new() };
                for value in &args[2..] {
                    match value.op() {
                        Op::Bool(_) | Op::Name(_) | Op::Word(_) => values.push(value.op().clone()),
                        _ => values.extend(self.numbers(value, scope)?.map(Op::Int)),
                    }
                }
                let copies = values.into_iter().map(|value| {
                    let copy = args[1]
                        .rewrite(&mut |node| if node == args[0] { node.beside(value.clone(), []) } else { node });
                    self.without_psl(&copy, scope)
                });
                written.beside(if all { Op::And } else { Op::Or }, copies.collect::<Resolved<Vec<_>>>()?)
            }
            Psl::Suffix { overlapping } => {
                let broken = operand(1)?.negated();
                let premise = self.sequence(&args[0], scope)?;
                let mut ways =
                    vec![premise.ending_in(&if overlapping { broken.clone() } else { next(broken.clone()) })];
                ways.extend((!overlapping && premise.may_be_empty()).then_some(broken));
                written.beside(Op::Or, ways).negated()
            }
            _ => self.sequence(written, scope)?.ending_in(&written.beside(Op::Bool(true), [])),
        })
    }

    fn numbers(&mut self, written: &Expr, scope: EntryId) -> Resolved<std::ops::RangeInclusive<i64>> {
        let (low, high) = match written.args() {
            [low, high] if *written.op() == Op::Range => self.bounds(low, high, scope)?,
            _ => self.bounds(written, written, scope)?,
        };
        if high.saturating_sub(low) > MAX_COUNT {
            return self.fail(Diagnostic::new(written.span(), format!("this range has more than {MAX_COUNT} values")));
        }
        Ok(low..=high)
    }

    fn counts(&mut self, written: &Expr, scope: EntryId) -> Resolved<std::ops::RangeInclusive<i64>> {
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
            Op::Psl(Psl::Both { same_length }) => {
                let aligned =
                    |first: &[Expr], second: &[Expr]| (!same_length || first.len() == second.len()).then_some(0);
                overlaid(&part(0)?, &part(1)?, aligned).map(|spellings| {
                    let chains =
                        spellings.into_iter().map(|steps| Sequence::chain(steps.into_iter().map(Sequence::Step)));
                    Sequence::Any(chains.chain([Sequence::Step(written.beside(Op::Bool(false), []))]).collect())
                })
            }
            Op::Psl(Psl::Repeat { at_least_once }) => match (part(0)?, args.get(1)) {
                (body, Some(count)) => {
                    let copies = |count| Sequence::chain((0..count).map(|_| body.clone()));
                    Some(Sequence::Any(self.counts(count, scope)?.map(copies).collect()))
                }
                (Sequence::Step(step), None) if at_least_once => Some(Sequence::Run(step)),
                (Sequence::Step(step), None) => Some(Sequence::Any(vec![Sequence::Empty, Sequence::Run(step)])),
                _ => None,
            },
            _ => None,
        };
        sequence.map_or_else(
            || {
                let error = Diagnostic::new(written.span(), "this sequence has no LTL form, so it cannot be checked");
                self.fail(error.help("`[*]` and `[+]` may repeat only a single condition, and not under `&` or `&&`"))
            },
            Ok,
        )
    }
}
