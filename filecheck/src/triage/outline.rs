//! The likely structure of a text in any language, judged from its brackets, marks and layout.
//!
//! ```text
//! %0 = toy.add %a, %b fast(all) : vector<4xf32>      a statement
//!              ------                                a list of two items
//! --   ------- --  -- ---------   -------------      its terms
//!                         -----         -------      its groups
//! ```

use std::collections::BTreeMap;

use super::tokens::{BRACKETS, Class, Span, Token, covers, tokens};

/// Marks that belong to no term.
const SEPARATORS: [&[u8]; 5] = [b",", b":", b";", b"=", b"->"];

pub(super) struct Outline {
    pub text: Vec<u8>,
    pub tokens: Vec<Token>,
    /// Balanced brackets with their contents. This and the rest are in the order of their starts.
    pub groups: Vec<Span>,
    /// The statements of the whole text, and then those of each pair of braces that has any.
    pub blocks: Vec<Vec<Span>>,
    pub statements: Vec<Span>,
    /// The items of each list with commas, or in brackets.
    pub lists: Vec<Vec<Span>>,
    /// Tokens and groups that touch.
    pub terms: Vec<Span>,
}

impl Outline {
    pub(super) fn new(text: Vec<u8>) -> Self {
        let tokens = tokens(&text);
        let partners = partners(&text, &tokens);
        // The tokens from `first` up to `end`, with each group as one.
        let atoms = |first: usize, end: usize| -> Vec<Span> {
            let next = |&index: &usize| Some(partners.get(index)? + 1);
            let outer = std::iter::successors(Some(first), next).take_while(|&index| index < end);
            let span = |index: usize| tokens[index].range.start..tokens[partners[index]].range.end;
            outer.map(span).collect()
        };
        let mut outline = Self {
            text,
            tokens: Vec::new(),
            groups: Vec::new(),
            blocks: Vec::new(),
            statements: Vec::new(),
            lists: Vec::new(),
            terms: Vec::new(),
        };
        outline.add_block(&atoms(0, tokens.len()));
        for (opener, &closer) in partners.iter().enumerate().filter(|(at, it)| at != *it) {
            let inside = atoms(opener + 1, closer);
            outline.add_group(
                tokens[opener].range.start..tokens[closer].range.end,
                &inside,
            );
        }
        outline.tokens = tokens;
        outline.statements = outline.blocks.concat();
        outline.statements.sort_by_key(|span| span.start);
        outline.lists.sort_by_key(|items| items[0].start);
        outline.terms.sort_by_key(|span| span.start);
        outline
    }

    pub(super) fn at(&self, span: &Span) -> &[u8] {
        &self.text[span.clone()]
    }

    pub(super) fn tokens_in(&self, span: &Span) -> &[Token] {
        let index = |offset| self.tokens.partition_point(|it| it.range.start < offset);
        &self.tokens[index(span.start)..index(span.end)]
    }

    /// The terms of `statement` that lie in none of its groups.
    pub(super) fn outer_terms(&self, statement: &Span) -> impl Iterator<Item = &Span> {
        let from = |offset| {
            self.terms
                .get(self.terms.partition_point(|it| it.start < offset))
        };
        let terms = std::iter::successors(from(statement.start), move |term| from(term.end));
        let end = statement.end;
        terms.take_while(move |term| term.start < end)
    }

    /// What a statement does: its first term that starts with a word, up to any bracket.
    pub(super) fn verb_of(&self, statement: &Span) -> Option<&[u8]> {
        let mut terms = self.outer_terms(statement).map(|term| self.at(term));
        let term = terms.find(|term| term[0].is_ascii_alphabetic() || term[0] == b'"')?;
        term.split(|it| b"\"(<[{".contains(it))
            .find(|part| !part.is_empty())
    }

    /// The statements around `span`, from the innermost outwards.
    pub(super) fn statements_around(&self, span: &Span) -> impl Iterator<Item = &Span> {
        let earlier = self.statements.partition_point(|it| it.start <= span.start);
        let span = span.clone();
        let statements = self.statements[..earlier].iter().rev();
        statements.filter(move |statement| covers(statement, &span))
    }

    /// Where each word and name occurs.
    pub(super) fn occurrences(&self) -> BTreeMap<&[u8], Vec<Span>> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for token in &self.tokens {
            if matches!(token.class, Class::Word | Class::Name) {
                let spans = places.entry(self.at(&token.range)).or_default();
                spans.push(token.range.clone());
            }
        }
        places
    }

    /// Names such as `@main`, `#map` and `!type`, which are defined at the top level.
    pub(super) fn symbols_in(&self, span: &Span) -> impl Iterator<Item = &[u8]> {
        let names = self.tokens_in(span).iter();
        let names = names.filter(|token| token.class == Class::Name);
        let names = names.map(|token| self.at(&token.range));
        names.filter(|name| b"@#!".contains(&name[0]))
    }

    /// The top-level statements, other than its own, that define the symbols that `span` needs.
    pub(super) fn definitions_for(&self, span: &Span) -> Vec<Span> {
        let others = self.blocks[0].iter().filter(|item| !covers(item, span));
        let named = others.filter_map(|item| Some((self.symbols_in(item).next()?, item)));
        let mut unused: BTreeMap<&[u8], &Span> = named.collect();
        let mut needed = Vec::new();
        let mut unread = vec![span];
        while let Some(span) = unread.pop() {
            for item in self.symbols_in(span).filter_map(|it| unused.remove(it)) {
                unread.push(item);
                needed.push(item.clone());
            }
        }
        needed.sort_by_key(|item| item.start);
        needed
    }

    fn add_group(&mut self, group: Span, inside: &[Span]) {
        let is_braced = self.text[group.start] == b'{';
        self.groups.push(group);
        if inside.is_empty() {
            return;
        }
        let is_code = |atom: &Span| self.at(atom) == b";" || self.text[atom.start] == b'%';
        let has_lines = || inside.windows(2).any(|it| self.breaks_line(&it[0], &it[1]));
        let is_dictionary = inside
            .get(1)
            .is_some_and(|it| matches!(self.at(it), b"=" | b","));
        let is_laid_out = || !is_dictionary && (has_lines() || self.starts_line(&inside[0]));
        if is_braced && (inside.iter().any(is_code) || is_laid_out()) {
            self.add_block(inside);
        } else {
            let items = |atoms: &[Span]| {
                Vec::from_iter(atoms.split(|it| self.at(it) == b",").filter_map(whole))
            };
            // `(%a, %b : i8, i8)` has two lists, and `(%a : i8, %b : i8)` has one.
            let mut lists = Vec::from_iter(inside.split(|atom| self.at(atom) == b":").map(items));
            if !matches!(&lists[..], [_, second] if second.len() > 1) {
                lists = vec![items(inside)];
            }
            self.lists
                .extend(lists.into_iter().filter(|items| !items.is_empty()));
            self.terms.extend(self.terms_of(inside));
        }
    }

    fn add_block(&mut self, mut atoms: &[Span]) {
        let mut statements = Vec::new();
        while !atoms.is_empty() {
            let (statement, rest) = atoms.split_at(self.statement_length(atoms));
            atoms = rest;
            statements.extend(whole(statement));
            let terms = self.terms_of(statement);
            let is_listed = |a: &Span, b: &Span| self.text[a.end..b.start].trim_ascii() == b",";
            let lists = terms.chunk_by(is_listed).filter(|items| items.len() > 1);
            self.lists.extend(lists.map(<[Span]>::to_vec));
            self.terms.extend(terms);
        }
        self.blocks.push(statements);
    }

    /// A statement ends at `;`, or with its line unless the next is indented or marks a link.
    fn statement_length(&self, atoms: &[Span]) -> usize {
        let is_label = self.text[atoms[0].start] == b'^';
        let indent = self.indent_of(&atoms[0]);
        let ends_after = |pair: &[Span]| {
            let is_continued = || {
                matches!(self.at(&pair[0]), b"," | b":" | b"=" | b"->")
                    || b":{-=".contains(&self.text[pair[1].start])
                    || indent.is_some() && self.indent_of(&pair[1]) > indent
            };
            self.at(&pair[0]) == b";"
                || self.breaks_line(&pair[0], &pair[1]) && (is_label || !is_continued())
        };
        let last = atoms.windows(2).position(ends_after);
        last.map_or(atoms.len(), |last| last + 1)
    }

    fn terms_of(&self, atoms: &[Span]) -> Vec<Span> {
        let phrases = atoms.split(|atom| SEPARATORS.contains(&self.at(atom)));
        let terms = phrases.flat_map(|atoms| atoms.chunk_by(|a, b| a.end == b.start));
        terms.filter_map(whole).collect()
    }

    fn breaks_line(&self, before: &Span, after: &Span) -> bool {
        self.text[before.end..after.start].contains(&b'\n')
    }

    fn starts_line(&self, span: &Span) -> bool {
        self.indent_of(span).is_some()
    }

    /// How many blanks stand before `span`, if nothing else does on its line.
    pub(super) fn indent_of(&self, span: &Span) -> Option<usize> {
        let before = &self.text[..span.start];
        let blanks = before.iter().rev().take_while(|it| is_blank(**it)).count();
        matches!(before[..before.len() - blanks], [] | [.., b'\n']).then_some(blanks)
    }

    /// `span` with the blanks after it or, if it is alone on its lines, with all of those.
    pub(super) fn padded(&self, span: &Span) -> Span {
        let after = &self.text[span.end..];
        let blanks = after.iter().take_while(|it| is_blank(**it)).count();
        match (self.indent_of(span), after.get(blanks)) {
            (Some(indent), Some(b'\n')) => span.start - indent..span.end + blanks + 1,
            // Without its blanks after it, a span that touches a word would join two words.
            (None, _) if !is_blank(self.text[span.start - 1]) => span.clone(),
            _ => span.start..span.end + blanks,
        }
    }
}

fn is_blank(byte: u8) -> bool {
    b" \t\r".contains(&byte)
}

/// From the start of the first to the end of the last.
pub(super) fn whole(spans: &[Span]) -> Option<Span> {
    Some(spans.first()?.start..spans.last()?.end)
}

/// What to delete to take an item, and one comma, out of a list.
pub(super) fn item_with_comma(items: &[Span], index: usize) -> Span {
    match (items.get(index + 1), index.checked_sub(1)) {
        (Some(next), _) => items[index].start..next.start,
        (None, Some(previous)) => items[previous].end..items[index].end,
        (None, None) => items[index].clone(),
    }
}

/// For each token, the index of the one that closes it, or else its own.
/// A `<` is a bracket only if it touches what follows, and is closed within its statement.
fn partners(text: &[u8], tokens: &[Token]) -> Vec<usize> {
    let mut partners: Vec<usize> = (0..tokens.len()).collect();
    let mut open: Vec<(usize, u8)> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let [mark] = text[token.range.clone()] else {
            continue;
        };
        if b";)]}".contains(&mark) {
            while open.pop_if(|(_, opener)| *opener == b'<').is_some() {}
        }
        if let Some([wanted, _]) = BRACKETS.iter().find(|pair| pair[1] == mark) {
            if let Some((opener, _)) = open.pop_if(|(_, opener)| opener == wanted) {
                partners[opener] = index;
            }
        } else if b"([{".contains(&mark) || mark == b'<' && text.get(token.range.end) != Some(&b' ')
        {
            open.push((index, mark));
        }
    }
    partners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structure_is_found_without_a_grammar() {
        let text = "#m = map<1>\nfn @f(%a: t<2>) {\n^b:\n  %0 = op %a, %a #m\n    : t<2>\n  a < b; c > d;\n}\n";
        let outline = Outline::new(text.into());
        let texts = |spans: &[Span]| Vec::from_iter(spans.iter().map(|it| &text[it.clone()]));
        assert_eq!(
            texts(&outline.blocks[1]),
            ["^b:", "%0 = op %a, %a #m\n    : t<2>", "a < b;", "c > d;"]
        );
        assert!(outline.lists.iter().any(|it| texts(it) == ["%a", "%a"]));
        assert!(texts(&outline.terms).contains(&"@f(%a: t<2>)"));
        let needed = outline.definitions_for(&outline.blocks[0][1]);
        assert_eq!(texts(&needed), ["#m = map<1>"]);
    }
}
