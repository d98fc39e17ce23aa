//! What programs in the `llvm` dialect need: C's output functions, which must write where
//! `vector.print` does, and atomic loads.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use super::print;

pub(super) fn lookup(name: &str) -> Option<*const u8> {
    Some(match name {
        "putchar" => putchar as _,
        "puts" => puts as _,
        "sylvite_atomic_load" => atomic_load as _,
        "sylvite_printf" => printf as _,
        _ => return None,
    })
}

unsafe extern "C" {
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> i32;
}

extern "C" fn putchar(character: i32) -> i32 {
    print::write(&[character as u8]);
    character & 0xff
}

unsafe extern "C" fn puts(text: *const c_char) -> i32 {
    // SAFETY: the program passes a string that ends in a zero.
    let line = [unsafe { CStr::from_ptr(text) }.to_bytes(), b"\n"].concat();
    print::write(&line);
    line.len() as i32
}

unsafe extern "C" fn atomic_load(address: *mut u8, bytes: usize) -> u64 {
    // SAFETY: the program passes the address of an aligned number of this size.
    unsafe {
        match bytes {
            1 => AtomicU8::from_ptr(address).load(SeqCst).into(),
            2 => AtomicU16::from_ptr(address.cast()).load(SeqCst).into(),
            4 => AtomicU32::from_ptr(address.cast()).load(SeqCst).into(),
            _ => AtomicU64::from_ptr(address.cast()).load(SeqCst),
        }
    }
}

/// Cranelift makes no variadic calls, so the arguments come as words, and C formats one at a time.
unsafe extern "C" fn printf(format: *const c_char, words: *const u64, count: usize) -> i32 {
    // SAFETY: the program passes a string that ends in a zero, and compiled code that many words.
    let (mut rest, words) = unsafe {
        (
            CStr::from_ptr(format).to_bytes(),
            std::slice::from_raw_parts(words, count),
        )
    };
    let (mut words, mut output) = (words.iter().copied(), Vec::new());
    let mut next = || words.next().unwrap_or(0);
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        let Some(length) = rest[start + 1..]
            .iter()
            .position(|byte| b"%diouxXcspeEfFgGaA".contains(byte))
        else {
            break;
        };
        output.extend(&rest[..start]);
        let mut conversion = Vec::new();
        for &byte in &rest[start..start + length + 2] {
            match byte {
                b'*' => conversion.extend((next() as i32).to_string().bytes()),
                // Neither a `long double` nor a count to store can have been passed.
                b'L' | b'n' => {}
                _ => conversion.push(byte),
            }
        }
        match conversion[conversion.len() - 1] {
            b'%' => output.push(b'%'),
            // SAFETY: the program passes what its format asks for.
            _ => output.extend(unsafe { convert(conversion, next()) }),
        }
        rest = &rest[start + length + 2..];
    }
    output.extend(rest);
    print::write(&output);
    output.len() as i32
}

/// # Safety
/// If the conversion is `%s`, the word is the address of a string.
unsafe fn convert(mut conversion: Vec<u8>, word: u64) -> Vec<u8> {
    let is_float = conversion
        .last()
        .is_some_and(|letter| b"eEfFgGaA".contains(letter));
    conversion.push(0);
    let format = conversion.as_ptr().cast();
    // SAFETY: the format ends in a zero and takes one argument, and the size is the buffer's.
    let write = |buffer: &mut [u8]| unsafe {
        match is_float {
            true => snprintf(
                buffer.as_mut_ptr().cast(),
                buffer.len(),
                format,
                f64::from_bits(word),
            ),
            false => snprintf(buffer.as_mut_ptr().cast(), buffer.len(), format, word),
        }
    };
    let mut text = vec![0; write(&mut []).max(0) as usize + 1];
    write(&mut text);
    text.pop();
    text
}
