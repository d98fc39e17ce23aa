//! Runs kernels on a device, and copies each buffer only to the side where it is stale.
#![allow(unsafe_code)]

mod cuda;
mod mirror;
mod opencl;
mod spare;

use std::cell::RefCell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;

use self::mirror::Mirror;
use self::spare::Recycling;
use super::lock;
use crate::array::Layout;
use crate::suggest::listed;

/// The text says why a device could not do something.
type Attempt<T = ()> = Result<T, String>;

#[derive(Clone, Copy)]
pub(crate) enum Api {
    OpenCl,
    Cuda,
}

/// What OpenCL leaves to each device.
pub(crate) struct Abilities {
    pub name: String,
    pub has_doubles: bool,
    pub has_subnormals: bool,
    pub largest_block: [usize; 3],
    pub most_threads: usize,
}

impl Api {
    /// Gives nothing for CUDA, whose devices are alike in all this.
    pub(crate) fn abilities(self) -> Attempt<Option<&'static Abilities>> {
        match self {
            Self::OpenCl => opencl::abilities().map(Some),
            Self::Cuda => Ok(None),
        }
    }
}

/// The position of the device that `variable` asks for, by its position or a part of its name.
/// The default is the first.
fn choose_device(variable: &str, names: impl FnOnce() -> Attempt<Vec<String>>) -> Attempt<usize> {
    let wanted = std::env::var(variable).unwrap_or_default();
    if wanted.is_empty() {
        return Ok(0);
    }
    let names = names()?;
    let position = match wanted.parse() {
        Ok(position) => Some(position).filter(|&position| position < names.len()),
        Err(_) => names
            .iter()
            .position(|name| name.to_lowercase().contains(&wanted.to_lowercase())),
    };
    position.ok_or_else(|| {
        format!(
            "`{variable}` asks for `{wanted}`, and the devices, from 0, are {}",
            listed(&names)
        )
    })
}

/// The text in a driver's buffer, which ends at a zero.
fn text_in(buffer: &[u8]) -> String {
    let text = buffer.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).trim().to_owned()
}

pub(crate) struct KernelShape {
    pub name: String,
    pub block: [usize; 3],
    pub largest_grid: [i64; 3],
    /// The number of each buffer argument, and whether the kernel writes it.
    pub buffers: Vec<(usize, bool)>,
    /// The size of each scalar argument.
    pub scalar_bytes: Vec<usize>,
}

/// A device with compiled kernels, which does its work in order.
trait Device: Send {
    fn allocate(&self, bytes: usize) -> Attempt<usize>;
    fn free(&self, memory: usize);
    /// # Safety
    /// `host` and `memory` both have `bytes` bytes.
    unsafe fn copy(&self, memory: usize, host: *mut u8, bytes: usize, to_host: bool) -> Attempt;
    /// Waits for all the work so far.
    fn finish(&self) -> Attempt;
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

/// Kernels, numbered in the order in which they were loaded.
#[derive(Default)]
pub(crate) struct Program {
    /// Calls from several threads take turns at each step, since arguments belong to a kernel.
    devices: Vec<Mutex<Recycling>>,
    copy_time: Mutex<Duration>,
    kernels: Vec<Kernel>,
}

struct Kernel {
    shape: KernelShape,
    device: usize,
    /// Among the kernels of its device.
    position: usize,
}

/// Devices are numbered in the order of loading too.
pub(crate) enum Failure {
    Device {
        device: usize,
        cause: String,
    },
    /// Too many blocks along one axis.
    Grid {
        kernel: usize,
        axis: usize,
        blocks: i64,
    },
}

/// One call of a pipeline.
struct Call {
    program: Arc<Program>,
    /// The caller's.
    arrays: Vec<Layout>,
    mirrors: FxHashMap<usize, Mirror>,
    failure: Option<Failure>,
}

thread_local! {
    /// Lowering keeps launches and transfers out of parallel loops, so they are on the caller's thread.
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

impl Program {
    /// Adds a device, with the `kernels` of `source`.
    pub(crate) fn load(&mut self, api: Api, source: &str, kernels: Vec<KernelShape>) -> Attempt {
        let names: Vec<_> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        let device = self.devices.len();
        let loaded: Box<dyn Device> = match api {
            Api::OpenCl => Box::new(opencl::OpenCl::load(source, &names)?),
            Api::Cuda => Box::new(cuda::Cuda::load(source, &names)?),
        };
        self.devices.push(Mutex::new(Recycling::new(loaded)));
        let kernel = |(position, shape)| Kernel {
            shape,
            device,
            position,
        };
        self.kernels
            .extend(kernels.into_iter().enumerate().map(kernel));
        Ok(())
    }

    /// Lets `work` run the compiled code that launches these kernels, on `arrays`.
    pub(crate) fn run(
        self: &Arc<Self>,
        arrays: Vec<Layout>,
        work: impl FnOnce(),
    ) -> Result<(), Failure> {
        let outer = CALL.replace(Some(Call {
            program: Arc::clone(self),
            arrays,
            mirrors: FxHashMap::default(),
            failure: None,
        }));
        work();
        self.devices
            .iter()
            .for_each(|device| lock(device).end_call());
        CALL.replace(outer)
            .and_then(|call| call.failure)
            .map_or(Ok(()), Err)
    }

    /// How long all calls so far have spent on copying.
    pub(crate) fn copy_time(&self) -> Duration {
        *lock(&self.copy_time)
    }

    fn on<T>(
        &self,
        device: usize,
        work: impl FnOnce(&mut Recycling) -> Attempt<T>,
    ) -> Result<T, Failure> {
        work(&mut lock(&self.devices[device])).map_err(|cause| Failure::Device { device, cause })
    }
}

impl Call {
    fn launch(&mut self, number: usize, words: &[i64]) -> Result<(), Failure> {
        let Kernel {
            shape,
            device,
            position,
        } = &self.program.kernels[number];
        let (grid, scalars) = words.split_at(3);
        if grid.iter().any(|&blocks| blocks < 1) {
            return Ok(());
        }
        if let Some(axis) = (0..3).find(|&axis| grid[axis] > shape.largest_grid[axis]) {
            return Err(Failure::Grid {
                kernel: number,
                axis,
                blocks: grid[axis],
            });
        }
        let mut arguments = Vec::new();
        for &(buffer, is_written) in &shape.buffers {
            let mirror = self
                .mirrors
                .get_mut(&buffer)
                .ok_or_else(|| Failure::Device {
                    device: *device,
                    cause: "a kernel uses an unknown buffer".to_owned(),
                })?;
            arguments.push(mirror.send(&self.program, *device)?.to_ne_bytes().to_vec());
            if is_written {
                mirror.written_by(Some(*device));
            }
        }
        for (&word, &bytes) in scalars.iter().zip(&shape.scalar_bytes) {
            arguments.push(if bytes == 4 {
                (word as u32).to_ne_bytes().to_vec()
            } else {
                word.to_ne_bytes().to_vec()
            });
        }
        let grid = [0, 1, 2].map(|axis| grid[axis] as usize);
        self.program.on(*device, |Recycling { device, .. }| {
            device.launch(*position, grid, shape.block, &arguments)
        })
    }
}

/// Does nothing once the run has failed, and fails the run if `work` does.
///
/// # Safety
/// `status` points to the status words of the call on this thread.
unsafe fn step(status: *mut i64, work: impl FnOnce(&mut Call) -> Result<(), Failure>) {
    CALL.with_borrow_mut(|call| {
        // SAFETY: the caller's promise; no other thread runs the pipeline during a step.
        let status = unsafe { std::slice::from_raw_parts_mut(status, 2) };
        let Some(call) = call.as_mut().filter(|_| status[0] == 0) else {
            return;
        };
        if let Err(failure) = work(call) {
            call.failure = Some(failure);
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
    let share = |call: &mut Call| {
        // SAFETY: compiled code shares a caller's array or a block of its own, until it releases that.
        let mirror =
            unsafe { Mirror::new(host, bytes, has_contents != 0, &call.arrays, &call.program) };
        call.mirrors.insert(number, mirror);
        Ok(())
    };
    // SAFETY: compiled code passes its own status words, here and below.
    unsafe { step(status, share) }
}

pub(super) unsafe extern "C" fn sylvite_gpu_to_host(status: *mut i64, number: usize) {
    let fetch = |call: &mut Call| {
        let mirror = call.mirrors.get_mut(&number);
        mirror.map_or(Ok(()), |mirror| mirror.fetch(&call.program))
    };
    // SAFETY: as above.
    unsafe { step(status, fetch) }
}

pub(super) unsafe extern "C" fn sylvite_gpu_host_wrote(status: *mut i64, number: usize) {
    let mark = |call: &mut Call| {
        call.mirrors
            .entry(number)
            .and_modify(|mirror| mirror.written_by(None));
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
    let launch = |call: &mut Call| {
        // SAFETY: compiled code passes three words for the grid, and one for each of the kernel's scalars.
        let words = unsafe {
            std::slice::from_raw_parts(
                words,
                3 + call.program.kernels[number].shape.scalar_bytes.len(),
            )
        };
        call.launch(number, words)
    };
    // SAFETY: as above.
    unsafe { step(status, launch) }
}

pub(super) extern "C" fn sylvite_gpu_release(_status: *mut i64, number: usize) {
    CALL.with_borrow_mut(|call| {
        if let Some(call) = call
            && let Some(mirror) = call.mirrors.remove(&number)
        {
            mirror.release(&call.program);
        }
    });
}
