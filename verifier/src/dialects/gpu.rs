//! The part of the `gpu` dialect that kernels are lowered to, and that `vector` leans on.

use super::vector::{DistributedSize, Typed, WARP, distributes_over_warp};
use crate::diag::Span;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{AttrConstraint, AttrKind, AttrSyntax, Check, EnumDef, EnumSyntax, Op, require};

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
    directives: &[WARP],
    catalogue: &[CATALOGUE],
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
        traits [HasParent(&["gpu.module"]), AllocationScope, AffineScope, Symbol, IsolatedFromAbove]
    }

    /// Ends a kernel.
    Return = "gpu.return" {
        traits [HasParent(&["gpu.func"]), Terminator]
        format ("attr-dict")
    }

    /// The block's position in the grid.
    BlockId = "gpu.block_id" {
        results { id: One(INDEX) }
        properties { dimension: One(AXIS), upper_bound: Optional(INDEX_ATTR) in SINCE_20 }
        traits [Pure]
        format ("$dimension (`upper_bound` $upper_bound^)? attr-dict")
    }

    /// The thread's position in its block.
    ThreadId = "gpu.thread_id" {
        results { id: One(INDEX) }
        properties { dimension: One(AXIS), upper_bound: Optional(INDEX_ATTR) in SINCE_20 }
        traits [Pure]
        format ("$dimension (`upper_bound` $upper_bound^)? attr-dict")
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

    /// The thread's position in its warp.
    LaneId = "gpu.lane_id" {
        results { id: One(INDEX) }
        properties { upper_bound: Optional(INDEX_ATTR) in SINCE_20 }
        traits [Pure]
        format ("(`upper_bound` $upper_bound^)? attr-dict")
    }

    /// Runs its region on lane 0 of a warp, on whole vectors of which each lane holds a share.
    WarpExecuteOnLane0 = "gpu.warp_execute_on_lane_0" in SINCE_20 {
        operands { laneid: One(INDEX), args: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { warp_size: One(I64_ATTR) }
        regions { warpRegion: ExactlyOne }
        traits [ImplicitTerminator(Yield::DEF)]
        format ("custom<Warp>()")
        rules [|op: Op| distributes_over_warp(op, splits_among_the_lanes)]
    }

    /// Ends a region with its values.
    Yield = "gpu.yield" {
        operands { values: Variadic(ANY) }
        traits [Pure, Terminator]
        format ("attr-dict ($values^ `:` type($values))?")
    }
}

fn splits_among_the_lanes(at: Span, whole: Typed, share: Typed, lanes: i64) -> Check {
    for (dimension, (&size, &part)) in whole.shape().iter().zip(share.shape()).enumerate() {
        require(size % part == 0, || UnevenShare {
            at,
            whole,
            share,
            dimension,
            size,
            part,
        })?;
    }
    let [size, part] = [whole, share].map(|ty| ty.element_count().unwrap_or_default());
    require(size / part == lanes, || DistributedSize {
        at,
        whole,
        share,
        size,
        part,
        lanes,
    })
}

macro_rules! warp {
    ($share:literal) => {
        concat!(
            "func.func @f(%id: index, %v: vector<8xf32>) {\n  %r = gpu.warp_execute_on_lane_0(%id)[4] -> (",
            $share,
            ") {\n    gpu.yield %v : vector<8xf32>\n  }\n  return\n}"
        )
    };
}

crate::diagnostics! {
    /// The lanes of a warp get equal shares of each dimension, with nothing left over.
    error D0801 UnevenShare { at: Span, whole: Typed, share: Typed, dimension: usize, size: i64, part: i64 }
        message "op expected expanded vector dimension #{dimension} ({size}) to be a multipler of the distributed vector dimension ({part})"
        at at
        label whole "the whole is `{whole}`"
        label share "a lane's share is `{share}`"
        help "{part} does not divide {size}"
        wrong (warp!("vector<3xf32>"))
        right (warp!("vector<2xf32>"))
}
