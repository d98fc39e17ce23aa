//! `lower-llvm`: rewrites the `llvm` dialect in `func`, `arith`, `cf` and `memref`.
//!
//! Afterwards no op or type of the dialect is left: a pointer is an `index`, and an aggregate a
//! vector with a word for each number in it.
//!
//! ```text
//! %v = llvm.load %p : i32      =>      %v = memref.load (cast %p to memref<1xi32>)[0]
//! ```

mod arithmetic;
mod functions;
mod globals;
mod layout;
mod memory;

use layout::lowered;
pub(in crate::passes) use layout::size_of;
use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::dialects::{builtin, func, llvm, memref};
use sylvite_verifier::ir::{self, Attr};

use super::pointers::{Runtime, first_op};
use crate::ir::{Ir, Module, Op, Outcome, Rewriter, Type, Value, rewrite};
use crate::passes::Unsupported;

pub(crate) fn run(module: &mut Module) -> Result<(), Unsupported> {
    if first_op(module, uses_dialect).is_none() {
        return Ok(());
    }
    lower_module(module)?;
    let left = first_op(module, |op| op.is_of(&llvm::DIALECT));
    left.map_or(Ok(()), |left| Err(Unsupported::unlowered(left)))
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
    op.is_of(&llvm::DIALECT) || types.any(|ty| lowered(ty) != ty)
}

fn lower_module(module: &mut Module) -> Result<(), Unsupported> {
    let mut lowering = Lowering::default();
    lowering.lower_types(module);
    globals::lower_declarations(module, &mut lowering);
    for function in Ir::new(module).functions() {
        lowering.escaping = memory::escaping_values(Ir::new(module), function);
        rewrite(module, &[function], |rw, op| {
            lowering.lower(rw, op).unwrap_or(Outcome::Keep)
        });
    }
    lowering.refusal.map_or(Ok(()), Err)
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
    /// Of the first op that is known not to be lowered.
    refusal: Option<Unsupported>,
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
            let name = match op.code() {
                func::Func::CODE => "function_type",
                memref::Global::CODE => "type",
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
        let code = rw.ir().code(op);
        if code == builtin::UnrealizedConversionCast::CODE {
            let (&[from], &[to]) = (rw.ir().operands(op), rw.ir().op(op).results()) else {
                return None;
            };
            return (rw.ir().ty(from) == rw.ir().ty(to)).then_some(Outcome::Replace(from));
        }
        let value = match code {
            llvm::Br::CODE | llvm::CondBr::CODE | llvm::Return::CODE | llvm::Unreachable::CODE => {
                return functions::terminator(rw, op).map(|()| Outcome::Erase);
            }
            llvm::Call::CODE => return self.call(rw, op),
            llvm::Store::CODE => return self.store(rw, op).map(|()| Outcome::Erase),
            llvm::Alloca::CODE => self.alloca(rw, op),
            llvm::Load::CODE => self.load(rw, op),
            llvm::AtomicRmw::CODE => memory::atomic_update(rw, op),
            llvm::GetElementPtr::CODE => memory::element_address(rw, op),
            llvm::ExtractValue::CODE => self.extract(rw, op),
            llvm::InsertValue::CODE => self.insert(rw, op),
            llvm::AddressOf::CODE => self.address(rw, op),
            llvm::Constant::CODE | llvm::Zero::CODE | llvm::Undef::CODE | llvm::Poison::CODE => {
                let (value, ty) = (
                    rw.ir().attribute(op, "value").cloned(),
                    self.original_type(rw.ir(), rw.ir().result(op)),
                );
                globals::constant(rw, value.as_ref(), ty)
            }
            _ => arithmetic::lower(rw, op),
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
