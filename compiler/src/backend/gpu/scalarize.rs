//! Reads a `gpu.func`, giving each lane of a vector a register of its own.

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::gpu;
use sylvite_verifier::ir::{Block, Op, Value};

use super::Language;
use super::program::{Instruction, Kernel, Kind, Operand, Operation, Source, Space};
use crate::ir::{Binary, Cast, For, If, Ir, Lane, Node};
use crate::scalar::{BinaryOp, IntType, fold};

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
    let kernel = Kernel {
        name: super::names::plain(name),
        block,
        buffers: Vec::new(),
        scalars: Vec::new(),
        registers: Vec::new(),
        body: Vec::new(),
    };
    let ir = Ir::new(module);
    let mut atomics = Vec::new();
    ir.walk(function.id, &mut |op| {
        if let Node::AtomicRmw(update) = ir.node(op) {
            atomics.push(update.place.memref);
        }
    });
    let mut scalarizer = Scalarizer {
        ir,
        language,
        kernel,
        block: Vec::new(),
        buffers: FxHashMap::default(),
        atomics,
        lanes: FxHashMap::default(),
        low_zeros: Vec::new(),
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
        if self.is_refused_as_constant(operation, &operands) {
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

    /// WGSL works out a constant expression when it compiles, and fails if an integer in it wraps or
    /// a float is not finite. With a variable in each such operation, there are none.
    fn is_refused_as_constant(&self, operation: Operation, operands: &[Operand]) -> bool {
        self.language == Language::Wgsl
            && !matches!(
                operation,
                Operation::Variable | Operation::Load(_) | Operation::Atomic(..)
            )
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
            Node::MaskedLoad {
                place,
                offsets,
                mask,
                fallback,
            } => {
                return Some(self.load_masked(&place, offsets, mask, fallback));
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
            Node::AtomicRmw(update) => self.atomic_update(update),
            Node::For(header) => self.counted_loop(header, op.results()),
            Node::If(header) => self.branch(header, op.results()),
            Node::Yield(_) => {}
            _ => return self.gpu_op(op),
        }
        None
    }

    fn gpu_op(&mut self, op: Op) -> Option<Vec<Operand>> {
        let axis = || {
            op.attribute("dimension")
                .and_then(|axis| gpu::DIMENSION.value_in(axis))
                .expect("the verifier has seen an axis") as usize
        };
        let position = match self.ir.code(op.id) {
            gpu::BlockId::CODE => Operation::BlockId(axis()),
            gpu::ThreadId::CODE => Operation::ThreadId(axis()),
            gpu::Barrier::CODE => {
                self.block.push(Instruction::Barrier);
                return None;
            }
            gpu::Return::CODE => return None,
            _ => unreachable!("lowering puts no '{}' in a kernel", op.name()),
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
            && matches!(
                operator,
                Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv
            )
            && super::limits::has_vectors_of(self.language, shape.lanes as usize)
        {
            let mut operands = [left, right].map(|value| self.lanes[&value].clone());
            if self.is_refused_as_constant(Operation::Binary(operator, false), &operands.concat()) {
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
        let may_fuse = self.ir.may_contract(op.id);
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
                Node::CompareFloats(test, ..) => {
                    return self.compare_floats(test, operands[0], operands[1]);
                }
                Node::Binary(operator @ (Binary::MinNum | Binary::MaxNum), ..) => {
                    return self.extreme(operator, operands[0], operands[1]);
                }
                Node::Cast(cast, _) => return self.cast(cast, from, shape.lane, operands[0]),
                Node::Unary(operator, _) => Operation::Unary(operator),
                Node::Binary(operator, ..) => Operation::Binary(operator, may_fuse),
                Node::Library(function, ..) => Operation::Library(function),
                Node::Fma(..) => Operation::Fma,
                Node::Select(..) => Operation::Select,
                _ => unreachable!("lowering puts no '{}' in a kernel", op.name()),
            };
            self.push(kind, operation, &operands)
        };
        (0..shape.lanes as usize).map(one_lane).collect()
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

    pub(super) fn variables(&mut self, initial: &[Operand]) -> Vec<Operand> {
        initial
            .iter()
            .map(|&value| self.push(value.kind, Operation::Variable, &[value]))
            .collect()
    }

    pub(super) fn assign(&mut self, variables: &[Operand], values: Vec<Operand>) {
        let assignments = variables.iter().zip(values);
        self.block
            .extend(assignments.map(|(&variable, value)| Instruction::Assign { variable, value }));
    }

    fn counted_loop(&mut self, header: For, results: &[Value]) {
        assert!(
            self.ir.is_constant(header.step, 1),
            "the loops of a kernel step by 1"
        );
        let counter = self.register(Kind::Word, Some(header.induction));
        let carried = self.variables(&self.flattened(header.inits));
        self.lanes.insert(header.induction, vec![counter]);
        self.distribute(header.carried, &carried);
        self.distribute(results, &carried);
        let body = self.nested(|scalarizer| {
            let mut next = scalarizer.ops(header.body);
            // One new value may be computed from another's old one.
            if next.len() > 1 {
                next = scalarizer.variables(&next);
            }
            scalarizer.assign(&carried, next);
        });
        self.block.push(Instruction::For {
            counter,
            start: self.lane(header.lower, 0),
            end: self.lane(header.upper, 0),
            body,
        });
    }

    fn branch(&mut self, header: If, results: &[Value]) {
        let zeros = |&result: &Value| {
            let shape = self.ir.shape(result);
            vec![Operand::constant(Kind::of(shape.lane), 0); shape.lanes as usize]
        };
        let variables = self.variables(&results.iter().flat_map(zeros).collect::<Vec<_>>());
        self.distribute(results, &variables);
        let [body, otherwise] = [Some(header.then), header.otherwise].map(|block| {
            self.nested(|scalarizer| {
                let yielded = block.map_or_else(Vec::new, |block| scalarizer.ops(block));
                scalarizer.assign(&variables, yielded);
            })
        });
        self.block.push(Instruction::If {
            condition: self.lane(header.condition, 0),
            body,
            otherwise,
        });
    }

    /// An operation on whole registers. Scalarizing leaves many whose operands are constants.
    pub(super) fn word_binary(&mut self, operator: Binary, a: Operand, b: Operand) -> Operand {
        let unsigned = match (operator, a.source, b.source) {
            (
                Binary::Add | Binary::Or | Binary::Shl | Binary::ShrU | Binary::ShrS,
                _,
                Source::Bits(0),
            ) => return a,
            (Binary::Add, Source::Bits(0), _) => return b,
            (Binary::Add, ..) => Some(BinaryOp::Add),
            (Binary::Sub, ..) => Some(BinaryOp::Subtract),
            (Binary::Mul, ..) => Some(BinaryOp::Multiply),
            (Binary::Shl, ..) => Some(BinaryOp::ShiftLeft),
            (Binary::ShrU, ..) => Some(BinaryOp::ShiftRight),
            (Binary::And, ..) => Some(BinaryOp::And),
            (Binary::Xor, ..) => Some(BinaryOp::Xor),
            _ => None,
        };
        let (Some(op), Source::Bits(left), Source::Bits(right)) = (unsigned, a.source, b.source)
        else {
            return self.push(a.kind, Operation::Binary(operator, false), &[a, b]);
        };
        let ty = IntType {
            bits: a.kind.bits(),
            is_signed: false,
        };
        Operand::constant(
            a.kind,
            fold::integer_binary(op, ty, left.into(), right.into()) as u64,
        )
    }
}
