//! Chooses instructions for a nest's ops, in their order.
//!
//! An integer is in a general register, with anything in the bits above its width. A float or a
//! vector is in the low bytes of a vector register, with anything above.

use iced_x86::{Code, OpKind};
use regalloc2::{RegClass, VReg};
use sylvite_verifier::stack;

use super::allocate::RDI;
use super::encode::ALIGNMENT;
use super::isa::Isa;
use super::machine::{Address, Arg, Base, Effect, Function, Role, Size, read};
use crate::backend::Unsupported;
use crate::ir::{AtomicRmw, Binary, Block, Ir, Lane, Node, Op, Place, SecondaryMap, Shape, Value};
use crate::passes::displaced_index;

pub(super) struct Selector<'m> {
    pub ir: Ir<'m>,
    pub code: Function,
    pub values: SecondaryMap<Value, Option<VReg>>,
    memrefs: SecondaryMap<Value, Option<Address>>,
    /// For a general register whose upper bits are known to be zero, how many bits may not be.
    pub used_bits: SecondaryMap<VReg, Option<u32>>,
    pub uses: SecondaryMap<Value, u32>,
    /// The registers from this number on were defined in the innermost loop that is open.
    pub first_in_loop: usize,
    /// How many vectors that loop carries.
    pub accumulators: usize,
}

pub(super) fn class_of(shape: Shape) -> RegClass {
    if shape.is_vector || shape.lane.is_float() {
        RegClass::Float
    } else {
        RegClass::Int
    }
}

pub(super) fn select(ir: Ir, function: Op, isa: Isa) -> Result<Function, Unsupported> {
    let is_wide = |&value: &Value| {
        ir.try_shape(value)
            .is_some_and(|shape| shape.lane != Lane::BOOL && shape.bytes() > Size::Ymm as usize)
    };
    let is_wide = ir.contains(function, |op| {
        ir.operands(op).iter().chain(ir.results(op)).any(is_wide)
    });
    let mut selector = Selector {
        ir,
        code: Function::new(isa, is_wide),
        values: SecondaryMap::default(),
        memrefs: SecondaryMap::default(),
        used_bits: SecondaryMap::default(),
        uses: SecondaryMap::default(),
        first_in_loop: 0,
        accumulators: 0,
    };
    ir.walk(function, &mut |op| {
        ir.operands(op)
            .iter()
            .for_each(|&operand| selector.uses[operand] += 1)
    });
    selector.code.start_block(Vec::new());
    selector.load_arguments(ir.body(function));
    selector.block(ir.body(function))?;
    selector.code.emit(Code::Retnq, &[], Effect::Ends);
    Ok(selector.code)
}

impl Selector<'_> {
    fn load_arguments(&mut self, body: Block) {
        let words = self.code.register(RegClass::Int);
        self.code.emit(
            Code::Nopd,
            &[Arg::Register(words, Size::Qword, Role::WriteFixed(RDI))],
            Effect::None,
        );
        for (position, &argument) in (0..).zip(self.ir.arguments(body)) {
            let shape = self.ir.try_shape(argument);
            let loaded = self.load(
                Address::new(Base::Register(words), position * 8),
                shape.unwrap_or(Shape::INDEX),
            );
            if shape.is_some() {
                self.values[argument] = Some(loaded);
            } else {
                self.memrefs[argument] = Some(Address::new(Base::Register(loaded), 0));
            }
        }
    }

    /// Everything but the terminator.
    pub(super) fn block(&mut self, block: Block) -> Result<(), Unsupported> {
        let ops = self.ir.ops(block);
        stack::grow(|| ops[..ops.len() - 1].iter().try_for_each(|&op| self.op(op)))
    }

    fn op(&mut self, op: Op) -> Result<(), Unsupported> {
        let ir = self.ir;
        let done = match ir.node(op) {
            Node::For(repeated) => return self.for_loop(op, repeated),
            Node::If(branch) => return self.branch(op, branch),
            Node::Constant(_) => Some(()),
            Node::Store(value, place) => {
                self.store(value, place);
                Some(())
            }
            Node::MaskedStore {
                value,
                place,
                offsets: None,
                mask,
            } => {
                self.masked_store(value, place, mask);
                Some(())
            }
            Node::Prefetch(place) => ir.element(place.memref).map(|lane| {
                let address = Arg::Memory(self.address(place, lane));
                self.code
                    .emit(Code::Prefetcht0_m8, &[address], Effect::Store);
            }),
            Node::Alloca(_) | Node::View(..) => self.memref(op),
            Node::Call(_) | Node::Other => None,
            node => self.value(node, ir.result(op)),
        };
        done.ok_or_else(|| Unsupported::op(ir, op))
    }

    fn value(&mut self, node: Node, result: Value) -> Option<()> {
        let shape = self.ir.try_shape(result)?;
        let register = match node {
            Node::Load(place) => {
                let address = self.address(place, shape.lane);
                self.load(address, shape)
            }
            Node::MaskedLoad {
                place,
                offsets: Some(offsets),
                ..
            } => self.gather(place, offsets, shape),
            Node::MaskedLoad {
                place,
                mask,
                fallback,
                ..
            } => self.masked_load(place, mask, fallback),
            Node::Address(memref) => self.code.compute(
                Code::Lea_r64_m,
                Size::Qword,
                &[Arg::Memory(self.memrefs[memref]?)],
            ),
            Node::AtomicRmw(update) => self.atomic(update, shape.lane),
            node if self.is_on_integers(node, shape) => self.scalar(node, shape.lane)?,
            node => self.vector(node, shape)?,
        };
        self.values[result] = Some(register);
        Some(())
    }

    fn is_on_integers(&self, node: Node, shape: Shape) -> bool {
        class_of(shape) == RegClass::Int
            && node.is_lanewise()
            && node
                .operands()
                .iter()
                .all(|&operand| class_of(self.ir.shape(operand)) == RegClass::Int)
    }

    /// Constants are made afresh for each use, so that they hold no register in between.
    pub(super) fn get(&mut self, value: Value) -> VReg {
        if let Some(register) = self.values[value] {
            return register;
        }
        let (shape, Node::Constant(lanes)) = (self.ir.shape(value), self.ir.def(value)) else {
            unreachable!("definitions come before uses")
        };
        if class_of(shape) == RegClass::Int {
            return self.integer(lanes.get(0));
        }
        let bytes: Vec<_> = lanes
            .iter()
            .flat_map(|bits| {
                bits.to_le_bytes()
                    .into_iter()
                    .take(shape.lane.bytes() as usize)
            })
            .collect();
        self.code.constant(&bytes)
    }

    fn memref(&mut self, op: Op) -> Option<()> {
        let layout = self.ir.layout(self.ir.result(op))?;
        let address = if let [source, start, ..] = self.ir.operands(op)[..] {
            let address = self.address(
                Place {
                    memref: source,
                    indices: &[start],
                },
                layout.element,
            );
            Address::new(
                Base::Register(self.code.compute(
                    Code::Lea_r64_m,
                    Size::Qword,
                    &[Arg::Memory(address)],
                )),
                0,
            )
        } else {
            let start = self.code.frame_bytes;
            self.code.frame_bytes += (layout.static_bytes()? as usize).next_multiple_of(ALIGNMENT);
            Address::new(
                Base::Frame,
                i32::try_from(start).ok().filter(|&start| start < 1 << 30)?,
            )
        };
        self.memrefs[self.ir.result(op)] = Some(address);
        Some(())
    }

    fn address(&mut self, place: Place, lane: Lane) -> Address {
        let mut address = self.memrefs[place.memref].expect("definitions come before uses");
        let (index, displacement) = displaced_index(self.ir, place, lane.bytes());
        address.displacement += displacement;
        address.index = index.map(|index| {
            let (index, scale) = self.scaled(index, lane.bytes());
            (self.get(index), Size::Qword, scale)
        });
        address
    }

    /// Folds a small factor of an index into the scale.
    fn scaled(&self, index: Value, scale: u32) -> (Value, u8) {
        match self.ir.def(index) {
            Node::Binary(Binary::Mul, left, right)
                if let Some(factor @ (2 | 4 | 8)) = self.ir.constant(right)
                    && factor as u32 * scale <= 8 =>
            {
                (left, factor as u8 * scale as u8)
            }
            _ => (index, scale as u8),
        }
    }

    fn load(&mut self, address: Address, shape: Shape) -> VReg {
        let (memory, bytes) = ([Arg::Memory(address)], shape.bytes());
        let is_vector = class_of(shape) == RegClass::Float;
        let (code, size) = match (bytes, is_vector) {
            (1, _) => (Code::Movzx_r32_rm8, Size::Dword),
            (2, false) => (Code::Movzx_r32_rm16, Size::Dword),
            (4, false) => (Code::Mov_r32_rm32, Size::Dword),
            (_, false) => (Code::Mov_r64_rm64, Size::Qword),
            (2, true) => (Code::VEX_Vpbroadcastw_xmm_xmmm16, Size::Xmm),
            (4, true) => (Code::VEX_Vmovd_xmm_rm32, Size::Xmm),
            (8, true) => (Code::VEX_Vmovq_xmm_xmmm64, Size::Xmm),
            _ => (
                Size::vector(bytes).form(Code::VEX_Vmovups_xmm_xmmm128),
                Size::vector(bytes),
            ),
        };
        let loaded = self
            .code
            .produce(code, size, &memory, Effect::Load(bytes as u8));
        if !is_vector {
            self.used_bits[loaded] = Some(bytes as u32 * 8);
        }
        loaded
    }

    fn store(&mut self, value: Value, place: Place) {
        let shape = self.ir.shape(value);
        let (code, size) = match (shape.bytes(), class_of(shape) == RegClass::Float) {
            (1, _) => (Code::Mov_rm8_r8, Size::Byte),
            (2, false) => (Code::Mov_rm16_r16, Size::Word),
            (4, false) => (Code::Mov_rm32_r32, Size::Dword),
            (_, false) => (Code::Mov_rm64_r64, Size::Qword),
            (2, true) => (Code::VEX_Vpextrw_r32m16_xmm_imm8, Size::Xmm),
            (4, true) => (Code::VEX_Vmovd_rm32_xmm, Size::Xmm),
            (8, true) => (Code::VEX_Vmovq_xmmm64_xmm, Size::Xmm),
            (bytes, true) => (
                Size::vector(bytes).form(Code::VEX_Vmovups_xmmm128_xmm),
                Size::vector(bytes),
            ),
        };
        let register = if shape.lane.fills_bytes() {
            self.get(value)
        } else {
            self.zero_extended(value)
        };
        let args = [
            Arg::Memory(self.address(place, shape.lane)),
            read(register, size),
            Arg::Immediate(OpKind::Immediate8, 0),
        ];
        self.code.emit(
            code,
            &args[..2 + usize::from(code == Code::VEX_Vpextrw_r32m16_xmm_imm8)],
            Effect::Store,
        );
    }

    fn gather(&mut self, place: Place, offsets: Value, shape: Shape) -> VReg {
        let mut address = self.address(place, shape.lane);
        if address.index.is_some() {
            let start = self
                .code
                .compute(Code::Lea_r64_m, Size::Qword, &[Arg::Memory(address)]);
            address = Address::new(Base::Register(start), 0);
        }
        let size = Size::vector(shape.bytes());
        address.index = Some((
            self.get(offsets),
            Size::vector(self.ir.shape(offsets).bytes()),
            shape.lane.bytes() as u8,
        ));
        let (code, mask_size) = match (self.code.isa.has_avx512, shape.lane.bytes()) {
            (false, 4) => (Code::VEX_Vpgatherdd_xmm_vm32x_xmm, size),
            (false, _) => (Code::VEX_Vpgatherdq_xmm_vm32x_xmm, size),
            (true, 4) => (Code::EVEX_Vpgatherdd_xmm_k1_vm32x, Size::Mask),
            (true, _) => (Code::EVEX_Vpgatherdq_xmm_k1_vm32x, Size::Mask),
        };
        let [result, mask] = [size, mask_size].map(|size| self.code.register(size.class()));
        let early = |register, size| Arg::Register(register, size, Role::WriteEarly);
        self.code.emit(
            size.form(code),
            &[
                early(result, size),
                Arg::Memory(address),
                early(mask, mask_size),
            ],
            Effect::None,
        );
        result
    }

    fn masked_load(&mut self, place: Place, mask: Value, fallback: Value) -> VReg {
        let shape = self.ir.shape(fallback);
        let [mask, fallback] = [mask, fallback].map(|value| self.get(value));
        let address = self.address(place, shape.lane);
        if self.code.isa.has_avx512 {
            return self.code.load_by_mask(address, mask, fallback, shape);
        }
        let code = if shape.lane.bytes() == 4 {
            Code::VEX_Vpmaskmovd_xmm_xmm_m128
        } else {
            Code::VEX_Vpmaskmovq_xmm_xmm_m128
        };
        let size = Size::vector(shape.bytes());
        let loaded = self.code.compute(
            size.form(code),
            size,
            &[read(mask, size), Arg::Memory(address)],
        );
        self.code.select_lanes(mask, loaded, fallback, size)
    }

    fn masked_store(&mut self, value: Value, place: Place, mask: Value) {
        let shape = self.ir.shape(value);
        let address = self.address(place, shape.lane);
        let [mask, value] = [mask, value].map(|value| self.get(value));
        if self.code.isa.has_avx512 {
            return self.code.store_by_mask(address, mask, value, shape);
        }
        let code = if shape.lane.bytes() == 4 {
            Code::VEX_Vpmaskmovd_m128_xmm_xmm
        } else {
            Code::VEX_Vpmaskmovq_m128_xmm_xmm
        };
        let size = Size::vector(shape.bytes());
        let args = [Arg::Memory(address), read(mask, size), read(value, size)];
        self.code.emit(size.form(code), &args, Effect::Store);
    }

    fn atomic(&mut self, update: AtomicRmw, lane: Lane) -> VReg {
        let (code, size) = match (update.operator, lane.bytes()) {
            (None, 4) => (Code::Xchg_rm32_r32, Size::Dword),
            (None, _) => (Code::Xchg_rm64_r64, Size::Qword),
            (_, 4) => (Code::Xadd_rm32_r32, Size::Dword),
            _ => (Code::Xadd_rm64_r64, Size::Qword),
        };
        let address = self.address(update.place, lane);
        let old = self.code.register(RegClass::Int);
        let value = Arg::Register(self.get(update.value), size, Role::Update(old));
        self.code
            .emit(code, &[Arg::Memory(address), value], Effect::Store);
        old
    }
}
