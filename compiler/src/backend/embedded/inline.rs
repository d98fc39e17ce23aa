//! Puts each function of the runtime that has no branch in place of its calls. Most only read or
//! write a word, and every call of a pipeline goes through hundreds of them.
//!
//! ```text
//! %rank = call @sylvite_get(%array, %RANK)    =>    %rank = memref.load (cast %array)[%RANK]
//! ```

use rustc_hash::FxHashMap;
use sylvite_verifier::ir::ValueMap;

use crate::abi::RuntimeFn;
use crate::ir::{Block, Ir, Module, Node, Op, Outcome, Rewriter, Value, rewrite};

/// The body of each function that is inlined, by its symbol. With no branch, none is recursive.
type Bodies = FxHashMap<String, Block>;

pub(super) fn run(module: &mut Module) {
    let ir = Ir::new(module);
    let symbol = |function| {
        ir.string(function, "sym_name")
            .expect("a function has a name")
    };
    let (inlined, kept): (Vec<_>, Vec<_>) = ir.functions().into_iter().partition(|&function| {
        RuntimeFn::named(symbol(function)).is_none()
            && !ir.contains(function, |op| ir.has_regions(op))
    });
    let bodies = inlined
        .iter()
        .map(|&function| (symbol(function).to_owned(), ir.body(function)));
    let bodies: Bodies = bodies.collect();
    rewrite(module, &kept, |rw, op| match expand(rw, op, &bodies) {
        Some(results) => {
            rw.replace_results(op, &results);
            Outcome::Erase
        }
        None => Outcome::Keep,
    });
    let top = module.body();
    for op in module
        .take_ops(top)
        .into_iter()
        .filter(|op| !inlined.contains(op))
    {
        module.append(top, op);
    }
}

/// If the op calls one of `bodies`, builds a copy of that and gives its results.
fn expand(rw: &mut Rewriter, op: Op, bodies: &Bodies) -> Option<Vec<Value>> {
    let ir = rw.ir();
    let Node::Call(call) = ir.node(op) else {
        return None;
    };
    let &body = bodies.get(call.callee)?;
    let mut copies: ValueMap = ir
        .arguments(body)
        .iter()
        .copied()
        .zip(call.arguments.iter().copied())
        .collect();
    let returned = ir.operands(ir.terminator(body)).to_vec();
    let mut ops = ir.ops(body).to_vec();
    ops.pop();
    for inner in ops {
        let copy = rw.module.clone_op(inner, &mut copies);
        match expand(rw, copy, bodies) {
            Some(results) => copies.extend(rw.ir().results(inner).iter().copied().zip(results)),
            None => rw.keep(copy),
        }
    }
    Some(returned.iter().map(|value| copies[value]).collect())
}
