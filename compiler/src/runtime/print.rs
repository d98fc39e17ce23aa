//! The output of `vector.print`, and of a pipeline's `print`.

use std::io::Write;

use super::{lock, with_run};

/// C's `%g` shows this many.
const SIGNIFICANT_DIGITS: i32 = 6;

pub(super) fn write(bytes: &[u8]) {
    with_run(|run, _| {
        if let Some(console) = run.console {
            // A program cannot act on a closed pipe. Whoever flushes the output finds out.
            let _ = lock(console.output).write_all(bytes);
        }
    });
}

/// Writes the line whole, whatever other threads print. A closed pipe is no failure of the run.
pub(crate) fn print_line(line: &str) {
    let _ = writeln!(std::io::stdout().lock(), "{line}");
}

/// The digits and the exponent of a finite number.
fn parts(value: f64, digits: i32) -> Option<(String, i32)> {
    let text = format!("{value:.*e}", digits as usize - 1);
    let (mantissa, exponent) = text.split_once('e')?;
    Some((mantissa.to_owned(), exponent.parse().ok()?))
}

fn not_finite(value: f64) -> String {
    format!(
        "{}{}",
        if value.is_sign_negative() { "-" } else { "" },
        if value.is_nan() { "nan" } else { "inf" }
    )
}

/// Formats as C's `%e` does.
pub(crate) fn scientific(value: f64) -> String {
    parts(value, SIGNIFICANT_DIGITS + 1).map_or_else(
        || not_finite(value),
        |(mantissa, exponent)| format!("{mantissa}e{exponent:+03}"),
    )
}

/// Formats as C's `%g` does.
pub(super) fn general(value: f64) -> String {
    match parts(value, SIGNIFICANT_DIGITS) {
        None => not_finite(value),
        Some((_, exponent @ -4..SIGNIFICANT_DIGITS)) => without_trailing_zeros(&format!(
            "{value:.*}",
            (SIGNIFICANT_DIGITS - 1 - exponent) as usize
        ))
        .to_owned(),
        Some((mantissa, exponent)) => {
            format!("{}e{exponent:+03}", without_trailing_zeros(&mantissa))
        }
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn floats_print_as_in_c() {
        let cases = [
            (0.0, "0"),
            (-0.0, "-0"),
            (100000.0, "100000"),
            (999999.5, "1e+06"),
            (0.0001, "0.0001"),
            (0.000012345678, "1.23457e-05"),
            (1.5e300, "1.5e+300"),
            (f64::NEG_INFINITY, "-inf"),
        ];
        for (value, text) in cases {
            assert_eq!(super::general(value), text);
        }
    }
}
