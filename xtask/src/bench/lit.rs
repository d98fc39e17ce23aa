//! Times `sylvite-lit` against lit with FileCheck, on a suite of small tests.

use std::fs;
use std::path::Path;
use std::process::Command;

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
const ROUNDS: usize = 5;
const TARGET: f64 = 10.0;

fn run(options: &Options) -> Result<()> {
    let ours = tools::release_binary("sylvite-filecheck", "sylvite-lit")?;
    let (lit, file_check) = (tools::peer("lit")?, tools::peer("FileCheck")?);
    let folder = tempfile::tempdir()?;
    let tests = options.cases.unwrap_or(TESTS);
    write_suite(folder.path(), tests)?;
    // Both programs get the same FileCheck, and the same interpreter for the configuration.
    let folders = [
        file_check.parent(),
        Some(&tools::peers_folder().join("venv/bin")),
    ]
    .map(|it| it.map(Path::to_owned));
    let usual = std::env::var_os("PATH").unwrap_or_default();
    let search_path = std::env::join_paths(
        folders
            .into_iter()
            .flatten()
            .chain(std::env::split_paths(&usual)),
    )?;
    let command = |program: &Path, arguments: &[&str]| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .arg("-s")
            .arg(folder.path())
            .env("PATH", &search_path);
        command
    };
    let [theirs, toml, python, their_file_check] = best_times(
        ROUNDS,
        [
            &mut command(&lit, &[]),
            &mut command(&ours, &["--builtin-tools", "--config-prefix=native"]),
            &mut command(&ours, &["--builtin-tools"]),
            &mut command(&ours, &[]),
        ],
    )?;
    println!("{tests} tests of `sed ... | FileCheck`, best of {ROUNDS}");
    let rows = [
        ("lit with FileCheck", theirs),
        ("sylvite-lit, lit.toml", toml),
        ("sylvite-lit, lit.cfg.py", python),
        (
            "sylvite-lit, lit.cfg.py, LLVM's FileCheck",
            their_file_check,
        ),
    ];
    for (name, time) in rows {
        println!(
            "{name:<44}{:>6} ms{:>7.1}x",
            time.as_millis(),
            theirs.div_duration_f64(time)
        );
    }
    ensure!(
        theirs.div_duration_f64(toml.max(python)) >= TARGET,
        "the target is {TARGET}x with our FileCheck"
    );
    Ok(())
}

/// Each test starts one real process, as the compiler under test would be.
fn write_suite(folder: &Path, tests: usize) -> Result<()> {
    let python = "import lit.formats\nconfig.name = 'bench'\nconfig.suffixes = ['.test']\n\
                  config.test_format = lit.formats.ShTest()\n";
    fs::write(folder.join("lit.cfg.py"), python)?;
    fs::write(
        folder.join("native.toml"),
        "name = 'bench'\nsuffixes = ['.test']\n",
    )?;
    for index in 0..tests {
        let test = format!(
            "; RUN: sed '/^;/d' %s | FileCheck %s\n\
             ; CHECK-LABEL: func @f{index}(\n\
             ; CHECK-NEXT: %[[SUM:[a-z0-9]+]] = add %a, {index}\n\
             ; CHECK-NOT: call\n\
             ; CHECK: return %[[SUM]] : {{{{i[0-9]+}}}}\n\
             func @f{index}(%a: i32) {{\n  %v{index} = add %a, {index}\n  return %v{index} : i32\n}}\n"
        );
        fs::write(folder.join(format!("{index}.test")), test)?;
    }
    Ok(())
}
