//! Gives literals their types, and checks that types agree.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use crate::check::diagnostics::{
    BareDomain, ConstantOverflow, CoordinateType, DeclaredType, FloatOverflow, LiteralRange,
    Mismatch, NoSuchType, NotCondition, TupleSize,
};
use crate::check::scope::unknown::type_advice;
use crate::check::scope::value::{Derivation, Literal, Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{ExprId, ExprKind, Scalar, ScalarType};
use crate::suggest::{counted, listed};
use crate::syntax::ast;

/// Why a value did not get the type that was asked for.
pub(crate) enum Refusal {
    Reported,
    /// It has, or would take, this other type.
    Differs(ScalarType),
}

impl From<Poison> for Refusal {
    fn from(_: Poison) -> Self {
        Self::Reported
    }
}

impl<'a> Checker<'a> {
    /// The operand as one value: a domain of one dimension is its axis, and an array of none is
    /// its element. The result is untyped or a [`Value::Expr`].
    pub(crate) fn scalar(&mut self, operand: &Operand<'a>) -> Checked<Operand<'a>> {
        let value = match &operand.value {
            Value::Literal(_) | Value::Choice(_) | Value::Undef | Value::Expr(_) => {
                return Ok(operand.clone());
            }
            Value::Domain(domain) => match self.pipeline[*domain].axes.as_slice() {
                [_] => {
                    Value::Expr(self.add(ExprKind::Axis(*domain, 0), ScalarType::I32, operand.span))
                }
                axes => {
                    let (name, axes) = (
                        self.pipeline[*domain].name.clone(),
                        listed(axes.iter().map(|axis| &axis.name.text)),
                    );
                    return Err(self.error(BareDomain {
                        at: operand.span,
                        declared: name.span,
                        name: name.text,
                        axes,
                    }));
                }
            },
            Value::Array(_) | Value::Output(_) => {
                let array = self.array(operand)?;
                if self.rank_of(array.source) > 0 {
                    return Err(self.wrong_kind(&Value::Array(array).at(operand.span), "a value"));
                }
                let value = self.read(array.source, &[], operand.span);
                return self.scalar(&value.at(operand.span));
            }
            _ => return Err(self.wrong_kind(operand, "a value")),
        };
        Ok(value.at(operand.span))
    }

    /// The operand in its own type, or the default one.
    pub(crate) fn typed(&mut self, operand: &Operand<'a>) -> Checked<ExprId> {
        Ok(self.unify(std::slice::from_ref(operand), "")?[0])
    }

    /// Gives all operands one type. `what` names the operation that needs it.
    pub(crate) fn unify(&mut self, operands: &[Operand<'a>], what: &str) -> Checked<Vec<ExprId>> {
        let operands = self.each(operands, Self::scalar)?;
        let typed = operands.iter().filter_map(|operand| match operand.value {
            Value::Expr(expr) => Some((
                self.facts(expr).signed.is_some(),
                self.ty(expr),
                operand.span,
            )),
            _ => None,
        });
        let leader = typed
            .min_by_key(|(is_magnitude, ..)| *is_magnitude)
            .map(|(_, ty, span)| (ty, span));
        let is_float = operands
            .iter()
            .any(|operand| operand.value.is_untyped_float());
        let ty = leader.map_or(
            if is_float {
                ScalarType::F32
            } else {
                ScalarType::I32
            },
            |(ty, _)| ty,
        );
        let other = leader.map(|(_, span)| span);
        self.each(&operands, |checker, operand| {
            match checker.fit(operand, ty, other) {
                Ok(expr) => Ok(expr),
                Err(Refusal::Reported) => Err(Poison),
                Err(Refusal::Differs(found)) => {
                    let wider = if (found.is_float(), found.bits()) > (ty.is_float(), ty.bits()) {
                        found
                    } else {
                        ty
                    };
                    let (at, other) = (operand.span, other.unwrap_or(operand.span));
                    Err(checker.error(Mismatch {
                        at,
                        other,
                        what: what.to_owned(),
                        expected: ty,
                        found,
                        wider,
                    }))
                }
            }
        })
    }

    /// The operand in the type `ty`, which comes from the place `because`.
    pub(crate) fn fit(
        &mut self,
        operand: &Operand<'a>,
        ty: ScalarType,
        because: Option<Span>,
    ) -> Result<ExprId, Refusal> {
        let span = operand.span;
        match self.scalar(operand)?.value {
            Value::Literal(literal) => {
                let value = self.fit_literal(literal, ty, span, because)?;
                Ok(self.constant(value, span))
            }
            Value::Choice(choice) => {
                let mut fit = |arm| stack::grow(|| self.fit(arm, ty, because));
                let then = fit(&choice.then)?;
                let otherwise = fit(&choice.otherwise)?;
                self.spend(1, span)?;
                Ok(self.select(choice.condition, then, otherwise, span))
            }
            Value::Expr(expr) if self.ty(expr) == ty => Ok(expr),
            Value::Expr(expr) => self
                .facts(expr)
                .signed
                .filter(|signed| self.ty(*signed) == ty)
                .ok_or(Refusal::Differs(self.ty(expr))),
            _ => Ok(self.undef(ty, span)),
        }
    }

    pub(crate) fn fit_literal(
        &mut self,
        literal: Literal,
        ty: ScalarType,
        at: Span,
        because: Option<Span>,
    ) -> Result<Scalar, Refusal> {
        if ty.is_float() {
            let value = Scalar::float(ty, literal.as_float());
            self.check_finite(literal.as_float(), value, at)?;
            return Ok(value);
        }
        let Literal::Integer(value, derivation) = literal else {
            return Err(Refusal::Differs(ScalarType::F32));
        };
        if !ty.is_integer() {
            return Err(Refusal::Differs(ScalarType::I32));
        }
        let (least, greatest) = ty.limits();
        match derivation {
            _ if (least..=greatest).contains(&value) || self.stack.mode.is_unneeded => {}
            Derivation::Complement if (least..=greatest).contains(&!value) => {}
            Derivation::Computed {
                left,
                operator,
                right,
                at,
            } if ty.is_signed() => {
                return Err(self
                    .overflow(
                        at,
                        format!("{left} {} {right}", operator.spelling()),
                        value,
                        ty,
                    )
                    .into());
            }
            _ => {
                return Err(self
                    .error(LiteralRange {
                        at,
                        because,
                        value,
                        ty,
                        least,
                        greatest,
                    })
                    .into());
            }
        }
        Ok(Scalar::integer(ty, value))
    }

    pub(crate) fn check_finite(&mut self, exact: f64, rounded: Scalar, at: Span) -> Checked<()> {
        if !exact.is_finite() || rounded.as_float().is_finite() || self.stack.mode.is_unneeded {
            return Ok(());
        }
        let (limit, wider) = if rounded.ty() == ScalarType::F16 {
            ("65504", "f32")
        } else {
            ("3.4028235e38", "f64")
        };
        Err(self.error(FloatOverflow {
            at,
            value: format!("{exact:?}"),
            ty: rounded.ty(),
            limit,
            wider,
        }))
    }

    pub(crate) fn overflow(
        &mut self,
        at: Span,
        operation: String,
        exact: i128,
        ty: ScalarType,
    ) -> Poison {
        let (least, greatest) = ty.limits();
        self.error(ConstantOverflow {
            at,
            operation,
            exact: exact.to_string(),
            ty,
            least,
            greatest,
        })
    }

    /// The operand in a type that was declared at `declared`.
    pub(crate) fn conform(
        &mut self,
        operand: &Operand<'a>,
        ty: ScalarType,
        declared: Span,
        what: &str,
    ) -> Checked<ExprId> {
        self.fit(operand, ty, Some(declared))
            .map_err(|refusal| match refusal {
                Refusal::Reported => Poison,
                Refusal::Differs(found) => {
                    let saturating =
                        if ty.is_integer() && found.is_float() | (found.bits() > ty.bits()) {
                            format!(", or `{ty}_sat(...)` to saturate")
                        } else {
                            String::new()
                        };
                    self.error(DeclaredType {
                        at: operand.span,
                        declared,
                        what: what.to_owned(),
                        expected: ty,
                        found,
                        saturating,
                    })
                }
            })
    }

    /// A value or tuple in the types that were declared at `declared`.
    pub(crate) fn conform_all(
        &mut self,
        operand: &Operand<'a>,
        types: &[ScalarType],
        declared: Span,
        name: &str,
    ) -> Checked<Vec<ExprId>> {
        let elements = self.elements_for(operand, types.len(), declared)?;
        self.each(
            elements.iter().zip(types).enumerate(),
            |checker, (index, (element, ty))| {
                checker.conform(
                    element,
                    *ty,
                    declared,
                    &element_name(name, index, types.len()),
                )
            },
        )
    }

    /// The `count` elements of a tuple. A bare `undef` serves for all.
    pub(crate) fn elements_for(
        &mut self,
        operand: &Operand<'a>,
        count: usize,
        declared: Span,
    ) -> Checked<Vec<Operand<'a>>> {
        match operand.elements() {
            [
                Operand {
                    value: Value::Undef,
                    ..
                },
            ] => Ok(vec![operand.clone(); count]),
            elements if elements.len() == count => Ok(elements.to_vec()),
            elements => {
                let (expected, found) = (counted(count, "value"), counted(elements.len(), "value"));
                Err(self.error(TupleSize {
                    at: operand.span,
                    declared,
                    expected,
                    found,
                }))
            }
        }
    }

    /// Evaluates `expr`, in the type that `ty` names if there is one.
    pub(crate) fn eval_as(
        &mut self,
        expr: &'a ast::Expr,
        ty: Option<&'a ast::Expr>,
    ) -> Checked<Operand<'a>> {
        let operand = self.eval(expr);
        self.annotated(operand, ty, "this")
    }

    pub(crate) fn annotated(
        &mut self,
        operand: Checked<Operand<'a>>,
        ty: Option<&'a ast::Expr>,
        name: &str,
    ) -> Checked<Operand<'a>> {
        let Some(ty) = ty else { return operand };
        let (types, operand) = (self.types(ty)?, operand?);
        let elements = self.conform_all(&operand, &types, ty.span, name)?;
        Ok(Operand {
            value: Value::of_elements(&elements, operand.span),
            ..operand
        })
    }

    pub(crate) fn coordinate(&mut self, operand: &Operand<'a>) -> Checked<ExprId> {
        let found = match self.fit(operand, ScalarType::I32, None) {
            Ok(expr) => return Ok(expr),
            Err(Refusal::Reported) => return Err(Poison),
            Err(Refusal::Differs(found)) => found,
        };
        if found.is_integer() && found.bits() < 32 {
            let narrow = self.typed(operand)?;
            return Ok(self.cast(narrow, ScalarType::I32, operand.span));
        }
        let advice = match found.is_float() {
            true => {
                "choose how to round: `i32(floor(...))`, `i32(round(...))`, or `i32(...)` to truncate"
            }
            false => "cast it: `i32(...)`",
        };
        Err(self.error(CoordinateType {
            at: operand.span,
            found,
            advice,
        }))
    }

    pub(crate) fn condition(&mut self, operand: &Operand<'a>) -> Checked<ExprId> {
        self.fit(operand, ScalarType::Bool, None)
            .map_err(|refusal| match refusal {
                Refusal::Reported => Poison,
                Refusal::Differs(found) => self.error(NotCondition {
                    at: operand.span,
                    found,
                }),
            })
    }

    pub(crate) fn eval_condition(&mut self, expr: &'a ast::Expr) -> Checked<ExprId> {
        let operand = self.eval(expr)?;
        self.condition(&operand)
    }

    pub(crate) fn as_type(&mut self, operand: &Operand<'a>) -> Checked<ScalarType> {
        match operand.value {
            Value::Type(ty) => Ok(ty),
            _ => Err(self.wrong_kind(operand, "a type")),
        }
    }

    /// The type, or the tuple of types, that `expr` names.
    pub(crate) fn types(&mut self, expr: &'a ast::Expr) -> Checked<Vec<ScalarType>> {
        if let Some(name) = expr.as_name().filter(|name| !self.is_known(name))
            && let Some((letter @ ("u" | "i" | "f"), digits)) = name.split_at_checked(1)
            && let Ok(bits) = digits.parse()
        {
            return Err(self.error(NoSuchType {
                at: expr.span,
                name: name.to_owned(),
                advice: type_advice(letter, bits),
            }));
        }
        let operand = self.eval(expr)?;
        self.each(operand.elements(), Self::as_type)
    }

    pub(crate) fn one_type(&mut self, expr: &'a ast::Expr) -> Checked<ScalarType> {
        match self.types(expr)?.as_slice() {
            [ty] => Ok(*ty),
            types => {
                let (wanted, found) = (
                    "one type".to_owned(),
                    format!("a tuple of {}", counted(types.len(), "type")),
                );
                let advice =
                    "only funcs and outputs hold tuples; here, use one name for each element"
                        .to_owned();
                Err(self.error(crate::check::diagnostics::WrongKind {
                    at: expr.span,
                    wanted,
                    found,
                    advice,
                }))
            }
        }
    }
}

/// "`f`", or "element 1 of `f`" in a tuple.
pub(crate) fn element_name(name: &str, index: usize, count: usize) -> String {
    if count == 1 {
        name.to_owned()
    } else {
        format!("element {index} of {name}")
    }
}
