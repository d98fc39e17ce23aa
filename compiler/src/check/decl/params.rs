//! Checks `param`, and the limits that it shares with `const`.

use crate::check::diagnostics::{OutOfRange, SettingType};
use crate::check::scope::Kind;
use crate::check::scope::value::{Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{BinaryOp, ExprId, ExprKind, Param, ParamId, Scalar, ScalarType};
use crate::syntax::ast::{self, Setting};

impl<'a> Checker<'a> {
    pub(crate) fn param(&mut self, setting: &'a Setting) {
        let value = self.param_value(setting);
        self.declare(&setting.name, Kind::Param, value.map(Value::Expr));
    }

    fn param_value(&mut self, setting: &'a Setting) -> Checked<ExprId> {
        let name = &setting.name;
        let default = setting
            .default
            .as_ref()
            .map(|default| self.eval(default))
            .transpose();
        let ty = match (&setting.ty, &default) {
            (Some(ty), _) => self.param_type(ty)?,
            (None, Ok(Some(default))) => self.typed(default).map(|expr| self.ty(expr))?,
            (None, _) => return Err(Poison),
        };
        let range = self.limits(setting, ty)?;
        let default = default?
            .map(|default| self.known_setting(setting, &default, ty, range))
            .transpose()?;
        if self.stack.is_in_called_pipeline() {
            return self.supplied_param(setting, ty, default, range);
        }
        self.pipeline.params.push(Param {
            name: name.clone(),
            ty,
            default,
            range,
        });
        Ok(self.add(
            ExprKind::Param(ParamId(self.pipeline.params.len() as u32 - 1)),
            ty,
            name.span,
        ))
    }

    fn param_type(&mut self, ty: &'a ast::Expr) -> Checked<ScalarType> {
        match &ty.kind {
            ast::ExprKind::Name(name) if name != "level" => self.one_type(ty),
            _ => Err(self.error(SettingType {
                at: ty.span,
                keyword: "param",
                kinds: "a number, `bool` or `handle`; an array is an `input`",
            })),
        }
    }

    /// The value of a called pipeline's param.
    fn supplied_param(
        &mut self,
        setting: &'a Setting,
        ty: ScalarType,
        default: Option<Scalar>,
        range: Option<(Scalar, Scalar)>,
    ) -> Checked<ExprId> {
        let name = &setting.name;
        let Some(operand) = self.take_argument(&name.text) else {
            return default
                .map(|value| self.constant(value, name.span))
                .ok_or_else(|| self.missing_argument(name));
        };
        let value = self.conform(&operand, ty, name.span, &format!("`{}`", name.text))?;
        self.uniform(value, "a param")?;
        if let Some((low, high)) = range {
            if self.as_constant(value).is_some() {
                self.known_setting(setting, &operand, ty, range)?;
            }
            let [least, greatest] = [low, high].map(|limit| self.constant(limit, operand.span));
            let sides = [(least, value), (value, greatest)]
                .map(|(a, b)| self.binary(BinaryOp::LessOrEqual, a, b, operand.span));
            let condition = self.binary(BinaryOp::And, sides[0], sides[1], operand.span);
            self.add_precondition(
                condition,
                format!("`{}` must be in {low}..={high}", name.text),
            )?;
        }
        Ok(value)
    }

    /// A constant value for the setting, within its limits.
    pub(super) fn known_setting(
        &mut self,
        setting: &Setting,
        operand: &Operand<'a>,
        ty: ScalarType,
        range: Option<(Scalar, Scalar)>,
    ) -> Checked<Scalar> {
        let (name, what) = (&setting.name, format!("`{}`", setting.name.text));
        let expr = self.conform(operand, ty, name.span, &what)?;
        let value = self.known(expr, operand, "the value of a declaration")?;
        match range {
            Some((low, high)) if !value.is_within(low, high) => {
                let (origin, range) = (Some(name.span), format!("{low}..={high}"));
                Err(self.error(OutOfRange {
                    at: operand.span,
                    origin,
                    what,
                    value: value.to_string(),
                    range,
                }))
            }
            _ => Ok(value),
        }
    }

    /// The inclusive limits after `in`. An end that is left out is the type's.
    pub(super) fn limits(
        &mut self,
        setting: &'a Setting,
        ty: ScalarType,
    ) -> Checked<Option<(Scalar, Scalar)>> {
        let Some(written) = &setting.range else {
            return Ok(None);
        };
        let operand = self.eval(written)?;
        let Value::Range(range) = &operand.value else {
            return Err(self.wrong_kind(&operand, "a range"));
        };
        let [start, end] = [&range.start, &range.end].map(|end| {
            end.as_ref()
                .map(|end| self.known_setting(setting, end, ty, None))
                .transpose()
        });
        let (least, greatest) = Scalar::extremes(ty);
        let (low, high) = (start?.unwrap_or(least), end?);
        let high = match high {
            None => greatest,
            Some(high) if range.inclusive => high,
            Some(high) if ty.is_float() => below(high),
            Some(high) if high == least => least,
            Some(high) => Scalar::integer(ty, high.as_integer() - 1),
        };
        if !low.is_within(low, high) {
            return Err(self.misplaced(
                written.span,
                "an empty range",
                "write the lower limit first",
            ));
        }
        Ok(Some((low, high)))
    }
}

/// The greatest float of the same type that is less than `value`.
fn below(value: Scalar) -> Scalar {
    let (ty, bits) = (value.ty(), value.bits());
    let sign = 1 << (ty.bits() - 1);
    Scalar::from_bits(
        ty,
        if value.as_float() > 0.0 {
            bits - 1
        } else {
            (bits | sign).wrapping_add(1)
        },
    )
}
