//! Large conjunctions of LTL, as requirement tools write them.

use super::{join, lines};

/// Whether a set of requirements over free signals can be met, and whether it implies a further one.
pub fn requirements(count: usize) -> String {
    let (signals, mut random) = (count * 2 / 3, fastrand::Rng::with_seed(count as u64));
    let all = join(0..count, "\n  & ", |number| {
        let [p, q, r] = [(); 3].map(|()| format!("x{}", random.usize(..signals)));
        match number % 6 {
            0 => format!("G ({p} -> F {q})"),
            1 => format!("G ({p} & {q} -> X !{r})"),
            2 => format!("((!{p} U {q}) | G !{p})"),
            3 => format!("G ({p} -> ({q} U {r}))"),
            4 => format!("G ({p} & !{q} & F {q} -> (!{r} U {q}))"),
            _ => format!("G F ({p} & !{q} | {r})"),
        }
    });
    format!(
        "MODULE main\nVAR\n{}LTLSPEC !({all})\nLTLSPEC ({all}) -> G F ({})\n",
        lines(0..signals, |x| format!("x{x} : boolean;")),
        join(0..signals, " | ", |x| format!("x{x}"))
    )
}

/// Assume and guarantee along a chain of handshakes.
pub fn handshakes(stages: usize) -> String {
    let assumed = join(0..stages, "\n  & ", |s| {
        format!("G (req{s} -> F ack{s}) & G (ack{s} -> X req{}) & G (req{s} & !ack{s} -> X req{s})", s + 1)
    });
    let signals = lines(0..=stages, |s| format!("req{s} : boolean; ack{s} : boolean;"));
    format!(
        "MODULE main\nVAR\n{signals}LTLSPEC ({assumed}) -> G (req0 -> F req{stages})\nLTLSPEC ({assumed}) -> G (req{stages} -> F req0)\n"
    )
}
