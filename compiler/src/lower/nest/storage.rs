//! The allocation of funcs: how large their storage is, and where it goes.

use std::rc::Rc;

use sylvite_verifier::diag::Span;

use super::NestBuilder;
use super::layout::{DimensionLayout, ElementLayout, Layout};
use crate::abi::failures;
use crate::lower::algebra::{Expr, Interval, MemoryId, Op, Printer, Type};
use crate::lower::bounds::{Place, check_extent};
use crate::lower::buffers::MOST_ELEMENTS;
use crate::lower::context::Context;
use crate::lower::inline::entry_index;
use crate::lower::stmt::{Block, Memory, Stmt};
use crate::lower::{errors, gpu};
use crate::pipeline::{FuncId, Source};
use crate::schedule;

/// An extent that varies is given its constant upper limit if that is at most this, since
/// constant strides make cheaper addresses.
const LARGEST_PADDED_EXTENT: i128 = 1024;
const MOST_PADDED_ELEMENTS: i128 = 1 << 20;
const LARGEST_STACK_ALLOCATION: i64 = 16 << 10;
/// For the whole pipeline, since it runs on the caller's stack.
pub(crate) const STACK_BUDGET: i64 = 128 << 10;

/// The storage that is allocated at a level on behalf of the loops inside it.
#[derive(Default)]
pub(super) struct Hoisted {
    /// How many loops are around the level.
    depth: usize,
    pub allocate: Block,
    pub free: Block,
    stack_bytes: i64,
}

impl Hoisted {
    pub(super) fn within(depth: usize) -> Self {
        Self {
            depth,
            ..Self::default()
        }
    }
}

/// Where storage comes from.
#[derive(Clone, Copy)]
enum Home {
    /// With room for this many elements.
    Stack(Expr),
    /// The stack for up to this many elements, and else the heap.
    Either(i64),
    Heap,
}

impl<'a> NestBuilder<'a> {
    /// Gives the loads from `memory` the range of the values that are stored in it.
    pub(super) fn promise_range(
        &self,
        cx: &mut Context,
        func: FuncId,
        element: usize,
        memory: MemoryId,
    ) {
        if let Some(range) = self.regions.stages.value_range(func, element) {
            cx.algebra.set_stored_range(Op::Load(memory), range);
        }
    }

    /// Lays `func` out, and gives the statements that allocate it and those that free it.
    pub(super) fn allocate(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        place: Place,
    ) -> (Block, Block) {
        let allocated = self.regions.allocated(cx, func, place);
        let happens = self.regions.of(cx, func, place).needed.happens;
        let mut checks = Block::new();
        let (dimensions, extents) =
            self.dimension_layouts(cx, func, &allocated, happens, &mut checks);
        let hoist = cx.func_plan(func).hoist.as_ref();
        let outermost = hoist.map_or(place, |level| self.regions.places.place(level));
        let happens = self.regions.of(cx, func, outermost).needed.happens;
        let (size, mut allocate) = checked_size(cx, func, &extents, happens);
        let stack_left = self.stack_left;
        let home = self.home(cx, func, size);
        let (size, on_stack) = match home {
            Home::Stack(room) => (room, true),
            _ => (size, false),
        };
        let region = match hoist {
            Some(_) => self.regions.allocated(cx, func, outermost),
            None => allocated,
        };
        let definition = &cx.pipeline[func];
        let mut free = Vec::new();
        let mut elements = Vec::new();
        for (element, &ty) in definition.types.iter().enumerate() {
            let suffix = if definition.types.len() > 1 {
                format!(".{element}")
            } else {
                String::new()
            };
            let name = definition.name.text.clone() + &suffix;
            let span = definition.name.span;
            let memory = self.storage.add_memory(Memory {
                name,
                element: ty,
                func: Some(func),
                stack_room: match home {
                    Home::Either(room) => Some(room),
                    _ => None,
                },
                span,
            });
            self.promise_range(cx, func, element, memory);
            allocate.push(Stmt::Allocate {
                memory,
                size,
                on_stack,
                region: region.clone(),
            });
            if !on_stack {
                allocate.extend(self.check_allocated(cx, func, memory, size));
                free.push(Stmt::Free(memory));
            }
            elements.push(ElementLayout {
                memory,
                dimensions: dimensions.clone(),
            });
        }
        self.storage.layouts.insert(
            Source::Func(func),
            Rc::new(Layout {
                elements,
                size: Some(size),
            }),
        );
        let Some(hoisted) = hoist.and_then(|level| self.hoisted.get_mut(level)) else {
            return ([checks, allocate].concat(), free);
        };
        hoisted.allocate.extend(allocate);
        hoisted.free.extend(free);
        // Versions of the loops share the stack, but what they hoist is all there at once.
        hoisted.stack_bytes += stack_left - std::mem::replace(&mut self.stack_left, stack_left);
        (checks, Block::new())
    }

    /// An extent that holds `extent` in every iteration between the hoist and store levels.
    fn invariant_extent(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        dimension: usize,
        extent: Expr,
    ) -> Expr {
        let Some(level) = &cx.func_plan(func).hoist else {
            return extent;
        };
        let between = &self.around[self.hoisted[level].depth..];
        if between
            .iter()
            .all(|&(.., counter)| !cx.algebra.depends_on(extent, counter))
        {
            return extent;
        }
        let all = self
            .regions
            .allocated(cx, func, self.regions.places.place(level));
        let all = cx.algebra.size(all[dimension]);
        let limit = cx
            .algebra
            .greatest(extent)
            .clamp(1, i128::from(MOST_ELEMENTS) + 1);
        cx.algebra.at_most(all, limit as i64)
    }

    /// The layout of each dimension, and the extents in storage order.
    fn dimension_layouts(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        stored: &[Interval],
        happens: Expr,
        checks: &mut Block,
    ) -> (Vec<DimensionLayout>, Vec<Expr>) {
        let plan = cx.func_plan(func);
        let folds = self.fold_factors(cx, func);
        let is_in_kernel = self.kernel().is_some();
        let mut stride = cx.algebra.index(1);
        let mut dimensions: Vec<_> = stored
            .iter()
            .map(|interval| DimensionLayout {
                first: interval.first,
                stride,
                fold: None,
            })
            .collect();
        let mut extents = Vec::new();
        let mut padded_elements = 1;
        for &at in &plan.storage_order {
            let mut extent = cx.algebra.size(stored[at]);
            let limit = cx.algebra.greatest(extent).max(1);
            dimensions[at].fold = folds[at].filter(|&factor| i128::from(factor) < limit);
            if let Some(factor) = dimensions[at].fold {
                extent = cx.algebra.index(factor);
            } else if let Some((size, span)) = plan.dimensions[at].bound_storage {
                let size = entry_index(cx, size);
                checks.extend(check_extent(cx, (func, at), happens, [extent, size], span));
                extent = size;
            } else if (limit <= LARGEST_PADDED_EXTENT || is_in_kernel)
                && padded_elements * limit <= MOST_PADDED_ELEMENTS
            {
                extent = cx.algebra.index(limit as i64);
                padded_elements *= limit;
            }
            extent = self.invariant_extent(cx, func, at, extent);
            let algebra = &mut cx.algebra;
            if let Some((multiple, _)) = plan.dimensions[at].align_storage {
                extent = algebra.round_up(extent, multiple);
            }
            dimensions[at].stride = stride;
            stride = algebra.multiply(stride, extent);
            extents.push(extent);
        }
        (dimensions, extents)
    }

    /// Also checks that the func can be stored where it is.
    fn is_stored_in_kernel(&mut self, cx: &mut Context, func: FuncId, size: Expr) -> bool {
        let name = cx.pipeline[func].name.text.clone();
        let misplaced = match (cx.func_plan(func).memory, self.kernel()) {
            (Some((schedule::Memory::GpuShared, at)), None) => {
                Some(("shared memory", "outside every kernel", at))
            }
            (Some((schedule::Memory::Heap, at)), Some(_)) => {
                Some(("the heap", "inside a kernel", at))
            }
            (Some((schedule::Memory::Stack | schedule::Memory::Register, at)), None)
                if self.is_used_by_kernel(cx, func) =>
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
            cx.report(gpu::errors::WrongMemory {
                func: name,
                memory,
                level,
                at,
            });
        } else if let Some(kernel) = self
            .kernel()
            .filter(|_| cx.algebra.as_index(size).is_none())
        {
            cx.report(gpu::errors::SizeNotConstant {
                func: name,
                at: storage_span(cx, func),
                kernel,
            });
        }
        self.kernel().is_some()
    }

    /// Whether a stage that writes or reads `func` has a block loop, or is inside a func that has.
    fn is_used_by_kernel(&self, cx: &Context, func: FuncId) -> bool {
        let own =
            (0..cx.func_plan(func).stages.len()).map(|index| schedule::StageId { func, index });
        own.chain(self.regions.stages.consumers(func).iter().copied())
            .any(|stage| {
                let mut around = std::iter::successors(Some(stage), |stage| {
                    match cx.func_plan(stage.func).compute {
                        schedule::Level::Loop(outer, _) => Some(outer),
                        schedule::Level::Root => None,
                    }
                });
                around.any(|stage| {
                    let plans = cx.func_plan(stage.func).stages[stage.index].variants();
                    plans
                        .iter()
                        .flat_map(|plan| &plan.loops)
                        .any(|each| each.kind == schedule::LoopKind::GpuBlock)
                })
            })
    }

    fn home(&mut self, cx: &mut Context, func: FuncId, size: Expr) -> Home {
        if self.is_stored_in_kernel(cx, func, size) {
            return Home::Stack(size);
        }
        let types = &cx.pipeline[func].types;
        let point_bytes = types.iter().map(|ty| ty.bytes() as i64).sum::<i64>();
        let hoisted: i64 = self.hoisted.values().map(|level| level.stack_bytes).sum();
        let left = self.stack_left - hoisted;
        let most = cx.algebra.greatest(size).clamp(0, MOST_ELEMENTS.into()) as i64;
        let is_small = most * point_bytes <= left.min(LARGEST_STACK_ALLOCATION);
        let home = match cx.func_plan(func).memory {
            Some((schedule::Memory::Heap | schedule::Memory::GpuShared, _)) => return Home::Heap,
            // The runtime lets go of a device's copy where the memory is freed.
            None if !is_small || self.is_used_by_kernel(cx, func) => return Home::Heap,
            _ if most * point_bytes <= left => Home::Stack(cx.algebra.index(most)),
            Some((_, at)) if cx.algebra.as_index(size).is_some() => {
                cx.report(errors::DoesNotFitStack {
                    func: cx.pipeline[func].name.text.clone(),
                    problem: format!("it takes {} bytes, and {left} are left", most * point_bytes),
                    at,
                });
                return Home::Heap;
            }
            _ if left < LARGEST_STACK_ALLOCATION => return Home::Heap,
            _ => Home::Either(LARGEST_STACK_ALLOCATION / point_bytes),
        };
        self.stack_left -= match home {
            Home::Either(_) => LARGEST_STACK_ALLOCATION,
            _ => most * point_bytes,
        };
        home
    }

    fn check_allocated(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        memory: MemoryId,
        size: Expr,
    ) -> Block {
        let algebra = &mut cx.algebra;
        let address = algebra.make(Op::Address(memory), Type::Index, &[]);
        let [is_null, is_empty] = [address, size].map(|value| algebra.is_zero(value));
        let exists = algebra.not(is_null);
        let is_wanted = algebra.not(is_empty);
        let bytes = algebra.scale(
            size,
            self.storage.memories[memory.0 as usize].element.bytes() as i64,
        );
        let name = cx.pipeline[func].name.text.clone();
        let at = storage_span(cx, func);
        cx.check(is_wanted, exists, &[bytes], move |values| {
            failures::OutOfMemory {
                func: name.clone(),
                bytes: values[0].clone(),
                at,
            }
        })
    }
}

/// The number of elements, or 0 if the func is not needed or is too large.
fn checked_size(cx: &mut Context, func: FuncId, extents: &[Expr], happens: Expr) -> (Expr, Block) {
    let algebra = &mut cx.algebra;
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
    let bytes: usize = cx.pipeline[func].types.iter().map(|ty| ty.bytes()).sum();
    let with_bytes = |total: u128| {
        format!(
            " = {total}, or {} bytes at {bytes} each",
            total.saturating_mul(bytes as u128)
        )
    };
    let shape = shape.join(" x ") + &total.map_or(String::new(), with_bytes);
    let name = cx.pipeline[func].name.text.clone();
    let at = storage_span(cx, func);
    let check = cx.check(happens, fits, &[], move |_| errors::FuncTooLarge {
        func: name.clone(),
        shape: shape.clone(),
        limit: MOST_ELEMENTS,
        at,
    });
    if cx.algebra.as_index(size).is_some() {
        return (size, check);
    }
    let is_wanted = cx.algebra.and(happens, fits);
    (cx.algebra.select(is_wanted, size, zero), check)
}

fn storage_span(cx: &Context, func: FuncId) -> Span {
    let plan = cx.func_plan(func);
    plan.store_span
        .or(plan.compute_span)
        .unwrap_or(cx.pipeline[func].name.span)
}
