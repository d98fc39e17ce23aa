//! Finds the calls in one file that raise an error with a message.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::Site;
use super::lexer::{self, Kind, Language, unquote};
use super::raisers::{Arguments, Callee, names_error};
use super::wording::{Reader, Wording};
use crate::triage::template::subwords;

/// How many tokens before a site tell what leads to it.
const NEARBY_TOKENS: usize = 60;
/// The most tokens, outside brackets, that are read of one statement or heading.
const LONGEST_STATEMENT: usize = 400;
/// How many functions are followed back from a site.
const MAX_CALLERS: usize = 32;
const C_KEYWORDS: [&str; 7] = [
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "constexpr",
    "return",
];

const PLACES: [&str; 9] = [
    "loc", "location", "pos", "position", "span", "range", "at", "op", "token",
];

/// `extra` names raisers besides the known ones.
pub(super) fn scan(file: &str, source: &str, language: Language, extra: &[String]) -> Vec<Site> {
    let tokens = lexer::tokens(source, language);
    let mut scanner = Scanner {
        reader: Reader {
            tokens: &tokens,
            language,
        },
        function: Function::default(),
        error_type_end: 0,
        assignments: HashMap::new(),
        calls: HashMap::new(),
    };
    // Of nested raisers, as in `Err(Error::new(...))`, the innermost comes last and stays.
    let mut by_origin = BTreeMap::new();
    let mut index = 0;
    while index < tokens.len() {
        index = scanner.test_code_end(index).unwrap_or(index);
        if index < tokens.len() && !scanner.note_declaration(index) {
            let is_extra = extra.iter().any(|name| name == tokens[index].text);
            for wording in scanner.messages(index, is_extra) {
                let is_own = wording.origin > Some(index);
                let key = (wording.origin, (!is_own).then_some(index));
                by_origin.insert(key, scanner.site(file, index, wording, is_extra));
            }
        }
        index += 1;
    }
    let mut sites: Vec<Site> = by_origin.into_values().collect();
    sites.sort_by_key(|site| site.line);
    let has_ops = sites.iter().any(|site| site.op.is_some());
    for site in sites.iter_mut().filter(|site| site.op.is_none()) {
        site.is_among_ops = has_ops;
        site.callers = scanner.calling_ops(&site.function);
    }
    sites
}

#[derive(Default)]
struct Function {
    name: String,
    op: Option<String>,
    /// The tokens of its name and parameters.
    heading: Range<usize>,
}

struct Scanner<'a> {
    reader: Reader<'a>,
    /// The last function that started.
    function: Function,
    /// The token at which the code of an error type ends.
    error_type_end: usize,
    /// The token after each variable's last `=`.
    assignments: HashMap<&'a str, usize>,
    /// The name and op of each function that calls a name.
    calls: HashMap<&'a str, BTreeSet<(String, Option<String>)>>,
}

impl<'a> Scanner<'a> {
    fn text(&self, index: usize) -> &'a str {
        self.reader.text(index)
    }

    fn before(&self, index: usize, distance: usize) -> &'a str {
        self.text(index.wrapping_sub(distance))
    }

    /// The first of `marks` from `start` on, outside brackets.
    fn find(&self, start: usize, marks: &[&str]) -> Option<usize> {
        let mut outer = self.reader.outer(start..usize::MAX).take(LONGEST_STATEMENT);
        outer.find(|&index| marks.contains(&self.text(index)))
    }

    /// Where an item under Rust's `#[test]` or `#[cfg(test)]` ends, if one starts at `index`.
    fn test_code_end(&self, index: usize) -> Option<usize> {
        let attribute = self.reader.inside(index + 1);
        let attribute = attribute.filter(|_| self.text(index) == "#")?;
        let words: Vec<_> = attribute.map(|index| self.text(index)).collect();
        let is_test = words == ["test"] || words == ["cfg", "(", "test", ")"];
        let end = is_test.then(|| self.find(index, &["{", ";", ","]))??;
        Some(self.reader.tokens[end].next)
    }

    /// Keeps track of what is declared at `index`, and says whether that is a function.
    fn note_declaration(&mut self, index: usize) -> bool {
        let tokens = self.reader.tokens;
        let word = self.text(index);
        if tokens[index].kind != Kind::Word {
            return false;
        }
        match (word, self.reader.language) {
            ("impl", Language::Rust) if matches!(self.before(index, 1), "" | "}" | ";" | "]") => {
                let body = self.find(index, &["{"]).unwrap_or(index);
                let parts = self.reader.split(index..body, &["for"]);
                let mut subject = parts.last().cloned().unwrap_or_default();
                let is_debug = (index..body).any(|index| self.text(index) == "Debug");
                if !is_debug && subject.any(|index| names_error(self.text(index))) {
                    self.error_type_end = tokens[body].next;
                }
            }
            ("class", Language::Python) => {
                let is_error = names_error(self.text(index + 1));
                self.error_type_end = if is_error { tokens.len() } else { 0 };
            }
            _ => {}
        }
        if self.text(index + 1) == "=" {
            self.assignments.insert(word, index + 2);
        } else if self.before(index, 1) == "const" && self.text(index + 1) == ":" {
            let value = self.find(index, &["=", ";"]).map(|equals| equals + 1);
            self.assignments.extend(value.map(|value| (word, value)));
        }
        let Some((name, heading)) = self.function_at(index) else {
            if matches!(self.text(index + 1), "(" | "<") {
                let caller = (self.function.name.clone(), self.function.op.clone());
                self.calls.entry(word).or_default().insert(caller);
            }
            return false;
        };
        let mut classes = heading
            .clone()
            .filter_map(|index| self.text(index).strip_suffix("Op"));
        let op = classes
            .find(|name| name.starts_with(char::is_uppercase))
            .map(str::to_owned);
        self.function = Function { name, op, heading };
        true
    }

    /// The ops from whose functions `function` is reached.
    fn calling_ops(&self, function: &str) -> Vec<String> {
        let mut ops = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut unread = vec![function];
        while let Some(name) = unread.pop().filter(|_| seen.len() < MAX_CALLERS) {
            for (caller, op) in self.calls.get(name).into_iter().flatten() {
                ops.extend(op.clone());
                unread.extend((op.is_none() && seen.insert(caller)).then_some(caller.as_str()));
            }
        }
        ops.into_iter().collect()
    }

    /// The name and heading of the function that is defined at `index`.
    fn function_at(&self, index: usize) -> Option<(String, Range<usize>)> {
        let tokens = self.reader.tokens;
        if self.reader.language != Language::C {
            return matches!(self.before(index, 1), "fn" | "def").then(|| {
                let end = self.find(index, &["("]).map_or(index, |at| tokens[at].next);
                (self.text(index).to_owned(), index..end)
            });
        }
        let end = self.reader.inside(index + 1)?.end + 1;
        let qualifiers = ["const", "noexcept", "override", "final"];
        let body = (end..).find(|&index| !qualifiers.contains(&self.text(index)))?;
        let is_qualified = self.before(index, 1) == "::" && index >= 2;
        let start = index - if is_qualified { 2 } else { 0 };
        let is_definition = self.text(index + 1) == "("
            && self.text(body) == "{"
            && !C_KEYWORDS.contains(&self.text(index));
        is_definition.then(|| {
            (
                (start..=index).map(|index| self.text(index)).collect(),
                start..end,
            )
        })
    }

    fn callee(&self, index: usize) -> Callee<'a> {
        let is_link = |distance| matches!(self.before(index, distance), "." | "->" | "::");
        let path = (1..LONGEST_STATEMENT).step_by(2).find(|&at| !is_link(at));
        // In `Diagnostic::error().with_message(...)`, it is the name of the call before.
        let is_chained = self.before(index, 2) == ")" && self.before(index, 3) == "(";
        let qualifier = self.before(index, if is_chained { 4 } else { 2 });
        Callee {
            name: self.text(index),
            qualifier: if is_link(1) { qualifier } else { "" },
            is_called: self.text(index + 1) != "<<",
            is_thrown: path.is_some_and(|at| matches!(self.before(index, at), "raise" | "throw")),
            is_in_error_type: index < self.error_type_end,
        }
    }

    /// The messages that the token at `index` raises.
    fn messages(&self, index: usize, is_extra: bool) -> Vec<Wording> {
        let reader = &self.reader;
        let is_in_error_type = index < self.error_type_end;
        let mut wordings = if self.text(index) == "=>" && is_in_error_type {
            let arm = reader.expression(self.statement(index + 1), 0);
            Vec::from_iter(Some(arm).filter(Wording::is_prose))
        } else {
            self.messages_of_call(index, is_extra)
        };
        wordings.retain(|wording| wording.letters() > 2 && !wording.is_code());
        for wording in &mut wordings {
            wording.is_fragment |= is_in_error_type;
        }
        wordings
    }

    fn messages_of_call(&self, index: usize, is_extra: bool) -> Vec<Wording> {
        let reader = &self.reader;
        let is_macro = self.text(index + 1) == "!";
        let opener = match self.text(index + 1) {
            "<" if self.text(index + 3) == ">" => index + 4,
            "<" if self.text(index + 5) == ">" => index + 6,
            _ => index + 1 + usize::from(is_macro),
        };
        if reader.tokens[index].kind != Kind::Word || !matches!(self.text(opener), "(" | "<<") {
            return Vec::new();
        }
        let known = self.callee(index).raises(reader.language);
        let Some(from) = known.or(is_extra.then_some(Arguments::Any)) else {
            return Vec::new();
        };
        let list = reader.inside(opener);
        let end = list.as_ref().map_or(opener, |list| list.end + 1);
        let is_format = is_macro || self.before(index, 1) == "[";
        let given = |list: Range<usize>| reader.messages(list, from, is_format);
        let mut wordings = list.clone().map(given).unwrap_or_default();
        if wordings.is_empty() {
            // In `emitOpError(kind) << "_dims is empty"`, the argument starts the message.
            let is_worded =
                |list: &Range<usize>| from == Arguments::Any && !self.has_place(list.clone());
            let unknown = list.clone().filter(is_worded).map(|_| Wording::hole());
            wordings.push(
                list.and_then(|it| self.variable(it))
                    .or(unknown)
                    .unwrap_or_default(),
            );
        }
        let streamed = self.streamed(index, end);
        let with_stream = |wording: Wording| wording.join(streamed.clone());
        wordings.into_iter().map(with_stream).collect()
    }

    /// Whether the arguments are none, or seem to say where the error is.
    fn has_place(&self, list: Range<usize>) -> bool {
        let mut words = list.clone().flat_map(|index| subwords(self.text(index)));
        list.is_empty() || words.any(|word| PLACES.contains(&word.as_str()))
    }

    /// What `<<` or `append` adds to the call that ends before `end`, at once or through a variable.
    fn streamed(&self, call: usize, end: usize) -> Wording {
        let from = |start: usize| self.reader.expression(self.statement(start + 1), 0);
        let appended = || {
            let list = self
                .reader
                .inside(end + 2)
                .filter(|_| self.text(end + 1) == "append")?;
            let parts = self.reader.split(list, &[","]).into_iter();
            parts
                .map(|part| self.reader.expression(part, 0))
                .reduce(Wording::join)
        };
        let direct = (self.text(end) == "<<")
            .then(|| from(end))
            .or_else(appended);
        let statement = (call.saturating_sub(6)..call).rev();
        let variable = statement
            .take_while(|&index| !matches!(self.text(index), ";" | "{" | "}" | "(" | ")"))
            .find(|&index| self.text(index) == "=")
            .map(|equals| self.before(equals, 1));
        let later = variable.and_then(|variable| {
            let next = self.statement(end).end + 1;
            (self.text(next) == variable && self.text(next + 1) == "<<").then(|| from(next + 1))
        });
        let unknown = Wording {
            is_fragment: variable.is_some(),
            ..Wording::default()
        };
        direct.into_iter().chain(later).fold(unknown, Wording::join)
    }

    /// The message in an argument that is a constant, or a variable that this function set.
    fn variable(&self, list: Range<usize>) -> Option<Wording> {
        let arguments = self.reader.split(list, &[","]).into_iter();
        let value_of = |index: usize| {
            let name = self.text(index);
            let start = *self.assignments.get(name)?;
            let is_constant = !name.contains(char::is_lowercase);
            (is_constant || start > self.function.heading.end)
                .then(|| self.reader.expression(self.statement(start), 0))
        };
        let mut wordings = arguments.filter_map(|argument| {
            let Range { start, end } = argument;
            match (self.text(start + 1), self.text(start + 2)) {
                ("%", _) => value_of(start).map(Wording::with_printf_holes),
                (".", "format") => value_of(start).map(Wording::with_brace_holes),
                _ if (1..=3).contains(&argument.len()) => value_of(end - 1),
                _ => None,
            }
        });
        Some(Wording {
            is_fragment: true,
            ..wordings.find(Wording::is_prose)?
        })
    }

    /// The tokens from `start` to the end of its statement, or of its item in a list.
    fn statement(&self, start: usize) -> Range<usize> {
        let tokens = self.reader.tokens;
        let ends = |&index: &usize| {
            matches!(self.text(index), ";" | "," | ")" | "]" | "}" | ":")
                || self.reader.language == Language::Python
                    && index > start
                    && tokens[index].line > tokens[index - 1].line
        };
        let mut outer = self.reader.outer(start..usize::MAX).take(LONGEST_STATEMENT);
        let longest = tokens.len().min(start + LONGEST_STATEMENT).max(start);
        start..outer.find(ends).unwrap_or(longest)
    }

    fn site(&self, file: &str, index: usize, wording: Wording, is_extra: bool) -> Site {
        let tokens = self.reader.tokens;
        let heading = self.function.heading.clone();
        let start = index
            .saturating_sub(NEARBY_TOKENS)
            .max(heading.end)
            .min(index);
        let nearby = |kind| {
            tokens[start..index]
                .iter()
                .filter(move |token| token.kind == kind)
        };
        let literals = nearby(Kind::Text).map(|token| unquote(token.text, self.reader.language));
        Site {
            file: file.to_owned(),
            line: tokens[index].line,
            function: self.function.name.clone(),
            op: self.function.op.clone(),
            callers: Vec::new(),
            nearby: nearby(Kind::Word)
                .map(|token| token.text.to_owned())
                .collect(),
            nearby_literals: literals.filter(|word| !word.contains(' ')).collect(),
            wording: wording.text.trim().to_owned(),
            is_fragment: wording.is_fragment,
            is_among_ops: false,
            has_any_severity: is_extra,
            twins: [].into(),
        }
    }
}
