//! Reads, writes and updates that no other thread can see half done.

use super::attributes::*;
use super::clause_rules::hints_agree;
use super::clauses::*;
use super::{clause_span, region_arguments};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Check, Op, Type, Value, fail, require};

crate::ops! {
    in super::DIALECT, after crate::dialects::vector::LAST_CODES;

    /// Reads `x` atomically, and stores the value in `v`.
    AtomicRead = "omp.atomic.read" {
        operands { x: One(POINTER_LIKE), v: One(POINTER_LIKE) }
        properties { element_type: One(TYPE_ATTR) }
        clauses [HINT, MEMORY_ORDER]
        format ("$v `=` $x clauses `:` type($v) `,` type($x) `,` $element_type attr-dict")
        rules [reads_elsewhere, order_suits_access, hints_agree]
    }

    /// Stores `expr` in `x` atomically.
    AtomicWrite = "omp.atomic.write" {
        operands { x: One(POINTER_LIKE), expr: One(ANY) }
        clauses [HINT, MEMORY_ORDER]
        format ("$x `=` $expr clauses `:` type($x) `,` type($expr) attr-dict")
        rules [value_fits_address, order_suits_access, hints_agree]
    }

    /// Replaces the value in `x`, atomically, by what its region makes of it.
    AtomicUpdate = "omp.atomic.update" {
        operands { x: One(POINTER_LIKE) }
        properties { atomic_control: Optional(ATOMIC_CONTROL) in SINCE_22 }
        clauses [HINT, MEMORY_ORDER]
        regions { region: ExactlyOne }
        traits [ImplicitTerminator(super::Yield::DEF)]
        format ("clauses $x `:` type($x) $region attr-dict")
        rules [takes_old_value, order_suits_access, hints_agree]
        region_rules [yields_new_value]
    }

    /// Does a read and an update or write of one variable as a single atomic step.
    AtomicCapture = "omp.atomic.capture" {
        clauses [HINT, MEMORY_ORDER]
        regions { region: ExactlyOne }
        traits [ImplicitTerminator(super::Terminator::DEF)]
        format ("clauses $region attr-dict")
        rules [hints_agree]
        region_rules [captures_one_variable, parts_have_no_clauses]
    }
}

fn reads_elsewhere(op: AtomicRead<'_>) -> Check {
    require(op.x() != op.v(), || ReadIntoItself {
        at: op.span(),
        variable: op.module.value_span(op.x()),
    })
}

fn order_suits_access(op: Op<'_>) -> Check {
    let (accesses, wrong, right) = match op.code() {
        AtomicRead::CODE => ("reads", "release", "acquire"),
        AtomicWrite::CODE => ("writes", "acquire", "release"),
        _ => ("updates", "acquire", "release"),
    };
    let order = op
        .attribute("memory_order")
        .and_then(|order| MEMORY_ORDER_KIND.case_in(order));
    require(order != Some("acq_rel") && order != Some(wrong), || {
        MemoryOrderUnsuited {
            at: op.span(),
            clause: clause_span(op, "memory_order"),
            accesses,
            wrong,
            right,
        }
    })
}

/// What `address` points at, if that is known and is not `ty`.
fn other_pointee(op: Op<'_>, address: Value, ty: Type) -> Option<Type> {
    pointee(op.ty(address)).filter(|&held| held != ty)
}

fn value_fits_address(op: AtomicWrite<'_>) -> Check {
    let found = op.ty(op.expr());
    other_pointee(*op, op.x(), found).map_or(Ok(()), |held| {
        fail(WrittenType {
            at: op.span(),
            address: op.operand_span(0),
            value: op.operand_span(1),
            held,
            found,
        })
    })
}

fn takes_old_value(op: AtomicUpdate<'_>) -> Check {
    let (at, arguments) = (op.span(), region_arguments(*op, op.region()));
    let &[old] = arguments else {
        return fail(UpdateArgumentCount {
            at,
            found: arguments.len(),
            held: pointee(op.ty(op.x())).unwrap_or(Type::I32),
        });
    };
    other_pointee(*op, op.x(), op.ty(old)).map_or(Ok(()), |held| {
        fail(UpdateArgumentType {
            at,
            address: op.operand_span(0),
            argument: op.module.value_span(old),
            held,
            found: op.ty(old),
        })
    })
}

fn yields_new_value(op: AtomicUpdate<'_>) -> Check {
    let (at, expected) = (op.span(), op.ty(region_arguments(*op, op.region())[0]));
    let last = op.module.last_op(op.entry_block(0));
    let terminator = last.map(Op::span);
    match last.map_or(&[][..], Op::operands) {
        &[new] => require(op.ty(new) == expected, || UpdateYieldType {
            at,
            terminator,
            expected,
            found: op.ty(new),
        }),
        values => fail(UpdateYieldCount {
            at,
            terminator,
            expected,
            found: values.len(),
        }),
    }
}

fn captures_one_variable(op: Op<'_>) -> Check {
    let parts: Vec<_> = op.children().collect();
    let [first, second, _] = parts[..] else {
        return fail(CaptureOpCount {
            at: op.span(),
            found: parts.len().saturating_sub(1),
        });
    };
    let (at, next) = (first.span(), second.span());
    let is_one_variable = first.operands().first() == second.operands().first();
    match (first.code(), second.code()) {
        (AtomicUpdate::CODE, AtomicRead::CODE) => require(is_one_variable, || UpdateNotCaptured {
            at,
            read: second.operand_span(0),
        }),
        (AtomicRead::CODE, AtomicUpdate::CODE | AtomicWrite::CODE) => {
            require(is_one_variable, || CaptureNotUpdated {
                at,
                write: second.operand_span(0),
            })
        }
        _ => fail(CaptureSequence { at, next }),
    }
}

fn parts_have_no_clauses(op: Op<'_>) -> Check {
    for keyword in ["hint", "memory_order"] {
        if let Some(part) = op
            .children()
            .take(2)
            .find(|part| part.attribute(keyword).is_some())
        {
            return fail(ClauseInsideCapture {
                at: op.span(),
                keyword,
                clause: clause_span(part, keyword).unwrap_or(part.span()),
            });
        }
    }
    Ok(())
}

crate::diagnostics! {
    /// An atomic read copies a shared variable to another place, and only the reading is atomic.
    error O0501 ReadIntoItself { at: Span, variable: Span }
        message "read and write must not be to the same location for atomic reads"
        at at
        label variable "this is both the source and the destination"
        help "read into a variable of this thread's own"
        wrong (in_function!("omp.atomic.read %p = %p : !llvm.ptr, !llvm.ptr, i32"))
        right (in_function!("omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32"))

    /// A read has nothing to release, and a write or an update gives back nothing to acquire.
    error O0502 MemoryOrderUnsuited { at: Span, clause: Option<Span>, accesses: &'static str, wrong: &'static str, right: &'static str }
        message "memory-order must not be acq_rel or {wrong} for atomic {accesses}"
        at at
        label clause "not for {accesses}"
        help "use `{right}`, `seq_cst` or `relaxed`"
        wrong (in_function!("omp.atomic.write %p = %i memory_order(acquire) : !llvm.ptr, i32"))
        right (in_function!("omp.atomic.write %p = %i memory_order(release) : !llvm.ptr, i32"))

    /// A memref holds values of its element type only.
    error O0503 WrittenType { at: Span, address: Span, value: Span, held: Type, found: Type }
        message "address must dereference to value type"
        at at
        label address "holds `{held}`"
        label value "has type `{found}`"
        help "convert the value to `{held}`"
        wrong (in_function!("omp.atomic.write %m = %n : memref<i32>, i64"))
        right (in_function!("omp.atomic.write %m = %i : memref<i32>, i32"))

    /// The region of an update is given the variable's old value, and nothing else.
    error O0504 UpdateArgumentCount { at: Span, found: usize, held: Type }
        message "the region must accept exactly one argument"
        at at "its region takes {found}"
        help "begin the region with something like `^entry(%old: {held}):`"
        wrong (in_function!("omp.atomic.update %m : memref<i32> { omp.yield(%i : i32) }"))
        right (in_function!("omp.atomic.update %m : memref<i32> { ^entry(%old: i32): omp.yield(%i : i32) }"))

    /// The old value that an update's region is given has the type that the variable holds.
    error O0505 UpdateArgumentType { at: Span, address: Span, argument: Span, held: Type, found: Type }
        message "the type of the operand must be a pointer type whose element type is the same as that of the region argument"
        at at
        label address "holds `{held}`"
        label argument "has type `{found}`"
        help "give the argument type `{held}`"
        wrong (in_function!("omp.atomic.update %m : memref<i32> { ^entry(%old: i64): omp.yield(%n : i64) }"))
        right (in_function!("omp.atomic.update %m : memref<i32> { ^entry(%old: i32): omp.yield(%i : i32) }"))

    /// The region of an update yields the variable's new value, and nothing else.
    error O0506 UpdateYieldCount { at: Span, terminator: Option<Span>, expected: Type, found: usize }
        message "only updated value must be returned"
        at at
        label terminator "this yields {found} values"
        help "end the region with `omp.yield(%new : {expected})`"
        wrong (in_function!("omp.atomic.update %m : memref<i32> { ^entry(%old: i32): omp.yield }"))
        right (in_function!("omp.atomic.update %m : memref<i32> { ^entry(%old: i32): omp.yield(%i : i32) }"))

    /// The new value of a variable has the type of the old.
    error O0507 UpdateYieldType { at: Span, terminator: Option<Span>, expected: Type, found: Type }
        message "input and yielded value must have the same type"
        at at
        label terminator "this yields `{found}`"
        help "yield a value of type `{expected}`"
        wrong (in_function!("omp.atomic.update %m : memref<i32> { ^entry(%old: i32): omp.yield(%n : i64) }"))
        right (in_function!("omp.atomic.update %m : memref<i32> { ^entry(%old: i32): omp.yield(%i : i32) }"))

    /// A capture holds a read, and an update or a write. Its terminator may be left out.
    error O0508 CaptureOpCount { at: Span, found: usize }
        message "expected three operations in atomic.capture region (one terminator, and two atomic ops)"
        at at "holds {found} besides its terminator"
        help "compute operands before the capture, and leave the two atomic ops in it"
        wrong (capturing!(atomic_read!("%p")))
        right (capturing!(atomic_read!("%p"), atomic_write!("%p")))

    /// A capture reads the value either before it is changed or after it is updated.
    error O0509 CaptureSequence { at: Span, next: Span }
        message "invalid sequence of operations in the capture region"
        at at
        label next "this cannot follow it"
        help "write a read and then an update or a write, or an update and then a read"
        wrong (capturing!(atomic_write!("%p"), atomic_read!("%p")))
        right (capturing!(atomic_read!("%p"), atomic_write!("%p")))

    /// Both ops of a capture name one variable, by the same SSA value.
    error O0510 UpdateNotCaptured { at: Span, read: Span }
        message "updated variable in atomic.update must be captured in second operation"
        at at
        label read "another variable is read"
        help "read the variable that is updated"
        wrong (capturing!("omp.atomic.update %m : memref<i32> { ^entry(%old: i32): omp.yield(%i : i32) }", atomic_read!("%p")))
        right (capturing!("omp.atomic.update %p : !llvm.ptr { ^entry(%old: i32): omp.yield(%i : i32) }", atomic_read!("%p")))

    /// Both ops of a capture name one variable, by the same SSA value.
    error O0511 CaptureNotUpdated { at: Span, write: Span }
        message "captured variable in atomic.read must be updated in second operation"
        at at
        label write "another variable is changed"
        help "change the variable that is read"
        wrong (capturing!(atomic_read!("%p"), atomic_write!("%q")))
        right (capturing!(atomic_read!("%p"), atomic_write!("%p")))

    /// A capture is one atomic step, so its clauses are written on the capture and not on its parts.
    error O0512 ClauseInsideCapture { at: Span, keyword: &'static str, clause: Span }
        message "op operations inside capture region must not have {keyword} clause"
        at at
        label clause "this is inside"
        help "move `{keyword}(...)` to the `omp.atomic.capture`"
        wrong (capturing!(atomic_read!("%p"), "omp.atomic.write %p = %i hint(contended) : !llvm.ptr, i32"))
        right (capturing!(atomic_read!("%p"), atomic_write!("%p")))
}
