//! Reading tokens, lists and other small pieces of syntax.

use std::ops::Range;

use super::errors::*;
use super::lexer::{self, Kind, Token};
use super::{MOST_NESTING, Parsed, Parser};
use crate::diag::{Diagnostic, Span};
use crate::ir::{Check, fail};
use crate::stack;

/// A place in the text that the parser can go back to.
#[derive(Clone)]
pub(crate) struct Checkpoint(Token, Range<usize>);

impl<'t> Parser<'t> {
    /// The next token.
    #[inline]
    pub fn span(&self) -> Span {
        // The end of the text counts as its last byte, so that it is on a line that exists.
        let back =
            usize::from(self.token.kind == Kind::End && self.token.start > self.previous.end);
        self.file
            .slice(self.token.start - back..self.token.end - back)
    }

    /// The token that was read last.
    pub fn last_span(&self) -> Span {
        self.file.slice(self.previous.clone())
    }

    /// From `start` to the end of what has been read.
    pub fn since(&self, start: Span) -> Span {
        start.join(self.last_span())
    }

    /// The text of the next token.
    #[inline]
    pub fn peek(&self) -> &'t str {
        &self.text[self.token.start..self.token.end]
    }

    #[inline]
    pub(super) fn at_kind(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// Takes the next token, whatever it is.
    pub fn advance(&mut self) -> &'t str {
        let text = self.peek();
        self.resume_at(self.token.end);
        text
    }

    /// Takes the text from the next token up to `end`.
    pub(super) fn resume_at(&mut self, end: usize) {
        self.previous = self.token.start..end;
        self.token = lexer::lex(self.text.as_bytes(), end);
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.token, self.previous.clone())
    }

    pub(crate) fn rewind(&mut self, Checkpoint(token, previous): Checkpoint) {
        (self.token, self.previous) = (token, previous);
    }

    /// Whether the next token is this punctuation or keyword.
    #[inline]
    pub fn at(&self, text: &str) -> bool {
        let (bytes, Token { start, end, .. }) = (self.text.as_bytes(), self.token);
        end - start == text.len()
            && text
                .bytes()
                .zip(&bytes[start..])
                .all(|(wanted, &found)| wanted == found)
    }

    /// Takes the next token if it is this punctuation or keyword.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.resume_at(self.token.end);
        }
        found
    }

    /// Takes this punctuation or keyword.
    #[inline]
    pub fn expect(&mut self, text: &str) -> Check {
        if self.eat(text) {
            Ok(())
        } else {
            self.missing(text)
        }
    }

    #[cold]
    fn missing(&self, text: &str) -> Check {
        let what = format!("'{text}'");
        if lexer::is_word(text) {
            self.fail(self.expectation(&what, self.span()))
        } else {
            self.expected(&what)
        }
    }

    /// Takes this token, or says that `what` was expected.
    #[inline]
    pub(crate) fn expect_as(&mut self, text: &str, what: &str) -> Check {
        if self.eat(text) {
            Ok(())
        } else {
            self.expected(what)
        }
    }

    fn expectation(&self, what: &str, at: Span) -> Expected {
        let text: String = self.peek().chars().take(40).collect();
        let found = if self.at_kind(Kind::End) {
            "the text ends".to_owned()
        } else {
            format!("found `{text}`")
        };
        let here = if at == self.span() {
            found.clone()
        } else {
            "after this".to_owned()
        };
        Expected {
            what: what.to_owned(),
            at,
            here,
            next: self.span(),
            found,
        }
    }

    /// "expected ...", just after the last token, which is where the missing one belongs.
    #[cold]
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let at = if self.previous.is_empty() {
            self.span()
        } else {
            self.last_span().after()
        };
        self.refuse(self.expectation(what, at))
    }

    /// "expected ...", at the next token.
    #[cold]
    pub(crate) fn expected_here<T>(&self, what: &str) -> Parsed<T> {
        self.refuse(self.expectation(what, self.span()))
    }

    /// "custom op 'name' expected ...", at the next token.
    #[cold]
    pub(crate) fn expected_in_op<T>(&self, what: &str) -> Parsed<T> {
        self.fail(self.expectation(what, self.span()))
    }

    /// Gives `error`, unless the next token is malformed, which is then the cause.
    #[cold]
    pub(super) fn refuse<T>(&self, error: impl Into<Diagnostic>) -> Parsed<T> {
        match self.token.kind {
            Kind::Invalid(flaw) => fail(MalformedToken {
                problem: flaw.message(),
                at: self.span(),
            }),
            _ => fail(error),
        }
    }

    /// An error of a custom parser, which names the op.
    #[cold]
    pub fn fail<T>(&self, error: impl Into<Diagnostic>) -> Parsed<T> {
        self.refuse(self.in_custom_op(error))
    }

    /// Puts "custom op 'name' " before the message, while an op's custom form is being read.
    pub(crate) fn in_custom_op(&self, error: impl Into<Diagnostic>) -> Diagnostic {
        let error: Diagnostic = error.into();
        if self.op.is_custom {
            error.prefixed(&format!("custom op '{}' ", self.op_name()))
        } else {
            error
        }
    }

    pub(crate) fn at_keyword(&self) -> bool {
        self.at_kind(Kind::Word)
    }

    pub(crate) fn eat_keyword(&mut self) -> Option<&'t str> {
        self.at_keyword().then(|| self.advance())
    }

    /// Any bare word.
    pub fn keyword(&mut self) -> Parsed<&'t str> {
        self.eat_keyword()
            .map_or_else(|| self.expected_in_op("valid keyword"), Ok)
    }

    pub(crate) fn eat_string(&mut self) -> Option<String> {
        self.at_kind(Kind::String)
            .then(|| lexer::unquote(self.advance()))
    }

    /// The contents of a string.
    pub fn string(&mut self) -> Parsed<String> {
        self.eat_string()
            .map_or_else(|| self.expected_in_op("string"), Ok)
    }

    pub(crate) fn eat_symbol_name(&mut self) -> Option<String> {
        let name = &self.at_kind(Kind::Symbol).then(|| self.advance())?[1..];
        Some(if name.starts_with('"') {
            lexer::unquote(name)
        } else {
            name.to_owned()
        })
    }

    /// `@name`, without the `@`.
    pub fn symbol_name(&mut self) -> Parsed<String> {
        self.eat_symbol_name().map_or_else(
            || self.expected_in_op("valid '@'-identifier for symbol name"),
            Ok,
        )
    }

    /// One or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between brackets.
    pub fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.delimited_in(open, close, "", item)
    }

    /// As [`delimited`](Self::delimited), with `context` after the message for a missing bracket.
    pub(crate) fn delimited_in<T>(
        &mut self,
        open: &str,
        close: &str,
        context: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.bracket(open, context)?;
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.separated(item)?;
        self.bracket(close, context)?;
        Ok(items)
    }

    fn bracket(&mut self, text: &str, context: &str) -> Check {
        if self.eat(text) {
            Ok(())
        } else {
            self.expected(&format!("'{text}'{context}"))
        }
    }

    /// Any number of items, and then `close`.
    pub(super) fn until<T>(
        &mut self,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.separated(item)?;
        if self.eat(close) {
            Ok(items)
        } else {
            self.expected(&format!("',' or '{close}'"))
        }
    }

    /// Runs `read` one level deeper. Every recursion of the parser passes through here.
    #[inline]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(1)?;
        self.depth += 1;
        let outcome = stack::grow(|| read(self));
        self.depth -= 1;
        outcome
    }

    /// Notes that something here is `levels` deep.
    pub(super) fn reach(&mut self, levels: usize) -> Check {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MOST_NESTING {
            return fail(TooDeep {
                limit: MOST_NESTING,
                at: self.span(),
            });
        }
        Ok(())
    }
}
