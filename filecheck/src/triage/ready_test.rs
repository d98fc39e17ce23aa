//! Turns a reduced input into a test with a RUN line and annotations, and checks that it passes.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::template::own_words;
use super::tool::{Input, Outcome, Runner, Tool};
use crate::expect::{self, Chunk, Comment, Diagnostic, Mode};
use crate::process::Ending;

/// Ways to start a comment, to try when the file's extension misleads.
const OPENERS: [&str; 4] = ["//", "#", ";", "--"];
/// Annotations quote no more of a message than this.
const MAX_QUOTED: usize = 200;

/// Five or more plain words with commas between, such as the dialects that a build has.
static LONG_LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(?:['`"]?[\w.+-]*[a-z][\w.+-]*['`"]?, ){4,}"#)
        .expect("the built-in pattern is valid")
});

pub(super) struct TestWriter {
    /// A command to go to the folder that the tool's arguments are relative to, or nothing.
    preamble: String,
    run_line: String,
    opener: Option<String>,
    /// Whether to spell annotations as MLIR does.
    uses_braces: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// The RUN line first, and each annotation over its line.
    Usual,
    /// The same, quoting no names, for a tool that finds them in comments too.
    WithoutNames,
    /// Everything after the input, whose first lines or line numbers matter.
    Trailing,
}

impl TestWriter {
    pub(super) fn new(
        tool: &Tool,
        run_line: Option<String>,
        opener: Option<String>,
        uses_braces: bool,
    ) -> Self {
        Self {
            preamble: run_line
                .is_none()
                .then(|| change_of_folder(tool))
                .flatten()
                .unwrap_or_default(),
            run_line: run_line.unwrap_or_else(|| default_run_line(tool)),
            opener,
            uses_braces,
        }
    }

    /// Gives `None` if the input has no diagnostics, or no way of writing them down passes.
    pub(super) fn write(
        &self,
        input: &Input,
        diagnostics: &[Diagnostic],
        runner: &mut Runner<'_>,
    ) -> Outcome<Option<Input>> {
        let Some(text) = str::from_utf8(&input.text)
            .ok()
            .filter(|_| !diagnostics.is_empty())
        else {
            return Ok(None);
        };
        for comment in self.comments(input) {
            for layout in [Layout::Usual, Layout::WithoutNames, Layout::Trailing] {
                let Some(test) = self.lay_out(
                    text,
                    &input.file_name("input"),
                    diagnostics,
                    &comment,
                    layout,
                ) else {
                    continue;
                };
                let test = self.respelt(test);
                let input = input.with_text(test.clone().into_bytes());
                let observation = runner.observe(&input)?;
                let has_ended_well = matches!(observation.ending, Ending::Exit(..=128 | 160..))
                    && super::crash::signature(&observation).is_none();
                if has_ended_well
                    && expect::check(&Chunk::whole(&test), &observation.diagnostics, Mode::All)
                        .is_empty()
                {
                    return Ok(Some(input));
                }
            }
        }
        Ok(None)
    }

    fn respelt(&self, test: String) -> String {
        if !self.uses_braces {
            return test;
        }
        let mut lines: Vec<String> = test.lines().map(|line| format!("{line}\n")).collect();
        for annotation in expect::annotations(&Chunk::whole(&test)).0 {
            let text = annotation.text();
            let end = annotation.columns.end;
            let delimited = end - text.len() - "<<>>".len()..end;
            lines[annotation.line - 1].replace_range(delimited, &["{{", text, "}}"].concat());
        }
        lines.concat()
    }

    fn comments(&self, input: &Input) -> Vec<Comment> {
        let line_comment = |opener: &str| Comment {
            opener: opener.to_owned(),
            closer: String::new(),
        };
        if let Some(opener) = &self.opener {
            return vec![line_comment(opener)];
        }
        let usual = Comment::of(Path::new(&input.file_name("test")), "");
        let others = OPENERS
            .into_iter()
            .map(line_comment)
            .filter(|other| *other != usual);
        std::iter::once(usual.clone()).chain(others).collect()
    }

    fn lay_out(
        &self,
        text: &str,
        file: &str,
        diagnostics: &[Diagnostic],
        comment: &Comment,
        layout: Layout,
    ) -> Option<String> {
        // GNU tools choose their quotation marks by the locale, which lit does not pass on.
        let has_curly_quotes = diagnostics
            .iter()
            .any(|diagnostic| diagnostic.message.contains('‘'));
        let locale = if has_curly_quotes {
            "env LC_ALL=C.UTF-8 "
        } else {
            ""
        };
        let run_line =
            comment.around(&format!("RUN: {}{locale}{}", self.preamble, self.run_line)) + "\n";
        if layout == Layout::Trailing {
            let mut test = text.strip_suffix('\n').unwrap_or(text).to_owned() + "\n";
            for (diagnostic, line) in diagnostics.iter().zip(test.lines().count() + 1..) {
                let distance = line.checked_sub(diagnostic.own_line()?)?;
                test += &comment.around(&format!(
                    "expected-{} @-{distance} <<{}>>",
                    diagnostic.severity,
                    quotable(diagnostic, file, layout)
                ));
                test.push('\n');
            }
            return Some(test + &run_line);
        }
        let below_run_line = |diagnostic: &Diagnostic| Diagnostic {
            line: diagnostic
                .own_line()
                .map(|line| line.saturating_add(1))
                .or(diagnostic.line),
            message: quotable(diagnostic, file, layout),
            ..diagnostic.clone()
        };
        let test = run_line + text;
        let chunk = Chunk::whole(&test);
        let failures = expect::check(
            &chunk,
            &diagnostics.iter().map(below_run_line).collect::<Vec<_>>(),
            Mode::All,
        );
        expect::blessed(&test, &[(chunk, failures)], comment, expect::Side::Above).ok()
    }
}

/// The longest part of a message that is the same in every run and build, and survives in a comment.
fn quotable(diagnostic: &Diagnostic, file: &str, layout: Layout) -> String {
    let message = own_words(&diagnostic.message)
        .lines()
        .next()
        .unwrap_or_default();
    let list = LONG_LIST.find(message).map(|list| list.start());
    let message = &message[..list.filter(|&start| start > 0).unwrap_or(message.len())];
    let message = &message[..message.floor_char_boundary(MAX_QUOTED)];
    let is_name = |word: &str| {
        word.contains(|letter: char| {
            letter.is_ascii_uppercase() || letter.is_ascii_digit() || "'`\"‘".contains(letter)
        })
    };
    let is_unquotable = |word: &&str| {
        word.contains(|letter: char| letter.is_control() || letter == char::REPLACEMENT_CHARACTER)
            || ["0x", file, "RUN:", "}}"]
                .iter()
                .any(|part| word.contains(part))
            || layout != Layout::Usual && is_name(word)
    };
    let words: Vec<&str> = message.split(' ').collect();
    let parts = words
        .split(is_unquotable)
        .map(|words| words.join(" ").trim_matches([' ', '\\']).to_owned());
    parts
        .max_by_key(String::len)
        .filter(|part| !part.is_empty())
        .unwrap_or_else(|| message.to_owned())
}

/// A word such as `-Iinc`, or one that is a folder's name, may or may not be a path.
fn change_of_folder(tool: &Tool) -> Option<String> {
    let is_relative_path = |text: &str| Path::new(text).is_relative() && Path::new(text).exists();
    let may_be_path = |word: &String| match word.strip_prefix('-') {
        Some(option) => option
            .split_once('=')
            .map(|parts| parts.1)
            .or(option.get(1..))
            .is_some_and(is_relative_path),
        None => !word.contains('/') && Path::new(word).is_dir(),
    };
    let here = std::env::current_dir()
        .ok()
        .filter(|_| tool.words[1..].iter().any(may_be_path))?;
    Some(format!(
        "cd {} && ",
        quote(&here.to_string_lossy()).replace('%', "%%")
    ))
}

/// The test runs in another folder, so the paths in the command become absolute.
fn default_run_line(tool: &Tool) -> String {
    let words = tool
        .words_for("{}")
        .into_iter()
        .enumerate()
        .map(|(index, word)| {
            let is_path = Path::new(&word).exists()
                && (word.contains('/') || index > 0 && Path::new(&word).is_file());
            let absolute = std::path::absolute(&word).ok().filter(|_| is_path);
            quote(&absolute.map_or(word, |path| path.to_string_lossy().into_owned()))
                .replace('%', "%%")
        });
    format!(
        "sylvite-verify %s -- {}",
        words.collect::<Vec<_>>().join(" ")
    )
}

/// A word as a shell must be given it.
pub(super) fn quote(word: &str) -> String {
    let is_plain = word == "{}"
        || !word.is_empty()
            && word
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "_-+=/.,:@".contains(letter));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r#"'"'"'"#))
    }
}
