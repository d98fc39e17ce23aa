//! The Python process that holds a run's configurations, formats and updaters.
//!
//! It gets our own small `lit` package, from the `python` folder, and answers one line of JSON
//! with another. Each test of a custom format runs in a fork of it, so tests run side by side,
//! and a timeout can end one alone.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, IoSlice, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::lit::condition::{self, Features};
use crate::lit::custom::ScriptCall;
use crate::lit::execute::Context;
use crate::process::{self, Groups};

macro_rules! embed {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("python/", $name)))),*] };
}

const PACKAGE: &[(&str, &str)] = &embed![
    "bridge.py",
    "lit/__init__.py",
    "lit/_installed.py",
    "lit/_runner.py",
    "lit/LitConfig.py",
    "lit/Test.py",
    "lit/TestRunner.py",
    "lit/TestingConfig.py",
    "lit/formats.py",
    "lit/util.py",
    "lit/llvm/__init__.py",
    "lit/llvm/config.py",
    "lit/llvm/host.py",
    "lit/llvm/subst.py",
];

pub(crate) struct Interpreter {
    channel: Mutex<Channel>,
    groups: Groups,
    process: u32,
}

/// Our end of a socket to the interpreter or to one of its forks.
pub(crate) struct Channel(BufReader<UnixStream>);

/// What Python sends: the answer to a request, or a question on the way to it.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message<T> {
    Done(T),
    Fatal(String),
    Holds(String, Features),
    Run(Box<ScriptCall>),
}

impl Interpreter {
    pub(super) fn start(context: &Context) -> io::Result<Self> {
        let folder = context.scratch.join("python");
        std::fs::create_dir_all(folder.join("lit/llvm"))?;
        for (name, source) in PACKAGE {
            std::fs::write(folder.join(name), source)?;
        }
        // A socket carries both directions, and leaves standard output to the files' own prints.
        let (ours, theirs) = UnixStream::pair()?;
        let options = &context.options;
        let mut command = Command::new(&options.python);
        command
            .arg("-B")
            .arg(folder.join("bridge.py"))
            .stdin(OwnedFd::from(theirs));
        let groups = Groups::new();
        let process = groups.spawn(command)?;
        let mut channel = Channel(BufReader::new(ours));
        channel.send(&json!({
            "params": options.parameters().collect::<BTreeMap<_, _>>(),
            "path": options.path,
            "config_prefix": options.config_prefix,
            "diagnostic_level": options.diagnostic_level(),
            "debug": options.debug,
            "maxIndividualTestTime": options.timeout.unwrap_or_default(),
            "maxRetriesPerTest": options.max_retries_per_test,
            "useValgrind": options.vg,
            "valgrindLeakCheck": options.vg && options.vg_leak,
            "valgrindArgs": options.valgrind(),
            "noExecute": options.no_execute,
            "order": options.order(),
            "gtest_sharding": !options.no_gtest_sharding,
            "per_test_coverage": options.per_test_coverage,
            "update_tests": options.update_tests,
            "tools": context.toolbox.folder().to_string_lossy(),
        }))?;
        Ok(Interpreter {
            channel: Mutex::new(channel),
            groups,
            process,
        })
    }

    fn channel(&self) -> MutexGuard<'_, Channel> {
        self.channel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn ask<T: DeserializeOwned>(
        &self,
        request: &Value,
        context: &Context,
    ) -> Result<T, String> {
        self.channel()
            .ask(request, |call| call.run(context, &Groups::new()).0)
    }

    /// Starts a copy of the interpreter as one of `groups`.
    pub(crate) fn fork(&self, groups: &Groups) -> Result<Channel, String> {
        let mut channel = self.channel();
        let (ours, theirs) = UnixStream::pair().map_err(lost)?;
        channel.ask::<()>(&json!({ "do": "fork" }), |_| Value::Null)?;
        channel.send_descriptor(&theirs).map_err(lost)?;
        groups
            .adopt(channel.answer(|_| Value::Null)?)
            .map_err(lost)?;
        Ok(Channel(BufReader::new(ours)))
    }

    /// Waits for the exit handlers that configurations have registered.
    pub(super) fn stop(&self) {
        // If it has gone already, there is nothing left to do.
        let _ = self
            .channel()
            .0
            .get_ref()
            .shutdown(std::net::Shutdown::Both);
        let _ = process::wait_until(self.process, None);
        self.groups.kill();
    }
}

impl std::fmt::Debug for Interpreter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Python process {}", self.process)
    }
}

impl Channel {
    /// `run` answers each call of `executeShTest` that the request leads to.
    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Value,
        run: impl FnMut(ScriptCall) -> Value,
    ) -> Result<T, String> {
        self.send(request).map_err(lost)?;
        self.answer(run)
    }

    fn answer<T: DeserializeOwned>(
        &mut self,
        mut run: impl FnMut(ScriptCall) -> Value,
    ) -> Result<T, String> {
        loop {
            let reply = match self.receive().map_err(lost)? {
                Message::Done(answer) => return Ok(answer),
                Message::Fatal(problem) => return Err(problem),
                Message::Holds(expression, features) => {
                    json!(condition::holds(&expression, &features))
                }
                Message::Run(call) => json!({ "Ok": run(*call) }),
            };
            self.send(&reply).map_err(lost)?;
        }
    }

    fn send(&mut self, message: &Value) -> io::Result<()> {
        self.0
            .get_mut()
            .write_all(format!("{message}\n").as_bytes())
    }

    fn send_descriptor(&self, socket: &UnixStream) -> io::Result<()> {
        let descriptors = [socket.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(
            self.0.get_ref(),
            &[IoSlice::new(b"\n")],
            &mut control,
            SendFlags::empty(),
        )?;
        Ok(())
    }

    fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Message<T>> {
        let mut line = String::new();
        if self.0.read_line(&mut line)? == 0 {
            return Err(io::Error::other("its process ended"));
        }
        Ok(serde_json::from_str(&line)?)
    }
}

fn lost(error: io::Error) -> String {
    format!("Python gave no answer: {error}")
}
