//! Explains an entry or a pattern: in words, in formulas, and by one run that meets it and one that does not.

use std::path::Path;
use std::sync::Arc;

use specpat_engine::model::{Checked, Formula, Logic, Model, Trace};
use specpat_engine::source::did_you_mean;
use specpat_engine::syntax::{Expr, Modality, Op};
use specpat_engine::{Claim, Satisfied, Searched, Theory};

use super::evidence::{shortened, sketch};
use super::{Workspace, subject_of, vacuity};
use crate::catalog::{self, Body, Catalog, Entry};
use crate::input::BadInput;
use crate::pattern::{Argument, BUILT_IN, Extent, Kind, Pattern};
use crate::report::{Illustration, Run};
use crate::yaml::normalised;

impl Workspace {
    /// The built-in patterns, and those that `catalog` adds.
    pub fn patterns(&mut self, catalog: Option<&Path>) -> Result<Vec<Arc<Pattern>>, BadInput> {
        let own = catalog.map(|path| catalog::own_patterns(path, &mut self.sources)).transpose()?;
        Ok(BUILT_IN.iter().cloned().chain(own.unwrap_or_default()).collect())
    }

    pub fn pattern(&mut self, name: &str, catalog: Option<&Path>) -> Result<Arc<Pattern>, BadInput> {
        let (patterns, wanted) = (self.patterns(catalog)?, normalised(name));
        let advice = did_you_mean(&wanted, patterns.iter().map(|pattern| &*pattern.name))
            .unwrap_or("`specpat patterns` lists them".to_string());
        patterns
            .into_iter()
            .find(|pattern| pattern.name == wanted)
            .ok_or_else(|| format!("`{name}` is neither a pattern nor a file; {advice}").into())
    }

    /// Explains `pattern` in a scope, with `settings` such as `within` for its keys and the scope's.
    pub fn explain_pattern(
        &mut self,
        pattern: &Pattern,
        extent: Extent,
        settings: &[(&str, &str)],
    ) -> Result<Illustration, BadInput> {
        let entry = sample_entry(pattern, extent, settings);
        let own = pattern.file.map(|file| format!("patterns: {}\n", serde_json::json!(self.sources.name(file))));
        let file = self.sources.add("the entry", format!("{}requirements:\n{entry}", own.unwrap_or_default()));
        let catalog = Catalog::read(file, None, &mut self.sources, &mut self.library)?;
        Ok(Illustration { entry: Some(entry), id: pattern.name.clone(), ..self.explain(&catalog)?.swap_remove(0) })
    }

    /// Explains each entry. The runs range over the signals, whatever the model does.
    pub fn explain(&self, catalog: &Catalog) -> Result<Vec<Illustration>, BadInput> {
        let (mut model, mut formulas) = (catalog.signals()?, Vec::new());
        let mut questions = |entry: &Entry| {
            let Some(ltl) = entry.linear() else { return Ok(None) };
            let (first, judged) = (formulas.len(), model.formula(&ltl, Logic::Ltl)?);
            let untested = vacuity::test(entry, &judged, &mut model)?
                .map_or(ltl.beside(Op::Bool(false), []), |test| test.untested.expr().clone());
            let wishes =
                [untested.negated()].into_iter().chain(wishes(entry)).map(|wish| model.formula(&wish, Logic::Ltl));
            formulas.extend([Ok(judged)].into_iter().chain(wishes).collect::<Checked<Vec<Formula>>>()?);
            Ok(Some(first..formulas.len()))
        };
        let ranges = catalog.entries().map(&mut questions).collect::<Checked<Vec<_>>>()?;
        let mut theory = Theory::new(model.clone(), &formulas, self.options.clone())?;
        let illustrate = |(entry, range): (&Entry, Option<std::ops::Range<usize>>)| {
            let finding = subject_of(entry, &self.sources);
            let mut notes =
                if let Body::Pattern { shape, .. } = &entry.body { shape.pattern.notes.clone() } else { Vec::new() };
            notes.extend(entry.why_no_ctl());
            let [satisfying, violating] = [true, false].map(|holds| {
                let (range, kind) = (range.clone()?, if holds { "meets" } else { "breaks" });
                let found =
                    clearest_run(&mut theory, Claim { formula: range.start, holds }, range.start + 1..range.end);
                notes.extend(found.as_ref().map_or_else(
                    |stop| Some(format!("No run that {kind} it was found: {stop}.")),
                    |run| run.is_none().then(|| format!("No run {kind} it.")),
                ));
                Some(shown(&mut model, &found.ok()??, &formulas[range.start], entry, holds))
            });
            Illustration {
                id: finding.id,
                entry: None,
                meaning: finding.meaning.unwrap_or_default(),
                ltl: finding.formula,
                ctl: finding.ctl,
                notes,
                satisfying,
                violating,
            }
        };
        Ok(catalog.entries().zip(ranges).map(illustrate).collect())
    }
}

fn shown(model: &mut Model, trace: &Trace, formula: &Formula, entry: &Entry, holds: bool) -> Run {
    let trace = shortened(model, trace, formula);
    match sketch(model, &trace, formula, entry) {
        (run, _) if holds => run.captioned("This run meets it:"),
        (run, reason) => run.captioned(&format!(
            "This run breaks it{}",
            reason.map_or(":".to_string(), |reason| format!(". {reason}"))
        )),
    }
}

/// What makes a run easier to learn from, most important first: the scope closes, and things happen one at a time.
fn wishes(entry: &Entry) -> Vec<Expr> {
    let (conditions, eventually) =
        (entry.conditions(), |expr: &Expr| expr.temporal(None, Modality::Eventually, [expr.clone()]));
    let events: Vec<&Expr> =
        conditions.iter().filter(|found| found.hole != "without").map(|found| &found.expr).take(8).collect();
    let pairs = events
        .iter()
        .enumerate()
        .flat_map(|(at, a)| events[..at].iter().map(|b| a.beside(Op::And, [(*a).clone(), (*b).clone()])));
    let closes = entry.condition("R").map(|closer| {
        let opens =
            entry.condition("Q").map(|opener| opener.expr.clone()).into_iter().chain([eventually(&closer.expr)]);
        closer.expr.temporal(None, Modality::Until, [closer.expr.negated(), closer.expr.beside(Op::And, opens)])
    });
    let starts_quietly = events.iter().map(|event| event.negated());
    closes.into_iter().chain(pairs.map(|both| vacuity::never(&both))).chain(starts_quietly).collect()
}

/// A run that meets `claim`, and each of `wishes` that the ones before it leave possible.
fn clearest_run(theory: &mut Theory, claim: Claim, wishes: std::ops::Range<usize>) -> Searched<Option<Trace>> {
    let mut claims = vec![claim];
    theory.is_tidy = false;
    for wish in wishes {
        claims.push(Claim::that(wish));
        if let Satisfied::Never(_) = theory.satisfy(&claims, &[])? {
            claims.pop();
        }
    }
    theory.is_tidy = true;
    let Satisfied::By(example) = theory.satisfy(&claims, &[])? else { return Ok(None) };
    theory.trace(&example, claims).map(Some)
}

/// An entry as a user would write it, with a name for each condition.
fn sample_entry(pattern: &Pattern, extent: Extent, settings: &[(&str, &str)]) -> String {
    let is_boundary = |key: &str| key == "start" || key == "end";
    let is_chosen = settings.iter().any(|(key, _)| pattern.one_of.iter().any(|known| known == key));
    let mut lines = vec!["- id: EXAMPLE".to_string(), format!("pattern: {}", pattern.name)];
    for (key, argument) in pattern.keys.iter().zip(&pattern.examples[0]) {
        let name = &key.name;
        let value = match *argument {
            _ if settings.iter().any(|(given, _)| given == name) || (is_chosen && pattern.one_of.contains(name)) => {
                continue;
            }
            Argument::Absent
                if pattern
                    .needs
                    .iter()
                    .any(|(given, needed)| needed == name && settings.iter().any(|(key, _)| key == given)) =>
            {
                name.clone()
            }
            Argument::Absent => continue,
            Argument::Links(links) if key.kind == Kind::List => {
                format!("[{}]", (1..=links).map(|link| format!("{name}{link}")).collect::<Vec<_>>().join(", "))
            }
            Argument::Links(_) => name.clone(),
            Argument::Number(number) => number.to_string(),
            Argument::Window(first, last) => format!("[{first}, {last}]"),
        };
        lines.push(format!("{name}: {value}"));
    }
    let pair = |&(key, value): &(&str, &str)| format!("{key}: {value}");
    lines.extend(settings.iter().filter(|(key, _)| !is_boundary(key)).map(pair));
    let name = |hole| {
        if extent == Extent::While {
            "mode"
        } else if hole == "Q" {
            "opens"
        } else {
            "closes"
        }
    };
    let keys = extent
        .keys()
        .iter()
        .map(|&(key, hole)| (key, name(hole)))
        .chain(settings.iter().copied().filter(|(key, _)| is_boundary(key)));
    let scope: Vec<String> = keys.map(|found| pair(&found)).collect();
    lines.extend((!scope.is_empty()).then(|| format!("scope: {{{}}}", scope.join(", "))));
    lines.join("\n  ") + "\n"
}
