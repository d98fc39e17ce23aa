//! Checks calls: of funcs and inputs, helpers, types and built-ins.

use crate::check::scope::Kind;
use std::rc::Rc;

use sylvite_verifier::diag::Span;

use crate::check::diagnostics::{ArgumentCount, CoordinateCount, NoShape, PlaceholderSize};
use crate::check::scope::value::{Array, Operand, Value};
use crate::check::scope::{Meaning, ScopeId};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{ExprId, ExprKind, Name, ScalarType, Source, implicit_variable};
use crate::suggest::{counted, listed};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    pub(crate) fn eval_call(
        &mut self,
        callee: &'a ast::Expr,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Value<'a>> {
        if let ast::ExprKind::Field(base, name) = &callee.kind {
            return self.eval_method(base, name, arguments, span);
        }
        let function = match callee.as_name() {
            Some(name) if !self.is_known(name) && self.stack.schedule.is_none() => {
                Err(self.unknown_function(name, callee.span))
            }
            _ => self.eval(callee),
        };
        match function.as_ref().map(|function| &function.value) {
            Ok(Value::Builtin(builtin)) => self.call_builtin(builtin, arguments, span),
            Ok(Value::Pipeline(pipeline, file))
                if self.stack.schedule.is_none() && !self.stack.instances.is_empty() =>
            {
                self.call_pipeline(pipeline, *file, arguments, span)
            }
            Err(_)
                if arguments
                    .iter()
                    .any(|argument| matches!(argument.kind, ast::ExprKind::Named(..))) =>
            {
                Err(Poison)
            }
            _ => {
                let arguments = self.eval_all(arguments);
                self.apply(
                    &function?,
                    &arguments?,
                    callee.as_name().unwrap_or("this"),
                    span,
                )
            }
        }
    }

    pub(crate) fn apply(
        &mut self,
        callee: &Operand<'a>,
        arguments: &[Operand<'a>],
        name: &str,
        span: Span,
    ) -> Checked<Value<'a>> {
        match &callee.value {
            Value::Array(_) | Value::Output(_) => {
                let source = self.array(callee)?.source;
                let coordinates = self.coordinates_of(source, arguments, span)?;
                Ok(self.read(source, &coordinates, span))
            }
            Value::Function(function, scope) => {
                self.expand(function, *scope, arguments, name, span)
            }
            Value::Builtin(builtin) => self.apply_builtin(builtin, arguments, span),
            Value::Extern(function) => self.call_extern(*function, arguments, span),
            Value::Type(ty) => {
                self.check_arity(
                    ty.name(),
                    &format!("{ty}(value)"),
                    (1, 1),
                    arguments.len(),
                    span,
                )?;
                self.convert(&arguments[0], *ty, span).map(Value::Expr)
            }
            _ => Err(self.wrong_kind(callee, "a func or a function")),
        }
    }

    pub(crate) fn check_arity(
        &mut self,
        name: &str,
        usage: &str,
        (least, most): (usize, usize),
        found: usize,
        at: Span,
    ) -> Checked<()> {
        let expected = match found {
            _ if (least..=most).contains(&found) => return Ok(()),
            _ if least == most => counted(least, "argument"),
            _ if found < least => format!("at least {}", counted(least, "argument")),
            _ => format!("at most {}", counted(most, "argument")),
        };
        Err(self.error(ArgumentCount {
            at,
            name: name.to_owned(),
            expected,
            found,
            usage: usage.to_owned(),
        }))
    }

    fn expand(
        &mut self,
        function: &'a ast::Function,
        scope: ScopeId,
        arguments: &[Operand<'a>],
        name: &str,
        span: Span,
    ) -> Checked<Value<'a>> {
        let count = function.parameters.len();
        if count != arguments.len() {
            let names: Vec<&str> = function
                .parameters
                .iter()
                .map(|(name, _)| name.text.as_str())
                .collect();
            self.check_arity(
                name,
                &format!("{name}({})", names.join(", ")),
                (count, count),
                arguments.len(),
                span,
            )?;
        }
        self.descend(span, |checker| {
            checker.within(scope, true, |checker| {
                for ((parameter, ty), argument) in function.parameters.iter().zip(arguments) {
                    let what = if ty.is_some() {
                        format!("`{}`", parameter.text)
                    } else {
                        String::new()
                    };
                    let argument = checker.annotated(Ok(argument.clone()), ty.as_ref(), &what)?;
                    checker.bind(parameter, Kind::Parameter, Meaning::Known(Ok(argument)));
                }
                let result = checker.eval(&function.body);
                Ok(checker
                    .annotated(result, function.result.as_ref(), "the result")?
                    .value)
            })
        })
    }

    /// The operand as something that can be read.
    pub(crate) fn array(&mut self, operand: &Operand<'a>) -> Checked<Array> {
        let array = match &operand.value {
            Value::Array(array) => array.clone(),
            Value::Output(index) => {
                let output = &self.facts.outputs[*index];
                let (name, shape) = (output.name, output.shape.clone());
                let func = output
                    .func
                    .unwrap_or_else(|| Err(self.unknown_name(&name.text, operand.span)))?;
                Array {
                    source: Source::Func(func),
                    shape,
                }
            }
            _ => return Err(self.wrong_kind(operand, "a func or an input")),
        };
        match array.source {
            Source::Func(func) if self.facts.funcs[func.index()].typed_at.is_none() => Err(Poison),
            _ => Ok(array),
        }
    }

    /// The extents of an input or output.
    pub(crate) fn shape(&mut self, operand: &Operand<'a>) -> Checked<Rc<[ExprId]>> {
        let shape = match &operand.value {
            Value::Output(index) => self.facts.outputs[*index].shape.clone(),
            _ => self.array(operand)?.shape,
        };
        let found = self.describe(&operand.value);
        shape.ok_or_else(|| {
            self.error(NoShape {
                at: operand.span,
                found,
            })
        })
    }

    pub(crate) fn name_of(&self, source: Source) -> &Name {
        match source {
            Source::Input(buffer) => &self.pipeline[buffer].name,
            Source::Func(func) => &self.pipeline[func].name,
        }
    }

    pub(crate) fn rank_of(&self, source: Source) -> usize {
        match source {
            Source::Input(buffer) => self.pipeline[buffer].dimensions.len(),
            Source::Func(func) => self.pipeline[func].variables.len(),
        }
    }

    pub(crate) fn types_of(&self, source: Source) -> Vec<ScalarType> {
        match source {
            Source::Input(buffer) => vec![self.pipeline[buffer].element],
            Source::Func(func) => self.pipeline[func].types.clone(),
        }
    }

    pub(crate) fn variables_of(&self, source: Source) -> Vec<String> {
        match source {
            Source::Input(_) => (0..self.rank_of(source)).map(implicit_variable).collect(),
            Source::Func(func) => self.pipeline[func]
                .variables
                .iter()
                .map(|name| name.text.clone())
                .collect(),
        }
    }

    /// Such as `image(x, y)`.
    pub(crate) fn signature_of(&self, source: Source) -> String {
        format!(
            "{}({})",
            self.name_of(source).text,
            self.variables_of(source).join(", ")
        )
    }

    pub(crate) fn read_elements(
        &mut self,
        source: Source,
        coordinates: &[ExprId],
        span: Span,
    ) -> Vec<ExprId> {
        let types = self.types_of(source).into_iter().enumerate();
        types
            .map(|(element, ty)| {
                self.add(
                    ExprKind::Read {
                        source,
                        element,
                        coordinates: coordinates.to_vec(),
                    },
                    ty,
                    span,
                )
            })
            .collect()
    }

    pub(crate) fn read(&mut self, source: Source, coordinates: &[ExprId], span: Span) -> Value<'a> {
        Value::of_elements(&self.read_elements(source, coordinates, span), span)
    }

    pub(crate) fn check_coordinate_count(
        &mut self,
        source: Source,
        found: usize,
        at: Span,
    ) -> Checked<()> {
        let rank = self.rank_of(source);
        let advice = match found {
            _ if found == rank => return Ok(()),
            _ if found < rank => format!(
                "add {}, or `_` for the remaining variables",
                listed(&self.variables_of(source)[found..])
            ),
            _ => format!("remove {}", counted(found - rank, "coordinate")),
        };
        let (name, expected, signature) = (
            self.name_of(source).clone(),
            counted(rank, "coordinate"),
            self.signature_of(source),
        );
        Err(self.error(CoordinateCount {
            at,
            declared: name.span,
            name: name.text,
            expected,
            found,
            signature,
            advice,
        }))
    }

    /// The coordinates of an access, with any placeholder expanded.
    pub(crate) fn coordinates_of(
        &mut self,
        source: Source,
        arguments: &[Operand<'a>],
        span: Span,
    ) -> Checked<Vec<ExprId>> {
        let placeholder = arguments
            .iter()
            .position(|argument| matches!(argument.value, Value::Placeholder));
        let explicit = arguments
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != placeholder);
        let coordinates = self.each(explicit, |checker, (_, argument)| {
            checker.coordinate(argument)
        });
        let written = arguments.len() - usize::from(placeholder.is_some());
        let implicit = placeholder.map_or(0, |_| self.rank_of(source).saturating_sub(written));
        self.check_coordinate_count(source, written + implicit, span)?;
        let mut coordinates = coordinates?;
        if let Some(place) = placeholder {
            let names = &self.variables_of(source)[place..place + implicit];
            coordinates.splice(
                place..place,
                self.implicit_variables(names, arguments[place].span)?,
            );
        }
        Ok(coordinates)
    }

    /// The variables that `_` stands for where a callee needs `names`.
    fn implicit_variables(&mut self, names: &[String], at: Span) -> Checked<Vec<ExprId>> {
        let context = self.stack.definitions.last_mut();
        let Some((serial, placeholder)) =
            context.and_then(|context| Some((context.serial, context.placeholder.as_mut()?)))
        else {
            return match names {
                [] => Ok(Vec::new()),
                _ => Err(self.misplaced(
                    at,
                    "`_`",
                    "write it on the left side of the definition too",
                )),
            };
        };
        let (first, known) = (placeholder.first, placeholder.names.len());
        if names.len() > known && placeholder.is_fixed {
            let (left, has) = (placeholder.span, listed(&placeholder.names));
            return Err(self.error(PlaceholderSize {
                at,
                left,
                needs: listed(names),
                has,
            }));
        }
        placeholder
            .names
            .extend_from_slice(names.get(known..).unwrap_or_default());
        Ok((0..names.len())
            .map(|offset| self.variable(first + offset, serial, at))
            .collect())
    }
}
