//! The arguments of the function that lowering makes, after `status`.

use crate::pipeline::{BufferId, ParamId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AbiArgument {
    Data(BufferId),
    Extent(BufferId, usize),
    Stride(BufferId, usize),
    Param(ParamId),
}
