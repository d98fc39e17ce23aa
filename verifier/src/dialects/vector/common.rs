//! What the dialect's ops share: type constraints, shapes, and the simplest rules.

use std::fmt::{self, Display};

use crate::diag::{Places, Span};
use crate::ir::constraints::*;
use crate::ir::*;

/// A function with these arguments around these lines, for a diagnostic's examples.
macro_rules! example {
    ([$($argument:expr),*] $($body:expr),*) => {
        concat!("func.func @f(", $($argument,)* ") {\n  ", $($body,)* "\n  return\n}")
    };
}
pub(super) use example;

/// A constraint on vectors, for which the custom parser refuses every other kind of type.
pub(super) const fn vectors(summary: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    types(summary, accepts).of_class(Type::is_vector)
}

fn has_dimensions(ty: Type) -> bool {
    ty.is_vector() && ty.rank() > 0
}

pub(super) fn is_row(ty: Type) -> bool {
    ty.is_vector() && ty.rank() == 1
}

pub(crate) const RANKED_VECTOR: TypeConstraint =
    vectors("vector of any type values", has_dimensions);
/// MLIR 15 lets only a few ops take a 0-D vector.
pub(super) const RANKED_IN_15: TypeConstraint = VECTOR.except(&[(UNTIL_15, RANKED_VECTOR)]);
pub(super) const FIXED_VECTOR: TypeConstraint =
    vectors("fixed-length vector of any type values", |ty| {
        ty.is_vector() && !ty.is_scalable()
    });
// MLIR's summary really is blank before "of ranks".
pub(super) const ROW: TypeConstraint = vectors(" of ranks 1", is_row);
pub(super) const MASK: TypeConstraint = vectors("vector of 1-bit signless integer values", |ty| {
    has_dimensions(ty) && ty.element() == Type::I1
});
pub(super) const SHAPED: TypeConstraint =
    types("shaped of any type values", Type::is_shaped).of_class(Type::is_shaped);

fn is_list_of(attr: &Attr, ty: Type) -> bool {
    attr.as_array()
        .is_some_and(|items| items.iter().all(|item| is_integer_of(item, ty)))
}

pub(crate) const I64_LIST: AttrConstraint = attributes(
    "64-bit integer array attribute",
    |attr| is_list_of(attr, Type::I64),
    AttrSyntax::Plain,
)
.of_class(is_array);
pub(super) const BOOL_LIST: AttrConstraint = attributes(
    "1-bit boolean array attribute",
    |attr| is_list_of(attr, Type::I1),
    AttrSyntax::Plain,
)
.of_class(is_array);

/// The numbers in `array<i64: 1, 2>` or in `[1, 2]`.
pub fn integers(attr: &Attr) -> Vec<i64> {
    match attr.as_array() {
        Some(items) => items.iter().filter_map(Attr::as_integer).collect(),
        None => attr.as_dense_array().unwrap_or_default().to_vec(),
    }
}

/// One dimension of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Dimension {
    pub size: i64,
    pub scalable: bool,
}

impl Dimension {
    pub(super) const fn fixed(size: i64) -> Self {
        Self {
            size,
            scalable: false,
        }
    }
}

impl Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.scalable {
            write!(f, "[{}]", self.size)
        } else {
            write!(f, "{}", self.size)
        }
    }
}

pub(super) fn dimensions(ty: Type) -> Vec<Dimension> {
    let pairs = ty.shape().iter().zip(ty.scalable());
    pairs
        .map(|(&size, &scalable)| Dimension { size, scalable })
        .collect()
}

pub(super) fn vector_of(dimensions: &[Dimension], element: Type) -> Type {
    let (shape, scalable) = dimensions
        .iter()
        .map(|dimension| (dimension.size, dimension.scalable))
        .unzip();
    Type::new(TypeKind::Vector {
        shape,
        scalable,
        element,
    })
}

/// The bare element when no dimension is left.
pub(super) fn vector_or_scalar(dimensions: &[Dimension], element: Type) -> Type {
    if dimensions.is_empty() {
        element
    } else {
        vector_of(dimensions, element)
    }
}

/// MLIR 15 forgets which dimensions are scalable when it works one type out from another.
pub(super) fn as_inferred_in(version: Version, ty: Type) -> Type {
    if UNTIL_15.contains(version) && ty.is_scalable() {
        Type::vector(ty.shape(), ty.element())
    } else {
        ty
    }
}

/// The rank of a vector, and 0 for every other type.
pub(super) fn vector_rank(ty: Type) -> usize {
    ty.scalable().len()
}

/// A type's size under MLIR's default data layout.
pub(super) fn width(ty: Type) -> i128 {
    match *ty.kind() {
        TypeKind::Complex(part) => 2 * width(part),
        _ => ty.bits().unwrap_or(64).into(),
    }
}

/// The bits in the last dimension of a vector.
pub(super) fn row_width(ty: Type) -> i128 {
    i128::from(ty.shape().last().copied().unwrap_or(1)) * width(ty.element())
}

/// A value in a diagnostic: it prints as its type, and a label points at where the op uses it.
#[derive(Clone, Copy)]
pub(crate) struct Typed {
    pub ty: Type,
    span: Span,
}

pub(super) fn typed<'m>(op: impl Into<Op<'m>>, value: Value) -> Typed {
    let op = op.into();
    Typed {
        ty: op.ty(value),
        span: op.use_span(value),
    }
}

impl std::ops::Deref for Typed {
    type Target = Type;
    fn deref(&self) -> &Type {
        &self.ty
    }
}

impl Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.ty.fmt(f)
    }
}

impl Places for Typed {
    fn spans(&self) -> &[Span] {
        std::slice::from_ref(&self.span)
    }
}

/// Requires that two values have one element type; `summary` is how MLIR says so.
pub(super) fn same_element(op: Op, first: Value, second: Value, summary: &'static str) -> Check {
    let (first, second) = (typed(op, first), typed(op, second));
    require(first.element() == second.element(), || ElementsDiffer {
        at: op.span(),
        summary,
        first,
        second,
        wanted: first.element(),
    })
}

/// The rule that an operand, by its number, has the element type of the result.
pub(super) fn keeps_element(operand: usize, summary: &'static str) -> impl Fn(Op) -> Check {
    move |op| same_element(op, op.operands()[operand], op.result(), summary)
}

pub(super) fn keeps_source_element(op: Op) -> Check {
    keeps_element(0, "source operand and result have same element type")(op)
}

pub(super) fn keeps_operand_element(op: Op) -> Check {
    keeps_element(0, "operand and result have same element type")(op)
}

pub(super) fn keeps_both_elements(op: Op) -> Check {
    keeps_element(0, "lhs operand and result have same element type")(op)?;
    keeps_element(1, "rhs operand and result have same element type")(op)
}

/// The rule that an operand, by its number, has the type of the result if it is there. MLIR checks
/// this after the elements, which is too late for a relation.
pub(super) fn keeps_type(operand: usize, summary: &'static str) -> impl Fn(Op) -> Check {
    move |op| match (op.operands().get(operand), op.ty(op.result())) {
        (Some(&value), result) if op.ty(value) != result => fail(TypesDiffer {
            at: op.span(),
            summary,
            operand: typed(op, value),
            result,
        }),
        _ => Ok(()),
    }
}

/// The second operand has the type of the result, which was called `res` until MLIR 22.
pub(super) fn result_is_destination(op: Op) -> Check {
    let summary = match op.is_in(SINCE_22) {
        true => "all of {dest, result} have same type",
        false => "all of {dest, res} have same type",
    };
    keeps_type(1, summary)(op)
}

/// Requires one index for each dimension of `base`.
pub(super) fn index_count(op: Op) -> Check {
    let field = if op.def().operands.iter().any(|field| field.name == "base") {
        "base"
    } else {
        "source"
    };
    let base = typed(op, op.operands_named(field)[0]);
    let (rank, count) = (base.rank(), op.operands_named("indices").len());
    require(!base.is_ranked() || rank == count, || IndexCount {
        at: op.span(),
        base,
        rank,
        count,
    })
}

crate::diagnostics! {
    /// Most vector ops move lanes about or combine them, and none of those converts a lane. Convert
    /// before or after, with an `arith` cast.
    error V0001 ElementsDiffer { at: Span, summary: &'static str, first: Typed, second: Typed, wanted: Type }
        message "op failed to verify that {summary}"
        at at
        label first "this is `{first}`"
        label second "this is `{second}`"
        help "`{second}` should have elements of type `{wanted}`"
        wrong (example!(["%x: f32"] "%r = vector.broadcast %x : f32 to vector<4xf64>"))
        right (example!(["%x: f32"] "%r = vector.broadcast %x : f32 to vector<4xf32>"))

    /// The result is the accumulator or the destination with new contents, so it has the same type.
    error V0002 TypesDiffer { at: Span, summary: &'static str, operand: Typed, result: Type }
        message "op failed to verify that {summary}"
        at at "the result is `{result}`"
        label operand "this is `{operand}`"
        wrong (example!(["%v: vector<4xf32>, %acc: f64"] "%r = \"vector.reduction\"(%v, %acc) <{kind = #vector.kind<add>}> : (vector<4xf32>, f64) -> f32"))
        right (example!(["%v: vector<4xf32>, %acc: f32"] "%r = \"vector.reduction\"(%v, %acc) <{kind = #vector.kind<add>}> : (vector<4xf32>, f32) -> f32"))

    /// The indices name the first element that is accessed, so there is one for each dimension of
    /// the memref or tensor, whatever the rank of the vector.
    error V0003 IndexCount { at: Span, base: Typed, rank: usize, count: usize }
        message "op requires {rank} indices"
        at at "has {count}"
        label base "`{base}` has rank {rank}"
        wrong (example!(["%m: memref<8x8xf32>, %i: index"] "%r = vector.load %m[%i] : memref<8x8xf32>, vector<4xf32>"))
        right (example!(["%m: memref<8x8xf32>, %i: index"] "%r = vector.load %m[%i, %i] : memref<8x8xf32>, vector<4xf32>"))
}
