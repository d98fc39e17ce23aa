//! Reading and writing memory at affine subscripts.

use super::map_of;
use super::operands::*;
use crate::diag::Span;
use crate::dialects::memref::LOCALITY;
use crate::dialects::vector::RANKED_VECTOR;
use crate::ir::constraints::*;
use crate::ir::*;

crate::op_families! {
    in super::DIALECT, after super::indices::CODES;

    /// Reads one element.
    Load = "affine.load" {
        operands { memref: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(ANY) }
        properties { map: One(AFFINE_MAP) }
        format ("$memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref)")
        relations { result = element_of(memref) "" }
        rules [moves_an_element, subscripts_suit_memref]
    }

    /// Writes one element.
    Store = "affine.store" {
        operands { value: One(ANY), memref: One(MEMREF), indices: Variadic(INDEX) }
        properties { map: One(AFFINE_MAP) }
        format ("$value `,` $memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref)")
        relations { value = element_of(memref) "" }
        rules [moves_an_element, subscripts_suit_memref]
    }

    /// Reads consecutive elements.
    VectorLoad = "affine.vector_load" {
        operands { memref: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(RANKED_VECTOR) }
        properties { map: One(AFFINE_MAP) }
        format ("$memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref) `,` type($result)")
        rules [subscripts_suit_memref, moves_an_element]
    }

    /// Writes consecutive elements.
    VectorStore = "affine.vector_store" {
        operands { value: One(RANKED_VECTOR), memref: One(MEMREF), indices: Variadic(INDEX) }
        properties { map: One(AFFINE_MAP) }
        format ("$value `,` $memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref) `,` type($value)")
        rules [subscripts_suit_memref, moves_an_element]
    }

    /// Asks for an element to be brought into the cache.
    Prefetch = "affine.prefetch" {
        operands { memref: One(MEMREF), indices: Variadic(INDEX) }
        properties { isWrite: One(BOOL_ATTR), localityHint: One(LOCALITY), isDataCache: One(BOOL_ATTR), map: One(AFFINE_MAP) }
        format ("$memref `` custom<Subscripts>($indices, $map) `,` custom<Prefetch>($isWrite, $localityHint, $isDataCache) attr-dict `:` type($memref)")
        rules [subscripts_suit_memref]
    }

    /// Starts to copy elements from one memref to another, and marks a tag when that is done.
    DmaStart = "affine.dma_start",
    /// Waits for the copy that marks a tag.
    DmaWait = "affine.dma_wait" {
        operands { values: Variadic(ANY) }
        format ("` ` custom<Dma>()")
        rules [names_its_places]
    }
}

/// `[%i + 1, symbol(%n)]`.
fn parse_subscripts(parser: &mut Parser, property: &'static str) -> Parsed<Vec<Use>> {
    let start = parser.span();
    let (map, operands) = parser.affine_map_of_values(|parser| {
        parser.delimited_in("[", "]", " in affine map", Parser::affine_expr)
    })?;
    parser.set_at(property, Attr::affine_map(map), parser.since(start));
    Ok(operands)
}

fn print_subscripts(printer: &mut Printer, map: &AffineMap, operands: &[Value]) {
    printer.text("[");
    printer.affine_exprs(map, 0..map.results.len(), operands);
    printer.text("]");
}

pub(super) const SUBSCRIPTS: Directive = Directive {
    name: "Subscripts",
    parse: |parser, fields| {
        let operands = parse_subscripts(parser, fields[1])?;
        parser.set_operands(fields[0], &operands);
        Ok(())
    },
    print: |printer, op, fields| {
        print_subscripts(printer, map_of(op, fields[1]), op.operands_named(fields[0]))
    },
};

fn moves_an_element(op: Op) -> Check {
    let memref = op.operands_named("memref")[0];
    let moved = op.ty(*op.results().first().unwrap_or(&op.operands()[0]));
    let (found, problem) = match op.code() {
        Load::CODE => (moved, "result type must match element type of memref"),
        Store::CODE => (
            moved,
            "value to store must have the same type as memref element type",
        ),
        _ => (
            moved.element(),
            "requires memref and vector types of the same elemental type",
        ),
    };
    let held = op.ty(memref).element();
    require(found == held, || ElementType {
        problem,
        found,
        held,
        at: op.span(),
        memref: op.use_span(memref),
    })
}

fn subscripts_suit_memref(op: Op) -> Check {
    let map = map_of(op, "map");
    let indices = op.operands_named("indices");
    let ty = op.ty(op.operands_named("memref")[0]);
    let is_prefetch = op.is(Prefetch::DEF);
    require(map.results.len() == ty.rank(), || SubscriptCount {
        subject: if is_prefetch { "affine.prefetch " } else { "" },
        ty,
        rank: ty.rank(),
        at: op.span(),
        written: op.attribute_span("map"),
    })?;
    let problem = match is_prefetch {
        true => "op too few operands",
        false => "op expects as many subscripts as affine map inputs",
    };
    check_count(op, indices.len(), map.inputs(), problem)?;
    match op.is_in(SINCE_22) && !is_prefetch {
        true => check_roles(op, indices, map.dimensions),
        false => check_dimensions(
            op,
            indices,
            "op index must be a valid dimension or symbol identifier",
        ),
    }
}

/// For each memref of a transfer: its map, its name, and how messages call its subscripts.
fn places(def: &OpDef) -> &'static [[&'static str; 3]] {
    match def.code {
        DmaStart::CODE => &[
            ["src_map", "source", "src "],
            ["dst_map", "destination", "dst "],
            ["tag_map", "tag", "tag "],
        ],
        _ => &[["tag_map", "tag", ""]],
    }
}

pub(super) const DMA: Directive = Directive {
    name: "Dma",
    parse: parse_dma,
    print: print_dma,
};

fn parse_dma(parser: &mut Parser, _: &[&'static str]) -> Check {
    let places = places(parser.op_def());
    let mut operands = Vec::new();
    let mut memrefs = Vec::new();
    for [map, ..] in places {
        memrefs.push(operands.len());
        operands.push(parser.operand()?);
        operands.extend(parse_subscripts(parser, map)?);
        parser.expect(",")?;
    }
    let mut counts = vec![parser.operand()?];
    if parser.eat(",") {
        counts.extend(parser.operands()?);
    }
    operands.extend(&counts);
    let at = parser.op_span();
    let bad = |parser: &Parser, problem: String| parser.fail(BadTransfer { problem, at });
    if counts.len() != 1 && (counts.len() != 3 || places.len() == 1) {
        return bad(parser, "expected two stride related operands".to_owned());
    }
    let written = parser.colon_types()?;
    if written.len() != places.len() {
        return bad(
            parser,
            format!(
                "expected {} types",
                if places.len() == 1 { "one" } else { "three" }
            ),
        );
    }
    if let [tag] = written[..]
        && !is_ranked_memref(tag)
    {
        return bad(parser, "expected tag to be of memref type".to_owned());
    }
    let mut types = vec![Type::INDEX; operands.len()];
    for (at, ty) in memrefs.into_iter().zip(written) {
        types[at] = ty;
    }
    parser.set_operands("values", &operands);
    parser.set_types("values", &types);
    Ok(())
}

fn print_dma(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let mut rest = op.operands();
    let mut memrefs = Vec::new();
    for [name, ..] in places(op.def()) {
        let map = map_of(op, name);
        memrefs.push(rest[0]);
        printer.value(rest[0]);
        print_subscripts(printer, map, &rest[1..=map.inputs()]);
        printer.text(", ");
        rest = &rest[1 + map.inputs()..];
    }
    printer.values(rest);
    printer.text(" : ");
    printer.types_of(&memrefs);
}

/// The custom form of a transfer has no dictionary.
pub(super) fn has_other_attributes(op: Op) -> bool {
    matches!(op.code(), DmaStart::CODE | DmaWait::CODE)
        && op.attributes().count() > places(op.def()).len()
}

fn names_its_places(op: Op) -> Check {
    let bad = |problem: String| {
        fail(BadTransfer {
            problem,
            at: op.span(),
        })
    };
    let mut rest = op.operands();
    for [name, role, subject] in places(op.def()) {
        let Some(map) = op.attribute(name).and_then(Attr::as_affine_map) else {
            return bad(format!("op requires an affine map '{name}'"));
        };
        let Some([memref, indices @ ..]) = rest.split_off(..=map.inputs()) else {
            return bad("op incorrect number of operands".to_owned());
        };
        if !is_ranked_memref(op.ty(*memref)) {
            return bad(format!("op expected DMA {role} to be of memref type"));
        }
        let problem = format!("op {subject}index must be a valid dimension or symbol identifier");
        check_dimensions(op, indices, &problem)?;
    }
    let has_counts = rest.len() == 1 || rest.len() == 3 && op.is(DmaStart::DEF);
    if has_counts && rest.iter().all(|&count| op.ty(count).is_index()) {
        return Ok(());
    }
    bad("op incorrect number of operands".to_owned())
}

crate::diagnostics! {
    /// Loads and stores do not convert: a scalar, or each lane of a vector, is one element.
    error D0620 ElementType { problem: &'static str, found: Type, held: Type, at: Span, memref: Span }
        message "op {problem}"
        at at "moves `{found}`"
        label memref "this holds `{held}`"
        wrong (example!("%v = affine.vector_load %m[0] : memref<8xf32>, vector<4xi32>"))
        right (example!("%v = affine.vector_load %m[0] : memref<8xf32>, vector<4xf32>"))

    /// An element is named by one subscript for each dimension of the memref.
    error D0621 SubscriptCount { subject: &'static str, ty: Type, rank: usize, at: Span, written: Span }
        message "op {subject}affine map num results must equal memref rank"
        at at
        label written "the subscripts"
        help "`{ty}` needs {rank}"
        wrong (example!("%y = affine.load %m[%n, %n] : memref<8xf32>"))
        right (example!("%y = affine.load %m[%n] : memref<8xf32>"))

    /// A transfer names an element of the source, of the destination and of the tag, and then a
    /// count, to which it may add a stride and the elements for each stride. A wait names the tag and
    /// the count. The types are those of the memrefs.
    error D0622 BadTransfer { problem: String, at: Span }
        message "{problem}"
        at at
        wrong (example!("affine.dma_start %m[0], %m[4], %m[0], %n, %n : memref<8xf32>, memref<8xf32>, memref<8xf32>"))
        right (example!("affine.dma_start %m[0], %m[4], %m[0], %n : memref<8xf32>, memref<8xf32>, memref<8xf32>"))
}
