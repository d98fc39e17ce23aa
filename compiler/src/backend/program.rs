//! Runs a program that is written in IR.
#![allow(unsafe_code)]

use std::io::Write;
use std::sync::{Arc, Mutex, mpsc};

use sylvite_verifier::diag::Diagnostic;

use super::diagnostics::{AssertionFailed, NoMain};
use super::jit::{Code, Externs, shift_in_word};
use super::{Prepared, Result};
use crate::ir::{Ir, Lane, Op};
use crate::runtime::{self, Cache, Console, Heap, Run};

/// Only the pages that are touched take memory.
const MAIN_STACK_BYTES: usize = 256 << 20;

/// Runs `@main`, and prints its result if it has one.
///
/// Such a program is trusted as C would be: it may read and write any memory. Compiled code cannot
/// be unwound, so a thread on which an assertion fails is left asleep, with all that it holds.
pub(crate) fn run_main(
    prepared: &Prepared,
    threads: usize,
    output: Box<dyn Write + Send>,
) -> Result<()> {
    let ir = prepared.ir();
    let (main, result) = find_main(ir)?;
    let code = Code::new(prepared, main, &Externs::default())?;
    let (abort_sites, output) = (code.abort_sites.clone(), Arc::new(Mutex::new(output)));
    let (shared_output, (sender, ending)) = (output.clone(), mpsc::channel());
    let program = move || {
        let abort = |site| _ = sender.send(Err(site));
        let (heap, cache, console) = (
            Heap::from_environment(),
            Cache::new(0),
            Console {
                output: &shared_output,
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
        sender.send(Ok(words[0]))
    };
    std::thread::Builder::new()
        .stack_size(MAIN_STACK_BYTES)
        .spawn(program)
        .expect("a thread can be started");
    let ending = ending.recv().expect("the program says how it ended");
    let mut output = std::mem::replace(&mut *runtime::lock(&output), Box::new(std::io::sink()));
    let word = ending.map_err(|site| {
        let op = abort_sites[site];
        Diagnostic::from(AssertionFailed {
            at: ir.span(op),
            text: ir.string(op, "msg").unwrap_or_default().to_owned(),
        })
    })?;
    if let Some(lane) = result {
        // A closed pipe is no error.
        let _ = writeln!(
            output,
            "{}",
            result_text(word >> shift_in_word(lane.bytes() as usize), lane)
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
