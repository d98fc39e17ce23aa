//! sylvite-filecheck's speed beside FileCheck's, how its time grows, and its memory.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::area::{Area, Options};
use crate::tools::{peer, release_binary};

pub const AREA: Area = Area {
    name: "filecheck",
    about: "sylvite-filecheck against FileCheck; linear time; memory on 100 MB",
    run,
};

const LINES: usize = 20_000;
const ROUNDS: usize = 3;
/// Eight times the input may take this many times as long: 8 is linear, and 64 quadratic.
const MAX_GROWTH: f64 = 16.0;
const MAX_MEGABYTES: u64 = 300;

struct Workload {
    check: String,
    input: String,
    flags: &'static [&'static str],
    status: i32,
}

fn workload(check: impl Into<String>, input: String) -> Workload {
    Workload {
        check: check.into(),
        input,
        flags: &[],
        status: 0,
    }
}

impl Workload {
    fn with(self, flags: &'static [&'static str]) -> Self {
        Self { flags, ..self }
    }

    fn failing(self) -> Self {
        Self { status: 1, ..self }
    }

    fn write(&self, folder: &Path) -> Result<()> {
        fs::write(folder.join("check"), &self.check)?;
        Ok(fs::write(folder.join("input"), &self.input)?)
    }

    fn command(&self, mut command: Command, folder: &Path) -> Result<Command> {
        command
            .arg("check")
            .args(self.flags)
            .current_dir(folder)
            .stderr(Stdio::null());
        command.stdin(fs::File::open(folder.join("input"))?);
        Ok(command)
    }

    /// The best time of each program, taking turns.
    fn time<const N: usize>(&self, programs: [&Path; N], folder: &Path) -> Result<[Duration; N]> {
        self.write(folder)?;
        let mut best = [Duration::MAX; N];
        for _ in 0..ROUNDS {
            for (program, best) in programs.iter().zip(&mut best) {
                let mut command = self.command(Command::new(program), folder)?;
                let start = Instant::now();
                let status = command.status()?;
                *best = start.elapsed().min(*best);
                ensure!(
                    status.code() == Some(self.status),
                    "{} ended with {status}",
                    program.display()
                );
            }
        }
        Ok(best)
    }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|index| line(index) + "\n").collect()
}

fn listing(count: usize) -> String {
    lines(count, |n| {
        format!("    %{n} = arith.addi %{}, %arg{} : i32", n - 1, n % 7)
    })
}

fn per_line(count: usize, directive: impl Fn(usize) -> String) -> Workload {
    workload(lines(count, directive), listing(count))
}

fn captures(count: usize, regex: &str) -> Workload {
    let line = |n| {
        format!(
            "// CHECK: %[[V{n}:{regex}]] = arith.addi %[[V{}]], %{{{{.*}}}} : i32",
            n - 1
        )
    };
    per_line(count, line).with(&["-DV0=0"])
}

/// A name, the least speed-up allowed, and the workload.
type Race = (&'static str, f64, fn() -> Workload);

const RACES: [Race; 16] = [
    ("captures", 5.0, || captures(LINES, "[0-9]+")),
    ("captures with .*", 5.0, || captures(LINES, ".*")),
    ("fixed text", 1.0, || {
        per_line(LINES, |n| format!("// CHECK: %{n} = arith.addi"))
    }),
    ("numeric variables", 1.0, || {
        per_line(LINES, |_| {
            "// CHECK: %[[#N:N+1]] = arith.addi %[[#]],".into()
        })
        .with(&["-D#N=0"])
    }),
    ("alternatives", 1.0, || {
        per_line(LINES, |n| {
            format!("// CHECK: %{n} = [[OP:arith\\.(addi|muli)]] {{{{(%[a-z0-9]+,? )+}}}}:")
        })
    }),
    ("back-references", 1.0, || {
        per_line(LINES, |_| {
            "// CHECK: = [[A:[a-z]]]rith.[[A]]ddi %{{.*}} : i32".into()
        })
    }),
    ("labels", 1.0, || {
        per_line(LINES, |n| {
            format!("// CHECK-LABEL: %{n} =\n// CHECK-SAME: [[A:%[0-9]+]]")
        })
        .with(&["--enable-var-scope"])
    }),
    ("full lines, any case", 1.0, || {
        per_line(LINES, |n| format!("// CHECK: %{n} = ARITH.addi {{{{.*}}}}"))
            .with(&["--match-full-lines", "--ignore-case"])
    }),
    ("implicit not", 1.0, || {
        per_line(LINES, |n| format!("// CHECK: %{n} ="))
            .with(&["--implicit-check-not={{muli|subi}}"])
    }),
    ("reversed DAG group", 1.0, || {
        per_line(2000, |n| format!("// CHECK-DAG: %{} = arith", 2001 - n))
    }),
    ("equal DAGs", 1.0, || {
        per_line(500, |_| "// CHECK-DAG: arith.{{[a-z]+}}".into())
    }),
    ("count", 1.0, || {
        workload("CHECK-COUNT-100000: arith.addi", listing(100_000))
    }),
    ("text absent from 8 MB", 1.0, || {
        workload("CHECK-NOT: arith.muli", listing(200_000))
    }),
    ("regex absent from 4 MB", 1.0, || {
        workload("CHECK-NOT: {{[a-z]+[.](mul|sub)[if]}}", listing(100_000))
    }),
    ("a failure", 1.0, || {
        workload("CHECK: %7 = arith.muli %6, %arg0 : i32", listing(LINES)).failing()
    }),
    ("one line", 1.0, || {
        per_line(1, |_| "// CHECK: %[[A:.*]] = arith".into())
    }),
];

/// Workloads by size, the later ones built to trap a backtracking matcher.
type Scaled = (&'static str, fn(usize) -> Workload);

const SCALED: [Scaled; 7] = [
    ("captures", |size| captures(size / 40, ".*")),
    ("SAME along one line", |size| {
        workload(
            format!(
                "CHECK: f\n{}",
                "CHECK-SAME: [[A:[^,]*]],\n".repeat(size / 40)
            ),
            "f".to_owned() + &"argument, ".repeat(size / 40),
        )
    }),
    ("many .* on one line", |size| {
        workload(
            "CHECK-NOT: {{.*}}a{{.*}}a{{.*}}a{{.*}}b{{[0-9]}}",
            "ab".repeat(size / 2),
        )
    }),
    ("nested stars", |size| {
        workload("CHECK-NOT: {{(a*)*(a|aa)+[bc]}}", "a".repeat(size))
    }),
    ("optional letters", |size| {
        workload(
            "CHECK-NOT: {{a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?[bc]}}",
            "a".repeat(size),
        )
    }),
    ("one long capture", |size| {
        workload("CHECK: [[A:(a|ab)*]][[B:b*]]c", "ab".repeat(size / 2) + "c")
    }),
    ("a failure in every block", |size| {
        workload(
            "CHECK-LABEL: f\nCHECK: ret\n".repeat(size / 400),
            "f\nrot\n".repeat(size / 400),
        )
        .failing()
    }),
];

fn run(options: &Options) -> Result<()> {
    let (theirs, ours) = (peer("FileCheck")?, release_binary("sylvite-filecheck")?);
    let folder = tempfile::tempdir()?;
    let mut missed = Vec::new();
    println!(
        "{:<28}{:>12}{:>12}{:>10}",
        "case", "FileCheck", "sylvite", "speed-up"
    );
    for (name, least, workload) in RACES.iter().filter(|race| options.selects(race.0)) {
        let [theirs, ours] = workload()
            .time([&theirs, &ours], folder.path())
            .context(*name)?;
        let ratio = theirs.div_duration_f64(ours);
        println!("{name:<28}{theirs:>12.1?}{ours:>12.1?}{ratio:>9.1}x");
        missed.extend((ratio < *least).then_some(*name));
    }
    println!(
        "\n{:<28}{:>12}{:>12}{:>10}",
        "growth", "size 1", "size 8", "ratio"
    );
    for (name, workload) in SCALED.iter().filter(|scaled| options.selects(scaled.0)) {
        let [small] = workload(500_000)
            .time([&ours], folder.path())
            .context(*name)?;
        let [large] = workload(4_000_000)
            .time([&ours], folder.path())
            .context(*name)?;
        let ratio = large.div_duration_f64(small);
        println!("{name:<28}{small:>12.1?}{large:>12.1?}{ratio:>9.1}x");
        missed.extend((ratio > MAX_GROWTH).then_some(*name));
    }
    if options.selects("memory") && peak_megabytes(&ours, folder.path())? > MAX_MEGABYTES {
        missed.push("memory");
    }
    ensure!(
        missed.is_empty(),
        "missed its target: {}",
        missed.join("; ")
    );
    Ok(())
}

/// The largest resident size over several checks of a 100 MB input, as GNU time reports it.
fn peak_megabytes(ours: &Path, folder: &Path) -> Result<u64> {
    let time = peer("time").context("measuring memory needs GNU time")?;
    let block = listing(LINES);
    let input = block.repeat(100_000_000 / block.len() + 1) + "last\n";
    let mut big = workload("", input);
    big.write(folder)?;
    println!("\n{:<28}{:>12}", "100 MB input", "memory");
    let mut peak = 0;
    let cases: [(&str, &str, &[&str], i32); 4] = [
        (
            "a match at the end",
            "CHECK-NOT: {{mul|sub}}\nCHECK: [[A:l.*]]",
            &[],
            0,
        ),
        ("ignoring case", "CHECK: LAST", &["--ignore-case"], 0),
        (
            "a failure, with its dump",
            "CHECK: %1 =\nCHECK-NEXT: last",
            &[],
            1,
        ),
        (
            "a count of two million",
            "CHECK-COUNT-2000000: %[[A:[0-9]+]] =",
            &[],
            0,
        ),
    ];
    for (name, check, flags, status) in cases {
        big.flags = flags;
        fs::write(folder.join("check"), check)?;
        let mut command = Command::new(&time);
        command
            .args(["--quiet", "--format=%M", "--output=memory"])
            .arg(ours);
        ensure!(
            big.command(command, folder)?.status()?.code() == Some(status),
            "{name}: wrong status"
        );
        let kibibytes: u64 = fs::read_to_string(folder.join("memory"))?.trim().parse()?;
        let megabytes = kibibytes * 1024 / 1_000_000;
        println!("{name:<28}{megabytes:>9} MB");
        peak = peak.max(megabytes);
    }
    Ok(peak)
}
