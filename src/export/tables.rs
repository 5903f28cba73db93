//! How each dialect spells the operators. What a table lacks is rewritten, or else refused.
//!
//! A key is the operator as SMV writes it, with `[]` after a bounded one. A key that starts with `t` applies where an
//! operand looks ahead, and an empty spelling says that there is none. In a spelling, `{0}` is an operand, in parentheses
//! if need be, `{_0}` one without, and `{from}` and `{to}` are the bounds.

type Spellings = &'static [(&'static str, &'static str)];

pub struct Table {
    pub tool: &'static str,
    pub spellings: &'static [Spellings],
    /// Turns a whole condition into one proposition. Without it, conditions are printed operator by operator.
    pub proposition: Option<fn(&str) -> String>,
    /// Whether an operator such as `F` binds so loosely that it needs parentheses as an operand.
    pub has_loose_prefixes: bool,
    /// Whether `a.b`, and whether `a[i]`, can be a name.
    pub has_fields: bool,
    pub has_arrays: bool,
    pub reserved: &'static str,
}

impl Table {
    pub fn spelling(&self, key: &str) -> Option<&'static str> {
        self.spellings.iter().copied().flatten().find(|(known, _)| *known == key).map(|(_, spelling)| *spelling)
    }
}

const PLAIN: Table = Table {
    tool: "",
    spellings: &[],
    proposition: None,
    has_loose_prefixes: true,
    has_fields: false,
    has_arrays: false,
    reserved: "",
};

#[rustfmt::skip]
const SHARED: Spellings = &[
    ("TRUE", "true"), ("FALSE", "false"), ("!", "!{0}"), ("neg", "-{0}"), ("+", "{0} + {1}"), ("-", "{0} - {1}"),
    ("*", "{0} * {1}"), ("!=", "{0} != {1}"), ("<", "{0} < {1}"), ("<=", "{0} <= {1}"), (">", "{0} > {1}"),
    (">=", "{0} >= {1}"),
];
const LIKE_C: Spellings = &[("&", "{0} && {1}"), ("|", "{0} || {1}"), ("=", "{0} == {1}")];
/// These round toward zero, as SMV's do.
const DIVISION: Spellings = &[("/", "{0} / {1}"), ("mod", "{0} % {1}")];
const CHOICE: Spellings = &[("?:", "{0} ? {1} : {2}")];
const LETTERS: Spellings = &[("G", "G {0}"), ("F", "F {0}"), ("X", "X {0}"), ("U", "{0} U {1}")];
const BOXES: Spellings = &[("G", "[] {0}"), ("F", "<> {0}"), ("t->", "{0} -> {1}"), ("t<->", "{0} <-> {1}")];

/// NuSMV has a printer of its own. This only names its properties.
pub const NUSMV: Table = Table {
    tool: "NuSMV",
    reserved: "real integer Real Integer clock time time_since time_until noncontinuous continuous URGENT PRED PREDICATES \
               MIRROR PARSYNTH VALID SAT SYNTH MONOPOS MONONEG COMPID pi exp ln sin cos tan asin acos atan pow sqrt floor",
    ..PLAIN
};

#[rustfmt::skip]
pub const SPOT: Table = Table {
    tool: "Spot",
    spellings: &[SHARED, LETTERS, &[
        ("&", "{0} & {1}"), ("|", "{0} | {1}"), ("->", "{0} -> {1}"), ("<->", "{0} <-> {1}"), ("xor", "{0} xor {1}"),
        ("W", "{0} W {1}"), ("V", "{0} R {1}"), ("F[]", "F[{from}:{to}] {0}"), ("G[]", "G[{from}:{to}] {0}"),
    ]],
    proposition: Some(spot_proposition),
    has_loose_prefixes: false,
    ..PLAIN
};

/// Spot would read `Fault` as `F(ault)` and `true` as a constant, so only plain lower-case names go unquoted.
fn spot_proposition(text: &str) -> String {
    let is_plain = text.starts_with(|letter: char| letter.is_ascii_lowercase())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !["true", "false", "xor", "first_match"].contains(&text.to_lowercase().as_str());
    if is_plain { text.to_string() } else { format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")) }
}

pub const SPIN: Table = Table {
    tool: "Spin",
    spellings: &[SHARED, LIKE_C, DIVISION, BOXES, LETTERS, &[("W", "{0} W {1}"), ("V", "{0} V {1}")]],
    has_fields: true,
    has_arrays: true,
    reserved: "U V W X always eventually until stronguntil weakuntil release implies equivalent next active assert atomic bit \
               bool break byte c_code c_decl c_expr c_state c_track chan d_proctype D_proctype d_step do else empty enabled \
               eval false fi for full get_priority goto hidden if in init inline int len local ltl mtype nempty never nfull \
               notrace np_ od of pc_value pid printf printm priority proctype provided return run select set_priority short \
               show skip timeout trace true typedef unless unsigned xr xs linux unix STDIN",
    ..PLAIN
};

#[rustfmt::skip]
pub const PRISM: Table = Table {
    tool: "PRISM",
    spellings: &[SHARED, CHOICE, LETTERS, &[
        ("&", "{0} & {1}"), ("|", "{0} | {1}"), ("=", "{0} = {1}"), ("->", "{0} => {1}"), ("t->", ""),
        ("F[]", "F[{from},{to}] {0}"), ("U[]", "{0} U[{from},{to}] {1}"),
        ("A", "P>=1 [ {_0} ]"), ("E", "!(P<=0 [ {_0} ])"),
    ]],
    reserved: "A C E F G I P R S T U W X LRA Pmax Pmin Rmax Rmin Smax Smin Tmax Tmin bool ceil clock const ctmc double dtmc \
               endinit endinvariant endmodule endobservables endrewards endsystem false filter floor formula func global \
               init int invariant label log ma max mdp min mod module multi nondeterministic observable observables of \
               pomdp popta pow prob probabilistic pta quantile rate rewards round smg stochastic system true",
    ..PLAIN
};

#[rustfmt::skip]
pub const UPPAAL: Table = Table {
    tool: "UPPAAL",
    spellings: &[SHARED, LIKE_C, DIVISION, CHOICE, &[("->", "{0} imply {1}")]],
    has_fields: true,
    has_arrays: true,
    reserved: "A E U W R M Pr after_update and assign before_update bool bounds break broadcast case chan clock commit const \
               continue control deadlock default do double else enum exists false for forall guard if imply inf init int \
               invariant location maxE meta minE not or priority process progress rate return scalar select simulate state \
               strategy string struct sum sup switch sync system trans true typedef under urgent void while xor",
    ..PLAIN
};

pub const PAT: Table = Table {
    tool: "PAT",
    spellings: &[SHARED, LIKE_C, BOXES, LETTERS, &[("V", "{0} R {1}")]],
    has_arrays: true,
    reserved: "F G R U V X Skip Stop alphabet assert atomic call case channel deadlockfree default define deterministic \
               divergencefree else enum false hvar if ifa ifb import include interrupt new nonterminating reaches refines tau \
               true var while with xor",
    ..PLAIN
};

/// `first_step` is a register of the generated module. No run has a step before it.
#[rustfmt::skip]
pub const SVA: Table = Table {
    tool: "SystemVerilog",
    spellings: &[&[("TRUE", "1'b1"), ("FALSE", "1'b0")], SHARED, LIKE_C, DIVISION, CHOICE, &[
        ("t!", "not {0}"), ("t&", "{0} and {1}"), ("t|", "{0} or {1}"), ("t->", "{0} implies {1}"), ("t<->", "{0} iff {1}"),
        ("G", "always {0}"), ("F", "s_eventually {0}"), ("X", "nexttime {0}"), ("U", "{0} s_until {1}"),
        ("W", "{0} until {1}"), ("V", "{1} until_with {0}"), ("G[]", "always [{from}:{to}] {0}"),
        ("F[]", "s_eventually [{from}:{to}] {0}"), ("U[]", "strong({0} [*{from}:{to}] ##1 {1})"), ("tU[]", ""),
        ("Y", "!first_step && $past({_0})"), ("tY", ""), ("Y TRUE", "!first_step"), ("prev", "$past({_0})"),
    ]],
    reserved: "first_step accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before \
        begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking cmos \
        config const constraint context continue cover covergroup coverpoint cross deassign default defparam design disable \
        dist do edge else end endcase endchecker endclass endclocking endconfig endfunction endgenerate endgroup \
        endinterface endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable endtask enum \
        event eventually expect export extends extern final first_match for force foreach forever fork forkjoin function \
        generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include \
        initial inout input inside instance int integer interconnect interface intersect join join_any join_none large let \
        liblist library local localparam logic longint macromodule matches medium modport module nand negedge nettype new \
        nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive \
        priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand \
        randc randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran \
        rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal \
        showcancelled signed small soft solve specify specparam static string strong strong0 strong1 struct super supply0 \
        supply1 sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 \
        tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped use \
        uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire with within wor xnor xor",
    ..PLAIN
};

#[rustfmt::skip]
pub const ENGLISH: Table = Table {
    tool: "English",
    spellings: &[&[
        ("!", "it is not so that {0}"), ("&", "{0} and {1}"), ("|", "{0} or {1}"), ("->", "if {0}, then {1}"),
        ("<->", "{0} exactly if {1}"), ("xor", "either {0} or {1}, but not both"),
        ("G", "at every step from then on, {_0}"), ("F", "then or at some later step, {_0}"), ("X", "at the next step, {_0}"),
        ("G[]", "at every step from {from} to {to} steps later, {_0}"), ("F[]", "at some step from {from} to {to} steps later, {_0}"),
        ("U", "{0} until, then or later, {1}"), ("U[]", "{0} until, {from} to {to} steps later, {1}"),
        ("V", "{1} forever, or up to and including a step at which {0}"),
        ("Y", "there is a step before, and at it {_0}"), ("Z", "at the step before, if there is one, {_0}"),
        ("O", "then or at some earlier step, {_0}"), ("H", "then and at every earlier step, {_0}"),
        ("O[]", "at some step from {from} to {to} steps earlier, {_0}"), ("H[]", "at every step from {from} to {to} steps earlier, {_0}"),
        ("S", "{0} at every step after one, then or earlier, at which {1}"),
        ("S[]", "{0} at every step after one, {from} to {to} steps earlier, at which {1}"),
        ("T", "{1} since the start, or since and including a step at which {0}"),
        ("A", "in every run from there, {_0}"), ("E", "in some run from there, {_0}"),
    ]],
    proposition: Some(|text| format!("`{text}` holds")),
    ..PLAIN
};
