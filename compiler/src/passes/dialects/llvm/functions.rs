//! Calls, returns and branches.

use crate::abi::RuntimeFn;
use crate::passes::Unsupported;
use sylvite_verifier::dialects::{cf, func, llvm, memref};
use sylvite_verifier::ir::Attr;

use super::Lowering;
use crate::ir::{Cast, Lane, Op, Outcome, PlaceBuf, Rewriter, Shape, Type, Value};

pub(super) fn terminator(rw: &mut Rewriter, op: Op) -> Option<()> {
    let view = rw.ir().op(op);
    let (operands, successors) = (view.operands().to_vec(), view.successors().to_vec());
    match view.code() {
        llvm::Br::CODE => rw
            .op(cf::Branch::DEF)
            .operands(&operands)
            .successor(successors[0])
            .finish(),
        llvm::CondBr::CODE => {
            let (then, otherwise) = operands[1..].split_at(rw.ir().arguments(successors[0]).len());
            let branch = rw
                .op(cf::CondBranch::DEF)
                .operands(&operands[..1])
                .operands(then)
                .operands(otherwise);
            branch
                .successor(successors[0])
                .successor(successors[1])
                .finish()
        }
        llvm::Return::CODE => {
            let (_, results) = func::Func::cast(view.parent()?)?
                .function_type()
                .as_type()?
                .signature()?;
            (rw.module.types(&operands) == results).then_some(())?;
            rw.op(func::Return::DEF).operands(&operands).finish()
        }
        _ => {
            // The branch is never taken, but every block needs an end that suits its region.
            let (region, end) = (
                rw.module.region_of(view.block()?)?,
                rw.module.new_block(&[]),
            );
            rw.module.append_block(region, end);
            let never = rw.splat(Shape::scalar(Lane::BOOL), 0);
            rw.op(cf::Assert::DEF)
                .operands(&[never])
                .set("msg", Attr::string("this point is unreachable"))
                .finish();
            rw.op(cf::Branch::DEF)
                .appended_to(end)
                .successor(end)
                .finish();
            rw.op(cf::Branch::DEF).successor(end).finish()
        }
    };
    Some(())
}

impl Lowering {
    pub(super) fn call(&mut self, rw: &mut Rewriter, op: Op) -> Option<Outcome> {
        let call = llvm::Call::cast(rw.ir().op(op))?;
        let (callee, arguments, results) = (
            call.callee().cloned(),
            call.arguments().to_vec(),
            call.results().to_vec(),
        );
        let (name, types) = (
            callee.as_ref().and_then(Attr::as_str),
            rw.module.types(&results),
        );
        let is_external = name.is_some_and(|name| self.external.contains(name));
        let has_aggregates = arguments
            .iter()
            .chain(&results)
            .any(|value| self.original_types.contains_key(value) && rw.ir().is_vector(*value));
        let new = match callee.clone() {
            _ if is_external && has_aggregates => {
                return self.refuse(op, "a call that passes an array or a struct to C");
            }
            _ if is_external && name == Some("printf") && call.var_callee_type().is_some() => {
                self.printf(rw, &arguments, &types)?
            }
            _ if call.var_callee_type().is_some() => {
                return self.refuse(op, "a call of a variadic function other than `printf`");
            }
            Some(callee) => rw
                .op(func::Call::DEF)
                .operands(&arguments)
                .results(&types)
                .set("callee", callee)
                .finish(),
            None => {
                let function = rw.reinterpret(
                    call.callee_operands()[0],
                    Type::function(&rw.module.types(&arguments), &types),
                );
                rw.op(func::CallIndirect::DEF)
                    .operands(&[function])
                    .operands(&arguments)
                    .results(&types)
                    .finish()
            }
        };
        let Some(&old) = results.first() else {
            return Some(Outcome::Erase);
        };
        let result = rw.ir().result(new);
        self.original_types
            .extend(self.original_types.get(&old).map(|&ty| (result, ty)));
        Some(Outcome::Replace(result))
    }

    /// The runtime takes the arguments after the format as words in memory, promoted as in C.
    fn printf(&mut self, rw: &mut Rewriter, arguments: &[Value], results: &[Type]) -> Option<Op> {
        let (&format, rest) = arguments
            .split_first()
            .filter(|(format, _)| rw.ir().ty(**format).is_index())?;
        let lanes: Vec<_> = rest
            .iter()
            .map(|&argument| Lane::of(rw.ir().ty(argument)))
            .collect::<Option<_>>()?;
        results.iter().all(|&ty| ty == Type::I32).then_some(())?;
        let words = rw.alloca(Lane::Index, rest.len().max(1) as u32);
        for (position, (&argument, lane)) in (0..).zip(rest.iter().zip(lanes)) {
            let promoted = if lane.is_float() {
                rw.cast(Cast::ExtF, argument, Lane::F64)
            } else {
                argument
            };
            let (word, position) = (rw.packed(promoted), rw.index(position));
            rw.store(word, &PlaceBuf::new(words, position));
        }
        let passed = [format, rw.address_of(words), rw.index(rest.len() as i64)];
        Some(self.runtime.call(rw, RuntimeFn::Printf, &passed))
    }

    fn refuse(&mut self, op: Op, what: &str) -> Option<Outcome> {
        self.refusal.get_or_insert(Unsupported::new(op, what));
        None
    }

    pub(super) fn address(&self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let symbol = rw.ir().attribute(op, "global_name")?.clone();
        let ty = *self.symbols.get(symbol.as_str()?)?;
        let global = match ty.is_memref() {
            true => rw.op(memref::GetGlobal::DEF).set("name", symbol),
            false => rw.op(func::Constant::DEF).set("value", symbol),
        }
        .value(ty);
        Some(rw.address_of(global))
    }
}
