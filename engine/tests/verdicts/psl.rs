//! PSL's ranges of counts, against the same with each count on its own.

use specpat_engine::Options;

use crate::answer::Answer;
use crate::case::check_text;

fn answer(design: &str, property: &str) -> Answer {
    Answer::from(&check_text(&format!("MODULE main {design} PSLSPEC {property}"), Options::default())[0])
}

fn assert_equivalent(left: &str, right: &str) {
    let free = "VAR p : boolean; q : boolean; r : boolean;";
    assert_eq!(answer(free, &format!("({left}) <-> ({right})")), Answer::Holds, "{left} is {right}");
}

#[test]
fn a_range_says_the_same_as_its_counts() {
    for (low, high) in [(1, 1), (1, 4), (2, 5), (3, 3)] {
        let joined = |junction: &str, part: &dyn Fn(usize) -> String| {
            (low..=high).map(|count| format!("({})", part(count))).collect::<Vec<_>>().join(junction)
        };
        let later = |count| format!("{}p{}", "next (".repeat(count), ")".repeat(count));
        for (ending, junction) in [("e", " | "), ("a", " & ")] {
            assert_equivalent(&format!("next_{ending}[{low}:{high}] (p)"), &joined(junction, &later));
            for strength in ["", "!"] {
                let at_event = |count| format!("next_event{strength}(q)[{count}] (p)");
                let ranged = format!("next_event_{ending}{strength}(q)[{low}:{high}] (p)");
                assert_equivalent(&ranged, &joined(junction, &at_event));
            }
        }

        let sequence = |count| format!("{{{}r}}", "p; q; ".repeat(count));
        assert_equivalent(&format!("{{{{p; q}}[*{low}:{high}]; r}}"), &joined(" | ", &sequence));
    }
}

#[test]
fn the_largest_count_is_exact() {
    let wheel = "VAR n : 0..6; ASSIGN init(n) := 0; next(n) := (n + 1) mod 7;";
    assert_eq!(answer(wheel, "always (n = 0 -> next_e[9997:10000] (n = 4))"), Answer::Holds);
    assert_eq!(answer(wheel, "always (n = 0 -> next_e[9997:10000] (n = 5))"), Answer::Fails);
}
