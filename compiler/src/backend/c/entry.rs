//! `--emit c`: a whole file, in which each pipeline has the function that the header declares.

use sylvite_verifier::diag::{Reported, Sink, Sources, Span};

use super::diagnostics::LibraryName;
use super::types::{identifier, string};
use super::{Code, Linkage, code, support};
use crate::Target;
use crate::backend::object::header::{self, CArgument};
use crate::lower::abi::{AbiArgument, STATUS_WORDS};
use crate::lower::checks::Check;
use crate::lower::{Lowered, check_symbols};
use crate::pipeline::{Pipeline, ScalarType};

/// Stands on both sides of the number of a value, in the message of a check.
const MARK: char = '\u{e000}';

/// `all_lowered` has the IR of each of `pipelines`.
pub(crate) fn source(
    pipelines: &[Pipeline],
    all_lowered: &[Lowered],
    target: &Target,
    sources: &Sources,
    sink: &mut Sink,
) -> Result<String, Reported> {
    let mut names = pipelines.iter().map(|pipeline| &pipeline.name);
    if let Some(name) = names.find(|name| {
        header::DECLARED_IN_C
            .split(' ')
            .any(|known| known == name.text)
    }) {
        return Err(sink.report(LibraryName {
            at: name.span,
            name: name.text.clone(),
        }));
    }
    check_symbols(&all_lowered.iter().collect::<Vec<_>>(), sink)?;
    let declarations = header::header(pipelines, sink)?;
    let codes = all_lowered
        .iter()
        .map(|lowered| code(lowered, target, Linkage::Linker));
    let codes: Vec<Code> = codes
        .collect::<Result<_, _>>()
        .map_err(|error| sink.report(*error))?;
    let mut text = format!(
        "/* Vectors have {} bytes. Build this with gcc 12 or later, or clang:\n \
         *     cc -O2 -fno-math-errno -march=native -fopenmp -c FILE.c\n \
         * and link with -fopenmp -lm. Without -fopenmp, parallel loops run on one thread. */\n\n",
        target.vector_bytes()
    );
    // The header has a helper for callers, of which this file has none.
    text += "#pragma GCC diagnostic ignored \"-Wunused-function\"\n";
    text += &declarations;
    text += &format!(
        "\n{}\n{}",
        support(&codes, target),
        include_str!("support/entry.h")
    );
    for ((pipeline, lowered), code) in pipelines.iter().zip(all_lowered).zip(&codes) {
        text += &format!("{}\n{} {{\n", code.text, head(pipeline));
        text += &descriptor_checks(pipeline, sources);
        text += &format!("    u64 sylvite_status[{STATUS_WORDS}] = {{0}};\n");
        text += &format!(
            "    {}(sylvite_status{});\n",
            code.main,
            arguments(pipeline, lowered)
        );
        text += "    if (!sylvite_status[0]) return 0;\n    switch (sylvite_status[1]) {\n";
        for (number, check) in lowered.checks.iter().enumerate() {
            text += &format!(
                "    case {number}: return FAIL({});\n",
                message(check, sources)
            );
        }
        text += "    }\n    return 1;\n}\n";
    }
    Ok(text)
}

/// The names of a pipeline's buffers, and then of its params. A number keeps each apart from C's.
fn parameter_names(pipeline: &Pipeline) -> Vec<String> {
    let buffers = pipeline.buffers.iter().map(|buffer| &buffer.name);
    let names = buffers.chain(pipeline.params.iter().map(|param| &param.name));
    names
        .enumerate()
        .map(|(index, name)| format!("{}_{index}", identifier(&name.text)))
        .collect()
}

fn head(pipeline: &Pipeline) -> String {
    let names = parameter_names(pipeline);
    let parameters = header::arguments(pipeline)
        .into_iter()
        .map(|argument| match argument {
            CArgument::Buffer(id) => format!("const sylvite_buffer *{}, ", names[id.index()]),
            CArgument::Param(id) => format!(
                "{}{}, ",
                header::c_type(pipeline[id].ty),
                names[pipeline.buffers.len() + id.index()]
            ),
        });
    format!(
        "int {}({}sylvite_error *sylvite_failure)",
        pipeline.name.text,
        parameters.collect::<String>()
    )
}

/// `file:line:column: `, as a format.
fn position(span: Span, sources: &Sources) -> String {
    let place = sources
        .locate(span)
        .map(|at| format!("{}:{}:{}: ", sources.name(at.file), at.line, at.column));
    place.unwrap_or_default().replace('%', "%%")
}

/// What the compiled function takes for granted.
fn descriptor_checks(pipeline: &Pipeline, sources: &Sources) -> String {
    let buffers: Vec<_> = pipeline
        .buffers
        .iter()
        .zip(parameter_names(pipeline))
        .collect();
    let mut text = String::new();
    for (buffer, name) in &buffers {
        let (ty, rank) = (
            format!("SYLVITE_{}", buffer.element).to_uppercase(),
            buffer.dimensions.len(),
        );
        let place = position(buffer.name.span, sources);
        let format = string(&format!(
            "{place}error: `{}` must be an array of {ty} with rank {rank}, but %s",
            buffer.name.text
        ));
        let flaw = format!("sylvite_flaw_of({name}, {ty}, {rank})");
        text += &format!("    if ({flaw})\n        return FAIL({format}, {flaw});\n");
    }
    for (index, (first, name)) in buffers.iter().enumerate() {
        for (second, other) in buffers[index + 1..]
            .iter()
            .filter(|(second, _)| first.is_output || second.is_output)
        {
            let format = string(&format!(
                "{}error: `{}` overlaps `{}`",
                position(second.name.span, sources),
                second.name.text,
                first.name.text
            ));
            text += &format!(
                "    if (sylvite_overlaps({name}, {other}))\n        return FAIL({format});\n"
            );
        }
    }
    text
}

fn arguments(pipeline: &Pipeline, lowered: &Lowered) -> String {
    let names = parameter_names(pipeline);
    let argument = |argument: &AbiArgument| match *argument {
        AbiArgument::Data(id) => format!(",\n        {}->data", names[id.index()]),
        AbiArgument::Extent(id, dimension) => {
            format!(", {}->dim[{dimension}].extent", names[id.index()])
        }
        AbiArgument::Stride(id, dimension) => {
            format!(", {}->dim[{dimension}].stride", names[id.index()])
        }
        AbiArgument::Param(id) => {
            let cast = if pipeline[id].ty == ScalarType::Handle {
                "(uintptr_t)"
            } else {
                ""
            };
            format!(
                ",\n        {cast}{}",
                names[pipeline.buffers.len() + id.index()]
            )
        }
    };
    lowered.arguments.iter().map(argument).collect()
}

/// The arguments of `snprintf` that report a failed check.
fn message(check: &Check, sources: &Sources) -> String {
    let marks: Vec<_> = (0..check.value_types.len())
        .map(|index| format!("{MARK}{index}{MARK}"))
        .collect();
    let diagnostic = check.with_texts(&marks);
    let mut format = format!(
        "{}error[{}]: ",
        position(diagnostic.primary.span, sources),
        diagnostic.code
    );
    let mut values = String::new();
    for (piece, is_mark) in diagnostic
        .message
        .split(MARK)
        .zip([false, true].into_iter().cycle())
    {
        let value = piece
            .parse()
            .ok()
            .filter(|_| is_mark)
            .and_then(|index: usize| Some((index, check.value_types.get(index)?)));
        let Some((index, &ty)) = value else {
            format += &piece.replace('%', "%%");
            continue;
        };
        let word = format!("sylvite_status[{}]", 2 + index);
        let (directive, value) = match ty {
            ScalarType::Bool => ("%s", format!("{word} ? \"true\" : \"false\"")),
            ScalarType::F16 => ("%g", format!("sylvite_half({word})")),
            ScalarType::F32 | ScalarType::F64 => {
                ("%g", format!("BITS(f{0}, u{0}, {word})", ty.bits()))
            }
            _ if ty.is_signed() => ("%lld", format!("(long long)(i{}){word}", ty.bits())),
            _ => ("%llu", format!("(unsigned long long){word}")),
        };
        format += directive;
        values += &format!(", {value}");
    }
    string(&format) + &values
}
