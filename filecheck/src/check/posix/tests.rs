//! The engines against known answers, and against each other.

use super::*;

/// Each fragment becomes a group, so that the division of a match shows.
fn regex(fragments: &[&str]) -> Regex {
    let mut builder = Builder::new(Dialect::default(), 0);
    for fragment in fragments {
        let group = builder.open_group();
        builder.fragment(fragment.as_bytes()).unwrap();
        builder.close_group(group);
    }
    builder.finish()
}

fn haystack(text: &str) -> Haystack<'_> {
    Haystack {
        folded: text.as_bytes(),
        exact: text.as_bytes(),
    }
}

fn find<'a>(fragment: &str, text: &'a str) -> Option<&'a str> {
    let found = Searcher::new(&regex(&[fragment]), &[])
        .find(haystack(text))
        .unwrap();
    found.map(|captures| &text[captures.group(0)])
}

#[test]
fn the_leftmost_match_is_the_longest() {
    assert_eq!(find("a?(ab)?", "ab"), Some("ab"));
    assert_eq!(find("a|ab|abc", "xabcd"), Some("abc"));
    assert_eq!(find("bcd|ab", "abcd"), Some("ab"));
    assert_eq!(find("(a|ab)(c|bcd)?", "abcd"), Some("abcd"));
    assert_eq!(find("x*", "ax"), Some(""));
}

#[test]
fn each_piece_is_longest_in_turn() {
    let regex = regex(&["a|ab", "c|bcd", "d*"]);
    let captures = Searcher::new(&regex, &[])
        .find(haystack("abcd"))
        .unwrap()
        .unwrap();
    assert_eq!(
        [1, 2, 3].map(|group| captures.group(group)),
        [0..2, 2..3, 3..4]
    );
}

#[test]
fn escapes_and_brackets_are_posix() {
    assert_eq!(find(r"\d\n\S", "1\nx dnS"), Some("dnS"));
    assert_eq!(find(r"[\[&&]+", r"a\[&b"), Some(r"\[&"));
    assert_eq!(find("a[^x]*", "ab\nc"), Some("ab"));
    assert_eq!(find("a[[:space:]]+c", "a \nc"), Some("a \nc"));
    assert_eq!(find("a{,2}", "aa{,2}"), Some("a{,2}"));
    assert_eq!(
        find("[[.comma.][.tilde.][.underscore.]]+", "a,~_b"),
        Some(",~_")
    );
    assert_eq!(find("[[:<:]]b.[[:>:]]", "ab1 b22 b3"), Some("b3"));
}

#[test]
fn malformed_regexes_are_refused() {
    let deep = "(".repeat(5000);
    for source in [
        "a*?",
        "(?:a)",
        "a|",
        "",
        "(a",
        "a)",
        "[a",
        "[z-a]",
        "a{3,2}",
        "a{256}",
        r"\1",
        "^*",
        "\\",
        &deep,
        "((a{255}){255}){255}",
    ] {
        assert!(
            Builder::new(Dialect::default(), 0)
                .fragment(source.as_bytes())
                .is_err(),
            "{source}"
        );
    }
}

#[test]
fn traps_for_backtracking_end_with_the_right_answer() {
    let letters = "a".repeat(50_000);
    for trap in [
        ".*a.*a.*a.*a[bc]",
        "(a*)*[bc]",
        "(a|aa)+[bc]",
        &("a?".repeat(40) + "[bc]"),
    ] {
        assert_eq!(find(trap, &letters), None, "{trap}");
        assert!(
            find(trap, &format!("{letters}b")).is_some_and(|found| found.ends_with("ab")),
            "{trap}"
        );
    }
}

#[test]
fn a_search_with_too_many_ways_gives_up() {
    let mut builder = Builder::new(Dialect::default(), 0);
    builder.fragment(br"((a|a)*)\1[bc]").unwrap();
    assert_eq!(
        Searcher::new(&builder.finish(), &[]).find(haystack(&"a".repeat(60))),
        Err(TooCostly)
    );
}

#[test]
fn the_engines_agree() {
    let mut rng = fastrand::Rng::with_seed(7);
    let pieces = [
        "a",
        "b",
        "ab",
        "a*",
        "b+",
        ".*",
        ".?",
        "[ab]{1,2}",
        "[^a]*",
        "a{2,}",
        "^",
        "$",
        "[[:space:]]*",
    ];
    for round in 0..20_000 {
        let fragments: Vec<&str> = (0..rng.usize(1..6))
            .map(|_| rng.choice(pieces).unwrap())
            .collect();
        let mut regex = regex(&fragments);
        let repeats = rng.bool();
        if repeats {
            let group = rng.usize(1..=fragments.len());
            regex.nodes.push(Node::BackReference(group));
            regex.has_back_references = true;
        }
        // Some texts are long enough for the automaton to call on the `regex` crate.
        let padding = if round % 100 == 0 && !repeats {
            "c".repeat(5000)
        } else {
            String::new()
        };
        let text: String = padding
            .chars()
            .chain(
                (0..rng.usize(..16)).map(|_| rng.choice(['a', 'a', 'b', 'b', 'c', '\n']).unwrap()),
            )
            .collect();
        let starts = Starts::new(&regex, &[]);
        let cursor = starts.over(text.as_bytes());
        let expected = if repeats {
            backtrack::find(&regex, &[], haystack(&text), cursor).unwrap()
        } else {
            Automaton::new(&regex, &[]).find(text.as_bytes(), cursor)
        };
        assert_eq!(
            Searcher::new(&regex, &[]).find(haystack(&text)),
            Ok(expected),
            "{fragments:?} on {text:?}"
        );
    }
}
