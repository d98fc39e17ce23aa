//! `unroll-short-loops`: writes out small innermost loops that run a few times, so that their
//! induction variables become constants.
//!
//! ```text
//! for %c = 0 to 2 { store %v, m[%c] }     =>     store %v, m[0];  store %v, m[1]
//! ```

use sylvite_verifier::ir::ValueMap;

use crate::ir::{Block, For, Ir, Module, Node, Op, Rewriter, Value, rewrite_inner_first};

const MOST_ITERATIONS: i64 = 8;
/// In all the copies together.
const MOST_OPS: usize = 96;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite_inner_first(module, functions, place);
}

fn place(rw: &mut Rewriter, op: Op) {
    let ir = rw.ir();
    if let Some(repeated) = ir.as_loop(op)
        && let Some(counters) = counters(ir, repeated)
    {
        let body = repeated.body;
        let inits = repeated.inits.to_vec();
        let results = unroll(rw, body, inits, counters);
        rw.replace_results(op, &results);
    } else {
        rw.keep(op);
    }
}

/// The values of the induction variable, if the loop is worth unrolling.
fn counters(ir: Ir, repeated: For) -> Option<Vec<i64>> {
    let [begin, end, step] =
        [repeated.lower, repeated.upper, repeated.step].map(|bound| ir.signed_constant(bound));
    let counters = (begin?..end?).step_by(usize::try_from(step?).ok().filter(|&step| step > 0)?);
    let counters: Vec<_> = counters.take(MOST_ITERATIONS as usize + 1).collect();
    let body = ir.ops(repeated.body);
    let is_small =
        counters.len() as i64 <= MOST_ITERATIONS && counters.len() * body.len() <= MOST_OPS;
    let is_straight =
        |&inner: &Op| !ir.has_regions(inner) && !matches!(ir.node(inner), Node::Alloca(_));
    (is_small && body.iter().all(is_straight)).then_some(counters)
}

/// Gives what the last iteration yields.
fn unroll(
    rw: &mut Rewriter,
    body: Block,
    mut carried: Vec<Value>,
    counters: Vec<i64>,
) -> Vec<Value> {
    let ir = rw.ir();
    let arguments = ir.arguments(body).to_vec();
    let yielded = ir.operands(ir.terminator(body)).to_vec();
    let mut ops = ir.ops(body).to_vec();
    ops.pop();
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
    carried
}
