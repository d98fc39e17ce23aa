//! `unroll-short-loops`: writes out small loops that run a few times, so that their counters become
//! constants.

use sylvite_verifier::ir::ValueMap;

use crate::ir::{Ir, Module, Node, Op, Rewriter, rewrite_inner_first};

const MOST_ITERATIONS: i64 = 8;
/// In all the copies together.
const MOST_OPS: usize = 96;

pub(crate) fn run(module: &mut Module, function: Op) {
    rewrite_inner_first(module, function, place);
}

fn place(rw: &mut Rewriter, op: Op) {
    match counters(rw.ir(), op) {
        Some(counters) => unroll(rw, op, counters),
        None => rw.keep(op),
    }
}

/// The values of the counter, if this is a loop that is worth unrolling.
fn counters(ir: Ir, op: Op) -> Option<Vec<i64>> {
    let bounds = ir
        .operands(op)
        .first_chunk::<3>()
        .filter(|_| ir.node(op) == Node::For)?;
    let [begin, end, step] =
        bounds.map(|bound| Some(ir.shape(bound).lane.signed(ir.constant(bound)?)));
    let counters = (begin?..end?).step_by(usize::try_from(step?).ok().filter(|&step| step > 0)?);
    let counters: Vec<_> = counters.take(MOST_ITERATIONS as usize + 1).collect();
    let body = ir.ops(ir.body(op));
    let is_small =
        counters.len() as i64 <= MOST_ITERATIONS && counters.len() * body.len() <= MOST_OPS;
    let is_straight =
        |&inner: &Op| ir.op(inner).regions().is_empty() && ir.node(inner) != Node::Alloca;
    (is_small && body.iter().all(is_straight)).then_some(counters)
}

fn unroll(rw: &mut Rewriter, op: Op, counters: Vec<i64>) {
    let ir = rw.ir();
    let (arguments, mut ops) = (
        ir.arguments(ir.body(op)).to_vec(),
        ir.ops(ir.body(op)).to_vec(),
    );
    let yielded = ops
        .pop()
        .map_or_else(Vec::new, |terminator| ir.operands(terminator).to_vec());
    let mut carried = ir.operands(op)[3..].to_vec();
    for counter in counters {
        let values = [rw.int(arguments[0], counter)].into_iter().chain(carried);
        let mut copies: ValueMap = arguments.iter().copied().zip(values).collect();
        for &inner in &ops {
            let copy = rw.module.clone_op(inner, &mut copies);
            rw.keep(copy);
        }
        carried = yielded
            .iter()
            .map(|value| *copies.get(value).unwrap_or(value))
            .collect();
    }
    rw.ir()
        .results(op)
        .into_iter()
        .zip(carried)
        .for_each(|(result, value)| rw.replace(result, value));
}
