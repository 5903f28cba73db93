//! What the patterns mean, stated on runs and with no temporal logic, and models that have only the runs drawn here.

use serde_json::{Value, json};

const ATOMS: [char; 7] = ['p', 'q', 'r', 's', 't', 'u', 'z'];

/// Every segment that starts this early has been seen in every form, and one this long has shown all that it will.
const STARTS: usize = 30;
const HORIZON: usize = 150;

pub struct Lasso {
    pub steps: Vec<Vec<char>>,
    pub loop_start: usize,
}

/// The steps from `start` up to `end`, or forever.
#[derive(Clone, Copy)]
struct Segment<'a> {
    run: &'a Lasso,
    start: usize,
    end: Option<usize>,
}

impl Lasso {
    pub fn draw(random: &mut fastrand::Rng) -> Lasso {
        let odds = ATOMS.map(|_| [0.15, 0.4, 0.8][random.usize(..3)]);
        let length = random.usize(2..10);
        let step =
            |_| ATOMS.into_iter().zip(odds).filter(|&(_, odds)| random.f32() < odds).map(|(atom, _)| atom).collect();
        Lasso { steps: (0..length).map(step).collect(), loop_start: random.usize(..length) }
    }

    fn is(&self, condition: &Value, step: usize) -> bool {
        let text = condition.as_str().unwrap();
        let (edge, atom) = text.trim_end_matches(')').split_once('(').unwrap_or(("", text));
        let at = |step: usize| {
            let position = if step < self.steps.len() {
                step
            } else {
                self.loop_start + (step - self.loop_start) % (self.steps.len() - self.loop_start)
            };
            self.steps[position].contains(&atom.parse().unwrap())
        };
        let (now, before) = (at(step), at(step.saturating_sub(1)));
        match edge {
            "rises" => now && (step == 0 || !before),
            "falls" => before && !now,
            "changes" => before != now,
            "prev" => before,
            _ => now,
        }
    }

    fn segments(&self, scope: &Value) -> Vec<Segment<'_>> {
        let (mode, opener) = (scope.get("while"), scope.get("after").or(scope.get("between")));
        let closer = scope.get("before").or(scope.get("and")).or(scope.get("until"));
        let closes =
            |step| closer.is_some_and(|closer| self.is(closer, step)) || mode.is_some_and(|mode| !self.is(mode, step));
        let opens = |&step: &usize| match (opener, mode) {
            (Some(opener), _) => self.is(opener, step) && !closes(step),
            (_, Some(_)) => !closes(step) && (step == 0 || closes(step - 1)),
            _ => step == 0,
        };
        let (late, long) = (usize::from(scope["start"] == "excluded"), usize::from(scope["end"] == "included"));
        let starts = (0..STARTS).filter(opens).take(if closer.or(mode).is_some() { STARTS } else { 1 });
        let all = starts.map(|start| Segment {
            run: self,
            start: start + late,
            end: (start..HORIZON).find(|&step| closes(step)).map(|end| end + long),
        });
        all.filter(|segment| segment.end.is_some() || scope.get("before").or(scope.get("and")).is_none()).collect()
    }

    /// The verdict on a model that has exactly these runs.
    pub fn verdict(entry: &Value, runs: &[Lasso]) -> &'static str {
        let segments: Vec<Segment<'_>> = runs.iter().flat_map(|run| run.segments(&entry["scope"])).collect();
        let premise = ["trigger", "effect", "when"]
            .iter()
            .find_map(|key| entry.get(key))
            .or(entry.get("condition").filter(|_| entry["pattern"] == "duration"));
        let tests = |segment: &Segment<'_>| {
            segment.has(segment.start)
                && premise.is_none_or(|premise| segment.completes(links(premise), segment.start).is_some())
        };
        match segments.iter().all(|segment| segment.meets(entry)) {
            false => "fails",
            true if segments.iter().any(tests) => "holds",
            true => "vacuous",
        }
    }
}

fn links(chain: &Value) -> &[Value] {
    chain.as_array().map_or(std::slice::from_ref(chain), |links| links)
}

impl Segment<'_> {
    fn has(self, step: usize) -> bool {
        step < self.end.unwrap_or(usize::MAX)
    }

    fn steps(self) -> std::ops::Range<usize> {
        self.start..self.end.unwrap_or(self.start + STARTS * 2)
    }

    /// The earliest step on which the chain can end, if it starts no earlier than `from`.
    fn completes(self, chain: &[Value], from: usize) -> Option<usize> {
        let find = |from: usize, link| {
            (from..self.end.unwrap_or(from + STARTS)).find(|&step| self.run.is(link, step)).map(|step| step + 1)
        };
        chain.iter().try_fold(from, find).map(|after| after - 1)
    }

    /// The first and the last step of each occurrence that starts on one of `steps`.
    fn occurrences(self, chain: &Value, steps: std::ops::Range<usize>) -> Vec<(usize, usize)> {
        let starts = steps.filter(|&step| self.has(step) && self.run.is(&links(chain)[0], step));
        starts.filter_map(|step| Some((step, self.completes(links(chain), step)?))).collect()
    }

    fn meets(self, entry: &Value) -> bool {
        let number = |key: &str| entry[key].as_u64().map(|number| number as usize);
        let holds = |step| self.run.is(&entry["condition"], step);
        let comes = |condition: &Value, from: usize| {
            let window: Vec<usize> =
                links(&entry["within"]).iter().map(|bound| bound.as_u64().unwrap() as usize).collect();
            (from + window.get(1).map_or(0, |_| window[0])..=from + window[window.len() - 1])
                .any(|step| self.has(step) && self.run.is(condition, step))
        };
        let lasts = |from: usize, steps: usize| (from..from + steps).all(|step| !self.has(step) || holds(step));
        let is_broken_up = |value: bool, steps: usize| {
            self.steps().all(|from| (from..from + steps).any(|step| !self.has(step) || holds(step) != value))
        };
        let rises = || self.steps().filter(|&step| holds(step) && (step == self.start || !holds(step - 1)));
        match (entry["pattern"].as_str().unwrap(), entry.get("within")) {
            ("absence", _) => !self.steps().any(holds),
            ("existence", Some(_)) => comes(&entry["condition"], self.start),
            ("existence", None) => self.steps().any(holds),
            ("universality", _) => self
                .steps()
                .filter(|&step| entry.get("when").is_none_or(|when| self.run.is(when, step)))
                .all(|step| lasts(step, number("for").unwrap_or(1))),
            ("bounded_existence", _) => (number("at_least").or(number("exactly")).unwrap_or(0)
                ..=number("at_most").or(number("exactly")).unwrap_or(usize::MAX))
                .contains(&rises().count()),
            ("recurrence", _) => number("every")
                .map_or(self.end.is_some() || (STARTS * 2..STARTS * 3).any(holds), |steps| is_broken_up(false, steps)),
            ("duration", _) => number("at_most").map_or_else(
                || rises().all(|step| lasts(step, number("at_least").unwrap())),
                |steps| is_broken_up(true, steps + 1),
            ),
            ("response", Some(_)) => self
                .steps()
                .filter(|&step| self.run.is(&entry["trigger"], step))
                .all(|step| comes(&entry["response"], step)),
            ("precedence" | "precedence_chain", _) => {
                let enabled = self.completes(links(&entry["cause"]), self.start).unwrap_or(usize::MAX);
                self.occurrences(&entry["effect"], self.steps()).iter().all(|&(first, _)| enabled <= first)
            }
            _ => self.occurrences(&entry["trigger"], self.steps()).iter().all(|&(_, fired)| {
                let is_clean = |&(first, last): &(usize, usize)| {
                    entry.get("without").is_none_or(|without| !(first..last).any(|step| self.run.is(without, step)))
                };
                self.occurrences(&entry["response"], fired..fired + STARTS).iter().any(is_clean)
            }),
        }
    }
}

/// Every pattern in every scope, with every boundary option.
pub fn entries() -> Vec<Value> {
    let bodies = json!([
        {"pattern": "absence", "condition": "p"}, {"pattern": "absence", "condition": "changes(p)"},
        {"pattern": "existence", "condition": "p"}, {"pattern": "existence", "condition": "p", "within": 0},
        {"pattern": "existence", "condition": "p", "within": [1, 4]},
        {"pattern": "universality", "condition": "p"}, {"pattern": "universality", "when": "prev(p)", "condition": "s"},
        {"pattern": "universality", "when": "rises(p)", "condition": "s", "for": 4},
        {"pattern": "bounded_existence", "condition": "p", "at_most": 1}, {"pattern": "bounded_existence", "condition": "p", "at_least": 2},
        {"pattern": "bounded_existence", "condition": "p", "exactly": 1},
        {"pattern": "response", "trigger": "rises(p)", "response": "falls(s)"}, {"pattern": "response", "trigger": "p", "response": "s"},
        {"pattern": "response", "trigger": "p", "response": "s", "within": 3}, {"pattern": "response", "trigger": "p", "response": "s", "within": [1, 1]},
        {"pattern": "response", "trigger": "p", "response": "s", "within": [3, 5]},
        {"pattern": "precedence", "cause": "s", "effect": "p"}, {"pattern": "precedence_chain", "cause": ["s", "t"], "effect": ["p", "u"]},
        {"pattern": "response_chain", "trigger": ["p", "u"], "response": ["s", "t"]},
        {"pattern": "constrained_chain", "trigger": "p", "response": ["s", "t"], "without": "z"},
        {"pattern": "recurrence", "condition": "p"}, {"pattern": "recurrence", "condition": "p", "every": 4},
        {"pattern": "duration", "condition": "p", "at_least": 2}, {"pattern": "duration", "condition": "p", "at_most": 3},
    ]);
    let (late, long) = (json!({"start": "excluded"}), json!({"end": "included"}));
    let both = [json!({}), late.clone(), long.clone(), json!({"start": "excluded", "end": "included"})];
    let extents = [
        (json!({"before": "r"}), &[json!({}), long][..]),
        (json!({"after": "q"}), &[json!({}), late]),
        (json!({"between": "q", "and": "r"}), &both),
        (json!({"after": "q", "until": "r"}), &both),
        (json!({"while": "q"}), &both),
    ];
    let joined = |a: &Value, b: &Value| {
        Value::Object(a.as_object().unwrap().clone().into_iter().chain(b.as_object().unwrap().clone()).collect())
    };
    let scopes: Vec<Value> = [json!("global")]
        .into_iter()
        .chain(extents.iter().flat_map(|(extent, options)| options.iter().map(|option| joined(extent, option))))
        .collect();
    let all = links(&bodies).iter().flat_map(|body| scopes.iter().map(move |scope| (body, scope)));
    all.enumerate()
        .map(|(number, (body, scope))| joined(body, &json!({"id": format!("V{number}"), "scope": scope})))
        .collect()
}

/// An atom, and the positions at which it holds.
type Atom = (char, Vec<usize>);

/// With the runs laid end to end: where each starts, the position after each, and the atoms.
pub fn layout(runs: &[Lasso]) -> (Vec<usize>, Vec<usize>, Vec<Atom>) {
    let (mut starts, mut successors) = (Vec::new(), Vec::new());
    for run in runs {
        let first = successors.len();
        starts.push(first);
        successors.extend((first + 1..first + run.steps.len()).chain([first + run.loop_start]));
    }
    let holding = |atom| {
        runs.iter()
            .flat_map(|run| &run.steps)
            .enumerate()
            .filter(|(_, step)| step.contains(&atom))
            .map(|(at, _)| at)
            .collect()
    };
    (starts, successors, ATOMS.map(|atom| (atom, holding(atom))).into())
}

pub fn smv(runs: &[Lasso]) -> String {
    let (starts, successors, atoms) = layout(runs);
    let set = |members: &[usize]| format!("{members:?}").replace('[', "{").replace(']', "}");
    let moves: String = successors.iter().enumerate().map(|(from, to)| format!("at = {from} : {to}; ")).collect();
    let define = |(atom, at): &Atom| {
        format!("{atom} := {};\n", if at.is_empty() { "FALSE".to_string() } else { format!("at in {}", set(at)) })
    };
    let defines: String = atoms.iter().map(define).collect();
    format!(
        "MODULE main VAR at : 0..{};\nASSIGN init(at) := {}; next(at) := case {moves}esac;\nDEFINE {defines}",
        successors.len() - 1,
        set(&starts)
    )
}
