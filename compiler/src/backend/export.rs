//! The C function of a pipeline, in an object or a C file. It checks the descriptors, calls the
//! entry of the first variant that suits the processor and the strides, and words a failure.

use sylvite_verifier::diag::{Diagnostic, Sources};
use sylvite_verifier::dialects::{arith, memref};
use sylvite_verifier::ir::{Attr, Builder, Module, Type, TypeKind, Value};

use super::build::{self, address_of, branch, index};
use super::entry;
use super::object::diagnostics::{ArraysOverlap, BadDescriptor, ProcessorLacks};
use crate::abi::descriptor::{DIMENSION_WORDS, DIMENSIONS, STRIDE, WORDS};
use crate::abi::{
    ABI_VERSION, ArrayArgument, CHECK_VALUES, CType, Check, Interface, KnownStride, RuntimeFn,
    status, type_code,
};
use crate::ir::Ir;
use crate::scalar::ScalarType;
use crate::target::Target;

/// What can be wrong with a descriptor, in the order of its checks.
#[derive(Clone, Copy)]
pub(super) enum Problem {
    IsNull,
    WrongVersion,
    WrongType,
    WrongRank,
    WrongStart,
    NoData,
    Misaligned,
    OverlapsItself,
}

impl Problem {
    const ALL: [Self; 8] = [
        Self::IsNull,
        Self::WrongVersion,
        Self::WrongType,
        Self::WrongRank,
        Self::WrongStart,
        Self::NoData,
        Self::Misaligned,
        Self::OverlapsItself,
    ];

    fn text(self, array: &ArrayArgument, value: &str, dimension: &str) -> String {
        match self {
            Self::IsNull => "is null".to_owned(),
            Self::WrongVersion => format!("has version {value}, but must have {ABI_VERSION}"),
            Self::WrongType => format!(
                "has type {value}, but must have SYLVITE_{}, which is {}",
                array.element.name().to_uppercase(),
                type_code(array.element)
            ),
            Self::WrongRank => format!("has rank {value}, but must have {}", array.rank),
            Self::WrongStart => {
                format!("starts at {value} in dimension {dimension}, but must start at 0")
            }
            Self::NoData => "has elements but no data".to_owned(),
            Self::Misaligned => "has data that is not aligned for its type".to_owned(),
            Self::OverlapsItself => "has strides that make its elements overlap".to_owned(),
        }
    }
}

/// A pipeline, compiled for one target.
pub(super) struct Variant<'a> {
    pub target: &'a Target,
    /// The symbol of its entry.
    pub entry: String,
    /// The arguments of [`RuntimeFn::HasFeatures`], unless any processor will do.
    pub features: Option<[u64; 2]>,
    /// What it assumes beyond the pipeline's declarations.
    pub strides: Vec<KnownStride>,
    pub checks: Vec<Check>,
}

/// Adds the function `symbol`, and declares what it calls that the module lacks.
pub(super) fn add(
    module: &mut Module,
    symbol: &str,
    interface: &Interface,
    variants: &[Variant<'_>],
    sources: &Sources,
) {
    let arguments = interface.c_arguments();
    let inputs = arguments.iter().map(|argument| passed_as(argument.ty));
    let inputs: Vec<_> = inputs.chain([Type::INDEX]).collect();
    let ty = Type::function(&inputs, &[Type::I32]);
    let mut builder = module.builder(module.body(), interface.span);
    build::define(&mut builder, symbol, ty, |builder, values| {
        let words = Type::memref(&[interface.call_words() as i64], Type::I64);
        let words = builder.op(memref::Alloca::DEF).value(words);
        let zero = builder.integer(Type::I64, 0);
        build::store(builder, zero, words, status::FAILED);
        let mut descriptors = Vec::new();
        for (argument, &value) in arguments.iter().zip(values) {
            let bits = entry::to_bits(builder, value);
            build::store(builder, bits, words, argument.word);
            descriptors.extend((argument.ty == CType::Array).then_some((argument.word, value)));
        }
        descriptors.sort_by_key(|&(word, _)| word);
        let export = Export {
            interface,
            sources,
            words,
            call: address_of(builder, words),
            error: values[arguments.len()],
            descriptors: descriptors.into_iter().map(|(_, value)| value).collect(),
        };
        let checks = export.check_arrays(builder);
        let is_healthy = build::is_healthy(builder, words);
        branch(
            builder,
            is_healthy,
            |builder| export.dispatch(builder, variants),
            |builder| export.report(builder, "arrays", &checks),
        )
    });
}

/// A half float is passed as its bits.
fn passed_as(ty: CType) -> Type {
    match ty {
        CType::Array => Type::INDEX,
        CType::Scalar(ScalarType::F32) => Type::F32,
        CType::Scalar(ScalarType::F64) => Type::F64,
        CType::Scalar(ty) => Type::integer(8 * ty.bytes() as u32),
    }
}

struct Export<'a> {
    interface: &'a Interface,
    sources: &'a Sources,
    /// The words of the call, and their address.
    words: Value,
    call: Value,
    error: Value,
    /// The address of each array's.
    descriptors: Vec<Value>,
}

impl Export<'_> {
    /// Gives the checks that it has numbered.
    fn check_arrays(&self, builder: &mut Builder) -> Vec<Check> {
        let arrays: Vec<_> = self
            .interface
            .arrays
            .iter()
            .zip(&self.descriptors)
            .collect();
        let mut checks = Vec::new();
        for &(array, &descriptor) in &arrays {
            let numbers = [type_code(array.element) as usize, array.rank, checks.len()];
            let [code, rank, first] = numbers.map(|number| index(builder, number));
            runtime(
                builder,
                RuntimeFn::CheckArray,
                &[self.call, descriptor, code, rank, first],
            );
            if array.is_output {
                let check = index(builder, checks.len() + Problem::OverlapsItself as usize);
                runtime(
                    builder,
                    RuntimeFn::CheckOutput,
                    &[self.call, descriptor, check],
                );
            }
            checks.extend(Problem::ALL.map(|problem| self.bad_descriptor(array, problem)));
        }
        for (position, &(later, &second)) in arrays.iter().enumerate() {
            for &(earlier, &first) in &arrays[..position] {
                if earlier.is_output || later.is_output {
                    let check = index(builder, checks.len());
                    runtime(
                        builder,
                        RuntimeFn::CheckDisjoint,
                        &[self.call, first, second, check],
                    );
                    checks.push(Check::fixed(ArraysOverlap {
                        at: later.span,
                        name: later.name.clone(),
                        other: earlier.name.clone(),
                    }));
                }
            }
        }
        checks
    }

    fn bad_descriptor(&self, array: &ArrayArgument, problem: Problem) -> Check {
        let array = array.clone();
        let pipeline = self.interface.name.clone();
        Check::new(vec![ScalarType::I64; 2], move |values| BadDescriptor {
            at: array.span,
            name: array.name.clone(),
            pipeline: pipeline.clone(),
            problem: problem.text(&array, &values[0], &values[1]),
        })
    }

    /// Gives the function's result.
    fn dispatch(&self, builder: &mut Builder, variants: &[Variant<'_>]) -> Option<Value> {
        let (variant, fallbacks) = variants.split_first()?;
        let run = |builder: &mut Builder| {
            call(builder, &variant.entry, entry::ty(), &[self.call]);
            self.report(
                builder,
                &format!("checks{}", fallbacks.len()),
                &variant.checks,
            )
        };
        let Some(is_unfit) = self.is_unfit(builder, variant) else {
            return run(builder);
        };
        let fall_back = |builder: &mut Builder| {
            self.dispatch(builder, fallbacks)
                .or_else(|| self.refuse_processor(builder, variant.target))
        };
        branch(builder, is_unfit, fall_back, run)
    }

    /// Whether the processor or a stride rules a variant out, unless nothing can.
    fn is_unfit(&self, builder: &mut Builder, variant: &Variant<'_>) -> Option<Value> {
        let mut faults = Vec::new();
        if let Some(features) = variant.features {
            let features = features.map(|bits| builder.integer(Type::INDEX, bits as i64));
            let has_features = runtime(builder, RuntimeFn::HasFeatures, &features)?;
            faults.push(build::is_zero(builder, has_features));
        }
        for known in &variant.strides {
            let address = self.descriptors[known.array];
            let descriptor = build::memref_at(builder, address, WORDS as i64, Type::I64);
            let word = DIMENSIONS + known.dimension * DIMENSION_WORDS + STRIDE;
            let stride = build::load(builder, descriptor, word);
            let wanted = builder.integer(Type::I64, known.stride as i64);
            faults.push(build::compare(builder, "ne", stride, wanted));
        }
        (faults.into_iter())
            .reduce(|any, fault| builder.value(arith::OrI::DEF, &[any, fault], Type::I1))
    }

    fn refuse_processor(&self, builder: &mut Builder, target: &Target) -> Option<Value> {
        let check = Check::fixed(ProcessorLacks {
            at: self.interface.span,
            name: self.interface.name.clone(),
            target: target.to_string(),
        });
        build::fail(builder, self.words, 0);
        self.report(builder, "processor", &[check])
    }

    /// Gives the function's result. `kind` tells its tables of templates apart.
    fn report(&self, builder: &mut Builder, kind: &str, checks: &[Check]) -> Option<Value> {
        let templates: Vec<_> = checks
            .iter()
            .map(|check| template(check, self.sources))
            .collect();
        let bytes = templates.join(&0).into_iter().chain([0]);
        let bytes: Vec<_> = bytes.map(|byte| i64::from(byte.cast_signed())).collect();
        let shape = [bytes.len() as i64];
        let ty = Type::memref(&shape, Type::I8);
        let tensor = Type::new(TypeKind::Tensor {
            shape: Some(shape.into()),
            element: Type::I8,
            encoding: None,
        });
        let symbol = format!("{}.messages.{kind}", self.interface.name);
        let top = builder.module.body();
        builder
            .at(top)
            .op(memref::Global::DEF)
            .set("sym_name", Attr::string(&symbol))
            .set("type", Attr::of_type(ty))
            .set("initial_value", Attr::dense(tensor, &bytes))
            .set("constant", Attr::unit())
            .finish();
        let table = builder
            .op(memref::GetGlobal::DEF)
            .set("name", Attr::symbol(&symbol))
            .value(ty);
        let table = address_of(builder, table);
        runtime(builder, RuntimeFn::Report, &[self.call, table, self.error])
    }
}

fn runtime(builder: &mut Builder, function: RuntimeFn, arguments: &[Value]) -> Option<Value> {
    call(builder, function.symbol(), function.ty(), arguments)
}

fn call(builder: &mut Builder, symbol: &str, ty: Type, arguments: &[Value]) -> Option<Value> {
    if Ir::new(builder.module).symbol(symbol).is_none() {
        let top = builder.module.body();
        build::declare(&mut builder.at(top), symbol, ty);
    }
    build::call(builder, symbol, ty, arguments)
}

/// The message of a check, in which the byte `n` stands for its `n`th value. Two more bytes then
/// give the letter of that value's type, and its width in bits.
pub(super) fn template(check: &Check, sources: &Sources) -> Vec<u8> {
    let types = &check.value_types;
    let message = |values: &[String]| one_line(&check.with_texts(values), sources);
    // Characters of the private use area hold the values' places: some that the user's text lacks.
    let bare = message(&vec![String::new(); types.len()]);
    let unused = ('\u{e000}'..).filter(|&mark| !bare.contains(mark));
    let marks: Vec<char> = unused.take(types.len()).collect();
    let encode = |character: char| match marks.iter().position(|&mark| mark == character) {
        Some(position) => crate::abi::print::placeholder(position, types[position]).to_vec(),
        None if character as usize <= CHECK_VALUES => vec![b' '],
        None => character.to_string().into_bytes(),
    };
    let marked = message(&marks.iter().map(char::to_string).collect::<Vec<_>>());
    marked.chars().flat_map(encode).collect()
}

fn one_line(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let place = sources.locate(diagnostic.primary.span);
    let place = place.map(|at| format!("{}:{}:{}: ", sources.name(at.file), at.line, at.column));
    format!(
        "{}error[{}]: {}",
        place.unwrap_or_default(),
        diagnostic.code,
        diagnostic.message
    )
}
