//! How to change a pipeline so that it takes an array of another type or rank.

use super::signature::{ArraySignature, Size};
use crate::pipeline::{BufferId, ExprKind, Extent, Pipeline, Source, implicit_variable};
use crate::scalar::ScalarType;

/// The weights of red, green and blue in a grey level, from ITU-R BT.601.
const LUMA: [f32; 3] = [0.299, 0.587, 0.114];

/// Lines of help. An input is renamed, and a func takes its place, so that its readers can stay.
pub(super) fn how_to_take(
    pipeline: &Pipeline,
    buffer: BufferId,
    ty: ScalarType,
    extents: &[usize],
) -> Vec<String> {
    let declared = ArraySignature::of(pipeline, &pipeline[buffer]);
    let name = &declared.name;
    let rank = declared.extents.len();
    if pipeline[buffer].is_output {
        return vec![format!("pass an array that fits `{declared}`")];
    }
    let array = format!("{name}_array");
    let shape =
        (0..extents.len()).map(|at| declared.extents.get(at).unwrap_or(&Size::Any).to_string());
    let mut lines = vec![format!("input {array}: {ty}{}", enclosed("[", shape, "]"))];
    // An extent that this array does not have is 1, unless an earlier input names it.
    for (at, size) in declared.extents.iter().enumerate().skip(extents.len()) {
        if let Size::Named(extent) = size
            && matches!(pipeline[buffer].dimensions[at].extent, Extent::Binds(_))
        {
            lines.push(format!("let {extent} = 1"));
        }
    }
    lines.push(format!(
        "func {name}{} = {}",
        format_args!(
            "({})",
            (0..rank)
                .map(implicit_variable)
                .collect::<Vec<_>>()
                .join(", ")
        ),
        converted(&array, ty, extents, &declared)
    ));
    let mut help = vec![format!(
        "to take this array, declare `{}` in place of `{name}`",
        lines.join("; ")
    )];
    if is_deeper_image(ty, &declared) {
        help.push(
            "that scales 16-bit samples to 8 bits; to keep the numbers, cast with `u8_sat` alone"
                .to_owned(),
        );
    } else if ty != declared.element {
        help.push("the cast keeps the numbers, so scale them first if the ranges differ, as 0 to 1 and 0 to 255 do".to_owned());
    }
    if has_boundary_condition(pipeline, buffer) {
        let ranges = (0..rank).map(|at| match &declared.extents[at] {
            Size::Any | Size::Computed if at < extents.len() => format!("0..{array}.extent({at})"),
            Size::Any | Size::Computed => "_".to_owned(),
            size => format!("0..{size}"),
        });
        help.push(format!(
            "then give the boundary condition on `{name}` its ranges, as last arguments: {}",
            enclosed("`", ranges, "`")
        ));
    }
    if (rank, extents.len()) == (2, 3) {
        help.push(format!(
            "or, to treat each channel alike, add `channels` to the shapes of `{name}` and the outputs, and a coordinate `c` to each func"
        ));
    }
    help
}

/// The value that `declared` should have at a point, from the array that was given.
fn converted(array: &str, ty: ScalarType, extents: &[usize], declared: &ArraySignature) -> String {
    let rank = declared.extents.len();
    let read = |others: usize| {
        let coordinates = (0..extents.len()).map(|at| {
            if at < rank {
                implicit_variable(at)
            } else {
                others.to_string()
            }
        });
        let scale = if is_deeper_image(ty, declared) {
            " / 257"
        } else {
            ""
        };
        array.to_owned() + &enclosed("(", coordinates, ")") + scale
    };
    let wanted = declared.element;
    let cast = |value: String, from: ScalarType| match wanted {
        _ if wanted == from => value,
        _ if wanted.is_integer() && from != ScalarType::Bool => format!("{wanted}_sat({value})"),
        _ => format!("{wanted}({value})"),
    };
    if !matches!((rank, extents), (2, [_, _, 3 | 4])) {
        return cast(read(0), ty);
    }
    let terms = LUMA
        .iter()
        .enumerate()
        .map(|(channel, weight)| format!("{weight} * f32({})", read(channel)));
    let luma = terms.collect::<Vec<_>>().join(" + ");
    cast(
        if wanted.is_float() {
            luma
        } else {
            format!("round({luma})")
        },
        ScalarType::F32,
    )
}

/// Whether a cast alone would turn most of a 16-bit picture white.
fn is_deeper_image(given: ScalarType, declared: &ArraySignature) -> bool {
    (given, declared.element) == (ScalarType::U16, ScalarType::U8) && declared.extents.len() >= 2
}

/// A list between two marks, or nothing if it is empty.
fn enclosed(open: &str, items: impl Iterator<Item = String>, close: &str) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() {
        return String::new();
    }
    format!("{open}{}{close}", items.join(", "))
}

fn has_boundary_condition(pipeline: &Pipeline, buffer: BufferId) -> bool {
    pipeline.exprs.iter().any(|expr| match &expr.kind {
        ExprKind::Read {
            source,
            coordinates,
            ..
        } if *source == Source::Input(buffer) => coordinates
            .iter()
            .any(|&at| matches!(pipeline[at].kind, ExprKind::Confine { .. })),
        _ => false,
    })
}
