//! NuSMV's command line, whose long options have a single dash.

use std::path::PathBuf;

use specpat_engine::syntax::ast::Kind;

use super::properties::skipping_setting;
use super::settings::Settings;

pub const USAGE: &str = "Usage: specpat-smv [flags] [MODEL.smv]

Stands in for the NuSMV program. Without -int or -source, it checks every property of the model.

  -int             start the shell
  -source FILE     run a script of shell commands (also -load)
  -n N             check only property N
  -lp              list the properties and stop
  -is -ils -ii -ic -ips
                   skip CTL, LTL, INVARSPEC, COMPUTE or PSL properties
  -dcx             print no counterexamples
  -r               print the number of reachable states
  -ctt             look for states without a successor
  -bmc             check LTL and invariants by bounded model checking
  -bmc_length K    its bound (default 10)
  -i FILE          start from this variable order
  -o FILE          write the variable order
  -pre LIST        run `cpp` or `m4` over the model first (-cpp is -pre cpp)
  -h, -help        print this text

Tuning flags such as -dynamic, -coi, -df and -mono are accepted and ignored.";

/// Flags that turn a setting on.
const SWITCHES: [(&str, &str); 10] = [
    ("-is", skipping_setting(Kind::Ctl)),
    ("-ils", skipping_setting(Kind::Ltl)),
    ("-ii", skipping_setting(Kind::Invariant)),
    ("-ic", skipping_setting(Kind::Compute)),
    ("-ips", skipping_setting(Kind::Psl)),
    ("-r", "print_reachable"),
    ("-ctt", "check_fsm"),
    ("-bmc", "bmc_mode"),
    ("-lp", "list_properties"),
    ("-int", "interactive"),
];

/// Flags that give a setting the value that follows them.
const VALUED: [(&str, &str); 5] = [
    ("-n", "prop_no"),
    ("-bmc_length", "bmc_length"),
    ("-i", "input_order_file"),
    ("-o", "output_order_file"),
    ("-pre", "pp_list"),
];

/// These change only how NuSMV searches. Here the engine makes such choices itself.
#[rustfmt::skip]
const TUNING: [&str; 17] = [
    "-dynamic", "-coi", "-df", "-f", "-flt", "-mono", "-reorder", "-noaffinity", "-iwl95preorder", "-iwls95preorder", "-AG", "-s",
    "-disable_daggifier", "-disable_sexp2bdd_caching", "-keep_single_value_vars", "-quiet",
    "-boolean_conversion_uses_predicate_normalization",
];
const VALUED_TUNING: [&str; 11] =
    ["-m", "-thresh", "-cp", "-iwls95", "-t", "-v", "-bdd_soh", "-sat_solver", "-ojeba", "-rin", "-sin"];

#[derive(Default)]
pub struct Flags {
    pub settings: Settings,
    pub script: Option<PathBuf>,
    pub help: bool,
}

fn setting_of(flag: &str, table: &[(&str, &'static str)]) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == flag).map(|&(_, setting)| setting)
}

pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Flags, String> {
    let mut flags = Flags::default();
    while let Some(argument) = arguments.next() {
        let flag = argument.as_str();
        let mut value = || arguments.next().ok_or(format!("`{flag}` needs a value"));

        match flag {
            _ if let Some(name) = setting_of(flag, &SWITCHES) => flags.settings.set(name, "1")?,
            _ if let Some(name) = setting_of(flag, &VALUED) => flags.settings.set(name, &value()?)?,
            _ if TUNING.contains(&flag) => {}
            _ if VALUED_TUNING.contains(&flag) => _ = value()?,
            "-dcx" => flags.settings.set("counter_examples", "0")?,
            "-cpp" => flags.settings.set("pp_list", "cpp")?,
            "-source" | "-load" => flags.script = Some(value()?.into()),
            "-h" | "-help" | "--help" => flags.help = true,
            _ if flag.starts_with('-') => {
                return Err(format!("the flag `{flag}` is not supported; `-h` lists those that are"));
            }
            _ if flags.settings.get("input_file").is_some() => {
                return Err(format!("there is more than one model: `{flag}`"));
            }
            _ => flags.settings.set("input_file", flag)?,
        }
    }
    Ok(flags)
}
