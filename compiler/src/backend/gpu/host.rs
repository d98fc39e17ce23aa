//! The host's side of running kernels: each launch becomes a call of the runtime.

use std::sync::Arc;

use sylvite_verifier::diag::{Diagnostic, Reported, Sink, Span};
use sylvite_verifier::dialects::{arith, func, gpu, memref};
use sylvite_verifier::ir::{Attr, AttrKind, Builder, Module, Op, OpId, Type, Value};

use super::Language;
use super::diagnostics::{
    BlockTooLarge, DeviceFailed, DeviceFlushes, DeviceLacksDoubles, NoDeviceApi,
};
use super::limits::first_use;
use super::program::Kernel;
use crate::ir::{Ir, Node};
use crate::runtime::gpu::{Abilities, Api, Failure, KernelShape, Program};

const LAUNCH: &str = "sylvite_gpu_launch";

/// The kernels of a pipeline, loaded on their devices.
pub(crate) struct Offload {
    pub program: Arc<Program>,
    /// By device: its language, and where its first kernel starts.
    devices: Vec<(Language, Span)>,
    /// The same, by kernel.
    kernels: Vec<(Language, Span)>,
}

impl Offload {
    pub(crate) fn failure(&self, failure: Failure) -> Diagnostic {
        match failure {
            Failure::Device { device, cause } => {
                let advice = "use smaller arrays or tiles, or choose a schedule for the processor";
                device_failed(self.devices[device], cause, advice.to_owned())
            }
            Failure::Grid {
                kernel,
                axis,
                blocks,
            } => {
                let (language, at) = self.kernels[kernel];
                super::resources::grid_error(language, axis, blocks, at)
                    .expect("the runtime has the same limits")
            }
        }
    }
}

fn device_failed((language, at): (Language, Span), cause: String, advice: String) -> Diagnostic {
    let api = if language == Language::OpenCl {
        "OpenCL"
    } else {
        "CUDA"
    };
    DeviceFailed {
        api,
        cause,
        advice,
        at,
    }
    .into()
}

pub(super) fn launched_kernel(launch: Op<'_>) -> Option<&str> {
    let AttrKind::Symbol(path) = launch.attribute("kernel")?.kind() else {
        return None;
    };
    path.last().map(String::as_str)
}

/// Moves the kernels of `module` to devices, and leaves a module that the processor can run.
/// Those that name no device API are written in `default`.
pub(crate) fn offload(
    module: &mut Module,
    function: &str,
    default: Language,
    sink: &mut Sink,
) -> Result<Offload, Reported> {
    let mut kernels = Vec::new();
    for (kernel, launch) in super::kernel_ops(module)
        .into_iter()
        .zip(super::launch_ops(module))
    {
        let language = super::named_api(kernel).map_or(Some(default), Language::launched_for);
        let language = language.ok_or_else(|| {
            sink.report(NoDeviceApi {
                output: "this back end",
                at: kernel.span(),
            })
        })?;
        kernels.push((language, kernel.id, launch));
    }
    if kernels.is_empty() {
        return Err(super::no_kernels(module, function, default, sink));
    }
    kernels.sort_by_key(|(language, ..)| *language as usize);

    let (mut program, mut devices) = (Program::default(), Vec::new());
    for group in kernels.chunk_by(|a, b| a.0 == b.0) {
        let (language, ids): (_, Vec<_>) =
            (group[0].0, group.iter().map(|kernel| kernel.1).collect());
        devices.push((language, module.op(ids[0]).span()));
        let emitted = super::write(module, &ids, language, sink)?;
        let shapes = emitted
            .kernels
            .iter()
            .zip(group)
            .map(|(kernel, &(.., launch))| shape(kernel, module.op(launch), language));
        let api = if language == Language::OpenCl {
            Api::OpenCl
        } else {
            Api::Cuda
        };
        let device = devices[devices.len() - 1];
        let unusable = |cause| {
            let advice = format!(
                "install the driver for your device, write the kernels with `sylvite build --emit {}`, or choose a schedule for the processor",
                language.flag()
            );
            device_failed(device, cause, advice)
        };
        let shapes: Vec<_> = shapes.collect();
        if let Some(abilities) = api
            .abilities()
            .map_err(|cause| sink.report(unusable(cause)))?
        {
            let kernels: Vec<_> = ids.iter().map(|&id| module.op(id)).collect();
            check_device(abilities, &kernels, &shapes, sink)?;
        }
        program
            .load(api, &emitted.source, shapes)
            .map_err(|cause| sink.report(unusable(cause)))?;
    }
    for (number, &(.., launch)) in kernels.iter().enumerate() {
        replace_launch(module, launch, number);
    }
    let kernels = kernels
        .iter()
        .map(|&(language, id, _)| (language, module.op(id).span()))
        .collect();
    remove_kernels(module);
    let program = Arc::new(program);
    Ok(Offload {
        program,
        devices,
        kernels,
    })
}

/// Holds kernels against what their device says that it can do.
fn check_device(
    device: &Abilities,
    kernels: &[Op],
    shapes: &[KernelShape],
    sink: &mut Sink,
) -> Result<(), Reported> {
    let text = |[x, y, z]: [usize; 3]| format!("{x} x {y} x {z}");
    for (&kernel, KernelShape { block, .. }) in kernels.iter().zip(shapes) {
        let double = first_use(kernel, Type::F64, |op| !op.is(arith::Constant::DEF));
        if let Some(at) = double.filter(|_| !device.has_doubles) {
            return Err(sink.report(DeviceLacksDoubles {
                at,
                kernel: kernel.span(),
            }));
        }
        let is_long = block
            .iter()
            .zip(device.largest_block)
            .any(|(&threads, most)| threads > most);
        if is_long || block.iter().product::<usize>() > device.most_threads {
            return Err(sink.report(BlockTooLarge {
                shape: text(*block),
                device: device.name.clone(),
                largest: text(device.largest_block),
                total: device.most_threads,
                at: kernel.span(),
            }));
        }
    }
    let is_strict = |op: Op| {
        let ir = Ir::new(op.module);
        matches!(ir.node(op.id), Node::Binary(..)) && !ir.may_contract(op.id)
    };
    if !device.has_subnormals
        && let Some(at) = kernels
            .iter()
            .find_map(|&kernel| first_use(kernel, Type::F32, is_strict))
    {
        sink.report(DeviceFlushes {
            device: device.name.clone(),
            at,
        });
    }
    Ok(())
}

fn shape(kernel: &Kernel, launch: Op, language: Language) -> KernelShape {
    let numbers = launch
        .attribute("sylvite.buffers")
        .and_then(Attr::as_dense_array)
        .unwrap_or_default();
    KernelShape {
        name: kernel.name.clone(),
        block: kernel.block.map(|threads| threads as usize),
        largest_grid: super::resources::largest_grid(language),
        buffers: numbers
            .iter()
            .zip(kernel.arguments())
            .map(|(&number, buffer)| (number as usize, buffer.is_written))
            .collect(),
        scalar_bytes: kernel
            .scalars
            .iter()
            .map(|scalar| scalar.kind.bits() as usize / 8)
            .collect(),
    }
}

fn remove_kernels(module: &mut Module) {
    let top = module.body();
    for op in module.take_ops(top) {
        if !module.op(op).is(gpu::GpuModule::DEF) {
            module.append(top, op);
        }
    }
    let (signature, no_body) = (
        Type::function(&[Type::INDEX; 3], &[]),
        module.new_region(&[]),
    );
    let mut builder = module.builder(top, Span::UNKNOWN);
    let declaration = builder
        .op(func::Func::DEF)
        .set("sym_name", Attr::string(LAUNCH))
        .set("function_type", Attr::of_type(signature));
    declaration
        .set("sym_visibility", Attr::string("private"))
        .region(no_body)
        .finish();
}

/// Calls the runtime with the status words, the kernel's number, and words that hold the size of
/// the grid and then each scalar.
fn replace_launch(module: &mut Module, launch: OpId, number: usize) {
    let op = module.op(launch);
    let (Some(block), Some(function)) = (
        op.block(),
        op.ancestors().find(|outer| outer.is(func::Func::DEF)),
    ) else {
        return;
    };
    let (status, span) = (module.arguments(function.entry_block(0))[0], op.span());
    let scalars = op
        .operands_named("kernelOperands")
        .iter()
        .filter(|&&value| !op.ty(value).is_memref());
    let values: Vec<_> = op.operands()[..3].iter().chain(scalars).copied().collect();
    for op in module.take_ops(block) {
        if op != launch {
            module.append(block, op);
            continue;
        }
        let builder = &mut module.builder(block, span);
        let words = builder
            .op(memref::Alloca::DEF)
            .value(Type::memref(&[values.len() as i64], Type::I64));
        for (at, &value) in values.iter().enumerate() {
            let operands = [
                as_word(builder, value),
                words,
                builder.integer(Type::INDEX, at as i64),
            ];
            builder.op(memref::Store::DEF).operands(&operands).finish();
        }
        let [status, words] = [status, words].map(|buffer| {
            builder.value(
                memref::ExtractAlignedPointerAsIndex::DEF,
                &[buffer],
                Type::INDEX,
            )
        });
        let number = builder.integer(Type::INDEX, number as i64);
        builder
            .op(func::Call::DEF)
            .operands(&[status, number, words])
            .set("callee", Attr::symbol(LAUNCH))
            .finish();
    }
}

fn as_word(builder: &mut Builder, value: Value) -> Value {
    let ty = builder.ty(value);
    let Some(bits) = ty.bits() else {
        return builder.value(arith::IndexCast::DEF, &[value], Type::I64);
    };
    let integer = if ty.is_float() {
        builder.value(arith::Bitcast::DEF, &[value], Type::integer(bits))
    } else {
        value
    };
    if bits == 64 {
        integer
    } else {
        builder.value(arith::ExtUI::DEF, &[integer], Type::I64)
    }
}
