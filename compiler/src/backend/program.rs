//! Runs a program that is written in IR.
#![allow(unsafe_code)]

use std::io::Write;
use std::sync::Mutex;

use sylvite_verifier::diag::Diagnostic;

use super::diagnostics::{AssertionFailed, NoMain};
use super::jit::{Code, Externs, shift_in_word};
use super::{Prepared, Result};
use crate::passes::node::{Ir, Lane, Op};
use crate::runtime::{self, Cache, Console, Heap, Run};

/// Runs `@main`, and prints its result if it has one.
///
/// Such a program is trusted as C would be: it may read and write any memory. If an assertion
/// fails, `abort` gets the diagnostic, on whichever thread that is, and must not return.
pub(crate) fn run_main(
    prepared: &Prepared,
    threads: usize,
    output: &Mutex<dyn Write + Send>,
    abort: &(dyn Fn(Diagnostic) + Sync),
) -> Result<()> {
    let ir = prepared.ir();
    let (main, result) = find_main(ir)?;
    let code = Code::new(prepared, main, &Externs::default())?;
    let failure = |&op: &Op| (ir.span(op), ir.string(op, "msg").unwrap_or_default());
    let failures: Vec<_> = code.abort_sites.iter().map(failure).collect();
    let abort = |site: usize| {
        abort(
            AssertionFailed {
                at: failures[site].0,
                text: failures[site].1.to_owned(),
            }
            .into(),
        )
    };
    let (heap, cache, console) = (
        Heap::from_environment(),
        Cache::new(0),
        Console {
            output,
            abort: &abort,
        },
    );
    let mut words = [0];
    // SAFETY: `@main` has no arguments and at most one result. Running it is what the user asked for.
    unsafe {
        code.call(
            &Run::new(&heap, &cache, threads).with_console(&console),
            &mut words,
        )
    };
    if let Some(lane) = result {
        // Whoever flushes the output finds out about a closed pipe.
        let _ = writeln!(
            runtime::lock(output),
            "{}",
            result_text(words[0] >> shift_in_word(lane.bytes() as usize), lane)
        );
    }
    Ok(())
}

fn find_main(ir: Ir) -> Result<(Op, Option<Lane>)> {
    let refuse = |op, problem| {
        Box::new(Diagnostic::from(NoMain {
            at: ir.span(op),
            problem,
        }))
    };
    let main = ir
        .symbol("main")
        .filter(|main| ir.functions().contains(main));
    let main = main.ok_or_else(|| refuse(ir.module.root().id, "it defines no function `@main`"))?;
    match ir
        .attribute(main, "function_type")
        .and_then(|ty| ty.as_type()?.signature())
    {
        Some(([], [])) => Ok((main, None)),
        Some(([], &[result])) if Lane::of(result).is_some_and(|lane| !lane.is_half()) => {
            Ok((main, Lane::of(result)))
        }
        Some(([], _)) => Err(refuse(
            main,
            "`@main` returns something other than one number",
        )),
        _ => Err(refuse(main, "`@main` has arguments")),
    }
}

/// As `mlir-runner` prints it.
fn result_text(bits: u64, lane: Lane) -> String {
    let float = match lane {
        Lane::F32 => f32::from_bits(bits as u32).into(),
        Lane::F64 => f64::from_bits(bits),
        _ => return lane.signed(bits).to_string(),
    };
    runtime::scientific(float)
}
