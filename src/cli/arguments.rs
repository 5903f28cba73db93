//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use specpat_engine::Engine;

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
    Verify(VerifyArgs),
    /// Check a catalog's entries against each other, with no model: conflicts, dead entries, redundancy
    Analyze(AnalyzeArgs),
    /// Say how the meaning of each entry differs between two versions of a catalog
    Diff(DiffArgs),
    /// Print a catalog's formulas, for NuSMV or another tool
    Compile(CompileArgs),
    /// Prove that each entry's LTL and CTL agree on every model, or show one where they differ
    Crosscheck(CrosscheckArgs),
    /// Check the properties written in an SMV file
    Check(CheckArgs),
    /// Join JSON results, such as those of shards, into any report
    Merge(MergeArgs),
    /// Start a catalog for a model, or an example with a model of its own
    Init(InitArgs),
    /// List the patterns and scopes, or print the definition of one
    Patterns(PatternsArgs),
    /// Show what a pattern or an entry means, with a run that meets it and one that does not
    Explain(ExplainArgs),
    /// Print a JSON Schema for catalogs, for editors
    Schema {
        /// Also allow the patterns that this catalog defines
        catalog: Option<PathBuf>,
    },
    /// Write one property of an SMV file as an AIGER circuit, for hardware model checkers
    Aiger(AigerArgs),
    /// Print a script that completes specpat's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man {
        /// Write it to this folder instead, with a page for each command
        folder: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct VerifyArgs {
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
    pub search: SearchArgs,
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

#[derive(Args, Clone)]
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
pub enum OnlyQuestion {
    Consistency,
    Dead,
    Redundancy,
}

#[derive(Args)]
pub struct AnalyzeArgs {
    pub catalog: PathBuf,
    /// Ask only this, after consistency
    #[arg(long, value_enum)]
    pub only: Option<OnlyQuestion>,
    /// Fail the run if an entry is redundant
    #[arg(long)]
    pub deny_redundant: bool,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum AllowedChange {
    Stronger,
    Weaker,
    Incomparable,
    Added,
    Removed,
}

impl AllowedChange {
    pub fn reported(self) -> report::Change {
        match self {
            AllowedChange::Stronger => report::Change::Stronger,
            AllowedChange::Weaker => report::Change::Weaker,
            AllowedChange::Incomparable => report::Change::Incomparable,
            AllowedChange::Added => report::Change::Added,
            AllowedChange::Removed => report::Change::Removed,
        }
    }
}

#[derive(Args)]
pub struct DiffArgs {
    pub old: PathBuf,
    pub new: PathBuf,
    /// The changes that do not fail the run, as in stronger,added. A new assumption makes a catalog weaker
    #[arg(long, value_enum, value_delimiter = ',', value_name = "CHANGES")]
    pub allow: Vec<AllowedChange>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct MergeArgs {
    /// Files written with `--format json`
    #[arg(required = true)]
    pub results: Vec<PathBuf>,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(Args)]
pub struct CompileArgs {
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
pub struct CrosscheckArgs {
    /// Without one, the built-in patterns are proved
    pub catalog: Option<PathBuf>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// The SMV file
    pub model: PathBuf,
    /// Also count the reachable states
    #[arg(long)]
    pub reachable: bool,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct InitArgs {
    /// The SMV file
    pub model: Option<PathBuf>,
    /// Where the catalog goes [default: beside the model, or requirements.yaml]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct PatternsArgs {
    /// Print the definition of this pattern
    pub name: Option<String>,
    /// Include the patterns that this catalog defines
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Plain,
}

#[derive(Args)]
pub struct ExplainArgs {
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
pub struct AigerArgs {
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
pub struct SearchArgs {
    /// Call a property unknown after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// End the whole run after this many seconds, and call unknown what is still open
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub total_timeout: Option<Duration>,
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
    /// Show no progress on standard error, however long the run takes
    #[arg(long, short)]
    pub quiet: bool,
}

impl SearchArgs {
    /// The only engine to use, unless they race.
    pub fn engine(&self) -> Option<Engine> {
        match self.engine {
            EngineName::Auto => None,
            EngineName::Bdd => Some(Engine::Bdd),
            EngineName::Explicit => Some(Engine::Explicit),
            EngineName::Ic3 => Some(Engine::Ic3),
            EngineName::Induction => Some(Engine::Induction(usize::MAX)),
            EngineName::Bmc => Some(Engine::Bmc(self.bound)),
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    if let Ok(seconds) = text.parse::<f64>()
        && seconds > 0.0
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
    {
        return Ok(duration);
    }
    Err("expected a number of seconds above 0")
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    if let Some((index, of)) = text.split_once('/')
        && let (Ok(index), Ok(of)) = (index.parse(), of.parse())
        && (1..=of).contains(&index)
    {
        return Ok((index, of));
    }
    Err("expected I/N with I from 1 to N, as in 2/4")
}

fn size(text: &str) -> Result<u64, &'static str> {
    match text.parse() {
        // A smaller size is a number whose unit has been forgotten.
        Ok(bytesize::ByteSize(bytes)) if bytes >= 1_000_000 => Ok(bytes),
        _ => Err("expected a size with a unit, such as 500MB or 4GB"),
    }
}

fn report(text: &str) -> Result<(Format, PathBuf), &'static str> {
    let (format, path) = text.split_once('=').ok_or("expected FORMAT=FILE, as in html=report.html")?;
    match Format::from_str(format, true) {
        Ok(format) => Ok((format, path.into())),
        Err(_) => Err("the formats are text, json, junit, sarif, markdown, html, github and vcd"),
    }
}
