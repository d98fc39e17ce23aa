//! Transfers: reads and writes that may permute, broadcast, and run past the end.

use super::common::*;
use crate::diag::Span;
use crate::dialects::llvm;
use crate::ir::constraints::*;
use crate::ir::*;

crate::ops! {
    in super::DIALECT, after super::memory::CODES;

    /// Reads a box of a memref or tensor. Lanes that are outside it or masked off get `padding`.
    TransferRead = "vector.transfer_read" {
        operands { source: One(SHAPED), indices: Variadic(INDEX), padding: One(ANY), mask: Optional(MASK) }
        results { vector: One(VECTOR) }
        properties { permutation_map: One(AFFINE_MAP), in_bounds: One(BOOL_LIST) }
        traits [AttrSizedOperands]
        format ("custom<TransferRead>()")
        rules [index_count, shapes_agree, pads_with_element, map_is_projection]
    }

    /// Writes a box of a memref or tensor, except for lanes that are outside it or masked off.
    TransferWrite = "vector.transfer_write" {
        operands { vector: One(VECTOR), source: One(SHAPED), indices: Variadic(INDEX), mask: Optional(MASK) }
        results { result: Optional(RANKED_TENSOR) }
        properties { permutation_map: One(AFFINE_MAP), in_bounds: One(BOOL_LIST) }
        traits [AttrSizedOperands]
        format ("custom<TransferWrite>()")
        rules [index_count, does_not_broadcast, shapes_agree, map_is_projection, only(SINCE_20, gives_written_tensor)]
    }
}

/// The parts that a read and a write both have.
#[derive(Clone, Copy)]
pub struct Transfer<'m> {
    /// The memref or the tensor.
    pub source: Value,
    /// Where in it the transfer starts.
    pub indices: &'m [Value],
    /// The result of a read, or what a write stores.
    pub vector: Value,
    /// Which lanes take part.
    pub mask: Option<Value>,
    /// From the dimensions of the source to those of the vector.
    pub map: &'m AffineMap,
    /// For each dimension of the vector, whether it is known to fit.
    pub in_bounds: &'m [Attr],
}

impl<'m> Transfer<'m> {
    /// The op must be a transfer whose declared constraints hold.
    pub fn of(op: Op<'m>) -> Self {
        let attribute = |name| op.attribute(name).expect("a transfer has this property");
        Self {
            source: op.operands_named("source")[0],
            indices: op.operands_named("indices"),
            vector: if op.is(TransferRead::DEF) {
                op.result()
            } else {
                op.operands()[0]
            },
            mask: op.operands_named("mask").first().copied(),
            map: attribute("permutation_map")
                .as_affine_map()
                .expect("the property is a map"),
            in_bounds: attribute("in_bounds").as_array().unwrap_or_default(),
        }
    }
}

/// The map that a transfer has when none is written: its vector lies along the last dimensions.
pub(super) fn default_map(source: Type, vector: Type) -> AffineMap {
    if source.rank() == 0 && vector.shape() == [1] {
        return AffineMap {
            dimensions: 0,
            symbols: 0,
            results: vec![AffineExpr::Constant(0)],
        };
    }
    AffineMap::minor_identity(
        source.rank(),
        vector.rank().saturating_sub(vector_rank(source.element())),
    )
}

/// A transfer's mask has the dimensions that are not broadcast, in the order of the source's.
/// In MLIR 15 they are in the order of the vector's.
pub(super) fn mask_type(version: Version, vector: Type, map: &AffineMap) -> Type {
    let mut used: Vec<_> = map
        .results
        .iter()
        .zip(dimensions(vector))
        .filter_map(|(result, size)| Some((result.as_dimension()?, size)))
        .collect();
    if UNTIL_15.contains(version) {
        let shape: Vec<_> = used.iter().map(|(_, dimension)| dimension.size).collect();
        return Type::vector(&shape, Type::I1);
    }
    used.sort_by_key(|&(dimension, _)| dimension);
    used.dedup_by_key(|&mut (dimension, _)| dimension);
    let shape: Vec<_> = used.into_iter().map(|(_, size)| size).collect();
    if shape.is_empty() {
        Type::vector(&[1], Type::I1)
    } else {
        vector_of(&shape, Type::I1)
    }
}

fn shapes_agree(op: Op) -> Check {
    let (at, transfer) = (op.span(), Transfer::of(op));
    let (source, vector, map) = (
        typed(op, transfer.source),
        typed(op, transfer.vector),
        transfer.map,
    );
    require(op.attribute("masked").is_none(), || MaskedAttribute { at })?;
    require(source.is_ranked() && !source.is_vector(), || SourceKind {
        at,
        source,
    })?;
    rows_hold_whole_elements(at, source, vector)?;
    let (held, count) = (source.element(), map.results.len());
    let Some(wanted) = vector.rank().checked_sub(vector_rank(held)) else {
        return fail(HeldRank {
            at,
            source,
            vector,
            held,
        });
    };
    require(count == wanted, || MapResults {
        at,
        vector,
        count,
        wanted,
    })?;
    require(!held.is_vector() || transfer.mask.is_none(), || {
        MaskOfVectors {
            at,
            source: source.ty,
        }
    })?;
    require(map.symbols == 0, || MapSymbols { at })?;
    require(map.dimensions == source.rank(), || MapInputs {
        at,
        source,
        count: map.dimensions,
        rank: source.rank(),
    })?;
    if let Some(mask) = transfer.mask {
        let (mask, expected) = (
            typed(op, mask),
            mask_type(op.module.version(), *vector, map),
        );
        require(*mask == expected, || MaskType { at, mask, expected })?;
    }
    let length = transfer.in_bounds.len();
    require(length == count, || BoundsLength {
        at,
        map: Attr::new(AttrKind::AffineMap(map.clone())),
        length,
        count,
    })?;
    only(UNTIL_15, broadcasts_are_in_bounds)(op)
}

fn broadcasts_are_in_bounds(op: Op) -> Check {
    let transfer = Transfer::of(op);
    // Flags that are not written are filled in as false, and say nothing.
    let is_written = op.attribute_span("in_bounds").is_known();
    let mut flags = transfer.map.results.iter().zip(transfer.in_bounds);
    let wrong = flags
        .position(|(result, flag)| result.as_constant().is_some() && flag.as_integer() == Some(0));
    match wrong.filter(|_| is_written) {
        Some(result) => fail(BroadcastOutOfBounds {
            at: op.span(),
            written: op.attribute_span("in_bounds"),
            result,
        }),
        None => Ok(()),
    }
}

fn rows_hold_whole_elements(at: Span, source: Typed, vector: Typed) -> Check {
    let held = source.element();
    let (unit, what) = if held.is_vector() {
        (row_width(held), "minor 1-D vector of the source")
    } else {
        (width(held), "source element type")
    };
    let row = row_width(*vector);
    require(row.checked_rem(unit).unwrap_or(row) == 0, || RowWidth {
        at,
        source,
        vector,
        what,
        row,
        unit,
    })
}

fn pads_with_element(op: TransferRead) -> Check {
    let (at, source, padding) = (op.span(), typed(op, op.source()), typed(op, op.padding()));
    let held = source.element();
    if held.is_vector() {
        return require(*padding == held, || VectorPadding {
            at,
            source,
            padding,
            held,
        });
    }
    require(
        padding.is_integer()
            || padding.is_index()
            || padding.is_float()
            || op.is_in(SINCE_22) && llvm::is_pointer(*padding),
        || PaddingNotLane { at, padding },
    )?;
    require(*padding == held, || ScalarPadding {
        at,
        source,
        padding,
        held,
    })
}

fn map_is_projection(op: Op) -> Check {
    let (at, map) = (op.span(), Transfer::of(op).map);
    let mut seen = vec![false; map.dimensions];
    for (result, expression) in map.results.iter().enumerate() {
        match *expression {
            AffineExpr::Constant(0) => {}
            AffineExpr::Dimension(dimension) => {
                require(!std::mem::replace(&mut seen[dimension], true), || {
                    MapRepeats {
                        at,
                        result,
                        dimension,
                    }
                })?
            }
            _ => return fail(MapNotProjection { at, result }),
        }
    }
    Ok(())
}

fn does_not_broadcast(op: TransferWrite) -> Check {
    match Transfer::of(*op)
        .map
        .results
        .iter()
        .position(|result| *result == AffineExpr::Constant(0))
    {
        Some(result) => fail(WriteBroadcasts {
            at: op.span(),
            result,
        }),
        None => Ok(()),
    }
}

fn gives_written_tensor(op: TransferWrite) -> Check {
    let (at, source) = (op.span(), typed(op, op.source()));
    let (results, tensors) = (op.results().len(), usize::from(source.is_tensor()));
    require(results == tensors, || TensorResults {
        at,
        source,
        results,
        tensors,
    })?;
    match op.result().map(|result| op.ty(result)) {
        Some(result) => require(result == *source, || TensorResultType {
            at,
            source,
            result,
        }),
        None => Ok(()),
    }
}

macro_rules! read {
    () => { read!(map "(i, j) -> (j, i)") };
    (map $map:literal) => { read!("memref<8x8xf32>", "f32", concat!("{permutation_map = affine_map<", $map, ">} "), "vector<2x4xf32>") };
    (with $attributes:literal) => { read!("memref<8x8xf32>", "f32", $attributes, "vector<2x4xf32>") };
    (of $held:literal, $vector:literal) => { read!(concat!("memref<8x8x", $held, ">"), $held, "", $vector) };
    ($source:expr, $padding:literal, $attributes:expr, $vector:literal) => {
        example!(["%m: ", $source, ", %i: index, %pad: ", $padding] "%r = vector.transfer_read %m[%i, %i], %pad ", $attributes, ": ", $source, ", ", $vector)
    };
}

macro_rules! generic_read {
    () => { generic_read!("memref<8xf32>", "f32", "vector<4xi1>") };
    ($source:literal, $padding:literal, $mask:literal) => {
        example!(["%m: ", $source, ", %i: index, %pad: ", $padding, ", %on: ", $mask]
            "%r = \"vector.transfer_read\"(%m, %i, %pad, %on) <{\n    in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(i) -> (i)>\n  }> : (",
            $source, ", index, ", $padding, ", ", $mask, ") -> vector<4xf32>")
    };
    (unmasked $padding:literal) => {
        example!(["%m: memref<8xvector<4xf32>>, %i: index, %pad: ", $padding]
            "%r = \"vector.transfer_read\"(%m, %i, %pad) <{\n    in_bounds = [], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> ()>\n  }> : (",
            "memref<8xvector<4xf32>>, index, ", $padding, ") -> vector<4xf32>")
    };
}

macro_rules! generic_write {
    () => { generic_write!("%r = ", "(i) -> (i)", "tensor<8xf32>") };
    ($name:literal, $map:literal, $result:literal) => {
        example!(["%v: vector<4xf32>, %t: tensor<8xf32>, %i: index"]
            $name, "\"vector.transfer_write\"(%v, %t, %i) <{\n    in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<", $map,
            ">\n  }> : (vector<4xf32>, tensor<8xf32>, index) -> ", $result)
    };
}

crate::diagnostics! {
    /// `masked` once said which dimensions may run past the end. `in_bounds` says which may not.
    error V0801 MaskedAttribute { at: Span }
        message "op masked attribute has been removed. Use in_bounds instead."
        at at
        help "rename it, and swap true and false"
        wrong (read!(with "{masked = [false, true]} "))
        right (read!(with "{in_bounds = [true, false]} "))

    /// A transfer is between a vector and a memref or tensor of known rank.
    error V0802 SourceKind { at: Span, source: Typed }
        message "op requires source to be a memref or ranked tensor type"
        at at
        label source "this is `{source}`"
        wrong (generic_read!("vector<8xf32>", "f32", "vector<4xi1>"))
        right (generic_read!())

    /// The element types may differ, but each row of the vector covers whole elements of the source,
    /// or whole rows of them if they are vectors.
    error V0803 RowWidth { at: Span, source: Typed, vector: Typed, what: &'static str, row: i128, unit: i128 }
        message "op requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the {what}"
        at at
        label source "this is `{source}`"
        label vector "this is `{vector}`"
        help "a row of `{vector}` has {row} bits, which is not a multiple of {unit}"
        wrong (read!(of "f32", "vector<3xf16>"))
        right (read!(of "f32", "vector<3xf32>"))

    /// When the source holds vectors, the transferred vector is made of whole ones.
    error V0804 HeldRank { at: Span, source: Typed, vector: Typed, held: Type }
        message "op requires source vector element and vector result ranks to match."
        at at
        label source "this is `{source}`"
        label vector "this is `{vector}`"
        help "`{vector}` needs at least the dimensions of `{held}`"
        wrong (read!(of "vector<2x4xf32>", "vector<4xf32>"))
        right (read!(of "vector<2x4xf32>", "vector<3x2x4xf32>"))

    /// The map has a result for each dimension of the vector, apart from those that belong to the
    /// source's own vectors.
    error V0805 MapResults { at: Span, vector: Typed, count: usize, wanted: usize }
        message "op requires a permutation_map with result dims of the same rank as the vector type"
        at at "its map has {count}"
        label vector "this is `{vector}`"
        help "`{vector}` needs a map with {wanted} results; a result of 0 broadcasts"
        wrong (read!(map "(i, j) -> (j)"))
        right (read!(map "(i, j) -> (0, j)"))

    /// A mask selects scalars, and a source of vectors is transferred a whole element at a time.
    error V0806 MaskOfVectors { at: Span, source: Type }
        message "op does not support masks with vector element type"
        at at
        help "`{source}` holds vectors: leave the mask out, and use `arith.select`"
        wrong (example!(["%m: memref<8xvector<4xf32>>, %i: index, %pad: vector<4xf32>, %on: vector<2xi1>"]
            "%r = \"vector.transfer_read\"(%m, %i, %pad, %on) <{\n    in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(i) -> (i)>\n  }> : ",
            "(memref<8xvector<4xf32>>, index, vector<4xf32>, vector<2xi1>) -> vector<2x4xf32>"))
        right (generic_read!(unmasked "vector<4xf32>"))

    /// A transfer has no operands that could give a symbol its value.
    error V0807 MapSymbols { at: Span }
        message "op requires permutation_map without symbols"
        at at
        help "remove the list in square brackets from the map"
        wrong (read!(map "(i, j)[s] -> (j, i)"))
        right (read!())

    /// The map starts from all the dimensions of the source, even if it uses only some.
    error V0808 MapInputs { at: Span, source: Typed, count: usize, rank: usize }
        message "op requires a permutation_map with input dims of the same rank as the source type"
        at at "its map takes {count}"
        label source "`{source}` has rank {rank}"
        wrong (read!(map "(j) -> (0, j)"))
        right (read!(map "(i, j) -> (0, j)"))

    /// The mask applies before the permutation: it has the vector's dimensions in the order of the
    /// source's, without those that are broadcast. In MLIR 15 they keep the vector's order.
    error V0809 MaskType { at: Span, mask: Typed, expected: Type }
        message "op expects mask type consistent with permutation map: '{expected}'"
        also "op inferred mask type ('{expected}') and mask operand type ('{mask}') don't match"
        at at
        label mask "the mask is `{mask}`"
        help "use a mask of type `{expected}`"
        wrong (generic_read!("memref<8xf32>", "f32", "vector<8xi1>"))
        right (generic_read!())

    /// `in_bounds` promises, for each result of the map, that the transfer stays inside the source.
    error V0810 BoundsLength { at: Span, map: Attr, length: usize, count: usize }
        message "op expects the optional in_bounds attr of same rank as permutation_map results: {map} vs inBounds of size: {length}"
        also "op expects the in_bounds attr of same rank as permutation_map results: {map} vs inBounds of size: {length}"
        at at
        help "give {count} flags"
        wrong (read!(with "{in_bounds = [true]} "))
        right (read!(with "{in_bounds = [true, false]} "))

    /// The padding stands in for one element of the source, here a whole vector.
    error V0811 VectorPadding { at: Span, source: Typed, padding: Typed, held: Type }
        message "op requires source element type and padding type to match."
        at at
        label source "this is `{source}`"
        label padding "the padding is `{padding}`"
        help "pad with a `{held}`"
        wrong (generic_read!(unmasked "f32"))
        right (generic_read!(unmasked "vector<4xf32>"))

    /// The padding fills lanes, so it is an integer, an index or a float.
    error V0812 PaddingNotLane { at: Span, padding: Typed }
        message "op requires valid padding vector elemental type"
        at at
        label padding "the padding is `{padding}`"
        wrong (read!(of "complex<f32>", "vector<4xf32>"))
        right (read!(of "f32", "vector<4xf32>"))

    /// The padding stands in for one element of the source.
    error V0813 ScalarPadding { at: Span, source: Typed, padding: Typed, held: Type }
        message "op requires formal padding and source of the same elemental type"
        at at
        label source "this is `{source}`"
        label padding "the padding is `{padding}`"
        help "pad with a `{held}`"
        wrong (generic_read!("memref<8xf32>", "f64", "vector<4xi1>"))
        right (generic_read!())

    /// Each dimension of the vector runs along one dimension of the source, or is broadcast.
    error V0814 MapNotProjection { at: Span, result: usize }
        message "op requires a projected permutation_map (at most one dim or the zero constant can appear in each result)"
        at at
        help "result {result} of the map must be a bare dimension or 0; add an offset to the indices instead"
        wrong (read!(map "(i, j) -> (j + 1, i)"))
        right (read!())

    /// Two dimensions of the vector cannot run along the same dimension of the source.
    error V0815 MapRepeats { at: Span, result: usize, dimension: usize }
        message "op requires a permutation_map that is a permutation (found one dim used more than once)"
        at at
        help "result {result} of the map uses dimension {dimension} again"
        wrong (read!(map "(i, j) -> (j, j)"))
        right (read!())

    /// A broadcast dimension would write many lanes to one element.
    error V0816 WriteBroadcasts { at: Span, result: usize }
        message "op should not have broadcast dimensions"
        at at
        help "result {result} of the map is 0: reduce that dimension, or extract one slice of it, before writing"
        wrong (generic_write!("%r = ", "(i) -> (0)", "tensor<8xf32>"))
        right (generic_write!())

    /// A write to a tensor gives the new tensor. A write to a memref gives nothing.
    error V0817 TensorResults { at: Span, source: Typed, results: usize, tensors: usize }
        message "op expected the number of tensor results ({results}) to be equal to the number of output tensors ({tensors})"
        at at
        label source "this is `{source}`"
        wrong (generic_write!("", "(i) -> (i)", "()"))
        right (generic_write!())

    /// The result of a write is the same tensor with some elements replaced.
    error V0818 TensorResultType { at: Span, source: Typed, result: Type }
        message "op expected type of operand #1 ('{source}') to match type of corresponding result ('{result}')"
        at at
        label source "this is `{source}`"
        help "the result is `{source}`"
        wrong (generic_write!("%r = ", "(i) -> (i)", "tensor<4xf32>"))
        right (generic_write!())

    /// In MLIR 15, a dimension that is broadcast reads one place over and over, and is marked as in
    /// bounds if any is marked.
    error V0819 BroadcastOutOfBounds { at: Span, written: Span, result: usize }
        message "op requires broadcast dimensions to be in-bounds"
        at at
        label written "flag {result} is false"
        help "result {result} of the map is a constant, so make its flag true"
        wrong (in_15!(read!(with "{in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (0, j)>} ")))
        right (in_15!(read!(with "{in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, j)>} ")))
}
