//! Claims for Spin.

use std::fmt::Write;

use specpat_engine::Buchi;
use specpat_engine::syntax::Expr;

use super::Exporter;
use super::printer::Printed;

/// Spin's buffer for an `ltl` block ends soon after this.
const MAX_BLOCK: usize = 1000;
const MAX_STATES: usize = 3000;

impl Exporter<'_> {
    /// An `ltl` block, or where stock Spin would refuse that, a never claim for the runs that break `formula`.
    pub(super) fn claim(&mut self, name: &str, formula: &Expr) -> Printed {
        let text = self.printer.print(formula)?;
        if !self.printer.has_next && text.len() <= MAX_BLOCK {
            return Ok(format!("ltl {name} {{ {text} }}"));
        }
        let formula = self.printer.prepared(formula);
        let automaton = Buchi::of(&formula.negated(), MAX_STATES)
            .ok_or(format!("its never claim would have over {MAX_STATES} states"))?;
        let label =
            |state: usize| format!("{}_{state}", if automaton.states[state].is_accepting { "accept" } else { "state" });
        let mut claim = format!("// It counts steps, so compile pan with -DNOREDUCE.\nnever {name} {{\n");
        for (number, state) in automaton.states.iter().enumerate() {
            _ = writeln!(claim, "{}:\n  if", label(number));
            for (guard, target) in &state.edges {
                _ = writeln!(claim, "  :: ({}) -> goto {}", self.printer.print(guard)?, label(*target));
            }
            claim += if state.edges.is_empty() { "  :: false\n  fi;\n" } else { "  fi;\n" };
        }
        Ok(claim + "}")
    }
}
