//! The C functions that compiled code may call, besides those of `math`. `docs/backends.md`
//! lists them for whoever supplies another runtime.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::ptr::{NonNull, null_mut};
use std::slice;

use super::fault::{sylvite_abort, sylvite_visit};
use super::gpu::{
    sylvite_gpu_host_wrote, sylvite_gpu_launch, sylvite_gpu_release, sylvite_gpu_share,
    sylvite_gpu_to_host,
};
use super::profile::{sylvite_profile_bytes, sylvite_profile_switch};
use super::{c_library, dump, lock, math, openmp, pool, print, runner_utils, with_run};
use crate::abi::Descriptor;

/// The address of the runtime's function with this name.
pub(crate) fn lookup(name: &str) -> Option<*const u8> {
    macro_rules! by_name {
        ($($function:ident)*) => {
            match name {
                $(stringify!($function) => Some($function as *const u8),)*
                _ => math::lookup(name).or_else(|| openmp::lookup(name)).or_else(|| c_library::lookup(name))
                    .or_else(|| runner_utils::lookup(name)),
            }
        };
    }
    by_name! {
        sylvite_alloc sylvite_free sylvite_parallel_for sylvite_cache_load sylvite_cache_store
        sylvite_dump sylvite_abort sylvite_print_i64 sylvite_print_u64 sylvite_print_f64
        sylvite_print sylvite_print_text sylvite_visit
        sylvite_gpu_share sylvite_gpu_release sylvite_gpu_to_host sylvite_gpu_host_wrote
        sylvite_gpu_launch sylvite_profile_switch sylvite_profile_bytes
    }
}

/// A block aligned to 64 bytes, or null.
extern "C" fn sylvite_alloc(bytes: usize) -> *mut u8 {
    with_run(|run, _| run.heap.allocate(bytes)).map_or(null_mut(), NonNull::as_ptr)
}

extern "C" fn sylvite_free(block: *mut u8) {
    if let Some(block) = NonNull::new(block) {
        with_run(|run, _| run.heap.free(block));
    }
}

type Task = unsafe extern "C" fn(context: *const u8, begin: i64, end: i64);

/// Calls `task` on ranges that together cover `begin..end`, and returns when all are done.
unsafe extern "C" fn sylvite_parallel_for(
    task: Task,
    context: *const u8,
    _bytes: usize,
    begin: i64,
    end: i64,
) {
    let context = context.expose_provenance();
    let body = |begin, end| {
        // SAFETY: the caller made `context` for `task`, which only reads it, from any thread.
        unsafe { task(std::ptr::with_exposed_provenance(context), begin, end) }
    };
    with_run(|run, depth| pool::parallel_for(run, depth, begin, end, &body));
}

/// # Safety
/// Unless `length` is 0, `start` points to that many bytes, which nothing writes meanwhile.
unsafe fn bytes<'a>(start: *const u8, length: usize) -> &'a [u8] {
    if length == 0 {
        &[]
    } else {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(start, length) }
    }
}

unsafe extern "C" fn sylvite_cache_load(
    key: *const u8,
    key_bytes: usize,
    data: *mut u8,
    size: usize,
) -> i32 {
    // SAFETY: compiled code passes its key with the key's size.
    let found = with_run(|run, _| run.cache.load(unsafe { bytes(key, key_bytes) }));
    let Some(entry) = found.filter(|entry| entry.len() == size) else {
        return 0;
    };
    // SAFETY: `data` has room for `size` bytes, and is not the cache's own memory.
    unsafe { data.copy_from_nonoverlapping(entry.as_ptr(), size) };
    1
}

unsafe extern "C" fn sylvite_cache_store(
    key: *const u8,
    key_bytes: usize,
    data: *const u8,
    size: usize,
) {
    // SAFETY: compiled code passes its key and its data, each with its size.
    let (key, data) = unsafe { (bytes(key, key_bytes), bytes(data, size)) };
    with_run(|run, _| run.cache.store(key, data));
}

unsafe extern "C" fn sylvite_dump(path: *const c_char, descriptor: &Descriptor) -> i32 {
    // SAFETY: compiled code passes a string that ends in a zero, and describes a live buffer.
    let written = unsafe { dump::write(&CStr::from_ptr(path).to_string_lossy(), descriptor) };
    let Err(cause) = written else { return 0 };
    with_run(|run, _| *lock(&run.dump_error) = Some(cause.to_string()));
    1
}

unsafe extern "C" fn sylvite_print(mut template: *const c_char, values: *const u64, count: usize) {
    let mut line = String::new();
    // SAFETY: compiled code passes `count` values, and as many pieces that each end in a zero.
    unsafe {
        for &value in slice::from_raw_parts(values, count) {
            let piece = CStr::from_ptr(template).to_bytes();
            line += &crate::abi::print::filled(piece, value);
            template = template.add(piece.len() + 1);
        }
    }
    print::print_line(&line);
}

extern "C" fn sylvite_print_i64(value: i64) {
    print::write(value.to_string().as_bytes());
}

extern "C" fn sylvite_print_u64(value: u64) {
    print::write(value.to_string().as_bytes());
}

extern "C" fn sylvite_print_f64(value: f64) {
    print::write(print::general(value).as_bytes());
}

unsafe extern "C" fn sylvite_print_text(text: *const u8, length: usize) {
    // SAFETY: compiled code passes a constant string with its length.
    print::write(unsafe { bytes(text, length) });
}
