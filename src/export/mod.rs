//! Writes a catalog for other tools, or in plain words.
//!
//! Each dialect is one file in `backends/`, with its reserved words, its spellings, its statements and the frame of its
//! file. One printer walks the formulas for all of them. An operator that a tool lacks is rewritten to an equivalent,
//! or else its entry is refused.

mod backend;
mod backends;
mod context;
mod input;
mod names;
mod output;
mod past;
mod printer;
mod rewrite;
mod spelling;
mod target;
mod types;

use specpat_engine::source::{Diagnostic, Sources};

use self::backend::Backend;
use self::context::Context;
use self::input::{Input, Item};
pub use self::output::{Compiled, Export};
use self::printer::Refusable;
pub use self::target::{Dialect, Target, TemporalLogic};
use crate::catalog::Catalog;
use crate::input::BadInput;
use crate::report::{FORMAT_VERSION, Place};

/// Compiles a catalog. An entry that the dialect cannot say is among the `refusals`, and the others are still there.
///
/// # Errors
///
/// It fails if the dialect lacks the logic that `target` asks for, or if no file at all can be written in it.
pub fn export(catalog: &Catalog, target: &Target, sources: &Sources) -> Result<Export, BadInput> {
    let mut backend = backends::of(target);
    let tool = backend.tool();
    if let Some(logic) = target.logic
        && !tool.has(logic)
    {
        return Err(format!("{} has no {logic}; leave out `--logic`", tool.name).into());
    }

    let input = Input::read(catalog, target.logic, tool.has(TemporalLogic::Ctl), sources)?;
    let mut context = Context::new(&input, tool);
    let frame = backend.frame(&mut context)?;

    let mut assumptions = Vec::new();
    let mut results = Vec::new();
    let mut refusals = Vec::new();
    for item in &input.items {
        let mut compiled = described(item, context.names.fresh(&item.id), sources);
        if let Err(reason) = compile(backend.as_mut(), item, &mut compiled, &mut context) {
            let error = Diagnostic::new(item.span, format!("`{}` is left out: {reason}", item.id));
            refusals.push(error.help("export the others alone with `--id` or `--tag`"));
            compiled.refused = Some(reason);
        }

        if item.is_assumed {
            assumptions.push(compiled);
        } else {
            results.push(compiled);
        }
    }

    let renamed = context.names.renamed();
    Ok(Export { version: FORMAT_VERSION, dialect: target.dialect, results, assumptions, renamed, frame, refusals })
}

/// All of an entry but its formulas and its statement.
fn described(item: &Item, name: String, sources: &Sources) -> Compiled {
    Compiled {
        id: item.id.clone(),
        ltl: None,
        ctl: None,
        name,
        text: item.text.clone(),
        tags: item.tags.clone(),
        source: item.source.clone(),
        expect: item.expect,
        place: Place::of(item.span, sources),
        meaning: item.meaning.clone(),
        refused: None,
        statement: String::new(),
    }
}

/// Fills in the formulas and the statement. The formulas stay if only the statement is refused.
fn compile(backend: &mut dyn Backend, item: &Item, compiled: &mut Compiled, context: &mut Context) -> Refusable<()> {
    let formulas = backend.formulas(item, context)?;
    compiled.ltl = formulas.ltl;
    compiled.ctl = formulas.ctl;
    compiled.statement = backend.statement(item, compiled, context)?;
    Ok(())
}
