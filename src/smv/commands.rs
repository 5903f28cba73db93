//! The commands of the shell, with NuSMV's names and options.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

#[derive(Parser)]
#[command(multicall = true, help_template = "{subcommands}")]
pub struct ShellLine {
    #[command(subcommand)]
    pub command: ShellCommand,
}

#[derive(Subcommand)]
#[command(rename_all = "snake_case")]
pub enum ShellCommand {
    #[command(flatten)]
    Model(ModelCommand),
    /// List the settings, or change one
    Set {
        name: Option<String>,
        #[arg(default_value = "1", allow_hyphen_values = true)]
        value: String,
    },
    /// Turn settings off
    Unset {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Run the commands in a file
    Source { file: PathBuf },
    /// Print words
    Echo {
        #[arg(allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Print the seconds since the program started
    Time,
    /// List the commands typed so far
    History,
    /// Leave
    #[command(alias = "exit")]
    Quit {
        #[arg(short = 'x', short_alias = 's', hide = true)]
        _at_once: bool,
    },
}

#[derive(Subcommand)]
#[command(rename_all = "snake_case")]
pub enum ModelCommand {
    /// Read a model
    ReadModel {
        #[arg(short = 'i', value_name = "FILE")]
        input: Option<String>,
    },
    /// Read the model if need be, and get it ready for every kind of check
    #[command(visible_alias = "go_bmc", aliases = [
        "flatten_hierarchy", "encode_variables", "build_model", "build_flat_model", "build_boolean_model", "bmc_setup",
        "compute_reachable", "dynamic_var_ordering",
    ])]
    Go(Go),
    /// Forget the model, its results and its traces
    Reset,
    /// Check all unchecked properties, or some
    CheckProperty(CheckProperty),
    /// Check CTL properties
    #[command(alias = "check_spec")]
    CheckCtlspec(WhichProperty),
    /// Check LTL properties
    CheckLtlspec(WhichProperty),
    /// Check invariants
    CheckInvar(CheckInvar),
    /// Check PSL properties
    CheckPslspec(WhichProperty),
    /// Evaluate COMPUTE MIN and MAX
    #[command(alias = "compute")]
    CheckCompute(WhichProperty),
    /// Look for counterexamples to LTL properties, up to a bound
    #[command(aliases = ["check_ltlspec_bmc_inc", "check_ltlspec_sbmc", "check_ltlspec_sbmc_inc"])]
    CheckLtlspecBmc(Bounded),
    /// Check invariants by induction
    #[command(alias = "check_invar_bmc_inc")]
    CheckInvarBmc(Bounded),
    /// Check invariants with IC3
    CheckInvarIc3(WhichProperty),
    /// Check LTL properties with IC3
    CheckLtlspecIc3(WhichProperty),
    /// Look for states without a successor
    CheckFsm(Destination),
    /// List the properties and their results
    ShowProperty(ShowProperty),
    /// List the variables
    ShowVars(ShowVars),
    /// Print traces
    ShowTraces(ShowTraces),
    /// Count the reachable states
    PrintReachableStates {
        /// List them too
        #[arg(short)]
        verbose: bool,
        #[command(flatten)]
        output: Destination,
    },
    /// Start a simulation in an initial state
    PickState(PickState),
    /// Take steps from the current state
    Simulate(Simulate),
    /// Make a state of a trace, such as 1.3, the current one
    GotoState { label: String },
    /// Name the current state
    PrintCurrentState {
        /// Print its values
        #[arg(short)]
        verbose: bool,
    },
    /// Print the variable order
    WriteOrder(Destination),
}

/// The options of NuSMV's build steps. All but the order only tune its search.
#[derive(Args)]
pub struct Go {
    /// Start from this variable order
    #[arg(short = 'i', value_name = "FILE")]
    pub order: Option<String>,
    #[arg(short = 'f', short_alias = 'd', hide = true)]
    _force: bool,
    #[arg(short = 'm', short_aliases = ['e', 'k', 't'], hide = true)]
    _method: Option<String>,
}

#[derive(Args)]
pub struct Destination {
    /// Write to this file
    #[arg(short = 'o', value_name = "FILE")]
    pub file: Option<PathBuf>,
    #[arg(short = 'm', hide = true)]
    _pager: bool,
}

#[derive(Args)]
pub struct WhichProperty {
    /// The property with this number
    #[arg(short = 'n', group = "which")]
    pub number: Option<usize>,
    /// The property with this name
    #[arg(short = 'P', group = "which")]
    pub name: Option<String>,
    /// A new property
    #[arg(short = 'p', group = "which", allow_hyphen_values = true)]
    pub formula: Option<String>,
    #[command(flatten)]
    pub output: Destination,
}

#[derive(Args)]
pub struct CheckInvar {
    #[command(flatten)]
    pub selection: WhichProperty,
    #[arg(short = 's', hide = true)]
    _strategy: Option<String>,
}

#[derive(Args)]
pub struct Bounded {
    #[command(flatten)]
    pub selection: WhichProperty,
    /// The number of steps
    #[arg(short = 'k')]
    pub bound: Option<usize>,
    /// For invariants: `classic` takes one step of induction, any other takes up to the bound
    #[arg(short = 'a')]
    pub algorithm: Option<String>,
    #[arg(short = 'l', hide = true, value_parser = ["*"])]
    _loops: Option<String>,
}

#[derive(Args)]
pub struct Kinds {
    /// CTL
    #[arg(short = 'c')]
    pub ctl: bool,
    /// COMPUTE
    #[arg(short = 'q')]
    pub compute: bool,
    /// LTL
    #[arg(short = 'l')]
    pub ltl: bool,
    /// PSL
    #[arg(short = 's')]
    pub psl: bool,
    /// Invariants
    #[arg(short = 'i')]
    pub invariant: bool,
}

#[derive(Args)]
pub struct CheckProperty {
    #[command(flatten)]
    pub selection: WhichProperty,
    #[command(flatten)]
    pub kinds: Kinds,
}

#[derive(Args)]
pub struct ShowProperty {
    /// The property with this number
    #[arg(short = 'n')]
    pub number: Option<usize>,
    /// The property with this name
    #[arg(short = 'P')]
    pub name: Option<String>,
    #[command(flatten)]
    pub kinds: Kinds,
    /// Those that are true
    #[arg(short = 't')]
    pub holding: bool,
    /// Those that are false
    #[arg(short = 'f')]
    pub failing: bool,
    /// Those that are unchecked
    #[arg(short = 'u')]
    pub unchecked: bool,
    #[command(flatten)]
    pub output: Destination,
}

#[derive(Args)]
pub struct ShowVars {
    /// State variables
    #[arg(short)]
    pub state: bool,
    /// Frozen variables
    #[arg(short)]
    pub frozen: bool,
    /// Inputs
    #[arg(short)]
    pub inputs: bool,
    #[command(flatten)]
    pub output: Destination,
}

#[derive(Args)]
pub struct ShowTraces {
    /// Every value in every state, not only the changes
    #[arg(short)]
    pub verbose: bool,
    /// Only say how many traces there are
    #[arg(short)]
    pub total: bool,
    /// All traces
    #[arg(short)]
    pub all: bool,
    /// The format: 0 changes, 1 everything, 2 and 3 tables, 4 XML
    #[arg(short)]
    pub plugin: Option<usize>,
    /// A trace's number, or NUMBER.FROM:TO for some of its states [default: the last]
    pub which: Option<String>,
    #[command(flatten)]
    pub output: Destination,
}

#[derive(Args)]
pub struct ChoiceOptions {
    /// Choose at random
    #[arg(short)]
    pub random: bool,
    /// Offer the choices, and ask
    #[arg(short, conflicts_with = "random")]
    pub interactive: bool,
    /// Only states that satisfy this
    #[arg(short, allow_hyphen_values = true)]
    pub constraint: Option<String>,
    /// The seed for random choices
    #[arg(short = 'S')]
    pub seed: Option<u64>,
    #[arg(short = 'a', hide = true)]
    _all_values: bool,
}

#[derive(Args)]
pub struct PickState {
    #[command(flatten)]
    pub choice: ChoiceOptions,
    /// Print the state
    #[arg(short)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    pub choice: ChoiceOptions,
    /// The number of steps [default: 10]
    #[arg(short = 'k')]
    pub steps: Option<usize>,
    #[arg(hide = true)]
    pub count: Option<usize>,
    /// Only steps that satisfy this, which may use `next`
    #[arg(short, conflicts_with = "constraint", allow_hyphen_values = true)]
    pub transition: Option<String>,
    /// Print what changes
    #[arg(short)]
    pub print: bool,
    /// Print every value
    #[arg(short)]
    pub verbose: bool,
}
