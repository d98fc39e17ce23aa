//! `--emit loops`: the nest with its bounds and allocations, in the user's names.

mod listing;

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack::grow;

use self::listing::Line;
use super::algebra::{Algebra, Expr, Interval, MemoryId, Op, Type};
use super::context::Context;
use super::nest::{Nest, Storage};
use super::stmt::{Block, Loop, STATUS, Stmt, Store, substitute};
use crate::pipeline::{Pipeline, Source};
use crate::schedule::LoopKind;

/// The loops whose directives are in `not_vectorized` are shown as the plain loops that they become.
pub(super) fn describe(cx: &mut Context, nest: Nest, not_vectorized: &FxHashSet<Span>) -> String {
    let mut describer = Describer {
        algebra: &mut cx.algebra,
        pipeline: cx.pipeline,
        storage: nest.storage,
        not_vectorized,
        func: "",
        loop_names: Vec::new(),
    };
    let lines = describer.block(nest.body);
    let memories = describer.storage.memories.into_iter();
    listing::print(
        &cx.algebra,
        memories.map(|each| each.name).collect(),
        &lines,
    )
}

struct Describer<'a> {
    algebra: &'a mut Algebra,
    pipeline: &'a Pipeline,
    storage: Storage,
    not_vectorized: &'a FxHashSet<Span>,
    /// The one whose loops are being described.
    func: &'a str,
    /// Those of the loops around.
    loop_names: Vec<String>,
}

impl Describer<'_> {
    fn block(&mut self, block: Block) -> Vec<Line> {
        let each = |stmt| grow(|| self.statement(stmt));
        block.into_iter().flat_map(each).collect()
    }

    fn statement(&mut self, stmt: Stmt) -> Vec<Line> {
        let line = match stmt {
            Stmt::For(each) => self.each(each),
            Stmt::If {
                condition,
                then,
                otherwise,
            } => return self.branch(condition, then, otherwise),
            Stmt::Produce {
                stage,
                region,
                body,
            } => {
                let update = stage.index.checked_sub(1);
                let update = update.map_or(String::new(), |update| format!(".update({update})"));
                let name = &self.pipeline[stage.func].name.text;
                let outer = std::mem::replace(&mut self.func, name);
                let body = self.block(body);
                self.func = outer;
                let line = Line::new(format!("produce {name}{update}("));
                line.region(&region).text(")").around(body)
            }
            Stmt::Allocate {
                memory,
                size,
                on_stack,
                region,
            } => return Vec::from_iter(self.allocation(memory, size, on_stack, &region)),
            Stmt::Store(store) => return Vec::from_iter(self.store(&store)),
            Stmt::Free(memory) => Line::new(format!(
                "free {}",
                self.storage.memories[memory.0 as usize].name
            )),
            Stmt::Prefetch { memory, .. } => Line::new(format!(
                "prefetch {}",
                self.storage.memories[memory.0 as usize].name
            )),
            Stmt::Call { symbol, .. } => Line::new(format!("call {symbol}")),
            Stmt::Fail { .. } => Line::new("fail"),
            Stmt::Launch(_) | Stmt::Barrier => {
                unreachable!("loops are described before kernels are made")
            }
        };
        vec![line]
    }

    /// Checks, and the tests of whether one has failed, are left out.
    fn branch(&mut self, condition: Expr, then: Block, otherwise: Block) -> Vec<Line> {
        let tested = self.algebra[condition].operands.first();
        if tested.is_some_and(|&word| self.algebra[word].op == Op::Load(STATUS)) {
            return self.block(then);
        }
        if otherwise.is_empty() && matches!(then[..], [Stmt::Fail { .. }]) {
            return Vec::new();
        }
        let mut lines = vec![Line::new("if ").expr(condition).around(self.block(then))];
        if !otherwise.is_empty() {
            lines.push(Line::new("else").around(self.block(otherwise)));
        }
        lines
    }

    fn allocation(
        &self,
        memory: MemoryId,
        size: Expr,
        on_stack: bool,
        region: &[Interval],
    ) -> Option<Line> {
        let memory = &self.storage.memories[memory.0 as usize];
        let func = memory.func?;
        let layout = &self.storage.layouts[&Source::Func(func)].elements[0];
        let folds = layout.dimensions.iter().zip(&self.pipeline[func].variables);
        let folds: String = folds
            .filter_map(|(layout, name)| {
                Some(format!(", {} folded to {}", name.text, layout.fold?))
            })
            .collect();
        let place = match memory.stack_room {
            Some(room) => &format!("stack up to {room} elements, else the heap"),
            None if on_stack => "stack",
            None => "heap",
        };
        let count = self.algebra.as_index(size);
        let count = count.map_or(String::new(), |size| format!("{size} x "));
        let line = Line::new(format!("allocate {}(", memory.name)).region(region);
        Some(line.text(format!(
            "): {count}{} on the {place}{folds}",
            memory.element
        )))
    }

    /// `None` for a store to scratch space.
    fn store(&self, store: &Store) -> Option<Line> {
        let names = store.writes.iter().filter_map(|write| {
            let at = write.memory.0 as usize;
            let memory = &self.storage.memories[at];
            (memory.func.is_some() || at <= self.pipeline.buffers.len()).then_some(&memory.name[..])
        });
        let names: Vec<_> = names.collect();
        let manner = store.writes[0].atomic.map_or("", |_| " atomically");
        (!names.is_empty()).then(|| Line::new(format!("store {}{manner}", names.join(", "))))
    }

    /// Counters run from 0, so the body is rewritten in terms of the coordinate.
    fn each(&mut self, each: Loop) -> Line {
        let name = self.distinct(self.algebra.name(each.counter));
        let algebra = &mut *self.algebra;
        let range = algebra.shifted(each.range, each.origin);
        let mut variable = each.counter;
        let mut body = each.body;
        if algebra.as_index(each.origin) != Some(0) || name != algebra.name(variable) {
            variable = algebra.new_local(&name, Type::Index, Type::Index.range());
            let coordinate = algebra.variable(variable);
            let counter = algebra.subtract(coordinate, each.origin);
            body = substitute(algebra, body, each.counter, counter);
        }
        let kind = match each.kind {
            LoopKind::Serial => "for",
            LoopKind::Parallel => "parallel",
            LoopKind::Vectorized if self.not_vectorized.contains(&each.span) => "for",
            LoopKind::Vectorized => "vectorized",
            LoopKind::Unrolled => "unrolled",
            LoopKind::GpuBlock => "gpu_block",
            LoopKind::GpuThread => "gpu_thread",
        };
        let line = Line::new(format!("{kind} {name} in ")).region(&[range]);
        self.loop_names.push(name);
        let body = self.block(body);
        self.loop_names.pop();
        line.binding(variable).around(body)
    }

    /// `name`, with that of its func if it would hide a loop around it.
    fn distinct(&self, name: &str) -> String {
        let qualified = (0..).map(|primes| format!("{}.{name}{}", self.func, "'".repeat(primes)));
        let mut candidates = [name.to_owned()].into_iter().chain(qualified);
        let free = candidates.find(|name| !self.loop_names.contains(name));
        free.expect("the candidates have no end")
    }
}
