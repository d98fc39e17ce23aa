//! The internal shell's `diff`, with the options that lit's has.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use clap::Parser;
use similar::{Algorithm, DiffOp, DiffTag};

use super::split_file::read_input;
use super::{Call, conclude};
use crate::files::cannot;
use crate::lit::pattern::Pattern;

/// After this long, a coarser diff will do. Whether the files differ never depends on it.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Parser)]
#[command(
    name = "diff",
    no_binary_name = true,
    disable_help_flag = true,
    args_override_self = true
)]
struct Options {
    #[arg(short = 'w')]
    ignore_all_space: bool,
    #[arg(short = 'b')]
    ignore_space_change: bool,
    #[arg(short = 'u')]
    unified: bool,
    #[arg(short = 'U')]
    unified_context: Option<u32>,
    #[arg(short = 'r')]
    recursive: bool,
    #[arg(short = 'I', long, allow_hyphen_values = true)]
    ignore_matching_lines: Option<String>,
    #[arg(long)]
    strip_trailing_cr: bool,
    old: String,
    new: String,
}

pub(super) fn run(call: Call<'_>) -> i32 {
    let mut run = || {
        let options = Options::try_parse_from(call.arguments);
        let options = options.map_err(|error| error.to_string().replacen("error: ", "", 1))?;
        let (old, new) = (&options.old, &options.new);
        let report = if options.recursive {
            options.trees(&call.folder.join(old), &call.folder.join(new))?
        } else {
            let old_bytes = read_input(old, call.folder, call.stdin)?;
            let new_bytes = if old == new {
                old_bytes.clone()
            } else {
                read_input(new, call.folder, call.stdin)?
            };
            options.files([old, new], [&old_bytes, &new_bytes])?
        };
        call.stdout
            .write_all(report.as_bytes())
            .map_err(|error| error.to_string())?;
        Ok(i32::from(!report.is_empty()))
    };
    conclude(run(), "diff", 1, call.stderr)
}

impl Options {
    fn trees(&self, old: &Path, new: &Path) -> Result<String, String> {
        let names = [old, new].map(Path::to_string_lossy);
        if old.is_dir() != new.is_dir() {
            return Ok(format!(
                "Only one of {} and {} is a directory\n",
                names[0], names[1]
            ));
        }
        if !old.is_dir() {
            let read = |path| fs::read(path).map_err(cannot("read", path));
            return self.files([&names[0], &names[1]], [&read(old)?, &read(new)?]);
        }
        let list = |folder: &Path| {
            let entries = fs::read_dir(folder).map_err(cannot("list", folder))?;
            Ok::<BTreeSet<_>, String>(entries.flatten().map(|entry| entry.file_name()).collect())
        };
        let (old_entries, new_entries) = (list(old)?, list(new)?);
        let compare = |entry: &std::ffi::OsString| match (
            old_entries.contains(entry),
            new_entries.contains(entry),
        ) {
            (true, true) => self.trees(&old.join(entry), &new.join(entry)),
            (_, is_new) => Ok(format!(
                "Only in {}: {}\n",
                names[usize::from(is_new)],
                entry.display()
            )),
        };
        old_entries.union(&new_entries).map(compare).collect()
    }

    /// Empty if the two count as equal.
    fn files(&self, names: [&str; 2], contents: [&[u8]; 2]) -> Result<String, String> {
        if contents[0] == contents[1] {
            return Ok(String::new());
        }
        let (old, new) = (self.lines(contents[0])?, self.lines(contents[1])?);
        if old == new {
            return Ok(String::new());
        }
        let deadline = Some(Instant::now() + PATIENCE);
        let edits = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        let hunks = similar::group_diff_ops(edits, self.unified_context.unwrap_or(3) as usize);
        let is_unified = self.unified || self.unified_context.is_some();
        let marks = if is_unified {
            ["---", "+++"]
        } else {
            ["***", "---"]
        };
        let mut report = format!("{} {}\n{} {}\n", marks[0], names[0], marks[1], names[1]);
        for hunk in &hunks {
            report += &if is_unified {
                unified(hunk, &old, &new)
            } else {
                context(hunk, &old, &new)
            };
        }
        Ok(report)
    }

    /// The lines to compare, without the differences that the options ignore.
    fn lines(&self, contents: &[u8]) -> Result<Vec<Vec<u8>>, String> {
        let ignored = self
            .ignore_matching_lines
            .as_ref()
            .map(|it| Pattern::new(&format!("^(?:{it})")));
        let mut lines = Vec::new();
        for line in contents.split_inclusive(|&byte| byte == b'\n') {
            let mut line = line.to_vec();
            if self.ignore_all_space || self.ignore_space_change {
                let words = line
                    .split(u8::is_ascii_whitespace)
                    .filter(|word| !word.is_empty());
                let separator: &[u8] = if self.ignore_all_space { b"" } else { b" " };
                line = words.collect::<Vec<_>>().join(separator);
            } else if self.strip_trailing_cr && line.ends_with(b"\r\n") {
                line.remove(line.len() - 2);
            }
            let text = String::from_utf8_lossy(&line);
            if !ignored
                .as_ref()
                .map_or(Ok(false), |pattern| pattern.is_match(&text))?
            {
                lines.push(line);
            }
        }
        Ok(lines)
    }
}

fn marked(mark: &str, lines: &[Vec<u8>]) -> String {
    let text = |line| {
        String::from_utf8_lossy(line)
            .trim_end_matches('\n')
            .to_owned()
    };
    lines
        .iter()
        .map(|line| format!("{mark}{}\n", text(line)))
        .collect()
}

fn extent(hunk: &[DiffOp], side: fn(&DiffOp) -> Range<usize>) -> Range<usize> {
    hunk.first().map_or(0, |edit| side(edit).start)..hunk.last().map_or(0, |edit| side(edit).end)
}

fn unified(hunk: &[DiffOp], old: &[Vec<u8>], new: &[Vec<u8>]) -> String {
    let [before, after] =
        [DiffOp::old_range, DiffOp::new_range].map(|side| match extent(hunk, side) {
            range if range.len() == 1 => range.end.to_string(),
            range => format!("{},{}", range.end.min(range.start + 1), range.len()),
        });
    let edits = hunk.iter().map(|edit| match edit.tag() {
        DiffTag::Equal => marked(" ", &old[edit.old_range()]),
        _ => marked("-", &old[edit.old_range()]) + &marked("+", &new[edit.new_range()]),
    });
    format!("@@ -{before} +{after} @@\n{}", edits.collect::<String>())
}

fn context(hunk: &[DiffOp], old: &[Vec<u8>], new: &[Vec<u8>]) -> String {
    let half = |rule: &str, lines: &[Vec<u8>], side: fn(&DiffOp) -> Range<usize>| {
        let range = extent(hunk, side);
        let first = if range.len() > 1 {
            format!("{},", range.start + 1)
        } else {
            String::new()
        };
        let edits = hunk.iter().map(|edit| {
            let mark = match edit.tag() {
                DiffTag::Equal => "  ",
                DiffTag::Delete => "- ",
                DiffTag::Insert => "+ ",
                DiffTag::Replace => "! ",
            };
            marked(mark, &lines[side(edit)])
        });
        format!(
            "{} {first}{} {rule}\n{}",
            &rule[1..],
            range.end,
            edits.collect::<String>()
        )
    };
    format!(
        "***************\n{}{}",
        half("****", old, DiffOp::old_range),
        half("----", new, DiffOp::new_range)
    )
}
