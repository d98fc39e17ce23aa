//! The syntax of lit's internal shell: words, redirections, pipes, `&&`, `||` and `;`.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// Whether it has an unquoted `*` or `?`.
    pub(crate) is_glob: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Redirect {
    /// As written, with its descriptor number: `>`, `2>>`, `2>&`.
    pub(crate) operator: String,
    pub(crate) target: Word,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stage {
    pub(crate) words: Vec<Word>,
    pub(crate) redirects: Vec<Redirect>,
}

/// When a pipeline runs, given the result of those before it. All three bind equally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Always,
    AfterSuccess,
    AfterFailure,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pipeline {
    pub(crate) when: When,
    pub(crate) stages: Vec<Stage>,
}

enum Token {
    Word(Word),
    Operator(String),
}

pub(crate) fn parse(command: &str) -> Result<Vec<Pipeline>, String> {
    let mut tokens = tokens(command)?.into_iter();
    let mut pipelines = Vec::new();
    let mut when = (tokens.len() > 0).then_some(When::Always);
    let mut stages = Vec::new();
    while let Some(current) = when {
        let (stage, separator) = stage(&mut tokens)?;
        stages.push(stage);
        when = match separator.as_deref() {
            Some("|") => continue,
            Some("&&") => Some(When::AfterSuccess),
            Some("||") => Some(When::AfterFailure),
            Some(";") => Some(When::Always),
            Some(_) => return Err("`&` needs the external shell".to_owned()),
            None => None,
        };
        pipelines.push(Pipeline {
            when: current,
            stages: std::mem::take(&mut stages),
        });
    }
    Ok(pipelines)
}

/// Splits `text` into words, by the shell's rules of quoting.
pub(crate) fn words(text: &str) -> Result<Vec<String>, String> {
    let word = |token| match token {
        Token::Word(word) => Ok(word.text),
        Token::Operator(operator) => Err(format!("`{operator}` must be quoted")),
    };
    tokens(text)?.into_iter().map(word).collect()
}

/// One command, and the operator after it.
fn stage(tokens: &mut impl Iterator<Item = Token>) -> Result<(Stage, Option<String>), String> {
    let mut stage = match tokens.next() {
        Some(Token::Word(word)) => Stage {
            words: vec![word],
            redirects: Vec::new(),
        },
        Some(Token::Operator(operator)) => {
            return Err(format!("a command must come before `{operator}`"));
        }
        None => return Err("a command must follow the last operator".to_owned()),
    };
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => stage.words.push(word),
            Token::Operator(operator) if operator.contains(['<', '>']) => {
                let Some(Token::Word(target)) = tokens.next() else {
                    return Err(format!("a file must follow `{operator}`"));
                };
                stage.redirects.push(Redirect { operator, target });
            }
            Token::Operator(separator) => return Ok((stage, Some(separator))),
        }
    }
    Ok((stage, None))
}

fn tokens(command: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut characters = command.chars().peekable();
    while let Some(first) = characters.next() {
        if is_operator(first) {
            tokens.push(Token::Operator(operator(first, &mut characters)));
        } else if !first.is_whitespace() {
            let word = word(first, &mut characters)?;
            let is_number = first.is_ascii_digit() && word.text.bytes().all(|b| b.is_ascii_digit());
            tokens.push(
                match characters.next_if(|next| is_number && matches!(next, '<' | '>')) {
                    Some(arrow) => Token::Operator(word.text + &operator(arrow, &mut characters)),
                    None => Token::Word(word),
                },
            );
        }
    }
    Ok(tokens)
}

fn is_operator(character: char) -> bool {
    matches!(character, '|' | '&' | ';' | '<' | '>')
}

fn operator(first: char, characters: &mut Peekable<Chars<'_>>) -> String {
    let second = characters.next_if(|&second| {
        matches!(
            (first, second),
            ('|', '|') | ('&' | '>', '&' | '>') | ('<', '&' | '<')
        )
    });
    std::iter::once(first).chain(second).collect()
}

fn word(first: char, characters: &mut Peekable<Chars<'_>>) -> Result<Word, String> {
    let mut word = Word::default();
    let mut next = Some(first);
    // As in lit, a backslash that starts a word is an ordinary character.
    let mut is_start = true;
    while let Some(character) = next {
        match character {
            '\'' | '"' => quoted(character, characters, &mut word.text)?,
            '\\' if !is_start => word.text.extend(characters.next()),
            _ => word.text.push(character),
        }
        word.is_glob |= matches!(character, '*' | '?');
        is_start = false;
        next = characters.next_if(|&next| !next.is_whitespace() && !is_operator(next));
    }
    Ok(word)
}

fn quoted(
    quote: char,
    characters: &mut Peekable<Chars<'_>>,
    text: &mut String,
) -> Result<(), String> {
    while let Some(character) = characters.next() {
        if character == quote {
            return Ok(());
        }
        let escapes = |next: &char| quote == '"' && character == '\\' && "\"\\$`".contains(*next);
        text.push(characters.next_if(escapes).unwrap_or(character));
    }
    Err(format!("the quotation mark {quote} is never closed"))
}
