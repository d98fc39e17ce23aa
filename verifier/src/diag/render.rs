//! The formats that diagnostics are printed in.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value, json};

use super::{Diagnostic, Label, Location, Severity, Sources, Span};

/// Labels further apart than this many lines get snippets of their own, so that the cost of a
/// diagnostic does not grow with its file.
const LINES_IN_ONE_SNIPPET: usize = 200;

/// How diagnostics are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The source with carets, labels and help.
    Human,
    /// The same with terminal colours.
    HumanColored,
    /// `file:line:col: error: message`.
    Short,
    /// One object on each line.
    Json,
    /// One SARIF 2.1.0 log, even if there are no diagnostics.
    Sarif,
}

/// The text of all the diagnostics.
pub fn render(diagnostics: &[Diagnostic], sources: &Sources, format: Format) -> String {
    let each =
        |render_one: &dyn Fn(&Diagnostic) -> String| diagnostics.iter().map(render_one).collect();
    match format {
        Format::Human => each(&|diagnostic| human(diagnostic, sources, &Renderer::plain())),
        Format::HumanColored => each(&|diagnostic| human(diagnostic, sources, &Renderer::styled())),
        Format::Short => each(&|diagnostic| short(diagnostic, sources)),
        Format::Json => each(&|diagnostic| format!("{}\n", json_object(diagnostic, sources))),
        Format::Sarif => format!("{:#}\n", super::sarif::log(diagnostics, sources)),
    }
}

fn human(diagnostic: &Diagnostic, sources: &Sources, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Remark => Level::NOTE.with_name(Severity::Remark.name()),
    };
    let title = level.primary_title(&diagnostic.message).id(diagnostic.code);
    let help = diagnostic.help.iter().map(|text| Level::HELP.message(text));
    let mut groups = vec![
        with_snippets(
            Group::with_title(title),
            &diagnostic.primary,
            &diagnostic.labels,
            sources,
        )
        .elements(help),
    ];
    let note_places: Vec<_> = diagnostic
        .notes
        .iter()
        .map(|note| Label {
            span: note.span,
            text: String::new(),
        })
        .collect();
    for (note, place) in diagnostic.notes.iter().zip(&note_places) {
        groups.push(with_snippets(
            Group::with_title(Level::NOTE.secondary_title(&note.text)),
            place,
            &[],
            sources,
        ));
    }
    renderer.render(&groups) + "\n\n"
}

fn with_snippets<'a>(
    mut group: Group<'a>,
    primary: &'a Label,
    labels: &'a [Label],
    sources: &'a Sources,
) -> Group<'a> {
    let kinds = [(primary, AnnotationKind::Primary)]
        .into_iter()
        .chain(labels.iter().map(|label| (label, AnnotationKind::Context)));
    let mut clusters: Vec<Vec<(&Label, AnnotationKind, Location)>> = Vec::new();
    for (label, kind) in kinds {
        let Some(location) = sources.locate(label.span) else {
            continue;
        };
        let is_near = |first: Location| {
            first.file == location.file && first.line.abs_diff(location.line) < LINES_IN_ONE_SNIPPET
        };
        match clusters.iter_mut().find(|cluster| is_near(cluster[0].2)) {
            Some(cluster) => cluster.push((label, kind, location)),
            None => clusters.push(vec![(label, kind, location)]),
        }
    }
    for cluster in clusters {
        let file = cluster[0].2.file;
        let (first, last) = cluster
            .iter()
            .fold((usize::MAX, 1), |(first, last), (_, _, at)| {
                (first.min(at.line), last.max(at.end_line))
            });
        let lines = sources.lines(file, first, last);
        let annotations = cluster.iter().filter_map(|&(label, kind, _)| {
            let (_, bytes) = sources.resolve(label.span)?;
            let text = Some(label.text.as_str()).filter(|text| !text.is_empty());
            Some(
                kind.span(bytes.start - lines.start..bytes.end - lines.start)
                    .label(text),
            )
        });
        let snippet = Snippet::source(&sources.text(file)[lines.clone()])
            .path(sources.name(file))
            .line_start(first);
        group = group.element(snippet.annotations(annotations.collect::<Vec<_>>()));
    }
    group
}

fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let line = |span: Span, severity: &str, message: &str| match sources.locate(span) {
        Some(at) => format!(
            "{}:{}:{}: {severity}: {message}\n",
            sources.name(at.file),
            at.line,
            at.column
        ),
        None => format!("{severity}: {message}\n"),
    };
    let notes = diagnostic
        .notes
        .iter()
        .map(|note| line(note.span, "note", &note.text));
    line(
        diagnostic.primary.span,
        diagnostic.severity.name(),
        &diagnostic.message,
    ) + &notes.collect::<String>()
}

fn json_label(label: &Label, sources: &Sources) -> Value {
    let at = sources.locate(label.span);
    json!({
        "file": at.map(|at| sources.name(at.file)),
        "line": at.map(|at| at.line),
        "column": at.map(|at| at.column),
        "end_line": at.map(|at| at.end_line),
        "end_column": at.map(|at| at.end_column),
        "text": label.text,
    })
}

fn json_object(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let all = |labels: &[Label]| {
        labels
            .iter()
            .map(|label| json_label(label, sources))
            .collect::<Value>()
    };
    let mut object = json_label(&diagnostic.primary, sources);
    object["severity"] = diagnostic.severity.name().into();
    object["code"] = diagnostic.code.into();
    object["message"] = diagnostic.message.clone().into();
    object["labels"] = all(&diagnostic.labels);
    object["notes"] = all(&diagnostic.notes);
    object["help"] = diagnostic.help.clone().into();
    object["fix"] = diagnostic
        .fix
        .as_ref()
        .map(|fix| json_label(fix, sources))
        .into();
    object
}
