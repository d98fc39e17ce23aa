//! Runs a program that is written in IR.
#![allow(unsafe_code)]

use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use sylvite_verifier::diag::Diagnostic;

use super::cranelift::WORD_BYTES;
use super::diagnostics::{AssertionFailed, Deadlock, NoMain, Trapped};
use super::jit::{Code, ambient_function};
use super::{Prepared, Result};
use crate::ir::{Ir, Lane, Node, Op};
use crate::passes::entry_name;
use crate::runtime::{self, Cache, Console, Fault, Heap, HeapTest, Run, Trap};

/// Only the pages that are touched take memory.
const MAIN_STACK_BYTES: usize = 256 << 20;

/// What a program runs in.
pub(crate) struct Environment {
    pub threads: usize,
    pub heap: HeapTest,
    pub output: Box<dyn Write + Send>,
}

struct Program {
    code: Code,
    threads: usize,
    heap: Heap,
    output: Mutex<Box<dyn Write + Send>>,
    /// The word that `@main` has left, or the first fault.
    ending: OnceLock<std::result::Result<u64, Fault>>,
}

/// Runs `@main`, and prints its result if it has one. It is trusted as C would be: it may read and
/// write any memory.
///
/// It gets a thread of its own, which a fault leaves asleep. If the system refuses one it runs on
/// this thread, where a fault can only be given to `exit`, which must end the process.
pub(crate) fn run_main(
    prepared: &Prepared,
    environment: Environment,
    exit: &(dyn Fn(Diagnostic) + Sync),
) -> Result<()> {
    let ir = prepared.ir();
    let (main, result) = find_main(ir)?;
    let program = Arc::new(Program {
        code: Code::new(prepared, main, ambient_function)?,
        threads: environment.threads,
        heap: Heap::new(environment.heap),
        output: Mutex::new(environment.output),
        ending: OnceLock::new(),
    });
    #[cfg(unix)]
    runtime::catch_traps();
    let shared = program.clone();
    let run = move || shared.run(&|fault| _ = shared.ending.set(Err(fault)));
    let explain = |fault: &Fault| explain(fault, ir, &program.code, main);
    let stack_bytes = MAIN_STACK_BYTES.min(runtime::stack_allowance());
    if thread::Builder::new()
        .stack_size(stack_bytes)
        .spawn(run)
        .is_err()
    {
        // A signal's own stack is small.
        program.run(&|fault| stacker::grow(1 << 20, || exit(explain(&fault))));
    }
    let ending = program.ending.wait();
    // Threads that are still running must print no more.
    let mut output = std::mem::replace(
        &mut *runtime::lock(&program.output),
        Box::new(std::io::sink()),
    );
    let word = *ending.as_ref().map_err(explain)?;
    if let Some(lane) = result {
        // The result starts at the word's first byte.
        let unused_bytes = WORD_BYTES as u32 - lane.bytes();
        let bits = if cfg!(target_endian = "big") {
            word >> (8 * unused_bytes)
        } else {
            word
        };
        // A closed pipe is no error.
        let _ = writeln!(output, "{}", result_text(bits, lane));
    }
    Ok(())
}

impl Program {
    fn run(&self, fail: &(dyn Fn(Fault) + Sync)) {
        let cache = Cache::new(0);
        let console = Console {
            output: &self.output,
            fail,
        };
        let run = Run::new(&self.heap, &cache, self.threads).with_console(&console);
        let mut word = 0;
        // SAFETY: `@main` has no arguments and at most one result. Running it is what the user asked for.
        run.enter(0, || unsafe { (self.code.entry)(&raw mut word) });
        self.ending.get_or_init(|| Ok(word));
    }
}

fn explain(fault: &Fault, ir: Ir, code: &Code, main: Op) -> Diagnostic {
    let op_of = |site: Option<usize>| site.map_or(main, |site| code.sites[site]);
    match *fault {
        Fault::Assertion { site } => AssertionFailed {
            at: ir.span(op_of(site)),
            text: ir.string(op_of(site), "msg").unwrap_or_default().to_owned(),
        }
        .into(),
        Fault::Trap {
            kind,
            address,
            site,
        } => {
            let compiled = address.and_then(|address| code.op_at(address));
            let op = culprit(ir, compiled.unwrap_or(op_of(site)), kind);
            let (problem, advice) = describe(kind);
            Trapped {
                at: ir.span(op),
                problem,
                advice,
            }
            .into()
        }
        Fault::Deadlock { ref sites } => {
            let mut spans: Vec<_> = sites
                .iter()
                .map(|&site| ir.span(code.sites[site]))
                .collect();
            spans.sort();
            spans.dedup();
            let at = spans.pop().unwrap_or(ir.span(main));
            Deadlock { at, others: spans }.into()
        }
    }
}

/// The op that traps, given the one whose instruction has. That may be a loop nest, which is one
/// site, or it may have had a load folded into it.
fn culprit(ir: Ir, op: Op, kind: Trap) -> Op {
    let can_trap = |op: Op| match (kind, ir.node(op)) {
        (Trap::Arithmetic, Node::Binary(operator, ..)) => operator.divides(),
        (Trap::Access | Trap::NullAccess, node) => {
            node.place().is_some() || matches!(node, Node::Call(_))
        }
        _ => false,
    };
    let mut near = Vec::new();
    ir.walk(op, &mut |inner| near.push(inner));
    near.extend(
        ir.operands(op)
            .iter()
            .filter_map(|&operand| ir.def_op(operand)),
    );
    near.retain(|&other| can_trap(other));
    match near[..] {
        [only] if !can_trap(op) && ir.node(op) != Node::Other => only,
        [only] if ir.has_regions(op) => only,
        _ => op,
    }
}

fn describe(kind: Trap) -> (&'static str, &'static str) {
    match kind {
        Trap::Arithmetic => (
            "an integer division by zero, or one that overflows",
            "test the divisor first; the least signed integer cannot be divided by -1 either",
        ),
        Trap::NullAccess => (
            "an access through a null pointer",
            "an allocation that is too large gives a null pointer too",
        ),
        Trap::Access => (
            "an access to invalid memory",
            "check the indices, and that the memory is neither freed nor constant",
        ),
        Trap::StackOverflow => ("a stack overflow", "check that its recursion ends"),
        Trap::Abort => (
            "a call of `abort`",
            "the C library aborts when it is misused, as by a second `free`",
        ),
    }
}

fn find_main(ir: Ir) -> Result<(Op, Option<Lane>)> {
    let name = entry_name(ir);
    let refuse = |op, problem: String| {
        Box::new(Diagnostic::from(NoMain {
            at: ir.span(op),
            problem,
        }))
    };
    let main = ir.symbol(name).filter(|main| ir.functions().contains(main));
    let main = main.ok_or_else(|| {
        refuse(
            ir.module.root().id,
            format!("it defines no function `@{name}`"),
        )
    })?;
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
            format!("`@{name}` returns something other than one number"),
        )),
        _ => Err(refuse(main, format!("`@{name}` has arguments"))),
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
