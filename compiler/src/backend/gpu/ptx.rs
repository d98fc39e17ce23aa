//! Writes kernels as PTX, for compute capability 5.0 and later.

use super::names::Namer;
use super::program::{Instruction, Kernel, Kind, Operand, Operation, Source, Space};
use crate::ir::{Binary, Cast, FloatTest, Lane, Unary};

const KINDS: [Kind; 5] = [
    Kind::Bool,
    Kind::Word,
    Kind::Long,
    Kind::Float,
    Kind::Double,
];

struct Writer<'a> {
    kernel: &'a Kernel,
    buffers: Vec<String>,
    text: String,
    labels: usize,
}

pub(super) fn write(kernels: &[Kernel]) -> String {
    let mut text = ".version 6.0\n.target sm_50\n.address_size 64\n".to_owned();
    for kernel in kernels {
        let mut namer = Namer::default();
        let buffers = kernel
            .buffers
            .iter()
            .map(|buffer| namer.fresh(&buffer.name))
            .collect();
        let mut writer = Writer {
            kernel,
            buffers,
            text,
            labels: 0,
        };
        writer.entry(&mut namer);
        text = writer.text;
    }
    text
}

/// The type of an instruction that does not care about signs.
fn unsigned(kind: Kind) -> &'static str {
    ["pred", "u32", "u64", "f32", "f64"][kind as usize]
}

fn typed(kind: Kind, is_signed: bool) -> &'static str {
    if is_signed {
        ["pred", "s32", "s64", "f32", "f64"][kind as usize]
    } else {
        unsigned(kind)
    }
}

fn untyped(kind: Kind) -> &'static str {
    ["pred", "b32", "b64", "b32", "b64"][kind as usize]
}

fn prefix(kind: Kind) -> &'static str {
    ["%p", "%r", "%rd", "%f", "%fd"][kind as usize]
}

fn operand(operand: Operand) -> String {
    match (operand.kind, operand.source) {
        (kind, Source::Register(register)) => format!("{}{register}", prefix(kind)),
        (kind, Source::Lane(register, lane)) => format!("{}{}", prefix(kind), register + lane),
        (Kind::Bool, Source::Bits(bit)) => if bit == 0 { "%never" } else { "%always" }.to_owned(),
        (Kind::Float, Source::Bits(bits)) => format!("0f{bits:08X}"),
        (Kind::Double, Source::Bits(bits)) => format!("0d{bits:016X}"),
        (Kind::Word, Source::Bits(bits)) => (bits as i32).to_string(),
        (Kind::Long, Source::Bits(bits)) => format!("{bits:#x}"),
    }
}

fn stored_type(lane: Lane) -> String {
    format!("{}{}", if lane.is_float() { "f" } else { "u" }, lane.bits())
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("    {line};\n");
    }

    fn emit(&mut self, mnemonic: &str, result: Operand, operands: &[Operand]) {
        let all: Vec<_> = [result]
            .iter()
            .chain(operands)
            .map(|&each| operand(each))
            .collect();
        self.line(&format!("{mnemonic} {}", all.join(", ")));
    }

    fn new_label(&mut self) -> String {
        self.labels += 1;
        format!("L{}", self.labels)
    }

    fn place(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
    }

    fn entry(&mut self, namer: &mut Namer) {
        let (kernel, [x, y, z]) = (self.kernel, self.kernel.block);
        let name_of = |scalar: &Operand| match scalar.source {
            Source::Register(register) => {
                namer.fresh(kernel.registers[register].as_deref().unwrap_or_default())
            }
            _ => String::new(),
        };
        let scalars: Vec<_> = kernel
            .scalars
            .iter()
            .map(name_of)
            .zip(&kernel.scalars)
            .collect();
        let pointers = kernel
            .arguments()
            .zip(&self.buffers)
            .map(|(_, name)| format!(".param .u64 {name}"));
        let parameters: Vec<_> = pointers
            .chain(
                scalars
                    .iter()
                    .map(|(name, scalar)| format!(".param .{} {name}", unsigned(scalar.kind))),
            )
            .collect();
        self.text += &format!(
            "\n.visible .entry {}(\n    {}\n)\n.reqntid {x}, {y}, {z}\n{{\n",
            kernel.name,
            parameters.join(",\n    ")
        );
        for kind in KINDS {
            self.line(&format!(
                ".reg .{} {}<{}>",
                unsigned(kind),
                prefix(kind),
                kernel.registers.len()
            ));
        }
        self.line(&format!(
            ".reg .u64 %address, %base<{}>",
            kernel.buffers.len()
        ));
        for line in [
            ".reg .u32 %word",
            ".reg .pred %test, %always, %never",
            "setp.eq.u32 %always, 0, 0",
            "not.pred %never, %always",
        ] {
            self.line(line);
        }
        (0..kernel.buffers.len()).for_each(|buffer| self.find_base(buffer));
        for (name, &scalar) in scalars {
            self.line(&format!(
                "ld.param.{} {}, [{name}]",
                unsigned(scalar.kind),
                operand(scalar)
            ));
        }
        self.block(&kernel.body);
        self.text += "    ret;\n}\n";
    }

    fn space(&self, buffer: usize) -> &'static str {
        match self.kernel.buffers[buffer].space {
            Space::Global => "global",
            Space::Shared(_) => "shared",
            Space::Private(_) => "local",
        }
    }

    fn find_base(&mut self, at: usize) {
        let (buffer, name) = (&self.kernel.buffers[at], self.buffers[at].clone());
        if let Space::Shared(length) | Space::Private(length) = buffer.space {
            self.line(&format!(
                ".{} .align 16 .{} {name}[{length}]",
                self.space(at),
                stored_type(buffer.stored)
            ));
            self.line(&format!("mov.u64 %base{at}, {name}"));
        } else {
            self.line(&format!("ld.param.u64 %base{at}, [{name}]"));
            self.line(&format!("cvta.to.global.u64 %base{at}, %base{at}"));
        }
    }

    /// Leaves the element's address in `%address`.
    fn address(&mut self, buffer: usize, index: Operand) {
        self.line(&format!(
            "mad.wide.s32 %address, {}, {}, %base{buffer}",
            operand(index),
            self.kernel.buffers[buffer].stored.bytes()
        ));
    }

    /// The whole mnemonic of a load or a store.
    fn moving(&self, name: &str, at: usize, lanes: usize) -> String {
        let buffer = &self.kernel.buffers[at];
        let is_constant = buffer.space == Space::Global && !buffer.is_written;
        let cache = if is_constant { ".nc" } else { "" };
        let vector = if lanes > 1 {
            format!(".v{lanes}")
        } else {
            String::new()
        };
        format!(
            "{name}.{}{cache}{vector}.{}",
            self.space(at),
            stored_type(buffer.stored)
        )
    }

    fn block(&mut self, block: &[Instruction]) {
        for instruction in block {
            match instruction {
                Instruction::Let {
                    result,
                    operation,
                    operands,
                } => self.operation(*result, *operation, operands),
                Instruction::Assign { variable, value } => {
                    self.operation(*variable, Operation::Variable, &[*value])
                }
                Instruction::Store {
                    buffer,
                    index,
                    value,
                } => {
                    self.address(*buffer, *index);
                    let mnemonic = self.moving("st", *buffer, 1);
                    self.line(&format!("{mnemonic} [%address], {}", operand(*value)));
                }
                &Instruction::LoadRun {
                    register,
                    lanes,
                    buffer,
                    index,
                } => {
                    self.address(buffer, index);
                    let stem = prefix(Kind::of(self.kernel.buffers[buffer].stored));
                    let results: Vec<_> = (register..register + lanes)
                        .map(|at| format!("{stem}{at}"))
                        .collect();
                    let mnemonic = self.moving("ld", buffer, lanes);
                    self.line(&format!(
                        "{mnemonic} {{{}}}, [%address]",
                        results.join(", ")
                    ));
                }
                Instruction::StoreRun {
                    buffer,
                    index,
                    values,
                } => {
                    self.address(*buffer, *index);
                    let values: Vec<_> = values.iter().copied().map(operand).collect();
                    let mnemonic = self.moving("st", *buffer, values.len());
                    self.line(&format!("{mnemonic} [%address], {{{}}}", values.join(", ")));
                }
                Instruction::For {
                    counter,
                    start,
                    end,
                    body,
                } => {
                    let (again, after) = (self.new_label(), self.new_label());
                    self.emit("mov.u32", *counter, &[*start]);
                    self.place(&again);
                    self.line(&format!(
                        "setp.ge.s32 %test, {}, {}",
                        operand(*counter),
                        operand(*end)
                    ));
                    self.line(&format!("@%test bra {after}"));
                    self.block(body);
                    self.emit("add.u32", *counter, &[*counter, Operand::word(1)]);
                    self.line(&format!("bra {again}"));
                    self.place(&after);
                }
                Instruction::Repeat { body, done } => {
                    let again = self.new_label();
                    self.place(&again);
                    self.block(body);
                    self.line(&format!("@!{} bra {again}", operand(*done)));
                }
                Instruction::If {
                    condition,
                    body,
                    otherwise,
                } => self.branch(*condition, body, otherwise),
                Instruction::Barrier => self.line("bar.sync 0"),
                Instruction::Packed { .. } => unreachable!("PTX has no vector arithmetic"),
            }
        }
    }

    fn branch(&mut self, condition: Operand, body: &[Instruction], otherwise: &[Instruction]) {
        let mut skip = self.new_label();
        self.line(&format!("@!{} bra {skip}", operand(condition)));
        self.block(body);
        if !otherwise.is_empty() {
            let after = self.new_label();
            self.line(&format!("bra {after}"));
            self.place(&std::mem::replace(&mut skip, after));
            self.block(otherwise);
        }
        self.place(&skip);
    }

    fn operation(&mut self, result: Operand, operation: Operation, operands: &[Operand]) {
        let (ty, from, name) = (
            unsigned(result.kind),
            operands.first().map_or(result.kind, |first| first.kind),
            operand(result),
        );
        let mnemonic = match operation {
            Operation::BlockId(axis) => {
                return self.line(&format!("mov.u32 {name}, %ctaid.{}", ["x", "y", "z"][axis]));
            }
            Operation::ThreadId(axis) => {
                return self.line(&format!("mov.u32 {name}, %tid.{}", ["x", "y", "z"][axis]));
            }
            Operation::Load(buffer)
            | Operation::Atomic(_, buffer)
            | Operation::CompareAndSwap(buffer) => {
                return self.access(result, operation, buffer, operands);
            }
            Operation::Select if result.kind == Kind::Bool => {
                self.emit("mov.pred", result, &[operands[2]]);
                return self.emit(
                    &format!("@{} mov.pred", operand(operands[0])),
                    result,
                    &[operands[1]],
                );
            }
            Operation::Select => {
                return self.emit(
                    &format!("selp.{ty}"),
                    result,
                    &[operands[1], operands[2], operands[0]],
                );
            }
            // Counts and shift amounts are 32 bits wide, whatever the width of the value.
            Operation::Unary(operator @ (Unary::CountOnes | Unary::LeadingZeros)) => {
                let count = if operator == Unary::CountOnes {
                    "popc"
                } else {
                    "clz"
                };
                self.line(&format!(
                    "{count}.{} %word, {}",
                    untyped(from),
                    operand(operands[0])
                ));
                return self.line(&format!("cvt.{ty}.u32 {name}, %word"));
            }
            Operation::Binary(operator, _) if operator.is_shift() && from == Kind::Long => {
                self.line(&format!("cvt.u32.u64 %word, {}", operand(operands[1])));
                return self.line(&format!(
                    "{} {name}, {}, %word",
                    binary(operator, from, false),
                    operand(operands[0])
                ));
            }
            Operation::Variable => format!("mov.{ty}"),
            Operation::Unary(operator) => unary(operator, ty),
            Operation::Binary(operator, may_fuse) => binary(operator, from, may_fuse),
            Operation::Fma => format!("fma.rn.{ty}"),
            Operation::Cast(cast) => convert(cast, from, result.kind),
            Operation::CompareInts(test) => format!(
                "setp.{}.{}",
                &test.name()[test.name().len() - 2..],
                typed(from, test.is_signed())
            ),
            Operation::CompareFloats(test) => {
                format!("setp.{}.{}", float_test(test), unsigned(from))
            }
            Operation::Library(function) => unreachable!("{function:?} is expanded or refused"),
        };
        self.emit(&mnemonic, result, operands);
    }

    fn access(&mut self, result: Operand, operation: Operation, at: usize, operands: &[Operand]) {
        self.address(at, operands[0]);
        let (space, name) = (self.space(at), operand(result));
        match operation {
            Operation::Atomic(operator, _) => {
                self.line(&format!(
                    "atom.{space}.{} {name}, [%address], {}",
                    binary(operator, Kind::Word, false),
                    operand(operands[1])
                ));
            }
            Operation::CompareAndSwap(_) => {
                self.line(&format!(
                    "atom.{space}.cas.b32 %word, [%address], {}, {}",
                    operand(operands[1]),
                    operand(operands[2])
                ));
                self.line(&format!(
                    "setp.eq.u32 {name}, %word, {}",
                    operand(operands[1])
                ));
            }
            _ => self.line(&format!("{} {name}, [%address]", self.moving("ld", at, 1))),
        }
    }
}

fn float_test(test: FloatTest) -> String {
    match test {
        FloatTest::Ord => "num".to_owned(),
        FloatTest::Uno => "nan".to_owned(),
        _ => format!(
            "{}{}",
            &test.name()[1..],
            if test.name().starts_with('u') {
                "u"
            } else {
                ""
            }
        ),
    }
}

fn unary(operator: Unary, ty: &str) -> String {
    match operator {
        Unary::FNeg => format!("neg.{ty}"),
        Unary::FAbs => format!("abs.{ty}"),
        Unary::Sqrt => format!("sqrt.rn.{ty}"),
        Unary::Floor => format!("cvt.rmi.{ty}.{ty}"),
        Unary::Ceil => format!("cvt.rpi.{ty}.{ty}"),
        Unary::Trunc => format!("cvt.rzi.{ty}.{ty}"),
        Unary::RoundEven => format!("cvt.rni.{ty}.{ty}"),
        _ => unreachable!("lowering puts no {operator:?} in a kernel"),
    }
}

/// The assembler fuses only the float operations that name no rounding.
fn binary(operator: Binary, kind: Kind, may_fuse: bool) -> String {
    let (ty, rounding) = (
        typed(kind, operator.is_signed()),
        if may_fuse { "" } else { ".rn" },
    );
    match operator {
        Binary::Add => format!("add.{ty}"),
        Binary::Sub => format!("sub.{ty}"),
        Binary::Mul => format!("mul.lo.{ty}"),
        Binary::DivS | Binary::DivU => format!("div.{ty}"),
        Binary::MinS | Binary::MinU => format!("min.{ty}"),
        Binary::MaxS | Binary::MaxU => format!("max.{ty}"),
        Binary::ShrS | Binary::ShrU => format!("shr.{ty}"),
        Binary::Shl => format!("shl.{}", untyped(kind)),
        Binary::And => format!("and.{}", untyped(kind)),
        Binary::Or => format!("or.{}", untyped(kind)),
        Binary::Xor => format!("xor.{}", untyped(kind)),
        Binary::FAdd => format!("add{rounding}.{ty}"),
        Binary::FSub => format!("sub{rounding}.{ty}"),
        Binary::FMul => format!("mul{rounding}.{ty}"),
        Binary::FDiv => format!("div.rn.{ty}"),
        _ => unreachable!("lowering puts no {operator:?} in a kernel"),
    }
}

fn convert(cast: Cast, from: Kind, to: Kind) -> String {
    let is_signed = matches!(cast, Cast::ExtS | Cast::SToF | Cast::FToS);
    let rounding = match cast {
        Cast::Bits => return format!("mov.{}", untyped(to)),
        Cast::SToF | Cast::UToF | Cast::TruncF => ".rn",
        Cast::FToS | Cast::FToU => ".rzi",
        _ => "",
    };
    format!(
        "cvt{rounding}.{}.{}",
        typed(to, is_signed),
        typed(from, is_signed)
    )
}
