//! Makes small random changes to MLIR text, most of which still parse.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

/// Each group is a kind of token, which is replaced by others of its kind.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"%[[:word:].$]+(?:#[0-9]+)?",
        r"@[[:word:].$]+",
        r"\^[[:word:]]+",
        r"(?:vector|memref|tensor)<(?:[^<>\n]|<[^<>\n]*>)*>|!llvm\.ptr|(?:[su]?i\d+|b?f\d+|index)(?-u:\b)",
        r#""[^"\n]*""#,
        r"[a-z]+\.[a-z_.0-9]+",
        r"[A-Za-z_][[:word:]]*",
        r"\d+(?:\.\d+(?:e[-+]\d+)?)?",
        r"->|\S",
    ];
    Regex::new(&kinds.map(|kind| format!("({kind})")).join("|")).unwrap()
});
const TYPE: usize = 4;
const PART_OF_TYPE: &str = r"\[\d+\]x|\d+x|\?x|[su]?i\d+|b?f\d+|index|\d+|\?";
const DIMENSIONS: &[&str] = &["", "1x", "2x", "4x", "8x", "?x", "[4]x", "2x4x", "0x", "*x"];
const SCALARS: &[&str] = &[
    "i1", "i8", "i32", "i64", "ui8", "si32", "index", "f16", "f32", "f64", "bf16",
];
const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "4",
    "8",
    "-1",
    "-2",
    "300",
    "1.5",
    "?",
    "4294967296",
];

/// The longest piece that is mutated whole.
const LONGEST_SEED: usize = 1500;

type Token = (usize, Range<usize>);

fn tokens(text: &str) -> Vec<Token> {
    let token = |found: regex::Captures| {
        (1..found.len()).find_map(|kind| Some((kind, found.get(kind)?.range())))
    };
    TOKEN.captures_iter(text).filter_map(token).collect()
}

/// A long piece gives a seed for each function in it, with all else that is at its top level.
pub fn seeds(text: &str) -> Vec<String> {
    let (mut items, mut open) = (Vec::<String>::new(), 0);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        match items.last_mut() {
            Some(item) if open > 0 || line.starts_with([' ', '{']) => *item += &format!("{line}\n"),
            _ => items.push(format!("{line}\n")),
        }
        open += line.matches(['{', '(']).count() as i32 - line.matches(['}', ')']).count() as i32;
    }
    let (functions, others): (Vec<_>, Vec<_>) = items.iter().partition(|item| {
        item.contains(".func ") && item.ends_with("}\n") && item.lines().count() > 1
    });
    if text.len() <= LONGEST_SEED || functions.is_empty() {
        return vec![items.concat()];
    }
    let shared: String = others.into_iter().map(String::as_str).collect();
    functions
        .into_iter()
        .map(|function| format!("{shared}{function}"))
        .collect()
}

pub struct Mutator<'s> {
    seeds: &'s [(&'s str, Vec<Token>)],
    /// Every token of every seed, by kind.
    pool: BTreeMap<usize, Vec<&'s str>>,
    part_of_type: Regex,
    random: Rng,
}

pub fn mutants(seeds: &[String], count: usize, seed: u64) -> Vec<String> {
    let seeds: Vec<_> = seeds
        .iter()
        .map(|text| (text.as_str(), tokens(text)))
        .filter(|seed| !seed.1.is_empty())
        .collect();
    let mut pool: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (text, tokens) in &seeds {
        tokens
            .iter()
            .for_each(|(kind, range)| pool.entry(*kind).or_default().push(&text[range.clone()]));
    }
    let mut mutator = Mutator {
        seeds: &seeds,
        pool,
        part_of_type: Regex::new(PART_OF_TYPE).unwrap(),
        random: Rng::with_seed(seed),
    };
    let mut seen = std::collections::BTreeSet::new();
    let attempts = (0..count * 20)
        .filter(|_| !seeds.is_empty())
        .filter_map(|_| mutator.mutant());
    attempts
        .filter(|mutant| seen.insert(mutant.clone()))
        .take(count)
        .collect()
}

impl Mutator<'_> {
    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.random.usize(..items.len())]
    }

    fn mutant(&mut self) -> Option<String> {
        let (text, tokens) = self.pick(self.seeds);
        let (kind, range) = self.pick(tokens).clone();
        let with = |new: &str| [&text[..range.start], new, &text[range.end..]].concat();
        let own: Vec<_> = tokens
            .iter()
            .filter(|token| token.0 == kind)
            .map(|token| &text[token.1.clone()])
            .collect();
        let old = &text[range.clone()];
        let mutant = match self.random.u32(..20) {
            0 => with(""),
            1 => with(&format!("{old}, {old}")),
            2..=4 => self.move_lines(text),
            5..=7 => with(self.pick::<&str>(&own)),
            8..=9 => with(self.pool[&kind][self.random.usize(..self.pool[&kind].len())]),
            10..=12 if old.starts_with(|c: char| c.is_ascii_digit()) => {
                with(self.pick::<&str>(NUMBERS))
            }
            // A type that changes everywhere still parses, and so reaches the verifier.
            _ => {
                let types: Vec<_> = tokens.iter().filter(|token| token.0 == TYPE).collect();
                let old = &text[self.random.choice(types)?.1.clone()];
                let new = self.changed_type(old)?;
                if self.random.u32(..4) == 0 {
                    text.replacen(old, &new, 2)
                } else {
                    text.replace(old, &new)
                }
            }
        };
        (mutant != *text).then_some(mutant)
    }

    fn changed_type(&mut self, old: &str) -> Option<String> {
        if self.random.u32(..4) == 0 {
            return self
                .random
                .choice(&self.pool[&TYPE])
                .map(|&other| other.to_owned());
        }
        let part = self
            .random
            .choice(self.part_of_type.find_iter(old).collect::<Vec<_>>())?;
        let choices = match part.as_str().as_bytes() {
            [b'a'..=b'z', ..] => SCALARS,
            [.., b'x'] => DIMENSIONS,
            _ => NUMBERS,
        };
        Some(
            [
                &old[..part.start()],
                self.pick::<&str>(choices),
                &old[part.end()..],
            ]
            .concat(),
        )
    }

    fn move_lines(&mut self, text: &str) -> String {
        let mut lines: Vec<_> = text.lines().collect();
        let (first, second) = (
            self.random.usize(..lines.len()),
            self.random.usize(..lines.len()),
        );
        match self.random.u32(..3) {
            0 => _ = lines.remove(first),
            1 => lines.insert(first, lines[second]),
            _ => lines.swap(first, second),
        }
        lines.join("\n") + "\n"
    }
}
