//! Reads MLIR's text format.
//!
//! Messages and their places follow MLIR's, since users' tests match them.

mod affine;
mod attributes;
mod build;
mod dense;
pub(super) mod errors;
mod extended;
mod format;
mod generic;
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

use self::affine::AffineValues;
use self::extended::Alias;
use self::lexer::Token;
use self::regions::RegionScope;
use self::state::OpState;
use self::values::Binding;
use super::{Attr, Module, Registry, Type};
use crate::diag::{Diagnostic, FileId, Sources, Span};
use crate::version::{Version, Versions};

pub(super) use generic::LEGACY_SEGMENTS;
pub(super) use lexer::is_word;
pub use lexer::string_bytes;
pub use values::{Argument, Use};

/// How deep regions, types, attributes and affine expressions may nest, all told.
pub const MOST_NESTING: usize = 400;

/// What a part of the parser gives.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// How text is read.
#[derive(Clone)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The dialects that are known.
    pub registry: Registry,
    /// The release of MLIR that the text is for.
    pub version: Version,
    /// Accepts the generic ops, the types and the attributes of any dialect, as opaque.
    pub allow_unregistered: bool,
    /// Stops at the first error, as MLIR does, where the default goes on to the next function.
    pub first_error_only: bool,
}

impl ParseOptions {
    /// Reads these dialects, in the default version.
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            version: Version::default(),
            allow_unregistered: false,
            first_error_only: false,
        }
    }
}

/// The reader of one text, and of the op that it is in the middle of.
pub struct Parser<'t> {
    /// The file, up to the end of the part that is read.
    text: &'t str,
    file: Span,
    options: &'t ParseOptions,
    token: Token,
    previous: Range<usize>,
    depth: usize,
    /// The greatest depth and the bytes that aliases have added, for measuring an alias.
    deepest: usize,
    expansion: usize,
    pub(crate) module: Module,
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
    /// The locations of arguments that are not yet defined, by where their names are written.
    argument_locations: FxHashMap<Span, Attr>,
    distinct: FxHashMap<u64, Attr>,
    /// Present while an op's subscripts or bounds are read.
    affine_values: Option<AffineValues<'t>>,
    /// The types that have been read, by their text.
    known_types: FxHashMap<&'t str, Type>,
    /// Errors after which reading went on at the next function.
    recovered: Vec<Diagnostic>,
    symbol_starts: Vec<Span>,
}

/// The result of reading, which is not yet verified.
pub(super) struct Reading {
    /// It lacks the functions with syntax errors, and is absent if reading could not go on.
    pub module: Option<Module>,
    pub errors: Vec<Diagnostic>,
    /// Where each function or other symbol starts, in order.
    pub symbol_starts: Vec<Span>,
}

impl Parser<'_> {
    /// Whether the text is read as one of these versions.
    #[inline]
    pub fn is_in(&self, versions: Versions) -> bool {
        versions.contains(self.module.version)
    }

    pub(crate) fn version(&self) -> Version {
        self.module.version
    }
}

/// Reads the bytes `range` of a file.
pub(super) fn parse(
    sources: &Sources,
    file: FileId,
    range: Range<usize>,
    options: &ParseOptions,
) -> Reading {
    let text = &sources.text(file)[..range.end];
    let mut parser = Parser {
        text,
        file: sources.span(file),
        options,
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
        argument_locations: FxHashMap::default(),
        distinct: FxHashMap::default(),
        affine_values: None,
        known_types: FxHashMap::default(),
        recovered: Vec::new(),
        symbol_starts: Vec::new(),
    };
    parser.module.version = options.version;
    let fatal = parser.top_level().err();
    let module = fatal.is_none().then_some(parser.module);
    let mut errors = parser.recovered;
    errors.extend(fatal.map(|error| *error));
    // Reading on inside a broken symbol can meet the same mistake again.
    let mut seen = rustc_hash::FxHashSet::default();
    errors.retain(|error| seen.insert((error.code, error.primary.span.slice(0..0))));
    Reading {
        module,
        errors,
        symbol_starts: parser.symbol_starts,
    }
}
