//! Calls that take whole buffers: extern stages, `debug_to_file` and `memoize`.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;

use super::splits::Guards;
use crate::lower::abi::{ABI_VERSION, AbiArgument, MAX_RANK, type_code};
use crate::lower::algebra::{Expr, I32, Interval, Op, Range, Type};
use crate::lower::bounds::intervals_of;
use crate::lower::inline::StageBody;
use crate::lower::stmt::{Block, Memory, Stmt, Store, Write};
use crate::lower::{Lowering, failures};
use crate::pipeline::{
    BinaryOp, Body, ExprKind, ExternArgument, FuncId, Pipeline, ScalarType, Source,
};
use crate::schedule::StageId;

const WORD: Type = Type::Value(ScalarType::I64);

impl Lowering<'_> {
    /// Appends statements that put `values` on the stack, and gives their address.
    fn scratch(
        &mut self,
        block: &mut Block,
        name: &str,
        values: &[Expr],
        length: usize,
        span: Span,
    ) -> Expr {
        let element = self.algebra.ty(values[0]).scalar();
        let memory = self.add_memory(Memory {
            name: name.to_owned(),
            element,
            func: None,
            span,
        });
        let size = self.algebra.index(length as i64);
        let write = |(at, &value)| Write {
            memory,
            offset: self.algebra.index(at as i64),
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
        self.algebra.make(Op::Address(memory), Type::Index, &[])
    }

    /// A descriptor for each element of `source`, restricted to `region`.
    fn describe_buffers(
        &mut self,
        block: &mut Block,
        source: Source,
        region: &[Interval],
        span: Span,
    ) -> Vec<Expr> {
        let layout = self.layouts[&source].clone();
        let corner: Vec<_> = region.iter().map(|interval| interval.first).collect();
        let mut descriptors = Vec::new();
        for element in &layout.elements {
            let (algebra, ty) = (
                &mut self.algebra,
                self.memories[element.memory.0 as usize].element,
            );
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
            descriptors.push(self.scratch(block, "descriptor", &words, 4 + 3 * MAX_RANK, span));
        }
        descriptors
    }

    /// Appends a call that gives an `i32`.
    fn call(&mut self, block: &mut Block, symbol: &str, arguments: Vec<Expr>, span: Span) -> Expr {
        let result = self.algebra.new_local("result", I32, Range::of_type(I32));
        block.push(Stmt::Call {
            symbol: symbol.to_owned(),
            arguments,
            result: Some(result),
            span,
        });
        self.algebra.variable(result)
    }

    fn equals(&mut self, result: Expr, value: i128) -> Expr {
        let value = self.algebra.integer(I32, value);
        self.algebra.binary(BinaryOp::Equal, result, value)
    }

    pub(crate) fn call_extern(&mut self, id: StageId) -> Block {
        let stage = self.stages[&id].clone();
        let (Body::Extern(call), StageBody::Extern { scalars }) =
            (&self.pipeline[id.func].body, &stage.body)
        else {
            unreachable!("only an extern stage has no store")
        };
        let (region, _) = self.visited(id, self.stage_plan(id).loops.len(), Guards::Limit);
        let mut intervals = intervals_of(&stage, &region, &[]);
        let (mut block, mut arguments) = (Block::new(), Vec::new());
        let (mut scalars, mut windows) = (scalars.iter(), stage.reads.chunks(2));
        for argument in &call.arguments {
            let ExternArgument::Array { source, span, .. } = *argument else {
                arguments.extend(scalars.next());
                continue;
            };
            let corners = windows
                .next()
                .expect("each array argument records its corners");
            let [first, last] =
                [0, 1].map(|corner| self.access_intervals(&corners[corner], &mut intervals));
            let window: Vec<_> = first
                .into_iter()
                .zip(last)
                .map(|(first, last)| self.algebra.hull(first, last))
                .collect();
            arguments.extend(self.describe_buffers(&mut block, source, &window, span));
        }
        arguments.extend(self.describe_buffers(
            &mut block,
            Source::Func(id.func),
            &region,
            call.span,
        ));
        let result = self.call(&mut block, &call.symbol.text, arguments, call.span);
        let (succeeded, symbol, at) = (
            self.equals(result, 0),
            call.symbol.text.clone(),
            call.symbol.span,
        );
        block.extend(self.check_always(succeeded, &[result], move |values| {
            failures::ExternStageFailed {
                symbol: symbol.clone(),
                status: values[0].clone(),
                at,
            }
        }));
        block
    }

    /// What happens to a finished func: it is cached, dumped, or neither.
    pub(crate) fn save(&mut self, func: FuncId) -> Block {
        let plan = self.func_plan(func);
        let mut block = Block::new();
        if let (Some(span), Some(is_cached)) = (plan.memoize, self.memo_hits.remove(&func)) {
            let mut store = Block::new();
            for arguments in self.cache_arguments(&mut store, func, span) {
                store.push(Stmt::Call {
                    symbol: "sylvite_cache_store".to_owned(),
                    arguments,
                    result: None,
                    span,
                });
            }
            block = Stmt::choose(&self.algebra, is_cached, Block::new(), store);
        }
        if let Some((path, at)) = plan.dump.clone() {
            let regions = self.regions(func, self.place(&plan.compute));
            let mut dump = Block::new();
            let descriptor =
                self.describe_buffers(&mut dump, Source::Func(func), &regions.needed.intervals, at)
                    [0];
            let bytes: Vec<_> = path
                .bytes()
                .chain([0])
                .map(|byte| {
                    self.algebra
                        .integer(Type::Value(ScalarType::U8), byte.into())
                })
                .collect();
            let text = self.scratch(&mut dump, "path", &bytes, bytes.len(), at);
            let result = self.call(&mut dump, "sylvite_dump", vec![text, descriptor], at);
            let succeeded = self.equals(result, 0);
            dump.extend(
                self.check_always(succeeded, &[], move |_| failures::DumpFailed {
                    path: path.clone(),
                    at,
                }),
            );
            block.extend(Stmt::when(&self.algebra, regions.needed.happens, dump));
        }
        block
    }

    /// Fills a memoized func from the cache if it can, and notes whether it did.
    pub(crate) fn look_up_memo(&mut self, func: FuncId) -> Block {
        let Some(span) = self.func_plan(func).memoize else {
            return Block::new();
        };
        let mut block = Block::new();
        let mut hits = Vec::new();
        for arguments in self.cache_arguments(&mut block, func, span) {
            let result = self.call(&mut block, "sylvite_cache_load", arguments, span);
            hits.push(self.equals(result, 1));
        }
        let is_cached = self.algebra.all(hits);
        self.memo_hits.insert(func, is_cached);
        block
    }

    /// For each element: its key and its data, each as an address and a length in bytes.
    fn cache_arguments(&mut self, block: &mut Block, func: FuncId, span: Span) -> Vec<Vec<Expr>> {
        let regions = self.regions(func, self.place(&self.func_plan(func).compute));
        let ends = regions
            .needed
            .intervals
            .iter()
            .chain(&regions.stored)
            .flat_map(|interval| [interval.first, interval.last]);
        let mut key: Vec<_> = ends.chain([regions.needed.happens]).collect();
        key.extend(
            arguments_used_by(self.pipeline, func)
                .into_iter()
                .map(|argument| self.argument(argument))
                .collect::<Vec<_>>(),
        );
        let layout = self.layouts[&Source::Func(func)].clone();
        let size = layout.size.expect("an output is never memoized");
        let mut calls = Vec::new();
        for element in &layout.elements {
            let algebra = &mut self.algebra;
            let data = algebra.make(Op::Address(element.memory), Type::Index, &[]);
            let bytes = algebra.scale(
                size,
                self.memories[element.memory.0 as usize].element.bytes() as i64,
            );
            let (is_null, nothing) = (algebra.is_zero(data), algebra.index(0));
            let bytes = algebra.select(is_null, nothing, bytes);
            let identity = algebra.index(element.memory.0.into());
            let words: Vec<_> = key
                .iter()
                .chain([&identity, &bytes])
                .map(|&value| algebra.bits_as_word(value))
                .collect();
            let key_bytes = algebra.index(8 * words.len() as i64);
            calls.push(vec![
                self.scratch(block, "key", &words, words.len(), span),
                key_bytes,
                data,
                bytes,
            ]);
        }
        calls
    }
}

/// The params and extents that the values of `func` depend on.
fn arguments_used_by(pipeline: &Pipeline, func: FuncId) -> Vec<AbiArgument> {
    let domain_ends = |domain: crate::pipeline::DomainId| {
        pipeline[domain]
            .axes
            .iter()
            .flat_map(|axis| [axis.start, axis.end])
    };
    let (mut funcs, mut exprs, mut used) = (vec![func], Vec::new(), Vec::new());
    let (mut seen_funcs, mut seen_exprs) = (FxHashSet::default(), FxHashSet::default());
    while let Some(func) = funcs.pop() {
        match &pipeline[func].body {
            _ if !seen_funcs.insert(func) => {}
            Body::Definitions(definitions) => {
                exprs.extend(definitions.iter().flat_map(|definition| {
                    let own = definition
                        .coordinates
                        .iter()
                        .chain(&definition.values)
                        .chain(&definition.predicate)
                        .copied();
                    own.chain(definition.domain.into_iter().flat_map(domain_ends))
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
