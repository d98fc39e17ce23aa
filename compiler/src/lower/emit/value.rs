//! Expressions, as scalars or as vectors.

use sylvite_verifier::dialects::{arith, memref, vector};
use sylvite_verifier::ir::{self, Attr, Value};
use sylvite_verifier::stack::grow;

use super::{Emitter, Key, scalar_type};
use crate::lower::algebra::{Expr, I32, Interval, Linear, Op, Rewrite, Substitution, Type, Var};
use crate::lower::inline::Demand;
use crate::lower::remarks::Slow;
use crate::pipeline::ExternId;

impl Emitter<'_> {
    /// An expression that is the same in every lane.
    pub(super) fn scalar(&mut self, expr: Expr) -> Value {
        self.once((expr, 0), |emitter| emitter.compute(expr, false))
    }

    pub(super) fn vector(&mut self, expr: Expr) -> Value {
        self.once((expr, self.lanes), |emitter| {
            if emitter.varies(expr) {
                emitter.compute(expr, true)
            } else {
                emitter.broadcast(expr)
            }
        })
    }

    pub(super) fn value(&mut self, expr: Expr, is_vector: bool) -> Value {
        if is_vector {
            self.vector(expr)
        } else {
            self.scalar(expr)
        }
    }

    /// The value of `expr` in one lane.
    pub(super) fn lane(&mut self, expr: Expr, lane: i64) -> Value {
        if !self.varies(expr) {
            return self.scalar(expr);
        }
        let all = self.vector(expr);
        let one = self.extract(all, lane);
        if self.algebra.ty(expr) == Type::Index {
            self.here()
                .value(arith::IndexCast::DEF, &[one], ir::Type::INDEX)
        } else {
            one
        }
    }

    pub(super) fn extract(&mut self, vector: Value, lane: i64) -> Value {
        let element = self.module.ty(vector).element();
        self.here()
            .op(vector::Extract::DEF)
            .operands(&[vector])
            .set("static_position", Attr::dense_array(ir::Type::I64, &[lane]))
            .value(element)
    }

    /// In a kernel, gives the next ops the span of the expression that a language may refuse.
    pub(super) fn point_at(&mut self, demand: Option<Demand>) {
        let demand = demand.filter(|_| self.is_in_kernel);
        if let Some(&at) = demand.and_then(|demand| self.demands.get(&(self.definition, demand))) {
            self.span = at;
        }
    }

    fn once(&mut self, key: Key, emit: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&known) = self.emitted.get(&key) {
            return known;
        }
        let outer = self.span;
        self.point_at(Demand::of(&self.algebra[key.0]));
        let value = grow(|| emit(self));
        self.span = outer;
        let place = self.place(key.0);
        self.emitted.insert(key, value);
        self.scopes[place].keys.push(key);
        if self.algebra.is_pinned(key.0) {
            self.pinned.push(key);
        }
        value
    }

    fn broadcast(&mut self, expr: Expr) -> Value {
        let ty = self.ir_type(self.algebra.ty(expr), true);
        let place = self.place(expr);
        let bits = self
            .algebra
            .as_constant(expr)
            .map(|value| value.bits() as i64)
            .or(self.algebra.as_index(expr));
        if let Some(bits) = bits {
            return self.at(place).constant(Attr::dense(ty, &[bits]));
        }
        let mut one = self.scalar(expr);
        if self.algebra.ty(expr) == Type::Index {
            one = self
                .at(place)
                .value(arith::IndexCast::DEF, &[one], ir::Type::I32);
        }
        self.at(place).value(vector::Broadcast::DEF, &[one], ty)
    }

    /// The value in each lane of an index that depends on nothing but the lane.
    pub(super) fn lane_constants(&mut self, expr: Expr) -> Option<Vec<i64>> {
        if self.algebra.is_pinned(expr)
            || !self.algebra.free(expr).iter().all(|&var| self.is_lane(var))
        {
            return None;
        }
        if let Some(constants) = self.linear_in_lanes(expr) {
            return Some(constants);
        }
        let lanes = self.lane_sets[self.lanes].clone();
        let constant_at = |mut lane: i64| {
            let mut substitution = Substitution::default();
            for &(counter, length) in lanes.iter().rev() {
                let counter = self.algebra.variable(counter);
                let value = self.algebra.index(lane % length);
                substitution.replace(self.algebra, counter, value);
                lane /= length;
            }
            let value = substitution.apply(self.algebra, expr);
            self.algebra.as_index(value)
        };
        (0..lanes.iter().map(|lane| lane.1).product())
            .map(constant_at)
            .collect()
    }

    /// The usual case of [`Self::lane_constants`], which needs no substitution.
    fn linear_in_lanes(&self, expr: Expr) -> Option<Vec<i64>> {
        let sum = self.algebra.linear(expr);
        let is_counter =
            |atom| matches!(self.algebra[atom].op, Op::Variable(var) if self.is_lane(var));
        if !sum.terms.iter().all(|term| is_counter(term.0)) {
            return None;
        }
        let mut constants = vec![sum.constant];
        for &(counter, length) in &self.lane_sets[self.lanes] {
            let term = sum
                .terms
                .iter()
                .find(|term| self.algebra[term.0].op == Op::Variable(counter));
            let step = term.map_or(0, |term| term.1);
            let along = |start: i64| {
                (0..length).map(move |lane| start.wrapping_add(lane.wrapping_mul(step)))
            };
            constants = constants.into_iter().flat_map(along).collect();
        }
        Some(constants)
    }

    fn compute(&mut self, expr: Expr, is_vector: bool) -> Value {
        let node = self.algebra[expr].clone();
        let ty = self.ir_type(node.ty, is_vector);
        let place = self.place(expr);
        if is_vector
            && node.ty == Type::Index
            && let Some(constants) = self.lane_constants(expr)
        {
            return self.at(place).constant(Attr::dense(ty, &constants));
        }
        if let Some(spelled) = self.algebra.spell_for_machine(expr) {
            return self.value(spelled, is_vector);
        }
        match node.op {
            Op::Constant(value) => self.at(place).constant(Attr::from_bits(ty, value.bits())),
            Op::Sum { constant, .. } if node.operands.is_empty() => {
                self.at(place).integer(ty, constant)
            }
            Op::Sum { .. } => self.sum(expr, is_vector),
            Op::Variable(var) => self.variables[&var].0,
            Op::Load(memory) => self.load(memory, node.operands[0], is_vector),
            Op::Address(memory) => {
                let buffer = self.buffers[&memory];
                self.here()
                    .value(memref::ExtractAlignedPointerAsIndex::DEF, &[buffer], ty)
            }
            Op::Call(function) => self.extern_call(function, &node.operands, is_vector),
            Op::Select if let Some(value) = self.lazy_select(expr, is_vector) => value,
            Op::Strict => self.value(node.operands[0], is_vector),
            Op::Print(template) => self.print(&template, &node.operands, is_vector),
            Op::Shortcut => self.shortcut(&node.operands, is_vector),
            Op::Require(check) => self.require(check, &node.operands, is_vector),
            Op::Fold {
                counter,
                accumulators,
            } => self.fold(counter, &accumulators, &node.operands, is_vector),
            Op::Result(at) => {
                let first = self.value(node.operands[0], is_vector);
                self.fold_results[&first][at]
            }
            _ => self.operation(expr, is_vector),
        }
    }

    /// Peels off what is added last: the constant, where a back end can fold it into an address,
    /// and else the term that changes fastest. The rest is hoisted as far as it goes.
    fn sum(&mut self, expr: Expr, is_vector: bool) -> Value {
        let whole = self.algebra.linear(expr);
        let last = if is_vector {
            let (uniform, varying) = whole.partition(|atom| !self.varies(atom));
            let uniform = Linear {
                constant: whole.constant,
                ..uniform
            };
            let is_mixed = !uniform.terms.is_empty() || uniform.constant != 0;
            if is_mixed {
                uniform
            } else {
                self.fastest_term(&varying)
            }
        } else if whole.constant != 0 {
            Linear::constant(whole.constant)
        } else {
            self.fastest_term(&whole)
        };
        let mut rest = whole;
        rest.add_scaled(&last, -1);
        let (def, left, right) = match last.terms[..] {
            [(atom, factor)] if rest.terms.is_empty() => {
                (arith::MulI::DEF, atom, self.algebra.index(factor))
            }
            [(_, ..0)] if last.constant == 0 => (
                arith::SubI::DEF,
                self.algebra.sum(&rest),
                self.algebra.sum(&last.scaled(-1)),
            ),
            _ => (
                arith::AddI::DEF,
                self.algebra.sum(&rest),
                self.algebra.sum(&last),
            ),
        };
        let operands = [left, right].map(|operand| self.value(operand, is_vector));
        let ty = self.ir_type(Type::Index, is_vector);
        let place = self.place(expr);
        self.at(place).value(def, &operands, ty)
    }

    fn fastest_term(&self, sum: &Linear) -> Linear {
        let term = sum
            .terms
            .iter()
            .max_by_key(|&&(atom, coefficient)| (self.home(atom), coefficient < 0));
        Linear {
            terms: term.into_iter().copied().collect(),
            constant: 0,
        }
    }

    /// C passes narrow integers as `int`.
    pub(super) fn promoted(&mut self, argument: Expr) -> Expr {
        let ty = self.algebra.ty(argument);
        if !ty.is_float() && ty.scalar().bits() < 32 {
            self.algebra.cast(I32, argument)
        } else {
            argument
        }
    }

    fn extern_call(&mut self, function: ExternId, operands: &[Expr], is_vector: bool) -> Value {
        if is_vector {
            self.slow.note(Slow::Call(function));
        }
        let is_wanted = operands[0];
        let function = &self.pipeline[function];
        let arguments: Vec<_> = operands[1..]
            .iter()
            .map(|&argument| self.promoted(argument))
            .collect();
        let result = scalar_type(function.result);
        let lanes = 0..if is_vector { self.lane_count() } else { 1 };
        let call_in = |lane| {
            let values: Vec<_> = arguments
                .iter()
                .map(|&argument| self.lane(argument, lane))
                .collect();
            let call = |emitter: &mut Self| {
                emitter
                    .call(&function.name.text, &values, &[result])
                    .expect("it has a result")
            };
            if self.algebra.as_bool(is_wanted) == Some(true) {
                return call(self);
            }
            let condition = self.lane(is_wanted, lane);
            let nothing = self.algebra.integer(Type::Value(function.result), 0);
            let nothing = self.scalar(nothing);
            self.value_when(condition, call, nothing)
        };
        let results: Vec<_> = lanes.map(call_in).collect();
        let ty = if is_vector {
            self.vector_of(result)
        } else {
            return results[0];
        };
        self.here().value(vector::FromElements::DEF, &results, ty)
    }

    fn shortcut(&mut self, operands: &[Expr], is_vector: bool) -> Value {
        let &[is_wrong, exact, quick] = operands else {
            unreachable!("a shortcut has three operands")
        };
        // A device has the exact form as one instruction.
        if self.is_in_kernel {
            return self.value(exact, is_vector);
        }
        let quick = self.value(quick, is_vector);
        let is_wrong = self.any_lane(is_wrong);
        self.value_when(is_wrong, |emitter| emitter.value(exact, is_vector), quick)
    }

    fn require(&mut self, check: usize, operands: &[Expr], is_vector: bool) -> Value {
        let fails = self.algebra.not(operands[0]);
        let words: Vec<_> = operands[2..]
            .iter()
            .map(|&shown| self.algebra.bits_as_word(shown))
            .collect();
        let lanes = if self.varies(fails) {
            self.lane_count()
        } else {
            1
        };
        let fail_in = |emitter: &mut Self, lane| {
            let words: Vec<_> = words.iter().map(|&word| emitter.lane(word, lane)).collect();
            emitter.fail(check, &words);
        };
        let any_fails = self.any_lane(fails);
        self.when(any_fails, |emitter| {
            // Only the first failure is recorded, so the last lane needs no test of its own.
            for lane in 0..lanes - 1 {
                let condition = emitter.lane(fails, lane);
                emitter.when(condition, |emitter| fail_in(emitter, lane));
            }
            fail_in(emitter, lanes - 1);
        });
        self.value(operands[1], is_vector)
    }

    fn fold(
        &mut self,
        counter: Var,
        accumulators: &[Var],
        operands: &[Expr],
        is_vector: bool,
    ) -> Value {
        let (initial, next) = operands[2..].split_at(accumulators.len());
        let range = Interval {
            first: operands[0],
            last: operands[1],
        };
        let bounds = self.loop_bounds(range);
        let initial: Vec<_> = initial
            .iter()
            .map(|&value| self.value(value, is_vector))
            .collect();
        let results = self.carrying_loop(counter, bounds, &initial, |emitter, carried| {
            for (&var, &value) in accumulators.iter().zip(carried) {
                emitter.bind(var, value);
            }
            next.iter()
                .map(|&value| emitter.value(value, is_vector))
                .collect()
        });
        self.fold_results.entry(results[0]).or_insert(results)[0]
    }
}
