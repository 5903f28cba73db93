//! Compares two versions of a catalog by what their entries mean.

use std::path::Path;

use indexmap::IndexMap;
use specpat_engine::model::{Checked, Domain, Formula, Logic, Model};
use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::ast::{Item, Name, Role};
use specpat_engine::syntax::{Expr, Op, Origin, parse_type};
use specpat_engine::{Claim, Satisfied, Searched, Theory};

use super::{Workspace, subject_of};
use crate::catalog::{self, Catalog, Entry};
use crate::export::meaning;
use crate::input::BadInput;
use crate::report::{Change, Compared, EntryKind, Report, Run};

/// One version, with its entries by id. An assumption and a requirement are never the same entry.
struct Version<'a> {
    name: &'static str,
    model: Model,
    entries: IndexMap<(bool, &'a str), &'a Entry>,
}

impl<'a> Version<'a> {
    fn new(name: &'static str, catalog: &'a Catalog) -> Checked<Version<'a>> {
        let entries = catalog
            .entries()
            .enumerate()
            .map(|(at, entry)| ((at < catalog.assumptions.len(), entry.id.as_str()), entry));
        Ok(Version { name, model: catalog.signals()?, entries: entries.collect() })
    }

    /// A resolved expression in names that both versions can share. Each keeps its own definitions.
    fn shared(&self, resolved: &Expr) -> Expr {
        self.model.named(resolved, &|id| {
            Expr::leaf(Op::Name(format!("{} {}", self.name, id.index()).into()), resolved.span())
        })
    }

    fn formula(&mut self, written: &Expr, common: &mut Model) -> Checked<Formula> {
        let (resolved, ..) = self.model.expression(written)?;
        common.formula(&self.shared(&resolved), Logic::Ltl)
    }
}

/// The signals of both versions. One whose values have changed may take those of either.
fn common_model(versions: &[Version<'_>; 2]) -> Checked<Model> {
    let mut types = IndexMap::<&str, (Domain, String, Span)>::new();
    for (model, variable) in
        versions.iter().flat_map(|version| version.model.variables.iter().map(|variable| (&version.model, variable)))
    {
        let mut text = model.show_domain(&variable.domain);
        match (types.get(&*variable.name), &variable.domain) {
            (Some((Domain::Range { low: old_low, high: old_high }, ..)), Domain::Range { low, high }) => {
                text = format!("{}..{}", low.min(old_low), high.max(old_high));
            }
            (Some((Domain::Values(_), old, _)), Domain::Values(_)) => {
                let values: indexmap::IndexSet<&str> =
                    [old, &text].into_iter().flat_map(|list| list.trim_matches(['{', '}']).split(", ")).collect();
                text = format!("{{{}}}", Vec::from_iter(values).join(", "));
            }
            (Some((_, old, span)), _) if *old != text => {
                let error = Diagnostic::new(
                    variable.span,
                    format!("`{}` has changed its type, so the versions cannot be compared", variable.name),
                );
                return Err(vec![error.related(*span, "declared here before")]);
            }
            _ => {}
        }
        types.insert(&variable.name, (variable.domain.clone(), text, variable.span));
    }
    let declare = |(name, (_, text, span)): (&str, (Domain, String, Span))| {
        let declared = parse_type(&text, Origin::Within(span)).map_err(|error| vec![*error])?.into();
        Ok(Item::Variable { name: Expr::leaf(Op::Name(name.into()), span), role: Role::State, declared })
    };
    let mut items: Vec<Item> = types.into_iter().map(declare).collect::<Checked<_>>()?;
    for version in versions {
        let span = Span::default();
        items.push(Item::Constants(
            version.model.symbols.iter().map(|text| Name { text: text.clone(), span }).collect(),
        ));
        let define = |(index, define): (usize, &specpat_engine::model::Define)| Item::Define {
            name: Expr::leaf(Op::Name(format!("{} {index}", version.name).into()), span),
            body: version.shared(&define.body),
        };
        items.extend(version.model.defines.iter().enumerate().map(define));
    }
    catalog::declaring(items, Span::default())
}

impl Workspace {
    /// Says of each entry how its meaning has changed. Any change but those `allowed` fails the run.
    pub fn diff(&mut self, old: &Path, new: &Path, allowed: &[Change]) -> Result<Report<Compared>, BadInput> {
        let catalogs = BadInput::collect([old, new].map(|path| self.open(path, None)))?;
        let mut versions = [Version::new("old", &catalogs[0])?, Version::new("new", &catalogs[1])?];
        let (mut common, mut formulas, mut pairs) = (common_model(&versions)?, Vec::new(), Vec::new());
        let keys: indexmap::IndexSet<(bool, &str)> =
            versions.iter().rev().flat_map(|version| version.entries.keys().copied()).collect();
        let mut results = Vec::new();
        for key in keys {
            let entries = versions.each_ref().map(|version| version.entries.get(&key).copied());
            let Some(latest) = entries[1].or(entries[0]) else { continue };
            let mut finding = Compared::new(
                subject_of(latest, &self.sources),
                if key.0 { EntryKind::Assumption } else { EntryKind::Requirement },
            );
            match entries {
                [Some(old), Some(new)] if old.expect != new.expect => {
                    finding.conclude(
                        Change::Incomparable,
                        format!("Its `expect` has changed from {} to {}.", old.expect.word(), new.expect.word()),
                    );
                }
                [Some(old), Some(new)] => match (old.linear(), new.linear()) {
                    (Some(was), Some(is))
                        if [old, new].iter().all(|entry| !entry.has_two_raw_forms())
                            || same_ctl(&mut versions, [old, new]) =>
                    {
                        pairs.push((results.len(), [old, new]));
                        formulas
                            .extend([versions[0].formula(&was, &mut common)?, versions[1].formula(&is, &mut common)?]);
                    }
                    (None, None) if same_ctl(&mut versions, [old, new]) => finding.change = Some(Change::Unchanged),
                    _ => {
                        finding.reason = Some(format!(
                            "Its CTL form has changed, and single runs cannot compare that. It was: {}",
                            meaning(old)
                        ))
                    }
                },
                [old, _] => finding.change = Some(if old.is_some() { Change::Removed } else { Change::Added }),
            }
            results.push(finding);
        }
        let mut theory = Theory::new(common.clone(), &formulas, self.options.clone())?;
        theory.is_tidy = true;
        let mut comparison = Comparison { theory, model: common, formulas };
        for (number, (at, entries)) in pairs.into_iter().enumerate() {
            comparison.judge(&mut results[at], 2 * number, entries).unwrap_or_else(|stop| results[at].give_up(&stop));
        }
        results
            .iter_mut()
            .for_each(|finding| finding.is_allowed = finding.change.is_some_and(|change| allowed.contains(&change)));
        Ok(Report { results, ..Report::default() })
    }
}

/// Whether the CTL forms are the same, definitions included.
fn same_ctl(versions: &mut [Version<'_>; 2], entries: [&Entry; 2]) -> bool {
    let forms = [0, 1].map(|side| {
        entries[side].ctl().and_then(|ctl| versions[side].model.expression(&ctl).ok()).map(|found| found.0)
    });
    let ([Some(was), Some(is)], [old, new]) = (&forms, versions.each_ref().map(|version| &version.model)) else {
        return forms == [None, None];
    };
    let (mut pending, mut seen) = (vec![(was, is)], rustc_hash::FxHashSet::default());
    while let Some((was, is)) = pending.pop() {
        let (was, is) = (old.unfolded(was), new.unfolded(is));
        let is_same = match was.args().is_empty() {
            true => is.args().is_empty() && old.as_written(was) == new.as_written(is),
            false => was.op() == is.op() && was.args().len() == is.args().len(),
        };
        if !is_same {
            return false;
        }
        if seen.insert((was.address(), is.address())) {
            pending.extend(was.args().iter().zip(is.args()));
        }
    }
    true
}

struct Comparison {
    theory: Theory,
    model: Model,
    formulas: Vec<Formula>,
}

impl Comparison {
    /// A run that satisfies one formula and breaks the other.
    fn separating(&mut self, kept: usize, broken: usize, caption: &str) -> Searched<Option<Run>> {
        let claims = [Claim::that(kept), Claim::against(broken)];
        let Satisfied::By(example) = self.theory.satisfy(&claims, &[])? else { return Ok(None) };
        let trace = self.theory.trace(&example, claims)?;
        let read = self.model.support([kept, broken].map(|index| self.formulas[index].expr()));
        Ok(Some(Run::of(&self.model, &trace, read.into_iter().collect()).captioned(caption)))
    }

    fn judge(&mut self, finding: &mut Compared, first: usize, [old, new]: [&Entry; 2]) -> Searched<()> {
        finding.change = Some(Change::Unchanged);
        if self.theory.fingerprint(first) == self.theory.fingerprint(first + 1) {
            return Ok(());
        }
        let lost = self.separating(first, first + 1, "This run met the old version, and breaks the new one:")?;
        let gained = self.separating(first + 1, first, "This run broke the old version, and meets the new one:")?;
        let verdict = match (&lost, &gained) {
            (None, None) => return Ok(()),
            (Some(_), None) => Change::Stronger,
            (None, Some(_)) => Change::Weaker,
            (Some(_), Some(_)) => Change::Incomparable,
        };
        let (was, is) = (meaning(old), meaning(new));
        finding.conclude(
            verdict,
            if was == is { "A definition that it uses has changed.".to_string() } else { format!("It was: {was}") },
        );
        let mut runs = lost.into_iter().chain(gained);
        (finding.trace, finding.converse) = (runs.next(), runs.next());
        Ok(())
    }
}
