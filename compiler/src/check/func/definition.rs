//! Checks the first definition of a func or an output.

use crate::check::scope::Kind;
use sylvite_verifier::diag::Span;

use super::pure_definition;
use crate::check::decl::signature::Output;
use crate::check::diagnostics::{DomainInPureDefinition, UndeclaredFunc};
use crate::check::scope::value::{Array, Operand, Value};
use crate::check::scope::variables::Context;
use crate::check::scope::{Binding, Meaning};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{Body, ExprId, FuncId, Name, ScalarType, Source};
use crate::suggest::closest;
use crate::syntax::ast;

/// The types that a definition must have, and where they are declared.
pub(crate) type Declared = Option<(Vec<ScalarType>, Span)>;

impl<'a> Checker<'a> {
    pub(crate) fn definition(
        &mut self,
        definition: &'a ast::Definition,
        span: Span,
    ) -> Checked<()> {
        if definition.declares {
            return self.declare_func(definition, span);
        }
        let name = &definition.name;
        let Some(binding) = self.scopes.find(&name.text) else {
            return self.undeclared_func(definition, span);
        };
        let is_assignment = match &binding.meaning {
            Meaning::Deferred(_) => true,
            Meaning::Known(Ok(Operand {
                value: Value::Array(array),
                ..
            })) => {
                binding.kind == Kind::Let
                    && definition.coordinates.is_none()
                    && self.rank_of(array.source) > 0
            }
            _ => false,
        };
        if is_assignment {
            return self.update(&Value::Nothing.at(name.span), definition, span);
        }
        let mut target = self.lookup(&name.text, name.span)?;
        if definition.coordinates.is_none()
            && matches!(target.value, Value::Array(_) | Value::Output(_))
            && !definition.indices.is_empty()
        {
            return Err(self.misplaced(
                definition.left,
                "`[...]`",
                "coordinates go in round brackets: `f(x, y) = ...`",
            ));
        }
        for index in &definition.indices {
            let index = self.eval(index)?;
            target = self
                .index(&target, &index, definition.left)?
                .at(definition.left);
        }
        match target.value {
            Value::Output(output) if self.facts.outputs[output].func.is_none() => {
                let func = self.define_output(output, definition, span);
                self.facts.outputs[output].func = Some(func);
                func?;
                if definition.operator.is_some() {
                    self.update(&target, definition, span)
                } else {
                    Ok(())
                }
            }
            _ => self.update(&target, definition, span),
        }
    }

    /// Reports a definition that lacks `func`, and goes on as if it had it.
    fn undeclared_func(&mut self, definition: &'a ast::Definition, span: Span) -> Checked<()> {
        let name = &definition.name;
        if self.damage.may_hide(name.text.as_str()) {
            return Err(Poison);
        }
        let is_target = |other: &&str| {
            self.scopes
                .find(other)
                .is_some_and(|binding| matches!(binding.kind, Kind::Output | Kind::Func))
        };
        let similar = closest(
            &name.text,
            self.scopes.visible_names().into_iter().filter(is_target),
        );
        let advice = match (similar, &definition.coordinates) {
            (Some(other), _) => format!("did you mean `{other}`?"),
            _ if definition.operator.is_some() => {
                format!("give it a first value: `func {}(...) = 0`", name.text)
            }
            (None, Some(_)) => format!(
                "write `func {0}(...) = ...`, or declare `output {0}: ...`",
                name.text
            ),
            (None, None) => format!("write `let {} = ...`", name.text),
        };
        self.damage.suspect(similar);
        let poison = self.error(UndeclaredFunc {
            at: name.span,
            name: name.text.clone(),
            advice,
        });
        if definition.operator.is_some() || definition.coordinates.is_none() || similar.is_some() {
            Err(poison)
        } else {
            self.declare_func(definition, span)
        }
    }

    fn declare_func(&mut self, definition: &'a ast::Definition, span: Span) -> Checked<()> {
        let is_variable =
            |index: &ast::Expr| index.as_name().is_some_and(|name| !self.is_known(name));
        if definition.coordinates.is_none() && definition.indices.first().is_some_and(is_variable) {
            return Err(self.misplaced(
                definition.left,
                "`[...]`",
                "variables go in round brackets: `func f(x, y) = ...`",
            ));
        }
        let indices = self.each(&definition.indices, |checker, index| {
            let operand = checker
                .eval(index)
                .inspect_err(|_| checker.damage.has_lost_names = true)?;
            checker.known_integer(&operand, "the index of a func")
        })?;
        let suffix: String = indices.iter().map(|index| format!("[{index}]")).collect();
        let name = Name {
            text: format!("{}{suffix}", definition.name.text),
            span: definition.name.span,
        };
        let declared = definition
            .ty
            .as_ref()
            .map(|ty| self.types(ty).map(|types| (types, ty.span)))
            .transpose();
        let array = declared
            .and_then(|declared| self.first_definition(definition, &name, declared, None, span));
        self.damage.has_lost_names |= array.is_err();
        if indices.is_empty() {
            let meaning = Meaning::Known(array.map(|array| Value::Array(array).at(name.span)));
            self.bind_in(
                self.scopes.func_scope(),
                &definition.name.text,
                Binding {
                    meaning,
                    span: name.span,
                    kind: Kind::Func,
                },
            );
        } else {
            self.declare_member(&definition.name, indices, name, array);
        }
        Ok(())
    }

    fn define_output(
        &mut self,
        index: usize,
        definition: &'a ast::Definition,
        span: Span,
    ) -> Checked<FuncId> {
        let output = self.facts.outputs[index].clone();
        let name = Name {
            text: output.name.text.clone(),
            span: definition.name.span,
        };
        let first_new = self.pipeline.funcs.len();
        let array = self.first_definition(
            definition,
            &name,
            Some((output.types.clone(), output.type_span)),
            Some(&output),
            span,
        )?;
        let func = match array.source {
            Source::Func(func) if func.index() >= first_new => func,
            source => self.copy_of(source, name, span),
        };
        self.pipeline.funcs[func.index()].outputs = output.buffers;
        Ok(func)
    }

    fn first_definition(
        &mut self,
        definition: &'a ast::Definition,
        name: &Name,
        declared: Declared,
        output: Option<&Output<'a>>,
        span: Span,
    ) -> Checked<Array> {
        let first_new = self.pipeline.funcs.len();
        if let (Some(condition), None) = (definition.value.split_where().1, definition.operator) {
            return Err(self.misplaced(
                condition.span,
                "`where`",
                "a first definition covers every point: use `select`, or an update",
            ));
        }
        let mut context = self.pure_context(definition, output)?;
        let (body, types) = if definition.operator.is_some() {
            self.neutral_body(definition, &context, &declared, span)?
        } else {
            let value;
            (value, context) = self.pure_value(definition, context, &declared, span);
            if let Ok(PureValue::Array(operand)) = &value {
                let array = self.alias(operand, &declared, output)?;
                self.name_new_funcs(first_new, name, Some(&Value::Array(array.clone())));
                return Ok(array);
            }
            match value {
                Ok(PureValue::Body(..))
                    if definition.coordinates.is_none()
                        && let Some(output) = output.filter(|output| output.rank > 0) =>
                {
                    return Err(self.wrong_rank(output, 0, definition.left));
                }
                Ok(PureValue::Body(body, types)) => (body, Some(types)),
                // The rank would have come from the value.
                _ if definition.coordinates.is_none() => return Err(Poison),
                _ => (Body::Definitions(Vec::new()), None),
            }
        };
        self.name_new_funcs(first_new, name, None);
        self.finish_first(name, &context, body, types, declared, definition.value.span)
    }

    /// Evaluates the right side of a first definition.
    fn pure_value(
        &mut self,
        definition: &'a ast::Definition,
        context: Context<'a>,
        declared: &Declared,
        span: Span,
    ) -> (Checked<PureValue<'a>>, Context<'a>) {
        let is_bare = definition.coordinates.is_none() && !definition.is_extern;
        let early = is_bare.then(|| self.eval(&definition.value));
        self.in_definition(context, |checker| {
            if definition.is_extern {
                return checker
                    .extern_stage(definition, declared, span)
                    .map(|(body, types)| PureValue::Body(body, types));
            }
            let operand = early.unwrap_or_else(|| checker.eval(&definition.value))?;
            if is_bare && matches!(operand.value, Value::Array(_) | Value::Output(_)) {
                return Ok(PureValue::Array(operand));
            }
            let values = match declared {
                Some((types, at)) => checker.conform_all(
                    &operand,
                    types,
                    *at,
                    &format!("`{}`", definition.name.text),
                )?,
                None => checker.each(operand.elements(), Self::typed)?,
            };
            let types = values.iter().map(|value| checker.ty(*value)).collect();
            Ok(PureValue::Body(checker.pure_body(values, span)?, types))
        })
    }

    /// The array that `func name = array` names.
    fn alias(
        &mut self,
        operand: &Operand<'a>,
        declared: &Declared,
        output: Option<&Output<'a>>,
    ) -> Checked<Array> {
        let array = self.array(operand)?;
        let rank = self.rank_of(array.source);
        if let Some(output) = output.filter(|output| output.rank != rank) {
            return Err(self.wrong_rank(output, rank, operand.span));
        }
        if let Some((types, at)) = declared {
            let origin = self.number(ScalarType::I32, 0, operand.span);
            let sample = self
                .read(array.source, &vec![origin; rank], operand.span)
                .at(operand.span);
            self.conform_all(&sample, types, *at, "the definition")?;
        }
        Ok(array)
    }

    /// The first value that `out(x) += ...` implies.
    fn neutral_body(
        &mut self,
        definition: &ast::Definition,
        context: &Context<'a>,
        declared: &Declared,
        span: Span,
    ) -> Checked<(Body, Option<Vec<ScalarType>>)> {
        let (Some((types, _)), Some((operator, at))) = (declared, definition.operator) else {
            return Err(Poison);
        };
        let neutral = match operator {
            ast::Operator::Add | ast::Operator::Subtract => 0,
            ast::Operator::Multiply | ast::Operator::Divide => 1,
            _ => {
                return Err(self.misplaced(
                    at,
                    "this operator",
                    "give the output a first value with `=`",
                ));
            }
        };
        let values = types
            .iter()
            .map(|ty| self.number(*ty, neutral, context.name.span))
            .collect();
        Ok((
            Body::Definitions(vec![pure_definition(values, None, span)]),
            Some(types.clone()),
        ))
    }

    /// The definitions that stand for `f(variables) = values`, with no coordinates yet.
    fn pure_body(&mut self, mut values: Vec<ExprId>, span: Span) -> Checked<Body> {
        if let Some((domain, at)) = self.free_domains(&values).first().copied() {
            let name = self.pipeline[domain].name.clone();
            return Err(self.error(DomainInPureDefinition {
                at,
                declared: name.span,
                name: name.text,
            }));
        }
        self.seal(&values, None)?;
        if values.iter().all(|value| self.is_undef(*value)) {
            return Ok(Body::Definitions(vec![pure_definition(
                Vec::new(),
                None,
                span,
            )]));
        }
        for value in &mut values {
            if self.is_undef(*value) {
                *value = self.number(self.ty(*value), 0, span);
            }
        }
        self.check_undef_elements(&values);
        Ok(Body::Definitions(match self.strip_undef(&mut values)? {
            None => vec![pure_definition(values, None, span)],
            defined => vec![
                pure_definition(Vec::new(), None, span),
                pure_definition(values, defined, span),
            ],
        }))
    }

    /// Makes the func, once the number of its variables is settled. `types` is `None` if it failed.
    fn finish_first(
        &mut self,
        name: &Name,
        context: &Context<'a>,
        mut body: Body,
        types: Option<Vec<ScalarType>>,
        declared: Declared,
        value: Span,
    ) -> Checked<Array> {
        if types.is_none() && context.placeholder.is_some() {
            return Err(Poison);
        }
        let mut variables: Vec<Name> = context
            .variables
            .iter()
            .map(|(text, _, span)| Name {
                text: (*text).to_owned(),
                span: *span,
            })
            .collect();
        let mut first_implicit = variables.len();
        if let Some(placeholder) = &context.placeholder {
            first_implicit = self.place_implicit(placeholder, &mut variables, &mut body);
            self.check_rank(variables.len(), placeholder.span)?;
        }
        let missing = usize::from(types.is_none());
        let typed_at = declared
            .as_ref()
            .map(|(_, at)| *at)
            .or(types.as_ref().map(|_| value));
        let types = types
            .or(declared.map(|(types, _)| types))
            .unwrap_or_else(|| vec![ScalarType::I32]);
        let func = self.new_func(name.clone(), variables, types, body);
        let facts = &mut self.facts.funcs[func.index()];
        (facts.typed_at, facts.first_implicit, facts.missing) = (typed_at, first_implicit, missing);
        Ok(Array {
            source: Source::Func(func),
            shape: None,
        })
    }
}

enum PureValue<'a> {
    Body(Body, Vec<ScalarType>),
    /// The right side of `func name = array`.
    Array(Operand<'a>),
}
