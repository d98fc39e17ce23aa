//! OpenCL 1.2, through its loader. Handles are pointer-sized.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, OnceLock};

use super::{Abilities, Attempt, Device, bindings, choose_device, text_in};

const LIBRARY: &str = cfg_select! {
    windows => "OpenCL.dll",
    target_os = "macos" => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
    _ => "libOpenCL.so.1",
};
const DEVICE_TYPE_GPU: u64 = 1 << 2;
const DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
const DEVICE_MAX_WORK_ITEM_SIZES: u32 = 0x1005;
const DEVICE_NAME: u32 = 0x102b;
const DEVICE_SINGLE_FP_CONFIG: u32 = 0x101b;
const DEVICE_DOUBLE_FP_CONFIG: u32 = 0x1032;
const FP_DENORM: u64 = 1;
const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const MEM_READ_WRITE: u64 = 1;
const BLOCKING: u32 = 1;

bindings! {
    Functions {
        clGetPlatformIDs(u32, *mut usize, *mut u32) -> i32;
        clGetDeviceIDs(usize, u64, u32, *mut usize, *mut u32) -> i32;
        clGetDeviceInfo(usize, u32, usize, *mut u8, *mut usize) -> i32;
        clCreateContext(*const isize, u32, *const usize, usize, usize, *mut i32) -> usize;
        clCreateCommandQueue(usize, usize, u64, *mut i32) -> usize;
        clCreateProgramWithSource(usize, u32, *const *const u8, *const usize, *mut i32) -> usize;
        clBuildProgram(usize, u32, *const usize, *const c_char, usize, usize) -> i32;
        clGetProgramBuildInfo(usize, usize, u32, usize, *mut u8, *mut usize) -> i32;
        clCreateKernel(usize, *const c_char, *mut i32) -> usize;
        clSetKernelArg(usize, u32, usize, *const u8) -> i32;
        clCreateBuffer(usize, u64, usize, *mut u8, *mut i32) -> usize;
        clEnqueueReadBuffer(usize, usize, u32, usize, usize, *mut u8, u32, *const usize, *mut usize) -> i32;
        clEnqueueWriteBuffer(usize, usize, u32, usize, usize, *mut u8, u32, *const usize, *mut usize) -> i32;
        clEnqueueNDRangeKernel(usize, usize, u32, *const usize, *const usize, *const usize, u32, *const usize, *mut usize) -> i32;
        clFinish(usize) -> i32;
        clReleaseMemObject(usize) -> i32;
        clReleaseKernel(usize) -> i32;
        clReleaseProgram(usize) -> i32;
    }
}

/// One device, shared by every pipeline in the process.
struct Context {
    api: Functions,
    device: usize,
    context: usize,
    queue: usize,
    abilities: Abilities,
    /// Some drivers cannot compile on two threads at once.
    compiler: Mutex<()>,
}

fn check(action: &str, code: i32) -> Attempt {
    let reason = match code {
        0 => return Ok(()),
        -2 => "the device is not available (CL_DEVICE_NOT_AVAILABLE)",
        -3 => "the driver has no compiler (CL_COMPILER_NOT_AVAILABLE)",
        -4 => "the device is out of memory (CL_MEM_OBJECT_ALLOCATION_FAILURE)",
        -5 => "the device is out of registers or memory (CL_OUT_OF_RESOURCES)",
        -6 => "the host is out of memory (CL_OUT_OF_HOST_MEMORY)",
        -54 => "a block has too many threads for this kernel (CL_INVALID_WORK_GROUP_SIZE)",
        -55 => "a block is too long along one axis (CL_INVALID_WORK_ITEM_SIZE)",
        -61 => "the device takes no buffer of that size (CL_INVALID_BUFFER_SIZE)",
        -63 => "the grid is too large (CL_INVALID_GLOBAL_WORK_SIZE)",
        _ => return Err(format!("{action} failed with OpenCL's error {code}")),
    };
    Err(format!("{action} failed: {reason}"))
}

/// Calls a function that gives a handle, and its error through a pointer.
fn create(action: &str, call: impl FnOnce(*mut i32) -> usize) -> Attempt<usize> {
    let mut code = 0;
    let handle = call(&raw mut code);
    check(action, code).map(|()| handle)
}

pub(super) fn abilities() -> Attempt<&'static Abilities> {
    Ok(&Context::shared()?.abilities)
}

impl Functions {
    /// Those of every platform, GPUs first.
    fn devices(&self) -> Vec<usize> {
        const MOST: usize = 64;
        let list = |fill: &dyn Fn(*mut usize, *mut u32) -> i32| {
            let mut handles = [0; MOST];
            let mut count = 0;
            fill(handles.as_mut_ptr(), &raw mut count);
            handles.into_iter().take(count as usize)
        };
        // SAFETY: each call gets places of the sizes that it is told, and handles from the call before.
        let mut devices: Vec<_> = unsafe {
            list(&|platforms, count| (self.clGetPlatformIDs)(MOST as u32, platforms, count))
                .flat_map(|platform| {
                    list(&|devices, count| {
                        (self.clGetDeviceIDs)(
                            platform,
                            DEVICE_TYPE_ALL,
                            MOST as u32,
                            devices,
                            count,
                        )
                    })
                })
                .collect()
        };
        devices.sort_by_key(|&device| self.info::<u64>(device, DEVICE_TYPE) & DEVICE_TYPE_GPU == 0);
        devices
    }

    /// Zero if the device does not say.
    fn info<T: bytemuck::Pod>(&self, device: usize, query: u32) -> T {
        let mut value = T::zeroed();
        // SAFETY: it gets a place of the size that it is told, for which any bytes will do.
        unsafe {
            (self.clGetDeviceInfo)(
                device,
                query,
                size_of::<T>(),
                (&raw mut value).cast(),
                null_mut(),
            )
        };
        value
    }

    fn name(&self, device: usize) -> String {
        text_in(&self.info::<[u8; 1024]>(device, DEVICE_NAME))
    }

    fn abilities(&self, device: usize) -> Abilities {
        // A device may have more than three axes.
        let [x, y, z, ..] = self.info::<[usize; 16]>(device, DEVICE_MAX_WORK_ITEM_SIZES);
        Abilities {
            name: self.name(device),
            has_doubles: self.info::<u64>(device, DEVICE_DOUBLE_FP_CONFIG) != 0,
            has_subnormals: self.info::<u64>(device, DEVICE_SINGLE_FP_CONFIG) & FP_DENORM != 0,
            largest_block: [x, y, z],
            most_threads: self.info(device, DEVICE_MAX_WORK_GROUP_SIZE),
        }
    }
}

impl Context {
    fn shared() -> Attempt<&'static Self> {
        static CONTEXT: OnceLock<Attempt<Context>> = OnceLock::new();
        Ok(CONTEXT.get_or_init(Self::open).as_ref()?)
    }

    fn open() -> Attempt<Self> {
        let api = Functions::open("SYLVITE_OPENCL_LIBRARY", LIBRARY)?;
        let devices = api.devices();
        let names = || Ok(devices.iter().map(|&device| api.name(device)).collect());
        let &device = devices
            .get(choose_device("SYLVITE_OPENCL_DEVICE", names)?)
            .ok_or("no installed driver has a device")?;
        // SAFETY: each call gets handles from the calls before.
        unsafe {
            let context = create("opening the device", |code| {
                (api.clCreateContext)(null(), 1, &raw const device, 0, 0, code)
            })?;
            let queue = create("making a queue", |code| {
                (api.clCreateCommandQueue)(context, device, 0, code)
            })?;
            Ok(Self {
                abilities: api.abilities(device),
                api,
                device,
                context,
                queue,
                compiler: Mutex::new(()),
            })
        }
    }
}

pub(super) struct OpenCl {
    context: &'static Context,
    program: usize,
    kernels: Vec<usize>,
}

impl OpenCl {
    pub(super) fn load(source: &str, names: &[&str]) -> Attempt<Self> {
        let context = Context::shared()?;
        let (api, _compiler) = (&context.api, super::lock(&context.compiler));
        let (text, length) = (source.as_ptr(), source.len());
        // SAFETY: the text has that length.
        let program = create("reading the kernels", |code| unsafe {
            (api.clCreateProgramWithSource)(
                context.context,
                1,
                &raw const text,
                &raw const length,
                code,
            )
        })?;
        let mut loaded = Self {
            context,
            program,
            kernels: Vec::new(),
        };
        loaded.build()?;
        for &name in names {
            let name = CString::new(name).unwrap_or_default();
            // SAFETY: the program is built, and the name ends with a zero.
            loaded
                .kernels
                .push(create("finding a kernel", |code| unsafe {
                    (api.clCreateKernel)(program, name.as_ptr(), code)
                })?);
        }
        Ok(loaded)
    }

    fn build(&self) -> Attempt {
        let (Context { api, device, .. }, mut length) = (self.context, 0);
        let abilities = api.info::<u64>(*device, DEVICE_SINGLE_FP_CONFIG);
        // SAFETY: each call gets a place of the size that it is told.
        unsafe {
            let options = if abilities & FP_CORRECTLY_ROUNDED_DIVIDE_SQRT == 0 {
                c"-w"
            } else {
                c"-w -cl-fp32-correctly-rounded-divide-sqrt"
            };
            if (api.clBuildProgram)(self.program, 1, device, options.as_ptr(), 0, 0) == 0 {
                return Ok(());
            }
            (api.clGetProgramBuildInfo)(
                self.program,
                *device,
                PROGRAM_BUILD_LOG,
                0,
                null_mut(),
                &raw mut length,
            );
            let mut log = vec![0; length];
            (api.clGetProgramBuildInfo)(
                self.program,
                *device,
                PROGRAM_BUILD_LOG,
                length,
                log.as_mut_ptr(),
                null_mut(),
            );
            let log = String::from_utf8_lossy(&log);
            Err(format!(
                "the driver refuses the kernels: {}",
                log.lines()
                    .find(|line| line.contains("error"))
                    .unwrap_or("no reason given")
            ))
        }
    }
}

impl Device for OpenCl {
    fn allocate(&self, bytes: usize) -> Attempt<usize> {
        let Context { api, context, .. } = self.context;
        // SAFETY: no host memory is given.
        create(&format!("allocating {bytes} bytes"), |code| unsafe {
            (api.clCreateBuffer)(*context, MEM_READ_WRITE, bytes, null_mut(), code)
        })
    }

    fn free(&self, memory: usize) {
        // SAFETY: `allocate` gave it. The driver keeps it for the kernels that are still queued.
        unsafe { (self.context.api.clReleaseMemObject)(memory) };
    }

    unsafe fn copy(&self, memory: usize, host: *mut u8, bytes: usize, to_host: bool) -> Attempt {
        let Context { api, queue, .. } = self.context;
        let copy = if to_host {
            api.clEnqueueReadBuffer
        } else {
            api.clEnqueueWriteBuffer
        };
        // SAFETY: the caller's promise, and the copy is over when this returns.
        check("a copy", unsafe {
            copy(
                *queue,
                memory,
                BLOCKING,
                0,
                bytes,
                host,
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn finish(&self) -> Attempt {
        // SAFETY: the queue lives as long as the process.
        check("a kernel", unsafe {
            (self.context.api.clFinish)(self.context.queue)
        })
    }

    fn launch(
        &self,
        kernel: usize,
        grid: [usize; 3],
        block: [usize; 3],
        arguments: &[Vec<u8>],
    ) -> Attempt {
        let (Context { api, queue, .. }, kernel) = (self.context, self.kernels[kernel]);
        for (at, bytes) in (0..).zip(arguments) {
            // SAFETY: the driver copies that many bytes.
            check("passing an argument", unsafe {
                (api.clSetKernelArg)(kernel, at, bytes.len(), bytes.as_ptr())
            })?;
        }
        let threads = [0, 1, 2].map(|axis| grid[axis] * block[axis]);
        // SAFETY: both sizes have three dimensions, and the entry checks keep the kernel in its buffers.
        let code = unsafe {
            (api.clEnqueueNDRangeKernel)(
                *queue,
                kernel,
                3,
                null(),
                threads.as_ptr(),
                block.as_ptr(),
                0,
                null(),
                null_mut(),
            )
        };
        check(
            &format!(
                "launching blocks of {} threads on `{}`",
                block.iter().product::<usize>(),
                self.context.abilities.name
            ),
            code,
        )
    }
}

impl Drop for OpenCl {
    fn drop(&mut self) {
        let Context { api, queue, .. } = self.context;
        // SAFETY: these handles are this value's own.
        unsafe {
            (api.clFinish)(*queue);
            for &kernel in &self.kernels {
                (api.clReleaseKernel)(kernel);
            }
            (api.clReleaseProgram)(self.program);
        }
    }
}
