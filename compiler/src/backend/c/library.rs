//! `--backend c`: compiles a pipeline's C with the system's compiler, and loads the result.
#![allow(unsafe_code)]

use std::process::{Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;

use sylvite_verifier::diag::{Diagnostic, Span};

use super::diagnostics::CompilerFailed;
use super::types::lane_name;
use super::{Linkage, code, support};
use crate::Target;
use crate::backend::diagnostics::UnresolvedFunction;
use crate::backend::jit::{self, Externs};
use crate::backend::{Result, timed};
use crate::ir::{Ir, Lane};
use crate::lower::Lowered;
use crate::runtime::Heap;

/// Takes the arguments in the words that the JIT takes, and a number of threads.
type Entry = unsafe extern "C" fn(*const u64, i32);

/// How many lines of a failed compiler's output are quoted.
const QUOTED_LINES: usize = 6;

/// The code allocates through the JIT's heap, which keeps blocks for the next call.
const HEAP: &str = "\
struct { void *self, *(*allocate)(void *, __SIZE_TYPE__); void (*release)(void *, void *); } sylvite_heap;
#define SYLVITE_ALLOCATE(bytes) sylvite_heap.allocate(sylvite_heap.self, bytes)
#define SYLVITE_RELEASE(block) sylvite_heap.release(sylvite_heap.self, block)
";

#[repr(C)]
struct HeapTable {
    heap: *const Heap,
    allocate: extern "C" fn(&Heap, usize) -> Option<NonNull<u8>>,
    release: extern "C" fn(&Heap, Option<NonNull<u8>>),
}

extern "C" fn allocate(heap: &Heap, bytes: usize) -> Option<NonNull<u8>> {
    heap.allocate(bytes)
}

extern "C" fn release(heap: &Heap, block: Option<NonNull<u8>>) {
    block.into_iter().for_each(|block| heap.free(block));
}

pub(crate) struct Library {
    pub heap: Arc<Heap>,
    _loaded: libloading::Library,
    entry: Entry,
}

impl Library {
    pub(crate) fn new(lowered: &Lowered, target: &Target, externs: &Externs) -> Result<Self> {
        let ir = Ir::new(&lowered.module);
        let span_of = |symbol: &str| ir.symbol(symbol).map_or(Span::UNKNOWN, |op| ir.span(op));
        let code = code(lowered, target, Linkage::Table)?;
        let address = |name: &String| {
            let unresolved = || {
                Diagnostic::from(UnresolvedFunction {
                    at: span_of(name),
                    name: name.clone(),
                })
            };
            jit::resolve(externs, name).ok_or_else(|| Box::new(unresolved()))
        };
        let addresses = code
            .externs
            .iter()
            .map(address)
            .collect::<Result<Vec<_>>>()?;
        let table = format!("void (*sylvite_externs[{}])(void);\n", addresses.len() + 1);
        let entry = entry(lowered, &code.main);
        let source = [
            HEAP,
            &support(std::slice::from_ref(&code), target),
            &table,
            &code.text,
            &entry,
        ]
        .concat();
        timed("compile C", || Self::load(&source, &addresses)).map_err(|cause| {
            Box::new(
                CompilerFailed {
                    at: span_of(&lowered.function),
                    compiler: compiler(),
                    cause,
                }
                .into(),
            )
        })
    }

    fn load(source: &str, externs: &[*const u8]) -> std::result::Result<Self, String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        std::fs::write(folder.path().join("pipeline.c"), source)
            .map_err(|error| error.to_string())?;
        // A compiler without OpenMP still gives the same results, on one thread.
        compile(folder.path(), &["-fopenmp"]).or_else(|_| compile(folder.path(), &[]))?;
        // SAFETY: the library is the one just built, which runs nothing as it loads. It defines
        // the symbols with these types, its table has room for every address, and it is called only
        // through `Self`, which keeps the heap.
        let open = || unsafe {
            let loaded = libloading::Library::new(folder.path().join("pipeline.so"))?;
            let table = *loaded.get::<*mut *const u8>(b"sylvite_externs")?;
            table.copy_from_nonoverlapping(externs.as_ptr(), externs.len());
            let heap = Arc::new(Heap::from_environment());
            loaded
                .get::<*mut HeapTable>(b"sylvite_heap")?
                .write(HeapTable {
                    heap: Arc::as_ptr(&heap),
                    allocate,
                    release,
                });
            Ok(Self {
                heap,
                entry: *loaded.get::<Entry>(b"sylvite_entry")?,
                _loaded: loaded,
            })
        };
        open().map_err(|error: libloading::Error| error.to_string())
    }

    /// # Safety
    /// `words` are the function's arguments, and the function must be safe to call with them.
    pub(crate) unsafe fn call(&self, words: &[u64], threads: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            (self.entry)(
                words.as_ptr(),
                threads.clamp(1, crate::runtime::MOST_THREADS) as i32,
            )
        };
    }
}

fn compiler() -> String {
    std::env::var("CC")
        .ok()
        .filter(|name| !name.trim().is_empty())
        .unwrap_or_else(|| "cc".to_owned())
}

fn compile(folder: &std::path::Path, extra: &[&str]) -> std::result::Result<(), String> {
    let compiler = compiler();
    let mut words = compiler.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args([
        "-std=c11",
        "-O2",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-shared",
        "-fPIC",
    ]);
    command
        .args(cfg!(target_arch = "x86_64").then_some("-march=native"))
        .args(extra)
        .args(words);
    // OpenMP's threads outlive the call, so the code that they wait in must stay loaded.
    command.args(cfg!(target_os = "linux").then_some("-Wl,-z,nodelete"));
    command
        .arg(folder.join("pipeline.c"))
        .arg("-o")
        .arg(folder.join("pipeline.so"))
        .arg("-lm");
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|error| error.to_string())?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let quoted: String = errors
        .lines()
        .take(QUOTED_LINES)
        .flat_map(|line| ["\n", line])
        .collect();
    if output.status.success() {
        Ok(())
    } else {
        Err(format!("it ended with {}{quoted}", output.status))
    }
}

/// A buffer takes two words, its address and a length that nothing reads.
fn entry(lowered: &Lowered, main: &str) -> String {
    let ir = Ir::new(&lowered.module);
    let parameters = ir
        .symbol(&lowered.function)
        .map_or(&[][..], |function| ir.arguments(ir.body(function)));
    let (mut arguments, mut position) = (Vec::new(), 0);
    for &parameter in parameters {
        let lane = Lane::of(ir.ty(parameter));
        arguments.push(match lane {
            Some(lane) => format!("BITS({}, u64, words[{position}])", lane_name(lane)),
            None => format!("(void *)(uintptr_t)words[{position}]"),
        });
        position += if lane.is_some() { 1 } else { 2 };
    }
    format!(
        "\nvoid sylvite_entry(const u64 *words, int threads) {{\n\
         #ifdef _OPENMP\n    omp_set_num_threads(threads);\n#endif\n    {main}({});\n}}\n",
        arguments.join(", ")
    )
}
