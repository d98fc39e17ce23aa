//! Reads the directives of a test file: `RUN:`, `DEFINE:`, `REQUIRES:` and the rest.

use super::condition::{self, Features};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Run,
    Define,
    Redefine,
    Requires,
    Unsupported,
    ExpectedFailure,
    AllowRetries,
    End,
}

/// `REDEFINE:` comes before `DEFINE:`, which it ends in.
const KEYWORDS: [(&str, Keyword); 8] = [
    ("RUN:", Keyword::Run),
    ("REDEFINE:", Keyword::Redefine),
    ("DEFINE:", Keyword::Define),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("XFAIL:", Keyword::ExpectedFailure),
    ("ALLOW_RETRIES:", Keyword::AllowRetries),
    ("END.", Keyword::End),
];

/// A `RUN:`, `DEFINE:` or `REDEFINE:` with its continuation lines joined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub(super) keyword: Keyword,
    /// Where it starts; 0 for a command that the configuration puts before every test.
    pub(super) line: usize,
    pub(super) text: String,
}

#[derive(Debug, Default)]
pub(super) struct Script {
    pub(super) steps: Vec<Step>,
    pub(super) requires: Vec<String>,
    pub(super) unsupported: Vec<String>,
    pub(super) expected_failures: Vec<String>,
    pub(super) retries: Option<u32>,
}

/// Why a test cannot be run as it is written.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Mistake {
    pub(super) line: usize,
    pub(super) problem: String,
}

impl Mistake {
    pub(super) fn at(line: usize) -> impl Fn(String) -> Mistake {
        move |problem| Mistake { line, problem }
    }
}

impl Script {
    pub(super) fn parse(source: &str) -> Result<Script, Mistake> {
        let mut script = Script::default();
        for (number, line) in (1..).zip(source.split('\n')) {
            match directive(line) {
                Some((Keyword::End, "")) => break,
                Some((keyword, text)) => {
                    script
                        .add(keyword, number, text)
                        .map_err(Mistake::at(number))?;
                }
                None => {}
            }
        }
        if let Some(step) = script.steps.last().filter(|step| step.text.ends_with('\\')) {
            let problem = "the line ends in `\\`, but no directive continues it";
            return Err(Mistake::at(step.line)(problem.to_owned()));
        }
        if let Some(open) = script
            .conditions()
            .find(|expression| expression.ends_with('\\'))
        {
            return Err(Mistake::at(0)(format!("no directive continues `{open}`")));
        }
        Ok(script)
    }

    /// Every feature expression of the test.
    pub(super) fn conditions(&self) -> impl Iterator<Item = &String> {
        self.requires
            .iter()
            .chain(&self.unsupported)
            .chain(&self.expected_failures)
    }

    fn add(&mut self, keyword: Keyword, line: usize, text: &str) -> Result<(), String> {
        match keyword {
            Keyword::Run | Keyword::Define | Keyword::Redefine => self.add_step(Step {
                keyword,
                line,
                text: with_line_numbers(text, line),
            }),
            Keyword::Requires => add_conditions(&mut self.requires, text),
            Keyword::Unsupported => add_conditions(&mut self.unsupported, text),
            Keyword::ExpectedFailure => add_conditions(&mut self.expected_failures, text),
            Keyword::AllowRetries => {
                let retries = text
                    .trim()
                    .parse()
                    .map_err(|_| "`ALLOW_RETRIES:` needs a number")?;
                let earlier = self.retries.replace(retries);
                earlier.map_or(Ok(()), |_| {
                    Err("a test may have only one `ALLOW_RETRIES:`".into())
                })
            }
            Keyword::End => Ok(()),
        }
    }

    fn add_step(&mut self, step: Step) -> Result<(), String> {
        let Some(open) = self
            .steps
            .last_mut()
            .filter(|last| last.text.ends_with('\\'))
        else {
            self.steps.push(step);
            return Ok(());
        };
        if open.keyword != step.keyword {
            return Err(format!(
                "line {} is continued by another kind of directive",
                open.line
            ));
        }
        open.text.pop();
        if step.keyword == Keyword::Run {
            open.text += &step.text;
        } else if step.text.is_empty() {
            return Err("the continuation of a substitution is empty".to_owned());
        } else {
            open.text.truncate(open.text.trim_end().len());
            open.text.extend([" ", step.text.trim_start()]);
        }
        Ok(())
    }
}

/// The first keyword on `line`, wherever it stands, and the text after it.
fn directive(line: &str) -> Option<(Keyword, &str)> {
    memchr::memchr2_iter(b':', b'.', line.as_bytes()).find_map(|end| {
        let (head, text) = line.split_at(end + 1);
        let (_, keyword) = KEYWORDS
            .iter()
            .find(|(spelling, _)| head.ends_with(spelling))?;
        Some((*keyword, text.trim_end()))
    })
}

fn add_conditions(list: &mut Vec<String>, text: &str) -> Result<(), String> {
    let mut open = list.pop_if(|last| last.ends_with('\\'));
    for part in text
        .split(',')
        .map(str::trim)
        .filter(|part| !part.is_empty())
    {
        let start = open.take().unwrap_or_default();
        let expression = format!("{}{part}", start.trim_end_matches('\\'));
        if expression != "*" && !expression.ends_with('\\') {
            condition::holds(&expression, &Features::new())?;
        }
        list.push(expression);
    }
    list.extend(open);
    Ok(())
}

/// Fills in `%(line)`, `%(line+N)` and `%(line-N)`.
fn with_line_numbers(text: &str, line: usize) -> String {
    let mut pieces = text.split("%(line");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let numbered = piece.split_once(')').and_then(|(offset, rest)| {
            let offset = offset.replace(' ', "");
            let offset: i32 = match offset.chars().next() {
                None => 0,
                Some('+' | '-') => offset.parse().ok()?,
                Some(_) => return None,
            };
            Some(format!("{}{rest}", line as i64 + i64::from(offset)))
        });
        filled += &numbered.unwrap_or_else(|| format!("%(line{piece}"));
    }
    filled
}
