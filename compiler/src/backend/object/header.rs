//! The C declarations of compiled pipelines.

use sylvite_verifier::diag::{Reported, Sink};

use super::diagnostics::{HidesLibraryFunction, UnusableSymbol};
use crate::abi::{Interface, PREFIX};
use crate::backend::c::c_type;

/// The types of the C ABI. Several headers may define them.
const PRELUDE: &str = include_str!("prelude.h");

/// The functions that emitted C's own headers declare, or that C compilers know, and that a
/// pipeline might well be named after.
pub(crate) const DECLARED_IN_C: &str = "abort abs acos asin atan calloc cbrt ceil cos cosh div erf exit exp floor fma \
    free labs log malloc memcpy memmove memset nan pow printf puts qsort rand random realloc \
    remainder remove rename rewind round sin sinh snprintf sqrt system tan tanh trunc";
/// More such functions, of the C library's other headers.
const IN_C_LIBRARY: &str = "accept access bind clock clone close connect dup fork gamma hypot index j0 j1 link listen \
    log10 log2 open pause pipe poll raise read select send signal sleep stat swab sync time times truncate wait write y0 y1";

/// The keywords of C and C++, and the lower-case names that their compilers and headers define.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class compl complex \
    concept const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype default delete do \
    double dynamic_cast else enum errno explicit export extern false float for friend goto i386 if inline int linux long \
    main mips mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast stderr stdin stdout \
    struct switch template this thread_local throw true try typedef typeid typename typeof union unix unsigned using \
    virtual void volatile while xor xor_eq";

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
        || name.starts_with('_')
        || name.ends_with("_t")
        || name.to_lowercase().starts_with(PREFIX)
}

/// The declaration with no `;`. A name that C could misread is left out.
fn prototype(interface: &Interface) -> String {
    let declared = interface.c_arguments().into_iter().map(|argument| {
        let ty = c_type(argument.ty);
        let name = argument.name;
        let is_plain = name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
            && name != "error"
            && !is_reserved(name);
        if is_plain {
            format!("{ty}{name}, ")
        } else {
            format!("{} /* {name} */, ", ty.trim_end())
        }
    });
    format!(
        "int {}({}sylvite_error *error)",
        interface.name,
        declared.collect::<String>()
    )
}

pub(crate) fn check_name(interface: &Interface, sink: &mut Sink) -> Result<(), Reported> {
    let problem = match &interface.name {
        text if !text.is_ascii() => "it is not ASCII",
        text if is_reserved(text) => "C or C++ reserves it",
        _ => return Ok(()),
    };
    Err(sink.report(UnusableSymbol {
        at: interface.span,
        name: interface.name.clone(),
        problem,
    }))
}

pub(crate) fn header(interfaces: &[Interface], sink: &mut Sink) -> Result<String, Reported> {
    let mut text = format!(
        "/* Written by sylvite. Each function returns 0, or else fills `error` unless it is null. */\n\n{PRELUDE}"
    );
    text += "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
    for interface in interfaces {
        check_name(interface, sink)?;
        if [DECLARED_IN_C, IN_C_LIBRARY]
            .iter()
            .any(|names| names.split(' ').any(|known| known == interface.name))
        {
            sink.report(HidesLibraryFunction {
                at: interface.span,
                name: interface.name.clone(),
            });
        }
        text += &format!("\n/* {} */\n{};\n", interface.summary, prototype(interface));
    }
    Ok(text + "\n#ifdef __cplusplus\n}\n#endif\n")
}
