//! Compiles into this process's memory.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Mutex;

use cranelift_jit::{JITBuilder, JITModule};
use sylvite_verifier::diag::Diagnostic;

use super::cranelift::{self, Compiled, EXTERN_PREFIX, Home, Symbols};
use super::diagnostics::{NoBackEnd, UnresolvedFunction};
use super::{Prepared, Result, Unsupported};
use crate::ir::Op;
use crate::runtime;
use crate::timing::timed;

/// Takes the address of some words. It must be called inside [`runtime::Run::enter`].
pub(super) type Entry = unsafe extern "C" fn(*mut u64);

/// Machine code with one entry point. Dropping it frees the code.
pub(super) struct Code {
    /// The lock only lets threads share what none of them touches.
    _memory: Mutex<Memory>,
    pub entry: Entry,
    /// Of a program: the ops that a fault can name, by number.
    pub sites: Vec<Op>,
    /// Of a program: the addresses of each op's instructions, and after those of its function's.
    addresses: Vec<(Range<usize>, Op)>,
}

struct Memory(Option<JITModule>);

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: whoever calls the entry keeps the `Code` meanwhile.
            unsafe { module.free_memory() }
        }
    }
}

/// A function of the runtime, or else of a library that the process has loaded.
pub(super) fn ambient_function(name: &str) -> Option<*const u8> {
    runtime::lookup(name).or_else(|| {
        let process = cfg_select! {
            unix => libloading::os::unix::Library::this(),
            _ => libloading::os::windows::Library::open_already_loaded("ucrtbase.dll").ok()?,
        };
        // SAFETY: the symbol is read only as an address.
        unsafe { process.get::<*const u8>(name.as_bytes()) }
            .ok()
            .map(|symbol| *symbol)
    })
}

impl Code {
    /// `find_extern` gives the functions that the IR declares. Those that the compiler itself calls
    /// are out of its reach, whatever their names.
    pub(super) fn new(
        prepared: &Prepared,
        function: Op,
        find_extern: impl Fn(&str) -> Option<*const u8> + Clone + Send + 'static,
    ) -> Result<Self> {
        let ir = prepared.ir();
        let target = &prepared.target;
        let isa = cranelift::isa(target, false).filter(|_| target.runs_here());
        let isa = isa.ok_or_else(|| {
            Diagnostic::from(NoBackEnd {
                at: ir.span(function),
                target: target.to_string(),
            })
        })?;
        let resolve = move |name: &str| match name.strip_prefix(EXTERN_PREFIX) {
            Some(name) => find_extern(name),
            None => ambient_function(name),
        };
        let mut builder =
            JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names());
        builder.symbol_lookup_fn(Box::new(resolve.clone()));
        let mut memory = Memory(None);
        let module = memory.0.insert(JITModule::new(builder));

        let mut symbols = Symbols::new(module, prepared, Home::Jit);
        let translated = timed("select instructions", || {
            let entry = match prepared.is_program {
                true => symbols.entry(function, 0)?,
                false => symbols.function(function)?,
            };
            Ok((entry, symbols.translate()?))
        });
        let (entry, units) = translated.map_err(|refusal: Unsupported| refusal.diagnostic(ir))?;
        if let Some((name, user)) = symbols
            .imports
            .iter()
            .find(|(name, _)| resolve(name).is_none())
        {
            let name = name.strip_prefix(EXTERN_PREFIX).unwrap_or(name).to_owned();
            return Err(Box::new(
                UnresolvedFunction {
                    at: ir.span(*user),
                    name,
                }
                .into(),
            ));
        }
        let sites = std::mem::take(&mut symbols.sites);
        let functions = timed("generate code", || cranelift::compile(units, &*isa, false))
            .map_err(|unsupported| unsupported.diagnostic(ir))?;
        let linked = timed("link", || {
            cranelift::define(module, &functions).and_then(|()| Ok(module.finalize_definitions()?))
        });
        linked.map_err(|cause| {
            Unsupported::new(function, format!("this function ({cause})")).diagnostic(ir)
        })?;
        let entry = module.get_finalized_function(entry);
        let located = functions.iter().filter(|_| prepared.is_program);
        let addresses = located
            .flat_map(|it| addresses(it, module, &sites))
            .collect();
        Ok(Self {
            _memory: Mutex::new(memory),
            // SAFETY: both kinds of entry have this signature.
            entry: unsafe { std::mem::transmute::<*const u8, Entry>(entry) },
            sites,
            addresses,
        })
    }

    /// The op, or else the function, that has an instruction at this address.
    pub(super) fn op_at(&self, address: usize) -> Option<Op> {
        let found = self
            .addresses
            .iter()
            .find(|(range, _)| range.contains(&address));
        found.map(|&(_, op)| op)
    }
}

fn addresses(function: &Compiled, module: &JITModule, sites: &[Op]) -> Vec<(Range<usize>, Op)> {
    let start = module.get_finalized_function(function.id).addr();
    let ops = function
        .sites
        .iter()
        .map(|(offsets, site)| (offsets.clone(), sites[*site]));
    ops.chain([(0..function.bytes.len(), function.op)])
        .map(|(offsets, op)| (start + offsets.start..start + offsets.end, op))
        .collect()
}
