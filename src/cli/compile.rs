//! `specpat compile`.

use std::io::{self, Write};

use serde::Serialize;
use specpat_engine::model::Logic as ModelLogic;
use specpat_engine::source::Sources;

use super::arguments::{Compile, Logic, Plain};
use crate::catalog::{Catalog, Entry};
use crate::export::Dialect;
use crate::input::BadInput;
use crate::pattern::Library;
use crate::report::FORMAT_VERSION;

#[derive(Serialize)]
struct Compiled {
    id: String,
    ltl: Option<String>,
    ctl: Option<String>,
}

#[derive(Serialize)]
pub struct Output {
    version: u32,
    results: Vec<Compiled>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assumptions: Vec<Compiled>,
}

pub fn compile(arguments: &Compile, sources: &mut Sources) -> Result<Output, BadInput> {
    if arguments.logic == Some(Logic::Ctl) && !arguments.dialect.has_ctl() {
        return Err("this dialect has no CTL; use `--dialect nusmv`".to_string().into());
    }
    let mut catalog = Catalog::read(&arguments.catalog, sources, &mut Library::default())?;
    let mut model = catalog.bind(None, sources)?;
    let mut compile = |entry: &Entry| {
        let ltl = entry.ltl().filter(|_| arguments.logic != Some(Logic::Ctl));
        let ctl = entry.ctl().filter(|_| arguments.logic != Some(Logic::Ltl) && arguments.dialect.has_ctl());
        // CTL cannot read inputs, so a pattern that does has no CTL form on this model.
        let ctl = ctl.filter(|ctl| model.as_mut().is_none_or(|model| model.formula(ctl, ModelLogic::Ctl).is_ok()));
        let [ltl, ctl] =
            [ltl, ctl].map(|form| form.map(|form| arguments.dialect.print(&catalog.expanded(&form))).transpose());
        Ok(Compiled { id: entry.id.clone(), ltl: ltl?, ctl: ctl? })
    };
    let mut assumptions = BadInput::collect(catalog.entries().map(&mut compile))?;
    let results = assumptions.split_off(catalog.assumptions.len());
    Ok(Output { version: FORMAT_VERSION, results, assumptions })
}

impl Output {
    /// As text in NuSMV's dialect, the output can be appended to the module `main`.
    pub fn write(&self, arguments: &Compile, out: &mut dyn Write) -> io::Result<()> {
        if arguments.format == Plain::Json {
            serde_json::to_writer(&mut *out, self)?;
            return writeln!(out);
        }
        let is_smv = arguments.dialect == Dialect::Nusmv;
        let comment = if is_smv { "--" } else { "#" };
        let entries =
            self.assumptions.iter().map(|entry| (entry, true)).chain(self.results.iter().map(|entry| (entry, false)));
        for (Compiled { id, ltl, ctl }, is_assumed) in entries {
            let id = id.escape_debug();
            if is_assumed {
                writeln!(
                    out,
                    "{comment} {id} is assumed, which the formulas below do not include: {}",
                    ltl.as_ref().or(ctl.as_ref()).map_or("", |found| found)
                )?;
                continue;
            }
            writeln!(out, "{comment} {id}{}", if ltl.is_none() && ctl.is_none() { " has no such form" } else { "" })?;
            for (keyword, formula) in [("LTLSPEC ", ltl), ("CTLSPEC ", ctl)] {
                formula
                    .iter()
                    .try_for_each(|formula| writeln!(out, "{}{formula}", if is_smv { keyword } else { "" }))?;
            }
        }
        Ok(())
    }
}
