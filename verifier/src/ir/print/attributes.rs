//! Writes attributes.

use super::Printer;
use super::names::push_number;
use crate::ir::float::FloatFormat;
use crate::ir::parse::{is_word, string_bytes};
use crate::ir::{Attr, AttrKind, EnumDef, EnumSyntax, Signedness, Type, TypeKind, UNTIL_15};

/// More elements than this are written as one hexadecimal string.
const MOST_LISTED: usize = 100;

impl Printer<'_> {
    /// An attribute, with its type.
    pub fn attr(&mut self, attr: &Attr) {
        self.attr_without_type(attr);
        let is_boolean = matches!(attr.kind(), AttrKind::Integer(_, ty) if *ty == Type::I1);
        if let Some(ty) = attr.ty().filter(|_| !is_boolean) {
            self.text(" : ");
            self.ty(ty);
        }
    }

    /// Leaves out the type that a literal has by default.
    pub(super) fn attr_briefly(&mut self, attr: &Attr) {
        match *attr.kind() {
            AttrKind::Integer(_, ty) if ty == Type::I64 => self.attr_without_type(attr),
            AttrKind::Float(_, ty) if ty == Type::F64 && !attr.to_string().starts_with("0x") => {
                self.attr_without_type(attr)
            }
            _ => self.attr(attr),
        }
    }

    pub(crate) fn attr_without_type(&mut self, attr: &Attr) {
        match attr.kind() {
            AttrKind::Unit => self.text("unit"),
            &AttrKind::Integer(value, ty) => self.integer(value, ty, ty == Type::I1),
            &AttrKind::Float(bits, ty) => self.float(bits, ty),
            AttrKind::String(text) => self.string(text),
            &AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Array(elements) => {
                self.text("[");
                self.separated(elements, Self::attr_briefly);
                self.text("]");
            }
            AttrKind::Dictionary(entries) => {
                self.dictionary(entries.iter().map(|(name, attr)| (name.as_str(), attr)))
            }
            AttrKind::Symbol(path) => {
                for (at, name) in path.iter().enumerate() {
                    self.text(if at > 0 { "::" } else { "" });
                    self.symbol_name(name);
                }
            }
            AttrKind::DenseArray(element, values) => self.dense_array(*element, values),
            AttrKind::DenseElements(ty, values) => self.dense_elements(*ty, values),
            AttrKind::AffineMap(_) | AttrKind::IntegerSet { .. } => self.aliased(attr),
            AttrKind::Strided { strides, offset } => self.strided(strides, *offset),
            &AttrKind::Enum(def, value) => self.qualified_enum(def, value),
            AttrKind::Dialect(known, parameters) => {
                self.show(format_args!("#{}", known.name));
                (known.print)(self, parameters);
            }
            AttrKind::Opaque(text, _) => self.text(text),
        }
    }

    fn integer(&mut self, value: i128, ty: Type, is_boolean: bool) {
        match ty.kind() {
            _ if is_boolean => self.text(if value == 0 { "false" } else { "true" }),
            TypeKind::Integer(..=64, Signedness::Unsigned) => {
                push_number(&mut self.out, value as u64)
            }
            TypeKind::Integer(_, Signedness::Unsigned) => push_number(&mut self.out, value as u128),
            _ => push_number(&mut self.out, value),
        }
    }

    fn float(&mut self, bits: u128, ty: Type) {
        if let Some(format) = FloatFormat::of(ty) {
            self.text(&format.text(bits & u128::MAX >> (128 - format.width)));
        }
    }

    pub(super) fn element(&mut self, bits: i64, ty: Type) {
        if ty.is_float() {
            self.float(bits as u128, ty)
        } else {
            self.integer(bits.into(), ty, ty.bits() == Some(1))
        }
    }

    /// In quotes, with escapes.
    pub fn string(&mut self, text: &str) {
        self.out.push('"');
        if text
            .bytes()
            .all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte))
        {
            self.text(text);
            return self.text("\"");
        }
        for byte in string_bytes(text) {
            match byte {
                b'\\' => self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => self.show(format_args!("\\{byte:02X}")),
            }
        }
        self.out.push('"');
    }

    fn word_or_string(&mut self, name: &str) {
        if is_word(name) {
            self.text(name)
        } else {
            self.string(name)
        }
    }

    /// With its `@`.
    pub fn symbol_name(&mut self, name: &str) {
        self.text("@");
        self.word_or_string(name);
    }

    pub(super) fn dictionary<'a>(&mut self, entries: impl Iterator<Item = (&'a str, &'a Attr)>) {
        self.text("{");
        self.separated(entries, |printer, (name, attr)| {
            printer.word_or_string(name);
            if !matches!(attr.kind(), AttrKind::Unit) {
                printer.text(" = ");
                printer.attr(attr);
            }
        });
        self.text("}");
    }

    fn dense_array(&mut self, element: Type, values: &[i64]) {
        let [open, between, close] = match self.is_in(UNTIL_15) {
            true => ["[:", " ", "]"],
            false => ["array<", ": ", ">"],
        };
        self.text(open);
        self.ty(element);
        self.text(if values.is_empty() { "" } else { between });
        self.separated(values, |printer, &bits| printer.element(bits, element));
        self.text(close);
    }

    fn dense_elements(&mut self, ty: Type, values: &[i64]) {
        let (element, width) = (ty.element(), ty.element().bits().unwrap_or(64) as usize);
        self.text("dense<");
        match values {
            [] => {}
            &[splat] => self.element(splat, element),
            _ if values.len() > MOST_LISTED && width % 8 == 0 => {
                const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
                self.text("\"0x");
                for byte in values
                    .iter()
                    .flat_map(|value| value.to_le_bytes().into_iter().take(width / 8))
                {
                    self.out.extend(
                        [byte >> 4, byte & 15].map(|digit| char::from(DIGITS[usize::from(digit)])),
                    );
                }
                self.text("\"");
            }
            _ => self.nested_elements(ty.shape(), values, element),
        }
        self.text(">");
    }

    fn nested_elements(&mut self, shape: &[i64], values: &[i64], element: Type) {
        // How many elements each level of list holds, innermost first.
        let lengths = shape.iter().rev().scan(1, |length: &mut usize, &size| {
            *length = length.saturating_mul(size as usize);
            Some(*length)
        });
        let lengths: Vec<_> = lengths.collect();
        let boundaries = |at: usize| {
            lengths
                .iter()
                .take_while(|&&length| at.is_multiple_of(length))
                .count()
        };
        self.separated(values.iter().enumerate(), |printer, (at, &bits)| {
            printer.out.extend(std::iter::repeat_n('[', boundaries(at)));
            printer.element(bits, element);
            printer
                .out
                .extend(std::iter::repeat_n(']', boundaries(at + 1)));
        });
    }

    fn strided(&mut self, strides: &[i64], offset: i64) {
        if self.is_in(UNTIL_15) {
            self.text("offset: ");
            self.size(offset);
            self.text(", strides: [");
            self.separated(strides.iter().copied(), Self::size);
            return self.text("]");
        }
        self.text("strided<[");
        self.separated(strides.iter().copied(), Self::size);
        self.text("]");
        if offset != 0 {
            self.text(", offset: ");
            self.size(offset);
        }
        self.text(">");
    }

    pub(super) fn affine_attr(&mut self, attr: &Attr) {
        if let AttrKind::IntegerSet {
            dimensions,
            symbols,
            constraints,
        } = attr.kind()
        {
            self.text("affine_set<");
            self.affine_inputs(*dimensions, *symbols);
            self.text(" : (");
            self.separated(constraints, |printer, (expr, is_equality)| {
                printer.affine(expr, false);
                printer.text(if *is_equality { " == 0" } else { " >= 0" });
            });
            self.text(")>");
        } else if let Some(map) = attr.as_affine_map() {
            self.text("affine_map<");
            self.affine_map(map);
            self.text(">");
        }
    }

    /// A case, or flags with their separator between them.
    pub(crate) fn enum_case(&mut self, def: &EnumDef, value: u64) {
        let cases = def.cases_in(self.version());
        if let Some((case, _)) = cases.clone().find(|case| case.1 == value) {
            return self.text(case);
        }
        let flags = cases.filter(|case| case.1.is_power_of_two() && value & case.1 != 0);
        self.text(
            &flags
                .map(|case| case.0)
                .collect::<Vec<_>>()
                .join(def.separator.unwrap_or(", ")),
        );
    }

    /// As a format writes it.
    pub(super) fn stripped_enum(&mut self, def: &EnumDef, value: u64) {
        let (open, close) = match def.syntax {
            EnumSyntax::Bracketed => ("<", ">"),
            EnumSyntax::Parenthesized => ("(", ")"),
            EnumSyntax::Braced => ("{type = ", "}"),
            EnumSyntax::Bare | EnumSyntax::Integer => ("", ""),
        };
        self.text(open);
        self.enum_case(def, value);
        self.text(close);
    }

    fn qualified_enum(&mut self, def: &EnumDef, value: u64) {
        let (dialect, name) = def.name.split_once('.').unwrap_or_default();
        match def.syntax {
            EnumSyntax::Bracketed => self.show(format_args!("#{dialect}.{name}")),
            EnumSyntax::Parenthesized | EnumSyntax::Braced => {
                self.show(format_args!("#{dialect}<{name}"))
            }
            EnumSyntax::Bare | EnumSyntax::Integer => self.show(format_args!("#{dialect}<{name} ")),
        }
        self.stripped_enum(def, value);
        self.text(if def.syntax == EnumSyntax::Bracketed {
            ""
        } else {
            ">"
        });
    }
}
