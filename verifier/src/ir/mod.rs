//! The IR: MLIR's data model, with its parser, verifier and printer.
//!
//! A [`Module`] owns ops, blocks, regions and values, which are named by 32-bit handles. Types and
//! attributes are values that need no module.

mod affine;
mod attribute;
mod builder;
pub mod builtin;
mod constraint;
pub mod constraints;
mod copy;
mod declare;
mod definition;
mod dialect;
mod edit;
mod enumeration;
mod float;
mod format;
mod opcode;
mod parse;
mod print;
mod read;
pub(crate) mod rules;
mod schema;
mod store;
mod traits;
mod types;
mod verify;
mod view;

pub use affine::{AffineExpr, AffineMap, AffineOp};
pub use attribute::{Attr, AttrKind};
pub use builder::{Builder, OpBuilder};
pub use constraint::{AttrConstraint, AttrSyntax, TypeConstraint};
pub use declare::{arity, position_of, unraw};
pub use definition::*;
pub use dialect::{Dialect, Directive, Downgrade, Parametric, Registry, ResultName, UnknownOps};
pub use edit::ValueMap;
pub use enumeration::{EnumDef, EnumSyntax};
pub use opcode::{OpCode, OpCodes};
pub use parse::{Argument, MOST_NESTING, ParseOptions, Parsed, Parser, Use, string_bytes};
pub use print::{PrintOptions, Printer, RegionStyle, Style, print, write};
pub(crate) use read::CATALOGUES;
pub use read::read;
pub use schema::Schema;
pub use store::{Block, Module, OpId, Region, Value};
pub use traits::{Trait, TraitRule};
pub use types::{DYNAMIC, FloatKind, Signedness, Type, TypeKind};
pub use verify::{Verified, verify};
pub use view::Op;

pub(crate) use crate::version::*;
