//! Map entries, which say what is copied between the host and a device.

use rustc_hash::FxHashMap;

use super::attributes::*;
use super::clause_span;
use crate::diag::{Diagnostic, Span};
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{Attr, Check, Op, Value, fail, require};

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
            map_capture_type: Optional(enumeration!(CAPTURE_KIND, "variable capture kind")),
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
    pub(crate) const PRESENT: i64 = 0x1000;
}

fn has_an_end(op: MapBounds<'_>) -> Check {
    require(op.extent().or(op.upper_bound()).is_some(), || {
        BoundsWithoutEnd { at: op.span() }
    })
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
    let (refused, permitted) = match op.name() {
        "omp.target_enter_data" => (bits::FROM | bits::DELETE, "to and alloc"),
        "omp.target_exit_data" => (bits::TO, "from, release and delete"),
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
}
