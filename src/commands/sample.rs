//! An entry to start from, for one pattern.

use crate::pattern::{Argument, Extent, Key, Kind, OPENER, Pattern};

/// An entry as a user would write it, with a name for each condition. `settings` has keys that the user has chosen.
pub fn sample_entry(pattern: &Pattern, extent: Extent, settings: &[(&str, &str)]) -> String {
    let mut lines = vec!["- id: EXAMPLE".to_string(), format!("pattern: {}", pattern.name)];
    for (key, &argument) in pattern.keys.iter().zip(&pattern.examples[0]) {
        if let Some(value) = sample_value(pattern, key, argument, settings) {
            lines.push(format!("{}: {value}", key.name));
        }
    }

    let mut scope = Vec::new();
    for &(key, hole) in extent.keys() {
        let name = match (extent, hole) {
            (Extent::While, _) => "mode",
            (_, OPENER) => "opens",
            _ => "closes",
        };
        scope.push(format!("{key}: {name}"));
    }
    for (key, value) in settings {
        let list = if ["start", "end"].contains(key) { &mut scope } else { &mut lines };
        list.push(format!("{key}: {value}"));
    }

    if !scope.is_empty() {
        lines.push(format!("scope: {{{}}}", scope.join(", ")));
    }
    lines.join("\n  ") + "\n"
}

/// What the entry gives under `key`, unless the settings decide that.
fn sample_value(pattern: &Pattern, key: &Key, example: Argument, settings: &[(&str, &str)]) -> Option<String> {
    let name = &key.name;
    let is_set = |key: &String| settings.iter().any(|(given, _)| given == key);
    if is_set(name) || (pattern.one_of.contains(name) && pattern.one_of.iter().any(is_set)) {
        return None;
    }

    match example {
        Argument::Absent => {
            let is_needed = pattern.needs.iter().any(|(given, needed)| needed == name && is_set(given));
            is_needed.then(|| name.clone())
        }
        Argument::Links(links) if key.kind == Kind::List => {
            let names: Vec<String> = (1..=links).map(|link| format!("{name}{link}")).collect();
            Some(format!("[{}]", names.join(", ")))
        }
        Argument::Links(_) => Some(name.clone()),
        Argument::Number(number) => Some(number.to_string()),
        Argument::Window(first, last) => Some(format!("[{first}, {last}]")),
    }
}
