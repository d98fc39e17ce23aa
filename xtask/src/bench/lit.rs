//! Times `sylvite-lit` against lit with FileCheck, on a suite of small tests.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::area::{Area, Options};
use crate::timing::best_times;
use crate::tools;

pub const AREA: Area = Area {
    name: "lit",
    about: "sylvite-lit against lit with FileCheck",
    run,
};

const TESTS: usize = 300;
const TARGET: f64 = 10.0;

/// What feeds FileCheck in each test of a suite.
struct Workload {
    name: &'static str,
    run_line: &'static str,
    rounds: usize,
    /// Whether each test starts another program, whose time no runner can save.
    starts_program: bool,
}

const WORKLOADS: [Workload; 3] = [
    Workload {
        name: "file",
        run_line: "FileCheck %s < %s.out",
        rounds: 5,
        starts_program: false,
    },
    // lit's `cat` starts Python, so one round is long enough.
    Workload {
        name: "cat",
        run_line: "cat %s.out | FileCheck %s",
        rounds: 1,
        starts_program: false,
    },
    Workload {
        name: "sed",
        run_line: "sed s/add/add/ %s.out | FileCheck %s",
        rounds: 3,
        starts_program: true,
    },
];

/// The options of each way to run `sylvite-lit`, with its heading.
const WAYS: [(&str, &str); 3] = [
    ("lit.toml", "--builtin-tools --config-prefix=native"),
    ("lit.cfg.py", "--builtin-tools"),
    ("+ LLVM's FileCheck", ""),
];

fn run(options: &Options) -> Result<()> {
    let (ours, lit) = (tools::release_binary("sylvite-lit")?, tools::peer("lit")?);
    let tests = options.cases.unwrap_or(TESTS);
    let headings = WAYS.map(|(heading, _)| format!("{heading:>20}")).concat();
    println!("{:<40}{:>10}{headings}", format!("{tests} tests of"), "lit");
    let mut is_on_target = true;
    for workload in WORKLOADS
        .iter()
        .filter(|workload| options.selects(workload.name))
    {
        let folder = tempfile::tempdir()?;
        write_suite(folder.path(), tests, workload.run_line)?;
        let [toml, python, their_file_check] =
            WAYS.map(|(_, arguments)| command(&ours, arguments, folder.path()));
        let commands = [
            &mut command(&lit, "", folder.path())?,
            &mut toml?,
            &mut python?,
            &mut their_file_check?,
        ];
        let [theirs, times @ ..] = best_times(workload.rounds, commands)?;
        let cells = times.map(|time| {
            format!(
                "{:>10} ms{:>6.1}x",
                time.as_millis(),
                theirs.div_duration_f64(time)
            )
        });
        println!(
            "{:<40}{:>7} ms{}",
            workload.run_line,
            theirs.as_millis(),
            cells.concat()
        );
        if workload.starts_program {
            let floor = floor(folder.path(), tests)?;
            let most = theirs.div_duration_f64(floor);
            println!(
                "{:<50}{:>10} ms{most:>6.1}x",
                "  the `sed` processes alone, under xargs",
                floor.as_millis()
            );
        } else {
            is_on_target &= theirs.div_duration_f64(times[0].max(times[1])) >= TARGET;
        }
    }
    ensure!(
        is_on_target,
        "the target is {TARGET}x, with our FileCheck and no other program"
    );
    Ok(())
}

/// Both runners get the same FileCheck, and the same interpreter for the configuration.
fn command(program: &Path, arguments: &str, suite: &Path) -> Result<Command> {
    let peers = ["bin", "venv/bin"].map(|folder| tools::peers_folder().join(folder));
    let usual = std::env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(program);
    command
        .args(arguments.split_whitespace())
        .arg("-s")
        .arg(suite);
    command.env(
        "PATH",
        std::env::join_paths(peers.into_iter().chain(std::env::split_paths(&usual)))?,
    );
    Ok(command)
}

fn floor(folder: &Path, tests: usize) -> Result<Duration> {
    let cores = std::thread::available_parallelism()?;
    let script = format!(
        "seq 0 {} | xargs -P {cores} -I N sed s/add/add/ N.test.out",
        tests.saturating_sub(1)
    );
    let mut command = Command::new("sh");
    command
        .args(["-c", &script])
        .current_dir(folder)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    Ok(best_times(3, [&mut command])?[0])
}

fn write_suite(folder: &Path, tests: usize, run_line: &str) -> Result<()> {
    let python = "import lit.formats\nconfig.name = 'bench'\nconfig.suffixes = ['.test']\n\
                  config.test_format = lit.formats.ShTest()\n";
    fs::write(folder.join("lit.cfg.py"), python)?;
    fs::write(
        folder.join("native.toml"),
        "name = 'bench'\nsuffixes = ['.test']\n",
    )?;
    for index in 0..tests {
        let test = format!(
            "; RUN: {run_line}\n\
             ; CHECK-LABEL: func @f{index}(\n\
             ; CHECK-NEXT: %[[SUM:[a-z0-9]+]] = add %a, {index}\n\
             ; CHECK-NOT: call\n\
             ; CHECK: return %[[SUM]] : {{{{i[0-9]+}}}}\n"
        );
        let output = format!(
            "func @f{index}(%a: i32) {{\n  %v{index} = add %a, {index}\n  return %v{index} : i32\n}}\n"
        );
        fs::write(folder.join(format!("{index}.test")), test)?;
        fs::write(folder.join(format!("{index}.test.out")), output)?;
    }
    Ok(())
}
