//! Expands each shape once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use specpat_engine::source::{Checked, Diagnostic, Span};

use super::expansion::{Fault, expand};
use super::sandbox::Sandbox;
use super::shape::Shape;
use super::template::Templates;

#[derive(Default)]
pub struct Library {
    sandbox: Sandbox,
    known: FxHashMap<Shape, Arc<Templates>>,
}

impl Library {
    /// The templates point at `span`. So does an error, unless it lies in a user's own pattern.
    pub fn templates(&mut self, shape: &Shape, span: Span) -> Checked<Arc<Templates>> {
        if let Some(known) = self.known.get(shape) {
            return Ok(known.clone());
        }
        let templates = Arc::new(expand(&mut self.sandbox, shape, span).map_err(|fault| explain(fault, shape, span))?);
        self.known.insert(shape.clone(), templates.clone());
        Ok(templates)
    }
}

fn explain(Fault { reason, line }: Fault, shape: &Shape, span: Span) -> Diagnostic {
    let lines_before = shape.pattern.template.split_inclusive('\n').take(line.map_or(0, |line| line - 1));
    let offset = lines_before.map(str::len).sum();
    let place = shape.pattern.file.map_or(span, |file| Span::new(file, offset..offset));
    Diagnostic::new(place, format!("the pattern `{shape}` cannot be expanded: {reason}"))
}
