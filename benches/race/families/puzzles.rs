//! Puzzles and planning problems, whose solution is a counterexample.

use super::{join, lines};

/// The sliding puzzle, with one variable per cell.
pub fn slide(side: usize) -> String {
    let cells = side * side;
    let rules = lines(0..cells, |at| {
        let (row, column) = (at / side, at % side);
        let near = [
            (row > 0, "up", "down", at.wrapping_sub(side)),
            (row + 1 < side, "down", "up", at + side),
            (column > 0, "left", "right", at.wrapping_sub(1)),
            (column + 1 < side, "right", "left", at + 1),
        ];
        let arms = join(near.into_iter().filter(|found| found.0), " ", |(_, away, here, other)| {
            format!("tile[{at}] = 0 & move = {away} : tile[{other}]; tile[{other}] = 0 & move = {here} : 0;")
        });
        format!("init(tile[{at}]) := {}; next(tile[{at}]) := case {arms} TRUE : tile[{at}]; esac;", cells - 1 - at)
    });
    let solved = join(0..cells, " & ", |at| format!("tile[{at}] = {at}"));
    format!(
        "MODULE main\nVAR move : {{up, down, left, right}}; tile : array 0..{0} of 0..{0};\nASSIGN\n{rules}LTLSPEC !F ({solved})\n",
        cells - 1
    )
}

pub fn hanoi(discs: usize) -> String {
    let rules = lines(0..discs, |d| {
        let clear: String = (0..d).map(|smaller| format!(" & peg[{smaller}] != from & peg[{smaller}] != to")).collect();
        format!("init(peg[{d}]) := 0; next(peg[{d}]) := peg[{d}] = from{clear} ? to : peg[{d}];")
    });
    let solved = join(0..discs, " & ", |d| format!("peg[{d}] = 2"));
    format!(
        "MODULE main\nVAR from : 0..2; to : 0..2; peg : array 0..{} of 0..2;\nASSIGN\n{rules}SPEC AG !({solved})\n",
        discs - 1
    )
}

/// Pushing boxes on a board with one variable per square.
pub fn warehouse(side: usize) -> String {
    let size = side as i64;
    let is_floor = |row: i64, column: i64| {
        (0..size).contains(&row) && (0..size).contains(&column) && (row % 3, column % 3) != (2, 2)
    };
    let squares: Vec<(i64, i64)> = (0..size)
        .flat_map(|row| (0..size).map(move |column| (row, column)))
        .filter(|&(row, column)| is_floor(row, column))
        .collect();
    let rules = lines(&squares, |&(row, column)| {
        let arms = join([("u", -1, 0), ("d", 1, 0), ("l", 0, -1), ("r", 0, 1)], " ", |(way, down, right)| {
            let is = |steps: i64, what: &str| {
                let (row, column) = (row + steps * down, column + steps * right);
                if is_floor(row, column) { format!("s{row}_{column} = {what}") } else { "FALSE".to_string() }
            };
            let (free_ahead, pushed) = (is(1, "free"), format!("{} & {}", is(1, "box"), is(2, "free")));
            format!(
                "move = {way} & {} & ({free_ahead} | {pushed}) : free; move = {way} & {} & ({} | {free_ahead}) : keeper; move = {way} & {} & {} & {} : box;",
                is(0, "keeper"),
                is(-1, "keeper"),
                is(0, "free"),
                is(-2, "keeper"),
                is(-1, "box"),
                is(0, "free")
            )
        });
        let start = if (row, column) == (0, 0) {
            "keeper"
        } else if [(1, 1), (3, 3), (1, 4)].contains(&(row, column)) {
            "box"
        } else {
            "free"
        };
        format!("init(s{row}_{column}) := {start}; next(s{row}_{column}) := case {arms} TRUE : s{row}_{column}; esac;")
    });
    let (last, declared) =
        (side - 1, lines(&squares, |(row, column)| format!("s{row}_{column} : {{free, box, keeper}};")));
    format!(
        "MODULE main\nVAR move : {{u, d, l, r}};\n{declared}ASSIGN\n{rules}LTLSPEC !F (s{last}_{last} = box & s0_{last} = box & s{last}_0 = box)\n"
    )
}

/// A knight that may not visit a square twice.
pub fn knight(side: usize) -> String {
    let last = side - 1;
    let squares = || (0..side).flat_map(|row| (0..side).map(move |column| (row, column)));
    let jumps = join(
        [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1), (0, 0)],
        " | ",
        |(down, right)| format!("(next(row) = row + {down} & next(column) = column + {right})"),
    );
    let marks = lines(squares(), |(r, c)| {
        format!(
            "init(seen[{r}][{c}]) := {}; next(seen[{r}][{c}]) := seen[{r}][{c}] | next(row) = {r} & next(column) = {c};",
            if r + c == 0 { "TRUE" } else { "FALSE" }
        )
    });
    let fresh = lines(squares(), |(r, c)| {
        format!("TRANS next(row) = {r} & next(column) = {c} -> !seen[{r}][{c}] | row = {r} & column = {c}")
    });
    format!(
        "MODULE main\nVAR row : 0..{last}; column : 0..{last}; seen : array 0..{last} of array 0..{last} of boolean;
INIT row = 0 & column = 0\nTRANS {jumps}\n{fresh}ASSIGN\n{marks}INVARSPEC !({})\n",
        join(squares(), " & ", |(r, c)| format!("seen[{r}][{c}]"))
    )
}

/// People of different speeds cross a river in pairs, against the clock.
pub fn ferry(people: usize) -> String {
    let (last, limit) = (people - 1, people * 8);
    let slowest = join((0..people).rev(), " ", |p| format!("first = {p} | second = {p} : {};", 1 + p));
    let rules = lines(0..people, |p| {
        format!(
            "init(across[{p}]) := FALSE; next(across[{p}]) := goes & (first = {p} | second = {p}) ? !boat : across[{p}];"
        )
    });
    format!(
        "MODULE main\nVAR first : 0..{last}; second : 0..{last}; across : array 0..{last} of boolean; boat : boolean; time : 0..{limit};
DEFINE cost := case {slowest} esac; goes := across[first] = boat & across[second] = boat & time + cost <= {limit};
ASSIGN init(boat) := FALSE; init(time) := 0; next(boat) := boat xor goes; next(time) := goes ? time + cost : time;\n{rules}SPEC !EF ({})\n",
        join(0..people, " & ", |p| format!("across[{p}]"))
    )
}
