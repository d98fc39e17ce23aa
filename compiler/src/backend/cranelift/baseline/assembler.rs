//! Encodes the few x86-64 instructions that baseline code is made of.

use cranelift_codegen::ir::condcodes::IntCC;

/// A register's number. A vector register shares it with a general one.
pub(super) type Register = u8;

pub(super) const RAX: Register = 0;
pub(super) const RCX: Register = 1;
pub(super) const RDX: Register = 2;
pub(super) const RSP: Register = 4;
pub(super) const RBP: Register = 5;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Register),
    /// A base and a displacement.
    Memory(Register, i32),
}

/// An instruction that has a register, or a part of its opcode, and a [`Place`].
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub prefix: Option<u8>,
    /// Whether it works on 64 bits.
    pub is_wide: bool,
    pub opcode: &'static [u8],
}

pub(super) const fn wide(opcode: &'static [u8]) -> Form {
    Form {
        prefix: None,
        is_wide: true,
        opcode,
    }
}

pub(super) const fn narrow(opcode: &'static [u8]) -> Form {
    Form {
        is_wide: false,
        ..wide(opcode)
    }
}

impl Form {
    pub(super) const fn after(self, prefix: u8) -> Self {
        Self {
            prefix: Some(prefix),
            ..self
        }
    }
}

pub(super) const ADD: Form = wide(&[0x03]);
pub(super) const OR: Form = wide(&[0x0b]);
pub(super) const AND: Form = wide(&[0x23]);
pub(super) const SUB: Form = wide(&[0x2b]);
pub(super) const XOR: Form = wide(&[0x33]);
pub(super) const CMP: Form = wide(&[0x3b]);
pub(super) const TEST: Form = wide(&[0x85]);
pub(super) const XCHG: Form = wide(&[0x87]);
pub(super) const STORE: Form = wide(&[0x89]);
pub(super) const LOAD: Form = wide(&[0x8b]);
pub(super) const LEA: Form = wide(&[0x8d]);
pub(super) const IMUL: Form = wide(&[0x0f, 0xaf]);
/// `movq`, into a vector register and out of one.
pub(super) const TO_VECTOR: Form = wide(&[0x0f, 0x6e]).after(0x66);
pub(super) const FROM_VECTOR: Form = wide(&[0x0f, 0x7e]).after(0x66);
/// These take one of the numbers below in place of a register.
pub(super) const SHIFT_BY_CL: Form = wide(&[0xd3]);
pub(super) const ON_RDX_RAX: Form = wide(&[0xf7]);
pub(super) const SHL: u8 = 4;
pub(super) const SHR: u8 = 5;
pub(super) const SAR: u8 = 7;
pub(super) const MUL_U: u8 = 4;
pub(super) const MUL_S: u8 = 5;
pub(super) const DIV_U: u8 = 6;
pub(super) const DIV_S: u8 = 7;

/// Reads this many bytes into a whole register.
pub(super) fn extending(bytes: u32, is_signed: bool) -> Form {
    match (bytes, is_signed) {
        (1, false) => narrow(&[0x0f, 0xb6]),
        (2, false) => narrow(&[0x0f, 0xb7]),
        (4, false) => narrow(&[0x8b]),
        (1, true) => wide(&[0x0f, 0xbe]),
        (2, true) => wide(&[0x0f, 0xbf]),
        (4, true) => wide(&[0x63]),
        _ => LOAD,
    }
}

/// Writes this many bytes of `rax`, `rcx` or `rdx`.
pub(super) fn storing(bytes: u32) -> Form {
    match bytes {
        1 => narrow(&[0x88]),
        2 => narrow(&[0x89]).after(0x66),
        4 => narrow(&[0x89]),
        _ => STORE,
    }
}

/// The low bits of the opcode of `jcc`, `setcc` and `cmovcc`.
fn condition_code(condition: IntCC) -> u8 {
    match condition {
        IntCC::UnsignedLessThan => 0x2,
        IntCC::UnsignedGreaterThanOrEqual => 0x3,
        IntCC::Equal => 0x4,
        IntCC::NotEqual => 0x5,
        IntCC::UnsignedLessThanOrEqual => 0x6,
        IntCC::UnsignedGreaterThan => 0x7,
        IntCC::SignedLessThan => 0xc,
        IntCC::SignedGreaterThanOrEqual => 0xd,
        IntCC::SignedLessThanOrEqual => 0xe,
        IntCC::SignedGreaterThan => 0xf,
    }
}

#[derive(Default)]
pub(super) struct Assembler {
    pub bytes: Vec<u8>,
}

impl Assembler {
    pub(super) fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn emit(&mut self, form: Form, register: Register, place: Place) {
        let (Place::Register(other) | Place::Memory(other, _)) = place;
        self.bytes.extend(form.prefix);
        let extensions = u8::from(form.is_wide) << 3 | register >> 3 << 2 | other >> 3;
        if extensions != 0 {
            self.bytes.push(0x40 | extensions);
        }
        self.raw(form.opcode);
        let registers = (register & 7) << 3 | other & 7;
        let Place::Memory(base, displacement) = place else {
            return self.bytes.push(0xc0 | registers);
        };
        let short = i8::try_from(displacement).ok();
        self.bytes.push(short.map_or(0x80, |_| 0x40) | registers);
        if base & 7 == RSP {
            self.bytes.push(0x24);
        }
        match short {
            Some(short) => self.bytes.push(short as u8),
            None => self.raw(&displacement.to_le_bytes()),
        }
    }

    /// It leaves the flags alone.
    pub(super) fn constant(&mut self, register: Register, bits: u64) {
        let Ok(short) = u32::try_from(bits) else {
            self.long_constant(register, bits);
            return;
        };
        self.bytes.extend((register > 7).then_some(0x41));
        self.bytes.push(0xb8 | register & 7);
        self.raw(&short.to_le_bytes());
    }

    /// Gives the position of its eight bytes.
    pub(super) fn long_constant(&mut self, register: Register, bits: u64) -> usize {
        self.raw(&[0x48 | register >> 3, 0xb8 | register & 7]);
        self.raw(&bits.to_le_bytes());
        self.bytes.len() - 8
    }

    /// Sets `rax` to 0 or 1.
    pub(super) fn set_if(&mut self, condition: IntCC) {
        self.raw(&[0x0f, 0x90 | condition_code(condition), 0xc0]);
        self.emit(extending(1, false), RAX, Place::Register(RAX));
    }

    /// Copies `rcx` to `rax`.
    pub(super) fn move_if(&mut self, condition: IntCC) {
        self.raw(&[0x48, 0x0f, 0x40 | condition_code(condition), 0xc1]);
    }

    /// Gives the position at which it ends, for [`Self::aim`].
    pub(super) fn jump(&mut self, condition: Option<IntCC>) -> usize {
        match condition {
            Some(condition) => self.raw(&[0x0f, 0x80 | condition_code(condition)]),
            None => self.raw(&[0xe9]),
        }
        self.raw(&[0; 4]);
        self.bytes.len()
    }

    pub(super) fn aim(&mut self, jump: usize, target: usize) {
        let distance = target as i32 - jump as i32;
        self.bytes[jump - 4..jump].copy_from_slice(&distance.to_le_bytes());
    }
}
