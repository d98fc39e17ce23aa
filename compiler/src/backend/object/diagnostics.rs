//! Mistakes in targets and objects, and what an object's functions can fail with.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// A target is `host` or a Rust-style triple, and then features, each after a `+`.
    error A0001 BadTarget { at: Span, problem: String, advice: String }
        message "{problem}"
        at at
        help "{advice}"
        help "`sylvite targets` lists the machines and their features"
        wrong "// sylvite build example.syl --emit loops --target host+turbo"
        right "// sylvite build example.syl --emit loops --target host"

    /// An object may hold variants for several sets of processor features, and runs the first that it can.
    error A0002 BadVariants { at: Span, other: Span, problem: String, advice: &'static str }
        message "these targets cannot be variants of one build: {problem}"
        at at
        label other "the other target"
        help "{advice}"
        wrong "// sylvite build example.syl --emit obj -o p.o --target x86_64-unknown-linux-gnu,aarch64-unknown-linux-gnu"
        right "// sylvite build example.syl --emit obj -o p.o --target x86_64-unknown-linux-gnu+avx2,x86_64-unknown-linux-gnu"

    /// Objects are ELF for every native architecture, Mach-O for x86-64 and aarch64, and COFF for x86-64.
    error A0003 NoObjectFormat { at: Span, architecture: String, system: String, systems: &'static str }
        message "cannot write an object for {architecture} on `{system}`"
        at at
        help "for {architecture}, the systems are {systems}; `--emit c` serves any other"
        help "for a machine with no system, name the format too, as in `{architecture}-unknown-none-elf`"
        wrong "// sylvite build example.syl --emit obj -o p.o --target s390x-pc-windows-msvc"
        right "// sylvite build example.syl --emit obj -o p.o --target s390x-unknown-linux-gnu"

    /// A pipeline is exported under its own name.
    error A0004 UnusableSymbol { at: Span, name: String, problem: &'static str }
        message "`{name}` cannot name a C function: {problem}"
        at at
        help "rename the pipeline"
        wrong "// sylvite build example.syl --emit header\npipeline double { output out: i32[4]; out(x) = 2 * x }"
        right "// sylvite build example.syl --emit header\npipeline twice { output out: i32[4]; out(x) = 2 * x }"

    /// An object holds code for the processor, and nothing that launches a GPU's kernels.
    error A0005 NotInObjects { at: Span, what: &'static str }
        message "{what} cannot be compiled into an object"
        at at
        help "build with another schedule, or use `sylvite run`"
        wrong "// sylvite build example.syl --emit obj -o p.o\nout = image\nschedule s { out.gpu_tile(x, block, thread, 16) }"
        right "// sylvite build example.syl --emit obj -o p.o\nout = image\nschedule s { out.vectorize(x, 16) }"

    /// An object for Windows has no threads. Its results are the same.
    warning A0006 ReducedInObjects { at: Span, loss: &'static str }
        message "in this object, {loss}"
        at at
        wrong "// sylvite build example.syl --emit obj -o p.o --target x86_64-pc-windows-msvc\nout = image\nschedule s { out.parallel(y) }"
        right "// sylvite build example.syl --emit obj -o p.o --target x86_64-pc-windows-msvc\nout = image\nschedule s { out.serial(y) }"

    /// On a system whose C library is unknown, the object leaves its heap and threads to the program.
    warning A0007 HookNeeded { at: Span, system: String, service: &'static str, hook: String }
        message "this needs {service}, which `{system}` does not offer: the program must define `{hook}`"
        at at
        help "docs/ahead-of-time.md has its signature"
        wrong "// sylvite build example.syl --emit obj -o p.o --target aarch64-unknown-none-elf\nout = image\nschedule s { out.parallel(y) }"
        right "// sylvite build example.syl --emit obj -o p.o --target aarch64-unknown-none-elf\nout = image\nschedule s { out.serial(y) }"

    /// The function reads nothing through a descriptor until it has checked it.
    error A0008 BadDescriptor { at: Span, pipeline: String, name: String, problem: String }
        message "the buffer `{name}` of `{pipeline}` {problem}"
        at at
        wrong "// Called from C with SYLVITE_F32 for `image`."
        right "// Called from C with SYLVITE_U8 for `image`."

    /// The code may compute a point twice, or in any order, so it cannot work in place. Arrays may
    /// interleave, as the halves or the channels of one image do.
    error A0011 ArraysOverlap { at: Span, name: String, other: String }
        message "`{name}` overlaps `{other}`"
        at at
        help "give each output memory of its own"
        wrong "// Called from C with the same memory for `image` and `out`."
        right "// Called from C with an array for `image` and another for `out`."

    /// An object tests for the features that it was built with, so that it never meets an illegal instruction.
    error A0009 ProcessorLacks { at: Span, name: String, target: String }
        message "this processor cannot run `{name}`, which was built for `{target}`"
        at at
        help "add a variant with fewer features to `--target`"
        wrong "// Built for x86_64-unknown-linux-gnu+avx2, and called on a processor of 2008."
        right "// Built for x86_64-unknown-linux-gnu+avx2,x86_64-unknown-linux-gnu, and called on a processor of 2008."

    /// A pipeline is exported under its own name. Its header would clash with the library's, and
    /// the linker would send the program's calls of that function to the pipeline.
    warning A0010 HidesLibraryFunction { at: Span, name: String }
        message "`{name}` is also a function of the C library"
        at at
        help "rename the pipeline, to `run_{name}` for instance"
        wrong "// sylvite build example.syl --emit header\npipeline gamma { output out: i32[4]; out(x) = 2 * x }"
        right "// sylvite build example.syl --emit header\npipeline twice { output out: i32[4]; out(x) = 2 * x }"
}
