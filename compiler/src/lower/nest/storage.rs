//! Where values live: the layout of each buffer and func, and the allocation of funcs.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::loops::Place;
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Algebra, Expr, Interval, MemoryId, Op, Printer, Rewrite, Type};
use crate::lower::bounds::Region;
use crate::lower::stmt::{Block, Memory, Stmt};
use crate::lower::{Lowering, errors, failures, gpu};
use crate::pipeline::{BufferId, Extent, FuncId, Source, Stride};
use crate::schedule;

/// Offsets are 32 bits wide in vectors.
pub(crate) const MOST_ELEMENTS: i64 = i32::MAX as i64;
/// An extent that varies is given its constant upper limit if that is at most this, since
/// constant strides make cheaper addresses.
const LARGEST_PADDED_EXTENT: i128 = 1024;
const MOST_PADDED_ELEMENTS: i128 = 1 << 20;
const LARGEST_STACK_ALLOCATION: i64 = 16 << 10;
/// For the whole pipeline, since it runs on the caller's stack.
pub(crate) const STACK_BUDGET: i64 = 128 << 10;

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
        let (node, layout) = (
            algebra[rebuilt].clone(),
            &self.layouts[&source].elements[element],
        );
        let offset = layout.offset(algebra, &node.operands);
        algebra.make(Op::Load(layout.memory), node.ty, &[offset])
    }
}

pub(crate) fn memory_of(buffer: BufferId) -> MemoryId {
    MemoryId(buffer.0 + 1)
}

impl Lowering<'_> {
    pub(crate) fn add_memory(&mut self, memory: Memory) -> MemoryId {
        self.memories.push(memory);
        MemoryId(self.memories.len() as u32 - 1)
    }

    /// The declared extent where there is one, since that is the more telling.
    pub(crate) fn extent(&mut self, buffer: BufferId, dimension: usize) -> Expr {
        match self.pipeline[buffer].dimensions[dimension].extent {
            Extent::Equals(declared) => self.entry_index(declared),
            Extent::Binds(_) => self.argument(AbiArgument::Extent(buffer, dimension)),
        }
    }

    pub(crate) fn declared_stride(&mut self, buffer: BufferId, dimension: usize) -> Option<Expr> {
        match self.pipeline[buffer].dimensions[dimension].stride {
            Stride::Equals(declared) => Some(self.entry_index(declared)),
            Stride::Default if dimension == 0 => Some(self.algebra.index(1)),
            Stride::Default | Stride::Any => None,
        }
    }

    pub(crate) fn buffer_intervals(&mut self, buffer: BufferId) -> Vec<Interval> {
        let (zero, rank) = (
            self.algebra.index(0),
            self.pipeline[buffer].dimensions.len(),
        );
        let whole = |dimension| {
            let extent = self.extent(buffer, dimension);
            self.algebra.interval_of_size(zero, extent)
        };
        (0..rank).map(whole).collect()
    }

    pub(crate) fn has_elements(&mut self, buffer: BufferId) -> Expr {
        let occupied: Vec<_> = self
            .buffer_intervals(buffer)
            .into_iter()
            .map(|whole| self.algebra.is_occupied(whole))
            .collect();
        self.algebra.all(occupied)
    }

    pub(crate) fn output_region(&mut self, buffer: BufferId) -> Region {
        let is_alone = self
            .pipeline
            .funcs
            .iter()
            .filter(|func| !func.outputs.is_empty())
            .count()
            == 1;
        let happens = if is_alone {
            self.algebra.boolean(true)
        } else {
            self.has_elements(buffer)
        };
        Region {
            intervals: self.buffer_intervals(buffer),
            happens,
            widened_by: None,
        }
    }

    pub(crate) fn lay_out_buffers(&mut self) {
        let pipeline = self.pipeline;
        let inputs = pipeline
            .buffer_ids()
            .filter(|&buffer| !pipeline[buffer].is_output);
        let outputs = pipeline
            .func_ids()
            .map(|func| (Source::Func(func), pipeline[func].outputs.clone()));
        for (source, buffers) in inputs
            .map(|buffer| (Source::Input(buffer), vec![buffer]))
            .chain(outputs)
        {
            if !buffers.is_empty() {
                let elements = buffers
                    .into_iter()
                    .map(|buffer| self.buffer_layout(buffer))
                    .collect();
                self.layouts.insert(
                    source,
                    Rc::new(Layout {
                        elements,
                        size: None,
                    }),
                );
            }
        }
    }

    fn buffer_layout(&mut self, buffer: BufferId) -> ElementLayout {
        let first = self.algebra.index(0);
        let dimensions = (0..self.pipeline[buffer].dimensions.len()).map(|dimension| {
            let declared = self.declared_stride(buffer, dimension);
            let stride =
                declared.unwrap_or_else(|| self.argument(AbiArgument::Stride(buffer, dimension)));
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

    /// Lays `func` out, and gives the statements that allocate it and those that free it.
    pub(crate) fn allocate(&mut self, func: FuncId, place: Place) -> (Block, Block) {
        let regions = self.regions(func, place);
        let (dimensions, extents) = self.dimension_layouts(func, &regions.stored);
        let (size, mut allocate) = self.checked_size(func, &extents, regions.needed.happens);
        let on_stack = self.fits_on_stack(func, size);
        let (definition, mut free, mut elements) = (&self.pipeline[func], Vec::new(), Vec::new());
        for (element, &ty) in definition.types.iter().enumerate() {
            let suffix = if definition.types.len() > 1 {
                format!(".{element}")
            } else {
                String::new()
            };
            let (name, span) = (definition.name.text.clone() + &suffix, definition.name.span);
            let memory = self.add_memory(Memory {
                name,
                element: ty,
                func: Some(func),
                span,
            });
            if let Some(&range) = self.value_ranges.get(&(func, element)) {
                self.algebra.set_stored_range(Op::Load(memory), range);
            }
            allocate.push(Stmt::Allocate {
                memory,
                size,
                on_stack,
                region: regions.stored.clone(),
            });
            if !on_stack {
                allocate.extend(self.check_allocated(func, memory, size));
                free.push(Stmt::Free(memory));
            }
            elements.push(ElementLayout {
                memory,
                dimensions: dimensions.clone(),
            });
        }
        self.layouts.insert(
            Source::Func(func),
            Rc::new(Layout {
                elements,
                size: Some(size),
            }),
        );
        (allocate, free)
    }

    /// The layout of each dimension, and the extents in storage order.
    fn dimension_layouts(
        &mut self,
        func: FuncId,
        stored: &[Interval],
    ) -> (Vec<DimensionLayout>, Vec<Expr>) {
        let (plan, folds) = (self.func_plan(func), self.folds(func));
        let (algebra, is_in_kernel) = (&mut self.algebra, self.kernel.is_some());
        let mut stride = algebra.index(1);
        let mut dimensions: Vec<_> = stored
            .iter()
            .map(|interval| DimensionLayout {
                first: interval.first,
                stride,
                fold: None,
            })
            .collect();
        let (mut extents, mut padded_elements) = (Vec::new(), 1);
        for &at in &plan.storage_order {
            let mut extent = algebra.size(stored[at]);
            let limit = algebra.greatest(extent).max(1);
            dimensions[at].fold = folds[at].filter(|&factor| i128::from(factor) < limit);
            if let Some(factor) = dimensions[at].fold {
                extent = algebra.index(factor);
            } else if (limit <= LARGEST_PADDED_EXTENT || is_in_kernel)
                && padded_elements * limit <= MOST_PADDED_ELEMENTS
            {
                extent = algebra.index(limit as i64);
                padded_elements *= limit;
            }
            if let Some((multiple, _)) = plan.dimensions[at].align_storage {
                extent = algebra.round_up(extent, multiple);
            }
            dimensions[at].stride = stride;
            stride = algebra.multiply(stride, extent);
            extents.push(extent);
        }
        (dimensions, extents)
    }

    /// The number of elements, or 0 if the func is not needed or is too large.
    fn checked_size(&mut self, func: FuncId, extents: &[Expr], happens: Expr) -> (Expr, Block) {
        let algebra = &mut self.algebra;
        let [zero, limit, mut size] = [0, MOST_ELEMENTS, 1].map(|value| algebra.index(value));
        // Each step stops just past the limit, so that the product cannot wrap.
        for &extent in extents {
            let extent = algebra.at_most(extent, MOST_ELEMENTS + 1);
            let extent = algebra.at_least(extent, 0);
            let product = algebra.multiply(size, extent);
            size = algebra.at_most(product, MOST_ELEMENTS + 1);
        }
        let fits = algebra.ordered(size, limit);
        let constants: Option<Vec<_>> = extents
            .iter()
            .map(|&extent| algebra.as_index(extent))
            .collect();
        let total = constants.map(|extents| {
            extents
                .iter()
                .fold(1u128, |total, &extent| total.saturating_mul(extent as u128))
        });
        let shape: Vec<_> = extents
            .iter()
            .map(|&extent| match Printer::text(algebra, extent) {
                sum if sum.contains(' ') && extents.len() > 1 => format!("({sum})"),
                plain => plain,
            })
            .collect();
        let bytes: usize = self.pipeline[func].types.iter().map(|ty| ty.bytes()).sum();
        let with_bytes = |total: u128| {
            format!(
                " = {total}, or {} bytes at {bytes} each",
                total.saturating_mul(bytes as u128)
            )
        };
        let shape = shape.join(" x ") + &total.map_or(String::new(), with_bytes);
        let (name, at) = (
            self.pipeline[func].name.text.clone(),
            self.storage_span(func),
        );
        let check = self.check(happens, fits, &[], move |_| errors::FuncTooLarge {
            func: name.clone(),
            shape: shape.clone(),
            limit: MOST_ELEMENTS,
            at,
        });
        if self.algebra.as_index(size).is_some() {
            return (size, check);
        }
        let is_wanted = self.algebra.and(happens, fits);
        (self.algebra.select(is_wanted, size, zero), check)
    }

    fn storage_span(&self, func: FuncId) -> sylvite_verifier::diag::Span {
        let plan = self.func_plan(func);
        plan.store_span
            .or(plan.compute_span)
            .unwrap_or(self.pipeline[func].name.span)
    }

    /// Also checks that the func can be stored where it is.
    fn is_stored_in_kernel(&mut self, func: FuncId, size: Expr) -> bool {
        let name = self.pipeline[func].name.text.clone();
        let misplaced = match (self.func_plan(func).memory, self.kernel) {
            (Some((schedule::Memory::GpuShared, at)), None) => {
                Some(("shared memory", "outside every kernel", at))
            }
            (Some((schedule::Memory::Heap, at)), Some(_)) => {
                Some(("the heap", "inside a kernel", at))
            }
            (Some((schedule::Memory::Stack | schedule::Memory::Register, at)), None)
                if self.is_used_by_kernel(func) =>
            {
                Some((
                    "the stack or registers",
                    "outside the kernels that use it",
                    at,
                ))
            }
            _ => None,
        };
        if let Some((memory, level, at)) = misplaced {
            self.report(gpu::errors::WrongMemory {
                func: name,
                memory,
                level,
                at,
            });
        } else if let Some(kernel) = self
            .kernel
            .filter(|_| self.algebra.as_index(size).is_none())
        {
            self.report(gpu::errors::SizeNotConstant {
                func: name,
                at: self.storage_span(func),
                kernel,
            });
        }
        self.kernel.is_some()
    }

    /// Whether a stage that writes or reads `func` has a block loop, or is inside a func that has.
    fn is_used_by_kernel(&self, func: FuncId) -> bool {
        let own =
            (0..self.func_plan(func).stages.len()).map(|index| schedule::StageId { func, index });
        own.chain(self.consumers.get(&func).into_iter().flatten().copied())
            .any(|stage| {
                let mut around = std::iter::successors(Some(stage), |stage| {
                    match self.func_plan(stage.func).compute {
                        schedule::Level::Loop(outer, _) => Some(outer),
                        schedule::Level::Root => None,
                    }
                });
                around.any(|stage| {
                    let plans = self.func_plan(stage.func).stages[stage.index].variants();
                    plans
                        .iter()
                        .flat_map(|plan| &plan.loops)
                        .any(|each| each.kind == schedule::LoopKind::GpuBlock)
                })
            })
    }

    fn fits_on_stack(&mut self, func: FuncId, size: Expr) -> bool {
        if self.is_stored_in_kernel(func, size) {
            return true;
        }
        let element_bytes: usize = self.pipeline[func].types.iter().map(|ty| ty.bytes()).sum();
        let bytes = self
            .algebra
            .as_index(size)
            .map(|size| size * element_bytes as i64);
        let fitting = bytes.filter(|&bytes| bytes <= self.stack_left);
        let chosen = match self.func_plan(func).memory {
            Some((schedule::Memory::Heap | schedule::Memory::GpuShared, _)) => None,
            // The runtime lets go of a device's copy where the memory is freed.
            None if self.is_used_by_kernel(func) => None,
            None => fitting.filter(|&bytes| bytes <= LARGEST_STACK_ALLOCATION),
            Some((_, at)) => {
                if fitting.is_none() {
                    let problem = match bytes {
                        Some(bytes) => {
                            format!("it takes {bytes} bytes, and {} are left", self.stack_left)
                        }
                        None => "its size is not constant".to_owned(),
                    };
                    self.report(errors::DoesNotFitStack {
                        func: self.pipeline[func].name.text.clone(),
                        problem,
                        at,
                    });
                }
                fitting
            }
        };
        self.stack_left -= chosen.unwrap_or(0);
        chosen.is_some()
    }

    fn check_allocated(&mut self, func: FuncId, memory: MemoryId, size: Expr) -> Block {
        let algebra = &mut self.algebra;
        let address = algebra.make(Op::Address(memory), Type::Index, &[]);
        let [is_null, is_empty] = [address, size].map(|value| algebra.is_zero(value));
        let (exists, is_wanted) = (algebra.not(is_null), algebra.not(is_empty));
        let bytes = algebra.scale(
            size,
            self.memories[memory.0 as usize].element.bytes() as i64,
        );
        let (name, at) = (
            self.pipeline[func].name.text.clone(),
            self.storage_span(func),
        );
        self.check(is_wanted, exists, &[bytes], move |values| {
            failures::OutOfMemory {
                func: name.clone(),
                bytes: values[0].clone(),
                at,
            }
        })
    }
}
