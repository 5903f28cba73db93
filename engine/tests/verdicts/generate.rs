//! Small random models, in each of the styles that the engines treat differently.

use fastrand::Rng;

fn pick<'a>(random: &mut Rng, options: &[&'a str]) -> &'a str {
    options[random.usize(..options.len())]
}

fn atom(random: &mut Rng) -> &'static str {
    pick(random, &["p", "!p", "q", "!q", "n = 0", "n < 2", "n != 1", "p = q", "(p & n = 2)", "(q | n = 1)"])
}

pub fn formula(random: &mut Rng, depth: usize, unary: &[&str], binary: &[&str]) -> String {
    if depth == 0 {
        return format!("({})", atom(random));
    }
    let shallower = random.usize(..depth);
    let (a, b) = (formula(random, depth - 1, unary, binary), formula(random, shallower, unary, binary));
    let (a, b) = if random.bool() { (a, b) } else { (b, a) };
    match random.u8(..5) {
        0 => format!("({a} {} {b})", pick(random, &["&", "|", "->", "<->"])),
        1 => format!("({})", pick(random, binary).replace('a', "{a}").replace('b', &b).replace("{a}", &a)),
        _ => format!("({} {a})", pick(random, unary)),
    }
}

fn assignment(random: &mut Rng, name: &str, guard: &str) -> String {
    let values: &[&str] = if name == "n" {
        &["(n + 1) mod 3", "0", "n", "{0, 2}", "1..2"]
    } else {
        &["!p", "q", "n = 1", "{TRUE, FALSE}", "FALSE"]
    };
    format!("next({name}) := case {guard} : {}; TRUE : {}; esac;\n", pick(random, values), pick(random, values))
}

fn behaviour(random: &mut Rng) -> String {
    let mut assign = |name: &str, by_input: bool| {
        let guard = if by_input { "i" } else { atom(random) };
        assignment(random, name, guard)
    };
    let (p, q, n, n_again) = (assign("p", true), assign("q", false), assign("n", false), assign("n", false));
    match random.u8(..5) {
        0 => format!("ASSIGN {p}{q}{n}"),
        1 => format!("ASSIGN {n}q := {};\n", pick(random, &["n = 1", "!p", "n = 0 ? {TRUE, FALSE} : p"])),
        2 => format!(
            "TRANS next(p) = (i xor q) & next(n) = {} & next(q) = {}\n",
            pick(random, &["n + 1", "2 - n", "(n + toint(i)) mod 3"]),
            pick(random, &["p", "next(p)", "q"])
        ),
        3 => format!(
            "TRANS ({} & next(p) = !p & next(q) = q & next(n) = n) | ({} & next(p) = p & next(q) = !q & next(n) = n) | ({} & next(p) = p & next(q) = q & next(n) != n)\n",
            atom(random),
            atom(random),
            atom(random)
        ),
        _ => format!(
            "VAR one : process first(p, q, n); two : process second(p, q, n);\nFAIRNESS one.running\nMODULE first(p, q, n) ASSIGN {q}{n}MODULE second(p, q, n) ASSIGN {n_again}next(p) := !p;\n"
        ),
    }
}

pub fn model(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut text = format!(
        "MODULE main\nVAR p : boolean; q : boolean; n : 0..2;\nIVAR i : boolean;\nINIT n = 0 & {}\n",
        atom(random)
    );
    for (odds, line) in [
        (5, "INVAR a | b"),
        (5, "TRANS a -> next(b)"),
        (3, "JUSTICE a"),
        (6, "JUSTICE i & a"),
        (6, "COMPASSION (a, b)"),
    ] {
        if random.u8(..odds) == 0 {
            text += &(line.replace('a', atom(random)).replace('b', atom(random)) + "\n");
        }
    }
    for depth in 1..=3 {
        text += &format!(
            "SPEC {}\n",
            formula(random, depth, &["AG", "AF", "AX", "EG", "EF", "EX", "!"], &["A [a U b]", "E [a U b]"])
        );
        text += &format!(
            "LTLSPEC {}\n",
            formula(random, depth, &["G", "G", "F", "F", "X", "!", "Y", "O"], &["a U b", "a V b", "a S b"])
        );
    }
    text += &format!("INVARSPEC {} | {}\n", atom(random), atom(random));
    text + &behaviour(random)
}
