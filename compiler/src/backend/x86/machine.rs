//! Machine instructions on virtual registers, in SSA form with block parameters.

use iced_x86::{Code, OpKind};
use regalloc2::{PReg, RegClass, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evex;
use super::isa::Isa;
use super::masks::Mask;
use crate::ir::{Handle, SecondaryMap};

impl Handle for VReg {
    fn position(self) -> usize {
        self.vreg()
    }
}

/// The bytes of the widest register.
pub(super) const WIDTH: usize = 64;
/// Most instructions work on each part of this size separately.
pub(super) const BLOCK: usize = 16;

/// Which part of a register an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Size {
    /// A mask register, which has no parts.
    Mask = 0,
    Byte = 1,
    Word = 2,
    Dword = 4,
    Qword = 8,
    Xmm = 16,
    Ymm = 32,
    Zmm = 64,
}

impl Size {
    /// The smallest vector register that holds `bytes`.
    pub(super) fn vector(bytes: usize) -> Self {
        match bytes {
            ..=16 => Self::Xmm,
            17..=32 => Self::Ymm,
            _ => Self::Zmm,
        }
    }

    /// regalloc2's third class serves for the mask registers.
    pub(super) fn class(self) -> RegClass {
        match self {
            Self::Mask => RegClass::Vector,
            Self::Xmm | Self::Ymm | Self::Zmm => RegClass::Float,
            _ => RegClass::Int,
        }
    }

    /// The instruction at this size. iced lists the wider forms of an encoding after its `xmm` form.
    pub(super) fn form(self, xmm: Code) -> Code {
        let (xmm, distance) = match self {
            Self::Zmm => (evex::twin(xmm).unwrap_or(xmm), 2),
            _ => (xmm, usize::from(self == Self::Ymm)),
        };
        let code = Code::try_from(xmm as usize + distance).expect("it has a form of that size");
        debug_assert_eq!(code.mnemonic(), xmm.mnemonic());
        code
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Read,
    /// Read, and free to change places with the operand that may be memory.
    Commuting,
    /// Read after results are written, so it shares a register with none of them.
    ReadLate,
    /// The mask register that says which lanes are written. It comes after the encoded operands.
    Predicate,
    /// Read from a register, or as this many bytes of memory.
    ReadAny(u8),
    Write,
    WriteEarly,
    /// Read, and then overwritten with this new value.
    Update(VReg),
    /// These two are implied by the instruction, and not encoded.
    ReadFixed(PReg),
    WriteFixed(PReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Register(VReg),
    /// The function's `alloca`s.
    Frame,
    /// The constants that follow the code.
    Pool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub base: Base,
    /// A register, its size, and the factor that scales it.
    pub index: Option<(VReg, Size, u8)>,
    pub displacement: i32,
}

impl Address {
    pub(super) fn new(base: Base, displacement: i32) -> Self {
        Self {
            base,
            index: None,
            displacement,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Arg {
    Register(VReg, Size, Role),
    Memory(Address),
    Immediate(OpKind, i64),
    /// The first successor of the block.
    Label,
}

pub(super) fn read(value: VReg, size: Size) -> Arg {
    Arg::Register(value, size, Role::Read)
}

pub(super) fn read_any(value: VReg, size: Size) -> Arg {
    Arg::Register(value, size, Role::ReadAny(size as u8))
}

pub(super) fn byte(value: u8) -> Arg {
    Arg::Immediate(OpKind::Immediate8, value.into())
}

/// What an instruction does, besides computing its results from its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    /// It only copies this many bytes from memory, so its user could read them instead.
    Load(u8),
    Store,
    /// It is a comparison, for the next instruction that tests flags.
    SetsFlags,
    TestsFlags,
    /// It ends a block. With two successors it tests flags.
    Ends,
}

#[derive(Clone, Debug)]
pub(super) struct Inst {
    pub code: Code,
    pub args: SmallVec<[Arg; 4]>,
    pub effect: Effect,
}

impl Inst {
    pub(super) fn new(code: Code, args: &[Arg], effect: Effect) -> Self {
        Self {
            code,
            args: args.into(),
            effect,
        }
    }

    pub(super) fn results(&self) -> impl Iterator<Item = VReg> {
        self.args.iter().filter_map(|arg| match *arg {
            Arg::Register(value, _, Role::Write | Role::WriteEarly | Role::WriteFixed(_)) => {
                Some(value)
            }
            Arg::Register(_, _, Role::Update(value)) => Some(value),
            _ => None,
        })
    }

    pub(super) fn for_each_input(&mut self, mut visit: impl FnMut(&mut VReg)) {
        for arg in &mut self.args {
            match arg {
                Arg::Register(_, _, Role::Write | Role::WriteEarly | Role::WriteFixed(_)) => {}
                Arg::Register(value, ..) => visit(value),
                Arg::Memory(address) => {
                    if let Base::Register(base) = &mut address.base {
                        visit(base);
                    }
                    if let Some((index, ..)) = &mut address.index {
                        visit(index);
                    }
                }
                Arg::Immediate(..) | Arg::Label => {}
            }
        }
    }

    /// Where it loads from, if that is all that it does.
    pub(super) fn loaded_address(&self) -> Option<Address> {
        match (self.effect, self.args.get(1)) {
            (Effect::Load(_), Some(&Arg::Memory(address))) => Some(address),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Block {
    pub parameters: Vec<VReg>,
    pub insts: Vec<Inst>,
    pub successors: SmallVec<[usize; 2]>,
    /// For the parameters of the only successor.
    pub arguments: Vec<VReg>,
}

/// Blocks `head..=last` repeat, and only the block before `head` enters them.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub head: usize,
    pub last: usize,
    pub is_innermost: bool,
}

/// One leaf function. Blocks are in the order in which they are laid out.
#[derive(Default)]
pub(super) struct Function {
    pub isa: Isa,
    /// Whether it has vectors of 64 bytes. If not it touches no `zmm`, which slows some processors.
    pub is_wide: bool,
    /// The mask registers that say the same as some vectors.
    pub masks: SecondaryMap<VReg, Option<Mask>>,
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
    pub registers: usize,
    pub frame_bytes: usize,
    pub pool: Vec<[u8; WIDTH]>,
    pool_positions: FxHashMap<[u8; WIDTH], usize>,
    /// What the current block has extracted, by the arguments of [`Self::part`].
    parts: FxHashMap<(VReg, usize, Size), VReg>,
}

impl Function {
    pub(super) fn new(isa: Isa, is_wide: bool) -> Self {
        Self {
            isa,
            is_wide,
            ..Self::default()
        }
    }

    /// The size at which vectors are copied and spilled, and of each constant.
    pub(super) fn width(&self) -> Size {
        if self.is_wide { Size::Zmm } else { Size::Ymm }
    }

    /// The instruction that loads or copies a whole vector register.
    pub(super) fn vector_move(&self) -> Code {
        self.width().form(Code::VEX_Vmovups_xmm_xmmm128)
    }

    pub(super) fn register(&mut self, class: RegClass) -> VReg {
        self.registers += 1;
        VReg::new(self.registers - 1, class)
    }

    /// Starts a block, to which instructions are added from now on.
    pub(super) fn start_block(&mut self, parameters: Vec<VReg>) -> usize {
        self.parts.clear();
        self.blocks.push(Block {
            parameters,
            ..Block::default()
        });
        self.blocks.len() - 1
    }

    pub(super) fn current(&self) -> usize {
        self.blocks.len() - 1
    }

    pub(super) fn emit(&mut self, code: Code, args: &[Arg], effect: Effect) {
        let current = self.current();
        self.blocks[current]
            .insts
            .push(Inst::new(code, args, effect));
    }

    /// Emits an instruction whose first operand is its result.
    pub(super) fn produce(
        &mut self,
        code: Code,
        size: Size,
        inputs: &[Arg],
        effect: Effect,
    ) -> VReg {
        let result = self.register(size.class());
        let mut inst = Inst::new(code, &[Arg::Register(result, size, Role::Write)], effect);
        inst.args.extend_from_slice(inputs);
        let current = self.current();
        self.blocks[current].insts.push(inst);
        result
    }

    pub(super) fn compute(&mut self, code: Code, size: Size, inputs: &[Arg]) -> VReg {
        self.produce(code, size, inputs, Effect::None)
    }

    /// Emits an instruction that overwrites its first operand.
    pub(super) fn update(
        &mut self,
        code: Code,
        old: VReg,
        size: Size,
        inputs: &[Arg],
        effect: Effect,
    ) -> VReg {
        let result = self.register(old.class());
        let args: SmallVec<[Arg; 4]> = [Arg::Register(old, size, Role::Update(result))]
            .iter()
            .chain(inputs)
            .copied()
            .collect();
        self.emit(code, &args, effect);
        result
    }

    pub(super) fn jump(&mut self, from: usize, to: usize, arguments: Vec<VReg>) {
        let block = &mut self.blocks[from];
        block
            .insts
            .push(Inst::new(Code::Jmp_rel32_64, &[Arg::Label], Effect::Ends));
        block.successors.push(to);
        block.arguments = arguments;
    }

    pub(super) fn branch(&mut self, from: usize, code: Code, taken: usize, otherwise: usize) {
        let block = &mut self.blocks[from];
        block
            .insts
            .push(Inst::new(code, &[Arg::Label], Effect::Ends));
        block.successors.extend([taken, otherwise]);
    }

    /// A register filled with `pattern`, repeated.
    ///
    /// Each use loads it afresh. Later the constants that a loop has registers for move out of it.
    pub(super) fn constant(&mut self, pattern: &[u8]) -> VReg {
        let width = self.width();
        let bytes = std::array::from_fn(|at| pattern[at % width as usize % pattern.len()]);
        let position = *self.pool_positions.entry(bytes).or_insert_with(|| {
            self.pool.push(bytes);
            self.pool.len() - 1
        });
        let address = Address::new(Base::Pool, (position * width as usize) as i32);
        self.produce(
            self.vector_move(),
            width,
            &[Arg::Memory(address)],
            Effect::Load(width as u8),
        )
    }

    /// The bytes of a register from `start`, which is a multiple of `size` and not 0.
    pub(super) fn part(&mut self, whole: VReg, start: usize, size: Size) -> VReg {
        if let Some(&known) = self.parts.get(&(whole, start, size)) {
            return known;
        }
        let from = Size::vector(start + size as usize);
        let code = match (size, from) {
            (Size::Xmm, Size::Ymm) => Code::VEX_Vextracti128_xmmm128_ymm_imm8,
            (Size::Xmm, _) => Code::EVEX_Vextracti32x4_xmmm128_k1z_zmm_imm8,
            _ => Code::EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8,
        };
        let position = byte((start / size as usize) as u8);
        let part = self.compute(code, size, &[read(whole, from), position]);
        self.parts.insert((whole, start, size), part);
        part
    }

    pub(super) fn splat_constant(&mut self, value: u64, lane_bytes: usize) -> VReg {
        self.constant(&value.to_le_bytes()[..lane_bytes])
    }

    /// A vector instruction with two inputs, given in its `xmm` form.
    pub(super) fn binary(&mut self, code: Code, size: Size, left: VReg, right: VReg) -> VReg {
        self.compute(
            size.form(code),
            size,
            &[read(left, size), read_any(right, size)],
        )
    }

    pub(super) fn commutative(&mut self, code: Code, size: Size, left: VReg, right: VReg) -> VReg {
        self.compute(
            size.form(code),
            size,
            &[
                Arg::Register(left, size, Role::Commuting),
                read_any(right, size),
            ],
        )
    }

    pub(super) fn binary_with(
        &mut self,
        code: Code,
        size: Size,
        left: VReg,
        right: VReg,
        immediate: u8,
    ) -> VReg {
        self.compute(
            size.form(code),
            size,
            &[read(left, size), read_any(right, size), byte(immediate)],
        )
    }

    pub(super) fn unary_with(
        &mut self,
        code: Code,
        size: Size,
        input: VReg,
        immediate: u8,
    ) -> VReg {
        self.compute(size.form(code), size, &[read(input, size), byte(immediate)])
    }
}
