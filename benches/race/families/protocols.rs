//! Protocols: with processes, with a scheduling input, and as one large disjunction.

use super::{join, lines, pairs};

pub fn philosophers(count: usize) -> String {
    let forks = lines(0..count, |p| format!("fork{p} : boolean;"));
    let seats = lines(0..count, |p| {
        format!("p{p} : process seat(fork{}, fork{});", p.min((p + 1) % count), p.max((p + 1) % count))
    });
    let free = lines(0..count, |p| format!("init(fork{p}) := FALSE;"));
    format!(
        "MODULE seat(first, second)
VAR state : {{thinking, hungry, holding, eating}};
ASSIGN init(state) := thinking;
next(state) := case state = thinking : {{thinking, hungry}}; state = hungry & !first : holding; state = holding & !second : eating; state = eating : thinking; TRUE : state; esac;
next(first) := case state = hungry : TRUE; state = eating : FALSE; TRUE : first; esac;
next(second) := case state = holding : TRUE; state = eating : FALSE; TRUE : second; esac;
FAIRNESS running
MODULE main\nVAR\n{forks}{seats}ASSIGN\n{free}SPEC AG !(p0.state = eating & p1.state = eating)
SPEC AG (p0.state = hungry -> AF p0.state = eating)
SPEC AG EF p1.state = eating
LTLSPEC G (p0.state = holding -> F ({}))\n",
        join(0..count, " | ", |p| format!("p{p}.state = eating"))
    )
}

pub fn bakery(count: usize) -> String {
    let (last, most) = (count - 1, count + 3);
    let highest = (1..count).fold("ticket[0]".to_string(), |so_far, p| format!("max({so_far}, ticket[{p}])"));
    let steps = lines(0..count, |p| {
        let first = join((0..count).filter(|&q| q != p), " & ", |q| {
            format!(
                "pc[{q}] != choosing & (ticket[{q}] = 0 | ticket[{p}] {} ticket[{q}])",
                if p < q { "<=" } else { "<" }
            )
        });
        format!(
            "init(pc[{p}]) := idle; init(ticket[{p}]) := 0; init(seen[{p}]) := 0;
next(pc[{p}]) := case turn != {p} : pc[{p}]; pc[{p}] = idle & highest < {most} : {{idle, choosing}}; pc[{p}] = choosing : waiting; pc[{p}] = waiting & {first} : critical; pc[{p}] = critical : idle; TRUE : pc[{p}]; esac;
next(seen[{p}]) := turn = {p} & pc[{p}] = idle ? highest : seen[{p}];
next(ticket[{p}]) := case turn != {p} : ticket[{p}]; pc[{p}] = choosing & seen[{p}] < {most} : seen[{p}] + 1; pc[{p}] = critical : 0; TRUE : ticket[{p}]; esac;"
        )
    });
    format!(
        "MODULE main
VAR turn : 0..{last}; pc : array 0..{last} of {{idle, choosing, waiting, critical}}; ticket : array 0..{last} of 0..{most}; seen : array 0..{last} of 0..{most};
DEFINE highest := {highest};\nASSIGN\n{steps}{}SPEC AG ({})\nLTLSPEC G (pc[0] = waiting -> F pc[0] = critical)\nLTLSPEC G F pc[0] = critical\n",
        lines(0..count, |p| format!("FAIRNESS turn = {p}")),
        join(pairs(count), " & ", |(a, b)| format!("!(pc[{a}] = critical & pc[{b}] = critical)"))
    )
}

/// Leader election on a ring, with any assignment of distinct ids.
pub fn election(count: usize) -> String {
    let names: Vec<String> = (0..count).flat_map(|n| [format!("state{n}"), format!("link{n}")]).collect();
    let only = |changed: &[String]| {
        join(names.iter().filter(|name| !changed.contains(name)), " & ", |name| format!("next({name}) = {name}"))
    };
    let moves = join(0..count, "\n| ", |n| {
        let (state, inbox, out) = (format!("state{n}"), format!("link{n}"), format!("link{}", (n + 1) % count));
        let options = [
            (
                format!("{state} = asleep & {out} = 0 & next({state}) = awake & next({out}) = id{n}"),
                vec![state.clone(), out.clone()],
            ),
            (
                format!("{state} != asleep & {inbox} > id{n} & {out} = 0 & next({out}) = {inbox} & next({inbox}) = 0"),
                vec![inbox.clone(), out.clone()],
            ),
            (format!("{inbox} > 0 & {inbox} < id{n} & next({inbox}) = 0"), vec![inbox.clone()]),
            (
                format!("{inbox} = id{n} & next({state}) = leader & next({inbox}) = 0"),
                vec![state.clone(), inbox.clone()],
            ),
            (format!("{state} = leader"), vec![]),
        ];
        join(options, "\n| ", |(step, changed)| format!("({step} & {})", only(&changed)))
    });
    format!(
        "MODULE main\nFROZENVAR\n{}VAR\n{}INIT {} & {}\nTRANS {moves}\nSPEC AG ({})\nSPEC AG EF ({})\n",
        lines(0..count, |n| format!("id{n} : 1..{count};")),
        lines(0..count, |n| format!("state{n} : {{asleep, awake, leader}}; link{n} : 0..{count};")),
        join(pairs(count), " & ", |(a, b)| format!("id{a} != id{b}")),
        join(0..count, " & ", |n| format!("state{n} = asleep & link{n} = 0")),
        join(0..count, " & ", |n| format!("(state{n} = leader -> id{n} = {count})")),
        join(0..count, " | ", |n| format!("state{n} = leader"))
    )
}

/// Snooping caches on one bus.
pub fn cache(count: usize) -> String {
    let caches = lines(0..count, |c| format!("c{c} : cache(owner = {c}, command, bus, written);"));
    format!(
        "MODULE cache(mine, command, bus, written)
VAR state : {{invalid, shared, modified}}; value : 0..7; pending : {{none, read, write}};
ASSIGN init(state) := invalid; init(pending) := none;
next(pending) := case mine : none; pending = none : {{none, read, write}}; TRUE : pending; esac;
next(state) := case command = write : mine ? modified : invalid; command = read & (mine | state = modified) : shared; TRUE : state; esac;
next(value) := case mine & command = write : written; mine & command = read : bus; TRUE : value; esac;
MODULE main
VAR owner : 0..{}; memory : 0..7; latest : 0..7; written : 0..7;\n{caches}DEFINE command := case {} esac; bus := case {} TRUE : memory; esac;
ASSIGN init(latest) := memory; next(latest) := command = write ? written : latest; next(memory) := command = read ? bus : memory;
{}SPEC AG ({})\nSPEC AG (c0.pending = write -> AF c0.state = modified)\nSPEC AG EF c1.state = shared\n",
        count - 1,
        join(0..count, " ", |c| format!("owner = {c} : c{c}.pending;")),
        join(0..count, " ", |c| format!("c{c}.state = modified : c{c}.value;")),
        lines(0..count, |c| format!("FAIRNESS owner = {c}")),
        join(0..count, " & ", |c| format!("(c{c}.state != invalid -> c{c}.value = latest)"))
    )
}

/// Go-back-N over lossy queues.
pub fn window(size: usize) -> String {
    let (numbers, empty, last) = (size + 1, size + 1, size - 1);
    let queue = |name: &str, put: &str, item: &str| {
        lines(0..size, |at| {
            let behind = if at == 0 { format!("({put} ? {item} : {empty})") } else { format!("{name}[{}]", at - 1) };
            format!("init({name}[{at}]) := {empty}; next({name}[{at}]) := {behind};")
        })
    };
    format!(
        "MODULE main
IVAR lose_data : boolean; lose_ack : boolean; timeout : boolean;
VAR base : 0..{size}; sent : 0..{size}; expected : 0..{size}; data : array 0..{last} of 0..{empty}; acks : array 0..{last} of 0..{empty};
DEFINE open := (sent + {numbers} - base) mod {numbers}; sends := open < {size} & !timeout;
ASSIGN init(base) := 0; init(sent) := 0; init(expected) := 0;
next(base) := acks[{last}] < {empty} ? acks[{last}] : base;
next(sent) := case timeout | (next(base) + {numbers} - base) mod {numbers} > open : next(base); sends : (sent + 1) mod {numbers}; TRUE : sent; esac;
next(expected) := data[{last}] = expected ? (expected + 1) mod {numbers} : expected;
{}{}FAIRNESS !lose_data & !lose_ack\nSPEC AG EF (base = 0 & expected = 0)\nSPEC AG (expected = 1 -> EF base = 1)\nLTLSPEC G F expected = 0\n",
        queue("data", "sends & !lose_data", "sent"),
        queue("acks", "!lose_ack", "expected")
    )
}
