//! `--batch` gives what single runs give, in fewer runs.
//!
//! The planted tool reads on past `// -----`, as one that splits its input does.

use super::{FAULTS, Folder, PLANTED, program, text};

fn summary(folder: &Folder, out: &str) -> Vec<(String, String)> {
    let buckets = folder.buckets(out);
    buckets
        .iter()
        .map(|it| (text(it, "signature").to_owned(), it["count"].to_string()))
        .collect()
}

#[test]
fn each_fault_is_pinned_on_its_own_input() {
    let folder = Folder::new();
    // A false position would lie in another input of the batch.
    let faults = FAULTS.iter().filter(|(word, ..)| *word != "faraway");
    for (index, (word, ..)) in faults.enumerate() {
        folder.write(
            &format!("in/{index:02}.w"),
            program(index, &format!("{word} name")),
        );
        for number in 0..6 {
            let statement = if number % 3 == 0 { "use it" } else { "fine" };
            folder.write(&format!("in/{index:02}-{number}.w"), program(1, statement));
        }
    }
    folder.run("sort in --out single --reduce-runs 0", 0);
    folder.run("sort in --out batched --reduce-runs 0 --batch=--split", 0);
    assert_eq!(summary(&folder, "batched"), summary(&folder, "single"));
    assert_eq!(
        folder.report("batched")["accepted"],
        folder.report("single")["accepted"]
    );
}

#[test]
fn many_inputs_take_few_runs() {
    let folder = Folder::new();
    for number in 0..300 {
        let statement = ["use it", "fine", "fine"][number % 3];
        folder.write(
            &format!("in/{number}.w"),
            if number == 77 { "assert" } else { statement },
        );
    }
    let script = format!("echo >> log; exec sh '{PLANTED}' \"$0\"");
    folder.run_with(
        "sort in --out out --reduce-runs 0 --batch",
        &["sh", "-c", &script, "{}"],
        0,
    );
    assert_eq!(folder.report("out")["accepted"], 199);
    assert_eq!(folder.buckets("out")[0]["origin"], "in/77.w");
    assert!(
        folder.read("log").len() < 30,
        "{} runs",
        folder.read("log").len()
    );
}

#[test]
fn a_new_message_costs_only_the_runs_of_its_review() {
    let folder = Folder::new();
    for letter in 'a'..='t' {
        folder.write(&format!("in/{letter}.w"), format!("= word{letter}\n"));
    }
    let script = r#"echo >> log
        awk '/^=/ { print FILENAME ":" NR ":1: error: no " substr($2, 1, 5); bad = 1 }
            END { exit bad }' "$1" >&2"#;
    folder.write("tool.sh", script);
    folder.run_with(
        "sort in --out out --reduce-runs 0 --batch",
        &["sh", "tool.sh", "{}"],
        0,
    );
    assert_eq!(folder.buckets("out").len(), 20);
    // Each bucket is confirmed, and its test is checked.
    let runs = folder.read("log").len();
    assert!(runs < 2 * 20 + 10, "{runs} runs");
}

#[test]
fn a_hang_is_found_among_inputs_that_say_nothing() {
    let folder = Folder::new();
    for number in 0..6 {
        folder.write(
            &format!("in/{number}.w"),
            if number == 4 { "spin\n" } else { "fine\n" },
        );
    }
    folder.run("sort in --out out --reduce-runs 0 --timeout 1 --batch", 0);
    assert_eq!(
        summary(&folder, "out"),
        [("timeout".to_owned(), "1".to_owned())]
    );
    assert_eq!(folder.buckets("out")[0]["origin"], "in/4.w");
}

#[test]
fn what_only_a_batch_shows_is_no_finding() {
    let folder = Folder::new();
    folder.write("in/a.w", "first\n");
    folder.write("in/b.w", "second\n");
    for fault in [
        "kill -SEGV $$",
        "{ echo \"$0:1:1: error: both\" >&2; exit 1; }",
    ] {
        let script = format!("grep -q first \"$0\" && grep -q second \"$0\" && {fault}; exit 0");
        folder.run_with("sort in --out out --batch", &["sh", "-c", &script, "{}"], 0);
        assert_eq!(folder.report("out")["accepted"], 2);
    }
}

#[test]
fn batches_reduce_as_far() {
    let folder = Folder::new();
    for word in ["assert", "mute", "2147483648"] {
        folder.write("big.w", program(30, word));
        folder.run("reduce big.w -o small.w --batch", 0);
        assert_eq!(folder.read("small.w"), format!("{word}\n"));
    }
}

#[test]
fn a_flag_that_the_tool_refuses_is_named() {
    let folder = Folder::new();
    folder.write("in/a.w", "a\n");
    let tool = [
        "sh",
        "-c",
        "[ -z \"$1\" ] || { echo unknown flag >&2; exit 1; }",
        "{}",
    ];
    let said = folder.run_with("sort in --out out --batch=--cut", &tool, 2);
    assert!(
        said.contains("with `--cut`") && said.contains("unknown flag"),
        "{said}"
    );
}
