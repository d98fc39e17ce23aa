//! The function through which the JIT, an object and C all call a pipeline. It takes the address of
//! the words that [`Interface::call_words`] describes, and unpacks them:
//!
//! ```text
//! func.func @sylvite_entry(%call: index) {
//!   %image = load %call[6];  %data = load %image[DATA];  %width = load %image[EXTENT of 0];  ...
//!   call @blur(%status, %data, %width, ...)
//! }
//! ```

use sylvite_verifier::dialects::{arith, builtin, memref};
use sylvite_verifier::ir::{Builder, Module, OpDef, Type, Value};

use super::build::{self, load, memref_at};
use super::{Prepared, stack};
use crate::abi::descriptor::{DATA, DIMENSION_WORDS, DIMENSIONS, EXTENT, STRIDE, WORDS};
use crate::abi::{Check, ENTRY, Interface, Lowered, MOST_ELEMENTS};
use crate::ir::{Ir, Lane};
use crate::passes::Settings;
use crate::target::Target;
use crate::timing::timed;

/// A pipeline that is ready for a back end, with its entry.
pub(super) struct Callable {
    pub prepared: Prepared,
    pub interface: Interface,
    pub checks: Vec<Check>,
    /// What its `alloca`s take.
    pub stack_bytes: i64,
}

impl Callable {
    pub(super) fn new(
        lowered: Lowered,
        target: &Target,
        settings: &Settings,
        stack_budget: i64,
    ) -> Self {
        let (lowered, stack_bytes) =
            timed("limit the stack", || stack::limit(lowered, stack_budget));
        let Lowered {
            module,
            interface,
            checks,
        } = lowered;
        let mut prepared = Prepared::pipeline(module, &interface, target, settings);
        // The passes would find nothing to do in it.
        timed("add the entry", || add(&mut prepared.module, &interface));
        Self {
            prepared,
            interface,
            checks,
            stack_bytes,
        }
    }
}

pub(super) fn ty() -> Type {
    Type::function(&[Type::INDEX], &[])
}

fn add(module: &mut Module, interface: &Interface) {
    let ir = Ir::new(module);
    let function = ir
        .symbol(&interface.name)
        .expect("lowering names its function");
    let inputs = module.types(ir.arguments(ir.body(function)));
    let mut builder = module.builder(module.body(), interface.span);
    build::define(&mut builder, ENTRY, ty(), |builder, call| {
        let words = memref_at(builder, call[0], interface.call_words() as i64, Type::I64);
        let mut arguments = vec![builder.value(memref::Cast::DEF, &[words], inputs[0])];
        for (position, array) in interface.arrays.iter().enumerate() {
            let address = load(builder, words, interface.array_word(position));
            let address = builder.value(arith::IndexCast::DEF, &[address], Type::INDEX);
            arguments.push(data(builder, address, inputs[arguments.len()]));
            let descriptor = memref_at(builder, address, WORDS as i64, Type::INDEX);
            for dimension in 0..array.rank {
                let first = DIMENSIONS + dimension * DIMENSION_WORDS;
                arguments
                    .extend([EXTENT, STRIDE].map(|field| load(builder, descriptor, first + field)));
            }
        }
        for position in 0..interface.params.len() {
            let bits = load(builder, words, interface.param_word(position));
            arguments.push(from_bits(builder, bits, inputs[arguments.len()]));
        }
        build::call(
            builder,
            &interface.name,
            Type::function(&inputs, &[]),
            &arguments,
        )
    });
}

/// The elements of an array. A cast from `i64` reads a pointer of C from the first bytes of a word.
fn data(builder: &mut Builder, descriptor: Value, ty: Type) -> Value {
    let words = memref_at(builder, descriptor, WORDS as i64, Type::I64);
    let word = load(builder, words, DATA);
    let whole = Type::memref(&[MOST_ELEMENTS], ty.element());
    let elements = builder.value(builtin::UnrealizedConversionCast::DEF, &[word], whole);
    builder.value(memref::Cast::DEF, &[elements], ty)
}

fn bits_of(number: Type) -> u32 {
    Lane::of(number).expect("it is a number").bits()
}

fn from_bits(builder: &mut Builder, word: Value, ty: Type) -> Value {
    let integer = Type::integer(bits_of(ty));
    let steps = [(arith::TruncI::DEF, integer), (arith::Bitcast::DEF, ty)];
    convert(builder, word, steps)
}

/// The reverse of [`from_bits`], which also takes an `index`.
pub(super) fn to_bits(builder: &mut Builder, value: Value) -> Value {
    let ty = builder.ty(value);
    let first = if ty.is_index() {
        arith::IndexCast::DEF
    } else {
        arith::Bitcast::DEF
    };
    let steps = [
        (first, Type::integer(bits_of(ty))),
        (arith::ExtUI::DEF, Type::I64),
    ];
    convert(builder, value, steps)
}

/// Takes those of the steps that change the type.
fn convert(builder: &mut Builder, value: Value, steps: [(&'static OpDef, Type); 2]) -> Value {
    steps.into_iter().fold(value, |value, (cast, ty)| {
        if builder.ty(value) == ty {
            value
        } else {
            builder.value(cast, &[value], ty)
        }
    })
}
