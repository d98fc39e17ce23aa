//! The commands that the shell carries out itself, outside any pipeline.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use rustix::process::Resource;

use super::command::Command;
use super::parse::Stage;
use super::{Abort, Shell};
use crate::files::cannot;
use crate::lit::substitute::real_path;
use crate::process::Ending;

const NAMES: [&str; 9] = [
    "cd", "pushd", "popd", "export", "umask", "ulimit", "mkdir", "rm", ":",
];

/// Refuses the uses of builtins that lit refuses, so that tests stay portable between the two.
pub(super) fn check_placement(
    command: &Command<'_>,
    stage: &Stage,
    is_alone: bool,
) -> Result<(), Abort> {
    let Some(name) = command.arguments().first() else {
        return Ok(());
    };
    let is_lone_echo = name == "echo" && is_alone;
    let redirects_more = || {
        stage
            .redirects
            .iter()
            .any(|it| ![">", ">>"].contains(&&*it.operator))
    };
    let problem = if !NAMES.contains(&name.as_str()) && !is_lone_echo {
        return Ok(());
    } else if !is_alone {
        format!("'{name}' cannot be part of a pipeline")
    } else if matches!(command.environment, Cow::Owned(_)) {
        format!("'env' and 'not --crash' cannot call the builtin '{name}'")
    } else if is_lone_echo && redirects_more() {
        "the builtin 'echo' can redirect only its output, with `>` or `>>`".to_owned()
    } else {
        return Ok(());
    };
    Err(Abort::Refused(problem))
}

impl Shell<'_> {
    /// Carries out `words` if they name a builtin, and gives its ending and error output.
    pub(super) fn builtin(&mut self, words: &[String]) -> Result<Option<(Ending, String)>, Abort> {
        let Some((name, arguments)) = words.split_first() else {
            return Ok(None);
        };
        let usage = |usage: &str| Abort::Refused(format!("usage: {name} {usage}"));
        let mut errors = String::new();
        match (name.as_str(), arguments) {
            ("cd", [folder]) => self.folder = real_path(&self.folder.join(folder)),
            ("pushd", [folder]) => {
                let folder = real_path(&self.folder.join(folder));
                self.folder_stack
                    .push(std::mem::replace(&mut self.folder, folder));
            }
            ("cd" | "pushd", _) => return Err(usage("FOLDER")),
            ("popd", _) => {
                let folder = self.folder_stack.pop().filter(|_| arguments.is_empty());
                self.folder = folder.ok_or_else(|| usage("(with no arguments, after a pushd)"))?;
            }
            ("export", [assignment]) => {
                if let Some((variable, value)) = assignment.split_once('=') {
                    self.environment
                        .insert(variable.to_owned(), value.to_owned());
                }
            }
            ("export", _) => return Err(usage("NAME=VALUE (one at a time)")),
            ("umask", _) => {
                let mask = u16::from_str_radix(&arguments.join(" "), 8);
                self.restrictions.umask = Some(mask.map_err(|_| usage("OCTAL"))?);
            }
            ("ulimit", _) => {
                let limit =
                    limit(arguments).ok_or_else(|| usage("-v|-n|-s|-f NUMBER|unlimited"))?;
                self.restrictions
                    .limits
                    .retain(|(resource, _)| *resource != limit.0);
                self.restrictions.limits.push(limit);
            }
            ("mkdir", _) => {
                let (flags, paths) =
                    options(arguments, "p").ok_or_else(|| usage("[-p] FOLDER..."))?;
                errors = self.each(&paths, "create", |path| {
                    make_folder(path, flags.contains('p'))
                });
            }
            ("rm", _) => {
                let (flags, paths) =
                    options(arguments, "frR").ok_or_else(|| usage("[-rf] PATH..."))?;
                errors = self.each(&paths, "remove", |path| remove(path, &flags));
            }
            (":", _) => {}
            _ => return Ok(None),
        }
        Ok(Some((Ending::Exit(i32::from(!errors.is_empty())), errors)))
    }

    fn each(
        &self,
        names: &[&String],
        verb: &str,
        action: impl Fn(&Path) -> io::Result<()>,
    ) -> String {
        let paths = names.iter().map(|name| self.folder.join(name));
        let errors = paths.filter_map(|path| action(&path).map_err(cannot(verb, &path)).err());
        errors.map(|error| error + "\n").collect()
    }
}

/// Separates one-letter flags from paths. An unknown flag, or no path, is a mistake.
fn options<'a>(arguments: &'a [String], known: &str) -> Option<(String, Vec<&'a String>)> {
    let end = arguments
        .iter()
        .position(|argument| argument == "--")
        .unwrap_or(arguments.len());
    let (flags, mut paths): (Vec<_>, Vec<_>) = arguments[..end]
        .iter()
        .partition(|argument| argument.len() > 1 && argument.starts_with('-'));
    paths.extend(arguments.iter().skip(end + 1));
    let flags: String = flags.iter().map(|flag| &flag[1..]).collect();
    // An empty name would stand for the current folder.
    let is_valid = flags.chars().all(|flag| known.contains(flag))
        && !paths.is_empty()
        && paths.iter().all(|path| !path.is_empty());
    is_valid.then_some((flags, paths))
}

fn limit(arguments: &[String]) -> Option<(Resource, u64)> {
    let [flag, amount] = arguments else {
        return None;
    };
    let (resource, unit) = match flag.as_str() {
        "-v" => (Resource::As, 1024),
        "-s" => (Resource::Stack, 1024),
        "-n" => (Resource::Nofile, 1),
        "-f" => (Resource::Fsize, 1),
        _ => return None,
    };
    let amount = if amount == "unlimited" {
        u64::MAX
    } else {
        amount.parse().ok()?
    };
    Some((resource, amount.saturating_mul(unit)))
}

fn make_folder(path: &Path, with_parents: bool) -> io::Result<()> {
    // lit's `mkdir` accepts a folder that exists, so that a test can run twice.
    if with_parents || path.is_dir() {
        fs::create_dir_all(path)
    } else {
        fs::create_dir(path)
    }
}

fn remove(path: &Path, flags: &str) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if flags.contains('f') && error.kind() != ErrorKind::PermissionDenied => Ok(()),
        Ok(metadata) if metadata.is_dir() && flags.contains(['r', 'R']) => fs::remove_dir_all(path),
        _ => fs::remove_file(path),
    }
}
