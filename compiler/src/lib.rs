//! A compiler for array and image pipelines.
//!
//! ```
//! let source = "
//!     pipeline scale {
//!         input values: f32[count]
//!         param gain: f32
//!         output out: f32[count]
//!         out(x) = values(x) * gain
//!     }";
//! let program = sylvite::Compiler::new().compile("scale.syl", source)?;
//! let (values, mut out) = ([1.0f32, 2.0, 3.0], [0.0f32; 3]);
//! program.call().input("values", &values[..]).param("gain", 2.0f32).output("out", &mut out[..]).run()?;
//! assert_eq!(out, [2.0, 4.0, 6.0]);
//! # Ok::<(), sylvite::Diagnostics>(())
//! ```

// Only the command line runs `.mlir` programs, tunes and profiles.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod abi;
mod array;
mod backend;
#[doc(hidden)]
pub mod catalogue;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod externs;
#[cfg(feature = "cli")]
mod files;
mod invocation;
pub(crate) mod ir;
mod library;
mod lower;
mod passes;
mod pipeline;
mod range;
mod reference;
mod runtime;
mod scalar;
mod schedule;
mod session;
mod source;
mod suggest;
mod syntax;
mod target;
mod timing;

pub use abi::Descriptor;
pub use array::{Array, Element, View, ViewMut};
pub use externs::{ExternFunction, Passable};
pub use half::f16;
pub use invocation::{ArraySignature, ParamSignature, Signature, Size};
pub use library::{Call, Compiler, Diagnostics, Emitted, Object, Program};
pub use scalar::{Scalar, ScalarType};
pub use session::{Backend, Emit};
pub use sylvite_verifier::diag::{
    Diagnostic, FileId, Format, Label, Location, Severity, Sources, Span,
};
pub use target::{Target, TargetError};
