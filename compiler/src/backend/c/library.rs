//! `--backend c`: compiles a pipeline's C with the system's compiler, and loads the result. It runs
//! on the JIT's runtime, with the same heap, threads and cache.
#![allow(unsafe_code)]

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};

use libloading::Library;
use sylvite_verifier::diag::Diagnostic;

use super::diagnostics::CompilerFailed;
use super::support;
use super::unit::{Linkage, Unit};
use crate::abi::{ENTRY, RuntimeFn};
use crate::backend::Result;
use crate::backend::entry::Callable;
use crate::backend::jit::Entry;
use crate::externs::Linked;
use crate::runtime;
use crate::timing::timed;

/// How many lines of a failed compiler's output are quoted.
const QUOTED_LINES: usize = 6;

/// What the prelude's hooks are defined as. Their addresses follow the imports in the table.
const HOOKS: [(RuntimeFn, &str, &str); 3] = [
    (RuntimeFn::Alloc, "SYLVITE_ALLOCATE", "void *(*)(size_t)"),
    (RuntimeFn::Free, "SYLVITE_RELEASE", "void (*)(void *)"),
    (
        RuntimeFn::ParallelFor,
        "SYLVITE_PARALLEL_FOR",
        "void (*)(sylvite_task *, const void *, size_t, i64, i64)",
    ),
];

/// The entry is valid for as long as the library is kept.
pub(in crate::backend) fn load(callable: &Callable, externs: &Linked) -> Result<(Entry, Library)> {
    let interface = &callable.interface;
    let mut unit = Unit::new(
        &callable.prepared,
        Some((&interface.name, "")),
        Linkage::Table,
    );
    let mut symbols: Vec<_> = unit.imports.iter().map(|&op| unit.symbol(op)).collect();
    let mut source = String::new();
    for (function, hook, ty) in HOOKS {
        source += &format!(
            "#define {hook} (({ty})sylvite_imports[{}])\n",
            symbols.len()
        );
        symbols.push(function.symbol());
    }
    source += &format!("void (*sylvite_imports[{}])(void);\n", symbols.len());
    source += &support(&callable.prepared.target);
    source += &unit.write()?;
    source += &format!(
        "\nvoid {ENTRY}(u64 *call) {{ {}((uintptr_t)call); }}\n",
        unit.name(ENTRY)
    );
    let address = |symbol: &str| match RuntimeFn::named(symbol) {
        Some(_) => runtime::lookup(symbol),
        None => externs.address(symbol),
    };
    let addresses: Option<Vec<_>> = symbols.into_iter().map(address).collect();
    let addresses = addresses.expect("a pipeline calls only the runtime and what has been linked");
    timed("compile C", || build(&source, &addresses)).map_err(|cause| {
        let failure = CompilerFailed {
            at: interface.span,
            compiler: compiler(),
            cause: cause.to_string(),
        };
        Box::new(Diagnostic::from(failure))
    })
}

fn build(
    source: &str,
    imports: &[*const u8],
) -> std::result::Result<(Entry, Library), Box<dyn Error>> {
    let folder = tempfile::Builder::new().prefix("sylvite-").tempdir()?;
    #[cfg(unix)]
    let _janitor = Janitor::watching(folder.path());
    std::fs::write(folder.path().join("pipeline.c"), source)?;
    compile(folder.path())?;
    // SAFETY: the library is the one just built, which runs nothing as it loads. It defines the
    // symbols with these types, and its table has room for every address.
    unsafe {
        let library = Library::new(folder.path().join("pipeline.so"))?;
        let table = *library.get::<*mut *const u8>(b"sylvite_imports")?;
        table.copy_from_nonoverlapping(imports.as_ptr(), imports.len());
        Ok((*library.get::<Entry>(ENTRY.as_bytes())?, library))
    }
}

/// A shell that removes a folder when its input closes, which happens however this process ends.
#[cfg(unix)]
struct Janitor(std::process::Child);

#[cfg(unix)]
impl Janitor {
    /// Without a shell, the folder is still removed unless a signal comes.
    fn watching(folder: &Path) -> Option<Self> {
        use std::os::unix::process::CommandExt;
        // The compiler may add a file during the first attempt.
        let script = r#"read -r _; rm -rf -- "$0" || rm -rf -- "$0""#;
        let mut shell = Command::new("/bin/sh");
        // In a group of its own, Ctrl-C does not reach it.
        shell.args(["-c", script]).arg(folder).process_group(0);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        shell.spawn().ok().map(Self)
    }
}

#[cfg(unix)]
impl Drop for Janitor {
    fn drop(&mut self) {
        // A line, since a forked child of the host may hold the pipe open.
        if let Some(input) = &mut self.0.stdin {
            std::io::Write::write_all(input, b"\n").ok();
        }
        self.0.wait().ok();
    }
}

fn compiler() -> String {
    let named = std::env::var("CC")
        .ok()
        .filter(|name| !name.trim().is_empty());
    named.unwrap_or_else(|| "cc".to_owned())
}

fn compile(folder: &Path) -> std::result::Result<(), Box<dyn Error>> {
    let compiler = compiler();
    let mut words = compiler.split_whitespace();
    let mut command = Command::new(words.next().expect("it is not blank"));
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
        .args(words);
    command
        .arg(folder.join("pipeline.c"))
        .arg("-o")
        .arg(folder.join("pipeline.so"))
        .arg("-lm");
    let output = command
        .env("TMPDIR", folder)
        .stdin(Stdio::null())
        .output()?;
    if output.status.success() {
        return Ok(());
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let quoted: String = errors
        .lines()
        .take(QUOTED_LINES)
        .flat_map(|line| ["\n", line])
        .collect();
    Err(format!("it ended with {}{quoted}", output.status).into())
}
