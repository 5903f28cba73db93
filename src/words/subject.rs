//! What reports say of an entry, whatever was found about it.

use specpat_engine::model::{Signature, written_without_edges};
use specpat_engine::source::Sources;
use specpat_engine::syntax::Expr;

use super::english::meaning;
use crate::catalog::{Body, Entry};
use crate::report::{Place, Quote, Subject};

/// The entry as the subject of a result. `signature` has the names of its catalog, if they are known.
pub fn subject(entry: &Entry, signature: Option<&Signature>, sources: &Sources) -> Subject {
    // An edge that plain LTL cannot write in a few cases is shown as it is.
    let as_smv =
        |form: &Expr| written_without_edges(form, signature).unwrap_or(form.clone()).without_weak_until().to_string();
    Subject {
        id: entry.id.clone(),
        place: Some(Place::of(entry.span, sources)),
        text: entry.text.clone(),
        tags: entry.tags.clone(),
        source: entry.source.clone(),
        meaning: Some(meaning(entry)),
        formula: entry.forms.ltl.as_ref().map(as_smv),
        ctl: entry.forms.ctl.as_ref().map(as_smv),
    }
}

/// The entry as a cause of something.
pub fn quote(entry: &Entry, sources: &Sources) -> Quote {
    Quote {
        place: Place::of(entry.span, sources),
        id: Some(entry.id.clone()),
        text: entry.text.clone().unwrap_or_else(|| meaning(entry)),
    }
}

/// Why a pattern has no CTL form, if it has none.
pub fn why_no_ctl(entry: &Entry) -> Option<String> {
    let Body::Pattern { shape, templates, conditions } = &entry.body else { return None };
    if templates.ctl.is_none() {
        return Some(format!("The pattern `{}` has no CTL form.", shape.pattern.name));
    }
    let condition = conditions.iter().find(|condition| !condition.is_about_state)?;
    Some(format!("It has no CTL form, since `{}` is about more than one state.", condition.written))
}
