//! A catalog for other tools, and in plain words.

mod file;
mod names;
mod printer;
mod rewrite;
mod spin;
mod sva;
mod tables;

use indexmap::IndexMap;
use serde::Serialize;
use specpat_engine::source::{Diagnostic, Sources};
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal};

use self::names::Names;
use self::printer::{Printed, Printer};
use self::tables::Table;
use crate::catalog::{Body, Catalog, Entry};
use crate::input::BadInput;
use crate::pattern::without_weak_until;
use crate::report::{FORMAT_VERSION, Place, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize)]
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

impl Dialect {
    fn table(self) -> &'static Table {
        use tables::*;
        [&NUSMV, &SPOT, &SPIN, &PRISM, &UPPAAL, &PAT, &SVA, &ENGLISH][self as usize]
    }

    fn has(self, logic: Logic) -> bool {
        matches!(self, Dialect::Nusmv | Dialect::Prism | Dialect::English)
            || (self == Dialect::Uppaal) == (logic == Logic::Ctl)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Logic {
    Ltl,
    Ctl,
}

const CLOCK: &str = "clk";
const RESET: &str = "rst";
const PROCESS: &str = "System()";

/// How to export.
#[derive(Clone, clap::Args)]
pub struct Target {
    #[arg(long, value_enum, default_value = "nusmv")]
    pub dialect: Dialect,
    /// Print only this logic [default: both]
    #[arg(long, value_enum)]
    pub logic: Option<Logic>,
    /// For sva: the clock, on whose rising edge a step is taken
    #[arg(long, value_name = "NAME", default_value = CLOCK)]
    pub clock: String,
    /// For sva: the reset; !NAME if it is active low, or `none`
    #[arg(long, value_name = "NAME", default_value = RESET)]
    pub reset: String,
    /// For pat: the process that the assertions are about
    #[arg(long, value_name = "PROCESS", default_value = PROCESS)]
    pub process: String,
}

impl Default for Target {
    fn default() -> Target {
        let [clock, reset, process] = [CLOCK, RESET, PROCESS].map(str::to_string);
        Target { dialect: Dialect::default(), logic: None, clock, reset, process }
    }
}

/// One entry in a dialect.
#[derive(Serialize)]
pub struct Compiled {
    pub id: String,
    pub ltl: Option<String>,
    pub ctl: Option<String>,
    /// The id as a name that the target allows.
    pub name: String,
    pub text: Option<String>,
    pub tags: Vec<String>,
    pub source: Option<String>,
    pub expect: Verdict,
    #[serde(flatten)]
    pub place: Place,
    pub meaning: String,
    /// Why the dialect cannot say it.
    pub refused: Option<String>,
    /// What stands for it in the file, assumptions included.
    pub statement: String,
}

#[derive(Serialize)]
pub struct Export {
    pub version: u32,
    pub dialect: Dialect,
    pub results: Vec<Compiled>,
    pub assumptions: Vec<Compiled>,
    /// The names that had to change.
    pub renamed: IndexMap<String, String>,
    /// What comes before and after the entries in the file.
    #[serde(skip)]
    frame: (String, String),
    /// An error for each entry that was refused.
    #[serde(skip)]
    pub refusals: Vec<Diagnostic>,
}

/// What an entry demands, in one sentence.
pub fn meaning(entry: &Entry) -> String {
    let (ltl, ctl) = match &entry.body {
        Body::Pattern { forms, .. } => return forms.meaning.fill(|hole| entry.quoted(hole)),
        Body::Raw { ltl, ctl } => (ltl, ctl),
    };
    let mut printer = Printer::new(&tables::ENGLISH, Names::new(&tables::ENGLISH, [].into_iter()), None);
    let forms = [(ltl, "at the start of every run"), (ctl, "in every initial state")];
    let mut words = |formula: &Expr| printer.print(formula).unwrap_or_else(|_| format!("`{formula}` holds"));
    let parts: Vec<String> =
        forms.iter().filter_map(|(form, lead)| Some(format!("{lead}: {}", words(&form.as_ref()?.written)))).collect();
    crate::pattern::capitalised(&parts.join("; and ")) + "."
}

/// The formulas of an entry with the catalog's definitions written out.
struct Forms {
    ltl: Option<Expr>,
    ctl: Option<Expr>,
    /// The CTL form says something that the LTL form does not.
    needs_ctl: bool,
}

struct Exporter<'a> {
    target: &'a Target,
    printer: Printer<'a>,
    assumed: Vec<Expr>,
    /// For PAT, the conditions that have a `#define`.
    defined: IndexMap<Expr, String>,
}

/// Compiles a catalog. An entry that the dialect cannot say is among the `refusals`, and the others are still there.
pub fn export(catalog: &mut Catalog, target: &Target, sources: &Sources) -> Result<Export, BadInput> {
    let (dialect, table) = (target.dialect, target.dialect.table());
    if let Some(logic) = target.logic.filter(|&logic| !dialect.has(logic)) {
        return Err(
            format!("{} has no {}; leave out `--logic`", table.tool, format!("{logic:?}").to_uppercase()).into()
        );
    }
    let mut model = catalog.model.take();
    let forms = BadInput::collect(catalog.entries().enumerate().map(|(at, entry)| {
        let is_wanted = |logic| target.logic.is_none_or(|only| only == logic);
        let needs_ltl = !dialect.has(Logic::Ctl) || (!catalog.assumptions.is_empty() && is_wanted(Logic::Ltl));
        let ltl = if needs_ltl { entry.linear() } else { entry.ltl() }
            .filter(|_| is_wanted(Logic::Ltl) || at < catalog.assumptions.len());
        let needs_ctl = is_wanted(Logic::Ctl) && (ltl.is_none() || entry.has_two_raw_forms()) && entry.ctl().is_some();
        let [ltl, ctl] = [ltl, entry.ctl().filter(|_| is_wanted(Logic::Ctl))]
            .map(|form| form.map(|form| catalog.defines.expanded(&form)).transpose());
        Ok(Forms { ltl: ltl?, ctl: ctl?, needs_ctl })
    }))?;
    let has_own_names = table.proposition.is_none() && dialect != Dialect::Nusmv;
    let names =
        Names::new(table, forms.iter().flat_map(|found| found.ltl.iter().chain(&found.ctl)).filter(|_| has_own_names));
    let assumed = forms[..catalog.assumptions.len()].iter().filter_map(|found| found.ltl.clone()).collect();
    let mut exporter =
        Exporter { target, printer: Printer::new(table, names, model.as_mut()), assumed, defined: IndexMap::new() };
    let frame = exporter.frame(&forms, sources.name(catalog.start.file))?;
    let (mut assumptions, mut refusals) = (Vec::new(), Vec::new());
    for (at, (entry, forms)) in catalog.entries().zip(&forms).enumerate() {
        let mut compiled = Compiled {
            id: entry.id.clone(),
            ltl: None,
            ctl: None,
            name: exporter.printer.names.fresh(&entry.id),
            text: entry.text.clone(),
            tags: entry.tags.clone(),
            source: entry.source.clone(),
            expect: entry.expect,
            place: Place::of(entry.span, sources),
            meaning: meaning(entry),
            refused: None,
            statement: String::new(),
        };
        let outcome = exporter
            .formulas(forms, &mut compiled)
            .and_then(|()| exporter.statement(forms, &compiled, at < catalog.assumptions.len()));
        (compiled.statement, compiled.refused) = (outcome.clone().unwrap_or_default(), outcome.err());
        refusals.extend(compiled.refused.as_ref().map(|reason| {
            Diagnostic::new(entry.span, format!("`{}` is left out: {reason}", entry.id))
                .help("export the others alone with `--id` or `--tag`")
        }));
        assumptions.push(compiled);
    }
    let (results, renamed) = (assumptions.split_off(catalog.assumptions.len()), exporter.printer.names.renamed());
    Ok(Export { version: FORMAT_VERSION, dialect, results, assumptions, renamed, frame, refusals })
}

/// The operand of `formula`, if that is this unbounded operator.
fn under(formula: &Expr, quantifier: Option<Quantifier>, modality: Modality) -> Option<&Expr> {
    (*formula.op() == Op::Temporal(Temporal { quantifier, modality, window: None })).then(|| &formula.args()[0])
}

impl Exporter<'_> {
    fn formulas(&mut self, Forms { ltl, ctl, needs_ctl }: &Forms, compiled: &mut Compiled) -> Printed<()> {
        let (dialect, printer) = (self.target.dialect, &mut self.printer);
        let mut print = |formula: &Expr, logic: Logic| match dialect {
            Dialect::Nusmv => Ok(without_weak_until(formula).to_string()),
            Dialect::English => Ok(compiled.meaning.clone()),
            Dialect::Prism if logic == Logic::Ltl => printer.print(formula).map(|path| format!("P>=1 [ {path} ]")),
            Dialect::Prism => printer.print(&without_weak_until(formula)),
            _ => printer.print(formula),
        };
        if dialect == Dialect::Uppaal {
            let mut queries = ctl.iter().chain(ltl.iter().filter(|_| !needs_ctl)).map(|formula| self.query(formula));
            let first = queries.next().unwrap_or(Err("it has no CTL form".to_string()));
            compiled.ctl = Some(first.or_else(|reason| queries.next().unwrap_or(Err(reason)))?);
            return Ok(());
        }
        let ltl = ltl.as_ref().map(|ltl| print(ltl, Logic::Ltl)).transpose()?;
        let ctl = ctl.as_ref().filter(|_| dialect.has(Logic::Ctl)).map(|ctl| print(ctl, Logic::Ctl)).transpose();
        (compiled.ltl, compiled.ctl) = (ltl, if *needs_ctl { ctl? } else { ctl.unwrap_or_default() });
        Ok(())
    }

    /// UPPAAL has five forms of query, and cannot nest them.
    fn query(&mut self, formula: &Expr) -> Printed {
        let every = |formula, modality| {
            under(formula, Some(Quantifier::All), modality).or_else(|| under(formula, None, modality))
        };
        let some = |modality| under(formula, Some(Quantifier::Exists), modality);
        let forms = [
            ("A[]", every(formula, Modality::Always)),
            ("A<>", every(formula, Modality::Eventually)),
            ("E<>", some(Modality::Eventually)),
            ("E[]", some(Modality::Always)),
        ];
        if let Some((keyword, Some(condition))) =
            forms.into_iter().find(|(_, operand)| operand.is_some_and(|found| !found.is_temporal()))
        {
            return Ok(format!("{keyword} {}", self.printer.print(condition)?));
        }
        let anything = formula.beside(Op::Bool(true), []);
        let leads_to = forms[0]
            .1
            .map(|body| if *body.op() == Op::Implies { (&body.args()[0], &body.args()[1]) } else { (&anything, body) });
        match leads_to.and_then(|(trigger, rest)| Some([trigger, every(rest, Modality::Eventually)?])) {
            Some([trigger, response]) if !trigger.is_temporal() && !response.is_temporal() => {
                Ok(format!("({}) --> ({})", self.printer.print(trigger)?, self.printer.print(response)?))
            }
            _ => Err("UPPAAL's queries are `A[] p`, `A<> p`, `E<> p`, `E[] p` and `p --> q`, and this is none of them"
                .to_string()),
        }
    }
}
