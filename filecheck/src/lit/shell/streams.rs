//! Connects a command's three streams to pipes, files or memory.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::parse::{Redirect, Word};
use super::{Abort, Shell};
use crate::files::cannot;

/// How many bytes may wait in memory between two in-process commands.
const MEMORY_LIMIT: usize = 1 << 30;

/// One end of a connection.
pub(super) enum Stream {
    File(File),
    /// Between commands that run one after the other, inside this process.
    Memory(Arc<Mutex<VecDeque<u8>>>),
    Empty,
}

pub(super) struct Streams {
    pub(super) input: Stream,
    pub(super) output: Stream,
    pub(super) error: Stream,
}

impl Stream {
    /// The reading end and the writing end of a new connection.
    pub(super) fn pair(in_memory: bool) -> io::Result<(Stream, Stream)> {
        if in_memory {
            let bytes = Arc::default();
            return Ok((Stream::Memory(Arc::clone(&bytes)), Stream::Memory(bytes)));
        }
        let (reader, writer) = io::pipe()?;
        let stream = |end: OwnedFd| Stream::File(end.into());
        Ok((stream(reader.into()), stream(writer.into())))
    }

    pub(super) fn try_clone(&self) -> io::Result<Stream> {
        Ok(match self {
            Stream::File(file) => Stream::File(file.try_clone()?),
            Stream::Memory(bytes) => Stream::Memory(bytes.clone()),
            Stream::Empty => Stream::Empty,
        })
    }

    pub(super) fn into_descriptor(self) -> Option<OwnedFd> {
        match self {
            Stream::File(file) => Some(file.into()),
            Stream::Memory(_) | Stream::Empty => None,
        }
    }
}

impl From<Stream> for Stdio {
    fn from(stream: Stream) -> Self {
        stream
            .into_descriptor()
            .map_or_else(Stdio::null, Stdio::from)
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Stream::File(file) => file.read(buffer),
            Stream::Memory(bytes) => lock(bytes).read(buffer),
            Stream::Empty => Ok(0),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        match self {
            Stream::File(file) => file.write(buffer),
            Stream::Memory(bytes) => match lock(bytes) {
                bytes if bytes.len() > MEMORY_LIMIT => Err(io::Error::other(
                    "more than 1 GiB waits between two built-in tools; write it to a file",
                )),
                mut bytes => bytes.write(buffer),
            },
            Stream::Empty => Ok(buffer.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn lock(bytes: &Mutex<VecDeque<u8>>) -> MutexGuard<'_, VecDeque<u8>> {
    bytes.lock().unwrap_or_else(PoisonError::into_inner)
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

    fn open(&self, target: &Word, options: &OpenOptions) -> Result<Stream, Abort> {
        let [name] = &self.expand(target)?[..] else {
            return Err(Abort::Refused(format!(
                "`{}` matches more than one file",
                target.text
            )));
        };
        let path = self.folder.join(name);
        options
            .open(&path)
            .map(Stream::File)
            .map_err(cannot("open", &path))
            .map_err(Abort::Broken)
    }
}
