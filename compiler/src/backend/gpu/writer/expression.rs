//! Operands and operations as text. Each result can be an operand without more parentheses.

use super::{Writer, bare};
use crate::backend::gpu::Language;
use crate::backend::gpu::program::{Buffer, Kind, Operand, Operation, Source};
use crate::backend::gpu::spelling::fill;
use crate::ir::{Binary, Cast, Lane, Unary};

pub(super) fn symbol(operator: Binary, kind: Kind) -> &'static str {
    match (operator, kind) {
        (Binary::And, Kind::Bool) => "&&",
        (Binary::Or, Kind::Bool) => "||",
        (Binary::Xor, Kind::Bool) => "!=",
        (Binary::Add | Binary::FAdd, _) => "+",
        (Binary::Sub | Binary::FSub, _) => "-",
        (Binary::Mul | Binary::FMul, _) => "*",
        (Binary::DivS | Binary::DivU | Binary::FDiv, _) => "/",
        (Binary::And, _) => "&",
        (Binary::Or, _) => "|",
        (Binary::Xor, _) => "^",
        (Binary::Shl, _) => "<<",
        (Binary::ShrS | Binary::ShrU, _) => ">>",
        _ => unreachable!("lowering puts no {operator:?} in a kernel"),
    }
}

/// The sign of a comparison, from the end of its predicate's name.
fn relation(predicate: &str) -> &'static str {
    let signs = [
        ("eq", "=="),
        ("ne", "!="),
        ("lt", "<"),
        ("le", "<="),
        ("gt", ">"),
    ];
    signs
        .iter()
        .find(|sign| predicate.ends_with(sign.0))
        .map_or(">=", |sign| sign.1)
}

impl Writer<'_> {
    pub(super) fn operand(&self, operand: Operand) -> String {
        match operand.source {
            Source::Bits(bits) => self.literal(operand.kind, bits),
            Source::Register(register) => self.registers[register].clone(),
            Source::Lane(register, lane) if self.lengths[register] > 4 => {
                format!("{}.s{lane:x}", self.registers[register])
            }
            Source::Lane(register, lane) => format!(
                "{}.{}",
                self.registers[register],
                ["x", "y", "z", "w"][lane]
            ),
        }
    }

    fn literal(&self, kind: Kind, bits: u64) -> String {
        let [long, float, double] = self.spelling.suffixes;
        let (single, wide) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        let text = match kind {
            Kind::Bool => (bits != 0).to_string(),
            Kind::Word if bits > 0xffff => format!("{bits:#x}u"),
            Kind::Word => format!("{bits}u"),
            Kind::Long => format!("{bits:#x}{long}"),
            // The shortest decimal for the largest float lies above it, which Tint refuses.
            Kind::Float if (single.is_normal() && single.abs() < f32::MAX) || bits == 0 => {
                format!("{single:?}{float}")
            }
            Kind::Double if wide.is_normal() || bits == 0 => format!("{wide:?}{double}"),
            Kind::Double if self.language == Language::Glsl => {
                format!("packDouble2x32(uvec2({}u, {}u))", bits as u32, bits >> 32)
            }
            Kind::Float => self.reinterpret(kind, &self.literal(Kind::Word, bits)),
            Kind::Double => self.reinterpret(kind, &self.literal(Kind::Long, bits)),
        };
        if text.starts_with('-') {
            format!("({text})")
        } else {
            text
        }
    }

    fn reinterpret(&self, kind: Kind, value: &str) -> String {
        fill(self.spelling.reinterpret[kind as usize - 1], &[bare(value)])
    }

    fn cast(&self, ty: &str, value: &str) -> String {
        fill(
            self.spelling.cast,
            &[
                ty,
                if self.language == Language::OpenCl {
                    value
                } else {
                    bare(value)
                },
            ],
        )
    }

    fn signed_type(&self, kind: Kind) -> &'static str {
        self.spelling.signed[usize::from(kind == Kind::Long)]
    }

    pub(super) fn signed(&self, operand: Operand) -> String {
        match (operand.kind, operand.source) {
            (Kind::Word, Source::Bits(bits)) if bits as i32 > i32::MIN => {
                let suffix = if self.language == Language::Wgsl {
                    "i"
                } else {
                    ""
                };
                if (bits as i32) < 0 {
                    format!("({}{suffix})", bits as i32)
                } else {
                    format!("{bits}{suffix}")
                }
            }
            _ => {
                let text = self.operand(operand);
                let known = self.signed_forms.borrow().get(&text).cloned();
                known.unwrap_or_else(|| self.cast(self.signed_type(operand.kind), &text))
            }
        }
    }

    /// Remembers the signed text, so that a signed user needs no two casts.
    fn unsigned(&self, kind: Kind, signed: String) -> String {
        let text = self.cast(self.type_name(kind), &signed);
        self.signed_forms.borrow_mut().insert(text.clone(), signed);
        text
    }

    /// A whole vector by its name, or else one made from its lanes.
    pub(super) fn vector(&self, ty: &str, lanes: &[Operand]) -> String {
        if let Source::Lane(register, _) = lanes[0].source
            && lanes
                .iter()
                .map(|lane| lane.source)
                .eq((0..self.lengths[register]).map(|lane| Source::Lane(register, lane)))
        {
            return self.registers[register].clone();
        }
        fill(self.spelling.vector[1], &[ty, &self.list(lanes)])
    }

    fn list(&self, operands: &[Operand]) -> String {
        operands
            .iter()
            .map(|&operand| bare(&self.operand(operand)).to_owned())
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn call(&self, function: &str, operands: &[Operand]) -> String {
        let name = self
            .spelling
            .renamed
            .iter()
            .find(|renamed| renamed.0 == function)
            .map_or(function, |renamed| renamed.1);
        let suffix = if operands[0].kind == Kind::Float {
            self.spelling.float_function_suffix
        } else {
            ""
        };
        format!("{name}{suffix}({})", self.list(operands))
    }

    fn element(&self, buffer: usize, index: Operand) -> String {
        format!("{}[{}]", self.buffers[buffer], bare(&self.operand(index)))
    }

    /// Whether the array's elements have an atomic type, which plain accesses cannot use.
    fn has_atomic_type(&self, buffer: &Buffer) -> bool {
        buffer.is_atomic && matches!(self.language, Language::Metal | Language::Wgsl)
    }

    pub(super) fn element_type(&self, buffer: &Buffer) -> &'static str {
        match buffer.stored {
            _ if self.has_atomic_type(buffer) && self.language == Language::Metal => "atomic_uint",
            _ if self.has_atomic_type(buffer) => "atomic<u32>",
            Lane::Int(bits @ (8 | 16)) => self.spelling.narrow[usize::from(bits == 16)],
            stored => self.type_name(Kind::of(stored)),
        }
    }

    pub(super) fn store(&self, buffer: usize, index: Operand, value: Operand) -> String {
        let (element, value, buffer) = (
            self.element(buffer, index),
            self.operand(value),
            &self.kernel.buffers[buffer],
        );
        match self.language {
            Language::Metal if buffer.is_atomic => format!(
                "atomic_store_explicit(&{element}, {}, memory_order_relaxed);",
                bare(&value)
            ),
            Language::Wgsl if buffer.is_atomic => {
                format!("atomicStore(&{element}, {});", bare(&value))
            }
            _ if buffer.stored.bits() < 32 => format!(
                "{element} = {};",
                bare(&self.cast(self.element_type(buffer), &value))
            ),
            _ => format!("{element} = {};", bare(&value)),
        }
    }

    fn load(&self, buffer: usize, index: Operand) -> String {
        let element = self.element(buffer, index);
        match self.language {
            _ if !self.has_atomic_type(&self.kernel.buffers[buffer]) => element,
            Language::Metal => format!("atomic_load_explicit(&{element}, memory_order_relaxed)"),
            _ => format!("atomicLoad(&{element})"),
        }
    }

    /// Only OpenCL C reads and writes runs.
    pub(super) fn load_run(&self, register: usize, buffer: usize, index: Operand) -> String {
        let (lanes, stored) = (self.lengths[register], self.kernel.buffers[buffer].stored);
        let ty = format!("{}{lanes}", self.type_name(Kind::of(stored)));
        let mut value = format!("vload{lanes}(0, &{})", self.element(buffer, index));
        if stored.bits() < 32 {
            value = format!("convert_{ty}({value})");
        }
        fill(
            self.spelling.constant,
            &[&ty, &self.registers[register], &value],
        )
    }

    pub(super) fn store_run(&self, at: usize, index: Operand, values: &[Operand]) -> String {
        let (lanes, buffer) = (values.len(), &self.kernel.buffers[at]);
        let mut value = self.vector(
            &format!("{}{lanes}", self.type_name(values[0].kind)),
            values,
        );
        if buffer.stored.bits() < 32 {
            value = format!("convert_{}{lanes}({value})", self.element_type(buffer));
        }
        format!("vstore{lanes}({value}, 0, &{});", self.element(at, index))
    }

    pub(super) fn expression(
        &self,
        kind: Kind,
        operation: Operation,
        operands: &[Operand],
    ) -> String {
        let texts: Vec<_> = operands
            .iter()
            .map(|&operand| self.operand(operand))
            .collect();
        let parts: Vec<_> = texts.iter().map(String::as_str).collect();
        let spelling = self.spelling;
        match operation {
            Operation::Variable => texts[0].clone(),
            Operation::BlockId(axis) => spelling.block_id[axis].to_owned(),
            Operation::ThreadId(axis) => spelling.thread_id[axis].to_owned(),
            Operation::Select => fill(spelling.select, &parts),
            Operation::Unary(operator) => self.unary(operator, operands[0]),
            Operation::Binary(operator, _) => self.binary(operator, operands[0], operands[1]),
            Operation::Fma => self.call("fma", operands),
            Operation::Library(function) => self.call(function.c_name(), operands),
            Operation::Cast(Cast::Bits) => self.reinterpret(kind, parts[0]),
            Operation::Cast(Cast::ExtS | Cast::SToF) => {
                self.cast(self.type_name(kind), &self.signed(operands[0]))
            }
            Operation::Cast(Cast::FToS) => {
                self.unsigned(kind, self.cast(self.signed_type(kind), parts[0]))
            }
            Operation::Cast(_) => self.cast(self.type_name(kind), parts[0]),
            Operation::CompareInts(test) if test.is_signed() => {
                format!(
                    "({} {} {})",
                    self.signed(operands[0]),
                    relation(test.name()),
                    self.signed(operands[1])
                )
            }
            Operation::CompareInts(test) => {
                format!("({} {} {})", parts[0], relation(test.name()), parts[1])
            }
            Operation::CompareFloats(test) => {
                format!("({} {} {})", parts[0], relation(test.name()), parts[1])
            }
            Operation::Load(buffer) => self.load(buffer, operands[0]),
            Operation::CompareAndSwap(buffer) => fill(
                spelling.compare_and_swap,
                &[&self.element(buffer, operands[0]), parts[1], bare(parts[2])],
            ),
            Operation::Atomic(operator, buffer) => {
                let at = [Binary::Add, Binary::And, Binary::Or, Binary::MinU]
                    .iter()
                    .position(|&known| known == operator)
                    .unwrap_or(4);
                fill(
                    spelling.atomics[at],
                    &[&self.element(buffer, operands[0]), bare(parts[1])],
                )
            }
        }
    }

    fn unary(&self, operator: Unary, operand: Operand) -> String {
        let (text, width) = (
            self.operand(operand),
            usize::from(operand.kind == Kind::Long),
        );
        let function = match operator {
            Unary::FNeg => return format!("(-{text})"),
            Unary::CountOnes => return fill(self.spelling.count_ones[width], &[bare(&text)]),
            Unary::LeadingZeros => return fill(self.spelling.leading_zeros[width], &[bare(&text)]),
            Unary::FAbs => "fabs",
            Unary::RoundEven => "rint",
            _ => crate::ir::mnemonic(operator.def()),
        };
        self.call(function, &[operand])
    }

    fn binary(&self, operator: Binary, a: Operand, b: Operand) -> String {
        let text = |operand, is_signed| {
            if is_signed {
                self.signed(operand)
            } else {
                self.operand(operand)
            }
        };
        let (left, right) = (
            text(a, operator.is_signed()),
            text(b, operator.is_signed() && !operator.is_shift()),
        );
        let result = match operator {
            Binary::MinS | Binary::MinU => format!("min({}, {})", bare(&left), bare(&right)),
            Binary::MaxS | Binary::MaxU => format!("max({}, {})", bare(&left), bare(&right)),
            Binary::Add
                if let (Kind::Word, Source::Bits(bits @ 0xffff_0000..)) = (b.kind, b.source) =>
            {
                format!("({left} - {}u)", (bits as u32).wrapping_neg())
            }
            Binary::Xor if a.kind == Kind::Bool && a.source == Source::Bits(1) => {
                format!("(!{right})")
            }
            _ => format!("({left} {} {right})", symbol(operator, a.kind)),
        };
        if operator.is_signed() {
            self.unsigned(a.kind, result)
        } else {
            result
        }
    }
}
