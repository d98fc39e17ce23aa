//! The extern functions that random pipelines call.

use sylvite::Compiler;

pub(super) const DECLARATIONS: &str = "\
extern fn mixed(a: i32, b: u8) -> i16
extern fn halved(a: f32) -> f32
extern fn checked(is_wanted: bool, a: i32) -> i32
";

extern "C" fn mixed(a: i32, b: u8) -> i16 {
    (a.wrapping_mul(31) >> 2) as i16 ^ i16::from(b)
}

extern "C" fn halved(a: f32) -> f32 {
    a / 2.0
}

/// Ends the process if it is called at a point that a `where` skips.
extern "C" fn checked(is_wanted: bool, a: i32) -> i32 {
    assert!(is_wanted, "an extern function ran at a skipped point");
    a.wrapping_add(1)
}

pub(super) fn supply(compiler: Compiler) -> Compiler {
    compiler
        .extern_function("mixed", mixed as extern "C" fn(_, _) -> _)
        .extern_function("halved", halved as extern "C" fn(_) -> _)
        .extern_function("checked", checked as extern "C" fn(_, _) -> _)
}
