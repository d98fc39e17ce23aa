//! Checks the declarations of inputs and outputs.

use crate::check::scope::Kind;
use std::rc::Rc;

use sylvite_verifier::diag::Span;

use crate::check::diagnostics::{BadAlignment, TooManyDimensions};
use crate::check::scope::Meaning;
use crate::check::scope::value::{Array, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::{
    BinaryOp, Buffer, BufferId, Dimension, ExprId, ExprKind, Extent, FuncId, MAX_RANK, Name,
    ScalarType, Source, Stride,
};
use crate::syntax::ast;

#[derive(Clone)]
pub(crate) struct Output<'a> {
    pub name: &'a Name,
    pub types: Vec<ScalarType>,
    pub type_span: Span,
    /// Missing only in a called pipeline whose inputs have no shape.
    pub shape: Option<Rc<[ExprId]>>,
    pub rank: usize,
    /// Empty in a called pipeline.
    pub buffers: Vec<BufferId>,
    pub(in crate::check) func: Option<Checked<FuncId>>,
}

impl<'a> Checker<'a> {
    pub(crate) fn check_rank(&mut self, rank: usize, at: Span) -> Checked<()> {
        if rank > MAX_RANK {
            Err(self.error(TooManyDimensions {
                at,
                rank,
                limit: MAX_RANK,
            }))
        } else {
            Ok(())
        }
    }

    pub(crate) fn buffer(&mut self, buffer: &'a ast::Buffer) -> Checked<()> {
        self.check_rank(buffer.dimensions.len(), buffer.name.span)?;
        let is_called = self.stack.is_in_called_pipeline();
        let value = match (buffer.is_output, is_called) {
            (true, _) => self.output(buffer, is_called),
            (false, true) => self.supplied_input(buffer),
            (false, false) => self.input(buffer),
        };
        let outcome = value.as_ref().map(drop).map_err(|poison| *poison);
        self.declare(
            &buffer.name,
            if buffer.is_output {
                Kind::Output
            } else {
                Kind::Input
            },
            value,
        );
        outcome
    }

    fn input(&mut self, declared: &'a ast::Buffer) -> Checked<Value<'a>> {
        let id = BufferId(self.pipeline.buffers.len() as u32);
        let element = self.one_type(&declared.element)?;
        // Its extents can be used before the declaration is complete, and even if that fails.
        let dimensions = declared.dimensions.iter().map(|dimension| Dimension {
            extent: Extent::Binds(String::new()),
            stride: Stride::Any,
            estimate: None,
            span: dimension.extent.span,
        });
        self.pipeline.buffers.push(Buffer {
            name: declared.name.clone(),
            is_output: false,
            element,
            dimensions: dimensions.collect(),
            alignment: None,
        });
        let (buffer, shape) = self.layout(declared, element, Some(id))?;
        self.pipeline.buffers[id.index()] = buffer;
        Ok(Value::Array(Array {
            source: Source::Input(id),
            shape: Some(shape),
        }))
    }

    fn output(&mut self, declared: &'a ast::Buffer, is_called: bool) -> Checked<Value<'a>> {
        if let Some(instance) = self.stack.instances.last_mut() {
            instance.declares_output = true;
        }
        let types = self.types(&declared.element)?;
        let (mut buffers, mut shape) = (Vec::new(), None);
        if !is_called {
            let (buffer, extents) = self.layout(declared, types[0], None)?;
            shape = Some(extents);
            for (index, element) in types.iter().enumerate() {
                let suffix = if types.len() > 1 {
                    format!(".{index}")
                } else {
                    String::new()
                };
                let name = Name {
                    text: format!("{}{suffix}", declared.name.text),
                    span: declared.name.span,
                };
                buffers.push(BufferId(self.pipeline.buffers.len() as u32));
                self.pipeline.buffers.push(Buffer {
                    name,
                    element: *element,
                    ..buffer.clone()
                });
            }
        } else if !declared
            .dimensions
            .iter()
            .any(|dimension| self.mentions_unset(&dimension.extent))
        {
            shape = Some(
                self.each(&declared.dimensions, |checker, dimension| {
                    checker.extent(&dimension.extent)
                })?
                .into(),
            );
        }
        let (name, type_span, rank) = (
            &declared.name,
            declared.element.span,
            declared.dimensions.len(),
        );
        let index = self.facts.outputs.len();
        self.facts.outputs.push(Output {
            name,
            types,
            type_span,
            shape,
            rank,
            buffers,
            func: None,
        });
        if let Some(instance) = self.stack.instances.last_mut() {
            instance.outputs.push(index);
        }
        Ok(Value::Output(index))
    }

    pub(crate) fn mentions_unset(&self, expr: &'a ast::Expr) -> bool {
        let mut found = false;
        expr.for_each_free_name(&mut |name, _| {
            found |= self
                .scopes
                .find(name)
                .is_some_and(|binding| matches!(binding.meaning, Meaning::Unset(_)));
        });
        found
    }

    /// A buffer and its extents. If it is the input `binder`, new names in its shape are declared.
    fn layout(
        &mut self,
        declared: &'a ast::Buffer,
        element: ScalarType,
        binder: Option<BufferId>,
    ) -> Checked<(Buffer, Rc<[ExprId]>)> {
        let extents = self.each(
            declared.dimensions.iter().enumerate(),
            |checker, (index, dimension)| match binder.zip(checker.new_extent(&dimension.extent)) {
                Some((buffer, name)) => {
                    Ok(checker.bind_extent(name, dimension.extent.span, declared, buffer, index))
                }
                None => checker
                    .extent(&dimension.extent)
                    .map(|extent| (Extent::Equals(extent), extent)),
            },
        );
        let (extents, shape): (Vec<_>, Vec<_>) = extents?.into_iter().unzip();
        let mut packed = declared
            .dense
            .map(|span| self.number(ScalarType::I32, 1, span));
        let dimensions = self.each(
            declared.dimensions.iter().zip(extents).zip(&shape),
            |checker, ((dimension, extent), size)| {
                let span = dimension.extent.span;
                let default = packed.map_or(Stride::Default, Stride::Equals);
                packed = packed.map(|stride| checker.dense_stride(stride, *size, span));
                let stride = checker.stride(dimension.stride.as_ref(), default, declared)?;
                let estimate = dimension
                    .estimate
                    .as_ref()
                    .map(|estimate| checker.positive(estimate, "an estimate"))
                    .transpose()?;
                Ok(Dimension {
                    extent,
                    stride,
                    estimate,
                    span,
                })
            },
        );
        let alignment = declared
            .alignment
            .as_ref()
            .map(|bytes| self.alignment(bytes))
            .transpose();
        let (name, is_output) = (declared.name.clone(), declared.is_output);
        Ok((
            Buffer {
                name,
                is_output,
                element,
                dimensions: dimensions?,
                alignment: alignment?,
            },
            shape.into(),
        ))
    }

    fn dense_stride(&mut self, stride: ExprId, extent: ExprId, span: Span) -> ExprId {
        match self.as_constant(stride).map(|value| value.as_integer()) {
            Some(1) => extent,
            _ => self.binary(BinaryOp::Multiply, stride, extent, span),
        }
    }

    /// The name that an input's extent introduces, if it is a new one.
    pub(crate) fn new_extent(&self, extent: &'a ast::Expr) -> Option<&'a str> {
        let binding = |name| self.scopes.find(name).map(|binding| binding.kind);
        extent
            .as_name()
            .filter(|name| matches!(binding(name), None | Some(Kind::Pipeline | Kind::Helper)))
    }

    fn bind_extent(
        &mut self,
        name: &'a str,
        span: Span,
        declared: &ast::Buffer,
        buffer: BufferId,
        dimension: usize,
    ) -> (Extent, ExprId) {
        let expr = self.add(ExprKind::Extent(buffer, dimension), ScalarType::I32, span);
        self.declare_extent(name, span, Meaning::Known(Ok(Value::Expr(expr).at(span))));
        let text = if name == "_" {
            format!("{}.extent({dimension})", declared.name.text)
        } else {
            name.to_owned()
        };
        (Extent::Binds(text), expr)
    }

    pub(crate) fn declare_extent(&mut self, name: &'a str, span: Span, meaning: Meaning<'a>) {
        self.bind_in(
            self.scopes.current,
            name,
            crate::check::scope::Binding {
                meaning,
                span,
                kind: Kind::Extent,
            },
        );
    }

    pub(crate) fn extent(&mut self, expr: &'a ast::Expr) -> Checked<ExprId> {
        self.size(expr, "an extent")
    }

    fn size(&mut self, expr: &'a ast::Expr, what: &'static str) -> Checked<ExprId> {
        if expr.is_placeholder() {
            return Err(self.misplaced(
                expr.span,
                "`_`",
                "an output needs a size: use an input's extent, or a `param`",
            ));
        }
        let operand = self.in_mode(|mode| mode.is_in_shape = true, |checker| checker.eval(expr))?;
        let size = self.uniform_coordinate(&operand, what)?;
        if self.as_constant(size).is_some() {
            self.known_within(&operand, what, 0, i32::MAX.into())?;
        }
        Ok(size)
    }

    pub(crate) fn stride(
        &mut self,
        written: Option<&'a ast::Expr>,
        default: Stride,
        declared: &ast::Buffer,
    ) -> Checked<Stride> {
        let Some(written) = written else {
            return Ok(default);
        };
        if written.as_name() == Some("any") {
            return Ok(Stride::Any);
        }
        let stride = self.size(written, "a stride")?;
        if let Stride::Equals(other) = default {
            self.agree(
                other,
                stride,
                format!("a stride of `{}`", declared.name.text),
            )?;
        }
        Ok(Stride::Equals(stride))
    }

    fn positive(&mut self, expr: &'a ast::Expr, what: &'static str) -> Checked<i32> {
        let operand = self.eval(expr)?;
        Ok(self.known_within(&operand, what, 1, i32::MAX.into())? as i32)
    }

    fn alignment(&mut self, expr: &'a ast::Expr) -> Checked<(u32, Span)> {
        let bytes = self.positive(expr, "an alignment")? as u32;
        if bytes.is_power_of_two() && bytes <= 4096 {
            Ok((bytes, expr.span))
        } else {
            Err(self.error(BadAlignment {
                at: expr.span,
                bytes,
            }))
        }
    }
}
