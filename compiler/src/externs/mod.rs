//! The C functions that `extern` declarations name: where they come from, and how to call them.
#![allow(unsafe_code)]

mod call;
pub(crate) mod diagnostics;
mod types;

use std::ffi::c_void;
use std::path::Path;
use std::sync::Arc;

use libloading::Library;
use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Reported, Sink};

use self::diagnostics::{ExternSignature, NoSuchSymbol};
pub use self::types::{ExternFunction, Passable};
use crate::abi::{Extern, FunctionType};

/// The library that has C's functions, those of mathematics included.
const C_LIBRARY: &str = cfg_select! {
    windows => "ucrtbase.dll",
    target_vendor = "apple" => "libSystem.dylib",
    target_env = "gnu" => "libm.so.6",
    target_os = "freebsd" => "libm.so.5",
    _ => "libm.so",
};

/// Where extern functions may come from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Externs {
    registered: FxHashMap<String, (usize, FunctionType)>,
    /// Searched in order. Their signatures are taken on trust, so only the command line has any.
    libraries: Vec<Arc<Library>>,
}

/// The functions that one pipeline calls, each of the type that it declares.
#[derive(Clone, Default)]
pub(crate) struct Linked {
    addresses: FxHashMap<String, usize>,
    /// Keeps the addresses valid.
    _libraries: Vec<Arc<Library>>,
}

impl Externs {
    pub(crate) fn register(&mut self, name: &str, function: impl ExternFunction) {
        self.registered.insert(name.to_owned(), function.describe());
    }

    pub(crate) fn load(&mut self, path: &Path) -> Result<(), String> {
        // SAFETY: the user has asked to run this library's code.
        let library = unsafe { Library::new(path) };
        let reason = |error: libloading::Error| {
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
        };
        self.libraries.push(library.map_err(reason)?.into());
        Ok(())
    }

    /// Adds the C library, as a linker would. Without one, its functions are reported as missing.
    pub(crate) fn load_c_library(&mut self) {
        self.load(Path::new(C_LIBRARY)).ok();
    }

    pub(crate) fn link(&self, wanted: &[Extern], sink: &mut Sink) -> Result<Linked, Reported> {
        let found = wanted
            .iter()
            .map(|it| Ok((it.name.clone(), self.find(it, sink)?)));
        let found: Vec<_> = found.collect();
        Ok(Linked {
            addresses: found.into_iter().collect::<Result<_, _>>()?,
            _libraries: self.libraries.clone(),
        })
    }

    fn find(&self, wanted: &Extern, sink: &mut Sink) -> Result<usize, Reported> {
        let exported = |library: &Arc<Library>| {
            // SAFETY: the symbol is read only as an address.
            let symbol = unsafe { library.get::<*const c_void>(wanted.name.as_bytes()) };
            Some(symbol.ok()?.expose_provenance())
        };
        let at = wanted.span;
        let name = wanted.name.clone();
        match self.registered.get(&name) {
            Some((address, given)) if *given == wanted.ty => Ok(*address),
            Some((_, given)) => Err(sink.report(ExternSignature {
                at,
                name,
                wanted: wanted.ty.to_string(),
                given: given.to_string(),
            })),
            None => {
                let address = self.libraries.iter().find_map(exported);
                address.ok_or_else(|| sink.report(NoSuchSymbol { at, name }))
            }
        }
    }
}

impl Linked {
    pub(crate) fn address(&self, name: &str) -> Option<*const u8> {
        let &address = self.addresses.get(name)?;
        Some(std::ptr::with_exposed_provenance(address))
    }
}
