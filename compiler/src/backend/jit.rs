//! Compiles into this process's memory.
#![allow(unsafe_code)]

use std::sync::Mutex;

use cranelift_jit::{JITBuilder, JITModule};
use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Diagnostic;

use super::cranelift::{self, Symbols};
use super::diagnostics::{NoBackEnd, UnresolvedFunction};
use super::{Prepared, Result, Unsupported, timed};
use crate::ir::Op;
use crate::runtime::{self, Run};

/// The addresses of the C functions that a caller supplies, by name.
pub(crate) type Externs = FxHashMap<String, usize>;

/// Machine code with one entry point. Dropping it frees the code.
pub(super) struct Code {
    /// The lock only lets threads share what none of them touches.
    _memory: Mutex<Memory>,
    entry: unsafe extern "C" fn(*mut u64),
    pub abort_sites: Vec<Op>,
}

struct Memory(Option<JITModule>);

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the code runs only inside `Code::call`, which borrows the owner of this.
        self.0
            .take()
            .into_iter()
            .for_each(|module| unsafe { module.free_memory() });
    }
}

pub(super) fn resolve(externs: &Externs, name: &str) -> Option<*const u8> {
    let supplied = externs
        .get(name)
        .map(|&address| std::ptr::with_exposed_provenance(address));
    supplied
        .or_else(|| runtime::lookup(name))
        .or_else(|| loaded_symbol(name))
}

#[cfg(unix)]
fn loaded_symbol(name: &str) -> Option<*const u8> {
    let name = std::ffi::CString::new(name).ok()?;
    // SAFETY: the name ends in a zero.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then_some(address.cast_const().cast())
}

#[cfg(not(unix))]
fn loaded_symbol(_: &str) -> Option<*const u8> {
    None
}

impl Code {
    pub(super) fn new(prepared: &Prepared, function: Op, externs: &Externs) -> Result<Self> {
        let (ir, target) = (prepared.ir(), &prepared.target);
        let no_back_end = || {
            Diagnostic::from(NoBackEnd {
                at: ir.span(function),
                target: target.to_string(),
            })
        };
        let isa = cranelift::isa(target, false)
            .filter(|_| target.runs_here())
            .ok_or_else(no_back_end)?;
        let mut builder =
            JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names());
        let supplied = externs.clone();
        builder.symbol_lookup_fn(Box::new(move |name| resolve(&supplied, name)));
        let mut memory = Memory(None);
        let module = memory.0.insert(JITModule::new(builder));

        // The prefix keeps a function that is named like one of C's apart from it.
        let mut symbols = Symbols::new(module, ir, "@");
        let translated = timed("select instructions", || {
            Ok((symbols.entry(function, 0)?, symbols.translate()?))
        });
        let (entry, units) =
            translated.map_err(|unsupported: Unsupported| unsupported.diagnostic(ir))?;
        if let Some((name, user)) = symbols
            .imports
            .iter()
            .find(|(name, _)| resolve(externs, name).is_none())
        {
            return Err(Box::new(
                UnresolvedFunction {
                    at: ir.span(*user),
                    name: name.clone(),
                }
                .into(),
            ));
        }
        let abort_sites = std::mem::take(&mut symbols.abort_sites);
        let functions = timed("generate code", || cranelift::compile(units, &*isa, false))
            .map_err(|unsupported| unsupported.diagnostic(ir))?;
        let linked = timed("link", || {
            cranelift::define(module, &functions).and_then(|()| Ok(module.finalize_definitions()?))
        });
        linked.map_err(|cause| {
            Unsupported::new(function, format!("this function ({cause})")).diagnostic(ir)
        })?;
        // SAFETY: `Symbols::entry` gave it this signature.
        let entry = unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut u64)>(
                module.get_finalized_function(entry),
            )
        };
        Ok(Self {
            _memory: Mutex::new(memory),
            entry,
            abort_sites,
        })
    }

    /// # Safety
    /// `words` are the function's arguments, with room for its results, and the function must be
    /// safe to call with them.
    pub(super) unsafe fn call(&self, run: &Run, words: &mut [u64]) {
        // SAFETY: the caller's promise.
        run.enter(0, || unsafe { (self.entry)(words.as_mut_ptr()) });
    }
}

/// How far up in its word a value of this size lies, as it starts at the word's first byte.
pub(super) fn shift_in_word(bytes: usize) -> usize {
    if cfg!(target_endian = "big") {
        (cranelift::WORD_BYTES - bytes) * 8
    } else {
        0
    }
}
