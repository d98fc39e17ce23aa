//! Expands a pipeline: the one being compiled, or one that it calls.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use crate::check::diagnostics::{
    ArgumentShape, MissingArgument, NoOutput, NoSuchArgument, UndefinedOutput,
};
use crate::check::schedule::Written;
use crate::check::scope::value::{Array, Operand, Value};
use crate::check::scope::{Meaning, ScopeId};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{BinaryOp, ExprId, Name, Source, Stride};
use crate::suggest::{self, closest, counted};
use crate::syntax::ast::{self, ExprKind, StatementKind};

pub(crate) struct Instance<'a> {
    /// The call, or the name of the pipeline being compiled.
    span: Span,
    pub call_depth: usize,
    /// Of its body.
    pub scope: ScopeId,
    arguments: FxHashMap<&'a str, Operand<'a>>,
    pub declares_output: bool,
    pub outputs: Vec<usize>,
    pub(in crate::check) schedules: Vec<(&'a Name, &'a [ast::Statement], ScopeId)>,
}

impl<'a> Checker<'a> {
    /// Checks the chosen pipeline, and gives its schedules.
    pub(in crate::check) fn run_pipeline(
        &mut self,
        pipeline: &'a ast::Pipeline,
        file: ScopeId,
    ) -> Vec<Written> {
        let mut instance =
            self.instantiate(pipeline, file, FxHashMap::default(), pipeline.name.span);
        self.check_unused_deferred();
        self.make_names_unique();
        let written = std::mem::take(&mut instance.schedules);
        self.stack.instances.push(instance);
        let expand = |(name, body, scope)| self.expand_schedule(name, body, scope).ok();
        let schedules = written.into_iter().filter_map(expand).collect();
        self.stack.instances.pop();
        schedules
    }

    /// Runs the body of a pipeline.
    fn instantiate(
        &mut self,
        pipeline: &'a ast::Pipeline,
        file: ScopeId,
        arguments: FxHashMap<&'a str, Operand<'a>>,
        span: Span,
    ) -> Instance<'a> {
        self.within(file, true, |checker| {
            checker.stack.instances.push(Instance {
                span,
                call_depth: checker.stack.calls.len(),
                scope: checker.scopes.current,
                arguments,
                declares_output: false,
                outputs: Vec::new(),
                schedules: Vec::new(),
            });
            if checker.run(&pipeline.body, false).is_ok() {
                checker.check_outputs(pipeline);
            }
            checker
                .stack
                .instances
                .pop()
                .expect("the instance was pushed above")
        })
    }

    fn check_outputs(&mut self, pipeline: &'a ast::Pipeline) {
        let Some(instance) = self.stack.instances.last() else {
            return;
        };
        let unused: Vec<String> = (self.pipeline.func_ids().rev())
            .filter(|func| {
                self.facts.funcs[func.index()].used_at.is_none()
                    && self.pipeline[*func].outputs.is_empty()
            })
            .map(|func| self.pipeline[func].name.text.clone())
            .collect();
        if !instance.declares_output && !self.damage.has_lost_names {
            let name = unused.first().map_or("out", String::as_str).to_owned();
            self.error(NoOutput {
                at: pipeline.name.span,
                pipeline: pipeline.name.text.clone(),
                name,
            });
            return;
        }
        for index in instance.outputs.clone() {
            let output = &mut self.facts.outputs[index];
            let (name, is_defined) = (output.name, output.func.is_some());
            output.func.get_or_insert(Err(Poison));
            if !is_defined && !self.damage.is_suspect(name.text.as_str()) {
                let candidate = closest(&name.text, unused.iter().map(String::as_str))
                    .or(unused.first().map(String::as_str));
                let advice = match candidate {
                    Some(func) => format!(
                        "nothing uses `{func}`: did you mean `{} = {func}`?",
                        name.text
                    ),
                    None => format!("define it: `{}(x, y) = ...`", name.text),
                };
                self.error(UndefinedOutput {
                    at: name.span,
                    name: name.text.clone(),
                    advice,
                });
            }
        }
    }

    pub(crate) fn call_pipeline(
        &mut self,
        pipeline: &'a ast::Pipeline,
        file: ScopeId,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Value<'a>> {
        let arguments = self.pipeline_arguments(pipeline, arguments, span)?;
        let instance = self.descend(span, |checker| {
            let definitions = std::mem::take(&mut checker.stack.definitions);
            let blocks = std::mem::take(&mut checker.stack.blocks);
            let instance = checker.instantiate(pipeline, file, arguments, span);
            checker.stack.definitions = definitions;
            checker.stack.blocks = blocks;
            Ok(instance)
        })?;
        let mut outputs = self.each(instance.outputs, |checker, index| {
            checker
                .array(&Value::Output(index).at(span))
                .map(|array| Value::Array(array).at(span))
        })?;
        match outputs.len() {
            0 => Err(Poison),
            1 => Ok(outputs.remove(0).value),
            _ => Ok(Value::Tuple(outputs.into())),
        }
    }

    fn pipeline_arguments(
        &mut self,
        pipeline: &'a ast::Pipeline,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<FxHashMap<&'a str, Operand<'a>>> {
        let (mut inputs, mut others) = (Vec::new(), Vec::new());
        for statement in &pipeline.body {
            match &statement.kind {
                StatementKind::Buffer(buffer) if !buffer.is_output => {
                    inputs.push(buffer.name.text.as_str());
                    others.extend(
                        buffer
                            .dimensions
                            .iter()
                            .filter_map(|dimension| dimension.extent.as_name()),
                    );
                }
                StatementKind::Param(setting) | StatementKind::Const(setting) => {
                    others.push(&setting.name.text);
                    self.scopes
                        .words
                        .extend(super::constants::enumeration(setting).unwrap_or_default());
                }
                _ => {}
            }
        }
        let positional = arguments
            .iter()
            .filter(|argument| !matches!(argument.kind, ExprKind::Named(..)))
            .count();
        let usage = format!("{}({}, name: value)", pipeline.name.text, inputs.join(", "));
        self.check_arity(
            &pipeline.name.text,
            &usage,
            (0, inputs.len()),
            positional,
            span,
        )?;
        let mut unnamed = inputs.iter().copied();
        let pairs = self.each(arguments, |checker, argument| match &argument.kind {
            ExprKind::Named(name, value)
                if inputs
                    .iter()
                    .chain(&others)
                    .any(|known| *known == name.text) =>
            {
                Ok((name.text.as_str(), checker.eval(value)?))
            }
            ExprKind::Named(name, _) => {
                let advice = suggest::choices(
                    &name.text,
                    "names that it takes",
                    inputs.iter().chain(&others).copied(),
                );
                Err(checker.error(NoSuchArgument {
                    at: name.span,
                    name: name.text.clone(),
                    pipeline: pipeline.name.text.clone(),
                    advice,
                }))
            }
            _ => Ok((unnamed.next().ok_or(Poison)?, checker.eval(argument)?)),
        })?;
        let mut named = FxHashMap::default();
        for (name, operand) in pairs {
            if let Some(earlier) = named.insert(name, operand) {
                return Err(self.misplaced(
                    earlier.span,
                    "an argument that is given twice",
                    "remove one of them",
                ));
            }
        }
        Ok(named)
    }

    /// What the call of the current pipeline gave for `name`, if this is the pipeline's own.
    pub(crate) fn take_argument(&mut self, name: &str) -> Option<Operand<'a>> {
        let instance = self.stack.instances.last_mut()?;
        let is_own = instance.scope == self.scopes.current;
        is_own.then(|| instance.arguments.remove(name))?
    }

    pub(crate) fn missing_argument(&mut self, name: &Name) -> Poison {
        let at = self
            .stack
            .instances
            .last()
            .map_or(name.span, |instance| instance.span);
        self.error(MissingArgument {
            at,
            declared: name.span,
            name: name.text.clone(),
        })
    }

    /// The array that a called pipeline's input stands for.
    pub(crate) fn supplied_input(&mut self, declared: &'a ast::Buffer) -> Checked<Value<'a>> {
        let operand = self
            .take_argument(&declared.name.text)
            .ok_or_else(|| self.missing_argument(&declared.name))?;
        let (array, element) = (self.array(&operand)?, self.one_type(&declared.element)?);
        let (types, rank) = (self.types_of(array.source), self.rank_of(array.source));
        if types != [element] || rank != declared.dimensions.len() {
            let expected = format!(
                "`{element}` in {}",
                counted(declared.dimensions.len(), "dimension")
            );
            let found = format!(
                "{} in {}",
                suggest::listed(types),
                counted(rank, "dimension")
            );
            return Err(self.error(ArgumentShape {
                at: operand.span,
                declared: declared.name.span,
                name: declared.name.text.clone(),
                expected,
                found,
            }));
        }
        let shape = self.each(0..rank, |checker, index| {
            checker.supplied_dimension(declared, &array, index)
        })?;
        Ok(Value::Array(Array {
            source: array.source,
            shape: shape.into_iter().collect(),
        }))
    }

    /// Joins what a called pipeline declares of one dimension with what it is given.
    fn supplied_dimension(
        &mut self,
        declared: &'a ast::Buffer,
        array: &Array,
        index: usize,
    ) -> Checked<Option<ExprId>> {
        let (dimension, owner) = (
            &declared.dimensions[index],
            self.name_of(array.source).text.clone(),
        );
        let (span, given) = (
            dimension.extent.span,
            array.shape.as_ref().map(|shape| shape[index]),
        );
        if let Source::Input(buffer) = array.source {
            self.stride(
                dimension.stride.as_ref(),
                self.pipeline[buffer].dimensions[index].stride,
                declared,
            )
            .map(drop::<Stride>)?;
        }
        if let Some(name) = self.new_extent(&dimension.extent) {
            let named = self
                .take_argument(name)
                .map(|operand| self.uniform_coordinate(&operand, "an extent"))
                .transpose()?;
            let meaning = match named.or(given) {
                Some(extent) => Meaning::Known(Ok(Value::Expr(extent).at(span))),
                None => Meaning::Unset(format!(
                    "`{owner}` is a func, which has no shape: add `{name}: ...` to the call"
                )),
            };
            self.declare_extent(name, span, meaning);
            return Ok(named.or(given));
        }
        if self.mentions_unset(&dimension.extent) {
            return Ok(given);
        }
        let extent = self.extent(&dimension.extent)?;
        if let Some(given) = given {
            let property = format!("extent {index} of `{owner}`");
            self.agree(given, extent, property.clone())?;
            let condition = self.binary(BinaryOp::Equal, given, extent, span);
            self.add_precondition(
                condition,
                format!("{property} must be as `{}` declares it", declared.name.text),
            )?;
        }
        Ok(Some(extent))
    }
}
