//! The typed pipeline: what the checker produces, and what the scheduler and the reference
//! evaluator consume.
//!
//! Everything known at compile time is gone: constants are folded, helper functions and `for`
//! loops are expanded, and each member of an indexed func is a func of its own.

mod build;
pub(crate) mod directive;
mod evaluate;
mod expr;
mod print;
mod walk;

pub(crate) use build::Builder;
pub(crate) use directive::Schedule;
pub(crate) use expr::{Edge, Expr, ExprKind, Reduction};
use sylvite_verifier::diag::Span;

pub(crate) use crate::abi::MAX_RANK;
pub(crate) use crate::scalar::{BinaryOp, MathFn, Scalar, ScalarType, UnaryOp};

/// Declares a handle, and lets the pipeline be indexed by it.
macro_rules! handles {
    ($($id:ident => $field:ident: $item:ty),* $(,)?) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(pub u32);

        impl $id {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Pipeline {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

handles! {
    BufferId => buffers: Buffer,
    ParamId => params: Param,
    FuncId => funcs: Func,
    DomainId => domains: Domain,
    ExternId => externs: ExternFunction,
    ExprId => exprs: Expr,
}

/// A name as the user wrote it, such as `rows`, `p.x` or `level[3]`.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

/// One checked pipeline.
#[derive(Clone, Debug)]
pub(crate) struct Pipeline {
    pub name: Name,
    pub fast_math: bool,
    /// Inputs and outputs, in the order of their declarations.
    pub buffers: Vec<Buffer>,
    pub params: Vec<Param>,
    /// The checker lists producers before their consumers.
    pub funcs: Vec<Func>,
    pub domains: Vec<Domain>,
    pub externs: Vec<ExternFunction>,
    pub preconditions: Vec<Precondition>,
    /// Operands come before their users, and may be shared.
    pub exprs: Vec<Expr>,
    pub schedules: Vec<Schedule>,
}

/// The name of a dimension that the user did not name, such as those of an input.
pub(crate) fn implicit_variable(dimension: usize) -> String {
    ["x", "y", "c", "n"]
        .get(dimension)
        .map_or_else(|| format!("v{dimension}"), |name| (*name).to_owned())
}

impl Pipeline {
    pub(crate) fn named(name: Name) -> Self {
        Self {
            name,
            fast_math: false,
            buffers: Vec::new(),
            params: Vec::new(),
            funcs: Vec::new(),
            domains: Vec::new(),
            externs: Vec::new(),
            preconditions: Vec::new(),
            exprs: Vec::new(),
            schedules: Vec::new(),
        }
    }

    pub(crate) fn func_ids(&self) -> impl DoubleEndedIterator<Item = FuncId> + use<> {
        (0..self.funcs.len() as u32).map(FuncId)
    }

    pub(crate) fn buffer_ids(&self) -> impl Iterator<Item = BufferId> + use<> {
        (0..self.buffers.len() as u32).map(BufferId)
    }
}

/// An array that the caller owns. Its coordinates start at 0.
#[derive(Clone, Debug)]
pub(crate) struct Buffer {
    pub name: Name,
    pub is_output: bool,
    pub element: ScalarType,
    /// Innermost first.
    pub dimensions: Vec<Dimension>,
    /// The promised alignment of the first element, in bytes.
    pub alignment: Option<(u32, Span)>,
}

impl Buffer {
    /// In bytes, and 1 if nothing is promised.
    pub(crate) fn aligned_to(&self) -> usize {
        self.alignment.map_or(1, |(bytes, _)| bytes as usize)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Dimension {
    pub extent: Extent,
    pub stride: Stride,
    /// The size of an extent that is not constant, as far as the user has estimated it.
    pub estimate: Option<i32>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Extent {
    /// A new name, read with [`ExprKind::Extent`].
    Binds(String),
    /// An `i32` expression of constants, params and bound extents.
    Equals(ExprId),
}

/// The distance between neighbours, in elements.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stride {
    /// 1 in the innermost dimension, and anything in the others.
    Default,
    Any,
    Equals(ExprId),
}

/// A scalar that the caller supplies at run time.
#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: Name,
    pub ty: ScalarType,
    pub default: Option<Scalar>,
    /// Inclusive limits, checked on entry.
    pub range: Option<(Scalar, Scalar)>,
}

/// A condition on params and extents, checked on entry.
#[derive(Clone, Debug)]
pub(crate) struct Precondition {
    pub condition: ExprId,
    pub message: String,
}

/// A box of points that an update or a reduction visits, first axis fastest.
#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub name: Name,
    pub axes: Vec<Axis>,
}

/// `start..end`, both `i32` expressions of constants, params and extents.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// The loop's name in a schedule: `p.x`, or `k` in a domain of one dimension.
    pub name: Name,
    pub start: ExprId,
    pub end: ExprId,
}

/// A function from `i32` coordinates to a value or a tuple.
#[derive(Clone, Debug)]
pub(crate) struct Func {
    pub name: Name,
    pub variables: Vec<Name>,
    /// One type for each element of the tuple.
    pub types: Vec<ScalarType>,
    /// One buffer for each element if this is an output, else none.
    pub outputs: Vec<BufferId>,
    pub body: Body,
}

/// One definition of a func: 0 is the pure one, or the call of an extern stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StageId {
    pub func: FuncId,
    pub index: usize,
}

impl StageId {
    pub(crate) fn first(func: FuncId) -> Self {
        Self { func, index: 0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    /// The pure definition, then its updates.
    Definitions(Vec<Definition>),
    Extern(ExternStage),
}

impl Body {
    /// Visits each expression that the body refers to directly.
    pub(crate) fn for_each_expr_mut(&mut self, mut visit: impl FnMut(&mut ExprId)) {
        match self {
            Self::Definitions(definitions) => {
                definitions
                    .iter_mut()
                    .flat_map(Definition::parts_mut)
                    .for_each(visit);
            }
            Self::Extern(stage) => {
                for argument in &mut stage.arguments {
                    match argument {
                        ExternArgument::Scalar(value) => visit(value),
                        ExternArgument::Array { window, .. } => window
                            .iter_mut()
                            .flat_map(|(first, last)| [first, last])
                            .for_each(&mut visit),
                    }
                }
            }
        }
    }
}

/// `f(coordinates) = values`, for every point of `domain` at which `predicate` holds.
///
/// `Variable(d)` may be used only if coordinate `d` is exactly `Variable(d)`, here and in every
/// call of `f` itself.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub coordinates: Vec<ExprId>,
    /// Empty for an output's pure definition that is `undef`. An update's `undef` becomes its predicate.
    pub values: Vec<ExprId>,
    /// The coordinates and the values of the further points of a `scatter`. All are evaluated
    /// before the first is written, and they have the variables in the same places.
    pub scattered: Vec<[Vec<ExprId>; 2]>,
    pub domain: Option<DomainId>,
    /// A pure definition has one only to skip points that are written again before they are read.
    pub predicate: Option<ExprId>,
    pub span: Span,
}

/// A func whose values a C function fills in: `int f(arguments..., one buffer for each element)`.
#[derive(Clone, Debug)]
pub(crate) struct ExternStage {
    pub symbol: Name,
    pub arguments: Vec<ExternArgument>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExternArgument {
    /// An expression of constants, params and extents.
    Scalar(ExprId),
    /// A buffer, of which the point `Variable(..)` needs the inclusive ranges in `window`.
    Array {
        source: Source,
        window: Vec<(ExprId, ExprId)>,
        span: Span,
    },
}

/// A pure C function of scalars.
#[derive(Clone, Debug)]
pub(crate) struct ExternFunction {
    pub name: Name,
    pub parameters: Vec<ScalarType>,
    pub result: ScalarType,
}

/// Something that can be read at coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Source {
    Input(BufferId),
    Func(FuncId),
}
