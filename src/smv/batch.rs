//! Batch mode, which checks a whole model as the flags say.

use std::io::Write;
use std::path::PathBuf;

use specpat_engine::model::Logic;

use super::checks::Algorithm;
use super::execute::to_file;
use super::failure::{Done, warn};
use super::interpreter::Interpreter;
use super::properties::{ALL_KINDS, skipping_setting};
use crate::destination::Destination;

impl Interpreter {
    pub fn run_batch(&mut self, out: &mut dyn Write) -> Done {
        self.go()?;
        // An order that cannot be written should say so before a long search, not after.
        let order_file = self.settings.get("output_order_file").map(PathBuf::from);
        if let Some(path) = &order_file {
            Destination::at(path)?;
        }

        if self.settings.is_on("list_properties") {
            return self.show_properties(|_, _| true, out);
        }
        if self.settings.is_on("check_fsm") {
            self.check_fsm(out)?;
        }

        let mut kinds = ALL_KINDS.to_vec();
        kinds.retain(|&kind| !self.settings.is_on(skipping_setting(kind)));
        let mut numbers = match self.settings.number("prop_no") {
            Some(number) => vec![number],
            None => self.unchecked(&kinds)?,
        };
        let mut algorithm = Algorithm::Complete;
        if self.settings.is_on("bmc_mode") {
            algorithm = Algorithm::Classic(self.settings.number_or_default("bmc_length"));
            self.drop_branching(&mut numbers)?;
        }
        self.check(&numbers, algorithm, out)?;

        if self.settings.is_on("print_reachable") {
            self.count_reachable(out)?;
        }
        if let Some(path) = order_file {
            out.flush()?;
            to_file(&path, |out| self.write_order(out))?;
        }
        Ok(())
    }

    /// Drops the properties that bounded checking cannot decide, with a warning.
    fn drop_branching(&mut self, numbers: &mut Vec<usize>) -> Done {
        let properties = &self.go()?.properties;
        let logic = |number: usize| properties.get(number).map(|listed| listed.property.formula.logic());

        let before = numbers.len();
        numbers.retain(|&number| !matches!(logic(number), Some(Logic::Ctl | Logic::Compute)));
        if numbers.len() < before {
            warn(format!("-bmc skips {} CTL or COMPUTE properties.", before - numbers.len()));
        }
        Ok(())
    }
}
