//! Checks generated code against the reference evaluator and against Rust's own arithmetic.

mod arithmetic;
mod loops;
mod math;
mod memory;
mod programs;
mod refusals;

use sylvite::{Backend, Compiler, Element, Target};

/// A back end, and its target.
#[derive(Clone, Copy, Debug)]
struct Engine(Backend, &'static str);

const REFERENCE: Engine = Engine(Backend::Reference, "host");
const NATIVE: Engine = Engine(Backend::Native, "host");

/// Cranelift alone, and the native back end with each instruction set that this machine can run.
fn jits() -> Vec<Engine> {
    let sets = [
        "host+no-avx512",
        "host+avx512+no-avx512vbmi+no-avx512vnni",
        "host+avx512vbmi+avx512vnni",
    ];
    let is_another = |set: &&str| {
        set.parse()
            .is_ok_and(|target: Target| target.runs_here() && target != Target::host())
    };
    let others = sets.into_iter().filter(is_another);
    [NATIVE, Engine(Backend::Cranelift, "host")]
        .into_iter()
        .chain(others.map(|set| Engine(Backend::Native, set)))
        .collect()
}

/// Evaluates each formula of `a(x)` and `b(x)`, with vectors of this many lanes.
fn evaluate<I: Element, O: Element>(
    formulas: &[String],
    lanes: usize,
    backend: Engine,
    inputs: [&[I]; 2],
) -> Vec<Vec<O>> {
    evaluate_under("", formulas, lanes, backend, inputs)
}

/// `mode` is a statement for the pipeline, such as `fast_math`.
fn evaluate_under<I: Element, O: Element>(
    mode: &str,
    formulas: &[String],
    lanes: usize,
    backend: Engine,
    [a, b]: [&[I]; 2],
) -> Vec<Vec<O>> {
    let (input, output) = (I::TYPE, O::TYPE);
    let (mut source, mut schedule) = (
        format!("pipeline p {{\n{mode}\ninput a: {input}[n]\ninput b: {input}[n]\n"),
        String::new(),
    );
    for (number, formula) in formulas.iter().enumerate() {
        source += &format!("output out{number}: {output}[n]\nout{number}(x) = {formula}\n");
        schedule.extend((lanes > 1).then(|| format!("out{number}.vectorize(x, {lanes})\n")));
    }
    let outputs = compile(&format!("{source}schedule s {{\n{schedule}}}\n}}"), backend)
        .call()
        .input("a", a)
        .input("b", b)
        .realize();
    outputs
        .unwrap()
        .iter()
        .map(|array| array.as_slice().unwrap().to_vec())
        .collect()
}

fn compile(source: &str, Engine(backend, target): Engine) -> sylvite::Program {
    Compiler::new()
        .backend(backend)
        .target(target.parse().unwrap())
        .compile("test.syl", source)
        .unwrap_or_else(|errors| panic!("{errors}"))
}

/// Compares every JIT with the reference, at each of these numbers of lanes.
fn agree<I: Element + std::fmt::Debug, O: Element + std::fmt::Debug>(
    formulas: &[String],
    widths: &[usize],
    inputs: [&[I]; 2],
    is_same: fn(O, O) -> bool,
) {
    let expected = evaluate::<I, O>(formulas, 1, REFERENCE, inputs);
    for (backend, &lanes) in jits()
        .into_iter()
        .flat_map(|backend| widths.iter().map(move |lanes| (backend, lanes)))
    {
        for ((found, expected), formula) in evaluate::<I, O>(formulas, lanes, backend, inputs)
            .iter()
            .zip(&expected)
            .zip(formulas)
        {
            if let Some(at) = (0..expected.len()).find(|&at| !is_same(found[at], expected[at])) {
                let [a, b] = inputs.map(|input| input[at]);
                panic!(
                    "{formula} of {a:?} and {b:?} is {:?}, not {:?} ({backend:?}, {lanes} lanes)",
                    expected[at], found[at]
                );
            }
        }
    }
}
