//! Word-level designs, as translators from Verilog write them.

use super::{join, lines, pairs};

/// A ring buffer, with a monitor that follows one item through it. With `slack` 1 it accepts an item too many.
fn ring_buffer(depth: usize, width: usize, slack: usize) -> String {
    let (last, most) = (depth - 1, depth + slack);
    let cells = lines(0..depth, |at| format!("next(cell[{at}]) := puts & tail = {at} ? item : cell[{at}];"));
    format!(
        "MODULE main
IVAR push : boolean; pop : boolean; follow : boolean; item : unsigned word[{width}];
VAR cell : array 0..{last} of unsigned word[{width}]; head : 0..{last}; tail : 0..{last}; used : 0..{most};
  following : boolean; place : 0..{last}; copy : unsigned word[{width}];
DEFINE puts := push & used < {most}; takes := pop & used > 0; starts := puts & follow & !following;
ASSIGN init(head) := 0; init(tail) := 0; init(used) := 0; init(following) := FALSE;
next(head) := takes ? (head + 1) mod {depth} : head; next(tail) := puts ? (tail + 1) mod {depth} : tail;
next(used) := used + toint(puts) - toint(takes);
next(following) := starts | following & !(takes & head = place); next(place) := starts ? tail : place; next(copy) := starts ? item : copy;
{cells}INVARSPEC following & head = place -> cell[head] = copy\n"
    )
}

pub fn fifo(depth: usize) -> String {
    ring_buffer(depth, 4, 0) + "SPEC AG EF used = 0\n"
}

pub fn fifo_data(depth: usize) -> String {
    ring_buffer(depth, 16, 0)
}

pub fn fifo_bug(depth: usize) -> String {
    ring_buffer(depth, 32, 1)
}

/// Shift and add, against the product.
pub fn multiplier(width: usize) -> String {
    let double = width * 2;
    format!(
        "MODULE main
IVAR start : boolean; x : unsigned word[{width}]; y : unsigned word[{width}];
VAR a : unsigned word[{width}]; b : unsigned word[{width}]; rest : unsigned word[{width}]; shifted : unsigned word[{double}]; sum : unsigned word[{double}];
DEFINE done := rest = 0ud{width}_0; load := start & done;
INIT a = 0ud{width}_0 & b = 0ud{width}_0 & done & shifted = 0ud{double}_0 & sum = 0ud{double}_0
TRANS next(a) = (load ? x : a) & next(b) = (load ? y : b) & next(rest) = (load ? y : rest >> 1)
  & next(shifted) = (load ? extend(x, {width}) : done ? shifted : shifted << 1)
  & next(sum) = (load ? 0ud{double}_0 : bool(rest[0:0]) ? sum + shifted : sum)
INVARSPEC done -> sum = extend(a, {width}) * extend(b, {width})\n"
    )
}

/// A round-robin arbiter with a one-hot pointer, in flat single-bit form.
fn round_robin(clients: usize) -> String {
    let before = |c: usize| (c + clients - 1) % clients;
    format!(
        "MODULE main\nIVAR\n{}VAR\n{}INIT {}\nTRANS {}\n",
        lines(0..clients, |c| format!("ask{c} : boolean;")),
        ["wants", "token", "grant"].map(|name| lines(0..clients, |c| format!("{name}{c} : boolean;"))).concat(),
        join(0..clients, " & ", |c| format!("!wants{c} & !grant{c} & {}token{c}", if c == 0 { "" } else { "!" })),
        join(0..clients, "\n  & ", |c| {
            format!(
                "(next(wants{c}) <-> (ask{c} | wants{c}) & !grant{c}) & (next(grant{c}) <-> token{c} & wants{c} & !grant{c}) \
                 & (next(token{c}) <-> token{c} & wants{c} & !grant{c} | token{0} & (!wants{0} | grant{0}))",
                before(c)
            )
        })
    )
}

pub fn arbiter_mutex(clients: usize) -> String {
    round_robin(clients)
        + &format!("INVARSPEC {}\n", join(pairs(clients), " & ", |(a, b)| format!("!(grant{a} & grant{b})")))
}

pub fn arbiter(clients: usize) -> String {
    arbiter_mutex(clients) + &lines((0..clients).step_by(5), |c| format!("LTLSPEC G (wants{c} -> F grant{c})"))
}

/// Four registers behind a write stage with forwarding, beside a copy that writes at once.
pub fn bypass(width: usize) -> String {
    let word = format!("unsigned word[{width}]");
    let registers = lines(0..4, |r| {
        format!(
            "init(file[{r}]) := 0ud{width}_0; init(ideal[{r}]) := 0ud{width}_0; next(file[{r}]) := valid & target = {r} ? result : file[{r}];
next(ideal[{r}]) := issue & into = {r} ? (load ? data : ideal[left] xor ideal[right]) : ideal[{r}];"
        )
    });
    format!(
        "MODULE main
IVAR issue : boolean; load : boolean; left : 0..3; right : 0..3; into : 0..3; data : {word};
VAR file : array 0..3 of {word}; ideal : array 0..3 of {word}; valid : boolean; target : 0..3; result : {word};
DEFINE a := valid & target = left ? result : file[left]; b := valid & target = right ? result : file[right];
ASSIGN init(valid) := FALSE; next(valid) := issue; next(target) := into; next(result) := load ? data : a xor b;
{registers}INVARSPEC !valid -> file[0] = ideal[0]\n"
    )
}

pub fn pipeline(width: usize) -> String {
    bypass(width) + "SPEC AG EF file[1] = file[2]\n"
}

/// A counter, and its Gray code in a register of its own.
pub fn gray(width: usize) -> String {
    format!(
        "MODULE main\nIVAR step : boolean;\nVAR binary : unsigned word[{width}]; code : unsigned word[{width}]; before : unsigned word[{width}];
DEFINE following := step ? binary + 0ud{width}_1 : binary; change := code xor before;
ASSIGN init(binary) := 0ud{width}_0; init(code) := 0ud{width}_0; init(before) := 0ud{width}_0;
next(binary) := following; next(code) := following xor (following >> 1); next(before) := code;
INVARSPEC (change & (change - 0ud{width}_1)) = 0ud{width}_0\n"
    )
}

/// Flow control by credits: the buffer never holds more than was granted.
pub fn credits(width: usize) -> String {
    let (zero, one, total) =
        (format!("0ud{width}_0"), format!("0ud{width}_1"), format!("0ud{width}_{}", (1u64 << width) - 3));
    format!(
        "MODULE main\nIVAR send : boolean; drain : boolean;\nVAR credit : unsigned word[{width}]; buffered : unsigned word[{width}];
DEFINE sends := send & credit != {zero}; drains := drain & buffered != {zero};
ASSIGN init(credit) := {total}; init(buffered) := {zero};
next(credit) := case sends & !drains : credit - {one}; drains & !sends : credit + {one}; TRUE : credit; esac;
next(buffered) := case sends & !drains : buffered + {one}; drains & !sends : buffered - {one}; TRUE : buffered; esac;
INVARSPEC buffered <= {total}\n"
    )
}

/// Two multiply-accumulate units, one of which keeps its sum inverted.
pub fn accumulators(width: usize) -> String {
    let word = format!("unsigned word[{width}]");
    format!(
        "MODULE main\nIVAR x : {word}; y : {word}; clear : boolean;\nVAR product : {word}; plain : {word}; inverted : {word};
ASSIGN init(plain) := 0ud{width}_0; init(inverted) := !0ud{width}_0; next(product) := x * y;
next(plain) := clear ? 0ud{width}_0 : plain + product; next(inverted) := clear ? !0ud{width}_0 : inverted - product;
INVARSPEC plain = !inverted\n"
    )
}

/// A lock that opens after the right key at each of many stages, where each key depends on those before.
pub fn lock(stages: usize) -> String {
    format!(
        "MODULE main\nIVAR key : unsigned word[32];\nVAR stage : 0..{stages}; secret : unsigned word[32];
DEFINE fits := (key xor (key >> 7)) = secret + 0uh32_9e3779b9;
ASSIGN init(stage) := 0; init(secret) := 0uh32_1234abcd;
next(stage) := fits ? min(stage + 1, {stages}) : 0; next(secret) := (secret[26:0] :: secret[31:27]) + key;
INVARSPEC stage < {stages}\n"
    )
}

/// A message of a given length whose two checksums both hit a target.
pub fn checksum(length: usize) -> String {
    format!(
        "MODULE main\nIVAR byte : unsigned word[8];\nVAR read : 0..{length}; low : unsigned word[16]; high : unsigned word[16];
ASSIGN init(read) := 0; init(low) := 0ud16_1; init(high) := 0ud16_0;
next(read) := min(read + 1, {length}); next(low) := low + extend(byte, 8); next(high) := high + low;
INVARSPEC !(read = {length} & low = 0ud16_3001 & high = 0ud16_40000)\n"
    )
}
