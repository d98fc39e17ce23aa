//! Edits that drop, repeat, move or borrow an operand, a clause, a statement or a region.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Source, choose_word};
use crate::triage::outline::{item_with_comma, whole};
use crate::triage::shape::is_type;
use crate::triage::tokens::{Edit, Span, apply, covers};

/// A value of each kind of attribute.
const ATTRIBUTES: &str = "unit 1 0 -1 1:i32 true [] [1] [true] [\"a\"] [@a] [i32] @a \"a\" i32 array<i64> \
    array<i64:1,2> array<i32:1> array<i1:true> array<i1:true,false> affine_map<(d0)[s0]->(d0)>";

/// Drops, repeats or swaps an item, often in all the lists of its length: operands go with their types.
pub(super) fn edit_list(rng: &mut Rng, parent: &Source<'_>, _: &Source<'_>) -> Option<Vec<u8>> {
    // What stands between `<` and `>` is mostly the inside of a type.
    let is_plain = |items: &Vec<Span>| !parent.text[..items[0].start].ends_with(b"<");
    let may_be_any = rng.u8(..10) == 0;
    let chosen = parent.pick_near(rng, &parent.lists, |items| may_be_any || is_plain(items))?;
    let statement = parent.statements_around(&chosen[0]).next()?;
    let mut lists = vec![chosen];
    if rng.bool() {
        let others = Source::within(&parent.lists, statement)
            .iter()
            .filter(|it| is_plain(it));
        let is_near =
            |items: &&Vec<Span>| parent.statements_around(&items[0]).next() == Some(statement);
        lists.extend(
            others
                .filter(is_near)
                .filter(|it| it.len() == chosen.len() && *it != chosen),
        );
    }
    let index = rng.usize(..chosen.len());
    let other = rng.usize(..chosen.len());
    let kind = rng.u8(..7);
    let edit = |items: &Vec<Span>| {
        let item = &items[index];
        let copy = parent.at(&items[other]).to_vec();
        match kind {
            0 | 1 => vec![(item_with_comma(items, index), Vec::new())],
            2 => Vec::from_iter(whole(items).map(|all| (all, Vec::new()))),
            3 | 4 => vec![(item.end..item.end, [&b", "[..], &copy].concat())],
            5 => vec![(item.clone(), copy)],
            _ => vec![
                (item.clone(), copy),
                (items[other].clone(), parent.at(item).to_vec()),
            ],
        }
    };
    apply(&parent.text, lists.into_iter().flat_map(edit).collect())
}

/// Drops, repeats or borrows a clause or a set of attributes, as in `nowait`, `if(%c)` or `{a = 1}`.
pub(super) fn edit_clause(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let clause = parent.clause(rng);
    match rng.u8(..8) {
        0 | 1 => parent.with(parent.padded(&clause?), b""),
        2 => {
            let clause = clause?;
            parent.with(clause.end..clause.end, &[b" ", parent.at(&clause)].concat())
        }
        kind => {
            let borrowed = donor.clause(rng)?;
            let loan = Loan::new(rng, donor, borrowed.clone());
            let end = |term: &Span| term.end..term.end;
            let place = match clause {
                Some(clause) if kind == 3 => clause,
                Some(clause) if kind < 6 => end(&clause),
                _ => {
                    let terms = parent.leading_terms();
                    end(if rng.bool() {
                        terms.last()
                    } else {
                        rng.choice(&terms)
                    }?)
                }
            };
            loan.put(parent, place, [&b" "[..], &loan.text(&borrowed)].concat())
        }
    }
}

/// Gives an op one more attribute: a borrowed one, or one that is named near the site aimed at.
pub(super) fn add_attribute(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    if !parent.is_ir() {
        return None;
    }
    let is_dictionary = |source: &Source<'_>, items: &Vec<Span>| {
        source.text[..items[0].start]
            .trim_ascii_end()
            .ends_with(b"{")
    };
    let attribute = match rng.choice(parent.hints).filter(|_| rng.u8(..4) > 0) {
        Some(name) => [name.as_bytes(), b" = ", choose_word(rng, ATTRIBUTES)?].concat(),
        None => {
            let items = donor.pick(rng, &donor.lists, |items| is_dictionary(donor, items))?;
            let item = donor.at(rng.choice(items)?);
            let name = item.split(|&byte| byte == b'=').next()?;
            if rng.bool() {
                item.to_vec()
            } else {
                [name, b"= ", choose_word(rng, ATTRIBUTES)?].concat()
            }
        }
    };
    let name = attribute.split(|it| b" =".contains(it)).next()?;
    let is_own =
        |items: &&Vec<Span>| parent.statements_around(&items[0]).next() == Some(&parent.focus);
    let lists = Source::within(&parent.lists, &parent.focus).iter();
    if let Some(items) = lists
        .filter(is_own)
        .find(|items| is_dictionary(parent, items))
    {
        return match items.iter().find(|item| parent.at(item).starts_with(name)) {
            Some(same) => parent.with(same.clone(), &attribute),
            None => parent.with(
                items[0].start..items[0].start,
                &[&attribute[..], b", "].concat(),
            ),
        };
    }
    // They stand before the types, or else last.
    let is_last = !parent.inner_blocks().is_empty() || rng.u8(..6) == 0;
    let end = if is_last {
        parent.focus.end
    } else {
        parent.leading_terms().last()?.end
    };
    parent.with(end..end, &[b" {", &attribute[..], b"}"].concat())
}

/// Drops, repeats, moves or borrows a statement, or nests it in another.
pub(super) fn edit_statement(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let statement = parent.focus.clone();
    let before = statement.start..statement.start;
    let kind = rng.u8(..10);
    let lender = if kind < 5 { parent } else { donor };
    let loan = Loan::new(rng, lender, lender.focus.clone());
    match kind {
        0 => parent.with_stand_ins(&statement, vec![(parent.padded(&statement), Vec::new())]),
        1 => parent.swapped(statement, Source::new(rng, parent, None, &[]).focus),
        2 => {
            let place = Source::new(rng, parent, None, &[]).focus.start;
            let moved = [parent.at(&statement), b"\n"].concat();
            apply(
                &parent.text,
                vec![(statement, Vec::new()), (place..place, moved)],
            )
        }
        3 | 5 => loan.put(parent, before, [&loan.text(&loan.span)[..], b"\n"].concat()),
        6 if !parent.at(&statement).starts_with(b"%") => {
            loan.put(parent, statement, loan.text(&loan.span))
        }
        _ => {
            // The lender's statement goes around ours, and keeps the one that ends its block.
            let block = lender.block(rng)?;
            let last = block.last()?;
            let opening = loan.text(&(loan.span.start..block[0].start));
            let closing =
                loan.text(&(if rng.bool() { last.start } else { last.end }..loan.span.end));
            let nested = [&opening, parent.at(&statement), b"\n", &closing].concat();
            loan.put(parent, statement, nested)
        }
    }
}

/// Empties, repeats, unwraps or fills a region, or gives it an argument or a second block.
pub(super) fn edit_region(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let block = parent.block(rng)?;
    let body = whole(block)?;
    let last = block.last()?;
    let braces = parent
        .groups
        .iter()
        .rfind(|it| covers(it, &body) && **it != body)?;
    let start = body.start..body.start;
    let is_ir = parent.is_ir();
    match rng.u8(..10) {
        0 => parent.with(body, b""),
        1 => parent.with(braces.clone(), b""),
        2 if rng.u8(..3) == 0 => {
            parent.with(braces.end..braces.end, &[b" ", parent.at(braces)].concat())
        }
        3 => parent.with(parent.focus.clone(), &parent.text[body.start..last.start]),
        4 => parent.with(body.start..last.start, b""),
        5 if is_ir && parent.text[body.start] != b'^' => {
            let argument = parent.type_term(rng)?;
            parent.with(
                start,
                &[b"^entry(%entry: ", parent.at(&argument), b"):\n"].concat(),
            )
        }
        6 if is_ir => parent.with(
            body.end..body.end,
            &[b"\n^more:\n", parent.at(last)].concat(),
        ),
        kind => {
            let loan = Loan::new(rng, donor, donor.focus.clone());
            let place = match kind {
                7 => last.clone(),
                8 => body.start..last.start,
                _ => last.start..last.start,
            };
            loan.put(parent, place, [&loan.text(&loan.span)[..], b"\n"].concat())
        }
    }
}

impl Source<'_> {
    /// The outer terms of the focus from its verb on, up to its types or its region.
    fn leading_terms(&self) -> Vec<&Span> {
        let head = self.head();
        let mut terms = self
            .outer_terms(&self.focus)
            .skip_while(|term| self.text[term.start] == b'%');
        let is_leading = |term: &&Span| {
            term.end <= head.end && !self.text[..term.start].trim_ascii_end().ends_with(b":")
        };
        let verb = terms.next();
        verb.into_iter()
            .chain(terms.take_while(is_leading))
            .collect()
    }

    /// One of those terms that is no verb, value or type.
    fn clause(&self, rng: &mut Rng) -> Option<Span> {
        let is_clause = |term: &&Span| {
            let text = self.at(term);
            (text[0].is_ascii_alphabetic() || text[0] == b'{') && !is_type(text)
        };
        let clauses = self.leading_terms().into_iter().skip(1).filter(is_clause);
        rng.choice(Vec::from_iter(clauses)).cloned()
    }

    /// The statements of one of the blocks in the focus, most often its first.
    fn block(&self, rng: &mut Rng) -> Option<&Vec<Span>> {
        let blocks = self.inner_blocks();
        let count = if rng.bool() {
            blocks.len().min(1)
        } else {
            blocks.len()
        };
        rng.choice(&blocks[..count])
    }
}

/// A piece of one text on its way into another, where its values need new names and definitions.
struct Loan<'a> {
    lender: &'a Source<'a>,
    span: Span,
    prefix: Vec<u8>,
}

impl<'a> Loan<'a> {
    fn new(rng: &mut Rng, lender: &'a Source<'a>, span: Span) -> Self {
        Self {
            lender,
            span,
            prefix: format!("%v{}_", rng.u8(..)).into_bytes(),
        }
    }

    fn renamed(&self, name: &[u8]) -> Vec<u8> {
        [&self.prefix, &name[1..]].concat()
    }

    /// A part of the piece, as the borrower must spell it.
    fn text(&self, part: &Span) -> Vec<u8> {
        let rename = |name: Span| {
            let renamed = self.renamed(self.lender.at(&name));
            (name.start - part.start..name.end - part.start, renamed)
        };
        let edit = self.lender.values_in(part).map(rename).collect();
        apply(self.lender.at(part), edit).unwrap_or_default()
    }

    /// Puts `text` at `place`, with parameters for the values and copies of the symbols that it uses.
    fn put(&self, borrower: &Source<'_>, place: Span, text: Vec<u8>) -> Option<Vec<u8>> {
        let lender = self.lender;
        let names = lender.values_in(&self.span).map(|it| lender.at(&it));
        let names: BTreeSet<&[u8]> = names.collect();
        let free = names
            .into_iter()
            .filter(|it| lender.first_use(it).start < self.span.start);
        let parameter = |name| {
            let of_type = lender.type_of(name).unwrap_or(b"index");
            [&self.renamed(name)[..], b": ", of_type].concat()
        };
        let mut edit: Edit = borrower.declare(&free.map(parameter).collect::<Vec<_>>())?;
        for definition in lender.definitions_for(&self.span) {
            let symbol = lender.symbols_in(&definition).next()?;
            if borrower.first_use(symbol).is_empty() {
                edit.push((0..0, [lender.at(&definition), b"\n"].concat()));
            }
        }
        edit.push((place, text));
        apply(&borrower.text, edit)
    }
}
