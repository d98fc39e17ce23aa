//! The command line, read by LLVM's rules: any flag takes one dash or two.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, ValueEnum, ValueHint};

use super::directive::is_word_byte;

const EXAMPLES: &str = "\
Examples:
  mlir-opt --canonicalize test.mlir | sylvite-filecheck test.mlir
  sylvite-filecheck test.c --input-file test.s --check-prefixes=CHECK,X86 -DWIDTH=32
  opt -S -passes=gvn test.ll | sylvite-filecheck --bless test.ll
  tool | sylvite-filecheck test.txt --strict --implicit-check-not=warning:

Flags take one dash or two, FILECHECK_OPTS adds more, and @FILE reads them from a file.
The exit status is 0 for a match, 1 for a mismatch or an unknown flag, and 2 for a bad
check file, prefix or definition, or an input that is missing or empty.";

/// Flags of LLVM's support library that FileCheck accepts and that change nothing it checks.
const IDLE_SWITCHES: [&str; 11] = [
    "debug-counter-break-on-last",
    "disable-symbolication",
    "print-all-options",
    "print-debug-counter",
    "print-debug-counter-queries",
    "print-options",
    "sort-timers",
    "stats",
    "stats-json",
    "time-passes",
    "track-memory",
];
const IDLE_SETTINGS: [&str; 4] = [
    "crash-diagnostics-dir",
    "debug-counter",
    "info-output-file",
    "rng-seed",
];

/// How many `@FILE` arguments may be expanded, which stops one that names itself.
const MAX_RESPONSE_FILES: usize = 100;

/// When to dump the input. If several are given, the first in this order wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum DumpWhen {
    /// Explain the dump and stop
    Help,
    Always,
    Fail,
    Never,
}

/// Which input lines to dump. If several are given, the first in this order wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum DumpFilter {
    /// Every line
    All,
    /// Lines that an annotation touches
    AnnotationFull,
    /// Lines where an annotation starts
    Annotation,
    /// Lines where an error starts
    Error,
}

/// Checks that the input holds the patterns written in a check file, as LLVM's FileCheck does
#[derive(Clone, Debug, Default, Parser)]
#[command(name = "sylvite-filecheck", version, after_help = EXAMPLES, args_override_self = true)]
pub(super) struct Options {
    /// The file with the CHECK directives
    #[arg(value_hint = ValueHint::FilePath)]
    pub check_file: Option<PathBuf>,
    /// The file to check [default: standard input]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub input_file: Option<PathBuf>,
    /// The prefixes of the directives, separated by commas [default: CHECK]
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    check_prefixes: Vec<String>,
    /// One more prefix of the directives
    #[arg(long, value_name = "PREFIX")]
    check_prefix: Vec<String>,
    /// The prefixes that start a comment [default: COM,RUN]
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    pub comment_prefixes: Vec<String>,
    /// Accept a prefix that no directive uses, as long as one is used
    #[arg(long)]
    pub allow_unused_prefixes: bool,
    /// Define a variable: -DNAME=TEXT, or -D#NAME=EXPRESSION for a number
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub defines: Vec<OsString>,
    /// Forget variables at each CHECK-LABEL, except those that start with $
    #[arg(long)]
    pub enable_var_scope: bool,
    /// Put a CHECK-NOT with this pattern around every positive directive
    #[arg(long, value_name = "PATTERN")]
    pub implicit_check_not: Vec<OsString>,
    /// Make each positive directive match a whole line
    #[arg(long)]
    pub match_full_lines: bool,
    /// Match spaces and tabs exactly
    #[arg(long)]
    pub strict_whitespace: bool,
    /// Treat upper and lower case ASCII letters alike
    #[arg(long)]
    pub ignore_case: bool,
    /// Accept an empty input
    #[arg(long)]
    pub allow_empty: bool,
    /// Let the matches of a CHECK-DAG group overlap
    #[arg(long)]
    pub allow_deprecated_dag_overlap: bool,
    /// Write or repair the directives of the check file, so that the input passes
    #[arg(long)]
    pub bless: bool,
    /// After a failure, show every mismatch as one diff of the check file
    #[arg(long)]
    pub diff: bool,
    /// Check nothing, and save the arguments and the input in this folder
    #[arg(long, value_name = "FOLDER", hide = true)]
    pub record: Option<PathBuf>,
    /// Make warnings, such as a directive that checks nothing, errors
    #[arg(long)]
    pub strict: bool,
    /// Give \d \s \w \D \S \W \b \n \r \t their Perl meaning in regexes
    #[arg(long)]
    pub perl_escapes: bool,
    /// When to print the input with what matched where [default: fail]
    #[arg(long, value_name = "WHEN")]
    dump_input: Vec<DumpWhen>,
    /// Which lines the dump shows [default: error, or all with --dump-input=always]
    #[arg(long, value_name = "LINES")]
    dump_input_filter: Vec<DumpFilter>,
    /// How many lines the dump shows around those [default: 5]
    #[arg(long, value_name = "N")]
    dump_input_context: Vec<usize>,
    /// Report every match too
    #[arg(short, long = "v", visible_alias = "verbose")]
    verbose: bool,
    /// Also report absent CHECK-NOT patterns and discarded CHECK-DAG matches
    #[arg(long = "vv")]
    pub very_verbose: bool,
    /// Colour the messages [default: on a terminal, unless NO_COLOR is set]
    #[arg(long)]
    pub color: bool,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
}

impl Options {
    pub(super) fn command_line() -> clap::Command {
        let switches = IDLE_SWITCHES.map(|name| {
            Arg::new(name)
                .long(name)
                .action(ArgAction::SetTrue)
                .hide(true)
        });
        let settings = IDLE_SETTINGS.map(|name| Arg::new(name).long(name).hide(true));
        Self::command()
            .args(switches)
            .args(settings)
            .mut_args(|arg| match arg.get_action() {
                ArgAction::SetTrue => arg
                    .action(ArgAction::Set)
                    .value_parser(BoolishValueParser::new())
                    .value_name("BOOL")
                    .hide_possible_values(true)
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("true")
                    .default_value("false")
                    .hide_default_value(true),
                _ => arg,
            })
    }

    /// Reads `FILECHECK_OPTS` and then the arguments.
    pub(super) fn read(
        args: &[impl AsRef<OsStr>],
        cwd: &Path,
        from_environment: Option<OsString>,
    ) -> Result<Self, clap::Error> {
        let mut words = split_words(
            from_environment.unwrap_or_default().as_encoded_bytes(),
            "FILECHECK_OPTS",
        )?;
        words.extend(args.iter().map(|arg| arg.as_ref().to_owned()));
        expand_response_files(&mut words, cwd)?;
        // The commonest command line needs no parser, which costs more than a small check does.
        if let [file] = &words[..]
            && file
                .as_encoded_bytes()
                .first()
                .is_some_and(|&first| first != b'-')
        {
            return Ok(Self {
                check_file: Some(file.into()),
                ..Self::default()
            });
        }
        let command = Self::command_line().no_binary_name(true);
        let words = respell(&command, words)?;
        Self::from_arg_matches_mut(&mut command.try_get_matches_from(words)?)
    }

    pub(super) fn dump_when(&self) -> DumpWhen {
        self.dump_input
            .iter()
            .copied()
            .min()
            .unwrap_or(if self.diff {
                DumpWhen::Never
            } else {
                DumpWhen::Fail
            })
    }

    pub(super) fn dump_filter(&self) -> DumpFilter {
        let default = if self.dump_when() == DumpWhen::Always {
            DumpFilter::All
        } else {
            DumpFilter::Error
        };
        self.dump_input_filter
            .iter()
            .copied()
            .min()
            .unwrap_or(default)
    }

    pub(super) fn dump_context(&self) -> usize {
        self.dump_input_context.iter().copied().max().unwrap_or(5)
    }

    pub(super) fn is_verbose(&self) -> bool {
        self.verbose || self.very_verbose
    }

    /// Whether blanks at the ends of a pattern are part of it.
    pub(super) fn keeps_edge_blanks(&self) -> bool {
        self.strict_whitespace && self.match_full_lines
    }

    pub(super) fn names_prefixes(&self) -> bool {
        !self.check_prefix.is_empty() || !self.check_prefixes.is_empty()
    }

    pub(super) fn prefixes(&self) -> Prefixes {
        let or_default = |given: &[String], default: &[&str]| match given {
            [] => default.iter().map(|&prefix| prefix.to_owned()).collect(),
            _ => given.to_vec(),
        };
        Prefixes {
            check: or_default(
                &[&self.check_prefix[..], &self.check_prefixes].concat(),
                &["CHECK"],
            ),
            comment: or_default(&self.comment_prefixes, &["COM", "RUN"]),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Prefixes {
    pub check: Vec<String>,
    pub comment: Vec<String>,
}

impl Prefixes {
    pub(super) fn validate(&self) -> Result<(), String> {
        let mut seen = std::collections::HashSet::new();
        for (role, prefixes) in [("check", &self.check), ("comment", &self.comment)] {
            for prefix in prefixes {
                let rule = if prefix.is_empty() {
                    "not be the empty string".to_owned()
                } else if !prefix.bytes().all(is_word_byte) {
                    let help = if prefix.contains(',') {
                        "\nhelp: a list needs --check-prefixes"
                    } else {
                        ""
                    };
                    format!(
                        "contain only alphanumeric characters, hyphens, and underscores: '{prefix}'{help}"
                    )
                } else if !seen.insert(prefix) {
                    format!("be unique among check and comment prefixes: '{prefix}'")
                } else {
                    continue;
                };
                return Err(format!("supplied {role} prefix must {rule}"));
            }
        }
        Ok(())
    }
}

fn usage_error(message: String) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, message + "\n")
}

fn split_words(text: &[u8], origin: &str) -> Result<Vec<OsString>, clap::Error> {
    let words = shlex::split(&String::from_utf8_lossy(text).replace("\r\n", "\n"));
    let words = words.ok_or_else(|| usage_error(format!("{origin} has an unclosed quote")))?;
    Ok(words.into_iter().map(OsString::from).collect())
}

/// Replaces each `@FILE` with the words in that file. If there is no such file, the word stays.
fn expand_response_files(words: &mut Vec<OsString>, cwd: &Path) -> Result<(), clap::Error> {
    let (mut index, mut expanded) = (0, 0);
    while let Some(word) = words.get(index) {
        let name = word.to_str().and_then(|word| word.strip_prefix('@'));
        let Some((name, Ok(text))) = name.map(|name| (name, std::fs::read(cwd.join(name)))) else {
            index += 1;
            continue;
        };
        expanded += 1;
        if expanded > MAX_RESPONSE_FILES {
            return Err(usage_error(format!(
                "the response file '{name}' includes itself"
            )));
        }
        let inner = split_words(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text), name)?;
        words.splice(index..=index, inner);
    }
    Ok(())
}

/// Rewrites LLVM's spellings as `--flag=value` and `-D=value`, which clap cannot misread.
fn respell(command: &clap::Command, words: Vec<OsString>) -> Result<Vec<OsString>, clap::Error> {
    let takes_value = |name: &str| {
        let is_named = |arg: &&Arg| {
            arg.get_long() == Some(name)
                || arg.get_all_aliases().is_some_and(|all| all.contains(&name))
        };
        command
            .get_arguments()
            .find(is_named)
            .is_some_and(|arg| !arg.is_require_equals_set())
    };
    let mut respelled = Vec::with_capacity(words.len());
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let Some(flag) = text.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
            respelled.push(word);
            continue;
        };
        let flag = flag.strip_prefix('-').unwrap_or(flag);
        respelled.push(match flag {
            "" => {
                respelled.push(word);
                respelled.extend(words);
                break;
            }
            "D" => {
                return Err(usage_error(
                    "-D requires a value with no space before it: -DNAME=VALUE".into(),
                ));
            }
            "h" | "help-hidden" | "help-list" | "help-list-hidden" => {
                return Ok(vec!["--help".into()]);
            }
            "version" => return Ok(vec!["--version".into()]),
            _ if flag.starts_with('D') => format!("-D={}", &flag[1..]).into(),
            _ => {
                let mut long = OsString::from(if text.starts_with("--") { "" } else { "-" });
                long.push(&word);
                if let Some(value) = takes_value(flag).then(|| words.next()).flatten() {
                    long.push("=");
                    long.push(value);
                }
                long
            }
        });
    }
    Ok(respelled)
}
