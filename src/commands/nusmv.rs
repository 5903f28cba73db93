//! A catalog's model, for checking its requirements with NuSMV.

use specpat_engine::model::Model;
use specpat_engine::source::Diagnostic;
use specpat_engine::{Checker, Error, Examination, Health, Options, Searched};

use super::verify::semantics;
use super::workspace::{Workspace, unless_invalid};
use crate::catalog::{Catalog, Deadlocks};
use crate::input::{self, BadInput};
use crate::spec::Spec;

impl Workspace {
    /// The text of the catalog's model, if it has one. It is refused if NuSMV would judge other runs than `verify` does.
    pub fn model_for_nusmv(&mut self, catalog: &Catalog) -> Result<Option<String>, BadInput> {
        let (Some(path), Some(model)) = (&catalog.model_path, &catalog.model) else { return Ok(None) };
        if catalog.deadlocks != Deadlocks::Prune {
            let checker = unless_invalid(self.checker_assuming(catalog, model))?;
            let health = checker.map(|mut checker| checker.health(Examination::Runs));
            let fault = health
                .and_then(ignored_fault)
                .map_err(|stop| format!("whether the model can get stuck is unknown: {stop}"))?;
            if let Some(fault) = fault {
                let error =
                    Diagnostic::new(catalog.start, format!("the model {fault}, and NuSMV would ignore those runs"));
                let help = "`specpat verify` shows how; with `deadlocks: prune`, both tools ignore them";
                return Err(error.help(help).into());
            }
        }
        let (file, _) = input::read(path, &mut self.sources)?;
        Ok(Some(self.sources.text(file).to_string()))
    }

    fn checker_assuming(&self, catalog: &Catalog, model: &Model) -> Result<Checker, Error> {
        let spec = Spec::of(&Catalog { requirements: Vec::new(), ..catalog.clone() })?;
        Checker::new(model.clone(), Options { semantics: semantics(&spec, catalog.deadlocks), ..self.options.clone() })
    }
}

/// What the model can do that `verify` judges and NuSMV does not.
fn ignored_fault(health: Health) -> Searched<Option<&'static str>> {
    if health.dead_end.transpose()?.flatten().is_some() {
        return Ok(Some("can get stuck"));
    }
    Ok(health.trap.transpose()?.flatten().map(|_| "can get trapped"))
}
