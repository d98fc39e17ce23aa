//! Ops that compute indices.

use super::map_of;
use super::operands::*;
use crate::diag::Span;
use crate::dialects::memref::{dynamic_count, numbers};
use crate::dialects::shared::{parse_index_list, print_index_list};
use crate::ir::constraints::*;
use crate::ir::*;

const DISJOINT: AttrConstraint = defaulted(
    attributes(
        "unit property",
        |attr| (UNIT_ATTR.accepts)(attr) || (BOOL_ATTR.accepts)(attr),
        AttrSyntax::Unit,
    ),
    || Attr::boolean(false),
);

crate::op_families! {
    in super::DIALECT, after crate::dialects::index::CODES;

    /// The one result of a map.
    Apply = "affine.apply" {
        operands { mapOperands: Variadic(INDEX) }
        results { result: One(INDEX) }
        properties { map: One(AFFINE_MAP) }
        traits [Pure]
        format ("$map `` custom<AppliedMap>($mapOperands) attr-dict")
        rules [has_an_operand_for_each_input, gives_one_value, only(SINCE_22, symbols_are_not_dimensions)]
    }

    /// The least result of a map.
    Min = "affine.min",
    /// The greatest result of a map.
    Max = "affine.max" {
        operands { mapOperands: Variadic(INDEX) }
        results { result: One(INDEX) }
        properties { map: One(AFFINE_MAP) }
        traits [Pure]
        format ("$map `` custom<AppliedMap>($mapOperands) attr-dict")
        rules [has_an_operand_for_each_input, has_a_result]
    }

    /// The digits of an index in a mixed radix, most significant first.
    DelinearizeIndex = "affine.delinearize_index" in SINCE_20 {
        operands { linear_index: One(INDEX), dynamic_basis: Variadic(INDEX) }
        results { multi_index: Variadic(INDEX) }
        properties { static_basis: One(I64_ARRAY) }
        traits [Pure]
        format ("$linear_index `into` custom<Basis>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)")
        rules [gives_each_digit]
    }

    /// The index that has these digits in a mixed radix.
    LinearizeIndex = "affine.linearize_index" in SINCE_20 {
        operands { multi_index: Variadic(INDEX), dynamic_basis: Variadic(INDEX) }
        results { linear_index: One(INDEX) }
        properties { static_basis: One(I64_ARRAY), disjoint: Optional(DISJOINT) }
        traits [Pure, AttrSizedOperands]
        format ("(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` `by` custom<Basis>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)")
        rules [takes_each_digit]
    }
}

pub(super) const APPLIED_MAP: Directive = Directive {
    name: "AppliedMap",
    parse: |parser, fields| {
        const MISMATCH: &str = "dimension or symbol index mismatch";
        let map = parser.get("map").and_then(Attr::as_affine_map);
        let wanted = map.map(|map| [(map.dimensions, MISMATCH), (map.symbols, MISMATCH)]);
        let inputs = match wanted.filter(|_| parser.op_def() == Apply::DEF) {
            Some(wanted) => parse_counted_inputs(parser, wanted)?,
            None => parse_inputs(parser)?.0,
        };
        parser.set_operands(fields[0], &inputs);
        Ok(())
    },
    print: |printer, op, _| print_inputs(printer, op.operands(), map_of(op, "map").dimensions),
};

pub(super) const BASIS: Directive = Directive {
    name: "Basis",
    parse: |parser, fields| parse_index_list(parser, ["(", ")"], fields[0], fields[1]).map(drop),
    print: |printer, op, fields| print_index_list(printer, op, ["(", ")"], fields[0], fields[1]),
};

fn has_an_operand_for_each_input(op: Op) -> Check {
    let problem = "op operand count and affine map dimension and symbol count must match";
    check_count(op, op.operands().len(), map_of(op, "map").inputs(), problem)
}

fn gives_one_value(op: Op) -> Check {
    let found = map_of(op, "map").results.len();
    require(found == 1, || MapResults {
        problem: "mapping must produce one value",
        found,
        at: op.span(),
    })
}

fn has_a_result(op: Op) -> Check {
    require(!map_of(op, "map").results.is_empty(), || MapResults {
        problem: "affine map expect at least one result",
        found: 0,
        at: op.span(),
    })
}

fn symbols_are_not_dimensions(op: Op) -> Check {
    let scope = Scope::around(op);
    let is_dimension = |&&value: &&Value| {
        !scope.allows(value, Role::Symbol) && scope.allows(value, Role::Dimension)
    };
    match op.operands()[map_of(op, "map").dimensions..]
        .iter()
        .find(is_dimension)
    {
        Some(&value) => fail(NotAffine {
            problem: "dimensional operand cannot be used as a symbol".to_owned(),
            at: op.span(),
            used: op.use_span(value),
            defined: op.module.value_span(value),
        }),
        None => Ok(()),
    }
}

fn check_basis(op: Op, digits: usize, count_problem: &'static str) -> Check {
    let basis = numbers(op, "static_basis");
    let problem = match () {
        () if digits != basis.len() && digits != basis.len() + 1 => count_problem,
        () if dynamic_count(basis) != op.operands_named("dynamic_basis").len() => {
            "mismatch between dynamic and static basis (kDynamic marker but no corresponding dynamic basis entry) \
             -- this can only happen due to an incorrect fold/rewrite"
        }
        () if op.is(DelinearizeIndex::DEF) && basis.iter().any(|&it| it <= 0 && it != DYNAMIC) => {
            "no basis element may be statically non-positive"
        }
        () => return Ok(()),
    };
    fail(BadBasis {
        problem,
        digits,
        at: op.span(),
        written: op.attribute_span("static_basis"),
    })
}

fn gives_each_digit(op: DelinearizeIndex) -> Check {
    let problem = "should return an index for each basis element and up to one extra index";
    check_basis(*op, op.multi_index().len(), problem)
}

fn takes_each_digit(op: LinearizeIndex) -> Check {
    let problem = "should be passed a basis element for each index except possibly the first";
    check_basis(*op, op.multi_index().len(), problem)
}

crate::diagnostics! {
    /// `affine.apply` gives the one result of its map. `affine.min`, `affine.max` and the bounds of a
    /// loop choose among one or more.
    error D0610 MapResults { problem: &'static str, found: usize, at: Span }
        message "op {problem}"
        at at "its map has {found} results"
        wrong (example!("%i = affine.min affine_map<(d) -> ()>(%n)"))
        right (example!("%i = affine.min affine_map<(d) -> (d, 8)>(%n)"))

    /// The basis has a positive size for each digit, but may leave out that of the first.
    error D0611 BadBasis { problem: &'static str, digits: usize, at: Span, written: Span }
        message "op {problem}"
        at at "has {digits} digits"
        label written "the basis"
        wrong (example!("%i = affine.delinearize_index %n into (2, 4) : index"))
        right (example!("%i:2 = affine.delinearize_index %n into (2, 4) : index, index"))
}
