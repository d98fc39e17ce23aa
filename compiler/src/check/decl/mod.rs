//! Checks declarations and statements: what a file, a pipeline and a schedule are made of.

pub(crate) mod compose;
pub(crate) mod constants;
pub(crate) mod defines;
pub(crate) mod domain;
pub(crate) mod externs;
pub(crate) mod file;
pub(crate) mod params;
pub(crate) mod signature;
pub(crate) mod statement;
pub(crate) mod values;
