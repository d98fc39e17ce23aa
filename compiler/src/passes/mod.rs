//! Transformations of IR, which leave it valid.
//!
//! [`PASSES`] lists them in the order in which they run. `sylvite opt` has a flag for each.

pub(crate) mod analysis;
pub(crate) mod dialects;
pub(crate) mod legalize;
pub(crate) mod optimize;
mod parallel;

use crate::ir::{Ir, Module, Op};
pub(crate) use analysis::alias::split_offset;
pub(crate) use analysis::ranges::Range;
pub(crate) use dialects::pointers::refusal;
use legalize::emulate_half::Conversions;
pub(crate) use legalize::vectors::{Machine, Operation};
use legalize::{expand_arith, expand_effects, expand_loops};
pub(crate) use optimize::fma::Fusion;
use optimize::{
    accumulate, addresses, allocations, dead_code, divide, hoist, interleave, merge_loads, narrow,
    number_values, promote, simplify, sink_lanes, unroll,
};
pub(crate) use parallel::on_each_function;

/// On a function: no memref argument overlaps another, or a global that is written.
pub(crate) const DISTINCT_ARGUMENTS: &str = "sylvite.distinct";
/// On a function: it is for the back end that [`Kernels`] describes.
pub(crate) const KERNEL: &str = "sylvite.kernel";
/// On a `func.call` of `f(a..., b...)`, where [`DIRECT_ARGUMENTS`] counts the `a`s, all `index`es:
/// the name of a C function that is called instead, as `name(task, context, context_bytes, a...)`.
/// That may call `task(context, c...)`, or do so with a copy of the context, to run `f(c..., b...)`.
pub(crate) const CALLED_BY: &str = "sylvite.called_by";
pub(crate) const DIRECT_ARGUMENTS: &str = "sylvite.direct";
/// On an op that a pass could not lower, the reason; and then on the module too.
const REFUSED: &str = "sylvite.refused";

/// A second back end, which takes over loop nests that work on vectors.
#[derive(Clone, Copy)]
pub(crate) struct Kernels {
    pub machine: Machine,
    pub accepts: fn(Ir, Op) -> bool,
}

/// What the passes need to know about the back end.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub machine: Machine,
    pub kernels: Option<Kernels>,
    pub fusion: Fusion,
    /// Whether math functions may be replaced by polynomials, whose last digits differ.
    pub approximates: bool,
}

pub(crate) struct Pass {
    pub name: &'static str,
    pub about: &'static str,
    pub run: fn(&mut Module, &Settings),
}

fn each_function(module: &mut Module, run: impl Fn(&mut Module, Op)) {
    Ir::new(module)
        .functions()
        .into_iter()
        .for_each(|function| run(module, function));
}

/// Looking for an op by name is much quicker than a pass that finds nothing to do.
fn has_any(module: &Module, function: Op, names: &[&str]) -> bool {
    let mut is_found = false;
    Ir::new(module).walk(function, &mut |op| {
        is_found = is_found || names.contains(&module.op(op).def().name)
    });
    is_found
}

macro_rules! per_function {
    ($module:ident if $ops:expr, $name:literal, $about:literal) => {
        Pass {
            name: $name,
            about: $about,
            run: |module, _| {
                each_function(module, |module, function| {
                    if has_any(module, function, &$ops) {
                        $module::run(module, function);
                    }
                })
            },
        }
    };
    ($module:ident, $name:literal, $about:literal) => {
        Pass {
            name: $name,
            about: $about,
            run: |module, _| each_function(module, $module::run),
        }
    };
}

const NUMBER_VALUES: Pass = per_function!(
    number_values,
    "number-values",
    "Reuse what was computed, loaded or stored before"
);
const HOIST: Pass = per_function!(
    hoist,
    "hoist-invariants",
    "Move ops out of the loops that do not change their results"
);
const REMOVE_DEAD_CODE: Pass = per_function!(
    dead_code,
    "remove-dead-code",
    "Drop what has no effect and is not needed"
);

/// How many of the first [`PASSES`] look beyond one function.
pub(crate) const MODULE_PASSES: usize = 3;

/// Some run more than once.
pub(crate) const PASSES: &[Pass] = &[
    Pass {
        name: "outline-parallel",
        about: "Turn parallel loops into calls for the thread pool",
        run: |module, _| legalize::outline::parallel_loops(module),
    },
    Pass {
        name: "lower-openmp",
        about: "Turn the other OpenMP constructs into calls for teams of threads",
        run: |module, _| dialects::openmp::run(module),
    },
    Pass {
        name: "lower-llvm",
        about: "Rewrite the llvm dialect in func, arith, cf and memref",
        run: |module, _| dialects::llvm::run(module),
    },
    per_function!(expand_loops if ["scf.parallel", "scf.forall"], "expand-loops", "Turn scf.parallel and scf.forall into scf.for"),
    per_function!(expand_effects if ["vector.print", "memref.atomic_rmw"],
        "expand-effects",
        "Print vectors by lanes, and spell out rare atomic updates"
    ),
    Pass {
        name: "emulate-half",
        about: "Compute with f16 and bf16 in f32",
        run: |module, settings| {
            let conversions = if settings.kernels.is_some() {
                Conversions::Kept
            } else {
                Conversions::Emulated
            };
            each_function(module, |module, function| {
                legalize::emulate_half::run(module, function, conversions)
            })
        },
    },
    Pass {
        name: "expand-math",
        about: "Replace common functions of f32 with polynomials",
        run: |module, settings| {
            if settings.approximates {
                each_function(module, legalize::expand_math::run);
            }
        },
    },
    per_function!(
        unroll,
        "unroll-short-loops",
        "Write out small loops that run a few times"
    ),
    per_function!(
        simplify,
        "simplify",
        "Apply identities, and drop clamps that ranges make needless"
    ),
    per_function!(narrow if ["arith.trunci"],
        "narrow-integers",
        "Compute vectors in the narrowest lanes that give the same bits"
    ),
    per_function!(
        divide,
        "divide-by-constants",
        "Replace division by a constant with multiplication, and that of vectors with floats"
    ),
    per_function!(
        expand_arith,
        "expand-arith",
        "Write the rarer arithmetic ops in terms of the common ones"
    ),
    Pass {
        name: "guard-loops",
        about: "Test that a loop runs, so that loads may leave it",
        run: |module, _| each_function(module, optimize::hoist::guard_loops),
    },
    HOIST,
    NUMBER_VALUES,
    per_function!(merge_loads if ["vector.shuffle"],
        "merge-strided-loads",
        "Load the elements of interleaved reads once"
    ),
    per_function!(interleave if ["vector.scatter"],
        "interleave-stores",
        "Merge strided scatters into dense stores"
    ),
    per_function!(
        accumulate,
        "isolate-accumulators",
        "Give loops copies of the elements that they keep updating"
    ),
    per_function!(promote if ["memref.alloca"], "promote-allocas", "Keep small allocas in values"),
    per_function!(allocations if ["memref.dealloc"],
        "reuse-allocations",
        "Allocate once around a loop instead of in each iteration"
    ),
    Pass {
        name: "contract-fma",
        about: "Fuse products into sums where fastmath flags allow",
        run: |module, settings| {
            each_function(module, |module, function| {
                optimize::fma::run(module, function, settings.fusion)
            })
        },
    },
    REMOVE_DEAD_CODE,
    Pass {
        name: "outline-kernels",
        about: "Give vector loop nests to the AVX2 emitter",
        run: |module, settings| {
            if let Some(kernels) = settings.kernels {
                each_function(module, |module, function| {
                    legalize::outline::kernels(module, function, kernels.accepts);
                    // Kernels convert `f16` themselves.
                    if has_any(module, function, &["arith.extf", "arith.truncf"]) {
                        legalize::emulate_half::run(module, function, Conversions::Emulated);
                    }
                });
            }
        },
    },
    Pass {
        name: "legalize-vectors",
        about: "Split vectors to the width of the registers",
        run: legalize::vectors::run,
    },
    HOIST,
    per_function!(
        addresses,
        "split-addresses",
        "Fold the invariant part of each index into a view"
    ),
    HOIST,
    NUMBER_VALUES,
    REMOVE_DEAD_CODE,
    per_function!(
        sink_lanes,
        "sink-lanes",
        "Compute the lanes of a vector just before it is built"
    ),
];
