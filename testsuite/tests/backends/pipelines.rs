//! Whole pipelines: the examples at awkward sizes, and calls that the entry checks refuse.

use sylvite::{Backend, Compiler, Element, View};

use super::{JITS, compile};

const SIZES: [[usize; 2]; 5] = [[0, 3], [1, 1], [2, 5], [31, 33], [2560, 1536]];

fn equals_the_reference<T: Element + PartialEq>(source: &str, channels: &[usize]) {
    let [reference, native, cranelift] =
        [Backend::Reference, JITS[0], JITS[1]].map(|backend| compile(source, backend));
    let mut rng = fastrand::Rng::with_seed(1);
    for size in SIZES {
        let extents = [&size, channels].concat();
        let mut pixels = vec![0; extents.iter().product()];
        rng.fill(&mut pixels);
        let run = |program: &sylvite::Program, threads| {
            program
                .call()
                .input("image", View::new(&pixels, &extents))
                .threads(threads)
                .realize()
                .unwrap()
                .remove(0)
        };
        let expected = run(&reference, 1);
        for (program, threads) in [(&native, 1), (&native, 2), (&cranelift, 1), (&cranelift, 2)] {
            assert!(
                run(program, threads).as_slice::<T>().unwrap() == expected.as_slice::<T>().unwrap(),
                "{size:?} on {threads} threads"
            );
        }
    }
}

#[test]
fn sharpen_equals_the_reference_bit_for_bit() {
    equals_the_reference::<u8>(include_str!("../../../examples/sharpen.syl"), &[2]);
}

#[test]
fn histogram_equals_the_reference_bit_for_bit() {
    equals_the_reference::<u32>(include_str!("../../../examples/histogram.syl"), &[]);
}

fn refusal(input: &str, image: View<'_>) -> &'static str {
    let source = format!("pipeline p {{ input image: {input}; output out: u8; out = image(0) }}");
    let program = Compiler::new().compile("test.syl", source).unwrap();
    program.call().input("image", image).realize().unwrap_err()[0].code
}

#[test]
fn a_misaligned_buffer_is_refused() {
    let bytes = [0u8; 32];
    let odd = &bytes[bytes.as_ptr().align_offset(2) + 1..];
    assert_eq!(refusal("u8[size] align 16", odd.into()), "R0206");
}

#[test]
fn a_buffer_past_32_bit_offsets_is_refused() {
    assert_eq!(
        refusal(
            "u8[size stride any]",
            View::strided(&[0u8], &[1 << 31], &[0])
        ),
        "R0207"
    );
}
