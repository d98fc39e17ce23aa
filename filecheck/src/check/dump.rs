//! `--dump-input`: the input with a marker under each match, search and error.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use clap::builder::styling::Style;

use super::event::{Event, Outcome};
use super::options::{DumpFilter, Options};
use super::report::{BOLD, CYAN, GREEN, MAGENTA, MAX_SHOWN, RED, Reporter, printable};
use super::script::{Directive, Origin};
use super::text::{Source, Text, lossy};

pub(super) const HELP: &str = "\
The input dump shows where each directive searched and what it found.

  --dump-input=fail|always|never    when to print it
  --dump-input-filter=LINES         which lines to show
  --dump-input-context=N            how many lines to show around those
  -v, -vv                           also mark good matches, then absent and discarded ones

These flags are often easiest to set in the FILECHECK_OPTS environment variable.

  L:       line L of the input
  T:L      the result of the directive of type T on line L of the check file
  T:L'N    the same, when the directive has several results
  T:impI   the result of the Ith --implicit-check-not
  ^~~      a good match, or a captured variable
  !~~      a bad match: on the wrong line, excluded by a NOT, or discarded by a DAG
  X~~      a range in which nothing matched: an error, except for a NOT
  ?        the closest thing to a match
  .        lines that the filter leaves out
";

/// The dots that stand for lines left out. Fewer lines than this are shown instead.
const ELLIPSIS_LINES: usize = 3;

/// The most bytes of one line that the dump shows.
const MAX_WIDTH: usize = 16 * MAX_SHOWN;

struct Annotation {
    label: String,
    lead: char,
    style: Style,
    note: String,
    is_error: bool,
    range: Range<usize>,
    lines: RangeInclusive<usize>,
}

pub(super) fn dump(
    reporter: &mut Reporter<'_>,
    events: &[Event<'_>],
    input: &Source,
    check_file: &str,
    options: &Options,
) {
    let text = &input.text;
    let mut annotations = annotate(events, text);
    annotations.sort_by_key(|annotation| *annotation.lines.start());
    let last_marked = annotations
        .last()
        .map_or(0, |annotation| *annotation.lines.start());
    let line_count = text
        .line_number(text.bytes.len().saturating_sub(1))
        .max(last_marked);
    let labels = annotations.iter().map(|annotation| annotation.label.len());
    let width = labels.fold(line_count.to_string().len(), usize::max) + 3;

    write!(
        reporter,
        "\nInput file: {}\nCheck file: {check_file}\n\n",
        input.name
    );
    write!(
        reporter,
        "-dump-input=help explains the following input dump.\n\nInput was:\n<<<<<<\n"
    );
    let mut waiting = annotations.iter().peekable();
    let mut active: Vec<&Annotation> = Vec::new();
    let mut next_line = 1;
    for line in shown_lines(&annotations, line_count, options)
        .into_iter()
        .flatten()
    {
        if line > next_line {
            write_ellipsis(reporter, width);
        }
        next_line = line + 1;
        active.extend(std::iter::from_fn(|| {
            waiting.next_if(|annotation| *annotation.lines.start() <= line)
        }));
        active.retain(|annotation| annotation.lines.contains(&line));
        write_line(reporter, text, line, &active, width);
    }
    if next_line <= line_count {
        write_ellipsis(reporter, width);
    }
    writeln!(reporter, ">>>>>>");
}

fn write_ellipsis(reporter: &mut Reporter<'_>, width: usize) {
    (0..ELLIPSIS_LINES).for_each(|_| writeln!(reporter, "{:>width$}", "."));
}

fn write_line(
    reporter: &mut Reporter<'_>,
    text: &Text,
    line: usize,
    annotations: &[&Annotation],
    width: usize,
) {
    let whole = text.line(line);
    let shown = whole.start..whole.end.min(whole.start + MAX_WIDTH);
    // The newline is shown as a space, so that a marker can stand under it.
    let ending = match (shown.end < whole.end, whole.end < text.bytes.len()) {
        (true, _) => "...",
        (false, true) => " ",
        (false, false) => "",
    };
    reporter.styled(BOLD, format_args!("{line:>width$}: "));
    writeln!(
        reporter,
        "{}{ending}",
        printable(&text.bytes[shown.clone()])
    );
    let column = |offset: usize| {
        let within = lossy(&text.bytes[shown.start..offset.clamp(shown.start, shown.end)])
            .chars()
            .count();
        within + usize::from(offset > shown.end)
    };
    for annotation in annotations {
        let starts_here = line == *annotation.lines.start();
        let (start, end) = (column(annotation.range.start), column(annotation.range.end));
        let lead = if starts_here { annotation.lead } else { '~' };
        let mut marker =
            " ".repeat(start) + &lead.to_string() + &"~".repeat(end.saturating_sub(start + 1));
        if line == *annotation.lines.end() && annotation.lead != 'X'
            || starts_here && annotation.lead == 'X'
        {
            let padding = (column(shown.end) + ending.len()).saturating_sub(marker.len());
            marker = format!("{marker}{} {}", " ".repeat(padding), annotation.note);
        }
        reporter.styled(
            annotation.style,
            format_args!("{:<width$}  {}", annotation.label, marker.trim_end()),
        );
        writeln!(reporter);
    }
}

/// The lines that the filter keeps, with their context, in order.
fn shown_lines(
    annotations: &[Annotation],
    line_count: usize,
    options: &Options,
) -> Vec<RangeInclusive<usize>> {
    let (filter, context) = (options.dump_filter(), options.dump_context());
    if filter == DumpFilter::All {
        return vec![1..=line_count];
    }
    let mut shown: Vec<RangeInclusive<usize>> = Vec::new();
    for annotation in annotations
        .iter()
        .filter(|annotation| annotation.is_error || filter != DumpFilter::Error)
    {
        let (first, last) = annotation.lines.clone().into_inner();
        let last = if filter == DumpFilter::AnnotationFull {
            last
        } else {
            first
        };
        let first = Some(first.saturating_sub(context))
            .filter(|&first| first > ELLIPSIS_LINES + 1)
            .unwrap_or(1);
        let last = Some(last.saturating_add(context))
            .filter(|last| line_count.saturating_sub(*last) > ELLIPSIS_LINES)
            .unwrap_or(line_count);
        match shown.last_mut() {
            Some(previous) if first <= previous.end() + ELLIPSIS_LINES + 1 => {
                *previous = *previous.start()..=last.max(*previous.end())
            }
            _ => shown.push(first..=last),
        }
    }
    shown
}

fn annotate(events: &[Event<'_>], text: &Text) -> Vec<Annotation> {
    let mut annotations: Vec<Annotation> = events
        .iter()
        .flat_map(|event| annotate_event(event, text))
        .collect();
    let mut counts: HashMap<String, (usize, usize)> = HashMap::new();
    for annotation in &annotations {
        counts.entry(annotation.label.clone()).or_default().0 += 1;
    }
    for annotation in &mut annotations {
        if let Some((2.., seen)) = counts.get_mut(&annotation.label) {
            annotation.label = format!("{}'{seen}", annotation.label);
            *seen += 1;
        }
    }
    annotations
}

fn annotate_event(event: &Event<'_>, text: &Text) -> Vec<Annotation> {
    let (lead, style, note) = match event.outcome {
        Outcome::Matched => ('^', GREEN, ""),
        Outcome::Absent => ('X', GREEN, ""),
        Outcome::Discarded => ('!', CYAN, "discard: overlaps earlier match"),
        Outcome::Missing => ('X', RED, "error: no match found"),
        Outcome::Excluded => ('!', RED, "error: no match expected"),
        Outcome::WrongLine { .. } => ('!', RED, "error: match on wrong line"),
        Outcome::Unusable(_) => ('X', RED, "error: match failed for invalid pattern"),
        Outcome::Unwatched => ('!', MAGENTA, "warning: not looked for here"),
        Outcome::MisreadAttribute => ('?', MAGENTA, "warning: plain text read as a capture"),
    };
    let annotation = |lead, style, range: Range<usize>, note: String| Annotation {
        label: label(event.directive),
        lead,
        style,
        note,
        is_error: event.outcome.is_failure(),
        lines: text.line_number(range.start)
            ..=text.line_number(range.end.saturating_sub(1).max(range.start)),
        range,
    };
    let remark = |note| annotation(' ', style, event.range.start..event.range.start, note);
    let mut all = vec![annotation(
        lead,
        style,
        event.range.clone(),
        note.to_owned(),
    )];
    if let Outcome::Unusable(faults) = &event.outcome {
        all.extend(faults.iter().map(|fault| remark(fault.message.clone())));
    }
    all.extend(event.substitution_notes().map(remark));
    for (name, range) in &event.captured {
        all.push(annotation(
            lead,
            style,
            range.clone(),
            format!("captured var {:?}", lossy(name)),
        ));
    }
    if let Some(nearest) = &event.nearest {
        all.push(annotation(
            '?',
            MAGENTA,
            nearest.offset..nearest.offset,
            "possible intended match".to_owned(),
        ));
    }
    all
}

fn label(directive: &Directive<'_>) -> String {
    let kind = directive
        .head
        .kind
        .suffix()
        .unwrap_or("CHECK")
        .to_ascii_lowercase();
    match directive.origin {
        Origin::Line(line) => format!("{kind}:{line}"),
        Origin::Implicit(number) => format!("{kind}:imp{number}"),
    }
}
