//! The C function of a pipeline: it checks the descriptors, picks a variant and words its failure.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Type, Value, types};
use cranelift_module::{FuncId, Linkage};
use cranelift_object::ObjectModule;
use sylvite_verifier::diag::{Diagnostic, Sources};

use super::diagnostics::{BadDescriptor, ProcessorLacks};
use super::header::{self, CArgument};
use super::messages::template;
use super::writer::{self, FLAGS, Writer, Written};
use crate::Target;
use crate::lower::Lowered;
use crate::lower::abi::{ABI_VERSION, AbiArgument, STATUS_WORDS, type_code};
use crate::pipeline::{BufferId, Pipeline, ScalarType};

// The words of a descriptor.
const VERSION: usize = 0;
const DATA: usize = 1;
const TYPE: usize = 2;
const RANK: usize = 3;

/// The positions of a dimension's first coordinate, extent and stride.
fn dimension_words(dimension: usize) -> [usize; 3] {
    [4, 5, 6].map(|position| position + 3 * dimension)
}

/// A pipeline, compiled for one target.
pub(super) struct Variant<'a> {
    pub target: &'a Target,
    pub lowered: &'a Lowered,
    /// Takes the address of the arguments, each in a word.
    pub entry: FuncId,
}

pub(super) struct Export<'a> {
    pub pipeline: &'a Pipeline,
    pub sources: &'a Sources,
    pub report: FuncId,
    /// Present if any variant needs a feature.
    pub features: Option<FuncId>,
}

/// The C function's arguments.
struct Given {
    buffers: Vec<Value>,
    params: Vec<Value>,
    error: Value,
}

fn machine_type(ty: ScalarType) -> Type {
    match ty {
        ScalarType::F32 => types::F32,
        ScalarType::F64 => types::F64,
        _ => Type::int_with_byte_size(ty.bytes() as u16).unwrap_or(types::I64),
    }
}

impl Export<'_> {
    /// The first of `variants` that the processor can run is used.
    pub(super) fn define(
        &self,
        module: &mut ObjectModule,
        variants: &[Variant<'_>],
    ) -> Written<FuncId> {
        let order = header::arguments(self.pipeline);
        let parameters = order.iter().map(|argument| match argument {
            CArgument::Buffer(_) => types::I64,
            CArgument::Param(param) => machine_type(self.pipeline[*param].ty),
        });
        let parameters: Vec<Type> = parameters.chain([types::I64]).collect();
        let id = writer::declare(
            module,
            &self.pipeline.name.text,
            Linkage::Export,
            &parameters,
            &[types::I32],
        )?;
        writer::define(module, id, |writer, values| {
            let error = values[order.len()];
            let mut given = Given {
                buffers: vec![error; self.pipeline.buffers.len()],
                params: Vec::new(),
                error,
            };
            for (argument, value) in order.iter().zip(values) {
                match argument {
                    CArgument::Buffer(buffer) => given.buffers[buffer.index()] = *value,
                    CArgument::Param(_) => given.params.push(*value),
                }
            }
            self.pipeline
                .buffer_ids()
                .for_each(|buffer| self.check_descriptor(writer, &given, buffer));
            self.dispatch(writer, &given, variants)
        })
    }

    fn dispatch(
        &self,
        writer: &mut Writer<'_>,
        given: &Given,
        variants: &[Variant<'_>],
    ) -> [Value; 1] {
        let Some(features) = self.features else {
            return self.run(writer, given, &variants[0]);
        };
        let present = writer.call(features, &[]);
        for variant in variants {
            let can_run = writer.has_bits(present, super::processor::needed(variant.target));
            writer.leave_if(can_run, |writer| self.run(writer, given, variant));
        }
        let (name, target) = (
            &self.pipeline.name,
            variants[variants.len() - 1].target.to_string(),
        );
        self.fail(writer, given, present, |_| {
            ProcessorLacks {
                at: name.span,
                name: name.text.clone(),
                target,
            }
            .into()
        })
    }

    /// Reports the diagnostic that `describe` makes from `value`, and gives the function's result.
    fn fail(
        &self,
        writer: &mut Writer<'_>,
        given: &Given,
        value: Value,
        describe: impl FnOnce(&[String]) -> Diagnostic,
    ) -> [Value; 1] {
        let (text, values) = (
            writer.text(&template(&[ScalarType::I64], self.sources, describe)),
            writer.stack(1),
        );
        writer.store(values, 0, value);
        writer.call(self.report, &[given.error, text, values]);
        [writer.int(1)]
    }

    fn check_descriptor(&self, writer: &mut Writer<'_>, given: &Given, id: BufferId) {
        let (buffer, descriptor) = (&self.pipeline[id], given.buffers[id.index()]);
        // `{}` in the problem stands for the value.
        let refuse = |writer: &mut Writer<'_>, is_wrong: Value, value: Value, problem: &str| {
            let (at, name, pipeline) = (
                buffer.name.span,
                buffer.name.text.clone(),
                self.pipeline.name.text.clone(),
            );
            let describe = |texts: &[String]| {
                BadDescriptor {
                    at,
                    name,
                    pipeline,
                    problem: problem.replace("{}", &texts[0]),
                }
                .into()
            };
            writer.leave_if(is_wrong, |writer| self.fail(writer, given, value, describe));
        };
        let is_null = writer.compare(descriptor, IntCC::Equal, 0);
        refuse(writer, is_null, descriptor, "is null");
        let (code, rank, ty) = (
            type_code(buffer.element),
            buffer.dimensions.len(),
            buffer.element.name().to_uppercase(),
        );
        let fixed = [
            (
                VERSION,
                ABI_VERSION,
                format!("has version {{}}, but must have {ABI_VERSION}"),
            ),
            (
                TYPE,
                code,
                format!("has type {{}}, but must have SYLVITE_{ty}, which is {code}"),
            ),
            (
                RANK,
                rank as i64,
                format!("has rank {{}}, but must have {rank}"),
            ),
        ];
        let starts = (0..rank).map(|dimension| {
            (
                dimension_words(dimension)[0],
                0,
                format!("starts at {{}} in dimension {dimension}, but must start at 0"),
            )
        });
        for (position, wanted, problem) in fixed.into_iter().chain(starts) {
            let value = writer.load(descriptor, position);
            let differs = writer.compare(value, IntCC::NotEqual, wanted);
            refuse(writer, differs, value, &problem);
        }
        let (data, mask) = (
            writer.load(descriptor, DATA),
            writer.word(buffer.element.bytes() as i64 - 1),
        );
        let mut lacks_data = writer.compare(data, IntCC::Equal, 0);
        for dimension in 0..rank {
            let extent = writer.load(descriptor, dimension_words(dimension)[1]);
            let has_points = writer.compare(extent, IntCC::NotEqual, 0);
            lacks_data = writer.builder.ins().band(lacks_data, has_points);
        }
        refuse(writer, lacks_data, data, "has elements but no data");
        let excess = writer.builder.ins().band(data, mask);
        refuse(
            writer,
            excess,
            excess,
            "has data that is not aligned for its type",
        );
    }

    fn run(&self, writer: &mut Writer<'_>, given: &Given, variant: &Variant<'_>) -> [Value; 1] {
        let (status, zero) = (writer.stack(STATUS_WORDS), writer.word(0));
        (0..STATUS_WORDS).for_each(|position| writer.store(status, position, zero));
        let mut values = vec![status, writer.word(STATUS_WORDS as i64)];
        for argument in &variant.lowered.arguments {
            let mut field =
                |buffer: BufferId, position| writer.load(given.buffers[buffer.index()], position);
            match *argument {
                // Nothing asks for the length of a buffer's memref.
                AbiArgument::Data(buffer) => values.extend([field(buffer, DATA), zero]),
                AbiArgument::Extent(buffer, dimension) => {
                    values.push(field(buffer, dimension_words(dimension)[1]))
                }
                AbiArgument::Stride(buffer, dimension) => {
                    values.push(field(buffer, dimension_words(dimension)[2]))
                }
                AbiArgument::Param(param) => values.push(given.params[param.index()]),
            }
        }
        let words = writer.stack(values.len());
        values
            .into_iter()
            .enumerate()
            .for_each(|(position, value)| writer.store(words, position, value));
        writer.call(variant.entry, &[words]);
        let failed = writer.load(status, 0);
        writer.leave_if(failed, |writer| {
            let (text, values) = (
                self.failed_template(writer, status, variant.lowered),
                writer.add(status, 16),
            );
            writer.call(self.report, &[given.error, text, values]);
            [writer.int(1)]
        });
        [writer.int(0)]
    }

    /// The templates lie one after another, so this skips as many zeros as the check's number.
    fn failed_template(&self, writer: &mut Writer<'_>, status: Value, lowered: &Lowered) -> Value {
        let templates: Vec<_> = lowered
            .checks
            .iter()
            .map(|check| {
                template(&check.value_types, self.sources, |texts| {
                    check.with_texts(texts)
                })
            })
            .collect();
        let (first, number) = (writer.text(&templates.join(&0)), writer.load(status, 1));
        let (text, left) = (writer.variable(first), writer.variable(number));
        writer.repeat(
            |writer| (writer.builder.use_var(left), writer.builder.use_var(left)),
            |writer, count| {
                let address = writer.builder.use_var(text);
                let (byte, after, fewer) = (
                    writer.builder.ins().uload8(types::I64, FLAGS, address, 0),
                    writer.add(address, 1),
                    writer.add(count, -1),
                );
                let count = writer.builder.ins().select(byte, count, fewer);
                writer.builder.def_var(text, after);
                writer.builder.def_var(left, count);
            },
        );
        writer.builder.use_var(text)
    }
}
