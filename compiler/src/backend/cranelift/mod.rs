//! Translates legal IR for Cranelift, into any kind of [`Module`]: a JIT's or an object file's.
//!
//! A function takes a number as itself, with half floats as their bits. It takes a memref as the
//! address of its first element, followed by those of its offset, sizes and strides that its type
//! leaves open. An entry point takes the address of such values, each in a word of 8 bytes.

mod baseline;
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

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir as clif;
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_codegen::{CodegenError, Context};
use cranelift_module::{FuncId, Module, ModuleReloc};
pub(crate) use isa::{isa, machine};
pub(crate) use symbols::{EXTERN_PREFIX, Home, Symbols, WORD_BYTES};

use sylvite_verifier::dialects::{func, scf};

use super::{Unsupported, x86};
use crate::ir::Op;
use crate::passes::{CALLED_BY, NEST};
use crate::runtime;

/// The backtracking allocator takes time quadratic in the blocks that one variable passes through.
const MOST_BACKTRACKED_BLOCKS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Allocator {
    Backtracking,
    /// It is quicker, and its code is slower.
    SinglePass,
}

enum Body {
    Cranelift(Box<Context>, Allocator),
    Baseline(baseline::Code),
    Nest(x86::Nest),
}

/// A function that is translated. Compiling it needs neither the IR nor the [`Module`].
pub(crate) struct Unit {
    id: FuncId,
    name: String,
    /// What to blame if it cannot be compiled.
    op: Op,
    /// How many ops it has.
    size: usize,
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
            let mut size = 0;
            self.ir.walk(op, &mut |_| size += 1);
            let body = if let Some(isa) = self.nest_isa
                && self.ir.has_attribute(op, NEST)
            {
                Body::Nest(x86::Nest::select(self.ir, op, isa)?)
            } else {
                let function = function::translate(self, op)?;
                // A program may call any other of its functions from a loop.
                let is_cold = match self.is_program {
                    true => self.is_main(op) && !has_loop(&function),
                    false => !self.ir.contains(op, |inner| self.is_hot_loop(inner)),
                };
                self.body(function, is_cold)
            };
            units.push(Unit {
                id,
                name: self.name_of(id),
                op,
                size,
                body,
            });
        }
        for entry in self.take_entries() {
            let function = calls::entry_point(self, &entry)?;
            units.push(Unit {
                id: entry.id,
                name: self.name_of(entry.id),
                op: entry.function,
                size: 0,
                body: self.body(function, true),
            });
        }
        Ok(units)
    }

    /// A loop is not hot if it holds no other, and hands each iteration's work to loops elsewhere.
    fn is_hot_loop(&self, op: Op) -> bool {
        let ir = self.ir;
        let is_loop = |op| ir.code(op) == scf::For::CODE;
        let calls_loops = |op| {
            let is_nest = |callee| ir.has_attribute(callee, NEST);
            ir.code(op) == func::Call::CODE
                && (ir.has_attribute(op, CALLED_BY)
                    || self.named_by(op, "callee").is_ok_and(is_nest))
        };
        is_loop(op) && (ir.contains(op, is_loop) || !ir.contains(op, calls_loops))
    }

    /// The JIT spends little on cold code.
    fn body(&self, function: clif::Function, is_cold: bool) -> Body {
        let is_cold = is_cold && matches!(self.home, Home::Jit);
        if is_cold
            && self.has_baseline
            && let Some(code) = baseline::compile(&function)
        {
            return Body::Baseline(code);
        }
        let allocator = match is_cold || function.dfg.num_blocks() > MOST_BACKTRACKED_BLOCKS {
            true => Allocator::SinglePass,
            false => Allocator::Backtracking,
        };
        Body::Cranelift(Box::new(Context::for_function(function)), allocator)
    }
}

/// Blocks are laid out after those that lead to them, except at the head of a loop.
fn has_loop(function: &clif::Function) -> bool {
    let mut is_placed = SecondaryMap::new();
    function.layout.blocks().any(|block| {
        is_placed[block] = true;
        function
            .block_successors(block)
            .any(|successor| is_placed[successor])
    })
}

impl Unit {
    /// Cranelift's IR.
    pub(crate) fn text(&self) -> String {
        match &self.body {
            Body::Baseline(_) => unreachable!("only the JIT has baseline code"),
            Body::Cranelift(context, _) => format!("; {}\n{}", self.name, context.func.display()),
            Body::Nest(_) => format!("; {} is left to the x86 emitter\n", self.name),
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
            Body::Baseline(code) => {
                let code = std::mem::take(code);
                compiled.bytes = code.bytes;
                compiled.relocations = code.relocations;
                compiled.sites = code.sites;
            }
            Body::Cranelift(context, allocator) => {
                let single_pass =
                    (*allocator == Allocator::SinglePass).then(|| isa::with_single_pass(isa));
                let isa = single_pass.as_deref().unwrap_or(isa);
                if single_pass.is_none() {
                    spill::keep_in_frame(&mut context.func);
                }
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
    let is_done = |(_, unit): &(usize, Unit)| matches!(unit.body, Body::Baseline(_));
    let (mut done, mut rest): (Vec<_>, Vec<_>) = units.into_iter().enumerate().partition(is_done);
    // The largest come first, so that the threads finish together.
    rest.sort_by_key(|(_, unit)| Reverse(unit.size));
    let compile =
        |(position, unit): &mut (usize, Unit)| (*position, unit.compile(isa, wants_assembly));
    let mut all: Vec<_> = runtime::map(rest, compile)
        .chain(done.iter_mut().map(compile))
        .collect();
    all.sort_by_key(|&(position, _)| position);
    all.into_iter().map(|(_, compiled)| compiled).collect()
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
