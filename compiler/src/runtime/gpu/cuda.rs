//! The CUDA driver, which compiles PTX itself. Handles are pointer-sized.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::ptr::null;
use std::sync::OnceLock;

use super::{Attempt, Device, bindings, choose_device, text_in};

const LIBRARY: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};
const JIT_ERROR_LOG_BUFFER: i32 = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: i32 = 6;

bindings! {
    Functions {
        cuInit(u32) -> i32;
        cuGetErrorString(i32, *mut *const c_char) -> i32;
        cuDeviceGetCount(*mut i32) -> i32;
        cuDeviceGetName(*mut u8, i32, i32) -> i32;
        cuDeviceGet(*mut i32, i32) -> i32;
        cuDevicePrimaryCtxRetain(*mut usize, i32) -> i32;
        cuCtxPushCurrent_v2(usize) -> i32;
        cuCtxPopCurrent_v2(*mut usize) -> i32;
        cuCtxSynchronize() -> i32;
        cuModuleLoadDataEx(*mut usize, *const c_char, u32, *const i32, *mut usize) -> i32;
        cuModuleGetFunction(*mut usize, usize, *const c_char) -> i32;
        cuModuleUnload(usize) -> i32;
        cuMemAlloc_v2(*mut usize, usize) -> i32;
        cuMemFree_v2(usize) -> i32;
        cuMemcpyHtoD_v2(usize, *const u8, usize) -> i32;
        cuMemcpyDtoH_v2(*mut u8, usize, usize) -> i32;
        cuLaunchKernel(usize, u32, u32, u32, u32, u32, u32, u32, usize, *const *const u8, *const *const u8) -> i32;
    }
}

/// One device's primary context, shared by every pipeline in the process.
struct Context {
    api: Functions,
    context: usize,
}

impl Functions {
    fn check(&self, action: &str, code: i32) -> Attempt {
        if code == 0 {
            return Ok(());
        }
        let mut text = null();
        // SAFETY: the driver gives a string that it keeps, or leaves the pointer null.
        let reason = unsafe {
            (self.cuGetErrorString)(code, &raw mut text);
            if text.is_null() {
                c"unknown error"
            } else {
                CStr::from_ptr(text)
            }
        };
        Err(format!("{action} failed: {}", reason.to_string_lossy()))
    }

    fn device(&self, position: i32) -> Attempt<i32> {
        let mut device = 0;
        // SAFETY: it gets a place for its result.
        self.check("finding a device", unsafe {
            (self.cuDeviceGet)(&raw mut device, position)
        })?;
        Ok(device)
    }

    fn device_names(&self) -> Attempt<Vec<String>> {
        let mut count = 0;
        // SAFETY: it gets a place for its result.
        self.check("counting the devices", unsafe {
            (self.cuDeviceGetCount)(&raw mut count)
        })?;
        let name = |position| {
            let mut name = [0; 256];
            let device = self.device(position)?;
            // SAFETY: it gets a place of the size that it is told.
            let code =
                unsafe { (self.cuDeviceGetName)(name.as_mut_ptr(), name.len() as i32, device) };
            self.check("naming a device", code).map(|()| text_in(&name))
        };
        (0..count).map(name).collect()
    }
}

impl Context {
    fn open() -> Attempt<Self> {
        let api = Functions::open("SYLVITE_CUDA_LIBRARY", LIBRARY)?;
        let mut context = 0;
        // SAFETY: each call gets a place for its result.
        unsafe {
            api.check("starting the driver", (api.cuInit)(0))?;
            let device =
                api.device(choose_device("SYLVITE_CUDA_DEVICE", || api.device_names())? as i32)?;
            api.check(
                "opening the device",
                (api.cuDevicePrimaryCtxRetain)(&raw mut context, device),
            )?;
        }
        Ok(Self { api, context })
    }

    /// Makes the context current for just this call, since the thread may have one of its own.
    fn call(&self, action: &str, call: impl FnOnce(&Functions) -> i32) -> Attempt {
        // SAFETY: the context is retained for the life of the process.
        self.api.check(action, unsafe {
            (self.api.cuCtxPushCurrent_v2)(self.context)
        })?;
        let code = call(&self.api);
        let mut popped = 0;
        // SAFETY: it gets a place for the context that was pushed.
        unsafe { (self.api.cuCtxPopCurrent_v2)(&raw mut popped) };
        self.api.check(action, code)
    }
}

pub(super) struct Cuda {
    context: &'static Context,
    module: usize,
    kernels: Vec<usize>,
}

impl Cuda {
    pub(super) fn load(ptx: &str, names: &[&str]) -> Attempt<Self> {
        static CONTEXT: OnceLock<Attempt<Context>> = OnceLock::new();
        let context = CONTEXT.get_or_init(Context::open).as_ref()?;
        let ptx = CString::new(ptx).unwrap_or_default();
        let mut module = 0;
        let mut log = [0u8; 1024];
        let options = [JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().expose_provenance(), log.len()];
        // SAFETY: the text ends with a zero, and the log has the size that the driver is told.
        let compiled = context.call("compiling the kernels", |api| unsafe {
            (api.cuModuleLoadDataEx)(
                &raw mut module,
                ptx.as_ptr(),
                2,
                options.as_ptr(),
                values.as_mut_ptr(),
            )
        });
        compiled.map_err(|cause| match text_in(&log).lines().next() {
            Some(line) => format!("{cause} ({line})"),
            None => cause,
        })?;
        let mut loaded = Self {
            context,
            module,
            kernels: Vec::new(),
        };
        for &name in names {
            let (name, mut kernel) = (CString::new(name).unwrap_or_default(), 0);
            // SAFETY: the module is loaded, and the name ends with a zero.
            context.call("finding a kernel", |api| unsafe {
                (api.cuModuleGetFunction)(&raw mut kernel, module, name.as_ptr())
            })?;
            loaded.kernels.push(kernel);
        }
        Ok(loaded)
    }
}

impl Device for Cuda {
    fn allocate(&self, bytes: usize) -> Attempt<usize> {
        let mut memory = 0;
        // SAFETY: it gets a place for the address.
        let allocate = |api: &Functions| unsafe { (api.cuMemAlloc_v2)(&raw mut memory, bytes) };
        self.context
            .call(&format!("allocating {bytes} bytes"), allocate)?;
        Ok(memory)
    }

    fn free(&self, memory: usize) {
        // SAFETY: `allocate` gave it, and the driver waits for the kernels that use it.
        self.context
            .call("freeing", |api| unsafe { (api.cuMemFree_v2)(memory) })
            .ok();
    }

    unsafe fn copy(&self, memory: usize, host: *mut u8, bytes: usize, to_host: bool) -> Attempt {
        // SAFETY: the caller's promise, and the driver is done with the host's memory when it returns.
        self.context.call("a copy", |api| unsafe {
            if to_host {
                (api.cuMemcpyDtoH_v2)(host, memory, bytes)
            } else {
                (api.cuMemcpyHtoD_v2)(memory, host, bytes)
            }
        })
    }

    fn finish(&self) -> Attempt {
        // SAFETY: it needs only a current context.
        self.context
            .call("a kernel", |api| unsafe { (api.cuCtxSynchronize)() })
    }

    fn launch(
        &self,
        kernel: usize,
        grid: [usize; 3],
        block: [usize; 3],
        arguments: &[Vec<u8>],
    ) -> Attempt {
        let pointers: Vec<_> = arguments.iter().map(Vec::as_ptr).collect();
        let [[x, y, z], [across, down, deep]] =
            [grid, block].map(|sizes| sizes.map(|size| size as u32));
        // SAFETY: there is one pointer for each parameter, and the entry checks keep the kernel in its buffers.
        self.context
            .call(&format!("launching {x} x {y} x {z} blocks"), |api| unsafe {
                (api.cuLaunchKernel)(
                    self.kernels[kernel],
                    x,
                    y,
                    z,
                    across,
                    down,
                    deep,
                    0,
                    0,
                    pointers.as_ptr(),
                    null(),
                )
            })
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: the module is this value's own.
        self.context
            .call("unloading", |api| unsafe {
                (api.cuModuleUnload)(self.module)
            })
            .ok();
    }
}
