//! GPU kernels as text, in six languages.
//!
//! `scalarize` turns each `gpu.func` into a [`program::Kernel`] of 32- and 64-bit operations, so
//! narrow integers behave alike everywhere. `writer` spells that in the five C-like languages,
//! from the tables in `spelling`, and `ptx` in PTX.

pub(crate) mod diagnostics;
mod floats;
mod host;
mod integers;
mod limits;
mod manifest;
mod memory;
mod names;
mod program;
mod ptx;
mod resources;
mod scalarize;
mod spelling;
mod writer;

pub(crate) use host::{Offload, offload};
use sylvite_verifier::diag::{Reported, Sink};
use sylvite_verifier::dialects::gpu;
use sylvite_verifier::ir::{Module, Op, OpId};

use crate::abi::DEVICE_API;
use crate::target::Feature;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    OpenCl,
    Cuda,
    Ptx,
    Metal,
    Glsl,
    Wgsl,
}

impl Language {
    pub(crate) const ALL: [Self; 6] = [
        Self::OpenCl,
        Self::Cuda,
        Self::Ptx,
        Self::Metal,
        Self::Glsl,
        Self::Wgsl,
    ];

    /// Those that the runtime can launch, the preferred one first.
    const LAUNCHED: [Self; 2] = [Self::Ptx, Self::OpenCl];

    /// As `--emit` takes it.
    pub(crate) fn flag(self) -> &'static str {
        ["opencl", "cuda", "ptx", "metal", "glsl", "wgsl"][self as usize]
    }

    fn title(self) -> &'static str {
        ["OpenCL C", "CUDA C", "PTX", "Metal", "GLSL", "WGSL"][self as usize]
    }

    pub(crate) fn feature(self) -> Feature {
        match self {
            Self::OpenCl => Feature::OpenCl,
            Self::Cuda | Self::Ptx => Feature::Cuda,
            Self::Metal => Feature::Metal,
            Self::Glsl => Feature::Vulkan,
            Self::Wgsl => Feature::WebGpu,
        }
    }

    /// The one in which the runtime launches kernels for a device API, if it can.
    fn launched_for(api: Feature) -> Option<Self> {
        Self::LAUNCHED
            .into_iter()
            .find(|language| language.feature() == api)
    }

    /// The one for kernels that name no device API.
    pub(crate) fn launched_on(target: &Target) -> Option<Self> {
        Self::LAUNCHED
            .into_iter()
            .find(|language| target.has(language.feature()))
    }

    /// Whether 8- and 16-bit elements are packed into 32-bit words.
    fn packs_narrow_elements(self) -> bool {
        matches!(self, Self::Glsl | Self::Wgsl)
    }
}

/// The kernels of a module, as text.
pub(crate) struct Emitted {
    pub source: String,
    language: Language,
    kernels: Vec<program::Kernel>,
}

fn kernel_ops(module: &Module) -> Vec<Op<'_>> {
    let containers = module
        .ops_in(module.body())
        .filter(|op| op.is(gpu::GpuModule::DEF));
    containers
        .flat_map(|container| module.ops_in(container.entry_block(0)))
        .collect()
}

/// Each kernel has one launch, and they are in the same order.
fn launch_ops(module: &Module) -> Vec<OpId> {
    let mut launches = Vec::new();
    module
        .root()
        .walk(&mut |op| launches.extend(op.is(gpu::LaunchFunc::DEF).then_some(op.id)));
    launches
}

/// The device API that the schedule names for a kernel.
fn named_api(kernel: Op) -> Option<Feature> {
    let name = kernel.attribute(DEVICE_API)?.as_str()?;
    Feature::ALL
        .iter()
        .copied()
        .find(|feature| feature.name() == name)
}

/// Refuses a module with kernels, where `output` is for the processor alone.
pub(crate) fn refuse_kernels(
    module: &Module,
    output: &'static str,
    sink: &mut Sink,
) -> Result<(), Reported> {
    first_kernel(module).map_or(Ok(()), |at| {
        Err(sink.report(diagnostics::NoDeviceApi { output, at }))
    })
}

/// The directive that made the first kernel, if there is one.
pub(crate) fn first_kernel(module: &Module) -> Option<sylvite_verifier::diag::Span> {
    kernel_ops(module).first().map(|kernel| kernel.span())
}

fn no_kernels(module: &Module, function: &str, language: Language, sink: &mut Sink) -> Reported {
    sink.report(diagnostics::NoKernels {
        pipeline: function.to_owned(),
        language: language.title(),
        at: module.root().span(),
    })
}

/// Writes the kernels that are not meant for another device API. `module` has been verified, and
/// `function` is the one that launches them.
pub(crate) fn emit(
    module: &mut Module,
    function: &str,
    language: Language,
    sink: &mut Sink,
) -> Result<Emitted, Reported> {
    let is_wanted = |kernel: &Op| named_api(*kernel).is_none_or(|api| api == language.feature());
    let ids: Vec<_> = kernel_ops(module)
        .into_iter()
        .filter(is_wanted)
        .map(|kernel| kernel.id)
        .collect();
    if ids.is_empty() {
        return Err(no_kernels(module, function, language, sink));
    }
    write(module, &ids, language, sink)
}

fn write(
    module: &mut Module,
    ids: &[OpId],
    language: Language,
    sink: &mut Sink,
) -> Result<Emitted, Reported> {
    for &kernel in ids {
        crate::passes::legalize::emulate_half::run(
            module,
            &[kernel],
            crate::passes::legalize::emulate_half::Conversions::Emulated,
        );
        match language {
            Language::OpenCl | Language::Cuda => {}
            Language::Ptx => crate::passes::legalize::expand_math::run(module, &[kernel]),
            _ => crate::passes::legalize::expand_math::for_shaders(module, &[kernel]),
        }
    }
    let errors = sink.error_count();
    for (kernel, launch) in kernel_ops(module).into_iter().zip(launch_ops(module)) {
        if ids.contains(&kernel.id) {
            limits::check(kernel, language, sink);
            resources::check(kernel, language, sink);
            resources::check_grid(module.op(launch), language, sink);
        }
    }
    if sink.error_count() > errors {
        return Err(Reported);
    }
    let kernels: Vec<_> = ids
        .iter()
        .map(|&kernel| scalarize::kernel(module.op(kernel), language))
        .collect();
    let source = match language {
        Language::Ptx => ptx::write(&kernels),
        _ => writer::write(&kernels, language),
    };
    Ok(Emitted {
        source,
        language,
        kernels,
    })
}
