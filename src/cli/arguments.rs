//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::catalog::Selection;
use crate::export::Target;
use crate::render::Format;
use crate::report;

const EXIT_CODES: &str = "Exit codes:
  0  everything is as expected
  1  a finding: a failed or vacuous requirement, a broken model, a conflict, formulas that differ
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
    /// Check a catalog's entries against each other, with no model: conflicts, dead entries, redundancy
    Analyze(Analyze),
    /// Say how the meaning of each entry differs between two versions of a catalog
    Diff(Diff),
    /// Print a catalog's formulas, for NuSMV or another tool
    Compile(Compile),
    /// Prove that each entry's LTL and CTL agree on every model, or show one where they differ
    Crosscheck(Crosscheck),
    /// Check the properties written in an SMV file
    Check(Check),
    /// Join JSON results, such as those of shards, into any report
    Merge(Merge),
    /// Start a catalog for a model, or an example with a model of its own
    Init(Init),
    /// List the patterns and scopes, or print the definition of one
    Patterns(Patterns),
    /// Show what a pattern or an entry means, with a run that meets it and one that does not
    Explain(Explain),
    /// Print a JSON Schema for catalogs, for editors
    Schema {
        /// Also allow the patterns that this catalog defines
        catalog: Option<PathBuf>,
    },
    /// Write one property of an SMV file as an AIGER circuit, for hardware model checkers
    Aiger(Aiger),
    /// Print a script that completes specpat's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man {
        /// Write it to this folder instead, with a page for each command
        folder: Option<PathBuf>,
    },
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
    /// Check only part I of N, counted from 1; `specpat merge` joins the JSON of all N
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    #[command(flatten)]
    pub selection: Picks,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Picks {
    /// Only the requirements with this id, in which * stands for any text (repeatable)
    #[arg(long)]
    id: Vec<String>,
    /// Only the requirements with this tag (repeatable)
    #[arg(long)]
    tag: Vec<String>,
}

impl Picks {
    pub fn picked(&self) -> Selection {
        Selection { ids: self.id.clone(), tags: self.tag.clone() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// The report on standard output
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// Also write a report to a file, as in html=report.html (repeatable)
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report)]
    pub report: Vec<(Format, PathBuf)>,
    /// Show every variable and every step of a trace, and not only those that matter
    #[arg(long)]
    pub all_variables: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Plain {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Question {
    Consistency,
    Dead,
    Redundancy,
}

#[derive(Args)]
pub struct Analyze {
    pub catalog: PathBuf,
    /// Ask only this, after consistency
    #[arg(long, value_enum)]
    pub only: Option<Question>,
    /// Fail the run if an entry is redundant
    #[arg(long)]
    pub deny_redundant: bool,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Change {
    Stronger,
    Weaker,
    Incomparable,
    Added,
    Removed,
}

impl Change {
    pub fn reported(self) -> report::Change {
        match self {
            Change::Stronger => report::Change::Stronger,
            Change::Weaker => report::Change::Weaker,
            Change::Incomparable => report::Change::Incomparable,
            Change::Added => report::Change::Added,
            Change::Removed => report::Change::Removed,
        }
    }
}

#[derive(Args)]
pub struct Diff {
    pub old: PathBuf,
    pub new: PathBuf,
    /// The changes that do not fail the run, as in stronger,added
    #[arg(long, value_enum, value_delimiter = ',', value_name = "CHANGES")]
    pub allow: Vec<Change>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Merge {
    /// Files written with `--format json`
    #[arg(required = true)]
    pub results: Vec<PathBuf>,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(Args)]
pub struct Compile {
    pub catalog: PathBuf,
    #[command(flatten)]
    pub target: Target,
    /// For nusmv: print the whole model, with these properties in place of its own
    #[arg(long, conflicts_with_all = ["format", "template"])]
    pub with_model: bool,
    /// Use this model instead of the one that the catalog names
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Print through this minijinja template, which sees what `--format json` prints
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    pub template: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Plain,
    #[command(flatten)]
    pub selection: Picks,
}

#[derive(Args)]
pub struct Crosscheck {
    /// Without one, the built-in patterns are proved
    pub catalog: Option<PathBuf>,
    #[command(flatten)]
    pub reports: Reports,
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
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Init {
    /// The SMV file
    pub model: Option<PathBuf>,
    /// Where the catalog goes [default: beside the model, or requirements.yaml]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Patterns {
    /// Print the definition of this pattern
    pub name: Option<String>,
    /// Include the patterns that this catalog defines
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Plain,
}

#[derive(Args)]
pub struct Explain {
    /// A pattern, or a catalog
    pub subject: String,
    /// For a pattern, a scope and settings, as in `between within=3`; for a catalog, ids [default: all]
    pub details: Vec<String>,
    /// The scope of the pattern: global, before, after, between, after_until or while
    #[arg(long)]
    pub scope: Option<String>,
    /// An entry of the catalog (repeatable)
    #[arg(long)]
    pub id: Vec<String>,
    /// The catalog that defines the pattern, if it is not built in
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Give up the search for a run after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
    pub timeout: Duration,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Plain,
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

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text.split_once('/').and_then(|(index, of)| Some((index.parse().ok()?, of.parse().ok()?)));
    numbers
        .filter(|(index, of)| (1..=*of).contains(index))
        .ok_or_else(|| "expected I/N with I from 1 to N, as in 2/4".to_string())
}

fn size(text: &str) -> Result<u64, String> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().map(|size| size.0).filter(|&bytes| bytes >= 1_000_000);
    bytes.ok_or_else(|| "expected a size with a unit, such as 500MB or 4GB".to_string())
}

fn report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) = text.split_once('=').ok_or("expected FORMAT=FILE, as in html=report.html")?;
    Ok((
        Format::from_str(format, true)
            .map_err(|_| "the formats are text, json, junit, sarif, markdown, html, github and vcd")?,
        path.into(),
    ))
}
