//! Programs that RUN lines can call without starting a process.

mod diff;
pub(super) mod split_file;
mod text;
mod toolbox;

use std::cell::RefCell;
use std::io::{self, BufWriter, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use super::shell::Environment;
use crate::process::Ending;
pub(super) use toolbox::Toolbox;

/// A panic counts as a crash, so that `not` does not take it for an expected failure.
pub(super) const PANIC: Ending = Ending::Signal(signal_hook::consts::SIGABRT);
/// As much as a program's main thread usually has.
const STACK_SIZE: usize = 8 << 20;

/// The tools that a suite gets when it has none of that name.
pub(super) const STANDARD: &[Tool] = &[
    Tool::new("FileCheck", file_check),
    Tool::new("sylvite-filecheck", file_check),
    Tool::new("sylvite-verify", verify)
        .with_update(blessing)
        .in_own_process(),
    Tool::new("sylvite-lit", lit).in_own_process(),
    Tool::new("count", text::count),
    Tool::new("split-file", split_file::run),
    Tool::new("not", not).in_own_process(),
];
/// The commands of the internal shell that can be part of a pipeline.
pub(super) const BUILTINS: &[Tool] = &[
    Tool::new("cat", text::cat),
    Tool::new("diff", diff::run),
    Tool::new("echo", text::echo),
];
/// `env` with no command to run.
pub(super) const ENV: Tool = Tool::new("env", text::env);

/// A program that is a function of this one.
#[derive(Clone, Copy)]
pub struct Tool {
    pub(super) name: &'static str,
    run: fn(Call<'_>) -> i32,
    needs_process: bool,
    pub(super) update: Option<Update>,
}

/// Given the arguments of a failed call, those of a call that corrects the test, if there are any.
type Update = fn(&[String]) -> Option<Vec<String>>;

/// What a process would get from its parent. Tests run side by side, so a tool must use these
/// and not the current folder, environment or streams of the process.
#[non_exhaustive]
pub struct Call<'a> {
    /// Without the program's name.
    pub arguments: &'a [String],
    pub folder: &'a Path,
    pub environment: &'a std::collections::BTreeMap<String, String>,
    pub stdin: &'a mut dyn Read,
    pub stdout: &'a mut dyn Write,
    pub stderr: &'a mut dyn Write,
}

impl Tool {
    /// A tool that RUN lines call `name`. `run` gives its exit status; a panic fails one test.
    pub const fn new(name: &'static str, run: fn(Call<'_>) -> i32) -> Self {
        Tool {
            name,
            run,
            needs_process: false,
            update: None,
        }
    }

    /// Lets `--update-tests` correct a test in which this tool exits with status 1. `update` turns
    /// the arguments of that call into those of one that rewrites the test, if it can.
    pub const fn with_update(self, update: fn(&[String]) -> Option<Vec<String>>) -> Self {
        Tool {
            update: Some(update),
            ..self
        }
    }

    /// For a tool that starts programs of its own, which a timeout must be able to end.
    const fn in_own_process(self) -> Self {
        Tool {
            needs_process: true,
            ..self
        }
    }

    /// Runs the tool on the current thread, which should come from [`thread`].
    pub(super) fn call(
        self,
        arguments: &[String],
        folder: &Path,
        environment: &Environment,
        stdin: &mut dyn Read,
        [output, error]: [&mut dyn Write; 2],
    ) -> Ending {
        let output = RefCell::new(BufWriter::new(output));
        let stdout = &mut Output {
            buffered: &output,
            direct: None,
        };
        let stderr = &mut Output {
            buffered: &output,
            direct: Some(error),
        };
        let call = Call {
            arguments,
            folder,
            environment,
            stdin,
            stdout,
            stderr,
        };
        PANIC_MESSAGE.set(Some(String::new()));
        let result = panic::catch_unwind(AssertUnwindSafe(|| (self.run)(call)));
        let message = PANIC_MESSAGE.take().unwrap_or_default();
        let flushed = stdout.flush();
        match result {
            Ok(0) if flushed.is_err() => Ending::Exit(1),
            Ok(status) => Ending::Exit(status),
            Err(_) => {
                let _ = writeln!(stderr, "{} {message}", self.name);
                PANIC
            }
        }
    }
}

/// Buffers standard output, and flushes it before each write to standard error so that `2>&1`
/// keeps their order.
struct Output<'a, W: Write> {
    buffered: &'a RefCell<BufWriter<W>>,
    direct: Option<W>,
}

impl<W: Write> Write for Output<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut buffered = self.buffered.borrow_mut();
        let Some(direct) = &mut self.direct else {
            return buffered.write(bytes);
        };
        // A failure shows again in the last flush.
        let _ = buffered.flush();
        direct.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.buffered.borrow_mut().flush()
    }
}

thread_local! {
    /// `Some` while a tool runs on this thread.
    static PANIC_MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A thread for tools: the message of a panic goes to the test's report, not to the terminal.
pub(super) fn thread() -> std::thread::Builder {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| match PANIC_MESSAGE.take() {
            Some(_) => PANIC_MESSAGE.set(Some(info.to_string())),
            None => usual_hook(info),
        }));
    });
    std::thread::Builder::new().stack_size(STACK_SIZE)
}

/// If this program was started through the link for one of `tools`, runs that tool.
pub(super) fn run_if_linked(arguments: &[String], tools: &[Tool]) -> Option<i32> {
    let (program, arguments) = arguments.split_first()?;
    let tool = tools
        .iter()
        .find(|tool| Path::new(program).ends_with(tool.name))?;
    let call = Call {
        arguments,
        folder: &std::env::current_dir().unwrap_or_default(),
        environment: &super::config::own_environment(),
        stdin: &mut io::stdin(),
        stdout: &mut io::stdout(),
        stderr: &mut io::stderr(),
    };
    let result = panic::catch_unwind(AssertUnwindSafe(|| (tool.run)(call)));
    Some(result.unwrap_or_else(|_| std::process::abort()))
}

/// What `not`, or `not --crash`, makes of a command's ending.
pub(super) fn negate(ending: Ending, expects_crash: bool) -> Ending {
    let is_expected = match ending {
        Ending::Exit(status) => status != 0 && !expects_crash,
        Ending::Signal(_) => expects_crash,
        Ending::Timeout => false,
    };
    Ending::Exit(i32::from(!is_expected))
}

/// The variables with which `not --crash` spares LLVM's tools their slow crash reports.
pub(super) fn quiet_crash_variables() -> [(String, String); 2] {
    ["LLVM_DISABLE_CRASH_REPORT", "LLVM_DISABLE_SYMBOLIZATION"]
        .map(|name| (name.into(), "1".into()))
}

/// Ends a tool: an error goes to standard error, and gives the status `failure`.
fn conclude(result: Result<i32, String>, name: &str, failure: i32, stderr: &mut dyn Write) -> i32 {
    result.unwrap_or_else(|problem| {
        let _ = writeln!(stderr, "{name}: error: {problem}");
        failure
    })
}

fn file_check(call: Call<'_>) -> i32 {
    let variable = |name: &str| call.environment.get(name).map(Into::into);
    crate::check::run(
        call.arguments,
        call.folder,
        &variable,
        call.stdin,
        call.stdout,
        call.stderr,
    )
}

fn verify(call: Call<'_>) -> i32 {
    let arguments = call.arguments.iter().map(Into::into);
    crate::verify::main(std::iter::once("sylvite-verify".into()).chain(arguments))
}

fn lit(call: Call<'_>) -> i32 {
    let program = std::env::args_os()
        .next()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    super::run([&[program], call.arguments].concat(), STANDARD.to_vec())
}

fn blessing(arguments: &[String]) -> Option<Vec<String>> {
    Some([&["--bless".to_owned()], arguments].concat())
}

/// `not` as a program, for the external shell. The internal one reads it as a prefix.
fn not(call: Call<'_>) -> i32 {
    let expects_crash = call
        .arguments
        .first()
        .is_some_and(|first| first == "--crash");
    let run = || {
        let words = &call.arguments[usize::from(expects_crash)..];
        let (program, arguments) = words
            .split_first()
            .ok_or("usage: not [--crash] COMMAND...")?;
        let mut command = std::process::Command::new(program);
        command.args(arguments).envs(
            quiet_crash_variables()
                .into_iter()
                .filter(|_| expects_crash),
        );
        let status = command
            .status()
            .map_err(crate::files::cannot("start", Path::new(program)))?;
        Ok(i32::from(
            negate(status.into(), expects_crash) != Ending::SUCCESS,
        ))
    };
    conclude(run(), "not", 1, call.stderr)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_crash_of_that_call_alone() {
        let run = || {
            let (mut output, mut errors) = (Vec::new(), Vec::new());
            let mut call = |tool: Tool| {
                tool.call(
                    &[],
                    Path::new(""),
                    &Environment::new(),
                    &mut io::empty(),
                    [&mut output, &mut errors],
                )
            };
            let endings = [Tool::new("broken", |_| panic!("on purpose")), ENV].map(&mut call);
            (endings, String::from_utf8(errors).unwrap())
        };
        let ([crash, next], errors) = thread().spawn(run).unwrap().join().unwrap();
        assert!(
            errors.starts_with("broken panicked at") && errors.contains("on purpose"),
            "{errors}"
        );
        assert_eq!(
            (negate(crash, false), next),
            (Ending::Exit(1), Ending::SUCCESS)
        );
    }
}
