//! The transcript of a test, in lit's layout: comments around commands that can be pasted.

use std::borrow::Cow;
use std::path::Path;

use signal_hook::consts::{SIGKILL, SIGTERM};

use crate::lit::substitute::RunLine;
use crate::process::{Captured, Ending, signal_name};

/// `word` as a POSIX shell must be given it.
pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "@%+=:,./-_".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
    }
}

/// `words` as one command of a POSIX shell.
pub(crate) fn quote_all(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| quote(word))).join(" ")
}

pub(super) fn origin(run: &RunLine) -> String {
    if run.line == 0 {
        "preamble command".to_owned()
    } else {
        format!("RUN: at line {}", run.line)
    }
}

/// `ending` is that of the program, and `verdict` what any `not` made of it.
pub(super) fn command(
    words: &[String],
    output: Option<&Captured>,
    error: &Captured,
    ending: Ending,
    verdict: Ending,
) -> String {
    let mut log = format!("# executed command: {}\n", quote_all(words));
    for (title, captured) in output
        .map(|output| ("stdout", output))
        .into_iter()
        .chain([("stderr", error)])
    {
        log += &frame(title, &captured.text());
        if captured.is_truncated {
            log += "# note: the rest of the output is not shown\n";
        }
    }
    if verdict != Ending::SUCCESS {
        if let Ending::Signal(signal) = ending {
            let verb = if matches!(signal, SIGTERM | SIGKILL) {
                "was ended by"
            } else {
                "crashed with"
            };
            log += &format!("# note: the program {verb} {}\n", signal_name(signal));
        }
        log += &format!(
            "# error: command failed with exit status: {}\n",
            status(verdict)
        );
    }
    log
}

pub(super) fn refusal(problem: &str) -> String {
    frame("stderr", problem) + "# error: command failed with exit status: 127\n"
}

pub(super) fn reproduction(folder: &Path, command: &str) -> String {
    format!(
        "# to repeat this line:\ncd {} && {command}\n",
        quote(&folder.to_string_lossy())
    )
}

pub(super) fn transcript(ending: Ending, stdout: &str, stderr: &str) -> String {
    let mut text = format!("Exit Code: {}\n", status(ending));
    for (title, output) in [("stdout", stdout), ("stderr", stderr)] {
        if !output.is_empty() {
            text += &format!("\nCommand Output ({title}):\n--\n{output}\n--\n");
        }
    }
    text
}

fn frame(title: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let lines: String = text.lines().flat_map(|line| ["# | ", line, "\n"]).collect();
    format!("# .---command {title}------------\n{lines}# `-----------------------------\n")
}

/// As Python gives it: a signal is negative.
pub(super) fn status(ending: Ending) -> i32 {
    match ending {
        Ending::Exit(code) => code,
        Ending::Signal(signal) => -signal,
        Ending::Timeout => -SIGKILL,
    }
}
