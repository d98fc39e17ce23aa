//! Reads a message out of the expression that builds it.
//!
//! `emitOpError("rank ") << rank << " is too high"` and `f"rank {rank} is too high"` both give
//! `rank `, a hole, and ` is too high`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::lexer::{Kind, Language, Token, unquote};
use super::raisers::Arguments;

/// Stands for a part of a message that is known only when it is raised.
pub(super) const HOLE: &str = "\0";
/// How far into nested brackets a message is looked for.
const MAX_DEPTH: usize = 8;
/// Calls whose result is their argument's text, formatted or not.
const WRAPPERS: &str = "Twine StringRef StringLiteral string string_view str String from new _ N_ \
    gettext dedent format formatv format_args eco_format sformat StrFormat";

static PRINTF_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let field = r"%%|%(?:\(\w+\)|\d+\$)?[-+#0]*[\d*]*(?:\.[\d*]+)?[hlLjztq]{0,2}[a-zA-Z<>]|%\d|%$";
    Regex::new(field).expect("the built-in pattern is valid")
});
static BRACE_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}").expect("the built-in pattern is valid")
});

#[derive(Clone, Debug, Default)]
pub(super) struct Wording {
    pub text: String,
    /// The index of its first literal's token, by which a message that is found twice is known.
    pub origin: Option<usize>,
    /// Whether other code may put more words around it.
    pub is_fragment: bool,
}

impl Wording {
    pub(super) fn hole() -> Self {
        Self {
            text: HOLE.to_owned(),
            ..Self::default()
        }
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        let repeated = self.text.ends_with(HOLE) && other.text.starts_with(HOLE);
        self.text += &other.text[usize::from(repeated)..];
        self.origin = self.origin.or(other.origin);
        self.is_fragment |= other.is_fragment;
        self
    }

    pub(super) fn letters(&self) -> usize {
        self.text.matches(char::is_alphabetic).count()
    }

    pub(super) fn is_prose(&self) -> bool {
        self.letters() > 3 && self.text.trim().contains(' ')
    }

    /// Whether it has only names such as `dict.pop` or `run_all(`, which are code and no message.
    pub(super) fn is_code(&self) -> bool {
        let words = self.text.split(|it: char| it.is_whitespace() || it == '\0');
        words
            .map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()))
            .all(|word| word.is_empty() || word.contains(['_', '.']))
    }

    pub(super) fn with_printf_holes(self) -> Self {
        self.without_fields(&PRINTF_FIELD)
    }

    pub(super) fn with_brace_holes(self) -> Self {
        self.without_fields(&BRACE_FIELD)
    }

    /// Makes holes of the fields that `pattern` finds, and single marks of the doubled ones.
    fn without_fields(mut self, pattern: &Regex) -> Self {
        let replace = |field: &regex::Captures<'_>| match &field[0] {
            "%%" => "%",
            "{{" => "{",
            "}}" => "}",
            "%<" | "%>" => "'",
            _ => HOLE,
        };
        self.text = pattern.replace_all(&self.text, replace).into_owned();
        self
    }
}

pub(super) struct Reader<'a> {
    pub tokens: &'a [Token<'a>],
    pub language: Language,
}

impl<'a> Reader<'a> {
    pub(super) fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// The tokens of `range` that lie in no bracket within it.
    pub(super) fn outer(&self, range: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        let tokens = self.tokens;
        let end = range.end.min(tokens.len());
        let step = move |&index: &usize| Some(tokens.get(index)?.next);
        std::iter::successors(Some(range.start), step).take_while(move |&index| index < end)
    }

    /// What lies between the bracket at `index` and its partner.
    pub(super) fn inside(&self, index: usize) -> Option<Range<usize>> {
        let next = self.tokens.get(index)?.next;
        (next > index + 1).then(|| index + 1..next - 1)
    }

    pub(super) fn split(&self, range: Range<usize>, marks: &[&str]) -> Vec<Range<usize>> {
        let cuts = self.outer(range.clone());
        let cuts = cuts.filter(|&index| marks.contains(&self.text(index)));
        let mut start = range.start;
        let parts = cuts.chain([range.end]);
        parts
            .map(|end| std::mem::replace(&mut start, end + 1)..end)
            .collect()
    }

    /// The messages that a raiser's arguments may give: one for each branch of a conditional.
    pub(super) fn messages(
        &self,
        list: Range<usize>,
        from: Arguments,
        is_macro: bool,
    ) -> Vec<Wording> {
        let mut arguments = self.split(list, &[","]);
        if from == Arguments::AfterCondition {
            arguments.remove(0);
        }
        if from == Arguments::Joined {
            let parts = arguments.into_iter().skip(1);
            let parts = parts.map(|part| self.expression(part, 0));
            return Vec::from_iter(parts.reduce(Wording::join));
        }
        let best = self.best_argument(&arguments, is_macro, 0);
        let branches = arguments.into_iter().flat_map(|it| self.branches(it));
        let branches = branches.map(|branch| self.expression(branch, 0));
        let branches: Vec<_> = branches.filter(Wording::is_prose).collect();
        if branches.is_empty() {
            Vec::from_iter(best)
        } else {
            branches
        }
    }

    fn branches(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let marks = match self.language {
            Language::C => ["?", ":"],
            Language::Python | Language::Rust => ["if", "else"],
        };
        let parts = self.split(range, &marks);
        let is_branch = |part: &Range<usize>| self.text(part.end) != "?" && parts.len() > 2;
        let is_condition = |part: &Range<usize>| self.text(part.start.wrapping_sub(1)) == "if";
        let branches = parts.iter().filter(|it| is_branch(it) && !is_condition(it));
        branches.cloned().collect()
    }

    /// The argument with the most letters. It is a format if others follow it, or in a macro.
    fn best_argument(
        &self,
        arguments: &[Range<usize>],
        is_macro: bool,
        depth: usize,
    ) -> Option<Wording> {
        let read = |(index, argument): (usize, &Range<usize>)| {
            let mut wording = self.expression(argument.clone(), depth);
            if wording.origin.is_none() {
                return self.nested(argument.clone(), depth);
            }
            let is_followed = arguments.get(index + 1).is_some_and(|it| !it.is_empty());
            let is_formatted = self.language == Language::Python && wording.text.contains(HOLE);
            if (is_macro || is_followed) && !is_formatted {
                wording = wording.with_brace_holes();
            }
            if is_followed && self.language != Language::Rust {
                wording = wording.with_printf_holes();
            }
            Some(wording)
        };
        let mut wordings = arguments.iter().enumerate().filter_map(read);
        let first = wordings.next()?;
        // What follows a format is only its values.
        if first.text.contains(HOLE) && first.is_prose() {
            return Some(first);
        }
        std::iter::once(first)
            .chain(wordings)
            .min_by_key(|wording| std::cmp::Reverse(wording.letters()))
    }

    /// A sentence deeper in an expression, as in `Error::Syntax { message: format!(...) }`.
    fn nested(&self, range: Range<usize>, depth: usize) -> Option<Wording> {
        let lists = self.outer(range).filter_map(|index| {
            let arguments = self.split(self.inside(index).filter(|_| depth < MAX_DEPTH)?, &[","]);
            let is_macro = self.text(index.wrapping_sub(1)) == "!";
            self.best_argument(&arguments, is_macro, depth + 1)
        });
        let best = lists
            .filter(Wording::is_prose)
            .max_by_key(Wording::letters)?;
        Some(Wording {
            is_fragment: true,
            ..best
        })
    }

    pub(super) fn expression(&self, range: Range<usize>, depth: usize) -> Wording {
        let range = self.without_label(range);
        if depth > MAX_DEPTH || !self.branches(range.clone()).is_empty() {
            return Wording::hole();
        }
        let operands = self.split(range, &["<<", "+"]).into_iter();
        let operands = operands.map(|operand| match &self.split(operand.clone(), &["%"])[..] {
            [format, _] => self.operand(format.clone(), depth).with_printf_holes(),
            _ => self.operand(operand, depth),
        });
        operands.reduce(Wording::join).unwrap_or_default()
    }

    /// Leaves out `message=`, `message:` or a closure's parameters.
    fn without_label(&self, range: Range<usize>) -> Range<usize> {
        let start = match (self.text(range.start), self.text(range.start + 1)) {
            ("|", _) => (range.start + 1..range.end).find(|&index| self.text(index) == "|"),
            (_, "=" | ":") if range.len() > 1 => Some(range.start + 1),
            _ => None,
        };
        start.map_or(range.start, |label| range.end.min(label + 1))..range.end
    }

    fn operand(&self, range: Range<usize>, depth: usize) -> Wording {
        let parts = self.split(range, &["."]);
        let head = parts[0].clone();
        let start = head.start + usize::from(self.text(head.start) == "&");
        let wording = match self.tokens.get(start).filter(|_| start < head.end) {
            Some(token) if token.kind == Kind::Text => self.literals(start..head.end),
            Some(_) => self.call(start..head.end, depth),
            None => Wording::hole(),
        };
        let method = |wording: Wording, part: &Range<usize>| match self.text(part.start) {
            "format" | "format_map" => wording.with_brace_holes(),
            "join" | "repeat" => Wording::hole(),
            _ => wording,
        };
        parts[1..].iter().fold(wording, method)
    }

    /// Adjacent literals. A macro among them, such as `PRIu64`, is a hole.
    fn literals(&self, range: Range<usize>) -> Wording {
        let read = |index: usize| {
            let Token { kind, text, .. } = self.tokens[index];
            if kind != Kind::Text {
                return Wording::hole();
            }
            let mut wording = Wording {
                text: unquote(text, self.language).replace(HOLE, ""),
                origin: Some(index),
                is_fragment: false,
            };
            if self.text(index + 1).starts_with("PRI") {
                let field = wording.text.rfind('%').unwrap_or(wording.text.len());
                wording.text.truncate(field);
            }
            let prefix = text.split(['"', '\'']).next().unwrap_or_default();
            if prefix.contains(['f', 'F']) {
                wording.with_brace_holes()
            } else {
                wording
            }
        };
        self.outer(range)
            .map(read)
            .fold(Wording::default(), Wording::join)
    }

    /// An expression in parentheses, or given to one of the wrappers.
    fn call(&self, range: Range<usize>, depth: usize) -> Wording {
        let opener = self.outer(range.clone()).last().unwrap_or(range.start);
        let Some(inside) = self.inside(opener).filter(|_| self.text(opener) == "(") else {
            return Wording::hole();
        };
        if opener == range.start {
            return self.expression(inside, depth + 1);
        }
        let is_macro = self.text(opener - 1) == "!";
        let name = self.text((opener - 1).saturating_sub(usize::from(is_macro)));
        let is_wrapper = WRAPPERS.split(' ').any(|wrapper| wrapper == name);
        let wrapped = || self.best_argument(&self.split(inside, &[","]), is_macro, depth + 1);
        is_wrapper
            .then(wrapped)
            .flatten()
            .unwrap_or_else(Wording::hole)
    }
}
