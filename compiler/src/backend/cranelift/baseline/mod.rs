//! Baseline code for x86-64: one pass over a cold function, with no register allocation.
//!
//! Entry checks and bounds run once for each call, yet cost Cranelift more than the loops do. Here
//! every value lives in the low bytes of a word of the frame, and passes through `rax`:
//!
//! ```text
//! v3 = iadd v1, v2      =>      mov rax, [rbp - 8];  mov rcx, [rbp - 16]
//!                               add rax, rcx;  mov [rbp - 24], rax
//! ```
//!
//! It takes scalars in the System V convention, and only the common instructions.

mod assembler;
mod frame;
mod values;

use std::ops::Range;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self as clif, AbiParam, ArgumentExtension, BlockCall, ExternalName, InstructionData, Opcode,
};
use cranelift_codegen::isa::CallConv;
use cranelift_module::{ModuleReloc, ModuleRelocTarget};

use self::assembler::*;
use self::frame::{Frame, Home};

/// `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`.
const ARGUMENTS: [Register; 6] = [7, 6, RDX, RCX, 8, 9];
const FLOAT_ARGUMENTS: u8 = 8;
/// Each page of a frame is touched in turn, so that a guard page is never skipped.
const PROBE_BYTES: i32 = 2048;

#[derive(Default)]
pub(super) struct Code {
    pub bytes: Vec<u8>,
    pub relocations: Vec<ModuleReloc>,
    /// Runs of instructions, each with its source location.
    pub sites: Vec<(Range<usize>, usize)>,
}

struct Emitter<'f> {
    function: &'f clif::Function,
    frame: Frame,
    code: Assembler,
    relocations: Vec<ModuleReloc>,
    /// Where each jump ends, and its target.
    jumps: Vec<(usize, clif::Block)>,
}

/// Where the convention puts an argument.
enum Passed {
    General(Register),
    Float(Register),
    /// This many bytes above the first argument on the stack.
    Stack(i32),
}

fn passed(parameters: &[AbiParam]) -> impl Iterator<Item = Passed> {
    let mut general = ARGUMENTS.into_iter().map(Passed::General);
    let mut floats = (0..FLOAT_ARGUMENTS).map(Passed::Float);
    let mut stack = (0..).step_by(8).map(Passed::Stack);
    parameters.iter().map_while(move |parameter| {
        let register = match parameter.value_type.is_float() {
            true => floats.next(),
            false => general.next(),
        };
        register.or_else(|| stack.next())
    })
}

/// `None` if the function has something that only Cranelift can compile.
pub(super) fn compile(function: &clif::Function) -> Option<Code> {
    let mut signatures = function
        .dfg
        .signatures
        .values()
        .chain([&function.signature]);
    if !signatures.all(|it| it.call_conv == CallConv::SystemV && it.returns.len() <= 1) {
        return None;
    }
    let mut emitter = Emitter {
        function,
        frame: Frame::of(function)?,
        code: Assembler::default(),
        relocations: Vec::new(),
        jumps: Vec::new(),
    };
    emitter.prologue()?;
    let mut starts = SecondaryMap::new();
    let mut sites = Vec::new();
    for block in function.layout.blocks() {
        starts[block] = emitter.code.bytes.len();
        for inst in function.layout.block_insts(block) {
            let start = emitter.code.bytes.len();
            emitter.instruction(inst, function.layout.next_block(block))?;
            let site = function.srcloc(inst);
            if !site.is_default() {
                sites.push((start..emitter.code.bytes.len(), site.bits() as usize));
            }
        }
    }
    for (jump, target) in emitter.jumps {
        emitter.code.aim(jump, starts[target]);
    }
    Some(Code {
        bytes: emitter.code.bytes,
        relocations: emitter.relocations,
        sites,
    })
}

impl Emitter<'_> {
    fn bytes_of(&self, value: clif::Value) -> u32 {
        self.function.dfg.value_type(value).bytes()
    }

    /// Extends the value to the whole register. It leaves the flags alone.
    fn load(&mut self, register: Register, value: clif::Value, is_signed: bool) {
        let bytes = self.bytes_of(value);
        match self.frame.homes[value] {
            Home::Constant(bits) if is_signed => {
                let unused = 64 - 8 * bytes;
                (self.code).constant(register, ((bits << unused) as i64 >> unused) as u64);
            }
            Home::Constant(bits) => self.code.constant(register, bits),
            Home::Word(offset) => (self.code).emit(
                extending(bytes, is_signed),
                register,
                Place::Memory(RBP, offset),
            ),
            Home::Unused => unreachable!("the frame has a home for each operand"),
        }
    }

    fn load_float(&mut self, register: Register, value: clif::Value) {
        self.load(RAX, value, false);
        self.code.emit(TO_VECTOR, register, Place::Register(RAX));
    }

    /// The bits above the value's own may be anything.
    fn save(&mut self, value: clif::Value, register: Register) {
        if let Home::Word(offset) = self.frame.homes[value] {
            self.code.emit(STORE, register, Place::Memory(RBP, offset));
        }
    }

    fn prologue(&mut self) -> Option<()> {
        let function = self.function;
        // push rbp
        self.code.raw(&[0x55]);
        self.code.emit(LOAD, RBP, Place::Register(RSP));
        for done in (0..self.frame.bytes).step_by(PROBE_BYTES as usize) {
            let step = (self.frame.bytes - done).min(PROBE_BYTES);
            self.code.emit(LEA, RSP, Place::Memory(RSP, -step));
            self.code.emit(STORE, RAX, Place::Memory(RSP, 0));
        }
        let arguments = function.dfg.block_params(function.layout.entry_block()?);
        for (&argument, passed) in arguments.iter().zip(passed(&function.signature.params)) {
            match passed {
                Passed::General(register) => self.code.emit(LOAD, RAX, Place::Register(register)),
                Passed::Float(register) => {
                    (self.code).emit(FROM_VECTOR, register, Place::Register(RAX))
                }
                // Above the caller's `rbp` and the return address.
                Passed::Stack(offset) => self.code.emit(LOAD, RAX, Place::Memory(RBP, 16 + offset)),
            }
            self.save(argument, RAX);
        }
        Some(())
    }

    fn instruction(&mut self, inst: clif::Inst, next: Option<clif::Block>) -> Option<()> {
        let dfg = &self.function.dfg;
        let operands = dfg.inst_args(inst);
        match dfg.insts[inst] {
            InstructionData::Jump { destination, .. } => self.go_to(destination, next),
            InstructionData::Brif {
                arg,
                blocks: [then, otherwise],
                ..
            } => {
                self.load(RAX, arg, false);
                self.code.emit(TEST, RAX, Place::Register(RAX));
                let skip = self.code.jump(Some(IntCC::Equal));
                if otherwise.len(&dfg.value_lists) == 0 {
                    self.jumps.push((skip, otherwise.block(&dfg.value_lists)));
                    self.go_to(then, next);
                } else {
                    self.go_to(then, None);
                    self.code.aim(skip, self.code.bytes.len());
                    self.go_to(otherwise, next);
                }
            }
            InstructionData::MultiAry {
                opcode: Opcode::Return,
                ..
            } => {
                if let Some(&result) = operands.first() {
                    let extension = self.function.signature.returns[0].extension;
                    self.load(RAX, result, extension == ArgumentExtension::Sext);
                    self.code.emit(TO_VECTOR, 0, Place::Register(RAX));
                }
                // leave; ret
                self.code.raw(&[0xc9, 0xc3]);
            }
            InstructionData::Call {
                opcode: Opcode::Call,
                func_ref,
                ..
            } => self.call(inst, func_ref)?,
            InstructionData::Store {
                opcode: Opcode::Store,
                args: [value, address],
                offset,
                ..
            } => {
                self.load(RAX, value, false);
                self.load(RCX, address, false);
                let place = Place::Memory(RCX, offset.into());
                self.code.emit(storing(self.bytes_of(value)), RAX, place);
            }
            _ => {
                let &[result] = dfg.inst_results(inst) else {
                    return None;
                };
                if !matches!(
                    dfg.insts[inst].opcode(),
                    Opcode::Iconst | Opcode::F32const | Opcode::F64const
                ) {
                    self.compute(inst, result)?;
                    self.save(result, RAX);
                }
            }
        }
        Some(())
    }

    fn go_to(&mut self, target: BlockCall, next: Option<clif::Block>) {
        let dfg = &self.function.dfg;
        let block = target.block(&dfg.value_lists);
        let arguments = target.args(&dfg.value_lists).filter_map(|it| it.as_value());
        // Through the stack, since a parameter may be the argument for another.
        for argument in arguments {
            self.load(RAX, argument, false);
            // push rax
            self.code.raw(&[0x50]);
        }
        for &parameter in dfg.block_params(block).iter().rev() {
            // pop rax
            self.code.raw(&[0x58]);
            self.save(parameter, RAX);
        }
        if next != Some(block) {
            self.jumps.push((self.code.jump(None), block));
        }
    }

    fn call(&mut self, inst: clif::Inst, callee: clif::FuncRef) -> Option<()> {
        let dfg = &self.function.dfg;
        let callee = &dfg.ext_funcs[callee];
        let parameters = &dfg.signatures[callee.signature].params;
        let arguments = dfg.inst_args(inst).iter().zip(parameters);
        for ((&argument, parameter), passed) in arguments.zip(passed(parameters)) {
            let is_signed = parameter.extension == ArgumentExtension::Sext;
            match passed {
                Passed::General(register) => self.load(register, argument, is_signed),
                Passed::Float(register) => self.load_float(register, argument),
                Passed::Stack(offset) => {
                    self.load(RAX, argument, is_signed);
                    self.code.emit(STORE, RAX, Place::Memory(RSP, offset));
                }
            }
        }
        self.address_of(&callee.name, 0)?;
        // call rax
        self.code.raw(&[0xff, 0xd0]);
        if let Some(&result) = dfg.inst_results(inst).first() {
            if dfg.value_type(result).is_float() {
                self.code.emit(FROM_VECTOR, 0, Place::Register(RAX));
            }
            self.save(result, RAX);
        }
        Some(())
    }

    /// Into `rax`.
    fn address_of(&mut self, name: &ExternalName, addend: i64) -> Option<()> {
        let ExternalName::User(name) = *name else {
            return None;
        };
        let name = &self.function.params.user_named_funcs()[name];
        self.relocations.push(ModuleReloc {
            offset: self.code.long_constant(RAX, 0) as u32,
            kind: Reloc::Abs8,
            name: ModuleRelocTarget::user(name.namespace, name.index),
            addend,
        });
        Some(())
    }
}
