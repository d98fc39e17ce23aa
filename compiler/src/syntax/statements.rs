//! Parses declarations and the other statements.

use super::ast::{
    Buffer, Definition, Dimension, Expr, ExprKind, Function, Helper, Import, Operator, Pipeline,
    Setting, Statement, StatementKind,
};
use super::diagnostics::{BadTarget, UnknownKeyword};
use super::lexer::{TokenKind, unquote};
use super::parser::{Failed, Parsed, Parser};
use crate::pipeline::Name;
use crate::suggest::closest;

/// These start a declaration when a name follows, and are ordinary names elsewhere.
const KEYWORDS: [&str; 11] = [
    "pipeline", "input", "output", "param", "const", "domain", "func", "fn", "extern", "schedule",
    "import",
];

impl Parser<'_, '_> {
    fn name_follows(&self) -> bool {
        self.ahead(1).kind == TokenKind::Word && self.ahead(1).indent.is_none()
    }

    /// Whether a line starts here that surely declares something, so that the last one is unfinished.
    pub(super) fn at_declaration(&self) -> bool {
        self.peek().indent.is_some()
            && KEYWORDS.contains(&self.peek().text)
            && self.name_follows()
            && !matches!(self.ahead(1).text, "for" | "where" | "if")
    }

    pub(super) fn statement(&mut self) -> Parsed<StatementKind> {
        let next = self.ahead(1);
        match self.peek().text {
            "let" => self.binding(),
            "for" => {
                self.advance();
                let (pattern, sequence) = self.loop_header()?;
                Ok(StatementKind::For {
                    pattern,
                    sequence,
                    body: self.block()?,
                })
            }
            "if" => self.conditional().map(StatementKind::Expr),
            "import" if next.kind == TokenKind::Text => self.import(),
            "fast_math" if next.indent.is_some() || matches!(next.text, ";" | "}") => {
                self.advance();
                Ok(StatementKind::FastMath)
            }
            "require" if next.follows_blank => self.precondition(),
            "pipeline" | "schedule" if next.text == "{" => {
                self.advance();
                Err(self.expected(
                    "a name",
                    "every pipeline and schedule has one, as in `schedule cpu { ... }`",
                ))
            }
            _ if self.at_name() && self.name_follows() && next.text != "where" => {
                self.declaration()
            }
            _ if self.at_name()
                || matches!(
                    self.peek().kind,
                    TokenKind::Integer(_) | TokenKind::Float(_)
                ) =>
            {
                self.assignment_or_expression()
            }
            "(" | "[" | "{" | "-" | "!" | "~" | "|" | "||" | "true" | "false" => {
                self.assignment_or_expression()
            }
            _ => Err(self.expected("a statement", "")),
        }
    }

    fn declaration(&mut self) -> Parsed<StatementKind> {
        if self.at("import") {
            return self.import();
        }
        let keyword = self.take_name();
        match keyword.text.as_str() {
            "pipeline" => self.pipeline(),
            "input" => self.buffer(false),
            "output" => self.buffer(true),
            "param" => self.setting().map(StatementKind::Param),
            "const" => self.setting().map(StatementKind::Const),
            "domain" => {
                let name = self.name()?;
                self.expect("=", "a domain looks like `domain r = 0..8`")?;
                Ok(StatementKind::Domain {
                    name,
                    ranges: self.filtered_expression()?,
                })
            }
            "func" => self.declared_definition(false, true),
            "fn" => self.helper(),
            "extern" if self.name_follows() && self.eat("fn") => self.extern_function(),
            "extern" => {
                let declares = self.name_follows() && self.eat("func");
                self.declared_definition(true, declares)
            }
            "schedule" => Ok(StatementKind::Schedule {
                name: self.name()?,
                body: self.block()?,
            }),
            word => {
                let advice = keyword_advice(word);
                self.sink.report(UnknownKeyword {
                    at: keyword.span,
                    word: keyword.text,
                    advice,
                });
                Err(Failed)
            }
        }
    }

    fn import(&mut self) -> Parsed<StatementKind> {
        const FORMS: &str = "write `import \"file.syl\"` or `import a, b from \"file.syl\"`";
        self.advance();
        let mut names = Vec::new();
        while self.at_name() {
            names.push(self.take_name());
            if !self.eat(",") {
                self.expect("from", FORMS)?;
                break;
            }
        }
        if self.peek().kind != TokenKind::Text {
            return Err(self.missing("a path in quotes", FORMS));
        }
        let token = self.advance();
        Ok(StatementKind::Import(Import {
            names,
            path: Name {
                text: unquote(token.text),
                span: token.span,
            },
        }))
    }

    fn pipeline(&mut self) -> Parsed<StatementKind> {
        let name = self.name()?;
        let span = self.peek().span;
        let fast_math = self.eat("fast_math").then_some(Statement {
            kind: StatementKind::FastMath,
            span,
        });
        if self.at("(") {
            return Err(self.expected(
                "`{`",
                "inputs are declared inside, as in `input image: u8[width, height]`",
            ));
        }
        let body = fast_math.into_iter().chain(self.block()?).collect();
        Ok(StatementKind::Pipeline(Pipeline { name, body }))
    }

    fn buffer(&mut self, is_output: bool) -> Parsed<StatementKind> {
        let name = self.name()?;
        self.expect(":", "an array looks like `image: u8[width, height]`")?;
        let element = self.element_type()?;
        if self.at("(") && !self.at_break() {
            return Err(self.expected(
                "`[`",
                "a shape goes in square brackets, as in `u8[width, height]`",
            ));
        }
        let dimensions = if self.at("[") {
            self.list("]", Self::dimension)?
        } else {
            Vec::new()
        };
        let mut buffer = Buffer {
            is_output,
            name,
            element,
            dimensions,
            dense: None,
            alignment: None,
        };
        loop {
            let span = self.peek().span;
            if buffer.dense.is_none() && self.eat_on_line("dense") {
                buffer.dense = Some(span);
            } else if buffer.alignment.is_none() && self.eat_on_line("align") {
                buffer.alignment = Some(self.expression()?);
            } else {
                return Ok(StatementKind::Buffer(buffer));
            }
        }
    }

    /// A type that a shape may follow.
    fn element_type(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let kind = if self.at("(") {
            let mut elements = self.list(")", Self::postfixed)?;
            if elements.len() == 1 {
                elements[0].take_kind()
            } else {
                ExprKind::Tuple(elements)
            }
        } else if self.at_name() {
            ExprKind::Name(self.take_name().text)
        } else {
            return Err(self.missing("a type", ""));
        };
        Ok(Expr {
            kind,
            span: self.span_from(start),
        })
    }

    fn dimension(&mut self) -> Parsed<Dimension> {
        let mut dimension = Dimension {
            extent: self.expression()?,
            stride: None,
            estimate: None,
        };
        loop {
            if dimension.stride.is_none() && self.eat("stride") {
                dimension.stride = Some(self.expression()?);
            } else if dimension.estimate.is_none() && self.eat("estimate") {
                dimension.estimate = Some(self.expression()?);
            } else {
                return Ok(dimension);
            }
        }
    }

    fn annotation(&mut self) -> Parsed<Option<Expr>> {
        self.eat(":").then(|| self.postfixed()).transpose()
    }

    fn result_type(&mut self) -> Parsed<Option<Expr>> {
        if self.eat("->") {
            self.postfixed().map(Some)
        } else {
            self.annotation()
        }
    }

    fn setting(&mut self) -> Parsed<Setting> {
        let name = self.name()?;
        let ty = self.annotation()?;
        if ty.is_none() && !self.at("=") {
            return Err(self.missing(
                "`:` or `=`",
                "give a type or a value, as in `gain: f32 = 1.0`",
            ));
        }
        let default = self.eat("=").then(|| self.expression()).transpose()?;
        let range = self
            .eat_on_line("in")
            .then(|| self.expression())
            .transpose()?;
        Ok(Setting {
            name,
            ty,
            default,
            range,
        })
    }

    fn binding(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let pattern = self.pattern()?;
        let ty = self.annotation()?;
        self.expect(
            "=",
            if self.at("(") {
                "something with arguments is a `func` or a `fn`"
            } else {
                ""
            },
        )?;
        Ok(StatementKind::Let {
            pattern,
            ty,
            value: self.expression()?,
        })
    }

    pub(super) fn parameter(&mut self) -> Parsed<(Name, Option<Expr>)> {
        Ok((self.name()?, self.annotation()?))
    }

    fn parenthesized<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.at("(") {
            self.list(")", item)
        } else {
            Err(self.missing("`(`", ""))
        }
    }

    fn helper(&mut self) -> Parsed<StatementKind> {
        let name = self.name()?;
        let parameters = self.parenthesized(Self::parameter)?;
        let result = self.result_type()?;
        let body = if self.eat("=") {
            self.expression()?
        } else if self.at("{") {
            self.block_expression()?
        } else {
            return Err(self.missing("`=` or `{`", ""));
        };
        Ok(StatementKind::Helper(Helper {
            name,
            function: Function {
                parameters,
                result,
                body,
            },
        }))
    }

    fn extern_function(&mut self) -> Parsed<StatementKind> {
        let name = self.name()?;
        let parameters = self.parenthesized(|parser| {
            let first = parser.postfixed()?;
            Ok(parser.annotation()?.unwrap_or(first))
        })?;
        match self.result_type()? {
            Some(result) => Ok(StatementKind::ExternFunction {
                name,
                parameters,
                result,
            }),
            None => Err(self.missing("`->` and a result type", "")),
        }
    }

    fn precondition(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let mut first = self.expression()?;
        let mut arguments = match &mut first.kind {
            ExprKind::Tuple(items) => std::mem::take(items),
            _ => vec![first],
        };
        while self.eat(",") {
            arguments.push(self.expression()?);
        }
        Ok(StatementKind::Require(arguments))
    }

    fn declared_definition(&mut self, is_extern: bool, declares: bool) -> Parsed<StatementKind> {
        let target = self.postfixed()?;
        let ty = self.result_type()?;
        let advice = if self.at("+=") {
            "give it a first value, `func f(x) = 0`, and then update it: `f(x) += ...`"
        } else {
            "a func is declared and defined at once, as in `func f(x, y) = x + y`"
        };
        self.expect("=", advice)?;
        let definition = self.definition(target, None)?;
        Ok(StatementKind::Definition(Definition {
            is_extern,
            declares,
            ty,
            ..definition
        }))
    }

    fn assignment_or_expression(&mut self) -> Parsed<StatementKind> {
        let target = self.expression()?;
        let token = self.peek();
        let operator = token
            .text
            .strip_suffix('=')
            .and_then(Operator::from_spelling);
        if operator.is_none() && token.text != "=" {
            return Ok(StatementKind::Expr(target));
        }
        self.advance();
        self.definition(target, operator.map(|operator| (operator, token.span)))
            .map(StatementKind::Definition)
    }

    /// Takes the left side apart, and reads the value after the `=`.
    fn definition(
        &mut self,
        mut base: Expr,
        operator: Option<(Operator, sylvite_verifier::diag::Span)>,
    ) -> Parsed<Definition> {
        let left = base.span;
        let mut coordinates = None;
        if let ExprKind::Call(inner, written) = &mut base.kind {
            coordinates = Some(std::mem::take(written));
            base = inner.take();
        }
        let mut indices = Vec::new();
        while let ExprKind::Index(inner, more) = &mut base.kind {
            indices.splice(0..0, std::mem::take(more));
            base = inner.take();
        }
        let Some(name) = base.to_name() else {
            self.sink.report(BadTarget { at: left });
            return Err(Failed);
        };
        let value = self.filtered_expression()?;
        Ok(Definition {
            is_extern: false,
            declares: false,
            name,
            indices,
            coordinates,
            left,
            ty: None,
            operator,
            value,
        })
    }
}

/// What to write in place of a word that declares nothing.
fn keyword_advice(word: &str) -> String {
    let advice = match word {
        "Var" | "var" | "RVar" => {
            "variables need no declaration: `func f(x, y) = ...` introduces `x` and `y`"
        }
        "Func" => "a func is declared and defined at once: `func f(x, y) = ...`",
        "RDom" | "rdom" => "write `domain r = start..end`",
        "Expr" | "auto" | "int" | "float" | "val" => "write `let name = value`",
        "ImageParam" | "Buffer" | "image" => "write `input image: u8[width, height]`",
        "return" => "a block's value is its last expression",
        "def" | "function" => "write `func` for a stage, or `fn` for a helper",
        "fast_math" => "put `fast_math` on a line of its own inside the pipeline",
        _ => match closest(word, KEYWORDS.into_iter().chain(["let", "require"])) {
            Some(keyword) => return format!("did you mean `{keyword}`?"),
            None => {
                "declarations start with `input`, `output`, `param`, `const`, `domain`, `func`, `fn` or `let`"
            }
        },
    };
    advice.to_owned()
}
