//! The remarks.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// A vector is one load where its lanes are neighbours in memory, and a few where they are a
    /// small constant apart. Otherwise each lane is fetched by itself.
    remark S0951 Gathered { array: String, cause: &'static str, advice: &'static str, at: Span, vectorized: Option<Span> }
        message "this read of `{array}` is a gather: {cause}"
        at at "each lane is loaded by itself"
        label vectorized "the lanes come from here"
        help "{advice}"
        wrong "// sylvite check example.syl --remarks\npipeline p { input a: f32[n, n]; output out: f32[n, n]; out(x, y) = a(y, x); schedule s { out.vectorize(x, 8) } }"
        right "// sylvite check example.syl --remarks\npipeline p { input a: f32[n, n]; output out: f32[n, n]; out(x, y) = a(x, y); schedule s { out.vectorize(x, 8) } }"

    /// A vector is one store where its lanes are neighbours in memory, or where other stores fill
    /// the gaps between them. Otherwise each lane is written by itself.
    remark S0952 Scattered { array: String, cause: &'static str, advice: &'static str, at: Span, vectorized: Option<Span> }
        message "this write of `{array}` is a scatter: {cause}"
        at at "each lane is stored by itself"
        label vectorized "the lanes come from here"
        help "{advice}"
        wrong "// sylvite check example.syl --remarks\npipeline p { output out: i32[64, 64]; out(x, y) = x + y; schedule s { out.vectorize(y, 8) } }"
        right "// sylvite check example.syl --remarks\npipeline p { output out: i32[64, 64]; out(x, y) = x + y; schedule s { out.vectorize(x, 8) } }"

    /// Extern calls, division of 64-bit integers by a value that varies, and updates whose lanes may meet
    /// have no vector instruction. The lanes are taken apart, and put together again.
    remark S0953 Scalarized { what: String, advice: &'static str, at: Span, vectorized: Option<Span> }
        message "{what} is done one lane at a time"
        at at
        label vectorized "the lanes come from here"
        help "{advice}"
        wrong "// sylvite check example.syl --remarks\npipeline p { input a: i64[n]; output out: i64[n]; out(x) = 99 / a(x); schedule s { out.vectorize(x, 8) } }"
        right "// sylvite check example.syl --remarks\npipeline p { input a: f64[n]; output out: f64[n]; out(x) = 99.0 / a(x); schedule s { out.vectorize(x, 8) } }"

    /// Where a reduction loop is parallel, `atomic` makes each step a locked instruction. That is
    /// tens of times slower than a plain one, and more when threads meet.
    remark S0954 Locked { stage: String, variable: String, at: Span, parallel: Option<Span> }
        message "each step of `{stage}` takes a lock"
        at at
        label parallel "threads share the points that it updates"
        help "give each thread a partial result with `{stage}.rfactor({variable}, u)`"
        wrong "// sylvite check example.syl --remarks\npipeline p { input a: i32[n]; output out: i32; domain r = a; out += a(r); schedule s { out.update(0).atomic().parallel(r, 64) } }"
        right "// sylvite check example.syl --remarks\npipeline p { input a: i32[n]; output out: i32; domain r = a; out += a(r); schedule s { out.update(0).atomic().vectorize(r, 64) } }"

    /// A sum stays in registers while every loop inside the reduction's is vectorized or unrolled.
    /// With a plain loop there, each step loads and stores the element that it updates.
    remark S0955 AccumulatorInMemory { func: String, inner: String, reduction: String, at: Span, cause: Span }
        message "each step along `{reduction}` loads and stores `{func}`"
        at at
        label cause "the loop `{inner}` is inside `{reduction}`"
        help "move `{inner}` outside `{reduction}` with `reorder`, or unroll it if it is short"
        wrong "// sylvite check example.syl --remarks\npipeline p { input a: f32[n, m]; output out: f32[n]; domain r = 0..m; out(x) += a(x, r); schedule s { out.update(0).reorder(x, r).vectorize(x, 8) } }"
        right "// sylvite check example.syl --remarks\npipeline p { input a: f32[n, m]; output out: f32[n]; domain r = 0..m; out(x) += a(x, r); schedule s { out.update(0).vectorize(x, 8) } }"

    /// Storage is on the stack only if its size has a small constant limit. Storage whose size
    /// changes from one iteration to the next is taken from the heap and given back each time.
    remark S0956 AllocatedInLoop { func: String, variable: String, at: Span }
        message "`{func}` is allocated on the heap in each iteration of `{variable}`"
        at at
        help "allocate it once with `hoist_storage`, or limit its size with `bound_storage`"
        wrong "// sylvite check example.syl --remarks\npipeline p { input a: u8[n, m]; output out: u8[n, m]; func f(x, y) = a(x, y) / 2; out(x, y) = f(x, y) + f(x, 0); schedule s { f.compute_at(out, y) } }"
        right "// sylvite check example.syl --remarks\npipeline p { input a: u8[n, m]; output out: u8[n, m]; func f(x, y) = a(x, y) / 2; out(x, y) = f(x, y) + f(x, 0); schedule s { f.compute_at(out, y).hoist_storage_root() } }"
}
