//! A kernel in the terms that every GPU language has.

use crate::ir::{Binary, Cast, FloatTest, IntTest, Lane, Library, Unary};

/// The type of a register. Integers are unsigned, and narrow ones are extended with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    Word,
    Long,
    Float,
    Double,
}

impl Kind {
    /// The entry checks keep every index within 32 bits. A half float is only moved, as its bits.
    pub(super) fn of(lane: Lane) -> Self {
        match lane {
            Lane::BOOL => Self::Bool,
            Lane::Int(64) => Self::Long,
            Lane::Int(_) | Lane::Index | Lane::F16 | Lane::BF16 => Self::Word,
            Lane::F64 => Self::Double,
            _ => Self::Float,
        }
    }

    pub(super) fn bits(self) -> u32 {
        if matches!(self, Self::Long | Self::Double) {
            64
        } else {
            32
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    pub kind: Kind,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Bits(u64),
    Register(usize),
    /// One lane of a vector, which takes this register and one more for each further lane.
    Lane(usize, usize),
}

impl Operand {
    pub(super) fn constant(kind: Kind, bits: u64) -> Self {
        Self {
            kind,
            source: Source::Bits(bits & (u64::MAX >> (64 - kind.bits()))),
        }
    }

    pub(super) fn word(bits: u64) -> Self {
        Self::constant(Kind::Word, bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Unary(Unary),
    /// With whether it may be fused with its neighbours.
    Binary(Binary, bool),
    Fma,
    Library(Library),
    Cast(Cast),
    CompareInts(IntTest),
    CompareFloats(FloatTest),
    Select,
    /// Makes a variable, which can be assigned to.
    Variable,
    Load(usize),
    /// Of an index, the expected value and the new one: whether it was stored.
    CompareAndSwap(usize),
    /// Of an index and a value: the old value. The operator is `Add`, `And`, `Or`, `MinU` or `MaxU`.
    Atomic(Binary, usize),
    BlockId(usize),
    ThreadId(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Instruction {
    Let {
        result: Operand,
        operation: Operation,
        operands: Vec<Operand>,
    },
    /// Float arithmetic on a whole vector.
    Packed {
        register: usize,
        operator: Binary,
        operands: [Vec<Operand>; 2],
    },
    Assign {
        variable: Operand,
        value: Operand,
    },
    Store {
        buffer: usize,
        index: Operand,
        value: Operand,
    },
    /// Reads neighbouring elements as one vector.
    LoadRun {
        register: usize,
        lanes: usize,
        buffer: usize,
        index: Operand,
    },
    StoreRun {
        buffer: usize,
        index: Operand,
        values: Vec<Operand>,
    },
    For {
        counter: Operand,
        start: Operand,
        end: Operand,
        body: Vec<Instruction>,
    },
    /// Runs `body` until it makes `done` true.
    Repeat {
        body: Vec<Instruction>,
        done: Operand,
    },
    If {
        condition: Operand,
        body: Vec<Instruction>,
        otherwise: Vec<Instruction>,
    },
    Barrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    Global,
    Shared(i64),
    Private(i64),
}

pub(super) struct Buffer {
    pub name: String,
    pub space: Space,
    /// What the kernel computes with.
    pub element: Lane,
    /// What the array is declared as, which is a word if it packs elements or has atomics.
    pub stored: Lane,
    pub is_atomic: bool,
    pub is_written: bool,
}

pub(super) struct Kernel {
    pub name: String,
    pub block: [i64; 3],
    /// The arguments first, in their order.
    pub buffers: Vec<Buffer>,
    /// The other arguments. A `bool` arrives as a word.
    pub scalars: Vec<Operand>,
    /// The user's name for each register that has one.
    pub registers: Vec<Option<String>>,
    pub body: Vec<Instruction>,
}

impl Kernel {
    pub(super) fn arguments(&self) -> impl Iterator<Item = &Buffer> {
        self.buffers
            .iter()
            .filter(|buffer| buffer.space == Space::Global)
    }
}

/// Visits each instruction, outer ones first.
pub(super) fn walk<'a>(body: &'a [Instruction], visit: &mut impl FnMut(&'a Instruction)) {
    for instruction in body {
        visit(instruction);
        match instruction {
            Instruction::For { body, .. } | Instruction::Repeat { body, .. } => walk(body, visit),
            Instruction::If {
                body, otherwise, ..
            } => [body, otherwise]
                .into_iter()
                .for_each(|block| walk(block, visit)),
            _ => {}
        }
    }
}

impl Instruction {
    /// What it reads, not counting the instructions in it.
    pub(super) fn operands(&self) -> Vec<Operand> {
        match self {
            Self::Let { operands, .. } => operands.clone(),
            Self::Packed { operands, .. } => operands.concat(),
            Self::Assign { value, .. } => vec![*value],
            Self::Store { index, value, .. } => vec![*index, *value],
            Self::LoadRun { index, .. } => vec![*index],
            Self::StoreRun { index, values, .. } => [&[*index], &values[..]].concat(),
            Self::For { start, end, .. } => vec![*start, *end],
            Self::Repeat {
                done: condition, ..
            }
            | Self::If { condition, .. } => vec![*condition],
            Self::Barrier => Vec::new(),
        }
    }
}
