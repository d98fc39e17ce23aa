//! The small tools: `cat`, `echo`, `env` and `count`.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use super::{Call, conclude};
use crate::files::cannot;
use crate::lit::pattern::control_character;

pub(super) fn cat(call: Call<'_>) -> i32 {
    let (flags, mut names): (Vec<_>, Vec<_>) = call
        .arguments
        .iter()
        .map(String::as_str)
        .partition(|it| it.len() > 1 && it.starts_with('-'));
    if names.is_empty() {
        names.push("-");
    }
    let mut run = || {
        if let Some(flag) = flags
            .iter()
            .find(|flag| !["-v", "--show-nonprinting"].contains(flag))
        {
            return Err(format!("the builtin has no option `{flag}`, only `-v`"));
        }
        let copy = if flags.is_empty() {
            copy_plainly
        } else {
            copy_visibly
        };
        for &name in &names {
            let path = call.folder.join(name);
            let copied = match name {
                "-" => copy(call.stdin, call.stdout),
                _ => File::open(&path).and_then(|mut file| copy(&mut file, call.stdout)),
            };
            copied.map_err(cannot("copy", &path))?;
        }
        Ok(0)
    };
    conclude(run(), "cat", 1, call.stderr)
}

fn copy_plainly(input: &mut dyn Read, output: &mut dyn Write) -> io::Result<()> {
    io::copy(input, output).map(drop)
}

fn copy_visibly(input: &mut dyn Read, output: &mut dyn Write) -> io::Result<()> {
    for byte in BufReader::new(input).bytes() {
        let byte = byte?;
        if byte >= 128 {
            output.write_all(b"M-")?;
        }
        match byte & 127 {
            _ if matches!(byte, b'\t' | b'\n') => output.write_all(&[byte])?,
            low @ (..32 | 127) => output.write_all(&[b'^', low ^ 64])?,
            low => output.write_all(&[low])?,
        }
    }
    Ok(())
}

pub(super) fn echo(call: Call<'_>) -> i32 {
    let flags = call
        .arguments
        .iter()
        .take_while(|word| *word == "-n" || *word == "-e")
        .count();
    let (flags, words) = call.arguments.split_at(flags);
    let has = |flag| flags.iter().any(|given| given == flag);
    let mut text = words.join(" ");
    if has("-e") {
        text = unescape(&text);
    }
    i32::from(write!(call.stdout, "{text}{}", if has("-n") { "" } else { "\n" }).is_err())
}

/// Reads backslash escapes as a Python string does.
fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, escaped)) = rest.split_once('\\') {
        let (start, most_digits, radix) = match escaped.chars().next() {
            Some('x') => (1, 2, 16),
            Some('u') => (1, 4, 16),
            Some('U') => (1, 8, 16),
            _ => (0, 3, 8),
        };
        let digits = escaped[start..]
            .chars()
            .take(most_digits)
            .take_while(|c| c.is_digit(radix));
        let end = start + digits.count();
        let numbered = u32::from_str_radix(&escaped[start..end], radix)
            .ok()
            .and_then(char::from_u32);
        let quote = escaped
            .chars()
            .next()
            .filter(|next| matches!(next, '\'' | '"'));
        let named = escaped.chars().next().and_then(control_character).or(quote);
        let (character, length) = numbered
            .map(|it| (it, end))
            .or(named.map(|it| (it, 1)))
            .unwrap_or(('\\', 0));
        plain += before;
        plain.push(character);
        rest = &escaped[length..];
    }
    plain + rest
}

pub(super) fn env(call: Call<'_>) -> i32 {
    let mut variables = call.environment.iter();
    i32::from(
        variables
            .try_for_each(|(name, value)| writeln!(call.stdout, "{name}={value}"))
            .is_err(),
    )
}

pub(super) fn count(call: Call<'_>) -> i32 {
    let Ok(expected) = call.arguments.join(" ").parse::<u64>() else {
        return conclude(
            Err("usage: count LINES".to_owned()),
            "count",
            2,
            call.stderr,
        );
    };
    let mut bytes = BufReader::new(call.stdin).bytes();
    let counted = bytes.try_fold(0, |lines, byte| {
        byte.map(|byte| lines + u64::from(byte == b'\n'))
    });
    let result = match counted {
        Ok(lines) if lines == expected => Ok(0),
        Ok(lines) => Err(format!("Expected {expected} lines, got {lines}.")),
        Err(error) => Err(error.to_string()),
    };
    conclude(result, "count", 1, call.stderr)
}
