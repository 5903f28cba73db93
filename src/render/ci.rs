//! The formats that CI systems read: JUnit, SARIF and GitHub's annotations.

use std::io::{self, Write};

use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::digest::{Digest, Item};
use super::text::{details, plain};
use crate::report::Status;

/// What is undecided is an error, and not a skip, which a CI system would count as a pass.
pub fn junit(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let xml = |text: &str| escape(text.replace(['\u{fffe}', '\u{ffff}'], " ")).into_owned();
    let mut suites = indexmap::IndexMap::<String, Vec<(Status, String)>>::new();
    let mut add = |file: &str, name: &str, status: Status, rule: &str, message: &str, details: &str| {
        let ([file, name, message], details) = ([file, name, message].map(|text| xml(&plain(text))), xml(details));
        let body = match status {
            Status::Passed if details.is_empty() => String::new(),
            Status::Passed => format!("<system-out>{details}</system-out>"),
            Status::Undecided => format!(r#"<error type="{rule}" message="{message}">{details}</error>"#),
            Status::Failed => format!(r#"<failure type="{rule}" message="{message}">{details}</failure>"#),
        };
        let case = format!(r#"<testcase classname="{file}" name="{name}">{body}</testcase>"#);
        suites.entry(file).or_default().push((status, case));
    };
    for item in digest.items() {
        let (file, name) = (
            item.place.as_ref().map_or("specpat", |place| &place.file),
            item.subject.map_or(&*item.label, |_| item.id),
        );
        let details = if item.has_details() { details(item).join("\n") } else { String::new() };
        add(file, name, item.status, item.rule.as_deref().unwrap_or(""), &item.headline(), &details);
    }
    digest.undecided.iter().for_each(|question| add("specpat", question, Status::Undecided, "unknown", question, ""));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="specpat">"#)?;
    for (file, cases) in suites {
        let [failures, errors] =
            [Status::Failed, Status::Undecided].map(|status| cases.iter().filter(|case| case.0 == status).count());
        writeln!(
            out,
            r#"  <testsuite name="{file}" tests="{}" failures="{failures}" errors="{errors}" skipped="0">"#,
            cases.len()
        )?;
        cases.iter().try_for_each(|(_, case)| writeln!(out, "    {case}"))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

/// The items that deserve a mark in the file, each with its level.
fn marked<'a>(digest: &'a Digest<'a>) -> impl Iterator<Item = (&'a Item<'a>, usize)> {
    digest
        .items()
        .filter(|item| item.status != Status::Passed || item.has_details())
        .map(|item| (item, item.status as usize))
}

/// A file's name as a repository knows it.
fn relative(file: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = std::path::Path::new(file);
    path_clean::clean(path.strip_prefix(here).unwrap_or(path)).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn sarif(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    const UNSAFE: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    // In a SARIF message, brackets make links and braces make placeholders.
    let message = |text: String| json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")});
    let result = |(item, level): (&Item<'_>, usize)| {
        let location = item.place.iter().map(|place| {
            let uri = percent_encoding::utf8_percent_encode(&relative(&place.file), UNSAFE).to_string();
            json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": place.line.max(1)}}})
        });
        let (level, tags) = (["note", "warning", "error"][level], indexmap::IndexSet::<_>::from_iter(item.tags()));
        json!({
            "ruleId": item.rule.as_deref().unwrap_or(""),
            "level": level,
            "message": message(format!("{}\n\n{}", plain(&item.headline()), details(item).join("\n"))),
            "locations": Vec::from_iter(location),
            "properties": {"id": item.id, "tags": tags},
        })
    };
    let rules: indexmap::IndexSet<&str> = marked(digest).map(|(item, _)| item.rule.as_deref().unwrap_or("")).collect();
    let rules: Vec<Value> = rules
        .iter()
        .map(|rule| json!({"id": rule, "shortDescription": {"text": format!("specpat: {}", rule.replace('_', " "))}}))
        .collect();
    let notifications: Vec<Value> = digest
        .undecided
        .iter()
        .map(|question| json!({"level": "warning", "message": message(plain(question))}))
        .collect();
    let run = json!({
        "tool": {"driver": {"name": "specpat", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{"executionSuccessful": digest.undecided.is_empty(), "toolExecutionNotifications": notifications}],
        "results": marked(digest).map(result).collect::<Vec<_>>(),
    });
    let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
    serde_json::to_writer(&mut *out, &json!({"$schema": schema, "version": "2.1.0", "runs": [run]}))?;
    writeln!(out)
}

pub fn github(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(&plain(text)).replace(':', "%3A").replace(',', "%2C");
    for (item, level) in marked(digest) {
        let place =
            item.place.iter().map(|place| format!("file={},line={},", property(&relative(&place.file)), place.line));
        let (place, title) = (String::from_iter(place), property(&format!("{}: {}", item.id, item.label)));
        let lines = [plain(item.title)]
            .into_iter()
            .chain(details(item).into_iter().filter(|line| !line.starts_with("at ")))
            .collect::<Vec<_>>();
        writeln!(
            out,
            "::{} {place}title={title}::{}",
            ["notice", "warning", "error"][level],
            data(lines.join("\n").trim())
        )?;
    }
    digest.undecided.iter().try_for_each(|question| writeln!(out, "::warning::{}", data(&plain(question))))?;
    writeln!(out, "{}", plain(&digest.summary))
}
