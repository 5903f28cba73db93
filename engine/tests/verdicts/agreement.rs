//! Each engine, and the race of them all, against the reference.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestCaseResult;
use specpat_engine::model::Logic;
use specpat_engine::{Checker, DeadEnds, Ending, Engine, Examination, Verdict};

use crate::answer::{Answer, Answers, Findings};
use crate::case::{Case, Design, Property, Setup, check_text, read};
use crate::generate::{cases, designs, formulas};
use crate::reference::{Reference, reads_input};
use crate::runner::for_all;

/// The ways in which a run, or a part of one, counts or not by other rules than NuSMV's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hidden {
    TrapOfJustice,
    TrapOfCompassion,
    TrapOfAssumption,
    DeadEndBehindAssumption,
    FailureInTrap,
    FailureOnFiniteRun,
    InputAtDeadEnd,
    InputInAssumption,
}

fn hidden_in_model(case: &Case, reference: &Reference, findings: &Findings) -> Vec<Hidden> {
    let text = case.design.text("");
    let mut kinds = Vec::new();
    if findings.trap.flatten().is_some() {
        match (text.contains("JUSTICE"), text.contains("COMPASSION"), case.assumptions.len()) {
            (true, false, 0) => kinds.push(Hidden::TrapOfJustice),
            (false, true, 0) => kinds.push(Hidden::TrapOfCompassion),
            (false, false, 1..) => kinds.push(Hidden::TrapOfAssumption),
            _ => {}
        }
    }
    if findings.dead_end == Some(None) && reference.has_any_dead_end() {
        kinds.push(Hidden::DeadEndBehindAssumption);
    }
    if findings.has_run == Some(true) && case.assumptions.iter().any(|assumption| reads_input(&assumption.written())) {
        kinds.push(Hidden::InputInAssumption);
    }
    kinds
}

/// What the cases of one test have come to, and what the engines did on the way.
#[derive(Debug, Default)]
struct Tally {
    answers: Answers,
    /// The answers in cases that have assumptions, and a run that meets them.
    assuming: Answers,
    /// The answers in cases with a dead end that repeats.
    resting: Answers,
    /// How often each way of hiding a run has come up.
    hidden: BTreeMap<Hidden, usize>,
    without_start: usize,
    without_run: usize,
    collections: u64,
    reorderings: u64,
    wins: BTreeMap<&'static str, usize>,
}

impl Tally {
    fn count_answer(&mut self, answer: &Answer, case: &Case, findings: &Findings) {
        self.answers.count(answer);
        if !case.assumptions.is_empty() && findings.has_run == Some(true) {
            self.assuming.count(answer);
        }
        if case.dead_ends == DeadEnds::Repeat && findings.dead_end.flatten().is_some() {
            self.resting.count(answer);
        }
    }

    fn count_hidden(&mut self, kind: Hidden) {
        *self.hidden.entry(kind).or_default() += 1;
    }

    fn count_case(&mut self, checker: &Checker, findings: &Findings) {
        self.without_start += usize::from(!findings.has_start);
        self.without_run += usize::from(findings.has_start && findings.has_run == Some(false));
        for statistics in checker.statistics() {
            self.collections += statistics.collections;
            self.reorderings += statistics.reorderings;
            *self.wins.entry(statistics.engine.name()).or_default() += statistics.answers;
        }
    }

    fn assert_both_verdicts(&self) {
        self.answers.assert_both_verdicts(40);
        self.assuming.assert_both_verdicts(1);
        self.resting.assert_both_verdicts(1);
    }

    fn assert_every_answer(&self) {
        self.assert_both_verdicts();
        assert!(self.answers.finite > 0 && self.answers.infinite > 0 && self.answers.undefined > 0, "{self:?}");
        assert!(self.without_start > 0 && self.without_run > 0, "{self:?}");
    }

    fn assert_diagrams_were_tidied(&self) {
        assert!(self.collections > 0 && self.reorderings > 0, "{self:?}");
    }
}

/// One bit goes round this many variables beside the design. It widens the state, and changes no verdict.
#[derive(Clone, Copy, Debug)]
struct Ring(usize);

impl Ring {
    fn text(self) -> String {
        let mut text = String::new();
        let mut bits = Vec::new();
        for bit in 0..self.0 {
            let start = if bit == 0 { "TRUE" } else { "FALSE" };
            let following = (bit + 1) % self.0;
            text += &format!("VAR r{bit} : boolean; INIT r{bit} = {start} TRANS next(r{following}) = r{bit}\n");
            bits.push(format!("r{bit}"));
        }

        // A constraint on the whole ring keeps it in the cone of every property.
        text + &format!("INVAR {}", bits.join(" | "))
    }
}

#[derive(Debug)]
struct Trial {
    case: Case,
    setup: Setup,
    /// The checker takes shortcuts once it knows that there is no dead end, so it is tried with and without that.
    first_examination: Examination,
    ring: Option<Ring>,
}

fn trials(setup: Setup) -> impl Strategy<Value = Trial> {
    trials_of(cases::for_the_reference(), setup)
}

fn trials_of(cases: impl Strategy<Value = Case>, setup: Setup) -> impl Strategy<Value = Trial> {
    let level = select(&[Examination::Start, Examination::DeadEnds, Examination::Runs]);
    (cases, any::<bool>(), level).prop_map(move |(case, always_loop, first_examination)| Trial {
        case,
        setup: Setup { always_loop, ..setup },
        first_examination,
        ring: None,
    })
}

fn agrees(trial: Trial, tally: &mut Tally) -> TestCaseResult {
    let Trial { case, setup, first_examination, ring } = trial;
    let reference = Reference::new(&case);
    let findings = reference.findings(Examination::Runs);

    let model = read(&case.design.text(&ring.map(Ring::text).unwrap_or_default()));
    let mut checker = case.checker(&model, setup);
    let queries = checker.prepare(&case.formulas(&model)).unwrap();
    prop_assert_eq!(Findings::from(checker.health(first_examination)), reference.findings(first_examination));

    let verdicts = checker.check(&queries);
    for property in &case.properties {
        let verdict = &verdicts[&property.formula(&model)];
        let answer = Answer::from(verdict);
        tally.count_answer(&answer, &case, &findings);
        match verdict {
            Verdict::Unknown(stop) if setup.excuses(stop, property.logic) => continue,
            Verdict::Fails(found) if setup.always_loop && setup.is_complete() && property.logic == Logic::Ltl => {
                let is_finite = matches!(found.ending(), Ending::CutShort(_));
                prop_assert!(is_finite || found.trace().loop_start.is_some(), "{:?} has no loop", property);
            }
            _ => {}
        }
        if answer == Answer::Fails && reference.may_miss_a_failure(property) {
            continue;
        }
        prop_assert_eq!(&answer, &reference.answer(property), "{:?}", property);

        if let Verdict::Fails(found) = verdict {
            let fails_on_whole_runs = reference.answer_on_whole_runs(property) == Answer::Fails;
            match &checker.can_fail_on_whole_runs([&queries[&property.formula(&model)]])[0] {
                Err(stop) if setup.excuses(stop, property.logic) => {}
                fails => prop_assert_eq!(fails, &Ok(fails_on_whole_runs), "{:?} on whole runs", property),
            }
            if !fails_on_whole_runs {
                tally.count_hidden(Hidden::FailureOnFiniteRun);
            }
            if found.ending() == Ending::Trap {
                tally.count_hidden(Hidden::FailureInTrap);
            }
        }
        if answer == Answer::Holds && reference.lacks_input(property) {
            tally.count_hidden(Hidden::InputAtDeadEnd);
        }
    }
    for kind in hidden_in_model(&case, &reference, &findings) {
        tally.count_hidden(kind);
    }
    prop_assert_eq!(&Findings::from(checker.health(Examination::Runs)), &findings);

    let layers = reference.layer_sizes(ring.map_or(1, |ring| ring.0));
    let reachable = checker.reachable(true).unwrap();
    prop_assert_eq!(reachable.states, layers.iter().sum::<usize>().into());
    prop_assert_eq!(reachable.diameter, Some(layers.len()));

    if let Some(Ring(bits)) = ring {
        let (_, simplified) = checker.state_bits();
        prop_assert!(simplified >= bits, "the ring has been simplified away");
    }
    tally.count_case(&checker, &findings);
    Ok(())
}

fn tally(cases: u32, setup: Setup) -> Tally {
    for_all(&format!("{setup:?}"), cases, trials(setup), agrees)
}

#[test]
fn the_default_setup_agrees() {
    tally(150, Setup::RACE).assert_every_answer();
}

#[test]
fn every_engine_agrees_on_the_runs_that_fairness_and_assumptions_hide() {
    let engines = &[
        None,
        Some(Engine::Bdd),
        Some(Engine::Explicit),
        Some(Engine::Ic3),
        Some(Engine::Induction(10)),
        Some(Engine::Bmc(10)),
    ];
    let trials = (trials_of(cases::with_hidden_runs(), Setup::RACE), cases::setup(engines))
        .prop_map(|(trial, setup)| Trial { setup, ..trial });
    let tally = for_all("hidden", 400, trials, agrees);

    use Hidden::*;
    let in_models = [TrapOfJustice, TrapOfCompassion, TrapOfAssumption, DeadEndBehindAssumption, InputInAssumption];
    for kind in in_models.into_iter().chain([FailureInTrap, FailureOnFiniteRun, InputAtDeadEnd]) {
        assert!(tally.hidden.contains_key(&kind), "no {kind:?} in {tally:?}");
    }
}

/// Races on invariants, beside a counter that is too long to go through. That favours the SAT engines.
fn race_beside_a_counter() -> Tally {
    let counter = "VAR ticks : unsigned word[32]; ASSIGN init(ticks) := 0ud32_0; next(ticks) := ticks + 0ud32_1;
        INVAR ticks != 0ud32_4000000000";
    let invariants = vec(cases::property(Logic::Invariant, formulas::invariant()), 1..=4);

    for_all("counter", 100, (designs::without_processes(), invariants), |(design, properties), tally: &mut Tally| {
        let case = Case { design, dead_ends: DeadEnds::Drop, assumptions: Vec::new(), properties };
        let reference = Reference::new(&case);
        let model = read(&case.design.text(counter));
        let mut checker = case.checker(&model, Setup::RACE.minimal());
        let queries = checker.prepare(&case.formulas(&model)).unwrap();

        let verdicts = checker.check(&queries);
        for property in &case.properties {
            let answer = Answer::from(&verdicts[&property.formula(&model)]);
            prop_assert_eq!(answer, reference.answer(property), "{:?}", property);
        }
        tally.count_case(&checker, &reference.findings(Examination::Runs));
        Ok(())
    })
}

#[test]
fn the_race_agrees_whichever_engine_wins() {
    let small = tally(120, Setup::RACE.minimal());
    small.assert_every_answer();
    small.assert_diagrams_were_tidied();

    let large = race_beside_a_counter();
    for engine in ["bdd", "explicit", "ic3", "induction"] {
        assert!(small.wins[engine] + large.wins[engine] > 0, "{small:?} {large:?}");
    }
}

/// Who wins depends on the machine here, so nothing is asserted about that.
#[test]
fn the_race_agrees_on_two_cores() {
    tally(100, Setup { jobs: 2, ..Setup::RACE.minimal() }).assert_every_answer();
}

#[test]
fn diagrams_agree() {
    tally(150, Setup::only(Engine::Bdd)).assert_every_answer();
}

#[test]
fn diagrams_agree_while_they_are_collected_and_sifted() {
    let tally = tally(150, Setup::only(Engine::Bdd).minimal());
    tally.assert_every_answer();
    tally.assert_diagrams_were_tidied();
}

#[test]
fn explicit_search_agrees() {
    let setup = Setup::only(Engine::Explicit);
    tally(150, setup).assert_every_answer();
    tally(100, setup.minimal()).assert_every_answer();
}

#[test]
fn explicit_search_agrees_on_states_of_several_words() {
    // The design's own bits lie across the end of the first word, in the second, or across the end of the second.
    let bits = select(&[63, 66, 126]);
    let wide = (trials(Setup::only(Engine::Explicit)), bits)
        .prop_map(|(trial, bits)| Trial { ring: Some(Ring(bits)), ..trial });
    for_all("wide", 20, wide, agrees).answers.assert_both_verdicts(15);
}

#[test]
fn ic3_agrees() {
    let setup = Setup::only(Engine::Ic3);
    tally(80, setup).assert_both_verdicts();
    tally(80, setup.minimal()).assert_both_verdicts();
}

#[test]
fn induction_agrees() {
    let setup = Setup::only(Engine::Induction(10));
    tally(80, setup).assert_both_verdicts();
    tally(80, setup.minimal()).assert_both_verdicts();
}

#[test]
fn bounded_search_agrees() {
    let setup = Setup::only(Engine::Bmc(10));
    for tally in [tally(60, setup), tally(60, setup.minimal())] {
        assert!(tally.answers.fails > 50 && tally.assuming.fails > 0 && tally.resting.fails > 0, "{tally:?}");
    }
}

/// The engine compares `prev(next(n))` only with constants, so the generator leaves it out.
#[test]
fn a_choice_takes_any_condition_that_a_connective_takes() {
    let design = Design { statements: Vec::new(), processes: Vec::new() };
    for text in ["G (p -> prev(next(n)) = 1)", "G (p ? prev(next(n)) = 1 : TRUE)"] {
        let properties = vec![Property { logic: Logic::Ltl, text: text.to_string() }];
        let case = Case { design: design.clone(), dead_ends: DeadEnds::Drop, assumptions: Vec::new(), properties };
        let trial = Trial { case, setup: Setup::RACE, first_examination: Examination::Start, ring: None };
        agrees(trial, &mut Tally::default()).unwrap();
    }
}

#[test]
fn one_job_always_gives_the_same_trace() {
    // It is large enough for the engines to change turns many times before one of them gets there.
    let text = "MODULE main IVAR step : 1..3; VAR a : 0..999; b : 0..999;
        ASSIGN init(a) := 0; init(b) := 0; next(a) := (a + step) mod 1000; next(b) := (b + a) mod 1000;
        INVARSPEC !(a = 150 & b = 777) LTLSPEC G F (a = 5 & b = 5)";
    let traces = || {
        let mut traces = Vec::new();
        for verdict in check_text(text, Setup::RACE.options()) {
            let Verdict::Fails(found) = verdict else { panic!("{verdict:?}") };
            traces.push((found.trace().steps.clone(), found.trace().loop_start));
        }
        traces
    };
    assert_eq!(traces(), traces());
}
