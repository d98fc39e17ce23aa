//! The edits that may make a text smaller, from the boldest to the finest.
//!
//! A pass lists later places first, so that uses go before their definitions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::triage::outline::{Outline, item_with_comma, whole};
use crate::triage::shape::{Shape, is_type};
use crate::triage::tokens::{Class, Edit, Span, covers, lines};

pub(super) type Pass = fn(&Outline) -> Vec<Edit>;

pub(super) const COARSE: [Pass; 4] = [drop_comments, drop_statements, drop_names, edit_groups];
pub(super) const FINE: [Pass; 7] = [
    drop_lines,
    bypass_names,
    drop_items,
    simplify_terms,
    drop_tokens,
    drop_phrases,
    shorten_tokens,
];

/// Tokens longer than this are also shortened from within.
const LONG_TOKEN: usize = 24;
/// How many other names are tried in place of one.
const STAND_INS: usize = 3;
/// Words that it would be a waste to treat as names.
const KEYWORDS: &str = "int char void long short float double unsigned const static struct union \
    enum typedef extern if else for while do switch case default break return func fn let def";

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)"[^"\n]*"|//[^\n]*|/\*(?s:.*?)\*/"#).expect("the built-in pattern is valid")
});

fn delete(spans: impl IntoIterator<Item = Span>) -> Edit {
    spans.into_iter().map(|span| (span, Vec::new())).collect()
}

fn replace<'a>(spans: impl IntoIterator<Item = &'a Span>, text: &[u8]) -> Edit {
    spans
        .into_iter()
        .map(|it| (it.clone(), text.to_vec()))
        .collect()
}

/// Runs of `units`: all of them, then halves, and so on down to each alone.
fn runs(units: &[Span]) -> impl Iterator<Item = Span> {
    let halve = |&size: &usize| (size > 1).then(|| size.div_ceil(2));
    let sizes = std::iter::successors(Some(units.len().max(1)), halve);
    sizes.flat_map(|size| units.rchunks(size).filter_map(whole))
}

pub(super) fn is_balanced(text: &[u8]) -> bool {
    let count = |[a, b, c]: [u8; 3]| memchr::memchr3_iter(a, b, c, text).count();
    count(*b"([{") == count(*b")]}")
}

fn drop_comments(outline: &Outline) -> Vec<Edit> {
    let found = COMMENT.find_iter(&outline.text);
    let comments = found.filter(|it| it.as_bytes()[0] == b'/');
    vec![delete(comments.map(|it| outline.padded(&it.range())))]
}

fn drop_statements(outline: &Outline) -> Vec<Edit> {
    let runs = outline.blocks.iter().flat_map(|block| runs(block));
    runs.map(|run| delete([outline.padded(&run)])).collect()
}

/// Lines matter where brackets do not show the structure.
fn drop_lines(outline: &Outline) -> Vec<Edit> {
    let is_sound = is_balanced(&outline.text);
    let lines = lines(&outline.text);
    let runs = runs(&lines).filter(|run| !is_sound || is_balanced(outline.at(run)));
    runs.map(|run| delete([run])).collect()
}

/// The places of each name that could be renamed, by its first.
fn names(outline: &Outline) -> Vec<Vec<Span>> {
    let is_keyword = |word: &[u8]| KEYWORDS.split(' ').any(|it| it.as_bytes() == word);
    let mut names = outline.occurrences();
    names.retain(|word, _| !is_keyword(word));
    let mut names: Vec<_> = names.into_values().collect();
    names.sort_by_key(|places| places[0].start);
    names
}

/// Those of `names` that are used after they are defined. A word that leads a `.` is a namespace.
fn used_names(outline: &Outline) -> impl DoubleEndedIterator<Item = Vec<Span>> {
    names(outline).into_iter().filter(|places| {
        let is_namespace = places
            .iter()
            .all(|it| outline.text.get(it.end) == Some(&b'.'));
        places.len() > 1 && !is_namespace && !is_type(outline.at(&places[0]))
    })
}

/// Finds the smallest statement or item of a list around a place, with what parts it from the next.
struct Holders(BTreeMap<usize, Vec<(Span, Span)>>);

impl Holders {
    fn new(outline: &Outline) -> Self {
        let statements = outline.statements.iter();
        let statements = statements.map(|it| (it.clone(), outline.padded(it)));
        let items = outline.lists.iter().flat_map(|items| {
            (0..items.len()).map(|index| (items[index].clone(), item_with_comma(items, index)))
        });
        let mut by_start = BTreeMap::<_, Vec<_>>::new();
        for holder in statements.chain(items) {
            by_start.entry(holder.0.start).or_default().push(holder);
        }
        Self(by_start)
    }

    fn around(&self, place: &Span) -> Option<&(Span, Span)> {
        let earlier = self.0.range(..=place.start).rev().take(LONG_TOKEN);
        earlier
            .flat_map(|(_, it)| it.iter().rev())
            .find(|(span, _)| covers(span, place))
    }
}

/// Deletes all that mentions a name: a parameter with its uses, or a function with its calls.
fn drop_names(outline: &Outline) -> Vec<Edit> {
    let holders = Holders::new(outline);
    let without = |places: Vec<Span>| {
        let around = places.iter().filter_map(|place| holders.around(place));
        delete(around.map(|(_, padded)| padded.clone()))
    };
    used_names(outline).rev().map(without).collect()
}

/// Deletes a name's definition, and puts its value, a constant or another name where it was used.
fn bypass_names(outline: &Outline) -> Vec<Edit> {
    let holders = Holders::new(outline);
    let mut edits = Vec::new();
    for places in used_names(outline).rev() {
        let Some((definition, padded)) = holders.around(&places[0]) else {
            continue;
        };
        let name = outline.at(&places[0]);
        let value = outline.text[places[0].end..definition.end].trim_ascii();
        let value = value.strip_prefix(b"=").unwrap_or(value).trim_ascii();
        let mut stand_ins = vec![value.strip_suffix(b";").unwrap_or(value)];
        if b"%@^".contains(&name[0]) {
            let before = outline.tokens_in(&(0..definition.end)).iter().rev();
            let others = before.map(|it| outline.at(&it.range));
            let mut seen = BTreeSet::from([name]);
            let others = others.filter(|it| it[0] == name[0] && it.len() > 1 && seen.insert(it));
            stand_ins = others.take(STAND_INS).collect();
        } else {
            stand_ins.extend([&b"0"[..], b"int"]);
        }
        for stand_in in stand_ins {
            edits.push([replace(&places[1..], stand_in), delete([padded.clone()])].concat());
        }
    }
    edits
}

/// Empties or deletes each group, or hoists what it holds in place of its statement or term.
fn edit_groups(outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, group) in outline.groups.iter().enumerate() {
        let inner = group.start + 1..group.end - 1;
        let hoist =
            |outer: &Span, kept: &Span| delete([outer.start..kept.start, kept.end..outer.end]);
        edits.extend([delete([group.clone()]), delete([inner.clone()])]);
        // Deep nesting is halved, where peeling it would take a run for each level.
        let nested = outline.groups[index..].partition_point(|it| it.start < group.end);
        if nested > 8 {
            edits.push(hoist(group, &outline.groups[index + nested / 2]));
        }
        let statement = outline.statements_around(group).next();
        if let Some(statement) = statement.filter(|_| outline.text[group.start] == b'{') {
            edits.push(hoist(statement, &inner));
            // A region's last statement is often one that may stand nowhere else.
            let block = outline.blocks[1..].partition_point(|it| it[0].start < inner.start);
            let block = outline
                .blocks
                .get(block + 1)
                .filter(|it| covers(group, &it[0]));
            let body = block.and_then(|it| whole(&it[..it.len() - 1]));
            edits.extend(body.map(|body| hoist(statement, &body)));
        } else {
            let term = outline.terms.partition_point(|it| it.start <= group.start);
            let mut earlier = outline.terms[..term].iter().rev().take(LONG_TOKEN);
            edits.extend(
                earlier
                    .find(|it| covers(it, group))
                    .map(|it| hoist(it, &inner)),
            );
        }
        edits.push(hoist(group, &inner));
    }
    edits
}

/// Deletes items of lists: alone, with their partners in like lists, and a result with its type.
fn drop_items(outline: &Outline) -> Vec<Edit> {
    let mut edits = results(outline);
    for statement in outline.statements.iter().rev() {
        let start = outline
            .lists
            .partition_point(|it| it[0].start < statement.start);
        let lists = outline.lists[start..].iter().take(LONG_TOKEN);
        let lists: Vec<_> = lists
            .filter(|it| it.len() > 1 && covers(statement, &it[0]))
            .collect();
        let lengths: BTreeSet<usize> = lists.iter().map(|items| items.len()).collect();
        for length in lengths {
            let alike = || lists.iter().filter(|items| items.len() == length);
            let without = |index| delete(alike().map(|items| item_with_comma(items, index)));
            edits.extend((0..length).rev().map(without));
        }
    }
    for items in outline.lists.iter().rev() {
        edits.extend(
            (0..items.len())
                .rev()
                .map(|it| delete([item_with_comma(items, it)])),
        );
    }
    edits
}

/// What a block's last statement gives back, with the `-> type` that announces it.
fn results(outline: &Outline) -> Vec<Edit> {
    let without_result = |block: &Vec<Span>| {
        let last = block.last()?;
        let keyword = &outline.terms[outline.terms.partition_point(|it| it.start < last.start)..];
        let owner = outline.statements_around(last).nth(1)?;
        let heading = outline.tokens_in(&(owner.start..block[0].start));
        let arrow = heading.iter().rfind(|it| outline.at(&it.range) == b"->")?;
        let operands = keyword.first()?.end..last.end;
        Some(delete([
            arrow.range.start..heading.last()?.range.start,
            operands,
        ]))
    };
    outline.blocks[1..]
        .iter()
        .filter_map(without_result)
        .collect()
}

/// Puts a simpler literal or type in all the places of a term, or deletes it from them.
fn simplify_terms(outline: &Outline) -> Vec<Edit> {
    let is_literal = |class| matches!(class, Class::Number | Class::Text);
    let literals = outline.tokens.iter().filter(|it| is_literal(it.class));
    let spans = outline.terms.iter().chain(literals.map(|it| &it.range));
    let mut places = BTreeMap::<&[u8], Vec<&Span>>::new();
    for span in spans.filter(|span| span.len() < 20 * LONG_TOKEN) {
        places.entry(outline.at(span)).or_default().push(span);
    }
    let mut places: Vec<_> = places.into_iter().collect();
    places.sort_by_key(|(term, _)| std::cmp::Reverse(term.len()));
    let mut edits = Vec::new();
    for (term, spans) in &places {
        edits.push(delete(spans.iter().map(|span| outline.padded(span))));
        edits.extend(
            simpler(term)
                .iter()
                .map(|it| replace(spans.iter().copied(), it)),
        );
    }
    // Types that must agree in their element change together.
    let shapes = places.iter().filter_map(|(term, _)| Shape::read(term));
    for element in shapes.map(|it| it.element).collect::<BTreeSet<_>>() {
        let found = memchr::memmem::find_iter(&outline.text, element);
        let found: Vec<Span> = found.map(|at| at..at + element.len()).collect();
        edits.push(replace(&found, b"i8"));
    }
    edits
}

fn simpler(term: &[u8]) -> Vec<Vec<u8>> {
    let words = |words: &str| Vec::from_iter(words.split(' ').map(Vec::from));
    if let Some(shape) = Shape::read(term) {
        let mut shapes = vec![shape.clone(); 2];
        shapes[0].dimensions.clear();
        shapes[1].rest = b"";
        for index in 0..shape.dimensions.len() {
            let mut fewer = shape.clone();
            let mut smaller = shape.clone();
            fewer.dimensions.remove(index);
            smaller.dimensions[index] = b"1";
            shapes.extend([fewer, smaller]);
        }
        return [words("i1"), shapes.iter().map(Shape::text).collect()].concat();
    }
    match term[0] {
        b'"' => words("\"\" 0"),
        b'0'..=b'9' => words("0 1"),
        _ if is_type(term) => words("i1 int"),
        b'%' | b'@' | b'^' | b'{' => Vec::new(),
        _ => words("0 int"),
    }
}

fn padded_tokens(outline: &Outline) -> Vec<Span> {
    outline
        .tokens
        .iter()
        .map(|it| outline.padded(&it.range))
        .collect()
}

fn drop_tokens(outline: &Outline) -> Vec<Edit> {
    runs(&padded_tokens(outline))
        .map(|it| delete([it]))
        .collect()
}

/// Deletes a few tokens at every offset, which takes an operator with its operand.
fn drop_phrases(outline: &Outline) -> Vec<Edit> {
    let tokens = padded_tokens(outline);
    let phrases = [2, 3, 4].map(|length| tokens.windows(length).rev().filter_map(whole));
    let phrases = phrases.into_iter().flatten();
    let balanced = phrases.filter(|phrase| is_balanced(outline.at(phrase)));
    balanced.map(|phrase| delete([phrase])).collect()
}

/// Cuts out a half, a quarter and so on. The first and last bytes stay, since they may be quotes.
fn shorten_tokens(outline: &Outline) -> Vec<Edit> {
    let long = outline
        .tokens
        .iter()
        .filter(|it| it.range.len() > LONG_TOKEN);
    let pieces = long.flat_map(|token| {
        let inner = token.range.start + 1..token.range.end - 1;
        let halve = |rest: &Span| (rest.len() > 1).then(|| rest.start..rest.start + rest.len() / 2);
        let rests = std::iter::successors(Some(inner), halve);
        rests.map(|rest| rest.start + rest.len() / 2..rest.end)
    });
    pieces.map(|piece| delete([piece])).collect()
}

/// Gives each name a letter or, where a message would then read differently, a letter and a digit.
pub(super) fn rename(outline: &Outline) -> Vec<Edit> {
    let taken = outline.occurrences();
    let mut counts = BTreeMap::<&[u8], usize>::new();
    let mut edits = Vec::new();
    for places in names(outline) {
        let old = outline.at(&places[0]);
        let sign = &old[..usize::from(old[0].is_ascii_punctuation() && old[0] != b'_')];
        let is_op =
            |it: &Span| outline.text.get(it.end) == Some(&b'.') && outline.text.contains(&b'%');
        if old.len() == sign.len() + 1 || places.iter().all(is_op) {
            continue;
        }
        let count = counts.entry(sign).or_default();
        let fresh = std::iter::repeat_with(|| {
            *count += 1;
            let letter = b'a' + ((*count - 1) % 26) as u8;
            [sign, &vec![letter; (*count - 1) / 26 + 1]].concat()
        });
        let Some(new) = { fresh }.find(|it| !taken.contains_key(&it[..])) else {
            continue;
        };
        edits.push(replace(&places, &new));
        if sign.is_empty() {
            edits.push(replace(&places, &[&new[..], b"0"].concat()));
        }
    }
    edits
}
