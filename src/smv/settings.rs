//! The variables of `set` and `unset`, which the flags set too.

use std::collections::BTreeMap;

#[rustfmt::skip]
const DEFAULTS: [(&str, &str); 6] = [
    ("bmc_length", "10"), ("counter_examples", "1"), ("default_simulation_steps", "10"), ("default_trace_plugin", "0"),
    ("traces_show_defines", "1"), ("use_coi_size_sorting", "1"),
];

const NUMBERS: [&str; 4] = ["bmc_length", "default_simulation_steps", "default_trace_plugin", "prop_no"];

/// These would change what a model means, so ignoring them could change a verdict.
const REFUSED: [&str; 3] = ["backward_compatibility", "use_old_div_op", "old_div_op"];

pub struct Settings(BTreeMap<String, String>);

impl Default for Settings {
    fn default() -> Settings {
        Settings(DEFAULTS.iter().map(|&(name, value)| (name.to_string(), value.to_string())).collect())
    }
}

impl Settings {
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        if NUMBERS.contains(&name) && value.parse::<usize>().is_err() {
            return Err(format!("`{name}` must be a whole number, not `{value}`"));
        }
        if REFUSED.contains(&name) && value != "0" {
            return Err(format!("`{name}` is not supported"));
        }
        self.0.insert(name.to_string(), value.to_string());
        Ok(())
    }

    /// A switch goes off; a number goes back to its default.
    pub fn unset(&mut self, name: &str) {
        self.0.remove(name);
        if NUMBERS.contains(&name)
            && let Some((_, default)) = DEFAULTS.iter().find(|(known, _)| *known == name)
        {
            self.0.insert(name.to_string(), default.to_string());
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value != "0")
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.get(name)?.parse().ok()
    }

    /// A number that has a default, and so is never unset.
    pub fn number_or_default(&self, name: &str) -> usize {
        self.number(name).expect("this setting is a number with a default")
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }
}
