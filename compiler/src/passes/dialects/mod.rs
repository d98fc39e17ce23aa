//! Lowers the dialects that only hand-written IR uses to the ops that the other passes know.

pub(crate) mod affine;
pub(crate) mod llvm;
pub(crate) mod openmp;
pub(crate) mod pointers;
pub(crate) mod synonyms;
pub(crate) mod unranked;
pub(crate) mod vector;
