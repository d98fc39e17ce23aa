//! `lower-affine`: spells out affine maps in `arith`, and turns the ops that hold them into those of
//! `scf`, `memref` and `vector`. Transfers by DMA are refused.
//!
//! ```text
//! affine.load %m[%i mod 4]      =>      memref.load %m[%i - floordivsi(%i, 4) * 4]
//! ```

use sylvite_verifier::dialects::affine::{self, map_of};
use sylvite_verifier::dialects::{memref, scf, vector};
use sylvite_verifier::ir::{AffineExpr, AffineMap, AffineOp, AttrKind, DYNAMIC, OpDef, Region};
use sylvite_verifier::stack;

use super::pointers::first_op;
use crate::ir::{
    Binary, IntTest, Lane, Module, Op, Outcome, Rewriter, Shape, Type, Value, rewrite,
    rewrite_inner_first,
};
use crate::passes::Unsupported;

pub(crate) fn run(module: &mut Module) -> Result<(), Unsupported> {
    let find = |module: &Module| first_op(module, |op| op.is_of(&affine::DIALECT)).map(|op| op.id);
    if find(module).is_none() {
        return Ok(());
    }
    rewrite(module, &[module.root().id], lower_plain);
    rewrite_inner_first(module, &[module.root().id], lower_with_regions);
    find(module).map_or(Ok(()), |op| Err(Unsupported::unlowered(module.op(op))))
}

fn lower_plain(rw: &mut Rewriter, op: Op) -> Outcome {
    let operands = rw.ir().operands(op).to_vec();
    let results = match rw.ir().code(op) {
        affine::Apply::CODE | affine::Min::CODE => vec![extreme(rw, op, "map", &operands, MIN)],
        affine::Max::CODE => vec![extreme(rw, op, "map", &operands, MAX)],
        affine::Load::CODE => access(rw, op, memref::Load::DEF, &operands, 1),
        affine::VectorLoad::CODE => access(rw, op, vector::Load::DEF, &operands, 1),
        affine::Store::CODE => access(rw, op, memref::Store::DEF, &operands, 2),
        affine::VectorStore::CODE => access(rw, op, vector::Store::DEF, &operands, 2),
        affine::Prefetch::CODE => Vec::new(),
        affine::DelinearizeIndex::CODE => digits(rw, op, operands[0]),
        affine::LinearizeIndex::CODE => vec![number(rw, op)],
        _ => return Outcome::Keep,
    };
    rw.replace_results(op, &results);
    Outcome::Erase
}

fn lower_with_regions(rw: &mut Rewriter, op: Op) {
    let results = match rw.ir().code(op) {
        affine::For::CODE => Some(for_loop(rw, op)),
        affine::If::CODE => Some(branch(rw, op)),
        affine::Parallel::CODE => parallel(rw, op),
        _ => None,
    };
    match results {
        Some(results) => rw.replace_results(op, &results),
        None => rw.keep(op),
    }
}

const MIN: Binary = Binary::MinS;
const MAX: Binary = Binary::MaxS;

/// `inputs` are the dimensions and then the symbols.
fn evaluate(rw: &mut Rewriter, expr: &AffineExpr, dimensions: usize, inputs: &[Value]) -> Value {
    let (operator, sides) = match expr {
        AffineExpr::Constant(value) => return rw.index(*value),
        AffineExpr::Dimension(at) => return inputs[*at],
        AffineExpr::Symbol(at) => return inputs[dimensions + at],
        AffineExpr::Binary(operator, left, right) => (operator, [left, right]),
    };
    let [left, right] = sides.map(|side| stack::grow(|| evaluate(rw, side, dimensions, inputs)));
    match operator {
        AffineOp::Add => rw.binary(Binary::Add, left, right),
        AffineOp::Multiply => rw.binary(Binary::Mul, left, right),
        AffineOp::FloorDivide => rw.binary(Binary::FloorDiv, left, right),
        AffineOp::CeilDivide => rw.binary(Binary::CeilDivS, left, right),
        AffineOp::Modulo => divide(rw, left, right).1,
    }
}

/// The quotient, rounded down, and what it leaves.
fn divide(rw: &mut Rewriter, dividend: Value, divisor: Value) -> (Value, Value) {
    let quotient = rw.binary(Binary::FloorDiv, dividend, divisor);
    let whole = rw.binary(Binary::Mul, quotient, divisor);
    (quotient, rw.binary(Binary::Sub, dividend, whole))
}

fn apply(rw: &mut Rewriter, map: &AffineMap, inputs: &[Value]) -> Vec<Value> {
    (map.results.iter())
        .map(|result| evaluate(rw, result, map.dimensions, inputs))
        .collect()
}

fn fold(rw: &mut Rewriter, values: &[Value], operator: Binary) -> Value {
    let folded = (values.iter().copied()).reduce(|left, right| rw.binary(operator, left, right));
    folded.unwrap_or_else(|| rw.index(0))
}

/// The least or the greatest result of one of the op's maps.
fn extreme(rw: &mut Rewriter, op: Op, name: &str, inputs: &[Value], operator: Binary) -> Value {
    let map = map_of(rw.ir().op(op), name).clone();
    let results = apply(rw, &map, inputs);
    fold(rw, &results, operator)
}

/// Appends an op with the result types of `old`.
fn like(
    rw: &mut Rewriter,
    old: Op,
    def: &'static OpDef,
    operands: &[Value],
    regions: &[Region],
) -> Vec<Value> {
    let types = rw.ir().op(old).result_types();
    let new = rw.op(def).operands(operands).results(&types);
    let new = (regions.iter()).fold(new, |new, &region| new.region(region));
    let new = new.finish();
    rw.results(new).to_vec()
}

/// The operands before `first_index` are the memref, and a value to store.
fn access(
    rw: &mut Rewriter,
    op: Op,
    def: &'static OpDef,
    operands: &[Value],
    first_index: usize,
) -> Vec<Value> {
    let (kept, inputs) = operands.split_at(first_index);
    let map = map_of(rw.ir().op(op), "map").clone();
    let indices = apply(rw, &map, inputs);
    like(rw, op, def, &[kept, &indices].concat(), &[])
}

/// The op's regions, in each of which `end` has been built for the `affine.yield` and its operands.
fn regions(rw: &mut Rewriter, op: Op, end: impl Fn(&mut Rewriter, &[Value])) -> Vec<Region> {
    for block in rw.ir().blocks(op) {
        let yielded = rw.ir().operands(rw.ir().terminator(block)).to_vec();
        let mut ops = rw.open(block);
        ops.pop();
        ops.into_iter().for_each(|op| rw.keep(op));
        end(rw, &yielded);
        rw.close(block);
    }
    rw.ir().op(op).regions().to_vec()
}

fn plain_yield(rw: &mut Rewriter, values: &[Value]) {
    rw.op(scf::Yield::DEF).operands(values).finish();
}

fn for_loop(rw: &mut Rewriter, op: Op) -> Vec<Value> {
    let [lower, upper, inits] =
        ["lowerBoundOperands", "upperBoundOperands", "inits"].map(|name| rw.ir().field(op, name));
    let bounds = [
        extreme(rw, op, "lowerBoundMap", &lower, MAX),
        extreme(rw, op, "upperBoundMap", &upper, MIN),
        rw.index(rw.ir().integer(op, "step").unwrap_or(1)),
    ];
    let (operands, regions) = ([&bounds[..], &inits].concat(), regions(rw, op, plain_yield));
    like(rw, op, scf::For::DEF, &operands, &regions)
}

fn branch(rw: &mut Rewriter, op: Op) -> Vec<Value> {
    let inputs = rw.ir().operands(op).to_vec();
    let set = rw.ir().attribute(op, "condition").cloned();
    let mut holds = rw.splat(Shape::scalar(Lane::BOOL), 1);
    if let Some(AttrKind::IntegerSet {
        dimensions,
        constraints,
        ..
    }) = set.as_ref().map(|set| set.kind())
    {
        for (expr, is_equality) in constraints {
            let value = evaluate(rw, expr, *dimensions, &inputs);
            let test = if *is_equality {
                IntTest::Eq
            } else {
                IntTest::Sge
            };
            let is_met = rw.compare_with(test, value, 0);
            holds = rw.binary(Binary::And, holds, is_met);
        }
    }
    let regions = regions(rw, op, plain_yield);
    like(rw, op, scf::If::DEF, &[holds], &regions)
}

/// None if some result is not a reduction of numbers.
fn parallel(rw: &mut Rewriter, op: Op) -> Option<Vec<Value>> {
    let view = affine::Parallel::cast(rw.ir().op(op))?;
    let reductions: Vec<_> = (view.kinds().zip(view.result_types()))
        .map(|(kind, ty)| Some((Binary::of_atomic_kind(kind)?, Shape::of(ty)?)))
        .collect::<Option<_>>()?;
    let mut steps = vector::integers(view.steps());
    let sides = [0, 1].map(|side| {
        let (map, inputs) = view.bounds(side);
        (
            map.clone(),
            inputs.to_vec(),
            view.groups(side).collect::<Vec<_>>(),
        )
    });
    let mut operands = Vec::new();
    for ((map, inputs, groups), operator) in sides.into_iter().zip([MAX, MIN]) {
        let results = apply(rw, &map, &inputs);
        operands.push(Vec::from_iter(
            groups
                .into_iter()
                .map(|group| fold(rw, &results[group], operator)),
        ));
    }
    // With no counter it runs once, which `scf.parallel` cannot say.
    if steps.is_empty() {
        rw.add_argument(rw.ir().body(op), Type::INDEX);
        operands = vec![vec![rw.index(0)], vec![rw.index(1)]];
        steps.push(1);
    }
    operands.push(steps.into_iter().map(|step| rw.index(step)).collect());
    let neutral = |&(operator, shape): &(Binary, Shape)| match operator {
        Binary::FAdd => rw.splat(shape, 0),
        _ => rw.splat(shape, operator.neutral_bits(shape.lane)),
    };
    operands.push(reductions.iter().map(neutral).collect());
    let body = regions(rw, op, |rw, values| reduce(rw, values, &reductions))[0];
    let types = rw.ir().op(op).result_types();
    let new = (operands.iter()).fold(rw.op(scf::Parallel::DEF), |new, group| new.operands(group));
    let new = new.results(&types).region(body).finish();
    Some(rw.results(new).to_vec())
}

fn reduce(rw: &mut Rewriter, values: &[Value], reductions: &[(Binary, Shape)]) {
    let mut regions = Vec::new();
    for (&value, &(operator, _)) in values.iter().zip(reductions) {
        let block = rw.module.new_block(&[rw.ir().ty(value); 2]);
        let sides = rw.ir().arguments(block).to_vec();
        rw.open(block);
        let combined = rw.binary(operator, sides[0], sides[1]);
        rw.op(scf::ReduceReturn::DEF).operands(&[combined]).finish();
        rw.close(block);
        regions.push(rw.module.new_region(&[block]));
    }
    let new = rw.op(scf::Reduce::DEF).operands(values);
    (regions.into_iter())
        .fold(new, |new, region| new.region(region))
        .finish();
}

/// The radix of each digit but the first, which has no limit.
fn radices(rw: &mut Rewriter, op: Op, digits: usize) -> Vec<Value> {
    let mut open = rw.ir().field(op, "dynamic_basis").into_iter();
    let written = rw.ir().integers(op, "static_basis").to_vec().into_iter();
    let mut all: Vec<_> = written
        .filter_map(|radix| {
            if radix == DYNAMIC {
                open.next()
            } else {
                Some(rw.index(radix))
            }
        })
        .collect();
    all.split_off((all.len() + 1).saturating_sub(digits).min(all.len()))
}

fn digits(rw: &mut Rewriter, op: Op, mut rest: Value) -> Vec<Value> {
    let mut digits = Vec::new();
    for radix in radices(rw, op, rw.results(op).len()).into_iter().rev() {
        let digit;
        (rest, digit) = divide(rw, rest, radix);
        digits.push(digit);
    }
    [rest].into_iter().chain(digits.into_iter().rev()).collect()
}

fn number(rw: &mut Rewriter, op: Op) -> Value {
    let digits = rw.ir().field(op, "multi_index");
    let Some((&first, others)) = digits.split_first() else {
        return rw.index(0);
    };
    let radices = radices(rw, op, digits.len());
    others
        .iter()
        .zip(radices)
        .fold(first, |high, (&digit, radix)| {
            let scaled = rw.binary(Binary::Mul, high, radix);
            rw.binary(Binary::Add, scaled, digit)
        })
}
