//! A scope cuts segments out of a run, and a pattern demands something of each segment.

use std::ops::Range;

use serde_json::Value;

use super::lasso::Lasso;

/// Every segment that starts this early has been seen in every form, and one this long has shown all that it will.
const STARTS: usize = 30;
const HORIZON: usize = 150;

/// The steps from `start` up to `end`, or forever.
#[derive(Clone, Copy)]
struct Segment<'a> {
    run: &'a Lasso,
    start: usize,
    end: Option<usize>,
}

/// The steps at which the first and the last link of a chain hold.
struct Occurrence {
    first: usize,
    last: usize,
}

impl Lasso {
    /// The verdict on a model that has exactly these runs.
    pub fn verdict(entry: &Value, runs: &[Lasso]) -> &'static str {
        let segments: Vec<Segment<'_>> = runs.iter().flat_map(|run| segments(run, &entry["scope"])).collect();

        if !segments.iter().all(|segment| segment.meets(entry)) {
            "fails"
        } else if segments.iter().any(|segment| segment.tests(entry)) {
            "holds"
        } else {
            "vacuous"
        }
    }
}

fn segments<'a>(run: &'a Lasso, scope: &Value) -> Vec<Segment<'a>> {
    let mode = scope.get("while");
    let opener = scope.get("after").or(scope.get("between"));
    let required_closer = scope.get("before").or(scope.get("and"));
    let closer = required_closer.or(scope.get("until"));

    let closes = |step| match (closer, mode) {
        (Some(closer), _) => run.holds(closer, step),
        (None, Some(mode)) => !run.holds(mode, step),
        (None, None) => false,
    };
    let opens = |step| match (opener, mode) {
        (Some(opener), _) => run.holds(opener, step) && !closes(step),
        (None, Some(_)) => !closes(step) && (step == 0 || closes(step - 1)),
        (None, None) => step == 0,
    };

    let mut segments = Vec::new();
    for opening in (0..STARTS).filter(|&step| opens(step)) {
        let closing = (opening..HORIZON).find(|&step| closes(step));
        if closing.is_some() || required_closer.is_none() {
            let start = opening + usize::from(scope["start"] == "excluded");
            let end = closing.map(|step| step + usize::from(scope["end"] == "included"));
            segments.push(Segment { run, start, end });
        }

        // A scope that nothing can close opens only once.
        if closer.is_none() && mode.is_none() {
            break;
        }
    }
    segments
}

/// A single condition is a chain of one link.
fn links(chain: &Value) -> &[Value] {
    chain.as_array().map_or(std::slice::from_ref(chain), |links| links)
}

fn number(value: &Value) -> Option<usize> {
    value.as_u64().map(|number| number as usize)
}

impl Segment<'_> {
    fn has(self, step: usize) -> bool {
        self.end.is_none_or(|end| step < end)
    }

    fn steps(self) -> Range<usize> {
        self.start..self.end.unwrap_or(self.start + STARTS * 2)
    }

    fn steps_with(self, condition: &Value) -> impl Iterator<Item = usize> {
        self.steps().filter(move |&step| self.run.holds(condition, step))
    }

    /// The first step of each stretch on which the condition holds.
    fn stretches(self, condition: &Value) -> impl Iterator<Item = usize> {
        self.steps_with(condition).filter(move |&step| step == self.start || !self.run.holds(condition, step - 1))
    }

    /// The earliest step on which the chain can end, if it starts no earlier than `from`.
    fn completes(self, chain: &Value, mut from: usize) -> Option<usize> {
        for link in links(chain) {
            let end = self.end.unwrap_or(from + STARTS);
            from = 1 + (from..end).find(|&step| self.run.holds(link, step))?;
        }
        Some(from - 1)
    }

    /// Each occurrence that starts on one of `steps`.
    fn occurrences(self, chain: &Value, steps: Range<usize>) -> impl Iterator<Item = Occurrence> {
        let starts = steps.filter(move |&step| self.has(step) && self.run.holds(&links(chain)[0], step));
        starts.filter_map(move |first| Some(Occurrence { first, last: self.completes(chain, first)? }))
    }

    /// Whether the condition holds on some step of the window `within`, counted from `from`.
    fn comes(self, condition: &Value, from: usize, within: &Value) -> bool {
        let earliest = number(&within[0]).unwrap_or(0);
        let latest = number(&within[1]).or(number(within)).unwrap();
        (from + earliest..=from + latest).any(|step| self.has(step) && self.run.holds(condition, step))
    }

    /// Whether the condition holds for `length` steps from `from`, or until the segment ends.
    fn lasts(self, condition: &Value, from: usize, length: usize) -> bool {
        (from..from + length).all(|step| !self.has(step) || self.run.holds(condition, step))
    }

    /// Whether the condition has `value` on `length` steps in a row, all of them inside the segment.
    fn has_streak(self, condition: &Value, value: bool, length: usize) -> bool {
        let has_value = |step| self.has(step) && self.run.holds(condition, step) == value;
        self.steps().any(|from| (from..from + length).all(has_value))
    }

    /// Whether the entry is put to the test here: the segment has a step, and the premise occurs in it.
    /// For a recurrence it must be long enough to break it.
    fn tests(self, entry: &Value) -> bool {
        if entry["pattern"] == "recurrence" {
            return number(&entry["every"]).map_or(self.end.is_none(), |every| self.has(self.start + every - 1));
        }
        let premise = if entry["pattern"] == "duration" {
            entry.get("condition")
        } else {
            entry.get("trigger").or(entry.get("effect")).or(entry.get("when"))
        };
        self.has(self.start) && premise.is_none_or(|premise| self.completes(premise, self.start).is_some())
    }

    fn meets(self, entry: &Value) -> bool {
        let condition = &entry["condition"];
        let at_least = number(&entry["at_least"]).or(number(&entry["exactly"]));
        let at_most = number(&entry["at_most"]).or(number(&entry["exactly"]));

        match entry["pattern"].as_str().unwrap() {
            "absence" => self.steps_with(condition).next().is_none(),
            "existence" => match entry.get("within") {
                Some(within) => self.comes(condition, self.start, within),
                None => self.steps_with(condition).next().is_some(),
            },
            "universality" => match entry.get("when") {
                Some(when) => {
                    let length = number(&entry["for"]).unwrap_or(1);
                    self.steps_with(when).all(|step| self.lasts(condition, step, length))
                }
                None => self.steps().all(|step| self.run.holds(condition, step)),
            },
            "bounded_existence" => {
                let count = self.stretches(condition).count();
                at_least.is_none_or(|least| count >= least) && at_most.is_none_or(|most| count <= most)
            }
            "recurrence" => match number(&entry["every"]) {
                Some(every) => !self.has_streak(condition, false, every),
                None => self.end.is_some() || (STARTS * 2..STARTS * 3).any(|step| self.run.holds(condition, step)),
            },
            "duration" => match at_most {
                Some(most) => !self.has_streak(condition, true, most + 1),
                None => self.stretches(condition).all(|step| self.lasts(condition, step, at_least.unwrap())),
            },
            "precedence" | "precedence_chain" => {
                let caused = self.completes(&entry["cause"], self.start);
                let mut effects = self.occurrences(&entry["effect"], self.steps());
                effects.all(|effect| caused.is_some_and(|step| step <= effect.first))
            }
            "response" | "response_chain" | "constrained_chain" => {
                self.occurrences(&entry["trigger"], self.steps()).all(|trigger| self.answers(entry, trigger.last))
            }
            other => panic!("the oracle does not know `{other}`"),
        }
    }

    /// Whether the entry's response follows a trigger that is complete at the step `fired`.
    fn answers(self, entry: &Value, fired: usize) -> bool {
        if let Some(within) = entry.get("within") {
            return self.comes(&entry["response"], fired, within);
        }

        let is_spoiled = |response: &Occurrence| match entry.get("without") {
            Some(without) => (response.first..response.last).any(|step| self.run.holds(without, step)),
            None => false,
        };
        self.occurrences(&entry["response"], fired..fired + STARTS).any(|response| !is_spoiled(&response))
    }
}
