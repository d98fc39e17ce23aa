//! Checks `const`.

use sylvite_verifier::diag::Span;

use super::defines::Home;
use super::values::{level_text, parse_level, parse_scalar};
use crate::check::diagnostics::{BadSettingText, SettingType};
use crate::check::scope::value::{Operand, Value};
use crate::check::scope::{Kind, Meaning};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{Name, ScalarType};
use crate::syntax::ast::{self, Setting};

/// What a constant may hold.
enum Holds<'a> {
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

impl<'a> Checker<'a> {
    pub(crate) fn constant_setting(&mut self, setting: &'a Setting) {
        let name = &setting.name;
        let is_settable = self.is_settable(&name.text);
        let meaning = match self.constant_value(setting, is_settable) {
            Ok(None) if is_settable => Meaning::Unset(format!(
                "set it with `-D {}=...`, or give it a default",
                name.text
            )),
            Ok(None) => Meaning::Unset(
                "give it a default: `-D` sets only the constants that the chosen pipeline can name"
                    .to_owned(),
            ),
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
            self.defines
                .settable
                .push((name.text.clone(), brief.into_iter().flatten().collect()));
        }
        self.bind(name, Kind::Constant, meaning);
    }

    /// Whether `-D name` means the constant that is being declared.
    fn is_settable(&self, name: &str) -> bool {
        let home = match self.stack.instances.last() {
            _ if !self.stack.calls.is_empty() => return false,
            Some(instance) if instance.scope == self.scopes.current => Home::Pipeline,
            Some(_) => Home::Block,
            None if self.scopes.func_scope() == self.scopes.current => {
                Home::File(self.defines.unit)
            }
            None => return false,
        };
        self.defines.home(name) == home
    }

    fn constant_kind(&mut self, setting: &'a Setting) -> Checked<Holds<'a>> {
        let Some(ty) = &setting.ty else {
            return Ok(Holds::Inferred);
        };
        if let Some(choices) = enumeration(setting) {
            self.scopes.words.extend(&choices);
            return Ok(Holds::Enumeration(choices));
        }
        match ty.as_name() {
            Some("level") => Ok(Holds::Level),
            Some(name) if name != "handle" => self.one_type(ty).map(Holds::Scalar),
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
        let name = &setting.name.text;
        let define = self.defines.value(name).filter(|_| is_settable);
        let operand = match (self.take_argument(name), define, &setting.default) {
            (Some(argument), ..) => argument,
            (None, Some(define), _) => self.parse_constant(setting, &kind, define)?.at(define.span),
            (None, None, Some(default)) => self.default_constant(setting, &kind, default)?,
            (None, None, None) => return Ok(None),
        };
        self.fit_constant(setting, &kind, operand).map(Some)
    }

    fn default_constant(
        &mut self,
        setting: &'a Setting,
        kind: &Holds<'a>,
        default: &'a ast::Expr,
    ) -> Checked<Operand<'a>> {
        let value = match (kind, default.as_name()) {
            (_, Some(name))
                if self
                    .scopes
                    .find(name)
                    .is_some_and(|binding| binding.kind == Kind::Constant) =>
            {
                return self.eval(default);
            }
            (Holds::Enumeration(_), Some(word)) => Value::Word(word, None),
            (Holds::Level, _) => match level_text(default).as_deref().and_then(parse_level) {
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
        kind: &Holds<'a>,
        operand: Operand<'a>,
    ) -> Checked<Value<'a>> {
        match (kind, &operand.value) {
            (Holds::Enumeration(choices), Value::Word(word, _) | Value::Text(word))
                if choices.contains(word) =>
            {
                Ok(Value::Word(word, Some(setting)))
            }
            (Holds::Enumeration(choices), Value::Word(word, _) | Value::Text(word)) => {
                Err(self.no_such_choice(word, operand.span, setting, choices))
            }
            (Holds::Enumeration(_), _) => {
                Err(self.wrong_kind(&operand, "a choice of the enumeration"))
            }
            (Holds::Level, Value::Level(_)) => Ok(operand.value),
            (Holds::Level, _) => Err(self.bad_text(setting, operand.span, LEVEL_FORMS.to_owned())),
            (Holds::Scalar(ty), _) => {
                let range = self.limits(setting, *ty)?;
                let value = self.known_setting(setting, &operand, *ty, range)?;
                Ok(Value::Expr(self.constant(value, operand.span)))
            }
            (Holds::Inferred, Value::Literal(_) | Value::Choice(_))
                if setting.range.is_none() && operand.literal().is_some() =>
            {
                Ok(operand.value)
            }
            (Holds::Inferred, Value::Literal(_) | Value::Choice(_) | Value::Expr(_)) => {
                let ty = self.typed(&operand).map(|expr| self.ty(expr))?;
                self.fit_constant(setting, &Holds::Scalar(ty), operand.clone())?;
                Ok(operand.value)
            }
            (Holds::Inferred, _) => Ok(operand.value),
        }
    }

    fn parse_constant(
        &mut self,
        setting: &'a Setting,
        kind: &Holds<'a>,
        text: &'a Name,
    ) -> Checked<Value<'a>> {
        let parsed = match (kind, &setting.default) {
            (Holds::Scalar(ty), _) => parse_scalar(*ty, &text.text)
                .map(|value| Value::Expr(self.constant(value, text.span))),
            (Holds::Level, _) => parse_level(&text.text)
                .map(|names| Value::Level(names.into()))
                .ok_or(LEVEL_FORMS.to_owned()),
            (Holds::Inferred, Some(default)) => {
                let default = self.eval(default)?;
                self.parse_like(&default.value, &text.text, text.span)
            }
            _ => Ok(Value::Word(&text.text, None)),
        };
        parsed.map_err(|wanted| self.bad_text(setting, text.span, wanted))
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
