//! Turns IR into machine code, and runs it.
//!
//! `cranelift` can compile any program alone. Where there is AVX2 or AVX-512, `x86` takes the vector loops.

mod build;
pub(crate) mod c;
mod call;
pub(crate) mod cranelift;
pub(crate) mod diagnostics;
mod embedded;
mod entry;
mod export;
pub(crate) mod gpu;
mod jit;
pub(crate) mod object;
mod program;
mod stack;
mod x86;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use call::Executable;
use cranelift_object::{ObjectBuilder, ObjectModule};

pub(crate) use program::{Environment, run_main};
use sylvite_verifier::diag::Diagnostic;
use sylvite_verifier::ir::{Attr, Verified};

use self::cranelift::{Home, Symbols};
use self::diagnostics::{CannotRun, NoBackEnd};
use crate::abi::{Extern, Interface};
use crate::ir::{Ir, Module, Node, Op, verified};
pub(crate) use crate::passes::Unsupported;
use crate::passes::{self, DISTINCT_ARGUMENTS, Fusion, NEST, NestEmitter, PASSES, Settings};
use crate::target::Family;
use crate::target::Target;
use crate::timing::timed;

/// A larger `alloca` comes from the heap.
const MOST_STACK_BYTES: i64 = 256 << 10;

pub(crate) type Result<T> = std::result::Result<T, Box<Diagnostic>>;

impl Unsupported {
    pub(crate) fn diagnostic(self, ir: Ir) -> Box<Diagnostic> {
        Box::new(
            CannotRun {
                at: ir.span(self.op),
                what: self.what,
            }
            .into(),
        )
    }
}

/// How the passes prepare IR for the native back ends of a target.
pub(crate) fn settings(target: &Target, is_pipeline: bool) -> Settings {
    let isa = x86::Isa::of(target);
    Settings {
        machine: cranelift::machine(target),
        nests: isa.map(|isa| NestEmitter {
            machine: isa.machine(),
            accepts: x86::accepts,
        }),
        fusion: match target.family() {
            _ if !target.has_fused_multiply_add() => Fusion::None,
            Some(Family::X86_64) if isa.is_none() => Fusion::ExceptAccumulators,
            _ => Fusion::All,
        },
        is_pipeline,
        splits_addresses: true,
        isolates_cold_code: false,
    }
}

/// Does `compile`. The first time, another thread meanwhile makes the tables that its last steps need.
pub(crate) fn warming_up<T>(compile: impl FnOnce() -> T) -> T {
    static IS_WARM: AtomicBool = AtomicBool::new(!cfg!(target_arch = "x86_64"));
    let warm_up = || {
        crate::runtime::default_threads();
        drop(iced_x86::Encoder::new(64));
    };
    match IS_WARM.swap(true, Ordering::Relaxed) {
        true => compile(),
        false => sylvite_verifier::parallel::join(2, compile, warm_up).0,
    }
}

/// IR that the passes have made ready for a target.
pub(crate) struct Prepared {
    module: Module,
    target: Target,
    /// The C types of the functions that a pipeline declares, which say more than those of the IR.
    externs: Vec<Extern>,
    /// Whether a user wrote it, so that it may fault.
    is_program: bool,
}

impl Prepared {
    /// A program that is written in IR. Its math functions are the C library's.
    pub(crate) fn program(module: Verified, entry: Option<&str>, target: &Target) -> Result<Self> {
        let mut module = module.into_module();
        if let Some(entry) = entry {
            module.set_attribute(module.root().id, passes::ENTRY, Attr::string(entry));
        }
        let passes = passes::program_passes();
        timed("passes", || {
            passes::run(&mut module, &passes, &settings(target, false))
        })
        .map_err(|refusal| refusal.diagnostic(Ir::new(&module)))?;
        Ok(Self {
            is_program: true,
            ..Self::new(module, target)
        })
    }

    pub(crate) fn pipeline(
        module: Verified,
        interface: &Interface,
        target: &Target,
        settings: &Settings,
    ) -> Self {
        let mut module = module.into_module();
        let function = Ir::new(&module)
            .symbol(&interface.name)
            .expect("lowering names its function");
        module.set_attribute(function, DISTINCT_ARGUMENTS, Attr::unit());
        timed("passes", || passes::run(&mut module, PASSES, settings))
            .expect("the passes know all that lowering emits");
        Self {
            externs: interface.externs.clone(),
            ..Self::new(module, target)
        }
    }

    /// IR that is legal as it stands.
    fn new(mut module: Module, target: &Target) -> Self {
        if cfg!(debug_assertions) {
            module = verified(module, "the passes").into_module();
        }
        Self {
            module,
            target: target.clone(),
            externs: Vec::new(),
            is_program: false,
        }
    }

    pub(crate) fn ir(&self) -> Ir<'_> {
        Ir::new(&self.module)
    }

    /// Comments that say which back end has each loop over vectors, where there is a choice.
    pub(crate) fn division_of_work(&self) -> String {
        let ir = self.ir();
        let mut lines = BTreeSet::new();
        let Some(isa) = x86::Isa::of(&self.target) else {
            return String::new();
        };
        for function in ir.functions() {
            ir.walk(function, &mut |op| {
                let uses_vectors = |&inner: &Op| {
                    ir.operands(inner)
                        .iter()
                        .any(|&operand| ir.is_vector(operand))
                };
                if !matches!(ir.node(op), Node::For(_))
                    || !ir.ops(ir.body(op)).iter().any(uses_vectors)
                {
                    return;
                }
                let mut obstacle = None;
                ir.walk(op, &mut |inner| {
                    obstacle = obstacle.or((!x86::accepts(ir, inner)
                        && !matches!(ir.node(inner), Node::View(..)))
                    .then_some(inner))
                });
                let back_end = match obstacle {
                    _ if ir.has_attribute(function, NEST) => isa.name().to_owned(),
                    Some(obstacle) => format!("Cranelift, because of {}", ir.name(obstacle)),
                    None => "Cranelift".to_owned(),
                };
                lines.insert(format!(
                    "// loop {}: {back_end}\n",
                    self.module
                        .name_hint(ir.arguments(ir.body(op))[0])
                        .unwrap_or("?")
                ));
            });
        }
        lines.into_iter().collect()
    }

    /// Cranelift's IR, or with `wants_assembly` the machine's instructions.
    pub(crate) fn text(&self, wants_assembly: bool) -> Result<String> {
        let no_back_end = || {
            Box::new(
                NoBackEnd {
                    at: self.module.root().span(),
                    target: self.target.to_string(),
                }
                .into(),
            )
        };
        let isa = cranelift::isa(&self.target, false).ok_or_else(no_back_end)?;
        let builder = ObjectBuilder::new(
            isa.clone(),
            "text",
            cranelift_module::default_libcall_names(),
        )
        .map_err(|_| no_back_end())?;
        let units = Symbols::new(
            &mut ObjectModule::new(builder),
            self,
            Home::Object { prefix: "" },
        )
        .translate();
        let texts = units.and_then(|units| match wants_assembly {
            true => Ok(cranelift::compile(units, &*isa, true)?
                .into_iter()
                .filter_map(|function| function.assembly)
                .collect()),
            false => Ok(units.iter().map(cranelift::Unit::text).collect::<Vec<_>>()),
        });
        Ok(texts
            .map_err(|unsupported| unsupported.diagnostic(self.ir()))?
            .join("\n"))
    }
}
