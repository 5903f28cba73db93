//! Prints formulas for other tools.

use specpat_engine::source::{Diagnostic, deep};
use specpat_engine::syntax::{Expr, Modality, Op, Temporal};

use crate::pattern::without_weak_until;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    /// NuSMV and nuXmv: LTL and CTL.
    Nusmv,
    /// Spot: LTL without the past. A condition that is more than a name becomes one quoted proposition.
    Spot,
}

impl Dialect {
    pub fn has_ctl(self) -> bool {
        self == Dialect::Nusmv
    }

    pub fn print(self, formula: &Expr) -> Result<String, Box<Diagnostic>> {
        match self {
            Dialect::Nusmv => Ok(without_weak_until(formula).to_string()),
            Dialect::Spot => spot(formula),
        }
    }
}

fn spot(formula: &Expr) -> Result<String, Box<Diagnostic>> {
    // Every nested binary operator gets parentheses, since Spot groups `U` the other way round from NuSMV.
    let operand = |arg: &Expr| {
        let is_binary = arg.args().len() > 1 && (arg.op().is_connective() || matches!(arg.op(), Op::Temporal(_)));
        deep(|| spot(arg)).map(|text| if is_binary { format!("({text})") } else { text })
    };
    let spelling = match *formula.op() {
        Op::Bool(truth) => return Ok(truth.to_string()),
        Op::Not => return Ok(format!("!{}", operand(&formula.args()[0])?)),
        Op::And => "&".to_string(),
        Op::Or => "|".to_string(),
        Op::Implies => "->".to_string(),
        Op::Iff | Op::Xnor => "<->".to_string(),
        Op::Xor => "xor".to_string(),
        Op::Temporal(Temporal { modality, .. }) if modality.is_past() => {
            return Err(Diagnostic::new(formula.span(), "Spot has no past operators").into());
        }
        Op::Temporal(Temporal { modality: Modality::Until, window: Some(window), .. }) => {
            let (hold, goal) = (operand(&formula.args()[0])?, operand(&formula.args()[1])?);
            let reached = |offset| if offset >= window.from { format!("{goal} | ") } else { String::new() };
            return Ok((0..window.to)
                .rev()
                .fold(goal.clone(), |later, offset| format!("({}({hold} & X {later}))", reached(offset))));
        }
        Op::Temporal(Temporal { modality: Modality::Release, .. }) => "R".to_string(),
        Op::Temporal(Temporal { modality, window, .. }) => {
            modality.letter().to_string()
                + &window.map_or(String::new(), |window| format!("[{}:{}]", window.from, window.to))
        }
        _ if formula.is_temporal() => {
            return Err(
                Diagnostic::new(formula.span(), "Spot cannot have a temporal formula inside a condition").into()
            );
        }
        _ => return Ok(proposition(&formula.to_string())),
    };
    let operands: Vec<String> = formula.args().iter().map(operand).collect::<Result<_, _>>()?;
    Ok(if let [only] = &operands[..] { format!("{spelling} {only}") } else { operands.join(&format!(" {spelling} ")) })
}

/// Spot would read `Fault` as `F(ault)` and `true` as a constant, so only plain lower-case names go unquoted.
fn proposition(text: &str) -> String {
    let is_plain = text.starts_with(|letter: char| letter.is_ascii_lowercase())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !["true", "false", "xor", "first_match"].contains(&text.to_lowercase().as_str());
    if is_plain { text.to_string() } else { format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")) }
}
