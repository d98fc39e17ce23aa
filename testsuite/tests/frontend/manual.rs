//! What the manual says that `testsuite/manual` cannot run.

use std::fs::read_to_string;

use crate::repository;

#[test]
fn each_page_with_commands_has_a_test() {
    let pages = std::fs::read_dir(repository().join("docs")).unwrap();
    let pages = pages
        .map(|entry| entry.unwrap().path())
        .chain([repository().join("README.md")]);
    for page in pages.filter(|path| path.extension().is_some_and(|it| it == "md")) {
        let text = read_to_string(&page).unwrap();
        let test = repository()
            .join("testsuite/manual")
            .join(page.file_name().unwrap())
            .with_extension("test");
        assert!(
            test.exists() || !(text.contains("```sh") || text.contains("```console")),
            "{test:?} is missing"
        );
    }
}

#[test]
fn the_object_page_shows_the_program_that_is_linked() {
    let [page, program] = [
        "docs/ahead-of-time.md",
        "testsuite/manual/Inputs/files/main.c",
    ]
    .map(|path| read_to_string(repository().join(path)).unwrap());
    assert!(page.contains(&program));
}

#[test]
fn the_library_page_shows_the_example() {
    let [page, example] = ["docs/library.md", "compiler/examples/jit.rs"]
        .map(|path| read_to_string(repository().join(path)).unwrap());
    assert!(page.contains(example.split_once("\n\n").unwrap().1));
}

#[test]
fn the_language_page_names_every_built_in() {
    let [page, table] = [
        "docs/language.md",
        "compiler/src/check/expr/builtins/mod.rs",
    ]
    .map(|path| read_to_string(repository().join(path)).unwrap());
    let usages = table
        .lines()
        .filter(|line| line.contains(")\" => "))
        .filter_map(|line| line.trim().strip_prefix('"')?.split('(').next());
    let (documented, missing): (Vec<_>, Vec<_>) =
        usages.partition(|name| name.ends_with("_sat") || page.contains(&format!("`{name}")));
    assert!(documented.len() > 80 && missing.is_empty(), "{missing:?}");
}
