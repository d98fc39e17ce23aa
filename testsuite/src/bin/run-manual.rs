//! Does what a page of the manual shows, in the current folder. `testsuite/manual` has a test for each page.
//!
//! - A `syl` block is checked, and saved under its pipeline's name. A `syl,wrong` block must be refused.
//! - Each command of an `sh` block must succeed, or fail if its comment has the word "fails".
//! - Each `$ ` line of a `console` block prints the lines below it, where `...` stands for any lines.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const PRELUDE: &str = include_str!("../../manual/Inputs/prelude.sh");

fn main() -> Result<()> {
    let page = std::env::args().nth(1).context("name a page")?;
    fs::create_dir_all("examples")?;
    for entry in fs::read_dir(repository().join("examples"))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), Path::new("examples").join(entry.file_name()))?;
        }
    }
    let text = fs::read_to_string(repository().join(&page))?;
    let mut count = 0;
    let blocks = text.split("```").skip(1).step_by(2);
    for (kind, body) in blocks.filter_map(|it| it.split_once('\n')) {
        match kind {
            "syl" | "syl,wrong" => check_source(body, kind == "syl")?,
            "sh" => body
                .replace("\\\n", "")
                .lines()
                .try_for_each(check_command)?,
            "console" => format!("\n{body}")
                .split("\n$ ")
                .skip(1)
                .try_for_each(check_transcript)?,
            _ => continue,
        }
        count += 1;
    }
    ensure!(count > 0, "{page} shows nothing to run");
    Ok(())
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// Whether `command` succeeds, and what it prints.
fn shell(command: &str) -> Result<(bool, String)> {
    println!("$ {command}");
    let output = Command::new("bash")
        .args([
            "-o",
            "pipefail",
            "-c",
            &format!("exec 2>&1\n{PRELUDE}\n{command}"),
        ])
        .env("REPOSITORY", repository())
        .stdin(Stdio::null())
        .output()?;
    Ok((
        output.status.success(),
        String::from_utf8_lossy(&output.stdout).into_owned(),
    ))
}

fn check_source(source: &str, is_right: bool) -> Result<()> {
    // Without a pipeline, the block is a few lines of one.
    let Some((_, rest)) = source.rsplit_once("pipeline ") else {
        return Ok(());
    };
    let name = rest.split(' ').next().unwrap_or_default();
    fs::write(format!("{name}.syl"), source)?;
    let (_, printed) = shell(&format!("sylvite check {name}.syl"))?;
    ensure!(printed.is_empty() == is_right, "{source}{printed}");
    Ok(())
}

fn check_command(command: &str) -> Result<()> {
    let must_fail = command
        .split_once(" # ")
        .is_some_and(|(_, comment)| comment.contains("fails"));
    let (succeeded, printed) = shell(command)?;
    ensure!(
        succeeded != must_fail,
        "`{command}` ends otherwise than the page says:\n{printed}"
    );
    Ok(())
}

fn check_transcript(step: &str) -> Result<()> {
    let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
    let (succeeded, printed) = shell(command)?;
    ensure!(
        succeeded != expected.contains("error"),
        "`{command}` ends otherwise than the page says:\n{printed}"
    );
    let mut rest = printed.as_str();
    for piece in format!("{expected}\n").split("...\n") {
        let found = rest.find(piece.trim_end());
        rest = &rest[found
            .with_context(|| format!("`{command}` does not print\n{piece}\nbut\n{printed}"))?..];
    }
    Ok(())
}
