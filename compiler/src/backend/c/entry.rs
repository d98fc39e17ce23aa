//! `--emit c`: a whole file, in which each pipeline has the function that the header declares.

use sylvite_verifier::diag::{Reported, Sink, Sources};

use super::diagnostics::LibraryName;
use super::types::{c_type, identifier, passed};
use super::unit::{Linkage, Unit};
use super::{settings, support};
use crate::abi::{ENTRY, Exported, Interface};
use crate::backend::embedded::{self, Needs, System};
use crate::backend::entry::Callable;
use crate::backend::export::{self, Variant};
use crate::backend::object::header;
use crate::backend::{Result, stack};
use crate::target::Target;

/// The symbol of a pipeline's C function in its IR.
const EXPORT: &str = "sylvite_export";
/// And of the entry of its packed variant, which is another module's.
const PACKED_ENTRY: &str = "sylvite_packed";

pub(crate) fn source(
    pipelines: Vec<Exported>,
    target: &Target,
    sources: &Sources,
    sink: &mut Sink,
) -> std::result::Result<String, Reported> {
    let interfaces: Vec<_> = pipelines
        .iter()
        .map(|it| it.general.interface.clone())
        .collect();
    let is_declared = |it: &&Interface| {
        header::DECLARED_IN_C
            .split(' ')
            .any(|known| known == it.name)
    };
    if let Some(interface) = interfaces.iter().find(is_declared) {
        return Err(sink.report(LibraryName {
            at: interface.span,
            name: interface.name.clone(),
        }));
    }
    let declarations = header::header(&interfaces, sink)?;
    let definitions =
        definitions(pipelines, target, sources).map_err(|error| sink.report(*error))?;
    // The header has a helper for callers, of which this file has none.
    Ok(format!(
        "/* Vectors have {} bytes. Build this with gcc 12 or later, or clang:\n \
         *     cc -O2 -fno-math-errno -march=native -fopenmp -c FILE.c\n \
         * and link with -fopenmp -lm. Without -fopenmp, parallel loops run on one thread. */\n\n\
         #pragma GCC diagnostic ignored \"-Wunused-function\"\n{declarations}\n{}{definitions}",
        target.vector_bytes(),
        support(target)
    ))
}

/// The runtime, and then the pipelines.
fn definitions(pipelines: Vec<Exported>, target: &Target, sources: &Sources) -> Result<String> {
    let mut needs = Needs::default();
    let mut text = String::new();
    for Exported { general, packed } in pipelines {
        let mut variants = Vec::new();
        let mut prepare = |lowered, entry: &str, strides| {
            let callable =
                Callable::new(lowered, target, &settings(target), stack::EXPORTED_BUDGET);
            needs.add_checks(&callable.checks);
            needs.add_calls_in(callable.prepared.ir());
            variants.push(Variant {
                target,
                entry: entry.to_owned(),
                features: None,
                strides,
                checks: callable.checks,
            });
            callable.prepared
        };
        let interface = general.interface.clone();
        let packed = packed.map(|(lowered, strides)| prepare(lowered, PACKED_ENTRY, strides));
        let mut prepared = prepare(general, ENTRY, Vec::new());
        export::add(&mut prepared.module, EXPORT, &interface, &variants, sources);
        needs.add_calls_in(prepared.ir());
        let mut unit = Unit::new(&prepared, Some((&interface.name, "")), Linkage::Linker);
        if let Some(packed) = &packed {
            let mut earlier =
                Unit::new(packed, Some((&interface.name, "__packed")), Linkage::Linker);
            text += &earlier.write()?;
            unit.link(PACKED_ENTRY, earlier.name(ENTRY));
        }
        text += &unit.write()?;
        text += &public_function(&interface, unit.name(EXPORT));
    }
    let runtime = embedded::runtime(&needs, System::C, target);
    let runtime = Unit::new(&runtime, None, Linkage::Linker).write()?;
    Ok(format!(
        "\n/* The runtime, which checks descriptors and words errors as an object's does. */\n{runtime}{text}"
    ))
}

/// The function with the types that the header declares. A number keeps each name apart from C's.
fn public_function(interface: &Interface, export: &str) -> String {
    let mut parameters = String::new();
    let mut arguments = String::new();
    for (position, argument) in interface.c_arguments().iter().enumerate() {
        let name = format!("{}_{position}", identifier(argument.name));
        parameters += &format!("{}{name}, ", c_type(argument.ty));
        arguments += &format!("{}, ", passed(argument.ty, &name));
    }
    format!(
        "\nint {}({parameters}sylvite_error *sylvite_failure) {{\n    \
         READ_AS_WORDS;\n    return {export}({arguments}(uintptr_t)sylvite_failure);\n}}\n",
        interface.name
    )
}
