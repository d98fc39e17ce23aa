//! The library in a host program's process.

use std::process::Command;

use sylvite::{Compiler, Program};

/// It uses the heap, threads, and nearly all the stack that a func may have.
const SOURCE: &str = "
pipeline host {
    output out: i32[32000, 4]
    func ramp(x) = x * 3
    func rows(x, y) = ramp(x) + y
    out(x, y) = rows(x, y)
    schedule cpu {
        ramp.compute_root().store_in(stack)
        rows.compute_root().store_in(heap)
        out.parallel(y)
    }
}";

fn compile() -> Program {
    Compiler::new().compile("host.syl", SOURCE).unwrap()
}

fn is_right(program: &Program) -> bool {
    let outputs = program.call().threads(3).realize().unwrap();
    outputs[0].as_slice::<i32>().unwrap().last() == Some(&(31999 * 3 + 3))
}

#[test]
fn a_thread_with_a_small_stack_can_compile_and_call() {
    let thread = std::thread::Builder::new().stack_size(96 << 10);
    assert!(
        thread
            .spawn(|| is_right(&compile()))
            .unwrap()
            .join()
            .unwrap()
    );
}

#[test]
fn the_switches_of_the_command_line_do_nothing() {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["a_thread_with_a_small_stack", "--nocapture"])
        .env("SYLVITE_FAIL_ALLOCATION", "0")
        .env("SYLVITE_TIME_PASSES", "1")
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
}

#[test]
fn an_extern_function_does_not_replace_a_built_in() {
    extern "C" fn answer(_: f64) -> f64 {
        42.0
    }
    let source = "
        fn wave(x) = sin(x)
        pipeline p { extern fn sin(f64) -> f64; output out: f64[2]; out(x) = sin(f64(x)) + wave(f64(x)) }";
    let compiler = Compiler::new().extern_function("sin", answer as extern "C" fn(_) -> _);
    let outputs = compiler
        .compile("p.syl", source)
        .unwrap()
        .call()
        .realize()
        .unwrap();
    assert_eq!(
        outputs[0].as_slice::<f64>().unwrap(),
        [42.0, 42.0 + 1f64.sin()]
    );
}

/// Just after a call the workers are still taking the pool's lock, which a child must not wait for.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[test]
fn the_child_of_a_fork_starts_its_own_threads() {
    let program = compile();
    for _ in 0..20 {
        assert!(is_right(&program));
        // SAFETY: the child ends without returning into the test harness.
        let status = unsafe {
            let child = libc::fork();
            if child == 0 {
                let is_right = is_right(&program);
                let threads = std::fs::read_dir("/proc/self/task").map_or(0, Iterator::count);
                libc::_exit(if is_right { threads as i32 } else { 0 });
            }
            let mut status = 0;
            libc::waitpid(child, &mut status, 0);
            status
        };
        assert_eq!(libc::WEXITSTATUS(status), 3);
    }
}
