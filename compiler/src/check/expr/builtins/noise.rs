//! `random_float` and its like: hashes of the variables, the seeds and the call.

use sylvite_verifier::diag::Span;

use super::Call;
use crate::check::scope::value::Value;
use crate::check::{Checked, Checker};
use crate::pipeline::BinaryOp::{self, Add, Multiply, ShiftRight, Xor};
use crate::pipeline::{ExprId, ScalarType};

#[derive(Default)]
pub(in crate::check) struct Noise {
    /// How many there have been. Each hashes its own number.
    calls: u32,
    /// The calls that lead to each noise with no seed, the last being its own.
    pub unseeded: Vec<Vec<Span>>,
}

impl<'a> Checker<'a> {
    pub(super) fn random(&mut self, call: &Call<'_, 'a>, ty: ScalarType) -> Checked<Value<'a>> {
        let (span, mut words) = (call.span, self.each(call.arguments, Self::coordinate)?);
        if words.is_empty() {
            let calls = [&self.stack.calls[..], &[span]].concat();
            self.noise.unseeded.push(calls);
        }
        if let Some(context) = self.stack.definitions.last() {
            if words.is_empty() && (context.is_update || context.placeholder.is_some()) {
                return Err(self.misplaced(
                    span,
                    "noise with no seed",
                    "in an update or beside `_`, pass the coordinates that it should vary with",
                ));
            }
            let (serial, positions) = (
                context.serial,
                context
                    .variables
                    .iter()
                    .map(|variable| variable.1)
                    .collect::<Vec<_>>(),
            );
            words.extend(
                positions
                    .into_iter()
                    .map(|position| self.variable(position, serial, span)),
            );
        }
        self.noise.calls += 1;
        let start = self.number(ScalarType::U32, self.noise.calls.into(), span);
        let mut hash = self.scramble(start, span);
        for word in words {
            let word = self.cast(word, ScalarType::U32, span);
            let mixed = self.binary(Add, hash, word, span);
            hash = self.scramble(mixed, span);
        }
        if ty != ScalarType::F32 {
            return Ok(Value::Expr(self.cast(hash, ty, span)));
        }
        let top = self.binary_with(ShiftRight, hash, 8, span);
        let whole = self.cast(top, ScalarType::I32, span);
        let fraction = self.cast(whole, ty, span);
        Ok(Value::Expr(self.binary_with(
            BinaryOp::Divide,
            fraction,
            1 << 24,
            span,
        )))
    }

    /// MurmurHash3's finaliser.
    fn scramble(&mut self, hash: ExprId, span: Span) -> ExprId {
        [(16, Some(0x85eb_ca6b)), (13, Some(0xc2b2_ae35)), (16, None)]
            .into_iter()
            .fold(hash, |hash, (shift, factor)| {
                let high = self.binary_with(ShiftRight, hash, shift, span);
                let folded = self.binary(Xor, hash, high, span);
                factor.map_or(folded, |factor| {
                    self.binary_with(Multiply, folded, factor, span)
                })
            })
    }
}
