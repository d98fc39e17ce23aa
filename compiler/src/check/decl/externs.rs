//! Checks extern functions and extern stages.

use crate::check::scope::Kind;
use sylvite_verifier::diag::Span;

use crate::check::diagnostics::ExternConflict;
use crate::check::func::definition::Declared;
use crate::check::scope::value::{Operand, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::{
    BinaryOp, Body, ExprId, ExprKind, ExternArgument, ExternFunction, ExternId, ExternStage, Name,
    ScalarType, Source,
};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    pub(crate) fn extern_function(
        &mut self,
        name: &'a Name,
        parameters: &'a [ast::Expr],
        result: &'a ast::Expr,
    ) {
        let (parameters, result) = (
            self.each(parameters, Self::passable_type),
            self.passable_type(result),
        );
        let id = parameters.and_then(|parameters| {
            self.intern_extern(ExternFunction {
                name: name.clone(),
                parameters,
                result: result?,
            })
        });
        self.declare(name, Kind::Extern, id.map(Value::Extern));
    }

    fn passable_type(&mut self, ty: &'a ast::Expr) -> Checked<ScalarType> {
        match self.types(ty)?.as_slice() {
            [only] if *only != ScalarType::F16 => Ok(*only),
            _ => Err(self.error(crate::check::diagnostics::UnpassableType { at: ty.span })),
        }
    }

    /// One symbol has one signature, however many files declare it.
    fn intern_extern(&mut self, function: ExternFunction) -> Checked<ExternId> {
        let Some(index) = self
            .pipeline
            .externs
            .iter()
            .position(|other| other.name.text == function.name.text)
        else {
            self.pipeline.externs.push(function);
            return Ok(ExternId(self.pipeline.externs.len() as u32 - 1));
        };
        let other = &self.pipeline.externs[index];
        let count = function.parameters.len().max(other.parameters.len());
        let difference = match (0..count)
            .find(|position| function.parameters.get(*position) != other.parameters.get(*position))
        {
            Some(position) => format!("argument {}", position + 1),
            None if function.result != other.result => "the result".to_owned(),
            None => return Ok(ExternId(index as u32)),
        };
        Err(self.error(ExternConflict {
            at: function.name.span,
            earlier: other.name.span,
            name: function.name.text,
            difference,
        }))
    }

    pub(crate) fn call_extern(
        &mut self,
        id: ExternId,
        arguments: &[Operand<'a>],
        span: Span,
    ) -> Checked<Value<'a>> {
        let ExternFunction {
            name,
            parameters,
            result,
        } = self.pipeline[id].clone();
        let usage = format!(
            "{}({})",
            name.text,
            parameters
                .iter()
                .map(|ty| ty.name())
                .collect::<Vec<_>>()
                .join(", ")
        );
        self.check_arity(
            &name.text,
            &usage,
            (parameters.len(), parameters.len()),
            arguments.len(),
            span,
        )?;
        let arguments = self.each(
            arguments.iter().zip(parameters).enumerate(),
            |checker, (index, (argument, ty))| {
                checker.conform(
                    argument,
                    ty,
                    name.span,
                    &format!("argument {} of `{}`", index + 1, name.text),
                )
            },
        )?;
        Ok(Value::Expr(self.add(
            ExprKind::ExternCall(id, arguments),
            result,
            span,
        )))
    }

    pub(crate) fn extern_stage(
        &mut self,
        definition: &'a ast::Definition,
        declared: &Declared,
        span: Span,
    ) -> Checked<(Body, Vec<ScalarType>)> {
        const FORM: &str = "write `extern func f(x, y): f32 = symbol(arguments)`";
        let Some((types, _)) = declared else {
            return Err(self.misplaced(definition.left, "an extern stage with no type", FORM));
        };
        let (symbol, arguments) = match &definition.value.kind {
            ast::ExprKind::Call(callee, arguments) => (callee.to_name(), arguments.as_slice()),
            _ => (None, [].as_slice()),
        };
        let symbol =
            symbol.ok_or_else(|| self.misplaced(definition.value.span, "this expression", FORM))?;
        let arguments = self.each(arguments, Self::extern_argument)?;
        Ok((
            Body::Extern(ExternStage {
                symbol,
                arguments,
                span,
            }),
            types.clone(),
        ))
    }

    fn extern_argument(&mut self, argument: &'a ast::Expr) -> Checked<ExternArgument> {
        let (base, window) = match &argument.kind {
            ast::ExprKind::Call(callee, window)
                if !matches!(callee.kind, ast::ExprKind::Field(..)) =>
            {
                (self.eval(callee)?, Some(window))
            }
            _ => (self.eval(argument)?, None),
        };
        if !matches!(base.value, Value::Array(_) | Value::Output(_)) {
            let operand = if window.is_some() {
                self.eval(argument)?
            } else {
                base
            };
            let value = self.typed(&operand)?;
            return self
                .uniform(value, "an argument of an extern stage")
                .map(ExternArgument::Scalar);
        }
        let (source, span) = (self.array(&base)?.source, argument.span);
        let window = match window {
            Some(window) => {
                self.check_coordinate_count(source, window.len(), span)?;
                self.each(window, Self::window)?
            }
            None => {
                let (shape, zero) = (self.shape(&base)?, self.number(ScalarType::I32, 0, span));
                shape
                    .iter()
                    .map(|extent| (zero, self.binary_with(BinaryOp::Subtract, *extent, 1, span)))
                    .collect()
            }
        };
        if let Source::Func(func) = source {
            self.facts.funcs[func.index()].used_at.get_or_insert(span);
        }
        Ok(ExternArgument::Array {
            source,
            window,
            span,
        })
    }

    /// The first and last coordinate that one point needs.
    fn window(&mut self, written: &'a ast::Expr) -> Checked<(ExprId, ExprId)> {
        let operand = self.eval(written)?;
        let (first, last) = if matches!(operand.value, Value::Range(_)) {
            let (start, end) = self.interval(
                &operand,
                "this window",
                "write `start..end`, or `start..=last`",
            )?;
            (
                start,
                self.binary_with(BinaryOp::Subtract, end, 1, written.span),
            )
        } else {
            self.coordinate(&operand).map(|point| (point, point))?
        };
        for part in self.parts([first, last]) {
            if matches!(
                self.pipeline[part].kind,
                ExprKind::Read { .. } | ExprKind::Axis(..) | ExprKind::ExternCall(..)
            ) {
                self.uniform(part, "the window of an extern stage")?;
            }
        }
        self.seal(&[first, last], None)?;
        Ok((first, last))
    }
}
