//! Random regexes over a few letters, with captures that show how each match was divided.
//!
//! The patterns on which FileCheck's matcher departs from POSIX are left out. They are listed in
//! docs/filecheck.md.

use fastrand::Rng;

use super::{Case, one_in, pick};

/// How deeply groups nest.
const DEPTH: u8 = 2;

const SETS: [&str; 22] = [
    ".",
    ".",
    ".",
    "[ab]",
    "[ab]",
    "[^a]",
    "[^b ]",
    "[a-c]",
    "[[:alpha:]]",
    "[[:space:]]",
    "[^[:lower:]]",
    "[[:upper:]1]",
    "[]a]",
    "[a-]",
    "[\\a]",
    "[[.a.]-b]",
    "[[=b=]c]",
    "[[.hyphen.]a]",
    "[[:punct:][:digit:]]",
    "[a&&b]",
    "[^]]",
    "[[:alnum:]_]",
];
const ODD_ATOMS: [&str; 10] = ["\\d", "\\.", "\\a", "()", "{", "{,2}", "]", " ", "A", "\\n"];
const ANCHORS: &[&str] = &["^", "^", "$", "$", "[[:<:]][abc]", "[[:>:]][^abcd1]"];
const REPEATS: &[&str] = &["(a|b)\\1", "([ab]*)\\1", "(.)(b?)\\2\\1", "\\1"];
const BROKEN: [&str; 20] = [
    "(",
    ")",
    "|",
    "*",
    "a*?",
    "(?:a)",
    "[",
    "[b-a]",
    "a{2,1}",
    "a{1",
    "a{256}",
    "\\",
    "[[:word:]]",
    "^*",
    "a{0}",
    "[[.ab.]]",
    "(|a)",
    "[a-c-e]",
    "a{1,x}",
    "{1}",
];

pub(super) fn case(rng: &mut Rng) -> Case {
    let letters = [
        "a", "a", "a", "a", "a", "b", "b", "b", "b", "c", "c", "A", "B", " ", "\n", "1", "-", "d",
    ];
    let mut case = Case {
        input: (0..rng.usize(3..30)).map(|_| pick(rng, &letters)).collect(),
        ..Case::default()
    };
    let style = Style {
        special: if rng.bool() { ANCHORS } else { REPEATS },
        empty_branches: rng.bool(),
    };
    let lead = if style.empty_branches {
        pick(rng, &["a", "b", "{{.}}"])
    } else {
        ""
    };
    let mut defined = Vec::new();
    let mut pattern = lead.to_owned();
    for name in ["A", "B", "C", "D"].into_iter().take(rng.usize(1..5)) {
        pattern += &match rng.u8(..10) {
            0 => pick(rng, &["a", "b", "ab", " "]).to_owned(),
            1..4 if style.special == REPEATS && !defined.is_empty() => {
                format!("[[{}]]", pick(rng, &defined))
            }
            1..5 => format!("{{{{{}}}}}", style.alternatives(rng, DEPTH)),
            _ => {
                defined.push(name);
                format!("[[{name}:{}]]", style.alternatives(rng, DEPTH))
            }
        };
    }
    case.check = format!(
        "CHECK{}: {pattern}\n",
        pick(rng, &["", "", "", "", "", "-COUNT-2", "-NOT"])
    );
    if !defined.is_empty() && one_in(rng, 3) {
        case.check += &format!(
            "CHECK: {lead}[[{}]]{{{{{}}}}}\n",
            pick(rng, &defined),
            style.alternatives(rng, DEPTH)
        );
    }
    case.sometimes(rng, &[("--ignore-case", 6), ("--match-full-lines", 20)]);
    case.trace();
    case
}

struct Style {
    special: &'static [&'static str],
    /// Whether an alternative or a group may match nothing.
    empty_branches: bool,
}

impl Style {
    fn alternatives(&self, rng: &mut Rng, depth: u8) -> String {
        let count = if one_in(rng, 5) { rng.usize(2..4) } else { 1 };
        let needs_letter = !self.empty_branches && (count > 1 || depth < DEPTH);
        let mut branch = || {
            let lead = if needs_letter {
                pick(rng, &["a", "b", ".", "[ab]+"])
            } else {
                ""
            };
            let pieces = rng.usize(1..3) - usize::from(needs_letter);
            (0..pieces).fold(lead.to_owned(), |branch, _| {
                branch + &self.piece(rng, depth)
            })
        };
        let regex = (0..count).map(|_| branch()).collect::<Vec<_>>().join("|");
        // A brace at the end would join the closing pair.
        if regex.ends_with('}') {
            regex + "()"
        } else {
            regex
        }
    }

    fn piece(&self, rng: &mut Rng, depth: u8) -> String {
        let atom = match rng.u8(..100) {
            0 => return pick(rng, &BROKEN).to_owned(),
            1..5 => return pick(rng, &ODD_ATOMS).to_owned(),
            5..10 if self.special == ANCHORS => return pick(rng, ANCHORS).to_owned(),
            5..8 => pick(rng, REPEATS).to_owned(),
            10..28 if depth > 0 => format!("({})", self.alternatives(rng, depth - 1)),
            28..55 => pick(rng, &SETS).to_owned(),
            _ => pick(rng, &["a", "a", "b", "b", "c"]).to_owned(),
        };
        let repeats = [
            "", "", "", "", "*", "*", "*", "+", "?", "?", "?", "{2}", "{0,2}", "{1,3}", "{2,}",
        ];
        let has_anchor = atom.replace("[^", "").contains(['^', '$']);
        atom + pick(rng, if has_anchor { &repeats[..11] } else { &repeats })
    }
}
