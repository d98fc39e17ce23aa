//! Values that must be known early: at compile time, or on entry to the pipeline.

use crate::check::diagnostics::{HalfRange, NotConstant, NotUniform, OutOfRange};
use crate::check::scope::value::{Inner, Literal, Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{BinaryOp, ExprId, ExprKind, Scalar, ScalarType};

impl<'a> Checker<'a> {
    /// Checks that `expr` has one value for the whole run. `what` names the place that needs it.
    pub(crate) fn uniform(&mut self, expr: ExprId, what: &'static str) -> Checked<ExprId> {
        for part in self.parts([expr]).into_iter().rev() {
            let found = match &self.pipeline[part].kind {
                ExprKind::Variable(_) => "a variable".to_owned(),
                ExprKind::Axis(domain, _) | ExprKind::Reduce { domain, .. } => {
                    format!("the domain `{}`", self.pipeline[*domain].name.text)
                }
                ExprKind::Read { source, .. } => {
                    format!("the values of `{}`", self.name_of(*source).text)
                }
                ExprKind::ExternCall(..) => "an extern function".to_owned(),
                ExprKind::Require { .. } => "`require`".to_owned(),
                ExprKind::Print { .. } => "`print`".to_owned(),
                ExprKind::Constant(_) if self.facts(part).has_undef => "`undef`".to_owned(),
                _ => continue,
            };
            let advice = "to vary by point, use `select`, or a fixed domain with `where`";
            return Err(self.error(NotUniform {
                at: self.pipeline[part].span,
                what,
                found,
                advice,
            }));
        }
        Ok(expr)
    }

    pub(crate) fn uniform_coordinate(
        &mut self,
        operand: &Operand<'a>,
        what: &'static str,
    ) -> Checked<ExprId> {
        let expr = self.coordinate(operand)?;
        self.uniform(expr, what)
    }

    pub(crate) fn known(
        &mut self,
        expr: ExprId,
        operand: &Operand<'a>,
        what: &'static str,
    ) -> Checked<Scalar> {
        self.as_constant(expr)
            .ok_or_else(|| self.not_constant(expr, operand, what))
    }

    fn not_constant(&mut self, expr: ExprId, operand: &Operand<'a>, what: &'static str) -> Poison {
        let parts = self.parts([expr]);
        let (input, advice) = parts
            .iter()
            .find_map(|part| match &self.pipeline[*part].kind {
                ExprKind::Param(param) => Some((
                    self.pipeline[*param].name.span,
                    "declare it with `const`, and set it with `-D`",
                )),
                ExprKind::Extent(buffer, dimension) => Some((
                    self.pipeline[*buffer].dimensions[*dimension].span,
                    "make the extent a `const`, or loop over a `domain`",
                )),
                ExprKind::Read { source, .. } => Some((
                    self.name_of(*source).span,
                    "for a choice at run time, use `select`",
                )),
                _ => None,
            })
            .unzip();
        let advice = advice.unwrap_or("for a choice at run time, use `select`");
        self.error(NotConstant {
            at: operand.span,
            input,
            what,
            advice,
        })
    }

    pub(crate) fn known_integer(
        &mut self,
        operand: &Operand<'a>,
        what: &'static str,
    ) -> Checked<i128> {
        if let Some(Literal::Integer(value, _)) = operand.literal() {
            return Ok(value);
        }
        let expr = self.typed(operand)?;
        if !self.ty(expr).is_integer() {
            return Err(self.wrong_kind(operand, "an integer"));
        }
        Ok(self.known(expr, operand, what)?.as_integer())
    }

    pub(crate) fn known_within(
        &mut self,
        operand: &Operand<'a>,
        what: &'static str,
        least: i128,
        greatest: i128,
    ) -> Checked<i128> {
        let value = self.known_integer(operand, what)?;
        if (least..=greatest).contains(&value) {
            return Ok(value);
        }
        let (origin, range) = (
            operand.origin.map(|name| name.span),
            format!("{least}..={greatest}"),
        );
        Err(self.error(OutOfRange {
            at: operand.span,
            origin,
            what: what.to_owned(),
            value: value.to_string(),
            range,
        }))
    }

    /// Both ends of a range, and whether it includes the second. `place` says which range it is.
    fn ends(
        &mut self,
        operand: &Operand<'a>,
        place: &str,
        advice: &'static str,
    ) -> Checked<([Operand<'a>; 2], bool)> {
        let Value::Range(range) = &operand.value else {
            let (wanted, found) = ("a range".to_owned(), self.describe(&operand.value));
            let advice = "write `start..end`, where Halide has a start and a size".to_owned();
            return Err(self.error(crate::check::diagnostics::WrongKind {
                at: operand.span,
                wanted,
                found,
                advice,
            }));
        };
        let missing = match (&range.start, &range.end) {
            (Some(start), Some(end)) => return Ok(([start.clone(), end.clone()], range.inclusive)),
            (None, Some(_)) => "start",
            (Some(_), None) => "end",
            (None, None) => "start and no end",
        };
        Err(self.error(HalfRange {
            at: operand.span,
            place: place.to_owned(),
            missing,
            advice,
        }))
    }

    /// The start and the exclusive end of a range of coordinates.
    pub(crate) fn interval(
        &mut self,
        operand: &Operand<'a>,
        place: &str,
        advice: &'static str,
    ) -> Checked<(ExprId, ExprId)> {
        let (ends, inclusive) = self.ends(operand, place, advice)?;
        let ends = self.each(&ends, Self::coordinate)?;
        let greatest = i128::from(i32::MAX);
        if inclusive
            && self.as_constant(ends[1]) == Some(Scalar::integer(ScalarType::I32, greatest))
        {
            let operation = format!("{greatest} + 1");
            return Err(self.overflow(operand.span, operation, greatest + 1, ScalarType::I32));
        }
        Ok((
            ends[0],
            if inclusive {
                self.binary_with(BinaryOp::Add, ends[1], 1, operand.span)
            } else {
                ends[1]
            },
        ))
    }

    /// The items of a list, a tuple or a constant range.
    pub(crate) fn sequence(&mut self, operand: &Operand<'a>) -> Checked<Inner<[Operand<'a>]>> {
        match &operand.value {
            Value::List(items) | Value::Tuple(items) => {
                self.spend(items.len(), operand.span)?;
                Ok(items.clone())
            }
            Value::Range(_) => {
                let (ends, inclusive) =
                    self.ends(operand, "this range", "write both, as in `0..4`")?;
                let ends = self.each(&ends, |checker, end| {
                    checker.known_integer(end, "the range of a `for`")
                })?;
                let range = ends[0]..ends[1].saturating_add(inclusive.into());
                self.spend(
                    usize::try_from(range.end.saturating_sub(range.start).max(0))
                        .unwrap_or(usize::MAX),
                    operand.span,
                )?;
                Ok(range
                    .map(|value| Value::integer(value).at(operand.span))
                    .collect())
            }
            _ => Err(self.wrong_kind(operand, "a list or a range")),
        }
    }
}
