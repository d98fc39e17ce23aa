//! The tables with which debuggers, profilers and exceptions walk through an object's functions.
//!
//! Apple's systems get none, and follow the frame pointers.

use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_module::FuncId;
use cranelift_object::ObjectProduct;
use cranelift_object::object::write::{self, Object, SectionId, StandardSection, SymbolId};
use cranelift_object::object::{
    BinaryFormat, RelocationEncoding, RelocationFlags, RelocationKind, SectionKind,
};
use gimli::write::{
    Address, CallFrameInstruction, EhFrame, EndianVec, Expression, FrameDescriptionEntry,
    FrameTable, RelocateWriter, Relocation, RelocationTarget,
};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, Register, RunTimeEndian, X86_64};

use super::Written;
use crate::backend::cranelift::Frame;
use crate::backend::x86;

/// A function that has a frame.
pub(super) struct Described {
    pub id: FuncId,
    /// Where its own instructions start, after any landing pad, and how many bytes they take.
    pub start: usize,
    pub length: usize,
    pub frame: Frame,
}

pub(super) fn add(
    product: &mut ObjectProduct,
    functions: &[Described],
    isa: &dyn TargetIsa,
) -> Written {
    // A function's own symbol could be overridden by another library's.
    let mut locate = |function: &Described| {
        let symbol = product.function_symbol(function.id);
        let (section, offset) = product
            .object
            .symbol_section_and_offset(symbol)
            .expect("it is defined");
        (section, offset as i64 + function.start as i64)
    };
    let located: Vec<_> = functions
        .iter()
        .map(|function| (function, locate(function)))
        .collect();
    match product.object.format() {
        BinaryFormat::Elf => add_eh_frame(&mut product.object, &located, isa),
        BinaryFormat::Coff => add_pdata(&mut product.object, &located),
        _ => Ok(()),
    }
}

/// A symbol, and an offset from it.
type Place = (SymbolId, i64);

/// Makes the four bytes at `offset` refer to a place.
fn relocate(
    object: &mut Object,
    section: SectionId,
    offset: u64,
    (symbol, addend): Place,
    kind: RelocationKind,
) -> write::Result<()> {
    let flags = RelocationFlags::Generic {
        kind,
        encoding: RelocationEncoding::Generic,
        size: 32,
    };
    object.add_relocation(
        section,
        write::Relocation {
            offset,
            symbol,
            addend,
            flags,
        },
    )
}

struct Bytes {
    writer: EndianVec<RunTimeEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Bytes {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.writer
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.writer
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

fn add_eh_frame(
    object: &mut Object,
    functions: &[(&Described, Place)],
    isa: &dyn TargetIsa,
) -> Written {
    let mut common = isa.create_systemv_cie().ok_or("it has no unwind tables")?;
    common.fde_address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (symbol, (function, _)) in functions.iter().enumerate() {
        let address = Address::Symbol { symbol, addend: 0 };
        match &function.frame {
            Frame::Cranelift(UnwindInfo::SystemV(frame)) => {
                table.add_fde(common, frame.to_fde(address))
            }
            Frame::Nest(frame) => {
                table.add_fde(common, nest_entry(frame, address, function.length))
            }
            Frame::Cranelift(_) => {}
        }
    }
    let order = match isa.endianness() {
        cranelift_codegen::ir::Endianness::Little => RunTimeEndian::Little,
        cranelift_codegen::ir::Endianness::Big => RunTimeEndian::Big,
    };
    let mut bytes = EhFrame(Bytes {
        writer: EndianVec::new(order),
        relocations: Vec::new(),
    });
    table.write_eh_frame(&mut bytes)?;
    let section = object.section_id(StandardSection::EhFrame);
    object.append_section_data(section, bytes.0.writer.slice(), 8);
    for relocation in &bytes.0.relocations {
        if let RelocationTarget::Symbol(position) = relocation.target {
            let place = functions[position].1;
            relocate(
                object,
                section,
                relocation.offset as u64,
                place,
                RelocationKind::Relative,
            )?;
        }
    }
    Ok(())
}

/// It is right everywhere but in the nest's prologue and epilogue.
fn nest_entry(frame: &x86::Frame, address: Address, length: usize) -> FrameDescriptionEntry {
    // DWARF numbers the first eight registers in another order than the instructions do.
    const NUMBERS: [u16; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];
    let mut caller_rsp = Expression::new();
    caller_rsp.op_breg(X86_64::RSP, frame.rsp_offset.unwrap_or(0) as i64);
    if frame.rsp_offset.is_some() {
        caller_rsp.op_deref();
    }
    caller_rsp.op_plus_uconst(8 * (frame.pushed.len() as u64 + 1));
    let mut entry = FrameDescriptionEntry::new(address, length as u32);
    entry.add_instruction(0, CallFrameInstruction::CfaExpression(caller_rsp));
    for (slot, &pushed) in (2..).zip(&frame.pushed) {
        let register = Register(NUMBERS[usize::from(pushed)]);
        entry.add_instruction(0, CallFrameInstruction::Offset(register, -8 * slot));
    }
    entry
}

/// Nests are left out: they call nothing, and Windows has no words for their frames.
fn add_pdata(object: &mut Object, functions: &[(&Described, Place)]) -> Written {
    let [pdata, xdata] = [".pdata", ".xdata"]
        .map(|name| object.add_section(Vec::new(), name.into(), SectionKind::ReadOnlyData));
    for &(function, (text, start)) in functions {
        let Frame::Cranelift(UnwindInfo::WindowsX64(frame)) = &function.frame else {
            continue;
        };
        let mut codes = vec![0; frame.emit_size()];
        frame.emit(&mut codes);
        let codes = object.append_section_data(xdata, &codes, 4);
        let end = start + function.length as i64;
        for place in [
            (text, start),
            (text, end),
            (object.section_symbol(xdata), codes as i64),
        ] {
            let offset = object.append_section_data(pdata, &[0; 4], 4);
            relocate(object, pdata, offset, place, RelocationKind::ImageOffset)?;
        }
    }
    Ok(())
}
