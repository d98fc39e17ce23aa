//! `--syntax rustc`, with rustc as the tool.

use super::{Project, Run, TOY};

const RUSTC: &str = "a.rs -- rustc --emit=metadata --crate-type=lib --crate-name=a -Aunused {}";
const MOVED: &str = "\
fn f(s: String) {
    //~^ NOTE move occurs
    drop(s); //~ NOTE value moved here
    //~| HELP consider cloning
    //~v ERROR use of moved value: `s` [E0382]
    drop(s);
    //~^ NOTE: used here after move
}
";

fn rustc(options: &str, source: &str) -> Run {
    Project::new(&[("a.rs", source)]).verify(&format!("--syntax rustc {options} {RUSTC}"))
}

fn toy(options: &str, source: &str) -> Run {
    Project::new(&[TOY, ("a.rs", source)]).verify(&format!("{options} a.rs -- sh toy {{}}"))
}

#[track_caller]
fn blesses(options: &str, before: &str, after: &str) {
    let project = Project::new(&[TOY, ("a.rs", before)]);
    project
        .verify(&format!(
            "--syntax rustc --bless {options} a.rs -- sh toy {{}}"
        ))
        .gives(0, &["@@"]);
    assert_eq!(project.read("a.rs"), after);
}

#[test]
fn one_note_makes_every_note_need_an_annotation() {
    rustc("", MOVED).gives(0, &[]);
    let partial = MOVED.replace("//~^ NOTE move occurs", "");
    rustc("", &partial).gives(1, &["unexpected note: move occurs"]);
    rustc(
        "",
        &format!("{partial}//@ dont-require-annotations: NOTE\n"),
    )
    .gives(0, &[]);
    rustc("", "fn f(s: String) { drop(s); drop(s); } //~ ERROR E0382").gives(0, &[]);
}

#[test]
fn a_message_without_a_place_has_a_question_mark() {
    let files = [
        ("a.rs", "//~? ERROR no input\n"),
        ("output", "error: no input\n"),
    ];
    Project::new(&files)
        .verify("--syntax rustc a.rs -- cat output")
        .gives(0, &[]);
}

#[test]
fn a_wrong_annotation_fails() {
    for (source, phrase) in [
        ("bad_a //~ WARN use a", "has the severity error"),
        ("bad_a //~ ERROR use b", "different text"),
        ("bad_a\n\n//~^ ERROR use a", "is on line 1, not on line 2"),
        ("fine //~ ERROR use a", "was not produced"),
        ("bad_a //~ EROR use a", "different text"),
        ("//~^ ERROR a", "outside the file"),
        ("//~| ERROR a", "there is none"),
        ("bad_a //~", "must follow"),
        ("bad_a //[x]~ ERROR a", "--prefixes"),
        ("fine // expected-error <<a>>", "leave out `--syntax rustc`"),
    ] {
        toy("--syntax rustc", source).gives(1, &[phrase]);
    }
}

#[test]
fn revisions_choose_their_annotations() {
    let source = "bad_a\r\n//[old,new]~^ ERROR use a\r\n//[new]~| WARN more\r\n";
    toy("--syntax rustc --prefixes old", source).gives(0, &[]);
    toy("--syntax rustc --prefixes new", source).gives(1, &["\"more\" was not produced"]);
    toy("--syntax rustc --prefixes other", source).gives(1, &["unexpected error"]);
}

#[test]
fn blessing_writes_what_rustc_reads() {
    blesses("", "bad_a", "bad_a //~ ERROR cannot use a here");
    blesses(
        "",
        "  bad_a // why\r\n",
        "  bad_a // why\r\n  //~^ ERROR cannot use a here\r\n",
    );
    blesses(
        "",
        "bad_a\n//~^ WARN gone\n//~| ERROR a\n",
        "bad_a\n//~^ ERROR a\n",
    );
    blesses(
        "",
        "bad_a\nfine //~ ERROR gone\n//~^^ ERROR: old\n",
        "bad_a\nfine\n//~^^ ERROR cannot use a here\n",
    );
    blesses(
        "--prefixes new",
        "//[old]~vv ERROR b\nbad_a //[old]~ WARN a\nfine\n",
        "//[old]~vvv ERROR b\nbad_a //[old]~ WARN a\n//[new]~^ ERROR cannot use a here\nfine\n",
    );
}

#[test]
fn without_the_flag_rustcs_syntax_is_an_error_that_names_it() {
    for annotation in ["//~ ERROR a", "//~^^ a", "//[x]~ a", "//~? WARN a"] {
        toy("", &format!("fine {annotation}")).gives(1, &["--syntax rustc"]);
    }
}
