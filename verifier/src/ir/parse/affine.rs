//! Affine maps and integer sets.

use rustc_hash::FxHashMap;

use super::errors::*;
use super::lexer::Kind;
use super::{Parsed, Parser, Use, numbers};
use crate::ir::{AffineExpr, AffineMap, AffineOp, Attr, AttrKind, Check, fail, require};

type Names<'t> = FxHashMap<&'t str, AffineExpr>;

/// The values that stand in an op's expressions in place of dimensions and symbols.
#[derive(Default)]
pub(super) struct AffineValues<'t> {
    /// The dimensions and the symbols, each in the order in which they first appear.
    lists: [Vec<Use>; 2],
    known: FxHashMap<(&'t str, u32), AffineExpr>,
}

fn negated(expr: AffineExpr) -> AffineExpr {
    AffineExpr::binary(AffineOp::Multiply, expr, AffineExpr::Constant(-1))
}

impl<'t> Parser<'t> {
    pub(super) fn affine_attr(&mut self, wants_map: bool) -> Parsed<Attr> {
        let context = if wants_map {
            "affine map"
        } else {
            "integer set"
        };
        self.advance();
        self.expect_as("<", &format!("'<' in {context}"))?;
        let (at, kind) = (self.span(), self.map_or_set()?);
        match (wants_map, matches!(kind, AttrKind::AffineMap(_))) {
            (true, false) => {
                return fail(BadAffine {
                    problem: "expected AffineMap, but got IntegerSet",
                    at,
                });
            }
            (false, true) => {
                return fail(BadAffine {
                    problem: "expected IntegerSet, but got AffineMap",
                    at,
                });
            }
            _ => self.expect_as(">", &format!("'>' in {context}"))?,
        }
        Ok(Attr::new(kind))
    }

    /// `(d0, d1) -> (d1, d0)`, without `affine_map<..>` around it.
    pub(crate) fn affine_map(&mut self) -> Parsed<AffineMap> {
        match (self.span(), self.map_or_set()?) {
            (_, AttrKind::AffineMap(map)) => Ok(map),
            (at, _) => fail(BadAffine {
                problem: "expected AffineMap, but got IntegerSet",
                at,
            }),
        }
    }

    /// Reads expressions such as `%i + symbol(%n)` with `read`, which calls
    /// [`affine_expr`](Self::affine_expr). Gives them as a map, and its operands.
    pub(crate) fn affine_map_of_values(
        &mut self,
        read: impl FnOnce(&mut Self) -> Parsed<Vec<AffineExpr>>,
    ) -> Parsed<(AffineMap, Vec<Use>)> {
        self.affine_values = Some(AffineValues::default());
        let results = read(self);
        let [dimensions, symbols] = self.affine_values.take().unwrap_or_default().lists;
        let map = AffineMap {
            dimensions: dimensions.len(),
            symbols: symbols.len(),
            results: results?,
        };
        Ok((map, [dimensions, symbols].concat()))
    }

    pub(crate) fn affine_expr(&mut self) -> Parsed<AffineExpr> {
        self.sum(&Names::default())
    }

    /// `%value` or `symbol(%value)`.
    fn affine_value(&mut self) -> Parsed<AffineExpr> {
        let is_symbol = self.eat("symbol");
        if is_symbol {
            self.expect_as("(", "'(' at start of SSA symbol")?;
        }
        if !self.at_operand() {
            return self.expected("ssa identifier");
        }
        let operand = self.operand()?;
        if is_symbol {
            self.expect_as(")", "')' at end of SSA symbol")?;
        }
        let key = self.key_of(operand);
        let values = self.affine_values.get_or_insert_default();
        let list = &mut values.lists[usize::from(is_symbol)];
        let expr = values.known.entry(key).or_insert_with(|| {
            list.push(operand);
            let make = if is_symbol {
                AffineExpr::Symbol
            } else {
                AffineExpr::Dimension
            };
            make(list.len() - 1)
        });
        Ok(expr.clone())
    }

    fn map_or_set(&mut self) -> Parsed<AttrKind> {
        let mut names = Names::default();
        let dimensions = self.identifiers(
            ["(", ")", " in dimensional identifier list"],
            AffineExpr::Dimension,
            &mut names,
        )?;
        let has_symbols = self.at("[");
        let symbols = if has_symbols {
            self.identifiers(
                ["[", "]", " in symbol list"],
                AffineExpr::Symbol,
                &mut names,
            )?
        } else {
            0
        };
        if self.eat("->") {
            let results = self.delimited_in("(", ")", " in affine map range", |parser| {
                parser.sum(&names)
            })?;
            return Ok(AttrKind::AffineMap(AffineMap {
                dimensions,
                symbols,
                results,
            }));
        }
        self.expect_as(":", "'->' or ':'")?;
        let mut constraints =
            self.delimited_in("(", ")", " in integer set constraint list", |parser| {
                parser.constraint(&names)
            })?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::Constant(0), true));
        }
        Ok(AttrKind::IntegerSet {
            dimensions,
            symbols,
            constraints,
        })
    }

    fn identifiers(
        &mut self,
        [open, close, context]: [&str; 3],
        make: fn(usize) -> AffineExpr,
        names: &mut Names<'t>,
    ) -> Parsed<usize> {
        let before = names.len();
        let declare = |parser: &mut Self| -> Check {
            let at = parser.span();
            let name = parser
                .eat_keyword()
                .map_or_else(|| parser.expected("bare identifier"), Ok)?;
            let is_new = names.insert(name, make(names.len() - before)).is_none();
            require(is_new, || AffineRedefinition {
                name: name.to_owned(),
                at,
            })
        };
        Ok(self.delimited_in(open, close, context, declare)?.len())
    }

    fn constraint(&mut self, names: &Names) -> Parsed<(AffineExpr, bool)> {
        let left = self.sum(names)?;
        let relation = self.peek();
        if !(matches!(relation, ">" | "<" | "=") && self.eat(relation) && self.eat("=")) {
            return self
                .expected_here("'== affine-expr' or '>= affine-expr' at end of affine constraint");
        }
        let right = self.sum(names)?;
        let (larger, smaller) = if relation == "<" {
            (right, left)
        } else {
            (left, right)
        };
        Ok((
            AffineExpr::binary(AffineOp::Add, larger, negated(smaller)),
            relation == "=",
        ))
    }

    fn sum(&mut self, names: &Names) -> Parsed<AffineExpr> {
        let mut sum = self.product(names, false)?;
        while self.at("+") || self.at("-") {
            let is_difference = self.advance() == "-";
            let term = self.product(names, true)?;
            sum = AffineExpr::binary(
                AffineOp::Add,
                sum,
                if is_difference { negated(term) } else { term },
            );
            self.reach(sum.depth())?;
        }
        Ok(sum)
    }

    fn product(&mut self, names: &Names, follows_operator: bool) -> Parsed<AffineExpr> {
        let mut product = self.affine_operand(names, follows_operator)?;
        loop {
            let (op, problem) = match self.peek() {
                "*" => (
                    AffineOp::Multiply,
                    "non-affine expression: at least one of the multiply operands has to be either a constant or symbolic",
                ),
                "floordiv" => (
                    AffineOp::FloorDivide,
                    "non-affine expression: right operand of floordiv has to be either a constant or symbolic",
                ),
                "ceildiv" => (
                    AffineOp::CeilDivide,
                    "non-affine expression: right operand of ceildiv has to be either a constant or symbolic",
                ),
                "mod" => (
                    AffineOp::Modulo,
                    "non-affine expression: right operand of mod has to be either a constant or symbolic",
                ),
                _ => return Ok(product),
            };
            let at = self.span();
            self.advance();
            let factor = self.affine_operand(names, true)?;
            let is_affine =
                !factor.uses_dimensions() || op == AffineOp::Multiply && !product.uses_dimensions();
            require(is_affine, || BadAffine { problem, at })?;
            product = AffineExpr::binary(op, product, factor);
            self.reach(product.depth())?;
        }
    }

    fn affine_operand(&mut self, names: &Names, follows_operator: bool) -> Parsed<AffineExpr> {
        let (at, text) = (self.span(), self.peek());
        let problem = match (self.token.kind, text) {
            (_, "(") => return self.nested(|parser| parser.parenthesised(names)),
            (_, "-") => {
                return self
                    .nested(|parser| {
                        parser
                            .expect("-")
                            .and_then(|()| parser.affine_operand(names, true))
                    })
                    .map(negated);
            }
            (Kind::Percent, _) | (_, "symbol") if self.affine_values.is_some() => {
                return self.affine_value();
            }
            (Kind::Word, _) if names.contains_key(text) => return Ok(names[self.advance()].clone()),
            (Kind::Integer, _) => match numbers::magnitude(self.advance())
                .and_then(|value| i64::try_from(value).ok())
            {
                Some(value) => return Ok(AffineExpr::Constant(value)),
                None => "constant too large for index",
            },
            (Kind::Word, _) => "use of undeclared identifier",
            (Kind::Percent, _) => "unexpected ssa identifier",
            _ if follows_operator => "missing right operand of binary operator",
            (_, "+" | "*") => "missing left operand of binary operator",
            _ => "expected affine expression",
        };
        self.refuse(BadAffine { problem, at })
    }

    fn parenthesised(&mut self, names: &Names) -> Parsed<AffineExpr> {
        self.advance();
        if self.at(")") {
            return fail(BadAffine {
                problem: "no expression inside parentheses",
                at: self.span(),
            });
        }
        let inner = self.sum(names)?;
        self.expect(")")?;
        Ok(inner)
    }
}
