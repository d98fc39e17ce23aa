//! Writes a schedule as source.

use sylvite_verifier::diag::Sources;

use crate::pipeline::{Argument, ExprKind, Pipeline, Schedule};

/// A `schedule` block to paste into `pipeline`.
pub(crate) fn source_text(pipeline: &Pipeline, schedule: &Schedule, sources: &Sources) -> String {
    let mut text = format!("schedule {} {{\n", schedule.name.text);
    for statement in &schedule.statements {
        text += "    ";
        // A chain that was written as an argument is named by its own text.
        if let Some(name) = statement
            .binds
            .as_ref()
            .filter(|name| !name.text.contains('('))
        {
            text += &format!("let {} = ", name.text);
        }
        text += &statement.subject.text;
        for directive in &statement.directives {
            text += &format!(
                ".{}({})",
                directive.name.text,
                list_text(pipeline, &directive.arguments, sources)
            );
        }
        text += "\n";
    }
    text + "}\n"
}

fn list_text(pipeline: &Pipeline, arguments: &[Argument], sources: &Sources) -> String {
    let argument_text = |argument: &Argument| match argument {
        Argument::Name(name) => name.text.clone(),
        Argument::Value { expr, .. } => match pipeline[*expr].kind {
            ExprKind::Constant(value) => value.to_string(),
            _ => sources.snippet(pipeline[*expr].span).to_owned(),
        },
        Argument::Text(_, span) => sources.snippet(*span).to_owned(),
        Argument::List(items, _) => format!("[{}]", list_text(pipeline, items, sources)),
    };
    arguments
        .iter()
        .map(argument_text)
        .collect::<Vec<_>>()
        .join(", ")
}
