//! Calls a compiled pipeline.
#![allow(unsafe_code)]

use super::entry::Callable;
use super::gpu::Offload;
use super::jit::{Code, Entry};
use super::{Result, c, settings, stack};
use crate::abi::{CACHE_BYTES, Check, Descriptor, ENTRY, Interface, Lowered, status};
use crate::array::{Layout, Point};
use crate::externs::Linked;
use crate::runtime::{Cache, Heap, HeapTest, Profile, Run};
use crate::scalar::Scalar;
use crate::target::Target;

/// A pipeline as machine code, which several threads may call at once.
pub(crate) struct Executable {
    entry: Entry,
    /// Keeps `entry` and the extern functions in memory.
    _code: Box<dyn Send + Sync>,
    interface: Interface,
    checks: Vec<Check>,
    stack_bytes: usize,
    heap: Heap,
    cache: Cache,
    pub profile: Option<Profile>,
    /// The kernels that the code launches.
    pub offload: Option<Offload>,
}

impl Drop for Executable {
    fn drop(&mut self) {
        let report = self.heap.report();
        let is_sound = report.live_blocks == 0 && report.bad_frees == 0;
        assert!(
            is_sound || !self.heap.test.is_guarded,
            "the pipeline misused its heap: {report:?}"
        );
    }
}

impl Executable {
    pub(crate) fn new(lowered: Lowered, target: &Target, externs: &Linked) -> Result<Self> {
        let mut settings = settings(target, true);
        settings.isolates_cold_code = true;
        let callable = Callable::new(lowered, target, &settings, stack::JIT_BUDGET);
        let entry = callable
            .prepared
            .ir()
            .symbol(ENTRY)
            .expect("a callable has one");
        let linked = externs.clone();
        let code = Code::new(&callable.prepared, entry, move |name| linked.address(name))?;
        Ok(Self::with(code.entry, code, callable))
    }

    /// The same, through the system's C compiler.
    pub(crate) fn from_c(lowered: Lowered, target: &Target, externs: &Linked) -> Result<Self> {
        let callable = Callable::new(lowered, target, &c::settings(target), stack::JIT_BUDGET);
        let (entry, library) = c::load(&callable, externs)?;
        Ok(Self::with(entry, (library, externs.clone()), callable))
    }

    fn with(entry: Entry, code: impl Send + Sync + 'static, callable: Callable) -> Self {
        Self {
            entry,
            _code: Box::new(code),
            interface: callable.interface,
            checks: callable.checks,
            stack_bytes: callable.stack_bytes as usize + stack::MARGIN,
            heap: Heap::default(),
            cache: Cache::new(CACHE_BYTES),
            profile: None,
            offload: None,
        }
    }

    pub(crate) fn test_heap(&mut self, test: HeapTest) {
        self.heap = Heap::new(test);
    }

    /// Runs the pipeline, and gives the diagnostic of the first check that fails. The arguments are
    /// in the order of the [`Interface`], and each output is borrowed mutably by the caller.
    pub(crate) fn call(&self, arrays: &[&Layout], params: &[Scalar], threads: usize) -> Result<()> {
        let declared = self.interface.arrays.iter().map(|it| (it.element, it.rank));
        assert!(declared.eq(arrays.iter().map(|it| (it.ty(), it.extents().len()))));
        let declared = self.interface.params.iter().map(|param| param.ty);
        assert!(declared.eq(params.iter().map(|param| param.ty())));

        let describe = |layout: &&Layout| Descriptor::of(layout, &Point::default());
        let descriptors: Vec<_> = arrays.iter().map(describe).collect();
        let address =
            |descriptor: &Descriptor| std::ptr::from_ref(descriptor).expose_provenance() as u64;
        let mut words = Vec::with_capacity(self.interface.call_words());
        words.extend([0; status::STATUS_WORDS]);
        words.extend(descriptors.iter().map(address));
        words.extend(params.iter().map(|param| param.bits()));

        let mut run = Run::new(&self.heap, &self.cache, threads);
        run.profile = self.profile.as_ref();
        // SAFETY: the words follow the ABI. Each array holds the elements that its extents and
        // strides name, and the function checks on entry that it needs no others.
        let enter = || run.enter(0, || unsafe { (self.entry)(words.as_mut_ptr()) });
        let call = || stacker::maybe_grow(self.stack_bytes, self.stack_bytes, enter);
        match &self.offload {
            Some(offload) => offload
                .program
                .run(arrays.iter().copied().cloned().collect(), call)
                .map_err(|failure| Box::new(offload.failure(failure)))?,
            None => call(),
        }
        if words[status::FAILED] == 0 {
            return Ok(());
        }
        let check = &self.checks[words[status::CHECK] as usize];
        let diagnostic = check.diagnostic(&words[status::VALUES..]);
        let causes = run.take_dump_error().into_iter();
        Err(Box::new(causes.fold(diagnostic, |diagnostic, cause| {
            diagnostic.with_help(cause)
        })))
    }
}
