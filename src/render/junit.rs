//! JUnit XML, with a suite for each file and a case for each result, problem and open question.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::details::{details, plain};
use super::digest::{Digest, Item};
use crate::report::Status;
use crate::report::json::{Word, name_of};

/// The suite for the cases that belong to no file.
const NO_FILE: &str = "specpat";

struct Case<'a> {
    name: &'a str,
    status: Status,
    rule: String,
    message: String,
    details: String,
}

impl<'a> Case<'a> {
    fn of_item(item: &'a Item<'_>) -> Case<'a> {
        Case {
            // The id of a problem is only its file, which the suite names already.
            name: if item.subject.is_some() { item.id } else { &item.label },
            // Like an open question, bad input is an error, since no requirement is known to fail.
            status: if item.is_bad_input { Status::Undecided } else { item.status },
            rule: item.rule.clone(),
            message: item.headline(),
            details: if item.has_details() { details(item).join("\n") } else { String::new() },
        }
    }

    fn of_question(question: &'a str) -> Case<'a> {
        Case {
            name: question,
            status: Status::Undecided,
            rule: name_of(Word::Unknown),
            message: question.to_string(),
            details: String::new(),
        }
    }
}

pub fn write(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut suites = IndexMap::<&str, Vec<Case<'_>>>::new();
    for item in digest.items() {
        let file = item.place.as_ref().map_or(NO_FILE, |place| &place.file);
        suites.entry(file).or_default().push(Case::of_item(item));
    }
    for question in digest.undecided {
        suites.entry(NO_FILE).or_default().push(Case::of_question(question));
    }

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="specpat">"#)?;
    for (file, cases) in &suites {
        write_suite(file, cases, out)?;
    }
    writeln!(out, "</testsuites>")
}

fn write_suite(file: &str, cases: &[Case<'_>], out: &mut dyn Write) -> io::Result<()> {
    let file = attribute(file);
    let count = |status: Status| cases.iter().filter(|case| case.status == status).count();
    writeln!(
        out,
        r#"  <testsuite name="{file}" tests="{}" failures="{}" errors="{}" skipped="0">"#,
        cases.len(),
        count(Status::Failed),
        count(Status::Undecided)
    )?;

    for case in cases {
        writeln!(out, r#"    <testcase classname="{file}" name="{}">{}</testcase>"#, attribute(case.name), body(case))?;
    }
    writeln!(out, "  </testsuite>")
}

/// What is undecided is an error, and not a skip, which a CI system would count as a pass.
fn body(case: &Case<'_>) -> String {
    let details = escape(&case.details);
    let element = match case.status {
        Status::Passed if details.is_empty() => return String::new(),
        Status::Passed => return format!("<system-out>{details}</system-out>"),
        Status::Undecided => "error",
        Status::Failed => "failure",
    };
    format!(r#"<{element} type="{}" message="{}">{details}</{element}>"#, case.rule, attribute(&case.message))
}

fn attribute(text: &str) -> String {
    escape(&plain(text))
}

/// XML has no way to write U+FFFE and U+FFFF, not even as references.
fn escape(text: &str) -> String {
    quick_xml::escape::escape(text.replace(['\u{fffe}', '\u{ffff}'], " ")).into_owned()
}
