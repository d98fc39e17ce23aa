//! Draws ratios to Halide's run time as an SVG bar chart.

use std::fmt::Write;

/// They stay apart for colour-blind readers.
const COLORS: [&str; 3] = ["#0072b2", "#e69f00", "#009e73"];
const LEFT: f64 = 130.0;
const TOP: f64 = 56.0;
const PLOT_WIDTH: f64 = 500.0;
const BAR: f64 = 11.0;
const GAP: f64 = 10.0;

/// Each row has a label, and a ratio for each of `series`.
pub fn bars(title: &str, series: [&str; 3], rows: &[(&str, [f64; 3])]) -> String {
    let longest = rows.iter().flat_map(|row| row.1).fold(1.0, f64::max).ceil();
    let x = |ratio: f64| LEFT + ratio / longest * PLOT_WIDTH;
    let pitch = 3.0 * BAR + GAP;
    let (width, bottom) = (x(longest) + 40.0, TOP + rows.len() as f64 * pitch);
    let mut body =
        format!("<text x='10' y='20' font-size='14' font-weight='bold'>{title}</text>\n");
    for (position, (name, color)) in series.iter().zip(COLORS).enumerate() {
        let left = LEFT + 100.0 * position as f64;
        _ = writeln!(
            body,
            "<rect x='{left}' y='32' width='10' height='10' fill='{color}'/>"
        );
        _ = writeln!(body, "<text x='{}' y='41'>{name}</text>", left + 14.0);
    }
    for tick in 0..=longest as u32 {
        let (at, label, color) = match tick {
            1 => (x(1.0), "Halide".to_owned(), "#000"),
            _ => (x(tick.into()), format!("{tick}x"), "#ddd"),
        };
        _ = writeln!(
            body,
            "<path d='M{at:.0} {}V{bottom}' stroke='{color}'/>",
            TOP - 4.0
        );
        _ = writeln!(
            body,
            "<text x='{at:.0}' y='{}' text-anchor='middle'>{label}</text>",
            bottom + 14.0
        );
    }
    for (row, (label, ratios)) in rows.iter().enumerate() {
        let top = TOP + row as f64 * pitch;
        _ = writeln!(
            body,
            "<text x='{}' y='{}' text-anchor='end'>{label}</text>",
            LEFT - 8.0,
            top + 20.0
        );
        for (position, (&ratio, color)) in ratios.iter().zip(COLORS).enumerate() {
            let y = top + position as f64 * BAR;
            _ = writeln!(
                body,
                "<rect x='{LEFT}' y='{y}' width='{:.0}' height='{}' fill='{color}'/>",
                x(ratio) - LEFT,
                BAR - 1.0
            );
            _ = writeln!(
                body,
                "<text x='{:.0}' y='{}' font-size='10'>{ratio:.2}</text>",
                x(ratio.max(1.0)) + 4.0,
                y + 9.0
            );
        }
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n{body}</svg>\n",
        bottom + 24.0
    )
}
