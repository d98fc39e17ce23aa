//! Times `sylvite opt` against `mlir-opt` 20: parsing, verifying and printing.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "verifier",
    about: "sylvite opt against mlir-opt 20",
    run,
};

/// `N` stands for the function's number, and `W` for a vector's width.
const HEAD: &str =
    "func.func @kernel_N(%in: memref<?x?xf32>, %out: memref<?x?xf32>, %n: index, %gain: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
";
const BODY: &str = "  %width_N = arith.constant W : index
  %bias_N = arith.constant dense<N.5> : vector<Wxf32>
  %gains_N = vector.broadcast %gain : f32 to vector<Wxf32>
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%y) : index = (%c0) to (%n) step (%c1) {
        %total = scf.for %x = %c0 to %n step %width_N iter_args(%sum = %gain) -> (f32) {
          %next = arith.addi %x, %c1 : index
          %left = vector.load %in[%y, %x] : memref<?x?xf32>, vector<Wxf32>
          %right = vector.transfer_read %in[%y, %next], %gain {in_bounds = [true]} : memref<?x?xf32>, vector<Wxf32>
          %both = arith.addf %left, %right : vector<Wxf32>
          %scaled = vector.fma %both, %gains_N, %bias_N : vector<Wxf32>
          %root = math.sqrt %scaled : vector<Wxf32>
          %is_less = arith.cmpf olt, %root, %left : vector<Wxf32>
          %least = arith.select %is_less, %root, %left : vector<Wxi1>, vector<Wxf32>
          vector.store %least, %out[%y, %x] : memref<?x?xf32>, vector<Wxf32>
          %first = vector.extract %least[0] : f32 from vector<Wxf32>
          %folded = vector.reduction <add>, %least, %first : vector<Wxf32> into f32
          %product = arith.mulf %folded, %sum : f32
          scf.yield %product : f32
        }
        memref.store %total, %out[%y, %c0] : memref<?x?xf32>
        omp.yield
      }
    }
    omp.terminator
  }
";
const TAIL: &str = "  return\n}\n";

struct Workload {
    name: &'static str,
    bytes: usize,
    is_one_function: bool,
    rounds: usize,
    /// How many times as fast as MLIR we must be. Without one, only we are timed.
    target: Option<f64>,
}

const WORKLOADS: [Workload; 5] = [
    Workload {
        name: "small",
        bytes: 1,
        is_one_function: false,
        rounds: 30,
        target: Some(20.0),
    },
    Workload {
        name: "10 MB",
        bytes: 10 << 20,
        is_one_function: false,
        rounds: 5,
        target: Some(8.0),
    },
    Workload {
        name: "10 MB, one function",
        bytes: 10 << 20,
        is_one_function: true,
        rounds: 3,
        target: Some(5.0),
    },
    Workload {
        name: "100 MB",
        bytes: 100 << 20,
        is_one_function: false,
        rounds: 2,
        target: None,
    },
    Workload {
        name: "100 MB, one function",
        bytes: 100 << 20,
        is_one_function: true,
        rounds: 2,
        target: None,
    },
];

/// Writes as a stream, since a child's peak memory starts from that of this process.
fn generate(path: &Path, workload: &Workload) -> Result<()> {
    let (mut file, count) = (
        BufWriter::new(File::create(path)?),
        workload.bytes.div_ceil(BODY.len()),
    );
    for number in 0..count {
        let head = if number == 0 || !workload.is_one_function {
            HEAD
        } else {
            ""
        };
        let tail = if number == count - 1 || !workload.is_one_function {
            TAIL
        } else {
            ""
        };
        let text = [head, BODY, tail]
            .concat()
            .replace('N', &number.to_string());
        file.write_all(text.replace('W', ["4", "8", "16"][number % 3]).as_bytes())?;
    }
    Ok(file.flush()?)
}

/// The milliseconds and the peak megabytes of one run.
fn measure(command: &mut Command) -> Result<[f64; 2]> {
    let start = Instant::now();
    let usage = command.stdout(Stdio::null()).spawn()?.wait4()?;
    ensure!(
        usage.status.success(),
        "{command:?} ended with {}",
        usage.status
    );
    Ok([
        start.elapsed().as_secs_f64() * 1e3,
        usage.rusage.maxrss as f64 / f64::from(1 << 20),
    ])
}

fn run(options: &Options) -> Result<()> {
    let (sylvite, mlir) = (
        tools::release_binary("sylvite")?,
        tools::peer("mlir-opt-20")?,
    );
    let folder = tempfile::tempdir()?;
    let (path, mut is_on_target) = (folder.path().join("input.mlir"), true);
    println!(
        "{:<24}{:>20}{:>20}{:>8}",
        "file", "sylvite opt", "mlir-opt 20", "ratio"
    );
    for workload in WORKLOADS
        .iter()
        .filter(|workload| options.selects(workload.name))
    {
        generate(&path, workload)?;
        let least = |best: [f64; 2], new: [f64; 2]| [best[0].min(new[0]), best[1].min(new[1])];
        let [mut ours, mut theirs] = [[f64::INFINITY; 2]; 2];
        for _ in 0..workload.rounds {
            ours = least(ours, measure(Command::new(&sylvite).arg("opt").arg(&path))?);
            if workload.target.is_some() {
                theirs = least(theirs, measure(Command::new(&mlir).arg(&path))?);
            }
        }
        print!(
            "{:<24}{:>9.1} ms{:>5.0} MB",
            workload.name, ours[0], ours[1]
        );
        if let Some(target) = workload.target {
            print!(
                "{:>9.1} ms{:>5.0} MB{:>7.1}x (target {target}x)",
                theirs[0],
                theirs[1],
                theirs[0] / ours[0]
            );
            is_on_target &= theirs[0] >= target * ours[0] && ours[1] < theirs[1];
        }
        println!();
    }
    ensure!(is_on_target, "a target was missed");
    Ok(())
}
