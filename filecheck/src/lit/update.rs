//! `--update-tests`: corrects a test from the command at which it failed.

use std::fs;
use std::path::{Path, PathBuf};

use super::execute::Execution;
use super::shell::{FailedCommand, quote};
use super::substitute::{RunLine, real_path};
use crate::files::{self, cannot};

/// Changes what `command` found wrong, and gives the change as a diff. Empty if there is none.
pub(super) fn apply(command: &FailedCommand, execution: &Execution<'_>) -> Result<String, String> {
    let Some((program, arguments)) = command.arguments.split_first() else {
        return Ok(String::new());
    };
    if program == "diff" {
        let Some((expected, actual)) = compared_files(command, execution) else {
            return Ok(String::new());
        };
        let contents = fs::read(&actual).map_err(cannot("read", &actual))?;
        return change(&expected, || {
            files::replace(&expected, &contents).map_err(cannot("write", &expected))
        });
    }
    let tool = execution.context.toolbox.named(Path::new(program));
    let Some(arguments) = tool.and_then(|tool| tool.update?(arguments)) else {
        return Ok(String::new());
    };
    let words: Vec<_> = std::iter::once(program)
        .chain(&arguments)
        .map(|word| quote(word))
        .collect();
    change(&execution.test.source(), || {
        let shell = execution.shell(&command.folder, command.environment.clone());
        let run = shell.run(&[RunLine {
            line: 0,
            command: words.join(" "),
        }]);
        run.map(drop).map_err(|mistake| mistake.problem)
    })
}

/// The file that the suite keeps and the one that the test wrote, if `diff` compared such a pair.
fn compared_files(
    command: &FailedCommand,
    execution: &Execution<'_>,
) -> Option<(PathBuf, PathBuf)> {
    let test = execution.test;
    let paths = command.arguments[1..]
        .iter()
        .map(|argument| real_path(&command.folder.join(argument)));
    let output_folder = real_path(test.temporary_base().parent()?);
    let (written, kept): (Vec<_>, Vec<_>) = paths
        .filter(|path| path.is_file())
        .partition(|path| path.starts_with(&output_folder));
    let ([expected], [actual]) = (&kept[..], &written[..]) else {
        return None;
    };
    let is_fixture =
        expected.starts_with(&test.suite.source_root) && *expected != real_path(&test.source());
    is_fixture.then(|| (expected.clone(), actual.clone()))
}

fn change(path: &Path, action: impl FnOnce() -> Result<(), String>) -> Result<String, String> {
    let read = || fs::read(path).map_err(cannot("read", path));
    let before = read()?;
    action()?;
    let (after, name) = (read()?, path.to_string_lossy());
    Ok(files::diff(
        &name,
        &String::from_utf8_lossy(&before),
        &String::from_utf8_lossy(&after),
    ))
}
