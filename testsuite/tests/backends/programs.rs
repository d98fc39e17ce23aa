//! Random shuffles, written as IR and run.

use std::fmt::Write;
use std::path::Path;

use crate::{Engine, jits};

/// Picks that are wholly random, or that move runs of lanes, as the instructions do.
fn random_picks(random: &mut fastrand::Rng, inputs: usize, lanes: usize) -> Vec<usize> {
    let (run, step) = (
        1 << random.usize(..=lanes.ilog2() as usize),
        [1, 1, 2, 0][random.usize(..4)],
    );
    let starts: Vec<_> = (0..lanes)
        .map(|_| random.usize(..inputs) / run * run)
        .collect();
    (0..lanes)
        .map(|lane| (starts[lane / run] + lane % run * step) % inputs)
        .collect()
}

/// A function that prints shuffles of the numbers from 0 on, and what it should print.
fn shuffles(random: &mut fastrand::Rng, bits: usize) -> (String, String) {
    let (mut work, mut prints, mut expected) = (String::new(), String::new(), String::new());
    let memref = format!("memref<4096xi{bits}>");
    for case in 0..60 {
        let mut length = || match random.u8(..3) {
            0 => 256 / bits,
            1 => 512 / bits,
            _ => random.usize(1..=512 / bits),
        };
        let [first, second, lanes] = [length(), length(), length()];
        let picks = random_picks(random, first + second, lanes);
        let [left, right, result] =
            [first, second, lanes].map(|lanes| format!("vector<{lanes}xi{bits}>"));
        writeln!(work, "%k{case} = arith.constant {first} : index\n%a{case} = vector.load %in[%c0] : {memref}, {left}").unwrap();
        writeln!(
            work,
            "%b{case} = vector.load %in[%k{case}] : {memref}, {right}"
        )
        .unwrap();
        writeln!(
            work,
            "%s{case} = vector.shuffle %a{case}, %b{case} {picks:?} : {left}, {right}"
        )
        .unwrap();
        let place = format!("%at{case} = arith.constant {} : index", case * 64);
        writeln!(
            work,
            "{place}\nvector.store %s{case}, %out[%at{case}] : {memref}, {result}"
        )
        .unwrap();
        writeln!(prints, "{place}\n%r{case} = vector.load %out[%at{case}] : {memref}, {result}\nvector.print %r{case} : {result}").unwrap();
        writeln!(
            expected,
            "( {} )",
            picks
                .iter()
                .map(usize::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        )
        .unwrap();
    }
    let program = format!(
        "func.func @main() {{
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %end = arith.constant 128 : index
            %in = memref.alloc() : {memref}
            %out = memref.alloc() : {memref}
            scf.for %i = %c0 to %end step %c1 {{
                %v = arith.index_cast %i : index to i{bits}
                memref.store %v, %in[%i] : {memref}
            }}
            func.call @work(%in, %out, %end) : ({memref}, {memref}, index) -> ()
            {prints}
            return
        }}
        func.func @work(%in: {memref}, %out: {memref}, %end: index) {{
            %c0 = arith.constant 0 : index
            scf.for %i = %c0 to %end step %end {{ {work} }}
            return
        }}"
    );
    (program, expected)
}

#[test]
fn random_shuffles_pick_the_right_lanes() {
    let (mut random, folder) = (fastrand::Rng::with_seed(3), tempfile::tempdir().unwrap());
    for bits in [8, 16, 32, 64].repeat(2) {
        let (program, expected) = shuffles(&mut random, bits);
        std::fs::write(folder.path().join("shuffles.mlir"), program).unwrap();
        for engine in jits() {
            assert_eq!(
                run(folder.path(), engine),
                expected,
                "{engine:?}, {bits} bits"
            );
        }
    }
}

fn run(folder: &Path, Engine(backend, target): Engine) -> String {
    let backend = format!("{backend:?}").to_lowercase();
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let status = sylvite::cli::run(
        &[
            "run",
            "shuffles.mlir",
            "--backend",
            &backend,
            "--target",
            target,
        ],
        folder,
        &mut std::io::empty(),
        &mut output,
        &mut errors,
    );
    assert_eq!(status, 0, "{}", String::from_utf8_lossy(&errors));
    String::from_utf8(output).unwrap()
}
