//! The `memref` dialect: buffers.

/// Puts an example in a function that has some values to use.
macro_rules! example {
    ($body:literal) => {
        concat!(
            "func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {\n  ",
            $body,
            "\n  return\n}"
        )
    };
}

mod access;
mod allocate;
mod casts;
mod globals;
mod reshape;
mod transfer;
mod views;

use std::borrow::Cow;

pub use self::access::{
    AtomicRmw, AtomicYield, Dim, GenericAtomicRmw, Load, Prefetch, Rank, Store,
};
pub(super) use self::access::{LOCALITY, PREFETCH};
pub use self::allocate::{
    Alloc, Alloca, AllocaScope, AllocaScopeReturn, AssumeAlignment, Dealloc, DistinctObjects,
    Realloc,
};
pub use self::casts::{
    Cast, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, MemorySpaceCast, ReinterpretCast,
};
pub use self::globals::{GetGlobal, Global};
pub(super) use self::reshape::GROUPS;
pub use self::reshape::{CollapseShape, ExpandShape, Reshape};
pub use self::transfer::{CopyOp, DmaStart, DmaWait};
pub use self::views::{SubView, Transpose, View};
pub(super) use self::views::{check_bounds, check_lists, drops_units};
use crate::dialects::arith;
use crate::ir::constraints::{MEMREF, is_ranked_memref, types};
use crate::ir::{
    Attr, AttrKind, DYNAMIC, Dialect, Op, Parser, SINCE_22, Type, TypeConstraint, TypeKind,
    UNTIL_15,
};

pub(super) const LAST_CODES: crate::ir::OpCodes = transfer::CODES;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        allocate::OPS,
        access::OPS,
        casts::OPS,
        views::OPS,
        reshape::OPS,
        globals::OPS,
        transfer::OPS,
    ],
    directives: &[
        super::shared::INDEX_LIST,
        allocate::SCOPE,
        allocate::SAME_TYPES,
        access::ATOMIC_BODY,
        access::PREFETCH,
        views::TRANSPOSE,
        globals::INITIAL_VALUE,
        transfer::DMA_START,
    ],
    catalogue: &[
        allocate::CATALOGUE,
        access::CATALOGUE,
        casts::CATALOGUE,
        views::CATALOGUE,
        reshape::CATALOGUE,
        globals::CATALOGUE,
        transfer::CATALOGUE,
    ],
    result_name: Some(result_name),
    upgrade: Some(upgrade),
    downgrade: Some(downgrade),
    needs_generic_form: Some(|op| op.is(DmaStart::DEF) && op.attributes().next().is_some()),
    ..Dialect::named("memref")
};

/// A constraint on ranked memrefs, which the custom parser insists on.
const fn memrefs(summary: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint {
        class: MEMREF.class,
        ..types(summary, accepts)
    }
}

const STRIDED: TypeConstraint = memrefs("strided memref of any type values", |ty| {
    ty.strides_and_offset().is_some()
});

fn is_row(ty: Type) -> bool {
    is_ranked_memref(ty) && ty.rank() == 1
}

fn upgrade(parser: &mut Parser) {
    super::shared::upgrade_slice(parser);
    if parser.op_def() == AtomicRmw::DEF
        && parser.is_in(SINCE_22)
        && let Some(kind) = parser.get("kind")
    {
        parser.set("kind", arith::atomic_kind_from_22(kind));
    }
}

fn downgrade<'m>(op: Op<'m>, name: &'m str, value: &Attr) -> Option<(&'m str, Attr)> {
    match op.is(AtomicRmw::DEF) && op.is_in(SINCE_22) {
        true => Some((name, arith::atomic_kind_for_22(value))),
        false => super::shared::downgrade_slice(op, name, value),
    }
}

fn result_name(op: Op, index: usize) -> Option<Cow<'static, str>> {
    let name = match &op.def().name["memref.".len()..] {
        _ if op.is_in(UNTIL_15) => return None,
        "extract_aligned_pointer_as_index" => "intptr",
        "memory_space_cast" => "memspacecast",
        "assume_alignment" => "assume_align",
        "extract_strided_metadata" => match index {
            0 => "base_buffer",
            1 => "offset",
            2 => "sizes",
            _ if index == op.results().len() / 2 + 1 => "strides",
            _ => return None,
        },
        name @ ("alloc" | "alloca" | "cast" | "collapse_shape" | "dim" | "expand_shape") => name,
        name @ ("reinterpret_cast" | "reshape" | "subview" | "transpose" | "view") => name,
        _ => return None,
    };
    Some(name.into())
}

/// `None` is the identity.
fn layout(ty: Type) -> Option<&'static Attr> {
    if let TypeKind::MemRef { layout, .. } = ty.kind() {
        layout.as_ref()
    } else {
        None
    }
}

/// Whether the layout is the identity map, as `strided<[1]>` is too.
fn is_dense(ty: Type) -> bool {
    layout(ty).is_none_or(|layout| match layout.kind() {
        AttrKind::Strided { strides, offset } => *strides == [1] && *offset == 0,
        AttrKind::AffineMap(map) => map.is_identity(),
        _ => false,
    })
}

fn space(ty: Type) -> Option<&'static Attr> {
    if let TypeKind::MemRef { space, .. } = ty.kind() {
        space.as_ref()
    } else {
        None
    }
}

/// A memref with the element and the space of `source`.
fn derived(source: Type, shape: &[i64], strided: Option<(Vec<i64>, i64)>) -> Type {
    Type::new(TypeKind::MemRef {
        shape: Some(shape.to_vec()),
        element: source.element(),
        layout: strided.map(|(strides, offset)| Attr::new(AttrKind::Strided { strides, offset })),
        space: space(source).cloned(),
    })
}

pub(super) fn dynamic_count(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// The product of two numbers that may be dynamic.
fn product(a: i64, b: i64) -> i64 {
    if a != 0 && b != 0 && (a == DYNAMIC || b == DYNAMIC) {
        DYNAMIC
    } else {
        a.wrapping_mul(b)
    }
}

pub(super) fn numbers<'m>(op: Op<'m>, name: &str) -> &'m [i64] {
    op.attribute(name)
        .and_then(Attr::as_dense_array)
        .unwrap_or_default()
}
