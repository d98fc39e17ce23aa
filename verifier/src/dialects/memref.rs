//! The `memref` dialect: buffers.

use super::arith::ATOMIC_KIND;
use crate::enumeration;
use crate::ir::constraints::*;

pub(crate) static DIALECT: crate::ir::Dialect = crate::ir::Dialect {
    ops: &[OPS],
    ..crate::ir::Dialect::named("memref")
};

crate::ops! {
    /// Allocates on the heap.
    Alloc = "memref.alloc" {
        operands { dynamicSizes: Variadic(INDEX), symbolOperands: Variadic(INDEX) }
        results { memref: One(MEMREF) }
        properties { alignment: Optional(I64_ATTR) }
        traits [AttrSizedOperands]
        format ("`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")
    }

    /// Allocates until the enclosing allocation scope ends.
    Alloca = "memref.alloca" {
        operands { dynamicSizes: Variadic(INDEX), symbolOperands: Variadic(INDEX) }
        results { memref: One(MEMREF) }
        properties { alignment: Optional(I64_ATTR) }
        traits [AttrSizedOperands]
        format ("`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")
    }

    /// Frees what `memref.alloc` gave.
    Dealloc = "memref.dealloc" {
        operands { memref: One(ANY_MEMREF) }
        format ("$memref attr-dict `:` type($memref)")
    }

    /// Reads one element.
    Load = "memref.load" {
        operands { memref: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(ANY) }
        properties { nontemporal: Optional(BOOL_ATTR) }
        format ("$memref `[` $indices `]` attr-dict `:` type($memref)")
        relations { result = element_of(memref) "result type matches element type of 'memref'" }
    }

    /// Writes one element.
    Store = "memref.store" {
        operands { value: One(ANY), memref: One(MEMREF), indices: Variadic(INDEX) }
        properties { nontemporal: Optional(BOOL_ATTR) }
        format ("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
        relations { value = element_of(memref) "type of 'value' matches element type of 'memref'" }
    }

    /// Combines a value with one element atomically, and gives the old element.
    AtomicRmw = "memref.atomic_rmw" {
        operands { value: One(ANY), memref: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(ANY) }
        properties { kind: One(enumeration!(ATOMIC_KIND, "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14")) }
        format ("$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)")
    }

    /// Replaces one element atomically with what its region makes of it, and gives the old element.
    GenericAtomicRmw = "memref.generic_atomic_rmw" {
        operands { memref: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(ANY) }
        regions { atomic_body: ExactlyOne }
    }

    /// Ends the region of `memref.generic_atomic_rmw` with the new element.
    AtomicYield = "memref.atomic_yield" {
        operands { result: One(ANY) }
        traits [HasParent(&["memref.generic_atomic_rmw"]), Terminator]
        format ("$result attr-dict `:` type($result)")
    }

    /// The same allocation, with another offset, sizes and strides.
    ReinterpretCast = "memref.reinterpret_cast" {
        operands { source: One(ANY_MEMREF), offsets: Variadic(INDEX), sizes: Variadic(INDEX), strides: Variadic(INDEX) }
        results { result: One(MEMREF) }
        properties { static_offsets: One(I64_ARRAY), static_sizes: One(I64_ARRAY), static_strides: One(I64_ARRAY) }
        traits [AttrSizedOperands, Pure]
    }

    /// The size of one dimension.
    Dim = "memref.dim" {
        operands { source: One(ANY_MEMREF), index: One(INDEX) }
        results { result: One(INDEX) }
        traits [Pure]
        format ("attr-dict $source `,` $index `:` type($source)")
    }

    /// The same buffer, with more or less known about its shape.
    Cast = "memref.cast" {
        operands { source: One(ANY_MEMREF) }
        results { dest: One(ANY_MEMREF) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `to` type($dest)")
    }

    /// The buffer's address, without its offset.
    ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" {
        operands { source: One(ANY_MEMREF) }
        results { aligned_pointer: One(INDEX) }
        traits [Pure]
        format ("$source `:` type($source) `->` type($aligned_pointer) attr-dict")
    }

    /// The buffer of a `memref.global`.
    GetGlobal = "memref.get_global" {
        results { result: One(MEMREF) }
        properties { name: One(FLAT_SYMBOL) }
        traits [Pure]
        format ("$name `:` type($result) attr-dict")
    }
}
