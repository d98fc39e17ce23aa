//! Connects a command's three streams to pipes and files.

use std::fs::{File, OpenOptions};
use std::io::{self, PipeReader};
use std::os::fd::OwnedFd;

use super::parse::{Redirect, Word};
use super::{Abort, Shell};
use crate::files::cannot;

pub(super) struct Streams {
    pub(super) input: File,
    pub(super) output: File,
    pub(super) error: File,
}

/// A pipe whose writing end can stand in for a file.
pub(super) fn pipe() -> io::Result<(PipeReader, File)> {
    io::pipe().map(|(reader, writer)| (reader, OwnedFd::from(writer).into()))
}

impl Shell<'_> {
    pub(super) fn redirect(&self, streams: &mut Streams, redirect: &Redirect) -> Result<(), Abort> {
        let Redirect { operator, target } = redirect;
        let write = || {
            self.open(
                target,
                File::options().write(true).create(true).truncate(true),
            )
        };
        let append = || self.open(target, File::options().append(true).create(true));
        match (operator.as_str(), target.text.as_str()) {
            ("<", _) => streams.input = self.open(target, File::options().read(true))?,
            (">", _) => streams.output = write()?,
            (">>", _) => streams.output = append()?,
            ("2>", _) => streams.error = write()?,
            ("2>>", _) => streams.error = append()?,
            ("2>&", "1") => streams.error = streams.output.try_clone()?,
            (">&", "2") => streams.output = streams.error.try_clone()?,
            ("2>&", "2") => {}
            (">&" | "&>", _) => {
                streams.output = write()?;
                streams.error = streams.output.try_clone()?;
            }
            _ => {
                let help = match operator.strip_prefix('1') {
                    Some(plain) if plain.starts_with('>') => {
                        format!("write `{plain}{}`", target.text)
                    }
                    _ => "use `sh -c '...'`".to_owned(),
                };
                return Err(Abort::Refused(format!(
                    "unsupported redirect `{operator}`; {help}"
                )));
            }
        }
        Ok(())
    }

    fn open(&self, target: &Word, options: &OpenOptions) -> Result<File, Abort> {
        let [name] = &self.expand(target)?[..] else {
            return Err(Abort::Refused(format!(
                "`{}` matches more than one file",
                target.text
            )));
        };
        let path = self.folder.join(name);
        options
            .open(&path)
            .map_err(cannot("open", &path))
            .map_err(Abort::Broken)
    }
}
