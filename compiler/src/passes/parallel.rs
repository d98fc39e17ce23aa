//! Runs passes on all processors, by giving each function a module of its own.

use crate::ir::{Ir, Module, Op};
use crate::runtime;

/// Some passes recurse along chains of ops, and the pool's threads have ordinary stacks.
const MOST_OPS: usize = 16 << 10;

/// Does `work` on each function alone, and joins what comes of them in their order. `work` must
/// need nothing else from the module, and may add functions that are named after its own.
pub(crate) fn on_each_function(mut module: Module, work: impl Fn(&mut Module) + Sync) -> Module {
    let ir = Ir::new(&module);
    let size = |function: Op| {
        let mut count = 0;
        ir.walk(function, &mut |_| count += 1);
        count
    };
    let top = ir.ops(module.body());
    let mut jobs: Vec<_> = top
        .iter()
        .enumerate()
        .map(|(position, &op)| (size(op), position))
        .collect();
    if jobs.iter().any(|job| job.0 > MOST_OPS) {
        work(&mut module);
        return module;
    }
    jobs.sort_by_key(|job| std::cmp::Reverse(job.0));
    let mut parts: Vec<_> = runtime::map(jobs, |&mut (_, position)| {
        let mut part = Module::new(module.root().span());
        append_copies(&mut part, &module, &top[position..=position]);
        work(&mut part);
        (position, part)
    })
    .collect();
    parts.sort_by_key(|(position, _)| *position);
    let mut joined = Module::new(module.root().span());
    for (_, part) in parts {
        append_copies(&mut joined, &part, part.op_ids(part.body()));
    }
    joined
}

fn append_copies(module: &mut Module, source: &Module, ops: &[Op]) {
    for &op in ops {
        let copy = module.import_op(source, op);
        module.append(module.body(), copy);
    }
}
