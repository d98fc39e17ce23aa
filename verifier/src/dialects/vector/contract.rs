//! `vector.contract`: sums of products over any pairing of dimensions.

use super::common::*;
use super::reduce::{KIND_OR_ADD, kind_advice, kind_of, kind_suits};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

/// Whether an iterator of a contraction is kept or summed over.
pub static ITERATOR_TYPE: EnumDef = EnumDef {
    titles: Some(("::mlir::vector::IteratorType", "Vector_IteratorTypeEnum")),
    ..EnumDef::new(
        "vector.iterator_type",
        EnumSyntax::Bracketed,
        &[("parallel", 0), ("reduction", 1)],
    )
};

const LIST: AttrConstraint = attributes("array attribute", is_array, AttrSyntax::Plain);
const ITERATORS: AttrConstraint = attributes(
    "Iterator type should be an enum.",
    |attr| {
        attr.as_array().is_some_and(|items| {
            items
                .iter()
                .all(|item| ITERATOR_TYPE.value_in(item).is_some())
        })
    },
    AttrSyntax::Plain,
)
.of_class(is_array);

crate::ops! {
    in super::DIALECT, after super::reduce::CODES;

    /// Multiplies `lhs` and `rhs` at every point of an iteration space, and folds the products into
    /// `acc`. The two masks are MLIR 15's; MLIR 20 wraps the op in `vector.mask`.
    Contract = "vector.contract" {
        operands { lhs: One(RANKED_VECTOR), rhs: One(RANKED_VECTOR), acc: One(ANY), masks: Variadic(MASK) in LEGACY }
        results { result: One(ANY) }
        properties { indexing_maps: One(LIST), iterator_types: One(ITERATORS), kind: Optional(KIND_OR_ADD) }
        traits [Pure]
        format ("custom<Contract>()")
        rules [elements_agree, maps_are_projections, pairs_agree, result_has_free_dimensions, masks_have_operand_ranks, kind_suits_result]
    }
}

const OPERANDS: [&str; 3] = ["lhs", "rhs", "acc"];

impl Contract<'_> {
    /// For each iterator, whether it is a reduction.
    pub fn reductions(self) -> Vec<bool> {
        let iterators = self.iterator_types().as_array().unwrap_or_default();
        iterators
            .iter()
            .map(|iterator| ITERATOR_TYPE.case_in(iterator) == Some("reduction"))
            .collect()
    }

    /// The iterator that indexes each dimension of `lhs` (0), `rhs` (1) or `acc` (2).
    pub fn iterators_of(self, operand: usize) -> Vec<usize> {
        let map = self
            .indexing_maps()
            .as_array()
            .and_then(|maps| maps.get(operand)?.as_affine_map());
        map.into_iter()
            .flat_map(|map| &map.results)
            .filter_map(AffineExpr::as_dimension)
            .collect()
    }

    /// For each iterator, the dimension of one operand that it indexes.
    pub(super) fn extents_in(self, operand: usize) -> Vec<Option<Dimension>> {
        let mut extents = vec![None; self.reductions().len()];
        for (iterator, dimension) in self
            .iterators_of(operand)
            .into_iter()
            .zip(dimensions(self.ty(self.operands()[operand])))
        {
            if let Some(extent) = extents.get_mut(iterator) {
                *extent = Some(dimension);
            }
        }
        extents
    }
}

fn elements_agree(op: Contract) -> Check {
    same_element(
        *op,
        op.lhs(),
        op.rhs(),
        "lhs and rhs have same element type",
    )?;
    same_element(
        *op,
        op.acc(),
        op.result(),
        "third operand acc and result have same element type",
    )?;
    let lhs = typed(op, op.lhs());
    let element = lhs.element();
    require(
        !element.is_integer() || element.is_signless_integer() || op.is_in(UNTIL_15),
        || SignedElements {
            at: op.span(),
            lhs,
            width: width(element),
        },
    )
}

fn maps_are_projections(op: Contract) -> Check {
    let (at, iterators) = (op.span(), op.reductions().len());
    let entries = op.indexing_maps().as_array().unwrap_or_default();
    let maps: Vec<_> = entries.iter().filter_map(Attr::as_affine_map).collect();
    require(entries.len() == 3 && maps.len() == 3, || MapCount {
        at,
        count: maps.len(),
    })?;
    for (index, map) in maps.into_iter().enumerate() {
        let (name, operand) = (OPERANDS[index], typed(op, op.operands()[index]));
        let (rank, count) = (vector_rank(*operand), map.results.len());
        require(map.symbols == 0, || MapSymbols { at, index, name })?;
        require(map.dimensions == iterators, || MapInputs {
            at,
            index,
            name,
            iterators,
            count: map.dimensions,
        })?;
        require(count == rank, || MapOutputs {
            at,
            index,
            name,
            operand,
            rank,
            count,
        })?;
        let mut seen = vec![false; iterators];
        let is_new = |result: &AffineExpr| {
            result
                .as_dimension()
                .is_some_and(|iterator| !std::mem::replace(&mut seen[iterator], true))
        };
        if let Some(result) = map.results.iter().map(is_new).position(|is_new| !is_new) {
            return fail(MapNotProjection {
                at,
                index,
                name,
                result,
            });
        }
    }
    Ok(())
}

/// An iterator that indexes both factors, with the size that each gives it.
struct Pair {
    iterator: usize,
    is_reduction: bool,
    left: i64,
    right: i64,
}

fn pairs(op: Contract) -> Vec<Pair> {
    let extents = op
        .extents_in(0)
        .into_iter()
        .zip(op.extents_in(1))
        .zip(op.reductions())
        .enumerate();
    extents
        .filter_map(|(iterator, ((left, right), is_reduction))| {
            Some(Pair {
                iterator,
                is_reduction,
                left: left?.size,
                right: right?.size,
            })
        })
        .collect()
}

fn pairs_agree(op: Contract) -> Check {
    let (at, lhs, rhs, pairs) = (
        op.span(),
        typed(op, op.lhs()),
        typed(op, op.rhs()),
        pairs(op),
    );
    require(pairs.iter().any(|pair| pair.is_reduction), || {
        NothingContracted { at }
    })?;
    let unequal = |is_reduction| {
        pairs
            .iter()
            .find(|pair| pair.is_reduction == is_reduction && pair.left != pair.right)
    };
    match unequal(true).or_else(|| unequal(false)) {
        Some(&Pair {
            iterator,
            is_reduction,
            left,
            right,
        }) => fail(PairSizes {
            at,
            role: if is_reduction { "contracting" } else { "batch" },
            lhs,
            rhs,
            iterator,
            left,
            right,
        }),
        None => Ok(()),
    }
}

fn result_has_free_dimensions(op: Contract) -> Check {
    let (at, acc, result) = (op.span(), typed(op, op.acc()), op.ty(op.result()));
    let contracted = pairs(op).iter().filter(|pair| pair.is_reduction).count();
    if op.ty(op.lhs()).rank() == contracted && op.ty(op.rhs()).rank() == contracted {
        return require(!acc.is_vector() && !result.is_vector(), || {
            ResultNotScalar {
                at,
                acc,
                element: result.element(),
            }
        });
    }
    require(acc.is_vector() && result.is_vector(), || ResultNotVector {
        at,
        acc,
    })?;
    let mut extents = Vec::new();
    for (iterator, (left, right)) in op
        .extents_in(0)
        .into_iter()
        .zip(op.extents_in(1))
        .enumerate()
    {
        let Some(extent) = left.or(right) else {
            return fail(UnusedIterator { at, iterator });
        };
        extents.push(extent.size);
    }
    let flags = (result.scalable().iter())
        .map(|&scalable| scalable && op.is_in(SINCE_20))
        .chain(std::iter::repeat(false));
    let shape: Vec<_> = op
        .iterators_of(2)
        .into_iter()
        .zip(flags)
        .map(|(iterator, scalable)| Dimension {
            size: extents[iterator],
            scalable,
        })
        .collect();
    let expected = vector_of(&shape, result.element());
    require(result == expected && *acc == expected, || ResultShape {
        at,
        acc,
        expected,
    })
}

fn masks_have_operand_ranks(op: Contract) -> Check {
    let (at, count) = (op.span(), op.masks().len());
    require(count == 0 || count == 2 || op.is_in(UNTIL_15), || {
        MaskCount {
            at,
            count,
            total: count + 3,
        }
    })?;
    for (&mask, &operand) in op.masks().iter().zip(op.operands()).filter(|_| count == 2) {
        let (mask, operand) = (typed(op, mask), typed(op, operand));
        require(mask.rank() == operand.rank(), || MaskRank {
            at,
            mask,
            operand,
            expected: mask_of(*operand),
        })?;
    }
    Ok(())
}

fn kind_suits_result(op: Contract) -> Check {
    let result = op.ty(op.result());
    let element = if result.is_vector() {
        result.element()
    } else {
        result
    };
    require(kind_suits(*op, element), || ContractionKind {
        at: op.span(),
        kind: kind_of(*op),
        advice: kind_advice(element),
    })
}

/// A matrix times a vector, or with the first part changed, something that is not.
macro_rules! contraction {
    () => { contraction!(maps "(i, k) -> (k)", "(i, k) -> (i)") };
    (maps $rhs_map:literal, $acc_map:literal) => { contraction!($rhs_map, $acc_map, "\"parallel\", \"reduction\"", "", "vector<8xf32>", "vector<2xf32>") };
    (types $rhs:literal, $acc:literal) => { contraction!("(i, k) -> (k)", "(i, k) -> (i)", "\"parallel\", \"reduction\"", "", $rhs, $acc) };
    ($rhs_map:literal, $acc_map:literal, $iterators:literal, $more:literal, $rhs:literal, $acc:literal) => {
        example!(["%a: vector<2x8xf32>, %b: ", $rhs, ", %c: ", $acc]
            "%r = vector.contract {\n    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<", $rhs_map, ">, affine_map<", $acc_map,
            ">],\n    iterator_types = [", $iterators, "]", $more, "\n  } %a, %b, %c : vector<2x8xf32>, ", $rhs, " into ", $acc)
    };
}

macro_rules! dot_product {
    ($maps:literal, $element:literal, $acc:literal) => {
        example!(["%a: vector<8x", $element, ">, %c: ", $acc]
            "%r = vector.contract {\n    indexing_maps = [affine_map<(k) -> (k)>, ", $maps, "],\n    iterator_types = [\"reduction\"]\n  } %a, %a, %c : vector<8x",
            $element, ">, vector<8x", $element, "> into ", $acc)
    };
    () => { dot_product!("affine_map<(k) -> (k)>, affine_map<(k) -> ()>", "i8", "i32") };
}

macro_rules! masked {
    ($mask:literal, $operands:literal, $types:literal) => {
        example!(["%a: vector<8xf32>, %c: f32, %m: ", $mask]
            "%r = \"vector.contract\"(%a, %a, %c", $operands, ") {\n    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],\n    ",
            "iterator_types = [\"reduction\"]\n  } : (vector<8xf32>, vector<8xf32>, f32", $types, ") -> f32")
    };
    () => { masked!("vector<8xi1>", ", %m, %m", ", vector<8xi1>, vector<8xi1>") };
}

crate::diagnostics! {
    /// The integers of a contraction have no signedness: narrow ones are always sign-extended.
    error V0201 SignedElements { at: Span, lhs: Typed, width: i128 }
        message "op only supports signless integer types"
        at at
        label lhs "this is `{lhs}`"
        help "use `i{width}`"
        wrong (dot_product!("affine_map<(k) -> (k)>, affine_map<(k) -> ()>", "ui8", "i32"))
        right (dot_product!())

    /// `indexing_maps` holds three affine maps: for `lhs`, `rhs` and `acc`, in that order.
    error V0202 MapCount { at: Span, count: usize }
        message "op expected an indexing map for each vector operand"
        at at "has {count}"
        help "give exactly three maps, for lhs, rhs and acc; that of a scalar has no results"
        wrong (dot_product!("affine_map<(k) -> (k)>", "i8", "i32"))
        right (dot_product!())

    /// A contraction has no operands that could give a symbol its value.
    error V0203 MapSymbols { at: Span, index: usize, name: &'static str }
        message "op expected indexing map {index} to have no symbols"
        at at
        help "remove the list in square brackets from the map of {name}"
        wrong (contraction!(maps "(i, k)[s] -> (k)", "(i, k) -> (i)"))
        right (contraction!())

    /// Every map starts from the whole iteration space, even if it uses only part of it.
    error V0204 MapInputs { at: Span, index: usize, name: &'static str, iterators: usize, count: usize }
        message "op expected indexing map {index} to have {iterators} number of inputs"
        at at
        help "the map of {name} takes {count}, and `iterator_types` lists {iterators}"
        wrong (contraction!(maps "(k) -> (k)", "(i, k) -> (i)"))
        right (contraction!())

    /// A map has one result for each dimension of its operand, and so none for a scalar.
    error V0205 MapOutputs { at: Span, index: usize, name: &'static str, operand: Typed, rank: usize, count: usize }
        message "op expected indexing map {index} to have {rank} number of outputs"
        at at "the map of {name} has {count}"
        label operand "{name} is `{operand}`"
        wrong (contraction!(maps "(i, k) -> (i, k)", "(i, k) -> (i)"))
        right (contraction!())

    /// A map only picks and orders iterators: no constants, no arithmetic and no repeats.
    error V0206 MapNotProjection { at: Span, index: usize, name: &'static str, result: usize }
        message "op expected indexing map {index} to be a projected permutation of its inputs"
        at at
        help "result {result} of the map of {name} must be a bare iterator that the map has not used yet"
        wrong (contraction!(maps "(i, k) -> (k + 1)", "(i, k) -> (i)"))
        right (contraction!())

    /// A contraction sums over at least one `reduction` iterator that indexes both factors.
    error V0207 NothingContracted { at: Span }
        message "op expected at least one contracting dimension pair"
        at at
        help "use a \"reduction\" iterator in the maps of both lhs and rhs; for a product with no sum, use `vector.outerproduct`"
        wrong (contraction!("(i, k) -> (k)", "(i, k) -> (i)", "\"parallel\", \"parallel\"", "", "vector<8xf32>", "vector<2xf32>"))
        right (contraction!())

    /// An iterator that indexes both factors must find the same size in each. A `reduction` one is
    /// called contracting, and a `parallel` one a batch dimension.
    error V0208 PairSizes { at: Span, role: &'static str, lhs: Typed, rhs: Typed, iterator: usize, left: i64, right: i64 }
        message "op invalid {role} dimension map"
        at at
        label lhs "`{lhs}` gives it size {left}"
        label rhs "`{rhs}` gives it size {right}"
        help "iterator {iterator} runs over {left} in lhs but over {right} in rhs"
        wrong (contraction!(types "vector<4xf32>", "vector<2xf32>"))
        right (contraction!())

    /// When every dimension of both factors is summed over, one number is left.
    error V0209 ResultNotScalar { at: Span, acc: Typed, element: Type }
        message "op invalid accumulator/result vector shape"
        at at
        label acc "acc is `{acc}`"
        help "every dimension is contracted, so acc and the result are `{element}`"
        wrong (dot_product!("affine_map<(k) -> (k)>, affine_map<(k) -> (k)>", "i8", "vector<8xi32>"))
        right (dot_product!())

    /// A dimension that only one factor has, or that is `parallel`, needs a vector result.
    error V0210 ResultNotVector { at: Span, acc: Typed }
        message "op invalid accumulator/result vector shape"
        at at
        label acc "acc is `{acc}`"
        help "some dimension is not contracted, so acc and the result are vectors"
        wrong (contraction!("(i, k) -> (k)", "(i, k) -> ()", "\"parallel\", \"reduction\"", "", "vector<8xf32>", "f32"))
        right (contraction!())

    /// An iterator takes its size from a factor, so it must index one.
    error V0211 UnusedIterator { at: Span, iterator: usize }
        message "op expected all dimensions to be either a LHS or a RHS dimension"
        at at
        help "iterator {iterator} is in the map of neither lhs nor rhs"
        wrong (example!(["%a: vector<2x8xf32>, %b: vector<8xf32>, %c: vector<2xf32>"]
            "%r = vector.contract {\n    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i)>],\n    ",
            "iterator_types = [\"parallel\", \"parallel\", \"reduction\"]\n  } %a, %b, %c : vector<2x8xf32>, vector<8xf32> into vector<2xf32>"))
        right (contraction!())

    /// The factors give each iterator a size, and the third map arranges those into the result.
    error V0212 ResultShape { at: Span, acc: Typed, expected: Type }
        message "op invalid accumulator/result vector shape, expected: '{expected}'"
        at at
        label acc "acc is `{acc}`"
        help "acc and the result are both `{expected}`"
        wrong (contraction!(types "vector<8xf32>", "vector<8xf32>"))
        right (contraction!())

    /// MLIR 15's masked contraction has a mask for each factor.
    error V0213 MaskCount { at: Span, count: usize, total: usize }
        message "op invalid number of vector masks specified"
        also "op expected 3 operands, but found {total}"
        at at "has {count}"
        help "give no masks, or one for lhs and one for rhs"
        wrong (masked!("vector<8xi1>", ", %m", ", vector<8xi1>"))
        right (masked!())

    /// Each mask of MLIR 15's masked contraction covers its factor.
    error V0214 MaskRank { at: Span, mask: Typed, operand: Typed, expected: Type }
        message "op invalid vector mask rank"
        at at
        label mask "the mask is `{mask}`"
        label operand "its factor is `{operand}`"
        help "the mask is `{expected}`"
        wrong (masked!("vector<2x4xi1>", ", %m, %m", ", vector<2x4xi1>, vector<2x4xi1>"))
        right (masked!())

    /// The kind folds the products into `acc`, so it must suit the result's elements.
    error V0215 ContractionKind { at: Span, kind: &'static str, advice: String }
        message "op unsupported contraction type"
        at at "its kind is `{kind}`"
        help "{advice}"
        wrong (contraction!("(i, k) -> (k)", "(i, k) -> (i)", "\"parallel\", \"reduction\"", ", kind = #vector.kind<or>", "vector<8xf32>", "vector<2xf32>"))
        right (contraction!())
}
