//! Controllers as course work and PLC translators write them.

use super::{join, lines, pairs};

pub fn elevator(floors: usize) -> String {
    let top = floors - 1;
    let wanted = |test: &str| join(0..floors, " | ", |f| format!("(floor {test} {f} & (hall[{f}] | car[{f}]))"));
    let buttons = lines((0..floors).flat_map(|f| [("hall", f), ("car", f)]), |(kind, f)| {
        format!(
            "init({kind}[{f}]) := FALSE; next({kind}[{f}]) := case floor = {f} & door = open : FALSE; {kind}[{f}] : TRUE; TRUE : {{FALSE, TRUE}}; esac;"
        )
    });
    let served = lines(0..floors, |f| format!("SPEC AG (hall[{f}] -> AF (floor = {f} & door = open))"));
    format!(
        "MODULE main
VAR hall : array 0..{top} of boolean; car : array 0..{top} of boolean;
  floor : 0..{top}; heading : {{up, down}}; door : {{open, closing, closed}}; moving : boolean;
DEFINE here := {}; above := {}; below := {};
ASSIGN init(floor) := 0; init(door) := closed; init(moving) := FALSE;
next(door) := case door = open : closing; door = closing : closed; here & !moving : open; TRUE : closed; esac;
next(heading) := case moving : heading; heading = up & !above : down; heading = down & !below : up; TRUE : heading; esac;
next(moving) := !moving & (door = closing | door = closed & !here) & (heading = up ? above : below);
next(floor) := case moving & heading = up & floor < {top} : floor + 1; moving & heading = down & floor > 0 : floor - 1; TRUE : floor; esac;
{buttons}{served}SPEC AG (moving -> door != open)
LTLSPEC G (car[{top}] -> F floor = {top})
LTLSPEC G F floor = 0
",
        wanted("="), wanted("<"), wanted(">")
    )
}

/// A scan cycle with a program counter: inputs are read at step 0, and each later step runs one rung.
pub fn plc_line(stations: usize) -> String {
    let last = stations * 4;
    let declare = lines(0..stations, |s| {
        format!(
            "part{s} : boolean; jam{s} : boolean; motor{s} : boolean; alarm{s} : boolean; timer{s} : 0..20; phase{s} : 0..3;"
        )
    });
    let rungs = lines(0..stations, |s| {
        let (at, downstream) = (s * 4, if s + 1 < stations { format!("!alarm{}", s + 1) } else { "TRUE".to_string() });
        format!(
            "init(motor{s}) := FALSE; init(alarm{s}) := FALSE; init(timer{s}) := 0; init(phase{s}) := 0;
next(part{s}) := pc = 0 ? {{FALSE, TRUE}} : part{s}; next(jam{s}) := pc = 0 ? {{FALSE, TRUE}} : jam{s};
next(timer{s}) := case pc != {} : timer{s}; motor{s} & jam{s} : min(timer{s} + 1, 20); TRUE : 0; esac;
next(alarm{s}) := pc = {} ? (timer{s} = 20 | alarm{s} & !reset) : alarm{s};
next(phase{s}) := case pc != {} : phase{s}; alarm{s} : 0; phase{s} = 0 & part{s} : 1; phase{s} = 1 & {downstream} : 2; phase{s} = 2 & !part{s} : 3; phase{s} = 3 : 0; TRUE : phase{s}; esac;
next(motor{s}) := pc = {} ? (phase{s} = 2 & !stop) : motor{s};",
            at + 1, at + 2, at + 3, at + 4
        )
    });
    let checks =
        lines(0..stations, |s| format!("SPEC AG (pc = 0 & alarm{s} -> !motor{s})\nSPEC AG EF (pc = 0 & motor{s})"));
    format!(
        "MODULE main\nVAR pc : 0..{last}; stop : boolean; reset : boolean;\n{declare}ASSIGN init(pc) := 0; next(pc) := (pc + 1) mod {};
next(stop) := pc = 0 ? {{FALSE, TRUE}} : stop; next(reset) := pc = 0 ? {{FALSE, TRUE}} : reset;\n{rungs}{checks}INVARSPEC !({})\n",
        last + 1,
        join(0..stations, " & ", |s| format!("alarm{s}"))
    )
}

/// Function blocks with timers, all run once per step.
pub fn plc_tanks(tanks: usize) -> String {
    let instances = lines(0..tanks, |t| {
        format!(
            "t{t} : tank(start, {});",
            if t == 0 { "FALSE".to_string() } else { format!("t{0}.fill | t{0}.busy", t - 1) }
        )
    });
    let exclusive = lines(pairs(tanks), |(a, b)| format!("INVARSPEC !(t{a}.heat & t{b}.heat & t{a}.level = 0)"));
    let cycles =
        lines(0..tanks, |t| format!("LTLSPEC G (t{t}.heat -> F t{t}.drain)\nLTLSPEC G (t{t}.drain -> O t{t}.delay.q)"));
    format!(
        "MODULE ton(run, preset)
VAR elapsed : 0..preset; DEFINE q := elapsed = preset;
ASSIGN init(elapsed) := 0; next(elapsed) := case !run : 0; q : elapsed; TRUE : elapsed + 1; esac;
MODULE tank(start, blocked)
VAR step : {{idle, filling, heating, draining}}; level : 0..12; flow : boolean; delay : ton(heat, 9);
DEFINE fill := step = filling; heat := step = heating; drain := step = draining; busy := blocked;
ASSIGN init(step) := idle; init(level) := 0;
next(step) := case step = idle & start & !blocked : filling; fill & level >= 10 : heating; heat & delay.q : draining; drain & level = 0 : idle; TRUE : step; esac;
next(level) := case fill & flow & level < 12 : level + 1; drain & level > 0 : level - 1; TRUE : level; esac;
MODULE main
VAR start : boolean;\n{instances}{exclusive}{cycles}"
    )
}

/// Periodic tasks under fixed priorities, with jitter.
pub fn scheduler(tasks: usize) -> String {
    let instances = lines(0..tasks, |t| {
        let higher = if t == 0 { "FALSE".to_string() } else { join(0..t, " | ", |h| format!("task{h}.left > 0")) };
        format!("task{t} : task({}, {}, {higher});", 9 + 4 * t, 1 + t % 3)
    });
    let checks =
        lines(0..tasks, |t| format!("INVARSPEC !(task{t}.due & task{t}.left > 1)\nSPEC AG AF task{t}.left = 0"));
    format!(
        "MODULE task(period, cost, preempted)
VAR clock : 0..period; left : 0..cost; DEFINE due := clock = period;
ASSIGN init(clock) := 0; init(left) := 0;
next(clock) := case due : {{0, 1}}; TRUE : clock + 1; esac;
next(left) := case due : {{1, cost}}; left > 0 & !preempted : left - 1; TRUE : left; esac;
MODULE main\nVAR\n{instances}{checks}"
    )
}

/// A street of traffic lights with queues between them.
pub fn crossings(count: usize) -> String {
    let instances = lines(0..count, |c| {
        format!("c{c} : crossing({});", if c == 0 { "arrives".to_string() } else { format!("c{}.passes", c - 1) })
    });
    let checks = lines(0..count, |c| {
        format!("SPEC AG (c{c}.waiting -> AF c{c}.light = side)\nLTLSPEC G (c{c}.queue = 5 -> F c{c}.queue < 5)")
    });
    format!(
        "MODULE crossing(arrives)
VAR light : {{street, amber, side, clear}}; timer : 0..5; queue : 0..5; waiting : boolean;
DEFINE passes := light = street & queue > 0;
ASSIGN init(light) := street; init(timer) := 0; init(queue) := 0; init(waiting) := FALSE;
next(light) := case light = street & timer = 5 & waiting : amber; light = amber : side; light = side & timer >= 2 : clear; light = clear : street; TRUE : light; esac;
next(timer) := next(light) != light ? 0 : min(timer + 1, 5);
next(queue) := max(0, min(5, queue + toint(arrives) - toint(passes)));
next(waiting) := case light = side : FALSE; waiting : TRUE; TRUE : {{FALSE, TRUE}}; esac;
MODULE main\nVAR arrives : boolean;\n{instances}{checks}"
    )
}
