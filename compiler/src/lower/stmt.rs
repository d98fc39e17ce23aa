//! The loop nest: statements over [`Expr`]s, between the schedule and the IR.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack::grow;

use super::algebra::{Algebra, Expr, Interval, MemoryId, Rewrite, Substitution, Var};
use crate::pipeline::{BinaryOp, FuncId, Scalar, ScalarType};
use crate::schedule::{LoopKind, Partition, StageId};
use crate::target::Feature;

pub(crate) type Block = Vec<Stmt>;

/// The status words. The pipeline's buffers follow, in their order.
pub(crate) const STATUS: MemoryId = MemoryId(0);

#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    For(Loop),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Store(Store),
    /// Lasts until its `Free`, or the end of the block if it is on the stack.
    Allocate {
        memory: MemoryId,
        size: Expr,
        on_stack: bool,
        region: Vec<Interval>,
    },
    Free(MemoryId),
    /// Fetches the cache lines of a box that starts at `offset`, which need not be in `memory`.
    Prefetch {
        memory: MemoryId,
        offset: Expr,
        /// The count and the stride of each side, outermost first.
        sides: Vec<[Expr; 2]>,
    },
    /// Records a failed check, and goes on.
    Fail {
        check: usize,
        values: Vec<Expr>,
    },
    /// Binds `result` for the rest of the block.
    Call {
        symbol: String,
        arguments: Vec<Expr>,
        result: Option<Var>,
        span: Span,
    },
    Launch(Box<super::gpu::Kernel>),
    Barrier,
    /// Marks the loops that compute one stage over `region`.
    Produce {
        stage: StageId,
        region: Vec<Interval>,
        body: Block,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub counter: Var,
    pub range: Interval,
    /// The coordinate that counter 0 stands for.
    pub origin: Expr,
    pub kind: LoopKind,
    /// The device API that the schedule names for a GPU loop.
    pub api: Option<(Feature, Span)>,
    /// Whether it runs over an axis of a domain, or over a part of one.
    pub is_reduction: bool,
    /// Whether it stands in for a vectorized or unrolled loop in the rare case.
    pub is_edge: bool,
    pub partition: Partition,
    /// The directive that set `kind`, or else the variable.
    pub span: Span,
    pub body: Block,
}

/// Evaluates everything, and then writes the elements of a tuple.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub writes: Vec<Write>,
    pub predicate: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Write {
    pub memory: MemoryId,
    pub offset: Expr,
    pub value: Expr,
    /// Combines `value` with the stored one.
    pub atomic: Option<Atomic>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Atomic {
    pub op: BinaryOp,
    /// Whether another thread may update the same element meanwhile.
    pub is_contended: bool,
}

impl Atomic {
    /// The operand that changes nothing. An infinity is quicker for `min` and `max`, but would
    /// replace a NaN that nothing else does.
    pub(crate) fn identity(self, ty: ScalarType, must_keep_nan: bool) -> Scalar {
        match self.op {
            BinaryOp::Min | BinaryOp::Max if ty.is_float() && must_keep_nan => {
                Scalar::float(ty, f64::NAN)
            }
            BinaryOp::Min => Scalar::extremes(ty).1,
            BinaryOp::Max => Scalar::extremes(ty).0,
            BinaryOp::Multiply if ty.is_float() => Scalar::float(ty, 1.0),
            _ if ty.is_float() => Scalar::float(ty, -0.0),
            BinaryOp::Multiply => Scalar::integer(ty, 1),
            BinaryOp::And => Scalar::integer(ty, -1),
            _ => Scalar::integer(ty, 0),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub name: String,
    pub element: ScalarType,
    /// The func that it stores, unless it is the caller's or scratch space.
    pub func: Option<FuncId>,
    /// If it has no more elements than this, it takes the stack in place of the heap.
    pub stack_room: Option<i64>,
    pub span: Span,
}

impl Stmt {
    /// `body` if `condition` holds, with no `If` when that is known.
    pub(crate) fn when(algebra: &Algebra, condition: Expr, body: Block) -> Block {
        Self::choose(algebra, condition, body, Vec::new())
    }

    pub(crate) fn choose(
        algebra: &Algebra,
        condition: Expr,
        then: Block,
        otherwise: Block,
    ) -> Block {
        match algebra.as_bool(condition) {
            Some(true) => then,
            Some(false) => otherwise,
            None if then.is_empty() && otherwise.is_empty() => then,
            None => vec![Self::If {
                condition,
                then,
                otherwise,
            }],
        }
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        match self {
            Self::For(Loop { body, .. }) | Self::Produce { body, .. } => [Some(body), None],
            Self::If {
                then, otherwise, ..
            } => [Some(then), Some(otherwise)],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    pub(crate) fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        match self {
            Self::For(Loop { body, .. }) | Self::Produce { body, .. } => [Some(body), None],
            Self::If {
                then, otherwise, ..
            } => [Some(then), Some(otherwise)],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    /// The statement's own expressions, without those of the blocks in it.
    pub(crate) fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::For(Loop { range, origin, .. }) => {
                vec![&mut range.first, &mut range.last, origin]
            }
            Self::If { condition, .. } => vec![condition],
            Self::Store(Store {
                writes, predicate, ..
            }) => writes
                .iter_mut()
                .flat_map(|write| [&mut write.offset, &mut write.value])
                .chain(predicate)
                .collect(),
            Self::Allocate { size, .. } => vec![size],
            Self::Prefetch { offset, sides, .. } => {
                sides.iter_mut().flatten().chain([offset]).collect()
            }
            Self::Fail { values: list, .. }
            | Self::Call {
                arguments: list, ..
            } => list.iter_mut().collect(),
            Self::Free(_) | Self::Produce { .. } | Self::Launch(_) | Self::Barrier => Vec::new(),
        }
    }

    pub(crate) fn exprs(&self) -> Vec<Expr> {
        match self {
            Self::For(each) => vec![each.range.first, each.range.last],
            Self::If { condition, .. } => vec![*condition],
            Self::Free(_) | Self::Produce { .. } | Self::Launch(_) | Self::Barrier => Vec::new(),
            Self::Store(store) => store
                .writes
                .iter()
                .flat_map(|write| [write.offset, write.value])
                .chain(store.predicate)
                .collect(),
            Self::Allocate { size, .. } => vec![*size],
            Self::Prefetch { offset, sides, .. } => [sides.as_flattened(), &[*offset]].concat(),
            Self::Fail { values: list, .. }
            | Self::Call {
                arguments: list, ..
            } => list.clone(),
        }
    }

    fn region_mut(&mut self) -> &mut [Interval] {
        match self {
            Self::Allocate { region, .. } | Self::Produce { region, .. } => region,
            _ => &mut [],
        }
    }
}

/// Visits every statement, outer ones first.
pub(crate) fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().for_each(|inner| grow(|| walk(inner, visit)));
    }
}

/// Every node of every expression in `block`, once each.
pub(crate) fn all_exprs(algebra: &Algebra, block: &[Stmt]) -> Vec<Expr> {
    let mut roots = Vec::new();
    walk(block, &mut |stmt| roots.extend(stmt.exprs()));
    algebra.nodes_of(&roots)
}

/// Rewrites every expression, and drops the branches and loops that this decides.
pub(crate) fn rewrite_block(
    algebra: &mut Algebra,
    block: Block,
    rewrite: &mut impl Rewrite,
) -> Block {
    let mut result = Vec::with_capacity(block.len());
    for mut stmt in block {
        for expr in stmt.exprs_mut() {
            *expr = rewrite.apply(algebra, *expr);
        }
        for interval in stmt.region_mut() {
            *interval = Interval {
                first: rewrite.apply(algebra, interval.first),
                last: rewrite.apply(algebra, interval.last),
            };
        }
        for inner in stmt.blocks_mut() {
            *inner = grow(|| rewrite_block(algebra, std::mem::take(inner), rewrite));
        }
        match stmt {
            Stmt::If {
                condition,
                then,
                otherwise,
            } => result.extend(Stmt::choose(algebra, condition, then, otherwise)),
            Stmt::For(each) => result.extend(each.simplified(algebra)),
            Stmt::Store(Store {
                predicate: Some(predicate),
                ..
            }) if algebra.as_bool(predicate) == Some(false) => {}
            _ => result.push(stmt),
        }
    }
    result
}

pub(crate) fn substitute(algebra: &mut Algebra, block: Block, var: Var, value: Expr) -> Block {
    let mut substitution = Substitution::of_variable(algebra, var, value);
    rewrite_block(algebra, block, &mut substitution)
}

impl Loop {
    /// The loop, or its body if it runs once, or nothing.
    pub(crate) fn simplified(self, algebra: &mut Algebra) -> Block {
        let runs = algebra.is_occupied(self.range);
        if self.body.is_empty() || algebra.as_bool(runs) == Some(false) {
            return Vec::new();
        }
        let is_launch = matches!(self.kind, LoopKind::GpuBlock | LoopKind::GpuThread);
        if self.range.first == self.range.last && !is_launch {
            return substitute(algebra, self.body, self.counter, self.range.first);
        }
        vec![Stmt::For(self)]
    }

    /// Whether its iterations become lanes or copies, and so need a constant count.
    pub(crate) fn is_expanded(&self) -> bool {
        matches!(self.kind, LoopKind::Vectorized | LoopKind::Unrolled)
    }

    pub(crate) fn constant_size(&self, algebra: &mut Algebra) -> Option<i64> {
        let size = algebra.size(self.range);
        algebra.as_index(size)
    }
}
