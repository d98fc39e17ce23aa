//! The diagnostics of the custom parsers.

use crate::diag::Span;
use crate::dialects::vector::common::example;
use crate::ir::{Attr, Type};

macro_rules! dot_product {
    ($iterators:literal, $masks:literal) => {
        example!(["%a: vector<8xf32>, %c: f32, %m: vector<8xi1>"]
            "%r = vector.contract {\n    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]", $iterators,
            "\n  } %a, %a, %c", $masks, " : vector<8xf32>, vector<8xf32> into f32")
    };
    () => { dot_product!(",\n    iterator_types = [\"reduction\"]", "") };
}

macro_rules! with_values {
    ($op:literal) => {
        example!(["%x: f32, %v: vector<4xf32>, %on: vector<4xi1>, %m: memref<8xf32>, %rows: memref<8xvector<4xf32>>, %i: index"] $op)
    };
    (read) => { with_values!("%r = vector.transfer_read %m[%i], %x, %on : memref<8xf32>, vector<4xf32>") };
}

crate::diagnostics! {
    /// A contraction says of each iterator whether it is `"parallel"` or a `"reduction"`.
    error V1101 NoIterators { at: Span }
        message "expected \"iterator_types\" array attribute"
        at at
        help "add `iterator_types = [...]`, with a string for each input of the maps"
        wrong (dot_product!("", ""))
        right (dot_product!())

    /// An iterator of a contraction is kept in the result or summed over, and there is no third sort.
    error V1102 UnknownIterator { at: Span, name: String }
        message "unexpected iterator_type ({name})"
        at at
        help "write \"parallel\" or \"reduction\", with the quotes"
        wrong (dot_product!(",\n    iterator_types = [\"sum\"]", ""))
        right (dot_product!())

    /// MLIR 15's masked contraction has a mask for each factor.
    error V1103 MaskOperands { at: Span, masks: Vec<Span> }
        message "expected zero or exactly 2 vector mask operands"
        at at
        label masks "a mask"
        help "to mask the iteration space, put the op in a `vector.mask`"
        wrong (dot_product!(",\n    iterator_types = [\"reduction\"]", ", %m"))
        right (dot_product!(",\n    iterator_types = [\"reduction\"]", ", %m, %m"))

    /// An outer product has two factors, and perhaps an accumulator.
    error V1104 TooFewFactors { at: Span }
        message "expected at least 2 operands"
        at at
        wrong (with_values!("%r = vector.outerproduct %v : vector<4xf32>, f32"))
        right (with_values!("%r = vector.outerproduct %v, %x : vector<4xf32>, f32"))

    /// Only the second factor of an outer product may be a scalar.
    error V1105 ScalarFactor { at: Span, written: Span, lhs: Type }
        message "expected vector type for operand #1"
        at at
        label written "this is `{lhs}`"
        help "put the vector first"
        wrong (with_values!("%r = vector.outerproduct %x, %v : f32, vector<4xf32>"))
        right (with_values!("%r = vector.outerproduct %v, %x : vector<4xf32>, f32"))

    /// The lanes of a scalable vector cannot be listed, since their number is not known.
    error V1106 ScalableElements { at: Span, name: &'static str, result: Type }
        message "'{name}' must be fixed-length vector of any type values, but got '{result}'"
        at at
        wrong (with_values!("%r = vector.from_elements %x, %x : vector<[2]xf32>"))
        right (with_values!("%r = vector.from_elements %x, %x : vector<2xf32>"))

    /// `vector.from_elements` has an operand for each lane.
    error V1107 ElementCount { at: Span, result: Type, count: usize, lanes: i64 }
        message "number of operands and types do not match: got {count} operands and {lanes} types"
        at at
        help "`{result}` has {lanes} lanes"
        wrong (with_values!("%r = vector.from_elements %x : vector<2xf32>"))
        right (with_values!("%r = vector.from_elements %x, %x : vector<2xf32>"))

    /// A transfer lists the type that it reads from, then the type that it writes to. A contraction
    /// lists those of its two factors.
    error V1108 TypeCount { at: Span, count: usize }
        message "requires two types"
        at at "{count} here"
        wrong (with_values!("%r = vector.transfer_read %m[%i], %x : vector<4xf32>"))
        right (with_values!(read))

    /// One side of a transfer is a memref or a tensor, of known rank.
    error V1109 NotMemory { at: Span, found: Type }
        message "requires memref or ranked tensor type"
        at at "`{found}` is in its place"
        help "the type that is read from comes first"
        wrong (with_values!("%r = vector.transfer_read %m[%i], %x : vector<4xf32>, memref<8xf32>"))
        right (with_values!(read))

    /// One side of a transfer is a vector.
    error V1110 NotVector { at: Span, found: Type }
        message "requires vector type"
        at at "`{found}` is in its place"
        help "the type that is read from comes first"
        wrong (with_values!("%r = vector.transfer_read %m[%i], %x : memref<8xf32>, f32"))
        right (with_values!(read))

    /// A mask selects scalars, and a source of vectors is transferred a whole element at a time.
    error V1111 MaskedVectors { at: Span, source: Type }
        message "does not support masks with vector element type"
        at at
        help "`{source}` holds vectors: leave the mask out, and use `arith.select`"
        wrong (with_values!("%r = vector.transfer_read %rows[%i], %v, %on : memref<8xvector<4xf32>>, vector<4x4xf32>"))
        right (with_values!("%r = vector.transfer_read %rows[%i], %v : memref<8xvector<4xf32>>, vector<4x4xf32>"))

    /// The type of a transfer's mask follows from its map, which has a result for each dimension of
    /// the vector.
    error V1112 MaskedMapResults { at: Span, vector: Type, rank: usize, count: usize }
        message "expected the same rank for the vector and the results of the permutation map"
        at at
        help "`{vector}` has rank {rank}, and the map has {count} results"
        wrong (with_values!("%r = vector.transfer_read %m[%i], %x, %on {permutation_map = affine_map<(i) -> (0, i)>} : memref<8xf32>, vector<4xf32>"))
        right (with_values!(read))

    /// A passthru fills the lanes of a result that the mask leaves out, so there must be a result.
    error V1113 PassthruWithoutResult { at: Span, passed: Span }
        message "expects a result if passthru operand is provided"
        at at
        label passed "the passthru"
        wrong (with_values!("vector.mask %on, %v { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<8xf32> } : vector<4xi1>"))
        right (with_values!("vector.mask %on { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<8xf32> } : vector<4xi1>"))

    /// Without a map, the vector lies along the last dimensions of the source, which must have enough.
    error V1114 NoDefaultMap { at: Span, source: Type, vector: Type }
        message "expected a custom permutation_map when rank(source) != rank(destination)"
        at at "`{vector}` has more dimensions than `{source}`"
        help "give a `permutation_map`; a result of 0 broadcasts"
        wrong (in_22!(with_values!("%r = vector.transfer_read %m[%i], %x : memref<8xf32>, vector<2x4xf32>")))
        right (in_22!(with_values!(read)))

    /// Each lane becomes a value of its own, so their number is limited.
    error V1115 TooManyLanes { at: Span, source: Type, limit: i64 }
        message "'{source}' has more than the limit of {limit} lanes"
        at at
        help "take a part of it first, with `vector.extract_strided_slice`"
        wrong (in_22!(example!(["%v: vector<100000xf32>"] "vector.to_elements %v : vector<100000xf32>")))
        right (in_22!(with_values!("%r:4 = vector.to_elements %v : vector<4xf32>")))

    /// The kind of a product is written as an attribute of the dialect.
    error V1116 NotAKind { at: Span, op: &'static str, found: Attr }
        message "'{op}' op expected 'kind' attribute of type CombiningKind (e.g. 'vector.kind<add>')"
        at at "its kind is `{found}`"
        help "write `kind = #vector.kind<add>`, or another kind"
        wrong (in_22!(with_values!("%r = vector.outerproduct %v, %x {kind = \"add\"} : vector<4xf32>, f32")))
        right (in_22!(with_values!("%r = vector.outerproduct %v, %x {kind = #vector.kind<add>} : vector<4xf32>, f32")))

    /// MLIR 15 has the kinds `add`, `mul`, `minui`, `minsi`, `minf`, `maxui`, `maxsi`, `maxf`, `and`,
    /// `or` and `xor`.
    error V1117 UnknownKind { at: Span, word: String }
        message "Unknown combining kind: {word}"
        at at
        wrong (in_15!(with_values!("%r = vector.reduction <minimumf>, %v : vector<4xf32> into f32")))
        right (in_15!(with_values!("%r = vector.reduction <minf>, %v : vector<4xf32> into f32")))

    /// A reduction has a vector, and perhaps an accumulator.
    error V1118 ReductionOperands { at: Span, count: usize }
        message "unsupported number of operands"
        at at "has {count}"
        wrong (in_15!(with_values!("%r = vector.reduction <add>, %v, %x, %x : vector<4xf32> into f32")))
        right (in_15!(with_values!("%r = vector.reduction <add>, %v, %x : vector<4xf32> into f32")))
}
