//! Fills one of the templates in `templates/`.

use std::io::{self, Write};

use serde::Serialize;
use tera::{Context, Tera};

/// The ending of `name` tells `tera` whether to escape the values.
pub fn fill(
    mut tera: Tera,
    name: &str,
    template: &str,
    values: &impl Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    tera.add_raw_template(name, template).map_err(io::Error::other)?;
    let context = Context::from_serialize(values).map_err(io::Error::other)?;
    let page = tera.render(name, &context).map_err(io::Error::other)?;

    out.write_all(page.as_bytes())
}
