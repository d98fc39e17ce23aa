//! `lower-llvm`: rewrites the `llvm` dialect in `func`, `arith`, `cf` and `memref`.

mod arithmetic;
mod functions;
mod globals;
mod layout;
mod memory;

use layout::lowered;
pub(in crate::passes) use layout::size_of;
use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::ir::{self, Attr};

use super::pointers::{Runtime, first_op, lower_wholly};
use crate::ir::{Ir, Module, Op, Outcome, Rewriter, Type, Value, rewrite};

pub(crate) fn run(module: &mut Module) {
    if first_op(module, uses_dialect).is_some() {
        lower_wholly(module, "llvm.", lower_module);
    }
}

fn uses_dialect(op: ir::Op) -> bool {
    let arguments = op.blocks().flat_map(|block| op.module.arguments(block));
    let declared = ["function_type", "type"]
        .into_iter()
        .filter_map(|name| op.attribute(name)?.as_type());
    let mut types = op
        .results()
        .iter()
        .chain(arguments)
        .map(|&value| op.ty(value))
        .chain(declared);
    op.name().starts_with("llvm.") || types.any(|ty| lowered(ty) != ty)
}

fn lower_module(module: &mut Module) {
    let mut lowering = Lowering::default();
    lowering.lower_types(module);
    globals::lower_declarations(module, &mut lowering);
    for function in Ir::new(module).functions() {
        lowering.escaping = memory::escaping_values(Ir::new(module), function);
        rewrite(module, function, |rw, op| {
            lowering.lower(rw, op).unwrap_or(Outcome::Keep)
        });
    }
}

#[derive(Default)]
struct Lowering {
    runtime: Runtime,
    /// The types that values had, where those have changed.
    original_types: FxHashMap<Value, Type>,
    /// The type of the memref or the function that each of the dialect's symbols has become.
    symbols: FxHashMap<String, Type>,
    /// Those of the functions that C defines.
    external: FxHashSet<String>,
    escaping: FxHashSet<Value>,
}

impl Lowering {
    fn lower_types(&mut self, module: &mut Module) {
        let mut typed = Vec::new();
        module.root().walk(&mut |op| {
            let arguments = op.blocks().flat_map(|block| module.arguments(block));
            let values = op
                .results()
                .iter()
                .chain(arguments)
                .map(|&value| (value, module.ty(value)));
            self.original_types
                .extend(values.filter(|&(_, ty)| lowered(ty) != ty));
            let name = match op.name() {
                "func.func" => "function_type",
                "memref.global" => "type",
                _ => return,
            };
            typed.extend(
                op.attribute(name)
                    .and_then(Attr::as_type)
                    .map(|ty| (op.id, name, lowered(ty))),
            );
        });
        self.original_types
            .iter()
            .for_each(|(&value, &ty)| module.set_type(value, lowered(ty)));
        typed
            .into_iter()
            .for_each(|(op, name, ty)| module.set_attribute(op, name, Attr::of_type(ty)));
    }

    fn original_type(&self, ir: Ir, value: Value) -> Type {
        self.original_types
            .get(&value)
            .copied()
            .unwrap_or(ir.ty(value))
    }

    fn lower(&mut self, rw: &mut Rewriter, op: Op) -> Option<Outcome> {
        let name = rw.ir().op(op).def().name;
        if name == "builtin.unrealized_conversion_cast" {
            let (&[from], &[to]) = (rw.ir().operands(op), rw.ir().op(op).results()) else {
                return None;
            };
            return (rw.ir().ty(from) == rw.ir().ty(to)).then_some(Outcome::Replace(from));
        }
        let value = match name.strip_prefix("llvm.")? {
            "br" | "cond_br" | "return" | "unreachable" => {
                return functions::terminator(rw, op).map(|()| Outcome::Erase);
            }
            "call" => return self.call(rw, op),
            "store" => return self.store(rw, op).map(|()| Outcome::Erase),
            "alloca" => self.alloca(rw, op),
            "load" => self.load(rw, op),
            "atomicrmw" => memory::atomic_update(rw, op),
            "getelementptr" => memory::element_address(rw, op),
            "extractvalue" => self.extract(rw, op),
            "insertvalue" => self.insert(rw, op),
            "mlir.addressof" => self.address(rw, op),
            "mlir.constant" | "mlir.zero" | "mlir.undef" | "mlir.poison" => {
                let (value, ty) = (
                    rw.ir().attribute(op, "value").cloned(),
                    self.original_type(rw.ir(), rw.ir().result(op)),
                );
                globals::constant(rw, value.as_ref(), ty)
            }
            name => arithmetic::lower(rw, op, name),
        };
        let value = value?;
        // Later ops ask the replacement what aggregate it stands for.
        if let Some(&ty) = self
            .original_types
            .get(&rw.ir().result(op))
            .filter(|_| rw.ir().is_vector(value))
        {
            self.original_types.insert(value, ty);
        }
        Some(Outcome::Replace(value))
    }
}
