//! `print`: a call of the runtime for each lane that has a line to show.

use sylvite_verifier::dialects::memref;
use sylvite_verifier::ir::{self, Value};

use super::Emitter;
use crate::abi::RuntimeFn;
use crate::lower::algebra::Expr;

impl Emitter<'_> {
    pub(super) fn print(&mut self, template: &[u8], operands: &[Expr], is_vector: bool) -> Value {
        let words: Vec<_> = operands[2..]
            .iter()
            .map(|&shown| self.algebra.bits_as_word(shown))
            .collect();
        // Their own effects happen whether or not a line is printed, and once.
        for &operand in operands {
            self.value(operand, self.varies(operand));
        }
        let is_wanted = self.any_lane(operands[0]);
        self.when(is_wanted, |emitter| {
            let mut builder = emitter.here();
            let bytes = template
                .iter()
                .map(|&byte| builder.integer(ir::Type::I8, byte.cast_signed().into()));
            let bytes: Vec<_> = bytes.collect();
            let [text, values] = [(bytes.len(), ir::Type::I8), (words.len(), ir::Type::I64)].map(
                |(length, element)| {
                    builder.value(
                        memref::Alloca::DEF,
                        &[],
                        ir::Type::memref(&[length as i64], element),
                    )
                },
            );
            let [template, first] = [text, values].map(|buffer| {
                builder.value(
                    memref::ExtractAlignedPointerAsIndex::DEF,
                    &[buffer],
                    ir::Type::INDEX,
                )
            });
            let count = builder.integer(ir::Type::INDEX, words.len() as i64);
            emitter.fill(text, &bytes);
            for lane in 0..if is_vector { emitter.lane_count() } else { 1 } {
                let shown: Vec<_> = words.iter().map(|&word| emitter.lane(word, lane)).collect();
                let is_wanted = emitter.lane(operands[0], lane);
                emitter.when(is_wanted, |emitter| {
                    emitter.fill(values, &shown);
                    emitter.call(RuntimeFn::Print.symbol(), &[template, first, count], &[]);
                });
            }
        });
        self.value(operands[1], is_vector)
    }

    fn fill(&mut self, buffer: Value, values: &[Value]) {
        let mut builder = self.here();
        for (at, &value) in (0..).zip(values) {
            let at = builder.integer(ir::Type::INDEX, at);
            builder
                .op(memref::Store::DEF)
                .operands(&[value, buffer, at])
                .finish();
        }
    }
}
