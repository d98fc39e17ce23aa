//! The output functions that programs for `mlir-runner` declare, which print as those do.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::time::SystemTime;

use super::print::{general, write};

pub(super) fn lookup(name: &str) -> Option<*const u8> {
    Some(match name {
        "printI64" => print_number::<i64> as _,
        "printU64" => print_number::<u64> as _,
        "printF32" => print_number::<f32> as _,
        "printF64" => print_number::<f64> as _,
        "printString" => print_string as _,
        "printOpen" => open as _,
        "printClose" => close as _,
        "printComma" => comma as _,
        "printNewline" => newline as _,
        "printFlops" => flops as _,
        "rtclock" => clock as _,
        "printMemrefI8" => print_memref::<u8> as _,
        "printMemrefI16" => print_memref::<i16> as _,
        "printMemrefI32" => print_memref::<i32> as _,
        "printMemrefI64" => print_memref::<i64> as _,
        "printMemrefInd" => print_memref::<u64> as _,
        "printMemrefF16" => print_memref::<half::f16> as _,
        "printMemrefBF16" => print_memref::<half::bf16> as _,
        "printMemrefF32" => print_memref::<f32> as _,
        "printMemrefF64" => print_memref::<f64> as _,
        "printMemrefShapeI8"
        | "printMemrefShapeI32"
        | "printMemrefShapeI64"
        | "printMemrefShapeInd"
        | "printMemrefShapeF32"
        | "printMemrefShapeF64" => print_shape as _,
        _ => return None,
    })
}

trait Printed: Copy {
    fn text(self) -> Vec<u8>;
}

macro_rules! printed {
    ($($($ty:ty),+ => $text:expr;)*) => {
        $($(impl Printed for $ty {
            fn text(self) -> Vec<u8> {
                let text: fn(Self) -> Vec<u8> = $text;
                text(self)
            }
        })+)*
    };
}

printed! {
    u8 => |character| vec![character];
    i16, i32, i64, u64 => |number| number.to_string().into();
    half::f16, half::bf16, f32 => |number| general(number.into()).into();
    f64 => |number| general(number).into();
}

extern "C" fn print_number<T: Printed>(number: T) {
    write(&number.text());
}

unsafe extern "C" fn print_string(text: *const c_char) {
    // SAFETY: the program passes a string that ends in a zero.
    write(unsafe { CStr::from_ptr(text) }.to_bytes());
}

extern "C" fn open() {
    write(b"( ");
}

extern "C" fn close() {
    write(b" )");
}

extern "C" fn comma() {
    write(b", ");
}

extern "C" fn newline() {
    write(b"\n");
}

extern "C" fn flops(count: f64) {
    eprintln!("{:.6} GFLOPS", count / 1e9);
}

extern "C" fn clock() -> f64 {
    (SystemTime::UNIX_EPOCH.elapsed()).map_or(0.0, |time| time.as_secs_f64())
}

struct Memref<'a> {
    address: usize,
    offset: i64,
    sizes: &'a [i64],
    strides: &'a [i64],
}

impl Memref<'_> {
    /// # Safety
    /// `descriptor` is that of a memref of this rank, as `lower-unranked` lays it out.
    unsafe fn new(rank: usize, descriptor: *const i64) -> Self {
        // SAFETY: the caller's promise.
        let words = unsafe { std::slice::from_raw_parts(descriptor, 3 + 2 * rank) };
        let (sizes, strides) = words[3..].split_at(rank);
        Self {
            address: words[1] as usize,
            offset: words[2],
            sizes,
            strides,
        }
    }

    fn heading(&self) -> String {
        let Self {
            address,
            offset,
            sizes,
            strides,
        } = self;
        let rank = sizes.len();
        format!(
            "Unranked Memref base@ = {address:#x} rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?}"
        )
    }

    /// Appends the part that starts at element `at`, and has the dimensions from `depth` on.
    ///
    /// # Safety
    /// Its elements are `T`s, and alive.
    unsafe fn elements<T: Printed>(&self, depth: usize, at: i64, text: &mut Vec<u8>) {
        let rank = self.sizes.len();
        if depth == rank {
            let start = std::ptr::with_exposed_provenance::<T>(self.address);
            // SAFETY: the caller's promise.
            return text.extend(unsafe { start.offset(at as isize).read_unaligned() }.text());
        }
        let (separator, indent) = if depth + 1 == rank {
            (", ", rank)
        } else {
            (", \n", depth + 1)
        };
        text.push(b'[');
        for position in 0..self.sizes[depth] {
            if position > 0 {
                text.extend(format!("{separator}{:indent$}", "").bytes());
            }
            // SAFETY: the caller's promise.
            unsafe { self.elements::<T>(depth + 1, at + position * self.strides[depth], text) };
        }
        text.push(b']');
    }
}

unsafe extern "C" fn print_shape(rank: usize, descriptor: *const i64) {
    // SAFETY: the program passes an unranked memref.
    let memref = unsafe { Memref::new(rank, descriptor) };
    write((memref.heading() + "\n").as_bytes());
}

unsafe extern "C" fn print_memref<T: Printed>(rank: usize, descriptor: *const i64) {
    // SAFETY: the program passes an unranked memref.
    let memref = unsafe { Memref::new(rank, descriptor) };
    let mut elements = Vec::new();
    // SAFETY: the program calls the function for the type of its elements.
    unsafe { memref.elements::<T>(0, memref.offset, &mut elements) };
    let [open, close] = if rank == 0 { ["[", "]\n"] } else { ["", "\n"] };
    let heading = format!("{} data = \n{open}", memref.heading());
    write(&[heading.as_bytes(), &elements, close.as_bytes()].concat());
}
