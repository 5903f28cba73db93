//! The `signals` of a catalog that has no model.

use std::sync::Arc;

use specpat_engine::model::{Signature, SignatureBuilder};
use specpat_engine::source::{Checked, Diagnostic, Diagnostics};
use specpat_engine::syntax::ast::{Declared, Role};
use specpat_engine::syntax::{Expr, Origin, parse_type};

use crate::yaml::{Node, Reader, Text, Value};

#[derive(Default)]
pub struct Signals {
    declarations: Vec<(Expr, Declared)>,
    /// One of them could not be read, which has been reported.
    is_incomplete: bool,
}

impl Signals {
    pub fn read(&mut self, reader: &mut Reader, name: &Text, kind: &Node) {
        match read_type(reader, name, kind).and_then(|declared| Some((reader.name(name)?, declared))) {
            Some(declaration) => self.declarations.push(declaration),
            None => self.is_incomplete = true,
        }
    }

    pub fn signature(self) -> Checked<Arc<Signature>> {
        if self.is_incomplete {
            return Err(Diagnostics::default());
        }
        let mut builder = SignatureBuilder::default();
        for (name, declared) in self.declarations {
            builder.declare(&name, declared, Role::State);
        }
        builder.build()
    }
}

fn read_type(reader: &mut Reader, name: &Text, kind: &Node) -> Option<Declared> {
    match &*kind.value {
        Value::Text(text) if text.is("boolean") || text.is("bool") => return Some(Declared::Boolean),
        Value::List(values) if !values.is_empty() => {
            let members: Option<Vec<Expr>> = values.iter().map(|value| read_member(reader, name, value)).collect();
            return members.map(Declared::Enumeration);
        }
        _ => {}
    }

    let text = reader.text(kind, &name.text)?;
    match parse_type(&text.text, text.origin) {
        Ok(Declared::Instance { module, .. }) => {
            let error = Diagnostic::new(kind.span, format!("`{}` is not a type", module.text));
            reader.fail(error.help("write `boolean`, a range such as `0..120`, or a list of values"))
        }
        Ok(declared) => Some(declared),
        Err(error) => reader.fail(*error),
    }
}

/// One value of an enumeration, by the grammar that SMV has for those.
fn read_member(reader: &mut Reader, name: &Text, value: &Node) -> Option<Expr> {
    let alone = format!("{{{}}}", reader.text(value, &name.text)?.text);
    match parse_type(&alone, Origin::Within(value.span)) {
        Ok(Declared::Enumeration(mut members)) if members.len() == 1 => members.pop(),
        Ok(_) => reader.fail(Diagnostic::new(value.span, "a value is one name or one integer")),
        Err(error) => reader.fail(*error),
    }
}
