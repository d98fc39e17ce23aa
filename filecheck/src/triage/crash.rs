//! Recognises a crash in a tool's output, and names it by its assertion or its top frames.

use std::sync::LazyLock;

use regex::Regex;

use super::template::{template, without_numbers};
use super::tool::Observation;
use crate::process::{Ending, signal_name};
use crate::tool_output;

const TOP_FRAMES: usize = 3;

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the built-in patterns are valid")
}

static OUT_OF_MEMORY: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?m)^(memory allocation of \d+ bytes failed|MemoryError|\s*what\(\):\s+std::bad_alloc|(LLVM ERROR|fatal error|runtime|[\w.+/-]+): out of memory|.*Cannot allocate memory$)",
    )
});
static STACK_OVERFLOW: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?m)^(thread '.* has overflowed its stack|RecursionError|==\d+==ERROR: \w+: stack-overflow)",
    )
});
static RUST_PANIC: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?m)^thread '.*panicked at (?:.*/)?([^/\n]+?):\d+(?::\d+)?:\s*(.*)"));
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?m)(?:([\w:~]+)(?:\(.*\))?(?: const)?(?: \[.*\])?: )?Assertion [`'‘](.*)['`’] failed")
});
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?m)^Traceback \(most recent call last\):\n(?: .*\n)*  File ".*", line \d+, in (.*)\n(?:    (.*)\n)?(?:    .*\n)*([\w.]+)(.*)"#,
    )
});
/// Reports that mean a crash whatever the exit status.
static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?m)^(?:==\d+==\s*(?:ERROR|WARNING): (\w+Sanitizer: [\w-]+)|\S+:\d+:\d+: (runtime error: .*)|(?:\S+: )*(internal (?:compiler )?error: .*)|(LLVM ERROR: .*)|(panic: .*)|Exception in thread \S+ (.*)|(.*)\nUNREACHABLE executed|\s+what\(\):\s+(.*))",
    )
});
/// The last words of a program that a signal then ended.
static LAST_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)assert|fatal|panic|abort|unreachable|internal|check failed|invariant|\bbug\b|\bice\b",
    )
});
/// A frame as sanitizers, gdb, LLVM, glibc and Rust print it.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?m)^\s*(?:#\d+\s+(?:0x[0-9a-f]+\s+)?(?:in )?|\d+\s+\S+\s+0x[0-9a-f]+ |\d+: (?:\s*0x[0-9a-f]+ - )?|\S+\()(?:\S+ )??((?:\(anonymous namespace\)|[A-Za-z_~][\w:~]*)+)(?:[(<+]| [(/+]| at |$| \S+:\d)",
    )
});
/// Frames of the machinery that reports a crash, which every crash has.
static MACHINERY: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^(__|llvm::sys::|llvm::report_|llvm::llvm_unreachable|core::|std::|alloc::|rust_begin_unwind|_start$)|(?i)signal_?handler|^(g?signal|raise|abort|pthread_kill|killpg|main)$",
    )
});

/// The signature of the crash, if the tool crashed.
pub(super) fn signature(observation: &Observation) -> Option<String> {
    let signal = match observation.ending {
        Ending::Timeout => return None,
        Ending::Signal(signal) => Some(signal),
        // A shell between us and the tool reports a signal this way.
        Ending::Exit(status @ 129..=159)
            if observation.diagnostics.is_empty() || matches!(status, 132..=139) =>
        {
            Some(status - 128)
        }
        Ending::Exit(_) => None,
    };
    if observation.output.is_empty() && signal.is_none() {
        return None;
    }
    let output = &tool_output::own_lines(&observation.output)
        .collect::<Vec<_>>()
        .join("\n");
    // A sanitizer may go on after its report, and a program after the death of a thread.
    if observation.ending == Ending::SUCCESS {
        return stated_cause(output);
    }
    if OUT_OF_MEMORY.is_match(output) {
        return Some("out of memory".to_owned());
    }
    if STACK_OVERFLOW.is_match(output) {
        return Some("stack overflow".to_owned());
    }
    let Some(signal) = signal else {
        // LLVM's tools may catch the signal, and exit after printing the stack.
        let caught = || {
            output
                .contains("\nStack dump:\n")
                .then(|| top_frames(output).unwrap_or_else(|| "stack dump".to_owned()))
        };
        return stated_cause(output).or_else(caught);
    };
    let detail = stated_cause(output)
        .or_else(|| last_words(observation))
        .or_else(|| top_frames(output));
    Some(detail.map_or_else(
        || signal_name(signal),
        |detail| format!("{}: {detail}", signal_name(signal)),
    ))
}

fn stated_cause(output: &str) -> Option<String> {
    if let Some(found) = RUST_PANIC.captures(output) {
        // Every `unwrap` has the same message.
        let function = frames(output)
            .next()
            .map_or_else(String::new, |name| format!(" ({name})"));
        return Some(format!(
            "panic in {}{function}: {}",
            &found[1],
            crash_template(&found[2])
        ));
    }
    if let Some(found) = ASSERTION.captures(output) {
        let function = found
            .get(1)
            .map(|name| name.as_str())
            .filter(|name| !name.starts_with(|letter: char| letter.is_ascii_digit()));
        let place = function.map_or_else(String::new, |name| format!(" in {name}"));
        return Some(format!("assertion `{}`{place}", without_numbers(&found[2])));
    }
    // The earlier exceptions of a chain were handled.
    if let Some(found) = PYTHON.captures_iter(output).last() {
        let detail = match (found.get(2), &found[4]) {
            (Some(code), "") => format!(": {}", without_numbers(code.as_str())),
            (_, message) => template(message),
        };
        return Some(format!("{} in {}{detail}", &found[3], &found[1]));
    }
    let report = REPORT.captures(output)?;
    let cause = crash_template(report.iter().skip(1).flatten().next()?.as_str());
    Some(top_frames(output).map_or_else(|| cause.clone(), |frames| format!("{cause} in {frames}")))
}

/// The condition of a failed assertion is code, whose names tell it from others.
fn crash_template(message: &str) -> String {
    match message.split_once("ssertion failed: ") {
        Some((_, condition)) if !condition.contains(['/', '\'']) => {
            format!("assertion `{}`", without_numbers(condition))
        }
        _ => template(message),
    }
}

fn last_words(observation: &Observation) -> Option<String> {
    let is_diagnostic = |line: &str| {
        observation
            .diagnostics
            .iter()
            .any(|diagnostic| diagnostic.line.is_some() && line.ends_with(&diagnostic.message))
    };
    let is_boilerplate = |line: &str| {
        line.starts_with([' ', '\t', '#'])
            || line.starts_with("PLEASE submit")
            || line.contains("Program arguments")
            || FRAME.is_match(line)
    };
    let mut lines = observation
        .output
        .lines()
        .rev()
        .filter(|line| !is_diagnostic(line) && !is_boilerplate(line));
    lines
        .find(|line| {
            LAST_WORDS.is_match(line) && !line.ends_with("(core dumped)") && *line != "Aborted"
        })
        .map(crash_template)
}

fn frames(output: &str) -> impl Iterator<Item = &str> {
    let names = FRAME
        .captures_iter(output)
        .filter_map(|frame| Some(frame.get(1)?.as_str()));
    names.filter(|name| !MACHINERY.is_match(name))
}

fn top_frames(output: &str) -> Option<String> {
    let mut names: Vec<&str> = frames(output).collect();
    names.dedup();
    names.truncate(TOP_FRAMES);
    (!names.is_empty()).then(|| names.join(" < "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crashes_are_named_by_their_cause() {
        let (abort, segv) = (
            Ending::Signal(signal_hook::consts::SIGABRT),
            Ending::Signal(signal_hook::consts::SIGSEGV),
        );
        for (ending, output, expected) in [
            (segv, "", "SIGSEGV"),
            (Ending::Exit(139), "Segmentation fault\n", "SIGSEGV"),
            (
                abort,
                "opt: /src/a.cpp:12: T ir::Op::get(int) const: Assertion `i < 4 && \"no 'x'\"' failed.\n",
                "SIGABRT: assertion `i < _ && \"no _\"` in ir::Op::get",
            ),
            (
                abort,
                "warming up\nfatal: register r12 is busy\n",
                "SIGABRT: fatal: register _ is busy",
            ),
            (
                abort,
                "bad kind\nUNREACHABLE executed at /a/b.cpp:7!\n",
                "SIGABRT: bad kind",
            ),
            (
                abort,
                "memory allocation of 800 bytes failed\n",
                "out of memory",
            ),
            (
                abort,
                "\nthread 'main' (7) has overflowed its stack\n",
                "stack overflow",
            ),
            (
                Ending::Exit(101),
                "thread 'main' (3) panicked at src/parse.rs:4:9:\nindex 7 is past 3\n",
                "panic in parse.rs: index _ is past _",
            ),
            (
                Ending::Exit(101),
                "thread 'main' panicked at x86.rs:4:9:\nno\nstack backtrace:\n   0: core::panicking::panic\n   1: tool::lex\n   2: tool::run\n",
                "panic in x86.rs (tool::lex): no",
            ),
            (
                abort,
                "t: t.c:3: lower_i32: Assertion `x1 > 0' failed.\n",
                "SIGABRT: assertion `x1 > _` in lower_i32",
            ),
            (
                Ending::Exit(0),
                "t.c:3:9: runtime error: signed integer overflow\n",
                "runtime error: signed integer overflow",
            ),
            (
                Ending::Exit(1),
                "Traceback (most recent call last):\n  File \"t.py\", line 2, in a\nKeyError: 1\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File \"t.py\", line 4, in b\n    assert depth < 9\nAssertionError\n",
                "AssertionError in b: assert depth < _",
            ),
            (
                Ending::Exit(4),
                "a.c:3:1: internal compiler error: in fold, at fold.cc:12\n",
                "internal compiler error: in fold, at _",
            ),
            (
                Ending::Exit(1),
                "Traceback (most recent call last):\n  File \"t.py\", line 9, in <module>\n    main()\n  File \"t.py\", line 4, in parse\n    a[b]\nKeyError: 'q'\n",
                "KeyError in parse: _",
            ),
            (
                Ending::Exit(1),
                "==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x60\n    #0 0x4f in __asan_memcpy (/t+0x1)\n    #1 0x50 in lex /a/l.c:3:1\n    #2 0x51 in parse /a/p.c:9\n",
                "AddressSanitizer: heap-use-after-free in lex < parse",
            ),
            (
                segv,
                "Stack dump:\n #0 0x7f llvm::sys::PrintStackTrace(int) (/l.so+0x1)\n #1 0x7e (/libc.so.6+0x3c)\n #2 0x7d mlir::Type::isF32() const (/l.so+0x2)\n3  libM.so 0x7c mlir::verify(int) + 45\n",
                "SIGSEGV: mlir::Type::isF32 < mlir::verify",
            ),
        ] {
            let observation = Observation {
                output: output.to_owned(),
                ..Observation::ended(ending)
            };
            assert_eq!(signature(&observation).as_deref(), Some(expected));
        }
        let plain = Observation {
            output: "a.c:1:1: error: panic: no\n  panic: x\n    1 | y; // Cannot allocate memory\n"
                .to_owned(),
            ..Observation::ended(Ending::Exit(1))
        };
        assert_eq!(signature(&plain), None);
    }
}
