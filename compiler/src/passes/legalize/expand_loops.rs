//! `expand-loops`: turns `scf.parallel` and `scf.forall` into nests of `scf.for`, which is one of
//! the orders that they allow. Afterwards only those on tensors are left.
//!
//! ```text
//! %s = parallel (%i, %j) init (%z) {           %s = for %i (%a = %z) {
//!   reduce(%v) { %l + %r }               =>      yield for %j (%b = %a) { yield %b + %v }
//! }                                            }
//! ```

use sylvite_verifier::dialects::scf;
use sylvite_verifier::ir::DYNAMIC;
use sylvite_verifier::stack;

use crate::ir::{Block, Module, Op, Rewriter, Type, Value, Values, rewrite_inner_first};

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite_inner_first(module, functions, place);
}

fn place(rw: &mut Rewriter, op: Op) {
    let Some((bounds, inits)) = bounds_and_inits(rw, op) else {
        return rw.keep(op);
    };
    let results = nest(rw, rw.ir().body(op), &bounds, &inits);
    rw.replace_results(op, &results);
}

/// The start, end and step of each counter, and the values that reductions start from.
fn bounds_and_inits(rw: &mut Rewriter, op: Op) -> Option<(Vec<[Value; 3]>, Vec<Value>)> {
    let mut operands = rw.ir().operands(op).to_vec().into_iter();
    let [starts, ends, steps]: [Vec<_>; 3] = match rw.ir().code(op) {
        scf::Parallel::CODE => {
            let count = rw.ir().arguments(rw.ir().body(op)).len();
            [(); 3].map(|()| operands.by_ref().take(count).collect())
        }
        // With results, it works on tensors.
        scf::Forall::CODE if rw.ir().results(op).is_empty() => {
            ["staticLowerBound", "staticUpperBound", "staticStep"].map(|name| {
                let written = rw.ir().integers(op, name).to_vec().into_iter();
                written
                    .filter_map(|bound| {
                        if bound == DYNAMIC {
                            operands.next()
                        } else {
                            Some(rw.index(bound))
                        }
                    })
                    .collect()
            })
        }
        _ => return None,
    };
    Some((
        (0..starts.len())
            .map(|at| [starts[at], ends[at], steps[at]])
            .collect(),
        operands.collect(),
    ))
}

/// Appends loops for the last counters of `body`, and gives what they reduce `carried` to.
fn nest(rw: &mut Rewriter, body: Block, bounds: &[[Value; 3]], carried: &[Value]) -> Values {
    let Some((own, inner)) = bounds.split_first() else {
        return iteration(rw, body, carried);
    };
    let types = rw.module.types(carried);
    let block = rw.module.new_block(&[&[Type::INDEX], &types[..]].concat());
    let arguments = rw.ir().arguments(block).to_vec();
    let counters = rw.ir().arguments(body);
    rw.replace(counters[counters.len() - bounds.len()], arguments[0]);
    rw.open(block);
    let yielded = stack::grow(|| nest(rw, body, inner, &arguments[1..]));
    rw.op(scf::Yield::DEF).operands(&yielded).finish();
    rw.close(block);
    let region = rw.module.new_region(&[block]);
    let op = rw
        .op(scf::For::DEF)
        .operands(own)
        .operands(carried)
        .results(&types)
        .region(region)
        .finish();
    rw.results(op)
}

fn iteration(rw: &mut Rewriter, body: Block, carried: &[Value]) -> Values {
    let reduce = inline(rw, body);
    let terms = rw.ir().operands(reduce).to_vec();
    let reductions = rw.ir().blocks(reduce);
    let combine = |((&total, term), reduction): ((&Value, Value), Block)| {
        rw.ir()
            .arguments(reduction)
            .to_vec()
            .into_iter()
            .zip([total, term])
            .for_each(|(argument, value)| rw.replace(argument, value));
        let end = inline(rw, reduction);
        rw.ir().operands(end)[0]
    };
    carried
        .iter()
        .zip(terms)
        .zip(reductions)
        .map(combine)
        .collect()
}

/// Appends the ops of a block but for its terminator, and gives that.
fn inline(rw: &mut Rewriter, block: Block) -> Op {
    rw.visit_block(block);
    let terminator = rw.ir().terminator(block);
    rw.module
        .take_ops(block)
        .into_iter()
        .filter(|&op| op != terminator)
        .for_each(|op| rw.keep(op));
    terminator
}
