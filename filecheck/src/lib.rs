//! A test harness for any compiler: FileCheck, lit, an `expected-error` checker and fuzz triage.

pub mod expect;

pub mod check;
