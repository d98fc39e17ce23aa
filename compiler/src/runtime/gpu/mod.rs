//! Runs kernels on a device, and copies each buffer only to the side where it is stale.
#![allow(unsafe_code)]

mod cuda;
mod opencl;

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::lock;

/// The text says why a device could not do something.
type Attempt<T = ()> = Result<T, String>;

#[derive(Clone, Copy)]
pub(crate) enum Api {
    OpenCl,
    Cuda,
}

pub(crate) struct KernelShape {
    pub name: String,
    pub block: [usize; 3],
    /// The number of each buffer argument, and whether the kernel writes it.
    pub buffers: Vec<(usize, bool)>,
    /// The size of each scalar argument.
    pub scalar_bytes: Vec<usize>,
}

/// A device with compiled kernels. A copy to the host waits for the kernels before it.
trait Device: Send {
    fn allocate(&self, bytes: usize) -> Attempt<usize>;
    fn free(&self, memory: usize);
    /// # Safety
    /// `host` and `memory` both have `bytes` bytes.
    unsafe fn copy(&self, memory: usize, host: *mut u8, bytes: usize, to_host: bool) -> Attempt;
    /// Each argument is its bytes.
    fn launch(
        &self,
        kernel: usize,
        grid: [usize; 3],
        block: [usize; 3],
        arguments: &[Vec<u8>],
    ) -> Attempt;
}

/// Declares a structure of functions that are looked up in a shared library.
macro_rules! bindings {
    ($name:ident { $($function:ident($($parameter:ty),*) -> $result:ty;)* }) => {
        #[allow(non_snake_case)]
        struct $name {
            $($function: unsafe extern "system" fn($($parameter),*) -> $result,)*
        }

        impl $name {
            /// The library stays loaded, since drivers leave threads of their own running.
            fn open(variable: &str, default: &str) -> Attempt<Self> {
                let path = std::env::var(variable).unwrap_or_else(|_| default.to_owned());
                // SAFETY: the file is the driver that the user has installed or named.
                let library = unsafe { libloading::Library::new(&path) }.map_err(|_| format!("its library `{path}` cannot be loaded"))?;
                let library = std::mem::ManuallyDrop::new(library);
                Ok(Self {$(
                    // SAFETY: each signature is the one in the API's specification.
                    $function: *unsafe { library.get(stringify!($function)) }
                        .map_err(|_| format!("`{path}` has no function `{}`", stringify!($function)))?,
                )*})
            }
        }
    };
}
use bindings;

struct Loaded {
    /// Calls from several threads take turns at each step, since arguments belong to a kernel.
    device: Mutex<Box<dyn Device>>,
    kernels: Vec<KernelShape>,
}

pub(crate) struct Program(Arc<Loaded>);

/// A buffer of the host, and its copy on the device.
struct Mirror {
    host: *mut u8,
    bytes: usize,
    memory: Option<usize>,
    is_host_stale: bool,
    is_device_stale: bool,
}

/// One call of a pipeline.
struct Session {
    loaded: Arc<Loaded>,
    mirrors: FxHashMap<usize, Mirror>,
    error: Option<String>,
}

thread_local! {
    /// Lowering keeps launches and transfers out of parallel loops, so they are on the caller's thread.
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

impl Program {
    pub(crate) fn load(api: Api, source: &str, kernels: Vec<KernelShape>) -> Attempt<Self> {
        let names: Vec<_> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        let device: Box<dyn Device> = match api {
            Api::OpenCl => Box::new(opencl::OpenCl::load(source, &names)?),
            Api::Cuda => Box::new(cuda::Cuda::load(source, &names)?),
        };
        Ok(Self(Arc::new(Loaded {
            device: Mutex::new(device),
            kernels,
        })))
    }

    /// Lets `call` run the compiled code that launches these kernels.
    pub(crate) fn run(&self, call: impl FnOnce()) -> Attempt {
        let outer = SESSION.replace(Some(Session {
            loaded: self.0.clone(),
            mirrors: FxHashMap::default(),
            error: None,
        }));
        call();
        SESSION
            .replace(outer)
            .and_then(|session| session.error)
            .map_or(Ok(()), Err)
    }
}

impl Session {
    /// Brings a buffer's copy on the device up to date.
    fn on_device(&mut self, number: usize) -> Attempt<usize> {
        let (device, mirror) = (
            lock(&self.loaded.device),
            self.mirrors
                .get_mut(&number)
                .ok_or("a kernel uses an unknown buffer")?,
        );
        // Whole words, as narrow elements may be read and written as such.
        let memory = mirror.memory.map_or_else(
            || device.allocate(mirror.bytes.max(1).next_multiple_of(4)),
            Ok,
        )?;
        mirror.memory = Some(memory);
        if std::mem::take(&mut mirror.is_device_stale) && mirror.bytes > 0 {
            // SAFETY: compiled code gave the size of the host's memory, and the copy is as large.
            unsafe { device.copy(memory, mirror.host, mirror.bytes, false) }?;
        }
        Ok(memory)
    }

    fn fetch(&mut self, number: usize) -> Attempt {
        let Some(mirror) = self.mirrors.get_mut(&number) else {
            return Ok(());
        };
        match mirror
            .memory
            .filter(|_| std::mem::take(&mut mirror.is_host_stale) && mirror.bytes > 0)
        {
            // SAFETY: as above, and only buffers that the pipeline may write become stale on the host.
            Some(memory) => unsafe {
                lock(&self.loaded.device).copy(memory, mirror.host, mirror.bytes, true)
            },
            None => Ok(()),
        }
    }

    fn launch(&mut self, number: usize, words: &[i64]) -> Attempt {
        let loaded = self.loaded.clone();
        let (kernel, (grid, scalars)) = (&loaded.kernels[number], words.split_at(3));
        if grid.iter().any(|&blocks| blocks < 1) {
            return Ok(());
        }
        let mut arguments = Vec::new();
        for &(buffer, is_written) in &kernel.buffers {
            arguments.push(self.on_device(buffer)?.to_ne_bytes().to_vec());
            self.mirrors
                .entry(buffer)
                .and_modify(|mirror| mirror.is_host_stale |= is_written);
        }
        for (&word, &bytes) in scalars.iter().zip(&kernel.scalar_bytes) {
            arguments.push(if bytes == 4 {
                (word as u32).to_ne_bytes().to_vec()
            } else {
                word.to_ne_bytes().to_vec()
            });
        }
        lock(&loaded.device).launch(
            number,
            [0, 1, 2].map(|axis| grid[axis] as usize),
            kernel.block,
            &arguments,
        )
    }
}

/// Does nothing once the run has failed, and fails the run if `work` does.
///
/// # Safety
/// `status` points to the status words of the call on this thread.
unsafe fn step(status: *mut i64, work: impl FnOnce(&mut Session) -> Attempt) {
    SESSION.with_borrow_mut(|session| {
        // SAFETY: the caller's promise; no other thread runs the pipeline during a step.
        let status = unsafe { std::slice::from_raw_parts_mut(status, 2) };
        let Some(session) = session.as_mut().filter(|_| status[0] == 0) else {
            return;
        };
        if let Err(cause) = work(session) {
            session.error = Some(cause);
            status.copy_from_slice(&[1, -1]);
        }
    });
}

pub(super) unsafe extern "C" fn sylvite_gpu_share(
    status: *mut i64,
    number: usize,
    host: *mut u8,
    bytes: usize,
    has_contents: i32,
) {
    let mirror = Mirror {
        host,
        bytes,
        memory: None,
        is_host_stale: false,
        is_device_stale: has_contents != 0,
    };
    // SAFETY: compiled code passes its own status words, here and below.
    unsafe {
        step(status, |session| {
            session.mirrors.insert(number, mirror);
            Ok(())
        })
    }
}

pub(super) unsafe extern "C" fn sylvite_gpu_to_host(status: *mut i64, number: usize) {
    // SAFETY: as above.
    unsafe { step(status, |session| session.fetch(number)) }
}

pub(super) unsafe extern "C" fn sylvite_gpu_host_wrote(status: *mut i64, number: usize) {
    let mark = |session: &mut Session| {
        session
            .mirrors
            .entry(number)
            .and_modify(|mirror| mirror.is_device_stale = true);
        Ok(())
    };
    // SAFETY: as above.
    unsafe { step(status, mark) }
}

pub(super) unsafe extern "C" fn sylvite_gpu_launch(
    status: *mut i64,
    number: usize,
    words: *const i64,
) {
    let launch = |session: &mut Session| {
        // SAFETY: compiled code passes three words for the grid, and one for each of the kernel's scalars.
        let words = unsafe {
            std::slice::from_raw_parts(words, 3 + session.loaded.kernels[number].scalar_bytes.len())
        };
        session.launch(number, words)
    };
    // SAFETY: as above.
    unsafe { step(status, launch) }
}

pub(super) extern "C" fn sylvite_gpu_release(_status: *mut i64, number: usize) {
    SESSION.with_borrow_mut(|session| {
        if let Some(session) = session
            && let Some(memory) = session
                .mirrors
                .remove(&number)
                .and_then(|mirror| mirror.memory)
        {
            lock(&session.loaded.device).free(memory);
        }
    });
}
