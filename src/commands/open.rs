//! Reads catalogs and patterns.

use std::path::Path;
use std::sync::Arc;

use specpat_engine::equivalence::Agreement;
use specpat_engine::source::{Diagnostic, Diagnostics, Span};
use specpat_engine::spelling::did_you_mean;
use specpat_engine::{Searched, Stop};

use super::workspace::Workspace;
use crate::catalog::{self, Body, Catalog};
use crate::input::{self, BadInput};
use crate::pattern::{BUILT_IN, Pattern, Shape};
use crate::yaml::normalised;

impl Workspace {
    /// Reads a catalog with its model, or the model `instead`, and proves the patterns that it defines.
    pub fn open(&mut self, path: &Path, instead: Option<&Path>) -> Result<Catalog, BadInput> {
        let file = input::read_text(path, &mut self.sources)??;
        let mut catalog = Catalog::read(file, instead, &mut self.sources, &mut self.library)?;

        let mut errors = Vec::new();
        for pattern in &catalog.own_patterns {
            let span = Span::new(pattern.file.expect("an own pattern has a file"), 0..0);
            let Some((shape, outcome)) = self.first_unproved(pattern, &catalog, span)? else { continue };
            let forms = format!("the LTL and the CTL form of `{shape}`");
            match outcome {
                Ok(witness) => {
                    let error = Diagnostic::new(span, format!("{forms} differ"));
                    errors.push(error.help(format!("this model tells them apart:\n{witness}")));
                }
                Err(stop @ Stop::Unsupported(_)) => {
                    let error = Diagnostic::new(span, format!("{forms} could not be proved equivalent"));
                    errors.push(error.help(format!("Undecided: {stop}. Leave out the CTL form to use the LTL alone.")));
                }
                Err(stop) => catalog.unproved.push(format!("Whether {forms} agree is unknown: {stop}.")),
            }
        }
        Ok(Diagnostics::from(errors).or(catalog)?)
    }

    /// Proves an own pattern for its examples in every scope, and for whatever the entries use.
    /// Returns the first shape for which that fails, with a witness if there is one.
    fn first_unproved(
        &mut self,
        pattern: &Arc<Pattern>,
        catalog: &Catalog,
        span: Span,
    ) -> Result<Option<(Shape, Searched<String>)>, BadInput> {
        let mut shapes = indexmap::IndexSet::<Shape>::from_iter(Shape::samples(pattern));
        for entry in catalog.entries() {
            if let Body::Pattern { shape, .. } = &entry.body
                && Arc::ptr_eq(&shape.pattern, pattern)
            {
                shapes.insert(shape.clone());
            }
        }

        for (shape, _, outcome) in self.prove_shapes(shapes, span)? {
            match outcome {
                None | Some(Ok(Agreement::Equivalent)) => {}
                Some(Ok(Agreement::Different { witness })) => return Ok(Some((shape, Ok(witness)))),
                Some(Err(stop)) => return Ok(Some((shape, Err(stop)))),
            }
        }
        Ok(None)
    }

    /// The built-in patterns, and those that `catalog` adds.
    pub fn patterns(&mut self, catalog: Option<&Path>) -> Result<Vec<Arc<Pattern>>, BadInput> {
        let mut patterns = BUILT_IN.clone();
        if let Some(path) = catalog {
            patterns.extend(catalog::own_patterns(path, &mut self.sources)?);
        }
        Ok(patterns)
    }

    /// The pattern with this name, among the built-in ones and those that `catalog` adds.
    pub fn pattern(&mut self, name: &str, catalog: Option<&Path>) -> Result<Arc<Pattern>, BadInput> {
        let patterns = self.patterns(catalog)?;
        let wanted = normalised(name);
        if let Some(found) = patterns.iter().find(|pattern| pattern.name == wanted) {
            return Ok(found.clone());
        }
        let advice = did_you_mean(&wanted, patterns.iter().map(|pattern| &*pattern.name));
        let advice = advice.as_deref().unwrap_or("`specpat patterns` lists them");
        Err(format!("`{name}` is neither a pattern nor a file; {advice}").into())
    }
}
