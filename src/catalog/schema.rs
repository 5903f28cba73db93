//! A JSON Schema for catalogs, so that editors can complete and check them.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::pattern::{Extent, Key, Kind, Pattern};

/// Refers to one of the schema's own definitions.
fn reference(name: &str) -> Value {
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

/// An object whose keys are free, and whose values are all of one kind.
fn map_of(description: &str, value: Value) -> Value {
    json!({"description": description, "type": "object", "additionalProperties": value})
}

fn key_rule(key: &Key) -> Value {
    let (least, most) = key.range.clone().into_inner();
    // A number may also be the name of a constant.
    let number = json!({"anyOf": [{"type": "integer", "minimum": least, "maximum": most}, {"type": "string"}]});
    let list = json!({"type": "array", "items": reference("scalar"), "minItems": least, "maxItems": most});
    match key.kind {
        Kind::Condition | Kind::List if least == 1 => json!({"anyOf": [reference("scalar"), list]}),
        Kind::Condition | Kind::List => list,
        Kind::Number => number,
        Kind::Window => json!({"anyOf": [number, {"type": "array", "items": number, "minItems": 2, "maxItems": 2}]}),
    }
}

/// An object with the keys that every entry has, and these.
fn entry_with(own: Vec<(&str, Value)>) -> Value {
    let mut properties = Map::new();
    for name in Pattern::COMMON_KEYS {
        properties.insert(name.to_string(), json!(true));
    }
    for (name, rule) in own {
        properties.insert(name.to_string(), rule);
    }
    json!({"properties": properties, "additionalProperties": false})
}

/// What an entry must look like if it names this pattern.
fn pattern_rule(pattern: &Pattern) -> Value {
    let scope = if pattern.is_scoped { reference("scope") } else { any_spelling(&["global"]) };
    let mut keys = vec![("pattern", json!({"description": pattern.summary})), ("scope", scope)];
    for key in &pattern.keys {
        keys.push((&key.name, key_rule(key)));
    }

    let mut rule = entry_with(keys);
    rule["required"] = pattern.keys.iter().filter(|key| !key.is_optional).map(|key| key.name.clone()).collect();
    rule["dependencies"] = pattern.needs.iter().map(|(key, partner)| (key.clone(), json!([partner]))).collect();
    if !pattern.one_of.is_empty() {
        rule["oneOf"] = pattern.one_of.iter().map(|key| json!({"required": [key]})).collect();
    }
    json!({"if": {"required": ["pattern"], "properties": {"pattern": any_spelling(&[&pattern.name])}}, "then": rule})
}

/// What an entry must look like if it names no pattern.
fn raw_rule() -> Value {
    let mut rule = entry_with(vec![("ltl", reference("scalar")), ("ctl", reference("scalar"))]);
    rule["anyOf"] = json!([{"required": ["ltl"]}, {"required": ["ctl"]}]);
    json!({"if": {"required": ["pattern"]}, "else": rule})
}

fn scope_rule(extent: Extent) -> Value {
    if extent == Extent::Global {
        return any_spelling(&["global"]);
    }

    let required: Vec<&str> = extent.keys().iter().map(|(key, _)| *key).collect();
    let mut properties = Map::new();
    for key in &required {
        properties.insert(key.to_string(), reference("scalar"));
    }
    for (key, has_boundary) in [("start", extent.opens()), ("end", extent.closes())] {
        if has_boundary {
            properties.insert(key.to_string(), any_spelling(&["included", "excluded"]));
        }
    }
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

/// An example run: a list of steps, alone or with the step that it loops back to.
fn run_rule() -> Value {
    let step = json!({"type": "object", "additionalProperties": reference("scalar")});
    let steps = json!({"type": "array", "minItems": 1, "items": step});
    let lasso = json!({
        "type": "object",
        "required": ["steps"],
        "additionalProperties": false,
        "properties": {"steps": steps, "loop": {"type": ["integer", "null"], "minimum": 0}},
    });
    json!({"anyOf": [steps, lasso]})
}

fn entry_rule(patterns: &[Arc<Pattern>]) -> Value {
    let text = || reference("scalar");
    let names: Vec<&str> = patterns.iter().map(|pattern| pattern.name.as_str()).collect();
    let mut rules: Vec<Value> = patterns.iter().map(|pattern| pattern_rule(pattern)).collect();
    rules.push(raw_rule());

    json!({
        "type": "object",
        "required": ["id"],
        "properties": {
            "id": described("A name that is unique in the catalog.", text()),
            "text": described("The requirement in your own words.", text()),
            "tags": described("For selecting and filtering.", one_or_more(text())),
            "source": described("Where the requirement comes from.", text()),
            "expect": described("The verdict with which it passes.", any_spelling(&["holds", "fails", "vacuous"])),
            "for_each": map_of("Makes one entry for each value, with {name} replaced.", one_or_more(text())),
            "accepts": {"description": "Runs that must meet it.", "type": "array", "items": run_rule()},
            "rejects": {"description": "Runs that must break it.", "type": "array", "items": run_rule()},
            "pattern": any_spelling(&names),
        },
        "allOf": rules,
    })
}

/// The JSON Schema (draft 7) for catalogs that use these patterns.
pub fn schema(patterns: &[Arc<Pattern>]) -> Value {
    let paths = || one_or_more(json!({"type": "string"}));
    let entries = || one_or_more(reference("entry"));
    let signals = map_of(
        "The names, where there is no model: boolean, a range, or a list of values.",
        one_or_more(reference("scalar")),
    );
    let policies = any_spelling(&["fail", "stutter", "prune"]);

    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "specpat catalog",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "model": {"description": "The SMV file, relative to this one.", "type": "string"},
            "signals": signals,
            "deadlocks": described("What to do about a state with no successor.", policies),
            "include": described("Other catalogs, whose contents become part of this one.", paths()),
            "patterns": described("Your own patterns: .j2 files, or folders of them.", paths()),
            "define": map_of("Names for expressions and constants.", reference("scalar")),
            "assume": described("Only the runs that meet these are judged.", entries()),
            "requirements": described("The entries to judge.", entries()),
        },
        "definitions": {
            "scalar": {"type": ["string", "number", "boolean"]},
            "scope": {"anyOf": Extent::ALL.map(scope_rule)},
            "entry": entry_rule(patterns),
        },
    })
}
