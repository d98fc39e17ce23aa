//! The part of the `gpu` dialect that kernels are lowered to, in the generic form.

use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{AttrConstraint, AttrKind, AttrSyntax, EnumDef, EnumSyntax};

/// An axis of a grid or of a block.
pub static DIMENSION: EnumDef =
    EnumDef::new("gpu.dim", EnumSyntax::Bare, &[("x", 0), ("y", 1), ("z", 2)]);
/// Where a memref is kept.
pub static ADDRESS_SPACE: EnumDef = EnumDef::new(
    "gpu.address_space",
    EnumSyntax::Bracketed,
    &[("global", 1), ("workgroup", 2), ("private", 3)],
);

const AXIS: AttrConstraint = enumeration!(DIMENSION, "a dimension, either 'x', 'y', or 'z'");
const KERNEL_NAME: AttrConstraint = attributes(
    "symbol reference attribute",
    |attr| matches!(attr.kind(), AttrKind::Symbol(_)),
    AttrSyntax::Plain,
);
const BLOCK_SIZE: AttrConstraint = attributes(
    "i32 dense array attribute with 3 elements (if present)",
    |attr| attr.as_dense_array().is_some_and(|sizes| sizes.len() == 3),
    AttrSyntax::Plain,
);

/// The dialect.
pub static DIALECT: crate::ir::Dialect = crate::ir::Dialect {
    ops: &[OPS],
    enums: &[&DIMENSION, &ADDRESS_SPACE],
    unknown_ops: crate::ir::UnknownOps::Always,
    ..crate::ir::Dialect::named("gpu")
};

crate::ops! {
    in DIALECT, after crate::dialects::llvm::LAST_CODES;

    /// Holds kernels.
    GpuModule = "gpu.module" {
        properties { sym_name: One(SYMBOL_NAME) }
        regions { bodyRegion: ExactlyOne }
        traits [IsolatedFromAbove, NoRegionArguments, SymbolTable, Symbol, NoTerminator, SingleBlock, GraphRegion]
    }

    /// A kernel. Its block takes the arguments, and then `workgroup_attributions` shared buffers.
    Func = "gpu.func" {
        properties { function_type: One(FUNCTION_TYPE_ATTR), known_block_size: Optional(BLOCK_SIZE) }
        regions { body: AtLeastOne }
        traits [HasParent(&["gpu.module"]), AllocationScope, Symbol, IsolatedFromAbove]
    }

    /// Ends a kernel.
    Return = "gpu.return" {
        traits [HasParent(&["gpu.func"]), Terminator]
        format ("attr-dict")
    }

    /// The block's position in the grid.
    BlockId = "gpu.block_id" {
        results { id: One(INDEX) }
        properties { dimension: One(AXIS) }
        traits [Pure]
        format ("$dimension attr-dict")
    }

    /// The thread's position in its block.
    ThreadId = "gpu.thread_id" {
        results { id: One(INDEX) }
        properties { dimension: One(AXIS) }
        traits [Pure]
        format ("$dimension attr-dict")
    }

    /// Waits for every thread of the block, and makes their writes visible.
    Barrier = "gpu.barrier" {
        format ("attr-dict")
    }

    /// Runs a kernel on a grid of blocks.
    LaunchFunc = "gpu.launch_func" {
        operands {
            asyncDependencies: Variadic(ANY),
            gridSizeX: One(INDEX), gridSizeY: One(INDEX), gridSizeZ: One(INDEX),
            blockSizeX: One(INDEX), blockSizeY: One(INDEX), blockSizeZ: One(INDEX),
            clusterSizeX: Optional(INDEX), clusterSizeY: Optional(INDEX), clusterSizeZ: Optional(INDEX),
            dynamicSharedMemorySize: Optional(ANY),
            kernelOperands: Variadic(ANY),
            asyncObject: Optional(ANY),
        }
        properties { kernel: One(KERNEL_NAME) }
        traits [AttrSizedOperands]
    }
}
