//! Works out what a command's words mean: globs, the prefixes `env` and `not`, and the program.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::parse::Word;
use super::{Abort, Environment, Shell};
use crate::files::cannot;
use crate::lit::tools::{self, Tool};
use crate::process::Ending;

/// A command with its prefixes taken off.
pub(super) struct Command<'a> {
    /// All its words, for the report.
    pub(super) written: Vec<String>,
    /// Where the program's name stands in `written`; past its end for a bare `env`.
    start: usize,
    pub(super) environment: Cow<'a, Environment>,
    /// For each `not`, outermost first, whether it has `--crash`.
    negations: Vec<bool>,
}

pub(super) enum Program {
    InProcess(Tool),
    File(PathBuf),
}

impl<'a> Command<'a> {
    pub(super) fn new(written: Vec<String>, environment: &'a Environment) -> Result<Self, Abort> {
        if written.first().is_some_and(String::is_empty) {
            let problem = "the command's name is empty; does a substitution lack its `--param`?";
            return Err(Abort::Broken(problem.to_owned()));
        }
        let environment = Cow::Borrowed(environment);
        let mut command = Command {
            written,
            start: 0,
            environment,
            negations: Vec::new(),
        };
        loop {
            if command.eat("env") {
                command.read_assignments();
            } else if command.eat("not") || command.eat("!") {
                let expects_crash = command.eat("--crash");
                if expects_crash {
                    command
                        .environment
                        .to_mut()
                        .extend(tools::quiet_crash_variables());
                }
                command.negations.push(expects_crash);
                if command.arguments().is_empty() {
                    return Err(Abort::Refused("'not' needs a command to run".to_owned()));
                }
            } else {
                return Ok(command);
            }
        }
    }

    /// The program's name and its arguments.
    pub(super) fn arguments(&self) -> &[String] {
        &self.written[self.start..]
    }

    pub(super) fn is_negated(&self) -> bool {
        !self.negations.is_empty()
    }

    pub(super) fn expects_crash(&self) -> bool {
        self.negations.contains(&true)
    }

    /// The result of the whole command, given that of its program.
    pub(super) fn verdict(&self, ending: Ending) -> Ending {
        self.negations
            .iter()
            .rev()
            .fold(ending, |ending, &crash| tools::negate(ending, crash))
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_next = self.arguments().first().is_some_and(|next| next == word);
        self.start += usize::from(is_next);
        is_next
    }

    fn read_assignments(&mut self) {
        let environment = self.environment.to_mut();
        loop {
            self.start += match &self.written[self.start..] {
                [flag, name, ..] if flag == "-u" => {
                    environment.remove(name);
                    2
                }
                [flag] if flag == "-u" => 1,
                [flag, ..] if flag == "-i" => {
                    environment.clear();
                    1
                }
                [assignment, ..] if let Some((name, value)) = assignment.split_once('=') => {
                    environment.insert(name.to_owned(), value.to_owned());
                    1
                }
                _ => return,
            };
        }
    }
}

/// `words` without any leading `env` and `not`.
pub(crate) fn unwrapped(words: Vec<String>) -> Vec<String> {
    let environment = Environment::new();
    Command::new(words, &environment)
        .map(|it| it.arguments().to_vec())
        .unwrap_or_default()
}

impl Shell<'_> {
    /// The words that `word` stands for, after `%{readfile:...}` and globs.
    pub(super) fn expand(&self, word: &Word) -> Result<Vec<String>, Abort> {
        let mut text = String::new();
        let mut rest = word.text.as_str();
        while let Some((before, opened)) = rest.split_once("%{readfile:")
            && let Some((name, after)) = opened.split_once('}')
        {
            let path = self.folder.join(name);
            let contents = std::fs::read(&path).map_err(cannot("read", &path));
            text.extend([
                before,
                &String::from_utf8_lossy(&contents.map_err(Abort::Refused)?),
            ]);
            rest = after;
        }
        text += rest;
        let matches = if word.is_glob {
            glob(&self.folder, &text)
        } else {
            Vec::new()
        };
        Ok(if matches.is_empty() {
            vec![text]
        } else {
            matches
        })
    }

    pub(super) fn program(&self, command: &Command<'_>, is_alone: bool) -> Result<Program, Abort> {
        let Some((name, arguments)) = command.arguments().split_first() else {
            return Ok(Program::InProcess(tools::ENV));
        };
        // Within a pipeline lit leaves `echo` to the system, whose options differ.
        let is_plain_echo = || is_alone || arguments.iter().all(|word| !word.starts_with('-'));
        let builtin = tools::BUILTINS.iter().find(|tool| tool.name == name);
        if let Some(tool) = builtin.filter(|_| name != "echo" || is_plain_echo()) {
            return Ok(Program::InProcess(*tool));
        }
        let search_path = command
            .environment
            .get("PATH")
            .or(self.environment.get("PATH"));
        let file = self
            .toolbox
            .find(name, &self.folder, search_path.map_or("", String::as_str));
        let file = file.ok_or_else(|| Abort::Refused(not_found(name, arguments)))?;
        // Limits apply to whole processes.
        let tool = self
            .toolbox
            .in_process(&file)
            .filter(|_| self.restrictions.is_empty());
        Ok(tool.map_or(Program::File(file), Program::InProcess))
    }
}

fn glob(folder: &Path, pattern: &str) -> Vec<String> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    let mut pattern = Path::new(&folder)
        .join(pattern)
        .to_string_lossy()
        .into_owned();
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    let paths = glob::glob_with(&pattern, options)
        .into_iter()
        .flatten()
        .flatten();
    let mut matches: Vec<_> = paths
        .map(|path| path.to_string_lossy().into_owned())
        .collect();
    matches.sort();
    matches
}

fn not_found(name: &str, arguments: &[String]) -> String {
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let help = if name
        .split_once('=')
        .is_some_and(|(variable, _)| is_variable(variable))
    {
        match arguments.first() {
            Some(program) => {
                format!("to set a variable for one command, write `env {name} {program} ...`")
            }
            None => format!("to set a variable for later commands, write `export {name}`"),
        }
    } else if name.starts_with('%') {
        "no substitution of this name is defined".to_owned()
    } else {
        return format!("'{name}': command not found");
    };
    format!("'{name}': command not found\nhelp: {help}")
}
