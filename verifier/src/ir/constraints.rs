//! The constraints on types and attributes that many ops share, in MLIR's words.

use super::{Attr, AttrConstraint, AttrKind, AttrSyntax, Type, TypeConstraint, TypeKind};

/// A constraint on types.
pub const fn types(summary: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint {
        summary,
        accepts,
        only: None,
        class: None,
        is_interface: false,
        exceptions: &[],
    }
}

/// The scalar in a vector or tensor, or the type itself.
pub fn lane(ty: Type) -> Type {
    if ty.is_memref() { ty } else { ty.element() }
}

/// Any type.
pub const ANY: TypeConstraint = types("any type", |_| true);
/// `index`.
pub const INDEX: TypeConstraint = TypeConstraint {
    only: Some(Type::INDEX),
    ..types("index", Type::is_index)
};
/// `i1`.
pub const I1: TypeConstraint = TypeConstraint {
    only: Some(Type::I1),
    ..types("1-bit signless integer", |ty| ty == Type::I1)
};
/// A signless integer or `index`.
pub const INTEGER_OR_INDEX: TypeConstraint = types("signless integer or index", |ty| {
    ty.is_signless_integer() || ty.is_index()
});
/// `i1`, or a vector or tensor of it.
pub const BOOL_LIKE: TypeConstraint = types("bool-like", |ty| lane(ty) == Type::I1);
/// A signless integer or `index`, or a vector or tensor of one.
pub const INTEGER_LIKE: TypeConstraint = types("signless-integer-like", |ty| {
    lane(ty).is_signless_integer() || lane(ty).is_index()
});
/// A signless integer, or a vector or tensor of one.
pub const FIXED_WIDTH_INTEGER_LIKE: TypeConstraint =
    types("signless-fixed-width-integer-like", |ty| {
        lane(ty).is_signless_integer()
    });
/// A float, or a vector or tensor of one.
pub const FLOAT_LIKE: TypeConstraint = types("floating-point-like", |ty| lane(ty).is_float());
/// A vector of any rank.
pub const VECTOR: TypeConstraint =
    types("vector of any type values", Type::is_vector).of_class(Type::is_vector);
/// A function type.
pub const FUNCTION: TypeConstraint = types("function type", is_function).of_class(is_function);
/// A ranked tensor.
pub const RANKED_TENSOR: TypeConstraint =
    types("ranked tensor of any type values", is_ranked_tensor).of_class(is_ranked_tensor);
/// A ranked memref.
pub const MEMREF: TypeConstraint =
    types("memref of any type values", is_ranked_memref).of_class(is_ranked_memref);
/// A ranked or unranked memref.
pub const ANY_MEMREF: TypeConstraint = types(
    "ranked or unranked memref of any type values",
    Type::is_memref,
)
.of_class(Type::is_memref);

fn is_function(ty: Type) -> bool {
    ty.signature().is_some()
}

pub(crate) fn is_ranked_tensor(ty: Type) -> bool {
    ty.is_tensor() && ty.is_ranked()
}

pub(crate) fn is_ranked_memref(ty: Type) -> bool {
    ty.is_memref() && ty.is_ranked()
}

pub(crate) fn is_array(attr: &Attr) -> bool {
    attr.as_array().is_some()
}

fn is_type(attr: &Attr) -> bool {
    attr.as_type().is_some()
}

/// A constraint on attributes.
pub const fn attributes(
    summary: &'static str,
    accepts: fn(&Attr) -> bool,
    syntax: AttrSyntax,
) -> AttrConstraint {
    AttrConstraint {
        summary,
        accepts,
        syntax,
        default: None,
        shows_default: true,
        is_required: false,
        class: None,
        exceptions: &[],
    }
}

/// The constraint of a property that has a default.
pub const fn defaulted(constraint: AttrConstraint, default: fn() -> Attr) -> AttrConstraint {
    AttrConstraint {
        default: Some(default),
        ..constraint
    }
}

pub(crate) fn is_integer_of(attr: &Attr, ty: Type) -> bool {
    matches!(*attr.kind(), AttrKind::Integer(_, own) if own == ty)
}

pub(crate) fn is_dense_array_of(attr: &Attr, ty: Type) -> bool {
    matches!(*attr.kind(), AttrKind::DenseArray(own, _) if own == ty)
}

fn is_string(attr: &Attr) -> bool {
    matches!(attr.kind(), AttrKind::String(_))
}

/// Any attribute.
pub const ANY_ATTR: AttrConstraint = attributes("any attribute", |_| true, AttrSyntax::Plain);
/// A flag that is there or not.
pub const UNIT_ATTR: AttrConstraint = attributes(
    "unit attribute",
    |attr| *attr.kind() == AttrKind::Unit,
    AttrSyntax::Unit,
);
/// `true` or `false`.
pub const BOOL_ATTR: AttrConstraint = attributes(
    "bool attribute",
    |attr| is_integer_of(attr, Type::I1),
    AttrSyntax::Plain,
);
/// An `i64`.
pub const I64_ATTR: AttrConstraint = attributes(
    "64-bit signless integer attribute",
    |attr| is_integer_of(attr, Type::I64),
    AttrSyntax::Number(Type::I64),
);
/// An `index`.
pub const INDEX_ATTR: AttrConstraint = attributes(
    "index attribute",
    |attr| is_integer_of(attr, Type::INDEX),
    AttrSyntax::Number(Type::INDEX),
);
/// An alignment in bytes.
pub const POWER_OF_TWO: AttrConstraint = attributes(
    "64-bit signless integer attribute whose value is positive and whose value is a power of two > 0",
    |attr| {
        let is_power = |bytes: i64| bytes > 0 && bytes.count_ones() == 1;
        is_integer_of(attr, Type::I64) && attr.as_integer().is_some_and(is_power)
    },
    AttrSyntax::Number(Type::I64),
);
/// An affine map.
pub const AFFINE_MAP: AttrConstraint = attributes(
    "AffineMap attribute",
    |attr| attr.as_affine_map().is_some(),
    AttrSyntax::Plain,
);
/// `array<i32: ..>`.
pub const I32_ARRAY: AttrConstraint = attributes(
    "i32 dense array attribute",
    |attr| is_dense_array_of(attr, Type::I32),
    AttrSyntax::DenseArray(Type::I32),
);
/// A string.
pub const STRING_ATTR: AttrConstraint =
    attributes("string attribute", is_string, AttrSyntax::String);
/// A string that a format writes as `@name`.
pub const SYMBOL_NAME: AttrConstraint =
    attributes("string attribute", is_string, AttrSyntax::SymbolName);
/// `@name`, without nested names.
pub const FLAT_SYMBOL: AttrConstraint = attributes(
    "flat symbol reference attribute",
    |attr| matches!(attr.kind(), AttrKind::Symbol(path) if path.len() == 1),
    AttrSyntax::Plain,
);
/// A constant.
pub const TYPED_ATTR: AttrConstraint = attributes(
    "TypedAttr instance",
    |attr| attr.ty().is_some() || is_string(attr),
    AttrSyntax::Plain,
);
/// A type.
pub const TYPE_ATTR: AttrConstraint = attributes("any type attribute", is_type, AttrSyntax::Plain);
/// A function type.
pub const FUNCTION_TYPE_ATTR: AttrConstraint = attributes(
    "type attribute of function type",
    |attr| {
        attr.as_type()
            .is_some_and(|ty| matches!(ty.kind(), TypeKind::Function { .. }))
    },
    AttrSyntax::Plain,
)
.of_class(is_type);
/// `array<i64: ..>`.
pub const I64_ARRAY: AttrConstraint = attributes(
    "i64 dense array attribute",
    |attr| is_dense_array_of(attr, Type::I64),
    AttrSyntax::DenseArray(Type::I64),
);

/// The constraint of an enumeration that is a `static`.
#[macro_export]
macro_rules! enumeration {
    ($def:ident, $summary:literal) => {
        $crate::ir::constraints::attributes(
            $summary,
            |attr| $def.value_in(attr).is_some(),
            $crate::ir::AttrSyntax::Enum(&$def),
        )
    };
}

/// For [`Relation`](super::Relation)s.
pub fn same(ty: Type) -> Type {
    ty
}

/// For relations: the element of a shaped type.
pub fn element_of(ty: Type) -> Type {
    ty.element()
}

/// For relations: `i1` in the same shape.
pub fn mask_of(ty: Type) -> Type {
    ty.with_element(Type::I1)
}
