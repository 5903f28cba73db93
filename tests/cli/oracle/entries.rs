//! The entries whose meaning the oracle knows.

use serde_json::{Value, json};

fn patterns() -> Vec<Value> {
    vec![
        json!({"pattern": "absence", "condition": "p"}),
        json!({"pattern": "absence", "condition": "changes(p)"}),
        json!({"pattern": "existence", "condition": "p"}),
        json!({"pattern": "existence", "condition": "p", "within": 0}),
        json!({"pattern": "existence", "condition": "p", "within": [1, 4]}),
        json!({"pattern": "universality", "condition": "p"}),
        json!({"pattern": "universality", "when": "prev(p)", "condition": "s"}),
        json!({"pattern": "universality", "when": "rises(p)", "condition": "s", "for": 4}),
        json!({"pattern": "bounded_existence", "condition": "p", "at_most": 1}),
        json!({"pattern": "bounded_existence", "condition": "p", "at_least": 2}),
        json!({"pattern": "bounded_existence", "condition": "p", "exactly": 1}),
        json!({"pattern": "response", "trigger": "rises(p)", "response": "falls(s)"}),
        json!({"pattern": "response", "trigger": "p", "response": "s"}),
        json!({"pattern": "response", "trigger": "p", "response": "s", "within": 3}),
        json!({"pattern": "response", "trigger": "p", "response": "s", "within": [1, 1]}),
        json!({"pattern": "response", "trigger": "p", "response": "s", "within": [3, 5]}),
        json!({"pattern": "precedence", "cause": "s", "effect": "p"}),
        json!({"pattern": "precedence_chain", "cause": ["s", "t"], "effect": ["p", "u"]}),
        json!({"pattern": "response_chain", "trigger": ["p", "u"], "response": ["s", "t"]}),
        json!({"pattern": "constrained_chain", "trigger": "p", "response": ["s", "t"], "without": "z"}),
        json!({"pattern": "recurrence", "condition": "p"}),
        json!({"pattern": "recurrence", "condition": "p", "every": 4}),
        json!({"pattern": "duration", "condition": "p", "at_least": 2}),
        json!({"pattern": "duration", "condition": "p", "at_most": 3}),
    ]
}

fn scopes() -> Vec<Value> {
    let mut scopes = vec![
        json!("global"),
        json!({"before": "r"}),
        json!({"before": "r", "end": "included"}),
        json!({"after": "q"}),
        json!({"after": "q", "start": "excluded"}),
    ];
    for extent in [json!({"between": "q", "and": "r"}), json!({"after": "q", "until": "r"}), json!({"while": "q"})] {
        let start_excluded = with(&extent, "start", "excluded");
        let end_included = with(&extent, "end", "included");
        let both = with(&start_excluded, "end", "included");
        scopes.extend([extent, start_excluded, end_included, both]);
    }
    scopes
}

fn with(object: &Value, key: &str, value: impl Into<Value>) -> Value {
    let mut object = object.clone();
    object[key] = value.into();
    object
}

/// Every pattern in every scope, with every boundary option.
pub fn entries() -> Vec<Value> {
    let mut entries = Vec::new();
    for pattern in patterns() {
        for scope in scopes() {
            let entry = with(&pattern, "id", format!("V{}", entries.len()));
            entries.push(with(&entry, "scope", scope));
        }
    }
    entries
}
