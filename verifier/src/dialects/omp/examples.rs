//! The text around the examples that `explain` shows.

/// A function whose arguments the example may use.
macro_rules! in_function {
    ($($line:expr),+) => {
        concat!(
            "func.func @example(%c: i1, %i: i32, %n: i64, %p: !llvm.ptr, %q: !llvm.ptr, %m: memref<i32>) {\n",
            $("  ", $line, "\n",)+
            "  return\n}\n"
        )
    };
}

/// A loop nest around some ops.
macro_rules! nest {
    ($($body:expr)?) => {
        concat!("omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) { ", $($body, " ",)? "omp.yield }")
    };
}

/// A function, after a reduction `@sum` and a privatizer `@own`.
macro_rules! with_recipes {
    ($($line:expr),+) => {
        concat!(
            "omp.declare_reduction @sum : i32\n",
            "  init { ^entry(%x: i32): %zero = arith.constant 0 : i32 omp.yield(%zero : i32) }\n",
            "  combiner { ^entry(%x: i32, %y: i32): %z = arith.addi %x, %y : i32 omp.yield(%z : i32) }\n",
            "  atomic { ^entry(%x: !llvm.ptr, %y: !llvm.ptr): omp.yield }\n",
            "omp.private {type = private} @own : !llvm.ptr\n",
            "  alloc { ^entry(%x: !llvm.ptr): omp.yield(%x : !llvm.ptr) }\n",
            in_function!($($line),+)
        )
    };
}

/// A declaration, and an `omp.single` that takes it for its copy function.
macro_rules! copying_with {
    ($declaration:literal) => {
        concat!(
            $declaration,
            "\n",
            in_function!("omp.single copyprivate(%p -> @copy : !llvm.ptr) { omp.terminator }")
        )
    };
}

macro_rules! capturing {
    ($($part:expr),+) => {
        in_function!("omp.atomic.capture {", $(concat!("  ", $part),)+ "}")
    };
}

macro_rules! atomic_read {
    ($variable:literal) => {
        concat!(
            "omp.atomic.read %q = ",
            $variable,
            " : !llvm.ptr, !llvm.ptr, i32"
        )
    };
}

macro_rules! atomic_write {
    ($variable:literal) => {
        concat!("omp.atomic.write ", $variable, " = %i : !llvm.ptr, i32")
    };
}

/// An op, after a map entry `%e` with these clauses.
macro_rules! mapping {
    ($clauses:literal, $user:literal) => {
        in_function!(
            concat!(
                "%e = omp.map.info var_ptr(%p : !llvm.ptr, i32) ",
                $clauses,
                " -> !llvm.ptr"
            ),
            $user
        )
    };
}

/// A target region that is given `%h` from the host.
macro_rules! evaluating {
    ($($line:expr),+) => {
        in_function!("omp.target host_eval(%i -> %h : i32) {", $(concat!("  ", $line),)+ "  omp.terminator", "}")
    };
}

/// A reduction of `i32` with these regions.
macro_rules! reduction {
    ($($region:expr),+) => {
        concat!("omp.declare_reduction @r : i32\n", $("  ", $region, "\n"),+)
    };
}

/// A region that takes `%x: i32` and any more arguments, and yields `%x`.
macro_rules! yielding {
    ($keyword:literal $(, $more:literal)?) => {
        concat!($keyword, " { ^entry(%x: i32", $(", ", $more,)? "): omp.yield(%x : i32) }")
    };
}

/// A privatizer of `i32` with these regions.
macro_rules! privatizer {
    ($kind:literal, $($region:expr),+) => {
        concat!("omp.private {type = ", $kind, "} @p : i32\n", $("  ", $region, "\n"),+)
    };
}
