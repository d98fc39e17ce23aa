//! Passes a vector through calls, branches and loops as its pieces.

use sylvite_verifier::dialects::{cf, func, scf};
use sylvite_verifier::ir::{self, Attr, OPERAND_SEGMENTS};

use super::Legalizer;
use super::pieces::{cuts, held_as, piece_shape};
use crate::ir::{Block, Op, Shape, Type, Value};

/// The attributes that count an op's operands.
const OPERAND_COUNTS: [&str; 2] = [OPERAND_SEGMENTS, "case_operand_segments"];

/// Whether the op only hands values on.
fn forwards(op: ir::Op) -> bool {
    [&scf::DIALECT, &cf::DIALECT, &func::DIALECT]
        .iter()
        .any(|dialect| op.is_of(dialect))
}

impl Legalizer<'_> {
    fn piece_types(&mut self, ty: Type) -> Vec<Type> {
        if let Some((inputs, results)) = ty.signature() {
            let [inputs, results] = [inputs, results].map(|types| {
                types
                    .iter()
                    .flat_map(|&ty| self.piece_types(ty))
                    .collect::<Vec<_>>()
            });
            return vec![Type::function(&inputs, &results)];
        }
        let Some(shape) = Shape::of(ty).filter(|shape| shape.is_vector) else {
            return vec![ty];
        };
        let lane = held_as(shape.lane);
        cuts(shape.lanes as usize, self.step(lane))
            .map(|cut| self.rw.type_of(piece_shape(lane, cut.len())))
            .collect()
    }

    fn pieces(&mut self, value: Value) -> Vec<Value> {
        if !self.rw.ir().is_vector(value) {
            return vec![value];
        }
        let split = self.resize_mask(self.split(value), held_as(self.rw.shape(value).lane));
        cuts(split.len(), self.step(split.lane))
            .map(|cut| self.piece(&split, cut))
            .collect()
    }

    fn define(&mut self, old: Value, pieces: &[Value]) {
        if self.rw.ir().is_vector(old) {
            self.splits[old] = Some(self.join(pieces));
        } else {
            self.rw.replace(old, pieces[0]);
        }
    }

    pub(super) fn split_signature(&mut self, function: Op) {
        let Some(old) = self
            .rw
            .ir()
            .attribute(function, "function_type")
            .and_then(Attr::as_type)
        else {
            return;
        };
        let new = self.piece_types(old)[0];
        if new != old {
            self.rw
                .module
                .set_attribute(function, "function_type", Attr::of_type(new));
            ["arg_attrs", "res_attrs"]
                .iter()
                .for_each(|name| self.rw.module.remove_attribute(function, name));
        }
    }

    pub(super) fn split_arguments(&mut self, parent: Op, block: Block) {
        let old = self.rw.ir().arguments(block).to_vec();
        if !forwards(self.rw.ir().op(parent))
            || !old.iter().any(|&argument| self.involves_vectors(argument))
        {
            return;
        }
        self.rw.set_arguments(block, Vec::new());
        for argument in old {
            if !self.involves_vectors(argument) {
                self.rw
                    .module
                    .adopt_argument(block, argument, self.rw.module.value_span(argument));
                continue;
            }
            let types = self.piece_types(self.rw.ir().ty(argument));
            let pieces: Vec<_> = types
                .into_iter()
                .map(|ty| self.rw.add_argument(block, ty))
                .collect();
            self.define(argument, &pieces);
        }
    }

    pub(super) fn involves_vectors(&self, value: Value) -> bool {
        self.rw.ir().is_vector(value) || self.rw.ir().ty(value).signature().is_some()
    }

    pub(super) fn split_operands_and_results(&mut self, op: Op) {
        if !forwards(self.rw.ir().op(op)) {
            return self.keep_whole(op);
        }
        let operands = self.rw.ir().operands(op).to_vec();
        let results = self.rw.results(op);
        let operands: Vec<_> = operands
            .into_iter()
            .map(|operand| self.pieces(operand))
            .collect();
        let types: Vec<_> = results
            .iter()
            .map(|&result| self.piece_types(self.rw.ir().ty(result)))
            .collect();
        let new = self.rw.recreate(op, &operands.concat(), &types.concat());
        self.rw.keep(new);
        for name in OPERAND_COUNTS {
            let counts = self.rw.ir().integers(op, name);
            // Both count the operands at the end of the list.
            let mut rest = operands[operands.len() - counts.iter().sum::<i64>() as usize..].iter();
            let counts: Vec<_> = counts
                .iter()
                .map(|&count| {
                    rest.by_ref()
                        .take(count as usize)
                        .map(|pieces| pieces.len() as i64)
                        .sum()
                })
                .collect();
            if !counts.is_empty() {
                self.rw
                    .module
                    .set_attribute(new, name, Attr::dense_array(Type::I32, &counts));
            }
        }
        let new_results = self.rw.results(new);
        let mut rest = &new_results[..];
        for (result, types) in results.into_iter().zip(types) {
            self.define(result, rest.split_off(..types.len()).unwrap_or_default());
        }
    }

    /// Leaves an op that this pass does not know as it is, for a back end to refuse.
    fn keep_whole(&mut self, op: Op) {
        for (position, operand) in self.rw.ir().operands(op).to_vec().into_iter().enumerate() {
            if self.splits[operand].is_some() {
                let shape = self.rw.shape(operand);
                let sources: Vec<_> = (0..shape.lanes as usize)
                    .map(|lane| Some((self.scalar(operand, lane), 0)))
                    .collect();
                self.rw.module.operands_mut(op)[position] = self.rw.pick_lanes(&sources, shape);
            }
        }
        self.rw.keep(op);
        self.take_apart(&self.rw.results(op));
    }

    pub(super) fn take_apart(&mut self, values: &[Value]) {
        for &value in values {
            if self.rw.ir().is_vector(value) && self.splits[value].is_none() {
                let shape = self.rw.shape(value);
                let lanes: Vec<_> = (0..shape.lanes)
                    .map(|lane| {
                        self.rw
                            .pick_lanes(&[Some((value, lane))], Shape::scalar(shape.lane))
                    })
                    .collect();
                let split = self.of_scalars(&lanes);
                self.splits[value] = Some(split);
            }
        }
    }
}
