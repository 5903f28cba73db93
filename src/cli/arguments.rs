//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::export::Dialect;
use crate::render::Format;

const EXIT_CODES: &str = "Exit codes:
  0  everything is as expected
  1  a finding: a failed or vacuous requirement, a broken model, formulas that differ
  2  bad input or usage; nothing was judged
  3  no finding, but something is undecided";

/// Checks requirements, written as specification patterns, against SMV models.
#[derive(Parser)]
#[command(name = "specpat", version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check catalogs of requirements against their models
    Verify(Verify),
    /// Print the LTL and CTL formulas of a catalog
    Compile(Compile),
    /// Prove that each entry's LTL and CTL agree on every model, or show one where they differ
    Crosscheck(Crosscheck),
    /// Check the properties written in an SMV file
    Check(Check),
    /// Write one property of an SMV file as an AIGER circuit, for hardware model checkers
    Aiger(Aiger),
}

#[derive(Args)]
pub struct Verify {
    /// Catalogs, or folders that are searched for .yaml and .yml files
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// Use this model instead of the one that each catalog names
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Check the CTL form of each pattern too, and treat a disagreement as an internal error
    #[arg(long)]
    pub cross_check: bool,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// Also write a report to a file, as in html=report.html (repeatable)
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report)]
    pub report: Vec<(Format, PathBuf)>,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Plain {
    Text,
    Json,
}

impl From<Plain> for Format {
    fn from(format: Plain) -> Format {
        if format == Plain::Json { Format::Json } else { Format::Text }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Logic {
    Ltl,
    Ctl,
}

#[derive(Args)]
pub struct Compile {
    pub catalog: PathBuf,
    /// Print only this logic [default: both]
    #[arg(long, value_enum)]
    pub logic: Option<Logic>,
    #[arg(long, value_enum, default_value = "nusmv")]
    pub dialect: Dialect,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Plain,
}

#[derive(Args)]
pub struct Crosscheck {
    /// Without one, the built-in patterns are proved
    pub catalog: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Plain,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Check {
    /// The SMV file
    pub model: PathBuf,
    /// Also count the reachable states
    #[arg(long)]
    pub reachable: bool,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Plain,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Aiger {
    /// The SMV file
    pub model: PathBuf,
    /// The property's number, from 0, as `check` lists them
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub property: usize,
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum EngineName {
    /// Race the engines, and take the first answer
    Auto,
    /// Binary decision diagrams
    Bdd,
    /// List the reachable states one by one
    Explicit,
    /// IC3, also called PDR
    Ic3,
    /// Bounded model checking with k-induction
    Induction,
    /// Bounded model checking alone, which finds failures and proves nothing
    Bmc,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct Search {
    /// Call a property unknown after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Call a property unknown beyond this much memory, as in 500MB [default: 80% of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,
    /// The number of cores to use; with 1, every run gives the same traces [default: all]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    #[arg(long, value_enum, default_value = "auto")]
    pub engine: EngineName,
    /// The number of steps that `--engine bmc` looks ahead
    #[arg(long, value_name = "STEPS", default_value_t = 100)]
    pub bound: usize,
    /// Say on standard error where the time and the nodes went
    #[arg(long)]
    pub stats: bool,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .filter(|&seconds: &f64| seconds > 0.0)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds above 0".to_string())
}

fn size(text: &str) -> Result<u64, String> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().map(|size| size.0).filter(|&bytes| bytes >= 1_000_000);
    bytes.ok_or_else(|| "expected a size with a unit, such as 500MB or 4GB".to_string())
}

fn report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) = text.split_once('=').ok_or("expected FORMAT=FILE, as in html=report.html")?;
    Ok((Format::from_str(format, true).map_err(|_| "the formats are text, json, markdown and html")?, path.into()))
}
