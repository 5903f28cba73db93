//! The statements that wrap the formulas, and the file that they make.

use std::fmt::Write;

use specpat_engine::source::deep;
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier};

use super::printer::Printed;
use super::{Compiled, Dialect, Export, Exporter, Forms, Logic, under};
use crate::input::BadInput;
use crate::pattern::without_weak_until;
use crate::report::Verdict;

/// Users' text on one line of a comment. A final backslash would make the C preprocessor take in the next line too.
fn one_line(text: &str) -> String {
    let line = text
        .split(|letter: char| letter.is_control() || letter.is_whitespace())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    if line.ends_with('\\') { line + " ." } else { line }
}

impl Exporter<'_> {
    pub(super) fn frame(&mut self, forms: &[Forms], catalog: &str) -> Result<(String, String), BadInput> {
        if self.target.dialect == Dialect::Sva { self.module(forms, catalog) } else { Ok(Default::default()) }
    }

    /// `formula` on the runs that meet the assumptions.
    fn assuming(&self, formula: &Expr) -> Expr {
        match &self.assumed[..] {
            [] => formula.clone(),
            [only] => formula.beside(Op::Implies, [only.clone(), formula.clone()]),
            all => formula.beside(Op::Implies, [formula.beside(Op::And, all.iter().cloned()), formula.clone()]),
        }
    }

    pub(super) fn statement(&mut self, forms: &Forms, compiled: &Compiled, is_assumed: bool) -> Printed {
        let (dialect, name, tool) = (self.target.dialect, &compiled.name, self.printer.table.tool);
        let reaches = forms.ctl.as_ref().and_then(|ctl| under(ctl, Some(Quantifier::Exists), Modality::Eventually));
        let reaches = reaches.filter(|goal| dialect == Dialect::Pat && forms.ltl.is_none() && !goal.is_temporal());
        let needs_ctl = forms.needs_ctl && (dialect.has(Logic::Ctl) || forms.ltl.is_none());
        match dialect {
            Dialect::English => {
                return Ok(format!(
                    "{}: {}{}",
                    one_line(&compiled.id),
                    if is_assumed { "(assumed) " } else { "" },
                    compiled.meaning
                ));
            }
            Dialect::Uppaal if !self.assumed.is_empty() => {
                return Err("UPPAAL's queries cannot take assumptions".to_string());
            }
            Dialect::Uppaal => return Ok(compiled.ctl.clone().unwrap_or_default()),
            _ if is_assumed && dialect != Dialect::Sva => return Ok(String::new()),
            _ if needs_ctl && !self.assumed.is_empty() => {
                return Err("a CTL formula cannot take the assumptions".to_string());
            }
            _ if needs_ctl && !dialect.has(Logic::Ctl) && reaches.is_none() => {
                return Err(format!("it speaks of several runs at once, and {tool} has no CTL"));
            }
            _ => {}
        }
        if let Some(goal) = reaches {
            return self.assertion("reaches", goal, name);
        }
        let whole = forms.ltl.as_ref().map(|ltl| self.assuming(ltl));
        let mut lines = Vec::new();
        if let Some((whole, ltl)) = whole.as_ref().zip(forms.ltl.as_ref()) {
            lines.push(match dialect {
                Dialect::Nusmv => format!("LTLSPEC NAME {name} := {}", without_weak_until(whole)),
                Dialect::Prism => format!("\"{name}\": P>=1 [ {} ];", self.printer.print(whole)?),
                Dialect::Spin => self.claim(name, whole)?,
                Dialect::Pat => self.assertion("|=", whole, name)?,
                Dialect::Sva => self.property(name, ltl, is_assumed)?,
                _ => self.printer.print(whole)?,
            });
        }
        if let Some(ctl) =
            compiled.ctl.as_ref().filter(|_| self.assumed.is_empty() && (needs_ctl || dialect == Dialect::Nusmv))
        {
            let name = if whole.is_some() { self.printer.names.fresh(&format!("{name}_ctl")) } else { name.clone() };
            lines.push(if dialect == Dialect::Nusmv {
                format!("CTLSPEC NAME {name} := {ctl}")
            } else {
                format!("\"{name}\": {ctl};")
            });
        }
        Ok(lines.join("\n"))
    }

    /// PAT's formulas take only the names of conditions, so each new one is defined first.
    fn assertion(&mut self, verb: &str, formula: &Expr, name: &str) -> Printed {
        let (formula, mut lines) = (self.printer.prepared(formula), String::new());
        let formula = self.over_defines(&formula, &name.to_lowercase(), &mut lines)?;
        Ok(format!("{lines}#assert {} {verb} {};", one_line(&self.target.process), self.printer.print(&formula)?))
    }

    fn over_defines(&mut self, formula: &Expr, prefix: &str, lines: &mut String) -> Printed<Expr> {
        if formula.is_temporal() {
            let args = formula.args().iter().map(|arg| deep(|| self.over_defines(arg, prefix, lines)));
            return Ok(formula.beside(formula.op().clone(), args.collect::<Printed<Vec<_>>>()?));
        }
        if !self.defined.contains_key(formula) {
            let (body, name) = (
                self.printer.print(formula)?,
                self.printer.names.fresh(&format!("{prefix}_{}", lines.lines().count() + 1)),
            );
            _ = writeln!(lines, "#define {name} ({body});");
            self.defined.insert(formula.clone(), name);
        }
        let name = formula.beside(Op::Name(self.defined[formula].as_str().into()), []);
        self.printer.names.signals.insert(name.clone(), self.defined[formula].clone());
        Ok(name)
    }
}

impl Export {
    /// The file for the tool. For NuSMV it can be appended to the module `main`.
    pub fn text(&self) -> String {
        let entries =
            self.assumptions.iter().map(|entry| (entry, true)).chain(self.results.iter().map(|entry| (entry, false)));
        let mark = match self.dialect {
            Dialect::English => return entries.map(|(entry, _)| format!("{}\n", entry.statement)).collect(),
            Dialect::Nusmv => "--",
            Dialect::Spot => "#",
            _ => "//",
        };
        let mut file: String =
            self.renamed.iter().map(|(old, new)| format!("{mark} Renamed: {} is {new}\n", one_line(old))).collect();
        file += &self.frame.0;
        for (entry, is_assumed) in entries {
            let mut notes = vec![format!("{}: {}", entry.id, entry.text.as_ref().unwrap_or(&entry.meaning))];
            notes.extend(
                (entry.expect != Verdict::Holds).then(|| format!("The catalog expects: {}.", entry.expect.word())),
            );
            notes.extend(match &entry.refused {
                Some(reason) => Some(format!("LEFT OUT: {reason}.")),
                None if !entry.statement.is_empty() => None,
                None if is_assumed => Some("It is assumed, and so is a premise of each formula below.".to_string()),
                None => Some("It has no form in this logic.".to_string()),
            });
            notes.iter().for_each(|note| _ = writeln!(file, "{mark} {}", one_line(note)));
            _ = writeln!(file, "{}{}", entry.statement, if entry.statement.is_empty() { "" } else { "\n" });
        }
        file.trim_end().to_string() + "\n" + &self.frame.1
    }
}
