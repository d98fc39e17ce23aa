//! Calls: of functions, of vector nests, and of the runtime.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{
    self as clif, AbiParam, InstBuilder, Signature, SourceLoc, StackSlotData, StackSlotKind,
    TrapCode, types,
};
use cranelift_module::{DataId, FuncId};
use sylvite_verifier::dialects::vector::PUNCTUATION;
use sylvite_verifier::ir::{Signedness, TypeKind};

use super::function::{Parts, Translated, Translator, build};
use super::memory::FLAGS;
use super::symbols::{Entry, Symbols, WORD_BYTES, parameter};
use crate::abi::RuntimeFn;
use crate::ir::{Lane, Library, Op, Value};
use crate::passes::{CALLED_BY, DIRECT_ARGUMENTS, NEST};

/// Where each value lies when they are packed, and then where they end.
fn offsets(types: impl IntoIterator<Item = clif::Type>) -> Vec<i32> {
    let ends = types.into_iter().scan(0, |end, ty| {
        *end += ty.bytes().max(WORD_BYTES as u32) as i32;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

pub(super) fn entry_point(symbols: &mut Symbols, entry: &Entry) -> Translated<clif::Function> {
    let callee = symbols.function(entry.function)?;
    let signature = &symbols
        .module
        .declarations()
        .get_function_decl(callee)
        .signature;
    let types: Vec<_> = signature
        .params
        .iter()
        .skip(entry.direct)
        .map(|parameter| parameter.value_type)
        .collect();
    build(symbols, entry.id, entry.function, |translator, given| {
        let mut arguments = Parts::from(&given[1..]);
        let packed = types.iter().zip(offsets(types.iter().copied()));
        arguments.extend(
            packed.map(|(&ty, offset)| translator.cursor.ins().load(ty, FLAGS, given[0], offset)),
        );
        let results = translator.call_function(callee, &arguments);
        translator.store_packed(&results, given[0]);
        translator.cursor.ins().return_(&[]);
        Ok(())
    })
}

impl Translator<'_, '_> {
    fn reference(&mut self, id: FuncId) -> clif::FuncRef {
        *self.callees.entry(id).or_insert_with(|| {
            self.symbols
                .module
                .declare_func_in_func(id, self.cursor.func)
        })
    }

    fn call_function(&mut self, id: FuncId, arguments: &[clif::Value]) -> Parts {
        let callee = self.reference(id);
        let call = self.cursor.ins().call(callee, arguments);
        self.cursor.func.dfg.inst_results(call).into()
    }

    /// Calls an import, which others may know by another signature. Arguments are narrowed to suit.
    fn call_import(
        &mut self,
        id: FuncId,
        signature: Signature,
        arguments: &[clif::Value],
    ) -> Parts {
        let narrowed = |(&argument, parameter): (&clif::Value, &AbiParam)| {
            if self.type_of(argument) == parameter.value_type {
                return argument;
            }
            self.cursor.ins().ireduce(parameter.value_type, argument)
        };
        let arguments: Parts = arguments
            .iter()
            .zip(&signature.params)
            .map(narrowed)
            .collect();
        if self
            .symbols
            .module
            .declarations()
            .get_function_decl(id)
            .signature
            == signature
        {
            return self.call_function(id, &arguments);
        }
        let function = &mut *self.cursor.func;
        let callee = self.symbols.module.declare_func_in_func(id, function);
        function.dfg.ext_funcs[callee].signature = function.import_signature(signature);
        let call = self.cursor.ins().call(callee, &arguments);
        self.cursor.func.dfg.inst_results(call).into()
    }

    /// Calls a C function whose type is that of its arguments and `results`.
    fn call_c(
        &mut self,
        name: &str,
        arguments: &[clif::Value],
        results: &[clif::Type],
    ) -> Translated<Parts> {
        let params = arguments
            .iter()
            .map(|&argument| parameter(self.type_of(argument)));
        let returns = results.iter().copied().map(parameter);
        let signature = self.symbols.signature(params.collect(), returns.collect());
        let id = self.symbols.import(name, &signature, self.op)?;
        Ok(self.call_import(id, signature, arguments))
    }

    pub(super) fn call_runtime(
        &mut self,
        function: RuntimeFn,
        arguments: &[clif::Value],
    ) -> Translated<Parts> {
        let signature = self.symbols.signature_of(function.ty(), self.op)?;
        let id = self
            .symbols
            .import(function.symbol(), &signature, self.op)?;
        Ok(self.call_import(id, signature, arguments))
    }

    /// Moves on to an op. In a program, the instructions that follow are marked as its own.
    pub(super) fn turn_to(&mut self, op: Op) {
        self.op = op;
        if self.symbols.is_program {
            self.cursor
                .set_srcloc(SourceLoc::new(self.symbols.sites.len() as u32));
            self.symbols.sites.push(op);
        }
    }

    /// In a program, tells the runtime which op is about to leave compiled code.
    fn visit(&mut self) -> Translated {
        if let Some(site) = self.symbols.sites.len().checked_sub(1) {
            let site = self.word(site as i64);
            self.call_runtime(RuntimeFn::Visit, &[site])?;
        }
        Ok(())
    }

    pub(super) fn library_call(
        &mut self,
        function: Library,
        operands: &[Value],
    ) -> Translated<clif::Value> {
        let (suffix, ty) = match self.ir.shape(operands[0]).lane {
            Lane::F32 => ("f", types::F32),
            _ => ("", types::F64),
        };
        let arguments = self.flatten(operands);
        Ok(self.call_c(&format!("{}{suffix}", function.c_name()), &arguments, &[ty])?[0])
    }

    pub(super) fn stack_slot(&mut self, bytes: u32) -> clif::StackSlot {
        self.cursor.func.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            bytes,
            4,
        ))
    }

    fn store_packed(&mut self, values: &[clif::Value], address: clif::Value) {
        for (&value, offset) in values
            .iter()
            .zip(offsets(values.iter().map(|&value| self.type_of(value))))
        {
            self.cursor.ins().store(FLAGS, value, address, offset);
        }
    }

    /// Puts values on the stack, and gives their address and size.
    fn pack(&mut self, values: &[clif::Value]) -> [clif::Value; 2] {
        let bytes = offsets(values.iter().map(|&value| self.type_of(value)))[values.len()];
        let slot = self.stack_slot(bytes as u32);
        let address = self.cursor.ins().stack_addr(types::I64, slot, 0);
        self.store_packed(values, address);
        [address, self.word(bytes.into())]
    }

    pub(super) fn call(&mut self, op: Op) -> Translated {
        let (callee, operands) = (self.symbols.named_by(op, "callee")?, self.ir.operands(op));
        if let Some(caller) = self.ir.string(op, CALLED_BY) {
            return self.call_through(caller, callee);
        }
        let arguments = if self.ir.has_attribute(callee, NEST) {
            let words: Parts = operands
                .iter()
                .map(|&operand| self.flatten(&[operand])[0])
                .collect();
            self.pack(&words)[..1].into()
        } else {
            self.flatten(operands)
        };
        let id = self.symbols.function(callee)?;
        let results = if self.ir.blocks(callee).is_empty() {
            self.visit()?;
            self.call_import(id, self.symbols.function_signature(callee)?, &arguments)
        } else {
            self.call_function(id, &arguments)
        };
        self.bind(self.ir.results(op), &results);
        Ok(())
    }

    fn call_through(&mut self, caller: &str, callee: Op) -> Translated {
        let direct = self.ir.integer(self.op, DIRECT_ARGUMENTS).unwrap_or(0) as usize;
        let is_index = |&value: &Value| self.ir.ty(value).is_index();
        let split = self
            .ir
            .operands(self.op)
            .split_at_checked(direct)
            .filter(|(direct, _)| direct.iter().all(is_index));
        let (direct, captured) = split
            .filter(|_| self.ir.results(self.op).is_empty())
            .ok_or_else(|| self.unsupported())?;
        let task = self.symbols.entry(callee, direct.len())?;
        let (task, captured) = (self.reference(task), self.flatten(captured));
        let mut arguments = vec![self.cursor.ins().func_addr(types::I64, task)];
        arguments.extend(self.pack(&captured).into_iter().chain(self.flatten(direct)));
        self.visit()?;
        self.call_c(caller, &arguments, &[]).map(drop)
    }

    pub(super) fn function_address(&mut self, op: Op) -> Translated {
        let id = self.symbols.function(self.symbols.named_by(op, "value")?)?;
        let function = self.reference(id);
        self.values[self.ir.result(op)] = Some(self.cursor.ins().func_addr(types::I64, function));
        Ok(())
    }

    pub(super) fn indirect_call(&mut self, op: Op) -> Translated {
        let signature = self
            .symbols
            .signature_of(self.ir.ty(self.ir.operands(op)[0]), op)?;
        let (signature, operands) = (
            self.cursor.func.import_signature(signature),
            self.flatten(self.ir.operands(op)),
        );
        self.visit()?;
        let call = self
            .cursor
            .ins()
            .call_indirect(signature, operands[0], &operands[1..]);
        let results = Parts::from(self.cursor.func.dfg.inst_results(call));
        self.bind(self.ir.results(op), &results);
        Ok(())
    }

    pub(super) fn data_address(&mut self, id: DataId) -> clif::Value {
        let symbol = self
            .symbols
            .module
            .declare_data_in_func(id, self.cursor.func);
        self.cursor.ins().symbol_value(types::I64, symbol)
    }

    pub(super) fn assert(&mut self, op: Op) -> Translated {
        let (holds, fails, passes) = (
            self.get(self.ir.operands(op)[0]),
            self.new_block(&[]),
            self.new_block(&[]),
        );
        self.branch(holds, (passes, &[]), (fails, &[]));
        self.enter(fails);
        self.visit()?;
        self.call_runtime(RuntimeFn::Abort, &[])?;
        self.cursor.ins().trap(TrapCode::unwrap_user(1));
        self.enter(passes);
        Ok(())
    }

    pub(super) fn print(&mut self, op: Op) -> Translated {
        if let Some(&value) = self.ir.operands(op).first() {
            self.print_number(value)?;
        }
        let punctuation = match self
            .ir
            .attribute(op, "punctuation")
            .and_then(|kind| PUNCTUATION.case_in(kind))
        {
            Some("no_punctuation") => "",
            Some("comma") => ", ",
            Some("open") => "( ",
            Some("close") => " )",
            _ => "\n",
        };
        let text = self.ir.string(op, "stringLiteral").unwrap_or(punctuation);
        let data = self.symbols.text(text, op)?;
        let arguments = [self.data_address(data), self.word(text.len() as i64)];
        self.call_runtime(RuntimeFn::PrintText, &arguments)
            .map(drop)
    }

    fn print_number(&mut self, value: Value) -> Translated {
        let lane = self
            .ir
            .try_shape(value)
            .filter(|shape| !shape.is_vector && !shape.lane.is_half())
            .ok_or_else(|| self.unsupported())?
            .lane;
        let is_unsigned = matches!(
            self.ir.ty(value).kind(),
            TypeKind::Index | TypeKind::Integer(1, _) | TypeKind::Integer(_, Signedness::Unsigned)
        );
        let number = if lane.is_float() || is_unsigned {
            self.get(value)
        } else {
            self.signed(value)
        };
        let (function, number) = match lane {
            Lane::F32 => (
                RuntimeFn::PrintF64,
                self.cursor.ins().fpromote(types::F64, number),
            ),
            Lane::F64 => (RuntimeFn::PrintF64, number),
            _ if is_unsigned => (RuntimeFn::PrintU64, self.resize(number, types::I64, false)),
            _ => (RuntimeFn::PrintI64, self.resize(number, types::I64, true)),
        };
        self.call_runtime(function, &[number]).map(drop)
    }
}
