//! Reads `.syl` text into a syntax tree, and goes on after each mistake.

pub(crate) mod ast;
pub(crate) mod diagnostics;
mod expressions;
mod imports;
mod lexer;
mod parser;
mod statements;

pub(crate) use imports::{Unit, load};

/// How deeply brackets and blocks may nest.
const MAX_NESTING: usize = 1_000;
/// How deep an expression may be, counting each operator of a chain.
pub(crate) const MAX_DEPTH: usize = 10_000;
/// Reading stops after this many mistakes, and so does checking.
pub(crate) const MAX_ERRORS: usize = 100;
pub(crate) const MAX_SOURCE_BYTES: u64 = 16 << 20;
