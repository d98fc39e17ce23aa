//! Runs the written `omp` and `llvm` programs: against mlir-runner 20, and many times over.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "omp",
    about: "sylvite run against mlir-runner 20, on the written omp and llvm programs",
    run: compare,
};

pub const REPEATS: Area = Area {
    name: "omp-repeats",
    about: "the written omp programs, 1,000 times each on 1, 2 and 8 threads",
    run: repeat,
};

const THREADS: [&str; 3] = ["1", "2", "8"];
/// A program with this comment is one that MLIR cannot run, and the comment says why.
const NO_ORACLE: &str = "// No oracle:";
const PASSES: &str = "--convert-vector-to-scf --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm \
    --convert-openmp-to-llvm --reconcile-unrealized-casts";

fn programs(options: &Options, folders: &[&str]) -> Result<Vec<PathBuf>> {
    let mut programs = Vec::new();
    for folder in folders {
        for entry in fs::read_dir(tools::root().join(folder))? {
            programs.push(entry?.path());
        }
    }
    programs.retain(|program| program.extension() == Some("mlir".as_ref()));
    programs.retain(|program| options.selects(&name(program)));
    programs.sort();
    ensure!(!programs.is_empty(), "the filter selects no program");
    Ok(programs)
}

fn name(program: &Path) -> String {
    program
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn printed(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(tools::succeed(command)?.stdout)?)
}

fn run_ours(binary: &Path, program: &Path, threads: &str) -> Result<String> {
    printed(
        Command::new(binary)
            .arg("run")
            .arg(program)
            .args(["--threads", threads]),
    )
}

fn compare(options: &Options) -> Result<()> {
    let (ours, folder) = (tools::sylvite()?, tempfile::tempdir()?);
    let lowered = folder.path().join("lowered.mlir");
    let libraries = ["libomp.so", "libmlir_c_runner_utils.so.20.1"].map(|library| {
        format!(
            "--shared-libs={}",
            tools::peers_folder()
                .join("mlir20/lib")
                .join(library)
                .display()
        )
    });
    let (mut compared, mut without_oracle, mut differences) = (0, Vec::new(), 0);
    for program in programs(
        options,
        &["testsuite/mlir/omp/run", "testsuite/mlir/llvm/run"],
    )? {
        if fs::read_to_string(&program)?.contains(NO_ORACLE) {
            without_oracle.push(name(&program));
            continue;
        }
        let mut lower = Command::new(tools::peer("mlir-opt-20")?);
        tools::succeed(
            lower
                .arg(&program)
                .args(PASSES.split_whitespace())
                .arg("-o")
                .arg(&lowered),
        )?;
        for threads in THREADS {
            let mut runner = Command::new(tools::peer("mlir-runner-20")?);
            runner
                .arg(&lowered)
                .arg("--entry-point-result=void")
                .args(&libraries);
            let theirs = printed(
                runner
                    .env("OMP_NUM_THREADS", threads)
                    .env("OMP_WAIT_POLICY", "passive"),
            )?;
            let own = run_ours(&ours, &program, threads)?;
            if own != theirs {
                differences += 1;
                println!(
                    "{} on {threads} threads:\n  ours:   {own:?}\n  theirs: {theirs:?}",
                    name(&program)
                );
            }
        }
        compared += 1;
    }
    println!("{compared} programs on 1, 2 and 8 threads: {differences} differences");
    println!(
        "not compared, as MLIR 20 cannot run them: {}",
        without_oracle.join(", ")
    );
    ensure!(differences == 0, "the outputs differ");
    Ok(())
}

/// A program that does what the given one does, many times in one process.
fn repeated(source: &str, times: usize) -> String {
    format!(
        "{}\nfunc.func @main() {{\n  %from = arith.constant 0 : index\n  %to = arith.constant {times} : index\n  \
         %step = arith.constant 1 : index\n  scf.for %time = %from to %to step %step {{\n    \
         func.call @once() : () -> ()\n  }}\n  return\n}}\n",
        source.replace("@main(", "@once(")
    )
}

/// What a program's `CHECK` lines say that it prints.
fn expected_output(source: &str) -> String {
    let checks = source
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("// CHECK")?.split_once(": "));
    checks.flat_map(|(_, text)| [text, "\n"]).collect()
}

fn repeat(options: &Options) -> Result<()> {
    let (ours, folder) = (tools::sylvite()?, tempfile::tempdir()?);
    let (times, file) = (
        options.cases.unwrap_or(1000),
        folder.path().join("repeated.mlir"),
    );
    let (programs, mut failures) = (programs(options, &["testsuite/mlir/omp/run"])?, 0);
    for program in &programs {
        let source = fs::read_to_string(program)?;
        fs::write(&file, repeated(&source, times))?;
        for threads in THREADS {
            if run_ours(&ours, &file, threads)? != expected_output(&source).repeat(times) {
                failures += 1;
                println!(
                    "{} printed something else on {threads} threads",
                    name(program)
                );
            }
        }
    }
    println!(
        "{} programs, {times} times on each of 1, 2 and 8 threads: {failures} failures",
        programs.len()
    );
    ensure!(failures == 0, "some runs went wrong");
    Ok(())
}
