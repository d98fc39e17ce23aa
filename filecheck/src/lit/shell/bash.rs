//! Recognises bash syntax that the internal shell lacks, to explain a failure.
//!
//! lit takes most of it as plain text, and tests rely on that, so it is no error in itself.

use std::sync::LazyLock;

use regex::Regex;

/// Stands for the start of a command in a pattern.
const START: &str = r"(?:^|[;|&])\s*";
const IN_BASH: &str = "run the command as `bash -c '...'`";
const THROUGH_FILE: &str = "write the output to a file under `%t`, and use `%{readfile:FILE}`";

/// Each construct's pattern, its name in bash's manual, an example, and the way round it.
#[rustfmt::skip]
const CONSTRUCTS: [(&str, &str, &str, &str); 20] = [
    (r"\$\(\(", "arithmetic expansion", "$((...))", IN_BASH),
    (r"\$\([^(]", "command substitution", "$(...)", THROUGH_FILE),
    (r"`[^`]*`", "command substitution", "`...`", THROUGH_FILE),
    (r"[<>]\(", "process substitution", "<(...)", "write the output to a file under `%t`, and name that"),
    (r"\$\?", "special parameters", "$?", "test the status with `not`, `&&` or `||`"),
    (r"\$\{?[A-Za-z_]", "parameter expansion", "$NAME", "use `DEFINE: %{name} = value`, or `bash -c '...'`"),
    (r"\$'", "ANSI-C quoting", "$'...'", "use `printf`"),
    (r"\|&", "pipeline operator for both streams", "|&", "write `2>&1 |`"),
    (r"&>>", "operator for appending both streams", "&>>", "write `>> FILE 2>&1`"),
    (r"<<<", "here string", "<<<", "write `echo TEXT | command`"),
    (r"(?:^|[^<])<<(?:[^<]|$)", "here document", "<<", "keep the text in a `split-file` part, and use `<`"),
    (r"[^&|<>]&(?:[^&>]|$)", "asynchronous (background) command", "&", IN_BASH),
    (r"START\(", "subshell", "( ... )", IN_BASH),
    (r"START\{\s", "group command", "{ ...; }", IN_BASH),
    (r"START(?:for|while|until)\s", "looping constructs", "for, while, until", IN_BASH),
    (r"START(?:if|case|\[\[)\s", "conditional constructs", "if, case, [[ ]]", "use `%if`, `test` with `&&` and `||`, or `bash -c '...'`"),
    (r"START(?:function\s|\w+\s*\(\))", "shell functions", "name() { ...; }", "use `DEFINE: %{name} = command`"),
    (r"START(?:source|\.|set|unset|eval|exec|exit|trap)\s", "shell builtins of that kind", "source, set, unset, ...", IN_BASH),
    (r"(?:^|\s)[\w./-]*\{[\w./-]*(?:,|\.\.)[\w./,-]*\}", "brace expansion", "{a,b}", "write out each word"),
    (r"\s~(?:/|\s|$)", "tilde expansion", "~", "write out the path"),
];

/// One sentence for each construct that `command` seems to use.
pub(super) fn constructs(command: &str) -> impl Iterator<Item = String> {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let compile = |pattern: &str| Regex::new(&pattern.replace("START", START));
        let compiled = CONSTRUCTS.iter().map(|it| compile(it.0));
        compiled
            .collect::<Result<_, _>>()
            .expect("the patterns are fixed, and tested")
    });
    let syntax = without_quoted_text(command);
    let all = PATTERNS.iter().zip(CONSTRUCTS);
    all.filter(move |(pattern, _)| pattern.is_match(&syntax))
        .map(|(_, (_, name, example, way))| {
            format!("the internal shell lacks bash's {name}, such as {example}; {way}")
        })
}

/// `command` with a `%` for each character that quoting would keep bash from acting on.
fn without_quoted_text(command: &str) -> String {
    // Double quotes around the script of another shell are meant to keep its expansions.
    let expands_in_quotes = !command.contains("sh -c");
    let mut syntax = String::new();
    let mut open_quote = None;
    let mut characters = command.chars();
    while let Some(character) = characters.next() {
        let is_expansion = matches!(character, '$' | '`')
            || (syntax.ends_with('$') && character != '\'')
            || syntax.ends_with("${")
            || (syntax.ends_with("$(") && character == '(');
        syntax.push(match (character, open_quote) {
            ('\\', None | Some('"')) => characters.next().map_or('\\', |_| '%'),
            ('\'' | '"', None) => *open_quote.insert(character),
            _ if open_quote.take_if(|open| *open == character).is_some() => character,
            (_, Some('"')) if expands_in_quotes && is_expansion => character,
            (_, Some(_)) => '%',
            (_, None) => character,
        });
    }
    syntax
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_construct_is_named() {
        for (command, name) in [
            ("echo $((1 + 2))", "arithmetic expansion"),
            ("echo \"a $(b c)\"", "command substitution"),
            ("echo `b c`", "command substitution"),
            ("diff <(a) b", "process substitution"),
            ("a; test $? = 1", "special parameters"),
            ("echo \"${HOME}\"", "parameter expansion"),
            ("echo $'a\\n'", "ANSI-C quoting"),
            ("a |& b", "`2>&1 |`"),
            ("a &>> b", "`>> FILE 2>&1`"),
            ("a <<< b", "here string"),
            ("a <<EOF", "here document"),
            ("a & b", "asynchronous"),
            ("a && (cd b; c)", "subshell"),
            ("{ a; b; } | c", "group command"),
            ("for x in a b; do c; done", "looping"),
            ("[[ a = b ]]", "conditional"),
            ("function f", "functions"),
            ("source a", "builtins"),
            ("rm /a/b.{c,o}", "brace expansion"),
            ("ls ~/a", "tilde expansion"),
        ] {
            let found: Vec<_> = constructs(command).collect();
            assert!(
                matches!(&found[..], [only] if only.contains(name)),
                "{command}: {found:?}"
            );
        }
    }

    #[test]
    fn quoted_text_and_what_the_shell_has_are_not() {
        for command in [
            "a 2>&1 | b && c &> d || e >&2",
            "grep '$(a) `b` & $c' \"a$\" \\$d \"<<\"",
            "sh -c \"echo $a\"",
            "opt -passes=function(a,b) -p=f{a,b} for if",
        ] {
            assert_eq!(constructs(command).next(), None, "{command}");
        }
    }
}
