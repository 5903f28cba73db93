//! A JSON Schema for catalogs, so that editors can complete and check them.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::pattern::{Extent, Key, Kind, Pattern};

/// The keys that every entry has.
const COMMON: [&str; 8] = ["id", "text", "tags", "source", "expect", "for_each", "accepts", "rejects"];

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn one_or_more(item: Value) -> Value {
    json!({"anyOf": [item, {"type": "array", "items": item}]})
}

fn described(description: &str, schema: Value) -> Value {
    json!({"description": description, "allOf": [schema]})
}

/// Matches a name in any letter case, with spaces or hyphens for underscores.
fn any_spelling(names: &[&str]) -> Value {
    let letter = |letter: char| {
        if letter == '_' { "[ _-]".to_string() } else { format!("[{letter}{}]", letter.to_ascii_uppercase()) }
    };
    let choices: Vec<String> = names.iter().map(|name| name.chars().map(letter).collect()).collect();
    json!({"anyOf": [{"enum": names}, {"type": "string", "pattern": format!("^({})$", choices.join("|"))}]})
}

fn key(key: &Key) -> Value {
    let (least, most) = key.range.clone().into_inner();
    let number = json!({"anyOf": [{"type": "integer", "minimum": least, "maximum": most}, {"type": "string"}]});
    let list = json!({"type": "array", "items": to("scalar"), "minItems": least, "maxItems": most});
    match key.kind {
        Kind::Condition | Kind::List if least == 1 => json!({"anyOf": [to("scalar"), list]}),
        Kind::Condition | Kind::List => list,
        Kind::Number => number,
        Kind::Window => json!({"anyOf": [number, {"type": "array", "items": number, "minItems": 2, "maxItems": 2}]}),
    }
}

/// An object with the keys that every entry has, and these.
fn entry_with(own: impl IntoIterator<Item = (String, Value)>) -> Value {
    let properties: Map<String, Value> = COMMON.iter().map(|name| (name.to_string(), json!(true))).chain(own).collect();
    json!({"properties": properties, "additionalProperties": false})
}

fn pattern_rule(pattern: &Pattern) -> Value {
    let scope = if pattern.is_scoped { to("scope") } else { any_spelling(&["global"]) };
    let fixed = [("pattern".to_string(), json!({"description": pattern.summary})), ("scope".to_string(), scope)];
    let mut rule =
        entry_with(fixed.into_iter().chain(pattern.keys.iter().map(|found| (found.name.clone(), key(found)))));
    rule["required"] = pattern.keys.iter().filter(|key| !key.is_optional).map(|key| key.name.clone()).collect();
    rule["dependencies"] = pattern.needs.iter().map(|(key, partner)| (key.clone(), json!([partner]))).collect();
    if !pattern.one_of.is_empty() {
        rule["oneOf"] = pattern.one_of.iter().map(|key| json!({"required": [key]})).collect();
    }
    json!({"if": {"required": ["pattern"], "properties": {"pattern": any_spelling(&[&pattern.name])}}, "then": rule})
}

fn scope_rule(extent: &Extent) -> Value {
    let names: Vec<&str> = extent.keys().iter().map(|(key, _)| *key).collect();
    let options = [("start", extent.opens()), ("end", extent.closes())].into_iter().filter(|(_, exists)| *exists);
    let options = options.map(|(key, _)| (key.to_string(), any_spelling(&["included", "excluded"])));
    let properties: Map<String, Value> =
        names.iter().map(|key| (key.to_string(), to("scalar"))).chain(options).collect();
    json!({"type": "object", "required": names, "properties": properties, "additionalProperties": false})
}

pub fn schema(patterns: &[Arc<Pattern>]) -> Value {
    let (text, paths) = (to("scalar"), one_or_more(json!({"type": "string"})));
    let mut raw = entry_with([("ltl".to_string(), to("scalar")), ("ctl".to_string(), to("scalar"))]);
    raw["anyOf"] = json!([{"required": ["ltl"]}, {"required": ["ctl"]}]);
    let rules = patterns
        .iter()
        .map(|pattern| pattern_rule(pattern))
        .chain([json!({"if": {"required": ["pattern"]}, "else": raw})]);
    let steps = json!({"type": "array", "minItems": 1, "items": {"type": "object", "additionalProperties": text}});
    let run = json!({"anyOf": [steps, {"type": "object", "required": ["steps"], "additionalProperties": false,
        "properties": {"steps": steps, "loop": {"type": ["integer", "null"], "minimum": 0}}}]});
    let entry = json!({
        "type": "object",
        "required": ["id"],
        "properties": {
            "id": described("A name that is unique in the catalog.", text.clone()),
            "text": described("The requirement in your own words.", text.clone()),
            "tags": described("For selecting and filtering.", one_or_more(text.clone())),
            "source": described("Where the requirement comes from.", text.clone()),
            "expect": described("The verdict with which it passes.", any_spelling(&["holds", "fails", "vacuous"])),
            "for_each": {"description": "Makes one entry for each value, with {name} replaced.", "type": "object", "additionalProperties": one_or_more(text.clone())},
            "accepts": {"description": "Runs that must meet it.", "type": "array", "items": run},
            "rejects": {"description": "Runs that must break it.", "type": "array", "items": run},
            "pattern": any_spelling(&patterns.iter().map(|pattern| pattern.name.as_str()).collect::<Vec<_>>()),
        },
        "allOf": Vec::from_iter(rules),
    });
    let scopes: Vec<Value> =
        [any_spelling(&["global"])].into_iter().chain(Extent::ALL[1..].iter().map(scope_rule)).collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "specpat catalog",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "model": {"description": "The SMV file, relative to this one.", "type": "string"},
            "signals": {"description": "The names, where there is no model: boolean, a range, or a list of values.", "type": "object", "additionalProperties": one_or_more(text.clone())},
            "deadlocks": described("What to do about a state with no successor.", any_spelling(&["fail", "stutter", "prune"])),
            "include": described("Other catalogs, whose contents become part of this one.", paths.clone()),
            "patterns": described("Your own patterns: .j2 files, or folders of them.", paths),
            "define": {"description": "Names for expressions and constants.", "type": "object", "additionalProperties": text},
            "assume": described("Only the runs that meet these are judged.", one_or_more(to("entry"))),
            "requirements": described("The entries to judge.", one_or_more(to("entry"))),
        },
        "definitions": {"scalar": {"type": ["string", "number", "boolean"]}, "scope": {"anyOf": scopes}, "entry": entry},
    })
}
