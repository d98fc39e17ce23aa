//! `sylvite-verify`: checks the annotations in a file against the diagnostics of any tool.

mod options;
mod syntax;
mod tool;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use clap::{CommandFactory, Parser};

use crate::expect::{self, Chunk, Comment, Failure, Side};
use crate::{files, process};
use options::Options;
use tool::{Stop, Tool};

/// Blessing moves lines, and some messages quote line numbers, so it may take a few rounds.
const BLESSING_ROUNDS: usize = 4;

/// Runs as `sylvite-verify` does, and gives the exit status. `arguments` starts with its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> i32 {
    let mut options = Options::parse_from(arguments);
    let result = match (options.file.clone(), options.completions) {
        (Some(file), None) => options
            .complete()
            .map_err(Stop::CannotRun)
            .and_then(|()| verify(&file, &options)),
        (_, shell) => {
            let mut script = Vec::new();
            shell.inspect(|&shell| {
                clap_complete::generate(
                    shell,
                    &mut Options::command(),
                    "sylvite-verify",
                    &mut script,
                )
            });
            Ok((String::from_utf8_lossy(&script).into_owned(), String::new()))
        }
    };
    let (status, output, errors) = match result {
        Ok((output, errors)) => (i32::from(!errors.is_empty()), output, errors),
        Err(Stop::ToolFailed(report)) => (1, String::new(), report),
        Err(Stop::CannotRun(problem)) => (
            2,
            String::new(),
            format!("sylvite-verify: error: {problem}\n"),
        ),
    };
    if let Some(signal) = process::interruption() {
        return 128 + signal;
    }
    // A closed pipe changes nothing about the verdict.
    let _ = std::io::stdout().write_all(output.as_bytes());
    let _ = std::io::stderr().write_all(errors.as_bytes());
    status
}

/// Gives the diff of a blessing, and the report of the failures that remain.
fn verify(file: &Path, options: &Options) -> Result<(String, String), Stop> {
    let _supervisor = process::Supervisor::start().map_err(Stop::CannotRun)?;
    let bytes = std::fs::read(file)
        .map_err(files::cannot("read", file))
        .map_err(Stop::CannotRun)?;
    let (name, source) = (file.to_string_lossy(), String::from_utf8_lossy(&bytes));
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(Stop::CannotRun(format!(
            "`{name}` is UTF-16; save it as UTF-8"
        )));
    }
    let comment = match &options.comment {
        Some(opener) => Comment {
            opener: opener.clone(),
            closer: String::new(),
        },
        None => Comment::of(file, &source),
    };
    let tool = Tool::new(file, &source, options);
    let style = syntax::style(file, &source, &comment, options);
    let mut text = source.to_string();
    for round in 0.. {
        let checked = check(&text, &tool, &comment, options)?;
        let failures: Vec<_> = checked
            .iter()
            .flat_map(|(_, failures)| failures)
            .cloned()
            .collect();
        if failures.is_empty() {
            break;
        }
        if round == BLESSING_ROUNDS {
            // Some messages stay on the first line, and some lines are inside comments.
            text = source.to_string();
            continue;
        }
        if !options.bless || round > 2 * BLESSING_ROUNDS {
            let verdict = if options.bless {
                "note: blessing does not settle, so nothing is written\n"
            } else {
                ""
            };
            return Ok((
                String::new(),
                expect::render(&failures, &name, &text) + verdict,
            ));
        }
        let side = if round < BLESSING_ROUNDS {
            Side::Above
        } else {
            Side::End
        };
        match expect::rewritten(&text, &checked, &style, side) {
            Ok(blessed) => text = blessed,
            Err(problem) => return Ok((String::new(), format!("{name}: error: {problem}\n"))),
        }
    }
    let diff = if text == source {
        Ok(String::new())
    } else {
        expect::save(file, &source, &text)
    };
    Ok((diff.map_err(Stop::CannotRun)?, String::new()))
}

fn check<'a>(
    text: &'a str,
    tool: &Tool<'_>,
    comment: &Comment,
    options: &Options,
) -> Result<Vec<(Chunk<'a>, Vec<Failure>)>, Stop> {
    let chunks = match &options.split_input_file {
        None => vec![Chunk::whole(text)],
        Some(Some(marker)) => expect::split(text, marker),
        Some(None) if text.contains(expect::SPLIT_MARKER) => {
            expect::split(text, expect::SPLIT_MARKER)
        }
        Some(None) => expect::split(text, &format!("{} -----", comment.opener)),
    };
    // A marker at either end of the file leaves nothing to compile.
    let is_split = chunks.len() > 1;
    chunks
        .into_iter()
        .filter(|chunk| !is_split || !chunk.text.trim().is_empty())
        .map(|chunk| Ok((chunk, syntax::check(&chunk, tool, comment, options)?)))
        .collect()
}
