//! The feature expressions of `REQUIRES:`, `UNSUPPORTED:`, `XFAIL:` and `%if`.

use std::collections::BTreeSet;

use super::pattern::Pattern;

/// How deeply `!` and parentheses may nest.
const DEEPEST: usize = 200;

pub(super) type Features = BTreeSet<String>;

/// Whether `expression` holds when exactly `features` are available.
pub(super) fn holds(expression: &str, features: &Features) -> Result<bool, String> {
    let evaluate = || {
        let mut parser = Parser {
            tokens: &tokens(expression)?,
            features,
        };
        let value = parser.any(0)?;
        parser
            .tokens
            .first()
            .map_or(Ok(value), |_| Err(parser.expected("`&&` or `||`")))
    };
    evaluate().map_err(|problem: String| format!("in the expression `{expression}`: {problem}"))
}

/// The features that `expression` names.
pub(super) fn names(expression: &str) -> impl Iterator<Item = &str> {
    tokens(expression)
        .unwrap_or_default()
        .into_iter()
        .filter(|token| name_length(token) > 0)
}

fn tokens(expression: &str) -> Result<Vec<&str>, String> {
    let mut tokens = Vec::new();
    let mut rest = expression.trim();
    while !rest.is_empty() {
        let operator = ["&&", "||", "!", "(", ")"]
            .into_iter()
            .find(|it| rest.starts_with(it));
        let length = operator.map_or_else(|| name_length(rest), str::len);
        if length == 0 {
            return Err(format!("cannot read `{rest}`"));
        }
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// A name mixes plain characters with `{{regex}}` parts.
fn name_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-+=._".contains(c));
        match rest
            .strip_prefix("{{")
            .and_then(|opened| opened.split_once("}}"))
        {
            Some((regex, after)) if !regex.is_empty() => rest = after,
            _ => return text.len() - rest.len(),
        }
    }
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    features: &'a Features,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.all(depth)?;
        while self.eat("||") {
            value |= self.all(depth)?;
        }
        Ok(value)
    }

    fn all(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.operand(depth)?;
        while self.eat("&&") {
            value &= self.operand(depth)?;
        }
        Ok(value)
    }

    fn operand(&mut self, depth: usize) -> Result<bool, String> {
        if depth > DEEPEST {
            return Err(format!("it nests more than {DEEPEST} deep"));
        }
        if self.eat("!") {
            return Ok(!self.operand(depth + 1)?);
        }
        if self.eat("(") {
            let value = self.any(depth + 1)?;
            return if self.eat(")") {
                Ok(value)
            } else {
                Err(self.expected("`)`"))
            };
        }
        match self.tokens {
            [name, rest @ ..] if name_length(name) > 0 => {
                self.tokens = rest;
                self.is_available(name)
            }
            _ => Err(self.expected("a feature, `!` or `(`")),
        }
    }

    fn is_available(&self, name: &str) -> Result<bool, String> {
        if !name.contains("{{") {
            return Ok(name == "true" || self.features.contains(name));
        }
        let (mut pattern, mut rest) = (String::from("^"), name);
        while let Some((plain, opened)) = rest.split_once("{{") {
            let (regex, after) = opened.split_once("}}").unwrap_or((opened, ""));
            pattern += &format!("{}(?:{regex})", regex::escape(plain));
            rest = after;
        }
        let pattern = Pattern::new(&format!("{pattern}{}$", regex::escape(rest)));
        let mut features = self.features.iter().map(String::as_str).chain(["true"]);
        features.try_fold(false, |found, feature| {
            Ok(found || pattern.is_match(feature)?)
        })
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.tokens.first() == Some(&token);
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn expected(&self, wanted: &str) -> String {
        match self.tokens.first() {
            Some(token) => format!("expected {wanted}, but found `{token}`"),
            None => format!("expected {wanted}, but it ends"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_evaluate_or_explain() {
        let features = Features::from(["a".to_owned(), "target=x86_64-linux".to_owned()]);
        for (expression, value) in [
            ("a || b && c", true),
            ("(a || b) && c", false),
            ("!!a && !b && true", true),
            ("target={{x86.*}}-linux", true),
            ("target={{x86}}", false),
        ] {
            assert_eq!(holds(expression, &features), Ok(value), "{expression}");
        }
        for bad in [
            "",
            "a &&",
            "a b",
            "(a",
            "*",
            "a & b",
            "{{(}}",
            &"(".repeat(100_000),
        ] {
            assert!(holds(bad, &features).is_err());
        }
    }
}
