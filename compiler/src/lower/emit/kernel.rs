//! Kernels, as functions of a `gpu.module`, and their launches.

use sylvite_verifier::dialects::gpu;
use sylvite_verifier::ir::{self, Attr, AttrKind, TypeKind, Value};

use super::{Emitter, stored_type};
use crate::abi::DEVICE_API;
use crate::lower::algebra::{Op, Var};
use crate::lower::gpu::Kernel;
use crate::lower::stmt::{Stmt, all_exprs, walk};

pub(super) const KERNELS: &str = "sylvite_kernels";

impl Emitter<'_> {
    pub(super) fn launch(&mut self, kernel: &Kernel) {
        let scalars = self.host_variables(kernel);
        let buffers = kernel.buffers.iter().map(|buffer| self.buffers[&buffer.0]);
        let arguments: Vec<_> = buffers
            .chain(scalars.iter().map(|var| self.variables[var].0))
            .collect();
        self.define_kernel(kernel, &scalars, &self.module.types(&arguments));

        let threads = kernel.threads.map(|count| self.algebra.index(count));
        let sizes: Vec<_> = kernel
            .grid
            .into_iter()
            .chain(threads)
            .map(|size| self.scalar(size))
            .collect();
        let list = |part: fn(&(crate::lower::algebra::MemoryId, bool)) -> i64| {
            Attr::dense_array(
                ir::Type::I64,
                &kernel.buffers.iter().map(part).collect::<Vec<_>>(),
            )
        };
        self.span = kernel.span;
        let mut builder = self.here();
        let launch = sizes.chunks(1).fold(
            builder.op(gpu::LaunchFunc::DEF).operands(&[]),
            |launch, size| launch.operands(size),
        );
        let launch = (0..4)
            .fold(launch, |launch, _| launch.operands(&[]))
            .operands(&arguments);
        launch
            .set(
                "kernel",
                Attr::new(AttrKind::Symbol(vec![
                    KERNELS.to_owned(),
                    kernel.name.clone(),
                ])),
            )
            .set("sylvite.buffers", list(|buffer| buffer.0.0.into()))
            .set("sylvite.writes", list(|buffer| buffer.1.into()))
            .finish();
    }

    /// The arguments of the pipeline and the counters of the host's loops that a kernel uses.
    fn host_variables(&self, kernel: &Kernel) -> Vec<Var> {
        let mut own = [kernel.block_ids, kernel.thread_ids].concat();
        walk(&kernel.body, &mut |stmt| {
            if let Stmt::For(each) = stmt {
                own.push(each.counter);
            }
        });
        let mut used = Vec::new();
        for expr in all_exprs(self.algebra, &kernel.body) {
            match &self.algebra[expr].op {
                Op::Variable(var) => used.push(*var),
                Op::Fold {
                    counter,
                    accumulators,
                } => own.extend(accumulators.iter().chain([counter])),
                _ => {}
            }
        }
        used.retain(|var| !own.contains(var));
        used.sort_unstable();
        used
    }

    fn define_kernel(&mut self, kernel: &Kernel, scalars: &[Var], types: &[ir::Type]) {
        let shared = kernel.shared.iter().map(|&(memory, size)| {
            let element = stored_type(self.memories[memory.0 as usize].element);
            let space = gpu::ADDRESS_SPACE.case("workgroup");
            ir::Type::new(TypeKind::MemRef {
                shape: Some(vec![size]),
                element,
                layout: None,
                space: Some(space),
            })
        });
        let all_types: Vec<_> = types.iter().copied().chain(shared).collect();

        // A kernel sees nothing of the host's values.
        let host = (
            std::mem::take(&mut self.scopes),
            std::mem::take(&mut self.emitted),
            self.variables.clone(),
            self.buffers.clone(),
        );
        self.is_in_kernel = true;
        let body = self.region(&all_types, false, |emitter, arguments| {
            emitter.bind_kernel_arguments(kernel, scalars, arguments);
            emitter.block(&kernel.body);
            emitter.here().op(gpu::Return::DEF).finish();
        });
        self.is_in_kernel = false;
        (self.scopes, self.emitted, self.variables, self.buffers) = host;

        let function = self.module.new_op(gpu::Func::DEF, kernel.span).region(body);
        let function = function
            .set("sym_name", Attr::string(&kernel.name))
            .set(
                "function_type",
                Attr::of_type(ir::Type::function(types, &[])),
            )
            .set("gpu.kernel", Attr::unit())
            .set(
                "known_block_size",
                Attr::dense_array(ir::Type::I32, &kernel.threads),
            )
            .set(
                "workgroup_attributions",
                Attr::integer(ir::Type::I64, kernel.shared.len() as i64),
            );
        let function = function.finish();
        if let Some(api) = kernel.api {
            self.module
                .set_attribute(function, DEVICE_API, Attr::string(api.name()));
        }
        self.kernels.push(function);
    }

    fn bind_kernel_arguments(&mut self, kernel: &Kernel, scalars: &[Var], arguments: &[Value]) {
        let (buffers, rest) = arguments.split_at(kernel.buffers.len());
        let (values, shared) = rest.split_at(scalars.len());
        let memories = kernel
            .buffers
            .iter()
            .map(|buffer| buffer.0)
            .chain(kernel.shared.iter().map(|shared| shared.0));
        for (memory, &value) in memories.zip(buffers.iter().chain(shared)) {
            let declared = &self.memories[memory.0 as usize];
            self.module.set_name_hint(value, &declared.name);
            self.module.set_argument_span(value, declared.span);
            self.buffers.insert(memory, value);
        }
        for (&var, &value) in scalars.iter().zip(values) {
            self.bind(var, value);
        }
        self.span = kernel.span;
        for (def, ids) in [
            (gpu::BlockId::DEF, kernel.block_ids),
            (gpu::ThreadId::DEF, kernel.thread_ids),
        ] {
            for (axis, id) in (0..).zip(ids) {
                let position = self
                    .here()
                    .op(def)
                    .set("dimension", gpu::DIMENSION.attribute(axis))
                    .value(ir::Type::INDEX);
                self.bind(id, position);
            }
        }
    }

    /// Puts the kernels in the module, if there are any.
    pub(super) fn add_kernels(&mut self) {
        if self.kernels.is_empty() {
            return;
        }
        let block = self.module.new_block(&[]);
        self.kernels
            .iter()
            .for_each(|&kernel| self.module.append(block, kernel));
        let region = self.module.new_region(&[block]);
        let top = self.module.body();
        let root = self.module.root().id;
        self.module
            .builder(top, self.span)
            .op(gpu::GpuModule::DEF)
            .set("sym_name", Attr::string(KERNELS))
            .region(region)
            .finish();
        self.module
            .set_attribute(root, "gpu.container_module", Attr::unit());
    }
}
