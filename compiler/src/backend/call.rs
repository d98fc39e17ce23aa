//! Calls a compiled pipeline.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::c::Library;
use super::jit::{Code, Externs, shift_in_word};
use super::{Prepared, Result};
use crate::Target;
use crate::invocation::Arguments;
use crate::lower::Lowered;
use crate::lower::abi::{AbiArgument, STATUS_WORDS};
use crate::lower::checks::Check;
use crate::runtime::{Cache, DEFAULT_CACHE_BYTES, Heap, Run};

/// A pipeline as machine code, which several threads may call at once.
pub(crate) struct Executable {
    code: Loaded,
    arguments: Vec<AbiArgument>,
    checks: Vec<Check>,
    heap: Arc<Heap>,
    cache: Cache,
    pub profile: Option<crate::runtime::Profile>,
    /// The kernels that the code launches.
    pub offload: Option<super::gpu::Offload>,
}

impl Drop for Executable {
    fn drop(&mut self) {
        let report = self.heap.report();
        let is_sound = report.live_blocks == 0 && report.bad_frees == 0;
        assert!(
            is_sound || !self.heap.is_guarded,
            "the pipeline misused its heap: {report:?}"
        );
    }
}

enum Loaded {
    Jit(Box<Code>),
    C(Library),
}

impl Executable {
    /// Each of `externs` must be a C function of the type that the pipeline declares for it.
    pub(crate) fn new(lowered: Lowered, target: &Target, externs: &Externs) -> Result<Self> {
        let prepared = Prepared::pipeline(lowered.module, &lowered.function, target);
        let function = prepared
            .ir()
            .symbol(&lowered.function)
            .expect("lowering names its function");
        let code = Code::new(&prepared, function, externs)?;
        Ok(Self::with(
            Loaded::Jit(code.into()),
            lowered.arguments,
            lowered.checks,
        ))
    }

    /// The same, through the system's C compiler.
    pub(crate) fn from_c(lowered: Lowered, target: &Target, externs: &Externs) -> Result<Self> {
        let library = Library::new(&lowered, target, externs)?;
        Ok(Self::with(
            Loaded::C(library),
            lowered.arguments,
            lowered.checks,
        ))
    }

    fn with(code: Loaded, arguments: Vec<AbiArgument>, checks: Vec<Check>) -> Self {
        Self {
            heap: match &code {
                Loaded::Jit(_) => Heap::from_environment().into(),
                Loaded::C(library) => library.heap.clone(),
            },
            code,
            arguments,
            checks,
            cache: Cache::new(DEFAULT_CACHE_BYTES),
            profile: None,
            offload: None,
        }
    }

    /// Runs the pipeline, and gives the diagnostic of the first check that fails.
    /// `supplied` was made for this pipeline, so it has the declared types and ranks.
    pub(crate) fn call(&self, supplied: &mut Arguments<'_>, threads: usize) -> Result<()> {
        let mut status = [0u64; STATUS_WORDS];
        let mut words = vec![
            status.as_mut_ptr().expose_provenance() as u64,
            STATUS_WORDS as u64,
        ];
        // What does not fit an `index` is too large for the entry checks too.
        let index = |number: usize| number.min(isize::MAX as usize) as u64;
        for &argument in &self.arguments {
            match argument {
                // Nothing asks for the length of a buffer's memref.
                AbiArgument::Data(id) => {
                    words.extend([supplied.layout(id).data().expose_provenance() as u64, 0])
                }
                AbiArgument::Extent(id, dimension) => {
                    words.push(index(supplied.extents(id)[dimension]))
                }
                AbiArgument::Stride(id, dimension) => {
                    words.push(index(supplied.layout(id).strides()[dimension]))
                }
                AbiArgument::Param(id) => words.push(
                    supplied.param(id).bits() << shift_in_word(supplied.param(id).ty().bytes()),
                ),
            }
        }
        let arrays = self.arguments.iter().filter_map(|argument| match argument {
            AbiArgument::Data(id) if self.offload.is_some() => Some(supplied.layout(*id).clone()),
            _ => None,
        });
        let arrays = arrays.collect();
        let mut run = Run::new(&self.heap, &self.cache, threads);
        run.profile = self.profile.as_ref();
        // SAFETY: the words follow the ABI. Each buffer holds the elements that its extents and
        // strides name, and the function checks on entry that it needs no others.
        let mut call = || unsafe {
            match &self.code {
                Loaded::Jit(code) => code.call(&run, &mut words),
                Loaded::C(library) => library.call(&words, threads),
            }
        };
        match &self.offload {
            Some(offload) => offload
                .program
                .run(arrays, call)
                .map_err(|failure| Box::new(offload.failure(failure)))?,
            None => call(),
        }
        if status[0] == 0 {
            return Ok(());
        }
        let diagnostic = self.checks[status[1] as usize].diagnostic(&status[2..]);
        Err(Box::new(
            run.take_dump_error()
                .into_iter()
                .fold(diagnostic, |diagnostic, cause| diagnostic.with_help(cause)),
        ))
    }
}
