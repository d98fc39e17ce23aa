//! Lays out allocated machine code, and has iced encode it.

use std::fmt::Write;

use iced_x86::{
    Code, Encoder, Formatter, GasFormatter, IcedError, Instruction, MemoryOperand, OpKind, Register,
};
use regalloc2::{Allocation, Edit, InstPosition, Output, PReg, ProgPoint, RegClass};

use super::allocate::{CALLEE_SAVED, SPILL_SLOT_BYTES};
use super::evex::{self, vector_number};
use super::machine::{Arg, Base, Effect, Function, Inst, Role, Size, WIDTH};

/// Of the function and its frame.
pub(super) const ALIGNMENT: usize = 64;
const LOOP_ALIGNMENT: usize = 32;
const PAGE_BYTES: usize = 4096;
/// The no-ops that the processor manuals recommend, by length.
const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

fn register(physical: PReg, size: Size) -> Register {
    let number = physical.hw_enc() as u32;
    match size {
        // iced lists AH to BH between BL and SPL.
        Size::Byte => Register::AL + if number < 4 { number } else { number + 4 },
        Size::Word => Register::AX + number,
        Size::Dword => Register::EAX + number,
        Size::Qword => Register::RAX + number,
        Size::Xmm => Register::XMM0 + number,
        Size::Ymm => Register::YMM0 + number,
        Size::Zmm => Register::ZMM0 + number,
        Size::Mask => Register::K0 + number,
    }
}

fn stack(offset: usize) -> MemoryOperand {
    MemoryOperand::with_base_displ(Register::RSP, offset as i64)
}

/// The function with real registers. Until it is encoded, a branch's target is a block's number,
/// and an address relative to `rip` is an offset in the pool.
pub(super) struct Listing<'a> {
    function: &'a Function,
    blocks: Vec<Vec<Instruction>>,
    saved: Vec<Register>,
    /// The frame holds the `alloca`s, the spill slots from here on, and then the caller's `rsp`.
    spill_offset: usize,
    caller_offset: usize,
}

/// Where a nest keeps its caller's registers, once its prologue has run.
pub(crate) struct Frame {
    /// The encodings of those that it has pushed, in order.
    pub pushed: Vec<u8>,
    /// If it has moved `rsp` since, how far above that the earlier value lies.
    pub rsp_offset: Option<usize>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(function: &'a Function, output: &Output) -> Result<Self, IcedError> {
        let moved = output.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let mut used = regalloc2::PRegSet::empty();
        output
            .allocs
            .iter()
            .chain(moved)
            .filter_map(|place| place.as_reg())
            .for_each(|physical| used.add(physical));
        let saved = CALLEE_SAVED
            .iter()
            .map(|&number| PReg::new(number, RegClass::Int))
            .filter(|&saved| used.contains(saved));
        let spill_offset = function.frame_bytes.next_multiple_of(WIDTH);
        let mut listing = Self {
            function,
            blocks: Vec::new(),
            saved: saved
                .map(|physical| register(physical, Size::Qword))
                .collect(),
            spill_offset,
            caller_offset: spill_offset + output.num_spillslots * SPILL_SLOT_BYTES,
        };
        listing.place_blocks(output)?;
        listing.link_blocks()?;
        Ok(listing)
    }

    fn place_blocks(&mut self, output: &Output) -> Result<(), IcedError> {
        let mut edits = output.edits.iter().peekable();
        let mut number = 0;
        for block in &self.function.blocks {
            let mut placed = if number == 0 {
                self.prologue()?
            } else {
                Vec::new()
            };
            for inst in &block.insts {
                let id = regalloc2::Inst::new(number);
                for position in [InstPosition::Before, InstPosition::After] {
                    while let Some((_, Edit::Move { from, to })) =
                        edits.next_if(|edit| edit.0 == ProgPoint::new(id, position))
                    {
                        placed.push(self.copy(*from, *to)?);
                    }
                    if position == InstPosition::Before {
                        self.place(inst, output.inst_allocs(id), &mut placed)?;
                    }
                }
                number += 1;
            }
            if self.function.isa.has_avx512 {
                placed.iter_mut().for_each(evex::reach_registers);
            }
            self.blocks.push(placed);
        }
        Ok(())
    }

    fn prologue(&self) -> Result<Vec<Instruction>, IcedError> {
        let mut code: Vec<_> = self
            .saved
            .iter()
            .map(|&saved| Instruction::with1(Code::Push_r64, saved))
            .collect();
        if self.caller_offset > 0 {
            let bytes = (self.caller_offset + 8).next_multiple_of(ALIGNMENT);
            code.push(Instruction::with2(
                Code::Mov_r64_rm64,
                Register::RAX,
                Register::RSP,
            ));
            code.push(Instruction::with2(
                Code::And_rm64_imm8,
                Register::RSP,
                -(ALIGNMENT as i32),
            ));
            // Each page is touched in turn, so that a guard page is never skipped.
            for done in (0..bytes).step_by(PAGE_BYTES / 2) {
                code.push(Instruction::with2(
                    Code::Sub_rm64_imm32,
                    Register::RSP,
                    (bytes - done).min(PAGE_BYTES / 2) as i32,
                ));
                code.push(Instruction::with2(
                    Code::Mov_rm64_r64,
                    stack(0),
                    Register::RAX,
                ));
            }
            code.push(Instruction::with2(
                Code::Mov_rm64_r64,
                stack(self.caller_offset),
                Register::RAX,
            ));
        }
        code.into_iter().collect()
    }

    pub(super) fn frame(&self) -> Frame {
        Frame {
            pushed: self
                .saved
                .iter()
                .map(|&saved| (saved as u32 - Register::RAX as u32) as u8)
                .collect(),
            rsp_offset: (self.caller_offset > 0).then_some(self.caller_offset),
        }
    }

    fn epilogue(&self, code: &mut Vec<Instruction>) -> Result<(), IcedError> {
        if self.caller_offset > 0 {
            code.push(Instruction::with2(
                Code::Mov_r64_rm64,
                Register::RSP,
                stack(self.caller_offset),
            )?);
        }
        for &saved in self.saved.iter().rev() {
            code.push(Instruction::with1(Code::Pop_r64, saved)?);
        }
        code.extend([
            Instruction::with(Code::VEX_Vzeroupper),
            Instruction::with(Code::Retnq),
        ]);
        Ok(())
    }

    fn spill_slot(&self, place: Allocation) -> MemoryOperand {
        stack(self.spill_offset + place.index() * SPILL_SLOT_BYTES)
    }

    fn copy(&self, from: Allocation, to: Allocation) -> Result<Instruction, IcedError> {
        let some = from
            .as_reg()
            .or(to.as_reg())
            .expect("regalloc2 never moves between stack slots");
        let (load, store, size) = match some.class() {
            RegClass::Int => (Code::Mov_r64_rm64, Code::Mov_rm64_r64, Size::Qword),
            RegClass::Vector => (Code::VEX_Kmovq_kr_km64, Code::VEX_Kmovq_m64_kr, Size::Mask),
            RegClass::Float => {
                let size = self.function.width();
                (
                    self.function.vector_move(),
                    size.form(Code::VEX_Vmovups_xmmm128_xmm),
                    size,
                )
            }
        };
        match (from.as_reg(), to.as_reg()) {
            (Some(from), Some(to)) => {
                Instruction::with2(load, register(to, size), register(from, size))
            }
            (Some(from), None) => {
                Instruction::with2(store, self.spill_slot(to), register(from, size))
            }
            (None, _) => Instruction::with2(load, register(some, size), self.spill_slot(from)),
        }
    }

    fn place(
        &self,
        inst: &Inst,
        places: &[Allocation],
        code: &mut Vec<Instruction>,
    ) -> Result<(), IcedError> {
        match inst.code {
            Code::Retnq => return self.epilogue(code),
            // Branches are added once the layout is known, and a `nop` only names a register.
            _ if inst.effect == Effect::Ends => return Ok(()),
            Code::Nopd => return Ok(()),
            _ => {}
        }
        let placed = self.with_operands(inst, places);
        if vector_number(placed.memory_index()).is_some() {
            code.extend(prepare_gather(&placed)?);
        }
        let is_copy = [Code::Mov_r64_rm64, self.function.vector_move()].contains(&inst.code);
        if !(is_copy && placed.op0_register() == placed.op1_register()) {
            code.push(placed);
        }
        Ok(())
    }

    fn with_operands(&self, inst: &Inst, places: &[Allocation]) -> Instruction {
        let mut places = places.iter().copied();
        let mut next = || places.next().expect("each operand has an allocation");
        let in_register = |place: Allocation, size| {
            register(place.as_reg().expect("it asked for a register"), size)
        };
        let mut placed = Instruction::default();
        placed.set_code(inst.code);
        placed.set_has_lock_prefix(matches!(
            inst.code,
            Code::Xadd_rm32_r32 | Code::Xadd_rm64_r64
        ));
        for (slot, arg) in (0..).zip(&inst.args) {
            match *arg {
                // These come after all that are encoded.
                Arg::Register(.., Role::ReadFixed(_) | Role::WriteFixed(_)) | Arg::Label => break,
                // Only a gather writes its mask early.
                Arg::Register(_, Size::Mask, Role::Predicate | Role::WriteEarly) => {
                    placed.set_op_mask(in_register(next(), Size::Mask));
                }
                Arg::Register(_, size, role) => {
                    let place = next();
                    if place.is_stack() {
                        set_memory(&mut placed, slot, self.spill_slot(place));
                    } else {
                        placed.set_op_register(slot, in_register(place, size));
                    }
                    if let Role::Update(_) = role {
                        next();
                    }
                }
                Arg::Memory(address) => {
                    let base = match address.base {
                        Base::Register(_) => in_register(next(), Size::Qword),
                        Base::Frame => Register::RSP,
                        Base::Pool => Register::RIP,
                    };
                    let mut memory =
                        MemoryOperand::with_base_displ(base, address.displacement.into());
                    if let Some((_, size, scale)) = address.index {
                        (memory.index, memory.scale) = (in_register(next(), size), scale.into());
                    }
                    set_memory(&mut placed, slot, memory);
                }
                Arg::Immediate(kind, value) => {
                    placed.set_op_kind(slot, kind);
                    placed.set_immediate_i64(slot, value);
                }
            }
        }
        placed
    }

    /// Adds the branches, going straight past blocks that only jump.
    fn link_blocks(&mut self) -> Result<(), IcedError> {
        let blocks = &self.function.blocks;
        let is_skipped: Vec<_> = (0..blocks.len())
            .map(|at| at > 0 && self.blocks[at].is_empty() && blocks[at].successors.len() == 1)
            .collect();
        // A loop ends in a block with two successors, so these chains have no cycle.
        let resolve = |mut at: usize| {
            while is_skipped[at] {
                at = blocks[at].successors[0];
            }
            at
        };
        for (at, block) in blocks.iter().enumerate().filter(|&(at, _)| !is_skipped[at]) {
            let following = (at + 1..blocks.len()).find(|&later| !is_skipped[later]);
            let Some(mut last) = block.successors.last().copied().map(resolve) else {
                continue;
            };
            if let ([taken, _], Some(branch)) = (&block.successors[..], block.insts.last()) {
                let (mut code, mut taken) = (branch.code, resolve(*taken));
                if Some(taken) == following {
                    code = code.negate_condition_code();
                    std::mem::swap(&mut taken, &mut last);
                }
                self.blocks[at].push(Instruction::with_branch(code, taken as u64)?);
            }
            if Some(last) != following {
                self.blocks[at].push(Instruction::with_branch(Code::Jmp_rel32_64, last as u64)?);
            }
        }
        Ok(())
    }

    /// Position-independent code, followed by its constants.
    pub(super) fn encode(&self) -> Result<Vec<u8>, IcedError> {
        let mut encoder = Encoder::new(64);
        let (mut length, mut starts) = (0usize, Vec::new());
        // Where a 32-bit offset lies, where its instruction ends, and the instruction.
        let mut fixups = Vec::new();
        for (at, block) in self.blocks.iter().enumerate() {
            let is_hot = self
                .function
                .loops
                .iter()
                .any(|nest| nest.is_innermost && nest.head == at);
            while is_hot && !length.is_multiple_of(LOOP_ALIGNMENT) {
                let nop = NOPS[(LOOP_ALIGNMENT - length % LOOP_ALIGNMENT).min(NOPS.len()) - 1];
                nop.iter().for_each(|&byte| encoder.write_u8(byte));
                length += nop.len();
            }
            starts.push(length);
            for instruction in block {
                let start = length;
                length += encoder.encode(instruction, start as u64)?;
                if instruction.op0_kind() == OpKind::NearBranch64 {
                    fixups.push((length - 4, length, instruction));
                } else if instruction.memory_base() == Register::RIP {
                    fixups.push((
                        start + encoder.get_constant_offsets().displacement_offset(),
                        length,
                        instruction,
                    ));
                }
            }
        }
        let mut bytes = encoder.take_buffer();
        let width = self.function.width() as usize;
        let pool_start = length.next_multiple_of(width);
        for (at, end, instruction) in fixups {
            let target = match instruction.op0_kind() {
                OpKind::NearBranch64 => starts[instruction.near_branch64() as usize],
                _ => pool_start + instruction.memory_displacement64() as usize,
            };
            bytes[at..at + 4].copy_from_slice(&(target as i32 - end as i32).to_le_bytes());
        }
        bytes.resize(pool_start, 0xcc);
        bytes.extend(self.function.pool.iter().flat_map(|it| &it[..width]));
        Ok(bytes)
    }

    /// The code in AT&T syntax, as Cranelift prints its own.
    pub(super) fn text(&self) -> String {
        let mut formatter = GasFormatter::new();
        formatter
            .options_mut()
            .set_space_after_operand_separator(true);
        formatter.options_mut().set_rip_relative_addresses(true);
        formatter.options_mut().set_uppercase_hex(false);
        let mut text = String::new();
        for (at, block) in self
            .blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| !block.is_empty())
        {
            let _ = writeln!(text, "block{at}:");
            for instruction in block {
                text.push_str("  ");
                if instruction.op0_kind() == OpKind::NearBranch64 {
                    formatter.format_mnemonic(instruction, &mut text);
                    let _ = write!(text, " block{}", instruction.near_branch64());
                } else {
                    formatter.format(instruction, &mut text);
                }
                text.push('\n');
            }
        }
        text.replace("(%rip)", "+constants(%rip)")
    }
}

/// A gather merges into its result and clears its mask, so both start afresh.
fn prepare_gather(gather: &Instruction) -> Result<[Instruction; 2], IcedError> {
    let on_itself =
        |code, register: Register| Instruction::with3(code, register, register, register);
    let number = vector_number(gather.op0_register()).expect("it gathers into a vector");
    let filled = match gather.op_mask() {
        Register::None if gather.op2_register() >= Register::YMM0 => {
            on_itself(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, gather.op2_register())
        }
        Register::None => on_itself(Code::VEX_Vpcmpeqd_xmm_xmm_xmmm128, gather.op2_register()),
        mask => Instruction::with3(Code::VEX_Kxnorw_kr_kr_kr, mask, Register::K0, Register::K0),
    };
    Ok([
        on_itself(Code::VEX_Vpxor_xmm_xmm_xmmm128, Register::XMM0 + number)?,
        filled?,
    ])
}

fn set_memory(instruction: &mut Instruction, slot: u32, memory: MemoryOperand) {
    instruction.set_op_kind(slot, OpKind::Memory);
    instruction.set_memory_base(memory.base);
    instruction.set_memory_index(memory.index);
    instruction.set_memory_index_scale(memory.scale);
    instruction.set_memory_displacement64(memory.displacement as u64);
    instruction.set_memory_displ_size(u32::from(memory.displacement != 0));
}
