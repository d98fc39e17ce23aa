//! The IR: MLIR 20's data model.
//!
//! A [`Module`] owns ops, blocks, regions and values, which are named by 32-bit handles. Types and
//! attributes are interned for the whole process, so they compare by address and need no module.

mod affine;
mod attribute;
mod builder;
pub mod constraints;
mod declare;
mod definition;
mod dialect;
mod edit;
mod float;
mod format;
mod import;
mod opcode;
mod parse;
mod print;
mod read;
pub mod rules;
mod store;
mod types;
mod verify;
mod view;

pub use affine::{AffineExpr, AffineMap, AffineOp};
pub use attribute::{Attr, AttrKind, EnumDef, EnumSyntax};
pub use builder::{Builder, OpBuilder};
pub use declare::{arity, unraw};
pub use definition::*;
pub use dialect::{Dialect, Directive, Parametric, ResultName};
pub use edit::ValueMap;
pub use opcode::{OpCode, OpCodes};
pub use parse::{
    Argument, Checkpoint, MOST_NESTING, ParseOptions, Parsed, Parser, Use, parse, string_bytes,
};
pub use print::{Printer, RegionStyle, Style, print};
pub(crate) use read::CATALOGUE;
pub use read::read;
pub use store::{Block, Module, OpId, Region, Value};
pub use types::{DYNAMIC, FloatKind, Signedness, Type, TypeKind};
pub use verify::{Verified, verify};
pub use view::Op;
