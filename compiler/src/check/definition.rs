//! Checks the first definition of a func or an output.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::diagnostics::{
    DeclaredRank, DomainInPureDefinition, ForeignVariable, NotVariable, RepeatedVariable,
    UndeclaredFunc,
};
use super::scope::{Binding, Meaning};
use super::signature::Output;
use super::value::{Array, Operand, Value};
use super::{Checked, Checker, Poison};
use crate::pipeline::{
    Body, Definition, ExprId, ExprKind, Func, FuncId, Name, ScalarType, Source, implicit_variable,
};
use crate::suggest::{closest, counted};
use crate::syntax::ast;

/// The definition being checked.
pub(super) struct Context<'a> {
    pub serial: u32,
    pub name: &'a Name,
    /// The variables on the left, each with its position.
    pub variables: Vec<(&'a str, usize, Span)>,
    /// For an update, the variables of the first definition.
    pub pure_variables: Vec<String>,
    pub is_update: bool,
    pub placeholder: Option<Placeholder>,
    /// The deferred expressions that it has used.
    pub expanded: FxHashMap<usize, Checked<Operand<'a>>>,
}

/// The `_` on the left of a definition.
pub(super) struct Placeholder {
    pub span: Span,
    /// The position of its first variable.
    pub first: usize,
    pub names: Vec<String>,
    /// Whether the rank is known, so that it cannot grow.
    pub is_fixed: bool,
}

pub(super) struct FuncFacts {
    /// Where its types come from. `None` if its definition failed and declared none.
    pub typed_at: Option<Span>,
    /// The step of expansion at which its last definition was finished.
    pub completed: usize,
    /// The first read by another func.
    pub used_at: Option<Span>,
    /// The range of each element, while it has no updates.
    pub ranges: Vec<(i128, i128)>,
    /// The position of the variable that Halide would call `_0`.
    pub first_implicit: usize,
}

/// The types that a definition must have, and where they are declared.
pub(super) type Declared = Option<(Vec<ScalarType>, Span)>;

impl<'a> Checker<'a> {
    pub(super) fn definition(
        &mut self,
        definition: &'a ast::Definition,
        span: Span,
    ) -> Checked<()> {
        if definition.declares {
            return self.declare_func(definition, span);
        }
        let name = &definition.name;
        if self.state.scopes.find(&name.text).is_none() {
            return self.undeclared_func(definition, span);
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
            Value::Output(output) if self.state.outputs[output].func.is_none() => {
                let func = self.define_output(output, definition, span);
                self.state.outputs[output].func = Some(func);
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
        if self.state.suspects_all || self.state.suspects.contains(name.text.as_str()) {
            return Err(Poison);
        }
        let is_target = |other: &&str| {
            self.state
                .scopes
                .find(other)
                .is_some_and(|binding| matches!(binding.kind, "an output" | "a func"))
        };
        let similar = closest(
            &name.text,
            self.state
                .scopes
                .visible_names()
                .into_iter()
                .filter(is_target),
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
        self.state.suspects.extend(similar);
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
        let indices = self.each(&definition.indices, |checker, index| {
            let operand = checker
                .eval(index)
                .inspect_err(|_| checker.state.has_lost_names = true)?;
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
        self.state.has_lost_names |= array.is_err();
        if indices.is_empty() {
            let meaning = Meaning::Known(array.map(|array| Value::Array(array).at(name.span)));
            self.bind_in(
                self.state.scopes.func_scope(),
                &definition.name.text,
                Binding {
                    meaning,
                    span: name.span,
                    kind: "a func",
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
        let output = self.state.outputs[index].clone();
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
                Ok(PureValue::Body(body, types)) => (body, Some(types)),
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

    pub(super) fn in_definition<T>(
        &mut self,
        context: Context<'a>,
        action: impl FnOnce(&mut Self) -> T,
    ) -> (T, Context<'a>) {
        self.state.definitions.push(context);
        let result = self.scoped(|checker| {
            checker.bind_variables();
            action(checker)
        });
        (
            result,
            self.state
                .definitions
                .pop()
                .expect("the context was pushed above"),
        )
    }

    pub(super) fn new_context(&mut self, name: &'a Name) -> Context<'a> {
        self.state.definition_count += 1;
        let (serial, expanded) = (self.state.definition_count, FxHashMap::default());
        Context {
            serial,
            name,
            variables: Vec::new(),
            pure_variables: Vec::new(),
            is_update: false,
            placeholder: None,
            expanded,
        }
    }

    /// Declares the current definition's variables in the current scope.
    pub(super) fn bind_variables(&mut self) {
        let Some(context) = self.state.definitions.last() else {
            return;
        };
        for (name, position, span) in &context.variables {
            let binding = Binding {
                meaning: Meaning::Variable(*position, context.serial),
                span: *span,
                kind: "a variable",
            };
            self.state
                .scopes
                .set(self.state.scopes.current, name, binding);
        }
    }

    /// What keeps `name` from being a variable. A variable may hide anything that is not a value.
    pub(super) fn value_named(&self, name: &str) -> Option<&Binding<'a>> {
        self.state
            .scopes
            .find(name)
            .filter(|binding| match &binding.meaning {
                Meaning::Known(Ok(operand)) => matches!(
                    operand.value,
                    Value::Literal(_) | Value::Choice(_) | Value::Expr(_) | Value::Domain(_)
                ),
                Meaning::Known(Err(Poison)) => {
                    !matches!(binding.kind, "a func" | "an input" | "an output")
                }
                Meaning::Variable(..) => false,
                Meaning::Deferred(_) | Meaning::Unset(_) => true,
            })
    }

    fn pure_context(
        &mut self,
        definition: &'a ast::Definition,
        output: Option<&Output<'a>>,
    ) -> Checked<Context<'a>> {
        let mut context = self.new_context(&definition.name);
        let Some(coordinates) = &definition.coordinates else {
            return Ok(context);
        };
        self.check_rank(coordinates.len(), definition.left)?;
        let mut written: Vec<(&'a str, Span)> = Vec::new();
        self.each(
            coordinates.iter().enumerate(),
            |checker, (position, coordinate)| {
                let name = match checker.variable_name(coordinate, definition.operator.is_some())? {
                    Some(name) => name,
                    None => ["_0", "_1", "_2", "_3", "_4", "_5", "_6", "_7"][position],
                };
                if let Some((_, earlier)) = written.iter().find(|(other, _)| *other == name) {
                    return Err(checker.error(RepeatedVariable {
                        at: coordinate.span,
                        earlier: *earlier,
                        name: name.to_owned(),
                    }));
                }
                written.push((name, coordinate.span));
                Ok(())
            },
        )?;
        let named = written.iter().filter(|(name, _)| *name != "_");
        context.variables = named
            .enumerate()
            .map(|(position, (name, span))| (*name, position, *span))
            .collect();
        // Until the count is known, the placeholder's variables are numbered after the others.
        let first = context.variables.len();
        let placeholder = written.iter().find(|(name, _)| *name == "_");
        context.placeholder = placeholder.map(|(_, span)| Placeholder {
            span: *span,
            first,
            names: Vec::new(),
            is_fixed: output.is_some(),
        });
        match (output, &mut context.placeholder) {
            (Some(output), Some(placeholder)) if first <= output.rank => {
                placeholder.names = (first..output.rank).map(implicit_variable).collect()
            }
            (Some(output), _) if first != output.rank => {
                return Err(self.wrong_rank(output, first, definition.left));
            }
            _ => {}
        }
        Ok(context)
    }

    /// The variable that a coordinate on the left introduces. Only `+=` and its like may have none.
    fn variable_name(
        &mut self,
        coordinate: &'a ast::Expr,
        is_update: bool,
    ) -> Checked<Option<&'a str>> {
        let (declared, found) = match coordinate
            .as_name()
            .map(|name| (name, self.value_named(name)))
        {
            Some((name, None)) => return Ok(Some(name)),
            _ if is_update => return Ok(None),
            Some((name, Some(binding))) => {
                (Some(binding.span), format!("`{name}` is {}", binding.kind))
            }
            None => (None, "this is an expression".to_owned()),
        };
        Err(self.error(NotVariable {
            at: coordinate.span,
            declared,
            found,
        }))
    }

    fn wrong_rank(&mut self, output: &Output<'a>, found: usize, at: Span) -> Poison {
        let (name, expected) = (output.name.text.clone(), counted(output.rank, "dimension"));
        self.error(DeclaredRank {
            at,
            declared: output.name.span,
            name,
            expected,
            found,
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
        Ok(Body::Definitions(match self.strip_undef(&mut values)? {
            None => vec![pure_definition(values, None, span)],
            defined => vec![
                pure_definition(Vec::new(), None, span),
                pure_definition(values, defined, span),
            ],
        }))
    }

    /// Checks that `roots` use only the current definition's variables, and notes what they read.
    pub(super) fn seal(&mut self, roots: &[ExprId], own: Option<FuncId>) -> Checked<()> {
        let serial = self.state.definitions.last().map(|context| context.serial);
        for part in self.parts(roots.iter().copied()) {
            let span = self.pipeline[part].span;
            match self.pipeline[part].kind {
                ExprKind::Variable(_) if Some(self.facts(part).definition) != serial => {
                    return Err(self.error(ForeignVariable { at: span }));
                }
                ExprKind::Read {
                    source: Source::Func(func),
                    ..
                } if Some(func) != own => {
                    self.state.funcs[func.index()].used_at.get_or_insert(span);
                }
                _ => {}
            }
        }
        Ok(())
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
        let typed_at = declared
            .as_ref()
            .map(|(_, at)| *at)
            .or(types.as_ref().map(|_| value));
        let types = types
            .or(declared.map(|(types, _)| types))
            .unwrap_or_else(|| vec![ScalarType::I32]);
        let func = self.new_func(name.clone(), variables, types, body);
        let facts = &mut self.state.funcs[func.index()];
        (facts.typed_at, facts.first_implicit) = (typed_at, first_implicit);
        Ok(Array {
            source: Source::Func(func),
            shape: None,
        })
    }

    /// Moves the placeholder's variables to where it was written, and returns that position.
    fn place_implicit(
        &mut self,
        placeholder: &Placeholder,
        variables: &mut Vec<Name>,
        body: &mut Body,
    ) -> usize {
        let place = variables
            .iter()
            .filter(|name| name.span < placeholder.span)
            .count();
        let (explicit, count) = (variables.len(), placeholder.names.len());
        for (offset, text) in placeholder.names.iter().enumerate() {
            let is_taken = variables.iter().any(|name| name.text == *text);
            let text = if is_taken {
                format!("_{offset}")
            } else {
                text.clone()
            };
            variables.insert(
                place + offset,
                Name {
                    text,
                    span: placeholder.span,
                },
            );
        }
        if place < explicit {
            let renumber = |kind: &ExprKind| match *kind {
                ExprKind::Variable(position) if position >= explicit => {
                    Some(ExprKind::Variable(position - explicit + place))
                }
                ExprKind::Variable(position) if position >= place => {
                    Some(ExprKind::Variable(position + count))
                }
                _ => None,
            };
            body.for_each_expr_mut(|root| self.rewrite(std::slice::from_mut(root), renumber));
        }
        place
    }

    /// Adds a func, and fills in the left side of each of its definitions with its variables.
    pub(super) fn new_func(
        &mut self,
        name: Name,
        variables: Vec<Name>,
        types: Vec<ScalarType>,
        mut body: Body,
    ) -> FuncId {
        let mut ranges = Vec::new();
        if let Body::Definitions(definitions) = &mut body {
            if definitions.is_empty() {
                definitions.push(pure_definition(Vec::new(), None, name.span));
            }
            let coordinates = self.variables_at(&variables);
            definitions
                .iter_mut()
                .for_each(|definition| definition.coordinates = coordinates.clone());
            ranges = definitions[0]
                .values
                .iter()
                .map(|value| self.facts(*value).range)
                .collect();
        }
        self.state.steps += 1;
        self.state.funcs.push(FuncFacts {
            typed_at: Some(name.span),
            completed: self.state.steps,
            used_at: None,
            ranges,
            first_implicit: 0,
        });
        self.pipeline.funcs.push(Func {
            name,
            variables,
            types,
            outputs: Vec::new(),
            body,
        });
        FuncId(self.pipeline.funcs.len() as u32 - 1)
    }

    pub(super) fn variables_at(&mut self, variables: &[Name]) -> Vec<ExprId> {
        variables
            .iter()
            .enumerate()
            .map(|(position, name)| self.variable(position, 0, name.span))
            .collect()
    }

    /// A func with the variables of `source`, whose values `derive` makes from them.
    pub(super) fn derived_func(
        &mut self,
        source: Source,
        name: Name,
        derive: impl FnOnce(&mut Self, Vec<ExprId>) -> Vec<ExprId>,
    ) -> FuncId {
        let span = name.span;
        let variables: Vec<Name> = self
            .variables_of(source)
            .into_iter()
            .map(|text| Name { text, span })
            .collect();
        let coordinates = self.variables_at(&variables);
        let values = derive(self, coordinates);
        if let Source::Func(func) = source {
            self.state.funcs[func.index()].used_at.get_or_insert(span);
        }
        self.new_func(
            name,
            variables,
            self.types_of(source),
            Body::Definitions(vec![pure_definition(values, None, span)]),
        )
    }

    fn copy_of(&mut self, source: Source, name: Name, span: Span) -> FuncId {
        self.derived_func(source, name, |checker, coordinates| {
            checker.read_elements(source, &coordinates, span)
        })
    }
}

enum PureValue<'a> {
    Body(Body, Vec<ScalarType>),
    /// The right side of `func name = array`.
    Array(Operand<'a>),
}

fn pure_definition(values: Vec<ExprId>, predicate: Option<ExprId>, span: Span) -> Definition {
    Definition {
        coordinates: Vec::new(),
        values,
        domain: None,
        predicate,
        span,
    }
}
