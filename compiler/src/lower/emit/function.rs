//! The module: the pipeline's function, and those that it calls.

use rustc_hash::FxHashSet;
use sylvite_verifier::dialects::{arith, func, memref, scf};
use sylvite_verifier::ir::{self, Attr, Builder, DYNAMIC, Module, Value};

use super::{Emitter, Import, scalar_type, stored_type};

use crate::abi::{CHECK_VALUES, FAIL};
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Expr, Op, Type, Var};
use crate::lower::arguments::name_of;
use crate::lower::buffers::memory_of;
use crate::lower::stmt::{Block, STATUS, Stmt, all_exprs, walk};

fn status_type() -> ir::Type {
    ir::Type::memref(&[DYNAMIC], ir::Type::I64)
}

impl Emitter<'_> {
    pub(super) fn module(
        mut self,
        arguments: &[AbiArgument],
        bindings: &[(Var, AbiArgument)],
        nest: &Block,
    ) -> (Module, Vec<Import>) {
        if self.pipeline.fast_math {
            self.find_strict(nest);
        }
        let types = arguments.iter().map(|&argument| match argument {
            AbiArgument::Data(buffer) => {
                ir::Type::memref(&[DYNAMIC], stored_type(self.pipeline[buffer].element))
            }
            AbiArgument::Extent(..) | AbiArgument::Stride(..) => ir::Type::INDEX,
            AbiArgument::Param(param) => scalar_type(self.pipeline[param].ty),
        });
        let types: Vec<_> = [status_type()].into_iter().chain(types).collect();
        let body = self.region(&types, false, |emitter, values| {
            emitter.bind_arguments(arguments, bindings, values);
            emitter.block(nest);
            emitter.here().op(func::Return::DEF).finish();
        });

        self.add_kernels();
        let top = self.module.body();
        let span = self.pipeline.name.span;
        let mut builder = self.module.builder(top, span);
        for (name, ty) in &self.imports {
            let body = if name == FAIL {
                fail_body(&mut builder, *ty)
            } else {
                builder.module.new_region(&[])
            };
            function(&mut builder, name, *ty, body)
                .set("sym_visibility", Attr::string("private"))
                .finish();
        }
        function(
            &mut builder,
            &self.pipeline.name.text,
            ir::Type::function(&types, &[]),
            body,
        )
        .finish();
        (self.module, self.imports)
    }

    fn bind_arguments(
        &mut self,
        arguments: &[AbiArgument],
        bindings: &[(Var, AbiArgument)],
        values: &[Value],
    ) {
        self.module.set_name_hint(values[0], "status");
        self.buffers.insert(STATUS, values[0]);
        for (&argument, &value) in arguments.iter().zip(&values[1..]) {
            self.module
                .set_name_hint(value, &name_of(self.pipeline, argument));
            let mut value = value;
            match argument {
                AbiArgument::Data(buffer) => self.buffers.extend([(memory_of(buffer), value)]),
                _ if self.module.ty(value) == ir::Type::I32 && self.is_index_param(argument) => {
                    value = self
                        .here()
                        .value(arith::IndexCast::DEF, &[value], ir::Type::INDEX);
                }
                _ => {}
            }
            for &(var, _) in bindings.iter().filter(|binding| binding.1 == argument) {
                self.bind(var, value);
            }
        }
    }

    fn is_index_param(&self, argument: AbiArgument) -> bool {
        matches!(argument, AbiArgument::Param(param) if self.pipeline[param].ty == crate::pipeline::ScalarType::I32)
    }

    fn find_strict(&mut self, nest: &Block) {
        let mut pending = Vec::new();
        walk(nest, &mut |stmt| {
            pending.extend(stmt.exprs().into_iter().map(|expr| (expr, false)));
            if let Stmt::Launch(kernel) = stmt {
                pending.extend(
                    all_exprs(self.algebra, &kernel.body)
                        .into_iter()
                        .map(|expr| (expr, false)),
                );
            }
        });
        let mut seen = FxHashSet::<(Expr, bool)>::default();
        while let Some((expr, feeds_index)) = pending.pop() {
            let node = &self.algebra[expr];
            if !seen.insert((expr, feeds_index)) {
                continue;
            }
            if feeds_index && node.ty.is_float() {
                self.strict.insert(expr);
            }
            if node.op == Op::Strict {
                self.strict.insert(node.operands[0]);
            }
            let feeds_index =
                node.ty == Type::Index || (feeds_index && !matches!(node.op, Op::Load(_)));
            pending.extend(node.operands.iter().map(|&operand| (operand, feeds_index)));
        }
    }

    pub(super) fn call(
        &mut self,
        symbol: &str,
        arguments: &[Value],
        results: &[ir::Type],
    ) -> Option<Value> {
        let ty = ir::Type::function(&self.module.types(arguments), results);
        if !self
            .imports
            .iter()
            .any(|import| import.0 == symbol && import.1 == ty)
        {
            self.imports.push((symbol.to_owned(), ty));
        }
        let call = self
            .here()
            .op(func::Call::DEF)
            .operands(arguments)
            .results(results)
            .set("callee", Attr::symbol(symbol))
            .finish();
        self.module.op(call).results().first().copied()
    }

    /// `words` are `i64`s.
    pub(super) fn fail(&mut self, check: usize, words: &[Value]) {
        let [check, unused] =
            [check as i64, 0].map(|value| self.here().integer(ir::Type::I64, value));
        let mut arguments = [&[self.buffers[&STATUS], check], words].concat();
        arguments.resize(2 + CHECK_VALUES, unused);
        self.call(FAIL, &arguments, &[]);
    }
}

fn function<'b>(
    builder: &'b mut Builder,
    name: &str,
    ty: ir::Type,
    body: ir::Region,
) -> ir::OpBuilder<'b> {
    builder
        .op(func::Func::DEF)
        .set("sym_name", Attr::string(name))
        .set("function_type", Attr::of_type(ty))
        .region(body)
}

/// Claims the status words, so that of several threads only the first reports.
fn fail_body(builder: &mut Builder, ty: ir::Type) -> ir::Region {
    builder.region(
        ty.signature().map_or(&[], |signature| signature.0),
        |builder, arguments| {
            let status = arguments[0];
            let start = builder.integer(ir::Type::INDEX, 0);
            let [healthy, failed] = [0, 1].map(|value| builder.integer(ir::Type::I64, value));
            let claim = builder
                .op(memref::AtomicRmw::DEF)
                .operands(&[failed, status, start]);
            let before = claim
                .set("kind", arith::ATOMIC_KIND.case("assign"))
                .value(ir::Type::I64);
            let compare = builder.op(arith::CmpI::DEF).operands(&[before, healthy]);
            let is_first = compare
                .set("predicate", arith::INTEGER_PREDICATE.case("eq"))
                .value(ir::Type::I1);
            let report = builder.region(&[], |builder, _| {
                for (at, &word) in arguments.iter().enumerate().skip(1) {
                    let at = builder.integer(ir::Type::INDEX, at as i64);
                    builder
                        .op(memref::Store::DEF)
                        .operands(&[word, status, at])
                        .finish();
                }
                builder.op(scf::Yield::DEF).finish();
            });
            let nothing = builder.module.new_region(&[]);
            builder
                .op(scf::If::DEF)
                .operands(&[is_first])
                .region(report)
                .region(nothing)
                .finish();
            builder.op(func::Return::DEF).finish();
        },
    )
}
