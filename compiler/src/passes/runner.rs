//! Runs a list of passes: stops at a refusal, skips what has nothing to do, and uses all processors.

use sylvite_verifier::dialects::func;
use sylvite_verifier::ir::OpCode;

use super::{Settings, Unsupported};
use crate::ir::{Ir, Lane, Module, OP_CODES, Op, Type, dialect};
use crate::runtime;
use crate::timing::timed;

/// Copying functions to other threads pays if this many ops lie outside the largest.
const FEWEST_PARALLEL_OPS: usize = 1000;

#[derive(Clone, Copy)]
pub(crate) struct Pass {
    /// Its flag in `sylvite opt`.
    pub name: &'static str,
    pub about: &'static str,
    pub scope: Scope,
}

#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// After a refusal the module is half lowered, and good only for finding the op's span.
    Module(fn(&mut Module) -> Result<(), Unsupported>),
    /// It needs nothing outside a function, and may add functions that are named after that.
    Function {
        /// False only if there is nothing to do.
        applies: fn(&Contents, &Settings) -> bool,
        run: fn(&mut Module, &[Op], &Settings),
    },
}

pub(crate) fn run(
    module: &mut Module,
    passes: &[Pass],
    settings: &Settings,
) -> Result<(), Unsupported> {
    let is_local = |pass: &Pass| matches!(pass.scope, Scope::Function { .. });
    for group in passes.chunk_by(|first, second| is_local(first) && is_local(second)) {
        match group[0].scope {
            Scope::Module(run) => timed(group[0].name, || run(module))?,
            Scope::Function { .. } => {
                share_out(module, |part| run_on_functions(part, group, settings))
            }
        }
    }
    Ok(())
}

fn run_on_functions(module: &mut Module, passes: &[Pass], settings: &Settings) {
    let mut surveyed = survey(module);
    for pass in passes {
        let Scope::Function { applies, run } = pass.scope else {
            unreachable!("`run` groups passes by their scope")
        };
        let chosen = surveyed
            .iter()
            .filter(|contents| applies(contents, settings));
        let functions: Vec<_> = chosen.map(|contents| contents.function).collect();
        if functions.is_empty() {
            continue;
        }
        let ops = module.op_count();
        timed(pass.name, || run(module, &functions, settings));
        if module.op_count() > ops {
            surveyed = survey(module);
        }
    }
}

fn survey(module: &Module) -> Vec<Contents> {
    let functions = module.ops_in(module.body()).filter_map(func::Func::cast);
    functions.map(Contents::of).collect()
}

/// What a function may hold. It may have lost some of that since.
pub(crate) struct Contents {
    function: Op,
    /// A bit for each op code.
    codes: [u64; OP_CODES.div_ceil(64)],
    pub has_vectors: bool,
    pub has_halves: bool,
}

impl Contents {
    fn empty(function: Op) -> Self {
        Self {
            function,
            codes: [0; _],
            has_vectors: false,
            has_halves: false,
        }
    }

    fn of(function: func::Func) -> Self {
        let ir = Ir::new(function.module);
        let mut contents = Self::empty(function.id);
        contents.note(ir, function.id);
        function
            .function_type()
            .as_type()
            .into_iter()
            .for_each(|ty| contents.note_type(ty));
        ir.walk(function.id, &mut |op| contents.note(ir, op));
        contents
    }

    pub(crate) fn has_any(&self, codes: &[OpCode]) -> bool {
        codes
            .iter()
            .any(|code| self.codes[code.index() / 64] >> (code.index() % 64) & 1 == 1)
    }

    pub(crate) fn has_fixed_point(&self) -> bool {
        dialect::OPS.iter().any(|def| self.has_any(&[def.code]))
    }

    fn note(&mut self, ir: Ir, op: Op) {
        let code = ir.code(op).index();
        self.codes[code / 64] |= 1 << (code % 64);
        ir.results(op)
            .iter()
            .for_each(|&result| self.note_type(ir.ty(result)));
        for block in ir.op(op).blocks() {
            ir.arguments(block)
                .iter()
                .for_each(|&argument| self.note_type(ir.ty(argument)));
        }
    }

    fn note_type(&mut self, ty: Type) {
        if ty == Type::INDEX {
            return;
        }
        self.has_vectors |= ty.is_vector();
        self.has_halves |= Lane::of(ty.element()).is_some_and(Lane::is_half);
        if let Some((inputs, results)) = ty.signature() {
            inputs
                .iter()
                .chain(results)
                .for_each(|&part| self.note_type(part));
        }
    }
}

/// Does `work` on the module; or, if that is quicker, on a module for each of its ops in parallel.
fn share_out(module: &mut Module, work: impl Fn(&mut Module) + Sync) {
    let ir = Ir::new(module);
    let top = ir.ops(module.body());
    let size = |&op: &Op| {
        let mut count = 0;
        ir.walk(op, &mut |_| count += 1);
        count
    };
    let mut jobs: Vec<(usize, usize)> = top.iter().map(size).zip(0..).collect();
    jobs.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    if jobs.iter().skip(1).map(|&(size, _)| size).sum::<usize>() < FEWEST_PARALLEL_OPS {
        return work(module);
    }
    let mut parts: Vec<_> = runtime::map(jobs, |&mut (_, position)| {
        let mut part = Module::new(module.root().span());
        append_copies(&mut part, module, &top[position..=position]);
        work(&mut part);
        (position, part)
    })
    .collect();
    parts.sort_by_key(|&(position, _)| position);
    *module = Module::new(module.root().span());
    for (_, part) in parts {
        append_copies(module, &part, part.op_ids(part.body()));
    }
}

fn append_copies(module: &mut Module, source: &Module, ops: &[Op]) {
    for &op in ops {
        let copy = module.import_op(source, op);
        module.append(module.body(), copy);
    }
}
