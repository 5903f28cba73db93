//! Reports as Markdown and HTML, from the templates in `templates/`. Each escapes all text in its own way.

use std::io::{self, Write};

use tera::{Context, Tera};

use super::digest::Digest;

fn render(mut tera: Tera, name: &str, template: &str, digest: &Digest, out: &mut dyn Write) -> io::Result<()> {
    let page =
        tera.add_raw_template(name, template).and_then(|()| tera.render(name, &Context::from_serialize(digest)?));
    out.write_all(page.map_err(io::Error::other)?.as_bytes())
}

pub fn html(digest: &Digest, out: &mut dyn Write) -> io::Result<()> {
    render(Tera::default(), "report.html", include_str!("../../templates/report.html"), digest, out)
}

pub fn markdown(digest: &Digest, out: &mut dyn Write) -> io::Result<()> {
    let mut tera = Tera::default();
    tera.autoescape_on([".md"]);
    tera.set_escape_fn(escape_markdown);
    render(tera, "report.md", include_str!("../../templates/report.md"), digest, out)
}

fn escape_markdown(text: &str, out: &mut dyn Write) -> io::Result<()> {
    text.chars().try_for_each(|letter| match letter {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' | '@' => write!(out, "\\{letter}"),
        _ if letter.is_control() => write!(out, " "),
        _ => write!(out, "{letter}"),
    })
}
