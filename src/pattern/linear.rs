//! Sufficient conditions for a CTL formula to hold exactly where its LTL reading holds on every path.
//!
//! By induction that is so for conditions, `&`, `AX`, `AG`, and wherever a choice is made by a condition alone. Each
//! other choice adds an obligation. The argument only cuts and joins paths, so it holds under fairness too.

use crate::stack::deep;
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal};

pub enum Obligation {
    /// Whether a state's paths all satisfy one side or all the other must show in the state itself.
    Either(Expr, Expr),
    /// So must whether they all wait or have all arrived, and with `must_arrive` none may wait forever.
    Wait { hold: Expr, goal: Expr, must_arrive: bool },
}

/// Whether its shape alone shows that it says no more than "on every path".
pub fn is_linear(ctl: &Expr) -> bool {
    obligations(ctl).is_some_and(|open| open.is_empty())
}

/// `None` if the formula claims that some path exists, which LTL cannot.
pub fn obligations(ctl: &Expr) -> Option<Vec<Obligation>> {
    let mut found = Vec::new();
    collect(ctl, true, &mut found)?;
    Some(found)
}

fn signed(formula: &Expr, positive: bool) -> Expr {
    if positive { erased(formula) } else { erased(formula).negated() }
}

fn collect(formula: &Expr, positive: bool, found: &mut Vec<Obligation>) -> Option<()> {
    if !formula.is_temporal() {
        return Some(());
    }
    let args = formula.args();
    let sign_of =
        |position: usize| positive != (*formula.op() == Op::Not || (*formula.op() == Op::Implies && position == 0));
    args.iter().enumerate().try_for_each(|(position, arg)| deep(|| collect(arg, sign_of(position), found)))?;
    let part = |position: usize| signed(&args[position], sign_of(position));
    match *formula.op() {
        Op::Not => {}
        Op::And | Op::Or | Op::Implies if (*formula.op() == Op::And) == positive => {}
        Op::And | Op::Or | Op::Implies => {
            let mut timed = (0..args.len()).filter(|&position| args[position].is_temporal()).map(part);
            let first = timed.next()?;
            timed.fold(first, |so_far, next| {
                found.push(Obligation::Either(so_far.clone(), next.clone()));
                formula.beside(Op::Or, [so_far, next])
            });
        }
        Op::Temporal(Temporal { quantifier, modality, window })
            if (quantifier == Some(Quantifier::All)) == positive =>
        {
            let both = || formula.beside(Op::And, [part(0), part(1)]);
            let (chooser, hold, goal, must_arrive) = match (modality, positive) {
                (Modality::Next, _) | (Modality::Always, true) | (Modality::Eventually, false) => return Some(()),
                (Modality::Always | Modality::Eventually, _) => (0, formula.beside(Op::Bool(true), []), part(0), true),
                (_, true) => (1, part(0), part(1), modality == Modality::Until),
                // "No path has a until b" is "not b, until neither"; for a weak until, that has to come.
                (_, false) => (0, part(1), both(), modality == Modality::WeakUntil),
            };
            if args[chooser].is_temporal() {
                found.push(window.is_none().then_some(Obligation::Wait { hold, goal, must_arrive })?);
            }
        }
        _ => return None,
    }
    Some(())
}

/// The CTL formula without its path quantifiers.
pub fn erased(ctl: &Expr) -> Expr {
    ctl.rewrite(&mut |node| match *node.op() {
        Op::Temporal(temporal) => {
            node.beside(Op::Temporal(Temporal { quantifier: None, ..temporal }), node.args().iter().cloned())
        }
        _ => node,
    })
}
