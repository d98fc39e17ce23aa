//! Runs the program with a guarded heap, which only its environment can ask for.

use std::process::Command;

const SOURCE: &str = "
pipeline hungry {
    output out: i32[200000, 16]
    func ramp(x) = x * 3
    func rows(x, y) = ramp(x) + y
    out(x, y) = rows(x, y) - rows(x + 1, y)

    schedule cpu {
        ramp.compute_root()
        out.parallel(y)
        rows.compute_at(out, y)
    }
}";

/// A leak would make it panic instead.
#[test]
fn a_failed_allocation_on_any_thread_is_an_error_and_leaks_nothing() {
    let file = tempfile::Builder::new().suffix(".syl").tempfile().unwrap();
    std::fs::write(&file, SOURCE).unwrap();
    for (refused, status, func) in [
        ("none", 0, ""),
        ("0", 1, "ramp"),
        ("1", 1, "rows"),
        ("3", 1, "rows"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sylvite"));
        command
            .env("SYLVITE_GUARD_HEAP", "1")
            .env("SYLVITE_FAIL_ALLOCATION", refused);
        let output = command
            .args(["run", "--threads", "2", "--error-format", "short"])
            .arg(file.path())
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{errors}");
        assert!(
            errors.contains(func) && errors.lines().count() == status as usize,
            "{errors}"
        );
    }
}
