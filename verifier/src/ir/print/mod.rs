//! Writes a module as text, in the way that MLIR does.
//!
//! Values and aliases get their names first. After that each op can be written without those before
//! it, so the text is streamed, and a long list of ops is shared among threads.

mod aliases;
mod attributes;
mod format;
mod generic;
mod names;
mod operation;
mod types;

use std::fmt::{self, Display, Write};
use std::io;

use rustc_hash::FxHashMap;

use self::aliases::Aliases;
use self::names::Names;
use super::{AffineMap, Attr, Block, Module, OpId, Type, Value};
use crate::diag::Sources;
use crate::version::{Version, Versions};
use crate::{parallel, stack};

pub use operation::RegionStyle;

/// How much text is gathered before it is written.
const BUFFER_BYTES: usize = 1 << 16;
/// About how many ops a thread takes at a time, and how many such batches it holds at most.
const BATCH_OPS: usize = 1024;
const BATCHES_AHEAD: usize = 16;

/// The form in which ops are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Each op in its own syntax. The module must be valid.
    #[default]
    Custom,
    /// `"dialect.op"(operands) : type`, which suits any module.
    Generic,
}

/// How a module is written.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct PrintOptions<'s> {
    /// The form of each op.
    pub style: Style,
    /// With these, each op is followed by its `loc(..)`, or else by its place in them.
    pub locations: Option<&'s Sources>,
    /// Spells out each affine map and set where it is used.
    pub has_no_aliases: bool,
}

/// What every thread that writes a part of a module knows.
#[derive(Clone, Copy)]
struct Context<'m> {
    /// Absent when a type or an attribute is shown alone.
    module: Option<&'m Module>,
    style: Style,
    names: &'m Names,
    aliases: &'m Aliases,
    /// Present if locations are written.
    sources: Option<&'m Sources>,
}

/// The writer of a module's text, which a dialect's directives get.
pub struct Printer<'m> {
    context: Context<'m>,
    out: String,
    /// Where `out` goes when it is full, and how much has gone.
    stream: Option<&'m mut dyn FnMut(&str)>,
    streamed: usize,
    indentation: usize,
    default_dialect: &'static str,
    /// Whether the next piece of a format follows a space, and whether it follows punctuation.
    wants_space: bool,
    follows_punctuation: bool,
    type_texts: FxHashMap<Type, Box<str>>,
    /// What stands for the dimensions and the symbols of the expression that is being written.
    affine_values: Option<[Vec<Value>; 2]>,
    /// Present in the dry run that finds what needs an alias.
    found_aliases: Option<Aliases>,
}

/// The text of a module.
pub fn print(module: &Module, style: Style) -> String {
    let mut text = String::new();
    let options = PrintOptions {
        style,
        ..PrintOptions::default()
    };
    stream(module, options, &mut |piece| text += piece);
    text
}

/// Writes a module piece by piece.
pub fn write(module: &Module, options: PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
    let mut outcome = Ok(());
    stream(module, options, &mut |piece| {
        if outcome.is_ok() {
            outcome = out.write_all(piece.as_bytes());
        }
    });
    outcome
}

fn stream(module: &Module, options: PrintOptions, out: &mut dyn FnMut(&str)) {
    let style = options.style;
    let (names, aliases) = parallel::join(
        parallel::threads_for(module.op_count()),
        || Names::of(module, style),
        || match options.has_no_aliases {
            true => Aliases::NONE,
            false => Aliases::of(module, style),
        },
    );
    let mut printer = Printer::new(Context {
        module: Some(module),
        style,
        names: &names,
        aliases: &aliases,
        sources: options.locations,
    });
    printer.stream = Some(out);
    aliases.define(&mut printer);
    printer.operation(module.root());
    printer.out.push('\n');
    if !module.metadata.is_empty() {
        printer.out.push('\n');
        printer.out += &module.metadata;
    }
    printer.flush();
}

impl Context<'_> {
    /// No value has a name, and nothing has an alias.
    const BARE: Self = Self {
        module: None,
        style: Style::Custom,
        names: &Names::NONE,
        aliases: &Aliases::NONE,
        sources: None,
    };
}

impl<'m> Printer<'m> {
    fn new(context: Context<'m>) -> Self {
        Self {
            context,
            out: String::new(),
            stream: None,
            streamed: 0,
            indentation: 0,
            default_dialect: "builtin",
            wants_space: true,
            follows_punctuation: false,
            type_texts: FxHashMap::default(),
            affine_values: None,
            found_aliases: None,
        }
    }

    fn version(&self) -> Version {
        self.context.module.map(Module::version).unwrap_or_default()
    }

    /// Whether it writes the forms of one of these versions.
    pub fn is_in(&self, versions: Versions) -> bool {
        versions.contains(self.version())
    }

    /// How much has been written.
    fn position(&self) -> usize {
        self.streamed + self.out.len()
    }

    fn flush(&mut self) {
        if let Some(stream) = &mut self.stream {
            stream(&self.out);
            self.streamed += self.out.len();
            self.out.clear();
        }
    }

    /// Writes each op on a new line.
    fn lines(&mut self, ops: &[OpId]) {
        // An op is made after those in it, so this is about how many there are in all.
        let weight = match ops {
            [first, .., last] if self.stream.is_some() => last.index().abs_diff(first.index()),
            _ => 0,
        };
        match parallel::threads_for(weight) {
            1 => stack::grow(|| ops.iter().for_each(|&op| self.line(op))),
            threads => self.shared_lines(ops, (ops.len() * BATCH_OPS).div_ceil(weight), threads),
        }
    }

    fn line(&mut self, op: OpId) {
        if self.out.len() >= BUFFER_BYTES {
            self.flush();
        }
        self.newline();
        self.operation(self.module().op(op));
    }

    fn shared_lines(&mut self, ops: &[OpId], batch_length: usize, threads: usize) {
        let context = self.context;
        let indentation = self.indentation;
        let default_dialect = self.default_dialect;
        let batches: Vec<_> = ops.chunks(batch_length).collect();
        for round in batches.chunks(threads * BATCHES_AHEAD) {
            let texts = parallel::map(round, threads, |batch| {
                let mut printer = Printer {
                    indentation,
                    default_dialect,
                    ..Printer::new(context)
                };
                printer.out.reserve(2 * BUFFER_BYTES);
                printer.lines(batch);
                printer.out
            });
            for text in texts {
                self.flush();
                self.out = text;
            }
        }
    }

    fn module(&self) -> &'m Module {
        self.context
            .module
            .expect("only the printer of a module meets values and regions")
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// Writes anything that can be displayed.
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
    pub(crate) fn indented(&mut self, write: impl FnOnce(&mut Self)) {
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

    /// `%name`.
    #[inline]
    pub fn value(&mut self, value: Value) {
        self.out.push_str(self.context.names.value(value));
    }

    /// Names with commas between them.
    pub fn values(&mut self, values: &[Value]) {
        self.separated(values.iter().copied(), Self::value);
    }

    /// `%name: type`.
    pub(crate) fn typed_value(&mut self, value: Value) {
        self.value(value);
        self.text(": ");
        self.ty(self.module().ty(value));
    }

    /// Types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = impl std::borrow::Borrow<Type>>) {
        self.separated(types, |printer, ty| printer.ty(*ty.borrow()));
    }

    /// The types of values, with commas between them.
    pub fn types_of(&mut self, values: &[Value]) {
        let module = self.module();
        self.types(values.iter().map(|&value| module.ty(value)));
    }

    /// `^name`.
    pub fn successor(&mut self, block: Block) {
        let number = self.context.names.block(block);
        self.show(format_args!("^bb{number}"));
    }
}

fn display(formatter: &mut fmt::Formatter, write: impl FnOnce(&mut Printer)) -> fmt::Result {
    let mut printer = Printer::new(Context::BARE);
    stack::grow(|| write(&mut printer));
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
