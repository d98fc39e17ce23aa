//! Parses expressions.

use sylvite_verifier::diag::Span;

use super::MAX_DEPTH;
use super::ast::{Clause, Expr, ExprKind, Function, Operator, Pattern, Prefix};
use super::lexer::{TokenKind, unquote};
use super::parser::{Parsed, Parser};

impl Parser<'_, '_> {
    fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr {
            kind,
            span: self.span_from(start),
        }
    }

    /// Counts one more link of a chain, which makes the tree deeper without nesting the parser.
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(self.too_deep(MAX_DEPTH))
        } else {
            Ok(())
        }
    }

    /// An expression and any `where` clauses after it.
    pub(super) fn filtered_expression(&mut self) -> Parsed<Expr> {
        let value = self.expression()?;
        if !self.eat("where") {
            return Ok(value);
        }
        let mut condition = self.expression()?;
        while self.at("where") {
            self.deepen()?;
            let at = self.advance().span;
            condition = combine(Operator::And, at, condition, self.expression()?);
        }
        Ok(self.finish(value.span, ExprKind::Where(value.into(), condition.into())))
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.peek().span;
        let start = if self.at_range() {
            None
        } else {
            Some(self.binary(0)?)
        };
        match start {
            Some(value) if !self.at_range() => Ok(value),
            _ => {
                let inclusive = self.advance().text == "..=";
                let is_open = self.at_break()
                    || matches!(
                        self.peek().text,
                        ")" | "]" | "," | ";" | "{" | "}" | "where" | ""
                    );
                let end = if is_open {
                    None
                } else {
                    Some(self.binary(0)?.into())
                };
                Ok(self.finish(
                    first,
                    ExprKind::Range {
                        start: start.map(Box::new),
                        end,
                        inclusive,
                    },
                ))
            }
        }
    }

    fn at_range(&self) -> bool {
        self.at("..") || self.at("..=")
    }

    fn binary(&mut self, looser: u8) -> Parsed<Expr> {
        let depth = self.depth;
        let mut left = self.prefixed()?;
        let mut after_comparison = false;
        while let Some(operator) = self
            .next_operator()
            .filter(|operator| operator.precedence() > looser)
        {
            if after_comparison && operator.is_comparison() {
                let advice =
                    "comparisons do not chain: write `a < b && b < c`, and a cast as `f32(value)`";
                return Err(self.expected("`&&` or `||`", advice));
            }
            after_comparison = operator.is_comparison();
            self.deepen()?;
            let at = self.advance().span;
            left = combine(operator, at, left, self.binary(operator.precedence())?);
        }
        self.depth = depth;
        Ok(left)
    }

    /// At the start of a line, `- b` goes on with the last line, while `-b` and `|d| b` stand alone.
    fn next_operator(&self) -> Option<Operator> {
        let is_prefix =
            self.at_break() && (self.at("-") || self.at("|")) && !self.ahead(1).follows_blank;
        Operator::from_spelling(self.peek().text).filter(|_| !is_prefix)
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let prefix = match self.peek().text {
            "-" => Prefix::Negate,
            "!" => Prefix::Not,
            "~" => Prefix::Complement,
            _ => {
                if self.at("+")
                    && self.ahead(1).indent.is_none()
                    && self.peek().follows_blank | self.in_brackets
                {
                    self.advance();
                }
                return self.postfixed();
            }
        };
        let start = self.advance().span;
        let operand = self.nested(self.in_brackets, Self::prefixed)?;
        Ok(self.finish(start, ExprKind::Prefix(prefix, operand.into())))
    }

    pub(super) fn postfixed(&mut self) -> Parsed<Expr> {
        let depth = self.depth;
        let mut value = self.primary()?;
        loop {
            let start = value.span;
            let kind = match self.peek().text {
                "(" if !self.at_break() => {
                    ExprKind::Call(value.into(), self.list(")", Self::item)?)
                }
                "[" if !self.at_break() => {
                    ExprKind::Index(value.into(), self.list("]", Self::expression)?)
                }
                "." | "::" => {
                    self.advance();
                    if !matches!(self.peek().kind, TokenKind::Word | TokenKind::Integer(_)) {
                        return Err(self.missing("a name", ""));
                    }
                    ExprKind::Field(value.into(), self.take_name())
                }
                _ => break,
            };
            self.deepen()?;
            value = self.finish(start, kind);
        }
        self.depth = depth;
        Ok(value)
    }

    /// An argument, or an element of a tuple or list.
    fn item(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        if self.at_name() && self.ahead(1).text == ":" {
            let name = self.take_name();
            self.advance();
            let value = self.expression()?;
            return Ok(self.finish(start, ExprKind::Named(name, value.into())));
        }
        let value = self.filtered_expression()?;
        if !self.at("for") {
            return Ok(value);
        }
        let mut clauses = Vec::new();
        loop {
            if self.eat("for") {
                let (pattern, sequence) = self.loop_header()?;
                clauses.push(Clause::For(pattern, sequence));
            } else if self.eat("if") {
                clauses.push(Clause::If(self.expression()?));
            } else {
                return Ok(self.finish(start, ExprKind::Comprehension(value.into(), clauses)));
            }
            self.deepen()?;
        }
    }

    /// What follows `for`.
    pub(super) fn loop_header(&mut self) -> Parsed<(Pattern, Expr)> {
        const FORM: &str = "a loop looks like `for j in 0..4`";
        if self.at("(") && !matches!(self.ahead(2).text, "," | ")") {
            return Err(self.expected("a name", FORM));
        }
        let pattern = self.pattern()?;
        self.expect("in", FORM)?;
        Ok((pattern, self.expression()?))
    }

    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let start = self.peek().span;
        if !self.at("(") {
            return self.name().map(Pattern::Name);
        }
        let names = self.list(")", Self::name)?;
        Ok(Pattern::Tuple(names, self.span_from(start)))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (TokenKind::Integer(value), _) => ExprKind::Integer(value),
            (TokenKind::Float(value), _) => ExprKind::Float(value),
            (TokenKind::Text, text) => ExprKind::Text(unquote(text)),
            (_, "true" | "false") => ExprKind::Bool(token.text == "true"),
            (_, "(" | "[") => return self.bracketed(),
            (_, "{") => return self.block_expression(),
            (_, "if") => return self.nested(self.in_brackets, Self::conditional),
            (_, "|" | "||") => return self.nested(self.in_brackets, Self::closure),
            (_, name) if self.at_name() && !self.at_declaration() => {
                ExprKind::Name(name.to_owned())
            }
            _ => return Err(self.missing("an expression", "")),
        };
        self.advance();
        Ok(Expr {
            kind,
            span: token.span,
        })
    }

    fn bracketed(&mut self) -> Parsed<Expr> {
        let (start, is_list) = (self.peek().span, self.at("["));
        let mut items = self.list(if is_list { "]" } else { ")" }, Self::item)?;
        let kind = match items.as_slice() {
            [only] if !is_list || matches!(only.kind, ExprKind::Comprehension(..)) => {
                items[0].take_kind()
            }
            _ if is_list => ExprKind::List(items),
            _ => ExprKind::Tuple(items),
        };
        Ok(self.finish(start, kind))
    }

    pub(super) fn block_expression(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let statements = self.block()?;
        Ok(self.finish(start, ExprKind::Block(statements)))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        let start = self.advance().span;
        let condition = self.expression()?.into();
        if !self.at("{") {
            return Err(self.missing("`{`", "write `if c { a } else { b }`, or `select(c, a, b)`"));
        }
        let then = self.block_expression()?.into();
        let otherwise = match self.eat("else") {
            true if self.at("if") => Some(self.nested(self.in_brackets, Self::conditional)?.into()),
            true => Some(self.block_expression()?.into()),
            false => None,
        };
        Ok(self.finish(
            start,
            ExprKind::If {
                condition,
                then,
                otherwise,
            },
        ))
    }

    fn closure(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let parameters = if self.eat("||") {
            Vec::new()
        } else {
            self.list("|", Self::parameter)?
        };
        let body = self.expression()?;
        Ok(self.finish(
            start,
            ExprKind::Closure(
                Function {
                    parameters,
                    result: None,
                    body,
                }
                .into(),
            ),
        ))
    }
}

fn combine(operator: Operator, at: Span, left: Expr, right: Expr) -> Expr {
    let span = left.span.join(right.span);
    Expr {
        kind: ExprKind::Binary {
            operator,
            at,
            left: left.into(),
            right: right.into(),
        },
        span,
    }
}
