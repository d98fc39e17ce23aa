//! Small random edits of a test, in any language.
//!
//! Those of `structure` and `types` keep the syntax, and so reach past the parser. Those of
//! `tokens` often break it.

mod structure;
mod tokens;
mod types;

use std::collections::BTreeSet;
use std::ops::Deref;

use fastrand::Rng;

use super::outline::Outline;
use super::tokens::{Class, Span, Token, apply, lines};

/// An edit may not take an input past this size, unless it was already larger.
const MAX_SIZE: usize = 64 << 10;
/// The longest test that is mutated whole.
const LONGEST_SEED: usize = 1500;
/// How often an edit falls on the statement in focus.
const FOCUSED_SHARE: f32 = 0.85;

type Mutation = fn(&mut Rng, &Source<'_>, &Source<'_>) -> Option<Vec<u8>>;

/// Each mutation with its weight.
const MUTATIONS: [(u8, Mutation); 16] = [
    (18, types::retype),
    (16, types::retype_operand),
    (12, structure::edit_list),
    (10, structure::edit_clause),
    (12, structure::edit_statement),
    (10, structure::edit_region),
    (10, tokens::change_number),
    (8, tokens::swap_keyword),
    (4, tokens::replace_token),
    (2, tokens::use_hint),
    (10, structure::add_attribute),
    (3, tokens::edit_group),
    (3, tokens::edit_tokens),
    (1, tokens::edit_lines),
    (1, tokens::join),
    (1, tokens::corrupt),
];

/// A text to edit or to borrow from, and the statement in it that matters most.
#[derive(Clone)]
pub(super) struct Source<'a> {
    outline: &'a Outline,
    focus: Span,
    /// Words that are worth trying in it.
    hints: &'a [String],
}

impl Deref for Source<'_> {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        self.outline
    }
}

/// Something with a place in a text.
trait Placed {
    fn start(&self) -> usize;
}

impl Placed for Span {
    fn start(&self) -> usize {
        self.start
    }
}

impl Placed for Token {
    fn start(&self) -> usize {
        self.range.start
    }
}

impl Placed for Vec<Span> {
    fn start(&self) -> usize {
        self[0].start
    }
}

impl<'a> Source<'a> {
    /// Its focus is the statement around the byte `at`, or else a random one.
    pub(super) fn new(
        rng: &mut Rng,
        outline: &'a Outline,
        at: Option<usize>,
        hints: &'a [String],
    ) -> Self {
        let around = at.and_then(|at| outline.statements_around(&(at..at)).next());
        // One with many terms has more to get wrong, unless it is only a function around others.
        let interest = |statement: &&Span| {
            let is_outer = outline.statements_around(statement).nth(1).is_none();
            let is_function =
                is_outer && outline.at(statement).ends_with(b"}") && outline.blocks.len() > 1;
            if is_function {
                0
            } else {
                outline.outer_terms(statement).take(4).count()
            }
        };
        let focus = around.or_else(|| {
            (0..3)
                .filter_map(|_| rng.choice(&outline.statements))
                .max_by_key(interest)
        });
        Self {
            outline,
            focus: focus.cloned().unwrap_or_default(),
            hints,
        }
    }

    /// What the statement in focus does.
    pub(super) fn verb(&self) -> Option<&'a [u8]> {
        self.outline.verb_of(&self.focus)
    }

    /// Whether it is written as MLIR and LLVM's IR are.
    fn is_ir(&self) -> bool {
        self.text.contains(&b'%') || self.text.contains(&b'@')
    }

    /// The part of the focus before its first block.
    fn head(&self) -> Span {
        let first = self.inner_blocks().first().map(Placed::start);
        self.focus.start..first.unwrap_or(self.focus.end)
    }

    /// The blocks in the focus, which may itself start one.
    fn inner_blocks(&self) -> &[Vec<Span>] {
        Self::within(
            &self.blocks[1..],
            &(self.focus.end.min(self.focus.start + 1)..self.focus.end),
        )
    }

    /// Those of `items` that start in `span`.
    fn within<'i, T: Placed>(items: &'i [T], span: &Span) -> &'i [T] {
        let index = |offset| items.partition_point(|item| item.start() < offset);
        &items[index(span.start)..index(span.end)]
    }

    /// One of `items` that passes `test`, most often from the focus.
    fn pick_near<'i, T: Placed>(
        &self,
        rng: &mut Rng,
        items: &'i [T],
        test: impl Fn(&T) -> bool,
    ) -> Option<&'i T> {
        let is_anywhere = rng.f32() > FOCUSED_SHARE;
        let items = if is_anywhere {
            items
        } else {
            Self::within(items, &self.head())
        };
        rng.choice(Vec::from_iter(items.iter().filter(|it| test(it))))
    }

    /// The same, and from anywhere if the focus has none.
    fn pick<'i, T: Placed>(
        &self,
        rng: &mut Rng,
        items: &'i [T],
        test: impl Fn(&T) -> bool,
    ) -> Option<&'i T> {
        let near = self.pick_near(rng, items, &test);
        near.or_else(|| rng.choice(Vec::from_iter(items.iter().filter(|it| test(it)))))
    }

    fn token(&self, rng: &mut Rng) -> Option<&Token> {
        self.pick(rng, &self.tokens, |_| true)
    }

    fn token_where(&self, rng: &mut Rng, test: impl Fn(Class, &[u8]) -> bool) -> Option<Span> {
        let token = self.pick(rng, &self.tokens, |it| test(it.class, self.at(&it.range)));
        token.map(|token| token.range.clone())
    }

    /// A few tokens in a row.
    fn phrase(&self, rng: &mut Rng) -> Option<Span> {
        let start = self.token(rng)?.range.start;
        let rest = self.tokens_in(&(start..self.text.len()));
        Some(start..rest[rng.usize(..rest.len().min(4))].range.end)
    }

    fn line(&self, rng: &mut Rng) -> Option<Span> {
        rng.choice(lines(&self.text))
    }

    fn group(&self, rng: &mut Rng) -> Option<Span> {
        self.pick(rng, &self.groups, |_| true).cloned()
    }

    fn with(&self, span: Span, replacement: &[u8]) -> Option<Vec<u8>> {
        apply(&self.text, vec![(span, replacement.to_vec())])
    }

    fn swapped(&self, one: Span, other: Span) -> Option<Vec<u8>> {
        let put = |place: &Span, text: &Span| (place.clone(), self.at(text).to_vec());
        apply(&self.text, vec![put(&one, &other), put(&other, &one)])
    }
}

/// Edits `parent` once or a few times, with `donor` as a source of other text.
pub(super) fn mutate(rng: &mut Rng, parent: &Source<'_>, donor: &Source<'_>) -> Vec<u8> {
    let mut text = mutate_once(rng, parent, donor);
    // What follows the focus has moved less than what leads to it.
    let from_end = parent.text.len() - parent.focus.end;
    while rng.u8(..5) == 0 {
        let at = text.len().checked_sub(from_end + 1);
        let outline = Outline::new(text);
        let edited = Source::new(rng, &outline, at, parent.hints);
        text = mutate_once(rng, &edited, donor);
    }
    text
}

fn mutate_once(rng: &mut Rng, parent: &Source<'_>, donor: &Source<'_>) -> Vec<u8> {
    let total: u8 = MUTATIONS.iter().map(|(weight, _)| weight).sum();
    let attempts = std::iter::repeat_with(|| {
        let mut ticket = rng.u8(..total);
        let (_, mutation) = MUTATIONS.iter().find(|(weight, _)| {
            let is_drawn = ticket < *weight;
            ticket = ticket.saturating_sub(*weight);
            is_drawn
        })?;
        mutation(rng, parent, donor)
    });
    let is_useful = |text: &Vec<u8>| {
        *text != parent.text && text.len() <= MAX_SIZE.max(parent.text.len() + 1024)
    };
    let mutant = attempts.take(20).flatten().find(is_useful);
    mutant.unwrap_or_else(|| parent.text.clone())
}

fn choose_word<'a>(rng: &mut Rng, words: &'a str) -> Option<&'a [u8]> {
    let word = words.split(' ').nth(rng.usize(..words.split(' ').count()));
    word.map(str::as_bytes)
}

/// Cuts a long test into one for each of its functions, with the definitions that it needs.
/// Only names such as `@f` show what is needed, so a test without them stays whole.
pub fn seeds(text: &str) -> Vec<String> {
    if text.len() <= LONGEST_SEED {
        return vec![text.to_owned()];
    }
    let outline = Outline::new(text.into());
    let items = &outline.blocks[0];
    let symbol = |item: &Span| outline.symbols_in(item).next();
    let is_function = |item: &&Span| {
        symbol(item).is_some_and(|name| name[0] == b'@') && outline.at(item).ends_with(b"}")
    };
    let unnamed = items.iter().filter(|item| symbol(item).is_none()).count();
    if unnamed * 4 > items.len() || items.iter().filter(is_function).count() < 2 {
        return vec![text.to_owned()];
    }
    let with_definitions = |function: &Span| {
        let needed = outline.definitions_for(function);
        let parts = needed.iter().chain([function]);
        parts.map(|it| format!("{}\n", &text[it.clone()])).collect()
    };
    items
        .iter()
        .filter(is_function)
        .map(with_definitions)
        .collect()
}

/// Up to `count` distinct mutants of `seeds`, which depend only on the arguments.
pub fn mutants(seeds: &[String], count: usize, seed: u64) -> Vec<String> {
    let outlines = seeds.iter().map(|text| Outline::new(text.clone().into()));
    let outlines: Vec<Outline> = outlines.collect();
    let mut rng = Rng::with_seed(seed);
    let mut mutant = || {
        let mut source = || {
            let outline = rng.choice(&outlines)?;
            Some(Source::new(&mut rng, outline, None, &[]))
        };
        let parent = source()?;
        let donor = source()?;
        String::from_utf8(mutate(&mut rng, &parent, &donor)).ok()
    };
    let mut seen = BTreeSet::new();
    let attempts = (0..count * 20).filter_map(|_| mutant());
    let distinct = attempts.filter(|mutant| seen.insert(mutant.clone()));
    distinct.take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEED: &str = "func.func @f(%a: vector<4xf32>, %b: i32) {\n  toy.outer nowait {\n    %0 = toy.add %a, %a {fast} : vector<4xf32>\n    toy.end\n  }\n  return\n}\n";

    #[test]
    fn each_kind_of_edit_keeps_the_rest_of_the_syntax() {
        let all = mutants(&[SEED.to_owned()], 4000, 1);
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let all: BTreeSet<String> = all.iter().map(|it| squeezed(it)).collect();
        for (old, new) in [
            ("vector<4xf32>", "vector<f32>"),
            ("%a, %a", "%a"),
            ("%a, %a", "%a, %a, %a"),
            (" nowait", ""),
            ("nowait", "nowait nowait"),
            ("{fast}", ""),
            ("toy.end", "toy.end toy.end"),
            (
                "%0 = toy.add %a, %a {fast} : vector<4xf32>\n    toy.end",
                "",
            ),
        ] {
            assert!(
                all.contains(&squeezed(&SEED.replace(old, new))),
                "{old} to {new}"
            );
        }
        assert!(
            all.iter()
                .any(|it| it.contains("{toy.outernowait{toy.outernowait{"))
        );
    }

    #[test]
    fn any_bytes_can_be_mutated() {
        let mut rng = Rng::with_seed(1);
        let hints = ["hint".to_owned()];
        for start in [SEED, "", "\n", "int f(int a) { return a<1; }"] {
            let donor = Outline::new(start.into());
            let mut text = donor.text.clone();
            for _ in 0..500 {
                let outline = Outline::new(text);
                let parent = Source::new(&mut rng, &outline, None, &hints);
                let donor = Source::new(&mut rng, &donor, None, &[]);
                text = mutate(&mut rng, &parent, &donor);
                assert!(text.len() <= MAX_SIZE + 8192);
                text.truncate(400);
            }
        }
    }

    #[test]
    fn a_long_test_is_cut_into_functions_with_what_they_need() {
        let filler = "  toy.step\n".repeat(150);
        let text = format!("#m = 1\n#n = 2\nfn @f() {{\n{filler}}}\nfn @g() {{ use #m }}\n");
        assert_eq!(seeds(&text)[1], "#m = 1\nfn @g() { use #m }\n");
        let plain = format!("typedef int t;\nt f() {{\n{filler}}}\nt g() {{}}\n");
        assert_eq!(seeds(&plain), [plain.as_str()]);
    }
}
