//! A limit applies to each question on its own. It is given as work, so that the clock has no say.

use specpat_engine::{Engine, Stop};

use crate::answer::Answer;
use crate::case::{Setup, check_text};

const MODEL: &str = "MODULE main
    VAR ticks : unsigned word[40]; lamp : boolean;
    ASSIGN init(ticks) := 0ud40_0; next(ticks) := ticks + 0ud40_1; init(lamp) := FALSE; next(lamp) := !lamp;";

/// It fails, but only after a million million steps.
const HARD: (&str, Answer) = ("ticks != 0ud40_1000000000000", Answer::Unknown(Stop::Effort));

/// The last one is about the same variable as the hard one, and so shares its search.
const EASY: [(&str, Answer); 3] =
    [("lamp != next(lamp)", Answer::Holds), ("!lamp", Answer::Fails), ("ticks != 0ud40_3", Answer::Fails)];

#[test]
fn a_hard_question_spares_the_easy_ones_beside_it() {
    let setups = [
        Setup::RACE,
        Setup { jobs: 2, ..Setup::RACE },
        Setup::only(Engine::Bdd),
        Setup::only(Engine::Explicit),
        Setup::only(Engine::Ic3),
        Setup::only(Engine::Induction(usize::MAX)),
    ];
    for setup in setups {
        for position in [0, EASY.len()] {
            let mut questions = EASY.to_vec();
            questions.insert(position, HARD);

            let mut text = MODEL.to_string();
            let mut expected = Vec::new();
            for (invariant, answer) in questions {
                text += &format!("\nINVARSPEC {invariant}");
                expected.push(answer);
            }

            let mut options = setup.options();
            options.budget.effort = Some(10_000_000);
            let answers: Vec<Answer> = check_text(&text, options).iter().map(Answer::from).collect();
            assert_eq!(answers, expected, "{setup:?} on\n{text}");
        }
    }
}
