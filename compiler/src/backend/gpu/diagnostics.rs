//! What a GPU language or device cannot do.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// GPU text holds only kernels, so the schedule must have some.
    error K0101 NoKernels { pipeline: String, language: &'static str, at: Span }
        message "the schedule of `{pipeline}` has no GPU loops to write as {language}"
        at at "all of it runs on the host"
        help "choose a schedule that has `gpu_tile` or `gpu_blocks` with `--schedule NAME`, or use `--schedule auto`"
        wrong "// sylvite build example.syl --emit opencl\nschedule s { out.vectorize(x, 4) }"
        right "// sylvite build example.syl --emit opencl\nschedule s { out.gpu_tile(x, bx, tx, 16) }"

    /// Kernels run through OpenCL or CUDA, or are written as text for a host program of your own.
    error K0102 NoDeviceApi { output: &'static str, at: Span }
        message "this schedule has GPU loops, which {output} cannot launch"
        at at "the first kernel starts here"
        help "run it with `--backend opencl` or `--backend cuda`, write its kernels with `--emit opencl`, `cuda`, `ptx`, `metal`, `glsl` or `wgsl`, or choose another schedule"
        wrong "// sylvite run example.syl --input grey.png --output out.npy\nschedule s { out.gpu_tile(x, bx, tx, 16) }"
        right "// sylvite run example.syl --input grey.png --output out.npy\nschedule s { out.vectorize(x, 4) }"

    /// 8- and 16-bit types are emulated in every language. Wider types are not.
    error K0103 TypeMissing { language: &'static str, ty: String, buffer: String, accepted: String, at: Span, declared: Option<Span>, kernel: Span }
        message "a kernel in {language} cannot use {ty}"
        at at "used here{buffer}"
        label declared "its elements are declared here"
        label kernel "the kernel starts here"
        help "use a 32-bit type, or compute this func on the host; {accepted}"
        wrong "// sylvite build example.syl --emit metal\nout(x, y) = u8(f64(image(x, y)) * 0.3)\nschedule s { out.gpu_tile(x, bx, tx, 16) }"
        right "// sylvite build example.syl --emit metal\nout(x, y) = u8(f32(image(x, y)) * 0.3)\nschedule s { out.gpu_tile(x, bx, tx, 16) }"

    /// A vectorized loop in a kernel uses the language's own vector types.
    error K0104 VectorLength { language: &'static str, lanes: i64, lengths: String, nearest: i64, accepted: String, at: Span }
        message "{language} has no vectors of {lanes} lanes"
        at at "vectorized here"
        help "it has {lengths}: use {nearest}, or `unroll` the loop; {accepted}"
        wrong "// sylvite build example.syl --emit metal\nschedule s { out.vectorize(x, 8).gpu_tile(x, bx, tx, 16) }"
        right "// sylvite build example.syl --emit metal\nschedule s { out.vectorize(x, 4).gpu_tile(x, bx, tx, 16) }"

    /// Kernels use the math functions of their language. PTX has none, and gets the polynomials
    /// that the processor uses.
    error K0105 FunctionMissing { language: &'static str, function: &'static str, bits: u32, accepted: String, at: Span, kernel: Span }
        message "a kernel in {language} has no `{function}` of `f{bits}`"
        at at "called here"
        label kernel "the kernel starts here"
        help "use `f32`, or compute this func on the host; {accepted}"
        wrong "// sylvite build example.syl --emit glsl\nout(x, y) = u8(erf(f64(image(x, y))))\nschedule s { out.gpu_tile(x, bx, tx, 16) }"
        right "// sylvite build example.syl --emit glsl\nout(x, y) = u8(erf(f32(image(x, y))))\nschedule s { out.gpu_tile(x, bx, tx, 16) }"

    /// The atomic operations that every device has are on 32 bits.
    error K0106 AtomicWidth { bits: u32, at: Span, declared: Span, kernel: Span }
        message "a kernel cannot update {bits}-bit values atomically"
        at at "this update is atomic"
        label declared "its elements have {bits} bits"
        label kernel "the kernel starts here"
        help "accumulate in `u32`, `i32` or `f32`, and cast the result afterwards"
        wrong "// sylvite build example.syl --emit opencl\ndomain r = 0..width\nfunc n(v) = u16(0)\nn(image(r, 0)) += wrapping(u16(1))\nout(x, y) = u8(n(x % 256))\nschedule s { n.compute_root().update(0).atomic().gpu_tile(r, b, t, 16) }"
        right "// sylvite build example.syl --emit opencl\ndomain r = 0..width\nfunc n(v) = u32(0)\nn(image(r, 0)) += 1\nout(x, y) = u8(n(x % 256))\nschedule s { n.compute_root().update(0).atomic().gpu_tile(r, b, t, 16) }"

    /// The limit is what every device of the kind has. In GLSL and WGSL, a narrow element takes
    /// four bytes.
    error K0107 SharedMemoryExceeded { language: &'static str, bytes: i64, limit: i64, funcs: String, padding: &'static str, accepted: String, at: Span, stored: Vec<Span> }
        message "a block needs {bytes} bytes of shared memory, and {language} allows {limit}"
        at at "this kernel keeps {funcs} for each block{padding}"
        label stored "stored in shared memory"
        help "use a smaller tile, or compute a func at the root; {accepted}"
        wrong "// sylvite build example.syl --emit wgsl\nfunc f(x) = x\nout(x, y) = u8(f(x) + f(x + 9000))\nschedule s { out.gpu_tile(x, bx, tx, 16); f.compute_at(out, bx) }"
        right "// sylvite build example.syl --emit wgsl\nfunc f(x) = x\nout(x, y) = u8(f(x) + f(x + 9))\nschedule s { out.gpu_tile(x, bx, tx, 16); f.compute_at(out, bx) }"

    /// Along each axis, a block has as many threads as its longest thread loop, of any func.
    error K0108 ThreadsExceeded { language: &'static str, shape: String, threads: i64, largest: String, total: i64, accepted: String, at: Span }
        message "a block of {shape} threads is too large for {language}"
        at at "each block of this kernel has {threads} threads"
        help "the limits are {largest} along the axes and {total} in all: use a smaller tile; {accepted}"
        wrong "// sylvite build example.syl --emit wgsl\nschedule s { out.gpu_tile(x, y, bx, by, tx, ty, 32, 32) }"
        right "// sylvite build example.syl --emit wgsl\nschedule s { out.gpu_tile(x, y, bx, by, tx, ty, 16, 16) }"

    /// The OpenCL loader and the CUDA driver are opened when they are first needed, so building
    /// sylvite needs neither. `SYLVITE_OPENCL_LIBRARY` and `SYLVITE_CUDA_LIBRARY` name other files, and
    /// `SYLVITE_OPENCL_DEVICE` and `SYLVITE_CUDA_DEVICE` choose a device.
    error K0109 DeviceFailed { api: &'static str, cause: String, advice: String, at: Span }
        message "cannot run on {api}: {cause}"
        at at "the first kernel starts here"
        help "{advice}"
        wrong "// Run with `--backend cuda` on a machine without an NVIDIA driver.\nschedule s { out.gpu_tile(x, bx, tx, 16) }"
        right "schedule s { out.vectorize(x, 16) }"

    /// `--emit` and `--backend` each enable one device API. Others are features of `--target`.
    error K0110 ApiNotEnabled { api: &'static str, target: String, at: Span }
        message "this stage asks for `{api}`, which the target does not enable"
        at at "the target is `{target}`"
        help "add `+{api}` to the target, as in `--target host+{api}`, or remove the name to use whichever API is selected"
        wrong "// sylvite build example.syl --emit opencl\nschedule s { out.gpu_tile(x, bx, tx, 16, cuda) }"
        right "// sylvite build example.syl --emit opencl\nschedule s { out.gpu_tile(x, bx, tx, 16, opencl) }"

    /// Doubles are optional in OpenCL. `--emit opencl` turns on `cl_khr_fp64` where the device has
    /// it, so they need no feature of the target.
    error K0111 DeviceLacksDoubles { at: Span, kernel: Span }
        message "this OpenCL device cannot use `f64`: it lacks `cl_khr_fp64`"
        at at "used here"
        label kernel "the kernel starts here"
        help "use `f32`, or compute this func on the host"
        wrong "// Run with `--backend opencl` on a device without doubles.\nout(x, y) = u8(f64(image(x, y)) * 0.3)\nschedule s { out.gpu_tile(x, bx, tx, 16) }"
        right "out(x, y) = u8(f32(image(x, y)) * 0.3)\nschedule s { out.gpu_tile(x, bx, tx, 16) }"

    /// A constant size is checked when the kernel is compiled, and any other when it is launched.
    error K0112 GridExceeded { language: &'static str, axis: &'static str, blocks: i64, limit: i64, accepted: String, at: Span }
        message "a grid has {blocks} blocks along {axis}, and {language} allows {limit}"
        at at "the kernel starts here"
        help "use a larger tile, or split that loop and leave its outer part serial; {accepted}"
        wrong "// sylvite build example.syl --emit ptx\npipeline p { output out: i32[8, 70000]; out(x, y) = x; schedule s { out.gpu_tile(x, y, bx, by, tx, ty, 8, 1) } }"
        right "// sylvite build example.syl --emit ptx\npipeline p { output out: i32[8, 70000]; out(x, y) = x; schedule s { out.gpu_tile(x, y, bx, by, tx, ty, 8, 8) } }"

    /// A func that is computed inside the thread loops has a copy for each thread.
    error K0113 PrivateMemoryExceeded { language: &'static str, bytes: i64, limit: i64, func: String, accepted: String, at: Span, kernel: Span }
        message "each thread needs {bytes} bytes of its own, and {language} allows {limit} here"
        at at "each thread keeps its own {func}"
        label kernel "the kernel starts here"
        help "compute it at an inner loop, where less of it is needed, or at the root; {accepted}"
        wrong "// sylvite build example.syl --emit wgsl\nfunc f(x) = x\nout(x, y) = u8(f(x) + f(x + 9000))\nschedule s { out.gpu_tile(x, bx, tx, 16); f.compute_at(out, tx) }"
        right "// sylvite build example.syl --emit wgsl\nfunc f(x) = x\nout(x, y) = u8(f(x) + f(x + 9))\nschedule s { out.gpu_tile(x, bx, tx, 16); f.compute_at(out, tx) }"

    /// Each buffer that a kernel uses takes a binding, and its scalars take one together.
    warning K0114 ManyBindings { language: &'static str, bindings: usize, limit: usize, at: Span }
        message "a kernel needs {bindings} bindings, and a {language} device may have only {limit}"
        at at "the kernel starts here"
        help "inline some of the funcs that it reads, or divide it into two stages"
        wrong "// sylvite build example.syl --emit wgsl\nfor i in 0..8 { func f[i](x) = x * i }\nout(x, y) = u8(sum(f[i](x) for i in 0..8))\nschedule s { out.gpu_tile(x, bx, tx, 16); for i in 0..8 { f[i].compute_root() } }"
        right "// sylvite build example.syl --emit wgsl\nfor i in 0..8 { func f[i](x) = x * i }\nout(x, y) = u8(sum(f[i](x) for i in 0..8))\nschedule s { out.gpu_tile(x, bx, tx, 16) }"

    /// Vulkan guarantees 128 threads in a block, and from version 1.4 it guarantees 256. Desktop
    /// devices take 1,024.
    warning K0115 ManyThreads { threads: i64, limit: i64, at: Span }
        message "a block has {threads} threads, and a Vulkan device may take only {limit}"
        at at "the kernel starts here"
        help "use a smaller tile, or have the host program check `maxComputeWorkGroupInvocations`"
        wrong "// sylvite build example.syl --emit glsl\nschedule s { out.gpu_tile(x, y, bx, by, tx, ty, 32, 32) }"
        right "// sylvite build example.syl --emit glsl\nschedule s { out.gpu_tile(x, y, bx, by, tx, ty, 16, 8) }"

    /// OpenCL leaves the size of a block to the device. AMD's take 256 threads.
    error K0116 BlockTooLarge { shape: String, device: String, largest: String, total: usize, at: Span }
        message "a block of {shape} threads is too large for the device `{device}`"
        at at "the kernel starts here"
        help "its limits are {largest} along the axes and {total} in all: use a smaller tile"
        wrong "// Run with `--backend opencl` on a device that takes 256 threads.\nschedule s { out.gpu_tile(x, y, bx, by, tx, ty, 32, 32) }"
        right "schedule s { out.gpu_tile(x, y, bx, by, tx, ty, 16, 16) }"

    /// OpenCL lets a device treat an `f32` below 1.18e-38 as zero.
    warning K0117 DeviceFlushes { device: String, at: Span }
        message "the device `{device}` flushes subnormal `f32` values to zero"
        at at "`f32` is used here"
        help "scale values that may be so small, compute this func on the host, or say `fast_math` to accept this"
        wrong "// Run with `--backend opencl` on a device without subnormals.\nout(x, y) = u8(f32(image(x, y)) * 0.3)\nschedule s { out.gpu_tile(x, bx, tx, 16) }"
        right "out(x, y) = image(x, y) / 3\nschedule s { out.gpu_tile(x, bx, tx, 16) }"
}
