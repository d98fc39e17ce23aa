//! Triage loses no file of the user's.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use super::{Folder, program, text};

fn contents(folder: &Folder, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = WalkDir::new(folder.path(name))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter_map(|path| Some((path.clone(), fs::read(path).ok()?)))
        .collect()
}

#[test]
fn a_suite_in_the_output_folder_keeps_its_configuration() {
    let (folder, own) = (Folder::new(), "name = \"mine\"\nsuffixes = [\".c\"]\n");
    folder.write("in/a.w", program(1, "use x"));
    folder.write("tests/lit.toml", own);
    folder.run("sort in --out .", 0);
    assert_eq!(folder.read("tests/lit.toml"), own);
}

#[test]
fn inputs_and_edited_files_outlive_their_buckets() {
    let folder = Folder::new();
    folder.write("in/a.w", program(1, "use x"));
    folder.run("sort in --out out", 0);
    let test = format!("out/{}", text(&folder.buckets("out")[0], "test"));
    let edited = folder.read(&test) + "// my notes\n";
    folder.write(&test, &edited);
    folder.write("out/report.html", "my page");
    let originals = contents(&folder, "out/original");

    let said = folder.run("sort in --out out", 0);
    assert!(said.contains("report-2.html"), "{said}");
    assert_eq!(folder.read("out/report-2.html"), "my page");
    assert_ne!(
        format!("out/{}", text(&folder.buckets("out")[0], "test")),
        test
    );

    folder.run("sort out/original --out out", 0);
    folder.run_with("sort out/original --out out", &["true"], 0);
    folder.run_with("sort in --out out", &["true"], 0);
    assert_eq!(contents(&folder, "out/original"), originals);
    assert_eq!(folder.read(&test), edited);
    assert_eq!(
        contents(&folder, "out/reduced").len(),
        0,
        "its own files do go"
    );
}

#[test]
fn an_input_is_not_written_over() {
    let folder = Folder::new();
    folder.write("a.w", program(1, "use x"));
    std::os::unix::fs::symlink("a.w", folder.path("link.w")).unwrap();
    for out in ["a.w", "./link.w"] {
        assert!(
            folder
                .run(&format!("reduce a.w -o {out}"), 2)
                .contains("is an input")
        );
    }
    assert_eq!(folder.read("a.w"), program(1, "use x"));
    folder.write("in/report.json", "use x\n");
    assert!(folder.run("sort in --out in", 2).contains("is an input"));
    assert_eq!(folder.read("in/report.json"), "use x\n");
}

#[test]
fn a_killed_run_leaves_a_report_and_no_draft() {
    let folder = Folder::new();
    folder.write("in/a.w", "text\n");
    let tool = ["sh", "-c", "[ ! -s \"$0\" ] || kill -KILL $PPID", "{}"];
    assert_eq!(
        folder
            .command("sort in --out out", &tool)
            .status()
            .unwrap()
            .code(),
        None
    );
    assert_eq!(folder.report("out")["complete"], false);
    let has_draft = || {
        folder
            .path("out")
            .read_dir()
            .unwrap()
            .any(|it| it.unwrap().path().is_dir())
    };
    let is_gone = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        !has_draft()
    });
    assert!(is_gone);
}
