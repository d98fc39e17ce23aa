//! Calls that take whole buffers: extern stages, `debug_to_file` and `memoize`.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use sylvite_verifier::diag::Span;

use super::NestBuilder;
use crate::abi::{ABI_VERSION, RuntimeFn, descriptor, failures, type_code};
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Expr, I32, Interval, Op, Type};
use crate::lower::bounds::{Guards, intervals_of};
use crate::lower::context::Context;
use crate::lower::inline::StageBody;
use crate::lower::stmt::{Block, Memory, Stmt, Store, Write};
use crate::pipeline::{
    BinaryOp, Body, DomainId, ExprKind, ExternArgument, FuncId, Pipeline, ScalarType, Source,
};
use crate::schedule::StageId;

const WORD: Type = Type::Value(ScalarType::I64);

impl<'a> NestBuilder<'a> {
    /// Appends statements that put `values` on the stack, and gives their address.
    fn scratch(
        &mut self,
        cx: &mut Context,
        block: &mut Block,
        name: &str,
        values: &[Expr],
        length: usize,
        span: Span,
    ) -> Expr {
        let element = cx.algebra.ty(values[0]).scalar();
        let memory = self.storage.add_memory(Memory {
            name: name.to_owned(),
            element,
            func: None,
            stack_room: None,
            span,
        });
        let size = cx.algebra.index(length as i64);
        let write = |(at, &value)| Write {
            memory,
            offset: cx.algebra.index(at as i64),
            value,
            atomic: None,
        };
        let writes = values.iter().enumerate().map(write).collect();
        block.push(Stmt::Allocate {
            memory,
            size,
            on_stack: true,
            region: Vec::new(),
        });
        block.push(Stmt::Store(Store {
            writes,
            predicate: None,
            span,
        }));
        cx.algebra.make(Op::Address(memory), Type::Index, &[])
    }

    /// A descriptor for each element of `source`, restricted to `region`.
    fn describe_buffers(
        &mut self,
        cx: &mut Context,
        block: &mut Block,
        source: Source,
        region: &[Interval],
        span: Span,
    ) -> Vec<Expr> {
        let layout = self.storage.layouts[&source].clone();
        let corner: Vec<_> = region.iter().map(|interval| interval.first).collect();
        let mut descriptors = Vec::new();
        for element in &layout.elements {
            let algebra = &mut cx.algebra;
            let ty = self.storage.memories[element.memory.0 as usize].element;
            let start = algebra.make(Op::Address(element.memory), Type::Index, &[]);
            let offset = element.offset(algebra, &corner);
            let bytes = algebra.scale(offset, ty.bytes() as i64);
            let [version, code, rank] =
                [ABI_VERSION, type_code(ty), region.len() as i64].map(|value| algebra.index(value));
            let mut words = vec![version, algebra.add(start, bytes), code, rank];
            for (&interval, dimension) in region.iter().zip(&element.dimensions) {
                words.extend([interval.first, algebra.size(interval), dimension.stride]);
            }
            let words: Vec<_> = words
                .into_iter()
                .map(|word| algebra.cast(WORD, word))
                .collect();
            descriptors.push(self.scratch(
                cx,
                block,
                "descriptor",
                &words,
                descriptor::WORDS,
                span,
            ));
        }
        descriptors
    }

    pub(super) fn call_extern(&mut self, cx: &mut Context, id: StageId) -> Block {
        let stage = self.regions.stages.get(id);
        let (Body::Extern(call), StageBody::Extern { scalars }) =
            (&cx.pipeline[id.func].body, &stage.body)
        else {
            unreachable!("only an extern stage has no store")
        };
        let (region, _) = self.regions.visited(
            cx,
            id,
            self.regions.places.stage_plan(id).loops.len(),
            Guards::Limit,
        );
        let mut intervals = intervals_of(stage, &region, &[]);
        let mut block = Block::new();
        let mut arguments = Vec::new();
        let mut scalars = scalars.iter();
        let mut windows = stage.reads.chunks(2);
        for argument in &call.arguments {
            let ExternArgument::Array { source, span, .. } = *argument else {
                arguments.extend(scalars.next());
                continue;
            };
            let corners = windows
                .next()
                .expect("each array argument records its corners");
            let [first, last] = [0, 1].map(|corner| {
                self.regions
                    .access_intervals(cx, &corners[corner], &mut intervals)
            });
            let window: Vec<_> = first
                .into_iter()
                .zip(last)
                .map(|(first, last)| cx.algebra.hull(first, last))
                .collect();
            arguments.extend(self.describe_buffers(cx, &mut block, source, &window, span));
        }
        arguments.extend(self.describe_buffers(
            cx,
            &mut block,
            Source::Func(id.func),
            &region,
            call.span,
        ));
        let result = call_for_status(cx, &mut block, &call.symbol.text, arguments, call.span);
        let succeeded = equals(cx, result, 0);
        let symbol = call.symbol.text.clone();
        let at = call.symbol.span;
        block.extend(cx.check_always(succeeded, &[result], move |values| {
            failures::ExternStageFailed {
                symbol: symbol.clone(),
                status: values[0].clone(),
                at,
            }
        }));
        block
    }

    /// What happens to a finished func: it is cached, dumped, or neither.
    pub(super) fn save(&mut self, cx: &mut Context, func: FuncId) -> Block {
        let plan = cx.func_plan(func);
        let mut block = Block::new();
        if let (Some(span), Some(is_cached)) = (plan.memoize, self.memo_hits.remove(&func)) {
            let mut store = Block::new();
            for arguments in self.cache_arguments(cx, &mut store, func, span) {
                store.push(Stmt::Call {
                    symbol: RuntimeFn::CacheStore.symbol().to_owned(),
                    arguments,
                    result: None,
                    span,
                });
            }
            block = Stmt::choose(&cx.algebra, is_cached, Block::new(), store);
        }
        if let Some((path, at)) = plan.dump.clone() {
            let regions = self
                .regions
                .of(cx, func, self.regions.places.place(&plan.compute));
            let mut dump = Block::new();
            let descriptor = self.describe_buffers(
                cx,
                &mut dump,
                Source::Func(func),
                &regions.needed.intervals,
                at,
            )[0];
            let bytes: Vec<_> = path
                .bytes()
                .chain([0])
                .map(|byte| cx.algebra.integer(Type::Value(ScalarType::U8), byte.into()))
                .collect();
            let text = self.scratch(cx, &mut dump, "path", &bytes, bytes.len(), at);
            let result = call_for_status(
                cx,
                &mut dump,
                RuntimeFn::Dump.symbol(),
                vec![text, descriptor],
                at,
            );
            let succeeded = equals(cx, result, 0);
            dump.extend(
                cx.check_always(succeeded, &[], move |_| failures::DumpFailed {
                    path: path.clone(),
                    at,
                }),
            );
            block.extend(Stmt::when(&cx.algebra, regions.needed.happens, dump));
        }
        block
    }

    /// Fills a memoized func from the cache if it can, and notes whether it did.
    pub(super) fn look_up_memo(&mut self, cx: &mut Context, func: FuncId) -> Block {
        let Some(span) = cx.func_plan(func).memoize else {
            return Block::new();
        };
        let mut block = Block::new();
        let mut hits = Vec::new();
        for arguments in self.cache_arguments(cx, &mut block, func, span) {
            let result = call_for_status(
                cx,
                &mut block,
                RuntimeFn::CacheLoad.symbol(),
                arguments,
                span,
            );
            hits.push(equals(cx, result, 1));
        }
        let is_cached = cx.algebra.all(hits);
        self.memo_hits.insert(func, is_cached);
        block
    }

    /// For each element: its key and its data, each as an address and a length in bytes.
    fn cache_arguments(
        &mut self,
        cx: &mut Context,
        block: &mut Block,
        func: FuncId,
        span: Span,
    ) -> Vec<Vec<Expr>> {
        let regions = self.regions.of(
            cx,
            func,
            self.regions.places.place(&cx.func_plan(func).compute),
        );
        let ends = regions
            .needed
            .intervals
            .iter()
            .chain(&regions.stored)
            .flat_map(|interval| [interval.first, interval.last]);
        let mut key: Vec<_> = ends.chain([regions.needed.happens]).collect();
        key.extend(
            arguments_used_by(cx.pipeline, func)
                .into_iter()
                .map(|argument| cx.argument(argument))
                .collect::<Vec<_>>(),
        );
        let layout = self.storage.layouts[&Source::Func(func)].clone();
        key.extend(
            layout.elements[0]
                .dimensions
                .iter()
                .map(|dimension| dimension.stride),
        );
        let size = layout.size.expect("an output is never memoized");
        let mut calls = Vec::new();
        for element in &layout.elements {
            let algebra = &mut cx.algebra;
            let data = algebra.make(Op::Address(element.memory), Type::Index, &[]);
            let bytes = algebra.scale(
                size,
                self.storage.memories[element.memory.0 as usize]
                    .element
                    .bytes() as i64,
            );
            let is_null = algebra.is_zero(data);
            let nothing = algebra.index(0);
            let bytes = algebra.select(is_null, nothing, bytes);
            // The pipelines of one object share a cache.
            let pipeline =
                algebra.index(FxBuildHasher.hash_one(&cx.pipeline.name.text).cast_signed());
            let identity = algebra.index(element.memory.0.into());
            let words: Vec<_> = key
                .iter()
                .chain([&pipeline, &identity, &bytes])
                .map(|&value| algebra.bits_as_word(value))
                .collect();
            let key_bytes = algebra.index(8 * words.len() as i64);
            calls.push(vec![
                self.scratch(cx, block, "key", &words, words.len(), span),
                key_bytes,
                data,
                bytes,
            ]);
        }
        calls
    }
}

/// Appends a call that gives an `i32`.
fn call_for_status(
    cx: &mut Context,
    block: &mut Block,
    symbol: &str,
    arguments: Vec<Expr>,
    span: Span,
) -> Expr {
    let result = cx.algebra.new_local("result", I32, I32.range());
    block.push(Stmt::Call {
        symbol: symbol.to_owned(),
        arguments,
        result: Some(result),
        span,
    });
    cx.algebra.variable(result)
}

fn equals(cx: &mut Context, result: Expr, value: i128) -> Expr {
    let value = cx.algebra.integer(I32, value);
    cx.algebra.binary(BinaryOp::Equal, result, value)
}

/// The params and extents that the values of `func` depend on.
fn arguments_used_by(pipeline: &Pipeline, func: FuncId) -> Vec<AbiArgument> {
    let domain_ends = |domain: DomainId| {
        pipeline[domain]
            .axes
            .iter()
            .flat_map(|axis| [axis.start, axis.end])
    };
    let mut funcs = vec![func];
    let mut exprs = Vec::new();
    let mut used = Vec::new();
    let mut seen_funcs = FxHashSet::default();
    let mut seen_exprs = FxHashSet::default();
    while let Some(func) = funcs.pop() {
        match &pipeline[func].body {
            _ if !seen_funcs.insert(func) => {}
            Body::Definitions(definitions) => {
                exprs.extend(definitions.iter().flat_map(|definition| {
                    definition
                        .parts()
                        .chain(definition.domain.into_iter().flat_map(domain_ends))
                }))
            }
            Body::Extern(call) => {
                for argument in &call.arguments {
                    match argument {
                        ExternArgument::Scalar(value) => exprs.push(*value),
                        ExternArgument::Array { source, window, .. } => {
                            exprs.extend(window.iter().flat_map(|&(first, last)| [first, last]));
                            funcs.extend(if let Source::Func(func) = *source {
                                Some(func)
                            } else {
                                None
                            });
                        }
                    }
                }
            }
        }
        while let Some(expr) = exprs.pop() {
            match pipeline[expr].kind {
                _ if !seen_exprs.insert(expr) => continue,
                ExprKind::Param(param) => used.push(AbiArgument::Param(param)),
                ExprKind::Extent(buffer, dimension) => {
                    used.push(AbiArgument::Extent(buffer, dimension))
                }
                ExprKind::Read {
                    source: Source::Func(func),
                    ..
                } => funcs.push(func),
                ExprKind::Reduce { domain, .. } => exprs.extend(domain_ends(domain)),
                _ => {}
            }
            exprs.extend(pipeline[expr].kind.operands());
        }
    }
    let mut seen = FxHashSet::default();
    used.retain(|&argument| seen.insert(argument));
    used
}
