//! The files in `testsuite/`, and the program that runs them.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;

use crate::tools;

/// Builds our lit, and gives a command that runs the files whose path contains `filter`.
pub fn runner(filter: Option<&str>) -> Result<Command> {
    let program = tools::dev_binary("sylvite-testsuite", "run-tests")?;
    let mut command = Command::new(
        program
            .strip_prefix(tools::root())
            .map_or(&*program, |path| path),
    );
    command
        .current_dir(tools::root())
        .args(["testsuite", "--builtin-tools", "--allow-empty-runs"]);
    if let Some(filter) = filter {
        let path = filter.strip_prefix("testsuite/").unwrap_or(filter);
        let escape = |c: char| {
            if c.is_ascii_punctuation() {
                format!("\\{c}")
            } else {
                c.to_string()
            }
        };
        command.arg(format!(
            "--filter= :: .*{}",
            path.chars().map(escape).collect::<String>()
        ));
    }
    Ok(command)
}

/// Describes each file that has checks in it and is not among `tested`, because its name or its
/// folder keeps lit away from it. Files under `Inputs` are there for other tests to use.
pub fn untested_files(tested: &BTreeSet<String>) -> Result<Vec<String>> {
    let root = tools::root().join("testsuite");
    let mut problems = Vec::new();
    for entry in WalkDir::new(&root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|it| it.file_name() != "Inputs")
    {
        let entry = entry?;
        let name = entry.path().strip_prefix(&root)?.to_string_lossy();
        let is_test = tested.contains(&*name) || [".rs", ".md"].iter().any(|it| name.ends_with(it));
        if entry.file_type().is_file() && !is_test {
            let text = String::from_utf8_lossy(&std::fs::read(entry.path())?).into_owned();
            if [
                "RUN:",
                "CHECK:",
                "CHECK-",
                "expected-error",
                "expected-warning",
            ]
            .iter()
            .any(|it| text.contains(it))
            {
                problems.push(format!(
                    "testsuite/{name} has checks, but lit.toml does not make it a test"
                ));
            }
        }
    }
    Ok(problems)
}
