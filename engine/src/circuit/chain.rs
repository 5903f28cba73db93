//! Recognises the formulas that count: long nests of one operator, whose conditions take turns.
//!
//! "`c` comes on three times before `r`" is `!r U (c & (!r U (!c & (!r U (c & ...`. Each level is a *link*, which
//! waits for its condition and then hands over to the next. Handing over at once is never worse than waiting, so all
//! that matters is how many links have been passed, and a register can hold that.

use super::{Formulas, Lit, Path, PathId};

/// A shorter chain is as cheap with a latch for each link.
const MIN_LINKS: usize = 8;

/// Links of the form `stay U (pass & next)`, or of the dual form `!stay V (!pass | next)`.
pub struct Chain {
    /// Whether its links are untils, which must be passed. Releases may wait forever.
    pub is_strong: bool,
    /// It holds on each step after which the chain still waits.
    pub stay: Lit,
    /// The conditions that pass the even links and the odd ones.
    pub passes: [Lit; 2],
    /// The links, the outermost first.
    pub links: Vec<PathId>,
    /// What the last link hands over to. It waits in the same way as the links.
    pub rest: PathId,
}

/// An until or a release whose first operand is a condition.
#[derive(Clone, Copy, PartialEq)]
struct Wait {
    is_strong: bool,
    stay: Lit,
}

impl Chain {
    /// The chain that starts at `head`, if it is a long one.
    pub fn at(formulas: &Formulas, head: PathId) -> Option<Chain> {
        let Wait { is_strong, stay } = wait(formulas, head)?;
        let (even, second) = link(formulas, head)?;
        let (odd, _) = link(formulas, second)?;

        let mut chain = Chain { is_strong, stay, passes: [even, odd], links: Vec::new(), rest: head };
        while let Some((pass, next)) = link(formulas, chain.rest)
            && pass == chain.passes[chain.links.len() % 2]
        {
            chain.links.push(chain.rest);
            chain.rest = next;
        }
        if chain.links.len() < MIN_LINKS { None } else { Some(chain) }
    }
}

fn wait(formulas: &Formulas, id: PathId) -> Option<Wait> {
    match formulas[id] {
        Path::Until(hold, _) => Some(Wait { is_strong: true, stay: formulas.path_atom(hold)? }),
        Path::Release(release, _) => Some(Wait { is_strong: false, stay: !formulas.path_atom(release)? }),
        _ => None,
    }
}

/// The condition that passes `id` and the formula that it hands over to, if that waits in the same way.
pub fn link(formulas: &Formulas, id: PathId) -> Option<(Lit, PathId)> {
    let own = wait(formulas, id)?;
    let (Path::Until(_, operand) | Path::Release(_, operand)) = formulas[id] else { return None };
    let (pass, next) = match formulas[operand] {
        Path::And(condition, next) if own.is_strong => (formulas.path_atom(condition)?, next),
        Path::Or(condition, next) if !own.is_strong => (!formulas.path_atom(condition)?, next),
        _ => return None,
    };
    if wait(formulas, next) == Some(own) { Some((pass, next)) } else { None }
}
