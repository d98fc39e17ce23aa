//! What lowering hands to the back ends.

use sylvite_verifier::ir::Module;

use super::checks::Check;
pub(crate) use crate::abi::{
    ABI_VERSION, CHECK_VALUES, DEVICE_API, MAX_RANK, STATUS_WORDS, type_code,
};
use crate::pipeline::{BufferId, ParamId};

/// A pipeline as IR, which has passed the verifier.
pub(crate) struct Lowered {
    pub module: Module,
    pub function: String,
    /// The function's arguments after `status`.
    pub arguments: Vec<AbiArgument>,
    pub checks: Vec<Check>,
    pub imports: Vec<super::symbols::Import>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AbiArgument {
    Data(BufferId),
    Extent(BufferId, usize),
    Stride(BufferId, usize),
    Param(ParamId),
}
