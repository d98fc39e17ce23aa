//! Mistakes in where a func is computed and stored.

use sylvite_verifier::diag::Span;

use crate::suggest::Hint;

sylvite_verifier::diagnostics! {
    /// A level is a loop of a consumer, under the name that it has once the whole schedule is
    /// applied.
    error S0401 LevelUnknown {
        func: String, host: String, name: String, loops: String, legal: String, suggestion: Hint,
        at: Span, declared: Span, consumed: Option<Span>,
    }
        class Legality
        message "cannot place `{func}` at `{name}`: `{host}` has no loop of that name"
        at at
        label declared "{loops}"
        label consumed "`{name}` is replaced here"
        help "{suggestion}"
        help "the legal levels, innermost first: {legal}"
        wrong (stencil!("rows.compute_at(out, yo)"))
        right (stencil!("out.split(y, yo, yi, 8); rows.compute_at(out, yo)"))

    /// A func exists only within the loop where it is computed, so that loop must enclose
    /// everything that reads it.
    error S0402 LevelMissesUse {
        func: String, level: String, consumer: String, legal: String, at: Span, used: Span,
    }
        class Legality
        message "`{func}.{level}` does not enclose every use of `{func}`"
        at at
        label used "`{consumer}` uses it here, outside that loop"
        help "the legal levels, innermost first: {legal}"
        wrong (pair!("low.compute_root(); half.compute_at(low, y)"))
        right (pair!("low.compute_at(out, y); half.compute_at(out, y)"))

    /// A func's buffer must exist before it is filled, so the store level is the compute level or a
    /// loop around it.
    error S0403 StoreInsideCompute { func: String, legal: String, at: Span, computed: Option<Span> }
        class Legality
        message "the store level of `{func}` does not enclose its compute level"
        at at
        label computed "computed here"
        help "the legal levels, innermost first: {legal}"
        wrong (stencil!("rows.store_at(out, x).compute_at(out, y)"))
        right (stencil!("rows.store_at(out, y).compute_at(out, x)"))

    /// The iterations of a parallel loop would fill one buffer at the same time. Store the func
    /// inside that loop, so that each has its own.
    error S0404 StoreOutsideParallel {
        func: String, name: String, legal: String, at: Span, parallel: Option<Span>,
    }
        class Legality
        message "`{func}` is stored outside the parallel loop `{name}` but computed inside it"
        at at
        label parallel "`{name}` is made parallel here"
        help "the legal levels, innermost first: {legal}"
        wrong (stencil!("out.parallel(y); rows.store_root().compute_at(out, x)"))
        right (stencil!("out.parallel(y); rows.store_at(out, y).compute_at(out, x)"))

    /// `hoist_storage` moves an allocation outwards, so it names a loop around the store level, or
    /// around the compute level if there is none.
    error S0440 HoistInsideStore { func: String, legal: String, at: Span, stored: Option<Span> }
        class Legality
        message "the storage of `{func}` is hoisted to a level that does not enclose it"
        at at
        label stored "stored here"
        help "the legal levels, innermost first: {legal}"
        wrong (stencil!("rows.compute_at(out, y).hoist_storage(out, x)"))
        right (stencil!("rows.compute_at(out, x).hoist_storage(out, y)"))

    /// An extern function is handed a buffer that has the shape of its region.
    error S0441 ExternHoisted { func: String, at: Span, call: Span }
        message "cannot hoist the storage of the extern stage `{func}`"
        at at
        label call "its values come from this call"
        help "use `store_at` or `store_root`"
        wrong (foreign!("halves.compute_root(); sorted.compute_at(out, y).hoist_storage_root()"))
        right (foreign!("halves.compute_root(); sorted.compute_at(out, y)"))

    /// An output fills the caller's buffer once, so it is computed and stored at the root.
    /// `compute_at` is applied to the producer, and names the consumer.
    error S0405 OutputLevel { func: String, advice: String, at: Span, declared: Span }
        class Legality
        message "the output `{func}` is always computed and stored at the root"
        at at
        label declared "declared as an output here"
        help "{advice}"
        wrong (stencil!("out.compute_at(rows, y)"))
        right (stencil!("rows.compute_at(out, y)"))

    /// The caller allocates an output, and its declaration states the layout.
    error S0406 OutputStorage { name: &'static str, func: String, at: Span, declared: Span }
        message "cannot apply `{name}` to the output `{func}`, whose buffer is the caller's"
        at at
        label declared "declared as an output here"
        help "state an output's strides in its shape, or apply `{name}` to a func that it copies"
        wrong (stencil!("out.align_storage(x, 16)"))
        right (stencil!("rows.compute_root().align_storage(x, 16)"))

    /// A func with no compute level is substituted into its consumers. It has no loops and no
    /// buffer of its own.
    error S0407 InlinedFuncScheduled {
        name: &'static str, func: String, consumers: String, at: Span, inlined: Option<Span>,
    }
        message "cannot apply `{name}` to `{func}`, which is inlined into {consumers}"
        at at
        label inlined "inlined here"
        help "give it a level, such as `{func}.compute_root()`, or schedule its consumer"
        wrong (stencil!("rows.vectorize(x, 8)"))
        right (stencil!("rows.compute_root().vectorize(x, 8)"))

    /// Funcs are inlined by default, and a store level does not change that.
    error S0408 InlinedStored { func: String, level: String, at: Span }
        message "`{func}` has a store level but is inlined"
        at at "funcs are inline until they have a compute level"
        help "add `{func}.{level}`, or a level inside that one"
        wrong (stencil!("rows.store_root()"))
        right (stencil!("rows.store_root().compute_at(out, y)"))

    /// An extern function is handed buffers, and an inlined func has none.
    error S0409 ExternInputInlined { func: String, stage: String, at: Span, inlined: Option<Span> }
        message "`{func}` is inlined, so there is no buffer to hand to the extern stage `{stage}`"
        at at
        label inlined "inlined here"
        help "add `{func}.compute_root()` or a `compute_at`"
        wrong (foreign!("halves.compute_inline()"))
        right (foreign!("halves.compute_root()"))

    /// An extern function fills a buffer. Its stage is computed at the root unless the schedule
    /// gives it a loop.
    error S0410 ExternInlined { func: String, at: Span, call: Span }
        message "the extern stage `{func}` cannot be inlined"
        at at
        label call "its values come from this call"
        help "use `compute_root` or `compute_at`"
        wrong (foreign!("halves.compute_root(); sorted.compute_inline()"))
        right (foreign!("halves.compute_root(); sorted.compute_at(out, y)"))

    /// A func computed at a loop that several stages of its consumer have is computed anew in each.
    /// Nesting such funcs doubles the work at every step.
    error S0411 TooManyCopies { func: String, limit: usize, at: Span }
        message "computing funcs within each stage of `{func}` needs more than {limit} copies of them"
        at at
        help "compute some of the producers at the root"
        wrong (tower!("for i in 0..16 { f[i].compute_at(f[i + 1], x) }"))
        right (tower!("for i in 0..16 { f[i].compute_root() }"))

    /// The cache holds a func's buffer, and an inlined func has none.
    error S0412 InlinedMemoized { func: String, at: Span }
        message "cannot memoize `{func}`, which is inlined"
        at at
        help "add `{func}.compute_root()` or a `compute_at`"
        wrong (table!("curve.memoize()"))
        right (table!("curve.compute_root().memoize()"))

    /// An output's buffer belongs to the caller.
    error S0413 OutputMemoized { func: String, at: Span, declared: Span }
        message "cannot memoize the output `{func}`"
        at at
        label declared "declared as an output here"
        help "memoize a func that the output copies"
        wrong (table!("out.memoize()"))
        right (table!("curve.compute_root().memoize()"))

    /// The cache holds whole buffers, so a memoized func fills its buffer all at once.
    error S0414 MemoizeLevelsDiffer { func: String, at: Span, stored: Span, computed: Option<Span> }
        message "the memoized `{func}` is not stored where it is computed"
        at at
        label stored "stored here"
        label computed "computed here"
        help "remove the store level"
        wrong (table!("curve.store_root().compute_at(out, x).memoize()"))
        right (table!("curve.compute_at(out, x).memoize()"))

    /// A cache entry is found by the values of params and extents. The contents of an input, or of
    /// what a handle points to, can change without changing those, which would give stale results.
    error S0415 MemoizeUnkeyed { func: String, source: String, at: Span, used: Span }
        message "cannot memoize `{func}`: it depends on {source}"
        at at
        label used "used here"
        help "memoize only funcs of params and extents, such as look-up tables"
        wrong (stencil!("rows.compute_root().memoize()"))
        right (stencil!("rows.compute_root()"))

    /// `debug_to_file` writes NumPy's format, which holds every element type and rank.
    error S0416 DumpFormat { path: String, at: Span }
        message "cannot dump to `{path}`: it is not a `.npy` file"
        at at
        help "end the name with `.npy`"
        wrong (stencil!("rows.compute_root().debug_to_file(\"rows.tiff\")"))
        right (stencil!("rows.compute_root().debug_to_file(\"rows.npy\")"))

    /// A `.npy` file holds one array of numbers or booleans.
    error S0417 DumpType { func: String, held: String, at: Span }
        message "cannot dump `{func}`: a `.npy` file does not hold {held}"
        at at
        help "dump a func that picks one element, or casts it to a number"
        wrong (argmin!("best.compute_root().debug_to_file(\"best.npy\")"))
        right (argmin!("best.compute_root()"))

    /// Each dump replaces its file, so a second func would destroy the first one's.
    error S0430 DumpShared { path: String, at: Span, earlier: Span }
        message "another func is already dumped to `{path}`"
        at at
        label earlier "it is dumped here"
        help "give each func a file of its own"
        wrong (pair!("for f in [low, high] { f.compute_root().debug_to_file(\"f.npy\") }"))
        right (pair!("low.compute_root().debug_to_file(\"low.npy\")"))

    /// Everything inside a GPU loop runs on the device.
    error S0418 HostInKernel { func: String, advice: String, at: Span, pinned: Option<Span>, kernel: Option<Span> }
        message "`{func}` is pinned to the host, but is computed inside a GPU loop"
        at at
        label pinned "pinned here"
        label kernel "the GPU loop"
        help "{advice}"
        wrong (stencil!("out.gpu_tile(x, bx, tx, 16); rows.compute_at(out, bx).host()"))
        right (stencil!("out.gpu_tile(x, bx, tx, 16); rows.compute_at(out, y).host()"))
}
