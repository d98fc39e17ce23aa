//! The C declarations of compiled pipelines.

use sylvite_verifier::diag::{Reported, Sink};

use super::diagnostics::{HidesLibraryFunction, UnusableSymbol};
use crate::invocation::signature;
use crate::pipeline::{BufferId, ParamId, Pipeline, ScalarType};

/// The types of the C ABI. Several headers may define them.
pub(crate) const PRELUDE: &str = include_str!("prelude.h");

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

/// One argument of a pipeline's C function, before the last, which takes the error.
#[derive(Clone, Copy)]
pub(crate) enum CArgument {
    Buffer(BufferId),
    Param(ParamId),
}

/// The inputs, then the params, then the outputs.
pub(crate) fn arguments(pipeline: &Pipeline) -> Vec<CArgument> {
    let buffers = |is_output| {
        pipeline
            .buffer_ids()
            .filter(move |buffer| pipeline[*buffer].is_output == is_output)
            .map(CArgument::Buffer)
    };
    let params = (0..pipeline.params.len() as u32).map(|index| CArgument::Param(ParamId(index)));
    buffers(false).chain(params).chain(buffers(true)).collect()
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
        || name.starts_with('_')
        || name.ends_with("_t")
        || name.to_lowercase().starts_with("sylvite_")
}

pub(crate) fn c_type(ty: ScalarType) -> String {
    match ty {
        ScalarType::Bool => "bool ".to_owned(),
        ScalarType::F32 => "float ".to_owned(),
        ScalarType::F64 => "double ".to_owned(),
        ScalarType::Handle => "void *".to_owned(),
        _ => format!(
            "{}int{}_t ",
            if ty.is_signed() { "" } else { "u" },
            ty.bits()
        ),
    }
}

/// The declaration with no `;`. A name that C could misread is left out.
pub(crate) fn prototype(pipeline: &Pipeline) -> String {
    let declared = arguments(pipeline).into_iter().map(|argument| {
        let (ty, name) = match argument {
            CArgument::Buffer(buffer) => (
                "const sylvite_buffer *".to_owned(),
                &pipeline[buffer].name.text,
            ),
            CArgument::Param(param) => (c_type(pipeline[param].ty), &pipeline[param].name.text),
        };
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
        pipeline.name.text,
        declared.collect::<String>()
    )
}

pub(crate) fn check_name(pipeline: &Pipeline, sink: &mut Sink) -> Result<(), Reported> {
    let name = &pipeline.name;
    let problem = match &name.text {
        text if !text.is_ascii() => "it is not ASCII",
        text if is_reserved(text) => "C or C++ reserves it",
        _ => return Ok(()),
    };
    Err(sink.report(UnusableSymbol {
        at: name.span,
        name: name.text.clone(),
        problem,
    }))
}

pub(crate) fn header(pipelines: &[Pipeline], sink: &mut Sink) -> Result<String, Reported> {
    let mut text = format!(
        "/* Written by sylvite. Each function returns 0, or else fills `error` unless it is null. */\n\n{PRELUDE}"
    );
    text += "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
    for pipeline in pipelines {
        check_name(pipeline, sink)?;
        let name = &pipeline.name;
        if [DECLARED_IN_C, IN_C_LIBRARY]
            .iter()
            .any(|names| names.split(' ').any(|known| known == name.text))
        {
            sink.report(HidesLibraryFunction {
                at: name.span,
                name: name.text.clone(),
            });
        }
        text += &format!(
            "\n/* {} */\n{};\n",
            signature(pipeline),
            prototype(pipeline)
        );
    }
    Ok(text + "\n#ifdef __cplusplus\n}\n#endif\n")
}
