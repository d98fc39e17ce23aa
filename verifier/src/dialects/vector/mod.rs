//! The `vector` dialect.

use super::arith::FAST_MATH_FLAGS;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{EnumDef, EnumSyntax};

pub static COMBINING_KIND: EnumDef = EnumDef {
    name: "vector.kind",
    cases: &[
        ("add", 1),
        ("mul", 2),
        ("minui", 4),
        ("minsi", 8),
        ("minnumf", 16),
        ("maxui", 32),
        ("maxsi", 64),
        ("maxnumf", 128),
        ("and", 256),
        ("or", 512),
        ("xor", 1024),
        ("minimumf", 2048),
        ("maximumf", 4096),
    ],
    separator: Some("|"),
    syntax: EnumSyntax::Bracketed,
};

pub static PUNCTUATION: EnumDef = EnumDef {
    name: "vector.punctuation",
    cases: &[
        ("no_punctuation", 0),
        ("newline", 1),
        ("comma", 2),
        ("open", 3),
        ("close", 4),
    ],
    separator: None,
    syntax: EnumSyntax::Bracketed,
};

pub(crate) static DIALECT: crate::ir::Dialect = crate::ir::Dialect {
    ops: &[OPS],
    enums: &[&COMBINING_KIND],
    ..crate::ir::Dialect::named("vector")
};

crate::ops! {
    /// Repeats a scalar or a vector to fill a larger vector.
    Broadcast = "vector.broadcast" {
        operands { source: One(ANY) }
        results { vector: One(VECTOR) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `to` type($vector)")
    }

    /// A vector with one value in every lane.
    Splat = "vector.splat" {
        operands { input: One(ANY) }
        results { aggregate: One(VECTOR) }
        traits [Pure]
        format ("$input attr-dict `:` type($aggregate)")
        relations { input = element_of(aggregate) "operand type matches element type of result" }
    }

    /// The vector 0, 1, 2 and so on.
    Step = "vector.step" {
        results { result: One(VECTOR) }
        traits [Pure]
        format ("attr-dict `:` type($result)")
    }

    /// Reads consecutive elements.
    Load = "vector.load" {
        operands { base: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(VECTOR) }
        format ("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")
    }

    /// Writes consecutive elements.
    Store = "vector.store" {
        operands { valueToStore: One(VECTOR), base: One(MEMREF), indices: Variadic(INDEX) }
        format ("$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)")
    }

    /// Reads the consecutive elements that a mask selects.
    MaskedLoad = "vector.maskedload" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), mask: One(VECTOR), pass_thru: One(VECTOR) }
        results { result: One(VECTOR) }
        format ("$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)")
    }

    /// Writes the consecutive elements that a mask selects.
    MaskedStore = "vector.maskedstore" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), mask: One(VECTOR), valueToStore: One(VECTOR) }
        format ("$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` type($valueToStore)")
    }

    /// Reads each selected lane at its own offset.
    Gather = "vector.gather" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), index_vec: One(VECTOR), mask: One(VECTOR), pass_thru: One(VECTOR) }
        results { result: One(VECTOR) }
        format ("$base `[` $indices `]` `[` $index_vec `]` `,` $mask `,` $pass_thru attr-dict `:` \
                 type($base) `,` type($index_vec) `,` type($mask) `,` type($pass_thru) `into` type($result)")
    }

    /// Writes each selected lane at its own offset.
    Scatter = "vector.scatter" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), index_vec: One(VECTOR), mask: One(VECTOR), valueToStore: One(VECTOR) }
        format ("$base `[` $indices `]` `[` $index_vec `]` `,` $mask `,` $valueToStore attr-dict `:` \
                 type($base) `,` type($index_vec) `,` type($mask) `,` type($valueToStore)")
    }

    /// The lane or the smaller vector at a position.
    Extract = "vector.extract" {
        operands { vector: One(VECTOR), dynamic_position: Variadic(INDEX) }
        results { result: One(ANY) }
        properties { static_position: One(I64_ARRAY) }
        traits [Pure]
        format ("$vector `` $static_position attr-dict `:` type($result) `from` type($vector)")
    }

    /// A vector with the lane or the smaller vector at a position replaced.
    Insert = "vector.insert" {
        operands { source: One(ANY), dest: One(VECTOR), dynamic_position: Variadic(INDEX) }
        results { result: One(VECTOR) }
        properties { static_position: One(I64_ARRAY) }
        traits [Pure]
        format ("$source `,` $dest $static_position attr-dict `:` type($source) `into` type($dest)")
        relations { result = same(dest) "all of {dest, result} have same type" }
    }

    /// Picks lanes from two vectors, numbered as if they were joined.
    Shuffle = "vector.shuffle" {
        operands { v1: One(VECTOR), v2: One(VECTOR) }
        results { vector: One(VECTOR) }
        properties { mask: One(I64_ARRAY) }
        traits [Pure]
    }

    /// A vector made of scalars.
    FromElements = "vector.from_elements" {
        operands { elements: Variadic(ANY) }
        results { result: One(VECTOR) }
        traits [Pure]
    }

    /// The same bits as lanes of another type.
    BitCast = "vector.bitcast" {
        operands { source: One(VECTOR) }
        results { result: One(VECTOR) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `to` type($result)")
    }

    /// Folds the lanes of a vector into one scalar.
    Reduction = "vector.reduction" {
        operands { vector: One(VECTOR), acc: Optional(ANY) }
        results { dest: One(ANY) }
        properties { kind: One(enumeration!(COMBINING_KIND, "Kind of combining function for contractions and reductions")), fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure]
        format ("$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)")
        relations { acc = same(dest) "dest and acc have the same type" }
    }

    /// `lhs * rhs + acc`, rounded once.
    Fma = "vector.fma" {
        operands { lhs: One(VECTOR), rhs: One(VECTOR), acc: One(VECTOR) }
        results { result: One(VECTOR) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format ("$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")
    }

    /// Prints a value, a string or punctuation.
    Print = "vector.print" {
        operands { source: Optional(ANY) }
        properties { stringLiteral: Optional(STRING_ATTR) }
        format ("($source^ `:` type($source))? oilist(`str` $stringLiteral) attr-dict")
    }
}
