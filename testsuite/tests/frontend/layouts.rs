//! Code that is compiled for the layouts of the arrays at hand gives the same results as any other.

use sylvite::{Backend, Compiler, Program, View, ViewMut};

const SMOOTH: &str = "pipeline smooth {
    input image: u8[width, height, channels]
    output out: u8[width, height, channels]
    func edged = repeat_edge(image)
    func rows(x, y, c) = sum(u16(edged(x + d, y, c)) for d in -1..=1)
    domain k = 0..channels
    func mean(x, y) = sum(u16(image(x, y, k))) / u16(channels)
    out(x, y, c) = u8((rows(x, y - 1, c) + rows(x, y + 1, c) + mean(x, y)) / 7)
    schedule rows { out.vectorize(x, 8) }
}";

/// The strides of an array whose dimensions lie in `order`, each with `gap` more elements than it needs.
fn strides(extents: [usize; 3], order: [usize; 3], gap: usize) -> [usize; 3] {
    let mut strides = [0; 3];
    let mut next = 1;
    for dimension in order {
        strides[dimension] = next;
        next = next * extents[dimension] + gap;
    }
    strides
}

fn smoothed(program: &Program, extents: [usize; 3], from: [usize; 3], to: [usize; 3]) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let data: Vec<u8> = (0..20_000).map(|_| rng.u8(..)).collect();
    let mut out = vec![0; data.len()];
    let call = program
        .call()
        .input("image", View::strided(&data, &extents, &from));
    call.output("out", ViewMut::strided(&mut out, &extents, &to))
        .run()
        .unwrap();
    out
}

#[test]
fn any_layout_gives_the_reference_result() {
    let reference = Compiler::new()
        .backend(Backend::Reference)
        .compile("smooth.syl", SMOOTH)
        .unwrap();
    let orders = [[0, 1, 2], [2, 0, 1], [1, 0, 2], [2, 1, 0]];
    for schedule in ["auto", "rows"] {
        let program = Compiler::new()
            .schedule(schedule)
            .compile("smooth.syl", SMOOTH)
            .unwrap();
        let mut rng = fastrand::Rng::with_seed(2);
        // More kinds than a program keeps code for.
        for _ in 0..60 {
            let extents = [rng.usize(5..50), rng.usize(5..40), rng.usize(1..5)];
            let [from, to] =
                [(); 2].map(|()| strides(extents, orders[rng.usize(..4)], rng.usize(..2)));
            assert!(
                smoothed(&program, extents, from, to) == smoothed(&reference, extents, from, to),
                "{schedule}: {extents:?} from {from:?} to {to:?}"
            );
        }
    }
}

#[test]
fn too_few_channels_are_the_callers_mistake() {
    let source =
        "pipeline blue { input a: u8[w, h, c]; output out: u8[w, h]; out(x, y) = a(x, y, 2) }";
    let program = Compiler::new().compile("blue.syl", source).unwrap();
    let failure = |side: usize| {
        let data = vec![0u8; side * side * 2];
        program
            .call()
            .input("a", View::new(&data, &[side, side, 2]))
            .realize()
            .unwrap_err()[0]
            .code
    };
    assert_eq!(failure(64), failure(2));
}
