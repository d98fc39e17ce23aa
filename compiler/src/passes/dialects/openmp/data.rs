//! A thread's or a task's own copies of variables: privatizers and reductions.

use sylvite_verifier::dialects::omp::{self, Binding};
use sylvite_verifier::dialects::{llvm, memref};
use sylvite_verifier::ir::{Attr, DYNAMIC, Region, ValueMap};
use sylvite_verifier::version::SINCE_22;

use super::Lowering;
use crate::abi::RuntimeFn;
use crate::ir::{Binary, Ir, Layout, Op, Outcome, Type, Value, rewrite};
use crate::passes::dialects::llvm::size_of;
use crate::runtime::openmp::REDUCTION_LOCK;

/// The positions of the regions of `omp.declare_reduction`.
const ALLOC: usize = 0;
const INIT: usize = 1;
const COMBINER: usize = 2;
const CLEANUP: usize = 4;
/// Those of `omp.private`, whose `alloc` comes first too.
const COPY: usize = 1;
const DEALLOC: usize = 2;

/// One private variable.
pub(super) struct Private {
    privatizer: Op,
    copy: Value,
}

/// One variable of a reduction clause.
#[derive(Clone, Copy)]
pub(super) struct Partial {
    reduction: Op,
    shared: Value,
    own: Value,
    is_by_reference: bool,
}

/// What a privatizer of MLIR 22 allocates for its type, which may be that of a whole memref.
pub(super) fn storage_bytes(held: Type) -> Option<i64> {
    match held.is_memref() {
        true => Layout::of(held)?.static_bytes(),
        false => size_of(held),
    }
}

pub(super) fn listed(ir: Ir, op: Op, property: &str) -> Vec<Attr> {
    ir.attribute(op, property)
        .and_then(Attr::as_array)
        .unwrap_or_default()
        .to_vec()
}

impl Lowering<'_> {
    pub(super) fn declaration(&self, symbol: &Attr) -> Option<Op> {
        self.symbols.get(symbol.as_str()?).copied()
    }

    pub(super) fn declared_type(&self, recipe: Op) -> Type {
        omp::recipe_type(self.ir().op(recipe)).unwrap_or(Type::NONE)
    }

    /// Each variable of a clause, with the argument that stands for it.
    pub(super) fn bound(&self, op: Op, binding: &Binding) -> Vec<(Value, Value)> {
        let (op, values) = (self.ir().op(op), binding.values(self.ir().op(op)));
        let arguments = if values.is_empty() {
            &[]
        } else {
            binding.arguments(op)
        };
        values
            .iter()
            .copied()
            .zip(arguments.iter().copied())
            .collect()
    }

    pub(super) fn recipes(&self, op: Op, binding: &Binding) -> Vec<Op> {
        let symbols = binding.symbols_of(self.ir().op(op)).unwrap_or_default();
        symbols
            .iter()
            .filter_map(|symbol| self.declaration(symbol))
            .collect()
    }

    pub(super) fn bind_directly(&mut self, op: Op, binding: &Binding) {
        self.bound(op, binding)
            .into_iter()
            .for_each(|(variable, argument)| self.rw.replace(argument, variable));
    }

    /// Builds `body` between the making and the ending of the copies that a construct asks for.
    pub(super) fn with_copies(&mut self, op: Op, body: impl FnOnce(&mut Self)) {
        let privates = self.make_private(op, false);
        self.with_partial_results(op, body);
        self.end_private(privates);
    }

    /// Copies that are `for_task` outlive the function, and are freed when the next task ends.
    pub(super) fn make_private(&mut self, op: Op, for_task: bool) -> Vec<Private> {
        let entries = self
            .bound(op, &Binding::PRIVATE)
            .into_iter()
            .zip(self.recipes(op, &Binding::PRIVATE));
        let make = |((original, argument), privatizer)| {
            let (ty, fresh) = (
                self.ir().ty(original),
                self.rw
                    .module
                    .clone_op(privatizer, &mut ValueMap::default()),
            );
            if for_task {
                self.move_allocas_to_heap(fresh);
            }
            let regions = self.ir().op(fresh).regions().to_vec();
            let storage = match self.ir().op(privatizer).is_in(SINCE_22) {
                true => self.storage(self.declared_type(privatizer), ty, for_task),
                false => original,
            };
            let empty = self
                .inline(regions[ALLOC], &[original, storage], Some(ty))
                .unwrap_or(storage);
            let copy = self
                .inline(regions[COPY], &[original, empty], Some(ty))
                .unwrap_or(empty);
            self.rw.replace(argument, copy);
            Private { privatizer, copy }
        };
        entries.map(make).collect()
    }

    /// A variable of type `variable`, with room for a value of type `held`.
    fn storage(&mut self, held: Type, variable: Type, for_task: bool) -> Value {
        let bytes = Type::memref(&[storage_bytes(held).unwrap_or(0).max(1)], Type::I8);
        let allocate = if for_task {
            memref::Alloc::DEF
        } else {
            memref::Alloca::DEF
        };
        let block = self.rw.op(allocate).value(bytes);
        if for_task {
            let start = self.rw.address_of(block);
            self.call(RuntimeFn::OmpAdopt, &[start]);
        }
        self.rw.reinterpret(block, variable)
    }

    fn move_allocas_to_heap(&mut self, privatizer: Op) {
        let runtime = &mut self.runtime;
        rewrite(self.rw.module, &[privatizer], |rw, op| {
            let alloca = llvm::Alloca::cast(rw.ir().op(op))
                .filter(|alloca| rw.ir().try_shape(alloca.arraySize()).is_some());
            let Some((count, each)) = alloca.and_then(|alloca| {
                Some((alloca.arraySize(), size_of(alloca.elem_type().as_type()?)?))
            }) else {
                return Outcome::Keep;
            };
            let count = rw.packed(count);
            let bytes = rw.with_int(Binary::Mul, count, each);
            let block = rw
                .op(memref::Alloc::DEF)
                .operands(&[bytes])
                .value(Type::memref(&[DYNAMIC], Type::I8));
            let start = rw.address_of(block);
            runtime.call(rw, RuntimeFn::OmpAdopt, &[start]);
            Outcome::Replace(rw.reinterpret(start, rw.ir().ty(rw.ir().result(op))))
        });
    }

    pub(super) fn end_private(&mut self, privates: Vec<Private>) {
        privates
            .into_iter()
            .for_each(|Private { privatizer, copy }| {
                _ = self.apply(privatizer, DEALLOC, &[copy], false)
            });
    }

    /// Puts a copy of one region of a declaration in line. A region that is absent gives nothing.
    fn apply(
        &mut self,
        recipe: Op,
        region: usize,
        arguments: &[Value],
        yields: bool,
    ) -> Option<Value> {
        let region = self.fresh_region(recipe, region);
        self.inline(
            region,
            arguments,
            yields.then(|| self.declared_type(recipe)),
        )
    }

    pub(super) fn fresh_region(&mut self, op: Op, region: usize) -> Region {
        let copy = self.rw.module.clone_op(op, &mut ValueMap::default());
        self.ir().op(copy).regions()[region]
    }

    /// Builds `body` with a partial result for each reduction, and then combines those.
    pub(super) fn with_partial_results(&mut self, op: Op, body: impl FnOnce(&mut Self)) {
        let mut partials = self.start_reductions(op, &Binding::IN_REDUCTION);
        partials.extend(self.start_reductions(op, &Binding::REDUCTION));
        body(self);
        if !partials.is_empty() {
            self.locked(REDUCTION_LOCK, |this| {
                partials.iter().for_each(|partial| this.combine(partial))
            });
        }
        for Partial {
            reduction,
            own,
            is_by_reference,
            ..
        } in partials
        {
            if self
                .ir()
                .module
                .entry_block(self.ir().op(reduction).regions()[CLEANUP])
                .is_some()
            {
                let result = if is_by_reference {
                    own
                } else {
                    self.load(own, self.declared_type(reduction))
                };
                self.apply(reduction, CLEANUP, &[result], false);
            }
        }
    }

    pub(super) fn start_reductions(&mut self, op: Op, binding: &Binding) -> Vec<Partial> {
        let modifier = self
            .ir()
            .attribute(op, "reduction_mod")
            .and_then(|modifier| omp::REDUCTION_MODIFIER.case_in(modifier));
        let is_joined = *binding == Binding::IN_REDUCTION;
        let has_tasks =
            is_joined || modifier == Some("task") || self.ir().code(op) == omp::Taskloop::CODE;
        let entries = self
            .bound(op, binding)
            .into_iter()
            .zip(self.recipes(op, binding))
            .enumerate();
        let start = |(position, ((variable, argument), reduction))| {
            // A task may outlive the partial result that it was given, or race with its owner.
            let shared = self
                .origins
                .get(&variable)
                .copied()
                .filter(|_| is_joined)
                .unwrap_or(variable);
            let is_by_reference = self.reduces_by_reference(op, binding, position, reduction);
            let own = self.neutral(reduction, shared, is_by_reference);
            self.origins.extend(has_tasks.then_some((own, shared)));
            self.rw.replace(argument, own);
            Partial {
                reduction,
                shared,
                own,
                is_by_reference,
            }
        };
        entries.map(start).collect()
    }

    /// Whether the regions of the reduction work on the variable itself, and not on what it holds.
    pub(super) fn reduces_by_reference(
        &self,
        op: Op,
        binding: &Binding,
        position: usize,
        reduction: Op,
    ) -> bool {
        let (op, ty) = (self.ir().op(op), self.declared_type(reduction));
        op.ty(binding.values(op)[position]) == ty
            && (ty.is_memref() || binding.is_by_reference(op, position))
    }

    fn neutral(&mut self, reduction: Op, shared: Value, is_by_reference: bool) -> Value {
        let mold = if is_by_reference {
            shared
        } else {
            self.load(shared, self.declared_type(reduction))
        };
        let storage = self.apply(reduction, ALLOC, &[mold], true).unwrap_or(mold);
        let neutral = self
            .apply(reduction, INIT, &[mold, storage], true)
            .unwrap_or(mold);
        if is_by_reference {
            neutral
        } else {
            self.temporary(shared, neutral)
        }
    }

    /// Empties a partial result that is not by reference.
    pub(super) fn restart(&mut self, partial: &Partial) {
        let ty = self.declared_type(partial.reduction);
        let fresh = self.neutral(partial.reduction, partial.shared, false);
        let neutral = self.load(fresh, ty);
        self.store(partial.own, neutral);
    }

    /// Sets a partial result that is not by reference to the total so far.
    pub(super) fn catch_up(&mut self, partial: &Partial) {
        let total = self.load(partial.shared, self.declared_type(partial.reduction));
        self.store(partial.own, total);
    }

    pub(super) fn combine(
        &mut self,
        &Partial {
            reduction,
            shared,
            own,
            is_by_reference,
        }: &Partial,
    ) {
        if is_by_reference {
            self.apply(reduction, COMBINER, &[shared, own], false);
            return;
        }
        let values =
            [shared, own].map(|variable| self.load(variable, self.declared_type(reduction)));
        if let Some(combined) = self.apply(reduction, COMBINER, &values, true) {
            self.store(shared, combined);
        }
    }

    /// A variable on the stack that has the type of `like`, and holds `value`.
    pub(super) fn temporary(&mut self, like: Value, value: Value) -> Value {
        let variable = self.storage(self.ir().ty(value), self.ir().ty(like), false);
        self.store(variable, value);
        variable
    }

    pub(super) fn load(&mut self, variable: Value, ty: Type) -> Value {
        let address = self.rw.address_of(variable);
        self.rw.load_at(address, ty)
    }

    pub(super) fn store(&mut self, variable: Value, value: Value) {
        let address = self.rw.address_of(variable);
        self.rw.store_at(address, value);
    }
}
