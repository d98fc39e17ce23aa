//! Translates legal IR for Cranelift, into any kind of [`Module`]: a JIT's or an object file's.
//!
//! A function takes a number as itself, with half floats as their bits. It takes a memref as the
//! address of its first element, followed by those of its offset, sizes and strides that its type
//! leaves open. An entry point takes the address of such values, each in a word of 8 bytes.

mod calls;
mod control;
mod function;
mod isa;
mod memory;
mod scalar;
mod spill;
mod symbols;
mod vector;
mod views;

use std::ops::Range;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_codegen::{CodegenError, Context};
use cranelift_module::{FuncId, Module, ModuleReloc};
pub(crate) use isa::{isa, machine};
pub(crate) use symbols::{EXTERN_PREFIX, Home, Symbols, WORD_BYTES};

use super::{Unsupported, x86};
use crate::ir::Op;
use crate::passes::NEST;
use crate::runtime;

enum Body {
    Cranelift(Box<Context>),
    Nest(x86::Nest),
}

/// A function that is translated. Compiling it needs neither the IR nor the [`Module`].
pub(crate) struct Unit {
    id: FuncId,
    name: String,
    /// What to blame if it cannot be compiled.
    op: Op,
    body: Body,
}

pub(crate) struct Compiled {
    pub id: FuncId,
    pub op: Op,
    pub alignment: u64,
    pub bytes: Vec<u8>,
    pub relocations: Vec<ModuleReloc>,
    /// In a program: runs of instructions, each with the number of its op in [`Symbols::sites`].
    pub sites: Vec<(Range<usize>, usize)>,
    pub frame: Option<Frame>,
    pub assembly: Option<String>,
}

/// What an unwinder must know of a function.
pub(crate) enum Frame {
    Cranelift(UnwindInfo),
    Nest(x86::Frame),
}

impl Symbols<'_> {
    /// Every function that has a body, and the entry points asked for so far.
    pub(crate) fn translate(&mut self) -> Result<Vec<Unit>, Unsupported> {
        let mut units = Vec::new();
        for op in self.ir.functions() {
            let id = self.function(op)?;
            let body = match self.ir.has_attribute(op, NEST) {
                true => Body::Nest(x86::Nest::select(self.ir, op)?),
                false => Body::Cranelift(Box::new(Context::for_function(function::translate(
                    self, op,
                )?))),
            };
            units.push(Unit {
                id,
                name: self.name_of(id),
                op,
                body,
            });
        }
        for entry in self.take_entries() {
            let body = Body::Cranelift(Box::new(Context::for_function(calls::entry_point(
                self, &entry,
            )?)));
            units.push(Unit {
                id: entry.id,
                name: self.name_of(entry.id),
                op: entry.function,
                body,
            });
        }
        Ok(units)
    }
}

impl Unit {
    /// Cranelift's IR.
    pub(crate) fn text(&self) -> String {
        match &self.body {
            Body::Cranelift(context) => format!("; {}\n{}", self.name, context.func.display()),
            Body::Nest(_) => format!("; {} is left to the AVX2 emitter\n", self.name),
        }
    }

    fn compile(
        &mut self,
        isa: &dyn TargetIsa,
        wants_assembly: bool,
    ) -> Result<Compiled, Unsupported> {
        let mut compiled = Compiled {
            id: self.id,
            op: self.op,
            alignment: x86::ALIGNMENT,
            bytes: Vec::new(),
            relocations: Vec::new(),
            sites: Vec::new(),
            frame: None,
            assembly: None,
        };
        match &mut self.body {
            Body::Nest(nest) => {
                let frame;
                (compiled.bytes, frame, compiled.assembly) = nest.compile(wants_assembly);
                compiled.frame = Some(Frame::Nest(frame));
            }
            Body::Cranelift(context) => {
                spill::keep_in_frame(&mut context.func);
                context.set_disasm(wants_assembly);
                let refused = |cause: &CodegenError| {
                    Unsupported::new(
                        self.op,
                        format!("this function, as Cranelift refuses it: {cause:?}"),
                    )
                };
                context
                    .compile(isa, &mut ControlPlane::default())
                    .map_err(|error| refused(&error.inner))?;
                let code = context
                    .take_compiled_code()
                    .expect("it has just been compiled");
                if isa.flags().unwind_info() {
                    let information = code
                        .create_unwind_info(isa)
                        .map_err(|error| refused(&error))?;
                    compiled.frame = information.map(Frame::Cranelift);
                }
                let relocation = |at| ModuleReloc::from_mach_reloc(at, &context.func, self.id);
                compiled.relocations = code.buffer.relocs().iter().map(relocation).collect();
                let marked = code
                    .buffer
                    .get_srclocs_sorted()
                    .iter()
                    .filter(|it| !it.loc.is_default());
                compiled.sites = marked
                    .map(|it| (it.start as usize..it.end as usize, it.loc.bits() as usize))
                    .collect();
                compiled.alignment = code.buffer.alignment.into();
                compiled.bytes = code.code_buffer().to_vec();
                compiled.assembly = code.vcode;
            }
        }
        compiled.assembly = compiled
            .assembly
            .map(|assembly| format!("{}:\n{assembly}", self.name));
        Ok(compiled)
    }
}

/// Compiles on all processors. The results are in the order of `units`.
pub(crate) fn compile(
    units: Vec<Unit>,
    isa: &dyn TargetIsa,
    wants_assembly: bool,
) -> Result<Vec<Compiled>, Unsupported> {
    runtime::map(units, |unit| unit.compile(isa, wants_assembly)).collect()
}

pub(crate) fn define(
    module: &mut dyn Module,
    functions: &[Compiled],
) -> Result<(), Box<cranelift_module::ModuleError>> {
    for function in functions {
        module.define_function_bytes(
            function.id,
            function.alignment,
            &function.bytes,
            &function.relocations,
        )?;
    }
    Ok(())
}
