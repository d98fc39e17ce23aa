//! Writes the loop nest as IR.
//!
//! Each expression is emitted once, outside every loop that it does not depend on. A vectorized
//! loop emits no loop: inside it, what depends on its counter is a vector.
//!
//! ```text
//! for y in 0..=last:                       %k = vector.broadcast %gain
//!   vectorized x in 0..=7:                 scf.for %y ...
//!     out[8 * y + x] = a[x] * gain           %a = vector.load ...
//!                                            vector.store (arith.mulf %a, %k) ...
//! ```

mod access;
mod arms;
mod carried;
mod function;
mod kernel;
mod lazy;
mod memory;
mod operation;
mod print;
mod reduce;
mod statement;
mod value;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;
use sylvite_verifier::ir::{self, Builder, Module, Value};

use super::algebra::{Algebra, Expr, MemoryId, Type, Var};
use super::context::Context;
use super::inline::{Demand, Stages};
use super::remarks::SlowVectors;
use super::stmt::{Block, Memory};
use super::symbols::{check_reserved, check_symbols};
use crate::abi::Lowered;
use crate::invocation::interface;
use crate::ir::verified;
use crate::pipeline::{Pipeline, ScalarType};

/// The vectorized loops around a statement, innermost last, each with its length.
type Lanes = Vec<(Var, i64)>;

/// An expression as a scalar (0), or as a vector under one of [`Emitter::lane_sets`].
type Key = (Expr, usize);

/// A function to declare: its symbol and its type.
type Import = (String, ir::Type);

struct Scope {
    block: ir::Block,
    is_loop: bool,
    /// What is emitted in it, and so is forgotten when it ends.
    keys: Vec<Key>,
}

struct Emitter<'a> {
    algebra: &'a mut Algebra,
    pipeline: &'a Pipeline,
    memories: &'a [Memory],
    module: Module,
    span: Span,
    scopes: Vec<Scope>,
    /// Each variable's value, and the scope that binds it.
    variables: FxHashMap<Var, (Value, usize)>,
    buffers: FxHashMap<MemoryId, Value>,
    /// For each memory that may be on the stack or the heap, whether it is on the heap.
    spills: FxHashMap<MemoryId, Value>,
    emitted: FxHashMap<Key, Value>,
    /// The pinned values of this statement, which the next one must compute afresh.
    pinned: Vec<Key>,
    fold_results: FxHashMap<Value, Vec<Value>>,
    lane_sets: Vec<Lanes>,
    /// The current one of `lane_sets`.
    lanes: usize,
    /// Float operations in `strict_float`, and those that coordinates depend on. Bounds inference
    /// assumes that the latter are not fused.
    strict: FxHashSet<Expr>,
    /// Those of the store that is being emitted.
    lazy_arms: Option<Rc<lazy::LazyArms>>,
    is_in_kernel: bool,
    kernels: Vec<ir::OpId>,
    imports: Vec<Import>,
    demands: &'a FxHashMap<(Span, Demand), Span>,
    slow: &'a mut SlowVectors,
    /// The definition that is being stored.
    definition: Span,
}

pub(super) fn emit(
    mut cx: Context,
    stages: &Stages,
    memories: &[Memory],
    nest: &Block,
    has_remarks: bool,
) -> Option<Lowered> {
    let mut interface = interface(cx.pipeline);
    check_reserved(&interface, cx.reporter.sink).ok()?;
    let span = cx.pipeline.name.span;
    let mut vectors = SlowVectors::default();
    let emitter = Emitter {
        slow: &mut vectors,
        algebra: &mut cx.algebra,
        pipeline: cx.pipeline,
        memories,
        module: Module::new(span),
        span,
        scopes: Vec::new(),
        variables: FxHashMap::default(),
        buffers: FxHashMap::default(),
        spills: FxHashMap::default(),
        emitted: FxHashMap::default(),
        pinned: Vec::new(),
        fold_results: FxHashMap::default(),
        lane_sets: vec![Lanes::new()],
        lanes: 0,
        strict: FxHashSet::default(),
        lazy_arms: None,
        is_in_kernel: false,
        kernels: Vec::new(),
        imports: Vec::new(),
        demands: &stages.demands,
        definition: span,
    };
    let arguments = super::arguments::signature(cx.pipeline);
    let (module, imports) = emitter.module(&arguments, &cx.arguments.bindings, nest);
    if has_remarks {
        vectors.report(&mut cx, stages, memories);
    }
    interface
        .externs
        .retain(|function| imports.iter().any(|import| import.0 == function.name));
    check_symbols(&[&interface], cx.reporter.sink).ok()?;
    Some(Lowered {
        module: verified(module, "lowering"),
        interface,
        checks: cx.checks,
    })
}

fn scalar_type(ty: ScalarType) -> ir::Type {
    match ty {
        ScalarType::F16 => ir::Type::F16,
        ScalarType::F32 => ir::Type::F32,
        ScalarType::F64 => ir::Type::F64,
        _ => ir::Type::integer(ty.bits()),
    }
}

fn stored_type(ty: ScalarType) -> ir::Type {
    if ty == ScalarType::Bool {
        ir::Type::I8
    } else {
        scalar_type(ty)
    }
}

impl Emitter<'_> {
    fn current(&self) -> usize {
        self.scopes.len() - 1
    }

    fn at(&mut self, scope: usize) -> Builder<'_> {
        self.module.builder(self.scopes[scope].block, self.span)
    }

    fn here(&mut self) -> Builder<'_> {
        self.at(self.current())
    }

    /// A region of one block, which `fill` gets the arguments of.
    fn region(
        &mut self,
        arguments: &[ir::Type],
        is_loop: bool,
        fill: impl FnOnce(&mut Self, &[Value]),
    ) -> ir::Region {
        let block = self.module.new_block(arguments);
        self.scopes.push(Scope {
            block,
            is_loop,
            keys: Vec::new(),
        });
        let values = self.module.arguments(block).to_vec();
        fill(self, &values);
        for key in self.scopes.pop().into_iter().flat_map(|scope| scope.keys) {
            self.emitted.remove(&key);
        }
        self.module.new_region(&[block])
    }

    fn bind(&mut self, var: Var, value: Value) {
        self.module.set_name_hint(value, self.algebra.name(var));
        self.variables.insert(var, (value, self.current()));
    }

    /// The innermost scope that binds a variable of `expr`. Lanes are constants.
    fn home(&self, expr: Expr) -> usize {
        if self.algebra.is_pinned(expr) {
            return self.current();
        }
        let bound = self
            .algebra
            .free(expr)
            .iter()
            .filter(|&&var| !self.is_lane(var));
        bound.map(|var| self.variables[var].1).max().unwrap_or(0)
    }

    /// Just outside the outermost loop that `expr` does not depend on.
    fn place(&self, expr: Expr) -> usize {
        let home = self.home(expr);
        self.scopes[home + 1..]
            .iter()
            .position(|scope| scope.is_loop)
            .map_or(self.current(), |inner| home + inner)
    }

    fn is_lane(&self, var: Var) -> bool {
        self.lane_sets[self.lanes].iter().any(|lane| lane.0 == var)
    }

    fn lane_count(&self) -> i64 {
        self.lane_sets[self.lanes]
            .iter()
            .map(|lane| lane.1)
            .product()
    }

    /// Whether `expr` differs between lanes.
    fn varies(&self, expr: Expr) -> bool {
        self.lanes != 0
            && self.algebra.free(expr).iter().any(|var| {
                self.is_lane(*var)
                    || self
                        .variables
                        .get(var)
                        .is_some_and(|bound| self.module.ty(bound.0).is_vector())
            })
    }

    /// Indices are 32 bits wide in vectors, which the entry checks make enough.
    fn ir_type(&self, ty: Type, is_vector: bool) -> ir::Type {
        match (ty, is_vector) {
            (Type::Index, false) => ir::Type::INDEX,
            (Type::Index, true) => self.vector_of(ir::Type::I32),
            (Type::Value(ty), false) => scalar_type(ty),
            (Type::Value(ty), true) => self.vector_of(scalar_type(ty)),
        }
    }

    fn vector_of(&self, element: ir::Type) -> ir::Type {
        ir::Type::vector(&[self.lane_count()], element)
    }
}
