//! Writes the small functions that surround a pipeline in an object, with structured control flow.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    AbiParam, InstBuilder, Signature, StackSlotData, StackSlotKind, Type, Value, types,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleError};
use cranelift_object::ObjectModule;

pub(super) use crate::backend::cranelift::FLAGS;

pub(super) type Written<T = ()> = Result<T, Box<ModuleError>>;

/// Values are words of 64 bits unless a type is given.
pub(super) struct Writer<'a> {
    pub builder: FunctionBuilder<'a>,
    pub module: &'a mut ObjectModule,
    /// The first declaration that failed.
    failure: Option<Box<ModuleError>>,
}

pub(super) fn signature(module: &ObjectModule, parameters: &[Type], results: &[Type]) -> Signature {
    let extended = |ty: &Type| {
        if *ty == types::I32 {
            AbiParam::new(*ty).sext()
        } else {
            AbiParam::new(*ty)
        }
    };
    Signature {
        params: parameters.iter().map(extended).collect(),
        returns: results.iter().map(extended).collect(),
        ..module.make_signature()
    }
}

pub(super) fn declare(
    module: &mut ObjectModule,
    name: &str,
    linkage: Linkage,
    parameters: &[Type],
    results: &[Type],
) -> Written<FuncId> {
    Ok(module.declare_function(name, linkage, &signature(module, parameters, results))?)
}

/// Defines a declared function. `body` gives its results.
pub(super) fn define<const N: usize>(
    module: &mut ObjectModule,
    id: FuncId,
    body: impl FnOnce(&mut Writer<'_>, &[Value]) -> [Value; N],
) -> Written<FuncId> {
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature = module
        .declarations()
        .get_function_decl(id)
        .signature
        .clone();
    let mut writer = Writer {
        builder: FunctionBuilder::new(&mut context.func, &mut scratch),
        module,
        failure: None,
    };
    let entry = writer.builder.create_block();
    writer
        .builder
        .append_block_params_for_function_params(entry);
    writer.builder.switch_to_block(entry);
    let parameters = writer.builder.block_params(entry).to_vec();
    let results = body(&mut writer, &parameters);
    writer.builder.ins().return_(&results);
    writer.builder.seal_all_blocks();
    writer.builder.finalize(writer.module.target_config());
    writer.failure.map_or(Ok(()), Err)?;
    module.define_function(id, &mut context)?;
    Ok(id)
}

/// A private function of words.
pub(super) fn local<const N: usize>(
    module: &mut ObjectModule,
    name: &str,
    parameters: usize,
    body: impl FnOnce(&mut Writer<'_>, &[Value]) -> [Value; N],
) -> Written<FuncId> {
    let id = declare(
        module,
        name,
        Linkage::Local,
        &vec![types::I64; parameters],
        &[types::I64; N],
    )?;
    define(module, id, body)
}

/// Constant bytes, or with `Err` that many zeros that may be written.
pub(super) fn data(module: &mut ObjectModule, contents: Result<Vec<u8>, usize>) -> Written<DataId> {
    let (id, mut description) = (
        module.declare_anonymous_data(contents.is_err(), false)?,
        DataDescription::new(),
    );
    description.set_align(16);
    match contents {
        Ok(bytes) => description.define(bytes.into()),
        Err(size) => description.define_zeroinit(size),
    }
    module.define_data(id, &description)?;
    Ok(id)
}

impl Writer<'_> {
    pub(super) fn word(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(types::I64, value)
    }

    pub(super) fn int(&mut self, value: u32) -> Value {
        self.builder.ins().iconst(types::I32, i64::from(value))
    }

    pub(super) fn add(&mut self, value: Value, amount: i64) -> Value {
        let amount = self.word(amount);
        self.builder.ins().iadd(value, amount)
    }

    pub(super) fn compare(&mut self, value: Value, condition: IntCC, constant: i64) -> Value {
        let constant = self.word(constant);
        self.builder.ins().icmp(condition, value, constant)
    }

    /// Whether `value` has all the bits of `mask`.
    pub(super) fn has_bits(&mut self, value: Value, mask: i64) -> Value {
        let wanted = self.word(mask);
        let present = self.builder.ins().band(value, wanted);
        self.compare(present, IntCC::Equal, mask)
    }

    /// The word at this position after `base`.
    pub(super) fn load(&mut self, base: Value, position: usize) -> Value {
        self.builder
            .ins()
            .load(types::I64, FLAGS, base, 8 * position as i32)
    }

    pub(super) fn store(&mut self, base: Value, position: usize, value: Value) {
        self.builder
            .ins()
            .store(FLAGS, value, base, 8 * position as i32);
    }

    /// The address of that many words on the stack.
    pub(super) fn stack(&mut self, words: usize) -> Value {
        let slot = self.builder.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            8 * words as u32,
            3,
        ));
        self.builder.ins().stack_addr(types::I64, slot, 0)
    }

    pub(super) fn variable(&mut self, value: Value) -> Variable {
        let variable = self.builder.declare_var(types::I64);
        self.builder.def_var(variable, value);
        variable
    }

    pub(super) fn address_of(&mut self, id: DataId) -> Value {
        let symbol = self.module.declare_data_in_func(id, self.builder.func);
        self.builder.ins().symbol_value(types::I64, symbol)
    }

    /// The address of `bytes` and a zero.
    pub(super) fn text(&mut self, bytes: &[u8]) -> Value {
        match data(self.module, Ok([bytes, &[0]].concat())) {
            Ok(id) => self.address_of(id),
            Err(failure) => self.failed(failure, types::I64),
        }
    }

    fn failed(&mut self, failure: Box<ModuleError>, ty: Type) -> Value {
        self.failure.get_or_insert(failure);
        self.builder.ins().iconst(ty, 0)
    }

    /// Gives the first result, or 0.
    pub(super) fn call(&mut self, id: FuncId, arguments: &[Value]) -> Value {
        let callee = self.module.declare_func_in_func(id, self.builder.func);
        let call = self.builder.ins().call(callee, arguments);
        self.builder
            .inst_results(call)
            .first()
            .copied()
            .unwrap_or_else(|| self.word(0))
    }

    /// Calls a function of the C library, whose result is an integer or is ignored.
    pub(super) fn call_c(
        &mut self,
        name: &str,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Value {
        let parameters: Vec<Type> = arguments
            .iter()
            .map(|argument| self.builder.func.dfg.value_type(*argument))
            .collect();
        match declare(
            self.module,
            name,
            Linkage::Import,
            &parameters,
            result.as_slice(),
        ) {
            Ok(id) => self.call(id, arguments),
            Err(failure) => self.failed(failure, result.unwrap_or(types::I64)),
        }
    }

    pub(super) fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let (then, after) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(condition, then, &[], after, &[]);
        self.builder.switch_to_block(then);
        body(self);
        self.builder.ins().jump(after, &[]);
        self.builder.switch_to_block(after);
    }

    /// Returns what `results` gives if `condition` holds.
    pub(super) fn leave_if<const N: usize>(
        &mut self,
        condition: Value,
        results: impl FnOnce(&mut Self) -> [Value; N],
    ) {
        let (then, after) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(condition, then, &[], after, &[]);
        self.builder.switch_to_block(then);
        let results = results(self);
        self.builder.ins().return_(&results);
        self.builder.switch_to_block(after);
    }

    /// `test` gives the condition, and a value for `body`.
    pub(super) fn repeat<T>(
        &mut self,
        test: impl FnOnce(&mut Self) -> (Value, T),
        body: impl FnOnce(&mut Self, T),
    ) {
        let [head, inside, after] = [(); 3].map(|()| self.builder.create_block());
        self.builder.ins().jump(head, &[]);
        self.builder.switch_to_block(head);
        let (condition, value) = test(self);
        self.builder.ins().brif(condition, inside, &[], after, &[]);
        self.builder.switch_to_block(inside);
        body(self, value);
        self.builder.ins().jump(head, &[]);
        self.builder.switch_to_block(after);
    }
}
