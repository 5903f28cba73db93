//! SARIF 2.1.0, for code scanning. Each verdict and each kind of problem is a rule.

use std::io::{self, Write};

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::annotation::{annotated, repository_path};
use super::details::{details, plain};
use super::digest::{Digest, Item};
use crate::report::{Place, Status};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// The letters of a path that a URI cannot have as they are.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let rule_ids: IndexSet<&str> = annotated(digest).map(|item| item.rule.as_str()).collect();
    let rules: Vec<Value> = rule_ids.into_iter().map(rule).collect();
    let notifications: Vec<Value> = digest.undecided.iter().map(|question| notification(question)).collect();
    let results: Vec<Value> = annotated(digest).map(result).collect();
    let has_bad_input = digest.problems.iter().any(|problem| problem.is_bad_input);

    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "specpat", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": digest.undecided.is_empty() && !has_bad_input,
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
        }],
    });
    serde_json::to_writer(&mut *out, &log)?;
    writeln!(out)
}

fn rule(id: &str) -> Value {
    json!({"id": id, "shortDescription": {"text": format!("specpat: {}", id.replace('_', " "))}})
}

fn notification(question: &str) -> Value {
    json!({"level": "warning", "message": message(&plain(question))})
}

fn result(item: &Item<'_>) -> Value {
    let level = match item.status {
        Status::Passed => "note",
        Status::Undecided => "warning",
        Status::Failed => "error",
    };
    let text = format!("{}\n\n{}", plain(&item.headline()), details(item).join("\n"));
    let locations: Vec<Value> = item.place.iter().map(location).collect();
    // The schema forbids a tag to be there twice.
    let tags: IndexSet<&String> = item.tags().iter().collect();

    json!({
        "ruleId": item.rule,
        "level": level,
        "message": message(&text),
        "locations": locations,
        "properties": {"id": item.id, "tags": tags},
    })
}

fn location(place: &Place) -> Value {
    let uri = utf8_percent_encode(&repository_path(&place.file), RESERVED).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": place.line.max(1)}}})
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let without_links = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": without_links.replace('{', "{{").replace('}', "}}")})
}
