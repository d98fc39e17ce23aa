//! The runtime that an object carries: its heap and its threads, on top of the C library.

use cranelift_codegen::ir::{InstBuilder, types};
use cranelift_module::{FuncId, FuncOrDataId, Linkage, Module};
use cranelift_object::ObjectModule;
use target_lexicon::{Environment, OperatingSystem, Triple};

use super::pool;
use super::writer::{self, Written};
use crate::runtime::ALIGNMENT;

/// What the target's C library offers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    /// With its number for `_SC_NPROCESSORS_ONLN`.
    Posix(u32),
    Windows,
    /// The program supplies the heap and the threads.
    Other,
}

/// What becomes of one of the runtime's functions.
pub(super) enum Service {
    Provided,
    /// What is lost, though the results are right.
    Reduced(&'static str),
    /// What the program must supply it for.
    Hook(&'static str),
    /// What needs it.
    Missing(&'static str),
}

impl System {
    pub(super) fn of(triple: &Triple) -> Self {
        match triple.operating_system {
            OperatingSystem::Linux if triple.environment == Environment::Android => Self::Posix(97),
            OperatingSystem::Linux => Self::Posix(84),
            OperatingSystem::Windows => Self::Windows,
            system if system.is_like_darwin() || system == OperatingSystem::Freebsd => {
                Self::Posix(58)
            }
            _ => Self::Other,
        }
    }

    /// What an object does about a function that its code imports.
    pub(super) fn service(self, name: &str) -> Service {
        match (name, self) {
            ("sylvite_alloc" | "sylvite_free", Self::Other) => Service::Hook("a heap"),
            ("sylvite_parallel_for", Self::Other) => Service::Hook("threads"),
            ("sylvite_parallel_for", Self::Windows) => {
                Service::Reduced("parallel loops run on one thread")
            }
            ("sylvite_cache_load", _) => Service::Reduced("`memoize` keeps nothing"),
            (
                "sylvite_alloc" | "sylvite_free" | "sylvite_parallel_for" | "sylvite_cache_store",
                _,
            ) => Service::Provided,
            ("sylvite_dump", _) => Service::Missing("`debug_to_file`"),
            _ if name.starts_with("sylvite_gpu") => Service::Missing("a GPU schedule"),
            _ if name.starts_with("sylvite_") => Service::Missing("this operation"),
            _ => Service::Provided,
        }
    }

    /// Defines those of the runtime's functions that the object calls.
    pub(super) fn define(self, module: &mut ObjectModule) -> Written {
        if let Some(id) = adopt(module, "sylvite_cache_load")? {
            writer::define(module, id, |writer, _| [writer.int(0)])?;
        }
        if let Some(id) = adopt(module, "sylvite_cache_store")? {
            writer::define(module, id, |_, _| [])?;
        }
        if self == Self::Other {
            return Ok(());
        }
        self.define_heap(module)?;
        match (adopt(module, "sylvite_parallel_for")?, self) {
            (Some(id), Self::Posix(processors)) => pool::define(module, id, processors).map(drop),
            (Some(id), _) => writer::define(module, id, |writer, arguments| {
                pool::run_range(writer, [0, 1, 3, 4].map(|position| arguments[position]));
                []
            })
            .map(drop),
            (None, _) => Ok(()),
        }
    }

    fn define_heap(self, module: &mut ObjectModule) -> Written {
        if let Some(id) = adopt(module, "sylvite_alloc")? {
            writer::define(module, id, |writer, arguments| {
                // A request for nothing may give null, which would read as a failure.
                let (alignment, least, null) = (
                    writer.word(ALIGNMENT as i64),
                    writer.word(1),
                    writer.word(0),
                );
                let bytes = writer.builder.ins().umax(arguments[0], least);
                if self == Self::Windows {
                    return [writer.call_c(
                        "_aligned_malloc",
                        &[bytes, alignment],
                        Some(types::I64),
                    )];
                }
                let block = writer.stack(1);
                let failed = writer.call_c(
                    "posix_memalign",
                    &[block, alignment, bytes],
                    Some(types::I32),
                );
                writer.leave_if(failed, |_| [null]);
                [writer.load(block, 0)]
            })?;
        }
        if let Some(id) = adopt(module, "sylvite_free")? {
            writer::define(module, id, |writer, arguments| {
                writer.call_c(
                    if self == Self::Windows {
                        "_aligned_free"
                    } else {
                        "free"
                    },
                    arguments,
                    None,
                );
                []
            })?;
        }
        Ok(())
    }
}

/// Makes an imported function private to the object, so that several objects can be linked together.
fn adopt(module: &mut ObjectModule, name: &str) -> Written<Option<FuncId>> {
    let Some(FuncOrDataId::Func(id)) = module.get_name(name) else {
        return Ok(None);
    };
    let signature = module
        .declarations()
        .get_function_decl(id)
        .signature
        .clone();
    Ok(Some(module.declare_function(
        name,
        Linkage::Local,
        &signature,
    )?))
}
