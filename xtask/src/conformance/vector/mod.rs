//! Runs generated `vector` programs with `sylvite run` and with mlir-runner 20, and compares what they print.

mod case;
mod combine;
mod memory;
mod moves;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;

use self::case::{Case, Generator};
use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "vector",
    about: "sylvite run against mlir-runner 20, on generated vector programs",
    run,
};

const CASES: usize = 1000;
/// Starting the tools costs more than a case does.
const CASES_PER_PROGRAM: usize = 25;
const BACK_ENDS: [&str; 2] = ["native", "cranelift"];

/// The lowerings that mlir-opt offers only as patterns.
const PATTERNS: &str = r#"
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_scan
      transform.apply_patterns.vector.lower_masked_transfers
      transform.apply_patterns.vector.lower_gather
    } : !transform.any_op
    transform.yield
  }
}"#;
const PASSES: &str = "--transform-interpreter --lower-vector-multi-reduction --convert-vector-to-scf=full-unroll --expand-strided-metadata \
    --lower-affine --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";

struct Comparison {
    ours: PathBuf,
    folder: PathBuf,
    /// For each generator, the cases that were compared and those that MLIR could not run.
    counts: BTreeMap<&'static str, [usize; 2]>,
    differences: usize,
}

fn run(options: &Options) -> Result<()> {
    let generators: Vec<Generator> = [moves::ALL, combine::ALL, memory::ALL]
        .concat()
        .into_iter()
        .filter(|(name, _)| options.selects(name))
        .collect();
    ensure!(!generators.is_empty(), "the filter selects no op");
    let folder = tools::root().join("target/conformance-vector");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("patterns.mlir"), PATTERNS)?;
    let mut comparison = Comparison {
        ours: tools::sylvite()?,
        folder,
        counts: BTreeMap::new(),
        differences: 0,
    };
    let mut rng = Rng::with_seed(options.seed);
    let numbered = (0..options.cases.unwrap_or(CASES)).zip(generators.iter().cycle());
    let cases: Vec<_> = numbered
        .map(|(number, generator)| Case::new(number, generator, rng.fork()))
        .collect();
    cases
        .chunks(CASES_PER_PROGRAM)
        .try_for_each(|batch| comparison.compare(batch))?;
    for (name, [compared, unrunnable]) in &comparison.counts {
        println!("{name:<24} {compared:>5} compared {unrunnable:>4} that MLIR cannot run");
    }
    let compared: usize = comparison.counts.values().map(|counts| counts[0]).sum();
    println!(
        "{compared} cases compared on {} back ends, {} differences",
        BACK_ENDS.len(),
        comparison.differences
    );
    ensure!(compared > 0, "MLIR ran no case");
    ensure!(
        comparison.differences == 0,
        "sylvite run differs from mlir-runner"
    );
    Ok(())
}

fn printed(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&tools::succeed(command)?.stdout).into_owned())
}

impl Comparison {
    fn theirs(&self, program: &Path) -> Result<Result<String>> {
        let (lowered, patterns) = (
            self.folder.join("lowered.mlir"),
            self.folder.join("patterns.mlir"),
        );
        let mut lower = Command::new(tools::peer("mlir-opt-20")?);
        lower.arg(program).arg(format!(
            "--transform-preload-library=transform-library-paths={}",
            patterns.display()
        ));
        lower
            .args(PASSES.split_whitespace())
            .arg("-o")
            .arg(&lowered);
        let mut execute = Command::new(tools::peer("mlir-runner-20")?);
        let library = tools::peers_folder().join("mlir20/lib/libmlir_c_runner_utils.so.20.1");
        execute
            .arg(&lowered)
            .args(["--entry-point-result=void", "--O0", "--enable-matrix"])
            .arg(format!("--shared-libs={}", library.display()));
        Ok(tools::succeed(&mut lower).and_then(|_| printed(&mut execute)))
    }

    /// Halves a batch until each case that differs, or that MLIR cannot run, stands alone.
    fn compare(&mut self, batch: &[Case]) -> Result<()> {
        let program = self.folder.join("program.mlir");
        fs::write(&program, case::program(batch))?;
        let theirs = self.theirs(&program)?;
        let ours = |back_end| {
            printed(
                Command::new(&self.ours)
                    .arg("run")
                    .arg(&program)
                    .args(["--backend", back_end]),
            )
        };
        let differs = |ours: &Result<String>| {
            !ours
                .as_ref()
                .is_ok_and(|ours| theirs.as_ref().ok().is_none_or(|theirs| theirs == ours))
        };
        let difference = || {
            BACK_ENDS
                .into_iter()
                .map(|back_end| (back_end, ours(back_end)))
                .find(|(_, ours)| differs(ours))
        };
        if batch.len() > 1 && (theirs.is_err() || difference().is_some()) {
            let (first, second) = batch.split_at(batch.len() / 2);
            return self.compare(first).and_then(|()| self.compare(second));
        }
        if let Some((back_end, ours)) = (batch.len() == 1).then(difference).flatten() {
            let kept = self.folder.join(format!("{}.mlir", batch[0].name()));
            fs::rename(&program, &kept)?;
            println!(
                "{} differs on {back_end}\n  MLIR:    {theirs:?}\n  sylvite: {ours:?}",
                kept.display()
            );
            self.differences += 1;
        } else if theirs.is_err() {
            fs::rename(
                &program,
                self.folder
                    .join(format!("unrunnable-{}.mlir", batch[0].name())),
            )?;
        }
        batch.iter().for_each(|case| {
            self.counts.entry(case.generator).or_default()[usize::from(theirs.is_err())] += 1
        });
        Ok(())
    }
}
