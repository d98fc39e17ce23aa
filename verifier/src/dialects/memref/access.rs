//! Reading and writing elements, and asking about shapes.

use super::memrefs;
use crate::diag::Span;
use crate::dialects::arith::ATOMIC_KIND;
use crate::dialects::shared::{parse_operand, parse_operand_list};
use crate::dialects::{arith, omp, scf};
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{
    Attr, AttrConstraint, AttrSyntax, Check, Directive, Op, Parsed, Parser, Printer, RegionStyle,
    SINCE_22, Trait, Type, TypeConstraint, fail, require,
};

fn is_number(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_float()
}

const NUMBER: TypeConstraint = types("signless integer or floating-point", is_number);
const NUMBERS: TypeConstraint = memrefs(
    "memref of signless integer or floating-point values",
    |ty| is_ranked_memref(ty) && is_number(ty.element()),
);
const WITH_DIMENSIONS: TypeConstraint = types(
    "unranked.memref of any type values or non-0-ranked.memref of any type values",
    |ty| ty.is_memref() && (!ty.is_ranked() || ty.rank() > 0),
);
const ANY_KIND: AttrConstraint = enumeration!(
    ATOMIC_KIND,
    "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
);
const KIND: AttrConstraint = AttrConstraint {
    summary: "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14",
    accepts: |attr| ATOMIC_KIND.case_in(attr).is_some_and(|kind| kind != "xori"),
    ..ANY_KIND
}
.except(&[(SINCE_22, ANY_KIND)]);
pub(crate) const LOCALITY: AttrConstraint = attributes(
    "32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3",
    |attr| is_integer_of(attr, Type::I32) && matches!(attr.as_integer(), Some(0..=3)),
    AttrSyntax::Number(Type::I32),
);

crate::ops! {
    in super::DIALECT, after super::allocate::CODES;

    /// Reads one element.
    Load = "memref.load" {
        operands { memref: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(ANY) }
        properties { nontemporal: Optional(BOOL_ATTR) in SINCE_20, alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$memref `[` $indices `]` attr-dict `:` type($memref)")
        relations { result = element_of(memref) "result type matches element type of 'memref'" }
        rules [has_an_index_for_each_dimension]
    }

    /// Writes one element.
    Store = "memref.store" {
        operands { value: One(ANY), memref: One(MEMREF), indices: Variadic(INDEX) }
        properties { nontemporal: Optional(BOOL_ATTR) in SINCE_20, alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
        relations { value = element_of(memref) "type of 'value' matches element type of 'memref'" }
        rules [has_an_index_for_each_dimension]
    }

    /// Asks for an element to be brought into the cache.
    Prefetch = "memref.prefetch" {
        operands { memref: One(MEMREF), indices: Variadic(INDEX) }
        properties { isWrite: One(BOOL_ATTR), localityHint: One(LOCALITY), isDataCache: One(BOOL_ATTR) }
        format ("$memref `[` $indices `]` `,` custom<Prefetch>($isWrite, $localityHint, $isDataCache) attr-dict `:` type($memref)")
        rules [has_an_index_for_each_dimension]
    }

    /// Combines a value with one element atomically, and gives the old element.
    AtomicRmw = "memref.atomic_rmw" {
        operands { value: One(NUMBER), memref: One(NUMBERS), indices: Variadic(INDEX) }
        results { result: One(NUMBER) }
        properties { kind: One(KIND) }
        format ("$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)")
        relations {
            result = same(value) "all of {value, result} have same type",
            value = element_of(memref) "value type matches element type of memref",
        }
        rules [has_an_index_for_each_dimension, kind_suits_element]
    }

    /// Replaces one element atomically with what its region makes of it, and gives the old element.
    GenericAtomicRmw = "memref.generic_atomic_rmw" {
        operands { memref: One(NUMBERS), indices: Variadic(INDEX) }
        results { result: One(NUMBER) }
        regions { atomic_body: Any }
        traits [SingleBlock, ImplicitTerminator(AtomicYield::DEF)]
        format ("custom<AtomicBody>()")
        relations { result = element_of(memref) "result type matches element type of memref" }
        rules [takes_the_old_element, has_no_side_effects]
    }

    /// Ends the region of `memref.generic_atomic_rmw` with the new element.
    AtomicYield = "memref.atomic_yield" {
        operands { result: One(ANY) }
        traits [HasParent(&["memref.generic_atomic_rmw"]), Terminator]
        format ("$result attr-dict `:` type($result)")
        rules [yields_an_element]
    }

    /// The size of one dimension.
    Dim = "memref.dim" {
        operands { source: One(WITH_DIMENSIONS), index: One(INDEX) }
        results { result: One(INDEX) }
        traits [Pure]
        format ("attr-dict $source `,` $index `:` type($source)")
    }

    /// The number of dimensions.
    Rank = "memref.rank" {
        operands { memref: One(ANY_MEMREF) }
        results { result: One(INDEX) }
        traits [Pure]
        format ("$memref attr-dict `:` type($memref)")
    }
}

pub(crate) const PREFETCH: Directive = Directive {
    name: "Prefetch",
    parse: parse_prefetch,
    print: print_prefetch,
};
pub(super) const ATOMIC_BODY: Directive = Directive {
    name: "AtomicBody",
    parse: |parser, _| {
        parse_operand(parser, "memref")?;
        parse_operand_list(parser, ["[", "]"], "indices")?;
        parser.run_format("`:` type($memref)")?;
        let body = parser.region(&[])?;
        parser.add_region(body);
        parser.attr_dict()
    },
    print: |printer, op, _| {
        printer.run_format(op, "$memref `[` $indices `]` `:` type($memref) ` `");
        printer.region(op.regions()[0], RegionStyle::FULL);
        printer.attr_dict(op, &[]);
    },
};

/// Whether the keyword is the second of the two.
fn parse_either(
    parser: &mut Parser,
    subject: &'static str,
    [first, second]: [&'static str; 2],
) -> Parsed<bool> {
    let (written, word) = (parser.span(), parser.keyword()?);
    if word != first && word != second {
        return parser.fail(PrefetchWord {
            subject,
            first,
            second,
            at: parser.op_span(),
            written,
        });
    }
    Ok(word == second)
}

fn parse_prefetch(parser: &mut Parser, _: &[&'static str]) -> Check {
    let is_write = parse_either(parser, "rw specifier", ["read", "write"])?;
    parser.run_format("`,` `locality` `<` $localityHint `>` `,`")?;
    let is_instructions = parse_either(parser, "cache type", ["data", "instr"])?;
    parser.set("isWrite", Attr::boolean(is_write));
    parser.set("isDataCache", Attr::boolean(!is_instructions));
    Ok(())
}

fn print_prefetch(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let number = |name| op.attribute(name).and_then(Attr::as_integer).unwrap_or(0);
    let access = if number("isWrite") == 0 {
        "read"
    } else {
        "write"
    };
    let cache = if number("isDataCache") == 0 {
        "instr"
    } else {
        "data"
    };
    printer.show(format_args!(
        "{access}, locality<{}>, {cache}",
        number("localityHint")
    ));
}

fn has_an_index_for_each_dimension(op: Op) -> Check {
    let (memref, found) = (
        op.operands_named("memref")[0],
        op.operands_named("indices").len(),
    );
    let (ty, rank) = (op.ty(memref), op.ty(memref).rank());
    require(found == rank, || IndexCount {
        problem: match op.code() {
            Load::CODE => {
                format!("incorrect number of indices for load, expected {rank} but got {found}")
            }
            Store::CODE => "store index operand count not equal to memref rank".to_owned(),
            Prefetch::CODE => "too few indices".to_owned(),
            _ => "expects the number of subscripts to be equal to memref rank".to_owned(),
        },
        ty,
        rank,
        found,
        at: op.span(),
        memref: op.use_span(memref),
    })
}

fn kind_suits_element(op: AtomicRmw) -> Check {
    let (kind, ty) = (
        ATOMIC_KIND.case_in(op.kind()).unwrap_or_default(),
        op.ty(op.value()),
    );
    let wanted = match kind {
        // MLIR does not check the last two.
        "assign" | "maxnumf" | "minnumf" => return Ok(()),
        _ if kind.ends_with('f') == ty.is_float() => return Ok(()),
        _ if ty.is_float() => "an integer",
        _ => "a floating-point",
    };
    fail(AtomicKind {
        kind,
        wanted,
        ty,
        at: op.span(),
        value: op.operand_span(0),
    })
}

fn takes_the_old_element(op: GenericAtomicRmw) -> Check {
    let wanted = op.ty(op.result());
    let problem = match op.blocks().next().map(|block| op.module.arguments(block)) {
        Some(&[old]) if op.ty(old) == wanted => return Ok(()),
        Some([_]) => "expected block argument of the same type result type",
        _ => "expected single number of entry block arguments",
    };
    fail(AtomicArgument {
        problem,
        wanted,
        at: op.span(),
    })
}

/// Leaves aside what is in its regions.
fn is_free_of_effects(op: Op) -> bool {
    let is_structured = op.is_of(&scf::DIALECT) && !op.is(scf::ExecuteRegion::DEF);
    let is_exit = op.has(Trait::Terminator) && !op.is_of(&omp::DIALECT);
    op.has(Trait::Pure)
        || op.is_of(&arith::DIALECT)
        || is_structured
        || is_exit
        || op.is(super::AllocaScope::DEF)
}

fn has_no_side_effects(op: GenericAtomicRmw) -> Check {
    fn first_effect(op: Op) -> Option<Op> {
        op.children()
            .find_map(|inner| first_effect(inner).or((!is_free_of_effects(inner)).then_some(inner)))
    }
    first_effect(*op).map_or(Ok(()), |inner| {
        fail(AtomicSideEffect {
            at: inner.span(),
            atomic: op.span(),
        })
    })
}

fn yields_an_element(op: AtomicYield) -> Check {
    let found = op.ty(op.result());
    let wanted = op
        .parent()
        .map_or(found, |parent| parent.ty(parent.result()));
    require(found == wanted, || AtomicYieldType {
        found,
        wanted,
        at: op.span(),
    })
}

crate::diagnostics! {
    /// An element is named by one index for each dimension of the memref.
    error D0510 IndexCount { problem: String, ty: Type, rank: usize, found: usize, at: Span, memref: Span }
        message "op {problem}"
        at at
        label memref "this is `{ty}`"
        help "give {rank} indices, not {found}"
        wrong (example!("%y = memref.load %m[%i] : memref<4x8xf32>"))
        right (example!("%y = memref.load %m[%i, %i] : memref<4x8xf32>"))

    /// A prefetch is for a `read` or a `write`, into the `data` or the `instr` cache.
    error D0511 PrefetchWord { subject: &'static str, first: &'static str, second: &'static str, at: Span, written: Span }
        message "{subject} has to be '{first}' or '{second}'"
        at at
        label written "this is neither"
        wrong (example!("memref.prefetch %bytes[%i], load, locality<3>, data : memref<64xi8>"))
        right (example!("memref.prefetch %bytes[%i], read, locality<3>, data : memref<64xi8>"))

    /// The kinds that end in `f` work on floats, `assign` on anything, and the rest on integers.
    error D0512 AtomicKind { kind: &'static str, wanted: &'static str, ty: Type, at: Span, value: Span }
        message "op with kind '{kind}' expects {wanted} type"
        at at
        label value "this is `{ty}`"
        wrong (example!("%y = memref.atomic_rmw addi %x, %m[%i, %i] : (f32, memref<4x8xf32>) -> f32"))
        right (example!("%y = memref.atomic_rmw addf %x, %m[%i, %i] : (f32, memref<4x8xf32>) -> f32"))

    /// The block of an atomic update takes the old element, and nothing else.
    error D0513 AtomicArgument { problem: &'static str, wanted: Type, at: Span }
        message "op {problem}"
        at at
        help "start the region with `^bb0(%old: {wanted}):`"
        wrong (example!("%y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {\n    memref.atomic_yield %x : f32\n  }"))
        right (example!("%y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {\n  ^bb0(%old: f32):\n    memref.atomic_yield %x : f32\n  }"))

    /// The block of an atomic update may run several times before it succeeds, so it only computes.
    error D0514 AtomicSideEffect { at: Span, atomic: Span }
        message "body of 'memref.generic_atomic_rmw' should contain only operations with no side effects"
        at at
        label atomic "in this update"
        wrong (example!("%y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {\n  ^bb0(%old: f32):\n    %z = memref.load %m[%i, %i] : memref<4x8xf32>\n    memref.atomic_yield %z : f32\n  }"))
        right (example!("%z = memref.load %m[%i, %i] : memref<4x8xf32>\n  %y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {\n  ^bb0(%old: f32):\n    memref.atomic_yield %z : f32\n  }"))

    /// The new element has the type of the old one.
    error D0515 AtomicYieldType { found: Type, wanted: Type, at: Span }
        message "op types mismatch between yield op: '{found}' and its parent: '{wanted}'"
        at at
        wrong (example!("%y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {\n  ^bb0(%old: f32):\n    memref.atomic_yield %i : index\n  }"))
        right (example!("%y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {\n  ^bb0(%old: f32):\n    memref.atomic_yield %x : f32\n  }"))
}
