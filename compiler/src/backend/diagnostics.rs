//! What can go wrong between valid IR and running code.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// The IR is valid, but the back ends have no code for this. They run numbers of up to 64 bits,
    /// vectors and ranked memrefs of those, and the ops that `docs/backends.md` lists. Tensors,
    /// for one, are only parsed and verified.
    error X0001 CannotRun { at: Span, what: String }
        message "cannot compile {what}"
        at at "this is valid, but cannot run"
        wrong "// sylvite run example.mlir\nfunc.func @main() {\n  %0 = arith.constant 1 : i128\n  vector.print %0 : i128\n  return\n}"
        right "// sylvite run example.mlir\nfunc.func @main() {\n  %0 = arith.constant 1 : i64\n  vector.print %0 : i64\n  return\n}"

    /// Machine code is generated for x86-64, aarch64, riscv64 and s390x. Other processors are
    /// reached through C.
    error X0002 NoBackEnd { at: Span, target: String }
        message "there is no native back end for `{target}`"
        at at
        help "the native architectures are x86_64, aarch64, riscv64gc and s390x; for others use `--emit c`"
        wrong "// sylvite build example.syl --emit asm --target mips-unknown-linux-gnu"
        right "// sylvite build example.syl --emit asm --target s390x-unknown-linux-gnu"

    /// A function without a body is looked up in the runtime, and then in the libraries that the process has loaded.
    error X0003 UnresolvedFunction { at: Span, name: String }
        message "cannot find a definition of `{name}`"
        at at "it is needed here"
        wrong "// sylvite run example.mlir\nfunc.func private @absent()\nfunc.func @main() {\n  call @absent() : () -> ()\n  return\n}"
        right "// sylvite run example.mlir\nfunc.func private @present() {\n  return\n}\nfunc.func @main() {\n  call @present() : () -> ()\n  return\n}"

    /// A program starts at `@main`, which takes no arguments. It may return one number, which is
    /// printed.
    error X0004 NoMain { at: Span, problem: String }
        message "cannot run this file: {problem}"
        at at
        help "a program starts at `func.func @main()`, or at the function that `-e` names"
        wrong "// sylvite run example.mlir\nfunc.func @start() {\n  return\n}"
        right "// sylvite run example.mlir\nfunc.func @main() {\n  return\n}"

    /// The condition of a `cf.assert` was false, which ends the program.
    error X0005 AssertionFailed { at: Span, text: String }
        message "assertion failed: {text}"
        at at
        wrong "// sylvite run example.mlir\nfunc.func @main() {\n  %0 = arith.constant false\n  cf.assert %0, \"must hold\"\n  return\n}"
        right "// sylvite run example.mlir\nfunc.func @main() {\n  %0 = arith.constant true\n  cf.assert %0, \"must hold\"\n  return\n}"

    /// The processor has stopped the program, for something that MLIR leaves undefined.
    error X0006 Trapped { at: Span, problem: &'static str, advice: &'static str }
        message "the program has ended with {problem}"
        at at "it happened here"
        help "{advice}"
        wrong "// sylvite run example.mlir\nfunc.func @main() -> i32 {\n  %0 = arith.constant 0 : i32\n  %1 = arith.divsi %0, %0 : i32\n  return %1 : i32\n}"
        right "// sylvite run example.mlir\nfunc.func @main() -> i32 {\n  %0 = arith.constant 1 : i32\n  %1 = arith.divsi %0, %0 : i32\n  return %1 : i32\n}"

    /// Every thread is waiting for another, so none can ever go on.
    error X0007 Deadlock { at: Span, others: Vec<Span> }
        message "deadlock: every thread is waiting"
        at at "a thread waits here for ever"
        label others "another waits here"
        help "all the threads of a team must meet each barrier, and a thread cannot take a lock that it holds"
        wrong "// sylvite run example.mlir\nfunc.func @inner() {\n  omp.critical {\n    omp.terminator\n  }\n  return\n}\nfunc.func @main() {\n  omp.critical {\n    func.call @inner() : () -> ()\n    omp.terminator\n  }\n  return\n}"
        right "// sylvite run example.mlir\nfunc.func @main() {\n  omp.critical {\n    omp.terminator\n  }\n  return\n}"
}
