//! Reads a `gpu.func`, giving each lane of a vector a register of its own.

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::{arith, gpu};
use sylvite_verifier::ir::{Block, Op, Value};

use super::Language;
use super::program::{Instruction, Kernel, Kind, Operand, Operation, Source, Space};
use crate::ir::{Binary, Cast, FloatTest, IntTest, Ir, Lane, Node};

pub(super) struct Scalarizer<'m> {
    pub ir: Ir<'m>,
    pub language: Language,
    pub kernel: Kernel,
    /// The instructions of the block that is being written.
    pub block: Vec<Instruction>,
    pub buffers: FxHashMap<Value, usize>,
    /// The memrefs that atomic updates use.
    pub atomics: Vec<Value>,
    lanes: FxHashMap<Value, Vec<Operand>>,
    /// For each register, how many of its lowest bits are known to be zero.
    low_zeros: Vec<u32>,
}

pub(super) fn kernel(function: Op, language: Language) -> Kernel {
    let module = function.module;
    let name = function
        .attribute("sym_name")
        .and_then(|name| name.as_str())
        .unwrap_or_default();
    let block = function
        .attribute("known_block_size")
        .and_then(|sizes| sizes.as_dense_array()?.try_into().ok())
        .unwrap_or([1; 3]);
    let (buffers, scalars, registers, body) = Default::default();
    let kernel = Kernel {
        name: super::names::plain(name),
        block,
        buffers,
        scalars,
        registers,
        body,
    };
    let mut atomics = Vec::new();
    function.walk(&mut |op| {
        atomics.extend((op.name() == "memref.atomic_rmw").then(|| op.operands()[1]))
    });
    let (block, buffers, lanes, low_zeros) = Default::default();
    let mut scalarizer = Scalarizer {
        ir: Ir::new(module),
        language,
        kernel,
        block,
        buffers,
        atomics,
        lanes,
        low_zeros,
    };
    for &argument in module.arguments(function.entry_block(0)) {
        scalarizer.argument(argument);
    }
    let body = scalarizer.nested(|scalarizer| {
        scalarizer.ops(function.entry_block(0));
    });
    Kernel {
        body: [scalarizer.block, body].concat(),
        ..scalarizer.kernel
    }
}

impl Scalarizer<'_> {
    fn argument(&mut self, argument: Value) {
        let Some(shape) = self.ir.try_shape(argument) else {
            let length = self
                .ir
                .ty(argument)
                .element_count()
                .filter(|_| super::resources::is_shared(self.ir.ty(argument)));
            return self.add_buffer(argument, length.map_or(Space::Global, Space::Shared));
        };
        let kind = Kind::of(shape.lane);
        let passed = self.register(
            if kind == Kind::Bool { Kind::Word } else { kind },
            Some(argument),
        );
        self.kernel.scalars.push(passed);
        let value = if kind == Kind::Bool {
            self.truncate(passed, shape.lane)
        } else {
            passed
        };
        self.lanes.insert(argument, vec![value]);
    }

    pub(super) fn register(&mut self, kind: Kind, named_after: Option<Value>) -> Operand {
        self.low_zeros.push(0);
        self.kernel
            .registers
            .push(named_after.and_then(|value| self.name_of(value)));
        Operand {
            kind,
            source: Source::Register(self.kernel.registers.len() - 1),
        }
    }

    /// A new vector: its register, and its lanes.
    pub(super) fn vector(&mut self, kind: Kind, lanes: usize) -> (usize, Vec<Operand>) {
        let register = self.kernel.registers.len();
        let lane = |lane| Operand {
            source: Source::Lane(register, lane),
            ..self.register(kind, None)
        };
        (register, (0..lanes).map(lane).collect())
    }

    pub(super) fn low_zeros(&self, operand: Operand) -> u32 {
        match operand.source {
            Source::Bits(bits) => bits.trailing_zeros(),
            Source::Register(register) => self.low_zeros[register],
            Source::Lane(..) => 0,
        }
    }

    fn low_zeros_of(&self, operation: Operation, operands: &[Operand]) -> u32 {
        use Binary::*;
        let &[.., a, b] = operands else {
            return 0;
        };
        let (left, right) = (self.low_zeros(a), self.low_zeros(b));
        match (operation, b.source) {
            (Operation::Binary(Mul, _), _) => left + right,
            (Operation::Binary(Shl, _), Source::Bits(amount)) => left + amount as u32,
            (Operation::Binary(And, _), _) => left.max(right),
            (Operation::Binary(Add | Sub | MinS | MaxS, _) | Operation::Select, _) => {
                left.min(right)
            }
            _ => 0,
        }
        .min(u32::BITS)
    }

    pub(super) fn name_of(&self, value: Value) -> Option<String> {
        self.ir.module.name_hint(value).map(str::to_owned)
    }

    pub(super) fn push(
        &mut self,
        kind: Kind,
        operation: Operation,
        operands: &[Operand],
    ) -> Operand {
        let mut operands = operands.to_vec();
        if self.is_refused_as_constant(kind, operation, &operands) {
            operands[0] = self.push(operands[0].kind, Operation::Variable, &operands[..1]);
        }
        let result = self.register(kind, None);
        self.low_zeros[self.kernel.registers.len() - 1] = self.low_zeros_of(operation, &operands);
        self.block.push(Instruction::Let {
            result,
            operation,
            operands,
        });
        result
    }

    /// WGSL works out a constant expression when it compiles, and fails if a float in it is not finite.
    fn is_refused_as_constant(
        &self,
        kind: Kind,
        operation: Operation,
        operands: &[Operand],
    ) -> bool {
        self.language == Language::Wgsl
            && kind == Kind::Float
            && !matches!(operation, Operation::Variable | Operation::Load(_))
            && operands
                .iter()
                .all(|operand| matches!(operand.source, Source::Bits(_)))
    }

    pub(super) fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Instruction> {
        let outer = std::mem::take(&mut self.block);
        fill(self);
        std::mem::replace(&mut self.block, outer)
    }

    /// A scalar has the same value in every lane.
    pub(super) fn lane(&self, value: Value, lane: usize) -> Operand {
        let lanes = &self.lanes[&value];
        lanes[lane.min(lanes.len() - 1)]
    }

    pub(super) fn lane_count(&self, value: Value) -> usize {
        self.ir.shape(value).lanes as usize
    }

    fn flattened(&self, values: &[Value]) -> Vec<Operand> {
        values
            .iter()
            .flat_map(|value| self.lanes[value].clone())
            .collect()
    }

    /// Gives what the block's terminator yields.
    fn ops(&mut self, block: Block) -> Vec<Operand> {
        for &op in self.ir.ops(block) {
            let op = self.ir.op(op);
            if let Some(lanes) = self.op(op) {
                self.lanes.insert(op.result(), lanes);
            }
        }
        self.flattened(self.ir.operands(self.ir.terminator(block)))
    }

    fn op(&mut self, op: Op) -> Option<Vec<Operand>> {
        let node = self.ir.node(op.id);
        if node.is_lanewise() {
            return Some(self.lanewise(op, &node));
        }
        let lanes = op
            .results()
            .first()
            .and_then(|&result| self.ir.try_shape(result))
            .map_or(0, |shape| shape.lanes as usize);
        match node {
            Node::Constant(bits) => {
                let kind = Kind::of(self.ir.shape(op.result()).lane);
                return Some(
                    (0..lanes)
                        .map(|lane| Operand::constant(kind, bits.get(lane)))
                        .collect(),
                );
            }
            Node::Broadcast(value) => return Some(vec![self.lane(value, 0); lanes]),
            Node::Extract(vector, lane) => return Some(vec![self.lane(vector, lane as usize)]),
            Node::FromElements(values) => return Some(self.flattened(values)),
            Node::Shuffle(first, second, mask) => {
                let both = self.flattened(&[first, second]);
                return Some(
                    mask.iter()
                        .map(|lane| both[lane.unwrap_or(0) as usize])
                        .collect(),
                );
            }
            Node::Load(place) => return Some(self.load_lanes(&place, None, lanes)),
            // Lowering never masks a lane of a gather.
            Node::MaskedLoad { place, offsets, .. } => {
                return Some(self.load_lanes(&place, offsets, lanes));
            }
            Node::Store(value, place) => self.store_lanes(&place, None, None, value),
            Node::MaskedStore {
                value,
                place,
                offsets,
                mask,
            } => self.store_lanes(&place, offsets, Some(mask), value),
            Node::Alloca(_) => self.add_buffer(
                op.result(),
                Space::Private(self.ir.ty(op.result()).element_count().unwrap_or(1)),
            ),
            Node::For(_) => self.counted_loop(op),
            Node::If(_) => self.branch(op),
            _ => return self.gpu_op(op),
        }
        None
    }

    fn gpu_op(&mut self, op: Op) -> Option<Vec<Operand>> {
        let axis = || {
            op.attribute("dimension")
                .and_then(|axis| gpu::DIMENSION.value_in(axis))
                .unwrap_or(0) as usize
        };
        let position = match op.name() {
            "gpu.block_id" => Operation::BlockId(axis()),
            "gpu.thread_id" => Operation::ThreadId(axis()),
            "gpu.barrier" => {
                self.block.push(Instruction::Barrier);
                return None;
            }
            "memref.atomic_rmw" => {
                self.atomic_update(op);
                return None;
            }
            _ => return None,
        };
        let result = self.register(Kind::Word, Some(op.result()));
        self.block.push(Instruction::Let {
            result,
            operation: position,
            operands: Vec::new(),
        });
        Some(vec![result])
    }

    fn lanewise(&mut self, op: Op, node: &Node) -> Vec<Operand> {
        let (shape, values) = (self.ir.shape(op.result()), node.operands());
        let (from, kind) = (self.ir.shape(values[0]).lane, Kind::of(shape.lane));
        if let &Node::Binary(operator, left, right) = node
            && shape.lane == Lane::F32
            && super::limits::has_vectors_of(self.language, shape.lanes as usize)
        {
            let mut operands = [left, right].map(|value| self.lanes[&value].clone());
            if self.is_refused_as_constant(
                kind,
                Operation::Binary(operator, false),
                &operands.concat(),
            ) {
                operands[0][0] = self.push(kind, Operation::Variable, &operands[0][..1]);
            }
            let (register, lanes) = self.vector(kind, shape.lanes as usize);
            self.block.push(Instruction::Packed {
                register,
                operator,
                operands,
            });
            return lanes;
        }
        let may_fuse = op
            .attribute("fastmath")
            .and_then(|flags| arith::FAST_MATH.value_in(flags))
            .is_some_and(|flags| flags != 0);
        let one_lane = |lane| {
            let operands: Vec<_> = values.iter().map(|&value| self.lane(value, lane)).collect();
            let operation = match *node {
                Node::Unary(operator, _) if !from.is_float() => {
                    return self.integer_unary(operator, from, operands[0]);
                }
                Node::Binary(operator, ..) if !from.is_float() => {
                    return self.integer_binary(operator, from, operands[0], operands[1]);
                }
                Node::CompareInts(test, ..) => {
                    return self.compare(test, from, operands[0], operands[1]);
                }
                Node::CompareFloats(test @ (FloatTest::Une | FloatTest::Oeq), a, b)
                    if a == b && self.language == Language::Wgsl =>
                {
                    return self.compare_with_itself(test, operands[0]);
                }
                Node::Cast(cast, _) => return self.cast(cast, from, shape.lane, operands[0]),
                Node::Unary(operator, _) => Operation::Unary(operator),
                Node::Binary(operator, ..) => Operation::Binary(operator, may_fuse),
                Node::CompareFloats(test, ..) => Operation::CompareFloats(test),
                Node::Library(function, ..) => Operation::Library(function),
                Node::Fma(..) => Operation::Fma,
                _ => Operation::Select,
            };
            self.push(kind, operation, &operands)
        };
        (0..shape.lanes as usize).map(one_lane).collect()
    }

    /// Tests the bits, since WGSL lets a device assume that a float equals itself.
    fn compare_with_itself(&mut self, test: FloatTest, value: Operand) -> Operand {
        let bits = self.reinterpret(value, Kind::Word);
        let magnitude = self.word_binary(Binary::And, bits, Operand::word(i32::MAX as u64));
        let test = if test == FloatTest::Une {
            IntTest::Ugt
        } else {
            IntTest::Ule
        };
        let infinity = Operand::word(f32::INFINITY.to_bits().into());
        self.push(
            Kind::Bool,
            Operation::CompareInts(test),
            &[magnitude, infinity],
        )
    }

    pub(super) fn reinterpret(&mut self, value: Operand, kind: Kind) -> Operand {
        if value.kind == kind {
            value
        } else {
            self.push(kind, Operation::Cast(Cast::Bits), &[value])
        }
    }

    /// Gives each of `values` its share of `lanes`.
    fn distribute(&mut self, values: &[Value], mut lanes: &[Operand]) {
        for &value in values {
            let (own, rest) = lanes.split_at(self.lane_count(value));
            self.lanes.insert(value, own.to_vec());
            lanes = rest;
        }
    }

    fn variables(&mut self, initial: &[Operand]) -> Vec<Operand> {
        initial
            .iter()
            .map(|&value| self.push(value.kind, Operation::Variable, &[value]))
            .collect()
    }

    fn counted_loop(&mut self, op: Op) {
        let (block, operands) = (op.entry_block(0), op.operands());
        let arguments = self.ir.arguments(block);
        let counter = self.register(Kind::Word, Some(arguments[0]));
        let carried = self.variables(&self.flattened(&operands[3..]));
        self.lanes.insert(arguments[0], vec![counter]);
        self.distribute(&arguments[1..], &carried);
        self.distribute(op.results(), &carried);
        let body = self.nested(|scalarizer| {
            let mut next = scalarizer.ops(block);
            // One new value may be computed from another's old one.
            if next.len() > 1 {
                next = scalarizer.variables(&next);
            }
            scalarizer.block.extend(
                carried
                    .iter()
                    .zip(next)
                    .map(|(&variable, value)| Instruction::Assign { variable, value }),
            );
        });
        self.block.push(Instruction::For {
            counter,
            start: self.lane(operands[0], 0),
            end: self.lane(operands[1], 0),
            body,
        });
    }

    fn branch(&mut self, op: Op) {
        let [body, otherwise] = [0, 1].map(|region| {
            self.nested(|scalarizer| {
                if let Some(block) = op.module.entry_block(op.regions()[region]) {
                    scalarizer.ops(block);
                }
            })
        });
        self.block.push(Instruction::If {
            condition: self.lane(op.operands()[0], 0),
            body,
            otherwise,
        });
    }

    /// An operation on whole registers. WGSL refuses constant expressions that wrap, so those are folded.
    pub(super) fn word_binary(&mut self, operator: Binary, a: Operand, b: Operand) -> Operand {
        let folded = match (operator, a.source, b.source) {
            (Binary::Add | Binary::Shl | Binary::ShrU | Binary::ShrS, _, Source::Bits(0)) => {
                return a;
            }
            (Binary::Add, Source::Bits(0), _) => return b,
            (Binary::Add, Source::Bits(a), Source::Bits(b)) => a.wrapping_add(b),
            (Binary::Sub, Source::Bits(a), Source::Bits(b)) => a.wrapping_sub(b),
            (Binary::Mul, Source::Bits(a), Source::Bits(b)) => a.wrapping_mul(b),
            (Binary::Shl, Source::Bits(a), Source::Bits(b)) => a << b,
            (Binary::And, Source::Bits(a), Source::Bits(b)) => a & b,
            (Binary::Xor, Source::Bits(a), Source::Bits(b)) => a ^ b,
            _ => return self.push(a.kind, Operation::Binary(operator, false), &[a, b]),
        };
        Operand::constant(a.kind, folded)
    }
}
