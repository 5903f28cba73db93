//! What the user asks of an export.
//!
//! The comments on dialects and options are also the help of `specpat compile`.

use std::fmt;

use serde::Serialize;

/// The language to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    /// NuSMV and nuXmv: named LTLSPEC and CTLSPEC
    #[default]
    Nusmv,
    /// Spot: LTL, with each condition as one proposition
    Spot,
    /// Spin: ltl blocks, and never claims for what needs X
    Spin,
    /// PRISM and Storm: qualitative properties
    Prism,
    /// UPPAAL: queries
    Uppaal,
    /// PAT: #define and #assert lines
    Pat,
    /// SystemVerilog: a module of assertions
    Sva,
    /// One sentence for each entry
    English,
}

/// One of the two logics in which an entry can be stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum TemporalLogic {
    /// Linear temporal logic, which speaks of one run at a time.
    #[cfg_attr(feature = "cli", value(help = None))]
    Ltl,
    /// Computation tree logic, which speaks of all the runs from a state.
    #[cfg_attr(feature = "cli", value(help = None))]
    Ctl,
}

impl fmt::Display for TemporalLogic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            TemporalLogic::Ltl => "LTL",
            TemporalLogic::Ctl => "CTL",
        })
    }
}

const CLOCK: &str = "clk";
const RESET: &str = "rst";
const PROCESS: &str = "System()";

/// How to export.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Target {
    /// The language to write.
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value = "nusmv", help = None))]
    pub dialect: Dialect,
    /// Print only this logic \[default: both\]
    #[cfg_attr(feature = "cli", arg(long, value_enum, help = "Print only this logic [default: both]"))]
    pub logic: Option<TemporalLogic>,
    /// For sva: the clock, on whose rising edge a step is taken
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", default_value = CLOCK))]
    pub clock: String,
    /// For sva: the reset; !NAME if it is active low, or `none`
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", default_value = RESET))]
    pub reset: String,
    /// For pat: the process that the assertions are about
    #[cfg_attr(feature = "cli", arg(long, value_name = "PROCESS", default_value = PROCESS))]
    pub process: String,
}

impl Default for Target {
    fn default() -> Target {
        Target {
            dialect: Dialect::default(),
            logic: None,
            clock: CLOCK.to_string(),
            reset: RESET.to_string(),
            process: PROCESS.to_string(),
        }
    }
}
