//! Turns the steps of a script into shell commands: `%if`, substitutions, then paths.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pattern::Pattern;
use super::script::{Keyword, Mistake, Step};

/// Stands for `%%` until substitution is over.
const PERCENT: &str = "\u{e000}";
/// Marks the next character as part of a path, and so not shell syntax.
const PROTECTED: char = '\u{e001}';
/// How deeply `%if` may nest.
const DEEPEST: usize = 200;

#[derive(Clone, Debug)]
pub(super) struct Substitution {
    pub(super) pattern: Arc<Pattern>,
    /// A template for Python's `re.sub`.
    pub(super) replacement: String,
}

impl Substitution {
    pub(super) fn new(pattern: &str, replacement: String) -> Self {
        Substitution {
            pattern: Arc::new(Pattern::new(pattern)),
            replacement,
        }
    }
}

/// A `RUN:` line, ready for a shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct RunLine {
    pub(super) line: usize,
    pub(super) command: String,
}

/// All that decides what the steps of one test expand to.
#[derive(Clone, Copy)]
pub(super) struct Expander<'a> {
    pub(super) substitutions: &'a [Substitution],
    pub(super) recursion_limit: Option<u32>,
    /// Decides the condition of an `%if`.
    pub(super) holds: &'a dyn Fn(&str) -> Result<bool, String>,
    pub(super) source: &'a Path,
    /// `%t` without its `.tmp`.
    pub(super) temporary_base: &'a Path,
}

impl Expander<'_> {
    pub(super) fn expand(&self, steps: &[Step]) -> Result<Vec<RunLine>, Mistake> {
        let mut substitutions = Cow::Borrowed(self.substitutions);
        let mut lines = Vec::new();
        for step in steps {
            if step.keyword == Keyword::Run {
                let command = self.command(&step.text, &substitutions);
                lines.push(RunLine {
                    line: step.line,
                    command: command.map_err(Mistake::at(step.line))?,
                });
            } else {
                define(step, substitutions.to_mut()).map_err(Mistake::at(step.line))?;
            }
        }
        Ok(lines)
    }

    fn command(&self, text: &str, substitutions: &[Substitution]) -> Result<String, String> {
        let mut command = self.pass(text, substitutions)?;
        if let Some(limit) = self.recursion_limit {
            for passes in 1.. {
                let next = self.pass(&command, substitutions)?;
                if next == command {
                    break;
                }
                if passes >= limit {
                    return Err(format!(
                        "substitution has not finished after {limit} passes"
                    ));
                }
                command = next;
            }
        }
        Ok(readable(&command))
    }

    fn pass(&self, text: &str, substitutions: &[Substitution]) -> Result<String, String> {
        let mut command = self.branches(&mut text.replace("%%", PERCENT).as_str(), 0)?;
        for Substitution {
            pattern,
            replacement,
        } in substitutions
        {
            if let Cow::Owned(replaced) = pattern.replace(&command, replacement)? {
                command = replaced.replace("%%", PERCENT);
            }
        }
        Ok(self.with_paths(&command).trim().to_owned())
    }

    /// Resolves each `%if C %{...%} %else %{...%}`. Inside one, it stops after the closing `%}`.
    fn branches(&self, rest: &mut &str, depth: usize) -> Result<String, String> {
        if depth > DEEPEST {
            return Err(format!("`%if` nests more than {DEEPEST} deep"));
        }
        let mut chosen = String::new();
        while let Some(at) = rest.find('%') {
            chosen += &rest[..at];
            *rest = &rest[at + 1..];
            if let Some(after) = rest.strip_prefix('}').filter(|_| depth > 0) {
                *rest = after;
                return Ok(chosen);
            }
            match rest.strip_prefix("if ") {
                Some(after) => {
                    *rest = after;
                    chosen += &self.conditional(rest, depth)?;
                }
                None => chosen.push('%'),
            }
        }
        if depth > 0 {
            Err("a branch of `%if` has no closing `%}`".into())
        } else {
            Ok(chosen + rest)
        }
    }

    fn conditional(&self, rest: &mut &str, depth: usize) -> Result<String, String> {
        let (condition, body) = rest
            .split_once("%{")
            .ok_or("`%if` needs a `%{` after its condition")?;
        *rest = body;
        let when_true = self.branches(rest, depth + 1)?;
        let mut when_false = String::new();
        if let Some(after) = rest.trim_start().strip_prefix("%else") {
            *rest = after
                .trim_start()
                .strip_prefix("%{")
                .ok_or("`%else` needs a `%{` after it")?;
            when_false = self.branches(rest, depth + 1)?;
        }
        Ok(if (self.holds)(condition)? {
            when_true
        } else {
            when_false
        })
    }

    /// Fills in the standard substitutions, in one pass, so that a `%` in a path stays as it is.
    fn with_paths(&self, command: &str) -> String {
        let mut pieces = command.split('%');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let braced = piece
                .find('}')
                .filter(|_| piece.starts_with('{'))
                .map(|end| end + 1);
            let mut lengths = braced.into_iter().chain([1, 2, "basename_t".len()]);
            match lengths.find_map(|length| Some((self.standard(piece.get(..length)?)?, length))) {
                Some((value, length)) => filled.extend([&value, &piece[length..]]),
                None => filled.extend(["%", piece]),
            }
        }
        filled
    }

    /// The value of `%name`, if that is a standard substitution.
    fn standard(&self, name: &str) -> Option<String> {
        let value = match name {
            "{pathsep}" => ":".into(),
            "{fs-src-root}" | "{fs-tmp-root}" | "{fs-sep}" => "/".into(),
            "{s:basename}" => self.source.file_name()?.into(),
            "{s:stem}" => self.source.file_stem()?.into(),
            "basename_t" | "{t:stem}" => self.temporary_base.file_name()?.into(),
            _ => match name
                .strip_prefix('{')
                .and_then(|inner| inner.split_once(':'))
            {
                Some((path, "real}")) => real_path(&self.path(path)?),
                Some((path, "regex_replacement}")) if path.starts_with('/') => {
                    let path = self.path(path)?.to_string_lossy().into_owned();
                    return Some(protect(&path).replace('@', "\\@").replace('&', "\\&"));
                }
                Some(_) => return None,
                None => match name.strip_prefix(':') {
                    Some(path) => self.path(path)?.strip_prefix("/").ok()?.into(),
                    None => self.path(name)?,
                },
            },
        };
        Some(protect(&value.to_string_lossy()))
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        match name.strip_prefix('/').unwrap_or(name) {
            "s" => Some(self.source.into()),
            "S" | "p" => Some(self.source.parent()?.into()),
            "t" => Some(self.temporary_base.with_added_extension("tmp")),
            "T" => Some(self.temporary_base.parent()?.into()),
            _ => None,
        }
    }
}

/// `path` with links resolved, as far as it exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|_| match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => real_path(parent).join(name),
            _ => path.to_owned(),
        })
}

fn define(step: &Step, substitutions: &mut Vec<Substitution>) -> Result<(), String> {
    let (name, value) = step
        .text
        .split_once('=')
        .ok_or("a definition reads `%{name} = value`")?;
    let (name, replacement) = (name.trim(), value.trim().replace('\\', "\\\\"));
    let inner = name
        .strip_prefix("%{")
        .and_then(|rest| rest.strip_suffix('}'))
        .unwrap_or_default();
    if !inner.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        || !inner
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    {
        return Err(format!(
            "`{name}` cannot be defined; a name looks like `%{{my-name}}`"
        ));
    }
    let mut earlier = substitutions
        .iter_mut()
        .filter(|it| it.pattern.source().contains(name));
    match (step.keyword, earlier.next(), earlier.next()) {
        (Keyword::Define, None, _) => substitutions.insert(0, Substitution::new(name, replacement)),
        (Keyword::Define, ..) => return Err(format!("`{name}` exists already; use `REDEFINE:`")),
        (_, None, _) => return Err(format!("`{name}` does not exist yet; use `DEFINE:`")),
        (_, Some(only), None) if only.pattern.source() == name => only.replacement = replacement,
        _ => {
            return Err(format!(
                "`{name}` is part of another substitution's pattern"
            ));
        }
    }
    Ok(())
}

/// Marks the characters of `path` that a shell or a later substitution would act on.
pub(super) fn protect(path: &str) -> String {
    let mut protected = String::with_capacity(path.len());
    for character in path.chars() {
        match character {
            '%' => protected += PERCENT,
            ' ' | '\t' | '\'' | '"' | '\\' | '$' | '`' | ';' | '|' | '&' | '<' | '>' | '('
            | ')' | '*' | '?' => protected.extend([PROTECTED, character]),
            _ => protected.push(character),
        }
    }
    protected
}

/// `text` without our marks, as a shell should get it.
pub(super) fn readable(text: &str) -> String {
    quote_protected(text).replace(PERCENT, "%")
}

/// Quotes each protected character to suit the quotation marks that it stands in, so that `%s`
/// is one word whether or not the test wrote `"%s"`.
fn quote_protected(command: &str) -> String {
    let mut quoted = String::with_capacity(command.len());
    let mut open_quote = None;
    let mut characters = command.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, open_quote) {
            (PROTECTED, _) => match (characters.next(), open_quote) {
                (Some('\''), Some('\'')) => quoted += r"'\''",
                (Some(special @ ('"' | '\\' | '$' | '`')), Some('"')) | (Some(special), None) => {
                    quoted.extend(['\\', special]);
                }
                (plain, _) => quoted.extend(plain),
            },
            ('\\', None | Some('"')) => {
                quoted.push('\\');
                quoted.extend(characters.next_if(|&next| next != PROTECTED));
            }
            _ => {
                if open_quote.map_or(matches!(character, '\'' | '"'), |open| open == character) {
                    open_quote = open_quote.xor(Some(character));
                }
                quoted.push(character);
            }
        }
    }
    quoted
}
