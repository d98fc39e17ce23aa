//! Transformations of IR, which leave it valid or refuse it.
//!
//! [`PASSES`] lists them in the order in which [`run`] runs them. `sylvite opt` has a flag for each.

pub(crate) mod analysis;
mod contents;
pub(crate) mod dialects;
pub(crate) mod legalize;
pub(crate) mod optimize;
mod rules;
mod runner;

pub(crate) use analysis::alias::{displaced_index, split_offset};
use contents::Contents;
use legalize::emulate_half::{self, Conversions};
pub(crate) use legalize::vectors::{Machine, Operation};
use legalize::{expand_arith, expand_effects, expand_loops, expand_math, operations, outline};
pub(crate) use optimize::fma::Fusion;
use optimize::{
    accumulate, allocations, dead_code, divide, fma, hoist, interleave, merge_loads, narrow,
    number_values, promote, simplify, sink_lanes, unroll,
};
use runner::Scope;
pub(crate) use runner::{Pass, run};
use sylvite_verifier::dialects::{arith, llvm, memref, omp, scf, vector};
use sylvite_verifier::ir;

use crate::ir::{Ir, Library, Module, Op, Type};

/// On a function: no memref argument overlaps another, or a global that is written.
pub(crate) const DISTINCT_ARGUMENTS: &str = "sylvite.distinct";
/// On a module: the name of the function that its program starts at, if not `main`.
pub(crate) const ENTRY: &str = "sylvite.entry";

/// On a function: it is a vector loop nest, for the back end that [`NestEmitter`] describes.
pub(crate) const NEST: &str = "sylvite.nest";
/// On a `func.call` of `f(a..., b...)`, where [`DIRECT_ARGUMENTS`] counts the `a`s, all `index`es:
/// the name of a C function that is called instead, as `name(task, context, context_bytes, a...)`.
/// That may call `task(context, c...)`, or do so with a copy of the context, to run `f(c..., b...)`.
pub(crate) const CALLED_BY: &str = "sylvite.called_by";
pub(crate) const DIRECT_ARGUMENTS: &str = "sylvite.direct";

/// The name of the function that a program starts at.
pub(crate) fn entry_name(ir: Ir<'_>) -> &str {
    ir.string(ir.module.root().id, ENTRY).unwrap_or("main")
}

/// Something valid that cannot be compiled.
#[derive(Debug)]
pub(crate) struct Unsupported {
    pub op: Op,
    /// In words that follow "cannot compile".
    pub what: String,
}

impl Unsupported {
    pub(crate) fn new(op: Op, what: impl Into<String>) -> Self {
        Self {
            op,
            what: what.into(),
        }
    }

    /// No op of this kind can be compiled.
    pub(crate) fn op(ir: Ir, op: Op) -> Self {
        Self::new(op, format!("'{}'", ir.name(op)))
    }

    /// Other ops of this kind can be.
    fn unlowered(op: ir::Op) -> Self {
        Self::new(op.id, format!("this '{}'", op.name()))
    }

    pub(crate) fn ty(op: Op, ty: Type) -> Self {
        Self::new(op, format!("a value of type '{ty}'"))
    }
}

/// A second back end, which takes over loop nests that work on vectors.
#[derive(Clone, Copy)]
pub(crate) struct NestEmitter {
    pub machine: Machine,
    pub accepts: fn(Ir, Op) -> bool,
}

/// What the passes need to know about the back end.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub machine: Machine,
    pub nests: Option<NestEmitter>,
    pub fusion: Fusion,
    /// The IR means what the language says: math functions are our polynomials, and the least or
    /// greatest of two zeros is the second.
    pub is_pipeline: bool,
    /// Whether a view may start outside its array, which C forbids.
    pub splits_addresses: bool,
    /// Whether the back end has a cheaper way to compile a function without loops.
    pub isolates_cold_code: bool,
}

impl Settings {
    fn machine_of(&self, ir: Ir, function: Op) -> Machine {
        let emitter = self.nests.filter(|_| ir.has_attribute(function, NEST));
        emitter.map_or(self.machine, |emitter| emitter.machine)
    }
}

/// A pass over each function for which `applies` holds.
const fn local(
    name: &'static str,
    about: &'static str,
    applies: fn(&Contents, &Settings) -> bool,
    run: fn(&mut Module, &[Op], &Settings),
) -> Pass {
    Pass {
        name,
        about,
        scope: Scope::Function { applies, run },
    }
}

/// Whether a function has one of these ops.
macro_rules! has {
    ($($view:ty)|+) => {
        |contents, _| contents.has_any(&[$(<$view>::CODE),+])
    };
}

/// A pass that needs no settings.
macro_rules! plain {
    ($run:path) => {
        |module, functions, _| $run(module, functions)
    };
}

const fn number_values(applies: fn(&Contents, &Settings) -> bool) -> Pass {
    local(
        "number-values",
        "Reuse what was computed, loaded or stored before",
        applies,
        plain!(number_values::run),
    )
}

const fn remove_dead_code(applies: fn(&Contents, &Settings) -> bool) -> Pass {
    local(
        "remove-dead-code",
        "Drop what has no effect and is not needed",
        applies,
        plain!(dead_code::run),
    )
}

/// Whether the passes after `outline-nests` may have changed a function.
fn is_legalized(contents: &Contents, _: &Settings) -> bool {
    contents.has_vectors || contents.has_halves || contents.has_any(&[scf::For::CODE])
}

/// For IR that lowering has made. Some run more than once.
pub(crate) const PASSES: &[Pass] = &[
    Pass {
        name: "outline-parallel",
        about: "Turn parallel loops into calls for the thread pool",
        scope: Scope::Module(|module| {
            outline::parallel_loops(module);
            Ok(())
        }),
    },
    Pass {
        name: "lower-openmp",
        about: "Turn the other OpenMP constructs into calls for teams of threads",
        scope: Scope::Dialect {
            applies: |contents| contents.has_dialect(&omp::DIALECT),
            run: dialects::openmp::run,
        },
    },
    Pass {
        name: "lower-llvm",
        about: "Rewrite the llvm dialect in func, arith, cf and memref",
        scope: Scope::Dialect {
            applies: |contents| contents.has_dialect_types || contents.has_dialect(&llvm::DIALECT),
            run: dialects::llvm::run,
        },
    },
    local(
        "expand-loops",
        "Turn scf.parallel and scf.forall into scf.for",
        has!(scf::Parallel | scf::Forall),
        plain!(expand_loops::run),
    ),
    local(
        "expand-effects",
        "Print vectors by lanes, and spell out rare atomic updates",
        has!(vector::Print | memref::AtomicRmw),
        plain!(expand_effects::run),
    ),
    local(
        "emulate-half",
        "Compute with f16 and bf16 in f32",
        |contents, _| contents.has_halves,
        |module, functions, settings| {
            let conversions = settings
                .nests
                .map_or(Conversions::Emulated, |_| Conversions::Kept);
            emulate_half::run(module, functions, conversions)
        },
    ),
    EXPAND_MATH,
    local(
        "unroll-short-loops",
        "Write out small loops that run a few times",
        has!(scf::For),
        plain!(unroll::run),
    ),
    local(
        "simplify",
        "Apply identities, and drop clamps that ranges make needless",
        |_, _| true,
        simplify::run,
    ),
    local(
        "narrow-integers",
        "Compute vectors in the narrowest lanes that give the same bits",
        |contents, _| contents.has_vectors && contents.has_any(&[arith::TruncI::CODE]),
        plain!(narrow::run),
    ),
    local(
        "divide-by-constants",
        "Replace division by a constant with multiplication, and that of vectors with floats",
        |contents, _| contents.has_any(divide::DIVISIONS),
        plain!(divide::run),
    ),
    local(
        "expand-arith",
        "Write the rarer arithmetic ops in terms of the common ones",
        |contents, _| contents.has_any(expand_arith::EXPANDED),
        plain!(expand_arith::run),
    ),
    local(
        "guard-loops",
        "Test that a loop runs, so that loads may leave it",
        has!(scf::For),
        plain!(hoist::guard_loops),
    ),
    local(
        "hoist-invariants",
        "Move ops out of the loops that do not change their results",
        has!(scf::For),
        |module, functions, _| hoist::run(module, functions, false),
    ),
    number_values(|_, _| true),
    local(
        "merge-strided-loads",
        "Load the elements of interleaved reads once",
        has!(vector::Shuffle),
        plain!(merge_loads::run),
    ),
    local(
        "interleave-stores",
        "Merge strided scatters into dense stores",
        has!(vector::Scatter),
        plain!(interleave::run),
    ),
    local(
        "isolate-accumulators",
        "Give loops copies of the elements that they keep updating",
        has!(scf::For),
        plain!(accumulate::run),
    ),
    local(
        "promote-allocas",
        "Keep small allocas in values",
        has!(memref::Alloca),
        plain!(promote::run),
    ),
    local(
        "reuse-allocations",
        "Allocate once around a loop instead of in each iteration",
        has!(memref::Dealloc),
        plain!(allocations::run),
    ),
    local(
        "contract-fma",
        "Fuse products into sums where fastmath flags allow",
        |contents, settings| {
            settings.fusion != Fusion::None && contents.has_any(&[arith::MulF::CODE])
        },
        |module, functions, settings| fma::run(module, functions, settings.fusion),
    ),
    remove_dead_code(|_, _| true),
    OUTLINE_NESTS,
    local(
        "outline-loops",
        "Move a pipeline's other loops away from its entry checks",
        |contents, settings| settings.isolates_cold_code && contents.has_any(&[scf::For::CODE]),
        plain!(outline::entry_loops),
    ),
    local(
        "emulate-conversions",
        "Convert f16 with integer ops, except in the nests, whose emitter has instructions",
        |contents, settings| contents.has_halves && settings.nests.is_some(),
        |module, functions, _| {
            let is_outside = |&function: &Op| !Ir::new(module).has_attribute(function, NEST);
            let functions: Vec<_> = functions.iter().copied().filter(is_outside).collect();
            emulate_half::run(module, &functions, Conversions::Emulated)
        },
    ),
    local(
        "legalize-operations",
        "Expand the fixed-point ops that the machine lacks",
        |contents, _| {
            contents.has_any(&[arith::TruncI::CODE]) && contents.has_vectors
                || contents.has_any(operations::EXPANDED)
        },
        operations::run,
    ),
    local(
        "legalize-vectors",
        "Split vectors to the width of the registers",
        |contents, _| contents.has_vectors,
        legalize::vectors::run,
    ),
    local(
        "split-addresses",
        "Hoist invariants, and with them the part of each index that a loop does not change",
        has!(scf::For),
        |module, functions, settings| hoist::run(module, functions, settings.splits_addresses),
    ),
    number_values(is_legalized),
    remove_dead_code(is_legalized),
    local(
        "sink-lanes",
        "Compute the lanes of a vector just before it is built",
        has!(vector::FromElements),
        plain!(sink_lanes::run),
    ),
];

pub(crate) const EXPAND_MATH: Pass = local(
    "expand-math",
    "Replace common functions of floats with polynomials",
    |contents, settings| {
        settings.is_pipeline
            && Library::ALL
                .iter()
                .any(|function| contents.has_any(&[function.code()]))
    },
    plain!(expand_math::run),
);

pub(crate) const OUTLINE_NESTS: Pass = local(
    "outline-nests",
    "Give vector loop nests to the x86 emitter",
    |contents, _| contents.has_vectors && contents.has_any(&[scf::For::CODE]),
    |module, functions, settings| {
        if let Some(emitter) = settings.nests {
            outline::vector_nests(module, functions, emitter.accepts);
        }
    },
);

/// For a program that is written in IR, which may use the whole `vector` dialect.
pub(crate) fn program_passes() -> Vec<Pass> {
    let affine = Pass {
        name: "lower-affine",
        about: "Rewrite the affine dialect in arith, scf, memref and vector",
        scope: Scope::Module(dialects::affine::run),
    };
    let unranked = Pass {
        name: "lower-unranked",
        about: "Turn memrefs of unknown rank into vectors of words",
        scope: Scope::Module(dialects::unranked::run),
    };
    let synonyms = Pass {
        name: "lower-synonyms",
        about: "Rewrite the index and ub dialects, and the rarer ops of MLIR 22",
        scope: Scope::Module(|module| {
            dialects::synonyms::run(module);
            Ok(())
        }),
    };
    [
        &[affine, unranked, dialects::vector::CHECK],
        dialects::vector::PASSES,
        &[synonyms],
        PASSES,
    ]
    .concat()
}
