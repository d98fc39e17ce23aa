//! Builds the left side of each rule on random operands, applies the rule, and evaluates both.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::{Facts, Rule, Term};
use crate::ir::{Binary, Cast, Ir, Lane, Module, Node, Operator, Rewriter, Shape, Value, fold};
use crate::passes::legalize::operations;
use crate::passes::optimize::{narrow, simplify};
use crate::scalar::{ScalarType, samples};

const ATTEMPTS: usize = 4000;
/// A rule is done when it has applied this often.
const MATCHES: usize = 25;
const EVALUATIONS: usize = 40;
const INTEGERS: [Lane; 4] = [Lane::Int(8), Lane::Int(16), Lane::Int(32), Lane::Int(64)];

#[test]
fn simplifications_keep_values() {
    check(simplify::RULES, false);
}

#[test]
fn fixed_point_forms_keep_the_low_bits() {
    check(narrow::FIXED_POINT, true);
}

#[test]
fn saturating_casts_keep_values() {
    check(operations::SATURATING_CASTS, false);
}

#[test]
fn expansions_keep_values() {
    check(operations::EXPANSIONS, false);
}

/// With `narrows`, the right side gets the low bits of its operands, and gives those of the left.
fn check(rules: &'static [Rule], narrows: bool) {
    let mut rng = Rng::with_seed(1);
    for rule in rules.chunks(1) {
        let outcomes = (0..ATTEMPTS).filter_map(|_| attempt(&mut rng, rule, narrows));
        let matches = outcomes.take(MATCHES).count();
        assert!(matches >= 3, "applies {matches} times: {rule:?}");
    }
}

fn attempt(rng: &mut Rng, rule: &'static [Rule], narrows: bool) -> Option<()> {
    let mut module = Module::new(Span::UNKNOWN);
    let block = module.new_block(&[]);
    let mut rw = Rewriter::new(&mut module);
    rw.open(block);
    let Rule {
        operator, operands, ..
    } = rule[0];
    let pattern = Term::Apply(operator, operands);
    let lane = match is_on_floats(&pattern) {
        true => samples::pick(rng, &[Lane::F32, Lane::F64]),
        false => samples::pick(rng, &INTEGERS),
    };
    let mut sample = Sample {
        shape: samples::pick(rng, &[Shape::scalar(lane), Shape::vector(lane, 4)]),
        rng,
        rw,
        values: [None; _],
        inputs: Vec::new(),
    };
    let root_lane = if narrows { sample.wider(lane)? } else { lane };
    let old = sample.build(&pattern, root_lane)?;
    let Sample {
        rng,
        mut rw,
        shape,
        inputs,
        ..
    } = sample;
    let mut found = Facts::default().find(rule, rw.ir(), rw.ir().def(old), shape)?;
    if narrows {
        let truncate = |value| rw.cast(Cast::Trunc, value, lane);
        let mut truncated = found.values.into_iter().flatten().map(truncate);
        found.values = found
            .values
            .map(|value| value.and_then(|_| truncated.next()));
    }
    let new = found.build(&mut rw, &mut |rw, node, shape| rw.build(node, shape));
    assert_eq!(rw.shape(new), shape, "{rule:?}");
    for _ in 0..EVALUATIONS {
        let random = |&input: &Value| (input, bits(rng, rw.shape(input).lane));
        let given: FxHashMap<_, _> = inputs.iter().map(random).collect();
        if let Some(expected) = evaluate(rw.ir(), old, &given) {
            let actual = evaluate(rw.ir(), new, &given);
            assert_eq!(actual, Some(expected & lane.mask()), "{given:x?}: {rule:?}");
        }
    }
    Some(())
}

fn is_on_floats(term: &Term) -> bool {
    match term {
        Term::Apply(Operator::Binary(Binary::MinNum | Binary::MaxNum), _) => true,
        Term::Apply(Operator::CompareFloats(_), _) => true,
        Term::Apply(_, operands) => operands.iter().any(is_on_floats),
        _ => false,
    }
}

fn bits(rng: &mut Rng, lane: Lane) -> u64 {
    let as_wide = |ty: &ScalarType| ty.is_signed() && ty.bits() == lane.bits();
    let integer = ScalarType::ALL.into_iter().find(as_wide);
    let ty = lane.float_type().or(integer).unwrap_or(ScalarType::Bool);
    samples::value(rng, ty).bits()
}

fn evaluate(ir: Ir, value: Value, given: &FxHashMap<Value, u64>) -> Option<u64> {
    if let Some(bits) = given.get(&value).copied().or(ir.constant(value)) {
        return Some(bits);
    }
    let node = ir.def(value);
    let operands = node.operands();
    let bits = operands.iter().map(|&it| evaluate(ir, it, given));
    let bits: Vec<_> = bits.collect::<Option<_>>()?;
    let from = ir.shape(*operands.last()?).lane;
    fold::lanewise(node.operator()?, from, ir.shape(value).lane, &bits)
}

struct Sample<'a> {
    rng: &'a mut Rng,
    rw: Rewriter<'a>,
    /// Of the rule's result.
    shape: Shape,
    values: [Option<Value>; 4],
    inputs: Vec<Value>,
}

impl Sample<'_> {
    fn wider(&mut self, lane: Lane) -> Option<Lane> {
        Some(samples::pick(self.rng, &INTEGERS)).filter(|other| other.bits() > lane.bits())
    }

    fn build(&mut self, term: &Term, lane: Lane) -> Option<Value> {
        let shape = self.shape.with(lane);
        let (operator, terms) = match *term {
            Term::Number(number) => {
                return Some(self.rw.splat(shape, number(self.shape.lane) as u64));
            }
            Term::Any(slot) | Term::Constant(slot) => {
                let value = match (self.values[slot], term) {
                    (Some(known), _) => known,
                    (_, Term::Any(_)) => self.limited_input(shape),
                    _ => self.rw.splat(shape, bits(self.rng, lane)),
                };
                self.values[slot] = Some(value);
                return Some(value);
            }
            Term::Apply(operator, terms) => (operator, terms),
        };
        let from = match operator {
            Operator::Cast(Cast::ExtS | Cast::ExtU) => {
                Some(samples::pick(self.rng, &INTEGERS)).filter(|it| it.bits() < lane.bits())?
            }
            Operator::Cast(_) => self.wider(lane)?,
            Operator::CompareInts(_) | Operator::CompareFloats(_) => self.shape.lane,
            _ => lane,
        };
        let operands = terms.iter().enumerate().map(|(at, term)| {
            let is_condition = operator == Operator::Select && at == 0;
            self.build(term, if is_condition { Lane::BOOL } else { from })
        });
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        Some(self.rw.build(operator.node(&operands), shape))
    }

    /// An input, mostly clamped so that guards may hold: often to what the result's lane holds.
    fn limited_input(&mut self, shape: Shape) -> Value {
        let ty = self.rw.type_of(shape);
        let mut value = self.rw.module.pending_value(ty);
        self.inputs.push(value);
        let limits = self.shape.lane.int_type(self.rng.bool()).limits();
        let sides = match shape.lane.is_float() {
            true => [(Binary::Greater, 0), (Binary::Lesser, 0)],
            false => [(Binary::MaxS, limits.0), (Binary::MinS, limits.1)],
        };
        for (operator, limit) in sides {
            let limit = match self.rng.u8(..8) {
                0 => continue,
                1..4 if !shape.lane.is_float() => limit as u64,
                _ if shape.lane.is_float() => bits(self.rng, shape.lane),
                _ => self.shape.lane.signed(bits(self.rng, self.shape.lane)) as u64,
            };
            let limit = self.rw.splat(shape, limit);
            value = self.rw.build(Node::Binary(operator, value, limit), shape);
        }
        value
    }
}
