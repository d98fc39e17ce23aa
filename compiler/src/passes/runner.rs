//! Runs a list of passes: stops at a refusal, skips what has nothing to do, and uses all processors.

use std::cmp::Reverse;

use sylvite_verifier::dialects::func;

use super::contents::{Contents, Survey};
use super::{Settings, Unsupported};
use crate::ir::{Ir, Module, Op, SecondaryMap};
use crate::runtime;
use crate::timing::timed;

/// How many ops pay for the copy of the module that another thread needs.
const OPS_FOR_A_THREAD: usize = 800;

#[derive(Clone, Copy)]
pub(crate) struct Pass {
    /// Its flag in `sylvite opt`.
    pub name: &'static str,
    pub about: &'static str,
    pub scope: Scope,
}

/// `applies` is false only if there is nothing to do. After a refusal the module is half lowered,
/// and good only for finding the op's span.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Module(fn(&mut Module) -> Result<(), Unsupported>),
    /// The whole module, if it applies to some op at the top level.
    Dialect {
        applies: fn(&Contents) -> bool,
        run: fn(&mut Module) -> Result<(), Unsupported>,
    },
    /// It needs nothing outside a function, and may add functions that are named after that.
    Function {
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
    let mut latest = None;
    for group in passes.chunk_by(|first, second| is_local(first) && is_local(second)) {
        let known = latest.take();
        let survey = |module| known.unwrap_or_else(|| Survey::of_module(Ir::new(module)));
        match group[0].scope {
            Scope::Module(run) => timed(group[0].name, || run(module))?,
            Scope::Dialect { applies, run } => {
                let survey = survey(module);
                match survey.all.iter().any(applies) {
                    true => timed(group[0].name, || run(module))?,
                    false => latest = Some(survey),
                }
            }
            Scope::Function { .. } => {
                let mut functions = survey(module).all;
                let count = functions.len();
                functions.retain(|it| module.op(it.op).is(func::Func::DEF));
                share_out(module, functions, |part, functions| {
                    run_on_functions(part, functions, group, settings)
                });
                sort_added(module, count);
            }
        }
    }
    Ok(())
}

/// Puts the functions from `first` on in the order of their names, whichever threads made them.
fn sort_added(module: &mut Module, first: usize) {
    let body = module.body();
    let mut top_level = module.take_ops(body);
    top_level[first..].sort_by_key(|&op| Ir::new(module).string(op, "sym_name"));
    top_level.into_iter().for_each(|op| module.append(body, op));
}

fn run_on_functions(
    module: &mut Module,
    functions: Vec<Contents>,
    passes: &[Pass],
    settings: &Settings,
) {
    let mut survey = Survey::new(Ir::new(module), functions);
    for pass in passes {
        let Scope::Function { applies, run } = pass.scope else {
            unreachable!("`run` groups passes by their scope")
        };
        let chosen = survey.all.iter().filter(|it| applies(it, settings));
        let functions: Vec<_> = chosen.map(|contents| contents.op).collect();
        if !functions.is_empty() {
            timed(pass.name, || {
                run(module, &functions, settings);
                survey.update(Ir::new(module), &functions);
            });
        }
    }
}

/// Does `work` on the functions: if that is quicker, in shares, each on a copy of the module.
fn share_out(
    module: &mut Module,
    functions: Vec<Contents>,
    work: impl Fn(&mut Module, Vec<Contents>) + Sync,
) {
    let shares = divide(functions);
    if shares.len() == 1 {
        return work(module, shares.concat());
    }
    let mut positions = SecondaryMap::default();
    let old = module.op_ids(module.body());
    (old.iter().zip(0..)).for_each(|(&op, position)| positions[op] = position);
    let old_count = old.len();
    let mut parts = runtime::map(shares, |share| {
        let mut part = module.clone();
        work(&mut part, share.clone());
        (part, std::mem::take(share))
    });
    let (mut whole, _) = parts.next().expect("there are several shares");
    let mut top_level = whole.take_ops(whole.body());
    for (part, share) in parts {
        for contents in share {
            top_level[positions[contents.op]] = whole.import_op(&part, contents.op);
        }
        let added = &part.op_ids(part.body())[old_count..];
        top_level.extend(added.iter().map(|&op| whole.import_op(&part, op)));
    }
    for op in top_level {
        whole.append(whole.body(), op);
    }
    *module = whole;
}

/// At least one share, and the one with the largest function first.
fn divide(mut functions: Vec<Contents>) -> Vec<Vec<Contents>> {
    let total: usize = functions.iter().map(|it| it.size).sum();
    let largest = functions.iter().map(|it| it.size).max().unwrap_or(0);
    let count = (1 + (total - largest) / OPS_FOR_A_THREAD).min(runtime::default_threads());
    if count == 1 {
        return vec![functions];
    }
    functions.sort_by_key(|it| Reverse(it.size));
    let mut shares = vec![(0, Vec::new()); count];
    for function in functions {
        let lightest = shares
            .iter_mut()
            .min_by_key(|share| share.0)
            .expect("there is a share");
        lightest.0 += function.size;
        lightest.1.push(function);
    }
    shares.into_iter().map(|share| share.1).collect()
}
