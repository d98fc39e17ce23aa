//! Ops that combine lanes: reductions and scans.

use super::common::*;
use crate::diag::Span;
use crate::dialects::arith::FAST_MATH_FLAGS;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::*;

/// How lanes are combined.
pub static COMBINING_KIND: EnumDef = EnumDef {
    limited: &[
        ("minnumf", SINCE_20),
        ("maxnumf", SINCE_20),
        ("minimumf", SINCE_20),
        ("maximumf", SINCE_20),
        ("minf", LEGACY),
        ("maxf", LEGACY),
    ],
    titles: Some(("::mlir::vector::CombiningKind", "Vector_CombiningKindAttr")),
    ..EnumDef::new(
        "vector.kind",
        EnumSyntax::Bracketed,
        &[
            ("add", 0),
            ("mul", 1),
            ("minui", 2),
            ("minsi", 3),
            ("minnumf", 4),
            ("maxui", 5),
            ("maxsi", 6),
            ("maxnumf", 7),
            ("and", 8),
            ("or", 9),
            ("xor", 10),
            ("maximumf", 12),
            ("minimumf", 11),
            // MLIR 15's names for the two that propagate NaN. The first name of a value is the one printed.
            ("minf", 11),
            ("maxf", 12),
        ],
    )
};

pub(super) const KIND: AttrConstraint = enumeration!(
    COMBINING_KIND,
    "Kind of combining function for contractions and reductions"
);
pub(super) const KIND_OR_ADD: AttrConstraint = defaulted(KIND, || COMBINING_KIND.case("add"));

crate::ops! {
    in super::DIALECT, after crate::dialects::memref::LAST_CODES;

    /// Folds the lanes of a vector into one scalar.
    Reduction = "vector.reduction" {
        operands { vector: One(RANKED_IN_15), acc: Optional(ANY) }
        results { dest: One(ANY) }
        properties { kind: One(KIND), fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure]
        format ("$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)")
        format ("custom<Reduction>($kind) `:` type($vector) `into` type($dest)") in UNTIL_15
        relations { acc = same(dest) "" }
        rules [keeps_source_element, keeps_type(1, "dest and acc have the same type"), reduces_one_dimension]
    }

    /// Folds some dimensions of a vector into an accumulator.
    MultiReduction = "vector.multi_reduction" {
        operands { source: One(RANKED_VECTOR), acc: One(ANY) }
        results { dest: One(ANY) }
        properties { kind: One(KIND), reduction_dims: One(I64_ARRAY) }
        traits [Pure]
        format ("$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)")
        relations { acc = same(dest) "all of {dest, acc} have same type" }
        rules [keeps_source_element, keeps_other_dimensions]
    }

    /// The running fold along one dimension, and its last slice.
    Scan = "vector.scan" {
        operands { source: One(RANKED_VECTOR), initial_value: One(VECTOR) }
        results { dest: One(RANKED_VECTOR), accumulated_value: One(VECTOR) }
        properties { kind: One(KIND), reduction_dim: One(I64_ATTR), inclusive: One(BOOL_ATTR) }
        traits [Pure]
        format ("$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)")
        relations {
            dest = same(source) "all of {source, dest} have same type",
            accumulated_value = same(initial_value) "all of {initial_value, accumulated_value} have same type",
        }
        rules [scans_one_dimension]
    }
}

/// The name of an op's combining kind.
pub fn kind_of(op: Op) -> &'static str {
    op.attribute("kind")
        .and_then(|kind| COMBINING_KIND.case_in(kind))
        .unwrap_or("add")
}

/// What MLIR 15 calls it.
fn old_kind_of(op: Op) -> &'static str {
    match kind_of(op) {
        "minimumf" => "minf",
        "maximumf" => "maxf",
        kind => kind,
    }
}

fn kinds_for(element: Type) -> &'static [&'static str] {
    if element.is_float() {
        &["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]
    } else if element.is_integer() || element.is_index() {
        &[
            "add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor",
        ]
    } else {
        &[]
    }
}

pub(super) fn kind_suits(op: Op, element: Type) -> bool {
    kinds_for(element).contains(&kind_of(op))
}

pub(super) fn kind_advice(element: Type) -> String {
    match kinds_for(element) {
        [] => format!("only integers, indices and floats combine, and `{element}` is none of them"),
        kinds => format!("the kinds for `{element}` are {}", kinds.join(", ")),
    }
}

fn reduces_one_dimension(op: Reduction) -> Check {
    let (at, vector, element) = (op.span(), typed(op, op.vector()), op.ty(op.dest()));
    require(vector.rank() <= 1, || ReductionRank {
        at,
        vector,
        rank: vector.rank(),
        all: (0..vector.rank()).collect(),
    })?;
    require(kind_suits(*op, element), || ReductionKind {
        at,
        vector,
        element,
        kind: kind_of(*op),
        old_kind: old_kind_of(*op),
        advice: kind_advice(element),
    })
}

fn keeps_other_dimensions(op: MultiReduction) -> Check {
    let (source, written) = (typed(op, op.source()), op.ty(op.dest()));
    let reduced = integers(op.reduction_dims());
    let kept: Vec<_> = (0..)
        .zip(dimensions(*source))
        .filter(|(at, _)| !reduced.contains(at))
        .map(|(_, kept)| Dimension {
            scalable: kept.scalable && op.is_in(SINCE_20),
            ..kept
        })
        .collect();
    let expected = vector_or_scalar(&kept, source.element());
    require(written == expected, || MultiReductionResult {
        at: op.span(),
        source,
        written,
        expected,
        reduced,
    })
}

fn scans_one_dimension(op: Scan) -> Check {
    let (at, source, initial) = (
        op.span(),
        typed(op, op.source()),
        typed(op, op.initial_value()),
    );
    let (dimension, rank) = (
        op.reduction_dim().as_integer().unwrap_or_default(),
        source.rank(),
    );
    require(dimension < rank as i64, || ScanDimension {
        at,
        source,
        dimension,
        rank,
    })?;
    let mut kept = dimensions(*source);
    kept.remove(dimension.max(0) as usize);
    let expected = vector_of(&kept, source.element());
    require(initial.rank() == rank - 1, || ScanInitialRank {
        at,
        initial,
        rank: initial.rank(),
        wanted: rank - 1,
        expected,
    })?;
    require(
        dimension >= 0 && initial.shape() == expected.shape(),
        || {
            let advice = match dimension {
                0.. => format!("the initial value is one slice of the source: `{expected}`"),
                _ => format!("`reduction_dim` counts from 0, so it cannot be {dimension}"),
            };
            ScanInitialShape {
                at,
                source,
                initial,
                advice,
            }
        },
    )?;
    let element = source.element();
    require(kind_suits(*op, element), || ScanKind {
        at,
        source,
        element,
        kind: kind_of(*op),
        old_kind: old_kind_of(*op),
        advice: kind_advice(element),
    })
}

macro_rules! reduction {
    ($kind:literal, $vector:literal) => {
        example!(["%v: ", $vector] "%r = vector.reduction <", $kind, ">, %v : ", $vector, " into f32")
    };
}

macro_rules! multi_reduction {
    ($result:literal) => {
        example!(["%v: vector<2x8xf32>, %acc: ", $result] "%r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x8xf32> to ", $result)
    };
}

macro_rules! scan {
    ($kind:literal, $dimension:literal, $initial:literal) => {
        example!(["%v: vector<2x8xf32>, %first: ", $initial]
            "%r:2 = vector.scan <", $kind, ">, %v, %first {inclusive = true, reduction_dim = ", $dimension, "} : vector<2x8xf32>, ", $initial)
    };
}

crate::diagnostics! {
    /// `vector.reduction` folds a single row. `vector.multi_reduction` folds any set of dimensions.
    error V0101 ReductionRank { at: Span, vector: Typed, rank: usize, all: Vec<usize> }
        message "op unsupported reduction rank: {rank}"
        at at
        label vector "this is `{vector}`"
        help "use `vector.multi_reduction` over the dimensions {all:?}"
        wrong (reduction!("add", "vector<2x4xf32>"))
        right (reduction!("add", "vector<8xf32>"))

    /// `add` and `mul` suit every number. The bitwise kinds and those ending in `si` or `ui` need
    /// integers or indices, and those ending in `f` need floats.
    error V0102 ReductionKind { at: Span, vector: Typed, element: Type, kind: &'static str, old_kind: &'static str, advice: String }
        message "op unsupported reduction type ''{element}'' for kind '{kind}'"
        formerly "op unsupported reduction type ''{element}'' for kind '{old_kind}'"
        at at
        label vector "this is `{vector}`"
        help "{advice}"
        wrong (reduction!("maxsi", "vector<8xf32>"))
        right (reduction!("maximumf", "vector<8xf32>"))

    /// The result is the source without the listed dimensions, or a scalar if none is left.
    error V0103 MultiReductionResult { at: Span, source: Typed, written: Type, expected: Type, reduced: Vec<i64> }
        message "op destination type '{written}' is incompatible with source type '{source}'"
        at at
        label source "this is `{source}`"
        help "reducing the dimensions {reduced:?} leaves `{expected}`"
        wrong (multi_reduction!("vector<8xf32>"))
        right (multi_reduction!("vector<2xf32>"))

    /// A scan runs along one of its source's dimensions, which are counted from 0.
    error V0104 ScanDimension { at: Span, source: Typed, dimension: i64, rank: usize }
        message "op reduction dimension {dimension} has to be less than {rank}"
        at at
        label source "`{source}` has rank {rank}"
        wrong (scan!("add", 2, "vector<2xf32>"))
        right (scan!("add", 1, "vector<2xf32>"))

    /// The initial value of a scan is one slice of the source, so it has one dimension fewer.
    error V0105 ScanInitialRank { at: Span, initial: Typed, rank: usize, wanted: usize, expected: Type }
        message "op initial value rank {rank} has to be equal to {wanted}"
        at at
        label initial "this is `{initial}`"
        help "the initial value is one slice of the source: `{expected}`"
        wrong (scan!("add", 1, "vector<2x1xf32>"))
        right (scan!("add", 1, "vector<2xf32>"))

    /// The initial value of a scan has the source's shape without the scanned dimension.
    error V0106 ScanInitialShape { at: Span, source: Typed, initial: Typed, advice: String }
        message "op incompatible input/initial value shapes"
        at at
        label source "the source is `{source}`"
        label initial "the initial value is `{initial}`"
        help "{advice}"
        wrong (scan!("add", 1, "vector<8xf32>"))
        right (scan!("add", 1, "vector<2xf32>"))

    /// A scan takes the same kinds for each element type as a reduction does.
    error V0107 ScanKind { at: Span, source: Typed, element: Type, kind: &'static str, old_kind: &'static str, advice: String }
        message "op unsupported reduction type '{element}' for kind '{kind}'"
        formerly "op unsupported reduction type '{element}' for kind '{old_kind}'"
        at at
        label source "this is `{source}`"
        help "{advice}"
        wrong (scan!("xor", 1, "vector<2xf32>"))
        right (scan!("mul", 1, "vector<2xf32>"))
}
