//! A SystemVerilog module of assertions, to be bound to a design.

use std::path::Path;

use rustc_hash::FxHashSet;
use specpat_engine::model::Type;
use specpat_engine::syntax::{Expr, Modality, Op};

use super::printer::Printed;
use super::{Exporter, Forms, under};
use crate::input::BadInput;

impl Exporter<'_> {
    fn reset(&self) -> Option<&str> {
        Some(self.target.reset.as_str()).filter(|&reset| reset != "none")
    }

    /// The start and the end of the module. Each signal is a port, and each symbol a parameter.
    pub(super) fn module(&mut self, forms: &[Forms], catalog: &str) -> Result<(String, String), BadInput> {
        let mut ports = indexmap::IndexMap::new();
        for name in
            [Some(self.target.clock.as_str()), self.reset().map(|reset| reset.strip_prefix('!').unwrap_or(reset))]
                .into_iter()
                .flatten()
                .map(str::to_string)
                .collect::<Vec<_>>()
        {
            if !self.printer.names.signals.values().any(|known| *known == name)
                && self.printer.names.fresh(&name) != name
            {
                return Err(format!("`{name}` cannot be the name of a clock or a reset").into());
            }
            ports.insert(name, "logic".to_string());
        }
        // Without types, a name is a number if anything but a connective uses it.
        let mut numbers = FxHashSet::default();
        for formula in forms.iter().filter_map(|found| found.ltl.as_ref()) {
            formula.visit(&mut |node| {
                let takes_values = !node.op().is_connective() && !matches!(node.op(), Op::Temporal(_) | Op::NextState);
                numbers.extend(node.args().iter().filter(|_| takes_values).cloned());
            });
        }
        let mut parameters = Vec::new();
        for (signal, name) in self.printer.names.signals.clone() {
            let kind = match self.printer.type_of(&signal) {
                Some((Type::Symbol, true)) => {
                    parameters.push(format!("  parameter int {name} = {}", parameters.len()));
                    continue;
                }
                Some((Type::Mixed, _)) => {
                    return Err(
                        format!("`{signal}` mixes symbols and numbers, which no SystemVerilog type does").into()
                    );
                }
                Some((Type::Word { width, signed }, _)) => {
                    format!("logic {}[{}:0]", if signed { "signed " } else { "" }, width - 1)
                }
                Some((Type::Bool, _)) => "logic".to_string(),
                None if !numbers.contains(&signal) => "logic".to_string(),
                _ => "longint".to_string(),
            };
            ports.entry(name).or_insert(kind);
        }
        let stem = Path::new(catalog).file_stem().unwrap_or_default().to_string_lossy();
        let module = self.printer.names.fresh(&format!("{stem}_properties"));
        let parameters =
            if parameters.is_empty() { String::new() } else { format!("#(\n{}\n) ", parameters.join(",\n")) };
        let ports: Vec<String> = ports.iter().map(|(name, kind)| format!("  input {kind} {name}")).collect();
        let (clock, restarts) = (&self.target.clock, self.reset().unwrap_or("1'b0"));
        let start = format!(
            "module {module} {parameters}(\n{}\n);\n\n// A run starts on the first clock edge, and again after each reset.\n\
             logic first_step = 1'b1;\nalways @(posedge {clock}) first_step <= {restarts};\n\n",
            ports.join(",\n")
        );
        Ok((start, "\nendmodule\n".to_string()))
    }

    /// An assertion is tried on every step, which says "always". Anything else is tied to the first step.
    pub(super) fn property(&mut self, name: &str, formula: &Expr, is_assumed: bool) -> Printed {
        let body = match under(formula, None, Modality::Always) {
            Some(step) => self.printer.print(step)?,
            None => format!("first_step |-> ({})", self.printer.print(formula)?),
        };
        let reset = self.reset().map(|reset| format!(" disable iff ({reset})")).unwrap_or_default();
        Ok(format!(
            "{name}: {} property (@(posedge {}){reset} {body});",
            if is_assumed { "assume" } else { "assert" },
            self.target.clock
        ))
    }
}
