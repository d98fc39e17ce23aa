//! The functions of C's math library that compiled code may call.
//!
//! They come from the `libm` crate, so that results do not depend on the system's library.

macro_rules! c_functions {
    ($($arguments:tt: $($double:ident $float:ident),*;)*) => {
        $($(c_functions!(@one $double f64 $arguments); c_functions!(@one $float f32 $arguments);)*)*

        pub(super) fn lookup(name: &str) -> Option<*const u8> {
            match name {
                $($(
                    stringify!($double) => Some($double as *const u8),
                    stringify!($float) => Some($float as *const u8),
                )*)*
                "nearbyint" => lookup("rint"),
                "nearbyintf" => lookup("rintf"),
                _ => None,
            }
        }
    };
    (@one $name:ident $ty:ident ($($argument:ident),*)) => {
        extern "C" fn $name($($argument: $ty),*) -> $ty {
            libm::$name($($argument),*)
        }
    };
}

c_functions! {
    (x): acos acosf, acosh acoshf, asin asinf, asinh asinhf, atan atanf, atanh atanhf, cbrt cbrtf,
        ceil ceilf, cos cosf, cosh coshf, erf erff, erfc erfcf, exp expf, exp2 exp2f, expm1 expm1f,
        floor floorf, log logf, log10 log10f, log1p log1pf, log2 log2f, rint rintf, sin sinf,
        sinh sinhf, tan tanf, tanh tanhf, trunc truncf;
    (x, y): atan2 atan2f, fmod fmodf, pow powf;
    (x, y, z): fma fmaf;
}
