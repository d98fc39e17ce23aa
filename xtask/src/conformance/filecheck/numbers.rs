//! Numeric variables: formats, expressions and their mistakes, on an input computed beside them.

use fastrand::Rng;

use super::{Case, one_in, pick};

const NAMES: [&str; 4] = ["N", "M", "$G", "k_2"];
const FORMATS: [&str; 12] = [
    "", "", "", "%u", "%d", "%d", "%x", "%X", "%#x", "%.3u", "%.3d", "%#.4X",
];
const BROKEN: [&str; 40] = [
    "N+",
    "N*2",
    "add(N)",
    "add(N,1,2)",
    "pow(N,2)",
    "(N",
    "N)",
    "%y,N",
    "%#u,N",
    "%.x,N",
    "x,N",
    "==",
    "N:==",
    "<N",
    "@FOO",
    "@LINE:",
    "1N:",
    "N M:",
    "add(,1)",
    "add(1,)",
    "()",
    "div(1,0)",
    "0-1",
    "0x",
    "09",
    "N 1",
    "%u x,N",
    "%.2,",
    "%,N",
    "$",
    "-N",
    "+1",
    "1--1",
    "A:",
    "A+1",
    "Z:Z",
    "add()",
    "min(1,2",
    "%.300u,",
    "0b12",
];

struct Variable {
    name: &'static str,
    format: &'static str,
    value: i128,
}

pub(super) fn case(rng: &mut Rng) -> Case {
    let mut case = Case::default();
    let mut known: Vec<Variable> = Vec::new();
    if one_in(rng, 3) {
        let (format, value) = (pick(rng, &FORMATS), rng.i128(0..300));
        case.args.push(format!("-D#{}M={value}", specifier(format)));
        known.push(Variable {
            name: "M",
            format,
            value,
        });
    }
    for line in 1..=rng.i128(1..6) {
        if one_in(rng, 7) {
            case.check += &format!("CHECK-LABEL: part{line}\n");
            case.input += &format!("part{line}\n");
            continue;
        }
        case.check += "CHECK: at";
        case.input += "at";
        let mut defined = Vec::new();
        for _ in 0..rng.usize(1..3) {
            let (block, text) = block(rng, &known, line, &mut defined);
            case.check += &format!(" {block}");
            case.input += &format!(" {text}");
        }
        known.retain(|old| defined.iter().all(|new| new.name != old.name));
        known.extend(defined);
        case.check += pick(rng, &["\n", ";\n"]);
        case.input += ";\n";
    }
    case.sometimes(
        rng,
        &[
            ("--enable-var-scope", 4),
            ("-DA=7", 8),
            ("-D#$G=M+1", 15),
            ("--implicit-check-not=[[#@LINE]];", 30),
        ],
    );
    case.trace();
    case
}

fn specifier(format: &str) -> String {
    if format.is_empty() {
        String::new()
    } else {
        format!("{format},")
    }
}

/// A block, and the input that should satisfy it.
fn block(
    rng: &mut Rng,
    known: &[Variable],
    line: i128,
    defined: &mut Vec<Variable>,
) -> (String, String) {
    let name = pick(rng, &NAMES);
    let earlier = known
        .iter()
        .find(|variable| variable.name == name)
        .filter(|_| !one_in(rng, 10));
    let format = earlier.map_or_else(|| pick(rng, &FORMATS), |variable| variable.format);
    let prefix = specifier(format) + pick(rng, &["", "", " "]);
    let (block, value) = match rng.u8(..24) {
        0 => return (format!("[[#{}]]", pick(rng, &BROKEN)), "1".to_owned()),
        1 => {
            let (offset, value) = [
                ("", 0),
                ("+1", 1),
                ("-1", -1),
                ("+010", 10),
                ("+-1", -1),
                ("+N", 0),
                (" + 1", 1),
                ("+1+1", 2),
            ][rng.usize(..8)];
            return (format!("[[@LINE{offset}]]"), (line + value).to_string());
        }
        2 => (prefix, number(rng, format)),
        3..11 => {
            let value = number(rng, format);
            defined.push(Variable {
                name,
                format,
                value,
            });
            (format!("{prefix}{name}:"), value)
        }
        11..14 => {
            let (text, value) = expression(rng, known, line, 2);
            defined.push(Variable {
                name,
                format,
                value,
            });
            (
                format!("{prefix}{name}:{}{text}", pick(rng, &["", " == ", "=="])),
                value,
            )
        }
        14..17 if !known.is_empty() => {
            let variable = &known[rng.usize(..known.len())];
            let other = pick(rng, &["1", "1", "1", "N"]);
            return (
                format!("[[#{}+{other}]]", variable.name),
                write(variable.value.wrapping_add(1), variable.format),
            );
        }
        _ => {
            let (text, value) = expression(rng, known, line, 2);
            (prefix + &text, value)
        }
    };
    let written_as = if one_in(rng, 20) {
        pick(rng, &FORMATS)
    } else {
        format
    };
    (
        format!("[[#{block}]]"),
        write(value.wrapping_add(i128::from(one_in(rng, 25))), written_as),
    )
}

fn number(rng: &mut Rng, format: &str) -> i128 {
    let magnitude = match rng.u8(..10) {
        0 => i128::from(u64::MAX) + rng.i128(-1..2),
        1 => rng.i128(0..1 << 100),
        _ => rng.i128(0..2000),
    };
    if format.ends_with('d') && rng.bool() {
        -magnitude
    } else {
        magnitude
    }
}

fn write(value: i128, format: &str) -> String {
    let width = format
        .chars()
        .find_map(|digit| digit.to_digit(10))
        .unwrap_or(0) as usize;
    let sign = if value < 0 { "-" } else { "" };
    let (prefix, magnitude) = (
        if format.contains('#') { "0x" } else { "" },
        value.unsigned_abs(),
    );
    match format.chars().last() {
        Some('x') => format!("{sign}{prefix}{magnitude:0width$x}"),
        Some('X') => format!("{sign}{prefix}{magnitude:0width$X}"),
        _ => format!("{sign}{magnitude:0width$}"),
    }
}

fn expression(rng: &mut Rng, known: &[Variable], line: i128, depth: u8) -> (String, i128) {
    if depth == 0 || one_in(rng, 3) {
        let value = rng.i128(0..40);
        return match rng.u8(..14) {
            0 => ("@LINE".to_owned(), line),
            1 => (format!("{value:#x}"), value),
            2 => (format!("0{value:o}"), value),
            3 => (format!("{value:#b}"), value),
            4 => (format!("-{value}"), -value),
            5 => (u64::MAX.to_string(), u64::MAX.into()),
            6..11 if !known.is_empty() => {
                let variable = &known[rng.usize(..known.len())];
                (variable.name.to_owned(), variable.value)
            }
            _ => (value.to_string(), value),
        };
    }
    let ((left, a), (right, b)) = (
        expression(rng, known, line, depth - 1),
        expression(rng, known, line, depth - 1),
    );
    let gap = pick(rng, &["", " "]);
    let call = |name: &str, value: i128| (format!("{name}({left},{gap}{right})"), value);
    match rng.u8(..9) {
        0 => call("add", a.wrapping_add(b)),
        1 => call("sub", a.wrapping_sub(b)),
        2 => call("mul", a.wrapping_mul(b)),
        3 => call("div", a.checked_div(b).unwrap_or(0)),
        4 => call("min", a.min(b)),
        5 => call("max", a.max(b)),
        6 => (
            format!("{left}{gap}-{gap}({gap}{right})"),
            a.wrapping_sub(b),
        ),
        _ => (format!("{left}{gap}+{gap}{right}"), a.wrapping_add(b)),
    }
}
