//! What surrounds a kernel's body: its arguments, its bindings and its shared arrays.

use super::Writer;
use crate::backend::gpu::Language;
use crate::backend::gpu::program::{Buffer, Source, Space};
use crate::backend::gpu::spelling::fill;

impl Writer<'_> {
    pub(super) fn function(&mut self, number: usize) {
        self.line("");
        let declares_shared_inside = !self.language.packs_narrow_elements();
        if self.language == Language::Glsl {
            self.line(&format!(
                "#if SYLVITE_KERNEL == {number} // {}",
                self.kernel.name
            ));
        }
        if !declares_shared_inside {
            self.shared_arrays();
        }
        let heading = match self.language {
            Language::Glsl => self.glsl_heading(),
            Language::Wgsl => self.wgsl_heading(),
            Language::Metal => self.metal_heading(),
            _ => self.c_heading(),
        };
        self.line(&format!("{heading} {{"));
        self.depth += 1;
        if declares_shared_inside {
            self.shared_arrays();
        }
        self.body();
        self.depth -= 1;
        self.line(if self.language == Language::Glsl {
            "}\n#endif"
        } else {
            "}"
        });
    }

    fn shared_arrays(&mut self) {
        for (buffer, name) in self.kernel.buffers.iter().zip(self.buffers.clone()) {
            if let Space::Shared(length) = buffer.space {
                self.line(&fill(
                    self.spelling.shared_array,
                    &[self.element_type(buffer), &name, &length.to_string()],
                ));
            }
        }
    }

    /// Describes each buffer argument from its binding, itself, its element type and its name.
    fn buffer_arguments(
        &self,
        describe: impl Fn(usize, &Buffer, &str, &str) -> String,
    ) -> Vec<String> {
        let arguments = self.kernel.arguments().zip(&self.buffers).enumerate();
        arguments
            .map(|(binding, (buffer, name))| {
                describe(binding, buffer, self.element_type(buffer), name)
            })
            .collect()
    }

    /// Each scalar argument in `template`, of a type and a name.
    fn scalar_arguments(&self, template: &str) -> Vec<String> {
        self.kernel
            .scalars
            .iter()
            .map(|&scalar| {
                fill(
                    template,
                    &[self.type_name(scalar.kind), &self.operand(scalar)],
                )
            })
            .collect()
    }

    /// Declares the scalars as the fields of a structure, if there are any, and gives its binding.
    fn scalar_structure(
        &mut self,
        opening: &str,
        field: &str,
        closing: &str,
        instance: &str,
    ) -> Option<usize> {
        let fields = self.scalar_arguments(field);
        if fields.is_empty() {
            return None;
        }
        self.line(&format!(
            "{opening} {{\n    {}\n}}{closing}",
            fields.join("\n    ")
        ));
        for scalar in &self.kernel.scalars {
            if let Source::Register(register) = scalar.source {
                self.registers[register].insert_str(0, instance);
            }
        }
        Some(self.kernel.arguments().count())
    }

    fn c_heading(&self) -> String {
        let ([x, y, z], name) = (self.kernel.block, &self.kernel.name);
        let (start, space, restrict) = match self.language {
            Language::OpenCl => (
                format!("__kernel __attribute__((reqd_work_group_size({x}, {y}, {z}))) void"),
                "__global ",
                "restrict",
            ),
            _ => (
                format!(
                    "extern \"C\" __global__ void __launch_bounds__({})",
                    x * y * z
                ),
                "",
                "__restrict__",
            ),
        };
        let buffers = self.buffer_arguments(|_, buffer, ty, name| {
            format!("{space}{}{ty}* {restrict} {name}", constness(buffer))
        });
        format!(
            "{start} {name}(\n    {})",
            [buffers, self.scalar_arguments("$0 $1")]
                .concat()
                .join(",\n    ")
        )
    }

    fn metal_heading(&mut self) -> String {
        let name = &self.kernel.name;
        let mut arguments = self.buffer_arguments(|binding, buffer, ty, name| {
            format!(
                "device {}{ty}* {name} [[buffer({binding})]]",
                constness(buffer)
            )
        });
        if let Some(binding) = self.scalar_structure(
            &format!("struct {name}_scalars"),
            "$0 $1;",
            ";\n",
            "scalars.",
        ) {
            arguments.push(format!(
                "constant {name}_scalars& scalars [[buffer({binding})]]"
            ));
        }
        arguments.push("uint3 group_id [[threadgroup_position_in_grid]]".to_owned());
        arguments.push("uint3 local_id [[thread_position_in_threadgroup]]".to_owned());
        // Without this, a kernel that takes many registers may not be dispatched at all.
        let threads: i64 = self.kernel.block.iter().product();
        format!(
            "[[max_total_threads_per_threadgroup({threads})]]\nkernel void {name}(\n    {})",
            arguments.join(",\n    ")
        )
    }

    fn glsl_heading(&mut self) -> String {
        let [x, y, z] = self.kernel.block;
        self.line(&format!(
            "layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"
        ));
        let bindings = self.buffer_arguments(|binding, buffer, ty, name| {
            let access = if buffer.is_written { "" } else { "readonly " };
            format!("layout(std430, binding = {binding}) {access}buffer Binding{binding} {{ {ty} {name}[]; }};")
        });
        bindings.iter().for_each(|binding| self.line(binding));
        self.scalar_structure(
            &format!(
                "layout(std430, binding = {}) readonly buffer Scalars",
                bindings.len()
            ),
            "$0 $1;",
            ";",
            "",
        );
        "\nvoid main()".to_owned()
    }

    fn wgsl_heading(&mut self) -> String {
        let ([x, y, z], name) = (self.kernel.block, &self.kernel.name);
        let instance = format!("{name}_scalars");
        let mut bindings = self.buffer_arguments(|binding, buffer, ty, name| {
            format!(
                "@group(0) @binding({binding}) var<storage, {}> {name}: array<{ty}>;",
                if buffer.is_written {
                    "read_write"
                } else {
                    "read"
                }
            )
        });
        if let Some(binding) = self.scalar_structure(
            &format!("struct {name}_Scalars"),
            "$1: $0,",
            "",
            &format!("{instance}."),
        ) {
            bindings.push(format!(
                "@group(0) @binding({binding}) var<storage, read> {instance}: {name}_Scalars;"
            ));
        }
        bindings.iter().for_each(|binding| self.line(binding));
        format!(
            "\n@compute @workgroup_size({x}, {y}, {z})\n\
             fn {name}(@builtin(workgroup_id) group_id: vec3<u32>, @builtin(local_invocation_id) local_id: vec3<u32>)"
        )
    }
}

fn constness(buffer: &Buffer) -> &'static str {
    if buffer.is_written { "" } else { "const " }
}
