//! Reads MLIR's text format.
//!
//! Messages and their places follow MLIR's, since users' tests match them.

mod affine;
mod attributes;
mod dense;
pub(super) mod errors;
mod extended;
mod format;
mod lexer;
mod location;
mod numbers;
mod operation;
mod regions;
mod state;
mod tokens;
mod top_level;
mod types;
mod values;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::extended::Alias;
use self::lexer::Token;
use self::regions::RegionScope;
use self::state::OpState;
use self::values::Binding;
use super::{Attr, Module, Type};
use crate::diag::{Diagnostic, FileId, Sink, Sources, Span};

pub(super) use lexer::is_word;
pub use lexer::string_bytes;
pub use tokens::Checkpoint;
pub use values::{Argument, Use};

/// How deep regions, types, attributes and affine expressions may nest, all told.
pub const MOST_NESTING: usize = 400;

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Accepts the generic ops, the types and the attributes of any dialect, as opaque.
    pub allow_unregistered: bool,
    /// Stops at the first error, as MLIR does, where the default goes on to the next function.
    pub first_error_only: bool,
}

/// The reader of one text, and of the op that it is in the middle of.
pub struct Parser<'t> {
    /// The file, up to the end of the part that is read.
    text: &'t str,
    file: Span,
    options: ParseOptions,
    token: Token,
    previous: Range<usize>,
    depth: usize,
    /// The greatest depth and the bytes that aliases have added, for measuring an alias.
    deepest: usize,
    expansion: usize,
    pub module: Module,
    op: Box<OpState<'t>>,
    /// Emptied states, kept for their buffers.
    #[expect(
        clippy::vec_box,
        reason = "a state is swapped with `op` twice for each op"
    )]
    spare_states: Vec<Box<OpState<'t>>>,
    default_dialect: &'static str,
    values: FxHashMap<(&'t str, u32), Binding>,
    /// The keys of `values` that the open regions define, innermost last.
    defined: Vec<(&'t str, u32)>,
    forward_uses: usize,
    scopes: Vec<RegionScope<'t>>,
    attribute_aliases: FxHashMap<&'t str, Alias<Attr>>,
    type_aliases: FxHashMap<&'t str, Alias<Type>>,
    /// Aliases in trailing locations, which may be defined further down.
    location_aliases: Vec<(&'t str, Span)>,
    distinct: FxHashMap<u64, Attr>,
    /// The types that have been read, by their text.
    known_types: FxHashMap<&'t str, Type>,
    /// Errors after which reading went on at the next function.
    recovered: Vec<Diagnostic>,
}

/// Reads the bytes `range` of a file. The result is not yet verified.
pub fn parse(
    sources: &Sources,
    file: FileId,
    range: Range<usize>,
    options: &ParseOptions,
    sink: &mut Sink,
) -> Option<Module> {
    let (module, is_whole) = parse_recovering(sources, file, range, options, sink)?;
    is_whole.then_some(module)
}

/// Also gives a module that lacks the functions with syntax errors, and whether it is whole.
pub(super) fn parse_recovering(
    sources: &Sources,
    file: FileId,
    range: Range<usize>,
    options: &ParseOptions,
    sink: &mut Sink,
) -> Option<(Module, bool)> {
    let text = &sources.text(file)[..range.end];
    let mut parser = Parser {
        text,
        file: sources.span(file),
        options: *options,
        token: lexer::lex(text.as_bytes(), range.start),
        previous: range.start..range.start,
        depth: 0,
        deepest: 0,
        expansion: 0,
        module: Module::new(sources.span(file).slice(range.start..range.start)),
        op: Box::default(),
        spare_states: Vec::new(),
        default_dialect: "builtin",
        values: FxHashMap::default(),
        defined: Vec::new(),
        forward_uses: 0,
        scopes: Vec::new(),
        attribute_aliases: FxHashMap::default(),
        type_aliases: FxHashMap::default(),
        location_aliases: Vec::new(),
        distinct: FxHashMap::default(),
        known_types: FxHashMap::default(),
        recovered: Vec::new(),
    };
    let outcome = parser.top_level();
    let is_whole = parser.recovered.is_empty();
    let is_read = outcome.is_ok();
    // Reading on inside a broken symbol can meet the same mistake again.
    let mut seen = rustc_hash::FxHashSet::default();
    for error in parser
        .recovered
        .into_iter()
        .chain(outcome.err().map(|error| *error))
    {
        if seen.insert((error.code, error.primary.span.slice(0..0))) {
            sink.report(error);
        }
    }
    is_read.then_some((parser.module, is_whole))
}
