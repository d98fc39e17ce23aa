//! The command line of `sylvite-verify`.

use std::path::{Path, PathBuf};

use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::expect::clang::Headers;
use crate::expect::{Mode, Severity};
use crate::process;

const EXAMPLES: &str = "\
Examples:
  sylvite-verify bad.c --ignore note -- gcc -fsyntax-only {}
  sylvite-verify bad.rs -- rustc --error-format=json --emit=metadata {}
  sylvite-verify --split-input-file invalid.mlir -- mlir-opt {}
  sylvite-verify --syntax clang --prefixes expected,c99 bad.c -- clang -cc1 -std=c99 {}
  sylvite-verify --syntax rustc ui.rs -- rustc --emit=metadata {}
  sylvite-verify --bless bad.c -- clang -fsyntax-only {}

An annotation is a comment such as:
  // expected-error @below <<part of the message>>

The exit status is 0 if annotations and diagnostics agree, 1 if they do not or the
tool crashed, and 2 if the check could not be made.";

/// Checks the `expected-error` annotations in a file against the diagnostics of a tool.
///
/// It reads `file:line:col: severity: message` lines, rustc's output and SARIF.
#[derive(Parser)]
#[command(name = "sylvite-verify", version, after_help = EXAMPLES, args_override_self = true)]
#[command(override_usage = "sylvite-verify [OPTIONS] FILE -- TOOL [ARGS]...")]
pub(super) struct Options {
    /// The annotated file.
    #[arg(required_unless_present = "completions")]
    pub(super) file: Option<PathBuf>,
    /// The command. `{}` stands for the file; without it, the file is standard input.
    #[arg(
        last = true,
        value_name = "TOOL",
        required_unless_present = "completions"
    )]
    pub(super) command: Vec<String>,
    /// Whose annotations the file holds.
    #[arg(long, value_enum, default_value_t = Syntax::Sylvite)]
    pub(super) syntax: Syntax,
    /// The prefixes in force, as in clang's `-verify=A,B` [default: expected]; or rustc's revision.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(super) prefixes: Vec<String>,
    /// Runs the tool on each chunk between markers [default: `// -----` in the file's comment style].
    #[arg(long, value_name = "MARKER", require_equals = true)]
    pub(super) split_input_file: Option<Option<String>>,
    /// Rewrites the annotations to match, and shows the diff.
    #[arg(long)]
    pub(super) bless: bool,
    /// Lets diagnostics go without an annotation.
    #[arg(long)]
    only_expected: bool,
    /// Lets diagnostics of these severities go without an annotation.
    #[arg(long, value_name = "SEVERITY", value_delimiter = ',', value_parser = severity())]
    pub(super) ignore: Vec<Severity>,
    /// Fails a run of the tool that takes longer; 0 means never.
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = process::seconds)]
    pub(super) timeout: f64,
    /// What starts a comment, for new annotations and the split marker [default: from the file].
    #[arg(long, value_name = "OPENER", allow_hyphen_values = true)]
    pub(super) comment: Option<String>,
    /// Prints a completion script for a shell.
    #[arg(long, value_name = "SHELL")]
    pub(super) completions: Option<clap_complete::Shell>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Syntax {
    /// `expected-error @below <<text>>`, and MLIR's `{{text}}`
    Sylvite,
    /// All that `clang -verify` reads
    Clang,
    /// `//~ ERROR text`
    Rustc,
}

impl Options {
    /// Fills in what the syntax implies.
    pub(super) fn complete(&mut self) -> Result<(), String> {
        match self.syntax {
            Syntax::Sylvite if !self.prefixes.is_empty() => {
                return Err("`--prefixes` needs `--syntax clang` or `--syntax rustc`".to_owned());
            }
            Syntax::Sylvite => {}
            Syntax::Clang => self.take_over_verify_flags()?,
            Syntax::Rustc => {
                // Only its JSON tells labels, notes and suggestions apart.
                let program = self
                    .command
                    .first()
                    .and_then(|it| Path::new(it).file_name());
                let is_rustc = program.is_some_and(|it| it == "rustc" || it == "clippy-driver");
                if is_rustc
                    && !self
                        .command
                        .iter()
                        .any(|it| it.starts_with("--error-format"))
                {
                    self.command.push("--error-format=json".to_owned());
                }
            }
        }
        if self.command.is_empty() {
            return Err("name the tool after `--`".to_owned());
        }
        Ok(())
    }

    /// Under `-verify`, clang would print no diagnostics. So its flags count as ours.
    fn take_over_verify_flags(&mut self) -> Result<(), String> {
        for word in std::mem::take(&mut self.command) {
            let (flag, list) = word
                .split_once('=')
                .map_or((&*word, None), |(flag, list)| (flag, Some(list)));
            match (flag, list) {
                ("-verify", _) => self
                    .prefixes
                    .extend(list.unwrap_or("expected").split(',').map(str::to_owned)),
                ("-verify-ignore-unexpected", None) => self.only_expected = true,
                ("-verify-ignore-unexpected", Some(list)) => {
                    self.ignore.extend(
                        Severity::ALL
                            .into_iter()
                            .filter(|it| list.split(',').any(|name| name == it.name())),
                    );
                }
                _ => {
                    self.command.push(word);
                    continue;
                }
            }
            self.command.pop_if(|it| it == "-Xclang");
        }
        if self.prefixes.is_empty() {
            self.prefixes.push("expected".to_owned());
        }
        let is_word = |it: &&String| {
            it.starts_with(|c: char| c.is_ascii_alphabetic())
                && it
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        match self.prefixes.iter().find(|it| !is_word(it)) {
            Some(prefix) => Err(format!(
                "`{prefix}` is no prefix: one starts with a letter, and holds letters, digits, `-` and `_`"
            )),
            None => Ok(()),
        }
    }

    pub(super) fn mode(&self) -> Mode {
        if self.only_expected {
            Mode::OnlyExpected
        } else {
            Mode::All
        }
    }

    /// Reads the command as that of a C compiler.
    pub(super) fn headers(&self) -> Headers {
        let mut folders = Vec::new();
        for flag in ["-iquote", "-I", "-isystem", "-idirafter"] {
            let mut words = self.command.iter().map(String::as_str);
            while let Some(joined) = words.find_map(|word| word.strip_prefix(flag)) {
                let folder = if joined.is_empty() {
                    words.next()
                } else {
                    Some(joined)
                };
                folders.extend(folder.map(PathBuf::from));
            }
        }
        let forced = self.command.windows(2).filter(|pair| pair[0] == "-include");
        Headers {
            folders,
            forced: forced.map(|pair| pair[1].clone()).collect(),
        }
    }
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    let named = |name: String| {
        Severity::ALL
            .into_iter()
            .find(|it| it.name() == name)
            .ok_or("unknown")
    };
    PossibleValuesParser::new(Severity::ALL.map(Severity::name)).try_map(named)
}
