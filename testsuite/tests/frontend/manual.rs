//! The examples in the manual.
//!
//! A `syl` block is checked, and saved under its pipeline's name for the commands after it. Each
//! `$ sylvite` line of a `console` block is run, and prints the lines below it, where `...` stands
//! for any lines.

use std::path::Path;

use crate::{repository, sylvite};

fn check_page(name: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("examples")).unwrap();
    for file in ["picture.png", "sharpen.syl"] {
        std::fs::copy(
            repository().join("examples").join(file),
            folder.path().join("examples").join(file),
        )
        .unwrap();
    }
    let page = std::fs::read_to_string(repository().join("docs").join(name)).unwrap();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            (kind @ ("syl" | "syl,wrong"), source) => {
                check_source(folder.path(), source, kind == "syl")
            }
            ("console", session) => session
                .split("$ sylvite ")
                .skip(1)
                .for_each(|step| check_command(folder.path(), step)),
            _ => {}
        }
    }
}

fn check_source(folder: &Path, source: &str, is_right: bool) {
    let name = source
        .rsplit("pipeline ")
        .next()
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    std::fs::write(folder.join(format!("{name}.syl")), source).unwrap();
    let errors = sylvite(folder, &format!("check {name}.syl")).stderr;
    assert_eq!(errors.is_empty(), is_right, "{source}{errors}");
}

fn check_command(folder: &Path, step: &str) {
    let (command, expected) = step.split_once('\n').unwrap();
    let outcome = sylvite(folder, command);
    let printed = outcome.stderr + &outcome.stdout;
    assert_eq!(
        outcome.status != 0,
        expected.contains("error"),
        "{command}\n{printed}"
    );
    let mut rest = printed.as_str();
    for piece in expected.split("...\n") {
        let found = rest
            .find(piece.trim_end())
            .unwrap_or_else(|| panic!("`{command}` does not print\n{piece}\nbut\n{printed}"));
        rest = &rest[found..];
    }
}

#[test]
fn examples_do_what_the_pages_say() {
    ["language.md", "tutorial.md", "from-halide.md", "cli.md"]
        .into_iter()
        .for_each(check_page);
}

#[test]
fn the_library_page_shows_the_example() {
    let [page, example] = ["docs/library.md", "compiler/examples/jit.rs"]
        .map(|path| std::fs::read_to_string(repository().join(path)).unwrap());
    assert!(page.contains(example.split_once("\n\n").unwrap().1));
}

#[test]
fn the_language_page_names_every_built_in() {
    let [page, table] = ["docs/language.md", "compiler/src/check/builtins/mod.rs"]
        .map(|path| std::fs::read_to_string(repository().join(path)).unwrap());
    let usages = table
        .lines()
        .filter(|line| line.contains(")\" => "))
        .filter_map(|line| line.trim().strip_prefix('"')?.split('(').next());
    let (documented, missing): (Vec<_>, Vec<_>) =
        usages.partition(|name| name.ends_with("_sat") || page.contains(&format!("`{name}")));
    assert!(documented.len() > 80 && missing.is_empty(), "{missing:?}");
}
