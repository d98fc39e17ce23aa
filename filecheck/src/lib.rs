//! A test harness for any compiler: FileCheck, lit, an `expected-error` checker and fuzz triage.

#![warn(unreachable_pub)]

pub mod check;
pub mod expect;
mod files;
pub mod lit;
mod process;
mod sarif;
mod splice;
mod tool_output;
pub mod triage;
#[doc(hidden)]
pub mod verify;
mod warning;
