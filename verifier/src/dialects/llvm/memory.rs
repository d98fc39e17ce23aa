//! Stack slots, and reading and writing through pointers.

use super::attributes::*;
use super::types::*;
use crate::diag::Span;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{Attr, AttrConstraint, Check, Op, Parser, Printer, Type, TypeConstraint, require};

const NOT_ATOMIC_BY_DEFAULT: AttrConstraint = defaulted(ORDERING_ATTR, || ORDERING.attribute(0));
const UPDATABLE: TypeConstraint = types(
    "floating point LLVM type or LLVM pointer type or signless integer or LLVM dialect-compatible fixed-length vector type",
    |ty| {
        is_float(ty)
            || is_pointer(ty)
            || ty.is_signless_integer()
            || is_vector(ty) && !ty.is_scalable()
    },
);

crate::ops! {
    in super::DIALECT, after super::globals::CODES;

    /// Room on the stack for `arraySize` values of `elem_type`.
    Alloca = "llvm.alloca" {
        operands { arraySize: One(INTEGER) }
        results { res: One(POINTER) }
        properties { alignment: Optional(I64_ATTR), elem_type: One(TYPE_ATTR), inalloca: Optional(UNIT_ATTR) }
        format ("(`inalloca` $inalloca^)? $arraySize `x` $elem_type `` custom<Alloca>()")
    }

    /// The value at an address.
    Load = "llvm.load" {
        operands { addr: One(POINTER) }
        results { res: One(SIZED) }
        properties {
            alignment: Optional(I64_ATTR), volatile_: Optional(UNIT_ATTR), nontemporal: Optional(UNIT_ATTR),
            invariant: Optional(UNIT_ATTR), invariantGroup: Optional(UNIT_ATTR),
            ordering: One(NOT_ATOMIC_BY_DEFAULT), syncscope: Optional(STRING_ATTR),
        }
        format ("(`volatile` $volatile_^)? $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
                 (`invariant` $invariant^)? (`invariant_group` $invariantGroup^)? attr-dict `:` type($addr) `->` type($res)")
        rules [access_suits_ordering]
    }

    /// Puts a value at an address.
    Store = "llvm.store" {
        operands { value: One(SIZED), addr: One(POINTER) }
        properties {
            alignment: Optional(I64_ATTR), volatile_: Optional(UNIT_ATTR), nontemporal: Optional(UNIT_ATTR),
            invariantGroup: Optional(UNIT_ATTR), ordering: One(NOT_ATOMIC_BY_DEFAULT), syncscope: Optional(STRING_ATTR),
        }
        format ("(`volatile` $volatile_^)? $value `,` $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
                 (`invariant_group` $invariantGroup^)? attr-dict `:` type($value) `,` type($addr)")
        rules [access_suits_ordering]
    }

    /// Combines the value at an address with `val` atomically, and gives the old one.
    AtomicRmw = "llvm.atomicrmw" {
        operands { ptr: One(POINTER), val: One(UPDATABLE) }
        results { res: One(UPDATABLE) }
        properties {
            bin_op: One(enumeration!(ATOMIC_OPERATION, "llvm.atomicrmw binary operations")), ordering: One(ORDERING_ATTR),
            syncscope: Optional(STRING_ATTR), alignment: Optional(I64_ATTR), volatile_: Optional(UNIT_ATTR),
        }
        format ("(`volatile` $volatile_^)? $bin_op $ptr `,` $val (`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict `:` type($ptr) `,` type($val)")
        relations { res = same(val) "result #0 and operand #1 have the same type" }
        rules [operation_suits_type, is_ordered]
    }
}

fn can_be_atomic(ty: Type) -> bool {
    is_pointer(ty)
        || (ty.is_integer() || is_float(ty))
            && ty
                .bits()
                .is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
}

fn access_suits_ordering(op: Op<'_>) -> Check {
    let (at, is_load) = (op.span(), op.is(Load::DEF));
    let ty = op.ty(if is_load {
        op.result()
    } else {
        op.operands()[0]
    });
    let Some(ordering) =
        case_of(op, "ordering", &ORDERING).filter(|&ordering| ordering != "not_atomic")
    else {
        return require(op.attribute("syncscope").is_none(), || ScopeWithoutAtomic {
            at,
        });
    };
    require(can_be_atomic(ty), || AtomicAccessType { at, ty })?;
    let (wrong, right) = if is_load {
        ("release", "acquire")
    } else {
        ("acquire", "release")
    };
    require(ordering != wrong && ordering != "acq_rel", || {
        AccessOrdering {
            at,
            ordering,
            right,
        }
    })?;
    require(op.attribute("alignment").is_some(), || AtomicAlignment {
        at,
        bytes: ty.bits().unwrap_or(64) / 8,
    })
}

fn operation_suits_type(op: AtomicRmw<'_>) -> Check {
    let ty = op.ty(op.val());
    let (suits, problem) = match ATOMIC_OPERATION.case_in(op.bin_op()).unwrap_or_default() {
        "xchg" => (
            can_be_atomic(ty),
            "unexpected LLVM IR type for 'xchg' bin_op",
        ),
        "fadd" | "fsub" | "fmax" | "fmin" if ty.is_vector() => (
            is_float(ty.element()),
            "expected LLVM IR floating point type for vector element",
        ),
        "fadd" | "fsub" | "fmax" | "fmin" => (is_float(ty), "expected LLVM IR floating point type"),
        _ => (
            ty.is_integer() && matches!(ty.bits(), Some(8 | 16 | 32 | 64)),
            "expected LLVM IR integer type",
        ),
    };
    require(suits, || UpdatedType {
        at: op.span(),
        value: op.operand_span(1),
        problem,
        ty,
    })
}

fn is_ordered(op: AtomicRmw<'_>) -> Check {
    require(
        ORDERING.value_in(op.ordering()) >= ORDERING.value_of("monotonic"),
        || UpdateUnordered { at: op.span() },
    )
}

pub(super) fn parse_alloca(parser: &mut Parser, _: &[&'static str]) -> Check {
    parser.attr_dict()?;
    if parser.get("alignment").and_then(Attr::as_integer) == Some(0) {
        parser.remove("alignment");
    }
    parser.expect(":")?;
    let at = parser.span();
    let Some((&[count], &[result])) = parser.ty()?.signature() else {
        return parser.fail(AllocaSignature { at });
    };
    parser.set_type("arraySize", count);
    parser.set_type("res", result);
    Ok(())
}

pub(super) fn print_alloca(printer: &mut Printer, op: Op<'_>, _: &[&'static str]) {
    printer.attr_dict(op, &["elem_type", "inalloca"]);
    printer.show(format_args!(
        " : ({}) -> {}",
        op.ty(op.operands()[0]),
        op.ty(op.result())
    ));
}

crate::diagnostics! {
    /// A scope says which threads an atomic access is ordered with, and means nothing to a plain one.
    error D0920 ScopeWithoutAtomic { at: Span }
        message "op expected syncscope to be null for non-atomic access"
        at at
        help "remove `syncscope`, or make the access `atomic`"
        wrong (in_function!(r#"%v = llvm.load %p {syncscope = "agent"} : !llvm.ptr -> i32"#))
        right (in_function!("%v = llvm.load %p : !llvm.ptr -> i32"))

    /// An atomic access moves a pointer, or a number whose size is a power of two bytes.
    error D0921 AtomicAccessType { at: Span, ty: Type }
        message "op unsupported type '{ty}' for atomic access"
        at at
        help "use a type such as `i8`, `i32` or `f64`"
        wrong (in_function!("%v = llvm.load %p atomic monotonic {alignment = 1} : !llvm.ptr -> i1"))
        right (in_function!("%v = llvm.load %p atomic monotonic {alignment = 1} : !llvm.ptr -> i8"))

    /// A load has nothing to release, and a store nothing to acquire.
    error D0922 AccessOrdering { at: Span, ordering: &'static str, right: &'static str }
        message "op unsupported ordering '{ordering}'"
        at at
        help "use `{right}`, `monotonic` or `seq_cst`"
        wrong (in_function!("%v = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32"))
        right (in_function!("%v = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32"))

    /// Whether an access can be atomic depends on its alignment, so that must be stated.
    error D0923 AtomicAlignment { at: Span, bytes: u32 }
        message "op expected alignment for atomic access"
        at at
        help "add `{{alignment = {bytes}}}`"
        wrong (in_function!("%v = llvm.load %p atomic acquire : !llvm.ptr -> i32"))
        right (in_function!("%v = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32"))

    /// The operations that begin with `f` update floats, `xchg` takes any scalar of whole bytes, and
    /// the others update integers of 8, 16, 32 or 64 bits.
    error D0924 UpdatedType { at: Span, value: Span, problem: &'static str, ty: Type }
        message "op {problem}"
        at at
        label value "has type `{ty}`"
        help "floats have `fadd`, `fsub`, `fmax` and `fmin`; the rest are for `i8` to `i64`"
        wrong (in_function!("%old = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr, f32"))
        right (in_function!("%old = llvm.atomicrmw fadd %p, %x monotonic : !llvm.ptr, f32"))

    /// All threads agree on the order of the updates of one address, which is what `monotonic` says.
    error D0925 UpdateUnordered { at: Span }
        message "op expected at least 'monotonic' ordering"
        at at
        help "write `monotonic`"
        wrong (in_function!("%old = llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32"))
        right (in_function!("%old = llvm.atomicrmw add %p, %i monotonic : !llvm.ptr, i32"))

    /// The type of `llvm.alloca` goes from the count to the pointer.
    error D0926 AllocaSignature { at: Span }
        message "expected trailing function type with one argument and one result"
        at at
        help "write something like `(i32) -> !llvm.ptr`"
        wrong (in_function!("%slot = llvm.alloca %i x f32 : !llvm.ptr"))
        right (in_function!("%slot = llvm.alloca %i x f32 : (i32) -> !llvm.ptr"))
}
