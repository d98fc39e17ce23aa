//! Strided, interleaved, transposed and gathered access, at every width of element.

use sylvite::Element;

use crate::{REFERENCE, compile, jits};

/// `body` defines and schedules `out` from `a`, with `N` for the number of lanes.
fn check<T: Element + PartialEq + std::fmt::Debug + From<u8>>(extents: &str, body: &str) {
    let mut random = fastrand::Rng::with_seed(7);
    let input: Vec<T> = (0..5000).map(|_| random.u8(..).into()).collect();
    for lanes in [4, 32 / T::TYPE.bytes(), 64 / T::TYPE.bytes()] {
        let source = format!(
            "pipeline p {{\ninput a: {0}[5000]\noutput out: {0}{extents}\n{body}\n}}",
            T::TYPE
        )
        .replace('N', &lanes.to_string());
        let run = |backend| {
            compile(&source, backend)
                .call()
                .input("a", &input[..])
                .realize()
                .unwrap()[0]
                .as_slice::<T>()
                .unwrap()
                .to_vec()
        };
        let expected = run(REFERENCE);
        for backend in jits() {
            assert!(run(backend) == expected, "{backend:?} differs on\n{source}");
        }
    }
}

fn check_all(extents: &str, body: &str) {
    check::<u8>(extents, body);
    check::<i16>(extents, body);
    check::<f32>(extents, body);
    check::<f64>(extents, body);
}

#[test]
fn channels_are_separated() {
    for count in [2, 3, 4, 6, 8] {
        let body = format!(
            "out(x, c) = a({count} * x + c)\nschedule s {{ out.reorder(c, x).unroll(c).vectorize(x, N) }}"
        );
        check_all(&format!("[99, {count}]"), &body);
    }
}

#[test]
fn channels_are_interleaved() {
    for count in [2, 3, 4] {
        check_all(
            &format!("[{count}, 99] dense"),
            "out(c, x) = a(x + 100 * c)\nschedule s { out.unroll(c).vectorize(x, N) }",
        );
    }
}

#[test]
fn tiles_are_transposed() {
    let body = "func tile(x, y) = a(x + 64 * y)\nout(x, y) = tile(y, x)\n\
        schedule s {\nout.tile(x, y, xi, yi, N, N).vectorize(xi).unroll(yi)\ntile.compute_at(out, x).vectorize(x).unroll(y)\n}";
    check_all("[64, 64]", body);
}

#[test]
fn lanes_are_reversed_repeated_and_looked_up() {
    check_all(
        "[99]",
        "out(x) = a(200 - x) - a(x / 2) + a(u8(a(x))) - a(x * x % 77)\nschedule s { out.vectorize(x, N) }",
    );
}
