//! Reads the values of params and constants from text.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use crate::check::Checker;
use crate::check::scope::value::{Literal, Value};
use crate::pipeline::{Scalar, ScalarType};
use crate::syntax::ast;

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
pub(super) fn parse_level(text: &str) -> Option<Vec<String>> {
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
pub(super) fn level_text(expr: &ast::Expr) -> Option<String> {
    stack::grow(|| match &expr.kind {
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
    })
}

impl<'a> Checker<'a> {
    /// Reads a value of the same kind as `model`.
    pub(super) fn parse_like(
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
}
