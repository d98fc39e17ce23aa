//! What a run can fail with. A check that no run could pass is reported at compile time.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// No access may leave its buffer. Both sides of a `select` are evaluated, so a condition
    /// does not excuse one.
    error R0201 OutOfBounds {
        pipeline: String, verb: &'static str, buffer: String, dimension: usize, needed: String, supplied: String,
        at: Span, declared: Span,
    }
        class Algorithm
        message "`{pipeline}` {verb} `{buffer}` at {needed} in dimension {dimension}, but it has {supplied}"
        at at "this goes outside `{buffer}`"
        label declared "the last valid coordinate is this extent minus one"
        help "make the output smaller or the buffer larger, or read through a boundary condition such as `repeat_edge`"
        wrong "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(x + 1) }"
        right "pipeline p { input a: u8[n]; output out: u8[n - 1]; out(x) = a(x + 1) }"

    /// The tails `round_up` and `shift_inwards`, `bound` and `align_bounds` compute points that
    /// the algorithm does not need. Those points must be inside the buffers too.
    error R0202 ScheduleNeedsMore {
        pipeline: String, buffer: String, dimension: usize, needed: String, supplied: String, at: Span, widened: Span,
    }
        message "the schedule of `{pipeline}` needs `{buffer}` at {needed} in dimension {dimension}, but it has {supplied}"
        at at "this goes outside `{buffer}`"
        label widened "this widens the region"
        help "supply a larger buffer, or remove what widens the region; the default tail, `guard`, works at every size"
        wrong "pipeline p { output out: i32[10]; out(x) = x; schedule s { out.vectorize(x, 8, round_up) } }"
        right "pipeline p { output out: i32[10]; out(x) = x; schedule s { out.vectorize(x, 8) } }"

    /// Coordinates, and the steps that compute them, must fit `i32`.
    error R0203 CoordinateOverflows { value: String, at: Span }
        message "a coordinate reaches {value}, which does not fit `i32`"
        at at "computed here"
        help "use smaller shapes or params"
        wrong "pipeline p { output out: u8[5000]; func f(x) = u8(x); out(x) = f(x * 1000000); schedule s { f.compute_at(out, x) } }"
        right "pipeline p { output out: u8[500]; func f(x) = u8(x); out(x) = f(x * 1000000); schedule s { f.compute_at(out, x) } }"

    /// An extent that is not a new name must equal the expression declared for it.
    error R0204 WrongExtent { pipeline: String, buffer: String, dimension: usize, actual: String, declared: String, at: Span }
        message "`{buffer}` of `{pipeline}` has extent {actual} in dimension {dimension}, but must have {declared}"
        at at "declared here"
        help "pass an array of the declared shape; dimensions are listed innermost first"
        wrong "// sylvite run example.syl --input grey.png\npipeline p { input a: u8[5, 3]; output out: u8; out = a(0, 0) }"
        right "// sylvite run example.syl --input grey.png\npipeline p { input a: u8[4, 3]; output out: u8; out = a(0, 0) }"

    /// The code is compiled for the declared strides. The innermost is 1 unless declared otherwise.
    error R0205 WrongStride { buffer: String, dimension: usize, actual: String, declared: String, at: Span }
        message "`{buffer}` has stride {actual} in dimension {dimension}, but must have {declared}"
        at at "declared here"
        help "pass a copy with that layout, or declare the dimension with `stride any`"
        wrong "pipeline p { param s: i32 = -1 in -2..=-1; input a: u8[4 stride s]; output out: u8[4]; out(x) = a(x) }"
        right "pipeline p { input a: u8[4 stride any]; output out: u8[4]; out(x) = a(x) }"

    /// `align N` promises that the address of a buffer's first element is a multiple of `N`.
    error R0206 Misaligned { buffer: String, required: u32, excess: String, at: Span }
        message "`{buffer}` must be aligned to {required} bytes, but starts {excess} bytes past such an address"
        at at "declared here"
        help "allocate the array with that alignment, or remove `align`"
        wrong "// Called with a slice that starts at an odd address.\npipeline p { input a: u8[n] align 16; output out: u8[n]; out(x) = a(x) }"
        right "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(x) }"

    /// A buffer is addressed with 32 bits, and its extents and strides cannot be negative.
    error R0207 BufferTooLarge { buffer: String, elements: String, limit: i64, at: Span }
        message "`{buffer}` cannot be addressed: it spans {elements} elements, or has a negative extent or stride"
        at at "declared here"
        help "a buffer may span at most {limit} elements; run the pipeline on parts of it"
        wrong "// Called with 65536 x 65536 elements.\npipeline p { input a: u8[w, h]; output out: u8; out = a(0, 0) }"
        right "pipeline p { input a: u8[w, h]; output out: u8; out = a(0, 0) }"

    /// The code is compiled for the range that a param declares.
    error R0208 ParamOutOfRange { param: String, value: String, range: String, at: Span }
        message "`{param}` is {value}, which is outside {range}"
        at at "its range is declared here"
        help "pass a value in the range, or widen it"
        wrong "// sylvite run example.syl --output out.npy --param k=9\npipeline p { param k: i32 = 1 in 0..=8; output out: i32[4]; out(x) = x + k }"
        right "// sylvite run example.syl --output out.npy --param k=8\npipeline p { param k: i32 = 1 in 0..=8; output out: i32[4]; out(x) = x + k }"

    /// A `require` statement is checked on entry, and a `require` expression at every point.
    error R0209 RequirementFailed { pipeline: String, message: String, at: Span }
        message "a requirement of `{pipeline}` fails: {message}"
        at at "this is false"
        help "correct the arguments or the condition; a run that fails here leaves its outputs incomplete"
        wrong "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[9]; out(x) = require(x < 8, x, \"too far\", x) }"
        right "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[8]; out(x) = require(x < 8, x, \"too far\", x) }"

    /// A split's factor may come from a param, and is then checked on entry.
    error R0210 FactorNotPositive { value: String, at: Span }
        message "a split factor must be positive, but this one is {value}"
        at at "the factor"
        help "give the param a range that starts at 1"
        wrong "// sylvite run example.syl --output out.npy\npipeline p { param k: i32 = 0; output out: i32[4]; out(x) = x; schedule s { out.split(x, xo, xi, k) } }"
        right "// sylvite run example.syl --output out.npy\npipeline p { param k: i32 = 2; output out: i32[4]; out(x) = x; schedule s { out.split(x, xo, xi, k) } }"

    /// `specialize_fail` forbids the general case, so one of the conditions before it must hold.
    error R0211 NoSpecializationMatches { func: String, message: String, tried: String, values: String, at: Span }
        message "no specialization of `{func}` matches: {message}"
        at at "the general case is forbidden here"
        help "the conditions are {tried}{values}"
        wrong "// sylvite run example.syl --output out.npy\npipeline p { param k: i32 = 0; output out: i32[4]; out(x) = x + k; schedule s { out.specialize(k == 1); out.specialize_fail(\"k is 1\") } }"
        right "// sylvite run example.syl --output out.npy\npipeline p { param k: i32 = 1; output out: i32[4]; out(x) = x + k; schedule s { out.specialize(k == 1); out.specialize_fail(\"k is 1\") } }"

    /// The storage of a func comes from the heap unless it is small and of constant size.
    error R0212 OutOfMemory { func: String, bytes: String, at: Span }
        message "cannot allocate {bytes} bytes for `{func}`"
        at at "it is stored here"
        help "compute it in an inner loop with `compute_at`, so that only a part exists at a time"
        wrong "// Run with less than 8 GB of memory.\npipeline p { output out: u8[2]; func f(x) = u64(x); out(x) = u8(f(x * 1000000000)); schedule s { f.compute_root() } }"
        right "pipeline p { output out: u8[2]; func f(x) = u64(x); out(x) = u8(f(x * 1000000000)); schedule s { f.compute_at(out, x) } }"

    /// The function of an extern stage returns 0 once it has filled its buffers.
    error R0213 ExternStageFailed { symbol: String, status: String, at: Span }
        message "the extern stage `{symbol}` returned {status}"
        at at "called here"
        help "any result but 0 stops the pipeline"
        wrong "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[4]; extern out(x) = abs(7) }"
        right "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[4]; extern out(x) = abs(0) }"

    /// `debug_to_file` writes the func each time that it has been computed.
    error R0214 DumpFailed { path: String, at: Span }
        message "cannot write `{path}`"
        at at "the dump is asked for here"
        help "check that its folder exists and can be written to"
        wrong "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[4]; func f(x) = x; out(x) = f(x); schedule s { f.compute_root().debug_to_file(\"no/such/folder/f.npy\") } }"
        right "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[4]; func f(x) = x; out(x) = f(x); schedule s { f.compute_root() } }"
}

/// The message of a `require`, with the values that it shows.
pub(crate) fn with_values(message: &str, values: &[String]) -> String {
    let message = if message.is_empty() {
        "the condition is false"
    } else {
        message
    };
    if values.is_empty() {
        message.to_owned()
    } else {
        format!("{message} ({})", values.join(", "))
    }
}
