//! Writes a module as text, in the way that MLIR does.

mod attributes;
mod format;
mod names;
mod operation;
mod types;

use std::fmt::{self, Display, Write};

use rustc_hash::FxHashMap;

use self::names::Names;
use super::{AffineMap, Attr, Block, Module, Type, Value};

pub use operation::RegionStyle;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Each op in its own syntax. The module must be valid.
    #[default]
    Custom,
    /// `"dialect.op"(operands) : type`, which suits any module.
    Generic,
}

pub struct Printer<'m> {
    out: String,
    /// Absent when a type or an attribute is shown alone.
    module: Option<&'m Module>,
    style: Style,
    names: Names,
    indentation: usize,
    default_dialect: &'static str,
    /// Whether the next piece of a format follows a space, and whether it follows punctuation.
    wants_space: bool,
    follows_punctuation: bool,
    type_texts: FxHashMap<Type, Box<str>>,
    /// The affine maps and integer sets that have been given aliases, and their definitions.
    aliases: FxHashMap<Attr, String>,
    alias_definitions: [Vec<String>; 2],
}

pub fn print(module: &Module, style: Style) -> String {
    let mut printer = Printer::new(Some(module), style);
    printer.names = Names::of(module, style);
    printer.out.reserve(module.op_count() * 64);
    printer.operation(module.root());
    printer.out.push('\n');
    if !module.metadata.is_empty() {
        printer.out.push('\n');
        printer.out += &module.metadata;
    }
    printer
        .out
        .insert_str(0, &printer.alias_definitions.concat().concat());
    printer.out
}

impl<'m> Printer<'m> {
    fn new(module: Option<&'m Module>, style: Style) -> Self {
        Self {
            out: String::new(),
            module,
            style,
            names: Names::default(),
            indentation: 0,
            default_dialect: "builtin",
            wants_space: true,
            follows_punctuation: false,
            type_texts: FxHashMap::default(),
            aliases: FxHashMap::default(),
            alias_definitions: Default::default(),
        }
    }

    fn module(&self) -> &'m Module {
        self.module
            .expect("only the printer of a module meets values and regions")
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn show(&mut self, value: impl Display) {
        write!(self.out, "{value}").expect("writing to a string succeeds");
    }

    /// Ends the line, and indents the next as far as the op.
    pub fn newline(&mut self) {
        const SPACES: &str = "                                ";
        self.out.push('\n');
        for _ in 0..self.indentation / SPACES.len() {
            self.out.push_str(SPACES);
        }
        self.out
            .push_str(&SPACES[..self.indentation % SPACES.len()]);
    }

    /// Indents the lines that `write` starts.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indentation += 2;
        write(self);
        self.indentation -= 2;
    }

    /// The items with commas between them.
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.out.push_str(", ");
            }
            write(self, item);
        }
    }

    #[inline]
    pub fn value(&mut self, value: Value) {
        self.out.push_str(self.names.value(value));
    }

    pub fn values(&mut self, values: &[Value]) {
        self.separated(values.iter().copied(), Self::value);
    }

    /// `%name: type`.
    pub fn typed_value(&mut self, value: Value) {
        self.value(value);
        self.text(": ");
        self.ty(self.module().ty(value));
    }

    pub fn types(&mut self, types: impl IntoIterator<Item = impl std::borrow::Borrow<Type>>) {
        self.separated(types, |printer, ty| printer.ty(*ty.borrow()));
    }

    pub fn types_of(&mut self, values: &[Value]) {
        let module = self.module();
        self.types(values.iter().map(|&value| module.ty(value)));
    }

    pub fn successor(&mut self, block: Block) {
        let number = self.names.block(block);
        self.show(format_args!("^bb{number}"));
    }
}

fn display(formatter: &mut fmt::Formatter, write: impl FnOnce(&mut Printer)) -> fmt::Result {
    let mut printer = Printer::new(None, Style::Custom);
    write(&mut printer);
    formatter.pad(&printer.out)
}

impl Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        display(formatter, |printer| printer.ty(*self))
    }
}

impl Display for Attr {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        display(formatter, |printer| printer.attr(self))
    }
}

/// Without `affine_map<..>` around it.
impl Display for AffineMap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        display(formatter, |printer| printer.affine_map(self))
    }
}
