//! A catalog's model, for checking its requirements with NuSMV.

use specpat_engine::Examination;
use specpat_engine::source::Diagnostic;

use super::workspace::{Workspace, unless_invalid};
use crate::catalog::{Catalog, Deadlocks};
use crate::input::{self, BadInput};

impl Workspace {
    /// The text of the catalog's model, if it has one. It is refused if NuSMV would judge other runs than `verify` does.
    pub fn model_for_nusmv(&mut self, catalog: &Catalog) -> Result<Option<String>, BadInput> {
        let (Some(path), Some(model)) = (&catalog.model_path, &catalog.model) else { return Ok(None) };
        if catalog.deadlocks != Deadlocks::Prune {
            let dead_end = unless_invalid(self.plain_checker(model.clone()))?
                .and_then(|mut checker| checker.health(Examination::DeadEnds).dead_end.expect("it was looked for"));
            if dead_end.map_err(|stop| format!("whether the model can get stuck is unknown: {stop}"))?.is_some() {
                let error =
                    Diagnostic::new(catalog.start, "the model can get stuck, and NuSMV would ignore those runs");
                let help = "`specpat verify` shows how; with `deadlocks: prune`, both tools ignore them";
                return Err(error.help(help).into());
            }
        }
        let (file, _) = input::read(path, &mut self.sources)?;
        Ok(Some(self.sources.text(file).to_string()))
    }
}
