//! Where each element of a buffer or a stored func lies in flat memory.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Algebra, Expr, MemoryId, Op, Rewrite};
use crate::lower::buffers::{declared_stride, memory_of};
use crate::lower::context::Context;
use crate::lower::stmt::Memory;
use crate::pipeline::{BufferId, ScalarType, Source};

/// The memories of a pipeline, and how its buffers and stored funcs lie in them.
pub(in crate::lower) struct Storage {
    /// Indexed by [`MemoryId`].
    pub memories: Vec<Memory>,
    pub layouts: FxHashMap<Source, Rc<Layout>>,
}

impl Storage {
    /// The status words and the caller's buffers.
    pub(super) fn new(cx: &mut Context) -> Self {
        let pipeline = cx.pipeline;
        let status = Memory {
            name: "status".to_owned(),
            element: ScalarType::I64,
            func: None,
            stack_room: None,
            span: pipeline.name.span,
        };
        let buffers = pipeline.buffers.iter().map(|buffer| Memory {
            name: buffer.name.text.clone(),
            element: buffer.element,
            func: None,
            stack_room: None,
            span: buffer.name.span,
        });
        let inputs = pipeline
            .buffer_ids()
            .filter(|&buffer| !pipeline[buffer].is_output);
        let inputs = inputs.map(|buffer| (Source::Input(buffer), vec![buffer]));
        let outputs = pipeline
            .func_ids()
            .filter(|&func| !pipeline[func].outputs.is_empty());
        let outputs = outputs.map(|func| (Source::Func(func), pipeline[func].outputs.clone()));
        let layouts = inputs.chain(outputs).map(|(source, buffers)| {
            let elements = buffers
                .into_iter()
                .map(|buffer| buffer_layout(cx, buffer))
                .collect();
            (
                source,
                Rc::new(Layout {
                    elements,
                    size: None,
                }),
            )
        });
        Self {
            memories: [status].into_iter().chain(buffers).collect(),
            layouts: layouts.collect(),
        }
    }

    pub(super) fn add_memory(&mut self, memory: Memory) -> MemoryId {
        self.memories.push(memory);
        MemoryId(self.memories.len() as u32 - 1)
    }
}

fn buffer_layout(cx: &mut Context, buffer: BufferId) -> ElementLayout {
    let first = cx.algebra.index(0);
    let dimensions = (0..cx.pipeline[buffer].dimensions.len()).map(|dimension| {
        let declared = declared_stride(cx, buffer, dimension);
        let stride =
            declared.unwrap_or_else(|| cx.argument(AbiArgument::Stride(buffer, dimension)));
        DimensionLayout {
            first,
            stride,
            fold: None,
        }
    });
    ElementLayout {
        memory: memory_of(buffer),
        dimensions: dimensions.collect(),
    }
}

pub(crate) struct Layout {
    /// One for each element of a tuple.
    pub elements: Vec<ElementLayout>,
    /// The elements in each memory. Unknown for a caller's buffer.
    pub size: Option<Expr>,
}

pub(crate) struct ElementLayout {
    pub memory: MemoryId,
    pub dimensions: Vec<DimensionLayout>,
}

#[derive(Clone, Copy)]
pub(crate) struct DimensionLayout {
    pub first: Expr,
    pub stride: Expr,
    pub fold: Option<i64>,
}

impl ElementLayout {
    pub(crate) fn offset(&self, algebra: &mut Algebra, coordinates: &[Expr]) -> Expr {
        let mut offset = algebra.index(0);
        for (dimension, &coordinate) in self.dimensions.iter().zip(coordinates) {
            let position = match dimension.fold {
                Some(factor) => algebra.remainder_by(coordinate, factor),
                None => algebra.subtract(coordinate, dimension.first),
            };
            let distance = algebra.multiply(position, dimension.stride);
            offset = algebra.add(offset, distance);
        }
        offset
    }
}

/// Gives a stage's variables their values, and turns its reads into loads.
pub(crate) struct Flatten<'a> {
    pub layouts: &'a FxHashMap<Source, Rc<Layout>>,
    pub done: FxHashMap<Expr, Expr>,
}

impl Rewrite for Flatten<'_> {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        algebra.free(expr).is_empty() && !algebra.is_pinned(expr)
    }

    fn finish(&mut self, algebra: &mut Algebra, rebuilt: Expr) -> Expr {
        let Op::Read(source, element) = algebra[rebuilt].op else {
            return rebuilt;
        };
        let node = algebra[rebuilt].clone();
        let layout = &self.layouts[&source].elements[element];
        let offset = layout.offset(algebra, &node.operands);
        algebra.make(Op::Load(layout.memory), node.ty, &[offset])
    }
}
