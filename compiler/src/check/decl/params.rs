//! Checks `param` and `const`, and reads their values from text.

use sylvite_verifier::diag::Span;

use crate::check::diagnostics::{BadSettingText, OutOfRange, SettingType};
use crate::check::scope::Meaning;
use crate::check::scope::value::{Literal, Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{BinaryOp, ExprId, ExprKind, Name, Param, ParamId, Scalar, ScalarType};
use crate::syntax::ast::{self, Setting};

/// What a constant may hold.
enum Kind<'a> {
    /// Whatever its default is.
    Inferred,
    Scalar(ScalarType),
    Enumeration(Vec<&'a str>),
    Level,
}

const LEVEL_FORMS: &str =
    "a loop level: `root`, `inline`, or a func and one of its loops such as `out.y`";

/// The choices of a constant whose type is `enum(...)`.
pub(crate) fn enumeration(setting: &Setting) -> Option<Vec<&str>> {
    match &setting.ty.as_ref()?.kind {
        ast::ExprKind::Call(callee, choices) if callee.as_name() == Some("enum") => {
            choices.iter().map(ast::Expr::as_name).collect()
        }
        _ => None,
    }
}

/// Reads a value from the command line. The error says what would have been accepted.
pub(crate) fn parse_scalar(ty: ScalarType, text: &str) -> Result<Scalar, String> {
    let text = text.trim();
    if ty == ScalarType::Bool {
        return match (text, text.to_lowercase().as_str()) {
            ("true" | "false", _) => Ok(Scalar::integer(ty, (text == "true").into())),
            (_, "1" | "yes" | "on" | "true") => {
                Err("`true` or `false`; did you mean `true`?".to_owned())
            }
            (_, "0" | "no" | "off" | "false") => {
                Err("`true` or `false`; did you mean `false`?".to_owned())
            }
            _ => Err("`true` or `false`".to_owned()),
        };
    }
    if ty.is_float() {
        let exact = text.parse::<f64>().ok();
        let fits = exact
            .filter(|exact| Scalar::float(ty, *exact).as_float().is_finite() == exact.is_finite());
        return fits
            .map(|exact| Scalar::float(ty, exact))
            .ok_or_else(|| format!("a number that fits `{ty}`, such as `1.5`"));
    }
    let (least, greatest) = ty.limits();
    let value = parse_integer(text).filter(|value| (least..=greatest).contains(value));
    value
        .map(|value| Scalar::integer(ty, value))
        .ok_or_else(|| format!("a whole number in {least}..={greatest}, such as `3`"))
}

fn parse_integer(text: &str) -> Option<i128> {
    text.strip_prefix("0x").map_or_else(
        || text.parse().ok(),
        |hex| i128::from_str_radix(hex, 16).ok(),
    )
}

/// `root`, `inline`, `func.loop` or `func,loop`.
fn parse_level(text: &str) -> Option<Vec<String>> {
    if matches!(text, "root" | "inline") {
        return Some(vec![text.to_owned()]);
    }
    let (func, variable) = text.split_once(',').or_else(|| text.rsplit_once('.'))?;
    let names = [func.trim(), variable.trim()];
    names
        .iter()
        .all(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'))
        .then(|| names.map(str::to_owned).to_vec())
}

/// A loop level in the source, as it would be written on the command line.
fn level_text(expr: &ast::Expr) -> Option<String> {
    match &expr.kind {
        ast::ExprKind::Name(name) | ast::ExprKind::Text(name) => Some(name.clone()),
        ast::ExprKind::Integer(index) => Some(index.to_string()),
        ast::ExprKind::Field(base, field) => Some(format!("{}.{}", level_text(base)?, field.text)),
        ast::ExprKind::Index(base, indices) if indices.len() == 1 => Some(format!(
            "{}[{}]",
            level_text(base)?,
            level_text(&indices[0])?
        )),
        ast::ExprKind::Tuple(pair) if pair.len() == 2 => Some(format!(
            "{},{}",
            level_text(&pair[0])?,
            level_text(&pair[1])?
        )),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn param(&mut self, setting: &'a Setting) {
        let value = self.param_value(setting);
        self.declare(&setting.name, "a param", value.map(Value::Expr));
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
        if self.state.instances.len() > 1 {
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
    fn known_setting(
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
    fn limits(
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

    pub(crate) fn constant_setting(&mut self, setting: &'a Setting) {
        let name = &setting.name;
        let is_settable = self.state.calls.is_empty();
        let meaning = match self.constant_value(setting, is_settable) {
            Ok(None) => Meaning::Unset(format!(
                "set it with `-D {}=...`, or give it a default",
                name.text
            )),
            Ok(Some(value)) => Meaning::Known(Ok(Operand {
                value,
                span: name.span,
                origin: Some(name),
            })),
            Err(poison) => Meaning::Known(Err(poison)),
        };
        if is_settable {
            let value = match &meaning {
                Meaning::Known(Ok(operand)) => self.constant_text(&operand.value),
                _ => None,
            };
            let ty = enumeration(setting)
                .map(|choices| choices.join("|"))
                .or_else(|| setting.ty.as_ref()?.as_name().map(str::to_owned));
            let brief = [
                Some(name.text.clone()),
                ty.map(|ty| format!(": {ty}")),
                value.map(|value| format!(" = {value}")),
            ];
            self.state
                .constants
                .push((name.text.clone(), brief.into_iter().flatten().collect()));
        }
        self.bind(name, "a constant", meaning);
    }

    fn constant_kind(&mut self, setting: &'a Setting) -> Checked<Kind<'a>> {
        let Some(ty) = &setting.ty else {
            return Ok(Kind::Inferred);
        };
        if let Some(choices) = enumeration(setting) {
            self.state.words.extend(&choices);
            return Ok(Kind::Enumeration(choices));
        }
        match ty.as_name() {
            Some("level") => Ok(Kind::Level),
            Some(name) if name != "handle" => self.one_type(ty).map(Kind::Scalar),
            _ => Err(self.error(SettingType {
                at: ty.span,
                keyword: "const",
                kinds: "a number, `bool`, `enum(a, b)` or `level`; for a list, leave the type out",
            })),
        }
    }

    fn constant_value(
        &mut self,
        setting: &'a Setting,
        is_settable: bool,
    ) -> Checked<Option<Value<'a>>> {
        let kind = self.constant_kind(setting)?;
        let define = self
            .options
            .defines
            .iter()
            .rev()
            .find(|define| is_settable && define.name.text == setting.name.text);
        let operand = match (
            self.take_argument(&setting.name.text),
            define,
            &setting.default,
        ) {
            (Some(argument), ..) => argument,
            (None, Some(define), _) => self
                .parse_constant(setting, &kind, &define.value)?
                .at(define.value.span),
            (None, None, Some(default)) => self.default_constant(setting, &kind, default)?,
            (None, None, None) => return Ok(None),
        };
        self.fit_constant(setting, &kind, operand).map(Some)
    }

    fn default_constant(
        &mut self,
        setting: &'a Setting,
        kind: &Kind<'a>,
        default: &'a ast::Expr,
    ) -> Checked<Operand<'a>> {
        let value = match (kind, default.as_name()) {
            (_, Some(name))
                if self
                    .state
                    .scopes
                    .find(name)
                    .is_some_and(|binding| binding.kind == "a constant") =>
            {
                return self.eval(default);
            }
            (Kind::Enumeration(_), Some(word)) => Value::Word(word, None),
            (Kind::Level, _) => match level_text(default).as_deref().and_then(parse_level) {
                Some(names) => Value::Level(names.into()),
                None => return Err(self.bad_text(setting, default.span, LEVEL_FORMS.to_owned())),
            },
            _ => return self.eval(default),
        };
        Ok(value.at(default.span))
    }

    fn fit_constant(
        &mut self,
        setting: &'a Setting,
        kind: &Kind<'a>,
        operand: Operand<'a>,
    ) -> Checked<Value<'a>> {
        match (kind, &operand.value) {
            (Kind::Enumeration(choices), Value::Word(word, _) | Value::Text(word))
                if choices.contains(word) =>
            {
                Ok(Value::Word(word, Some(setting)))
            }
            (Kind::Enumeration(choices), Value::Word(word, _) | Value::Text(word)) => {
                Err(self.no_such_choice(word, operand.span, setting, choices))
            }
            (Kind::Enumeration(_), _) => {
                Err(self.wrong_kind(&operand, "a choice of the enumeration"))
            }
            (Kind::Level, Value::Level(_)) => Ok(operand.value),
            (Kind::Level, _) => Err(self.bad_text(setting, operand.span, LEVEL_FORMS.to_owned())),
            (Kind::Scalar(ty), _) => {
                let range = self.limits(setting, *ty)?;
                let value = self.known_setting(setting, &operand, *ty, range)?;
                Ok(Value::Expr(self.constant(value, operand.span)))
            }
            (Kind::Inferred, Value::Literal(_) | Value::Choice(_))
                if setting.range.is_none() && operand.literal().is_some() =>
            {
                Ok(operand.value)
            }
            (Kind::Inferred, Value::Literal(_) | Value::Choice(_) | Value::Expr(_)) => {
                let ty = self.typed(&operand).map(|expr| self.ty(expr))?;
                self.fit_constant(setting, &Kind::Scalar(ty), operand.clone())?;
                Ok(operand.value)
            }
            (Kind::Inferred, _) => Ok(operand.value),
        }
    }

    fn parse_constant(
        &mut self,
        setting: &'a Setting,
        kind: &Kind<'a>,
        text: &'a Name,
    ) -> Checked<Value<'a>> {
        let parsed = match (kind, &setting.default) {
            (Kind::Scalar(ty), _) => parse_scalar(*ty, &text.text)
                .map(|value| Value::Expr(self.constant(value, text.span))),
            (Kind::Level, _) => parse_level(&text.text)
                .map(|names| Value::Level(names.into()))
                .ok_or(LEVEL_FORMS.to_owned()),
            (Kind::Inferred, Some(default)) => {
                let default = self.eval(default)?;
                self.parse_like(&default.value, &text.text, text.span)
            }
            _ => Ok(Value::Word(&text.text, None)),
        };
        parsed.map_err(|wanted| self.bad_text(setting, text.span, wanted))
    }

    /// Reads a value of the same kind as `model`.
    fn parse_like(
        &mut self,
        model: &Value<'a>,
        text: &'a str,
        span: Span,
    ) -> Result<Value<'a>, String> {
        match model {
            Value::Literal(Literal::Integer(..)) => parse_integer(text.trim())
                .map(Value::integer)
                .ok_or("a whole number, such as `3`".to_owned()),
            Value::Literal(Literal::Float(_)) => {
                parse_scalar(ScalarType::F64, text).map(|value| Value::float(value.as_float()))
            }
            Value::Expr(expr) => parse_scalar(self.ty(*expr), text)
                .map(|value| Value::Expr(self.constant(value, span))),
            Value::Text(_) => Ok(Value::Text(text)),
            Value::Type(_) => ScalarType::ALL
                .into_iter()
                .find(|ty| ty.name() == text)
                .map(Value::Type)
                .ok_or("a type, such as `u8`".to_owned()),
            Value::List(items) if !items.is_empty() => {
                let model = items
                    .iter()
                    .find(|item| item.value.is_untyped_float())
                    .unwrap_or(&items[0]);
                let pieces = text.trim_matches(['[', ']']).split(',');
                let items: Result<Vec<_>, _> = pieces
                    .map(|piece| Ok(self.parse_like(&model.value, piece, span)?.at(span)))
                    .collect();
                items
                    .map(|items| Value::List(items.into()))
                    .map_err(|wanted: String| format!("a list with commas, each item {wanted}"))
            }
            other => Err(format!(
                "{}, which only the source can give",
                self.describe(other)
            )),
        }
    }

    fn bad_text(&mut self, setting: &Setting, at: Span, wanted: String) -> Poison {
        self.error(BadSettingText {
            at,
            declared: setting.name.span,
            name: setting.name.text.clone(),
            wanted,
        })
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
