//! Map entries, which say what is copied between the host and a device.

use rustc_hash::FxHashMap;

use super::attributes::*;
use super::clauses::{MAP, RECIPE};
use super::{Binding, TargetEnterData, TargetExitData, clause_span, similar_symbol};
use crate::diag::{Diagnostic, Span};
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{Attr, AttrConstraint, Check, Op, Parser, SINCE_22, Value, fail, only, require};

const CAPTURE: AttrConstraint = enumeration!(CAPTURE_KIND, "variable capture kind");

crate::ops! {
    in super::DIALECT, after super::loops::CODES;

    /// The part of one dimension of an array that is mapped.
    MapBounds = "omp.map.bounds" {
        operands {
            lower_bound: Optional(ANY_INTEGER_OR_INDEX),
            upper_bound: Optional(ANY_INTEGER_OR_INDEX),
            extent: Optional(ANY_INTEGER_OR_INDEX),
            stride: Optional(ANY_INTEGER_OR_INDEX),
            start_idx: Optional(ANY_INTEGER_OR_INDEX),
        }
        results { bounds: One(MAP_BOUNDS) }
        properties { stride_in_bytes: One(FALSE_BY_DEFAULT) }
        traits [AttrSizedOperands]
        format ("oilist(`lower_bound` `(` $lower_bound `:` type($lower_bound) `)` \
                 | `upper_bound` `(` $upper_bound `:` type($upper_bound) `)` \
                 | `extent` `(` $extent `:` type($extent) `)` \
                 | `stride` `(` $stride `:` type($stride) `)` \
                 | `start_idx` `(` $start_idx `:` type($start_idx) `)`) attr-dict custom<BoundsType>(type($bounds))")
        rules [has_an_end]
    }

    /// A variable, and the way in which a target construct maps it.
    MapInfo = "omp.map.info" {
        operands { var_ptr: One(POINTER_LIKE), var_ptr_ptr: Optional(POINTER_LIKE), members: Variadic(POINTER_LIKE), bounds: Variadic(MAP_BOUNDS) }
        results { omp_ptr: One(POINTER_LIKE) }
        properties {
            var_type: One(TYPE_ATTR),
            members_index: Optional(I64_LISTS),
            map_type: Optional(MAP_TYPE),
            map_capture_type: Optional(CAPTURE.except(&[(SINCE_22, CAPTURE.required())])),
            mapper_id: Optional(FLAT_SYMBOL) in SINCE_22,
            name: Optional(STRING_ATTR),
            partial_map: One(FALSE_BY_DEFAULT),
        }
        traits [AttrSizedOperands]
        format ("`var_ptr` `(` $var_ptr `:` type($var_ptr) `,` $var_type `)` \
                 oilist(`var_ptr_ptr` `(` $var_ptr_ptr `:` type($var_ptr_ptr) `)` \
                 | `map_clauses` `(` custom<MapType>($map_type) `)` \
                 | `capture` `(` custom<Capture>($map_capture_type) `)` \
                 | `members` `(` $members `:` custom<MemberIndices>($members_index) `:` type($members) `)` \
                 | `bounds` `(` $bounds custom<BoundsType>(type($bounds)) `)`) `->` type($omp_ptr) attr-dict")
        format ("`var_ptr` `(` $var_ptr `:` type($var_ptr) `,` $var_type `)` \
                 `map_clauses` `(` custom<MapType>($map_type) `)` `capture` `(` custom<Capture>($map_capture_type) `)` \
                 oilist(`var_ptr_ptr` `(` $var_ptr_ptr `:` type($var_ptr_ptr) `)` \
                 | `mapper` `(` $mapper_id `)` \
                 | `members` `(` $members `:` custom<MemberIndices>($members_index) `:` type($members) `)` \
                 | `bounds` `(` $bounds custom<BoundsType>(type($bounds)) `)`) `->` type($omp_ptr) attr-dict") in SINCE_22
        rules [only(SINCE_22, mapper_is_declared)]
    }

    /// Says how the variables of a type are mapped, for the entries that name it.
    DeclareMapper = "omp.declare_mapper" in SINCE_22 {
        clauses [RECIPE]
        regions { body: Any }
        traits [IsolatedFromAbove, SingleBlock, Symbol]
        format ("$sym_name `:` $type $body attr-dict")
        region_rules [ends_with_its_entries]
    }

    /// Ends `omp.declare_mapper` with the entries that stand for one variable.
    DeclareMapperInfo = "omp.declare_mapper.info" in SINCE_22 {
        clauses [MAP]
        traits [HasParent(&["omp.declare_mapper"]), Terminator]
        format ("clauses attr-dict")
        rules [map_types_suit_construct]
    }
}

/// The bits of `map_type`.
pub(super) mod bits {
    pub(crate) const TO: i64 = 0x1;
    pub(crate) const FROM: i64 = 0x2;
    pub(crate) const ALWAYS: i64 = 0x4;
    pub(crate) const DELETE: i64 = 0x8;
    pub(crate) const IMPLICIT: i64 = 0x200;
    pub(crate) const CLOSE: i64 = 0x400;
}

fn has_an_end(op: MapBounds<'_>) -> Check {
    require(op.extent().or(op.upper_bound()).is_some(), || {
        BoundsWithoutEnd { at: op.span() }
    })
}

/// MLIR 22 writes `map_type` as flags.
pub(super) fn upgrade(parser: &mut Parser) {
    let flags = parser.get("map_type").and_then(|it| MAP_FLAGS.value_in(it));
    if let Some(flags) = flags.filter(|_| parser.op_def() == MapInfo::DEF && parser.is_in(SINCE_22))
    {
        parser.set("map_type", Attr::integer(map_type_storage(), flags as i64));
    }
}

pub(super) fn downgrade<'m>(op: Op<'m>, name: &'m str, value: &Attr) -> Option<(&'m str, Attr)> {
    Some(
        match value
            .as_integer()
            .filter(|_| name == "map_type" && op.is_in(SINCE_22))
        {
            Some(flags) => (name, MAP_FLAGS.attribute(flags as u64)),
            None => (name, value.clone()),
        },
    )
}

fn mapper_is_declared(op: MapInfo<'_>) -> Check {
    let Some(symbol) = op.mapper_id() else {
        return Ok(());
    };
    require(
        op.lookup_symbol(symbol)
            .is_some_and(|it| it.is(DeclareMapper::DEF)),
        || MapperUndeclared {
            at: op.span(),
            clause: clause_span(*op, "mapper"),
            suggestion: similar_symbol(*op, symbol, &[DeclareMapper::DEF]),
        },
    )
}

fn ends_with_its_entries(op: Op<'_>) -> Check {
    let last = op.children().last();
    require(last.is_some_and(|it| it.is(DeclareMapperInfo::DEF)), || {
        MapperTerminator {
            at: op.span(),
            last: last.map(Op::span),
        }
    })
}

/// From MLIR 22 on, the variables of these clauses are map entries too.
pub(super) fn device_addresses_are_entries(op: Op<'_>) -> Check {
    for binding in [
        Binding::HAS_DEVICE_ADDR,
        Binding::USE_DEVICE_PTR,
        Binding::USE_DEVICE_ADDR,
    ] {
        let is_entry = |&&value: &&Value| {
            op.module
                .definer(value)
                .is_some_and(|it| it.is(MapInfo::DEF))
        };
        if let Some(&value) = binding.values(op).iter().find(|it| !is_entry(it)) {
            return fail(AddressIsNoEntry {
                at: op.span(),
                keyword: binding.keyword,
                operand: op.use_span(value),
            });
        }
    }
    Ok(())
}

/// One operand of `map_entries`.
struct Entry {
    map_type: i64,
    variable: Option<Value>,
    clause: Span,
}

fn entry(op: Op<'_>, value: Value) -> Result<Entry, Box<Diagnostic>> {
    let (at, operand) = (op.span(), op.use_span(value));
    let Some(definer) = op.module.definer(value) else {
        return fail(MapEntryIsArgument { at, operand });
    };
    let Some(info) = MapInfo::cast(definer) else {
        return fail(MapEntryIsOther {
            at,
            operand,
            definer: definer.span(),
        });
    };
    let Some(map_type) = info.map_type().and_then(Attr::as_integer) else {
        return fail(MapTypeMissing {
            at,
            info: info.span(),
        });
    };
    require(info.map_capture_type().is_some(), || CaptureKindMissing {
        at,
        info: clause_span(*info, "capture").unwrap_or(info.span()),
    })?;
    let clause = clause_span(*info, "map_clauses").unwrap_or(info.span());
    Ok(Entry {
        map_type,
        variable: info.operands().first().copied(),
        clause,
    })
}

pub(super) fn map_types_suit_construct(op: Op<'_>) -> Check {
    let (refused, permitted) = match op.code() {
        TargetEnterData::CODE => (bits::FROM | bits::DELETE, "to and alloc"),
        TargetExitData::CODE => (bits::TO, "from, release and delete"),
        DeclareMapperInfo::CODE => (0, ""),
        _ => (bits::DELETE, "to, from, tofrom and alloc"),
    };
    op.operands_named("map_vars").iter().try_for_each(|&value| {
        let Entry {
            map_type, clause, ..
        } = entry(op, value)?;
        require(map_type & refused == 0, || MapTypeRefused {
            at: op.span(),
            clause,
            permitted,
        })
    })
}

pub(super) fn updates_go_one_way(op: Op<'_>) -> Check {
    let (at, mut earlier) = (op.span(), FxHashMap::default());
    for &value in op.operands_named("map_vars") {
        let Entry {
            map_type,
            variable,
            clause,
        } = entry(op, value)?;
        let direction = map_type & (bits::TO | bits::FROM);
        require(direction != 0 && map_type & bits::DELETE == 0, || {
            UpdateDirectionMissing { at, clause }
        })?;
        let (first_direction, first_clause) =
            *earlier.entry(variable).or_insert((direction, clause));
        require(
            direction != bits::TO | bits::FROM && direction == first_direction,
            || UpdateBothWays {
                at,
                clauses: if first_clause == clause {
                    vec![clause]
                } else {
                    vec![first_clause, clause]
                },
            },
        )?;
        require(
            map_type & (bits::ALWAYS | bits::CLOSE | bits::IMPLICIT) == 0,
            || UpdateModifier { at, clause },
        )?;
    }
    Ok(())
}

crate::diagnostics! {
    /// Bounds say where the mapped part ends, by its last index or by its length.
    error O0801 BoundsWithoutEnd { at: Span }
        message "expected extent or upperbound."
        at at
        help "add `extent(...)` or `upper_bound(...)`"
        wrong (in_function!("%b = omp.map.bounds lower_bound(%i : i32)"))
        right (in_function!("%b = omp.map.bounds lower_bound(%i : i32) extent(%i : i32)"))

    /// `map_entries` lists results of `omp.map.info`, and not the variables themselves.
    error O0802 MapEntryIsArgument { at: Span, operand: Span }
        message "missing map operation"
        at at
        label operand "this is a block argument"
        help "describe it with `omp.map.info var_ptr(...)`, and list that op's result"
        wrong (in_function!("omp.target_enter_data map_entries(%p : !llvm.ptr)"))
        right (mapping!("map_clauses(to) capture(ByRef)", "omp.target_enter_data map_entries(%e : !llvm.ptr)"))

    /// `map_entries` lists results of `omp.map.info`, and not the variables themselves.
    error O0803 MapEntryIsOther { at: Span, operand: Span, definer: Span }
        message "map argument is not a map entry operation"
        at at
        label operand "this is no map entry"
        label definer "it comes from here"
        help "describe it with `omp.map.info var_ptr(...)`, and list that op's result"
        wrong (in_function!("%a = memref.alloca() : memref<i32>", "omp.target_enter_data map_entries(%a : memref<i32>)"))
        right (mapping!("map_clauses(to) capture(ByRef)", "omp.target_enter_data map_entries(%e : !llvm.ptr)"))

    /// An entry that a construct uses says in which direction its variable is copied.
    error O0804 MapTypeMissing { at: Span, info: Span }
        message "missing map type for map operand"
        at at
        label info "this has no `map_clauses`"
        help "add `map_clauses(to)`, `map_clauses(from)` or the like"
        wrong (mapping!("capture(ByRef)", "omp.target_enter_data map_entries(%e : !llvm.ptr)"))
        right (mapping!("map_clauses(to) capture(ByRef)", "omp.target_enter_data map_entries(%e : !llvm.ptr)"))

    /// An entry that a construct uses says how its variable is captured.
    error O0805 CaptureKindMissing { at: Span, info: Span }
        message "missing map capture type for map operand"
        at at
        label info "this names no kind of capture"
        help "write `capture(ByRef)`; the other kinds are `ByCopy`, `This` and `VLAType`"
        wrong (mapping!("map_clauses(to)", "omp.target_enter_data map_entries(%e : !llvm.ptr)"))
        right (mapping!("map_clauses(to) capture(ByRef)", "omp.target_enter_data map_entries(%e : !llvm.ptr)"))

    /// Entering data only copies to the device, leaving it only copies back, and only leaving it
    /// deletes.
    error O0806 MapTypeRefused { at: Span, clause: Span, permitted: &'static str }
        message "{permitted} map types are permitted"
        at at
        label clause "this is none of them"
        help "use only {permitted} in the entries of this op"
        wrong (mapping!("map_clauses(from) capture(ByRef)", "omp.target_enter_data map_entries(%e : !llvm.ptr)"))
        right (mapping!("map_clauses(from) capture(ByRef)", "omp.target_exit_data map_entries(%e : !llvm.ptr)"))

    /// An update copies a variable that is already mapped, and neither allocates nor deletes.
    error O0807 UpdateDirectionMissing { at: Span, clause: Span }
        message "at least one of to or from map types must be specified, other map types are not permitted"
        at at
        label clause "this is not just a direction"
        help "write `map_clauses(to)` or `map_clauses(from)`"
        wrong (mapping!("map_clauses(delete) capture(ByRef)", "omp.target_update map_entries(%e : !llvm.ptr)"))
        right (mapping!("map_clauses(to) capture(ByRef)", "omp.target_update map_entries(%e : !llvm.ptr)"))

    /// One update copies each variable in one direction.
    error O0808 UpdateBothWays { at: Span, clauses: Vec<Span> }
        message "either to or from map types can be specified, not both"
        at at
        label clauses "the variable's direction"
        help "use one `omp.target_update` for each direction"
        wrong (mapping!("map_clauses(tofrom) capture(ByRef)", "omp.target_update map_entries(%e : !llvm.ptr)"))
        right (mapping!("map_clauses(to) capture(ByRef)", "omp.target_update map_entries(%e : !llvm.ptr)"))

    /// An update always copies and never allocates, so `always`, `close` and `implicit` mean nothing
    /// to it.
    error O0809 UpdateModifier { at: Span, clause: Span }
        message "present, mapper and iterator map type modifiers are permitted"
        at at
        label clause "this has another modifier"
        help "remove `always`, `close` and `implicit`"
        wrong (mapping!("map_clauses(always, to) capture(ByRef)", "omp.target_update map_entries(%e : !llvm.ptr)"))
        right (mapping!("map_clauses(present, to) capture(ByRef)", "omp.target_update map_entries(%e : !llvm.ptr)"))

    /// `mapper` names an `omp.declare_mapper` of the nearest module.
    error O0810 MapperUndeclared { at: Span, clause: Option<Span>, suggestion: String }
        message "invalid mapper id"
        at at
        label clause "named here"
        help "{suggestion}"
        wrong (in_22!(mapping!("map_clauses(to) capture(ByRef) mapper(@parts)", "")))
        right (in_22!(concat!("omp.declare_mapper @parts : i32 { omp.declare_mapper.info }\n", mapping!("map_clauses(to) capture(ByRef) mapper(@parts)", ""))))

    /// A mapper ends by listing its entries.
    error O0811 MapperTerminator { at: Span, last: Option<Span> }
        message "op expected terminator to be a DeclareMapperInfoOp"
        at at
        label last "it ends here"
        help "end it with `omp.declare_mapper.info map_entries(...)`"
        wrong (in_22!("omp.declare_mapper @parts : i32 { omp.terminator }"))
        right (in_22!("omp.declare_mapper @parts : i32 { omp.declare_mapper.info }"))

    /// From MLIR 22 on, `has_device_addr`, `use_device_addr` and `use_device_ptr` list results of
    /// `omp.map.info`, and not the variables themselves.
    error O0812 AddressIsNoEntry { at: Span, keyword: &'static str, operand: Span }
        message "op '{keyword}' arguments must be defined by 'omp.map.info' ops"
        at at
        label operand "this is no map entry"
        help "describe it with `omp.map.info var_ptr(...)`, and list that op's result"
        wrong (in_22!(in_function!("omp.target_data use_device_ptr(%p -> %d : !llvm.ptr) { omp.terminator }")))
        right (in_22!(mapping!("map_clauses(return_param) capture(ByRef)", "omp.target_data use_device_ptr(%e -> %d : !llvm.ptr) { omp.terminator }")))
}
