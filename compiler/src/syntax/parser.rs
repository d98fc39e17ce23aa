//! The parser's cursor, and how it finds its feet after a mistake.

use sylvite_verifier::diag::{Sink, Span};
use sylvite_verifier::stack;

use super::ast::{Statement, StatementKind};
use super::diagnostics::{Expected, TooDeep, Unclosed};
use super::lexer::{Token, TokenKind, tokenize};
use super::{MAX_ERRORS, MAX_NESTING};
use crate::pipeline::Name;

const RESERVED: [&str; 7] = ["if", "else", "for", "let", "where", "true", "false"];

/// The mistake has been reported.
pub(super) struct Failed;
pub(super) type Parsed<T> = Result<T, Failed>;

pub(super) struct Parser<'a, 'b> {
    tokens: Vec<Token<'a>>,
    position: usize,
    pub sink: &'b mut Sink,
    /// Within round or square brackets, where a line break ends nothing.
    pub in_brackets: bool,
    nesting: usize,
    /// The indentation of the statement being read.
    indent: usize,
    /// The length of the chains of operators that enclose the cursor.
    pub depth: usize,
    /// Set once the end of the file has been blamed, or a limit has been passed.
    gave_up: bool,
    /// How many more `}` than `{` the file has, less those that have been blamed.
    spare_closers: usize,
}

pub(super) fn parse(text: &str, whole: Span, sink: &mut Sink) -> Vec<Statement> {
    let tokens = tokenize(text, whole, sink);
    let count = |brace| tokens.iter().filter(|token| token.text == brace).count();
    let mut parser = Parser {
        spare_closers: count("}").saturating_sub(count("{")),
        tokens,
        position: 0,
        sink,
        in_brackets: false,
        nesting: 0,
        indent: 0,
        depth: 0,
        gave_up: false,
    };
    let mut statements = parser.statements();
    // After one stray `}` the rest may well be in place, so only the first is blamed.
    if !parser.at_end() {
        parser.expected(
            "`pipeline`, `fn`, `const` or `import`",
            "this `}` closes nothing",
        );
    }
    while !parser.at_end() {
        parser.advance();
        statements.extend(parser.statements());
    }
    statements
}

impl<'a> Parser<'a, '_> {
    pub(super) fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(!self.at_end());
        token
    }

    fn at_end(&self) -> bool {
        self.peek().kind == TokenKind::End || self.sink.error_count() >= MAX_ERRORS
    }

    pub(super) fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    /// Whether a line break before the next token may end the statement.
    pub(super) fn at_break(&self) -> bool {
        !self.in_brackets && self.peek().indent.is_some()
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    /// Takes a word that could also start the next statement.
    pub(super) fn eat_on_line(&mut self, text: &str) -> bool {
        !self.at_break() && self.eat(text)
    }

    fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    pub(super) fn span_from(&self, start: Span) -> Span {
        start.join(self.previous_span())
    }

    pub(super) fn expect(&mut self, text: &str, advice: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.missing(&format!("`{text}`"), advice))
        }
    }

    pub(super) fn at_name(&self) -> bool {
        self.peek().kind == TokenKind::Word && !RESERVED.contains(&self.peek().text)
    }

    pub(super) fn name(&mut self) -> Parsed<Name> {
        if self.at_name() {
            Ok(self.take_name())
        } else {
            Err(self.missing("a name", ""))
        }
    }

    pub(super) fn take_name(&mut self) -> Name {
        let token = self.advance();
        Name {
            text: token.text.to_owned(),
            span: token.span,
        }
    }

    /// Blames the next token.
    pub(super) fn expected(&mut self, wanted: &str, advice: &str) -> Failed {
        self.complain(
            self.peek().span,
            format!("`{}`", self.peek().text),
            wanted,
            advice,
        )
    }

    /// Blames the next token, or the end of the line if that comes first.
    pub(super) fn missing(&mut self, wanted: &str, advice: &str) -> Failed {
        if self.peek().indent.is_some() || self.at_end() {
            self.complain(
                self.previous_span(),
                "the end of the line".to_owned(),
                wanted,
                advice,
            )
        } else {
            self.expected(wanted, advice)
        }
    }

    fn complain(&mut self, at: Span, found: String, wanted: &str, advice: &str) -> Failed {
        let previous = self.tokens[self.position.saturating_sub(1)].text;
        let advice = match self.peek().text {
            "+" if previous == "+" => "write `+= 1`",
            "?" => "write `select(condition, a, b)`",
            "**" => "write `pow(a, b)`",
            "as" => "a cast is a call, such as `f32(value)`",
            "and" => "write `&&`",
            "or" => "write `||`",
            _ => advice,
        };
        if self.peek().kind != TokenKind::Invalid && !self.gave_up {
            self.sink.report(Expected {
                at,
                found,
                wanted: wanted.to_owned(),
                advice: advice.to_owned(),
            });
        }
        self.gave_up |= self.at_end();
        Failed
    }

    /// Reports a limit, and skips the rest of the file.
    pub(super) fn too_deep(&mut self, limit: usize) -> Failed {
        self.sink.report(TooDeep {
            at: self.peek().span,
            limit,
        });
        self.gave_up = true;
        self.position = self.tokens.len() - 1;
        Failed
    }

    pub(super) fn nested<T>(
        &mut self,
        in_brackets: bool,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep(MAX_NESTING));
        }
        let was_in_brackets = std::mem::replace(&mut self.in_brackets, in_brackets);
        let depth = self.depth;
        self.nesting += 1;
        let result = stack::grow(|| parse(self));
        self.nesting -= 1;
        self.in_brackets = was_in_brackets;
        self.depth = depth;
        result
    }

    /// Items separated by commas, from the opening bracket at the cursor to `closer`.
    pub(super) fn list<T>(
        &mut self,
        closer: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let opener = self.advance();
        self.nested(true, |parser| {
            let mut items = Vec::new();
            while !parser.eat(closer) {
                items.push(item(parser)?);
                if !parser.eat(",") && !parser.at(closer) {
                    return Err(parser.list_broke(opener, closer));
                }
            }
            Ok(items)
        })
    }

    fn list_broke(&mut self, opener: Token<'_>, closer: &'static str) -> Failed {
        if self
            .peek()
            .indent
            .is_some_and(|indent| indent <= self.indent)
            || matches!(self.peek().text, ";" | "}" | "")
        {
            self.unclosed(opener, closer)
        } else {
            self.expected(&format!("`,` or `{closer}`"), "")
        }
    }

    fn unclosed(&mut self, opener: Token<'_>, closer: &'static str) -> Failed {
        if !self.gave_up {
            let (at, last) = (opener.span, self.previous_span());
            self.sink.report(Unclosed {
                at,
                last,
                opener: opener.text.to_owned(),
                closer,
            });
        }
        self.gave_up |= self.at_end();
        Failed
    }

    /// Whether the token this far ahead starts a line that is further in than the statement.
    fn is_indented(&self, count: usize) -> bool {
        self.ahead(count)
            .indent
            .is_some_and(|indent| indent > self.indent)
    }

    /// `{ statements }`. One that is cut short by the end of the file keeps what it has.
    pub(super) fn block(&mut self) -> Parsed<Vec<Statement>> {
        let opener = self.peek();
        if let Err(failed) = self.expect("{", "") {
            // With an indented body below, the brace is mistyped or forgotten and all else is sound.
            let is_mistyped = matches!(opener.text, "}" | "(" | "[" | ":") && self.is_indented(1);
            if self.spare_closers == 0 || !is_mistyped && !self.is_indented(0) {
                return Err(failed);
            }
            self.position += usize::from(is_mistyped);
            self.spare_closers = self
                .spare_closers
                .saturating_sub(1 + usize::from(opener.text == "}"));
        }
        let mut statements = self.nested(false, |parser| Ok(parser.statements()))?;
        while self.spare_closers > 0 && self.at("}") && self.is_indented(1) {
            let is_broken = |last: &Statement| matches!(last.kind, StatementKind::Broken(_));
            if self.peek().indent.is_some() || !statements.last().is_some_and(is_broken) {
                self.expected(
                    "a statement",
                    "this `}` ends the block too early: remove it",
                );
            }
            self.spare_closers -= 1;
            self.advance();
            statements.extend(self.nested(false, |parser| Ok(parser.statements()))?);
        }
        if !self.eat("}") {
            self.unclosed(opener, "}");
            statements.push(Statement {
                kind: StatementKind::Broken(Vec::new()),
                span: opener.span,
            });
        }
        Ok(statements)
    }

    fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        while !self.at_end() && !self.at("}") {
            if self.eat(";") {
                continue;
            }
            let (first, start, depth) = (self.position, self.peek().span, self.depth);
            let outer = self.indent;
            self.indent = self.peek().indent.unwrap_or(outer);
            let parsed = self
                .statement()
                .and_then(|kind| self.end_statement().map(|()| kind));
            let kind = parsed.unwrap_or_else(|Failed| self.recover(first));
            statements.push(Statement {
                kind,
                span: self.span_from(start),
            });
            (self.depth, self.indent) = (depth, outer);
        }
        statements
    }

    fn end_statement(&mut self) -> Parsed<()> {
        let after_block = self.tokens[self.position - 1].text == "}";
        if after_block || self.at_break() || matches!(self.peek().text, ";" | "}" | "") {
            Ok(())
        } else {
            let advice = match (self.peek().text, self.tokens[self.position - 1].text) {
                (",", _) => "a tuple goes in round brackets: `(a, b)`",
                (_, ")") if self.at_name() => {
                    "a cast is a call, such as `f32(value)`, and a product needs `*`"
                }
                _ => "",
            };
            Err(self.expected("an operator or the end of the statement", advice))
        }
    }

    /// Skips to the next statement: past a `;`, or to a line that is indented no further than the
    /// one that failed.
    fn recover(&mut self, first: usize) -> StatementKind {
        let indent = self.tokens[first].indent.unwrap_or(usize::MAX);
        self.position += usize::from(self.position == first);
        let mut open_blocks = 0usize;
        while !self.at_end() {
            let token = self.peek();
            let starts_statement =
                token.kind == TokenKind::Word && token.indent.is_some_and(|width| width <= indent);
            match token.text {
                "{" => open_blocks += 1,
                "}" if open_blocks > 0 => open_blocks -= 1,
                // The header of a loop in C's style is one mistake.
                ";" if self.tokens[first].text == "for" => {}
                "}" | ";" if open_blocks == 0 => break,
                _ if starts_statement && open_blocks == 0 => break,
                _ => {}
            }
            self.position += 1;
        }
        let words = self.tokens[first..self.position]
            .iter()
            .flat_map(|token| match token.kind {
                TokenKind::Word | TokenKind::Invalid => token
                    .text
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .collect(),
                _ => Vec::new(),
            });
        StatementKind::Broken(words.map(str::to_owned).collect())
    }
}
