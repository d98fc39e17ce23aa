//! Holds the simplifier, the ranges and the intervals against evaluation, on random expressions.

use fastrand::Rng;

use super::{Algebra, Expr, Interval, Intervals, MachineOp, Op, Range, Type, Var};
use crate::pipeline::BinaryOp::{self, *};
use crate::pipeline::{MathFn, Scalar, ScalarType, UnaryOp};
use crate::scalar::fold;

const INDEX_OPS: &[BinaryOp] = &[
    Add, Add, Subtract, Subtract, Multiply, Divide, Remainder, Min, Min, Max, Max,
];
const FLOAT_OPS: &[BinaryOp] = &[Add, Subtract, Multiply, Divide, Min, Max];
const BIT_OPS: &[BinaryOp] = &[
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    SaturatingAdd,
    SaturatingSubtract,
];
const COMPARISONS: &[BinaryOp] = &[Less, LessOrEqual, Equal, NotEqual];
const POINTS: usize = 12;
const VARIABLES: usize = 3;

/// A simplified expression, and what the unsimplified one gives at each point.
#[derive(Clone)]
struct Sample {
    expr: Expr,
    values: Vec<Scalar>,
}

struct World {
    rng: Rng,
    algebra: Algebra,
    variables: Vec<(Var, Vec<i64>)>,
}

fn word(value: i128) -> Scalar {
    Scalar::integer(ScalarType::I64, value)
}

impl World {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut algebra = Algebra::new(false);
        let variables = (0..VARIABLES).map(|_| {
            let least = rng.i64(-20..=8);
            let greatest = least + rng.i64(0..40);
            let var = algebra.new_local(
                "v",
                Type::Index,
                Range::Integer(least.into(), greatest.into()),
            );
            (
                var,
                (0..POINTS).map(|_| rng.i64(least..=greatest)).collect(),
            )
        });
        Self {
            variables: variables.collect(),
            rng,
            algebra,
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn combine(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[&Sample],
        apply: impl Fn(&[Scalar]) -> Scalar,
    ) -> Sample {
        let exprs: Vec<_> = operands.iter().map(|operand| operand.expr).collect();
        let at = |point: usize| {
            apply(
                &operands
                    .iter()
                    .map(|operand| operand.values[point])
                    .collect::<Vec<_>>(),
            )
        };
        Sample {
            expr: self.algebra.make(op, ty, &exprs),
            values: (0..POINTS).map(at).collect(),
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, depth: u32) -> Sample {
        let right_depth = if matches!(op, Multiply | Divide | Remainder) && self.rng.u8(..4) > 0 {
            0
        } else {
            depth
        };
        let a = self.sample(ty, depth);
        let b = if right_depth == 0 {
            self.literal(ty)
        } else {
            self.sample(ty, depth)
        };
        self.apply(op, &a, &b)
    }

    fn apply(&mut self, op: BinaryOp, a: &Sample, b: &Sample) -> Sample {
        self.combine(Op::Binary(op), self.algebra.ty(a.expr), &[a, b], |values| {
            fold::binary(op, values[0], values[1])
        })
    }

    fn cast(&mut self, ty: Type, from: &Sample) -> Sample {
        self.combine(Op::Cast, ty, &[from], |values| {
            fold::cast(ty.scalar(), values[0])
        })
    }

    fn literal(&mut self, ty: Type) -> Sample {
        let small = self.rng.i128(-3..=8);
        let value = match ty {
            Type::Index => {
                return Sample {
                    expr: self.algebra.integer(ty, small),
                    values: vec![word(small); POINTS],
                };
            }
            Type::Value(ty) if ty.is_float() => Scalar::float(
                ty,
                self.pick(&[small as f64, 0.3, -0.0, 3e9, -1e30, f64::NAN, f64::INFINITY]),
            ),
            Type::Value(ty) => Scalar::integer(
                ty,
                self.pick(&[small, small, small, ty.limits().0, ty.limits().1]),
            ),
        };
        Sample {
            expr: self.algebra.constant(value),
            values: vec![value; POINTS],
        }
    }

    fn sample(&mut self, ty: Type, depth: u32) -> Sample {
        let Some(depth) = depth.checked_sub(1) else {
            let (var, values) = self.variables[self.rng.usize(..VARIABLES)].clone();
            let index = Sample {
                expr: self.algebra.variable(var),
                values: values.into_iter().map(|v| word(v.into())).collect(),
            };
            let coordinate = self.cast(super::I32, &index);
            return self.cast(ty, &coordinate);
        };
        match self.rng.u8(..10) {
            0 => self.literal(ty),
            1 => {
                let comparison = self.pick(COMPARISONS);
                let [condition, a, b] = [
                    self.binary(comparison, ty, depth),
                    self.sample(ty, depth),
                    self.sample(ty, depth),
                ];
                self.combine(Op::Select, ty, &[&condition, &a, &b], |values| {
                    values[if values[0].bits() == 1 { 1 } else { 2 }]
                })
            }
            2 => {
                let op = self.pick(&[UnaryOp::Abs, UnaryOp::Negate]);
                let a = self.sample(ty, depth);
                self.combine(Op::Unary(op), ty, &[&a], |values| {
                    fold::unary(op, values[0])
                })
            }
            3 | 4 if ty != Type::Index => {
                let other = Type::Value(self.pick(&ScalarType::ALL[1..12]));
                let from = self.sample(other, depth);
                self.cast(ty, &from)
            }
            3 => {
                // A dividend beside its own quotient or remainder.
                let a = self.sample(ty, depth);
                let op = self.pick(&[Divide, Remainder]);
                let [divisor, factor] = [(); 2].map(|()| self.literal(ty));
                let factor = if self.rng.bool() { &divisor } else { &factor };
                let part = self.apply(op, &a, &divisor);
                let part = if self.rng.bool() {
                    self.apply(Multiply, &part, factor)
                } else {
                    part
                };
                let op = self.pick(&[Add, Subtract]);
                self.apply(op, &a, &part)
            }
            5 if ty.is_float() => {
                let function = self.pick(&[MathFn::Floor, MathFn::Round, MathFn::Sqrt]);
                let a = self.sample(ty, depth);
                self.combine(Op::Math(function), ty, &[&a], |values| {
                    fold::math(function, &values[..1])
                })
            }
            choice => {
                let is_bitwise = choice == 5 && ty != Type::Index;
                let op = self.pick(if ty.is_float() {
                    FLOAT_OPS
                } else if is_bitwise {
                    BIT_OPS
                } else {
                    INDEX_OPS
                });
                self.binary(op, ty, depth)
            }
        }
    }

    /// With `on_machine`, through the spelling that is emitted.
    fn evaluate(&mut self, expr: Expr, point: usize, on_machine: bool) -> Scalar {
        if let Some(spelled) = on_machine
            .then(|| self.algebra.spell_for_machine(expr))
            .flatten()
        {
            return self.evaluate(spelled, point, on_machine);
        }
        let node = self.algebra[expr].clone();
        let values: Vec<_> = node
            .operands
            .iter()
            .map(|&operand| self.evaluate(operand, point, on_machine))
            .collect();
        let boolean = |value: bool| Scalar::integer(ScalarType::Bool, value.into());
        match node.op {
            Op::Sum {
                coefficients,
                constant,
            } => {
                let terms = values
                    .iter()
                    .zip(coefficients)
                    .map(|(value, coefficient)| value.as_integer() * i128::from(coefficient));
                word(terms.sum::<i128>() + i128::from(constant))
            }
            Op::Constant(value) => value,
            Op::Variable(var) => word(
                self.variables
                    .iter()
                    .find(|known| known.0 == var)
                    .unwrap()
                    .1[point]
                    .into(),
            ),
            Op::Unary(op) => fold::unary(op, values[0]),
            Op::Binary(op) => fold::binary(op, values[0], values[1]),
            Op::NotNegative => boolean(values[0].as_integer() >= 0),
            Op::IsZero => boolean(values[0].as_integer() == 0),
            Op::Select => values[if values[0].bits() == 1 { 1 } else { 2 }],
            Op::Cast => fold::cast(node.ty.scalar(), values[0]),
            Op::Math(function) => fold::math(function, &values[..1]),
            Op::Machine(op) => machine(op, node.ty.scalar(), &values),
            op => panic!("{op:?} is never generated"),
        }
    }
}

/// Panics where a machine would trap, or give an undefined result.
fn machine(op: MachineOp, ty: ScalarType, values: &[Scalar]) -> Scalar {
    let integer = |at: usize| values[at].as_integer();
    let exact = match op {
        MachineOp::UnsignedQuotient => (values[0].bits() / values[1].bits()).into(),
        MachineOp::TruncatedQuotient => integer(0) / integer(1),
        MachineOp::FlooredQuotient => integer(0).div_euclid(integer(1)),
        MachineOp::LowBits => integer(0) & integer(1),
        MachineOp::ShiftLeft | MachineOp::ShiftRight => {
            assert!((0..ty.bits().into()).contains(&integer(1)));
            return Scalar::integer(
                ty,
                if op == MachineOp::ShiftLeft {
                    integer(0) << integer(1)
                } else {
                    integer(0) >> integer(1)
                },
            );
        }
        MachineOp::FloatToInteger => {
            assert!(!values[0].as_float().is_nan());
            values[0].as_float() as i128
        }
    };
    assert!(
        Range::Integer(exact, exact).fits(ty),
        "{op:?} of {values:?} overflows"
    );
    Scalar::integer(ty, exact)
}

fn are_same(a: Scalar, b: Scalar) -> bool {
    a == b || (a.ty().is_float() && a.as_float().is_nan() && b.as_float().is_nan())
}

fn holds(range: Range, value: Scalar) -> bool {
    match range {
        Range::Integer(least, greatest) => (least..=greatest).contains(&value.as_integer()),
        Range::Float { may_be_nan, .. } if value.as_float().is_nan() => may_be_nan,
        Range::Float {
            least, greatest, ..
        } => (least..=greatest).contains(&value.as_float()),
    }
}

fn random_sample(seed: u64) -> (World, Sample) {
    let mut world = World::new(seed);
    let ty = if seed.is_multiple_of(2) {
        Type::Index
    } else {
        Type::Value(world.pick(&ScalarType::ALL[1..12]))
    };
    let sample = world.sample(ty, 3);
    (world, sample)
}

#[test]
fn simplified_and_spelled_expressions_keep_their_values_and_ranges() {
    for seed in 0..12_000 {
        let (mut world, sample) = random_sample(seed);
        let mut range = world.algebra.range(sample.expr);
        if world.algebra.ty(sample.expr) == Type::Index {
            range = Range::Integer(
                world.algebra.least(sample.expr),
                world.algebra.greatest(sample.expr),
            );
        }
        for (point, &expected) in sample.values.iter().enumerate() {
            for on_machine in [false, point == 0] {
                let actual = world.evaluate(sample.expr, point, on_machine);
                assert!(
                    are_same(actual, expected),
                    "seed {seed}: {actual}, not {expected}"
                );
            }
            assert!(
                holds(range, expected),
                "seed {seed}: {expected} is outside {range:?}"
            );
        }
    }
}

#[test]
fn intervals_hold_every_value_and_shrink_with_their_variables() {
    let mut bounded = 0;
    for seed in 0..12_000 {
        let (mut world, mut sample) = random_sample(seed);
        if world.algebra.ty(sample.expr) != Type::Index {
            let coordinate = world.cast(super::I32, &sample);
            sample = world.cast(Type::Index, &coordinate);
        }
        // The first variable ranges over all its values, and then over only the first two.
        let (var, values) = world.variables[0].clone();
        let [wide, narrow] = [&values[..], &values[..2]].map(|values| {
            let [first, last] = [values.iter().min(), values.iter().max()]
                .map(|end| world.algebra.index(*end.unwrap()));
            let mut intervals = Intervals::default();
            intervals.set(var, Interval { first, last });
            let (first, last) = intervals.limits(&mut world.algebra, sample.expr);
            Some(Interval {
                first: first?,
                last: last?,
            })
        });
        let (Some(wide), Some(narrow)) = (wide, narrow) else {
            continue;
        };
        bounded += 1;
        for point in 0..2 {
            let [a, b, c, d] = [wide.first, narrow.first, narrow.last, wide.last]
                .map(|end| world.evaluate(end, point, false).as_integer());
            let nested = [a, b, sample.values[point].as_integer(), c, d];
            assert!(nested.is_sorted(), "seed {seed}: {nested:?}");
        }
    }
    assert!(bounded > 8_000, "only {bounded} expressions had bounds");
}

#[test]
fn a_guarded_tail_has_a_constant_limit() {
    let mut algebra = Algebra::new(false);
    let [start, last] = ["start", "last"].map(|name| {
        let var = algebra.new_local(name, Type::Index, Range::Integer(0, 1 << 30));
        algebra.variable(var)
    });
    let end = algebra.offset(start, 7);
    let end = algebra.min(end, last);
    let halves = Interval {
        first: algebra.divide_by(start, 2),
        last: algebra.divide_by(end, 2),
    };
    let sizes = [
        Interval {
            first: start,
            last: end,
        },
        halves,
    ]
    .map(|interval| algebra.size(interval));
    assert_eq!(sizes.map(|size| algebra.greatest(size)), [8, 5]);
}
