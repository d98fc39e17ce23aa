//! Getting and freeing memory.

use super::{dynamic_count, is_dense, is_row, layout, memrefs, space};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{
    Attr, AttrConstraint, AttrKind, AttrSyntax, Check, Directive, Op, RegionStyle, SINCE_22, Trait,
    Type, TypeConstraint, fail, require, rules,
};

const ROW: TypeConstraint = memrefs("1D memref of any type values", is_row);
const ALIGNMENT: AttrConstraint = attributes(
    "64-bit signless integer attribute whose minimum value is 0",
    |attr| is_integer_of(attr, Type::I64) && attr.as_integer() >= Some(0),
    AttrSyntax::Number(Type::I64),
)
.except(&[(SINCE_22, POWER_OF_TWO)]);
const POSITIVE: AttrConstraint = attributes(
    "32-bit signless integer attribute whose value is positive",
    |attr| is_integer_of(attr, Type::I32) && attr.as_integer() > Some(0),
    AttrSyntax::Number(Type::I32),
);

crate::op_families! {
    in super::DIALECT, after crate::dialects::scf::LAST_CODES;

    /// Allocates on the heap.
    Alloc = "memref.alloc",
    /// Allocates until the enclosing allocation scope ends.
    Alloca = "memref.alloca" {
        operands { dynamicSizes: Variadic(INDEX), symbolOperands: Variadic(INDEX) }
        results { memref: One(MEMREF) }
        properties { alignment: Optional(ALIGNMENT) }
        traits [AttrSizedOperands]
        format ("`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")
        rules [is_in_a_scope, gives_all_that_is_dynamic]
    }

    /// Grows or shrinks what `memref.alloc` gave, keeping its elements.
    Realloc = "memref.realloc" in SINCE_20 {
        operands { source: One(ROW), dynamicResultSize: Optional(INDEX) }
        results { result: One(ROW) }
        properties { alignment: Optional(ALIGNMENT) }
        format ("$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type(results)")
        rules [changes_only_the_size]
    }

    /// Frees what `memref.alloc` gave.
    Dealloc = "memref.dealloc" {
        operands { memref: One(ANY_MEMREF) }
        format ("$memref attr-dict `:` type($memref)")
    }

    /// Runs its block, and then frees each `memref.alloca` in it.
    AllocaScope = "memref.alloca_scope" {
        results { outputs: Variadic(ANY) }
        regions { bodyRegion: ExactlyOne }
        traits [SingleBlock, ImplicitTerminator(AllocaScopeReturn::DEF), NoRegionArguments, AllocationScope]
        format ("custom<AllocaScope>()")
        region_rules [returns_its_results]
    }

    /// Ends `memref.alloca_scope` with its results.
    AllocaScopeReturn = "memref.alloca_scope.return" {
        operands { values: Variadic(ANY) }
        traits [HasParent(&["memref.alloca_scope"]), Terminator]
        format ("attr-dict ($values^ `:` type($values))?")
    }

    /// Promises that a buffer's address is a multiple of some bytes.
    AssumeAlignment = "memref.assume_alignment" {
        operands { memref: One(MEMREF) }
        results { result: One(MEMREF) in SINCE_22 }
        properties { alignment: One(POSITIVE) }
        traits [SameOperandsAndResultType in SINCE_22]
        format ("$memref `,` $alignment attr-dict `:` type($memref)")
        rules [is_a_power_of_two]
    }

    /// Gives its buffers back, with the promise that no two of them overlap.
    DistinctObjects = "memref.distinct_objects" in SINCE_22 {
        operands { buffers: Variadic(MEMREF) }
        results { outputs: Variadic(MEMREF) }
        traits [Pure]
        format ("$buffers attr-dict `:` custom<SameTypes>(type($buffers))")
        rules [gives_its_buffers_back]
    }
}

pub(super) const SCOPE: Directive = Directive {
    name: "AllocaScope",
    parse: |parser, _| {
        let (results, body) = (parser.arrow_types()?, parser.region(&[])?);
        parser.set_types("outputs", &results);
        parser.ensure_terminator(body, AllocaScopeReturn::DEF);
        parser.add_region(body);
        parser.attr_dict()
    },
    print: |printer, op, _| {
        printer.text(" ");
        if !op.results().is_empty() {
            printer.text(" -> (");
            printer.types_of(op.results());
            printer.text(")");
        }
        printer.text(" ");
        printer.region(op.regions()[0], RegionStyle::BARE);
        printer.attr_dict(op, &[]);
    },
};

pub(super) const SAME_TYPES: Directive = Directive {
    name: "SameTypes",
    parse: |parser, _| {
        let types = parser.types()?;
        parser.set_types("buffers", &types);
        parser.set_types("outputs", &types);
        Ok(())
    },
    print: |printer, op, _| printer.types_of(op.operands()),
};

fn gives_its_buffers_back(op: Op) -> Check {
    let problem = match op.operand_types() {
        types if types != op.result_types() => "operand types and result types must match",
        types if types.is_empty() => "expected at least one operand",
        _ => return Ok(()),
    };
    fail(DistinctTypes {
        problem,
        at: op.span(),
    })
}

fn is_in_a_scope(op: Op) -> Check {
    require(
        op.is(Alloc::DEF)
            || op
                .ancestors()
                .any(|outer| outer.has(Trait::AllocationScope)),
        || NoAllocationScope { at: op.span() },
    )
}

fn gives_all_that_is_dynamic(op: Op) -> Check {
    let (ty, at) = (op.ty(op.result()), op.span());
    let (wanted, found) = (
        dynamic_count(ty.shape()),
        op.operands_named("dynamicSizes").len(),
    );
    require(wanted == found, || SizeCount {
        ty,
        wanted,
        found,
        at,
    })?;
    let wanted = match layout(ty).map(Attr::kind) {
        Some(AttrKind::AffineMap(map)) if !map.is_identity() => map.symbols,
        Some(AttrKind::Strided { strides, offset }) => {
            dynamic_count(strides) + dynamic_count(&[*offset])
        }
        _ => 0,
    };
    let found = op.operands_named("symbolOperands").len();
    require(wanted == found, || SymbolCount { wanted, found, at })
}

fn changes_only_the_size(op: Realloc) -> Check {
    let (source, result) = (op.ty(op.source()), op.ty(op.result()));
    let both =
        || format!("specified for source memref type '{source}' and result memref type '{result}'");
    let problem = match (dynamic_count(result.shape()), op.dynamicResultSize()) {
        _ if !is_dense(source) => {
            format!("unsupported layout for source memref type '{source}'")
        }
        _ if !is_dense(result) => {
            format!("unsupported layout for result memref type '{result}'")
        }
        _ if space(source) != space(result) => format!("different memory spaces {}", both()),
        _ if source.element() != result.element() => format!("different element types {}", both()),
        (1, None) => format!("missing dimension operand for result type '{result}'"),
        (0, Some(_)) => format!("unnecessary dimension operand for result type '{result}'"),
        _ => return Ok(()),
    };
    fail(BadReallocation {
        problem,
        at: op.span(),
    })
}

fn returns_its_results(op: AllocaScope) -> Check {
    rules::yields_results(*op, 0, AllocaScopeReturn::DEF)
}

fn is_a_power_of_two(op: AssumeAlignment) -> Check {
    let bytes = op.alignment().as_integer().unwrap_or(1) as u64;
    require(bytes.is_power_of_two(), || OddAlignment {
        lower: 1 << bytes.ilog2(),
        at: op.span(),
    })
}

crate::diagnostics! {
    /// An allocation takes one operand for each `?` in its shape.
    error D0501 SizeCount { ty: Type, wanted: usize, found: usize, at: Span }
        message "op dimension operand count does not equal memref dynamic dimension count"
        in SINCE_22 "op incorrect number of dynamic sizes, has {found}, expected {wanted}"
        at at "it has {found} size operand(s)"
        help "`{ty}` needs {wanted}"
        wrong (example!("%n = memref.alloc() : memref<?xf32>"))
        right (example!("%n = memref.alloc(%i) : memref<?xf32>"))

    /// In square brackets, an allocation takes one operand for each symbol or `?` in its layout.
    error D0502 SymbolCount { wanted: usize, found: usize, at: Span }
        message "op symbol operand count does not equal memref symbol count: expected {wanted}, got {found}"
        at at
        wrong (example!("%n = memref.alloc() : memref<4xf32, strided<[?]>>"))
        right (example!("%n = memref.alloc()[%i] : memref<4xf32, strided<[?]>>"))

    /// Stack memory is freed when a function, a loop's iteration or a `memref.alloca_scope` ends, so
    /// it is allocated inside one.
    error D0503 NoAllocationScope { at: Span }
        message "op requires an ancestor op with AutomaticAllocationScope trait"
        at at
        wrong "%n = memref.alloca() : memref<f32>"
        right (example!("%n = memref.alloca() : memref<f32>"))

    /// Reallocation keeps the element type and the memory space, needs the identity layout, and takes
    /// the new size as an operand exactly when the result's type leaves it open.
    error D0504 BadReallocation { problem: String, at: Span }
        message "{problem}"
        at at
        wrong (example!("%n = memref.realloc %bytes : memref<64xi8> to memref<?xi8>"))
        right (example!("%n = memref.realloc %bytes(%i) : memref<64xi8> to memref<?xi8>"))

    /// An alignment is a power of two.
    error D0505 OddAlignment { lower: u64, at: Span }
        message "op alignment must be power of 2"
        at at
        help "the next one below is {lower}"
        wrong (example!("memref.assume_alignment %m, 12 : memref<4x8xf32>"))
        right (example!("memref.assume_alignment %m, 8 : memref<4x8xf32>"))

    /// `memref.distinct_objects` takes one or more buffers, and gives each back with its own type.
    error D0506 DistinctTypes { problem: &'static str, at: Span }
        message "op {problem}"
        at at
        help "write it as `%a, %b = memref.distinct_objects %x, %y : type of x, type of y`"
        wrong (in_22!(example!("\"memref.distinct_objects\"(%m) : (memref<4x8xf32>) -> ()")))
        right (in_22!(example!("%n = memref.distinct_objects %m : memref<4x8xf32>")))
}
